//! What several fuzz targets share.

pub mod edit;
pub mod expression;
pub mod index;
pub mod log;

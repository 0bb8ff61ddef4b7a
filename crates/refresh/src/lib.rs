//! Cache invalidation with a bounded retry.

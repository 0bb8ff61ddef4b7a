//! The fields of each layout.

use tantivy::schema::{FAST, INDEXED, STORED, STRING, Schema, TEXT};

use crate::engine::Layout;

pub fn text_fields(layout: Layout) -> &'static [&'static str] {
    match layout {
        Layout::Fields => &["title", "body"],
        _ => &["text"],
    }
}

pub fn schema(layout: Layout) -> Schema {
    let mut schema = Schema::builder();
    // Indexed to replace by, and a fast field to give hits their ids.
    schema.add_u64_field("id", INDEXED | FAST);
    for name in text_fields(layout) {
        schema.add_text_field(name, TEXT | STORED);
    }
    if layout == Layout::Attributes {
        schema.add_text_field("group", STRING | STORED);
        schema.add_i64_field("permille", FAST | STORED);
    }
    schema.build()
}

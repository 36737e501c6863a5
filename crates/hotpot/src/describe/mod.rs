//! Cooked files as JSON, one module a kind, and that JSON as text.

mod atlas;
mod mesh;
mod pack;
mod texture;

pub use atlas::atlas;
pub use mesh::{glb, mesh};
pub use pack::pack;
use serde_json::Value;
pub use texture::texture;

/// A line for each field of an object, and for each object in a field's list.
pub fn as_text(description: &Value) -> String {
    let fields = description.as_object().into_iter().flatten();
    let width = fields.clone().map(|(key, _)| key.len()).max().unwrap_or(0) + 2;
    let lines = fields.filter(|(_, value)| !value.is_null()).map(|(key, value)| match value {
        Value::Array(items) if items.iter().any(Value::is_object) => items
            .iter()
            .fold(format!("{key:width$}{}", items.len()), |lines, item| lines + "\n  " + &inline(item)),
        value => format!("{key:width$}{}", inline(value)),
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => text.replace(char::is_control, "\u{FFFD}"),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(_, value)| !value.is_null());
            fields.map(|(key, value)| format!("{key} {}", inline(value))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

//! A texture's description.

use hotpot_cook::texture::Format;
use hotpot_runtime::texture::{Swizzle, Texture};
use serde_json::{Value, json};

/// The header's facts.
pub fn texture(texture: &Texture<'_>) -> Value {
    let desc = texture.desc();
    let lower_case = |name: &dyn std::fmt::Debug| format!("{name:?}").to_lowercase();
    let format = Format::setting_for(desc.format);
    json!({
        "kind": "texture",
        "container": texture.container().name(),
        "format": format.to_string(),
        "stored_as": (format != desc.format).then(|| desc.format.to_string()),
        "color_space": lower_case(&desc.color_space),
        "content": lower_case(&desc.content),
        "shape": desc.shape.name(),
        "width": desc.width,
        "height": desc.height,
        "depth": desc.depth,
        "layers": desc.layers,
        "faces": desc.shape.faces(),
        "levels": desc.levels,
        "true_size": (desc.true_size != [desc.width, desc.height]).then_some(desc.true_size),
        "premultiplied": desc.premultiplied,
        "swizzle": (desc.swizzle != Swizzle::NONE).then_some(desc.swizzle.as_str()),
        "first_row": if desc.bottom_up { "bottom" } else { "top" },
        "supercompression": texture.supercompression().map(|scheme| lower_case(&scheme)),
        "gpu_bytes": desc.gpu_bytes(),
        "file_bytes": texture.bytes().len(),
    })
}

//! An atlas's description.

use hotpot_runtime::atlas::Atlas;
use serde_json::{Value, json};

/// Its pages, sprites and animations.
pub fn atlas(atlas: &Atlas<'_>) -> Value {
    let pages =
        atlas.pages().map(|page| json!({"name": page.name, "width": page.size[0], "height": page.size[1]}));
    let sprites = atlas.sprites().map(|sprite| {
        json!({
            "name": sprite.name,
            "page": sprite.page,
            "position": sprite.position,
            "size": sprite.size,
            "rotated": sprite.rotated,
            "offset": sprite.offset,
            "source_size": sprite.source_size,
        })
    });
    let animations = atlas.animations().map(|animation| {
        let frames = animation.frames().filter_map(|frame| Some(atlas.sprite(frame)?.name));
        json!({"name": animation.name, "frames": Value::from_iter(frames)})
    });
    json!({
        "kind": "atlas",
        "pages": Value::from_iter(pages),
        "sprites": Value::from_iter(sprites),
        "animations": Value::from_iter(animations),
    })
}

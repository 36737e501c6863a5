//! An atlas's pages and rectangles, from `.hatlas` or from a JSON sheet.

use hotpot_runtime::atlas::Atlas;
use hotpot_window::Result;
use hotpot_window::egui::{Rect, pos2, vec2};
use serde_json::Value;

#[derive(Default)]
pub struct Sheet {
    /// The file name of each page.
    pub pages: Vec<String>,
    pub sprites: Vec<Sprite>,
}

pub struct Sprite {
    pub name: String,
    pub page: usize,
    /// In texels, from the top left.
    pub area: Rect,
    pub rotated: bool,
}

fn area([x, y]: [u32; 2], [width, height]: [u32; 2]) -> Rect {
    Rect::from_min_size(pos2(x as f32, y as f32), vec2(width as f32, height as f32))
}

impl Sheet {
    pub fn of_atlas(bytes: &[u8]) -> Result<Self> {
        let atlas = Atlas::open(bytes)?;
        let sprites = atlas.sprites().map(|sprite| Sprite {
            name: sprite.name.into(),
            page: sprite.page,
            area: area(sprite.position, sprite.size_on_page()),
            rotated: sprite.rotated,
        });
        Ok(Self { pages: atlas.pages().map(|page| page.name.into()).collect(), sprites: sprites.collect() })
    }

    pub fn of_json(bytes: &[u8]) -> Result<Self> {
        let json: Value = serde_json::from_slice(bytes)?;
        let sprite = |(name, entry): (&String, &Value)| {
            let [x, y, w, h] =
                ["x", "y", "w", "h"].map(|key| u32::try_from(entry["frame"][key].as_u64()?).ok());
            let rotated = entry["rotated"] == true;
            let area = area([x?, y?], if rotated { [h?, w?] } else { [w?, h?] });
            Some(Sprite { name: name.clone(), page: 0, area, rotated })
        };
        let sheet = || {
            let sprites = json["frames"].as_object()?.iter().map(sprite).collect::<Option<_>>()?;
            Some(Self { pages: vec![json["meta"]["image"].as_str()?.into()], sprites })
        };
        Ok(sheet().ok_or("it is not a sprite sheet")?)
    }
}

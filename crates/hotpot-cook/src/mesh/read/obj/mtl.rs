//! MTL material libraries.

use std::collections::{BTreeMap, BTreeSet};

use hotpot_runtime::mesh::{Slot, TextureUse, Wrap};

use crate::Result;
use crate::mesh::Files;
use crate::mesh::read::text::{Cursor, Parsed, bom_length, trim};
use crate::mesh::scene::{Lookup, Material, Scene};
use crate::mesh::source::{locate, read_file, resolve};

#[derive(Default)]
pub struct Libraries {
    pub materials: BTreeMap<String, Material>,
    tried: BTreeSet<String>,
}

impl Libraries {
    /// Loads what an `mtllib` statement names: one file, perhaps with spaces in its name, or several.
    pub fn load(&mut self, names: &str, files: &dyn Files, scene: &mut Scene) -> Result<()> {
        let path = resolve("", names.trim_matches('"'));
        if path.is_empty() || !self.tried.insert(path.clone()) {
            return Ok(());
        }
        if let Some(path) = locate(files, &path)? {
            let text = read_file(files, path)?;
            if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
                return Err(crate::Error::new("this is UTF-16 text: save it as UTF-8").in_file(path));
            }
            scene.companions.push(path.to_owned());
            return self.parse(&text, path, scene).map_err(|fault| fault.in_text(&text).in_file(path));
        }
        let words: Vec<_> = names.split_whitespace().collect();
        let is_library = |word: &&str| word.to_ascii_lowercase().ends_with(".mtl");
        match words.iter().rposition(is_library) {
            Some(last)
                if words.len() > 1
                    && words.iter().take_while(|word| is_library(word)).count() == last + 1 =>
            {
                words[..=last].iter().try_for_each(|name| self.load(name, files, scene))
            }
            _ => {
                scene.warn(format!("the material library `{path}` is missing"));
                Ok(())
            }
        }
    }

    fn parse(&mut self, text: &[u8], path: &str, scene: &mut Scene) -> Parsed<()> {
        let (mut cursor, mut drafts, mut spellings) = (Cursor::new(text), Vec::new(), Lookup::default());
        loop {
            cursor.skip_whitespace();
            // Files that were joined together have byte order marks within.
            cursor.at += bom_length(cursor.rest());
            let (start, keyword) = (cursor, cursor.word().to_ascii_lowercase());
            let line = Cursor { text: &text[..{ cursor }.line().len() + cursor.at], ..cursor };
            cursor.line();
            match (&keyword[..], drafts.last_mut()) {
                (b"", _) => break,
                // Unknown statements are skipped, but this is a known one with a no-break space or the like.
                ([b'a'..=b'z', rest @ ..], _) if !rest.is_ascii() => {
                    return Err(start.expected("an MTL statement"));
                }
                (b"newmtl", _) => {
                    let (written, name) = (trim(line.rest()), { line }.line_text());
                    if *spellings.entry(name.clone()).or_insert(written) != written {
                        return Err(line.fault("two materials' names are not UTF-8, and come out alike: save this file and the model as UTF-8"));
                    }
                    drafts.push(Draft { material: Material::named(&name), ..Draft::default() });
                }
                (keyword, Some(draft)) => draft.statement(keyword, line, path, scene)?,
                _ => {}
            }
        }
        for draft in drafts {
            self.materials.entry(draft.material.name.clone()).or_insert_with(|| draft.finish(scene));
        }
        Ok(())
    }
}

/// A material, and what can only be settled once all of it is read.
#[derive(Default)]
struct Draft {
    material: Material,
    exponent: Option<f32>,
    roughness: Option<f32>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
}

fn number(line: &mut Cursor) -> Parsed<f32> {
    let start = *line;
    line.skip_whitespace();
    if line.is_done() {
        return Err(start.fault("expected a number, but the line ends"));
    }
    Some(line.word_number()? as f32)
        .filter(|value| value.is_finite())
        .ok_or_else(|| start.fault("a number is not finite"))
}

/// Up to `N` numbers, if they are next.
fn optional_numbers<const N: usize>(line: &mut Cursor, mut values: [f32; N]) -> [f32; N] {
    for value in &mut values {
        let mut ahead = *line;
        if let Ok(found) = number(&mut ahead) {
            (*value, *line) = (found, ahead);
        }
    }
    values
}

/// Three numbers, or one for a grey. Spectral and CIE colours are taken as white.
fn color(mut line: Cursor) -> Parsed<[f32; 3]> {
    if matches!({ line }.word(), b"spectral" | b"xyz") {
        return Ok([1.0; 3]);
    }
    let red = number(&mut line)?;
    let mut next = || if matches!({ line }.word(), [] | [b'#', ..]) { Ok(red) } else { number(&mut line) };
    Ok([red, next()?, next()?])
}

impl Draft {
    fn statement(&mut self, keyword: &[u8], mut line: Cursor, path: &str, scene: &mut Scene) -> Parsed<()> {
        let factors = &mut self.material.factors;
        let slot = match keyword {
            b"map_kd" => Slot::BaseColor,
            b"map_ks" => Slot::Specular,
            b"map_ke" => Slot::Emissive,
            b"map_ka" => Slot::Ambient,
            b"map_d" => Slot::Opacity,
            b"map_ns" => Slot::Glossiness,
            b"map_pr" => Slot::Roughness,
            b"map_pm" | b"map_refl" => Slot::Metallic,
            // Exporters have long put normal maps where the format means height maps.
            b"norm" | b"map_kn" | b"map_bump" | b"bump" => Slot::Normal,
            b"disp" | b"map_disp" => Slot::Height,
            _ => {
                match keyword {
                    b"kd" => factors.base_color = glam::Vec3::from(color(line)?).extend(1.0).into(),
                    b"ks" => factors.specular = color(line)?,
                    b"ke" => factors.emissive = color(line)?,
                    b"pm" => factors.metallic = number(&mut line)?,
                    b"pr" => self.roughness = Some(number(&mut line)?),
                    b"ns" => self.exponent = Some(number(&mut line)?),
                    b"tr" => self.transparency = Some(number(&mut line)?),
                    b"d" if { line }.word() != b"-halo" => self.dissolve = Some(number(&mut line)?),
                    _ if keyword.starts_with(b"map_") || matches!(keyword, b"refl" | b"decal") => {
                        scene.warn(format!(
                            "the `{}` texture `{}` is left out",
                            String::from_utf8_lossy(keyword),
                            line.line_text()
                        ));
                    }
                    _ => {}
                }
                return Ok(());
            }
        };
        let mut texture = TextureUse::new(slot, 0);
        options(&mut line, &mut texture);
        let rest = line.line_text();
        // Options may follow the name too.
        let has_option_at = |&(at, _): &(usize, &str)| {
            let mut after = Cursor::new(&rest.as_bytes()[at..]);
            options(&mut after, &mut { texture });
            after.word().is_empty()
        };
        let end = rest.match_indices(" -").take(16).find(has_option_at).map_or(rest.len(), |(at, _)| at);
        options(&mut Cursor::new(&rest.as_bytes()[end..]), &mut texture);
        let file = resolve(path, rest[..end].trim_end().trim_matches('"'));
        if !file.is_empty() && end > 0 {
            texture.image = scene.add_image_file(file);
            self.material.textures.retain(|other| other.slot != slot);
            self.material.textures.push(texture);
        }
        Ok(())
    }

    fn finish(self, scene: &Scene) -> Material {
        let Self { mut material, exponent, roughness, dissolve, transparency } = self;
        let from_exponent = exponent.map(|exponent| 1.0 - (exponent.clamp(0.0, 1000.0) / 1000.0).sqrt());
        material.factors.roughness = roughness.or(from_exponent).unwrap_or(1.0);
        // Some exporters write `Tr 1` for an opaque material.
        let from_transparency = transparency.filter(|&value| value < 1.0).map(|value| 1.0 - value);
        material.factors.base_color[3] = dissolve.or(from_transparency).unwrap_or(1.0).clamp(0.0, 1.0);
        material.settle_phong(&scene.images);
        material
    }
}

/// Steps over the options of a texture statement.
fn options(line: &mut Cursor, texture: &mut TextureUse) {
    loop {
        let mut ahead = *line;
        match ahead.word() {
            b"-o" => texture.offset = optional_numbers(&mut ahead, [0.0; 3]).as_chunks().0[0],
            b"-s" => texture.scale = optional_numbers(&mut ahead, [1.0; 3]).as_chunks().0[0],
            b"-bm" => {
                let [strength] = optional_numbers(&mut ahead, [1.0]);
                texture.strength = if texture.slot == Slot::Normal { strength } else { 1.0 };
            }
            b"-clamp" => texture.wrap = [if ahead.word() == b"on" { Wrap::Clamp } else { Wrap::Repeat }; 2],
            b"-t" | b"-mm" | b"-boost" | b"-texres" => _ = optional_numbers(&mut ahead, [0.0; 3]),
            b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" | b"-colorspace" => _ = ahead.word(),
            _ => return,
        }
        *line = ahead;
    }
}

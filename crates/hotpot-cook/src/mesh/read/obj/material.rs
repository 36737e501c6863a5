//! The statements of one MTL material.

use hotpot_runtime::mesh::{Slot, TextureUse, Wrap};

use crate::mesh::images::Channel;
use crate::mesh::read::text::{Cursor, Parsed};
use crate::mesh::scene::{Image, Material, Phong, Scene};

/// The program that wrote a library, where it means something else by a statement than the format does.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Exporter {
    /// Maps replace their values. `map_Ns` is roughness and `refl` is metalness.
    Blender,
    /// Maps replace their values.
    Max,
    #[default]
    Other,
}

impl Exporter {
    /// From the comment on a library's first line.
    pub fn of(text: &[u8]) -> Self {
        let mut cursor = Cursor::new(text);
        cursor.skip_whitespace();
        match cursor.line() {
            line if line.starts_with(b"# Blender") => Self::Blender,
            line if line.starts_with(b"# 3ds Max") => Self::Max,
            _ => Self::Other,
        }
    }
}

/// A material, and what can only be settled once all of it is read.
#[derive(Default)]
pub struct Draft {
    pub material: Material,
    exporter: Exporter,
    phong: Phong,
    bump: Option<Map>,
    illumination: Option<f32>,
    exponent: Option<f32>,
    roughness: Option<f32>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    transmission_filter: Option<[f32; 3]>,
}

/// A texture statement.
#[derive(Clone, Copy)]
struct Map {
    texture: TextureUse,
    channel: Option<Channel>,
    /// Whether it has a `-type`, which makes it a reflection of the surroundings.
    is_environment: bool,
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
    pub fn new(name: &str, exporter: Exporter) -> Self {
        Self { material: Material::named(name), exporter, ..Self::default() }
    }

    /// Reads a statement of the library at `path`. `keyword` is in lower case.
    pub fn statement(&mut self, keyword: &[u8], line: Cursor, path: &str, scene: &mut Scene) -> Parsed<()> {
        let is_blender = self.exporter == Exporter::Blender;
        let slot = match keyword {
            b"map_kd" => Some(Slot::BaseColor),
            b"map_ks" => Some(Slot::Specular),
            b"map_ke" | b"map_emissive" => Some(Slot::Emissive),
            b"map_ka" => Some(Slot::Ambient),
            b"map_ao" => Some(Slot::Occlusion),
            b"map_d" | b"map_opacity" | b"map_tr" => Some(Slot::Opacity),
            b"map_ns" if is_blender => Some(Slot::Roughness),
            b"map_ns" => Some(Slot::Glossiness),
            b"map_pr" => Some(Slot::Roughness),
            b"map_pm" | b"map_refl" => Some(Slot::Metallic),
            b"refl" if is_blender => Some(Slot::Metallic),
            b"map_orm" => Some(Slot::MetallicRoughness),
            b"norm" | b"map_norm" | b"map_normal" | b"map_kn" | b"map_bump" | b"bump" => Some(Slot::Normal),
            b"disp" | b"map_disp" => Some(Slot::Height),
            _ if keyword.starts_with(b"map_") || matches!(keyword, b"refl" | b"decal") => None,
            _ => return self.value(keyword, line),
        };
        let (mut map, written) = map(line, slot.unwrap_or(Slot::BaseColor));
        let image = Image::named(path, &written);
        if written.is_empty() || image.path.is_empty() {
            return Ok(());
        } else if slot.is_none() || map.is_environment && slot == Some(Slot::Metallic) {
            scene.warn(format!("the `{}` texture `{written}` is left out", String::from_utf8_lossy(keyword)));
            return Ok(());
        }
        map.texture.image = scene.add_image(image);
        match keyword {
            b"map_bump" | b"bump" => {
                self.bump = Some(map);
                return Ok(());
            }
            b"map_tr" if self.material.texture(Slot::Opacity).is_some() => return Ok(()),
            b"map_d" | b"map_opacity" | b"map_tr" => self.phong.opacity_is_inverted = keyword == b"map_tr",
            b"map_orm" => self.material.set_texture(TextureUse { slot: Slot::Occlusion, ..map.texture }),
            _ => {}
        }
        self.set_map(map);
        Ok(())
    }

    fn value(&mut self, keyword: &[u8], mut line: Cursor) -> Parsed<()> {
        let factors = &mut self.material.factors;
        match keyword {
            b"kd" => factors.base_color = glam::Vec3::from(color(line)?).extend(1.0).into(),
            b"ks" => self.material.set_phong_specular(color(line)?),
            b"ke" => factors.emissive = color(line)?,
            b"pm" => factors.metallic = number(&mut line)?,
            b"pr" => self.roughness = Some(number(&mut line)?),
            b"ns" => self.exponent = Some(number(&mut line)?),
            b"tr" => self.transparency = Some(number(&mut line)?),
            b"tf" => self.transmission_filter = color(line).ok(),
            b"illum" => self.illumination = number(&mut line).ok(),
            b"d" => {
                if { line }.word() == b"-halo" {
                    line.word();
                }
                self.dissolve = Some(number(&mut line)?);
            }
            _ => {}
        }
        Ok(())
    }

    fn set_map(&mut self, Map { texture, channel, .. }: Map) {
        self.material.set_texture(texture);
        self.phong.channels.extend(channel.map(|channel| (texture.slot, channel)));
    }

    pub fn finish(mut self) -> Material {
        // Exporters have long put normal maps where the format means height maps.
        match self.bump {
            Some(bump) if self.material.texture(Slot::Normal).is_none() => {
                self.phong.normal_is_bump = true;
                self.set_map(bump);
            }
            Some(bump) if self.material.texture(Slot::Height).is_none() => {
                self.set_map(Map {
                    texture: TextureUse { slot: Slot::Height, strength: 1.0, ..bump.texture },
                    ..bump
                });
            }
            _ => {}
        }
        let Self { mut material, mut phong, exponent, roughness, .. } = self;
        let from_exponent = exponent.map(|exponent| 1.0 - (exponent.clamp(0.0, 1000.0) / 1000.0).sqrt());
        material.factors.roughness = roughness.or(from_exponent).unwrap_or(1.0);
        // Some exporters write `Tr 1` for an opaque material.
        let from_transparency = self.transparency.filter(|&value| value < 1.0).map(|value| 1.0 - value);
        // Maya writes opacity as `Tf` and nowhere else, always under `illum 4`.
        let filter = self.transmission_filter.filter(|_| self.illumination == Some(4.0));
        let from_filter =
            filter.map(|[red, green, blue]| (red + green + blue) / 3.0).filter(|&mean| mean > 0.0);
        let alpha = self.dissolve.or(from_transparency).or(from_filter).unwrap_or(1.0);
        material.factors.base_color[3] = alpha.clamp(0.0, 1.0);

        if self.exporter == Exporter::Other {
            phong.emissive_with_map = material.factors.emissive;
            phong.metallic_with_map = material.factors.metallic;
            phong.roughness_with_map = roughness.unwrap_or(1.0);
        } else {
            let mut base_color = material.factors.base_color;
            for (slot, channels) in [(Slot::BaseColor, 0..3), (Slot::Opacity, 3..4)] {
                if material.texture(slot).is_some() {
                    base_color[channels].fill(1.0);
                }
            }
            material.factors.base_color = base_color;
        }
        material.into_phong(phong)
    }
}

/// A texture statement's options, and its path as written.
fn map(mut line: Cursor, slot: Slot) -> (Map, String) {
    let mut map = Map { texture: TextureUse::new(slot, 0), channel: None, is_environment: false };
    options(&mut line, &mut map);
    let rest = line.line_text();
    // Options may follow the name too.
    let has_option_at = |&(at, _): &(usize, &str)| {
        let mut after = Cursor::new(&rest.as_bytes()[at..]);
        options(&mut after, &mut { map });
        after.word().is_empty()
    };
    let end = rest.match_indices(" -").take(16).find(has_option_at).map_or(rest.len(), |(at, _)| at);
    options(&mut Cursor::new(&rest.as_bytes()[end..]), &mut map);
    (map, rest[..end].trim_end().trim_matches('"').to_owned())
}

/// Steps over the options of a texture statement.
fn options(line: &mut Cursor, map: &mut Map) {
    let texture = &mut map.texture;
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
            b"-imfchan" => {
                map.channel = match ahead.word() {
                    b"r" => Some(Channel::Red),
                    b"g" => Some(Channel::Green),
                    b"b" => Some(Channel::Blue),
                    b"m" | b"a" => Some(Channel::Alpha),
                    b"l" => Some(Channel::Luminance),
                    _ => None,
                };
            }
            b"-type" => map.is_environment = !ahead.word().is_empty(),
            b"-t" | b"-mm" | b"-boost" | b"-texres" => _ = optional_numbers(&mut ahead, [0.0; 3]),
            b"-blendu" | b"-blendv" | b"-cc" | b"-colorspace" => _ = ahead.word(),
            _ => return,
        }
        *line = ahead;
    }
}

//! A model's images: what they are used for, and where they go.

use std::collections::BTreeMap;

use hotpot_runtime::mesh::{AlphaMode, NONE, Slot, TextureUse, Wrap};
use hotpot_runtime::texture::Content;

use super::scene::{Image, Material, Scene};
use super::source::{file_name, locate, read_file};
use super::{Container, Files, GlbImage, Links, Recipe};
use crate::Result;
use crate::error::bail;
use crate::texture::decode::to_png;
use crate::texture::{Usage, read_rgba8};

/// An image that a model's materials use.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// What to call it in [`Links`].
    pub key: String,
    /// Its path from the model's folder, if it is a file.
    pub file: Option<String>,
    /// Its bytes, if it is within the model.
    pub embedded: Option<Embedded>,
    /// What its material slot implies. In several slots, normal wins, then cutout, colour and data.
    pub usage: Usage,
    /// The material's threshold, for a cutout.
    pub alpha_cutoff: Option<f32>,
    /// Whether it is colour whose alpha no material reads, so that what lies under any alpha is seen.
    pub ignores_alpha: bool,
    /// How the material samples it, across and down.
    pub wrap: [Wrap; 2],
    /// Whether some material magnifies it with `NEAREST`, so that each texel is seen as it is.
    pub nearest: bool,
}

/// An image within a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedded {
    /// A file name with an extension, safe on any system and unique within the model.
    pub name: String,
    /// The image file.
    pub bytes: Vec<u8>,
}

/// The usages that slots imply, the most demanding first.
const USAGES: [Usage; 5] = [Usage::Normal, Usage::Cutout, Usage::Color, Usage::Data, Usage::Mask];

fn usage(material: &Material, texture: &TextureUse) -> Usage {
    match texture.slot {
        Slot::BaseColor if material.factors.alpha_mode == AlphaMode::Mask => Usage::Cutout,
        Slot::BaseColor | Slot::Emissive | Slot::Specular | Slot::Ambient => Usage::Color,
        Slot::Normal => Usage::Normal,
        Slot::MetallicRoughness => Usage::Data,
        Slot::Occlusion
        | Slot::Opacity
        | Slot::Roughness
        | Slot::Metallic
        | Slot::Glossiness
        | Slot::Height => Usage::Mask,
    }
}

/// The extension that suits an image's bytes, else the one in its name.
fn extension<'a>(name: &'a str, bytes: &[u8]) -> &'a str {
    match image::guess_format(bytes) {
        Ok(format) => format.extensions_str()[0],
        Err(_) if bytes.starts_with(b"\xABKTX 20") => "ktx2",
        Err(_) => name.rsplit_once('.').map_or("bin", |(_, extension)| extension),
    }
}

/// The key of an embedded image. No path from [`locate`] starts with a slash.
fn embedded_key(index: usize) -> String {
    format!("/{index}")
}

fn embedded_name(index: usize, name: &str, bytes: &[u8]) -> String {
    let name = file_name(name);
    let safe = |text: &str| -> String {
        text.chars().take(48).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
    };
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    format!(
        "{index}-{}.{}",
        if stem.is_empty() { "image".into() } else { safe(stem) },
        safe(extension(name, bytes))
    )
}

/// The images that the materials use and that exist.
pub(super) fn textures(scene: &mut Scene, files: &dyn Files) -> Vec<Texture> {
    let rank = |usage| USAGES.iter().position(|&listed| listed == usage);
    let mut textures = BTreeMap::<String, Texture>::new();
    let mut keys = vec![None; scene.images.len()];
    for material in &scene.materials {
        for texture in material.all_textures() {
            let (index, usage) = (texture.image as usize, usage(material, texture));
            let Image { path, bytes } = &mut scene.images[index];
            // A file that is refused is reported by cooking, if the material turns out to be used.
            let key = keys[index].get_or_insert_with(|| match bytes {
                Some(_) => Some(embedded_key(index)),
                None => locate(files, path).ok().flatten().map(str::to_owned),
            });
            let Some(key) = key else { continue };
            let entry = textures.entry(key.clone()).or_insert_with(|| Texture {
                key: key.clone(),
                file: bytes.is_none().then(|| key.clone()),
                embedded: bytes
                    .take()
                    .map(|bytes| Embedded { name: embedded_name(index, path, &bytes), bytes }),
                usage,
                alpha_cutoff: None,
                ignores_alpha: true,
                wrap: texture.wrap,
                nearest: false,
            });
            entry.nearest |= texture.nearest;
            let blends = texture.slot == Slot::BaseColor && material.factors.alpha_mode == AlphaMode::Blend;
            entry.ignores_alpha &= usage == Usage::Color && !blends;
            if rank(usage) <= rank(entry.usage) {
                entry.usage = usage;
                entry.alpha_cutoff = (usage == Usage::Cutout).then_some(material.factors.alpha_cutoff);
            }
        }
    }
    textures.into_values().collect()
}

/// Replaces the scene's images with what the output is to hold, dropping the textures that it cannot.
pub(super) fn place(
    scene: &mut Scene,
    files: &dyn Files,
    recipe: &Recipe,
    links: Option<&Links>,
) -> Result<()> {
    drop_unholdable(scene, recipe);
    let mut is_used = vec![false; scene.images.len()];
    for texture in scene.materials.iter().flat_map(Material::all_textures) {
        is_used[texture.image as usize] = true;
    }
    let (mut by_key, mut by_path) = (BTreeMap::new(), BTreeMap::new());
    let mut new_index = vec![NONE; is_used.len()];
    for (index, Image { path, bytes }) in std::mem::take(&mut scene.images).into_iter().enumerate() {
        if !is_used[index] {
            continue;
        }
        // Materials often share a file, which need only be looked for once.
        if bytes.is_none() {
            let first = *by_path.entry(path.clone()).or_insert(index);
            if first != index {
                new_index[index] = new_index[first];
                continue;
            }
        }
        let (key, name) = match &bytes {
            Some(bytes) => (embedded_key(index), embedded_name(index, &path, bytes)),
            None => match locate(files, &path)? {
                Some(found) => (found.to_owned(), found.to_owned()),
                None => {
                    scene.warn(format!("the texture `{path}` is missing"));
                    // A path in an .hmesh may yet be made good. In a .glb it would fail the whole load.
                    if links.is_some() || recipe.container == Container::Glb {
                        continue;
                    }
                    (path.clone(), path)
                }
            },
        };
        if let Some(&placed) = by_key.get(&key) {
            new_index[index] = placed;
            continue;
        }
        let placed = match (links, recipe.container) {
            (Some(links), _) => link(links.get(&key), &name, recipe)?,
            (None, Container::Hmesh) if bytes.is_none() => Ok(Image { path: files.reference(&name), bytes }),
            (None, Container::Hmesh) => Ok(Image { path: name.clone(), bytes }),
            (None, Container::Glb) => {
                embed(&name, bytes.map_or_else(|| read_file(files, &name), Ok)?, recipe)
            }
        };
        match placed {
            Ok(image) => {
                new_index[index] = scene.images.len() as u32;
                scene.images.push(image);
            }
            Err(reason) => scene.warn(format!("the texture `{name}` is left out: {reason}")),
        }
        by_key.insert(key, new_index[index]);
    }
    for material in &mut scene.materials {
        material.retain_textures(|texture| {
            texture.image = new_index[texture.image as usize];
            texture.image != NONE
        });
    }
    Ok(())
}

fn drop_unholdable(scene: &mut Scene, recipe: &Recipe) {
    for material in &mut scene.materials {
        if recipe.container == Container::Hmesh {
            // The writer names the extensions that these belong to.
            material.extension_textures.clear();
            continue;
        }
        material.textures.retain(|texture| {
            if texture.slot > Slot::Emissive {
                let (slot, path) = (texture.slot.name(), &scene.images[texture.image as usize].path);
                scene.warnings.push(format!("a .glb has no place for the {slot} texture `{path}`"));
            }
            texture.slot <= Slot::Emissive
        });
        material.retain_textures(|texture| recipe.keeps_uv_set(texture.uv_set));
    }
}

/// An image for the output, or why it is left out.
type Placed = std::result::Result<Image, String>;

fn link(cooked: Option<&String>, name: &str, recipe: &Recipe) -> Result<Placed> {
    let Some(path) = cooked else { return Ok(Err("it is not cooked for this platform".into())) };
    let loads = GlbImage::of_path(path).is_some_and(|kind| recipe.glb_images.contains(&kind));
    if recipe.container == Container::Glb && !loads {
        bail!("a .glb for this platform cannot refer to `{path}`: set container = png for `{name}`");
    }
    Ok(Ok(Image { path: path.clone(), bytes: None }))
}

/// An image within a `.glb`, turned into a PNG if the platform does not load it as it is.
fn embed(name: &str, bytes: Vec<u8>, recipe: &Recipe) -> Placed {
    let own = extension("", &bytes);
    let stem = file_name(name).rsplit_once('.').map_or(name, |(stem, _)| stem);
    let path = format!("{stem}.{own}");
    if GlbImage::of_path(&path).is_some_and(|kind| recipe.glb_images.contains(&kind)) {
        return Ok(Image { path, bytes: Some(bytes) });
    }
    let png = read_rgba8(&bytes, Usage::Data).and_then(|image| to_png(image.into(), Content::Data));
    let png = png.map_err(|error| format!("it cannot be turned into a PNG: {error}"))?;
    Ok(Image { path: format!("{stem}.png"), bytes: Some(png) })
}

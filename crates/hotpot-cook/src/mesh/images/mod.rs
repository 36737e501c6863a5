//! A model's images, and what its materials use each of them for.

mod derive;
mod locate;
mod place;
mod traits;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use derive::{BlendMode, Channel, Derivation, Input, Operation, Sampler, Scalar};
use hotpot_runtime::mesh::{AlphaMode, Slot, TextureUse, Wrap};
pub(super) use locate::locate;
pub(super) use place::place;
use rayon::prelude::*;
pub use traits::ImageTraits;
pub(super) use traits::{Colors, Coverage};

use super::Files;
use super::scene::{Image, ImageData, Material, Scene};
use super::source::file_name;
use crate::texture::Usage;

/// An image that a model's materials use. One that they read in two ways, such as both colour and
/// occlusion, is two of these.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// What to call it in [`Links`](super::Links).
    pub key: String,
    /// Its path from the model's folder, if it is a file.
    pub file: Option<String>,
    /// Its bytes, if it is within the model or is made from the model's other images.
    pub embedded: Option<Embedded>,
    /// Whether it was made from other images, in which case other models may well have the same one.
    pub is_derived: bool,
    /// What its material slot implies. In several slots, cutout wins over colour, and data over mask.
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

/// How a shader reads an image. Each way needs a texture of its own, as sRGB is part of a GPU format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reading {
    Color,
    Normal,
    Data,
}

impl Reading {
    fn of(slot: Slot) -> Self {
        match slot {
            Slot::BaseColor | Slot::Emissive | Slot::Specular | Slot::Ambient => Self::Color,
            Slot::Normal => Self::Normal,
            _ => Self::Data,
        }
    }

    fn key(self, images: &[Image], index: u32) -> String {
        format!("{}|{self:?}", image_key(images, index))
    }
}

fn usage(material: &Material, texture: &TextureUse) -> Usage {
    match (Reading::of(texture.slot), texture.slot) {
        (_, Slot::BaseColor) if material.factors.alpha_mode == AlphaMode::Mask => Usage::Cutout,
        (Reading::Color, _) => Usage::Color,
        (Reading::Normal, _) => Usage::Normal,
        (_, Slot::MetallicRoughness) => Usage::Data,
        _ => Usage::Mask,
    }
}

/// Names an image alike whether all of a model or only its materials were read. No path starts with a slash.
pub(super) fn image_key(images: &[Image], index: u32) -> String {
    let image = &images[index as usize];
    match &image.data {
        ImageData::Embedded(_) => format!("/{index}"),
        ImageData::Derived(derivation) => derivation.key.clone(),
        _ => image.path.clone(),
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

/// The file name in `path`, without its extension.
pub(super) fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// A short name that is safe on any system.
pub(super) fn safe_name(text: &str) -> String {
    let safe = text.chars().take(48).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    if text.is_empty() { "image".into() } else { safe.collect() }
}

/// What to call an image in messages, and the file of one that is not a file yet.
fn image_name(images: &[Image], index: u32) -> String {
    let Image { path, data } = &images[index as usize];
    match data {
        ImageData::Embedded(bytes) => {
            format!("{index}-{}.{}", safe_name(stem(path)), safe_name(extension(file_name(path), bytes)))
        }
        _ => path.clone(),
    }
}

/// A derived image as a PNG file, and the files that it is made from. If one of those is damaged there is
/// none, and the build reports the fault when it cooks that file on its own.
fn derived_png(images: &[Image], index: u32, files: &dyn Files) -> Option<(Vec<u8>, Vec<String>)> {
    let ImageData::Derived(derivation) = &images[index as usize].data else { return None };
    let sources = derivation.sources(images);
    let on_disk = sources.iter().filter(|source| matches!(source.data, ImageData::File));
    let paths: Vec<_> = on_disk.map(|source| source.path.as_str()).collect();
    let derive = || derivation.png(images, files).ok();
    let png = if paths.len() == sources.len() {
        files.derived_image(&derivation.key, &paths, &derive)
    } else {
        derive()
    };
    Some((png?, paths.into_iter().map(String::from).collect()))
}

/// The images that the materials use and that exist, and the files that derived ones were made from.
pub(super) fn textures(mut scene: Scene, files: &dyn Files) -> (Vec<Texture>, Vec<String>) {
    let mut textures = BTreeMap::<(u32, Reading), Texture>::new();
    for material in &scene.materials {
        for texture in material.all_textures() {
            let (reading, usage) = (Reading::of(texture.slot), usage(material, texture));
            let entry = textures.entry((texture.image, reading)).or_insert_with(|| Texture {
                key: reading.key(&scene.images, texture.image),
                file: None,
                embedded: None,
                is_derived: matches!(scene.images[texture.image as usize].data, ImageData::Derived(_)),
                usage,
                alpha_cutoff: None,
                ignores_alpha: true,
                wrap: texture.wrap,
                nearest: false,
            });
            entry.nearest |= texture.nearest;
            let blends = texture.slot == Slot::BaseColor && material.factors.alpha_mode == AlphaMode::Blend;
            entry.ignores_alpha &= usage == Usage::Color && !blends && !material.is_alpha_inferred;
            if matches!(usage, Usage::Cutout | Usage::Data) {
                entry.usage = usage;
                entry.alpha_cutoff = (usage == Usage::Cutout).then_some(material.factors.alpha_cutoff);
            }
        }
    }

    let derive = |&(index, _): &(u32, Reading)| derived_png(&scene.images, index, files);
    let derived: Vec<_> = Vec::from_iter(textures.keys()).into_par_iter().map(derive).collect();
    let (mut listed, mut baked, mut names) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    let mut textures = textures.into_iter().zip(derived).peekable();
    while let Some((((index, _), mut texture), derived)) = textures.next() {
        let mut name = image_name(&scene.images, index);
        let is_read_again = textures.peek().is_some_and(|(((next, _), _), _)| *next == index);
        let bytes = match (&mut scene.images[index as usize].data, derived) {
            (ImageData::File, _) => {
                listed.push(Texture { file: Some(name), ..texture });
                continue;
            }
            (ImageData::Embedded(bytes), _) if is_read_again => bytes.clone(),
            (ImageData::Embedded(bytes), _) => std::mem::take(bytes),
            (_, Some((png, inputs))) => {
                baked.extend(inputs);
                png
            }
            // A file that is refused is reported by cooking, if the material turns out to be used.
            _ => continue,
        };
        let (stem, extension) = (stem(&name).to_owned(), extension(&name, &bytes).to_owned());
        let mut alternatives =
            [texture.usage.to_string()].into_iter().chain((2..).map(|n: u32| n.to_string()));
        // Outputs differ in their extension, and some file systems ignore case.
        while !names.insert(self::stem(&name).to_ascii_lowercase()) {
            name = format!("{stem}.{}.{extension}", alternatives.next().unwrap_or_default());
        }
        texture.embedded = Some(Embedded { name, bytes });
        listed.push(texture);
    }
    (listed, baked.into_iter().collect())
}

//! Putting a model's images into its output, or pointing to where they were cooked.

use std::collections::BTreeMap;

use hotpot_runtime::mesh::{NONE, Slot, TextureUse};
use hotpot_runtime::texture::Content;
use rayon::prelude::*;
use serde_json::json;

use super::{Reading, extension, image_name, stem};
use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{Image, ImageData, Material, Scene};
use crate::mesh::source::{missing, read_file};
use crate::mesh::{Container, Files, GlbImage, Links, Recipe};
use crate::texture::decode::to_png;
use crate::texture::{Usage, is_shown_as_stored, read_rgba8};

const SPECULAR: &str = "KHR_materials_specular";

/// An image for the output, or the warning that says why it is left out.
type Placed = std::result::Result<Image, String>;

/// Replaces the scene's images with what the output is to hold, dropping the textures that it cannot.
pub fn place(scene: &mut Scene, files: &dyn Files, recipe: &Recipe, links: Option<&Links>) -> Result<()> {
    for material in &mut scene.materials {
        match recipe.container {
            // The writer names the extensions that these belong to.
            Container::Hmesh => material.extension_textures.clear(),
            Container::Glb => fit_to_gltf(material, &scene.images, recipe, &mut scene.warnings),
        }
    }
    // glTF loaders choose sRGB once for each image, so an image that is read in two ways is stored twice.
    let is_by_reading = links.is_some() || recipe.container == Container::Glb;
    let identify = |texture: &TextureUse| {
        (texture.image, if is_by_reading { Reading::of(texture.slot) } else { Reading::Color })
    };
    let used = scene.materials.iter().flat_map(Material::all_textures);
    let mut new_indices: BTreeMap<_, _> = used.map(|texture| (identify(texture), NONE)).collect();

    let images = std::mem::take(&mut scene.images);
    let placer =
        Placer { images: &images, files, recipe, links, applies_metadata: scene.applies_image_metadata };
    let wanted = Vec::from_iter(new_indices.keys().copied());
    let placed: Vec<_> =
        wanted.into_par_iter().map(|(index, reading)| placer.place(index, reading)).collect();
    for ((&(index, _), new_index), placed) in new_indices.iter_mut().zip(placed) {
        let Image { path, data } = &images[index as usize];
        match placed? {
            Ok(image) => {
                scene.warnings.extend(matches!(data, ImageData::Missing).then(|| missing("texture", path)));
                *new_index = scene.add_image(image);
            }
            Err(warning) => scene.warn(warning),
        }
    }
    for material in &mut scene.materials {
        material.retain_textures(|texture| {
            texture.image = new_indices[&identify(texture)];
            texture.image != NONE
        });
    }
    Ok(())
}

/// Moves specular colour to its extension, and drops the textures that glTF has no slot or UVs for.
fn fit_to_gltf(material: &mut Material, images: &[Image], recipe: &Recipe, warnings: &mut Vec<String>) {
    if let Some(factor) = material.specular_color {
        let extensions = material.passthrough.entry("extensions").or_insert_with(|| json!({}));
        extensions[SPECULAR] = json!({"specularColorFactor": factor});
    }
    if let Some(texture) = material.texture(Slot::Specular) {
        material.remove_texture(Slot::Specular);
        material.extension_textures.push((format!("/extensions/{SPECULAR}/specularColorTexture"), texture));
    }
    let normal_source =
        material.texture(Slot::Normal).map(|normal| match &images[normal.image as usize].data {
            ImageData::Derived(derivation) => derivation.inputs[0].map_or(NONE, |input| input.image),
            _ => normal.image,
        });
    material.textures.retain(|texture| {
        let Image { path, data } = &images[texture.image as usize];
        if texture.slot > Slot::Emissive && normal_source != Some(texture.image) {
            warnings.push(match data {
                ImageData::Missing => missing("texture", path),
                ImageData::Refused(error) => error.to_string(),
                _ => format!("a .glb has no place for the {} texture `{path}`", texture.slot.name()),
            });
        }
        texture.slot <= Slot::Emissive
    });
    material.retain_textures(|texture| recipe.keeps_uv_set(texture.uv_set));
}

struct Placer<'a> {
    images: &'a [Image],
    files: &'a dyn Files,
    recipe: &'a Recipe,
    links: Option<&'a Links>,
    applies_metadata: bool,
}

impl Placer<'_> {
    fn place(&self, index: u32, reading: Reading) -> Result<Placed> {
        let (data, name) = (&self.images[index as usize].data, image_name(self.images, index));
        let left_out = |reason: &dyn std::fmt::Display| format!("the texture `{name}` is left out: {reason}");
        let is_glb = self.recipe.container == Container::Glb;
        let bytes = match (data, self.links) {
            (ImageData::Refused(error), _) => return Err(error.clone()),
            // A path in an .hmesh may yet be made good. In a .glb it would fail the whole load.
            (ImageData::Missing, links) if is_glb || links.is_some() => {
                return Ok(Err(missing("texture", &name)));
            }
            (_, Some(links)) => {
                let Some(path) = links.get(&reading.key(self.images, index)) else {
                    return Ok(Err(left_out(&"it is not cooked for this platform")));
                };
                if is_glb && GlbImage::among(path, &self.recipe.glb_images).is_none() {
                    bail!(
                        "a .glb for this platform cannot refer to `{path}`: set container = png for `{name}`"
                    );
                }
                return Ok(Ok(Image { path: path.clone(), data: ImageData::File }));
            }
            (ImageData::Embedded(bytes), None) => bytes.clone(),
            (ImageData::Derived(derivation), None) => match derivation.png(self.images, self.files) {
                Ok(png) => png,
                Err(error) => return Ok(Err(left_out(&error.located(&name)))),
            },
            _ if is_glb => read_file(self.files, &name)?,
            _ => return Ok(Ok(Image { path: self.files.reference(&name), data: ImageData::File })),
        };
        if !is_glb {
            return Ok(Ok(Image { path: name, data: ImageData::Embedded(bytes) }));
        }
        let embedded = self.embed(&name, bytes, reading);
        Ok(embedded.map_err(|error| left_out(&format_args!("it cannot be turned into a PNG: {error}"))))
    }

    /// An image within a `.glb`, turned into a PNG if the platform does not load it from there as it is, or
    /// would show it wrongly.
    fn embed(&self, name: &str, bytes: Vec<u8>, reading: Reading) -> Result<Image> {
        let path = format!("{}.{}", stem(name), extension("", &bytes));
        let loads = match GlbImage::among(&path, &self.recipe.glb_images) {
            Some(GlbImage::Png | GlbImage::Jpeg) => true,
            // Basis Universal has no `vkFormat`.
            Some(GlbImage::Ktx2) => bytes.get(12..16) == Some(&[0; 4]),
            _ => false,
        };
        if loads && (!self.applies_metadata || is_shown_as_stored(&bytes, reading == Reading::Color)) {
            return Ok(Image { path, data: ImageData::Embedded(bytes) });
        }
        let mut image =
            read_rgba8(&bytes, if reading == Reading::Color { Usage::Color } else { Usage::Data })?;
        // Two-channel formats leave z out, and glTF needs it.
        if reading == Reading::Normal && image.pixels().all(|texel| texel[2] == 0) {
            for texel in image.pixels_mut() {
                let [x, y] = [texel[0], texel[1]].map(|byte| f32::from(byte) / 127.5 - 1.0);
                texel[2] = ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8;
            }
        }
        let png = to_png(image.into(), Content::Data)?;
        Ok(Image { path: format!("{}.png", stem(name)), data: ImageData::Embedded(png) })
    }
}

//! Materials, textures and images.

use std::collections::BTreeMap;

use hotpot_runtime::mesh::{AlphaMode, Factors, Semantic, Slot, TextureUse, Wrap};

use super::data::{Data, Resource};
use super::json::Json;
use super::passthrough;
use crate::Result;
use crate::mesh::materials::SpecularGlossiness;
use crate::mesh::scene::{Image, ImageData, Material, Scene, Workflow};

/// Where a material keeps the textures of glTF's own slots.
pub const SLOTS: [(Slot, &str); 5] = [
    (Slot::BaseColor, "/pbrMetallicRoughness/baseColorTexture"),
    (Slot::MetallicRoughness, "/pbrMetallicRoughness/metallicRoughnessTexture"),
    (Slot::Normal, "/normalTexture"),
    (Slot::Occlusion, "/occlusionTexture"),
    (Slot::Emissive, "/emissiveTexture"),
];
/// The code of each [`Wrap`].
pub const WRAPS: [usize; 3] = [10497, 33071, 33648];

const MIN_FILTERS: [usize; 6] = [9728, 9729, 9984, 9985, 9986, 9987];
const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
const UNLIT: &str = "KHR_materials_unlit";
const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
const IMAGE_EXTENSIONS: [&str; 2] = ["EXT_texture_webp", "KHR_texture_basisu"];
/// These hold only factors and textures, so they can be carried over without knowing what they mean.
const CARRIED: [&str; 10] = [
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_volume",
];

pub fn is_understood(extension: &str) -> bool {
    [&CARRIED[..], &IMAGE_EXTENSIONS, &[SPECULAR_GLOSSINESS, UNLIT, EMISSIVE_STRENGTH]]
        .concat()
        .contains(&extension)
}

pub fn read(data: &Data, scene: &mut Scene) -> Result<()> {
    for image in data.root.get("images").items() {
        let resource = match image.get("uri").value.as_str() {
            Some(uri) => Resource::new(uri)?,
            // What some tools leave in place of an image that they could not find.
            None if !image.get("bufferView").exists() => {
                Resource::File(format!("image {}", scene.images.len()))
            }
            None => {
                let (bytes, _) = data.view(image.get("bufferView"))?;
                data.spend(bytes.len())?;
                Resource::Inline(bytes.to_vec())
            }
        };
        let (path, data) = match resource {
            Resource::Inline(bytes) => (image.get("name").text().to_owned(), ImageData::Embedded(bytes)),
            Resource::File(path) => {
                let written = percent_encoding::percent_decode_str(image.get("uri").text());
                (path, ImageData::Named(written.decode_utf8_lossy().into()))
            }
        };
        scene.add_image(Image { path, data });
    }
    for object in data.root.get("materials").items() {
        let material = material(data.root, object, &mut scene.warnings)?;
        scene.materials.push(material);
    }
    Ok(())
}

fn material(root: Json, object: Json, warnings: &mut Vec<String>) -> Result<Material> {
    let pbr = object.get("pbrMetallicRoughness");
    let strength = object.extension(EMISSIVE_STRENGTH).get("emissiveStrength").number_or(1.0)?;
    let mut material = Material {
        name: object.get("name").text().to_owned(),
        factors: Factors {
            base_color: pbr.get("baseColorFactor").numbers_or([1.0; 4])?,
            emissive: object
                .get("emissiveFactor")
                .numbers_or([0.0; 3])?
                .map(|channel| (channel * strength).min(f32::MAX)),
            metallic: pbr.get("metallicFactor").number_or(1.0)?,
            roughness: pbr.get("roughnessFactor").number_or(1.0)?,
            alpha_cutoff: object.get("alphaCutoff").number_or(0.5)?,
            alpha_mode: match object.get("alphaMode").text() {
                "MASK" => AlphaMode::Mask,
                "BLEND" => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            double_sided: object.get("doubleSided").is_true(),
            unlit: object.extension(UNLIT).exists(),
            ..Factors::default()
        },
        passthrough: passthrough(object, &["extras"], &CARRIED),
        ..Material::default()
    };
    let old = object.extension(SPECULAR_GLOSSINESS);
    // A material that has both models has its author's own conversion.
    let is_old = old.exists() && pbr.properties().next().is_none();
    let mut textures = Textures { root, warnings, min_filters: &mut material.min_filters };
    if is_old {
        material.workflow = Workflow::SpecularGlossiness(SpecularGlossiness {
            diffuse: old.get("diffuseFactor").numbers_or([1.0; 4])?,
            specular: old.get("specularFactor").numbers_or([1.0; 3])?,
            glossiness: old.get("glossinessFactor").number_or(1.0)?,
        });
        let (info, (_, pointer)) =
            (old.get("specularGlossinessTexture"), SLOTS[Slot::MetallicRoughness as usize]);
        material.textures.extend(textures.read(info, Slot::Glossiness, pointer)?);
    }
    for (slot, pointer) in SLOTS {
        let info = match slot {
            Slot::BaseColor if is_old => old.get("diffuseTexture"),
            _ => pointer.split('/').skip(1).fold(object, Json::get),
        };
        material.textures.extend(textures.read(info, slot, pointer)?);
    }
    for name in CARRIED {
        for info in object
            .extension(name)
            .properties()
            .filter(|info| info.name.ends_with("Texture") && !info.name.contains('/'))
        {
            let slot = match info.name {
                name if name.ends_with("NormalTexture") => Slot::Normal,
                name if name.ends_with("ColorTexture") => Slot::Specular,
                _ => Slot::MetallicRoughness,
            };
            let pointer = format!("/extensions/{name}/{}", info.name);
            material
                .extension_textures
                .extend(textures.read(info, slot, &pointer)?.map(|texture| (pointer, texture)));
            material.passthrough["extensions"][name]
                .as_object_mut()
                .map(|extension| extension.remove(info.name));
        }
    }
    Ok(material)
}

/// Reads the textures of one material.
struct Textures<'a> {
    root: Json<'a>,
    warnings: &'a mut Vec<String>,
    min_filters: &'a mut BTreeMap<String, usize>,
}

impl Textures<'_> {
    /// The texture that `info` describes, which a `.glb` will have at `pointer`.
    fn read(&mut self, info: Json, slot: Slot, pointer: &str) -> Result<Option<TextureUse>> {
        let root = self.root;
        if !info.exists() {
            return Ok(None);
        }
        let (texture, transform) =
            (info.get("index").item_of(root.get("textures"))?, info.extension("KHR_texture_transform"));
        let holders = [texture].into_iter().chain(IMAGE_EXTENSIONS.map(|name| texture.extension(name)));
        let source = holders.map(|holder| holder.get("source")).find(|source| source.exists());
        let uv_set = transform.get("texCoord").count_or(info.get("texCoord").count_or(0)?)?;
        let Some(source) = source.filter(|_| uv_set < Semantic::UVS.len()) else {
            self.warnings.push(format!(
                "a `{}` is left out: it has no image, or uses a UV set past the fourth",
                info.name
            ));
            return Ok(None);
        };
        let sampler = texture.get("sampler");
        let sampler = if sampler.exists() { sampler.item_of(root.get("samplers"))? } else { sampler };
        let min_filter = sampler.get("minFilter").count().ok().filter(|code| MIN_FILTERS.contains(code));
        self.min_filters.extend(min_filter.map(|code| (pointer.to_owned(), code)));
        let wrap = |axis| {
            let listed =
                WRAPS.iter().position(|&code| sampler.get(axis).count().is_ok_and(|own| own == code));
            Wrap::ALL[listed.unwrap_or(0)]
        };
        Ok(Some(TextureUse {
            uv_set: uv_set as u8,
            wrap: [wrap("wrapS"), wrap("wrapT")],
            nearest: sampler.get("magFilter").count_or(0)? == 9728,
            strength: info.get(if slot == Slot::Normal { "scale" } else { "strength" }).number_or(1.0)?,
            offset: transform.get("offset").numbers_or([0.0; 2])?,
            rotation: transform.get("rotation").number_or(0.0)?,
            scale: transform.get("scale").numbers_or([1.0; 2])?,
            ..TextureUse::new(slot, source.index_in(root.get("images"))? as u32)
        }))
    }
}

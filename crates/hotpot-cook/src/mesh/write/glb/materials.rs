//! Materials, with their textures, samplers and images.

use std::collections::{BTreeMap, BTreeSet};

use hotpot_runtime::mesh::{AlphaMode, Factors, NONE, Slot, TextureUse, Wrap};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::document::{Document, named};
use super::lengths;
use crate::mesh::read::{GLTF_SLOTS, GLTF_WRAPS};
use crate::mesh::scene::{Material, Scene};
use crate::mesh::write::layout::Encoded;
use crate::mesh::{GlbImage, Recipe};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn write<'a>(document: &mut Document<'a>, scene: &'a Scene, encoded: &Encoded, recipe: &Recipe) {
    for image in &scene.images {
        let object = match image.bytes() {
            Some(bytes) => {
                let offset = document.binary.push(bytes);
                let kind = GlbImage::of_path(&image.path).unwrap_or(GlbImage::Png);
                let view = document.view(offset, bytes.len(), json!({}));
                json!({"name": image.path, "bufferView": view, "mimeType": format!("image/{kind}")})
            }
            // raylib opens a URI as a path, without decoding it.
            None if recipe.flat => json!({"uri": image.path}),
            None => json!({"uri": utf8_percent_encode(&image.path, ESCAPED).to_string()}),
        };
        document.add("images", object);
    }
    let mut writer = Writer { document, scene, recipe, textures: BTreeMap::new(), samplers: BTreeMap::new() };
    // A node scales compact positions up, and a thickness with them. A skin's matrices scale only positions.
    let skinned =
        BTreeSet::from_iter(scene.nodes.iter().filter(|node| node.skin != NONE).map(|node| node.mesh));
    let rigid = encoded.parts.iter().map(|encoded| encoded.part).filter(|part| !skinned.contains(&part.mesh));
    let on_scaled_nodes = BTreeSet::from_iter(rigid.map(|part| part.material));
    for (material, index) in scene.materials.iter().zip(0..) {
        let mut object = writer.material(material);
        let grid = encoded.grid.filter(|_| on_scaled_nodes.contains(&index));
        lengths::scale_material(&mut object, recipe.scale, grid.map_or(1.0, |grid| grid.step));
        writer.document.add("materials", object);
    }
}

/// The wraps, and the codes of the filters that magnify and minify.
type Sampler = ([Wrap; 2], [usize; 2]);

struct Writer<'w, 'a> {
    document: &'w mut Document<'a>,
    scene: &'a Scene,
    recipe: &'w Recipe,
    textures: BTreeMap<(u32, Sampler), usize>,
    samplers: BTreeMap<Sampler, usize>,
}

/// The value at a JSON pointer, which is made if need be.
fn entry<'v>(object: &'v mut Value, pointer: &str) -> &'v mut Value {
    pointer.split('/').skip(1).fold(object, |object, key| &mut object[key])
}

impl Writer<'_, '_> {
    fn material(&mut self, material: &Material) -> Value {
        let Factors { base_color, emissive, metallic, roughness, alpha_cutoff, .. } = material.factors;
        let unit = |value: f32| value.clamp(0.0, 1.0);
        let mut object = named(&material.name, Value::Object(material.passthrough.clone()));
        object["pbrMetallicRoughness"] =
            json!({"metallicFactor": unit(metallic), "roughnessFactor": unit(roughness)});
        if base_color != [1.0; 4] {
            object["pbrMetallicRoughness"]["baseColorFactor"] = json!(base_color.map(unit));
        }
        if emissive != [0.0; 3] {
            let strength = emissive.into_iter().fold(1.0, f32::max);
            object["emissiveFactor"] = json!(emissive.map(|channel| unit(channel / strength)));
            if strength > 1.0 {
                object["extensions"]["KHR_materials_emissive_strength"] =
                    json!({"emissiveStrength": strength});
            }
        }
        if material.factors.alpha_mode != AlphaMode::Opaque {
            object["alphaMode"] = material.factors.alpha_mode.name().to_uppercase().into();
        }
        if material.factors.alpha_mode == AlphaMode::Mask {
            object["alphaCutoff"] = alpha_cutoff.max(0.0).into();
        }
        if material.factors.double_sided {
            object["doubleSided"] = true.into();
        }
        if material.factors.unlit {
            object["extensions"]["KHR_materials_unlit"] = json!({});
        }
        let in_slots = GLTF_SLOTS.into_iter().filter_map(|(slot, pointer)| {
            Some((pointer, material.textures.iter().find(|texture| texture.slot == slot)?))
        });
        let in_extensions =
            material.extension_textures.iter().map(|(pointer, texture)| (pointer.as_str(), texture));
        for (pointer, texture) in in_slots.chain(in_extensions) {
            *entry(&mut object, pointer) =
                self.texture_info(texture, material.min_filters.get(pointer).copied());
        }
        object
    }

    fn texture_info(&mut self, texture: &TextureUse, min_filter: Option<usize>) -> Value {
        let TextureUse { uv_set, strength, offset, rotation, scale, .. } = *texture;
        // Nearest, with the nearest two mips blended; or trilinear.
        let (magnify, minify) = if texture.nearest { (9728, 9986) } else { (9729, 9987) };
        let sampler = (texture.wrap, [magnify, min_filter.unwrap_or(minify)]);
        let mut info = json!({"index": self.texture(texture.image, sampler)});
        if uv_set != 0 {
            info["texCoord"] = uv_set.into();
        }
        if strength != 1.0 {
            info[if texture.slot == Slot::Normal { "scale" } else { "strength" }] = strength.into();
        }
        if (offset, rotation, scale) != ([0.0; 2], 0.0, [1.0; 2]) {
            info["extensions"]["KHR_texture_transform"] =
                json!({"offset": offset, "rotation": rotation, "scale": scale});
            self.document.use_extensions_of(&info);
        }
        info
    }

    fn texture(&mut self, image: u32, sampler: Sampler) -> usize {
        *self.textures.entry((image, sampler)).or_insert_with(|| {
            let mut object = json!({"source": image});
            let path = &self.scene.images[image as usize].path;
            if GlbImage::among(path, &self.recipe.glb_images) == Some(GlbImage::Ktx2) {
                self.document.require("KHR_texture_basisu");
                object = json!({"extensions": {"KHR_texture_basisu": object}});
            }
            let index = self.samplers.entry(sampler).or_insert_with(|| {
                let [across, down] = sampler.0.map(|wrap| GLTF_WRAPS[wrap as usize]);
                let [magnify, minify] = sampler.1;
                self.document.add(
                    "samplers",
                    json!({"magFilter": magnify, "minFilter": minify, "wrapS": across, "wrapT": down}),
                )
            });
            object["sampler"] = (*index).into();
            self.document.add("textures", object)
        })
    }
}

//! Materials and their textures.

use std::collections::BTreeMap;

use hotpot_runtime::mesh::{Factors, Slot, TextureUse, Wrap};
use ufbx::MaterialMap;

use crate::mesh::scene::{Image, Material, Scene};
use crate::mesh::source::resolve;

fn number_or(map: &MaterialMap, default: f32) -> f32 {
    Some(map.value_vec4.x as f32).filter(|value| map.has_value && value.is_finite()).unwrap_or(default)
}

/// A colour times its factor. In FBX a texture takes the place of the colour.
fn color_or(color: &MaterialMap, factor: &MaterialMap, default: f32) -> [f32; 3] {
    let ufbx::Vec4 { x, y, z, .. } = color.value_vec4;
    let own = if color.has_value { [x, y, z].map(|value| value as f32) } else { [default; 3] };
    let scaled =
        if color.texture.is_some() { [1.0; 3] } else { own }.map(|value| value * number_or(factor, 1.0));
    scaled.map(|value| if value.is_finite() { value } else { default })
}

/// The first map of a material in each slot.
fn maps(material: &ufbx::Material) -> [(Slot, &MaterialMap); 11] {
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    let first_textured =
        |maps: [_; 3]| maps.into_iter().find(|map: &&MaterialMap| map.texture.is_some()).unwrap_or(maps[0]);
    [
        (Slot::BaseColor, &pbr.base_color),
        (Slot::Normal, first_textured([&pbr.normal_map, &fbx.normal_map, &fbx.bump])),
        (Slot::Occlusion, &pbr.ambient_occlusion),
        (Slot::Emissive, &pbr.emission_color),
        (Slot::Specular, first_textured([&pbr.specular_color, &pbr.specular_factor, &fbx.specular_color])),
        (Slot::Opacity, first_textured([&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor])),
        (Slot::Roughness, &pbr.roughness),
        (Slot::Metallic, &pbr.metalness),
        (Slot::Glossiness, &pbr.glossiness),
        (Slot::Height, &pbr.displacement_map),
        (Slot::Ambient, &fbx.ambient_color),
    ]
}

/// Reads every material under its own index.
pub fn read(file: &ufbx::Scene, scene: &mut Scene) {
    let mut images = BTreeMap::new();
    for source in &file.materials {
        let pbr = &source.pbr;
        let [red, green, blue] = color_or(&pbr.base_color, &pbr.base_factor, 1.0);
        // Exporters disagree on what the transparency colour and factor mean, but also write this.
        let opacity =
            source.element.props.find_prop("Opacity").map_or(1.0, |opacity| opacity.value_vec4.x as f32);
        let opacity = if pbr.opacity.texture.is_some() { 1.0 } else { number_or(&pbr.opacity, opacity) };
        let factors = Factors {
            base_color: [red, green, blue, if opacity.is_finite() { opacity.clamp(0.0, 1.0) } else { 1.0 }],
            emissive: color_or(&pbr.emission_color, &pbr.emission_factor, 0.0),
            specular: color_or(&pbr.specular_color, &pbr.specular_factor, 0.0),
            metallic: number_or(&pbr.metalness, 0.0),
            roughness: number_or(&pbr.roughness, 1.0),
            double_sided: source.features.double_sided.enabled,
            ..Factors::default()
        };
        let mut material = Material { factors, ..Material::named(&source.element.name) };
        let mut taken = Vec::new();
        for (slot, map) in maps(source) {
            let Some(texture) = map.texture.as_ref().and_then(|texture| texture.file_textures.first()) else {
                continue;
            };
            taken.push(texture.element.typed_id);
            let written = [&texture.relative_filename, &texture.filename, &texture.absolute_filename];
            let path = resolve("", written.into_iter().find(|path| !path.is_empty()).map_or("", |path| path));
            let image = *images.entry((path.clone(), texture.file_index)).or_insert_with(|| {
                scene.images.push(Image {
                    path,
                    bytes: (!texture.content.is_empty()).then(|| texture.content.to_vec()),
                });
                scene.images.len() as u32 - 1
            });
            material.textures.push(texture_use(texture, TextureUse::new(slot, image), source));
        }
        for texture in source.textures.iter().flat_map(|listed| &listed.texture.file_textures) {
            if !taken.contains(&texture.element.typed_id) {
                scene.warn(format!(
                    "the texture `{}` is in a layer or slot that hotpot has no place for",
                    texture.relative_filename
                ));
            }
        }
        material.settle_phong(&scene.images);
        scene.materials.push(material);
    }
}

fn texture_use(texture: &ufbx::Texture, plain: TextureUse, material: &ufbx::Material) -> TextureUse {
    let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
    // Textures name their UV set, so its number depends on a mesh that has the material.
    let users = material.element.connections_src.iter().flat_map(|connection| ufbx::as_node(&connection.dst));
    let mut meshes = users.filter_map(|node| node.mesh.as_ref());
    let uv_set = meshes
        .next()
        .and_then(|mesh| mesh.uv_sets.iter().take(4).position(|set| *set.name == *texture.uv_set));
    let ufbx::Transform { translation, rotation, scale } = texture.uv_transform;
    let placed = [translation.x, translation.y, scale.x, scale.y, -2.0 * libm::atan2(rotation.z, rotation.w)]
        .map(|value| value as f32 + 0.0);
    let is_placed = texture.has_uv_transform && placed.iter().all(|value| value.is_finite());
    let [u, v, across, down, rotation] = if is_placed { placed } else { [0.0, 0.0, 1.0, 1.0, 0.0] };
    TextureUse {
        uv_set: uv_set.unwrap_or(0) as u8,
        wrap: [wrap(texture.wrap_u), wrap(texture.wrap_v)],
        offset: [u, v],
        scale: [across, down],
        rotation,
        ..plain
    }
}

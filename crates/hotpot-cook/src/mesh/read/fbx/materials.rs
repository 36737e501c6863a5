//! Materials and their textures.

use std::collections::BTreeMap;

use hotpot_runtime::mesh::{Factors, Slot, TextureUse, Wrap};
use ufbx::{MaterialMap, ShaderType};

use crate::mesh::images::BlendMode;
use crate::mesh::scene::{Image, ImageData, Material, Phong, Scene};

/// Glass is drawn by blending, and would vanish with its reflections at an alpha of zero.
const LEAST_ALPHA_OF_GLASS: f32 = 0.25;

fn number_or(map: &MaterialMap, default: f32) -> f32 {
    Some(map.value_vec4.x as f32).filter(|value| map.has_value && value.is_finite()).unwrap_or(default)
}

/// A colour times its factor.
fn color_or(color: &MaterialMap, factor: &MaterialMap, default: f32) -> [f32; 3] {
    let ufbx::Vec4 { x, y, z, .. } = color.value_vec4;
    let own = if color.has_value { [x, y, z].map(|value| value as f32) } else { [default; 3] };
    own.map(|value| value * number_or(factor, 1.0))
        .map(|value| if value.is_finite() { value } else { default })
}

fn texture_of(map: &MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_deref().filter(|_| map.texture_enabled)
}

/// The same where a texture takes the place of the colour, as it does in FBX.
fn mapped_color_or(color: &MaterialMap, factor: &MaterialMap, default: f32) -> [f32; 3] {
    if texture_of(color).is_some() { [number_or(factor, 1.0); 3] } else { color_or(color, factor, default) }
}

/// Whether the material is FBX's own Lambert or Phong, and not a physically based one.
fn is_classic(material: &ufbx::Material) -> bool {
    matches!(material.shader_type, ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong)
}

/// The first map of a material in each slot.
fn maps(material: &ufbx::Material) -> impl Iterator<Item = (Slot, &MaterialMap)> {
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    let has_normal_map = texture_of(&pbr.normal_map).or(texture_of(&fbx.normal_map)).is_some();
    let maps = [
        (Slot::BaseColor, vec![&pbr.base_color]),
        (Slot::Normal, vec![&pbr.normal_map, &fbx.normal_map, &fbx.bump]),
        (Slot::Occlusion, vec![&pbr.ambient_occlusion]),
        (Slot::Emissive, vec![&pbr.emission_color, &pbr.emission_factor]),
        (
            Slot::Specular,
            vec![&pbr.specular_color, &pbr.specular_factor, &fbx.specular_color, &fbx.specular_factor],
        ),
        // Whatever the property's name, exporters connect a texture that is white where it is opaque.
        (Slot::Opacity, vec![&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]),
        // ufbx converts a shininess value to roughness, but not its texture.
        (if is_classic(material) { Slot::Glossiness } else { Slot::Roughness }, vec![&pbr.roughness]),
        (Slot::Metallic, vec![&pbr.metalness]),
        (Slot::Glossiness, vec![&pbr.glossiness]),
        (
            Slot::Height,
            [&pbr.displacement_map, &fbx.displacement]
                .into_iter()
                .chain(has_normal_map.then_some(&fbx.bump))
                .collect(),
        ),
        (Slot::Ambient, vec![&fbx.ambient_color, &fbx.ambient_factor]),
    ];
    maps.into_iter()
        .filter_map(|(slot, maps)| Some((slot, maps.into_iter().find(|map| texture_of(map).is_some())?)))
}

/// The opacity of a material that has no map for it.
fn opacity(material: &ufbx::Material) -> f32 {
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    if !is_classic(material) && material.shader_type != ShaderType::BlenderPhong {
        let transmission = if pbr.transmission_factor.feature_disabled {
            0.0
        } else {
            number_or(&pbr.transmission_factor, 0.0)
        };
        return number_or(&pbr.opacity, 1.0) * (1.0 - transmission).max(LEAST_ALPHA_OF_GLASS);
    }
    // The file's template fills in the properties that a material leaves out, and says nothing of it.
    let own = |name: &str| material.element.props.props.iter().find(|prop| *prop.name == *name);
    let (has_color, factor) = (own("TransparentColor").is_some(), number_or(&fbx.transparency_factor, 0.0));
    let ufbx::Vec4 { x, y, z, .. } = fbx.transparency_color.value_vec4;
    let transparency = match material.shader_type {
        // Blender fills the colour with the diffuse one.
        ShaderType::BlenderPhong => factor,
        _ if has_color => factor * (x + y + z) as f32 / 3.0,
        // Maya leaves the factor at 1 and varies the colour.
        _ if factor >= 1.0 => 0.0,
        _ => factor,
    };
    // Exporters disagree on the colour and the factor, so most also write what they come to.
    match own("Opacity").map(|opacity| opacity.value_vec4.x as f32) {
        Some(opacity) if opacity < 1.0 || transparency >= 1.0 => opacity,
        _ => 1.0 - transparency,
    }
}

/// Reads every material under its own index.
pub fn read(file: &ufbx::Scene, scene: &mut Scene) {
    let mut images = BTreeMap::new();
    for source in &file.materials {
        let pbr = &source.pbr;
        let [red, green, blue] = mapped_color_or(&pbr.base_color, &pbr.base_factor, 1.0);
        let has_opacity_map = maps(source).any(|(slot, _)| slot == Slot::Opacity);
        let alpha = Some(opacity(source)).filter(|alpha| alpha.is_finite() && !has_opacity_map);
        let factors = Factors {
            base_color: [red, green, blue, alpha.unwrap_or(1.0).clamp(0.0, 1.0)],
            emissive: color_or(&pbr.emission_color, &pbr.emission_factor, 0.0),
            specular: mapped_color_or(&pbr.specular_color, &pbr.specular_factor, 0.0),
            metallic: number_or(&pbr.metalness, 0.0),
            roughness: number_or(&pbr.roughness, 1.0),
            double_sided: source.features.double_sided.enabled,
            unlit: source.features.unlit.enabled,
            ..Factors::default()
        };
        let mut material = Material { factors, ..Material::named(&source.element.name) };
        if is_classic(source) && pbr.specular_color.has_value {
            material.set_phong_specular(factors.specular);
        }
        let mut phong = Phong {
            emissive_with_map: mapped_color_or(&pbr.emission_color, &pbr.emission_factor, 0.0),
            ..Phong::default()
        };

        let mut taken = Vec::new();
        let mut add = |slot, texture: &ufbx::Texture| {
            let texture = texture.file_textures.first()?;
            taken.push(texture.element.typed_id);
            let written = [&texture.relative_filename, &texture.filename, &texture.absolute_filename];
            let written = written.into_iter().find(|path| !path.is_empty()).map_or("", |path| path);
            let image = *images.entry((written.to_owned(), texture.file_index)).or_insert_with(|| {
                let mut image = Image::named("", written);
                if !texture.content.is_empty() {
                    image.data = ImageData::Embedded(texture.content.to_vec());
                }
                scene.add_image(image)
            });
            Some(texture_use(texture, TextureUse::new(slot, image), source))
        };
        for (slot, map) in maps(source) {
            let Some(texture) = texture_of(map) else { continue };
            let bottom = texture.layers.first().map_or(texture, |layer| &layer.texture);
            let Some(mut used) = add(slot, bottom) else { continue };
            if slot == Slot::Normal {
                // Physically based materials of 3ds Max have one slot for both.
                phong.normal_is_bump = !is_classic(source) || std::ptr::eq(map, &source.fbx.bump);
                used.strength =
                    Some(number_or(&source.fbx.bump_factor, 1.0)).filter(|&scale| scale > 0.0).unwrap_or(1.0);
            } else if slot == Slot::BaseColor {
                phong.layers.extend(texture.layers.iter().skip(1).filter_map(|layer| {
                    let mode = blend_mode(layer.blend_mode)?;
                    Some((add(slot, &layer.texture)?, mode, (layer.alpha as f32).clamp(0.0, 1.0)))
                }));
            }
            material.set_texture(used);
        }
        // A physically based material repeats its maps in Phong's slots, and keeps those that are switched off.
        let is_switched_off = |listed: &&ufbx::MaterialTexture| {
            source.shader_type == ShaderType::ShaderfxGraph && !listed.material_prop.is_empty()
        };
        let listed = source.textures.iter().filter(|listed| !is_switched_off(listed));
        for texture in listed.flat_map(|listed| &listed.texture.file_textures) {
            if !taken.contains(&texture.element.typed_id) {
                scene.warn(format!(
                    "the texture `{}` is in a layer or slot that hotpot has no place for",
                    texture.relative_filename
                ));
            }
        }
        scene.materials.push(material.into_phong(phong));
    }
}

fn blend_mode(mode: ufbx::BlendMode) -> Option<BlendMode> {
    use ufbx::BlendMode::*;
    match mode {
        Translucent | Over | Replace => Some(BlendMode::Over),
        Additive | LinearDodge => Some(BlendMode::Add),
        Multiply => Some(BlendMode::Multiply),
        _ => None,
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

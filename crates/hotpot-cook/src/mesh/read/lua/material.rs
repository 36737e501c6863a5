//! The materials of a Lua mesh, whose keys are known by the words in them.

use hotpot_runtime::mesh::{Slot, TextureUse};

use super::syntax::Value;
use crate::mesh::scene::{Image, Material, Phong, Scene};

/// A key belongs to the first slot of which it holds a word.
const SLOTS: [(Slot, &[&str]); 11] = [
    (Slot::Normal, &["normal", "bump"]),
    (Slot::Glossiness, &["gloss"]),
    (Slot::Specular, &["spec"]),
    (Slot::Emissive, &["emiss", "incand"]),
    (Slot::Occlusion, &["occlusion"]),
    (Slot::Ambient, &["ambient"]),
    (Slot::Opacity, &["transp", "opacity", "alpha"]),
    (Slot::Roughness, &["rough"]),
    (Slot::Metallic, &["metal"]),
    (Slot::Height, &["height", "displace"]),
    (Slot::BaseColor, &["color", "colour", "diffuse", "albedo", "tex"]),
];

pub fn material(name: &str, table: &Value, scene: &mut Scene) -> Material {
    let (mut material, mut phong, mut opacity) = (Material::named(name), Phong::default(), 1.0);
    for (key, value) in table.fields() {
        let has = |words: &[&str]| words.iter().any(|word| key.contains(word));
        let slot = SLOTS.into_iter().find(|(_, words)| has(words)).map(|(slot, _)| slot);
        let numbers = value.fields().iter().map(|(_, value)| value).chain([value]);
        let numbers: Vec<f32> = numbers.filter_map(Value::number).map(|number| number as f32).collect();
        let factors = &mut material.factors;
        match (value, slot, &numbers[..]) {
            (Value::Text(text), _, _) if has(&["name"]) && !has(&["tex"]) => material.name = text.clone(),
            (Value::Text(path), Some(slot), _) if !path.is_empty() => {
                phong.normal_is_bump |= has(&["bump"]);
                material.set_texture(TextureUse::new(slot, scene.add_image(Image::named("", path))));
            }
            (_, _, numbers) if !numbers.iter().all(|number| number.is_finite()) => {}
            (_, Some(Slot::BaseColor), &[r, g, b, ref alpha @ ..]) => {
                factors.base_color = [r, g, b, *alpha.first().unwrap_or(&1.0)]
            }
            (_, Some(Slot::Specular), &[r, g, b, ..]) => material.set_phong_specular([r, g, b]),
            (_, Some(Slot::Emissive), &[r, g, b, ..]) => factors.emissive = [r, g, b],
            (_, Some(Slot::Opacity), &[r, g, b, ..] | &[r @ g @ b])
                if !has(&["cutoff", "test", "thresh"]) =>
            {
                let mean = (r + g + b) / 3.0;
                opacity = if has(&["transp"]) { 1.0 - mean } else { mean };
            }
            (_, Some(Slot::Roughness), &[roughness]) => {
                (factors.roughness, phong.roughness_with_map) = (roughness, roughness);
            }
            (_, Some(Slot::Metallic), &[metallic]) => {
                (factors.metallic, phong.metallic_with_map) = (metallic, metallic);
            }
            _ => {}
        }
    }
    material.factors.base_color[3] = material.factors.base_color[3].min(opacity.clamp(0.0, 1.0));
    phong.emissive_with_map = material.factors.emissive;
    material.into_phong(phong)
}

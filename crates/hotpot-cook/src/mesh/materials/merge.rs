//! Merging materials that differ only in name.

use zerocopy::IntoBytes;

use crate::mesh::scene::{Lookup, Material, Scene};

/// Keeps the first of each kind of material, and gives it the faces of the others.
pub fn merge(scene: &mut Scene) {
    let mut firsts = Lookup::default();
    let mut new_indices = Vec::new();
    for mut material in std::mem::take(&mut scene.materials) {
        let extras = serde_json::to_vec(&material.passthrough).unwrap_or_default();
        let key = [material.factors.as_bytes(), material.textures.as_bytes(), &extras].concat();
        let first = *firsts.entry(key).or_insert(scene.materials.len());
        let name = std::mem::take(&mut material.name);
        let is_same = |first: &Material| material == Material { name: String::new(), ..first.clone() };
        if scene.materials.get(first).is_some_and(is_same) {
            new_indices.push(first as u32);
        } else {
            new_indices.push(scene.materials.len() as u32);
            scene.materials.push(Material { name, ..material });
        }
    }
    scene.renumber_materials(&new_indices);
}

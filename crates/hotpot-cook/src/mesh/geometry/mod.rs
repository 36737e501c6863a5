//! Algorithms on vertices and indices.

mod clean;
mod lods;
mod meshlets;
mod morphs;
mod normals;
mod regions;
mod renumber;
mod reorder;
mod split;
mod tangents;
mod triangulate;
mod weld;

use std::collections::BTreeMap;

pub use clean::{Influences, unit_or};
use hotpot_runtime::mesh::{NONE, Property, Semantic, Slot, Topology};
pub use lods::{Lod, Surface, simplify};
pub use meshlets::{Meshlets, meshlets};
use rayon::prelude::*;
pub use renumber::renumber;
pub use reorder::reorder;
pub use split::split;
pub use triangulate::{Triangulator, check_face};

use super::scene::{Geometry, Key, Material, Scene, Stream};
use super::{Attribute, Container, Normals, Recipe};
use crate::Result;

/// Gives every geometry the attributes that the recipe asks for, and one index for each distinct vertex.
pub fn complete(scene: &mut Scene, recipe: &Recipe) -> Result<()> {
    if !recipe.keeps(Attribute::Morphs) {
        scene.meshes.iter_mut().for_each(|mesh| mesh.morphs.clear());
        for clip in &mut scene.clips {
            clip.channels.retain(|channel| channel.property != Property::Weights);
        }
    }
    if !recipe.keeps(Attribute::Skin) {
        scene.nodes.iter_mut().for_each(|node| node.skin = NONE);
        scene.skins.clear();
    }
    let each =
        scene.geometries.par_iter_mut().map(|geometry| complete_one(geometry, &scene.materials, recipe));
    for warnings in each.collect::<Vec<_>>() {
        scene.warnings.extend(warnings?.into_iter().map(str::to_owned));
    }
    Ok(())
}

fn complete_one(
    geometry: &mut Geometry,
    materials: &[Material],
    recipe: &Recipe,
) -> Result<Vec<&'static str>> {
    let had_tangents = geometry.vertices.has(Semantic::Tangent);
    geometry.vertices.streams.retain(|stream| keeps(recipe, stream.key));
    let mut warnings = Vec::new();
    let is_unheld =
        |stream: &Stream| matches!(stream.key, Key::Morph(_, semantic) if semantic > Semantic::Tangent);
    if recipe.container == Container::Hmesh && geometry.vertices.streams.iter().any(is_unheld) {
        geometry.vertices.streams.retain(|stream| !is_unheld(stream));
        warnings.push("an .hmesh has no place for morphs of UVs or colours, which a .glb would keep");
    }
    let lacks_normals = clean::clean(geometry, recipe, &mut warnings)?;
    let is_triangles = geometry.topology == Topology::Triangles;
    if lacks_normals && is_triangles && recipe.normals != Normals::None {
        normals::generate(geometry, recipe);
    } else {
        let along_normals = |key: Key| matches!(key.semantic(), Semantic::Normal | Semantic::Tangent);
        geometry.vertices.streams.retain(|stream| !(lacks_normals && along_normals(stream.key)));
        weld::weld(geometry);
    }

    if is_triangles && (lacks_normals || geometry.normals_follow_morphs) {
        morphs::turn_normals(geometry);
    }

    let used = geometry.materials().filter_map(|material| materials.get(material as usize));
    let textures = used.flat_map(Material::all_textures);
    let normal_map_set = textures.clone().find(|texture| texture.slot == Slot::Normal).map(|map| map.uv_set);
    let sets_needed = textures.map(|texture| usize::from(texture.uv_set) + 1).max().unwrap_or(0);
    let wants_tangents = recipe.tangents.unwrap_or(had_tangents || normal_map_set.is_some());
    let uvs = Semantic::UVS[usize::from(normal_map_set.unwrap_or(0))];
    if wants_tangents && is_triangles && recipe.keeps(Attribute::Tangent) {
        let are_made = !geometry.vertices.has(Semantic::Tangent);
        if are_made && !tangents::generate(geometry, uvs) {
            warnings.push("tangents are left out where there are no texture coordinates to make them from");
        } else if are_made || geometry.normals_follow_morphs {
            morphs::turn_tangents(geometry, uvs);
        }
    }
    if recipe.container == Container::Glb {
        fill_gaps(geometry, &Semantic::UVS, sets_needed, 0.0);
        fill_gaps(geometry, &Semantic::COLORS, 0, 1.0);
    }
    geometry.vertices.streams.sort_by_key(|stream| stream.key);
    Ok(warnings)
}

fn keeps(recipe: &Recipe, key: Key) -> bool {
    let is_kept = match key.semantic() {
        Semantic::Position => true,
        // Tangents and morphs that were made for other normals do not suit new ones.
        Semantic::Normal => recipe.normals == Normals::Auto,
        Semantic::Tangent => recipe.normals == Normals::Auto && recipe.keeps(Attribute::Tangent),
        Semantic::Color0 => recipe.keeps(Attribute::Color),
        Semantic::Color1 => recipe.keeps(Attribute::Color1),
        Semantic::Joints | Semantic::Weights => recipe.keeps(Attribute::Skin),
        uv => recipe.keeps_uv_set(uv as u8 - Semantic::Uv0 as u8),
    };
    is_kept && (matches!(key, Key::Plain(_)) || recipe.keeps(Attribute::Morphs))
}

/// glTF numbers `sets` without gaps, and wants the first `needed` of them.
fn fill_gaps(geometry: &mut Geometry, sets: &[Semantic], needed: usize, value: f32) {
    let vertices = &mut geometry.vertices;
    let count = sets.iter().rposition(|&set| vertices.has(set)).map_or(0, |last| last + 1).max(needed);
    for &set in &sets[..count] {
        if !vertices.has(set) {
            vertices.add(set, vec![value; vertices.positions.len() * set.components()]);
        }
    }
}

/// The indices of each pair of mesh and material.
pub fn gather_groups(geometry: &Geometry) -> BTreeMap<(u32, u32), Vec<u32>> {
    let mut gathered = BTreeMap::<_, Vec<u32>>::new();
    for (group, indices) in geometry.grouped().filter(|(group, _)| group.mesh != NONE) {
        gathered.entry((group.mesh, group.material)).or_default().extend(indices);
    }
    gathered
}

/// Positions as `meshopt` takes them.
fn adapter(positions: &[[f32; 3]]) -> meshopt::VertexDataAdapter<'_> {
    meshopt::VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<[f32; 3]>(), 0)
        .expect("a slice is a whole number of its items")
}

//! From welded geometry to draw calls.

use std::cmp::Reverse;

use glam::Vec3;
use hotpot_runtime::mesh::{AlphaMode, Bounds, NONE, Property, Semantic, Topology};
use rayon::prelude::*;

use super::Recipe;
use super::geometry::{self, Lod, Meshlets, Surface};
use super::scene::{GRAIN, Key, Scene, Vertices, gather};
use super::space::reverse_triangles;

/// One draw call, still to be encoded.
pub struct Part {
    pub mesh: u32,
    pub material: u32,
    pub topology: Topology,
    /// The geometry whose vertices it uses.
    pub geometry: usize,
    /// Which of them, in order.
    pub vertices: Vec<u32>,
    /// Indices into `vertices`.
    pub indices: Vec<u32>,
    pub lods: Vec<Lod>,
    pub meshlets: Meshlets,
}

/// Takes the indices out of the scene and makes parts of them, in the order of their meshes. Meshes
/// that are left with none are removed.
pub fn build(scene: &mut Scene, recipe: &Recipe) -> Vec<Part> {
    let mut lists = Vec::new();
    for (index, geometry) in scene.geometries.iter_mut().enumerate() {
        let gathered = match geometry.groups[..] {
            [only] if only.mesh != NONE => {
                [((only.mesh, only.material), std::mem::take(&mut geometry.indices))].into()
            }
            _ => geometry::gather_groups(geometry),
        };
        geometry.indices = Vec::new();
        lists
            .extend(gathered.into_iter().map(|((mesh, material), indices)| (mesh, index, material, indices)));
    }
    // The largest start first, lest one thread be left with one of them at the end.
    lists.sort_by_key(|(.., indices)| Reverse(indices.len()));

    let mut surfaces: Vec<Vec<Part>> = (lists.into_iter().par_bridge())
        .map(|(mesh, index, material, mut indices)| {
            let (topology, vertices) = (scene.geometries[index].topology, &scene.geometries[index].vertices);
            let positions = &vertices.positions;
            let is_opaque = scene
                .materials
                .get(material as usize)
                .is_none_or(|material| material.factors.alpha_mode != AlphaMode::Blend);
            if topology == Topology::Triangles {
                drop_degenerate(&mut indices, vertices);
            }
            let lists = geometry::split(indices, topology.corners(), positions, recipe.max_vertices as usize);
            let part = |mut indices: Vec<u32>| {
                let vertices = match topology {
                    Topology::Triangles if !recipe.keeps_order => {
                        geometry::reorder(&mut indices, positions, is_opaque)
                    }
                    _ => geometry::renumber(&mut indices),
                };
                let (lods, meshlets) = Default::default();
                Part { mesh, material, topology, geometry: index, vertices, indices, lods, meshlets }
            };
            lists.into_par_iter().filter(|indices| !indices.is_empty()).map(part).collect()
        })
        .collect();
    surfaces.sort_by_key(|parts| parts.first().map(|part| (part.mesh, part.geometry, part.material)));
    let mut parts: Vec<Part> = surfaces.into_iter().flatten().collect();

    parts.par_chunk_by_mut(|a, b| a.mesh == b.mesh).for_each(|parts| {
        let has_seams = parts.len() > 1;
        let points = parts.iter().filter(|_| recipe.lods > 0).flat_map(|part| {
            let positions = &scene.geometries[part.geometry].vertices.positions;
            part.vertices.iter().map(|&vertex| positions[vertex as usize])
        });
        let size = Vec3::from(points.fold(Bounds::EMPTY, Bounds::with_point).size()).max_element();
        let triangles = parts.par_iter_mut().filter(|part| part.topology == Topology::Triangles);
        triangles.for_each(|part| part.finish(scene, recipe, size, has_seams));
    });
    if recipe.lods > 0 && parts.iter().all(|part| part.lods.is_empty()) {
        scene.warn("there are no levels of detail, as nothing can be simplified without losing its shape");
    }
    remove_empty_meshes(scene, &mut parts);
    parts
}

impl Part {
    /// Adds levels of detail and meshlets to triangles, and gives them their final winding.
    fn finish(&mut self, scene: &Scene, recipe: &Recipe, mesh_size: f32, keeps_border: bool) {
        if recipe.lods > 0 || recipe.meshlets {
            let (pool, material) =
                (&scene.geometries[self.geometry].vertices, scene.materials.get(self.material as usize));
            let positions = gather(&pool.positions, &self.vertices);
            let surface = Surface {
                indices: &self.indices,
                positions: &positions,
                pool: (pool, &self.vertices),
                mesh_size,
                is_textured: material.is_some_and(|material| material.all_textures().next().is_some()),
                keeps_border,
            };
            (self.lods, self.meshlets) = rayon::join(
                || geometry::simplify(&surface, recipe.lods),
                || {
                    if recipe.meshlets {
                        geometry::meshlets(&self.indices, &positions)
                    } else {
                        Default::default()
                    }
                },
            );
        }
        if recipe.space.is_inverted() {
            reverse_triangles(&mut self.indices);
            reverse_triangles(&mut self.meshlets.triangles);
            self.lods.iter_mut().for_each(|lod| reverse_triangles(&mut lod.indices));
        }
    }
}

/// Drops triangles with two corners in one place. Slivers along a line stay: they close T-junctions.
fn drop_degenerate(indices: &mut Vec<u32>, vertices: &Vertices) {
    // Skins and morphs can pull apart vertices that start in one place.
    let deforms = vertices.has(Semantic::Joints)
        || vertices.streams.iter().any(|stream| matches!(stream.key, Key::Morph(..)));
    let bits = |vertex: u32| vertices.positions[vertex as usize].map(f32::to_bits);
    let same = |a: [u32; 3], b: [u32; 3]| (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) == 0;
    let is_degenerate = |&[a, b, c]: &[u32; 3]| {
        let [a, b, c] = if deforms { [[a; 3], [b; 3], [c; 3]] } else { [bits(a), bits(b), bits(c)] };
        same(a, b) | same(b, c) | same(c, a)
    };
    let blocks = indices.as_chunks_mut().0.par_chunks_mut(GRAIN);
    let kept: Vec<usize> = blocks
        .map(|block| {
            let first = block.iter().position(is_degenerate).unwrap_or(block.len());
            (first..block.len()).fold(first, |kept, index| {
                block[kept] = block[index];
                kept + usize::from(!is_degenerate(&block[kept]))
            })
        })
        .collect();
    let mut length = 0;
    for (block, kept) in kept.into_iter().enumerate() {
        let start = 3 * GRAIN * block;
        if start != length {
            indices.copy_within(start..start + 3 * kept, length);
        }
        length += 3 * kept;
    }
    indices.truncate(length);
}

fn remove_empty_meshes(scene: &mut Scene, parts: &mut [Part]) {
    let mut old_meshes = std::mem::take(&mut scene.meshes);
    let mut new_index = vec![NONE; old_meshes.len()];
    for parts in parts.chunk_by_mut(|a, b| a.mesh == b.mesh) {
        let old = parts[0].mesh as usize;
        new_index[old] = scene.meshes.len() as u32;
        scene.meshes.push(std::mem::take(&mut old_meshes[old]));
        parts.iter_mut().for_each(|part| part.mesh = new_index[old]);
    }
    for node in &mut scene.nodes {
        node.mesh = new_index.get(node.mesh as usize).copied().unwrap_or(NONE);
        if node.mesh == NONE {
            node.remove_mesh();
        }
    }
    for clip in &mut scene.clips {
        let has_mesh = |node: u32| scene.nodes[node as usize].mesh != NONE;
        clip.channels.retain(|channel| channel.property != Property::Weights || has_mesh(channel.node));
    }
    scene.clips.retain(|clip| !clip.channels.is_empty());
}

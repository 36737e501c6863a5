//! Baking static instances into one mesh.

use std::collections::BTreeMap;

use glam::Vec3;
use hotpot_runtime::mesh::{Matrix, NONE, Semantic, Topology};
use rayon::prelude::*;

use super::geometry::{gather_groups, renumber, unit_or};
use super::scene::{Geometry, Key, MAX_ELEMENTS, Scene, Vertices};
use super::space::reverse_triangles;
use crate::Result;
use crate::error::bail;

/// Batching multiplies a small file by its instances, so it has a lower limit than reading does.
const MAX_BATCHED_INDICES: usize = MAX_ELEMENTS / 4;

/// The part of a mesh that has one material, with only the vertices that it uses.
struct Piece {
    topology: Topology,
    material: u32,
    vertices: Vertices,
    indices: Vec<u32>,
}

/// Replaces every instance that cannot move or deform with its share of one new mesh, which has one
/// group for each material. Nodes that only placed those instances go.
pub fn merge_static(scene: &mut Scene) -> Result<()> {
    let mut moves = scene.moving_nodes();
    let mut is_needed = moves.clone();
    let mut has_children = vec![false; moves.len()];
    let mut instances = vec![Vec::new(); scene.meshes.len()];
    let worlds = scene.world_matrices();
    for (index, node) in scene.nodes.iter().enumerate() {
        if node.parent != NONE {
            moves[index] |= moves[node.parent as usize];
            has_children[node.parent as usize] = true;
        }
    }
    for (index, node) in scene.nodes.iter_mut().enumerate() {
        let mesh = scene.meshes.get(node.mesh as usize);
        if mesh.is_some_and(|mesh| mesh.morphs.is_empty()) && node.skin == NONE && !moves[index] {
            instances[std::mem::replace(&mut node.mesh, NONE) as usize].push(worlds[index]);
        } else {
            // An empty leaf is a marker that a game may look for.
            is_needed[index] |= node.mesh != NONE || !has_children[index];
        }
        is_needed[index] |= !node.passthrough.is_empty();
    }
    for index in (0..scene.nodes.len()).rev() {
        if is_needed[index] && scene.nodes[index].parent != NONE {
            is_needed[scene.nodes[index].parent as usize] = true;
        }
    }
    scene.reorder_nodes(
        &(0..).zip(is_needed).filter_map(|(node, kept)| kept.then_some(node)).collect::<Vec<_>>(),
    );

    let pieces_of = |geometry: &Geometry| -> Vec<_> {
        let placed = gather_groups(geometry)
            .into_iter()
            .filter(|((mesh, _), _)| !instances[*mesh as usize].is_empty());
        let piece = |((mesh, material), mut indices): (_, Vec<u32>)| {
            let vertices = geometry.vertices.gather(&renumber(&mut indices));
            (mesh, Piece { topology: geometry.topology, material, vertices, indices })
        };
        placed.map(piece).collect()
    };
    let pieces: Vec<_> = scene.geometries.par_iter().flat_map_iter(pieces_of).collect();
    let size =
        |(mesh, piece): &(u32, Piece)| piece.indices.len() as u64 * instances[*mesh as usize].len() as u64;
    if pieces.iter().map(size).sum::<u64>() > MAX_BATCHED_INDICES as u64 {
        bail!("batching would make more than {MAX_BATCHED_INDICES} indices: set batch = false");
    }
    let mut batches = BTreeMap::<_, Vec<_>>::new();
    for (mesh, piece) in &pieces {
        let batch = batches.entry((piece.material, piece.topology)).or_default();
        batch.extend(instances[*mesh as usize].iter().map(|world| (piece, world)));
    }

    // The groups of a mesh that no node places any more are dropped when parts are built.
    let mut is_baked_away: Vec<bool> = instances.iter().map(|worlds| !worlds.is_empty()).collect();
    for node in scene.nodes.iter().filter(|node| node.mesh != NONE) {
        is_baked_away[node.mesh as usize] = false;
    }
    for group in scene.geometries.iter_mut().flat_map(|geometry| &mut geometry.groups) {
        if is_baked_away[group.mesh as usize] {
            group.mesh = NONE;
        }
    }
    let mesh = scene.add_object("batch");
    let merged = batches
        .into_par_iter()
        .map(|((material, topology), batch)| merge(topology, &batch).with_group(mesh, material));
    scene.geometries.par_extend(merged);
    Ok(())
}

fn merge(topology: Topology, instances: &[(&Piece, &Matrix)]) -> Geometry {
    let mut merged = Geometry::new(topology, Vertices::default(), Vec::new());
    for &semantic in Semantic::ALL.iter().filter(|&&semantic| semantic < Semantic::Joints) {
        if instances.iter().any(|(piece, _)| piece.vertices.has(semantic)) {
            merged.vertices.add(semantic, Vec::new());
        }
    }
    for &(piece, world) in instances {
        let (first_vertex, first_index) = (merged.vertices.positions.len() as u32, merged.indices.len());
        let mirrors = world.mirrors();
        merged.indices.extend(piece.indices.iter().map(|index| first_vertex + index));
        if mirrors && topology == Topology::Triangles {
            reverse_triangles(&mut merged.indices[first_index..]);
        }
        merged
            .vertices
            .positions
            .extend(piece.vertices.positions.iter().map(|&position| world.point(position)));
        for stream in &mut merged.vertices.streams {
            let (out, semantic) = (&mut stream.values, stream.key.semantic());
            match (piece.vertices.stream(Key::Plain(semantic)), semantic) {
                (Some(normals), Semantic::Normal) => {
                    let turn = |&normal| unit_or(world.normal(normal).into(), Vec3::Y).to_array();
                    out.extend(normals.rows().iter().flat_map(turn));
                }
                (Some(tangents), Semantic::Tangent) => {
                    out.extend(tangents.rows().iter().flat_map(|&[x, y, z, w]| {
                        unit_or(world.vector([x, y, z]).into(), Vec3::X)
                            .extend(if mirrors { -w } else { w })
                            .to_array()
                    }))
                }
                (Some(own), _) => out.extend(&own.values),
                (None, _) => {
                    let neutral = &neutral(semantic)[..semantic.components()];
                    out.extend(piece.vertices.positions.iter().flat_map(|_| neutral));
                }
            }
        }
    }
    merged
}

/// The value for vertices that lack an attribute which others in their batch have.
fn neutral(semantic: Semantic) -> [f32; 4] {
    match semantic {
        Semantic::Normal => [0.0, 1.0, 0.0, 0.0],
        Semantic::Tangent => [1.0, 0.0, 0.0, 1.0],
        Semantic::Color0 | Semantic::Color1 => [1.0; 4],
        _ => [0.0; 4],
    }
}

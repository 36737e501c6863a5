//! Baking static instances into one mesh.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use hotpot_runtime::mesh::{Bounds, NONE, Semantic};
use rayon::prelude::*;

use super::bake::{self, MAX_BAKED_INDICES};
use super::scene::{Geometry, Material, Node, Scene, Vertices};
use super::{Container, Recipe, instances, prune};
use crate::Result;
use crate::error::bail;

/// Where a material keeps its one length that nodes scale.
const THICKNESS: &str = "/KHR_materials_volume/thicknessFactor";

/// Replaces every instance that cannot move or deform with its share of one new mesh, which has one
/// group for each material. Nodes that only placed those instances go.
pub fn merge_static(scene: &mut Scene, recipe: &Recipe) -> Result<()> {
    let is_static = static_nodes(scene);
    let has_attributes = |node: &Node| node.instances.as_ref().is_some_and(|all| !all.attributes.is_empty());
    instances::expand(scene, |index, node| is_static[index] && !has_attributes(node));
    let has_volumes = recipe.container == Container::Glb;
    let worlds = take_instances(scene, has_volumes);

    let pieces = bake::pieces(scene, |mesh| !worlds[mesh].is_empty());
    let placed = || {
        pieces
            .iter()
            .zip(&worlds)
            .flat_map(|(pieces, worlds)| pieces.iter().map(move |piece| (piece, worlds)))
    };
    if placed().map(|(piece, worlds)| piece.indices.len() as u64 * worlds.len() as u64).sum::<u64>()
        > MAX_BAKED_INDICES
    {
        bail!("batching would make more than {MAX_BAKED_INDICES} indices: set batch = false");
    }
    let (mut batches, mut scaled_materials) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    for (piece, worlds) in placed() {
        let own = piece.groups[0].material;
        let is_thick = has_volumes && scene.materials.get(own as usize).is_some_and(is_thick);
        for world in worlds {
            let material = match even_scale(world) {
                Some(scale) if is_thick && (scale - 1.0).abs() > 1e-4 => *scaled_materials
                    .entry((own, (scale as f32).to_bits() >> 8))
                    .or_insert_with(|| add_scaled_material(scene, own, scale)),
                _ => own,
            };
            batches.entry((material, piece.topology, &piece.variants)).or_default().push((piece, world));
        }
    }
    if batches.is_empty() {
        return Ok(());
    }

    let origin = bake::origin_of(placed().flat_map(|(piece, worlds)| {
        let bounds = piece.vertices.positions.iter().copied().fold(Bounds::EMPTY, Bounds::with_point);
        worlds.iter().map(move |world| (bounds, world))
    }));
    let mesh = scene.add_object("batch");
    let node = scene.nodes.last_mut().expect("it was just added");
    node.set_translation(origin);
    node.is_synthetic = true;
    let merged = batches
        .into_par_iter()
        .map(|((material, ..), batch)| merge(&batch, origin).with_group(mesh, material));
    scene.geometries.par_extend(merged);
    prune::unplaced_meshes(scene);
    Ok(())
}

/// For each node, whether it is in the default scene alone, and nothing moves it.
fn static_nodes(scene: &Scene) -> Vec<bool> {
    let moves = scene.moving_nodes();
    scene.inherit(|index, above: Option<&bool>| {
        let is_in_default =
            || scene.nodes[index].scenes.iter().all(|&listing| listing == scene.default_scene);
        !moves[index] && above.copied().unwrap_or_else(is_in_default)
    })
}

/// Takes the meshes that can be baked off their nodes, and returns the transforms of each mesh.
fn take_instances(scene: &mut Scene, has_volumes: bool) -> Vec<Vec<DAffine3>> {
    // A thickness is one number, so it can follow only an even scale, and only that of a default material.
    let (mut is_thick_mesh, mut varies_thickness) =
        (vec![false; scene.meshes.len()], vec![false; scene.meshes.len()]);
    let thick = |material: u32| has_volumes && scene.materials.get(material as usize).is_some_and(is_thick);
    for geometry in &scene.geometries {
        let varies = geometry.variants.iter().any(|variant| thick(variant.material));
        for group in geometry.groups.iter().filter(|group| group.mesh != NONE) {
            is_thick_mesh[group.mesh as usize] |= thick(group.material);
            varies_thickness[group.mesh as usize] |= varies;
        }
    }
    let (is_static, is_parent, worlds) = (static_nodes(scene), scene.parent_nodes(), scene.world_affines());
    let mut is_needed = scene.moving_nodes();
    let mut taken = vec![Vec::new(); scene.meshes.len()];
    for (index, node) in scene.nodes.iter_mut().enumerate() {
        let (mesh, world) = (node.mesh as usize, worlds[index]);
        let is_rigid = scene.meshes.get(mesh).is_some_and(|mesh| mesh.morphs.is_empty()) && node.skin == NONE;
        if is_rigid
            && is_static[index]
            && node.instances.is_none()
            && !varies_thickness[mesh]
            && (!is_thick_mesh[mesh] || even_scale(&world).is_some())
        {
            node.remove_mesh();
            taken[mesh].push(world);
        } else {
            // An empty leaf is a marker that a game may look for.
            is_needed[index] |= node.mesh != NONE || !is_parent[index];
        }
        is_needed[index] |= !node.passthrough.is_empty();
    }
    scene.retain_nodes(is_needed);
    taken
}

fn is_thick(material: &Material) -> bool {
    let thickness = material.passthrough.get("extensions").and_then(|all| all.pointer(THICKNESS)?.as_f64());
    thickness.is_some_and(|thickness| thickness > 0.0)
}

/// The factor by which a transform scales every axis, if there is one.
fn even_scale(world: &DAffine3) -> Option<f64> {
    let scales = DVec3::from([0, 1, 2].map(|axis| world.matrix3.col(axis).length()));
    (scales.min_element() >= 0.999 * scales.max_element()).then(|| scales.element_sum() / 3.0)
}

fn add_scaled_material(scene: &mut Scene, index: u32, scale: f64) -> u32 {
    let mut material = scene.materials[index as usize].clone();
    if let Some(thickness) = material.passthrough["extensions"].pointer_mut(THICKNESS) {
        *thickness = (thickness.as_f64().unwrap_or(0.0) * scale).into();
    }
    scene.materials.push(material);
    scene.materials.len() as u32 - 1
}

/// One geometry of all the instances, around `origin`.
fn merge(instances: &[(&Geometry, &DAffine3)], origin: DVec3) -> Geometry {
    let first = instances[0].0;
    let mut merged = Geometry::new(first.topology, Vertices::default(), Vec::new());
    merged.variants.clone_from(&first.variants);
    for &semantic in Semantic::ALL.iter().filter(|&&semantic| semantic < Semantic::Joints) {
        if instances.iter().any(|(piece, _)| piece.vertices.has(semantic)) {
            merged.vertices.add(semantic, Vec::new());
        }
    }
    for &(piece, &world) in instances {
        let start = (merged.vertices.positions.len(), merged.indices.len());
        merged.indices.extend(piece.indices.iter().map(|index| start.0 as u32 + index));
        merged.vertices.positions.extend(&piece.vertices.positions);
        for stream in &mut merged.vertices.streams {
            match piece.vertices.stream(stream.key) {
                Some(own) => stream.values.extend(&own.values),
                None => {
                    let neutral = &neutral(stream.key.semantic())[..stream.key.width()];
                    stream.values.extend(piece.vertices.positions.iter().flat_map(|_| neutral));
                }
            }
        }
        let matrix = bake::to_matrix(DAffine3 { translation: world.translation - origin, ..world });
        bake::transform(&mut merged, start, |_| matrix);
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

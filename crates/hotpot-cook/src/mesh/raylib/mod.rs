//! Models for raylib, whose glTF loader keeps no nodes.
//!
//! It applies each node's transform to the vertices, with mistakes under a mirror and for tangents. It
//! reads one skin, and of materials only the images and factors. So whatever else shapes the picture is
//! baked into the vertices here.

mod clips;
mod keys;
mod skeleton;

use glam::{DAffine3, DMat4, DVec3};
use hotpot_runtime::mesh::{
    AlphaMode, Bounds, Matrix, NONE, Property, Semantic, Slot, TextureUse, Topology, Transform,
};
use skeleton::{MAX_JOINTS, Skeleton};

use super::bake::{self, MAX_BAKED_INDICES};
use super::scene::{Geometry, Key, Material, Mesh, Node, Scene, Stream, decompose};
use crate::Result;
use crate::error::bail;

/// Rewrites a welded scene so that raylib 5.5 and 6 draw what glTF says.
pub fn adapt(scene: &mut Scene) -> Result<()> {
    warn_of_losses(scene);
    let mut worlds = scene.world_affines();
    let moves = has_motion(scene);
    let is_moved = !moves && bring_to_origin(scene, &mut worlds);
    let needs_baking = nodes_to_bake(scene, &worlds);
    if moves
        || is_moved
        || needs_baking.contains(&true)
        || scene.geometries.iter().any(|geometry| shares_alpha(geometry, &scene.materials))
        || scene.materials.iter().any(|material| base_mapping(material).is_some())
    {
        flatten(scene, worlds, &needs_baking, moves)?;
    }
    for mesh in &mut scene.meshes {
        mesh.morphs.clear();
    }
    for clip in &mut scene.clips {
        clip.channels.retain(|channel| channel.property != Property::Weights);
    }
    make_opaque(scene);
    // A second set of colours would take the place of the first.
    let is_read = |key| matches!(key, Key::Plain(semantic) if semantic != Semantic::Color1);
    for geometry in &mut scene.geometries {
        geometry.vertices.streams.retain(|stream| is_read(stream.key));
        geometry.vertices.streams.sort_by_key(|stream| stream.key);
    }
    Ok(())
}

fn is_opaque(materials: &[Material], index: u32) -> bool {
    materials.get(index as usize).is_none_or(|material| material.factors.alpha_mode == AlphaMode::Opaque)
}

/// Whether vertices with colours may serve both a material that ignores their alpha and one that reads it.
fn shares_alpha(geometry: &Geometry, materials: &[Material]) -> bool {
    let opaque = geometry.groups.iter().filter(|group| is_opaque(materials, group.material)).count();
    geometry.vertices.has(Semantic::Color0) && (1..geometry.groups.len()).contains(&opaque)
}

/// raylib blends whatever the alpha mode, so what an opaque material would ignore becomes 1.
fn make_opaque(scene: &mut Scene) {
    for material in
        scene.materials.iter_mut().filter(|material| material.factors.alpha_mode == AlphaMode::Opaque)
    {
        let [red, green, blue, _] = material.factors.base_color;
        material.factors.base_color = [red, green, blue, 1.0];
    }
    for Geometry { groups, vertices, .. } in &mut scene.geometries {
        let colors = vertices.streams.iter_mut().find(|stream| stream.key == Key::Plain(Semantic::Color0));
        if let Some(colors) =
            colors.filter(|_| groups.iter().all(|group| is_opaque(&scene.materials, group.material)))
        {
            colors.rows_mut::<4>().iter_mut().for_each(|color| color[3] = 1.0);
        }
    }
}

fn warn_of_losses(scene: &mut Scene) {
    if scene.geometries.iter().any(|geometry| geometry.topology != Topology::Triangles) {
        scene.warn("raylib draws only triangles, and skips these points or lines: export them as faces");
    }
    if scene.nodes.iter().any(|node| !scene.rest_weights(node).is_empty()) {
        scene.warn(
            "raylib has no morph targets, so meshes keep their shape at rest: animate them with joints",
        );
    }
}

/// Whether the model has a skin, or a clip that moves a mesh.
fn has_motion(scene: &Scene) -> bool {
    let animated = skeleton::animated_nodes(scene);
    let moves = scene.inherit(|index, above: Option<&bool>| animated[index] || above == Some(&true));
    !scene.skins.is_empty() || scene.nodes.iter().zip(moves).any(|(node, moves)| moves && node.mesh != NONE)
}

/// Moves a model that is so far off that raylib's floats would lose its shape.
fn bring_to_origin(scene: &mut Scene, worlds: &mut [DAffine3]) -> bool {
    if worlds.iter().all(|world| world.translation.abs().max_element() < 1e3) {
        return false;
    }
    let mut bounds = vec![Bounds::EMPTY; scene.meshes.len()];
    for geometry in &scene.geometries {
        for (group, indices) in geometry.grouped().filter(|(group, _)| group.mesh != NONE) {
            let points = indices.iter().map(|&index| geometry.vertices.positions[index as usize]);
            bounds[group.mesh as usize] = points.fold(bounds[group.mesh as usize], Bounds::with_point);
        }
    }
    let placed = scene
        .nodes
        .iter()
        .zip(&*worlds)
        .filter_map(|(node, world)| Some((*bounds.get(node.mesh as usize)?, world)));
    let origin = bake::origin_of(placed.filter(|(bounds, _)| *bounds != Bounds::EMPTY));
    if origin != DVec3::ZERO {
        worlds.iter_mut().for_each(|world| world.translation -= origin);
        let [x, y, z] = (DVec3::ZERO - origin).to_array();
        scene.warn(format!(
            "it is moved by {x}, {y}, {z}, as raylib cannot hold a shape so far from the origin"
        ));
    }
    origin != DVec3::ZERO
}

/// For each node, whether raylib would get its mesh wrong by itself.
fn nodes_to_bake(scene: &Scene, worlds: &[DAffine3]) -> Vec<bool> {
    let mut has_tangents = vec![false; scene.meshes.len()];
    for geometry in scene.geometries.iter().filter(|geometry| geometry.vertices.has(Semantic::Tangent)) {
        for group in geometry.groups.iter().filter(|group| group.mesh != NONE) {
            has_tangents[group.mesh as usize] = true;
        }
    }
    let needs_baking = |(node, world): (&Node, &DAffine3)| {
        node.mesh != NONE
            && (world.matrix3.determinant() < 0.0
                || has_tangents[node.mesh as usize] && *world != DAffine3::IDENTITY
                || scene.rest_weights(node).iter().any(|&weight| weight != 0.0))
    };
    scene.nodes.iter().zip(worlds).map(needs_baking).collect()
}

/// Replaces the nodes with a skeleton, if anything `moves`, and then a root for each mesh and marker.
fn flatten(scene: &mut Scene, mut worlds: Vec<DAffine3>, needs_baking: &[bool], moves: bool) -> Result<()> {
    let mut pieces = bake::pieces(scene, |_| true);
    scene.geometries.clear();
    bake_uv_mappings(scene, &mut pieces);
    let mut skeleton =
        moves.then(|| Skeleton::new(scene, &pieces)).filter(|skeleton| skeleton.bones.len() <= MAX_JOINTS);
    if moves && skeleton.is_none() {
        if !scene.skins.is_empty() && !scene.clips.is_empty() {
            bail!(
                "raylib cannot animate more than {MAX_JOINTS} joints in a model: split it, or list `attributes` without `skin`"
            );
        }
        scene.warn(format!(
            "raylib cannot animate more than {MAX_JOINTS} joints or nodes in a model, so it stands still"
        ));
    }
    let (mut nodes, mut skins, mut clips) = (Vec::new(), Vec::new(), Vec::new());
    if let Some(skeleton) = &mut skeleton {
        clips::fit_scaling(skeleton, scene)?;
        (nodes, skins) = skeleton.nodes_and_skins(scene);
        clips = clips::resample(skeleton, scene, &nodes)?;
        worlds.clone_from(&skeleton.bind_pose);
    }

    let (mut meshes, mut shared) = (Vec::new(), vec![NONE; scene.meshes.len()]);
    let mut indices = 0;
    for (index, node) in scene.nodes.iter().enumerate() {
        let (local, shear) = decompose(DMat4::from(worlds[index]).as_mat4());
        let mut new =
            Node { name: node.name.clone(), passthrough: node.passthrough.clone(), ..Node::default() };
        let Some(pieces) = pieces.get(node.mesh as usize) else {
            let is_joint = skeleton.as_ref().is_some_and(|skeleton| skeleton.has_bone(index));
            if !is_joint && (!new.name.is_empty() || !new.passthrough.is_empty()) {
                nodes.push(Node {
                    local: shear.map_or(local, |above| Transform { translation: above.translation, ..local }),
                    ..new
                });
            }
            continue;
        };
        let is_baked = skeleton.is_some() || needs_baking[index] || shear.is_some() || node.skin != NONE;
        if !is_baked {
            (new.local, new.mesh) = (local, shared[node.mesh as usize]);
        }
        if new.mesh == NONE {
            indices += pieces.iter().map(|piece| piece.indices.len() as u64).sum::<u64>();
            if indices > MAX_BAKED_INDICES {
                bail!(
                    "raylib needs a copy of a mesh for each instance, and those have over {MAX_BAKED_INDICES} indices: split it"
                );
            }
            new.mesh = meshes.len() as u32;
            meshes.push(Mesh { morphs: Vec::new(), ..scene.meshes[node.mesh as usize].clone() });
            let mut copies = pieces.clone();
            for piece in &mut copies {
                piece.groups[0].mesh = new.mesh;
                if is_baked {
                    pose(piece, scene, index, &worlds);
                }
                match &skeleton {
                    Some(skeleton) => skeleton.attach(piece, scene, index),
                    None => piece.vertices.streams.retain(|stream| stream.key.semantic() < Semantic::Joints),
                }
            }
            scene.geometries.append(&mut copies);
            if !is_baked {
                shared[node.mesh as usize] = new.mesh;
            }
        }
        nodes.push(Node { skin: if skeleton.is_some() { 0 } else { NONE }, ..new });
    }
    (scene.nodes, scene.meshes, scene.skins, scene.clips) = (nodes, meshes, skins, clips);
    Ok(())
}

/// Puts a piece's vertices where a node draws them, when nodes have the transforms in `worlds`.
fn pose(piece: &mut Geometry, scene: &Scene, index: usize, worlds: &[DAffine3]) {
    let node = &scene.nodes[index];
    apply_morphs(piece, &scene.rest_weights(node));
    let skinning = [Semantic::Joints, Semantic::Weights]
        .map(|semantic| piece.vertices.stream(Key::Plain(semantic)).cloned());
    match (scene.skins.get(node.skin as usize), skinning) {
        (Some(skin), [Some(joints), Some(weights)]) => {
            let matrices = skeleton::skinning_matrices(skin, worlds);
            let blended = joints.rows().iter().zip(weights.rows());
            let blended =
                Vec::from_iter(blended.map(|(joints, weights)| skeleton::blend(&matrices, joints, weights)));
            bake::transform(piece, (0, 0), |vertex| blended[vertex]);
        }
        _ => {
            let matrix: Matrix = bake::to_matrix(worlds[index]);
            bake::transform(piece, (0, 0), |_| matrix);
        }
    }
}

fn apply_morphs(piece: &mut Geometry, weights: &[f32]) {
    let vertices = &mut piece.vertices;
    let morphs =
        Vec::from_iter(vertices.streams.extract_if(.., |stream| matches!(stream.key, Key::Morph(..))));
    for Stream { key, values: deltas, .. } in morphs {
        let Key::Morph(target, semantic) = key else { continue };
        let Some(&weight) = weights.get(target as usize).filter(|&&weight| weight != 0.0) else { continue };
        let values = match vertices.streams.iter_mut().find(|stream| stream.key == Key::Plain(semantic)) {
            Some(stream) => &mut stream.values[..],
            None if semantic == Semantic::Position => vertices.positions.as_flattened_mut(),
            None => continue,
        };
        for (value, delta) in
            values.chunks_exact_mut(semantic.components()).zip(deltas.chunks_exact(key.width()))
        {
            value.iter_mut().zip(delta).for_each(|(value, delta)| *value += weight * delta);
        }
        if Semantic::COLORS.contains(&semantic) {
            values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
        }
    }
}

/// The texture whose coordinates raylib's shader samples by, if those are not simply the first set.
fn base_mapping(material: &Material) -> Option<TextureUse> {
    let base = material
        .textures
        .iter()
        .find(|texture| texture.slot == Slot::BaseColor)
        .or(material.textures.first());
    base.copied().filter(|base| mapping(base) != mapping(&TextureUse::new(base.slot, base.image)))
}

fn mapping(
    &TextureUse { uv_set, offset, rotation, scale, .. }: &TextureUse,
) -> (u8, [f32; 2], f32, [f32; 2]) {
    (uv_set, offset, rotation, scale)
}

/// raylib reads neither `texCoord` nor `KHR_texture_transform`, so the base colour's become the first set.
fn bake_uv_mappings(scene: &mut Scene, pieces: &mut [Vec<Geometry>]) {
    for piece in pieces.iter_mut().flatten() {
        let Some(base) = scene.materials.get(piece.groups[0].material as usize).and_then(base_mapping) else {
            continue;
        };
        let sampled = Semantic::UVS[usize::from(base.uv_set)];
        for stream in &mut piece.vertices.streams {
            let swapped = match stream.key.semantic() {
                semantic if semantic == sampled => Semantic::Uv0,
                Semantic::Uv0 => sampled,
                _ => continue,
            };
            stream.key = match stream.key {
                Key::Plain(_) => Key::Plain(swapped),
                Key::Morph(target, _) => Key::Morph(target, swapped),
            };
            if stream.key == Key::Plain(Semantic::Uv0) {
                stream.rows_mut().iter_mut().for_each(|uv| *uv = base.transform(*uv));
            }
        }
    }
    for material in &mut scene.materials {
        let Some(base) = base_mapping(material) else { continue };
        material.retain_textures(|texture| {
            if mapping(texture) == mapping(&base) {
                *texture =
                    TextureUse { uv_set: 0, offset: [0.0; 2], rotation: 0.0, scale: [1.0; 2], ..*texture };
            } else if texture.uv_set == 0 {
                texture.uv_set = base.uv_set;
            }
            true
        });
    }
}

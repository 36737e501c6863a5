//! Where meshes are drawn: the default scene, instances, and the rigid parts of skinned meshes.

use hotpot_runtime::mesh::{NONE, Property, Semantic, Transform};

use super::data::Data;
use super::json::Json;
use super::passthrough;
use super::transform::unit_rotation;
use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{Channel, Node, Scene};

pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// Gives a node to all that is drawn on its own, keeps the default scene's meshes, and puts parents first.
pub fn arrange(data: &Data, scene: &mut Scene) -> Result<()> {
    let first_added = scene.nodes.len();
    for (index, object) in data.root.get("nodes").items().enumerate() {
        instances(data, object.extension(INSTANCING).get("attributes"), index, scene)?;
    }
    separate_rigid_parts(scene);
    share_weights(data, scene, first_added)?;
    if scene.nodes.is_empty() {
        let meshes = scene.meshes.iter().zip(0..);
        scene.nodes = meshes
            .map(|(mesh, index)| Node { name: mesh.name.clone(), mesh: index, ..Node::default() })
            .collect();
    }
    // Each node has its own copy of its mesh's weights.
    let meshes = scene.nodes.iter().filter_map(|node| scene.meshes.get(node.mesh as usize));
    data.spend(meshes.map(|mesh| mesh.morphs.len()).sum())?;
    keep_default_scene(data.root, scene)
}

/// Moves the mesh of a node to one new child for each of its instances.
fn instances(data: &Data, attributes: Json, parent: usize, scene: &mut Scene) -> Result<()> {
    let (mut translations, mut rotations, mut scales, mut count) = (Vec::new(), Vec::new(), Vec::new(), None);
    for attribute in attributes.properties() {
        let (values, width) = match attribute.name {
            "TRANSLATION" => (&mut translations, 3),
            "ROTATION" => (&mut rotations, 4),
            "SCALE" => (&mut scales, 3),
            name => {
                scene.warn(format!("the attribute `{name}` of instances is left out"));
                continue;
            }
        };
        *values = data.accessor::<f32>(attribute, &[width])?.values;
        if !values.iter().all(|value| value.is_finite()) {
            bail!("the {} of an instance is not finite", attribute.name);
        } else if *count.get_or_insert(values.len() / width) != values.len() / width {
            bail!("the attributes of the instances of node {parent} differ in number");
        }
    }
    let Some(count @ 1..) = count.filter(|_| scene.nodes[parent].mesh != NONE) else { return Ok(()) };
    data.spend(count.saturating_mul(64))?;
    let (mesh, skin) = (std::mem::replace(&mut scene.nodes[parent].mesh, NONE), scene.nodes[parent].skin);
    scene.nodes.extend((0..count).map(|instance| {
        let local = Transform {
            translation: translations.as_chunks().0.get(instance).copied().unwrap_or([0.0; 3]),
            rotation: unit_rotation(rotations.as_chunks().0.get(instance).copied().unwrap_or_default()),
            scale: scales.as_chunks().0.get(instance).copied().unwrap_or([1.0; 3]),
        };
        Node { parent: parent as u32, mesh, skin, local, ..Node::default() }
    }));
    Ok(())
}

/// A skinned mesh's primitives that have no joints follow its node. They move to a mesh on a child of that.
fn separate_rigid_parts(scene: &mut Scene) {
    let mut is_skinned = vec![false; scene.meshes.len()];
    for node in scene.nodes.iter().filter(|node| node.skin != NONE && node.mesh != NONE) {
        is_skinned[node.mesh as usize] = true;
    }
    let mut rigid_parts = vec![None; scene.meshes.len()];
    let rigid = scene.geometries.iter_mut().filter(|geometry| !geometry.vertices.has(Semantic::Joints));
    for group in
        rigid.flat_map(|geometry| &mut geometry.groups).filter(|group| is_skinned[group.mesh as usize])
    {
        let whole = group.mesh as usize;
        group.mesh = *rigid_parts[whole].get_or_insert_with(|| {
            scene.meshes.push(scene.meshes[whole].clone());
            scene.meshes.len() as u32 - 1
        });
    }
    for parent in 0..scene.nodes.len() {
        if let Some(&Some(mesh)) = rigid_parts.get(scene.nodes[parent].mesh as usize) {
            scene.nodes.push(Node { parent: parent as u32, mesh, ..Node::default() });
        }
    }
}

/// Gives each added node the morph weights, at rest and in clips, of the node that its mesh came from.
fn share_weights(data: &Data, scene: &mut Scene, first_added: usize) -> Result<()> {
    let mut followers = vec![Vec::new(); first_added];
    for added in first_added..scene.nodes.len() {
        let mut origin = added;
        while origin >= first_added {
            origin = scene.nodes[origin].parent as usize;
        }
        data.spend(scene.nodes[origin].weights.as_ref().map_or(0, Vec::len))?;
        scene.nodes[added].weights = scene.nodes[origin].weights.clone();
        followers[origin].push(added as u32);
    }
    for clip in &mut scene.clips {
        let mut copies = Vec::new();
        for channel in clip.channels.iter().filter(|channel| channel.property == Property::Weights) {
            for &node in &followers[channel.node as usize] {
                data.spend(channel.times.len() + channel.values.len() + 64)?;
                copies.push(Channel {
                    node,
                    times: channel.times.clone(),
                    values: channel.values.clone(),
                    ..*channel
                });
            }
        }
        clip.channels.append(&mut copies);
    }
    Ok(())
}

/// Takes meshes, cameras and lights off the nodes outside the default scene, and puts parents first.
fn keep_default_scene(root: Json, scene: &mut Scene) -> Result<()> {
    let scenes = root.get("scenes");
    let shown = match scenes.items().next() {
        Some(_) if root.get("scene").exists() => Some(root.get("scene").item_of(scenes)?),
        first => first,
    };
    scene.default_scene = shown.map(|shown| passthrough(shown, &["name", "extras"], &[])).unwrap_or_default();
    let shown = shown.map(|shown| shown.get("nodes")).filter(|nodes| nodes.items().len() > 0);
    let mut is_shown = vec![shown.is_none(); scene.nodes.len()];
    for node in shown.into_iter().flat_map(Json::items) {
        is_shown[node.index_in(root.get("nodes"))?] = true;
    }
    let (mut children, mut waiting) = (vec![Vec::new(); scene.nodes.len()], Vec::new());
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        children.get_mut(node.parent as usize).unwrap_or(&mut waiting).push(index as u32);
    }
    let mut order = Vec::new();
    while let Some(index) = waiting.pop() {
        order.push(index);
        waiting.append(&mut children[index as usize]);
        let node = &mut scene.nodes[index as usize];
        is_shown[index as usize] |= is_shown.get(node.parent as usize) == Some(&true);
        if !is_shown[index as usize]
            && (node.mesh != NONE || node.passthrough.keys().any(|key| key != "extras"))
        {
            node.mesh = NONE;
            node.passthrough.retain(|key, _| key == "extras");
            scene.warn(
                "only the default scene is cooked: meshes, cameras and lights outside it are not placed",
            );
        }
    }
    if order.len() < scene.nodes.len() {
        bail!("a node is its own ancestor");
    }
    scene.reorder_nodes(&order);
    Ok(())
}

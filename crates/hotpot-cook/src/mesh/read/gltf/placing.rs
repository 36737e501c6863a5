//! Where meshes are drawn: scenes, instances, and the rigid parts of skinned meshes.

use hotpot_runtime::mesh::{NONE, Property, Semantic, Transform};

use super::data::Data;
use super::json::Json;
use super::{VISIBILITY, animation, passthrough};
use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{Instances, Node, Scene, unit_rotation};
use crate::mesh::{instances, prune};

/// Gives a node to all that is drawn on its own, puts parents first, and keeps what the scenes reach.
pub fn arrange(data: &Data, scene: &mut Scene) -> Result<()> {
    for (index, object) in data.root.get("nodes").items().enumerate() {
        let attributes = object.extension(instances::EXTENSION).get("attributes");
        if scene.nodes[index].mesh != NONE {
            scene.nodes[index].instances = read_instances(data, attributes, index)?;
        }
    }
    if scene.nodes.is_empty() {
        let node = |(mesh, name): (u32, String)| Node {
            mesh,
            is_synthetic: name.is_empty(),
            name,
            ..Node::default()
        };
        scene.nodes = (0..).zip(scene.meshes.iter().map(|mesh| mesh.name.clone())).map(node).collect();
    }
    spend_on_copies(data, scene)?;
    separate_rigid_parts(scene);

    let order = parents_first(scene)?;
    let lists_nodes = list_roots(data.root, &order, scene)?;
    scene.reorder_nodes(&order);
    if lists_nodes && prune::keep_scenes(scene, |scenes| !scenes.is_empty()) {
        scene.warn("meshes, cameras and lights that are in no scene are left out");
    }
    Ok(())
}

fn read_instances(data: &Data, attributes: Json, node: usize) -> Result<Option<Box<Instances>>> {
    let (mut translations, mut rotations, mut scales) = (Vec::new(), Vec::new(), Vec::new());
    let (mut custom, mut count) = (Vec::new(), None);
    for attribute in attributes.properties() {
        let (standard, widths) = match attribute.name {
            "TRANSLATION" => (Some(&mut translations), &[3][..]),
            "ROTATION" => (Some(&mut rotations), &[4][..]),
            "SCALE" => (Some(&mut scales), &[3][..]),
            _ => (None, &[1, 2, 3, 4, 16][..]),
        };
        let numbers = data.accessor::<f32>(attribute, widths)?;
        let own_count = numbers.values.len() / numbers.width;
        if !numbers.values.iter().all(|value| value.is_finite()) {
            bail!("the {} of an instance is not finite", attribute.name);
        } else if *count.get_or_insert(own_count) != own_count {
            bail!("the attributes of the instances of node {node} differ in number");
        }
        match standard {
            Some(values) => *values = numbers.values,
            None => custom.push((attribute.name.to_owned(), numbers.width, numbers.values)),
        }
    }
    let Some(count @ 1..) = count else { return Ok(None) };
    data.spend(count.saturating_mul(64))?;
    let transform = |instance: usize| Transform {
        translation: translations.as_chunks().0.get(instance).copied().unwrap_or([0.0; 3]),
        rotation: unit_rotation(rotations.as_chunks().0.get(instance).copied().unwrap_or_default()),
        scale: scales.as_chunks().0.get(instance).copied().unwrap_or([1.0; 3]),
    };
    Ok(Some(Box::new(Instances { transforms: (0..count).map(transform).collect(), attributes: custom })))
}

/// Each node, and each instance that becomes one, gets its own copy of its morph weights and their keys.
fn spend_on_copies(data: &Data, scene: &Scene) -> Result<()> {
    let copies = |node: &Node| node.instances.as_ref().map_or(1, |instances| instances.transforms.len());
    for node in scene.nodes.iter().filter(|node| node.mesh != NONE) {
        let weights =
            scene.meshes[node.mesh as usize].morphs.len() + node.weights.as_ref().map_or(0, Vec::len);
        data.spend(copies(node).saturating_mul(weights))?;
    }
    let channels = scene.clips.iter().flat_map(|clip| &clip.channels);
    for channel in channels.filter(|channel| channel.property == Property::Weights) {
        let size = channel.times.len() + channel.values.len() + 64;
        data.spend(copies(&scene.nodes[channel.node as usize]).saturating_mul(size))?;
    }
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
    let first_added = scene.nodes.len();
    for parent in 0..first_added {
        if let Some(&Some(mesh)) = rigid_parts.get(scene.nodes[parent].mesh as usize) {
            let Node { weights, instances, .. } = scene.nodes[parent].clone();
            scene.nodes.push(Node { parent: parent as u32, mesh, weights, instances, ..Node::default() });
        }
    }
    scene.share_weight_channels(first_added);
}

/// The nodes, depth first.
fn parents_first(scene: &Scene) -> Result<Vec<u32>> {
    let (mut children, mut waiting) = (vec![Vec::new(); scene.nodes.len()], Vec::new());
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        children.get_mut(node.parent as usize).unwrap_or(&mut waiting).push(index as u32);
    }
    let mut order = Vec::new();
    while let Some(index) = waiting.pop() {
        order.push(index);
        waiting.append(&mut children[index as usize]);
    }
    if order.len() < scene.nodes.len() {
        bail!("a node is its own ancestor");
    }
    Ok(order)
}

/// Reads the scenes, and tells each root which list it. Returns whether any lists a node.
fn list_roots(root: Json, order: &[u32], scene: &mut Scene) -> Result<bool> {
    let scenes = root.get("scenes");
    if scenes.items().len() > 0 && root.get("scene").exists() {
        scene.default_scene = root.get("scene").index_in(scenes)? as u32;
    }
    // A scene should list only roots, but a sheared node has gained a parent.
    let mut root_of = vec![0; order.len()];
    for index in order.iter().map(|&index| index as usize) {
        root_of[index] = root_of.get(scene.nodes[index].parent as usize).copied().unwrap_or(index);
    }
    let mut lists_nodes = false;
    for (object, number) in scenes.items().zip(0..) {
        scene.scenes.push(passthrough(object, &["name", "extras"], &[]));
        for node in object.get("nodes").items() {
            let listings = &mut scene.nodes[root_of[node.index_in(root.get("nodes"))?]].scenes;
            if listings.last() != Some(&number) {
                listings.push(number);
            }
            lists_nodes = true;
        }
    }
    Ok(lists_nodes)
}

/// For each material, whether a mesh that may be drawn has it. This needs only the JSON, and leaves any
/// mistake in that for cooking to report.
pub fn reached_materials(root: Json) -> Vec<bool> {
    let [nodes, meshes, materials] = ["nodes", "meshes", "materials"].map(|list| root.get(list));
    let indices =
        |list: Json, of: Json| Vec::from_iter(list.items().filter_map(|item| item.index_in(of).ok()));
    let mut waiting =
        Vec::from_iter(root.get("scenes").items().flat_map(|scene| indices(scene.get("nodes"), nodes)));
    if waiting.is_empty() {
        return vec![true; materials.items().len()];
    }
    let switched = animation::switched_nodes(root);
    let (mut is_visited, mut is_drawn) =
        (vec![false; nodes.items().len()], vec![false; meshes.items().len()]);
    while let Some(index) = waiting.pop() {
        let node = Json { value: &nodes.value[index], ..nodes };
        let is_hidden =
            node.extension(VISIBILITY).get("visible").value == false && !switched.contains(&index);
        if !std::mem::replace(&mut is_visited[index], true) && !is_hidden {
            waiting.extend(indices(node.get("children"), nodes));
            if let Ok(mesh) = node.get("mesh").index_in(meshes) {
                is_drawn[mesh] = true;
            }
        }
    }
    let mut is_reached = vec![false; materials.items().len()];
    let drawn = meshes.items().zip(is_drawn).filter(|(_, is_drawn)| *is_drawn);
    for primitive in drawn.flat_map(|(mesh, _)| mesh.get("primitives").items()) {
        let holders = primitive.extension(prune::VARIANTS).get("mappings").items().chain([primitive]);
        for material in holders.filter_map(|holder| holder.get("material").index_in(materials).ok()) {
            is_reached[material] = true;
        }
    }
    is_reached
}

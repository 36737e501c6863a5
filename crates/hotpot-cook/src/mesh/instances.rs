//! GPU instances as ordinary nodes, for outputs and meshes that cannot be drawn instanced.

use hotpot_runtime::mesh::{NONE, Topology};

use super::scene::{Node, Scene};

/// The extension that draws a node's mesh many times.
pub const EXTENSION: &str = "EXT_mesh_gpu_instancing";

/// Expands the instances that the output's loader would not draw: all of them, unless it `is_loaded`.
pub fn expand_unloadable(scene: &mut Scene, is_loaded: bool) {
    // three.js instances only triangles, and those only if they neither morph nor have a skin.
    let mut is_plain = Vec::from_iter(scene.meshes.iter().map(|mesh| is_loaded && mesh.morphs.is_empty()));
    for geometry in scene.geometries.iter().filter(|geometry| geometry.topology != Topology::Triangles) {
        for group in geometry.groups.iter().filter(|group| group.mesh != NONE) {
            is_plain[group.mesh as usize] = false;
        }
    }
    expand(scene, |_, node| node.skin != NONE || !is_plain[node.mesh as usize]);
}

/// Moves the mesh of each instanced node that `is_chosen` to one new child for each instance.
pub fn expand(scene: &mut Scene, is_chosen: impl Fn(usize, &Node) -> bool) {
    let first_added = scene.nodes.len();
    for parent in 0..first_added {
        let node = &mut scene.nodes[parent];
        if node.instances.is_none() || !is_chosen(parent, node) {
            continue;
        }
        let Node { mesh, skin, weights, instances: Some(instances), .. } = node.clone() else { continue };
        node.remove_mesh();
        for (name, ..) in &instances.attributes {
            scene.warn(format!("instances become nodes in this output, so their `{name}` is left out"));
        }
        let child = Node { parent: parent as u32, mesh, skin, weights, ..Node::default() };
        scene.nodes.extend(instances.transforms.iter().map(|&local| Node { local, ..child.clone() }));
    }
    if scene.nodes.len() > first_added {
        scene.share_weight_channels(first_added);
    }
}

//! Nodes, with their instances, and the scenes that list them.

use glam::Vec3;
use hotpot_runtime::mesh::{NONE, Transform};
use serde_json::{Value, json};

use super::document::{Document, named};
use crate::mesh::instances;
use crate::mesh::scene::{Instances, Node, Scene};
use crate::mesh::write::layout::Grid;

/// Writes the nodes under their own indices. With a `grid`, those that have meshes also unpack its whole
/// numbers.
pub fn write(document: &mut Document, scene: &Scene, grid: Option<Grid>) {
    let mut children = vec![Vec::new(); scene.nodes.len()];
    let mut roots = vec![Vec::new(); scene.scenes.len().max(1)];
    for (index, node) in scene.nodes.iter().enumerate() {
        match children.get_mut(node.parent as usize) {
            Some(siblings) => siblings.push(index),
            None if node.scenes.is_empty() => roots[scene.default_scene as usize].push(index),
            None => node.scenes.iter().for_each(|&listing| roots[listing as usize].push(index)),
        }
    }
    for (node, children) in scene.nodes.iter().zip(children) {
        let mut object = named(&node.name, Value::Object(node.passthrough.clone()));
        set_transform(&mut object, node, grid.filter(|_| node.mesh != NONE));
        if node.mesh != NONE {
            object["mesh"] = node.mesh.into();
            if node.skin != NONE {
                object["skin"] = node.skin.into();
            }
            let weights = scene.rest_weights(node);
            if node.weights.is_some() && !weights.is_empty() {
                object["weights"] = json!(weights);
            }
            if let Some(instances) = &node.instances {
                object["extensions"][instances::EXTENSION]["attributes"] =
                    write_instances(document, instances);
            }
        }
        if !children.is_empty() {
            object["children"] = json!(children);
        }
        document.add("nodes", object);
    }

    // The joints of a skin need a root in common.
    let root_of = scene.roots();
    let is_split =
        |joints: &[u32]| joints.windows(2).any(|pair| root_of[pair[0] as usize] != root_of[pair[1] as usize]);
    if let [only] = &mut roots[..]
        && scene.skins.iter().any(|skin| is_split(&skin.joints))
    {
        *only = vec![document.add("nodes", json!({"children": only}))];
    }
    for (index, roots) in roots.into_iter().enumerate() {
        let mut object = Value::Object(scene.scenes.get(index).cloned().unwrap_or_default());
        if !roots.is_empty() {
            object["nodes"] = roots.into();
        }
        document.add("scenes", object);
    }
    document.root["scene"] = scene.default_scene.into();
}

fn set_transform(object: &mut Value, node: &Node, grid: Option<Grid>) {
    let (mut translation, Transform { rotation, mut scale, .. }) = (node.translation(), node.local);
    if let Some(Grid { origin, step }) = grid {
        translation += Vec3::from(origin).as_dvec3();
        scale = [step; 3];
    }
    if translation != glam::DVec3::ZERO {
        object["translation"] = json!(translation.to_array());
    }
    if rotation != [0.0, 0.0, 0.0, 1.0] {
        object["rotation"] = json!(rotation.map(|component| component.clamp(-1.0, 1.0)));
    }
    if scale != [1.0; 3] {
        object["scale"] = json!(scale);
    }
}

/// Returns the accessor of each attribute.
fn write_instances(document: &mut Document, instances: &Instances) -> Value {
    document.require(instances::EXTENSION);
    let all = || instances.transforms.iter().copied();
    let mut attributes = json!({});
    let mut add = |name: &str, width, values| attributes[name] = document.floats(values, width, false).into();
    add("TRANSLATION", 3, all().flat_map(|one| one.translation).collect());
    if all().any(|Transform { rotation, .. }| rotation != [0.0, 0.0, 0.0, 1.0]) {
        add("ROTATION", 4, all().flat_map(|one| one.rotation).collect());
    }
    if all().any(|Transform { scale, .. }| scale != [1.0; 3]) {
        add("SCALE", 3, all().flat_map(|one| one.scale).collect());
    }
    for (name, width, values) in &instances.attributes {
        add(name, *width, values.clone());
    }
    attributes
}

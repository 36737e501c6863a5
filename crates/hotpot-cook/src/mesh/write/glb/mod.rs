//! Writing binary glTF.

mod document;
mod lengths;
mod materials;
mod meshes;

use document::{Document, named};
use hotpot_runtime::mesh::{Interpolation, NONE, Property, Transform};
use serde_json::{Value, json};

use super::layout::Encoded;
use crate::Result;
use crate::mesh::Recipe;
use crate::mesh::scene::{Clip, Scene};

/// The whole file.
pub fn glb(scene: &Scene, encoded: &Encoded, recipe: &Recipe) -> Result<Vec<u8>> {
    let mut root = Value::Object(scene.passthrough.clone());
    root["asset"] = scene.asset.clone().into();
    lengths::scale_root(&mut root, recipe.scale);
    let mut document = Document::new(root, recipe.compress);
    materials::write(&mut document, scene, encoded, recipe);
    meshes::write(&mut document, scene, encoded);

    // Compact positions are whole numbers, which this transform takes to their mesh's space.
    let unpack = encoded.grid.map(|grid| Transform {
        translation: grid.origin,
        scale: [grid.step; 3],
        ..Transform::IDENTITY
    });
    let mesh_holders = write_nodes(&mut document, scene, unpack);
    for skin in &scene.skins {
        let matrices =
            skin.inverse_binds.iter().map(|&matrix| unpack.map_or(matrix, |unpack| matrix * unpack.matrix()));
        let inverse_binds =
            document.floats(matrices.flat_map(|matrix| matrix.0).flatten().collect(), 16, false);
        document.add(
            "skins",
            named(&skin.name, json!({"joints": skin.joints, "inverseBindMatrices": inverse_binds})),
        );
    }
    for clip in &scene.clips {
        write_clip(&mut document, clip, &mesh_holders);
    }
    document.finish()
}

fn set_transform(node: &mut Value, Transform { translation, rotation, scale }: Transform) {
    if translation != [0.0; 3] {
        node["translation"] = json!(translation);
    }
    if rotation != [0.0, 0.0, 0.0, 1.0] {
        node["rotation"] = json!(rotation.map(|component| component.clamp(-1.0, 1.0)));
    }
    if scale != [1.0; 3] {
        node["scale"] = json!(scale);
    }
}

/// Writes the nodes under their own indices, and returns the node that holds each one's mesh.
fn write_nodes(document: &mut Document, scene: &Scene, unpack: Option<Transform>) -> Vec<usize> {
    let mut children = vec![Vec::new(); scene.nodes.len()];
    let mut roots = Vec::new();
    for (index, node) in scene.nodes.iter().enumerate() {
        children.get_mut(node.parent as usize).unwrap_or(&mut roots).push(index);
    }
    let moves = scene.moving_nodes();
    let (mut added, mut holders) = (Vec::new(), Vec::new());
    for ((index, node), mut children) in scene.nodes.iter().enumerate().zip(children) {
        let mut own = named(&node.name, Value::Object(node.passthrough.clone()));
        set_transform(&mut own, node.local);
        holders.push(index);
        if node.mesh != NONE {
            let mut holder = &mut own;
            if let Some(unpack) = unpack.filter(|_| node.skin == NONE) {
                let is_bare = node.local == Transform::IDENTITY && node.passthrough.is_empty();
                if !is_bare || moves[index] || !children.is_empty() {
                    holders[index] = scene.nodes.len() + added.len();
                    children.push(holders[index]);
                    added.push(json!({}));
                    holder = &mut added[holders[index] - scene.nodes.len()];
                }
                set_transform(holder, unpack);
            }
            holder["mesh"] = json!(node.mesh);
            if node.skin != NONE {
                holder["skin"] = json!(node.skin);
            }
            let weights = scene.rest_weights(node);
            if node.weights.is_some() && !weights.is_empty() {
                holder["weights"] = json!(weights);
            }
        }
        if !children.is_empty() {
            own["children"] = json!(children);
        }
        document.add("nodes", own);
    }
    for node in added {
        document.add("nodes", node);
    }
    if !roots.is_empty() {
        // The joints of a skin need a root in common.
        let mut root_of: Vec<usize> = Vec::new();
        for (index, node) in scene.nodes.iter().enumerate() {
            root_of.push(root_of.get(node.parent as usize).copied().unwrap_or(index));
        }
        let is_split = |joints: &[u32]| {
            joints.windows(2).any(|pair| root_of[pair[0] as usize] != root_of[pair[1] as usize])
        };
        if scene.skins.iter().any(|skin| is_split(&skin.joints)) {
            roots = vec![document.add("nodes", json!({"children": roots}))];
        }
        let mut object = Value::Object(scene.default_scene.clone());
        object["nodes"] = roots.into();
        document.root["scene"] = document.add("scenes", object).into();
    }
    holders
}

fn write_clip(document: &mut Document, clip: &Clip, mesh_holders: &[usize]) {
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    let mut last_times: (&[f32], usize) = (&[], 0);
    for channel in &clip.channels {
        if last_times.0 != channel.times {
            last_times = (&channel.times, document.floats(channel.times.clone(), 1, true));
        }
        let (node, width) = match channel.property {
            Property::Translation | Property::Scale => (channel.node as usize, 3),
            Property::Rotation => (channel.node as usize, 4),
            Property::Weights => (mesh_holders[channel.node as usize], 1),
        };
        let interpolation = match channel.interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::Cubic => "CUBICSPLINE",
        };
        channels.push(
            json!({"sampler": samplers.len(), "target": {"node": node, "path": channel.property.name()}}),
        );
        let output = document.floats(channel.values.clone(), width, false);
        samplers.push(json!({"input": last_times.1, "output": output, "interpolation": interpolation}));
    }
    document.add("animations", named(&clip.name, json!({"channels": channels, "samplers": samplers})));
}

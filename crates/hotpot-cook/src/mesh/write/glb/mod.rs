//! Writing binary glTF.

mod document;
mod lengths;
mod materials;
mod meshes;
mod nodes;
mod positions;

use document::{Document, named};
use hotpot_runtime::mesh::{Interpolation, Property};
use positions::Rounding;
pub use positions::plan;
use serde_json::{Value, json};

use super::layout::Encoded;
use crate::Result;
use crate::mesh::Recipe;
use crate::mesh::scene::{Clip, Scene};

/// The whole file.
pub fn glb(scene: &Scene, encoded: &Encoded, rounding: Option<Rounding>, recipe: &Recipe) -> Result<Vec<u8>> {
    let mut root = Value::Object(scene.passthrough.clone());
    root["asset"] = scene.asset.clone().into();
    lengths::scale_root(&mut root, recipe.scale);
    let mut document = Document::new(root, recipe.compress);
    materials::write(&mut document, scene, encoded, recipe);
    meshes::write(&mut document, scene, encoded, rounding);
    nodes::write(&mut document, scene, encoded.grid);
    for skin in &scene.skins {
        let matrices = skin.inverse_binds.iter().flat_map(|matrix| matrix.0).flatten();
        let inverse_binds = document.floats(matrices.collect(), 16, false);
        document.add(
            "skins",
            named(&skin.name, json!({"joints": skin.joints, "inverseBindMatrices": inverse_binds})),
        );
    }
    for clip in &scene.clips {
        write_clip(&mut document, clip);
    }
    document.finish()
}

fn write_clip(document: &mut Document, clip: &Clip) {
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    let mut last_times: (&[f32], usize) = (&[], 0);
    for channel in &clip.channels {
        if last_times.0 != channel.times {
            last_times = (&channel.times, document.floats(channel.times.clone(), 1, true));
        }
        let width = match channel.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => 1,
        };
        let interpolation = match channel.interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::Cubic => "CUBICSPLINE",
        };
        channels.push(
            json!({"sampler": samplers.len(), "target": {"node": channel.node, "path": channel.property.name()}}),
        );
        let output = document.floats(channel.values.clone(), width, false);
        samplers.push(json!({"input": last_times.1, "output": output, "interpolation": interpolation}));
    }
    let mut object = named(&clip.name, Value::Object(clip.passthrough.clone()));
    (object["channels"], object["samplers"]) = (channels.into(), samplers.into());
    document.add("animations", object);
}

//! Animations.

use std::collections::BTreeSet;

use hotpot_runtime::mesh::{Interpolation, Property};

use super::data::Data;
use super::json::Json;
use super::passthrough;
use crate::error::bail;
use crate::mesh::scene::{Channel, Clip, Scene, unit_rotation};
use crate::{Error, Result};

pub const POINTER: &str = "KHR_animation_pointer";
/// The end of a pointer to a node's visibility.
const VISIBLE: &str = "extensions/KHR_node_visibility/visible";

pub fn read(data: &Data, scene: &mut Scene) -> Result<()> {
    for (index, object) in data.root.get("animations").items().enumerate() {
        let mut channels = Vec::new();
        for listed in object.get("channels").items() {
            let in_clip =
                |error: Error| Error { message: format!("animation {index}: {}", error.message), ..error };
            if read_visibility(data, object, listed, index, scene).map_err(in_clip)? {
                continue;
            }
            match channel(data, object, listed, scene).map_err(in_clip)? {
                Some(channel) => channels.push(channel),
                None => scene.warn("animations of materials, cameras and lights are left out"),
            }
        }
        let name = object.get("name").text().to_owned();
        scene.clips.push(Clip { name, channels, passthrough: passthrough(object, &["extras"], &[]) });
    }
    Ok(())
}

/// The nodes that a clip shows or hides.
pub fn switched_nodes(root: Json) -> BTreeSet<usize> {
    let channels = root.get("animations").items().flat_map(|clip| clip.get("channels").items());
    let targets = channels.filter_map(|channel| target(channel.get("target"), root.get("nodes")).ok());
    targets.filter(|(_, path)| *path == VISIBLE).map(|(node, _)| node as usize).collect()
}

/// Reads a channel that shows and hides a node, and returns whether it is one.
fn read_visibility(data: &Data, clip: Json, object: Json, index: usize, scene: &mut Scene) -> Result<bool> {
    let (node, path) = target(object.get("target"), data.root.get("nodes"))?;
    let Some(node) = scene.nodes.get_mut(node as usize).filter(|_| path == VISIBLE) else { return Ok(false) };
    let (times, values) = keys(data, object.get("sampler").item_of(clip.get("samplers"))?, 1, 1)?;
    let switches = times.into_iter().zip(values).map(|(time, value)| (time.max(0.0), value != 0.0));
    node.visibility.clips.push((index, switches.collect()));
    Ok(true)
}

/// A sampler's times, and `in_key` numbers for each, from an accessor of `width` components.
fn keys(data: &Data, sampler: Json, width: usize, in_key: usize) -> Result<(Vec<f32>, Vec<f32>)> {
    let times: Vec<f32> = data.accessor(sampler.get("input"), &[1])?.values;
    let values: Vec<f32> = data.accessor(sampler.get("output"), &[width])?.values;
    if times.is_empty() || times.len().checked_mul(in_key) != Some(values.len()) {
        bail!("a sampler does not have a value for each of its {} keys", times.len());
    } else if !times.iter().chain(&values).all(|number| number.is_finite()) {
        bail!("a key is not a finite number");
    } else if !times.is_sorted() {
        bail!("the times of keys must rise");
    }
    Ok((times, values))
}

/// The node and the name of the property that a channel animates, which it may give as a JSON pointer.
fn target<'a>(target: Json<'a>, nodes: Json) -> Result<(u32, &'a str)> {
    let pointer = target.extension(POINTER).get("pointer").text();
    let Some((node, path)) = pointer.strip_prefix("/nodes/").and_then(|rest| rest.split_once('/')) else {
        return Ok((target.get("node").optional_index_in(nodes)?, target.get("path").text()));
    };
    match node.parse() {
        Ok(node) if (node as usize) < nodes.items().len() => Ok((node, path)),
        _ => bail!("`{pointer}` names no node"),
    }
}

fn channel(data: &Data, clip: Json, object: Json, scene: &Scene) -> Result<Option<Channel>> {
    let (node, path) = target(object.get("target"), data.root.get("nodes"))?;
    let property = Property::ALL.iter().find(|property| property.name() == path);
    let (Some(animated), Some(&property)) = (scene.nodes.get(node as usize), property) else {
        return Ok(None);
    };
    let (width, in_value) = match property {
        Property::Translation | Property::Scale => (3, 3),
        Property::Rotation => (4, 4),
        Property::Weights => {
            match scene.meshes.get(animated.mesh as usize).map_or(0, |mesh| mesh.morphs.len()) {
                0 => return Ok(None),
                targets => (1, targets),
            }
        }
    };
    let sampler = object.get("sampler").item_of(clip.get("samplers"))?;
    let interpolation = match sampler.get("interpolation").text() {
        "STEP" => Interpolation::Step,
        "CUBICSPLINE" => Interpolation::Cubic,
        _ => Interpolation::Linear,
    };
    let (times, mut values) = keys(data, sampler, width, in_value * interpolation.values_in_key())?;
    if property == Property::Rotation {
        // A cubic key's value lies between its tangents.
        for key in values.as_chunks_mut().0.chunks_exact_mut(interpolation.values_in_key()) {
            key[key.len() / 2] = unit_rotation(key[key.len() / 2]);
        }
    }
    let mut channel = Channel { node, property, interpolation, times, values };
    channel.separate_keys();
    Ok(Some(channel))
}

//! Takes, baked to linear keys.

use std::collections::{BTreeMap, BTreeSet};

use hotpot_runtime::mesh::{Interpolation, Property};

use super::{allocator, error, quaternion, shapes, vector, visibility};
use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{Channel, Clip, MAX_ELEMENTS, Scene};

pub fn read(file: &ufbx::Scene, file_size: usize, scene: &mut Scene) -> Result<()> {
    for stack in &file.anim_stacks {
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(file_size),
            result_allocator: allocator(file_size),
            trim_start_time: true,
            key_reduction_enabled: true,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(file, &stack.anim, options).map_err(error)?;
        let mut channels = Vec::new();
        for node in &baked.nodes {
            let vectors = |keys: &[ufbx::BakedVec3]| {
                keys.iter().map(|key| (key.time, vector(key.value).to_vec())).collect()
            };
            let rotations =
                node.rotation_keys.iter().map(|key| (key.time, quaternion(key.value).to_vec())).collect();
            channels.extend(channel(node.typed_id, Property::Translation, vectors(&node.translation_keys)));
            channels.extend(channel(node.typed_id, Property::Rotation, rotations));
            channels.extend(channel(node.typed_id, Property::Scale, vectors(&node.scale_keys)));
        }
        let curves_of = |name: &str| -> BTreeMap<u32, &[ufbx::BakedVec3]> {
            (baked.elements.iter())
                .filter_map(|element| {
                    Some((
                        element.element_id,
                        element.props.iter().find(|prop| prop.name == name)?.keys.as_ref(),
                    ))
                })
                .collect()
        };
        let (curves, shown) = (curves_of("DeformPercent"), curves_of(visibility::PROPERTY));
        for node in &file.nodes {
            if let Some(keys) = shown.get(&node.element.element_id) {
                let switches =
                    keys.iter().map(|key| (key.time.max(0.0).min(f32::MAX.into()) as f32, key.value.x > 0.0));
                scene.nodes[node.element.typed_id as usize]
                    .visibility
                    .clips
                    .push((scene.clips.len(), switches.collect()));
            }
            if let Some(mesh) = &node.mesh {
                channels.extend(channel(
                    node.element.typed_id,
                    Property::Weights,
                    weight_keys(mesh, &curves)?,
                ));
            }
        }
        if !channels
            .iter()
            .flat_map(|channel| channel.times.iter().chain(&channel.values))
            .all(|number| number.is_finite())
        {
            bail!("a key of `{}` is not a finite number", stack.element.name);
        }
        scene.clips.push(Clip::new(stack.element.name.to_string(), channels));
    }
    Ok(())
}

/// Keys before the take starts are dropped, but for the last, which moves to its start.
fn channel(node: u32, property: Property, keys: Vec<(f64, Vec<f32>)>) -> Option<Channel> {
    let keys = &keys[keys.partition_point(|(time, _)| *time <= 0.0).saturating_sub(1)..];
    let mut channel = Channel {
        node,
        property,
        interpolation: Interpolation::Linear,
        times: keys.iter().map(|(time, _)| time.max(0.0) as f32).collect(),
        values: keys.iter().flat_map(|(_, value)| value).copied().collect(),
    };
    channel.separate_keys();
    (!keys.is_empty()).then_some(channel)
}

/// All of a mesh's weights at each time when any has a key or passes an in-between shape.
fn weight_keys(
    mesh: &ufbx::Mesh,
    curves: &BTreeMap<u32, &[ufbx::BakedVec3]>,
) -> Result<Vec<(f64, Vec<f32>)>> {
    let curve = |channel: &ufbx::BlendChannel| {
        curves.get(&channel.element.element_id).filter(|keys| !keys.is_empty())
    };
    let targets = Vec::from_iter(
        shapes::targets(mesh).into_iter().map(|target| (shapes::stops(target.channel), target)),
    );
    let (mut times, mut seen) = (Vec::new(), BTreeSet::new());
    for (stops, target) in targets.iter().filter(|(_, target)| seen.insert(target.channel.element.element_id))
    {
        let Some(keys) = curve(target.channel) else { continue };
        if keys.len().saturating_mul(stops.len()) > MAX_ELEMENTS {
            bail!("a take has more than {MAX_ELEMENTS} morph weights");
        }
        times.extend(keys.iter().map(|key| key.time));
        for (pair, stop) in keys
            .windows(2)
            .flat_map(|pair| stops.iter().take(stops.len() - 1).skip(1).map(move |stop| (pair, stop)))
        {
            let share = (100.0 * stop - pair[0].value.x) / (pair[1].value.x - pair[0].value.x);
            times.extend(
                (share > 0.0 && share < 1.0).then(|| pair[0].time + share * (pair[1].time - pair[0].time)),
            );
        }
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    if times.len().saturating_mul(targets.len()) > MAX_ELEMENTS {
        bail!("a take has more than {MAX_ELEMENTS} morph weights");
    }
    let weight = |channel: &ufbx::BlendChannel, time: f64| {
        let Some(keys) = curve(channel) else { return channel.weight };
        let after = keys.partition_point(|key| key.time <= time);
        let (from, to) = (&keys[after.saturating_sub(1)], &keys[after.min(keys.len() - 1)]);
        let share = if to.time > from.time { (time - from.time) / (to.time - from.time) } else { 0.0 };
        (from.value.x + share * (to.value.x - from.value.x)) / 100.0
    };
    Ok(times
        .into_iter()
        .map(|time| {
            (
                time,
                targets
                    .iter()
                    .map(|(stops, target)| target.weight(weight(target.channel, time), stops))
                    .collect(),
            )
        })
        .collect())
}

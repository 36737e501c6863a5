//! Clips for the new skeleton, sampled where raylib will sample them.
//!
//! The two versions disagree on scale. Version 6 follows glTF. Version 5.5 does not scale a child's
//! translation, and scales a vertex last, about the model's origin. So a bone whose scale changes gets a
//! parent of a fixed scale: the versions then add the two translations differently, and those can be
//! chosen to give each version the sum that it needs.

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};
use hotpot_runtime::mesh::{Interpolation, Property};
use rayon::prelude::*;

use super::keys::{reduce, sample};
use super::skeleton::{Bone, HELPER_SCALE, MAX_JOINTS, Scaling, Skeleton, invertible, relative, rotation_of};
use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{Channel, Clip, Node, Scene};

/// The most samples of nodes in one clip.
const MAX_POSES: f64 = (1 << 23) as f64;
/// What stands for a scale of 0, which version 5.5's translations must be divided by.
const LEAST_SCALE: f64 = 1e-4;

/// A bone's transform to the model's space.
#[derive(Clone, Copy)]
struct Pose {
    translation: DVec3,
    rotation: DQuat,
    scale: DVec3,
}

impl Pose {
    /// The nearest to what `motion` makes of a bone's frame.
    fn new(bone: &Bone, motion: DAffine3) -> Self {
        let axes = motion.matrix3 * DMat3::from_quat(bone.frame.1);
        let rotation = rotation_of(axes);
        let scale = (DMat3::from_quat(rotation.conjugate()) * axes).diagonal();
        let scale = scale.map(|factor| factor.abs().max(LEAST_SCALE).copysign(factor));
        Self { translation: motion.transform_point3(bone.frame.0), rotation, scale }
    }

    /// The world translation that makes version 5.5 put the bone's origin in its place.
    fn translation_for_5_5(self, bone: &Bone) -> DVec3 {
        let origin = bone.frame.1.conjugate() * bone.frame.0;
        self.translation / self.scale + self.rotation * (origin * (self.scale - 1.0))
    }
}

fn duration(clip: &Clip) -> f32 {
    clip.channels.iter().filter_map(|channel| channel.times.last()).fold(0.0, |a, &b| a.max(b))
}

/// The times of the frames of versions 5.5 and 6, reckoned as they do.
fn frames(duration: f32) -> impl Iterator<Item = f32> {
    let of_5_5 = (0..=(duration * 1000.0 / 17.0) as u32).map(|frame| frame as f32 * 17.0 / 1000.0);
    of_5_5.chain((0..=(duration * 60.0) as u32).map(|frame| frame as f32 / 60.0))
}

/// Each time in a clip that may need a key, and how each bone has then moved from the bind pose.
fn motions(skeleton: &Skeleton, scene: &Scene, clip: &Clip) -> Result<(Vec<f32>, Vec<Vec<DAffine3>>)> {
    let mut is_needed = vec![false; scene.nodes.len()];
    skeleton.bones.iter().filter_map(|bone| bone.node).for_each(|node| is_needed[node] = true);
    scene.mark_ancestors(&mut is_needed);
    let needed = Vec::from_iter((0..scene.nodes.len()).filter(|&node| is_needed[node]));
    let mut channels = vec![[None; 3]; scene.nodes.len()];
    let (end, mut times) = (duration(clip), Vec::new());
    for channel in clip.channels.iter().filter(|channel| is_needed[channel.node as usize]) {
        let Some(slot) = channels[channel.node as usize].get_mut(channel.property as usize) else { continue };
        *slot = Some(channel);
        times.extend(channel.times.iter().filter(|&&time| time > 0.0));
        if channel.interpolation == Interpolation::Step {
            times.extend(
                channel.times.iter().map(|time| time - 2e-4 * time.max(1.0)).filter(|&time| time > 0.0),
            );
        }
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    if (120.0 * f64::from(end) + times.len() as f64) * needed.len().max(8) as f64 > MAX_POSES {
        bail!(
            "the clip `{}` is too long for raylib, which holds every frame of it in memory: cut it",
            clip.name
        );
    }
    // A frame at or after the last key would show the second key, so the clip ends just past its last frame.
    let last_frame = frames(end).fold(0.0, f32::max);
    times.extend(frames(end).chain([end.max(last_frame + 2e-5 * last_frame.max(1.0))]));
    // raylib takes keys that are very near for a constant. Of such, the latest is past any step.
    times.sort_by(|a, b| b.total_cmp(a));
    times.dedup_by(|earlier, later| {
        *earlier > 0.0 && *later - *earlier < 4e-6 * later.max(1.0) || earlier == later
    });
    times.reverse();

    let unbind = Vec::from_iter(
        skeleton.bones.iter().map(|bone| bone.node.map(|node| (node, skeleton.bind_pose[node].inverse()))),
    );
    let at = |worlds: &mut Vec<DAffine3>, &time: &f32| {
        for &index in &needed {
            let node = &scene.nodes[index];
            let value = |property| channels[index][property as usize].map(|channel| sample(channel, time));
            let rest = |property| rest_value(node, property);
            let translation = value(Property::Translation).map_or(node.translation(), DVec4::truncate);
            let [rotation, scale] = [Property::Rotation, Property::Scale]
                .map(|property| value(property).unwrap_or(rest(property)));
            let rotation = DQuat::from_vec4(rotation.normalize_or(DVec4::W));
            let local = DAffine3::from_scale_rotation_translation(
                invertible(scale.truncate()),
                rotation,
                translation,
            );
            worlds[index] = worlds.get(node.parent as usize).map_or(local, |&above| above * local);
        }
        Vec::from_iter(
            unbind
                .iter()
                .map(|bound| bound.map_or(DAffine3::IDENTITY, |(node, unbind)| worlds[node] * unbind)),
        )
    };
    let motions = times
        .par_iter()
        .with_min_len(64)
        .map_init(|| vec![DAffine3::IDENTITY; scene.nodes.len()], at)
        .collect();
    Ok((times, motions))
}

fn rest_value(node: &Node, property: Property) -> DVec4 {
    let local = node.local;
    match property {
        Property::Rotation => glam::Vec4::from(local.rotation),
        Property::Scale => glam::Vec3::from(local.scale).extend(0.0),
        _ => glam::Vec3::from(local.translation).extend(0.0),
    }
    .as_dvec4()
}

/// The largest difference between two matrices' entries.
fn gap(a: DMat3, b: DMat3) -> f64 {
    (a - b).to_cols_array().into_iter().fold(0.0, |most, entry| entry.abs().max(most))
}

/// Finds the bones that clips scale, and gives them helpers while there is room.
pub fn fit_scaling(skeleton: &mut Skeleton, scene: &mut Scene) -> Result<()> {
    let count = skeleton.bones.len();
    // Version 5.5 scales along the model's axes. A bone that lies along them may as well be taken for them.
    let along_axes = Vec::from_iter(skeleton.bones.iter().map(|bone| {
        let axes = DMat3::from_quat(bone.frame.1).abs();
        (0..3).all(|axis| axes.col(axis).max_element() > 0.99999)
    }));
    let (mut is_scaled, mut is_uneven, mut is_off) =
        (vec![false; count], vec![false; count], vec![false; count]);
    for clip in &scene.clips {
        for motions in motions(skeleton, scene, clip)?.1 {
            for (index, bone) in skeleton.bones.iter().enumerate().filter(|(_, bone)| bone.has_vertices) {
                let linear = motions[index].matrix3;
                if gap(linear.transpose() * linear, DMat3::IDENTITY) < 1e-3 && linear.determinant() > 0.0 {
                    continue;
                }
                let Pose { rotation, scale, .. } = Pose::new(bone, motions[index]);
                let [turn, back] = [rotation, bone.frame.1.conjugate()].map(DMat3::from_quat);
                let (stretch, largest) = (DMat3::from_diagonal(scale), scale.abs().max_element());
                let in_5_5 = if along_axes[index] {
                    DMat3::from_diagonal((back.transpose() * stretch * back).diagonal())
                } else {
                    stretch
                };
                is_scaled[index] = true;
                is_uneven[index] |= scale.max_element() - scale.min_element() > 1e-3 * largest;
                is_off[index] |= gap(turn * stretch * back, linear).max(gap(in_5_5 * turn * back, linear))
                    > 0.1 * largest.max(1.0);
            }
        }
    }
    let (mut room, mut joint) = (MAX_JOINTS - count, 0);
    for (index, bone) in skeleton.bones.iter_mut().enumerate() {
        if is_scaled[index] {
            bone.scaling = if room > 0 { Scaling::Helped } else { Scaling::Alone };
            is_off[index] |= room == 0;
            (room, joint) = (room.saturating_sub(1), joint + usize::from(room > 0));
        }
        if is_uneven[index] && along_axes[index] {
            bone.frame.1 = DQuat::IDENTITY;
        }
        bone.joint = joint;
        joint += 1;
    }
    if let Some(node) =
        skeleton.bones.iter().zip(is_off).find_map(|(bone, is_off)| bone.node.filter(|_| is_off))
    {
        let mut upwards =
            std::iter::successors(scene.nodes.get(node), |node| scene.nodes.get(node.parent as usize));
        let name = upwards
            .find(|node| !node.name.is_empty())
            .map_or("a joint".into(), |node| format!("`{}`", node.name));
        scene.warn(format!(
            "raylib, above all 5.5, only approximates how clips scale {name}: scale it evenly, or not at all"
        ));
    }
    Ok(())
}

/// Every clip, in its place, as linear channels of the new `nodes` that each span it.
pub fn resample(skeleton: &Skeleton, scene: &Scene, nodes: &[Node]) -> Result<Vec<Clip>> {
    let resample_one = |clip: &Clip| {
        let (times, motions) = motions(skeleton, scene, clip)?;
        let poses =
            |bone: usize| motions.iter().map(move |motions| Pose::new(&skeleton.bones[bone], motions[bone]));
        let of_bone = |(index, bone): (usize, &Bone)| {
            let parents = skeleton.parent_of(bone).map(|parent| Vec::from_iter(poses(parent)));
            let mut channels = Vec::new();
            for (node, property, values) in tracks(bone, poses(index).collect(), parents) {
                let tolerance = if property == Property::Translation { 2e-5 * skeleton.size } else { 5e-5 };
                let keys = reduce(&times, values, property, tolerance, rest_value(&nodes[node], property));
                channels.extend(keys.map(|(times, values)| linear(node, property, times, values)));
            }
            channels
        };
        let mut channels: Vec<_> = skeleton.bones.par_iter().enumerate().flat_map_iter(of_bone).collect();
        if channels.is_empty() {
            // Games pick clips by index, so one that moves nothing keeps its place and its length.
            let (span, translation) = (vec![0.0, times[times.len() - 1]], nodes[1].local.translation);
            channels.push(linear(1, Property::Translation, span, translation.repeat(2)));
        }
        if !channels.iter().flat_map(|channel| &channel.values).all(|value| value.is_finite()) {
            bail!("the clip `{}` moves or scales a node too far to be held", clip.name);
        }
        Ok(Clip { name: clip.name.clone(), channels, passthrough: clip.passthrough.clone() })
    };
    scene.clips.iter().map(resample_one).collect()
}

fn linear(node: usize, property: Property, times: Vec<f32>, values: Vec<f32>) -> Channel {
    Channel { node: node as u32, property, interpolation: Interpolation::Linear, times, values }
}

/// The local transforms of a bone's joint, and of its helper, at each time.
fn tracks(
    bone: &Bone,
    mut poses: Vec<Pose>,
    parents: Option<Vec<Pose>>,
) -> Vec<(usize, Property, Vec<DVec4>)> {
    let (node, mut tracks) = (bone.joint + 1, Vec::new());
    for (pose, above) in poses.iter_mut().zip(parents.into_iter().flatten()) {
        (pose.translation, pose.rotation) =
            relative((pose.translation, pose.rotation), (above.translation, above.rotation));
    }
    if bone.scaling == Scaling::Helped {
        // Version 5.5 takes helper + own for the sum, and version 6 takes helper + HELPER_SCALE × own.
        let split = |pose: &mut Pose| {
            let in_5_5 = pose.translation_for_5_5(bone);
            pose.translation = (pose.translation - in_5_5) / (HELPER_SCALE - 1.0);
            pose.scale /= HELPER_SCALE;
            (in_5_5 - pose.translation).extend(0.0)
        };
        tracks.push((node - 1, Property::Translation, poses.iter_mut().map(split).collect()));
    }
    tracks.push((
        node,
        Property::Translation,
        poses.iter().map(|pose| pose.translation.extend(0.0)).collect(),
    ));
    tracks.push((node, Property::Rotation, poses.iter().map(|pose| pose.rotation.into()).collect()));
    if bone.scaling != Scaling::None {
        tracks.push((node, Property::Scale, poses.iter().map(|pose| pose.scale.extend(0.0)).collect()));
    }
    tracks
}

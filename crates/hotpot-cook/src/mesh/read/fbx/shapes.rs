//! Blend shapes.
//!
//! A channel may pass through in-between shapes on the way to its last. Each shape becomes a morph target,
//! and the channel's weight is shared between the two shapes on either side of it.

use glam::Vec3;
use hotpot_runtime::mesh::Semantic;

use super::vector;
use crate::mesh::scene::{Key, Stream, Vertices};

/// One shape of a channel.
pub struct Target<'a> {
    pub channel: &'a ufbx::BlendChannel,
    /// Which of the channel's keyframes it is.
    key: usize,
}

/// Each channel's last shape, in the order of the channels, and then the in-between shapes.
pub fn targets(mesh: &ufbx::Mesh) -> Vec<Target<'_>> {
    let channels = || (&mesh.blend_deformers).into_iter().flat_map(|deformer| &deformer.channels);
    let last = |channel: &ufbx::BlendChannel| channel.keyframes.len().saturating_sub(1);
    let in_betweens =
        channels().flat_map(|channel| (0..last(channel)).map(move |key| Target { channel, key }));
    channels().map(|channel| Target { channel, key: last(channel) }).chain(in_betweens).collect()
}

/// The weights of a channel at which its shapes are whole, with 0 for none of them, in order.
pub fn stops(channel: &ufbx::BlendChannel) -> Vec<f64> {
    let mut stops = Vec::from_iter(channel.keyframes.iter().map(|key| key.target_weight).chain([0.0]));
    stops.sort_by(f64::total_cmp);
    stops.dedup();
    stops
}

impl Target<'_> {
    pub fn name(&self) -> String {
        match self.channel.keyframes.get(self.key) {
            Some(key) if self.key + 1 < self.channel.keyframes.len() => {
                format!("{} at {}", self.channel.element.name, key.target_weight as f32)
            }
            _ => self.channel.element.name.to_string(),
        }
    }

    /// Its weight when its channel has `weight`, and `stops`. Past the outermost shapes, the line goes on.
    pub fn weight(&self, weight: f64, stops: &[f64]) -> f32 {
        let Some(key) = self.channel.keyframes.get(self.key).filter(|_| stops.len() > 1) else {
            return weight as f32;
        };
        let above = stops.partition_point(|&stop| stop <= weight).clamp(1, stops.len() - 1);
        let share = (weight - stops[above - 1]) / (stops[above] - stops[above - 1]);
        match key.target_weight {
            own if own == stops[above] => share as f32,
            own if own == stops[above - 1] => (1.0 - share) as f32,
            _ => 0.0,
        }
    }
}

pub fn add_morphs(targets: &[Target], vertices: &mut Vertices) {
    for (target, index) in targets.iter().zip(0..) {
        let Some(ufbx::BlendKeyframe { shape, .. }) = target.channel.keyframes.get(target.key) else {
            continue;
        };
        for (semantic, offsets) in
            [(Semantic::Position, &shape.position_offsets), (Semantic::Normal, &shape.normal_offsets)]
        {
            // Exporters write zeros for normals that they have not worked out.
            if offsets.iter().all(|&offset| vector(offset) == [0.0; 3]) {
                continue;
            }
            let mut deltas = vec![[0.0; 3]; vertices.positions.len()];
            for (at, (&vertex, &offset)) in shape.offset_vertices.iter().zip(offsets).enumerate() {
                // Blender writes a shape key's vertex group as a weight for each offset.
                let weight = shape.offset_weights.get(at).map_or(1.0, |&weight| weight as f32);
                if let Some(delta) = deltas.get_mut(vertex as usize) {
                    *delta = (Vec3::from(*delta) + Vec3::from(vector(offset)) * weight).into();
                }
            }
            vertices.streams.push(Stream {
                key: Key::Morph(index, semantic),
                values: deltas.into_flattened(),
                corners: None,
            });
        }
    }
}

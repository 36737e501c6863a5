//! Making attributes valid, and alike in their bits where they are alike in value.

use glam::Vec3;
use hotpot_runtime::mesh::Semantic;
use rayon::prelude::*;

use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{GRAIN, Geometry, Key, Stream};
use crate::mesh::{Recipe, Vertices, colors};

/// `vector` at length 1, or `fallback` if it has no direction.
#[inline]
pub fn unit_or(vector: Vec3, fallback: Vec3) -> Vec3 {
    let length = vector.length();
    if length.is_finite() && length > 1e-15 {
        return vector / length;
    }
    let longest = vector.abs().max_element();
    if longest > 0.0 && vector.is_finite() { (vector / longest).normalize() } else { fallback }
}

/// Applies `repair` to every row, and tells whether it ever returned true.
fn any_repaired<T: Send>(rows: &mut [T], repair: impl Fn(&mut T) -> bool + Sync) -> bool {
    let repair_all = |rows: &mut [T]| rows.iter_mut().fold(false, |any, row| any | repair(row));
    rows.par_chunks_mut(4 * GRAIN).map(repair_all).reduce(|| false, |a, b| a | b)
}

/// Turns -0 and what is not finite into 0, and tells whether there was any of the latter.
fn zero_non_finite(values: &mut [f32]) -> bool {
    any_repaired(values, |value| {
        let is_finite = value.is_finite();
        *value = if is_finite { *value + 0.0 } else { 0.0 };
        !is_finite
    })
}

/// Scales the start of `row` to length 1, or zeroes it and returns true. What is as near to 1 as a
/// file's digits allow is left alone.
#[inline]
fn normalize(row: &mut [f32]) -> bool {
    let vector = Vec3::from_slice(row);
    let unit =
        if (vector.length_squared() - 1.0).abs() < 1e-5 { vector } else { unit_or(vector, Vec3::ZERO) };
    (unit + 0.0).write_to_slice(row);
    unit == Vec3::ZERO
}

/// Repairs every stream, and tells whether normals are lacking: absent, or zero where they were unusable.
pub fn clean(geometry: &mut Geometry, recipe: &Recipe, warnings: &mut Vec<&'static str>) -> Result<bool> {
    let vertices = &mut geometry.vertices;
    if zero_non_finite(vertices.positions.as_flattened_mut()) {
        bail!("a position is not a finite number, or is too large once scaled");
    }
    let (mut lacks_normals, mut lacks_tangents) = (!vertices.has(Semantic::Normal), false);
    for stream in &mut vertices.streams {
        match stream.key {
            Key::Plain(Semantic::Normal) => {
                lacks_normals = any_repaired(stream.rows_mut::<3>(), |row| normalize(row))
            }
            Key::Plain(Semantic::Tangent) => {
                lacks_tangents = any_repaired(stream.rows_mut::<4>(), |row| {
                    row[3] = if row[3] < 0.0 { -1.0 } else { 1.0 };
                    normalize(row)
                });
            }
            Key::Plain(Semantic::Color0 | Semantic::Color1) => {
                if colors::convert(stream.rows_mut(), recipe) {
                    warnings.push("vertex colours outside 0 to 1 are clamped");
                }
            }
            _ => {
                if zero_non_finite(&mut stream.values) {
                    warnings.push("texture coordinates or morphs that are not finite numbers are set to 0");
                }
            }
        }
    }
    if lacks_tangents {
        vertices.remove(Semantic::Tangent);
    }
    if recipe.vertices != Vertices::Float
        && let Some(mut weights) = vertices.remove(Semantic::Weights)
        && let Some(mut joints) = vertices.remove(Semantic::Joints)
    {
        round_weights(&mut joints, &mut weights);
        vertices.streams.extend([joints, weights]);
    }
    Ok(lacks_normals)
}

/// Rounds each vertex's weights to 255ths that still sum to one, by largest remainder.
fn round_weights(joints: &mut Stream, weights: &mut Stream) {
    for (joints, weights) in joints.rows_mut::<4>().iter_mut().zip(weights.rows_mut::<4>()) {
        let mut bytes = weights.map(|weight| (weight * 255.0) as u8);
        for _ in bytes.iter().map(|&byte| u32::from(byte)).sum()..255_u32 {
            let remainder = |lane: usize| weights[lane] * 255.0 - f32::from(bytes[lane]);
            let lane =
                (1..4).fold(0, |best, lane| if remainder(lane) > remainder(best) { lane } else { best });
            bytes[lane] += 1;
        }
        *weights = bytes.map(|byte| f32::from(byte) / 255.0);
        *joints = std::array::from_fn(|lane| if bytes[lane] == 0 { 0.0 } else { joints[lane] });
    }
}

/// Collects the four strongest joints of each vertex, with weights that sum to one.
#[derive(Default)]
pub struct Influences {
    joints: Vec<f32>,
    weights: Vec<f32>,
    scratch: Vec<(u32, f32)>,
    dropped_some: bool,
}

impl Influences {
    /// Adds a vertex from pairs of joint and weight. One with no weight follows `fallback`.
    pub fn push(&mut self, influences: impl Iterator<Item = (u32, f32)>, fallback: u32) {
        let strongest = &mut self.scratch;
        strongest.clear();
        strongest.extend(influences.filter(|(_, weight)| weight.is_normal() && *weight > 0.0));
        strongest.sort_by_key(|(joint, _)| *joint);
        strongest.dedup_by(|again, first| {
            if again.0 == first.0 {
                first.1 = (first.1 + again.1).min(f32::MAX);
            }
            again.0 == first.0
        });
        strongest.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.dropped_some |= strongest.len() > 4;
        if strongest.is_empty() {
            strongest.push((fallback, 1.0));
        }
        strongest.resize(4, (0, 0.0));
        let sum: f64 = strongest.iter().map(|(_, weight)| f64::from(*weight)).sum();
        self.joints.extend(strongest.iter().map(|(joint, _)| *joint as f32));
        self.weights.extend(strongest.iter().map(|(_, weight)| (f64::from(*weight) / sum) as f32));
    }

    /// Adds the joints and weights to `vertices`.
    pub fn finish(self, vertices: &mut crate::mesh::scene::Vertices, warnings: &mut Vec<String>) {
        if self.dropped_some {
            warnings.push("vertices with more than four joints keep the strongest four".into());
        }
        vertices.add(Semantic::Joints, self.joints);
        vertices.add(Semantic::Weights, self.weights);
    }
}

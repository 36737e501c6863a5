//! What the simplifier weighs besides positions.

use glam::{Vec2, Vec3};
use hotpot_runtime::mesh::Semantic;

use crate::mesh::scene::{Key, Stream, Vertices};

// What a change of 1 counts for beside a move by the part's size, were it over a surface of that size. A
// colour's weight is 1. UVs and morphs are first turned into lengths on the surface.
const NORMAL_WEIGHT: f32 = 0.5;
const UV_WEIGHT: f32 = 2.0;
const JOINT_WEIGHT: f32 = 0.25;
const MORPH_WEIGHT: f32 = 5.0;

/// Weighted numbers for each vertex of a part.
pub struct Attributes {
    pub values: Vec<f32>,
    /// How many numbers a vertex has.
    pub width: usize,
    /// Where UVs are among them. The two sides of a seam in those may show any colours.
    pub uvs: std::ops::Range<usize>,
}

/// A direction of its own for each number, so that sums over joints or targets differ where their terms do.
fn scattered(number: u32) -> Vec3 {
    let steps = [0xD1B5_4A33_u32, 0xABC9_8389, 0x8CB9_2BA7].map(|step| step.wrapping_mul(number + 1));
    Vec3::from(steps.map(|step| (step >> 8) as f32 / (1 << 23) as f32 - 1.0))
}

impl Attributes {
    /// For the vertices of `pool` that `picks` names, in a part whose longest side is `size`.
    pub fn new(pool: &Vertices, picks: &[u32], indices: &[u32], size: f32) -> Self {
        type Column<'a> = (usize, Box<dyn Fn(u32) -> [f32; 4] + 'a>);
        let stream = |semantic| pool.stream(Key::Plain(semantic));
        let plain = |stream: &'_ Stream, vertex: u32, weight: f32| {
            std::array::from_fn(|lane| stream.value(vertex).get(lane).map_or(0.0, |value| value * weight))
        };
        let mut columns: Vec<Column> = Vec::new();
        if let Some(uvs) = stream(Semantic::Uv0) {
            let weight = UV_WEIGHT / (uv_density(pool, uvs, picks, indices) * size);
            let weight = if weight.is_normal() { weight } else { 1.0 };
            columns.push((2, Box::new(move |vertex| plain(uvs, vertex, weight))));
        }
        let uvs = 0..2 * columns.len();
        if let Some(normals) = stream(Semantic::Normal) {
            columns.push((3, Box::new(move |vertex| plain(normals, vertex, NORMAL_WEIGHT))));
        }
        if let Some(colors) = stream(Semantic::Color0) {
            columns.push((4, Box::new(move |vertex| plain(colors, vertex, 1.0))));
        }
        // Vertices that joints or morphs move apart must not merge, however flat they lie at rest.
        let morphs = Vec::from_iter(pool.streams.iter().filter_map(|stream| match stream.key {
            Key::Morph(target, Semantic::Position) => {
                Some((scattered(target).x.signum() * MORPH_WEIGHT / size, stream))
            }
            _ => None,
        }));
        let skin = stream(Semantic::Joints).zip(stream(Semantic::Weights));
        if skin.is_some() || !morphs.is_empty() {
            let motion = move |vertex: u32| {
                let influences = skin
                    .iter()
                    .flat_map(|(joints, weights)| joints.value(vertex).iter().zip(weights.value(vertex)));
                let by_joints =
                    influences.map(|(&joint, &weight)| scattered(joint as u32) * weight * JOINT_WEIGHT);
                let by_morphs =
                    morphs.iter().map(|(weight, deltas)| Vec3::from_slice(deltas.value(vertex)) * *weight);
                by_joints.chain(by_morphs).sum::<Vec3>().extend(0.0).into()
            };
            columns.push((3, Box::new(motion)));
        }
        let width = columns.iter().map(|(width, _)| width).sum();
        let mut values = Vec::with_capacity(width * picks.len());
        for &vertex in picks {
            for (width, column) in &columns {
                values.extend_from_slice(
                    &column(vertex).map(|value| if value.abs() < 1e9 { value } else { 0.0 })[..*width],
                );
            }
        }
        Self { values, width, uvs }
    }

    pub fn of(&self, vertex: u32) -> &[f32] {
        &self.values[vertex as usize * self.width..][..self.width]
    }
}

/// How far UVs run along a unit of the surface, on the whole.
fn uv_density(pool: &Vertices, uvs: &Stream, picks: &[u32], indices: &[u32]) -> f32 {
    let triangles = indices.as_chunks::<3>().0;
    let (mut in_image, mut in_space) = (0.0, 0.0);
    for triangle in triangles.iter().step_by((triangles.len() / 4096) | 1) {
        let triangle = triangle.map(|index| picks[index as usize]);
        let [a, b, c] = triangle.map(|vertex| Vec2::from_slice(uvs.value(vertex)));
        in_image += (b - a).perp_dot(c - a).abs();
        let [a, b, c] = triangle.map(|vertex| Vec3::from(pool.positions[vertex as usize]));
        in_space += (b - a).cross(c - a).length();
    }
    (in_image / in_space).sqrt()
}

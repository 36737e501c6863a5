//! Turning normals and tangents with the morph targets that move their vertices.
//!
//! Each direction is estimated from the triangles around its vertex, at rest and morphed. The turn between
//! the two estimates is then applied to the vertex's own direction, however that was made.

use glam::{Quat, Vec2, Vec3};
use hotpot_runtime::mesh::Semantic;
use rayon::prelude::*;

use super::unit_or;
use crate::mesh::scene::{Geometry, Key, Lookup, Stream};

/// Gives normal deltas to the targets of welded triangles that move positions and have none.
pub fn turn_normals(geometry: &mut Geometry) {
    let Some(normals) = geometry.vertices.normals().filter(|_| moving_targets(geometry).next().is_some())
    else {
        return;
    };
    // Vertices that only a UV seam parts must turn alike.
    let mut firsts = Lookup::default();
    let keys = geometry.vertices.positions.iter().zip(normals.rows::<3>());
    let shared = Vec::from_iter((0..).zip(keys).map(|(vertex, (position, normal))| {
        *firsts.entry([position, normal].map(|row| row.map(f32::to_bits))).or_insert(vertex)
    }));
    let across = |_: [u32; 3], [a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
    let mut turned = turn(geometry, Semantic::Normal, &shared, &across);
    geometry.vertices.streams.append(&mut turned);
}

/// The same for tangents, which follow the set `uvs`.
pub fn turn_tangents(geometry: &mut Geometry, uvs: Semantic) {
    let Some(uvs) =
        geometry.vertices.stream(Key::Plain(uvs)).filter(|_| moving_targets(geometry).next().is_some())
    else {
        return;
    };
    let along_u = |triangle: [u32; 3], [a, b, c]: [Vec3; 3]| {
        let [first, second, third] = triangle.map(|vertex| Vec2::from_slice(uvs.value(vertex)));
        let (to_b, to_c) = (second - first, third - first);
        ((b - a) * to_c.y - (c - a) * to_b.y) * to_b.perp_dot(to_c).signum()
    };
    let own = Vec::from_iter(0..geometry.vertices.positions.len() as u32);
    let mut turned = turn(geometry, Semantic::Tangent, &own, &along_u);
    geometry.vertices.streams.append(&mut turned);
}

fn moving_targets(geometry: &Geometry) -> impl Iterator<Item = (u32, &Stream)> {
    geometry.vertices.streams.iter().filter_map(|stream| match stream.key {
        Key::Morph(target, Semantic::Position) => Some((target, stream)),
        _ => None,
    })
}

/// `direction_of` gives a triangle's direction from its vertices and their positions. Vertices that are
/// `shared` with one leader sum their triangles together.
fn turn(
    geometry: &Geometry,
    semantic: Semantic,
    shared: &[u32],
    direction_of: &(dyn Fn([u32; 3], [Vec3; 3]) -> Vec3 + Sync),
) -> Vec<Stream> {
    let vertices = &geometry.vertices;
    let (Some(directions), Some(normals)) = (vertices.stream(Key::Plain(semantic)), vertices.normals())
    else {
        return Vec::new();
    };
    let morphs: Lookup<(u32, u8), &Stream> = (vertices.streams.iter())
        .filter_map(|stream| match stream.key {
            Key::Morph(target, semantic) => Some(((target, semantic as u8), stream)),
            Key::Plain(_) => None,
        })
        .collect();
    let delta = |morph: Option<&Stream>, vertex| {
        morph.map_or(Vec3::ZERO, |morph| Vec3::from_slice(morph.value(vertex)))
    };
    let estimates = |morph: Option<&Stream>| {
        let mut sums = vec![Vec3::ZERO; shared.len()];
        for &triangle in geometry.indices.as_chunks::<3>().0 {
            let corners =
                triangle.map(|vertex| Vec3::from(vertices.positions[vertex as usize]) + delta(morph, vertex));
            let direction = unit_or(direction_of(triangle, corners), Vec3::ZERO);
            let edges = [0, 1, 2].map(|at| unit_or(corners[(at + 1) % 3] - corners[at], Vec3::ZERO));
            for (at, vertex) in triangle.into_iter().enumerate() {
                // Near enough to the corner's angle, which MikkTSpace weighs by.
                sums[shared[vertex as usize] as usize] +=
                    direction * (1.0 + edges[at].dot(edges[(at + 2) % 3])).max(0.0).sqrt();
            }
        }
        sums
    };
    let at_rest = estimates(None);
    let is_given = |target: u32| morphs.contains_key(&(target, semantic as u8));
    let of_target = |(target, morph): (u32, &Stream)| {
        let (morphed, normal_morph) =
            (estimates(Some(morph)), morphs.get(&(target, Semantic::Normal as u8)).copied());
        let of_vertex = |vertex: u32| {
            let own = Vec3::from_slice(directions.value(vertex));
            let [from, to] =
                [&at_rest, &morphed].map(|sums| unit_or(sums[shared[vertex as usize] as usize], Vec3::ZERO));
            let normal_delta =
                if semantic == Semantic::Tangent { delta(normal_morph, vertex) } else { Vec3::ZERO };
            if from == Vec3::ZERO
                || to == Vec3::ZERO
                || from.abs_diff_eq(to, 1e-5) && normal_delta == Vec3::ZERO
            {
                return [0.0; 3];
            }
            let mut turned = shortest_turn(from, to) * own;
            if semantic == Semantic::Tangent {
                let normal = unit_or(Vec3::from_slice(normals.value(vertex)) + normal_delta, Vec3::ZERO);
                turned = unit_or(turned - normal * normal.dot(turned), turned);
            }
            (turned - own + 0.0).into()
        };
        let values = Vec::from_iter((0..shared.len() as u32).flat_map(of_vertex));
        values.iter().any(|&value| value != 0.0).then_some(Stream {
            key: Key::Morph(target, semantic),
            values,
            corners: None,
        })
    };
    let lacking = Vec::from_iter(moving_targets(geometry).filter(|(target, _)| !is_given(*target)));
    lacking.into_par_iter().filter_map(of_target).collect()
}

/// glam's own takes a sine from the system for opposite vectors.
fn shortest_turn(from: Vec3, to: Vec3) -> Quat {
    let half_turn = from.any_orthonormal_vector().extend(0.0);
    Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to)).normalize_or(half_turn))
}

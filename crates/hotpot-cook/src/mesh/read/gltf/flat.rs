//! The flat normals that glTF implies for morphing triangles that have none.

use glam::Vec3;
use hotpot_runtime::mesh::{Semantic, Topology};

use super::data::Data;
use crate::Result;
use crate::mesh::geometry::unit_or;
use crate::mesh::scene::{Geometry, Key, Stream};

/// Adds each face's normal, and how each morph target turns it. Normals made later would stay at rest.
pub fn add_morphing_normals(data: &Data, geometry: &mut Geometry) -> Result<()> {
    let Geometry { topology, vertices, indices, .. } = geometry;
    let morphs = vertices.streams.iter().filter_map(|stream| match stream.key {
        Key::Morph(target, Semantic::Position) => Some((target, stream)),
        _ => None,
    });
    if *topology != Topology::Triangles || vertices.has(Semantic::Normal) || morphs.clone().next().is_none() {
        return Ok(());
    }
    let across = |triangle: &[u32; 3], morph: Option<&Stream>| {
        let [a, b, c] = triangle.map(|vertex| {
            let delta = morph.map_or(Vec3::ZERO, |morph| Vec3::from_slice(morph.value(vertex)));
            Vec3::from(vertices.positions[vertex as usize]) + delta
        });
        (b - a).cross(c - a)
    };
    let of_faces = |key, values: &[Vec3]| {
        data.spend(2 * indices.len())?;
        let corners = (0..indices.len() as u32).map(|corner| corner / 3).collect();
        Result::Ok(Stream {
            key,
            values: values.iter().flat_map(Vec3::to_array).collect(),
            corners: Some(corners),
        })
    };
    let triangles = indices.as_chunks().0;
    let at_rest = Vec::from_iter(triangles.iter().map(|triangle| unit_or(across(triangle, None), Vec3::Z)));
    let mut streams = vec![of_faces(Key::Plain(Semantic::Normal), &at_rest)?];
    for (target, morph) in morphs {
        let turn = |(triangle, &rest)| unit_or(across(triangle, Some(morph)), rest) - rest;
        let turns = Vec::from_iter(triangles.iter().zip(&at_rest).map(turn));
        streams.push(of_faces(Key::Morph(target, Semantic::Normal), &turns)?);
    }
    vertices.streams.append(&mut streams);
    Ok(())
}

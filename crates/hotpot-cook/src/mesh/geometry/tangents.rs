//! MikkTSpace tangents.

use glam::Vec3;
use hotpot_runtime::mesh::Semantic;

use super::unit_or;
use crate::mesh::scene::{Geometry, Key, Stream};

/// Gives each corner of welded triangles a tangent, unless they lack normals or the set `uvs`.
pub fn generate(geometry: &mut Geometry, uvs: Semantic) -> bool {
    let vertices = &mut geometry.vertices;
    let (Some(normals), Some(uvs)) = (vertices.normals(), vertices.stream(Key::Plain(uvs))) else {
        return false;
    };
    let mut tangents = meshopt::generate_tangents(
        Some(&geometry.indices),
        &vertices.positions,
        normals.rows(),
        uvs.rows(),
        meshopt::TangentOptions::Compatible | meshopt::TangentOptions::ZeroFallback,
    );
    for (tangent, &vertex) in tangents.iter_mut().zip(&geometry.indices) {
        let across = Vec3::from_slice(normals.value(vertex)).any_orthonormal_vector();
        // The bitangent came out along V, which runs down the image; normal maps have green up.
        let sign = if tangent[3] < 0.0 { 1.0 } else { -1.0 };
        *tangent = (unit_or(Vec3::from_slice(tangent), across) + 0.0).extend(sign).into();
    }
    // Corners that agree with the first on their vertex name its value, which makes welding cheap.
    let mut first_corner = vec![u32::MAX; vertices.positions.len()];
    let corners = (geometry.indices.iter().zip(0..))
        .map(|(&vertex, corner)| {
            let first = &mut first_corner[vertex as usize];
            *first = corner.min(*first);
            if tangents[*first as usize] == tangents[corner as usize] { *first } else { corner }
        })
        .collect();
    vertices.streams.push(Stream {
        key: Key::Plain(Semantic::Tangent),
        values: tangents.into_flattened(),
        corners: Some(corners),
    });
    true
}

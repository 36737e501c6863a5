//! Applying transforms to vertices.

use glam::{DAffine3, DMat4, DVec3, Vec3};
use hotpot_runtime::mesh::{Bounds, Matrix, Semantic, Topology};
use rayon::prelude::*;

use super::geometry::{gather_groups, renumber, unit_or};
use super::read::far_off;
use super::scene::{Geometry, Key, MAX_ELEMENTS, Scene, Vertices};
use super::space::reverse_triangles;

/// Baking multiplies a small file by its instances, so it has a lower limit than reading does.
pub const MAX_BAKED_INDICES: u64 = MAX_ELEMENTS as u64 / 4;

/// For each mesh that `is_wanted`, a geometry for each of its materials, with one group and only the
/// vertices that it uses.
pub fn pieces(scene: &Scene, is_wanted: impl Fn(usize) -> bool + Sync) -> Vec<Vec<Geometry>> {
    let pieces_of = |geometry: &Geometry| -> Vec<_> {
        let wanted = gather_groups(geometry).into_iter().filter(|((mesh, _), _)| is_wanted(*mesh as usize));
        let piece = |((mesh, material), mut indices): (_, Vec<u32>)| {
            let vertices = geometry.vertices.gather(&renumber(&mut indices));
            Geometry {
                variants: geometry.variants.clone(),
                passthrough: geometry.passthrough.clone(),
                ..Geometry::new(geometry.topology, vertices, indices).with_group(mesh, material)
            }
        };
        wanted.map(piece).collect()
    };
    let mut by_mesh = vec![Vec::new(); scene.meshes.len()];
    for piece in scene.geometries.par_iter().flat_map_iter(pieces_of).collect::<Vec<_>>() {
        by_mesh[piece.groups[0].mesh as usize].push(piece);
    }
    by_mesh
}

/// The point to store some placed boxes around: the origin, unless floats would lose their shapes there.
pub fn origin_of<'a>(boxes: impl Iterator<Item = (Bounds, &'a DAffine3)>) -> DVec3 {
    let (mut min, mut max) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for (bounds, world) in boxes {
        let [low, high] = [bounds.min, bounds.max].map(|corner| Vec3::from(corner).as_dvec3());
        let (centre, reach) =
            (world.transform_point3(low.midpoint(high)), world.matrix3.abs() * (high - low) / 2.0);
        (min, max) = (min.min(centre - reach), max.max(centre + reach));
    }
    far_off::origin_of(min.into(), max.into()).map_or(DVec3::ZERO, DVec3::from)
}

pub fn to_matrix(affine: DAffine3) -> Matrix {
    Matrix(DMat4::from(affine).as_mat4().to_cols_array_2d())
}

pub fn to_affine(matrix: Matrix) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array_2d(&{ matrix.0 }.map(|column| column.map(f64::from))))
}

/// Transforms each vertex from `first_vertex` on by its own matrix, which is asked for by the count from
/// there. Where the first mirrors, the triangles from `first_index` on are turned right side out.
pub fn transform(
    geometry: &mut Geometry,
    (first_vertex, first_index): (usize, usize),
    matrix_of: impl Fn(usize) -> Matrix,
) {
    let Vertices { positions, streams } = &mut geometry.vertices;
    for (vertex, position) in positions[first_vertex..].iter_mut().enumerate() {
        *position = matrix_of(vertex).point(*position);
    }
    let mirrors = first_vertex < positions.len() && matrix_of(0).mirrors();
    for stream in streams {
        if stream.key == Key::Plain(Semantic::Normal) {
            for (vertex, normal) in stream.rows_mut()[first_vertex..].iter_mut().enumerate() {
                *normal = unit_or(matrix_of(vertex).normal(*normal).into(), Vec3::Y).into();
            }
        } else if stream.key == Key::Plain(Semantic::Tangent) {
            for (vertex, tangent) in stream.rows_mut()[first_vertex..].iter_mut().enumerate() {
                let [x, y, z, sign] = *tangent;
                let along = unit_or(matrix_of(vertex).vector([x, y, z]).into(), Vec3::X);
                *tangent = along.extend(if mirrors { -sign } else { sign }).into();
            }
        }
    }
    if mirrors && geometry.topology == Topology::Triangles {
        reverse_triangles(&mut geometry.indices[first_index..]);
    }
}

//! A node's matrix as translation, rotation and scale.

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};
use hotpot_runtime::mesh::Transform;

use crate::mesh::geometry::unit_or;

/// A quaternion at length 1.
pub fn unit_rotation(rotation: [f32; 4]) -> [f32; 4] {
    let rotation = Vec4::from(rotation);
    if (rotation.length_squared() - 1.0).abs() < 1e-6 { rotation } else { rotation.normalize_or(Vec4::W) }
        .into()
}

/// The node's transform and, if the matrix has a shear, that of a parent to put above it.
///
/// glTF forbids shear, but converters from other formats write it.
pub fn decompose(matrix: Mat4) -> (Transform, Option<Transform>) {
    let (linear, translation) = (Mat3::from_mat4(matrix), matrix.w_axis.truncate());
    let axes = [0, 1, 2].map(|axis| unit_or(linear.col(axis), Vec3::ZERO));
    if (0..3).all(|axis| axes[axis].dot(axes[(axis + 1) % 3]).abs() <= 1e-3) {
        return (of_square_axes(linear, translation), None);
    }
    let (square, turn) = unshear(linear);
    (of_square_axes(turn, Vec3::ZERO), Some(of_square_axes(square, translation)))
}

/// The rotation of a matrix whose axes are near to right angles, and may be scaled to nothing.
pub fn nearest_rotation(linear: Mat3) -> Quat {
    Quat::from_array(of_square_axes(linear, Vec3::ZERO).rotation)
}

/// `linear` as the product of a matrix whose columns are at right angles and a rotation, by Jacobi's method.
fn unshear(linear: Mat3) -> (Mat3, Mat3) {
    const SWEEPS: usize = 8;
    let size = linear.to_cols_array().into_iter().fold(0.0, |most, value| value.abs().max(most));
    let (mut square, mut turn) = (linear / size, Mat3::IDENTITY);
    for (a, b) in [(0, 1), (1, 2), (0, 2)].repeat(SWEEPS) {
        let (x, y) = (square.col(a), square.col(b));
        let (sin, cos) = libm::sincosf(0.5 * libm::atan2f(2.0 * x.dot(y), x.dot(x) - y.dot(y)));
        for matrix in [&mut square, &mut turn] {
            let (x, y) = (matrix.col(a), matrix.col(b));
            (*matrix.col_mut(a), *matrix.col_mut(b)) = (x * cos + y * sin, y * cos - x * sin);
        }
    }
    // What is left of a flattened axis is rounding, and points anywhere.
    let [x, y, z] = [0, 1, 2].map(|axis| square.col(axis)).map(|axis| axis * f32::from(axis.length() > 1e-6));
    (Mat3::from_cols(x, y, z) * size, turn.transpose())
}

fn of_square_axes(linear: Mat3, translation: Vec3) -> Transform {
    let mut axes = [0, 1, 2].map(|axis| unit_or(linear.col(axis), Vec3::ZERO));
    // An axis that is scaled to nothing may point anywhere that suits the others.
    for axis in 0..3 {
        if axes[axis] == Vec3::ZERO {
            let (next, last) = (axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
            axes[axis] = unit_or(next.cross(last), unit_or(next + last, Vec3::Z).any_orthonormal_vector());
        }
    }
    if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
        axes[0] = -axes[0];
    }
    Transform {
        translation: translation.into(),
        rotation: unit_rotation(Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])).into()),
        scale: std::array::from_fn(|axis| linear.col(axis).dot(axes[axis])),
    }
}

//! The little linear algebra that posing needs, so that a game need not link a second maths library.

use core::array::from_fn;
use core::ops::Mul;

use super::{Bounds, Matrix, Transform};

pub(super) fn dot<const N: usize>(a: [f32; N], b: [f32; N]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn cross(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// `vector` at length 1, unless it has no length.
pub(super) fn normalize<const N: usize>(vector: [f32; N]) -> [f32; N] {
    let length = libm::sqrt(vector.iter().map(|&x| f64::from(x) * f64::from(x)).sum());
    if length > 0.0 { vector.map(|x| (f64::from(x) / length) as f32) } else { vector }
}

impl Transform {
    /// No change.
    pub const IDENTITY: Self =
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] };

    /// The same transform as a matrix.
    pub fn matrix(&self) -> Matrix {
        let ([x, y, z, w], [tx, ty, tz]) = (self.rotation, self.translation);
        let axes = [
            [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + z * w), 2.0 * (x * z - y * w), 0.0],
            [2.0 * (x * y - z * w), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + x * w), 0.0],
            [2.0 * (x * z + y * w), 2.0 * (y * z - x * w), 1.0 - 2.0 * (x * x + y * y), 0.0],
        ];
        let [x, y, z] = from_fn(|axis| axes[axis].map(|value| value * self.scale[axis]));
        Matrix([x, y, z, [tx, ty, tz, 1.0]])
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Matrix {
    /// No change.
    pub const IDENTITY: Self =
        Self([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]]);

    fn apply(&self, vector: [f32; 4]) -> [f32; 4] {
        let columns = self.0;
        from_fn(|row| dot(columns.map(|column| column[row]), vector))
    }

    fn axes(&self) -> [[f32; 3]; 3] {
        from_fn(|axis| from_fn(|row| self.0[axis][row]))
    }

    /// Where a point goes.
    pub fn point(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let [x, y, z, _] = self.apply([x, y, z, 1.0]);
        [x, y, z]
    }

    /// Where a direction along the surface, such as a tangent, goes. It is not normalised.
    pub fn vector(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let [x, y, z, _] = self.apply([x, y, z, 0.0]);
        [x, y, z]
    }

    /// Where a normal goes, at length 1.
    pub fn normal(&self, normal: [f32; 3]) -> [f32; 3] {
        let [x, y, z] = self.axes();
        let cofactors = [cross(y, z), cross(z, x), cross(x, y)];
        let sign = if self.mirrors() { -1.0 } else { 1.0 };
        normalize(from_fn(|row| sign * dot(cofactors.map(|column| column[row]), normal)))
    }

    /// Whether triangles come out with the opposite winding, so that a renderer must swap the front face.
    pub fn mirrors(&self) -> bool {
        let [x, y, z] = self.axes();
        dot(cross(x, y), z) < 0.0
    }
}

impl Mul for Matrix {
    type Output = Self;

    /// `first`, and then `self`.
    fn mul(self, first: Self) -> Self {
        Self({ first.0 }.map(|column| self.apply(column)))
    }
}

impl Bounds {
    /// The box around nothing, which any point replaces.
    pub const EMPTY: Self = Self { min: [f32::INFINITY; 3], max: [f32::NEG_INFINITY; 3] };

    /// The box around this one and a point.
    #[inline]
    pub fn with_point(self, point: [f32; 3]) -> Self {
        self.union(Self { min: point, max: point })
    }

    /// The box around two boxes.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: from_fn(
                |axis| if other.min[axis] < self.min[axis] { other.min[axis] } else { self.min[axis] },
            ),
            max: from_fn(
                |axis| if other.max[axis] > self.max[axis] { other.max[axis] } else { self.max[axis] },
            ),
        }
    }

    /// The length of each side.
    pub fn size(&self) -> [f32; 3] {
        from_fn(|axis| self.max[axis] - self.min[axis])
    }

    /// The box around this one after a transform.
    pub fn transformed(&self, matrix: &Matrix) -> Self {
        let corner =
            |bits: usize| from_fn(|axis| if bits >> axis & 1 == 0 { self.min[axis] } else { self.max[axis] });
        (0..8).map(|bits| matrix.point(corner(bits))).fold(Self::EMPTY, Self::with_point)
    }
}

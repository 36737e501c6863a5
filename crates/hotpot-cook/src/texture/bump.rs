//! Normal maps from height maps.

use rayon::prelude::*;

use super::WrapMode;
use super::plane::{Plane, Sample};

/// The normals, with green up, of a surface on which white is `scale` texels above black.
pub(super) fn normals<T: Sample>(heights: &Plane<T>, scale: f32, [across, down]: [WrapMode; 2]) -> Plane<T> {
    let mut normals = Plane::blank(heights.size());
    normals.texels.par_chunks_mut(heights.width).enumerate().for_each(|(y, row)| {
        let [above, below] = [-1, 1].map(|step| down.index(y as isize + step, heights.height));
        for (x, out) in row.iter_mut().enumerate() {
            let beside = |step| across.index(x as isize + step, heights.width);
            let height = |x, y| heights.at(x, y)[0].to_unit() * 0.5 * scale;
            let (right, up) =
                (height(beside(-1), y) - height(beside(1), y), height(x, below) - height(x, above));
            let half = 0.5 / (right * right + up * up + 1.0).sqrt();
            let pack = |value: f32| T::from_unit(value * half + 0.5);
            *out = [pack(right), pack(up), pack(1.0), heights.at(x, y)[3]];
        }
    });
    normals
}

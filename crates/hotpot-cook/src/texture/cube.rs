//! The geometry of cube maps, with faces as Direct3D, OpenGL, Vulkan and Metal all lay them out.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::plane::{Plane, Sample};
use super::resample::MAX_REACH;
use super::space::Space;

/// For each face: the directions of right, down and outwards.
const AXES: [[[f32; 3]; 3]; 6] = [
    [[0.0, 0.0, -1.0], [0.0, -1.0, 0.0], [1.0, 0.0, 0.0]],
    [[0.0, 0.0, 1.0], [0.0, -1.0, 0.0], [-1.0, 0.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, -1.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0]],
    [[-1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]],
];

/// A point given along a face's axes, in the cube's.
fn from_face(face: usize, point: [f32; 3]) -> [f32; 3] {
    [0, 1, 2].map(|axis| (0..3).map(|along| AXES[face][along][axis] * point[along]).sum())
}

fn to_face(face: usize, point: [f32; 3]) -> [f32; 3] {
    AXES[face].map(|along| (0..3).map(|axis| along[axis] * point[axis]).sum())
}

/// The centre of a texel on a face that runs from -1 to 1.
fn centre(texel: isize, size: usize) -> f32 {
    (2 * texel + 1) as f32 / size as f32 - 1.0
}

/// A face with [`MAX_REACH`] texels of its neighbours unfolded around it, so that filters cross the edges.
pub(super) fn with_border<T: Sample>(faces: &[Plane<T>], face: usize) -> Plane<T> {
    let size = faces[face].width;
    let last = centre(size as isize - 1, size);
    let beyond = |x: isize, y: isize| {
        let (u, v) = (centre(x, size), centre(y, size));
        let inwards = |excess: f32| (1.0 - excess).max(-last);
        let folded = match u.abs() > v.abs() {
            true => [u.signum(), v.clamp(-last, last), inwards(u.abs() - 1.0)],
            false => [u.clamp(-last, last), v.signum(), inwards(v.abs() - 1.0)],
        };
        let point = from_face(face, folded);
        let neighbour = (0..6).find(|&other| to_face(other, point)[2] == 1.0).unwrap_or(face);
        let [x, y, _] = to_face(neighbour, point)
            .map(|along| (((along + 1.0) * 0.5 * size as f32) as usize).min(size - 1));
        faces[neighbour].at(x, y)
    };
    Plane::from_fn([size + 2 * MAX_REACH; 2], |x, y| {
        match (x.wrapping_sub(MAX_REACH), y.wrapping_sub(MAX_REACH)) {
            (x, y) if x < size && y < size => faces[face].at(x, y),
            (x, y) => beyond(x as isize, y as isize),
        }
    })
}

/// One face of an equirectangular panorama, whose middle is +Z and whose top is +Y.
pub(super) fn from_panorama<T: Sample>(
    panorama: &Plane<T>,
    face: usize,
    size: usize,
    space: Space,
) -> Plane<T> {
    let mut plane = Plane::blank([size; 2]);
    let buffers = || {
        (
            vec![[0.0; 2]; size],
            vec![[T::default(); 4]; 4 * size],
            vec![[0.0; 4]; 4 * size],
            vec![[0.0; 4]; size],
        )
    };
    plane.texels.par_chunks_mut(size).enumerate().for_each_init(
        buffers,
        |(places, corners, values, blended), (row, out)| {
            let (middle, right) = (from_face(face, [0.0, centre(row as isize, size), 1.0]), AXES[face][0]);
            let (width, height) = (panorama.width, panorama.height);
            // Places count from one texel before the first, so that none is negative.
            dispatch!(Level::new(), _ => {
                for (column, place) in places.iter_mut().enumerate() {
                    let along = (2 * column as i32 + 1) as f32 / size as f32 - 1.0;
                    let (x, y, z) = (middle[0] + right[0] * along, middle[1], middle[2] + right[2] * along);
                    let across = (atan2(x, z) / TAU + 0.5) * width as f32 + 0.5;
                    *place = [across, atan2((x * x + z * z).sqrt(), y) / PI * height as f32 + 0.5];
                }
            });
            for (corners, [across, down]) in corners.as_chunks_mut().0.iter_mut().zip(places.iter_mut()) {
                let (x, y) = (*across as u32 as usize, *down as u32 as usize);
                let (left, right) = (if x == 0 { width - 1 } else { x - 1 }, if x < width { x } else { 0 });
                let (top, bottom) = (y.saturating_sub(1), y.min(height - 1));
                *corners = [
                    panorama.at(left, top),
                    panorama.at(right, top),
                    panorama.at(left, bottom),
                    panorama.at(right, bottom),
                ];
                (*across, *down) = (*across - x as u32 as f32, *down - y as u32 as f32);
            }
            space.load_row(corners, values);
            let mix = |a: [f32; 4], b: [f32; 4], t: f32| {
                std::array::from_fn(|channel| a[channel] + (b[channel] - a[channel]) * t)
            };
            for ((out, &[a, b, c, d]), &[across, down]) in
                blended.iter_mut().zip(values.as_chunks().0).zip(&*places)
            {
                *out = mix(mix(a, b, across), mix(c, d, across), down);
            }
            space.store_row(blended, out);
        },
    );
    plane
}

/// The angle to within a millionth of a radian, with no branch, so that a loop over it is vectorised.
#[inline(always)]
fn atan2(y: f32, x: f32) -> f32 {
    const ODD_POWERS: [f32; 7] =
        [0.999_996_66, -0.333_183_02, 0.198_132, -0.132_474_68, 0.079_810_16, -0.033_725_02, 0.006_842_31];
    let is_steep = y.abs() > x.abs();
    let (short, long) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let slope = short / (long + f32::MIN_POSITIVE);
    let mut sum = 0.0;
    for term in ODD_POWERS.iter().rev() {
        sum = sum * (slope * slope) + term;
    }
    let angle = slope * sum;
    let angle = if is_steep { FRAC_PI_2 - angle } else { angle };
    (if x < 0.0 { PI - angle } else { angle }).copysign(y)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_polynomial_follows_the_exact_angle() {
        for (y, x) in (-50..=50).flat_map(|y| (-50..=50).map(move |x| (y as f32 / 7.0, x as f32 / 11.0))) {
            assert!((super::atan2(y, x) - libm::atan2f(y, x)).abs() < 1e-6, "{y}, {x}");
        }
    }
}

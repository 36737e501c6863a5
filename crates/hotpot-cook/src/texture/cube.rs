//! The geometry of cube maps, with faces as Direct3D, OpenGL, Vulkan and Metal all lay them out.

use std::f32::consts::{PI, TAU};

use rayon::prelude::*;

use super::WrapMode;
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
    plane.texels.par_chunks_mut(size).enumerate().for_each(|(row, out)| {
        let (mut corners, mut fractions) = (Vec::with_capacity(4 * size), Vec::with_capacity(size));
        for column in 0..size {
            let [x, y, z] = from_face(face, [centre(column as isize, size), centre(row as isize, size), 1.0]);
            let u = (libm::atan2f(x, z) / TAU + 0.5) * panorama.width as f32 - 0.5;
            let v = libm::atan2f((x * x + z * z).sqrt(), y) / PI * panorama.height as f32 - 0.5;
            corners.extend([(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, down)| {
                let x = WrapMode::Repeat.index(u.floor() as isize + right, panorama.width);
                panorama.at(x, WrapMode::Clamp.index(v.floor() as isize + down, panorama.height))
            }));
            fractions.push((u - u.floor(), v - v.floor()));
        }
        let mut values = vec![[0.0; 4]; corners.len()];
        space.load_row(&corners, &mut values);
        let mix = |a: [f32; 4], b: [f32; 4], t: f32| {
            std::array::from_fn(|channel| a[channel] + (b[channel] - a[channel]) * t)
        };
        let blended = values
            .as_chunks()
            .0
            .iter()
            .zip(fractions)
            .map(|(&[a, b, c, d], (u, v))| mix(mix(a, b, u), mix(c, d, u), v));
        space.store_row(&blended.collect::<Vec<_>>(), out);
    });
    plane
}

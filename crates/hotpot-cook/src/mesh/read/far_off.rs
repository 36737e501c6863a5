//! Models far from the origin, as surveys and maps are, where a 32-bit float has no digits left for detail.
//!
//! Such a model is read again with a nearby origin subtracted while its numbers are still doubles, and
//! that origin becomes the translation of its nodes. Any other model only pays for a sample of its bounds.

use glam::{DVec3, Vec3};
use hotpot_runtime::mesh::{Bounds, NONE};

use crate::Result;
use crate::mesh::scene::Scene;

/// From here on a float's step is over a thousandth of a unit, which is a millimetre on a map.
const FAR: f32 = 16_384.0;
/// From here on it is over a hundredth, and even one object among others is worth an origin of its own.
const VERY_FAR: f32 = 131_072.0;
/// At this many times its own size from the origin, a shape is left with 12 bits.
const MAX_DISTANCE_IN_SIZES: f32 = 4096.0;
/// Nearer than this a float's step is under a ten-thousandth of a unit, and nothing is moved.
const LEAST_DISTANCE: f32 = 1024.0;
/// Each origin costs a reading of the file.
const MAX_ORIGINS: usize = 4;
const SAMPLES_IN_GROUP: usize = 64;

/// `position` from `origin`, as floats.
#[inline(always)]
pub fn relative(position: [f64; 3], origin: DVec3) -> [f32; 3] {
    (DVec3::from(position) - origin).as_vec3().into()
}

/// Reads a scene whose nodes are all roots at the origin. `read` subtracts a point from every position.
pub fn read_precisely(read: impl Fn(DVec3) -> Result<Scene>) -> Result<Scene> {
    let mut scene = read(DVec3::ZERO)?;
    let of_meshes = origins(&sampled_bounds(&scene));
    let mut distinct = Vec::new();
    for origin in &of_meshes {
        if !distinct.contains(origin) {
            distinct.push(*origin);
        }
    }
    if distinct.iter().all(|&origin| origin == Vec3::ZERO) {
        return Ok(scene);
    }
    let mut at_zero = std::mem::take(&mut scene.geometries);
    at_zero.retain(|_| distinct.contains(&Vec3::ZERO));
    for origin in distinct {
        let mut geometries = match origin {
            Vec3::ZERO => std::mem::take(&mut at_zero),
            _ => read(origin.as_dvec3())?.geometries,
        };
        for group in geometries.iter_mut().flat_map(|geometry| &mut geometry.groups) {
            if of_meshes.get(group.mesh as usize) != Some(&origin) {
                group.mesh = NONE;
            }
        }
        geometries.retain(|geometry| geometry.groups.iter().any(|group| group.mesh != NONE));
        scene.geometries.extend(geometries);
    }
    for node in &mut scene.nodes {
        node.local.translation = of_meshes[node.mesh as usize].into();
    }
    Ok(scene)
}

/// Roughly the box around each mesh.
fn sampled_bounds(scene: &Scene) -> Vec<Bounds> {
    let mut bounds = vec![Bounds::EMPTY; scene.meshes.len()];
    for geometry in &scene.geometries {
        for (group, indices) in geometry.grouped() {
            let samples = indices.iter().step_by((indices.len() / SAMPLES_IN_GROUP).max(1));
            let own = &mut bounds[group.mesh as usize];
            *own = samples
                .map(|&index| geometry.vertices.positions[index as usize])
                .fold(*own, Bounds::with_point);
        }
    }
    bounds
}

/// A box's greatest distance from the origin along an axis, and its longest side.
fn distance_and_size(bounds: Bounds) -> (f32, f32) {
    let (min, max) = (Vec3::from(bounds.min), Vec3::from(bounds.max));
    (min.abs().max(max.abs()).max_element(), (max - min).max_element())
}

/// A round point near the middle of a box, so that round coordinates stay round. It is exactly a float.
fn origin_near(bounds: Bounds) -> Vec3 {
    let (distance, size) = distance_and_size(bounds);
    let step = f32::from_bits((size / 2.0).max(distance / 1e6).to_bits() & 0xFF80_0000);
    let middle = Vec3::from(bounds.min) / 2.0 + Vec3::from(bounds.max) / 2.0;
    let origin =
        middle.map(|middle| if middle.abs() <= size { 0.0 } else { (middle / step + 0.5).floor() * step });
    if origin.is_finite() { origin } else { Vec3::ZERO }
}

/// The origin to take for what lies in a box, if it is far off.
pub fn origin_of(min: [f64; 3], max: [f64; 3]) -> Option<[f64; 3]> {
    let bounds = Bounds { min: relative(min, DVec3::ZERO), max: relative(max, DVec3::ZERO) };
    let (distance, size) = distance_and_size(bounds);
    let is_far = distance >= FAR && distance > 2.0 * size
        || distance >= LEAST_DISTANCE && distance > MAX_DISTANCE_IN_SIZES * size;
    is_far.then(|| origin_near(bounds).as_dvec3().into())
}

/// The origin for each mesh. Meshes share one wherever they can, so that those that meet still meet exactly.
fn origins(meshes: &[Bounds]) -> Vec<Vec3> {
    let whole = meshes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    let shared = origin_of(whole.min.map(f64::from), whole.max.map(f64::from));
    let mut origins = vec![DVec3::from(shared.unwrap_or_default()).as_vec3()];

    let distance_from = |bounds: Bounds, origin: Vec3| {
        distance_and_size(Bounds {
            min: (Vec3::from(bounds.min) - origin).into(),
            max: (Vec3::from(bounds.max) - origin).into(),
        })
    };
    let nearest = |origins: &[Vec3], bounds: Bounds| {
        let distance = |origin: &Vec3| distance_from(bounds, *origin).0;
        origins.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
    };
    for &bounds in meshes.iter().filter(|&&bounds| bounds != Bounds::EMPTY) {
        let (distance, size) = distance_from(bounds, nearest(&origins, bounds));
        if distance >= VERY_FAR && distance > MAX_DISTANCE_IN_SIZES * size && origins.len() < MAX_ORIGINS {
            origins.push(origin_near(bounds));
        }
    }
    meshes.iter().map(|&bounds| nearest(&origins, bounds)).collect()
}

//! Making normals from faces.
//!
//! Around each position, faces within the smoothing angle of each other, directly or through others,
//! share a normal: the mean of theirs, weighted by their angles there, so that it does not depend on
//! how polygons were cut. Positions are matched by value, so seams in other attributes leave no crease.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec3, Vec3A};
use hotpot_runtime::mesh::Semantic;
use rayon::prelude::*;

use super::unit_or;
use super::weld::{first_equal_positions, for_each_block, zeroed_atomics};
use crate::mesh::scene::{GRAIN, Geometry, Key, Stream, gather};
use crate::mesh::{Normals, Recipe};

/// Faces whose normals are this close lie in one plane, but for rounding.
const COPLANAR: f32 = 0.999_999;
/// The smoothing group of faces that the source puts in none.
const UNGROUPED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Face {
    /// Zero if it has no area.
    normal: Vec3,
    angles: [f32; 3],
    group: u32,
}

impl Face {
    #[inline]
    fn new([a, b, c]: [Vec3; 3]) -> Self {
        // Scaled to about 1, so that tiny and huge faces neither underflow nor overflow.
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let scale = 1.0 / ab.abs().max(ca.abs()).max_element();
        let (ab, bc, ca) = (ab * scale, bc * scale, ca * scale);
        let cross = ca.cross(ab);
        let area = cross.length();
        if area.is_nan() || area < 1e-12 {
            return Self { normal: Vec3::ZERO, angles: [0.0; 3], group: UNGROUPED };
        }
        let angles = angles(area, -Vec3A::new(ab.dot(ca), bc.dot(ab), ca.dot(bc))).into();
        Self { normal: cross / area, angles, group: UNGROUPED }
    }
}

/// The angles with that sine and those cosines, at any common scale, to within 0.004 radians.
#[inline]
fn angles(sine: f32, cosines: Vec3A) -> Vec3A {
    let (sines, runs) = (Vec3A::splat(sine), cosines.abs());
    let slopes = sines.min(runs) / sines.max(runs);
    let octants = slopes * (FRAC_PI_4 + 0.273 * (1.0 - slopes));
    let quadrants = Vec3A::select(sines.cmpgt(runs), FRAC_PI_2 - octants, octants);
    Vec3A::select(cosines.cmplt(Vec3A::ZERO), PI - quadrants, quadrants)
}

/// The least cosine between the normals of two faces whose edge is soft.
struct Thresholds {
    ungrouped: f32,
    grouped: f32,
}

impl Thresholds {
    fn new(geometry: &Geometry, recipe: &Recipe) -> Self {
        let cosine = |degrees: f32| match degrees {
            180.0 => -2.0,
            // The margin puts edges of exactly that angle, common in regular shapes, all on one side.
            degrees => libm::cosf((degrees + 0.01).to_radians()).min(COPLANAR),
        };
        let ungrouped = match recipe.normals {
            Normals::Flat => 0.0,
            Normals::Smooth => recipe.smooth_angle.unwrap_or(180.0),
            _ => recipe.smooth_angle.unwrap_or(geometry.smoothing.angle),
        };
        Self { ungrouped: cosine(ungrouped), grouped: cosine(recipe.smooth_angle.unwrap_or(180.0)) }
    }

    #[inline]
    fn of(&self, group: u32) -> f32 {
        match group {
            0 => COPLANAR,
            UNGROUPED => self.ungrouped,
            _ => self.grouped,
        }
    }
}

/// Gives a normal to each corner that has none, or a zero one.
pub fn generate(geometry: &mut Geometry, recipe: &Recipe) {
    let positions = &geometry.vertices.positions;
    let (faces, (places, (starts, corners))) = rayon::join(
        || faces(geometry, recipe),
        || {
            let places = gather(&first_equal_positions(positions), &geometry.indices);
            let by_place = corners_by_place(&places, positions.len());
            (places, by_place)
        },
    );
    let thresholds = Thresholds::new(geometry, recipe);

    // Each block of positions numbers its normals from 0, and is moved along afterwards.
    const BLOCK: usize = 1024;
    let picks = zeroed_atomics(places.len());
    let blocks: Vec<Vec<[f32; 3]>> = (0..positions.len().div_ceil(BLOCK))
        .into_par_iter()
        .map(|block| {
            let mut fan =
                Fan { faces: &faces, thresholds: &thresholds, planes: Vec::new(), plane_of: Vec::new() };
            let mut normals = Vec::with_capacity(2 * BLOCK);
            for range in starts[block * BLOCK..].windows(2).take(BLOCK) {
                let corners = &corners[range[0] as usize..range[1] as usize];
                fan.smooth(corners, &mut normals, |corner, normal| {
                    picks[corner as usize].store(normal, Relaxed)
                });
            }
            normals
        })
        .collect();
    drop((faces, corners, starts));

    let given = geometry.vertices.remove(Semantic::Normal);
    let mut values = given.as_ref().map_or(Vec::new(), |given| given.values.clone());
    let mut block_starts = Vec::with_capacity(blocks.len());
    for block in blocks {
        block_starts.push(values.len() as u32 / 3);
        values.extend(block.as_flattened());
    }
    let mut corners = places;
    for_each_block(&mut corners, &|start, places| {
        for (place, corner) in places.iter_mut().zip(start..) {
            let kept = given.as_ref().and_then(|given| {
                let index = given.corners.as_ref().unwrap_or(&geometry.indices)[corner];
                (given.value(index) != [0.0; 3]).then_some(index)
            });
            *place = kept.unwrap_or(block_starts[*place as usize / BLOCK] + picks[corner].load(Relaxed));
        }
    });
    geometry.vertices.streams.push(Stream {
        key: Key::Plain(Semantic::Normal),
        values,
        corners: Some(corners),
    });
}

fn faces(geometry: &Geometry, recipe: &Recipe) -> Vec<Face> {
    let position = |index: u32| Vec3::from(geometry.vertices.positions[index as usize]);
    let triangles = geometry.indices.as_chunks::<3>().0.par_iter().with_min_len(GRAIN);
    let mut faces: Vec<Face> =
        triangles.map(|&[a, b, c]| Face::new([position(a), position(b), position(c)])).collect();
    if recipe.normals == Normals::Auto {
        let mut end = faces.len();
        for &(start, group) in geometry.smoothing.groups.iter().rev() {
            faces[start..end].iter_mut().for_each(|face| face.group = group);
            end = start;
        }
    }
    faces
}

/// A counting sort: where each place's corners start, and the corners.
fn corners_by_place(places: &[u32], count: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0_u32; count + 2];
    for &place in places {
        starts[place as usize + 2] += 1;
    }
    for place in 2..starts.len() {
        starts[place] += starts[place - 1];
    }
    let mut corners = vec![0; places.len()];
    for (corner, &place) in places.iter().enumerate() {
        let next = &mut starts[place as usize + 1];
        corners[*next as usize] = corner as u32;
        *next += 1;
    }
    starts.pop();
    (starts, corners)
}

/// The faces around a position that have one normal and smoothing group.
struct Plane {
    normal: Vec3,
    group: u32,
    /// The sum of their weighted normals.
    sum: Vec3,
    /// In a union-find forest where a parent comes before its child; later, the number of its normal.
    parent: u32,
}

/// Works on the faces around one position at a time.
struct Fan<'a> {
    faces: &'a [Face],
    thresholds: &'a Thresholds,
    planes: Vec<Plane>,
    plane_of: Vec<u32>,
}

impl Fan<'_> {
    /// Adds the normals at one position to `normals`, and tells `assign` which is each corner's.
    #[inline]
    fn smooth(&mut self, corners: &[u32], normals: &mut Vec<[f32; 3]>, assign: impl Fn(u32, u32)) {
        let face = |corner: u32| &self.faces[corner as usize / 3];
        let Some(&Face { normal, group, .. }) = corners.first().map(|&corner| face(corner)) else { return };
        let threshold = self.thresholds.of(group);
        // Usually every face is smooth with the first.
        let (mut sum, mut is_smooth) = (Vec3::ZERO, normal != Vec3::ZERO);
        for &corner in corners {
            let other = face(corner);
            is_smooth &= (other.group == group) & (other.normal.dot(normal) >= threshold);
            sum += other.normal * other.angles[corner as usize % 3];
        }
        if is_smooth {
            corners.iter().for_each(|&corner| assign(corner, normals.len() as u32));
            return normals.push((unit_or(sum, normal) + 0.0).into());
        }

        self.planes.clear();
        self.plane_of.clear();
        for &corner in corners {
            let face = &self.faces[corner as usize / 3];
            // A face with no area takes any normal here.
            let plane =
                if face.normal == Vec3::ZERO { 0 } else { self.add(face, face.angles[corner as usize % 3]) };
            self.plane_of.push(plane);
        }

        let (first, planes) = (normals.len(), &mut self.planes);
        for index in (0..planes.len()).rev() {
            let Plane { sum, parent, .. } = planes[index];
            planes[parent as usize].sum += select_unpredictable(parent as usize == index, Vec3::ZERO, sum);
        }
        for index in 0..planes.len() {
            let Plane { normal, sum, parent, .. } = planes[index];
            planes[index].parent = if parent as usize == index {
                normals.push((unit_or(sum, normal) + 0.0).into());
                normals.len() as u32 - 1
            } else {
                planes[parent as usize].parent
            };
        }
        if planes.is_empty() {
            normals.push(Vec3::Y.into());
        }
        for (&corner, &plane) in corners.iter().zip(&self.plane_of) {
            assign(corner, planes.get(plane as usize).map_or(first as u32, |plane| plane.parent));
        }
    }

    /// Adds a face with that weight, and returns its plane.
    #[inline]
    fn add(&mut self, face: &Face, weight: f32) -> u32 {
        // Only the tip of a fine cone has more planes than this, and the limit keeps that linear.
        const RECENT: usize = 64;
        let (planes, threshold) = (&mut self.planes, self.thresholds.of(face.group));
        let (count, start) = (planes.len(), planes.len().saturating_sub(RECENT));
        let (mut same, mut soft) = (0_u64, 0_u64);
        for (bit, plane) in planes[start..].iter().enumerate() {
            let (cosine, is_in_group) = (plane.normal.dot(face.normal), plane.group == face.group);
            same |= u64::from(is_in_group & (cosine >= COPLANAR)) << bit;
            soft |= u64::from(is_in_group & (cosine >= threshold)) << bit;
        }
        if same != 0 {
            let index = start + same.trailing_zeros() as usize;
            planes[index].sum += face.normal * weight;
            return index as u32;
        }
        let mut own = count as u32;
        planes.push(Plane { normal: face.normal, group: face.group, sum: face.normal * weight, parent: own });
        while soft != 0 {
            let other = root(planes, start as u32 + soft.trailing_zeros());
            planes[own.max(other) as usize].parent = own.min(other);
            own = own.min(other);
            soft &= soft - 1;
        }
        count as u32
    }
}

#[inline]
fn root(planes: &mut [Plane], mut plane: u32) -> u32 {
    while planes[plane as usize].parent != plane {
        planes[plane as usize].parent = planes[planes[plane as usize].parent as usize].parent;
        plane = planes[plane as usize].parent;
    }
    plane
}

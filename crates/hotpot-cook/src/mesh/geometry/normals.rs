//! Making normals from faces.
//!
//! Around each position, faces within the smoothing angle of each other, directly or through others,
//! share a normal: the mean of theirs, weighted by their angles there, so that it does not depend on
//! how polygons were cut. Positions are matched by value, so seams in other attributes leave no crease.
//! Corners that could weld are all at one position, so the same visit welds them, with no hashing.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec3, Vec3A};
use hotpot_runtime::mesh::Semantic;
use rayon::prelude::*;

use super::unit_or;
use super::weld::{Made, corner_comparison, places, zeroed_atomics};
use crate::mesh::scene::{GRAIN, Geometry};
use crate::mesh::{Normals, Recipe};

/// Faces whose normals are this close lie in one plane, but for rounding.
const COPLANAR: f32 = 0.999_999;
/// The smoothing group of faces that the source puts in none.
const UNGROUPED: u32 = u32::MAX;
/// Searches among the faces at a position may look at each this many times.
const FULL_SEARCHES: usize = 32;
/// After that, a search looks at this many, as one among the vertices there always does. Only the tip of
/// a fine cone gets so far, and the limit keeps that linear.
const WINDOW: usize = 128;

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

/// Gives a normal to each corner that has none, or a zero one, and welds the corners.
pub fn generate(geometry: &mut Geometry, recipe: &Recipe) {
    const BLOCK: usize = 1024;
    let given = geometry.vertices.remove(Semantic::Normal);
    let (faces, (places, (starts, corners))) = rayon::join(
        || faces(geometry, recipe),
        || {
            let (places, count) = places(&geometry.vertices.positions);
            let by_place = corners_by_place(&geometry.indices, &places, count);
            (places, by_place)
        },
    );
    let (thresholds, are_alike) = (Thresholds::new(geometry, recipe), corner_comparison(geometry));
    let given_normal = |corner: u32| {
        let given = given.as_ref()?;
        let normal =
            given.rows()[given.corners.as_ref().unwrap_or(&geometry.indices)[corner as usize] as usize];
        (normal != [0.0; 3]).then_some(normal)
    };
    // Otherwise faces that are not smooth with each other never have one normal.
    let may_repeat = given.is_some() || !geometry.smoothing.groups.is_empty();

    let picks = zeroed_atomics(corners.len());
    let make_block = |block: usize| {
        let ranges = &starts[block * BLOCK..starts.len().min((block + 1) * BLOCK + 1)];
        let room = 2 * ranges.len();
        let mut made = Made { corners: Vec::with_capacity(room), values: Vec::with_capacity(room) };
        let mut fan = Vec::new();
        for range in ranges.windows(2) {
            fan.clear();
            fan.extend(corners[range[0] as usize..range[1] as usize].iter().map(|&corner| {
                let Face { normal, ref angles, group } = faces[corner as usize / 3];
                Blade { normal, weight: angles[corner as usize % 3], group, corner }
            }));
            let mut effort = FULL_SEARCHES * fan.len();
            let (mut rest, first_at_place) = (&mut fan[..], made.corners.len());
            while !rest.is_empty() {
                let count = bring_smooth_forward(rest, &thresholds, &mut effort);
                let smooth = rest.split_off_mut(..count).unwrap_or_default();
                let mean = mean_normal(smooth);
                let first = if may_repeat { first_at_place } else { made.corners.len() };
                for &Blade { corner, .. } in &*smooth {
                    let normal = given_normal(corner).unwrap_or(mean);
                    let mut earlier =
                        first.max(made.corners.len().saturating_sub(WINDOW))..made.corners.len();
                    let vertex = loop {
                        let Some(at) = earlier.next_back() else { break made.push(corner, normal) };
                        if (!may_repeat || made.values[at] == normal) && are_alike(made.corners[at], corner) {
                            break at as u32;
                        }
                    };
                    picks[corner as usize].store(vertex, Relaxed);
                }
            }
        }
        made
    };
    let blocks = (0..(starts.len() - 1).div_ceil(BLOCK)).into_par_iter().map(make_block).collect();
    drop((faces, corners, starts, are_alike));
    Made::adopt(blocks, Semantic::Normal, picks, |position| places[position] as usize / BLOCK, geometry);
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
fn corners_by_place(indices: &[u32], places: &[u32], count: usize) -> (Vec<u32>, Vec<u32>) {
    let places = || indices.iter().map(|&index| places[index as usize]);
    let mut starts = vec![0_u32; count + 2];
    for place in places() {
        starts[place as usize + 2] += 1;
    }
    for place in 2..starts.len() {
        starts[place] += starts[place - 1];
    }
    let mut corners = vec![0; indices.len()];
    for (corner, place) in places().enumerate() {
        let next = &mut starts[place as usize + 1];
        corners[*next as usize] = corner as u32;
        *next += 1;
    }
    starts.pop();
    (starts, corners)
}

/// One face of the fan around a position.
#[derive(Clone, Copy)]
struct Blade {
    normal: Vec3,
    /// Its angle there, or zero if it has no area.
    weight: f32,
    group: u32,
    corner: u32,
}

/// Moves a face, and all that are smooth with it directly or through others, to the front, and returns
/// how many they are. Faces with no area go with any. `effort` is what is left for full searches.
#[inline]
fn bring_smooth_forward(fan: &mut [Blade], thresholds: &Thresholds, effort: &mut usize) -> usize {
    if fan[0].weight == 0.0 {
        let Some(seed) = fan.iter().position(|blade| blade.weight != 0.0) else { return fan.len() };
        fan.swap(0, seed);
    }
    let (group, threshold) = (fan[0].group, thresholds.of(fan[0].group));
    let (mut count, mut next) = (1, 0);
    loop {
        let (normal, mut other) = (fan[next].normal, count);
        let reach = WINDOW.max(*effort);
        *effort = effort.saturating_sub(fan.len() - count);
        // Written without branches, as hard edges come at random.
        while other < fan.len().min(count + reach) {
            let blade = &fan[other];
            let joins =
                (blade.group == group) & (blade.normal.dot(normal) >= threshold) | (blade.weight == 0.0);
            fan.swap(count, other);
            count += usize::from(joins);
            other += 1;
        }
        if count == fan.len() {
            return count;
        }
        // A face in the same plane would find no more.
        let leans = |&at: &usize| (fan[at].normal.dot(normal) < COPLANAR) & (fan[at].weight != 0.0);
        let Some(leaning) = (next + 1..count).find(leans) else { return count };
        next = leaning;
    }
}

#[inline]
fn mean_normal(smooth: &[Blade]) -> [f32; 3] {
    let sum = smooth.iter().map(|blade| blade.normal * blade.weight).sum();
    (unit_or(sum, if smooth[0].weight == 0.0 { Vec3::Y } else { smooth[0].normal }) + 0.0).into()
}

//! Making normals from faces.
//!
//! Around each position, the faces that meet at soft edges share a normal: the mean of theirs,
//! weighted by their angles there, so that it does not depend on how polygons were cut. Positions are
//! matched by value, so seams in other attributes leave no crease.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use hotpot_runtime::mesh::Semantic;
use rayon::prelude::*;

use super::unit_or;
use super::weld::first_equal_positions;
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
        let angles = [ab.dot(ca), bc.dot(ab), ca.dot(bc)].map(|dot| angle(area, -dot));
        Self { normal: cross / area, angles, group: UNGROUPED }
    }
}

/// The angle with that sine and cosine, at any common scale, to within 0.004 radians.
#[inline]
fn angle(sine: f32, cosine: f32) -> f32 {
    let slope = sine.min(cosine.abs()) / sine.max(cosine.abs());
    let octant = slope * (std::f32::consts::FRAC_PI_4 + 0.273 * (1.0 - slope));
    let quadrant = if sine > cosine.abs() { std::f32::consts::FRAC_PI_2 - octant } else { octant };
    if cosine < 0.0 { std::f32::consts::PI - quadrant } else { quadrant }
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
    let picks: Vec<AtomicU32> =
        places.par_iter().with_min_len(16 * GRAIN).map(|_| AtomicU32::new(0)).collect();
    let blocks: Vec<Vec<[f32; 3]>> = (0..positions.len().div_ceil(BLOCK))
        .into_par_iter()
        .map(|block| {
            let mut fan =
                Fan { faces: &faces, places: &places, thresholds: &thresholds, scratch: Scratch::default() };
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
    corners.par_iter_mut().zip(&picks).enumerate().with_min_len(GRAIN).for_each(|(corner, (place, pick))| {
        let kept = given.as_ref().and_then(|given| {
            let index = given.corners.as_ref().unwrap_or(&geometry.indices)[corner];
            (given.value(index) != [0.0; 3]).then_some(index)
        });
        *place = kept.unwrap_or(block_starts[*place as usize / BLOCK] + pick.load(Relaxed));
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

#[derive(Default)]
struct Scratch {
    /// The far end of each edge in the high half, and a face's place in the fan in the low.
    edges: Vec<u64>,
    /// A union-find forest over the fan, in which a parent comes before its child.
    parents: Vec<u32>,
    sums: Vec<Vec3>,
}

/// Works on the faces around one position at a time.
struct Fan<'a> {
    faces: &'a [Face],
    places: &'a [u32],
    thresholds: &'a Thresholds,
    scratch: Scratch,
}

impl Fan<'_> {
    /// Adds the normals at one position to `normals`, and tells `assign` which is each corner's.
    fn smooth(&mut self, corners: &[u32], normals: &mut Vec<[f32; 3]>, assign: impl Fn(u32, u32)) {
        let faces = self.faces;
        let face = |corner: u32| &faces[corner as usize / 3];
        let weighted = |corner: u32| face(corner).normal * face(corner).angles[corner as usize % 3];
        let finish = |sum: Vec3, corner: u32| {
            let own = face(corner).normal;
            (unit_or(sum, if own == Vec3::ZERO { Vec3::Y } else { own }) + 0.0).to_array()
        };
        let Some(&first) = corners.first() else { return };
        let (Face { normal, group, .. }, first_normal) = (*face(first), normals.len() as u32);

        // Usually all faces are so near the first that no edge between any two can be hard.
        let threshold = self.thresholds.of(group);
        let halfway = if threshold < -1.0 { threshold } else { (0.5 + 0.5 * threshold).sqrt() };
        let is_near = |other: &Face| (other.group == group) & (other.normal.dot(normal) >= halfway);
        if corners.iter().all(|&corner| is_near(face(corner))) {
            normals.push(finish(corners.iter().map(|&corner| weighted(corner)).sum(), first));
            return corners.iter().for_each(|&corner| assign(corner, first_normal));
        }

        self.join_across_soft_edges(corners);
        let Scratch { parents, sums, .. } = &mut self.scratch;
        sums.clear();
        for (index, &corner) in corners.iter().enumerate() {
            // Earlier entries have already been replaced by the number of their normal.
            let parent = parents[index] as usize;
            parents[index] = if parent == index {
                sums.push(Vec3::ZERO);
                sums.len() as u32 - 1
            } else {
                parents[parent]
            };
            sums[parents[index] as usize] += weighted(corner);
        }
        let anywhere: Vec3 = sums.iter().sum();
        for (&corner, &number) in corners.iter().zip(&*parents) {
            if first_normal + number == normals.len() as u32 {
                let sum = if face(corner).normal == Vec3::ZERO { anywhere } else { sums[number as usize] };
                normals.push(finish(sum, corner));
            }
            assign(corner, first_normal + number);
        }
    }

    fn join_across_soft_edges(&mut self, corners: &[u32]) {
        let Scratch { edges, parents, .. } = &mut self.scratch;
        parents.clear();
        parents.extend(0..corners.len() as u32);
        edges.clear();
        for (index, &corner) in corners.iter().enumerate() {
            let (triangle, side) = (&self.places[corner as usize / 3 * 3..][..3], corner as usize % 3);
            edges.extend(
                [(side + 1) % 3, (side + 2) % 3].map(|far| u64::from(triangle[far]) << 32 | index as u64),
            );
        }
        edges.sort_unstable();
        for (at, &edge) in edges.iter().enumerate() {
            // Few faces share an edge, even where surfaces are doubled; the limit keeps freaks linear.
            for &other in edges[..at].iter().rev().take(7).take_while(|&&other| other >> 32 == edge >> 32) {
                let [a, b] =
                    [edge, other].map(|edge| &self.faces[corners[edge as u32 as usize] as usize / 3]);
                let has_area = a.normal != Vec3::ZERO && b.normal != Vec3::ZERO;
                if has_area && a.group == b.group && a.normal.dot(b.normal) >= self.thresholds.of(a.group) {
                    let (a, b) = (root(parents, edge as u32), root(parents, other as u32));
                    parents[a.max(b) as usize] = a.min(b);
                }
            }
        }
    }
}

fn root(parents: &mut [u32], mut item: u32) -> u32 {
    while parents[item as usize] != item {
        parents[item as usize] = parents[parents[item as usize] as usize];
        item = parents[item as usize];
    }
    item
}

//! Levels of detail.
//!
//! `meshopt` does the simplifying. A large mesh is dealt out in small cells to regions that are reduced
//! in parallel, with the vertices that they share held still. Each region samples the whole mesh, so
//! triangles are still taken from where they matter least.

mod attributes;
mod silhouette;

use attributes::Attributes;
use glam::Vec3;
use hotpot_runtime::mesh::{Bounds, NONE};
use meshopt::{SimplifyOptions, SimplifyVertex};
use rayon::prelude::*;
use silhouette::Silhouette;

use super::regions::{Region, Sharing, cut_in_space, halvings, valences};
use super::weld::places;
use super::{adapter, reorder};
use crate::mesh::scene::{Vertices, gather};

/// The simplifier is quadratic in the triangles at one place, so where there are more they stay as they are.
const MOST_AT_A_PLACE: u32 = 1 << 14;
/// A level is truer when it is made from the full mesh than from the level before, but takes longer. It is
/// made from the finest that has at most this many triangles.
const MOST_IN_BASE: usize = 1 << 16;
/// How often a level is tried again, with what it lost held still.
const ATTEMPTS: usize = 5;
/// How far past its limit a level's error may go while the surface keeps its area. An error that leaves a
/// body as it was can be most of a limb.
const LEEWAY: f32 = 2.5;
/// The error that each level may have, as a share of the mesh's size. Later levels have the last.
const LIMITS: [f32; 6] = [0.01, 0.01, 0.01, 0.015, 0.02, 0.03];

/// Fewer triangles over the same vertices.
pub struct Lod {
    pub indices: Vec<u32>,
    /// In the units of the positions.
    pub error: f32,
}

/// A part to be simplified.
pub struct Surface<'a> {
    pub indices: &'a [u32],
    pub positions: &'a [[f32; 3]],
    /// The vertices that have its other attributes, and which of them it uses.
    pub pool: (&'a Vertices, &'a [u32]),
    /// The longest side of the mesh that it is part of.
    pub mesh_size: f32,
    /// Whether its material has textures.
    pub is_textured: bool,
    /// Holds open edges still, so that parts which meet there show no cracks at any mix of levels.
    pub keeps_border: bool,
}

struct Simplifier<'a> {
    positions: &'a [[f32; 3]],
    places: Vec<u32>,
    attributes: Attributes,
    /// The places on UV seams are protected.
    flags: Vec<SimplifyVertex>,
    /// Whether it has UV seams, and no texture to show them.
    may_close_seams: bool,
    options: SimplifyOptions,
}

/// Up to `count` levels, each with half the triangles of the last, or as near to that as keeps its shape.
pub fn simplify(surface: &Surface, count: u8) -> Vec<Lod> {
    if count == 0 {
        return Vec::new();
    }
    let simplifier = Simplifier::new(surface);
    let mut lods = Vec::<Lod>::new();
    for level in 0..usize::from(count) {
        let limit = LIMITS[level.min(LIMITS.len() - 1)] * surface.mesh_size;
        let levels = || {
            [(surface.indices, 0.0)].into_iter().chain(lods.iter().map(|lod| (&lod.indices[..], lod.error)))
        };
        let last = levels().last().expect("there is always the full level");
        let base = levels().find(|(indices, _)| indices.len() <= 3 * MOST_IN_BASE).unwrap_or(last);
        let Some(lod) = simplifier.next_level(base.0, last.0.len(), limit) else { break };
        let error = (base.1 + lod.error).max(last.1);
        lods.push(Lod { error, ..lod });
    }
    lods.par_iter_mut().for_each(|lod| {
        let vertices = reorder(&mut lod.indices, surface.positions, false);
        lod.indices = gather(&vertices, &lod.indices);
    });
    lods
}

impl<'a> Simplifier<'a> {
    fn new(&Surface { indices, positions, pool, is_textured, keeps_border, .. }: &Surface<'a>) -> Self {
        let size = Vec3::from(positions.iter().copied().fold(Bounds::EMPTY, Bounds::with_point).size())
            .max_element();
        let ((places, count), attributes) =
            rayon::join(|| places(positions), || Attributes::new(pool.0, pool.1, indices, size));
        let (mut flags, mut firsts) = (vec![SimplifyVertex::None; count], vec![NONE; count]);
        let uvs = |vertex| &attributes.of(vertex)[attributes.uvs.clone()];
        for (&place, vertex) in places.iter().zip(0..) {
            let first = &mut firsts[place as usize];
            *first = vertex.min(*first);
            if uvs(*first) != uvs(vertex) {
                flags[place as usize] = SimplifyVertex::Protect;
            }
        }
        let may_close_seams = !is_textured && flags.contains(&SimplifyVertex::Protect);
        // Other seams may close, or they would be in the way on every edge of a flat-shaded mesh.
        let mut options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive;
        options.set(SimplifyOptions::LockBorder, keeps_border);
        Self { positions, places, attributes, flags, may_close_seams, options }
    }

    /// Simplifies `base` towards half of `last_count` indices. Gives nothing, unless an eighth of those can
    /// go and the surface stay within `limit`.
    fn next_level(&self, base: &[u32], last_count: usize, limit: f32) -> Option<Lod> {
        let (mut flags, share) = (self.flags.clone(), last_count as f64 / base.len() as f64 / 2.0);
        let (silhouette, mut lod) = rayon::join(
            || Silhouette::new(base, self.positions, &self.places, limit),
            || self.reduce(base, share, &flags, LEEWAY * limit),
        );
        // A game may bring a texture of its own, so seams are kept for as long as they cost little.
        if self.may_close_seams && (lod.error > 1.5 * limit || lod.indices.len() > last_count / 8 * 5) {
            flags.fill(SimplifyVertex::None);
            lod = self.reduce(base, share, &flags, LEEWAY * limit);
        }
        for tighter in [1.5 * limit, limit] {
            if lod.error > tighter && silhouette.has_shrunk(&lod.indices) {
                lod = self.reduce(base, share, &flags, tighter);
            }
        }
        // What is spared in one place is not to be taken from another, where it mattered more.
        let mut limit = 1.001 * lod.error;
        for attempt in 0..=ATTEMPTS {
            if lod.indices.len() > last_count - last_count / 8 - 1 {
                break;
            }
            let losses = silhouette.losses(&lod.indices);
            if losses.is_empty() {
                return Some(lod).filter(|lod| !lod.indices.is_empty());
            } else if attempt < ATTEMPTS {
                for &vertex in losses.as_flattened() {
                    flags[self.places[vertex as usize] as usize] |= SimplifyVertex::Lock;
                }
                limit *= if attempt < 2 { 1.0 } else { 0.7 };
                lod = self.reduce(base, share, &flags, limit);
            }
        }
        None
    }

    /// Keeps a `share` of the triangles, or more where the error would pass `limit`.
    fn reduce(&self, indices: &[u32], share: f64, flags: &[SimplifyVertex], limit: f32) -> Lod {
        const SHARED: u32 = NONE - 1;
        let Self { positions, places, .. } = self;
        let place = |&vertex: &u32| places[vertex as usize] as usize;
        let valences = valences(indices.iter().map(|vertex| place(vertex) as u32), places.len());
        let (mut kept, mut free) = (Vec::new(), Vec::with_capacity(indices.len()));
        for triangle in indices.as_chunks::<3>().0 {
            let is_crowded = triangle.iter().any(|vertex| valences[place(vertex)] > MOST_AT_A_PLACE);
            if is_crowded { &mut kept } else { &mut free }.extend(triangle);
        }
        let depth = halvings(&free, 100_000).min(4);
        let regions = cut_in_space(
            &mut free,
            positions,
            if depth > 0 { depth + 4 } else { 0 },
            1 << depth,
            Sharing::Dealt,
        );
        drop((free, valences));

        let mut owners = vec![NONE; places.len()];
        kept.iter().for_each(|vertex| owners[place(vertex)] = SHARED);
        for (region, number) in regions.iter().zip(0..) {
            for place in region.vertices.iter().map(place) {
                owners[place] =
                    if owners[place] == NONE || owners[place] == number { number } else { SHARED };
            }
        }
        let reduced = regions.into_par_iter().with_max_len(1).map(|region| {
            let flags_of =
                |place: usize| if owners[place] == SHARED { SimplifyVertex::Lock } else { flags[place] };
            self.reduce_region(
                &region,
                share,
                &Vec::from_iter(region.vertices.iter().map(place).map(flags_of)),
                limit,
            )
        });
        let mut lod = Lod { indices: kept, error: 0.0 };
        for part in reduced.collect::<Vec<_>>() {
            lod.indices.extend(part.indices);
            lod.error = lod.error.max(part.error);
        }
        lod
    }

    fn reduce_region(&self, region: &Region, share: f64, flags: &[SimplifyVertex], limit: f32) -> Lod {
        let (width, mut error) = (self.attributes.width, 0.0);
        let attributes =
            Vec::from_iter(region.vertices.iter().map(|&vertex| self.attributes.of(vertex))).concat();
        let indices = meshopt::simplify_with_attributes_and_locks(
            &region.indices,
            &adapter(&gather(self.positions, &region.vertices)),
            &attributes,
            &vec![1.0; width],
            width * size_of::<f32>(),
            flags,
            ((region.indices.len() / 3) as f64 * share) as usize * 3,
            limit,
            self.options,
            Some(&mut error),
        );
        Lod { indices: gather(&region.vertices, &indices), error }
    }
}

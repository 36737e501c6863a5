//! Ordering triangles for the vertex cache and overdraw, and vertices for fetching.
//!
//! `meshopt` does the ordering. A large mesh is first cut into regions, which are ordered in parallel.

use rayon::prelude::*;

use super::regions::{Region, Sharing, cut_in_space, halvings, is_crowded, regions};
use super::{adapter, renumber};
use crate::mesh::scene::gather;

const CACHE_SIZE: u32 = 16;
/// Clusters are sorted to cut overdraw only where that costs no cache misses.
const OVERDRAW_THRESHOLD: f32 = 1.0;
/// A vertex on a cut is one more cache miss. At most one vertex in this many may be.
const VERTICES_FOR_EACH_ON_A_CUT: usize = 64;
/// Sorting has a fixed cost, and so few triangles have little to hide of each other.
const TOO_FEW_TO_SORT: usize = 16;

/// Reorders and renumbers triangles, and returns the old number of each vertex.
///
/// Only opaque surfaces gain from drawing their outsides first.
pub fn reorder(indices: &mut [u32], positions: &[[f32; 3]], is_opaque: bool) -> Vec<u32> {
    let depth = halvings(indices, 8_000).min(2).max(halvings(indices, 120_000)).min(8);
    if depth == 0 {
        let mut vertices = renumber(indices);
        optimize(indices, &mut vertices, positions, is_opaque);
        return vertices;
    }
    let mut regions = cut_in_runs(indices, depth).unwrap_or_else(|| {
        // Cuts like these cost the optimiser more than their length, so there are few. The cells within a
        // region still keep its memory accesses local.
        let count = 1 << halvings(indices, 1_000_000).clamp(1, depth);
        cut_in_space(indices, positions, depth, count, Sharing::Compact)
    });
    let each = regions.par_iter_mut().with_max_len(1);
    each.for_each(|region| optimize(&mut region.indices, &mut region.vertices, positions, is_opaque));

    // Regions share the vertices on their borders.
    let mut numbers = all_vertices(&regions);
    let olds = renumber(&mut numbers);
    let (mut unwritten, mut unread) = (indices, &numbers[..]);
    let mut jobs = Vec::new();
    for Region { indices: own, vertices } in regions {
        let shares = unwritten.split_off_mut(..own.len()).zip(unread.split_off(..vertices.len()));
        jobs.extend(shares.map(|(out, numbers)| (out, own, numbers)));
    }
    jobs.into_par_iter().for_each(|(out, own, numbers)| {
        out.iter_mut().zip(own).for_each(|(out, index)| *out = numbers[index as usize]);
    });
    olds
}

fn optimize(indices: &mut [u32], vertices: &mut Vec<u32>, positions: &[[f32; 3]], is_opaque: bool) {
    order_for_cache(indices, vertices.len());
    if is_opaque && indices.len() > 3 * TOO_FEW_TO_SORT {
        let positions = gather(positions, vertices);
        meshopt::optimize_overdraw_in_place(indices, &adapter(&positions), OVERDRAW_THRESHOLD);
    }
    let mut olds = renumber(indices);
    olds.iter_mut().for_each(|old| *old = vertices[*old as usize]);
    *vertices = olds;
}

/// Orders triangles, which name every one of the vertices, for the vertex cache.
fn order_for_cache(indices: &mut [u32], vertex_count: usize) {
    // No order fetches a vertex less than once. Small islands and strips, as in flat-shaded models, often
    // come within 1% of that as they are.
    let shares_few = 4 * vertex_count >= indices.len();
    let misses =
        || meshopt::analyze_vertex_cache(indices, vertex_count, CACHE_SIZE, 0, 0).vertices_transformed;
    if shares_few && misses() as usize <= vertex_count + vertex_count / 100 {
        return;
    }
    if is_crowded(indices, vertex_count) {
        meshopt::optimize_vertex_cache_fifo_in_place(indices, vertex_count, CACHE_SIZE);
    } else {
        meshopt::optimize_vertex_cache_in_place(indices, vertex_count);
    }
}

fn all_vertices(regions: &[Region]) -> Vec<u32> {
    regions.iter().map(|region| &region.vertices[..]).collect::<Vec<_>>().concat()
}

/// Up to 2^`depth` runs of the source's own order, if those share few vertices. The optimiser does
/// best on a regular mesh when it starts from a corner, as such runs do.
fn cut_in_runs(indices: &[u32], depth: u32) -> Option<Vec<Region>> {
    let cut = |count: usize| {
        let border = |number: usize| (number as u64 * (indices.len() / 3) as u64 / count as u64) as usize * 3;
        regions(count, &|number| indices[border(number)..border(number + 1)].to_vec())
    };
    let runs = cut(1 << depth);
    let mut listed = all_vertices(&runs);
    let distinct = renumber(&mut listed).len();
    let on_each_cut = (listed.len() - distinct).div_ceil(runs.len() - 1).max(1);
    match 1 + distinct / VERTICES_FOR_EACH_ON_A_CUT / on_each_cut {
        1 => None,
        affordable if affordable >= runs.len() => Some(runs),
        affordable => Some(cut(1 << affordable.ilog2())),
    }
}

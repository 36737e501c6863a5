//! Ordering triangles for the vertex cache and overdraw, and vertices for fetching.
//!
//! `meshopt` does the ordering. A large mesh is first cut into regions, which are ordered in parallel.
//! The cuts depend on the mesh alone, never on the thread count.

use hotpot_runtime::mesh::Bounds;
use rayon::prelude::*;

use super::{adapter, renumber};
use crate::mesh::scene::gather;

/// Clusters are sorted to cut overdraw only where that costs no cache misses.
const OVERDRAW_THRESHOLD: f32 = 1.0;
/// A vertex on a cut is one more cache miss. At most one vertex in this many may be.
const VERTICES_FOR_EACH_ON_A_CUT: usize = 64;

/// Some triangles, numbered on their own.
struct Region {
    indices: Vec<u32>,
    /// The old number of each vertex.
    vertices: Vec<u32>,
}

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
    let mut regions = cut_in_runs(indices, depth).unwrap_or_else(|| cut_in_space(indices, positions, depth));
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
    if is_opaque && !vertices.is_empty() {
        let positions = gather(positions, vertices);
        meshopt::optimize_overdraw_in_place(indices, &adapter(&positions), OVERDRAW_THRESHOLD);
    }
    let mut olds = renumber(indices);
    olds.iter_mut().for_each(|old| *old = vertices[*old as usize]);
    *vertices = olds;
}

/// Orders triangles for the vertex cache.
pub fn order_for_cache(indices: &mut [u32], vertex_count: usize) {
    // The better optimiser is quadratic in the number of triangles on one vertex.
    const MOST_ON_A_VERTEX: u32 = 1024;
    let mut uses = vec![0_u32; vertex_count];
    indices.iter().for_each(|&index| uses[index as usize] += 1);
    if uses.into_iter().max() > Some(MOST_ON_A_VERTEX) {
        meshopt::optimize_vertex_cache_fifo_in_place(indices, vertex_count, 16);
    } else {
        meshopt::optimize_vertex_cache_in_place(indices, vertex_count);
    }
}

fn all_vertices(regions: &[Region]) -> Vec<u32> {
    regions.iter().map(|region| &region.vertices[..]).collect::<Vec<_>>().concat()
}

/// `count` regions, each of the triangles that `triangles_of` gives for its number.
fn regions(count: usize, triangles_of: &(dyn Fn(usize) -> Vec<u32> + Sync)) -> Vec<Region> {
    let region = |number| {
        let mut indices = triangles_of(number);
        Region { vertices: renumber(&mut indices), indices }
    };
    (0..count).into_par_iter().with_max_len(1).map(region).collect()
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

/// Compact regions, whatever order the triangles are in.
///
/// Cuts like these cost the optimiser more than their length, so there are few. Within a region the
/// triangles are still grouped in some of 2^`depth` cells, which keeps its own memory accesses local.
fn cut_in_space(indices: &mut [u32], positions: &[[f32; 3]], depth: u32) -> Vec<Region> {
    let count = 1 << halvings(indices, 1_000_000).clamp(1, depth);
    let cells_in_region = (1 << depth) / count;
    let tree = Tree::new(indices.as_chunks().0, positions, depth);
    let blocks = indices.as_chunks_mut().0.par_chunks_mut(1 << 14);
    let sorted: Vec<_> = blocks.map(|block| (tree.sort(block, positions), &*block)).collect();
    regions(count, &|region| {
        let cells = region * cells_in_region..(region + 1) * cells_in_region;
        let shares = cells.flat_map(|cell| {
            sorted.iter().map(move |(starts, block)| &block[starts[cell]..starts[cell + 1]])
        });
        shares.collect::<Vec<_>>().concat().into_flattened()
    })
}

/// How often some triangles can be halved and leave `least` in each half.
fn halvings(indices: &[u32], least: usize) -> u32 {
    (indices.len() / 3 / least).checked_ilog2().unwrap_or(0)
}

/// The point that stands for a triangle or line: the least corner of its box, which neighbours in a
/// regular grid share, so that cuts run straight.
#[inline]
pub fn anchor(corners: &[u32], positions: &[[f32; 3]]) -> [f32; 3] {
    corners.iter().fold(Bounds::EMPTY, |bounds, &corner| bounds.with_point(positions[corner as usize])).min
}

/// The axis along which points spread furthest.
pub fn widest_axis(points: &[[f32; 3]]) -> usize {
    glam::Vec3::from(points.iter().copied().fold(Bounds::EMPTY, Bounds::with_point).size()).max_position()
}

/// A balanced k-d tree over a sample of the triangles, as a heap: the children of `n` are `2n` and `2n + 1`.
struct Tree {
    depth: u32,
    cuts: Vec<(usize, f32)>,
}

impl Tree {
    fn new(triangles: &[[u32; 3]], positions: &[[f32; 3]], depth: u32) -> Self {
        // Steps of the golden ratio, so that the sample cannot fall in step with the rows of a grid.
        let pick = |step: u32| (u64::from(step.wrapping_mul(0x9E37_79B9)) * triangles.len() as u64) >> 32;
        let mut sample: Vec<_> =
            (0..128 << depth).map(|step| anchor(&triangles[pick(step) as usize], positions)).collect();
        let mut cuts = vec![(0, 0.0)];
        for level in 0..depth {
            for points in sample.chunks_mut(128 << (depth - level)) {
                let axis = widest_axis(points);
                points.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
                cuts.push((axis, points[points.len() / 2][axis]));
            }
        }
        Self { depth, cuts }
    }

    /// Sorts triangles by cell, and returns where each cell starts and the last ends.
    fn sort(&self, triangles: &mut [[u32; 3]], positions: &[[f32; 3]]) -> Vec<usize> {
        let cells = 1 << self.depth;
        let cell_of = |triangle: &[u32; 3]| {
            let point = anchor(triangle, positions);
            let descend =
                |node: usize, _| 2 * node + usize::from(point[self.cuts[node].0] >= self.cuts[node].1);
            ((0..self.depth).fold(1, descend) - cells) as u8
        };
        let labels: Vec<u8> = triangles.iter().map(cell_of).collect();
        let runs = || labels.chunk_by(|a, b| a == b).map(|run| (usize::from(run[0]), run.len()));
        let mut starts = vec![0; cells + 2];
        runs().for_each(|(cell, length)| starts[cell + 2] += length);
        (2..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let unsorted = triangles.to_vec();
        for (triangle, &cell) in unsorted.into_iter().zip(&labels) {
            let next = &mut starts[usize::from(cell) + 1];
            triangles[*next] = triangle;
            *next += 1;
        }
        starts
    }
}

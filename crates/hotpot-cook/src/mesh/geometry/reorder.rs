//! Ordering triangles for the vertex cache and overdraw, and vertices for fetching.
//!
//! `meshopt` does the ordering. A large mesh is first cut into compact regions, which are ordered in
//! parallel and each fit a core's cache. The cuts depend on the mesh alone, never on the thread count.

use hotpot_runtime::mesh::Bounds;
use rayon::prelude::*;

use super::{adapter, renumber};
use crate::mesh::scene::gather;

/// The share of extra cache misses that less overdraw may cost.
const OVERDRAW_THRESHOLD: f32 = 1.01;

/// Reorders and renumbers triangles, and returns the old number of each vertex.
///
/// Only opaque surfaces gain from drawing their outsides first.
pub fn reorder(indices: &mut [u32], positions: &[[f32; 3]], is_opaque: bool) -> Vec<u32> {
    // Each cut costs a few misses along it, so small meshes get few regions and large ones big regions.
    let halvings = |least: usize| (indices.len() / 3 / least).checked_ilog2().unwrap_or(0);
    let depth = halvings(12_000).min(2).max(halvings(48_000)).min(8);
    if depth == 0 {
        return reorder_region(indices, positions, is_opaque);
    }
    let tree = Tree::new(indices.as_chunks().0, positions, depth);
    let blocks = indices.as_chunks_mut().0.par_chunks_mut(1 << 14);
    let sorted: Vec<_> = blocks.map(|block| (tree.sort(block, positions), &*block)).collect();
    let regions: Vec<_> = (0..1_usize << depth)
        .into_par_iter()
        .with_max_len(1)
        .map(|region| {
            let shares: Vec<_> =
                sorted.iter().map(|(starts, block)| &block[starts[region]..starts[region + 1]]).collect();
            let mut indices = shares.concat().into_flattened();
            let vertices = reorder_region(&mut indices, positions, is_opaque);
            (indices, vertices)
        })
        .collect();

    // Regions share the vertices on their borders.
    let mut numbers = regions.iter().map(|(_, vertices)| &vertices[..]).collect::<Vec<_>>().concat();
    let olds = renumber(&mut numbers);
    let (mut unwritten, mut unread) = (indices, &numbers[..]);
    let mut jobs = Vec::new();
    for (own, vertices) in regions {
        let shares = unwritten.split_off_mut(..own.len()).zip(unread.split_off(..vertices.len()));
        jobs.extend(shares.map(|(out, numbers)| (out, own, numbers)));
    }
    jobs.into_par_iter().for_each(|(out, own, numbers)| {
        out.iter_mut().zip(own).for_each(|(out, index)| *out = numbers[index as usize]);
    });
    olds
}

fn reorder_region(indices: &mut [u32], positions: &[[f32; 3]], is_opaque: bool) -> Vec<u32> {
    let used = renumber(indices);
    meshopt::optimize_vertex_cache_in_place(indices, used.len());
    if is_opaque && !used.is_empty() {
        meshopt::optimize_overdraw_in_place(indices, &adapter(&gather(positions, &used)), OVERDRAW_THRESHOLD);
    }
    let mut olds = renumber(indices);
    olds.iter_mut().for_each(|old| *old = used[*old as usize]);
    olds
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

    /// Sorts triangles by region, and returns where each region starts and the last ends.
    fn sort(&self, triangles: &mut [[u32; 3]], positions: &[[f32; 3]]) -> Vec<usize> {
        let regions = 1 << self.depth;
        let region_of = |triangle: &[u32; 3]| {
            let point = anchor(triangle, positions);
            let descend =
                |node: usize, _| 2 * node + usize::from(point[self.cuts[node].0] >= self.cuts[node].1);
            ((0..self.depth).fold(1, descend) - regions) as u8
        };
        let labels: Vec<u8> = triangles.iter().map(region_of).collect();
        let runs = || labels.chunk_by(|a, b| a == b).map(|run| (usize::from(run[0]), run.len()));
        let mut starts = vec![0; regions + 2];
        runs().for_each(|(region, length)| starts[region + 2] += length);
        (2..starts.len()).for_each(|region| starts[region] += starts[region - 1]);
        let unsorted = triangles.to_vec();
        for (triangle, &region) in unsorted.into_iter().zip(&labels) {
            let next = &mut starts[usize::from(region) + 1];
            triangles[*next] = triangle;
            *next += 1;
        }
        starts
    }
}

//! Cutting a large mesh into regions that threads can work on alone.
//!
//! The cuts depend on the mesh alone, never on the thread count.

use hotpot_runtime::mesh::Bounds;
use rayon::prelude::*;

use super::renumber;

/// Some triangles, numbered on their own.
pub struct Region {
    pub indices: Vec<u32>,
    /// The old number of each vertex.
    pub vertices: Vec<u32>,
}

impl Region {
    pub fn new(mut indices: Vec<u32>) -> Self {
        Self { vertices: renumber(&mut indices), indices }
    }
}

/// Whether some vertices have so many triangles that searching those of each at every step, as
/// `meshopt`'s better optimisers do, would be most of the work.
pub fn is_crowded(indices: &[u32], vertex_count: usize) -> bool {
    let searched = |valence: u32| u64::from(valence).pow(2);
    let allowed = 64 * indices.len() as u64 + (1 << 20);
    indices.len() > 1024
        && valences(indices.iter().copied(), vertex_count).into_iter().map(searched).sum::<u64>() > allowed
}

/// How often each of `count` vertices is named.
pub fn valences(indices: impl Iterator<Item = u32>, count: usize) -> Vec<u32> {
    let mut valences = vec![0; count];
    indices.for_each(|index| valences[index as usize] += 1);
    valences
}

/// `count` regions, each of the triangles that `triangles_of` gives for its number.
pub fn regions(count: usize, triangles_of: &(dyn Fn(usize) -> Vec<u32> + Sync)) -> Vec<Region> {
    (0..count).into_par_iter().with_max_len(1).map(|number| Region::new(triangles_of(number))).collect()
}

/// How cells are shared out among regions.
#[derive(Clone, Copy)]
pub enum Sharing {
    /// Each takes neighbouring cells, so that its border is short.
    Compact,
    /// Each takes cells from all over, so that it is a fair sample of the mesh.
    Dealt,
}

/// Sorts triangles into 2^`depth` cells of space, and shares those out among `count` regions, which is
/// a power of two. Within a cell they keep their order. `indices` is left in another.
pub fn cut_in_space(
    indices: &mut [u32],
    positions: &[[f32; 3]],
    depth: u32,
    count: usize,
    sharing: Sharing,
) -> Vec<Region> {
    if depth == 0 {
        return vec![Region::new(indices.to_vec())];
    }
    let cells_in_region = (1 << depth) / count;
    let tree = Tree::new(indices.as_chunks().0, positions, depth);
    let blocks = indices.as_chunks_mut().0.par_chunks_mut(1 << 14);
    let sorted: Vec<_> = blocks.map(|block| (tree.sort(block, positions), &*block)).collect();
    regions(count, &|region| {
        let cells = (0..cells_in_region).map(|turn| match sharing {
            Sharing::Compact => region * cells_in_region + turn,
            Sharing::Dealt => turn * count + (region + turn.count_ones() as usize) % count,
        });
        let shares = cells.flat_map(|cell| {
            sorted.iter().map(move |(starts, block)| &block[starts[cell]..starts[cell + 1]])
        });
        shares.collect::<Vec<_>>().concat().into_flattened()
    })
}

/// How often some triangles can be halved and leave `least` in each half.
pub fn halvings(indices: &[u32], least: usize) -> u32 {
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
pub struct Tree {
    depth: u32,
    cuts: Vec<(usize, f32)>,
}

impl Tree {
    /// `depth` is at most 8.
    pub fn new(triangles: &[[u32; 3]], positions: &[[f32; 3]], depth: u32) -> Self {
        // Steps of the golden ratio, so that the sample cannot fall in step with the rows of a grid.
        let pick = |step: u32| (u64::from(step.wrapping_mul(0x9E37_79B9)) * triangles.len() as u64) >> 32;
        let size = if depth == 0 { 0 } else { 128 << depth };
        let mut sample: Vec<_> =
            (0..size).map(|step| anchor(&triangles[pick(step) as usize], positions)).collect();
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

    /// The cell that a point is in.
    #[inline]
    pub fn cell(&self, point: [f32; 3]) -> u8 {
        let descend = |node: usize, _| 2 * node + usize::from(point[self.cuts[node].0] >= self.cuts[node].1);
        ((0..self.depth).fold(1, descend) - (1 << self.depth)) as u8
    }

    /// Sorts triangles by cell, and returns where each cell starts and the last ends.
    fn sort(&self, triangles: &mut [[u32; 3]], positions: &[[f32; 3]]) -> Vec<usize> {
        let cells = 1 << self.depth;
        let labels: Vec<u8> =
            triangles.iter().map(|triangle| self.cell(anchor(triangle, positions))).collect();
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

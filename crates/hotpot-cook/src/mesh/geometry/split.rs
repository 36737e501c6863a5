//! Cutting a mesh into parts that each stay within a number of vertices.

use rayon::prelude::*;

use super::regions::{anchor, widest_axis};
use super::renumber;
use crate::mesh::scene::GRAIN;

/// Cuts elements of `corners` indices each into lists that name at most `limit` vertices.
///
/// Cuts are planes across the widest axis, so borders, whose vertices are repeated, are short.
pub fn split(indices: Vec<u32>, corners: usize, positions: &[[f32; 3]], limit: usize) -> Vec<Vec<u32>> {
    Splitter { corners, positions, limit }.split(indices, 1)
}

#[derive(Clone, Copy)]
struct Splitter<'a> {
    corners: usize,
    positions: &'a [[f32; 3]],
    limit: usize,
}

impl Splitter<'_> {
    /// `planned` is how many parts these elements were meant to make, or 1 if there is no plan yet.
    fn split(self, indices: Vec<u32>, planned: usize) -> Vec<Vec<u32>> {
        let Self { corners, positions, limit } = self;
        let surely_fits = indices.len().min(positions.len()) <= limit;
        let vertices = if surely_fits { 0 } else { renumber(&mut indices.clone()).len() };
        if vertices <= limit {
            return vec![indices];
        }
        // A new plan leaves room for the borders, which grow with the square root of a part's size.
        let room = limit - (3 * limit.isqrt()).min(limit / 2);
        let parts = if vertices <= planned.saturating_mul(limit) { planned } else { vertices.div_ceil(room) };
        let count = indices.len() / corners;
        let below = (count as u64 * (parts / 2) as u64 / parts as u64).max(1) as usize;
        let mut sides = [below, count - below].map(|count| Vec::with_capacity(count * corners));
        for (element, is_above) in indices.chunks_exact(corners).zip(self.are_above(&indices, below)) {
            sides[usize::from(is_above)].extend(element.iter().copied());
        }
        drop(indices);
        let [low, high] = sides;
        let (mut low, high) =
            rayon::join(|| self.split(low, parts / 2), || self.split(high, parts - parts / 2));
        low.extend(high);
        low
    }

    /// For each element, whether it is above a plane that has `below` of them below it.
    fn are_above(self, indices: &[u32], below: usize) -> Vec<bool> {
        let count = indices.len() / self.corners;
        let anchor =
            |element: usize| anchor(&indices[element * self.corners..][..self.corners], self.positions);
        let axis = widest_axis(&(0..count).step_by((count / 1024) | 1).map(anchor).collect::<Vec<_>>());
        let heights: Vec<_> =
            (0..count).into_par_iter().with_min_len(GRAIN).map(|at| anchor(at)[axis]).collect();
        let plane = *heights.clone().select_nth_unstable_by(below, f32::total_cmp).1;
        let mut are_above: Vec<_> = heights.iter().map(|height| height.total_cmp(&plane).is_gt()).collect();

        // Ties are broken along another axis, so that a cut through a row of a grid stays in one piece.
        let on_plane = (0..count).filter(|&at| heights[at].total_cmp(&plane).is_eq());
        let mut ties: Vec<_> = on_plane.map(|at| (anchor(at), at)).collect();
        let kept_below = below + ties.len() + are_above.iter().filter(|&&is_above| is_above).count() - count;
        ties.select_nth_unstable_by(kept_below, |(a, first), (b, second)| {
            let along = |axis: usize| a[axis % 3].total_cmp(&b[axis % 3]);
            along(axis + 1).then_with(|| along(axis + 2)).then(first.cmp(second))
        });
        ties[kept_below..].iter().for_each(|&(_, at)| are_above[at] = true);
        are_above
    }
}

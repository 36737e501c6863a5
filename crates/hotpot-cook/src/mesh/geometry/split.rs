//! Cutting a mesh into parts that each stay within a number of vertices.

use super::renumber;
use super::reorder::{anchor, widest_axis};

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
        let anchors: Vec<_> =
            indices.chunks_exact(corners).map(|element| anchor(element, positions)).collect();
        let axis = widest_axis(&anchors);
        // Ties are broken along another axis, so that a cut through a row of a grid stays in one piece.
        let order = |a: &usize, b: &usize| {
            let along = |axis: usize| anchors[*a][axis % 3].total_cmp(&anchors[*b][axis % 3]);
            along(axis).then_with(|| along(axis + 1)).then_with(|| along(axis + 2)).then(a.cmp(b))
        };
        let below = (anchors.len() as u64 * (parts / 2) as u64 / parts as u64).max(1) as usize;
        let pivot = *(0..anchors.len()).collect::<Vec<_>>().select_nth_unstable_by(below, order).1;
        let mut sides = [below, anchors.len() - below].map(|count| Vec::with_capacity(count * corners));
        for (index, element) in indices.chunks_exact(corners).enumerate() {
            sides[usize::from(order(&index, &pivot).is_ge())].extend(element);
        }
        drop((indices, anchors));
        let [low, high] = sides;
        let (mut low, high) =
            rayon::join(|| self.split(low, parts / 2), || self.split(high, parts - parts / 2));
        low.extend(high);
        low
    }
}

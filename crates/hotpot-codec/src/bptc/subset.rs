//! Places the texels of one subset along a line.
//!
//! Colours and endpoints are whole numbers from 0 to 1023, which keeps every fused operation exact.

use fearless_simd::prelude::*;

use super::indices::Indices;
use crate::lanes::fit::{Color, LeastSquares, Moments, add_whole_dot, dot, principal_axis};
use crate::lanes::{each, splat, to_float, to_word};

/// Adding this to a small float rounds it to a whole number.
const ROUNDER: f32 = (3 << 22) as f32;

/// Where a first guess puts the outermost texels: this many indices in from each end of the line.
pub type Margins = [f32; 2];

/// The guesses for indices of 2, 3 and 4 bits. Each added the most, on photographs and game textures,
/// to those before it. A few texels rarely sit evenly, so fewer indices often suit them better.
#[rustfmt::skip]
const MARGINS: [[Margins; 12]; 3] = [
    [[-0.2, -0.2], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0], [0.0, -0.4], [-0.4, 0.0],
     [0.25, -0.4], [-0.4, 0.25], [0.3, 0.3], [1.0, -0.4], [-0.4, 1.0], [2.0, 0.0]],
    [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [2.0, 0.0], [1.0, 2.0], [0.0, 2.0],
     [2.0, 2.0], [0.3, -0.2], [1.0, 1.0], [-0.3, 0.3], [3.0, 1.0], [-0.4, -0.4]],
    [[0.0, 0.0], [0.0, 1.0], [2.0, 0.0], [1.0, 0.0], [0.0, 4.0], [3.0, 0.0],
     [0.0, 2.0], [-0.4, 0.0], [2.0, 2.0], [0.0, -0.4], [1.0, 1.0], [4.0, 4.0]],
];

/// The texels that share a pair of endpoints.
pub struct Subset<'a, S: Simd, const C: usize> {
    colors: &'a [Color<S, C>; 16],
    /// What each channel's error counts for.
    pub weights: Color<S, C>,
    index_bits: u32,
    anchor: S::u32s,
    /// The highest index for each member, and 0 for the other texels.
    members: Indices<S>,
    /// 1 for each member, and 0 for the other texels.
    shares: [S::f32s; 16],
    /// The highest index that each texel may take.
    ceilings: [S::f32s; 16],
    /// How far each texel is from the mean along the principal axis.
    places: [S::f32s; 16],
    /// The least and the greatest place of a member.
    extent: [S::f32s; 2],
    /// How many members there are.
    pub count: S::f32s,
    sum: Color<S, C>,
}

/// A line's endpoints and the indices that go with them.
#[derive(Clone, Copy)]
pub struct Line<S: Simd, const C: usize> {
    /// The colours at the first and the last index.
    pub ends: [Color<S, C>; 2],
    /// An index for each member, and 0 for the other texels.
    pub indices: Indices<S>,
    /// The weighted squared error of the members.
    pub error: S::f32s,
}

impl<S: Simd, const C: usize> Line<S, C> {
    /// A line that any other beats.
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let indices = Indices([S::u32s::splat(simd, 0); 2]);
        Self { ends: [[splat(simd, 0.0); C]; 2], indices, error: splat(simd, f32::MAX) }
    }

    /// Becomes `other` in the lanes where that has less error.
    #[inline(always)]
    pub fn improve(&mut self, other: &Self) {
        let better = other.error.simd_lt(self.error);
        self.ends = each!(end in 2 => each!(c in C => better.select(other.ends[end][c], self.ends[end][c])));
        self.indices = other.indices.or_else(better, self.indices);
        self.error = self.error.min(other.error);
    }
}

impl<'a, S: Simd, const C: usize> Subset<'a, S, C> {
    /// Finds the principal axis of `subset`, a word as in [`super::shapes`]. A channel's error counts
    /// for the square of its scale, which is 0.5, 1 or 1.5. The line runs against `downhill`.
    #[inline(always)]
    pub fn new(
        colors: &'a [Color<S, C>; 16],
        scales: &Color<S, C>,
        subset: S::u32s,
        index_bits: u32,
        downhill: &Color<S, C>,
    ) -> Self {
        let simd = subset.token();
        let (zero, no_bits) = (splat(simd, 0.0), S::u32s::splat(simd, 0));
        let top = (1 << index_bits) - 1;
        let mut this = Self {
            colors,
            weights: each!(c in C => scales[c] * scales[c]),
            index_bits,
            anchor: subset >> 16,
            members: Indices([no_bits; 2]),
            shares: [zero; 16],
            ceilings: [zero; 16],
            places: [zero; 16],
            extent: [splat(simd, f32::MAX), splat(simd, f32::MIN)],
            count: zero,
            sum: [zero; C],
        };
        let mut moments = Moments::<S, C>::new(simd);
        for (half, members) in this.members.0.iter_mut().enumerate() {
            for texel in (8 * half..8 * half + 8).rev() {
                let member = subset >> texel as u32 & 1;
                this.shares[texel] = to_float::<S>(member);
                this.ceilings[texel] = this.shares[texel] * top as f32;
                *members = *members << index_bits | member;
                moments.add(&colors[texel], this.shares[texel]);
            }
            *members = (*members << index_bits) - *members;
        }
        (this.count, this.sum) = (moments.count, moments.sum);
        let mut axis = [splat(simd, 1.0); C];
        if C > 1 {
            let plain = moments.covariance();
            let scaled = each!(i in C => each!(j in C => plain[i][j] * (scales[i] * scales[j])));
            axis = principal_axis::<S, C>(&scaled, 1);
        }
        let length = splat(simd, 256.0);
        let length = dot::<S, C>(&axis, downhill).simd_gt(0.0).select(-length, length);
        let axis = each!(c in C => (axis[c] * scales[c] * length).round_ties_even());
        // Measured from the mean, a place of 0 is within the extent: the other texels can take that.
        let origin = -dot::<S, C>(&moments.mean(), &axis).round_ties_even();
        for (texel, color) in colors.iter().enumerate() {
            let place = add_whole_dot::<S, C>(origin, color, &axis) * this.shares[texel];
            this.extent = [this.extent[0].min(place), this.extent[1].max(place)];
            this.places[texel] = place;
        }
        this
    }

    /// Keeps the texels whose bits are set at index 0.
    #[inline(always)]
    pub fn hold_at_start(&mut self, texels: S::u32s) {
        for (texel, ceiling) in self.ceilings.iter_mut().enumerate() {
            *ceiling = (texels & (1 << texel)).simd_eq(0).select(*ceiling, splat(texels.token(), 0.0));
        }
    }

    /// Runs the line so that the anchor is in its first half, and keeps it there: for formats in which
    /// the endpoints cannot be swapped afterwards.
    #[inline(always)]
    pub fn lead_with_anchor(&mut self) {
        let simd = self.count.token();
        let (mut place, half) = (splat(simd, 0.0), splat(simd, (self.top() - 1.0) / 2.0));
        for texel in 0..16 {
            let is_anchor = self.anchor.simd_eq(texel as u32);
            place = is_anchor.select(self.places[texel], place);
            self.ceilings[texel] = is_anchor.select(half, self.ceilings[texel]);
        }
        let [least, most] = self.extent;
        let reverse = (place + place).simd_gt(least + most);
        self.extent = [reverse.select(-most, least), reverse.select(-least, most)];
        let sign = reverse.select(splat(simd, -1.0), splat(simd, 1.0));
        for place in &mut self.places {
            *place *= sign;
        }
    }

    #[inline(always)]
    fn top(&self) -> f32 {
        ((1 << self.index_bits) - 1) as f32
    }

    /// The index nearest to `place`, and the sixty-fourths of the way at which decoders put it.
    #[inline(always)]
    fn snap(&self, texel: usize, place: S::f32s) -> (S::f32s, S::f32s) {
        let index = place.max(0.0).min(self.ceilings[texel]).round_ties_even();
        // The step has few enough bits for the product to be exact.
        let step = (64.0 * 256.0 / self.top()) as u32 as f32 / 256.0;
        (index, index.mul_add(step, ROUNDER) - ROUNDER)
    }

    /// The margins of the `count` best guesses: 12 at most.
    #[inline(always)]
    pub fn margins(&self, count: usize) -> &'static [Margins] {
        &MARGINS[self.index_bits as usize - 2][..count]
    }

    /// Spaces the indices evenly along the principal axis.
    #[inline(always)]
    pub fn guess(&self, margins: Margins) -> LeastSquares<S, C> {
        let simd = self.count.token();
        let length = self.extent[1] - self.extent[0];
        let scale = splat(simd, self.top() - margins[0] - margins[1]) / length.max(16.0);
        // One colour is best met between the endpoints, where there are more values to hit.
        let start = length.simd_lt(16.0).select(splat(simd, 1.0), splat(simd, margins[0]));
        let offset = start - self.extent[0] * scale;
        let mut sums = LeastSquares::new(simd);
        for texel in 0..16 {
            sums.add(&self.colors[texel], self.snap(texel, self.places[texel] * scale + offset).1);
        }
        sums
    }

    /// The unrounded endpoints that best suit the indices behind `sums`.
    #[inline(always)]
    pub fn solve(&self, sums: &LeastSquares<S, C>) -> [Color<S, C>; 2] {
        sums.solve(self.count, &self.sum, 64.0)
    }

    /// Gives each member its index between `ends`, and measures the error as a BC7 decoder rounds it.
    #[inline(always)]
    pub fn assign(&self, ends: [Color<S, C>; 2]) -> Line<S, C> {
        let simd = self.count.token();
        let zero = splat(simd, 0.0);
        let span = each!(c in C => ends[1][c] - ends[0][c]);
        let axis = each!(c in C => span[c] * self.weights[c]);
        let scale = splat(simd, self.top()) / add_whole_dot::<S, C>(zero, &span, &axis).max(0.25);
        let origin = -add_whole_dot::<S, C>(zero, &ends[0], &axis);
        // The addition makes halves round up.
        let slope = each!(c in C => span[c] * (1.0 / 64.0) + 1.0 / 8192.0);
        let start = each!(c in C => ends[0][c] + ROUNDER);
        let mut errors = [zero; C];
        let mut indices = [S::u32s::splat(simd, 0); 2];
        for (half, indices) in indices.iter_mut().enumerate() {
            for texel in (8 * half..8 * half + 8).rev() {
                let color = &self.colors[texel];
                let (index, weight) = self.snap(texel, add_whole_dot::<S, C>(origin, color, &axis) * scale);
                *indices = *indices << self.index_bits | to_word::<S>(index);
                for c in 0..C {
                    let miss = weight.mul_add(slope[c], start[c] - color[c]) - ROUNDER;
                    errors[c] = miss.mul_add(miss * self.shares[texel], errors[c]);
                }
            }
        }
        Line { ends, indices: Indices(indices), error: dot::<S, C>(&errors, &self.weights) }
    }

    /// Reverses `line` in the lanes where the anchor's index has its top bit set, and says which.
    #[inline(always)]
    pub fn orient(&self, line: &mut Line<S, C>) -> S::mask32s {
        let Line { ends, indices: Indices(halves), .. } = *line;
        let half = self.anchor.simd_lt(8).select(halves[0], halves[1]);
        let reverse = (half >> ((self.anchor & 7) * self.index_bits + (self.index_bits - 1)) & 1).simd_eq(1);
        line.ends = each!(end in 2 => each!(c in C => reverse.select(ends[1 - end][c], ends[end][c])));
        line.indices = Indices(each!(i in 2 => halves[i] ^ self.members.0[i])).or_else(reverse, line.indices);
        reverse
    }
}

/// How a subset's error grows as its endpoints leave their ideal values.
#[derive(Clone, Copy)]
pub struct Stiffness<S: Simd> {
    /// How far the second endpoint should give way for each unit that the first is moved.
    pub give: S::f32s,
    /// The cost of a squared unit of the first endpoint, once the second has given way, and of the second.
    pub costs: [S::f32s; 2],
}

impl<S: Simd> Stiffness<S> {
    /// Of `count` texels with the indices behind `sums`.
    #[inline(always)]
    pub fn of<const C: usize>(sums: &LeastSquares<S, C>, count: S::f32s) -> Self {
        let cross = sums.indices * 64.0 - sums.squares;
        let first = count * 4096.0 - sums.indices * 64.0 - cross;
        let give = cross / sums.squares.max(1.0);
        Self { give, costs: [first - cross * give, sums.squares] }
    }
}

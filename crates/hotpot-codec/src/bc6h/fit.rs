//! Encodes a batch of blocks whose shapes are chosen.

use fearless_simd::prelude::*;

use super::frame::Frame;
use super::modes::{HALVED_MODES, Mode, WHOLE_MODES};
use crate::bptc::indices::Indices;
use crate::bptc::shapes;
use crate::bptc::subset::{Stiffness, Subset};
use crate::lanes::fit::{Color, LeastSquares};
use crate::lanes::{Bits, each, round_within, splat, to_word};

/// Each lane's block with `N` subsets, before it is packed.
#[derive(Clone, Copy)]
pub struct Encoding<S: Simd, const N: usize> {
    /// The place of the mode among those with `N` subsets.
    mode: S::u32s,
    shape: S::u32s,
    codes: [[Color<S, 3>; 2]; N],
    indices: Indices<S>,
    /// The squared error, in the frame's units.
    pub error: S::f32s,
}

/// What each lane's mode can store.
struct Precision<S: Simd> {
    /// Levels from one code to the next.
    step: S::f32s,
    /// The inverse of that.
    per_level: S::f32s,
    /// See [`Mode::reach`].
    reach: Color<S, 3>,
}

/// The lowest and highest code allowed in each channel.
type Bounds<S> = [Color<S, 3>; 2];

impl<S: Simd> Precision<S> {
    /// The mode that loses least on these ideal endpoints, given as levels: fine ones cannot reach far.
    #[inline(always)]
    fn choose(modes: &[Mode], ends: &[Color<S, 3>]) -> (S::u32s, Self) {
        let simd = ends[0][0].token();
        let mut needed = [splat(simd, 0.0); 3];
        for end in &ends[1..] {
            needed = each!(c in 3 => needed[c].max((end[c] - ends[0][c]).abs()));
        }
        let (mut chosen, mut least) = (S::u32s::splat(simd, 0), splat(simd, f32::MAX));
        let (mut steps, mut reach) = (least, needed);
        for (place, mode) in modes.iter().enumerate() {
            let step = (0x10000 >> mode.bits) as f32;
            let mut cost = splat(simd, step * step * 1.5);
            for (c, &needed) in needed.iter().enumerate() {
                let short = (needed - (mode.reach(c) - 0.5) * step).max(0.0);
                cost += short * short;
            }
            let better = cost.simd_lt(least);
            least = least.min(cost);
            chosen = better.select(S::u32s::splat(simd, place as u32), chosen);
            steps = better.select(splat(simd, step), steps);
            reach = each!(c in 3 => better.select(splat(simd, mode.reach(c)), reach[c]));
        }
        (chosen, Self { step: steps, per_level: steps.recip(), reach })
    }

    /// The code within `bounds` that is nearest to a channel's value, and that code's own value.
    #[inline(always)]
    fn nearest(&self, frame: &Frame<S>, value: S::f32s, c: usize, bounds: &Bounds<S>) -> [S::f32s; 2] {
        let simd = value.token();
        let top = self.per_level * 65536.0 - 1.0;
        let code = (frame.to_level(value, c) * self.per_level).floor();
        let code = code.max(bounds[0][c]).min(bounds[1][c]).max(0.0).min(top);
        // A code stands for the middle of its step, but the first and last for the ends of the range.
        let level =
            code.simd_eq(top).select(splat(simd, 65535.0), ((code + code.min(0.5)) * self.step).floor());
        [code, frame.to_value(level, c)]
    }

    /// The codes that can be stored beside this first endpoint.
    #[inline(always)]
    fn around(&self, first: &Color<S, 3>) -> Bounds<S> {
        [each!(c in 3 => first[c] - self.reach[c]), each!(c in 3 => first[c] + self.reach[c] - 1.0)]
    }
}

impl<S: Simd, const N: usize> Encoding<S, N> {
    const MODES: &[Mode] = if N == 1 { WHOLE_MODES } else { HALVED_MODES };
    const INDEX_BITS: u32 = if N == 1 { 4 } else { 3 };

    /// The best from this many guesses at each line.
    #[inline(always)]
    pub fn fit(frame: &Frame<S>, shape: S::u32s, guesses: usize) -> Self {
        let simd = shape.token();
        let (zero, no_indices) = (splat(simd, 0.0), Indices([S::u32s::splat(simd, 0); 2]));
        let words = shapes::subsets(simd, N, shape);
        let (even, level) = ([splat(simd, 1.0); 3], [zero; 3]);
        let mut first = Subset::new(&frame.colors, &even, words[0], Self::INDEX_BITS, &level);
        let mut second = None;
        let second = if N == 1 {
            None
        } else {
            Some(second.insert(Subset::new(&frame.colors, &even, words[1], Self::INDEX_BITS, &level)))
        };
        let mut subsets = [Some(&mut first), second];

        let mut sums = [LeastSquares::new(simd); N];
        let mut ideal = [[[zero; 3]; 2]; N];
        for (index, subset) in subsets.iter_mut().flatten().enumerate().take(N) {
            subset.lead_with_anchor();
            sums[index] = subset.guess(subset.margins(1)[0]);
            let ends = subset.solve(&sums[index]);
            ideal[index] = each!(end in 2 => each!(c in 3 => frame.to_level(ends[end][c], c)));
        }
        let (mode, precision) = Precision::<S>::choose(Self::MODES, ideal.as_flattened());

        // The first endpoint is free, and binds the others.
        let mut bounds = [[zero; 3], [splat(simd, f32::MAX); 3]];
        let mut this = Self { mode, shape, codes: ideal, indices: no_indices, error: zero };
        for (index, subset) in subsets.iter().flatten().enumerate().take(N) {
            let (mut indices, mut least) = (no_indices, splat(simd, f32::MAX));
            for (guess, &margins) in subset.margins(guesses).iter().enumerate() {
                let sums = if guess == 0 { sums[index] } else { subset.guess(margins) };
                let ends = subset.solve(&sums);
                let give = Stiffness::of(&sums, subset.count).give;
                let start = each!(c in 3 => precision.nearest(frame, ends[0][c], c, &bounds));
                let bounds =
                    if index == 0 { precision.around(&each!(c in 3 => start[c][0])) } else { bounds };
                let end = each!(c in 3 => {
                    precision.nearest(frame, ends[1][c] - (start[c][1] - ends[0][c]) * give, c, &bounds)
                });
                let both = [start, end];
                let line = subset
                    .assign(each!(end in 2 => each!(c in 3 => round_within::<S>(both[end][c][1], 1023.0))));
                let better = line.error.simd_lt(least);
                least = least.min(line.error);
                indices = line.indices.or_else(better, indices);
                this.codes[index] = each!(end in 2 => each!(c in 3 => better.select(both[end][c][0], this.codes[index][end][c])));
            }
            this.indices.join(indices);
            this.error += least;
            bounds = precision.around(&this.codes[0][0]);
        }
        this
    }

    /// Becomes `other` in the lanes where that has less error.
    #[inline(always)]
    pub fn improve(&mut self, other: &Self) {
        let better = other.error.simd_lt(self.error);
        *self = Self {
            mode: better.select(other.mode, self.mode),
            shape: better.select(other.shape, self.shape),
            codes: each!(i in N => each!(end in 2 => each!(c in 3 => {
                better.select(other.codes[i][end][c], self.codes[i][end][c])
            }))),
            indices: other.indices.or_else(better, self.indices),
            error: self.error.min(other.error),
        };
    }

    /// Packs the blocks of the lanes in `wanted` into `words`.
    #[inline(always)]
    pub fn pack(&self, wanted: S::mask32s, words: &mut [S::u32s; 4]) {
        let simd = self.shape.token();
        // All the modes of a kind end alike.
        let mut tail = Bits::new(simd);
        tail.skip(if N == 1 { 65 } else { 77 });
        tail.put(self.shape, if N == 1 { 0 } else { 5 });
        self.indices.write(Self::INDEX_BITS, &shapes::subsets(simd, N, self.shape)[..N], &mut tail);
        let codes = each!(i in N => each!(end in 2 => each!(c in 3 => to_word::<S>(self.codes[i][end][c]))));
        for (place, mode) in Self::MODES.iter().enumerate() {
            let lanes = wanted & self.mode.simd_eq(place as u32);
            if lanes.any_true() {
                let mut head = Bits::new(simd);
                mode.write(codes.as_flattened(), &mut head);
                *words = each!(i in 4 => lanes.select(head.words[i] | tail.words[i], words[i]));
            }
        }
    }
}

//! The thorough encoder for ETC1's modes. For both cuts and both precisions it walks each half's base
//! colour along the grey axis, then polishes the winner with clamping counted.

use fearless_simd::prelude::*;

use super::block::{Batch, Block, NEVER, Palette};
use super::halves::{self, Colors, Halves, Weights};
use super::pairs::{self, Pair, sum, transposed};
use super::side::{Side, palette};
use crate::lanes::{each, round_within, splat, to_word};

/// The most steps in a walk, with room for one more candidate.
const MAX_CANDIDATES: usize = 32;

#[derive(Clone, Copy)]
pub struct Plan {
    /// Steps each way along the grey axis, with five-bit and with four-bit colours.
    pub steps: [usize; 2],
    /// How far they go in all, as a multiple of the texels' mean distance from their mean.
    pub reach: f32,
    /// How many of the largest tables to try in ways that rely on clamping.
    pub clamping_tables: usize,
    /// Rounds of small moves.
    pub polish: usize,
    /// Whether to polish the best of each cut and precision, and not only the best of all.
    pub polish_each: bool,
}

/// A half's [word](halves::words) and its score.
#[derive(Clone, Copy)]
struct Candidate<S: Simd> {
    word: S::u32s,
    score: S::f32s,
}

/// A whole block but for its selectors.
#[derive(Clone, Copy)]
struct Choice<S: Simd> {
    flip: S::mask32s,
    differential: S::mask32s,
    words: [S::u32s; 2],
    score: S::f32s,
}

/// Both halves of one cut, ready to walk.
struct Cut<S: Simd> {
    halves: Halves<S>,
    /// In eighths.
    means: Colors<S>,
    /// The mean distance of each half's texels from its mean, along the grey axis.
    spreads: [S::f32s; 2],
}

impl<S: Simd> Cut<S> {
    #[inline(always)]
    fn new(batch: &Batch<S>, weights: Weights<S>, sides: &[Side<S>; 2]) -> Self {
        let [first, second] = sides;
        // A half that is all holes follows the other.
        let means = each!(h in 2 => {
            let (own, other) = (&sides[h], &sides[1 - h]);
            let empty = own.count.simd_eq(0.0);
            let scale = empty.select(other.count, own.count).max(1.0);
            each!(c in 3 => (empty.select(other.sum[c], own.sum[c]) * 8.0 / scale).round_ties_even())
        });
        let spreads = each!(h in 2 => {
            let (side, middle) = (&sides[h], batch.luma(&means[h]) * 0.125);
            sum(each!(i in 8 => (side.lumas[i] - middle).abs() * side.present[i])) / (side.count.max(1.0) * batch.total_weight)
        });
        let halves = Halves {
            weights,
            lumas: each!(i in 8 => pairs::from_floats::<S>(first.lumas[i], second.lumas[i]) << 1),
            present: each!(i in 8 => -pairs::from_floats::<S>(first.present[i], second.present[i])),
            opaque: (!batch.holes).to_vector().bitcast(),
            count: pairs::from_floats::<S>(first.count, second.count),
            sum: each!(c in 3 => pairs::from_floats::<S>(first.sum[c], second.sum[c])),
        };
        Self { halves, means: each!(c in 3 => pairs::from_floats::<S>(means[0][c], means[1][c])), spreads }
    }

    /// Scores base colours along the grey axis through each mean. The first two always fit together.
    #[inline(always)]
    fn walk(&self, simd: S, differential: bool, reach: f32, out: &mut [[Candidate<S>; 2]]) {
        let top = if differential { 31 } else { 15 };
        // The channels round at different points, so 0.4 of a level (100 in 256) can give a new colour.
        let scale = reach * f32::from(top) / (out.len() / 2).max(1) as f32;
        let [first, second] = each!(h in 2 => (self.spreads[h] * scale).max(100.0));
        let step = pairs::from_floats::<S>(first, second);
        for (index, candidates) in (0i16..).zip(out) {
            let shift = step * if index % 2 == 0 { index / 2 } else { -1 - index / 2 };
            let codes = halves::quantize::<S>(&self.means, differential, shift);
            let mut codes = each!(c in 3 => codes[c].max(0).min(top));
            if differential && index == 0 {
                codes = halves::within_reach(simd, &codes);
            }
            let base = halves::expand::<S>(&codes, differential);
            let best = self.halves.best_tables::<3>(simd, &base);
            let mut scores = each!(h in 2 => best[h] >> 3);
            let [a, b] = self.halves.flat_factors(&base);
            let zero = Pair::<S>::splat(simd, 0);
            for ([a0, a1], [b0, b1]) in [([a[0], a[1]], [b[0], b[1]]), ([a[2], zero], [b[2], zero])] {
                let (a, b) = (transposed::<S>(a0, a1), transposed::<S>(b0, b1));
                scores = each!(h in 2 => scores[h] + a[h].pairwise_dot_product(b[h]));
            }
            let words = halves::words::<S>(&codes, best);
            *candidates = each!(h in 2 => Candidate { word: words[h], score: scores[h].to_float() });
        }
    }
}

/// Where two words are near enough for the differential mode.
#[inline(always)]
fn within_reach<S: Simd>(first: S::u32s, second: S::u32s) -> S::mask32s {
    // Adding 36 brings the deltas from -4 to 3, and no others, to the bytes from 32 to 39.
    ((second - (first - 0x24_2424)) & 0xF8_F8F8).simd_eq(0x20_2020)
}

/// The best first and second half that can share a block, and their score.
#[inline(always)]
fn best_pair<S: Simd>(
    simd: S,
    candidates: &[[Candidate<S>; 2]],
    differential: bool,
) -> ([S::u32s; 2], S::f32s) {
    let mut best = candidates[0];
    if !differential {
        for pair in candidates {
            best = each!(h in 2 => Candidate {
                word: pair[h].score.simd_lt(best[h].score).select(pair[h].word, best[h].word),
                score: pair[h].score.min(best[h].score),
            });
        }
        return ([best[0].word, best[1].word], best[0].score + best[1].score);
    }
    // Scores are whole, so they can carry the candidate's number in their lowest bits.
    let mut keys = [S::i32s::splat(simd, 0); MAX_CANDIDATES];
    for ((key, [_, second]), number) in keys.iter_mut().zip(candidates).zip(0..) {
        *key = second.score.to_int::<S::i32s>() << 5 | number;
    }
    let never = S::i32s::splat(simd, 1 << 30);
    let (mut least, mut words) = (never, [best[0].word; 2]);
    for [first, _] in candidates {
        let mut partner = never;
        for ([_, second], &key) in candidates.iter().zip(&keys) {
            partner = partner.min(within_reach::<S>(first.word, second.word).select(key, never));
        }
        let key = partner + (first.score.to_int::<S::i32s>() << 5);
        words[0] = key.simd_lt(least).select(first.word, words[0]);
        least = least.min(key);
    }
    for ([_, second], number) in candidates.iter().zip(0..) {
        words[1] = (least & 31).simd_eq(number).select(second.word, words[1]);
    }
    (words, (least >> 5).to_float())
}

/// Changes to red, green, blue and the table. The first only makes the score exact.
const MOVES: [[i8; 4]; 15] = [
    [0, 0, 0, 0],
    [0, 0, 0, 1],
    [1, 1, 1, 1],
    [-1, -1, -1, 1],
    [0, 0, 0, -1],
    [1, 1, 1, -1],
    [-1, -1, -1, -1],
    [1, 1, 1, 0],
    [-1, -1, -1, 0],
    [1, 0, 0, 0],
    [-1, 0, 0, 0],
    [0, 1, 0, 0],
    [0, -1, 0, 0],
    [0, 0, 1, 0],
    [0, 0, -1, 0],
];

impl<S: Simd> Choice<S> {
    #[inline(always)]
    fn keep(&mut self, other: &Self) {
        let better = other.score.simd_lt(self.score);
        *self = Self {
            flip: better.select(other.flip, self.flip),
            differential: better.select(other.differential, self.differential),
            words: each!(h in 2 => better.select(other.words[h], self.words[h])),
            score: other.score.min(self.score),
        };
    }

    /// Tries each move on each half in turn, keeping those that help.
    #[inline(always)]
    fn polish(&mut self, batch: &Batch<S>, rounds: usize) {
        let simd = batch.simd;
        let mut scores = [splat(simd, NEVER); 2];
        let top: S::i8s = self
            .differential
            .select(S::u32s::splat(simd, 0x071F_1F1F), S::u32s::splat(simd, 0x070F_0F0F))
            .bitcast();
        for turn in 0..2 * rounds.max(1) {
            let h = turn % 2;
            let side = Side::new(batch, self.flip, h);
            for change in &MOVES[..if rounds == 0 { 1 } else { MOVES.len() }] {
                let change: S::i8s =
                    S::u32s::splat(simd, u32::from_le_bytes(change.map(i8::cast_unsigned))).bitcast();
                let mut words = self.words;
                words[h] = (words[h].bitcast::<S::i8s>() + change).max(0).min(top).bitcast();
                let score = side.score(batch, self.differential, words[h]);
                let better =
                    score.simd_lt(scores[h]) & (within_reach::<S>(words[0], words[1]) | !self.differential);
                self.words[h] = better.select(words[h], self.words[h]);
                scores[h] = better.select(score, scores[h]);
            }
        }
        self.score = scores[0] + scores[1];
    }
}

#[inline(always)]
pub fn encode<S: Simd>(batch: &Batch<S>, weights: Weights<S>, plan: &Plan) -> Block<S> {
    let simd = batch.simd;
    let blank = Candidate::<S> { word: S::u32s::splat(simd, 0), score: splat(simd, NEVER) };
    let mut candidates = [[blank; 2]; MAX_CANDIDATES];
    let mut best =
        Choice { flip: batch.holes, differential: batch.holes, words: [blank.word; 2], score: blank.score };
    let mut unpolished = best;
    let modes = if batch.punch_through { &[true][..] } else { &[true, false] };
    for cut_number in 0..2 {
        let flip = S::mask32s::splat(simd, cut_number == 1);
        let sides = each!(h in 2 => Side::new(batch, flip, h));
        let cut = Cut::new(batch, weights, &sides);
        let mut guesses = [None; 2];
        for (guess, side) in guesses.iter_mut().zip(&sides) {
            let saturates = side.saturates();
            if plan.clamping_tables > 0 && saturates.any_true() {
                *guess = Some((saturates, side.clamping_guess(batch, plan.clamping_tables)));
            }
        }

        for (mode_number, &is_differential) in modes.iter().enumerate() {
            let differential = S::mask32s::splat(simd, is_differential);
            let count = 2 * plan.steps[mode_number] + 1;
            cut.walk(simd, is_differential, plan.reach, &mut candidates[..count]);
            candidates[count] = candidates[0];
            for ((candidate, guess), side) in candidates[count].iter_mut().zip(&guesses).zip(&sides) {
                let Some((saturates, (base, table))) = guess else { continue };
                let top = if is_differential { 31.0 } else { 15.0 };
                let [r, g, b] =
                    each!(c in 3 => to_word::<S>(round_within::<S>(base[c] * (top / 255.0), top)));
                let word = r | g << 8 | b << 16 | to_word::<S>(*table) << 24;
                candidate.score = saturates.select(side.score(batch, differential, word), candidate.score);
                candidate.word = saturates.select(word, candidate.word);
            }
            let (words, score) = best_pair(simd, &candidates[..=count], is_differential);
            unpolished.keep(&Choice { flip, differential, words, score });
            if plan.polish_each || (cut_number, mode_number) == (1, modes.len() - 1) {
                unpolished.polish(batch, plan.polish);
                best.keep(&unpolished);
                unpolished.score = blank.score;
            }
        }
    }

    let [first, second] = each!(h in 2 => palette(batch, best.differential, best.words[h]));
    let (top_right, bottom_left) =
        (Palette::select(best.flip, &first, &second), Palette::select(best.flip, &second, &first));
    Block {
        score: best.score,
        high: halves::pack::<S>(best.flip, best.differential, best.words),
        low: batch.selectors([&first, &top_right, &bottom_left, &second]),
    }
}

//! The `fast` encoder for opaque colour. It cuts each block where its halves differ most and gives each
//! half its mean colour. For ETC2 it also fits a plane, and leaves the worst blocks to the search.

use fearless_simd::prelude::*;

use super::block::{Block, selector_bit};
use super::halves::{self, Colors, Halves, Weights};
use super::pairs::{self, Pair, swapped, transposed};
use super::planar::Plane;
use crate::lanes::{BlockEncoder, each, splat};

/// What is written in place of a block that the search should encode.
pub const LEFT_OVER: [u8; 8] = [0; 8];

/// The mean squared error over which an ETC2 block is left over. Mostly these have two hues.
const MOST_ERROR: f32 = 400.0;

/// The texels in the top left and in the top right.
const LEFT: [usize; 4] = [0, 1, 4, 5];
const RIGHT: [usize; 4] = [2, 3, 6, 7];

pub struct Quick {
    pub weights: [f32; 3],
    pub etc2: bool,
}

/// Each texel of the top two rows, paired with the one opposite it through the block's middle.
type Texels<S> = [Colors<S>; 8];

#[inline(always)]
fn dot<S: Simd>(a: &Colors<S>, b: &Colors<S>) -> S::i32s {
    let [r, g, b] = each!(c in 3 => a[c].pairwise_dot_product(b[c]));
    r + g + b
}

#[inline(always)]
fn halves_block<S: Simd>(simd: S, texels: &Texels<S>, weights: Weights<S>) -> Block<S> {
    let [left, right] = each!(side in 2 => each!(c in 3 => {
        let [i, j, k, l] = [LEFT, RIGHT][side];
        (texels[i][c] + texels[j][c]) + (texels[k][c] + texels[l][c])
    }));
    // |top - bottom|² - |left - right|² is a multiple of the dot product of the diagonals' differences.
    // Modifiers can make up for most of a difference in luma, so that counts for less.
    let right_swapped = each!(c in 3 => swapped::<S>(right[c]));
    let falling = each!(c in 3 => left[c] - swapped::<S>(left[c]));
    let rising = each!(c in 3 => right[c] - right_swapped[c]);
    let in_all: S::f32s = dot::<S>(&falling, &each!(c in 3 => rising[c] * weights.channels[c])).to_float();
    let in_luma: S::f32s = weights.luma(&falling).pairwise_dot_product(weights.luma(&rising)).to_float();
    let flip = in_all.simd_gt(in_luma * (0.9 / f32::from(4 * weights.total)));

    let lumas = each!(i in 8 => weights.luma(&texels[i]));
    let ones = Pair::<S>::splat(simd, -1);
    let halves = Halves {
        weights,
        lumas: each!(i in 8 => match i {
            0..4 => lumas[LEFT[i]],
            _ => pairs::select::<S>(flip, lumas[RIGHT[i - 4]], swapped::<S>(lumas[RIGHT[i - 4]])),
        }),
        present: [ones; 8],
        opaque: ones,
        count: Pair::<S>::splat(simd, 8),
        sum: each!(c in 3 => left[c] + pairs::select::<S>(flip, right[c], right_swapped[c])),
    };
    let zero = Pair::<S>::splat(simd, 0);
    let fine = halves::within_reach(simd, &halves::quantize::<S>(&halves.sum, true, zero));
    let coarse = halves::quantize::<S>(&halves.sum, false, zero);
    let bases = [halves::expand::<S>(&fine, true), halves::expand::<S>(&coarse, false)];
    let [fine_score, coarse_score] = each!(k in 2 => {
        let [a, b] = halves.flat_factors(&bases[k]);
        dot::<S>(&a, &b)
    });
    // Mid-grey with the largest table clamps to exactly black and white, which the scores cannot see.
    let greys = pairs::sum(each!(i in 8 => lumas[i].min(-lumas[i] + 510 * weights.total)));
    let two_tone = greys.bitcast::<S::u32s>().simd_eq(0);
    let differential = fine_score.simd_le(coarse_score) & !two_tone;
    let [codes, base] = each!(k in 2 => each!(c in 3 => {
        let (fine, coarse, grey) = [(fine[c], coarse[c], 8), (bases[0][c], bases[1][c], 0x88)][k];
        pairs::select::<S>(differential, fine, pairs::select::<S>(two_tone, zero + grey, coarse))
    }));
    let best = halves.best_tables::<2>(simd, &base);
    let best = each!(h in 2 => two_tone.select(S::i32s::splat(simd, i32::MIN + 7), best[h]));

    // A tie goes towards the nearer end of the range, where clamping keeps black and white exact.
    let luma = weights.luma(&base);
    let middle = luma - luma.simd_lt(255 * weights.total).to_vector();
    let [small, large] =
        halves::modifiers(simd, transposed::<S>(best[0].bitcast(), best[1].bitcast())[0] & 7);
    let thresholds = [middle, (small + large) * weights.total];
    let right_thresholds =
        each!(k in 2 => pairs::select::<S>(flip, thresholds[k], swapped::<S>(thresholds[k])));
    let (mut negative, mut far) = (zero, zero);
    for (side, [middle, midpoint]) in [(LEFT, thresholds), (RIGHT, right_thresholds)] {
        for i in side {
            let bits = pairs::constant(simd, selector_bit(i) as i16, selector_bit(15 - i) as i16);
            let offset = lumas[i] - middle;
            negative |= (offset >> 15) & bits;
            far |= offset.abs().simd_gt(midpoint).to_vector() & bits;
        }
    }
    let [top, bottom] = transposed::<S>(far, negative);
    Block {
        score: (fine_score.min(coarse_score) + (best[0] >> 3) + (best[1] >> 3)).to_float(),
        high: halves::pack::<S>(flip, differential, halves::words::<S>(&codes, best)),
        low: (top | bottom).bitcast(),
    }
}

#[inline(always)]
fn planar_block<S: Simd>(simd: S, texels: &Texels<S>, weights: [f32; 3]) -> Block<S> {
    let mut score = splat(simd, 0.0);
    let codes = each!(c in 3 => {
        let values = each!(i in 8 => texels[i][c]);
        let columns = each!(x in 4 => values[x] + values[x + 4]);
        let (all, top) = ((columns[0] + columns[1]) + (columns[2] + columns[3]), (values[0] + values[1]) + (values[2] + values[3]));
        let across = (columns[3] - columns[0]) * 3 + (columns[2] - columns[1]);
        let plane = Plane::<S> {
            sum: all.pairwise_dot_product(pairs::constant(simd, 1, 1)).to_float(),
            across: across.pairwise_dot_product(pairs::constant(simd, 1, -1)).to_float(),
            down: (all + top + top).pairwise_dot_product(pairs::constant(simd, -1, 1)).to_float(),
        };
        let codes = plane.codes(c, [0.0; 3]);
        score += plane.unrounded_score(simd, c, &codes) * weights[c];
        codes
    });
    super::planar::pack(&codes, score)
}

impl BlockEncoder<2> for Quick {
    #[inline(always)]
    fn encode<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; 2] {
        let weights = Weights::new(simd, self.weights);
        let texels: Texels<S> = each!(i in 8 => {
            let [red_green, blue] = transposed::<S>(texels[i].bitcast(), texels[15 - i].bitcast());
            [red_green & 0xFF, (red_green.bitcast::<S::u16s>() >> 8).bitcast(), blue & 0xFF]
        });
        let mut block = halves_block(simd, &texels, weights);
        if self.etc2 {
            block.keep(planar_block(simd, &texels, self.weights));
            let mut error = block.score;
            for (c, weight) in self.weights.into_iter().enumerate() {
                let squares = pairs::sum(each!(i in 8 => texels[i][c].pairwise_dot_product(texels[i][c])));
                error += squares.to_float::<S::f32s>() * weight;
            }
            let (zero, most) = (S::u32s::splat(simd, 0), MOST_ERROR * f32::from(16 * weights.total));
            let left_over = error.simd_gt(most);
            (block.high, block.low) = (left_over.select(zero, block.high), left_over.select(zero, block.low));
        }
        [block.high.swap_bytes(), block.low.swap_bytes()]
    }
}

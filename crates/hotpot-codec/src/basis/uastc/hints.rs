//! The hints from which a transcoder makes ETC blocks with no search of its own.

use fearless_simd::prelude::*;

use super::modes::{Channels, Mode};
use crate::etc::block::{NEVER, QUADRANTS, Rgb, expand, expansion};
use crate::etc::eac::modifier;
use crate::etc::halves::{LARGE, SMALL};
use crate::etc::pairs::{self, Pair};
use crate::lanes::fit::add_whole_dot;
use crate::lanes::{channel, each, lookup, round_within, splat, to_float, to_word};

/// Biases, the most useful first: each one's number, and what it adds to each channel of each half.
const BIASES: [(u32, [[i8; 3]; 2]); 21] = [
    (13, [[0; 3]; 2]),
    (0, [[-1; 3]; 2]),
    (26, [[1; 3]; 2]),
    (27, [[-1; 3], [0; 3]]),
    (29, [[0; 3], [1; 3]]),
    (30, [[0; 3], [-1; 3]]),
    (31, [[1; 3], [0; 3]]),
    (28, [[1; 3], [-1; 3]]),
    (10, [[-2; 3]; 2]),
    (22, [[0, 0, 1]; 2]),
    (4, [[0, 0, -1]; 2]),
    (14, [[1, 0, 0]; 2]),
    (12, [[-1, 0, 0]; 2]),
    (16, [[0, 1, 0]; 2]),
    (17, [[1, 1, 0]; 2]),
    (9, [[-1, -1, 0]; 2]),
    (23, [[1, 0, 1]; 2]),
    (3, [[-1, 0, -1]; 2]),
    (25, [[0, 1, 1]; 2]),
    (1, [[0, -1, -1]; 2]),
    (5, [[0, -1, 0], [0; 3]]),
];

/// How hard to search.
#[derive(Clone, Copy)]
pub struct Hinting {
    /// ETC1 biases to try: at least 1.
    pub biases: usize,
    /// EAC multipliers to try with each table.
    pub multipliers: usize,
}

/// A batch's hints, as they are stored.
pub struct Hints<S: Simd> {
    /// The flip, the differential bit, two tables and, if the mode has room, the bias.
    pub etc1: S::u32s,
    /// The table and the multiplier of alpha.
    pub eac: S::u32s,
}

/// The hints with which blocks that are `decoded` so come nearest to their `texels`.
#[inline(never)]
pub fn find<S: Simd>(
    mode: &Mode,
    texels: &[S::u32s; 16],
    decoded: &[S::u32s; 16],
    hinting: Hinting,
) -> Hints<S> {
    let simd = texels[0].token();
    simd.vectorize(
        #[inline(always)]
        || Hints {
            etc1: etc1(
                simd,
                texels,
                decoded,
                if mode.has_every_hint() { &BIASES[..hinting.biases] } else { &[] },
            ),
            eac: match mode.channels {
                Channels::Rgb => S::u32s::splat(simd, 0),
                _ => eac(simd, texels, decoded, hinting.multipliers),
            },
        },
    )
}

/// Tries both flips and both precisions with the first bias, and then the other biases on the winner.
#[inline(always)]
fn etc1<S: Simd>(
    simd: S,
    texels: &[S::u32s; 16],
    decoded: &[S::u32s; 16],
    biases: &[(u32, [[i8; 3]; 2])],
) -> S::u32s {
    let (mut least, mut best) = (splat(simd, NEVER), S::u32s::splat(simd, 0));
    for stage in 0..3 {
        let choices = if stage < 2 { S::u32s::splat(simd, stage) } else { best };
        let flip = (choices & 1).simd_eq(1);
        let halves = each!(half in 2 => Half::<S>::new(texels, decoded, flip, half));
        let sums = each!(half in 2 => halves[half].sum);
        for attempt in 0..if stage < 2 { 2 } else { biases.len().saturating_sub(1) } {
            let (choices, bias) = match stage {
                2 => (choices & 3, biases.get(attempt + 1)),
                _ => (choices | (attempt as u32) << 1, biases.first()),
            };
            let differential = (choices & 2).simd_eq(2);
            let bases = base_colors::<S>(&sums, differential, bias.map(|bias| &bias.1));
            let (mut error, mut hint) = (splat(simd, 0.0), choices | bias.map_or(0, |bias| bias.0) << 8);
            for half in 0..2 {
                let (table, part) = halves[half].best_table(&bases[half], differential);
                (error, hint) = (error + part, hint | table << (2 + 3 * half as u32));
            }
            best = error.simd_lt(least).select(hint, best);
            least = least.min(error);
        }
    }
    best
}

/// The codes that a transcoder derives from the `sums` of each half's colours.
#[inline(always)]
fn base_colors<S: Simd>(
    sums: &[Rgb<S>; 2],
    differential: S::mask32s,
    bias: Option<&[[i8; 3]; 2]>,
) -> [Rgb<S>; 2] {
    let simd = sums[0][0].token();
    let top = differential.select(splat(simd, 31.0), splat(simd, 15.0));
    let [first, second] = each!(half in 2 => each!(c in 3 => {
        let code = ((sums[half][c] * top + 1020.5) * (1.0 / 2040.0)).floor();
        bias.map_or(code, #[inline(always)] |bias| {
            // A code at an end of its range is first moved off it, and a move past black goes the other way.
            let (start, step) = (code.max(1.0).min(top - 1.0), f32::from(bias[half][c]));
            (start + step).simd_lt(0.0).select(splat(simd, 3.0), start + step)
        })
    }));
    [
        first,
        each!(c in 3 => differential.select(second[c].max(first[c] - 4.0).min(first[c] + 3.0), second[c])),
    ]
}

/// Half of an ETC1 block.
#[derive(Clone, Copy)]
struct Half<S: Simd> {
    /// The texels that were encoded.
    colors: [Rgb<S>; 8],
    /// The [`luma`] of each as it is decoded.
    lumas: [S::f32s; 8],
    /// The sum of the decoded colours.
    sum: Rgb<S>,
}

/// What transcoders go by when they give a texel one of four colours, even where another is nearer.
#[inline(always)]
fn luma<S: Simd>(color: &Rgb<S>) -> S::f32s {
    color[0].mul_add(54.0, color[1].mul_add(183.0, color[2] * 19.0))
}

impl<S: Simd> Half<S> {
    #[inline(always)]
    fn new(texels: &[S::u32s; 16], decoded: &[S::u32s; 16], flip: S::mask32s, half: usize) -> Self {
        let [colors, decoded] = each!(k in 2 => each!(i in 8 => {
            let [corner, across, down] = each!(q in 3 => [texels, decoded][k][QUADRANTS[[3 * half, 1 + half, 2 - half][q]][i % 4]]);
            each!(c in 3 => channel::<S>(if i < 4 { corner } else { flip.select(across, down) }, c))
        }));
        let sum = each!(c in 3 => pairs::sum(each!(i in 8 => decoded[i][c])));
        Self { colors, lumas: each!(i in 8 => luma::<S>(&decoded[i])), sum }
    }

    /// The best of the three tables whose reach is nearest to the half's, and its error.
    #[inline(always)]
    fn best_table(&self, codes: &Rgb<S>, differential: S::mask32s) -> (S::u32s, S::f32s) {
        let simd = codes[0].token();
        let scale = differential.select(splat(simd, expansion(5)), splat(simd, expansion(4)));
        let (base, zero) = (each!(c in 3 => expand::<S>(codes[c], scale)), splat(simd, 0.0));
        let (mut reach, mut table) = (zero, zero);
        for color in &self.colors {
            reach = reach.max((color[0] + color[1] + color[2] - (base[0] + base[1] + base[2])).abs());
        }
        for &large in &LARGE[2..7] {
            table = reach.simd_gt(2.5 * f32::from(large)).select(table + 1.0, table);
        }
        let (mut best, mut least) = (table, splat(simd, NEVER));
        for _ in 0..3 {
            let error = self.error(&base, table);
            (best, least) = (error.simd_lt(least).select(table, best), least.min(error));
            table += 1.0;
        }
        (to_word::<S>(best), least)
    }

    #[inline(always)]
    fn error(&self, base: &Rgb<S>, table: S::f32s) -> S::f32s {
        let (small, large) = (lookup(table.token(), &SMALL, table), lookup(table.token(), &LARGE, table));
        let palette = each!(k in 4 => each!(c in 3 => (base[c] + [-large, -small, small, large][k]).max(0.0).min(255.0)));
        let borders = each!(k in 3 => (luma::<S>(&palette[k]) + luma::<S>(&palette[k + 1])) * 0.5);
        let mut error = splat(table.token(), 0.0);
        for (color, luma) in self.colors.iter().zip(&self.lumas) {
            let [first, second, third] = each!(k in 3 => luma.simd_lt(borders[k]));
            let miss = each!(c in 3 => {
                second.select(first.select(palette[0][c], palette[1][c]), third.select(palette[2][c], palette[3][c])) - color[c]
            });
            error += add_whole_dot::<S, 3>(splat(table.token(), 0.0), &miss, &miss);
        }
        error
    }
}

#[inline(always)]
fn eac<S: Simd>(simd: S, texels: &[S::u32s; 16], decoded: &[S::u32s; 16], multipliers: usize) -> S::u32s {
    let alphas: [Pair<S>; 8] = each!(i in 8 => (texels[i] >> 24 | texels[i + 8] >> 24 << 16).bitcast());
    let (mut lowest, mut highest) = (decoded[0], decoded[0]);
    for &texel in decoded {
        (lowest, highest) = (lowest.min(texel), highest.max(texel));
    }
    let (lowest, range) = (to_float::<S>(lowest >> 24), to_float::<S>((highest >> 24) - (lowest >> 24)));
    // Where alpha is even, the format demands table 13 and multiplier 1.
    let mut best = S::u32s::splat(simd, 13 | 1 << 4);
    let mut least = range.simd_eq(0.0).select(S::i32s::splat(simd, 0), S::i32s::splat(simd, i32::MAX));
    for table in 0..16 {
        if least.simd_eq(0).all_true() {
            break;
        }
        let (down, span) = (-modifier(table, 3) as f32, (modifier(table, 7) - modifier(table, 3)) as f32);
        let base = (lowest + range * (down / span) + 0.5).floor();
        let base = pairs::from_floats::<S>(base, base);
        for nudge in &[0.25, -0.75, 1.25, 3.0][..multipliers] {
            let multiplier = round_within::<S>(range * (1.0 / span) + *nudge, 15.0).max(1.0);
            let step = pairs::from_floats::<S>(multiplier, multiplier);
            let palette = each!(index in 8 => (base + step * modifier(table, index) as i16).max(0).min(255));
            let mut error = S::i32s::splat(simd, 0);
            for pair in alphas {
                let mut miss = (pair - palette[0]).abs();
                for &entry in &palette[1..] {
                    miss = miss.min((pair - entry).abs());
                }
                error += miss.pairwise_dot_product(miss);
            }
            best = error.simd_lt(least).select(to_word::<S>(multiplier) << 4 | table as u32, best);
            least = least.min(error);
        }
    }
    best
}

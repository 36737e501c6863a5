//! Finds, among the latest blocks, those that look most like a new one. Here each lane holds one
//! earlier block.

use std::array::from_fn;

use fearless_simd::prelude::*;

use super::layout::Texels;
use super::rate::match_bits;
use crate::lanes::fit::{self, Color};
use crate::lanes::{MAX_LANES, each, splat};

/// The length of a pattern in whole numbers.
const PATTERN_LENGTH: f32 = 16384.0;

/// A block as its mean, plus a pattern times a colour.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Four times the mean, so that its squared distances are those of a whole block.
    mean: [f32; 3],
    /// Of a fixed length and no mean, or all zero.
    pub pattern: [i16; 16],
    /// It points the way that makes an RGB565 word greater.
    spread: [f32; 3],
    /// The squared length of `spread`: the error of dropping the pattern.
    pub energy: f32,
}

impl Shape {
    #[inline(always)]
    pub fn of(texels: &Texels) -> Self {
        let dot = |a: &[f32; 16], b: &[f32; 16]| {
            let quarters: [f32; 4] = from_fn(|i| (0..4).map(|j| a[4 * j + i] * b[4 * j + i]).sum());
            quarters.iter().sum::<f32>()
        };
        let sums: [f32; 3] = from_fn(|c| texels.iter().map(|texel| u32::from(texel[c])).sum::<u32>() as f32);
        let channels: [[f32; 16]; 3] = from_fn(|c| from_fn(|i| f32::from(texels[i][c]) - sums[c] / 16.0));
        let [red, green, blue] = channels.map(|channel| dot(&channel, &channel));
        let widest = &channels[if blue > red.max(green) { 2 } else { usize::from(green > red) }];
        let axis = channels.map(|channel| dot(&channel, widest));
        let places = from_fn(|i| (0..3).map(|c| channels[c][i] * axis[c]).sum());
        let sign = (256.0 * axis[0] + 8.0 * axis[1] + 0.125 * axis[2]).signum();
        let scale = sign / dot(&places, &places).sqrt().max(1e-6);
        let spread = channels.map(|channel| dot(&channel, &places) * scale);
        Self {
            mean: sums.map(|sum| sum / 4.0),
            pattern: places.map(|place| (place * scale * PATTERN_LENGTH) as i16),
            spread,
            energy: spread.iter().map(|part| part * part).sum(),
        }
    }
}

/// The shapes of [`MAX_LANES`] blocks.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Shelf {
    /// Two texels to a lane.
    patterns: [[[i16; 2]; MAX_LANES]; 8],
    means: [[f32; MAX_LANES]; 3],
    spreads: [[f32; MAX_LANES]; 3],
    energies: [f32; MAX_LANES],
    /// Huge for a block that is not a line, and so has no halves to lend.
    bars: [f32; MAX_LANES],
}

/// The earlier blocks, by number, most worth borrowing from.
pub struct Lenders {
    pub whole: usize,
    pub ends: usize,
    pub indices: usize,
}

/// The shapes of the latest blocks.
pub struct Window {
    /// A ring.
    shelves: Vec<Shelf>,
    count: usize,
    /// The cost of a match with each block, the oldest first, and then huge for a shelf's empty places.
    costs: Vec<f32>,
    /// Whether a pattern also serves upside down.
    reversible: bool,
}

const HUGE: f32 = 1e30;
/// A score's low bits give way to its block's place in the window, so that one minimum finds both.
const PLACE_MASK: i32 = (1 << 13) - 1;

impl Window {
    /// For about `length` blocks, at most 8192, that lie `stride` bytes apart.
    pub fn new(length: usize, stride: usize, reversible: bool) -> Self {
        let costs = (1..=length).rev().map(|distance| match_bits(distance * stride)).chain([HUGE; MAX_LANES]);
        Self {
            shelves: vec![Shelf::default(); length / MAX_LANES],
            count: 0,
            costs: costs.collect(),
            reversible,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, shape: &Shape, is_line: bool) {
        let (ring, lane) = (self.shelves.len(), self.count % MAX_LANES);
        let shelf = &mut self.shelves[self.count / MAX_LANES % ring];
        for (pairs, pair) in shelf.patterns.iter_mut().zip(shape.pattern.as_chunks().0) {
            pairs[lane] = *pair;
        }
        for c in 0..3 {
            (shelf.means[c][lane], shelf.spreads[c][lane]) = (shape.mean[c], shape.spread[c]);
        }
        (shelf.energies[lane], shelf.bars[lane]) = (shape.energy, if is_line { 0.0 } else { HUGE });
        self.count += 1;
    }

    /// The lenders with the least estimated error plus `price` for each bit. There must be a block.
    #[inline(always)]
    pub fn lenders<S: Simd>(&self, simd: S, shape: &Shape, price: f32) -> Lenders {
        let (lanes, ring) = (S::f32s::LEN, self.shelves.len());
        let pattern = each!(i in 8 => {
            let pair = i32::from(shape.pattern[2 * i] as u16) | i32::from(shape.pattern[2 * i + 1]) << 16;
            S::i32s::splat(simd, pair).bitcast::<S::i16s>()
        });
        let twice_spread: Color<S, 3> = each!(c in 3 => splat(simd, 2.0 * shape.spread[c]));
        let least_likeness = if self.reversible { -1.0 } else { 0.0 };
        let end = self.count.div_ceil(MAX_LANES);
        let first = end.saturating_sub(ring);
        let mut costs = self.costs[ring * MAX_LANES + first * MAX_LANES - self.count..].chunks_exact(lanes);
        let mut places = S::i32s::from_fn(simd, |lane| lane as i32);
        let mut best = [S::i32s::splat(simd, i32::MAX); 3];
        let (newer, older) = self.shelves[..end.min(ring)].split_at(first % ring);
        for shelf in older.iter().chain(newer) {
            for (lane, costs) in (0..MAX_LANES).step_by(lanes).zip(&mut costs) {
                let load = std::convert::identity(
                    #[inline(always)]
                    |values: &[f32; MAX_LANES]| S::f32s::from_slice(simd, &values[lane..][..lanes]),
                );
                let [a, b, c, d, e, f, g, h] = each!(i in 8 => {
                    let pairs = shelf.patterns[i][lane..][..lanes].as_flattened();
                    S::i16s::from_slice(simd, pairs).pairwise_dot_product(pattern[i])
                });
                let likeness = (((a + b) + (c + d)) + ((e + f) + (g + h))).to_float::<S::f32s>()
                    * (PATTERN_LENGTH * PATTERN_LENGTH).recip();
                let shift = each!(c in 3 => load(&shelf.means[c]) - shape.mean[c]);
                let overlap = fit::dot::<S, 3>(&each!(c in 3 => load(&shelf.spreads[c])), &twice_spread);
                let (base, bar) =
                    (S::f32s::from_slice(simd, costs) * price + shape.energy, load(&shelf.bars));
                let apart = base + load(&shelf.energies) + fit::dot::<S, 3>(&shift, &shift);
                let usable = likeness.max(least_likeness);
                let scores = [
                    apart - overlap * likeness,
                    apart - overlap.abs() + bar,
                    base - usable * usable * shape.energy + bar,
                ];
                best = each!(i in 3 => best[i].min(scores[i].bitcast::<S::i32s>() & !PLACE_MASK | places));
                places += lanes as i32;
            }
        }
        let [whole, ends, indices] = each!(i in 3 => (first * MAX_LANES + (best[i].reduce_min() & PLACE_MASK) as usize).min(self.count - 1));
        Lenders { whole, ends, indices }
    }
}

//! The lines that the texels of a batch of blocks lie along.

use fearless_simd::prelude::*;

use super::chunk::Chunk;
use super::ends::Pair;
use super::grid::Field;
use super::modes::Split;
use super::{MAX_PARTITIONS, MAX_TEXELS, Search};
use crate::lanes::fit::{Color, Moments, add_whole_dot, dot, principal_axis};
use crate::lanes::{MAX_LANES, each, splat, to_float};

/// What a distance of one along a line is in [`Lines::places`].
pub const UNIT: f32 = 256.0;

/// The texels and channels that lie along one line.
#[derive(Clone, Copy)]
pub struct Line<S: Simd, const C: usize> {
    /// 1 for each texel on it, and 0 for the others.
    pub shares: Field<S>,
    /// What each channel's error counts for, or 0 if it is on the other line.
    pub weights: Color<S, C>,
    pub moments: Moments<S, C>,
    /// How each channel changes with a step of one in [`Lines::places`].
    pub slope: Color<S, C>,
    /// The least and the greatest of its texels' places.
    pub extent: [S::f32s; 2],
    /// The weighted squared distance of its texels from it.
    pub across: S::f32s,
}

/// A batch of blocks, each with its lines chosen.
pub struct Lines<S: Simd, const C: usize> {
    pub colors: Vec<Color<S, C>>,
    /// Of all the colours.
    pub moments: Moments<S, C>,
    split: Split,
    lines: [Line<S, C>; MAX_PARTITIONS],
    /// For each plane, how far along its line each texel is from their mean.
    pub places: [Field<S>; 2],
}

impl<S: Simd, const C: usize> Lines<S, C> {
    /// Room for the batches of `search`.
    #[inline(always)]
    pub fn new(simd: S, search: &Search<'_>) -> Self {
        let zero = splat(simd, 0.0);
        let line = Line {
            shares: [zero + 1.0; MAX_TEXELS],
            weights: [zero; C],
            moments: Moments::new(simd),
            slope: [zero; C],
            extent: [zero; 2],
            across: zero,
        };
        let colors = vec![[zero; C]; search.footprint.texels()];
        Self {
            colors,
            moments: line.moments,
            split: search.split,
            lines: [line; _],
            places: [[zero; MAX_TEXELS]; 2],
        }
    }

    /// Each line, and the plane that holds its weights.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Line<S, C>)> {
        [0, self.split.planes() - 1, 0].into_iter().zip(&self.lines[..self.split.lines()])
    }

    /// Takes the block that `block` gives for each lane.
    #[inline(always)]
    pub fn load(&mut self, simd: S, chunk: &Chunk, block: impl Fn(usize) -> u16) {
        chunk.gather::<S, C>(simd, block, &mut self.colors);
        self.moments = Moments::of(simd, &self.colors);
    }

    /// Gives each line its texels, by each lane's seed if there are partitions.
    #[inline(always)]
    pub fn share_out(&mut self, search: &Search<'_>, seeds: S::u32s) {
        let [first, others @ ..] = &mut self.lines;
        (first.moments, others[0].moments) = (self.moments, self.moments);
        for (index, line) in others[..self.split.partitions() - 1].iter_mut().enumerate() {
            let (members, mut moments) = (&search.partitions().members, Moments::new(seeds.token()));
            for (word, colors) in self.colors.chunks(32).enumerate() {
                let mut words = [0; MAX_LANES];
                for (slot, &seed) in words.iter_mut().zip(seeds.as_slice()) {
                    *slot = members[seed as usize][index][word];
                }
                let mut bits = S::u32s::from_slice(seeds.token(), &words[..S::u32s::LEN]);
                let shares = line.shares[32 * word..].iter_mut().zip(&mut first.shares[32 * word..]);
                for (color, (own, rest)) in colors.iter().zip(shares) {
                    let share = to_float::<S>(bits & 1);
                    moments.add(color, share);
                    (*own, *rest, bits) =
                        (share, if index == 0 { -share + 1.0 } else { *rest - share }, bits >> 1);
                }
            }
            (line.moments, first.moments) = (moments, first.moments.without(&moments));
        }
    }

    /// Finds the lines, with each lane's second plane or seed.
    #[inline(always)]
    pub fn find(&mut self, search: &Search<'_>, variants: S::u32s) {
        let (simd, split, scales) = (variants.token(), self.split, search.options.metric.scales());
        let zero = splat(simd, 0.0);
        self.share_out(search, variants);
        for (index, line) in self.lines[..split.lines()].iter_mut().enumerate() {
            let scales = each!(c in C => {
                let (scale, apart) = (splat(simd, scales[c]), variants.simd_eq(c as u32));
                match (split, index) {
                    (Split::Planes, 0) => apart.select(zero, scale),
                    (Split::Planes, _) => apart.select(scale, zero),
                    _ => scale,
                }
            });
            line.weights = each!(c in C => scales[c] * scales[c]);

            let plain = line.moments.covariance();
            let covariance = each!(i in C => each!(j in C => plain[i][j] * (scales[i] * scales[j])));
            let axis = principal_axis::<S, C>(&covariance, 2);
            let mut across = -dot::<S, C>(&axis, &each!(c in C => dot::<S, C>(&covariance[c], &axis)));
            each!(c in C => across += covariance[c][c]);
            line.across = across.max(0.0) / line.moments.count.max(1.0);

            // Endpoints are stored darker first.
            let length = splat(simd, UNIT);
            let length = (axis[0] + axis[1] + axis[2]).simd_lt(0.0).select(-length, length);
            line.slope = each!(c in C => axis[c] / (scales[c].max(0.25) * length));
            let axis = each!(c in C => (axis[c] * scales[c] * length).round_ties_even());
            let origin = -dot::<S, C>(&line.moments.mean(), &axis).round_ties_even();
            let (mut least, mut most) = (zero, zero);
            let adds = index >= split.planes();
            let places = &mut self.places[index.min(split.planes() - 1)];
            for ((place, color), &share) in places.iter_mut().zip(&self.colors).zip(&line.shares) {
                let along = add_whole_dot::<S, C>(origin, color, &axis) * share;
                (least, most) = (least.min(along), most.max(along));
                *place = if adds { *place + along } else { along };
            }
            line.extent = [least, most];
        }
    }

    /// Each partition's endpoints, given each line's. Two planes make one pair between them.
    #[inline(always)]
    pub fn partitions(&self, ends: &[[Color<S, C>; 2]; MAX_PARTITIONS]) -> [Pair<S, C>; MAX_PARTITIONS] {
        let mut pairs = each!(index in MAX_PARTITIONS => {
            let line = &self.lines[index];
            Pair::<S, C> { ideal: ends[index], stakes: each!(c in C => line.weights[c] * line.moments.count * (1.0 / 3.0)) }
        });
        if self.split == Split::Planes {
            let [first, second, _] = pairs;
            let apart = each!(c in C => second.stakes[c].simd_gt(0.0));
            pairs[0] = Pair {
                ideal: each!(end in 2 => each!(c in C => apart[c].select(second.ideal[end][c], first.ideal[end][c]))),
                stakes: each!(c in C => first.stakes[c] + second.stakes[c]),
            };
        }
        pairs
    }
}

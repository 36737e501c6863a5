//! The ways to cut a block in two or three, and a quick look at how well each suits a batch of blocks.

use fearless_simd::prelude::*;

use super::MAX_TEXELS;
use crate::lanes::fit::{Color, Moments, dot, principal_axis};
use crate::lanes::{each, splat};

/// A bit for each texel of a block, in raster order.
pub type Members = [u32; MAX_TEXELS.div_ceil(32)];

/// Sums of colours, each as two pairs of 16-bit channels: those of every subset of each four samples.
pub type SubsetSums<S> = [[<S as Simd>::i16s; 2]; 256];

const SEEDS: u32 = 1024;
/// The most texels that stand for a block in [`Partitions::shortlist`].
const MOST_SAMPLES: usize = 64;

/// The share of the principal axis to leave out of the samples, as lines will take care of much of it.
const FADE: f32 = 0.625;

/// A seed, as it cuts the samples.
struct Cut {
    seed: u32,
    /// For the second partition and the third: the places in [`SubsetSums`] that add up to it.
    subsets: [[u8; MOST_SAMPLES / 4]; 2],
    /// One over the samples in each partition.
    per_sample: [f32; 3],
}

/// The cuts of one block size into one number of partitions.
pub struct Partitions {
    count: usize,
    /// For each seed, the texels in the second partition and in the third.
    pub members: Vec<[Members; 2]>,
    samples: Vec<usize>,
    /// No two are alike. Edges in images are mostly simple, so the shortest come first.
    cuts: Vec<Cut>,
}

impl Partitions {
    pub fn new(size @ [width, height]: [usize; 2], count: usize) -> Self {
        let texels = width * height;
        // Diagonals cross every row and column.
        let gap = texels.div_ceil(MOST_SAMPLES);
        let samples: Vec<_> = (0..texels).filter(|i| (i % width + i / width) % gap == 0).collect();
        let (mut members, mut found) = (Vec::new(), Vec::new());
        for seed in 0..SEEDS {
            let labels = &labels(seed, size, count)[..texels];
            let words = |label| {
                let mut words = Members::default();
                for (word, labels) in words.iter_mut().zip(labels.chunks(32)) {
                    *word = labels.iter().rfold(0, |bits, &own| bits << 1 | u32::from(own == label));
                }
                words
            };
            members.push([words(1), words(2)]);
            let mut sets = [0_u64; 3];
            for (bit, &texel) in samples.iter().enumerate() {
                sets[usize::from(labels[texel])] |= 1 << bit;
            }
            if !sets[..count].contains(&0) {
                let changes = |a: &[u8], b: &[u8]| a.iter().zip(b).filter(|(a, b)| a != b).count();
                let across: usize = labels.chunks(width).map(|row| changes(row, &row[1..])).sum();
                sets[..count].sort_unstable();
                found.push((sets, across + changes(labels, &labels[width..]), seed));
            }
        }
        found.sort_unstable();
        found.dedup_by_key(|(sets, ..)| *sets);
        found.sort_unstable_by_key(|&(_, length, seed)| (length, seed));
        let cut = |(sets, _, seed): ([u64; 3], usize, u32)| Cut {
            seed,
            subsets: [sets[1], sets[2]]
                .map(|set| std::array::from_fn(|i| 16 * i as u8 + (set >> (4 * i) & 15) as u8)),
            per_sample: sets.map(|set| f32::from(set != 0) / set.count_ones().max(1) as f32),
        };
        Self { count, members, samples, cuts: found.into_iter().map(cut).collect() }
    }

    /// Fills `seeds` with some of the first `limit` whose partitions have the most unlike mean colours.
    #[inline(always)]
    pub fn shortlist<S: Simd, const C: usize>(
        &self,
        colors: &[Color<S, C>],
        (moments, scales): (&Moments<S, C>, [f32; 4]),
        sums: &mut SubsetSums<S>,
        limit: usize,
        seeds: &mut [S::u32s],
    ) {
        let simd = moments.count.token();
        self.add_up(colors, moments, scales, sums);
        let groups = self.samples.len().div_ceil(4);
        let energy = std::convert::identity(
            #[inline(always)]
            |[a, b]: [S::i16s; 2]| {
                (a.pairwise_dot_product(a) + b.pairwise_dot_product(b)).to_float::<S::f32s>()
            },
        );
        let total = std::convert::identity(
            #[inline(always)]
            |places: &[u8; MOST_SAMPLES / 4]| {
                let mut total = sums[usize::from(places[0])];
                for &place in &places[1..groups] {
                    total = each!(i in 2 => total[i] + sums[usize::from(place)][i]);
                }
                total
            },
        );
        // The seeds are dealt out and each pile keeps its best, which is far quicker than sorting.
        seeds.fill(S::u32s::splat(simd, 0));
        for cuts in self.cuts[..limit.min(self.cuts.len())].chunks(seeds.len()) {
            for (best, Cut { seed, subsets, per_sample }) in seeds.iter_mut().zip(cuts) {
                // The samples add up to nothing, which gives the first partition's sum.
                let second = total(&subsets[0]);
                let score = if self.count == 2 {
                    energy(second) * (per_sample[0] + per_sample[1])
                } else {
                    let third = total(&subsets[1]);
                    let first = energy(each!(i in 2 => second[i] + third[i]));
                    first * per_sample[0] + energy(second) * per_sample[1] + energy(third) * per_sample[2]
                };
                *best = best.max(score.to_bits() & !(SEEDS - 1) | *seed);
            }
        }
        for seed in seeds {
            *seed &= SEEDS - 1;
        }
    }

    /// Fills `sums` from the samples, less their mean.
    #[inline(always)]
    fn add_up<S: Simd, const C: usize>(
        &self,
        colors: &[Color<S, C>],
        moments: &Moments<S, C>,
        scales: [f32; 4],
        sums: &mut SubsetSums<S>,
    ) {
        let zero = splat(moments.count.token(), 0.0);
        let mut mean = [zero; C];
        for &texel in &self.samples {
            mean = each!(c in C => mean[c] + colors[texel][c]);
        }
        let mean = each!(c in C => mean[c] / self.samples.len() as f32);
        let covariance = moments.scaled_covariance(scales);
        let axis = principal_axis::<S, C>(&covariance, 1);
        let mut variance = zero;
        each!(c in C => variance += covariance[c][c]);
        // No sum can then pass 16 bits, nor its square 31.
        let gain = moments.count / variance.max(moments.count * moments.count).sqrt()
            * (8192.0 / self.samples.len() as f32);
        for (group, sums) in self.samples.chunks(4).zip(sums.as_chunks_mut::<16>().0) {
            for (bit, &texel) in group.iter().enumerate() {
                let color = each!(c in C => (colors[texel][c] - mean[c]) * (gain * scales[c]));
                let along = dot::<S, C>(&color, &axis) * FADE;
                let whole = each!(c in 4 => {
                    let value = if c < C { color[c] - axis[c] * along } else { zero };
                    value.round_ties_even().to_int::<S::i32s>()
                });
                let pairs: [S::i16s; 2] =
                    each!(i in 2 => (whole[2 * i] & 0xFFFF | whole[2 * i + 1] << 16).bitcast());
                for subset in 0..1 << bit {
                    sums[subset + (1 << bit)] = each!(i in 2 => sums[subset][i] + pairs[i]);
                }
            }
        }
    }
}

/// The partition that `seed` gives each texel, when there are `count`.
pub fn labels(seed: u32, [width, height]: [usize; 2], count: usize) -> [u8; MAX_TEXELS] {
    let mut hash = seed + SEEDS * (count as u32 - 1);
    hash ^= hash >> 15;
    hash = hash.wrapping_mul(0xEEDE_0891);
    hash ^= hash >> 5;
    hash = hash.wrapping_mul(0x1_0001);
    hash ^= hash >> 7;
    hash ^= hash >> 3;
    hash ^= hash << 6;
    hash ^= hash >> 17;

    // Each partition has a sawtooth wave, and a texel goes to the highest.
    let (steep, gentle) = (if seed & 2 == 0 { 5 } else { 4 }, if count == 3 { 6 } else { 5 });
    let shifts = if seed & 1 == 0 { [gentle, steep] } else { [steep, gentle] };
    let scale = if width * height < 31 { 2 } else { 1 };
    let slopes = [0, 1, 2, 3, 4, 5].map(|i| ((hash >> (4 * i) & 15).pow(2) >> shifts[i % 2]) * scale);
    let mut labels = [0; MAX_TEXELS];
    for (y, row) in (0..).zip(labels[..width * height].chunks_mut(width)) {
        for (x, label) in (0..).zip(row) {
            let wave = |i: usize| (slopes[2 * i] * x + slopes[2 * i + 1] * y + (hash >> (14 - 4 * i))) % 64;
            let [first, second, third] = [wave(0), wave(1), if count == 3 { wave(2) } else { 0 }];
            *label = if third > first.max(second) { 2 } else { u8::from(second > first) };
        }
    }
    labels
}

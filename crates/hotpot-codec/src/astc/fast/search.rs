//! Tries every mode of one split on batches of blocks.

use fearless_simd::{Level, dispatch, prelude::*};

use super::lines::{Encoding, Lines};
use super::modes::{Mode, Split};
use super::plan::Plan;
use super::{Block, MAX_TEXELS};
use crate::lanes::fit::{Color, Moments};
use crate::lanes::spread::{self, Spread};
use crate::lanes::trials::{Shortlist, gather_words};
use crate::lanes::{MAX_LANES, channel, each, splat};

/// What to try on some blocks.
pub struct Search<'a> {
    /// The block size's tables.
    pub plan: &'a Plan,
    /// How the modes share a block among lines.
    pub split: Split,
    /// The modes.
    pub modes: &'a [Mode],
    /// The square root of what each channel's error counts for.
    pub scales: [f32; 4],
}

impl Search<'_> {
    /// Improves those of `blocks` whose numbers are `listed`, in their first `C` channels.
    #[inline(never)]
    pub(super) fn run<const C: usize>(
        &self,
        level: Level,
        blocks: &mut [Block],
        listed: &[usize],
        out: &mut [[u8; 16]],
    ) {
        dispatch!(level, simd => self.run_batches::<_, C>(simd, blocks, listed, out));
    }

    #[inline(always)]
    fn run_batches<S: Simd, const C: usize>(
        &self,
        simd: S,
        blocks: &mut [Block],
        listed: &[usize],
        out: &mut [[u8; 16]],
    ) {
        let (zero, texels) = (splat(simd, 0.0), self.plan.side * self.plan.side);
        let mut colors = [[zero; C]; MAX_TEXELS];
        let (mut best, mut trial, mut scratch) =
            (Encoding::new(simd), Encoding::new(simd), [[zero; MAX_TEXELS]; 2]);
        for batch in listed.chunks(S::f32s::LEN) {
            for (part, colors) in colors[..texels].chunks_mut(16).enumerate() {
                let words = gather_words(
                    simd,
                    #[inline(always)]
                    |lane| &blocks[batch[lane.min(batch.len() - 1)]].texels[part],
                );
                for (color, &word) in colors.iter_mut().zip(&words) {
                    *color = each!(c in C => channel::<S>(word, c));
                }
            }
            let (variants, second) = self.choose_variants(simd, &colors[..texels]);
            let lines = Lines::<S, C>::new(&colors[..texels], self.scales, self.split, second);
            let (mut least, mut winners) = (splat(simd, f32::MAX), S::u32s::splat(simd, 0));
            for (place, mode) in self.modes.iter().enumerate() {
                let error = lines.encode(mode, &mut trial, &mut scratch);
                let better = error.simd_lt(least);
                least = least.min(error);
                winners = better.select(S::u32s::splat(simd, place as u32), winners);
                keep::<S>(
                    better,
                    best.values.as_flattened_mut().as_flattened_mut(),
                    trial.values.as_flattened().as_flattened(),
                );
                for (best, trial) in best.weights[..lines.planes()].iter_mut().zip(&trial.weights) {
                    keep::<S>(better, best, &trial[..mode.grid.points()]);
                }
            }
            for (lane, &block) in batch.iter().enumerate() {
                if least[lane] < blocks[block].error {
                    blocks[block].error = least[lane];
                    out[block] = pack(&self.modes[winners[lane] as usize], variants[lane], &best, lane);
                }
            }
        }
    }

    /// The likeliest channel for a second plane, or seed for two partitions; and what [`Lines::new`]
    /// takes for it.
    #[inline(always)]
    fn choose_variants<S: Simd, const C: usize>(
        &self,
        simd: S,
        colors: &[Color<S, C>],
    ) -> (S::u32s, [S::u32s; 2]) {
        if self.split == Split::Whole {
            return (S::u32s::splat(simd, 0), [S::u32s::splat(simd, 0); 2]);
        }
        let mut list = Shortlist::new(simd, 1);
        let mut scaled = [colors[0]; MAX_TEXELS];
        for (scaled, color) in scaled.iter_mut().zip(colors) {
            *scaled = each!(c in C => color[c] * self.scales[c]);
        }
        let scaled = &scaled[..colors.len()];
        if self.split == Split::Planes {
            let all = Moments::<S, C>::of(simd, scaled).covariance();
            for apart in 0..C {
                let rest = each!(i in C => each!(j in C => all[i][j] * f32::from(i != apart && j != apart)));
                list.offer(Spread::<S>::of(&rest, 1).across, 0, apart as u32);
            }
            return (list.variants(0), [list.variants(0); 2]);
        }
        spread::survey::<S, C, 1>(
            simd,
            scaled,
            &self.plan.tours[usize::from(C == 4)],
            #[inline(always)]
            |seed, spread| {
                list.offer(spread.error(0.01), 0, seed);
            },
        );
        let variants = list.variants(0);
        let mut halves = [[0; MAX_LANES]; 2];
        for (lane, &seed) in variants.as_slice().iter().enumerate() {
            let members = self.plan.partitions[seed as usize];
            (halves[0][lane], halves[1][lane]) = (members as u32, (members >> 32) as u32);
        }
        (variants, each!(half in 2 => S::u32s::from_slice(simd, &halves[half][..S::u32s::LEN])))
    }
}

#[inline(always)]
fn keep<S: Simd>(lanes: S::mask32s, kept: &mut [S::f32s], new: &[S::f32s]) {
    for (kept, &new) in kept.iter_mut().zip(new) {
        *kept = lanes.select(new, *kept);
    }
}

#[inline(never)]
fn pack<S: Simd>(mode: &Mode, variant: u32, encoding: &Encoding<S>, lane: usize) -> [u8; 16] {
    mode.pack(
        variant,
        |partition, i| encoding.values[partition].as_flattened()[i][lane] as u8,
        |plane, point| encoding.weights[plane][point][lane] as u8,
    )
}

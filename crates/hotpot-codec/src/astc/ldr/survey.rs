//! Estimates each block's error in every mode of a split, and lists the modes that are worth a trial.
//!
//! An estimate has four parts: the texels' distance from their lines, the detail that the grid cannot follow,
//! the rounding of the weights, and that of the endpoints.

use fearless_simd::{dispatch, prelude::*};

use super::chunk::Chunk;
use super::grid::{Field, transform};
use super::layouts::{self, Cost, LAYOUTS};
use super::lines::{Line, Lines, UNIT};
use super::modes::Split;
use super::partitions::SubsetSums;
use super::ranges::WEIGHTS;
use super::{MAX_PARTITIONS, MAX_SIDE, MAX_TEXELS, Search, Trial};
use crate::lanes::spread::Spread;
use crate::lanes::trials::{MAX_RANKS, Shortlist};
use crate::lanes::{each, splat};

/// For each texel of a block, the share of the spread along two partitions' lines that weights will miss.
/// This and the other factors here were fitted to a set of photographs and game textures.
const MISSED: f32 = 0.0005;

/// A mode is tried if its estimate is under the block's error so far, and under this many times the least.
const RIVALRY: f32 = 2.0;

impl Search<'_> {
    /// Adds to `trials` the likeliest modes of the `listed` blocks.
    #[inline(never)]
    pub(super) fn survey(&self, chunk: &Chunk, listed: &[u16], trials: &mut Vec<Trial>) {
        match self.kind.alpha {
            false => {
                dispatch!(self.options.level, simd => self.survey_batches::<_, 3>(simd, chunk, listed, trials))
            }
            true => {
                dispatch!(self.options.level, simd => self.survey_batches::<_, 4>(simd, chunk, listed, trials))
            }
        }
    }

    #[inline(always)]
    fn survey_batches<S: Simd, const C: usize>(
        &self,
        simd: S,
        chunk: &Chunk,
        listed: &[u16],
        trials: &mut Vec<Trial>,
    ) {
        let stage = self.plan.stage(self.split);
        let mut lines = Lines::<S, C>::new(simd, self);
        let mut spare = [[splat(simd, 0.0); MAX_TEXELS]; 3];
        let mut sums = [[S::i16s::splat(simd, 0); 2]; _];
        let variants = if self.kind.grey && self.split == Split::Planes { 1 } else { stage.variants };
        for batch in listed.chunks(S::f32s::LEN) {
            lines.load(
                simd,
                chunk,
                #[inline(always)]
                |lane| batch[lane.min(batch.len() - 1)],
            );
            let likeliest = self.rank_variants(simd, &mut lines, &mut sums);
            let mut least = splat(simd, f32::MAX);
            for variant in 0..variants {
                let variant = likeliest.variants(variant);
                lines.find(self, variant);
                let modes = self.rank_modes(simd, &lines, &mut spare);
                least = least.min(modes.estimates(0));
                for rank in 0..stage.ranks {
                    let (estimates, modes) = (modes.estimates(rank), modes.variants(rank));
                    for (lane, &block) in batch.iter().enumerate() {
                        if estimates[lane] <= (least[lane] * RIVALRY).min(chunk.error(block)) {
                            trials.push(Trial {
                                block,
                                mode: modes[lane] as u16,
                                variant: variant[lane] as u16,
                            });
                        }
                    }
                }
            }
        }
    }

    /// The likeliest channels for a second plane, or seeds for partitions.
    #[inline(always)]
    fn rank_variants<S: Simd, const C: usize>(
        &self,
        simd: S,
        lines: &mut Lines<S, C>,
        sums: &mut SubsetSums<S>,
    ) -> Shortlist<S> {
        let (stage, scales) = (self.plan.stage(self.split), self.options.metric.scales());
        let mut list = Shortlist::new(simd, stage.variants);
        match self.split {
            Split::Whole => {}
            Split::Planes => {
                // A colour apart would tint a grey block.
                for apart in if self.kind.grey { 3..C } else { 0..C } {
                    let scales = each!(c in 4 => scales[c] * f32::from(c != apart));
                    list.offer(
                        Spread::<S>::of(&lines.moments.scaled_covariance(scales), 1).across,
                        0,
                        apart as u32,
                    );
                }
            }
            Split::Halves | Split::Thirds => {
                let mut seeds = [S::u32s::splat(simd, 0); MAX_RANKS];
                let seeds = &mut seeds[..stage.measured];
                self.partitions().shortlist(
                    &lines.colors,
                    (&lines.moments, scales),
                    sums,
                    stage.seeds,
                    seeds,
                );
                // The larger a block, the fewer bits its weights have for each texel.
                let missed = MISSED * (self.split.partitions() - 1) as f32 * lines.colors.len() as f32;
                for &mut seeds in seeds {
                    lines.share_out(self, seeds);
                    let mut error = splat(simd, 0.0);
                    for (_, Line { moments, .. }) in lines.iter() {
                        error += Spread::<S>::of(&moments.scaled_covariance(scales), 1).error(missed)
                            / moments.count;
                    }
                    list.offer_variants(error, seeds);
                }
            }
        }
        list
    }

    /// The modes with the least estimated error, by their places in [`modes`](Self::modes).
    #[inline(always)]
    fn rank_modes<S: Simd, const C: usize>(
        &self,
        simd: S,
        lines: &Lines<S, C>,
        spare: &mut [Field<S>; 3],
    ) -> Shortlist<S> {
        let (zero, [width, height]) = (splat(simd, 0.0), self.footprint.size);
        let [spectrum, half, whole] = spare;
        let [across, down] = &self.footprint.axes;
        let (spectrum, mut energy) = (&mut spectrum[..width * height], zero);
        for (plane, places) in lines.places[..self.split.planes()].iter().enumerate() {
            transform::<S>(&places[..width * height], width, &across.waves, half);
            transform::<S>(&half[..width * height], height, &down.waves, whole);
            for (total, &wave) in spectrum.iter_mut().zip(&*whole) {
                let part = wave * wave * (UNIT * UNIT).recip();
                (*total, energy) = (if plane == 0 { part } else { *total + part }, energy + part);
            }
        }
        let (rounding, costs) = (weights_rounding(simd, lines), self.ends_costs(simd, lines));
        let mut base = energy;
        for (_, line) in lines.iter() {
            base += line.across;
        }
        let per_energy = energy.max(0.01).recip();

        let mut list = Shortlist::new(simd, self.plan.stage(self.split).ranks);
        let (mut rows, mut rows_are_for) = ([zero; MAX_SIDE], 0);
        let mut number = 0;
        for modes in self.modes().chunk_by(|a, b| a.grid == b.grid) {
            let grid = &self.footprint.grids[modes[0].grid];
            if grid.size[0] != rows_are_for {
                rows_are_for = grid.size[0];
                transform::<S>(spectrum, width, &across.follows[grid.size[0]..][..1], &mut rows);
            }
            let mut followed = zero;
            for (&row, &share) in rows[..height].iter().zip(&down.follows[grid.size[1]]) {
                followed += row * share;
            }
            let (base, noise) = (base - followed, followed * per_energy * (0.75 * grid.noise + 0.25));
            for mode in modes {
                let mut ends = zero + f32::MAX;
                for &(layout, step_squared) in &mode.steps {
                    ends = ends.min(costs[layout].at(step_squared));
                }
                let estimate = base + rounding[mode.weights][usize::from(!grid.is_full())] * noise + ends;
                list.offer(estimate, 0, number);
                number += 1;
            }
        }
        list
    }

    /// For endpoints at the ends of the lines.
    #[inline(always)]
    fn ends_costs<S: Simd, const C: usize>(&self, simd: S, lines: &Lines<S, C>) -> [Cost<S>; LAYOUTS] {
        let mut ends = [[[splat(simd, 0.0); C]; 2]; MAX_PARTITIONS];
        for (ends, (_, line)) in ends.iter_mut().zip(lines.iter()) {
            let mean = line.moments.mean();
            *ends = each!(end in 2 => each!(c in C => mean[c] + line.slope[c] * line.extent[end]));
        }
        layouts::costs(simd, &lines.partitions(&ends)[..self.split.partitions()], self.kind.grey)
    }
}

/// For each range of weights, the error of rounding to it: in a full grid, and in any other.
#[inline(always)]
fn weights_rounding<S: Simd, const C: usize>(simd: S, lines: &Lines<S, C>) -> [[S::f32s; 2]; WEIGHTS.len()] {
    /// The ranges that are measured. The last stands for those after it.
    const COARSE: usize = 5;
    let zero = splat(simd, 0.0);
    let (mut sums, mut spans) = ([zero; COARSE], zero);
    let steps = each!(range in WEIGHTS.len() => {
        let step = (WEIGHTS[range].levels() as f32 - 0.3).recip();
        step * step * (0.87 / 12.0 / (UNIT * UNIT))
    });
    for (plane, line) in lines.iter() {
        let [least, most] = line.extent;
        spans += (most - least) * (most - least) * line.moments.count;
        let limits = each!(range in COARSE => (most - least) * (most - least) * steps[range]);
        for (&place, &share) in lines.places[plane][..lines.colors.len()].iter().zip(&line.shares) {
            // A texel at either end needs no rounding, which is why sharp art does with few levels.
            let from_end = (place - least).min(most - place) * (share * UNIT.recip());
            let most = from_end * from_end;
            sums = each!(range in COARSE => sums[range] + most.min(limits[range]));
        }
    }
    each!(range in WEIGHTS.len() => {
        let full = sums[range.min(COARSE - 1)] * (steps[range] / steps[range.min(COARSE - 1)]);
        // A smaller grid can follow some sharp patterns, but only with points that are not at the ends.
        [full, full.max(spans * (steps[range] * 0.2))]
    })
}

//! Sorts trials into batches that share a grid, runs them, and keeps the encodings that win.

use fearless_simd::{dispatch, prelude::*};

use super::chunk::{Chunk, Encoding};
use super::fit::Fit;
use super::layouts::LAYOUTS;
use super::modes::Fields;
use super::plan::Polish;
use super::ranges::Rounding;
use super::storage::{AllEnds, Storage};
use super::{MAX_PARTITIONS, MAX_WEIGHTS, Search, Trial};
use crate::lanes::trials::gather_words;
use crate::lanes::{MAX_LANES, each, to_word};

impl Search<'_> {
    /// Empties `trials`, and keeps those that improve on their blocks.
    #[inline(never)]
    pub(super) fn try_all(&self, chunk: &mut Chunk, trials: &mut Vec<Trial>, polish: Polish) {
        if trials.is_empty() {
            return;
        }
        // The order decides ties, and so must not depend on the width of the survey's batches.
        trials.sort_unstable_by_key(|trial| {
            u64::from(trial.mode) << 32 | u64::from(trial.block) << 16 | u64::from(trial.variant)
        });
        match self.kind.alpha {
            false => {
                dispatch!(self.options.level, simd => self.try_batches::<_, 3>(simd, chunk, trials, polish))
            }
            true => {
                dispatch!(self.options.level, simd => self.try_batches::<_, 4>(simd, chunk, trials, polish))
            }
        }
        trials.clear();
    }

    #[inline(always)]
    fn try_batches<S: Simd, const C: usize>(
        &self,
        simd: S,
        chunk: &mut Chunk,
        trials: &[Trial],
        polish: Polish,
    ) {
        let (modes, mut fit) = (self.modes(), Fit::<S, C>::new(simd, self));
        let grid_of = |trial: &Trial| modes[usize::from(trial.mode)].grid;
        for batch in trials.chunk_by(|a, b| grid_of(a) == grid_of(b)).flat_map(|run| run.chunks(S::f32s::LEN))
        {
            let trial = |lane: usize| batch[lane.min(batch.len() - 1)];
            fit.lines.load(
                simd,
                chunk,
                #[inline(always)]
                |lane| trial(lane).block,
            );
            fit.lines.find(self, S::u32s::from_fn(simd, |lane| trial(lane).variant.into()));
            let own_modes = each!(lane in MAX_LANES => &modes[usize::from(trial(lane).mode)]);
            let words = gather_words(
                simd,
                #[inline(always)]
                |lane| &own_modes[lane].words,
            );
            let steps = each!(layout in LAYOUTS => words[layout].bitcast::<S::f32s>());
            let storage =
                Storage::<S> { modes: own_modes, steps, grey: self.kind.grey, tries: polish.layouts };
            let weights = Rounding::<S>::new(&each!(i in 4 => words[LAYOUTS + i]), 64.0);

            fit.grid = &self.footprint.grids[grid_of(&batch[0])];
            fit.guess_weights(&weights, polish.guesses);
            for round in 0..polish.rounds {
                let (layouts, ends) = fit.fit_ends(&storage);
                fit.fit_weights(&ends, &weights, round == 0);
                let errors = fit.error(&ends);
                let beats = |lane: usize, chunk: &Chunk| errors[lane] < chunk.error(batch[lane].block);
                let Some(first) = (0..batch.len()).find(|&lane| beats(lane, chunk)) else { continue };
                let words = to_words(&fit, self.split.planes(), layouts, &ends);
                for (lane, &trial) in batch.iter().enumerate().skip(first) {
                    if beats(lane, chunk) {
                        let fields = fields::<S>(&words, lane);
                        chunk
                            .keep(Encoding { alpha: C == 4, split: self.split, trial, fields }, errors[lane]);
                    }
                }
            }
        }
    }
}

/// Where the bytes of [`Fields`] start among some words. The first word holds the layout and the forms.
const VALUES: usize = 1;
const WEIGHTS: usize = VALUES + 2 * MAX_PARTITIONS;
type Words<S> = [<S as Simd>::u32s; WEIGHTS + MAX_WEIGHTS / 4];

#[inline(always)]
fn to_words<S: Simd, const C: usize>(
    fit: &Fit<'_, S, C>,
    planes: usize,
    layouts: S::u32s,
    ends: &AllEnds<S, C>,
) -> Words<S> {
    let mut words = [S::u32s::splat(ends[0].cost.token(), 0); _];
    words[0] = layouts | ends[0].number << 8 | ends[1].number << 16 | ends[2].number << 24;
    for (i, word) in words[VALUES..WEIGHTS].iter_mut().enumerate() {
        let values = &ends[i / 2].values[i % 2 * 2..];
        *word = to_word::<S>(values[0]) | to_word::<S>(values[1]) << 16;
    }
    let second = planes - 1;
    for i in 0..fit.grid.points() << second {
        words[WEIGHTS + i / 4] |= to_word::<S>(fit.points[i & second][i >> second]) << (i as u32 % 4 * 8);
    }
    words
}

#[inline(always)]
fn fields<S: Simd>(words: &Words<S>, lane: usize) -> Fields {
    let [layout, forms @ ..] = words[0][lane].to_le_bytes();
    Fields {
        layout,
        forms,
        values: bytemuck::cast(each!(i in 2 * MAX_PARTITIONS => words[VALUES + i][lane].to_le_bytes())),
        weights: bytemuck::cast(each!(i in MAX_WEIGHTS / 4 => words[WEIGHTS + i][lane].to_le_bytes())),
    }
}

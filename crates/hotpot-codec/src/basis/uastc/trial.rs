//! Encodes batches of blocks in one mode.

use fearless_simd::{Level, dispatch, prelude::*};

use super::hints::{self, Hinting};
use super::line::{Care, Channels};
use super::modes::{self, Mode, Split};
use super::pack::{Fields, pack};
use super::patterns;
use crate::lanes::trials::{Standings, Tile, Trial, gather_tiles};
use crate::lanes::{channel, each, splat, to_word};

/// A mode to try, and how.
pub struct Attempt<'a> {
    /// The chunk's texels.
    pub tiles: &'a [Tile],
    /// The square root of what each channel's error counts for.
    pub scales: [f32; 4],
    /// The mode.
    pub mode: &'a Mode,
    /// How hard to search for each line.
    pub care: Care,
    /// How to find hints, if this is the blocks' last trial. Earlier ones only measure.
    pub last: Option<Hinting>,
}

impl Attempt<'_> {
    /// Tries each trial's block, and reports the results.
    #[inline(never)]
    pub fn run(&self, level: Level, trials: &[Trial], standings: &mut Standings<'_>) {
        dispatch!(level, simd => self.run_batches(simd, trials, standings));
    }

    #[inline(always)]
    fn run_batches<S: Simd>(&self, simd: S, trials: &[Trial], standings: &mut Standings<'_>) {
        let none = S::u32s::splat(simd, 0);
        for batch in trials.chunks(S::u32s::LEN) {
            let (blocks, variants) = Trial::split(simd, batch);
            let texels = gather_tiles(simd, self.tiles, &blocks);
            let mut fields = Fields {
                variants,
                subsets: patterns::subsets::<S>(self.mode.subsets().1, variants),
                ends: [[none; 2]; 3],
                indices: [[none; 16]; 2],
                decoded: [none; 16],
            };
            let error = self.fit::<S>(&texels, &mut fields);
            match self.last {
                None => standings.report::<S>(batch, [none; 4], error),
                Some(hinting) => {
                    let hints = hints::find::<S>(self.mode, &texels, &fields.decoded, hinting);
                    // These take the place of the trials, even of an exact one.
                    let unbeatable = S::f32s::from_fn(simd, |lane| -f32::from(lane < batch.len()));
                    standings.report::<S>(batch, pack(self.mode, &fields, &hints), unbeatable);
                }
            }
        }
    }

    #[inline(always)]
    fn fit<S: Simd>(&self, texels: &[S::u32s; 16], fields: &mut Fields<S>) -> S::f32s {
        let (simd, variants) = (fields.variants.token(), fields.variants);
        let (mut texels, mut scales) = (*texels, each!(c in 4 => splat(simd, self.scales[c])));
        if !matches!(self.mode.split, Split::Planes) {
            return match self.mode.channels {
                modes::Channels::Rgb => self.fit_lines::<S, 3>(&texels, &scales, 0, fields),
                _ => self.fit_lines::<S, 4>(&texels, &scales, 0, fields),
            };
        }
        // The channel that is apart changes places with alpha for a while.
        exchange::<S>(variants, &mut texels);
        for c in 0..3 {
            let apart = variants.simd_eq(c as u32);
            (scales[c], scales[3]) = (apart.select(scales[3], scales[c]), apart.select(scales[c], scales[3]));
        }
        let error = self.fit_lines::<S, 3>(&texels, &scales, 0, fields)
            + self.fit_lines::<S, 1>(&texels, &scales, 3, fields);
        exchange::<S>(variants, &mut fields.ends[0]);
        exchange::<S>(variants, &mut fields.decoded);
        error
    }

    /// Fits a line to `C` channels of each subset, from the `first` on.
    #[inline(always)]
    fn fit_lines<S: Simd, const C: usize>(
        &self,
        texels: &[S::u32s; 16],
        scales: &[S::f32s; 4],
        first: usize,
        fields: &mut Fields<S>,
    ) -> S::f32s {
        let channels = Channels::<S, C> {
            colors: each!(texel in 16 => each!(c in C => channel::<S>(texels[texel], first + c))),
            scales: each!(c in C => scales[first + c]),
            mode: self.mode,
        };
        let (simd, index_bits) = (fields.variants.token(), self.mode.index_bits);
        let (none, mut error) = (S::u32s::splat(simd, 0), splat(simd, 0.0));
        for (&subset, stored) in fields.subsets.iter().zip(&mut fields.ends).take(self.mode.subsets().0) {
            let line = channels.fit(subset, self.care);
            error += line.error;
            if self.last.is_none() {
                continue;
            }
            let (ramp, mut indices, mut anchor) = (channels.ramp(&line.ends), [none; 16], none);
            for (texel, color) in channels.colors.iter().enumerate() {
                let index = ramp.index(color);
                let decoded = join::<S, C>(&ramp.color(ramp.weight(index)), first);
                fields.decoded[texel] |= (subset & (1 << texel)).simd_eq(0).select(none, decoded);
                indices[texel] = to_word::<S>(index);
                anchor = (subset >> 16).simd_eq(texel as u32).select(indices[texel], anchor);
            }
            // The anchor's index is stored without its top bit, so it must be in the first half.
            let reverse = (anchor >> (index_bits - 1)).simd_eq(1);
            let mirror = reverse.select(none + ((1 << index_bits) - 1), none);
            for (texel, index) in fields.indices[first.min(1)].iter_mut().enumerate() {
                *index |= (subset & (1 << texel)).simd_eq(0).select(none, indices[texel] ^ mirror);
            }
            let ends = each!(end in 2 => join::<S, C>(&line.ends[end], first));
            *stored = each!(end in 2 => stored[end] | reverse.select(ends[1 - end], ends[end]));
        }
        error
    }
}

/// The channels from `first` on, as bytes of a texel.
#[inline(always)]
fn join<S: Simd, const C: usize>(color: &[S::f32s; C], first: usize) -> S::u32s {
    let mut word = to_word::<S>(color[0]);
    for (c, &value) in color.iter().enumerate().skip(1) {
        word |= to_word::<S>(value) << (8 * c as u32);
    }
    word << (8 * first as u32)
}

/// Swaps alpha with one of the `channels` in each lane.
#[inline(always)]
fn exchange<S: Simd>(channels: S::u32s, texels: &mut [S::u32s]) {
    let shift = channels << 3;
    for texel in texels {
        let change = (*texel >> shift ^ *texel >> 24) & 0xFF;
        *texel ^= change << shift ^ change << 24;
    }
}

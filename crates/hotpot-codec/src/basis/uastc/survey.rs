//! Estimates each block's error in each mode.

use fearless_simd::{Level, dispatch, prelude::*};

use super::modes::{Channels, MODES, Split};
use crate::lanes::fit::{Color, Moments};
use crate::lanes::spread::{self, Spread, Stop};
use crate::lanes::trials::{Shortlist, Survey, Tile, gather_tiles};
use crate::lanes::{channel, each, splat};

/// What every survey of a chunk shares.
pub struct Surveyor<'a> {
    /// The instruction set.
    pub level: Level,
    /// The chunk's texels.
    pub tiles: &'a [Tile],
    /// The square root of what each channel's error counts for.
    pub scales: [f32; 4],
}

/// Some modes, and the patterns to survey for them.
pub type Tour<const CUTS: usize> = (&'static [usize], &'static [Stop<CUTS>]);

impl Surveyor<'_> {
    #[inline(always)]
    fn colors<S: Simd, const C: usize>(&self, simd: S, batch: &[u32]) -> [Color<S, C>; 16] {
        let words = gather_tiles(simd, self.tiles, batch);
        each!(i in 16 => each!(c in C => channel::<S>(words[i], c) * self.scales[c]))
    }

    /// Keeps the best `ranks` of some `modes` that do not cut blocks.
    #[inline(never)]
    pub fn uncut(&self, blocks: &[u32], modes: &[usize], ranks: usize, survey: &mut Survey) {
        dispatch!(self.level, simd => survey.fill(simd, blocks, ranks, #[inline(always)] |batch, list| {
            rank_uncut(simd, &self.colors(simd, batch), modes, list);
        }));
    }

    /// Keeps the best `ranks` of the modes and patterns of some `tours`, going by `C` channels.
    #[inline(never)]
    pub fn cut<const C: usize, const CUTS: usize>(
        &self,
        blocks: &[u32],
        tours: &[Tour<CUTS>],
        ranks: usize,
        survey: &mut Survey,
    ) {
        let blocks = if tours.is_empty() { &[] } else { blocks };
        dispatch!(self.level, simd => survey.fill(simd, blocks, ranks, #[inline(always)] |batch, list| {
            let colors = self.colors(simd, batch);
            for &(modes, tour) in tours {
                let [first, last] = [modes[0], modes[modes.len() - 1]].map(|number| (number, MODES[number].missed(), MODES[number].rounding));
                spread::survey::<_, C, CUTS>(simd, &colors, tour, #[inline(always)] |pattern, spread| {
                    for &(number, missed, rounding) in &[first, last][..modes.len()] {
                        list.offer(spread.error(missed) + rounding, number, pattern);
                    }
                });
            }
        }));
    }
}

#[inline(always)]
fn rank_uncut<S: Simd>(simd: S, colors: &[Color<S, 4>; 16], modes: &[usize], list: &mut Shortlist<S>) {
    let covariance = Moments::<S, 4>::of(simd, colors).covariance();
    let whole = Spread::<S>::of(&covariance, 16);
    // Indices miss nothing in a channel of just two values, as at the edge of a sprite. This is the part of
    // each channel's spread that they can miss.
    let between = each!(c in 4 => {
        let (mut least, mut most, mut product) = (colors[0][c], colors[0][c], splat(simd, 0.0));
        for color in colors {
            (least, most) = (least.min(color[c]), most.max(color[c]));
        }
        for color in colors {
            product += (color[c] - least) * (most - color[c]);
        }
        product * 0.5
    });
    let along = between[0] + between[1] + between[2] + between[3];
    for &number in modes {
        let mode = &MODES[number];
        let floor = along * mode.missed() + mode.rounding;
        let channels = match (mode.split, mode.channels) {
            (Split::Planes, Channels::Rgb) => 0..3,
            (Split::Planes, Channels::Rgba) => 0..4,
            (Split::Planes, Channels::GreyAlpha) => 3..4,
            _ => {
                list.offer(whole.across + floor, number, 0);
                continue;
            }
        };
        for apart in channels {
            let rest = each!(i in 3 => each!(j in 3 => covariance[(apart + 1 + i) % 4][(apart + 1 + j) % 4]));
            list.offer(Spread::<S>::of(&rest, 16).across + floor, number, apart as u32);
        }
    }
}

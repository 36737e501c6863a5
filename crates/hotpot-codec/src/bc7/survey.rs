//! Estimates each block's error in each mode.

use fearless_simd::{Level, dispatch, prelude::*};

use super::modes::{Fourth, MODE_4_SWAPPED, MODE_6_OPAQUE, MODES};
use crate::lanes::fit::{Color, Moments};
use crate::lanes::spread::{self, Spread, Stop};
use crate::lanes::trials::{Shortlist, Survey, Tile, gather_tiles};
use crate::lanes::{channel, each, splat};

/// Blocks to survey, and how.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The instruction set.
    pub level: Level,
    /// The chunk's texels.
    pub tiles: &'a [Tile],
    /// The blocks to survey.
    pub blocks: &'a [u32],
    /// The square root of what each channel's error counts for.
    pub scales: [f32; 4],
    /// Candidates to keep for each block.
    pub ranks: usize,
}

impl Request<'_> {
    #[inline(always)]
    fn colors<S: Simd, const C: usize>(&self, simd: S, batch: &[u32]) -> [Color<S, C>; 16] {
        let texels = gather_tiles(simd, self.tiles, batch);
        each!(texel in 16 => each!(c in C => channel::<S>(texels[texel], c) * self.scales[c]))
    }

    /// Ranks the modes with one subset.
    #[inline(never)]
    pub fn whole(&self, opaque: bool, survey: &mut Survey) {
        dispatch!(self.level, simd => survey.fill(simd, self.blocks, self.ranks, #[inline(always)] |batch, list| {
            rank_whole(simd, &gather_tiles(simd, self.tiles, batch), self.scales, opaque, list);
        }));
    }

    /// Ranks the shapes of `tour` in one or two modes that have `C` channels on their lines.
    #[inline(never)]
    pub fn cut<const C: usize, const CUTS: usize>(
        &self,
        modes: &[usize],
        tour: &[Stop<CUTS>],
        survey: &mut Survey,
    ) {
        dispatch!(self.level, simd => survey.fill(simd, self.blocks, self.ranks, #[inline(always)] |batch, list| {
            rank_cut::<_, C, CUTS>(simd, &self.colors(simd, batch), modes, tour, self.ranks, list);
        }));
    }
}

#[inline(always)]
fn rank_whole<S: Simd>(
    simd: S,
    texels: &[S::u32s; 16],
    scales: [f32; 4],
    opaque: bool,
    list: &mut Shortlist<S>,
) {
    let (mut moments, one) = (Moments::<S, 4>::new(simd), splat(simd, 1.0));
    let (mut least, mut most) = (texels[0].to_bytes(), texels[0].to_bytes());
    for &texel in texels {
        moments.add(&each!(c in 4 => channel::<S>(texel, c)), one);
        (least, most) = (least.min(texel.to_bytes()), most.max(texel.to_bytes()));
    }
    let plain = moments.covariance();
    let covariance = each!(i in 4 => each!(j in 4 => plain[i][j] * (scales[i] * scales[j])));
    // Indices miss only what lies between a channel's extremes. This measure of that equals the variance
    // for evenly spread values, and is zero for just two, as at the edge of a sprite.
    let between = each!(c in 4 => {
        let above = channel::<S>(most.bitcast(), c) * 16.0 - moments.sum[c];
        let below = moments.sum[c] - channel::<S>(least.bitcast(), c) * 16.0;
        (above * below - plain[c][c]) * (scales[c] * scales[c] / 32.0)
    });
    let all_between = between[0] + between[1] + between[2] + between[3];

    let joined = if opaque { MODE_6_OPAQUE } else { 6 };
    let spread = Spread::<S> { along: all_between, ..Spread::of(&covariance, 16) };
    list.offer(spread.error(MODES[joined].missed) + MODES[joined].rounding, joined, 0);
    each!(rotation in 4 => {
        let apart = (rotation + 3) % 4;
        let rest = each!(i in 3 => each!(j in 3 => covariance[(rotation + i) % 4][(rotation + j) % 4]));
        let spread = Spread::<S> { along: all_between - between[apart], ..Spread::of(&rest, 16) };
        for place in [4, 5, MODE_4_SWAPPED] {
            let mode = &MODES[place];
            if let Fourth::Apart(fourth) = mode.fourth {
                let estimate = spread.error(mode.missed) + between[apart] * fourth.missed();
                list.offer(estimate + mode.rounding, place, rotation as u32);
            }
        }
    });
}

#[inline(always)]
fn rank_cut<S: Simd, const C: usize, const CUTS: usize>(
    simd: S,
    colors: &[Color<S, C>; 16],
    modes: &[usize],
    tour: &[Stop<CUTS>],
    ranks: usize,
    list: &mut Shortlist<S>,
) {
    // A list for each mode, lest one crowd the other out.
    let length = ranks.div_ceil(modes.len());
    let mut lists = [Shortlist::new(simd, length), Shortlist::new(simd, length)];
    spread::survey::<S, C, CUTS>(
        simd,
        colors,
        tour,
        #[inline(always)]
        |shape, spread| {
            for (list, &place) in lists.iter_mut().zip(modes) {
                let mode = &MODES[place];
                if shape >> mode.variant_bits == 0 {
                    list.offer(spread.error(mode.missed) + mode.rounding, place, shape);
                }
            }
        },
    );
    for own in &lists[..modes.len()] {
        list.merge(own);
    }
}

//! Estimates how well lines suit the subsets of a block's texels, from their moments alone.

use fearless_simd::prelude::*;

use super::fit::{Color, Moments};
use super::{each, splat};

/// The summed squared distance of colours from their mean, in two parts.
#[derive(Clone, Copy)]
pub struct Spread<S: Simd> {
    /// Along the best line, which indices capture more or less finely.
    pub along: S::f32s,
    /// Across it, which they cannot capture.
    pub across: S::f32s,
}

impl<S: Simd> Spread<S> {
    /// Of `count` colours, from their [`Moments::covariance`].
    ///
    /// The largest eigenvalue comes from the trace and the Frobenius norm: exactly if the colours
    /// lie in a plane, and closely if they lie near a line.
    #[inline(always)]
    pub fn of<const C: usize>(covariance: &[Color<S, C>; C], count: u32) -> Self {
        let (mut trace, mut diagonal) = (covariance[0][0], covariance[0][0] * covariance[0][0]);
        let mut rest = covariance[1][0] * covariance[1][0];
        for (i, row) in covariance.iter().enumerate().skip(1) {
            trace += row[i];
            diagonal += row[i] * row[i];
            for &entry in &row[..if i > 1 { i } else { 0 }] {
                rest += entry * entry;
            }
        }
        let gap = ((diagonal + rest + rest) * 2.0 - trace * trace).max(0.0).sqrt();
        let scale = 0.5 / count as f32;
        Self { along: (trace + gap) * scale, across: (trace - gap) * scale }
    }

    /// The squared error to expect of indices that leave the share `missed` of the spread along the line.
    #[inline(always)]
    pub fn error(&self, missed: f32) -> S::f32s {
        self.across + self.along * missed
    }
}

/// One way to cut a block into `CUTS + 1` subsets, none of them empty.
#[derive(Clone, Copy)]
pub struct Stop<const CUTS: usize> {
    /// The format's number for it.
    pub shape: u32,
    /// A bit for each texel in each subset but one: any one.
    pub members: [u64; CUTS],
}

/// Orders the shapes of a block of this many `texels`, and picks the subsets that stand for each, so
/// that few texels change sides from one to the next. `CUTS` is 1 or 2.
pub const fn plan_tour<const CUTS: usize>(stops: &mut [Stop<CUTS>], texels: usize) {
    let mut last = [0; CUTS];
    let mut done = 0;
    while done < stops.len() {
        let (mut least, mut nearest, mut next) = (u32::MAX, done, stops[done]);
        // Each shape that is left, with each choice among its subsets.
        let mut choice = done * 9;
        while choice < stops.len() * 9 {
            let (place, picks) = (choice / 9, [choice % 3, choice / 3 % 3]);
            choice += 1;
            if picks[0] == picks[1] || picks[0] > CUTS {
                continue;
            }
            let mut stop = stops[place];
            let (second, third) = (stop.members[0], if CUTS == 2 { stop.members[CUTS - 1] } else { 0 });
            let subsets = [((1 << texels) - 1) ^ second ^ third, second, third];
            let (mut moves, mut cut) = (0, 0);
            while cut < CUTS {
                stop.members[cut] = subsets[picks[cut]];
                moves += (stop.members[cut] ^ last[cut]).count_ones();
                cut += 1;
            }
            if moves < least {
                (least, nearest, next) = (moves, place, stop);
            }
        }
        stops[nearest] = stops[done];
        (stops[done], last) = (next, next.members);
        done += 1;
    }
}

/// Calls `visit` with each shape of `tour` and the total spread of its subsets.
#[inline(always)]
pub fn survey<S: Simd, const C: usize, const CUTS: usize>(
    simd: S,
    colors: &[Color<S, C>],
    tour: &[Stop<CUTS>],
    mut visit: impl FnMut(u32, Spread<S>),
) {
    let all = Moments::<S, C>::of(simd, colors);
    let mut parts = [Moments::new(simd); CUTS];
    let mut last = [0; CUTS];
    for stop in tour {
        let (mut rest, mut others) = (all, colors.len() as u32);
        let spreads = each!(cut in CUTS => {
            let members = stop.members[cut];
            let mut moved = members ^ last[cut];
            while moved != 0 {
                let texel = moved.trailing_zeros() as usize;
                parts[cut].add(&colors[texel], splat(simd, [-1.0, 1.0][(members >> texel & 1) as usize]));
                moved &= moved - 1;
            }
            (rest, others) = (rest.without(&parts[cut]), others - members.count_ones());
            Spread::<S>::of(&parts[cut].covariance(), members.count_ones())
        });
        let mut total = Spread::<S>::of(&rest.covariance(), others);
        for spread in spreads {
            total.along += spread.along;
            total.across += spread.across;
        }
        last = stop.members;
        visit(stop.shape, total);
    }
}

//! Estimates how well lines suit a block's subsets, from their moments alone.

use fearless_simd::prelude::*;

use super::shapes::{Stop, WHOLE};
use crate::lanes::fit::{Color, Moments};
use crate::lanes::{each, splat};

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

/// Calls `visit` with each shape of `tour` and the total spread of its subsets.
#[inline(always)]
pub fn survey<S: Simd, const C: usize, const CUTS: usize>(
    simd: S,
    colors: &[Color<S, C>; 16],
    tour: &[Stop<CUTS>],
    mut visit: impl FnMut(u32, Spread<S>),
) {
    let all = Moments::<S, C>::of(simd, colors);
    let mut parts = [Moments::new(simd); CUTS];
    let mut last = [0; CUTS];
    for stop in tour {
        let (mut rest, mut others) = (all, WHOLE);
        let spreads = each!(cut in CUTS => {
            let members = stop.members[cut];
            let mut moved = members ^ last[cut];
            while moved != 0 {
                let texel = moved.trailing_zeros() as usize % 16;
                parts[cut].add(&colors[texel], splat(simd, [-1.0, 1.0][members as usize >> texel & 1]));
                moved &= moved - 1;
            }
            (rest, others) = (rest.without(&parts[cut]), others ^ members);
            Spread::<S>::of(&parts[cut].covariance(), members.count_ones())
        });
        let mut total = Spread::<S>::of(&rest.covariance(), others.count_ones());
        for spread in spreads {
            total.along += spread.along;
            total.across += spread.across;
        }
        last = stop.members;
        visit(stop.shape, total);
    }
}

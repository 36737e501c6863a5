//! The forms in which a line's endpoints are stored.

use fearless_simd::prelude::*;

use super::ranges::Range;
use crate::lanes::fit::{Color, dot};
use crate::lanes::{each, splat};

/// How the colours of a pair of endpoints are stored. Their alphas, if any, follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Two greys.
    Grey = 1,
    /// A colour, and the share of it that the darker end has.
    Scaled = 2,
    /// Two colours. With the brighter first, red and green are halfway to blue, and so twice as fine.
    Direct = 3,
}

impl Form {
    /// How many values a pair of endpoints has.
    pub fn values(self, alpha: bool) -> usize {
        2 * (self as usize + usize::from(alpha))
    }

    /// The format's number for it, the colour endpoint mode.
    pub fn number(self, alpha: bool) -> u32 {
        [[0, 4], [6, 10], [8, 12]][self as usize - 1][usize::from(alpha)]
    }
}

/// A pair of endpoints that can be stored.
#[derive(Clone, Copy)]
pub struct Ends<S: Simd, const C: usize> {
    /// As a decoder finds them.
    pub colors: [Color<S, C>; 2],
    /// As they are stored, two by two.
    pub values: [[S::f32s; 2]; 4],
}

/// The nearest values to a pair of endpoints, with the second making up for the first.
#[inline(always)]
fn round_pair<S: Simd>(range: &Range, ideal: [S::f32s; 2]) -> [S::f32s; 2] {
    let first = range.nearest::<S>(ideal[0]);
    [first, range.nearest::<S>(ideal[1] - (first - ideal[0]) * 0.5)]
}

impl<S: Simd, const C: usize> Ends<S, C> {
    /// The nearest to `ideal` in this form and range. They may come out in the other order.
    #[inline(always)]
    pub fn nearest(ideal: &[Color<S, C>; 2], form: Form, range: &Range) -> Self {
        let mut this = Self { colors: *ideal, values: [[ideal[0][0]; 2]; 4] };
        if C == 4 {
            this.values[form as usize] = round_pair::<S>(range, [ideal[0][C - 1], ideal[1][C - 1]]);
            [this.colors[0][C - 1], this.colors[1][C - 1]] = this.values[form as usize];
        }
        match form {
            Form::Grey => {
                let greys = each!(end in 2 => (ideal[end][0] + ideal[end][1] + ideal[end][2]) * (1.0 / 3.0));
                this.values[0] = round_pair::<S>(range, greys);
                this.set_colors(each!(end in 2 => [this.values[0][end]; 3]));
            }
            Form::Scaled => this.scale(each!(end in 2 => each!(c in 3 => ideal[end][c])), range),
            Form::Direct => {
                let (plain, contracted) =
                    (this.direct::<false>(ideal, range), this.direct::<true>(ideal, range));
                let finer = contracted.1.simd_lt(plain.1);
                this = contracted.0.or_else(finer, &plain.0);
            }
        }
        this
    }

    #[inline(always)]
    fn set_colors(&mut self, colors: [Color<S, 3>; 2]) {
        for (own, color) in self.colors.iter_mut().zip(colors) {
            own[..3].copy_from_slice(&color);
        }
    }

    #[inline(always)]
    fn or_else(&self, mask: S::mask32s, other: &Self) -> Self {
        Self {
            colors: each!(end in 2 => each!(c in C => mask.select(self.colors[end][c], other.colors[end][c]))),
            values: each!(pair in 4 => each!(i in 2 => mask.select(self.values[pair][i], other.values[pair][i]))),
        }
    }

    /// Fits the form by least squares, for texels spread evenly between the endpoints.
    #[inline(always)]
    fn scale(&mut self, [dark, bright]: [Color<S, 3>; 2], range: &Range) {
        let hue = each!(c in 3 => dark[c] + bright[c]);
        let share = dot::<S, 3>(&dark, &hue) / dot::<S, 3>(&bright, &hue).max(1.0);
        let stored = range.nearest::<S>(share * 256.0);
        let share = stored * (1.0 / 256.0);
        let per_weight = (share * share + share + 1.0).recip();
        let color = each!(c in 3 => {
            range.nearest::<S>(((dark[c] + 0.5) * (share + 0.5) + bright[c] * (share * 0.5 + 1.0)) * per_weight)
        });
        (self.values[0], self.values[1]) = ([color[0], color[1]], [color[2], stored]);
        self.set_colors([each!(c in 3 => (color[c] * share).floor()), color]);
    }

    /// Two whole colours beside this pair's alphas, and what their rounding costs.
    #[inline(always)]
    fn direct<const CONTRACTED: bool>(&self, ideal: &[Color<S, C>; 2], range: &Range) -> (Self, S::f32s) {
        let simd = ideal[0][0].token();
        let mut this = *self;
        let blue = round_pair::<S>(range, [ideal[0][2], ideal[1][2]]);
        let (mut cost, mut brighter) = (splat(simd, 0.0), splat(simd, 0.0));
        each!(c in 3 => {
            let stretched = each!(end in 2 => ideal[end][c] * 2.0 - blue[end] + 0.5);
            let pair = match (c, CONTRACTED) {
                (2, _) => blue,
                (_, true) => round_pair::<S>(range, stretched),
                (_, false) => round_pair::<S>(range, [ideal[0][c], ideal[1][c]]),
            };
            let misses = each!(end in 2 => {
                this.colors[end][c] = if CONTRACTED { ((pair[end] + blue[end]) * 0.5).floor() } else { pair[end] };
                this.colors[end][c] - ideal[end][c]
            });
            cost += misses[0] * (misses[0] + misses[1]) + misses[1] * misses[1];
            brighter += pair[1] - pair[0];
            this.values[c] = pair;
        });
        // The order of the stored colours tells the two kinds apart, and a decoder puts the darker first.
        let (mut reversed, falling) = (this, brighter.simd_lt(0.0));
        reversed.colors = [this.colors[1], this.colors[0]];
        let swapped = each!(pair in 4 => [this.values[pair][1], this.values[pair][0]]);
        if CONTRACTED {
            this.values = swapped;
            cost = brighter.simd_eq(0.0).select(splat(simd, f32::MAX), cost);
        } else {
            reversed.values = swapped;
        }
        (reversed.or_else(falling, &this), cost)
    }
}

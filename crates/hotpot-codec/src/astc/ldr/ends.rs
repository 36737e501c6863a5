//! The forms in which a line's endpoints are stored.

use fearless_simd::prelude::*;

use super::ranges::Rounding;
use crate::lanes::fit::{Color, dot};
use crate::lanes::{each, splat};

/// The cost of endpoints that cannot be stored.
pub const BARRED: f32 = 1e30;

/// How the colours of a pair of endpoints are stored. Their alphas, if any, follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Two greys.
    Grey,
    /// A colour, and the share of it that the darker end has.
    Scaled,
    /// Two colours. With the brighter first, red and green are halfway to blue, and so twice as fine.
    Direct,
    /// As `Direct`, but the second colour is a short way from the first, and both are twice as fine.
    Offset,
}

impl Form {
    pub const ALL: [Self; 4] = [Self::Grey, Self::Scaled, Self::Direct, Self::Offset];

    /// Its pairs of values less one, if it has no alpha.
    #[inline(always)]
    pub fn class(self) -> usize {
        (self as usize).min(2)
    }

    /// The format's numbers for it, the colour endpoint modes, without alpha and with.
    #[inline(always)]
    fn numbers(self) -> [u32; 2] {
        [[0, 4], [6, 10], [8, 12], [9, 13]][self as usize]
    }
}

/// The endpoints that a partition would like.
#[derive(Clone, Copy)]
pub struct Pair<S: Simd, const C: usize> {
    pub ideal: [Color<S, C>; 2],
    /// The error of each channel, over all the texels, if one end is off by one.
    pub stakes: Color<S, C>,
}

/// A pair of endpoints that can be stored.
#[derive(Clone, Copy)]
pub struct Ends<S: Simd, const C: usize> {
    /// As a decoder finds them.
    pub colors: [Color<S, C>; 2],
    /// As they are stored, two bytes to a number.
    pub values: [S::f32s; 4],
    /// The colour endpoint mode.
    pub number: S::u32s,
    /// What they add to the error of the ideal ones.
    pub cost: S::f32s,
}

impl<S: Simd, const C: usize> Ends<S, C> {
    /// Takes `other` in these `lanes`.
    #[inline(always)]
    pub fn take(&mut self, lanes: S::mask32s, other: &Self) {
        *self = Self {
            colors: each!(end in 2 => each!(c in C => lanes.select(other.colors[end][c], self.colors[end][c]))),
            values: each!(i in 4 => lanes.select(other.values[i], self.values[i])),
            number: lanes.select(other.number, self.number),
            cost: lanes.select(other.cost, self.cost),
        };
    }
}

/// The nearest values to a pair of endpoints, with the second making up for the first.
#[inline(always)]
fn round_pair<S: Simd>(range: &Rounding<S>, ideal: [S::f32s; 2]) -> [S::f32s; 2] {
    let first = range.nearest(ideal[0]);
    [first, range.nearest(ideal[1] - (first - ideal[0]) * 0.5)]
}

/// The nearest base and offset to a pair of endpoints: the values to store, and the ends that they mean.
/// The second value holds the base's top bit, and then the offset in six bits.
#[inline(always)]
fn round_offset<S: Simd>(range: &Rounding<S>, ideal: [S::f32s; 2]) -> [[S::f32s; 2]; 2] {
    let zero = splat(ideal[0].token(), 0.0);
    let top = ideal[0].simd_gt(127.5).select(zero + 128.0, zero);
    let first = range.nearest((ideal[0] - top) * 2.0 + 0.5);
    let base = (first * 0.5).floor() + top;
    let offset = ideal[1] - (base - ideal[0]) * 0.5 - base;
    let falls = offset.simd_lt(-0.5);
    let wrapped = falls.select(offset + 64.0, offset.max(0.0));
    let second = range.nearest(wrapped * 2.0 + top + 0.5);
    // Rounding may have crossed into another sign or top bit, so this decodes what was really stored.
    let stored_top = second.simd_gt(127.5).select(zero + 128.0, zero);
    let (base, wrapped) = (base - top + stored_top, ((second - stored_top) * 0.5).floor());
    [[first, second], [base, base + wrapped.simd_gt(31.5).select(wrapped - 64.0, wrapped)]]
}

#[inline(always)]
fn join<S: Simd>([first, second]: [S::f32s; 2]) -> S::f32s {
    second.mul_add(256.0, first)
}

#[inline(always)]
fn greys<S: Simd, const C: usize>(ideal: &[Color<S, C>; 2]) -> [S::f32s; 2] {
    each!(end in 2 => (ideal[end][0] + ideal[end][1] + ideal[end][2]) * (1.0 / 3.0))
}

/// The share of the bright end that the dark one has.
#[inline(always)]
fn dark_share<S: Simd, const C: usize>(ideal: &[Color<S, C>; 2]) -> S::f32s {
    let [dark, bright] = each!(end in 2 => each!(c in 3 => ideal[end][c]));
    let hue = each!(c in 3 => dark[c] + bright[c]);
    (dot::<S, 3>(&dark, &hue) / dot::<S, 3>(&bright, &hue).max(1.0)).max(0.0).min(1.0)
}

/// The best bright end by least squares, for texels spread evenly from a dark end that has this `share`.
#[inline(always)]
fn bright_end<S: Simd, const C: usize>(ideal: &[Color<S, C>; 2], share: S::f32s, lift: f32) -> Color<S, 3> {
    let per_weight = (share * share + share + 1.0).recip();
    each!(c in 3 => ((ideal[0][c] + lift) * (share + 0.5) + ideal[1][c] * (share * 0.5 + 1.0)) * per_weight)
}

impl<S: Simd, const C: usize> Pair<S, C> {
    /// What `colors` add to the error of the ideal ones, for texels spread evenly between them.
    #[inline(always)]
    fn cost(&self, colors: &[Color<S, C>; 2]) -> S::f32s {
        let squares = each!(c in C => {
            let [first, second] = each!(end in 2 => colors[end][c] - self.ideal[end][c]);
            first * (first + second) + second * second
        });
        dot::<S, C>(&squares, &self.stakes)
    }

    /// The [`cost`](Self::cost) of the nearest colours that a form could hold with endless bits.
    #[inline(always)]
    pub fn cost_of_form(&self, form: Form) -> S::f32s {
        let colors = match form {
            Form::Grey => each!(end in 2 => [greys::<S, C>(&self.ideal)[end]; 3]),
            Form::Scaled => {
                let share = dark_share::<S, C>(&self.ideal);
                let bright = bright_end::<S, C>(&self.ideal, share, 0.0);
                [each!(c in 3 => bright[c] * share), bright]
            }
            Form::Direct | Form::Offset => return splat(self.stakes[0].token(), 0.0),
        };
        self.cost(
            &each!(end in 2 => each!(c in C => if c < 3 { colors[end][c] } else { self.ideal[end][c] })),
        )
    }

    /// That of storing no alpha.
    #[inline(always)]
    pub fn cost_of_opacity(&self) -> S::f32s {
        let opaque = splat(self.stakes[0].token(), 255.0);
        self.cost(&each!(end in 2 => each!(c in C => if c < 3 { self.ideal[end][c] } else { opaque })))
    }

    /// The greatest difference between the ends in any channel.
    #[inline(always)]
    pub fn span(&self) -> S::f32s {
        let mut span = splat(self.stakes[0].token(), 0.0);
        each!(c in C => span = span.max((self.ideal[1][c] - self.ideal[0][c]).abs()));
        span
    }

    /// The nearest endpoints in this form and range, which store `alpha` in some lanes. They may come out
    /// in the other order.
    #[inline(always)]
    pub fn nearest(&self, form: Form, alpha: S::mask32s, range: &Rounding<S>) -> Ends<S, C> {
        let (simd, ideal) = (range.last.token(), &self.ideal);
        let number =
            alpha.select(S::u32s::splat(simd, form.numbers()[1]), S::u32s::splat(simd, form.numbers()[0]));
        if form.class() == 2 {
            return Ends { number, ..self.two_colors(form == Form::Offset, alpha, range) };
        }
        let (mut colors, mut values) = (*ideal, [splat(simd, 0.0); 4]);
        if C == 4 {
            let alphas = round_pair(range, [ideal[0][C - 1], ideal[1][C - 1]]);
            each!(end in 2 => colors[end][C - 1] = alpha.select(alphas[end], splat(simd, 255.0)));
            // They follow the colours, which have one pair or two.
            (values[1], values[2]) = (join::<S>(alphas), join::<S>(alphas));
        }
        if form == Form::Grey {
            let greys = round_pair(range, greys::<S, C>(ideal));
            each!(c in 3 => [colors[0][c], colors[1][c]] = greys);
            values[0] = join::<S>(greys);
        } else {
            let stored = range.nearest(dark_share::<S, C>(ideal) * 256.0);
            let share = stored * (1.0 / 256.0);
            // The dark end is rounded down.
            let bright = bright_end::<S, C>(ideal, share, 0.5);
            each!(c in 3 => {
                colors[1][c] = range.nearest(bright[c]);
                colors[0][c] = (colors[1][c] * share).floor();
            });
            (values[0], values[1]) =
                (join::<S>([colors[1][0], colors[1][1]]), join::<S>([colors[1][2], stored]));
        }
        Ends { colors, values, number, cost: self.cost(&colors) }
    }

    /// The better of the two kinds of [`Form::Direct`] or [`Form::Offset`].
    #[inline(always)]
    fn two_colors(&self, offset: bool, alpha: S::mask32s, range: &Rounding<S>) -> Ends<S, C> {
        let zero = splat(range.last.token(), 0.0);
        let mut best = Ends::<S, C> {
            colors: self.ideal,
            values: [zero; 4],
            number: zero.to_bits(),
            cost: zero + f32::MAX,
        };
        for contracted in [false, true] {
            // Each channel's ends in the order in which they are stored, and their values.
            let (mut ends, mut values) = ([[zero; 2]; C], [[zero; 2]; 4]);
            let order = if contracted { [self.ideal[1], self.ideal[0]] } else { self.ideal };
            each!(step in C => {
                // Blue comes first, as red and green may lean on it.
                let c = [2, 0, 1, 3][step];
                let leans = contracted && c < 2;
                let ideal = each!(end in 2 => if leans { order[end][c] * 2.0 - ends[2][end] + 0.5 } else { order[end][c] });
                [values[c], ends[c]] = if offset { round_offset(range, ideal) } else { [round_pair(range, ideal); 2] };
            });
            // The order of the stored colours tells a decoder which kind they are.
            let rise = (ends[0][1] - ends[0][0]) + (ends[1][1] - ends[1][0]) + (ends[2][1] - ends[2][0]);
            let wrong_way = if contracted { rise.simd_ge(0.0) } else { rise.simd_lt(0.0) };
            let stored = each!(end in 2 => each!(c in C => {
                let leaning = if contracted && c < 2 { ((ends[c][end] + ends[2][end]) * 0.5).floor() } else { ends[c][end] };
                let value = leaning.max(0.0).min(255.0);
                if c < 3 { value } else { alpha.select(value, zero + 255.0) }
            }));
            let colors = if contracted { [stored[1], stored[0]] } else { stored };
            let mut this = Ends::<S, C> {
                colors,
                values: each!(c in 4 => join::<S>(values[c])),
                cost: self.cost(&colors),
                ..best
            };
            if offset || contracted {
                this.cost = wrong_way.select(zero + BARRED, this.cost);
            } else {
                let values = each!(c in 4 => join::<S>([values[c][1], values[c][0]]));
                this.take(wrong_way, &Ends { colors: [colors[1], colors[0]], values, ..this });
            }
            best.take(this.cost.simd_lt(best.cost), &this);
        }
        best
    }
}

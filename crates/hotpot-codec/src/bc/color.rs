//! The colour block of BC1, BC2 and BC3: two RGB565 endpoints, and a 2-bit index for each texel.
//!
//! Texels are projected onto a line and cut into groups, one for each colour of the palette. Given
//! the groups, the best endpoints and their error follow from a few sums. The search tries several
//! cuts of the principal axis, then several of the best line so far, and so on.

use fearless_simd::prelude::*;

use super::pairs::{self, Pairs};
use super::plans::{ColorPlan, Cut};
use crate::Metric;
use crate::lanes::fit::{self, Color, Moments};
use crate::lanes::{each, round_within, splat, to_word};

/// The largest value of each of an endpoint's fields.
const TOPS: [f32; 3] = [31.0, 63.0, 31.0];
/// The bytes that one step of each field spans.
const STEPS: [f32; 3] = [255.0 / 31.0, 255.0 / 63.0, 255.0 / 31.0];
/// The length of the principal axis in whole numbers: the most that keeps projections within 16 bits.
const AXIS_LENGTH: f32 = 146.0;
/// Colours that spread less than this along their axis are first treated as one.
const FLAT: f32 = 2.5 * AXIS_LENGTH;

/// What a colour block may use, and how hard to search.
#[derive(Clone, Copy)]
pub struct ColorEncoder {
    /// The search.
    pub plan: &'static ColorPlan,
    /// The error to minimise.
    pub metric: Metric,
    /// Whether the format has the three-colour mode, as only BC1 does.
    pub three_colors: bool,
    /// Texels with less alpha than this become holes.
    pub alpha_threshold: u8,
}

/// A batch of blocks.
struct Block<S: Simd> {
    simd: S,
    /// Black at the holes, which so add nothing to any sum.
    channels: [Pairs<S>; 3],
    /// All ones at the holes, when the batch has any.
    holes: Option<Pairs<S>>,
    count: S::f32s,
    sum: Color<S, 3>,
    weights: [f32; 3],
}

/// Texels' places along a line, and the places of the line's ends.
struct Projection<S: Simd> {
    places: Pairs<S>,
    start: S::f32s,
    length: S::f32s,
}

/// Endpoints, as the values of their fields.
#[derive(Clone, Copy)]
pub struct Line<S: Simd> {
    pub ends: [Color<S, 3>; 2],
    /// The squared error, less a term that is the same for all of a block's lines.
    pub error: S::f32s,
}

impl<S: Simd> Line<S> {
    /// Takes `other` in the lanes of `mask`.
    #[inline(always)]
    pub fn replace(&mut self, mask: S::mask32s, other: &Self) {
        self.ends = each!(end in 2 => each!(c in 3 => mask.select(other.ends[end][c], self.ends[end][c])));
        self.error = mask.select(other.error, self.error);
    }
}

impl ColorEncoder {
    /// The endpoints and the indices of each block. Several formats call this, and share one copy of it.
    #[inline(never)]
    pub fn words<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; 2] {
        simd.vectorize(
            #[inline(always)]
            || self.search(simd, texels),
        )
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; 2] {
        let block = Block::new(simd, texels, self);
        let axis = block.principal_projection();
        let mut line = block.search::<3>(&axis, self.plan.four_colors);
        let mut words = block.pack::<3>(&line.ends, &block.nearest::<3>(&line));

        let always = self.three_colors && self.plan.always_three_colors;
        if always || block.holes.is_some() {
            let other = block.search::<2>(&axis, self.plan.three_colors);
            let better = other.error.simd_lt(line.error) & S::mask32s::splat(simd, always);
            let chosen = better | block.count.simd_lt(16.0);
            line.replace(chosen, &other);
            let other = block.pack::<2>(&other.ends, &block.nearest::<2>(&other));
            words = each!(i in 2 => chosen.select(other[i], words[i]));
        }
        words
    }
}

impl<S: Simd> Block<S> {
    #[inline(always)]
    fn new(simd: S, texels: &[S::u32s; 16], encoder: &ColorEncoder) -> Self {
        let mut channels = each!(c in 3 => pairs::channel::<S>(texels, c));
        let (mut holes, mut count) = (None, splat(simd, 16.0));
        if encoder.alpha_threshold > 0 {
            let alpha = pairs::channel::<S>(texels, 3);
            let clear = each!(i in 8 => alpha[i].simd_lt(i16::from(encoder.alpha_threshold)).to_vector());
            count += pairs::sum::<S>(&clear);
            if count.simd_lt(16.0).any_true() {
                channels = each!(c in 3 => each!(i in 8 => channels[c][i] & !clear[i]));
                holes = Some(clear);
            }
        }
        let sum = each!(c in 3 => pairs::sum::<S>(&channels[c]));
        Self { simd, channels, holes, count, sum, weights: super::weights(encoder.metric) }
    }

    /// Projects onto `axis`, whose whole numbers add up to 255 at most. Mid grey goes to 0.
    #[inline(always)]
    fn project(&self, axis: &Color<S, 3>) -> Pairs<S> {
        let origin = pairs::spread::<S>((axis[0] + axis[1] + axis[2]) * -128.0);
        let [r, g, b] = each!(c in 3 => pairs::spread::<S>(axis[c]));
        let [red, green, blue] = &self.channels;
        each!(i in 8 => (red[i] * r + green[i] * g) + (blue[i] * b + origin))
    }

    /// Moves the holes to the place `to`.
    #[inline(always)]
    fn hide(&self, places: Pairs<S>, to: i16) -> Pairs<S> {
        match &self.holes {
            Some(holes) => each!(i in 8 => places[i] & !holes[i] | holes[i] & to),
            None => places,
        }
    }

    /// Along the principal axis, from the first texel to the last.
    #[inline(always)]
    fn principal_projection(&self) -> Projection<S> {
        let mut moments = Moments { count: self.count, sum: self.sum, ..Moments::<S, 3>::new(self.simd) };
        let [red, green, blue] = &self.channels;
        moments.products[0][0] = pairs::dot::<S>(red, red);
        moments.products[1][0] = pairs::dot::<S>(green, red);
        moments.products[1][1] = pairs::dot::<S>(green, green);
        moments.products[2] = each!(c in 3 => pairs::dot::<S>(blue, &self.channels[c]));
        let scales = each!(c in 3 => (self.weights[c] / self.weights[1]).sqrt());
        let covariance = moments.covariance();
        let covariance = each!(i in 3 => each!(j in 3 => covariance[i][j] * (scales[i] * scales[j])));
        let axis = fit::principal_axis::<S, 3>(&covariance, 1);

        let places = self.project(&each!(c in 3 => (axis[c] * (scales[c] * AXIS_LENGTH)).round_ties_even()));
        let start = pairs::least::<S>(&self.hide(places, i16::MAX));
        let places = self.hide(places, i16::MIN);
        let length = pairs::greatest::<S>(&places) - start;
        // A flat block goes wholly to the second colour, which has finer steps than an endpoint.
        let flat = length.simd_lt(FLAT);
        Projection {
            places,
            start: flat.select(start - 4.0 * FLAT, start),
            length: flat.select(splat(self.simd, 12.0 * FLAT), length),
        }
    }

    /// Along `line`, from one endpoint to the other.
    #[inline(always)]
    fn projection(&self, line: &Line<S>) -> Projection<S> {
        // A step of red or blue is two of green, which makes the axis whole with no rounding.
        let scales = [2.0 * self.weights[0], self.weights[1], 2.0 * self.weights[2]];
        let shrink = if self.weights[1] > 1.0 { 0.5 } else { 1.0 };
        let [start, end] = &line.ends;
        let axis = each!(c in 3 => (end[c] - start[c]) * (scales[c] * shrink));
        Projection {
            places: self.hide(self.project(&axis), i16::MIN),
            start: fit::dot::<S, 3>(&axis, &each!(c in 3 => start[c] * STEPS[c] - 128.0)),
            length: fit::dot::<S, 3>(&axis, &each!(c in 3 => (end[c] - start[c]) * STEPS[c])),
        }
    }

    /// The best line of `LAST + 1` colours that these rounds of cuts find.
    #[inline(always)]
    fn search<const LAST: usize>(&self, axis: &Projection<S>, rounds: &[&[Cut]]) -> Line<S> {
        let mut best = self.fit::<LAST>(&axis.cut::<LAST>(&rounds[0][0]));
        let mut along_best;
        for (round, cuts) in rounds.iter().enumerate() {
            let (projection, cuts) = if round == 0 {
                (axis, &cuts[1..])
            } else {
                along_best = self.projection(&best);
                (&along_best, *cuts)
            };
            for cut in cuts {
                let line = self.fit::<LAST>(&projection.cut::<LAST>(cut));
                best.replace(line.error.simd_lt(best.error), &line);
            }
        }
        best
    }

    /// The endpoints that suit texels at these steps along the line.
    #[inline(always)]
    fn fit<const LAST: usize>(&self, indices: &Pairs<S>) -> Line<S> {
        let last = LAST as f32;
        let (total, squares) = (pairs::sum::<S>(indices), pairs::dot::<S>(indices, indices));
        let per_spread = (squares * self.count - total * total).max(1.0).recip();
        let per_texel = self.count.max(1.0).recip();
        // Moving the ends by x and y from their ideal adds (near x² + 2 both x y + far y²) / last².
        let (far, both) = (squares, total * last - squares);
        let near = self.count * (last * last) - total * last - both;
        let (far_pull, near_pull) = (both / far.max(1.0), both / near.max(1.0));

        let zero = splat(self.simd, 0.0);
        let mut line = Line { ends: [[zero; 3]; 2], error: zero };
        let channels = each!(c in 3 => {
            let trend = pairs::dot::<S>(indices, &self.channels[c]) * self.count - total * self.sum[c];
            let slope = trend * per_spread;
            let ideal_start = (self.sum[c] - slope * total) * (per_texel * (1.0 / STEPS[c]));
            let ideal_end = ideal_start + slope * (last / STEPS[c]);
            // Each end makes up for the rounding of the other.
            let start = round_within::<S>(ideal_start, TOPS[c]);
            let end = round_within::<S>(ideal_end - (start - ideal_start) * far_pull, TOPS[c]);
            let y = end - ideal_end;
            let start = round_within::<S>(ideal_start - y * near_pull, TOPS[c]);
            let x = start - ideal_start;
            let rounding = (near * x + (both + both) * y) * x + far * y * y;
            let error = rounding * (STEPS[c] * STEPS[c] / (last * last)) - slope * trend * per_texel;
            [start, end, error * self.weights[c]]
        });
        line.ends = each!(end in 2 => each!(c in 3 => channels[c][end]));
        line.error = channels[0][2] + channels[1][2] + channels[2][2];
        line
    }

    /// Each texel's nearest step along `line`.
    #[inline(always)]
    fn nearest<const LAST: usize>(&self, line: &Line<S>) -> Pairs<S> {
        self.projection(line).cut::<LAST>(&each!(i in 3 => (i as f32 + 0.5) / LAST as f32))
    }

    /// Lays out a block. The order of the endpoints is what tells a decoder the number of colours.
    #[inline(always)]
    fn pack<const LAST: usize>(&self, ends: &[Color<S, 3>; 2], steps: &Pairs<S>) -> [S::u32s; 2] {
        const LOW_BITS: u32 = 0x5555_5555;
        let [start, end] =
            each!(i in 2 => to_word::<S>(ends[i][0] * 2048.0 + ends[i][1] * 32.0 + ends[i][2]));
        let steps = pairs::pack::<S>(steps, 2);
        let (low, high) = (steps & LOW_BITS, steps >> 1 & LOW_BITS);
        let (lesser, greater) = (start.min(end), start.max(end));
        if LAST == 3 {
            // Steps 0 to 3 are indices 0, 2, 3, 1. Equal endpoints have only step 0, so no hole appears.
            let indices = (low ^ high) << 1 | high;
            [greater | lesser << 16, start.simd_lt(end).select(indices ^ LOW_BITS, indices)]
        } else {
            // Steps 0 to 2 are indices 0, 2, 1, and a hole is 3.
            let indices = low << 1 | start.simd_gt(end).select((low | high) ^ LOW_BITS, high);
            let indices = match &self.holes {
                Some(holes) => indices | pairs::pack::<S>(&each!(i in 8 => holes[i] & 3), 2),
                None => indices,
            };
            [lesser | greater << 16, indices]
        }
    }
}

impl<S: Simd> Projection<S> {
    /// How many of the first `LAST` boundaries of `cut` each texel lies beyond.
    #[inline(always)]
    fn cut<const LAST: usize>(&self, cut: &Cut) -> Pairs<S> {
        let bounds = each!(i in LAST => {
            pairs::spread::<S>((self.start + self.length * cut[i]).max(-32768.0).min(32767.0).floor())
        });
        each!(i in 8 => {
            let mut beyond = -self.places[i].simd_gt(bounds[0]).to_vector();
            for &bound in &bounds[1..] {
                beyond -= self.places[i].simd_gt(bound).to_vector();
            }
            beyond
        })
    }
}

//! Picks the layout and the forms in which a block's endpoints are stored.

use fearless_simd::prelude::*;

use super::MAX_PARTITIONS;
use super::ends::{BARRED, Ends, Form, Pair};
use super::layouts::{self, CLASSES, LAYOUTS};
use super::modes::Mode;
use super::ranges::{Range, Rounding};
use crate::lanes::trials::Shortlist;
use crate::lanes::{MAX_LANES, each, splat};

/// The endpoints of each partition.
pub type AllEnds<S, const C: usize> = [Ends<S, C>; MAX_PARTITIONS];

/// The room that each lane's mode leaves for endpoints.
pub struct Storage<'a, S: Simd> {
    pub modes: [&'a Mode; MAX_LANES],
    /// The square of each layout's step, or 0 where it does not fit.
    pub steps: [S::f32s; LAYOUTS],
    /// Whether only [`Form::Grey`] will do.
    pub grey: bool,
    /// How many of the likeliest layouts to round.
    pub tries: usize,
}

/// A layout of endpoints for each of some `lanes`.
struct Layout<S: Simd> {
    lanes: S::mask32s,
    mixed: S::mask32s,
    /// Two bits for each partition's class.
    classes: S::u32s,
    range: Rounding<S>,
}

#[inline(always)]
fn total_cost<S: Simd, const C: usize>(ends: &[Ends<S, C>]) -> S::f32s {
    let mut total = ends[0].cost;
    for ends in &ends[1..] {
        total += ends.cost;
    }
    total
}

impl<S: Simd> Storage<'_, S> {
    /// The layout that holds `pairs` best, and the endpoints in it.
    #[inline(always)]
    pub fn round<const C: usize>(&self, pairs: &[Pair<S, C>]) -> (S::u32s, AllEnds<S, C>) {
        let Self { modes, steps, tries, .. } = self;
        let simd = steps[0].token();
        let zero = splat(simd, 0.0);
        let mut likeliest = Shortlist::new(simd, *tries);
        let costs = layouts::costs(simd, pairs, self.grey);
        for (layout, cost) in costs[..if pairs.len() > 1 { LAYOUTS } else { C }].iter().enumerate() {
            let estimate = steps[layout].simd_gt(0.0).select(cost.at(steps[layout]), zero + BARRED);
            // Mixed forms win a tie, as they leave more choice.
            likeliest.offer_variants(estimate, cost.classes | ((15 - layout as u32) << 6));
        }
        let unfit = Ends::<S, C> {
            colors: pairs[0].ideal,
            values: [zero; 4],
            number: zero.to_bits(),
            cost: zero + BARRED,
        };
        let (mut best, mut best_layouts) = ([unfit; MAX_PARTITIONS], zero.to_bits());
        for rank in 0..*tries {
            // Estimates are rough, so one that is a few times the best so far still has a chance.
            let hopeful =
                likeliest.estimates(rank).simd_lt((total_cost(&best[..pairs.len()]) * 3.0).min(BARRED * 0.5));
            if !hopeful.any_true() {
                break;
            }
            let (layouts, classes) = (likeliest.variants(rank) >> 6 ^ 15, likeliest.variants(rank));
            let mut words = [[0; MAX_LANES]; 4];
            for (lane, &layout) in layouts.as_slice().iter().enumerate() {
                let own = modes[lane].colors[layout as usize].map_or([0; 4], Range::words);
                each!(i in 4 => words[i][lane] = own[i]);
            }
            let range =
                Rounding::new(&each!(i in 4 => S::u32s::from_slice(simd, &words[i][..S::u32s::LEN])), 255.0);
            let mut ends = [unfit; MAX_PARTITIONS];
            let choice = Layout { lanes: hopeful, mixed: layouts.simd_ge(CLASSES as u32), classes, range };
            self.round_ends(pairs, &choice, &mut ends);
            let better = hopeful & total_cost(&ends[..pairs.len()]).simd_lt(total_cost(&best[..pairs.len()]));
            best_layouts = better.select(layouts, best_layouts);
            for (best, ends) in best.iter_mut().zip(&ends[..pairs.len()]) {
                best.take(better, ends);
            }
        }
        (best_layouts, best)
    }

    /// Improves `best` with each form that `layout` allows.
    #[inline(always)]
    fn round_ends<const C: usize>(&self, pairs: &[Pair<S, C>], layout: &Layout<S>, best: &mut AllEnds<S, C>) {
        let mut ends = *best;
        for &form in &Form::ALL[..if self.grey { 1 } else { Form::ALL.len() }] {
            let barred = splat(layout.classes.token(), BARRED);
            for (index, (ends, pair)) in ends.iter_mut().zip(pairs).enumerate() {
                let class = layout.classes >> (2 * index as u32) & 3;
                let alpha = class.simd_eq(form.class() as u32 + 1);
                let mut fits = layout.lanes
                    & (class.simd_eq(form.class() as u32) | alpha & class.simd_lt(4 * (C as u32 - 3)));
                if form == Form::Offset {
                    fits &= layout.range.last.simd_lt(255.0) & pair.span().simd_lt(36.0);
                }
                if fits.any_true() {
                    *ends = pair.nearest(form, alpha, &layout.range);
                }
                ends.cost = fits.select(ends.cost, barred);
            }
            let (ends, best) = (&ends[..pairs.len()], &mut best[..pairs.len()]);
            let total = total_cost(ends);
            let together = !layout.mixed & total.simd_lt(total_cost(best).min(barred));
            for (best, ends) in best.iter_mut().zip(ends) {
                let better = together | layout.mixed & ends.cost.simd_lt(best.cost);
                if better.any_true() {
                    best.take(better, ends);
                }
            }
        }
    }
}

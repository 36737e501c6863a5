//! How many values each partition's endpoints have, which decides how finely all of them are stored.
//!
//! A form's class is its number of pairs of values, less one. Partitions either all have one form, or at the
//! price of a few bits mix forms from two neighbouring classes.

use fearless_simd::prelude::*;

use super::MAX_PARTITIONS;
use super::ends::{BARRED, Form, Pair};
use crate::lanes::{each, splat};

pub const CLASSES: usize = 4;
/// The most pairs of values in a block.
pub const MAX_PAIRS: usize = 9;
/// One for each class that all may share, and then one for each total of pairs in mixed forms, from two up.
pub const LAYOUTS: usize = CLASSES + MAX_PAIRS - 1;

// These were fitted to a set of photographs and game textures.
/// The error of rounding, for each unit of stake, squared step, and distance (up to 4) from 0 or 255.
const ROUNDING: f32 = 0.013;
/// The share of that which is left where [`Form::Offset`] will serve.
const OFFSET_ROUNDING: f32 = 0.18;
/// What a form's own error counts for.
const FORM: f32 = 1.3;
const TYPICAL_STEP_SQUARED: f32 = 30.0;

pub fn is_mixed(layout: usize) -> bool {
    layout >= CLASSES
}

/// The pairs of values in a layout, if this many `partitions` can have it.
pub fn pairs(layout: usize, partitions: usize, alpha: bool) -> Option<usize> {
    let pairs = if is_mixed(layout) { layout - CLASSES + 2 } else { (layout + 1) * partitions };
    let most = MAX_PAIRS.min(partitions * (CLASSES - usize::from(!alpha)));
    ((partitions..=most).contains(&pairs) && (partitions > 1 || !is_mixed(layout))).then_some(pairs)
}

/// An estimate of what storing endpoints adds to the error.
#[derive(Clone, Copy)]
pub struct Cost<S: Simd> {
    /// However finely they are stored.
    fixed: S::f32s,
    /// For each squared step of their range.
    rounding: S::f32s,
    /// Two bits for each partition's class.
    pub classes: S::u32s,
}

impl<S: Simd> Cost<S> {
    #[inline(always)]
    pub fn at(&self, step_squared: impl SimdInto<S::f32s, S>) -> S::f32s {
        self.fixed + self.rounding * step_squared.simd_into(self.fixed.token())
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self {
            fixed: self.fixed + other.fixed,
            rounding: self.rounding + other.rounding,
            classes: self.classes | other.classes,
        }
    }

    /// Takes `other` where it is less at a typical step.
    #[inline(always)]
    fn improve(&mut self, other: &Self) {
        let better = other.at(TYPICAL_STEP_SQUARED).simd_lt(self.at(TYPICAL_STEP_SQUARED));
        *self = Self {
            fixed: better.select(other.fixed, self.fixed),
            rounding: better.select(other.rounding, self.rounding),
            classes: better.select(other.classes, self.classes),
        };
    }
}

/// The cost of each layout for these partitions. `grey` bars every form but [`Form::Grey`].
#[inline(always)]
pub fn costs<S: Simd, const C: usize>(simd: S, pairs: &[Pair<S, C>], grey: bool) -> [Cost<S>; LAYOUTS] {
    let zero = splat(simd, 0.0);
    let free = Cost::<S> { fixed: zero, rounding: zero, classes: S::u32s::splat(simd, 0) };
    let barred = Cost::<S> { fixed: zero + BARRED, ..free };
    let (mut layouts, mut by_class) = ([barred; LAYOUTS], [[barred; CLASSES]; MAX_PARTITIONS]);
    // Every range holds 0 and 255, so ends near those need less rounding.
    let (mut rounded, mut short) = ([[zero; C]; MAX_PARTITIONS], [zero.simd_eq(0.0); MAX_PARTITIONS]);
    for (index, pair) in pairs.iter().enumerate() {
        rounded[index] = each!(c in C => {
            let [first, second] = each!(end in 2 => pair.ideal[end][c].min(-pair.ideal[end][c] + 255.0).max(0.5).min(4.0));
            (first + second) * pair.stakes[c] * ROUNDING
        });
        short[index] = pair.span().simd_lt(32.0);
    }
    for &form in &Form::ALL[..if grey { 1 } else { 3 }] {
        // Without alpha, and with it.
        let mut shared = [free; 2];
        for (index, pair) in pairs.iter().enumerate() {
            let (color_cost, opaque_cost) = (pair.cost_of_form(form) * FORM, pair.cost_of_opacity());
            let colors = rounded[index][0] + rounded[index][1] + rounded[index][2];
            let share = if form == Form::Direct {
                short[index].select(zero + OFFSET_ROUNDING, zero + 1.0)
            } else {
                zero + 1.0
            };
            #[allow(clippy::needless_range_loop, reason = "the index is a count of channels too")]
            for alpha in 0..C - 2 {
                let class = form.class() + alpha;
                let cost = Cost::<S> {
                    fixed: if alpha == 0 { color_cost + opaque_cost } else { color_cost },
                    rounding: if alpha == 0 {
                        colors * share
                    } else {
                        (colors + rounded[index][C - 1]) * share
                    },
                    classes: S::u32s::splat(simd, (class as u32) << (2 * index)),
                };
                by_class[index][class].improve(&cost);
                shared[alpha] = shared[alpha].plus(&cost);
            }
        }
        for (alpha, shared) in shared[..C - 2].iter().enumerate() {
            layouts[form.class() + alpha].improve(shared);
        }
    }
    if pairs.len() > 1 {
        let classes = if grey { C - 2 } else { C };
        for low in 0..classes {
            // A bit for each partition that is in the next class. For all to be there is the next `low`.
            for raised in 0..if low + 1 < classes { (1_usize << pairs.len()) - 1 } else { 1 } {
                let total = (low + 1) * pairs.len() + raised.count_ones() as usize;
                if total <= MAX_PAIRS {
                    let mut cost = free;
                    for (index, by_class) in by_class[..pairs.len()].iter().enumerate() {
                        cost = cost.plus(&by_class[low + (raised >> index & 1)]);
                    }
                    layouts[CLASSES + total - 2].improve(&cost);
                }
            }
        }
    }
    layouts
}

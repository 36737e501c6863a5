//! Searches the sizes of a page, and the orders of its rectangles, for the tightest fit.

use std::cmp::Reverse;

use super::grid::Grid;
use super::skyline::{self, Filling, Kind, NO_FIT, Pair, Shape, area};

/// Bounds each search for a page to a few milliseconds. The unit is a test of one shape against one gap.
const WORK: u64 = 16_000_000;

/// What to place first. Each suits some sets of rectangles.
const PRIORITIES: [fn(u64, u64) -> u64; 4] = [
    |width, height| height << 16 | width,
    |width, height| width * height,
    |width, height| (width + height) << 16 | height,
    |width, height| width.max(height) << 16 | width,
];

/// Some rectangles, and the ways to order them.
pub struct Search<'a> {
    kinds: &'a [Kind],
    grid: &'a Grid,
    orders: [Vec<Shape>; PRIORITIES.len()],
    /// The area of all the rectangles.
    area: u64,
    /// The least width and height of a bin that holds any one of them.
    least: Pair,
}

impl<'a> Search<'a> {
    pub fn new(kinds: &'a [Kind], grid: &'a Grid) -> Self {
        let shapes =
            (0..kinds.len() as u32).flat_map(|kind| [false, true].map(|turned| Shape { kind, turned }));
        let shapes: Vec<_> = shapes.filter(|shape| shape.size(kinds) != NO_FIT).collect();
        let orders = PRIORITIES.map(|priority| {
            let mut order = shapes.clone();
            order.sort_by_cached_key(|shape| {
                let [width, height] = shape.size(kinds);
                Reverse(priority(width as u64, height as u64))
            });
            order
        });
        let area = kinds.iter().map(|kind| kind.area() * kind.count as u64).sum();
        let least = [0, 1].map(|axis| {
            kinds.iter().map(|kind| kind.sizes[0][axis].min(kind.sizes[1][axis])).max().unwrap_or(1)
        });
        Self { kinds, grid, orders, area, least }
    }

    /// All of the rectangles on the largest page, or failing that as much of their area as will go.
    pub fn fullest(&self) -> Filling {
        let mut best = Filling::default();
        for order in &self.orders {
            let filling = skyline::fill(self.grid.largest(), self.kinds, order, u64::MAX);
            if filling.complete {
                return filling;
            } else if filling.covered > best.covered {
                best = filling;
            }
        }
        best
    }

    /// The same, but if their area would fit, with a search for a way to save another page.
    pub fn fullest_with_search(&self) -> Filling {
        let (fullest, bin) = (self.fullest(), self.grid.largest());
        let Some(spare) = area(bin).checked_sub(self.area).filter(|_| !fullest.complete) else {
            return fullest;
        };
        let mut random = Random::default();
        let orders = self.orders.iter().cycle().take(self.attempts());
        let mut fillings = orders.map(|order| skyline::fill(bin, self.kinds, &random.disturb(order), spare));
        fillings.find(|filling| filling.complete).unwrap_or(fullest)
    }

    fn attempts(&self) -> usize {
        let count: u64 = self.kinds.iter().map(|kind| kind.count as u64).sum();
        (WORK / (count * (400 + self.orders[0].len() as u64))).clamp(8, 8 * count * count) as usize
    }

    /// The smallest page that a set amount of work finds, starting from the complete filling `best`.
    pub fn smallest(&self, best: Filling) -> Filling {
        // Always two searches, whatever the number of threads.
        let (one, other) =
            rayon::join(|| self.shrink(best.clone(), Random(0)), || self.shrink(best.clone(), Random(1)));
        if self.cost(&other) < self.cost(&one) { other } else { one }
    }

    fn shrink(&self, mut best: Filling, mut random: Random) -> Filling {
        let needed = self.area * u64::from(self.grid.unit[0] * self.grid.unit[1]);
        for order in &self.orders {
            let width = self.width_near(needed, 100);
            self.attempt([width, u64::MAX], order, &mut best);
        }
        for order in self.orders.iter().cycle().take(self.attempts()) {
            let best_area = self.cost(&best).0;
            let slack = best_area.saturating_sub(needed);
            let goal = best_area - 1 - slack * random.below(15) / 100;
            // Sides stay within 2:1 of each other, unless that wastes much.
            let is_loose = slack > best_area / 12 && random.below(2) == 0;
            let width =
                self.width_near(goal, if is_loose { 35 + random.below(250) } else { 71 + random.below(71) });
            let order = random.disturb(order);
            self.attempt([width, if self.grid.square { width } else { goal / width }], &order, &mut best);
        }
        best
    }

    /// A width for a page of `area` texels: about `percent` of a square's, but one that can succeed.
    fn width_near(&self, area: u64, percent: u64) -> u64 {
        let [least_width, least_height] = self.grid.page_size(self.least).map(u64::from);
        let max_side = u64::from(self.grid.max_side);
        let width = (area.isqrt() * percent / 100).max(area.div_ceil(max_side)).min(area / least_height);
        let units = self.grid.units_within(0, width.max(least_width));
        self.grid.page_size([units, 1])[0].into()
    }

    /// Tries a page of at most `size` texels.
    fn attempt(&self, size: [u64; 2], order: &[Shape], best: &mut Filling) {
        let bin = [0, 1].map(|axis| self.grid.units_within(axis, size[axis]));
        if let Some(spare) = area(bin).checked_sub(self.area) {
            let filling = skyline::fill(bin, self.kinds, order, spare);
            if filling.complete && self.cost(&filling) < self.cost(best) {
                *best = filling;
            }
        }
    }

    /// The area of a filling's page and then, since squarer is better, its longer side.
    fn cost(&self, filling: &Filling) -> (u64, u32) {
        let [width, height] = self.grid.page_size(filling.extent);
        (u64::from(width * height), width.max(height))
    }
}

/// A linear congruential generator. Layouts are part of the output, so its sequence must never change.
#[derive(Default)]
struct Random(u64);

impl Random {
    /// `order` with a few near neighbours exchanged.
    fn disturb(&mut self, order: &[Shape]) -> Vec<Shape> {
        let mut order = order.to_vec();
        for _ in 0..self.below(4) {
            let first = self.below(order.len() as u64) as usize;
            let second = (first + 1 + self.below(8) as usize).min(order.len() - 1);
            order.swap(first, second);
        }
        order
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((self.0 >> 32) * limit) >> 32
    }
}

//! Makes the first selectors, and moves the entries of both codebooks to suit the blocks that chose them.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::Entry;
use super::choose::Choice;
use super::endpoint::{Block, Endpoint, Palette, Scores, groups};
use super::plan::Terms;
use super::selectors::FLAT;
use super::tiles::{Run, Tile};
use crate::lanes::each;

/// The fewest runs of a partial sample that may move an endpoint, which runs outside it may need.
const QUORUM: f32 = 4.0;

/// The loss, in bits at their price, over which a run asks for a selector of its own.
const REQUEST_BITS: f32 = 35.0;

/// The tiles that the codebooks are trained on.
pub struct Sample<'a> {
    /// In no useful order.
    pub tiles: Vec<&'a Tile<'a>>,
    /// How many runs of the texture each of theirs stands for.
    scale: f32,
    terms: &'a Terms,
}

impl<'a> Sample<'a> {
    /// Takes tiles from all over the texture, with about `most_runs` at most.
    pub fn new(all: &'a [Tile<'a>], most_runs: usize, terms: &'a Terms) -> Self {
        let total: usize = all.iter().map(|tile| tile.runs.len()).sum();
        // Steps of the golden ratio never keep time with the picture.
        let mut shuffled: Vec<_> = (0u32..).zip(all).collect();
        shuffled.sort_by_key(|&(number, _)| number.wrapping_mul(0x9E37_79B9));
        let (mut tiles, mut taken) = (Vec::new(), 0);
        for (_, tile) in shuffled {
            if taken < most_runs {
                tiles.push(tile);
                taken += tile.runs.len();
            }
        }
        Self { tiles, scale: total as f32 / taken as f32, terms }
    }

    /// The selectors that evenly spaced runs would like, and more of them where there is more contrast.
    pub fn first_selectors(&self, most: usize) -> Vec<Entry<u32>> {
        let terms = self.terms;
        let chance =
            |run: &Run, rate: f32| ((run.gain() * terms.weight(run) / terms.price + 40.0) * rate).min(1.0);
        let runs = || self.tiles.iter().flat_map(|&tile| tile.runs.iter().map(move |run| (tile, run)));
        let full_rate = 0.0015 * self.scale;
        let mut rate = full_rate;
        loop {
            let expected: f32 = runs().map(|(_, run)| chance(run, rate)).sum();
            if expected <= most as f32 {
                break;
            }
            rate *= 0.9 * most as f32 / expected;
        }
        loop {
            let (mut entries, mut due) = (FLAT.map(|value| Entry { value, uses: 0.0 }).to_vec(), 0.5);
            dispatch!(terms.level, simd => for (tile, run) in runs() {
                due += chance(run, rate);
                if due >= 1.0 {
                    let palette = Palette::new(run.wish, terms.weights);
                    let value = Block::new(simd, &tile.texels(run)).scores(&palette).best_selector();
                    entries.push(Entry { value, uses: self.scale / chance(run, rate) });
                    due -= 1.0;
                }
            });
            let mut entries = merge(entries, FLAT.len());
            // Drawn art repeats its selectors, which leaves room for the rarer ones.
            if 2 * entries.len() > most || rate >= full_rate {
                entries.truncate(most);
                return entries;
            }
            rate = full_rate.min(rate * most as f32 / entries.len() as f32 * 0.8);
        }
    }

    /// Refits both codebooks to the `choices` of each tile, and drops the entries that were not chosen.
    pub fn train(
        &self,
        choices: &[Vec<Choice>],
        endpoints: &mut Vec<Entry<Endpoint>>,
        selectors: &mut Vec<Entry<u32>>,
        most: usize,
    ) {
        dispatch!(self.terms.level, simd => {
            self.move_endpoints(simd, choices, endpoints, selectors);
            self.move_selectors(simd, choices, endpoints, selectors, most);
        });
        *endpoints = merge(std::mem::take(endpoints), 1);
        *selectors = merge(std::mem::take(selectors), FLAT.len());
    }

    #[inline(always)]
    fn move_endpoints<S: Simd>(
        &self,
        simd: S,
        choices: &[Vec<Choice>],
        endpoints: &mut [Entry<Endpoint>],
        selectors: &[Entry<u32>],
    ) {
        #[derive(Clone, Default)]
        struct Members {
            groups: [[f32; 4]; 4],
            runs: f32,
            unpredicted: f32,
            any_grey: bool,
        }
        let mut all = vec![Members::default(); endpoints.len()];
        for (tile, choices) in self.tiles.iter().zip(choices) {
            for (run, choice) in tile.runs.iter().zip(choices) {
                let (members, selector) =
                    (&mut all[usize::from(choice.endpoint)], selectors[usize::from(choice.selector)].value);
                let weight = self.terms.weight(run);
                for (total, own) in members.groups.iter_mut().zip(groups(&tile.texels(run), selector)) {
                    *total = each!(field in 4 => total[field] + own[field] * weight);
                }
                members.runs += 1.0;
                members.unpredicted += f32::from(!choice.is_predicted);
                members.any_grey |= run.is_grey;
            }
        }
        let is_partial = self.scale > 1.0;
        for (number, (entry, mut members)) in endpoints.iter_mut().zip(all).enumerate() {
            entry.uses = (members.unpredicted * self.scale).max(if is_partial {
                entry.uses.min(self.scale)
            } else {
                0.0
            });
            if members.any_grey {
                for group in &mut members.groups {
                    let grey = (group[0] + group[1] + group[2]) / 3.0;
                    group[..3].fill(grey);
                }
            }
            if number > 0 && members.runs >= if is_partial { QUORUM } else { 1.0 } {
                entry.value = Endpoint::fit(simd, &members.groups, self.terms.weights).0;
            }
        }
    }

    #[inline(always)]
    fn move_selectors<S: Simd>(
        &self,
        simd: S,
        choices: &[Vec<Choice>],
        endpoints: &[Entry<Endpoint>],
        selectors: &mut Vec<Entry<u32>>,
        most: usize,
    ) {
        let terms = self.terms;
        let palettes: Vec<_> =
            endpoints.iter().map(|entry| Palette::new(entry.value, terms.weights)).collect();
        let mut totals = vec![Scores([f32x16::splat(simd, 0.0); 4]); selectors.len()];
        let mut requests = Vec::new();
        selectors.iter_mut().for_each(|entry| entry.uses = 0.0);
        for (tile, choices) in self.tiles.iter().zip(choices) {
            for (run, choice) in tile.runs.iter().zip(choices) {
                let scores =
                    Block::new(simd, &tile.texels(run)).scores(&palettes[usize::from(choice.endpoint)]);
                let (least, weight) = (scores.least(), terms.weight(run));
                let (total, entry) =
                    (&mut totals[usize::from(choice.selector)], &mut selectors[usize::from(choice.selector)]);
                total.0 = each!(k in 4 => total.0[k] + (scores.0[k] - least) * weight);
                entry.uses += self.scale;
                let loss = (scores.total(entry.value) - least.reduce_sum()) * weight;
                if loss > REQUEST_BITS * terms.price {
                    requests.push((loss, scores.best_selector()));
                }
            }
        }
        for (entry, total) in selectors.iter_mut().zip(&totals).skip(FLAT.len()) {
            entry.value = total.best_selector();
        }
        // The runs that are served worst get selectors of their own, while there is room.
        requests.sort_by(|a, b| b.0.total_cmp(&a.0));
        requests.truncate(most.saturating_sub(selectors.iter().filter(|entry| entry.uses > 0.0).count()));
        selectors.extend(requests.into_iter().map(|(_, value)| Entry { value, uses: 2.0 * self.scale }));
    }
}

/// Joins equal entries and drops unused ones, but leaves the first few `fixed` where they are.
fn merge<T: Copy + Ord>(mut entries: Vec<Entry<T>>, fixed: usize) -> Vec<Entry<T>> {
    let mut rest = entries.split_off(fixed);
    rest.retain(|entry| entry.uses > 0.0);
    rest.sort_by_key(|entry| entry.value);
    for equals in rest.chunk_by(|a, b| a.value == b.value) {
        let (value, uses) = (equals[0].value, equals.iter().map(|entry| entry.uses).sum());
        match entries[..fixed].iter_mut().find(|entry| entry.value == value) {
            Some(entry) => entry.uses += uses,
            None => entries.push(Entry { value, uses }),
        }
    }
    entries
}

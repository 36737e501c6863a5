//! Gives each block the entries that cost least: their error, plus a price for each bit that names them.

use fearless_simd::{dispatch, prelude::*, u32x16};

use super::endpoint::Block;
use super::endpoints::{Endpoints, MOST_RIVALS};
use super::plan::{Pass, Terms};
use super::selectors::Selectors;
use super::tiles::{Run, TILE_WIDTH, Tile};

/// About what it takes to say that an endpoint is that of the block to the left, above, or above and to the left.
const NEIGHBOUR_BITS: [f32; 3] = [1.7, 2.0, 3.3];

/// About the most that it takes to repeat the selector of the block before.
const REPEAT_BITS: f32 = 7.0;

/// Stands for the endpoint of a block outside the tile.
const UNKNOWN: u16 = u16::MAX;

/// A run's numbers in the codebooks.
#[derive(Clone, Copy)]
pub struct Choice {
    /// In the codebook of endpoints.
    pub endpoint: u16,
    /// In the codebook of selectors.
    pub selector: u16,
    /// Whether a neighbour has the same endpoint.
    pub is_predicted: bool,
}

/// One pass over some tiles.
pub struct Chooser<'a> {
    /// One codebook.
    pub endpoints: Endpoints<'a>,
    /// The other.
    pub selectors: Selectors<'a>,
    /// What errors and bits cost.
    pub terms: &'a Terms,
    /// How hard to search.
    pub pass: Pass,
}

/// What a block can refer to cheaply.
#[derive(Clone, Copy)]
struct Context {
    neighbours: [u16; 3],
    last_selector: u16,
}

impl Chooser<'_> {
    /// A choice for each run of `tile`.
    pub fn choose(&self, tile: &Tile<'_>) -> Vec<Choice> {
        dispatch!(self.terms.level, simd => self.choose_runs(simd, tile))
    }

    #[inline(always)]
    fn choose_runs<S: Simd>(&self, simd: S, tile: &Tile<'_>) -> Vec<Choice> {
        // The endpoints of this row and the one above, after a column that is outside the tile.
        let mut rows = [[UNKNOWN; TILE_WIDTH + 1]; 2];
        let (mut choices, mut scratch) = (Vec::with_capacity(tile.runs.len()), self.selectors.scratch());
        let mut last_selector = 0;
        for run in &tile.runs {
            let (x, row) = (usize::from(run.x), usize::from(run.y % 2));
            let neighbours = [rows[row][x], rows[1 - row][x + 1], rows[1 - row][x]];
            let texels = tile.texels(run);
            let (endpoint, selector) = match texels[0] {
                0 if run.is_solid() => (self.reaching(0, neighbours), 0),
                0xFF_FFFF if run.is_solid() => (self.reaching(3, neighbours), 3),
                _ => self.search(
                    &Block::new(simd, &texels),
                    run,
                    Context { neighbours, last_selector },
                    &mut scratch,
                ),
            };
            rows[row][x + 1] = endpoint;
            if run.length > 1 {
                rows[row][x + 1..][..run.length.into()].fill(endpoint);
            }
            last_selector = selector;
            choices.push(Choice { endpoint, selector, is_predicted: neighbours.contains(&endpoint) });
        }
        choices
    }

    /// A grey endpoint that gives black to selector 0, or white to selector 3: so clear and opaque stay exact.
    fn reaching(&self, selector: usize, neighbours: [u16; 3]) -> u16 {
        let reaches = |&number: &u16| {
            let entry = self.endpoints.entries.get(usize::from(number));
            entry.is_some_and(|entry| {
                entry.value.is_grey() && entry.value.colors()[selector][0] == 85.0 * selector as f32
            })
        };
        neighbours.into_iter().find(reaches).unwrap_or(0)
    }

    #[inline(always)]
    fn search<S: Simd>(
        &self,
        block: &Block<S>,
        run: &Run,
        context: Context,
        scratch: &mut [[u8; 64]],
    ) -> (u16, u16) {
        let Self { endpoints, selectors, terms, pass } = self;
        let (weight, energy) = (terms.weight(run), block.energy(terms.weights));
        let (price, endpoint_price) = (terms.price / weight, terms.endpoint_price / weight);

        // What each endpoint costs if any selector is to be had for nothing, with its place in the lowest bits.
        let (mut keys, mut numbers, mut fees) = ([u32::MAX; 16], [0; 16], [0.0; 16]);
        let rivals = endpoints.rivals(run);
        let neighbours = context.neighbours;
        const { assert!(3 + MOST_RIVALS <= 16) };
        for place in 0..3 + pass.rivals {
            let listed = if place < 3 { neighbours[place] } else { rivals[place - 3] };
            let number = if listed == UNKNOWN { rivals[0] } else { listed };
            let index = usize::from(number);
            let is_repeat =
                (0..3).fold(false, |seen, other| seen | (other < place) & (listed == neighbours[other]));
            let is_barred =
                (listed == UNKNOWN) | is_repeat | run.is_grey & !endpoints.entries[index].value.is_grey();
            let bits = if place < 3 { NEIGHBOUR_BITS[place] } else { endpoints.bits[index] };
            (numbers[place], fees[place]) = (number, bits * endpoint_price);
            let cost = block.scores(&endpoints.palettes[index]).least().reduce_sum() + energy + fees[place];
            keys[place] = if is_barred { u32::MAX } else { cost.to_bits() & !15 | place as u32 };
        }

        let mut keys = u32x16::from_slice(block.token(), &keys);
        let (mut best, mut least, mut hope) = ((0, 0), f32::MAX, 0.0);
        for trial in 0..pass.trials {
            let key = keys.reduce_min();
            let (place, ideal) = (key as usize & 15, f32::from_bits(key));
            if key == u32::MAX || ideal + hope >= least {
                break;
            }
            keys = keys.simd_eq(key).select(u32x16::splat(block.token(), u32::MAX), keys);
            let scores = block.scores(&endpoints.palettes[usize::from(numbers[place])]);
            // A tight bound makes the search short and precise. Failing any other, it is a guess, which is
            // raised until it holds.
            let exact = selectors.find(scores.best_selector());
            let mut bound = (least - ideal).min(exact.map_or(f32::MAX, |(_, bits)| bits * price));
            let is_guess = trial == 0 && exact.is_none();
            if is_guess {
                bound = 24.0 * price + 0.4 * run.contrast;
            }
            let found = loop {
                match selectors.search(&scores, price, bound, scratch) {
                    None if is_guess => bound *= 4.0,
                    found => break found.or(exact.map(|(number, _)| number)),
                }
            };
            for (selector, most_bits) in [(found, f32::MAX), (Some(context.last_selector), REPEAT_BITS)] {
                let Some(selector) = selector else { continue };
                let bits = selectors.bits[usize::from(selector)].min(most_bits);
                let error = scores.total(selectors.entries[usize::from(selector)].value) + energy;
                let cost = error + fees[place] + bits * price;
                if cost < least {
                    (best, least) = ((numbers[place], selector), cost);
                }
            }
            if trial == 0 {
                hope = (least - ideal).max(0.0) * pass.hope;
            }
        }
        best
    }
}

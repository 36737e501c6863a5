//! The symbols that give each block of a slice its endpoint and its selector.

use fearless_simd::{Level, dispatch, prelude::*, u16x32};

use super::huffman::{Code, Writer};

/// The prediction of an endpoint that is not that of the block to the left, above, or above and to the left.
const UNPREDICTED: u8 = 3;
/// The symbol that repeats the last group's predictions.
const REPEAT: usize = 256;
/// The fewest groups, or selectors, that make a run.
const SHORTEST_RUN: usize = 3;
/// The symbol for a run of selectors whose length follows in pieces.
const LONG_RUN: usize = 63;
/// The most selectors that a history may hold.
pub const LONGEST_HISTORY: usize = 64;

/// The colours or the alpha of one image, as numbers in the codebooks for each block in raster order.
pub struct Slice {
    /// Blocks in a row.
    pub across: usize,
    /// Each block's endpoint.
    pub endpoints: Vec<u16>,
    /// Each block's selector.
    pub selectors: Vec<u16>,
}

/// Which of the four codes a symbol is in. They are stored in this order.
#[derive(Clone, Copy)]
pub enum Table {
    Predictions,
    Steps,
    Selectors,
    Runs,
}

/// Takes the contents of a slice, to count them or to write them.
pub trait Sink {
    /// A symbol of one of the codes.
    fn symbol(&mut self, table: Table, symbol: usize);
    /// See [`Writer::put_pieces`].
    fn pieces(&mut self, value: usize, bits: u32);
}

impl Sink for [Vec<u32>; 4] {
    #[inline]
    fn symbol(&mut self, table: Table, symbol: usize) {
        self[table as usize][symbol] += 1;
    }

    fn pieces(&mut self, _: usize, _: u32) {}
}

impl Sink for (&[Code; 4], Writer) {
    #[inline]
    fn symbol(&mut self, table: Table, symbol: usize) {
        self.0[table as usize].put(symbol, &mut self.1);
    }

    fn pieces(&mut self, value: usize, bits: u32) {
        self.1.put_pieces(value as u32, bits);
    }
}

/// How many entries the codebooks and the history have.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// In the codebook of endpoints.
    pub endpoints: usize,
    /// In the codebook of selectors.
    pub selectors: usize,
    /// In the history of recent selectors: from 2 to [`LONGEST_HISTORY`].
    pub history: usize,
}

impl Sizes {
    /// A count of 0 for each symbol of each code.
    pub fn no_counts(self) -> [Vec<u32>; 4] {
        [REPEAT + 1, self.endpoints, self.selectors + self.history + 1, LONG_RUN + 1]
            .map(|size| vec![0; size])
    }
}

impl Slice {
    /// For each 2×2 group of blocks, which neighbour has each one's endpoint: two bits a block.
    pub fn predictions(&self) -> Vec<u8> {
        let groups_across = self.across.div_ceil(2);
        let mut groups = vec![0; groups_across * (self.endpoints.len() / self.across).div_ceil(2)];
        let mut above = &vec![u16::MAX; self.across][..];
        for (y, row) in self.endpoints.chunks(self.across).enumerate() {
            let (mut left, mut corner) = (u16::MAX, u16::MAX);
            for (x, (&own, &up)) in row.iter().zip(above).enumerate() {
                let matches = u8::from(own == left) | u8::from(own == up) << 1 | u8::from(own == corner) << 2;
                let prediction = (matches | 1 << UNPREDICTED).trailing_zeros() as u8;
                groups[y / 2 * groups_across + x / 2] |= prediction << (4 * (y % 2) + 2 * (x % 2));
                (left, corner) = (own, up);
            }
            above = row;
        }
        groups
    }

    /// Replaces each of the first `count` selectors by its symbol: its place in the history of recent ones, after all the numbers
    /// of the codebook, or else its number.
    pub fn selector_symbols(&self, level: Level, sizes: Sizes, count: usize) -> Vec<u16> {
        dispatch!(level, simd => selector_symbols(simd, &self.selectors[..count], sizes))
    }

    /// Gives `sink` the whole slice, from its [`predictions`](Self::predictions) and
    /// [`selector_symbols`](Self::selector_symbols).
    pub fn emit(&self, groups: &[u8], selectors: &[u16], sizes: Sizes, sink: &mut impl Sink) {
        let (mut last_group, mut last_endpoint) = (0, 0);
        // The first group and the first block that no symbol has covered yet.
        let (mut next_group, mut next_block) = (0, 0);
        for (y, row) in self.endpoints.chunks(self.across).enumerate() {
            for (x, &endpoint) in row.iter().enumerate() {
                let (block, group) = (y * self.across + x, y / 2 * self.across.div_ceil(2) + x / 2);
                if group == next_group {
                    let run = groups[group..].iter().take_while(|&&other| other == last_group).count();
                    if run >= SHORTEST_RUN {
                        sink.symbol(Table::Predictions, REPEAT);
                        sink.pieces(run - SHORTEST_RUN, 4);
                        next_group += run;
                    } else {
                        last_group = groups[group];
                        sink.symbol(Table::Predictions, last_group.into());
                        next_group += 1;
                    }
                }
                if groups[group] >> (4 * (y % 2) + 2 * (x % 2)) & 3 == UNPREDICTED {
                    sink.symbol(Table::Steps, step(last_endpoint, endpoint, sizes.endpoints));
                }
                last_endpoint = endpoint;
                if block == next_block {
                    next_block += emit_selectors(&selectors[block..], sizes, sink);
                }
            }
        }
    }
}

/// How far it is from one endpoint to another, upwards round a codebook of this `size`.
#[inline]
pub fn step(from: u16, to: u16, size: usize) -> usize {
    usize::from(to) + if to < from { size } else { 0 } - usize::from(from)
}

/// Gives `sink` the first of `symbols`, or a run of those that name the head of the history. Says how many.
#[inline]
pub fn emit_selectors(symbols: &[u16], sizes: Sizes, sink: &mut impl Sink) -> usize {
    let run = symbols.iter().take_while(|&&symbol| usize::from(symbol) == sizes.selectors).count();
    let Some(more) = run.checked_sub(SHORTEST_RUN) else {
        sink.symbol(Table::Selectors, symbols[0].into());
        return 1;
    };
    sink.symbol(Table::Selectors, sizes.selectors + sizes.history);
    sink.symbol(Table::Runs, more.min(LONG_RUN));
    if more >= LONG_RUN {
        sink.pieces(more, 7);
    }
    run
}

#[inline(always)]
fn selector_symbols<S: Simd>(simd: S, selectors: &[u16], sizes: Sizes) -> Vec<u16> {
    let mut history = [u16::MAX; LONGEST_HISTORY];
    history[..sizes.history].fill(0);
    let mut rover = sizes.history / 2;
    let mut symbols = selectors.to_vec();
    for symbol in &mut symbols {
        let mut found = 0;
        for half in history.as_chunks::<32>().0.iter().rev() {
            found = found << 32 | u16x32::from_slice(simd, half).simd_eq(*symbol).to_bitmask();
        }
        if found == 0 {
            history[rover] = *symbol;
            rover = if rover + 1 == sizes.history { sizes.history / 2 } else { rover + 1 };
        } else {
            let place = found.trailing_zeros() as usize;
            history.swap(place, place / 2);
            *symbol = (sizes.selectors + place) as u16;
        }
    }
    symbols
}

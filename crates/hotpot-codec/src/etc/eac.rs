//! EAC: one channel as a base, a multiplier and a table of eight modifiers. Alpha has eight bits and
//! red and green eleven. Each lane holds its block's values as pairs of 16-bit numbers.

use fearless_simd::prelude::*;

use super::pairs::{self, Pair};
use crate::Effort;
use crate::lanes::{BlockEncoder, channel, each, lookup, round_within, splat, to_word};

/// Each table's four negative modifiers, by size. The others are -1 less each of them.
const MAGNITUDES: [[u8; 16]; 4] = [
    [3, 3, 2, 2, 3, 3, 4, 3, 2, 2, 2, 2, 3, 1, 4, 3],
    [6, 7, 5, 4, 6, 7, 7, 5, 6, 5, 4, 5, 4, 2, 6, 5],
    [9, 10, 8, 6, 8, 9, 8, 8, 8, 8, 8, 7, 7, 3, 8, 7],
    [15, 13, 13, 13, 12, 11, 11, 11, 10, 10, 10, 10, 10, 10, 9, 9],
];

/// The modifier that an index selects from a table.
pub fn modifier(table: usize, index: usize) -> i32 {
    let magnitude = i32::from(MAGNITUDES[index % 4][table]);
    if index < 4 { -magnitude } else { magnitude - 1 }
}

/// The tables, most useful on photographs first. The first has consecutive modifiers, which suit flat blocks.
const TABLES: [u8; 16] = [13, 9, 2, 5, 11, 15, 0, 14, 7, 3, 4, 1, 8, 12, 10, 6];

/// Changes to the base and the multiplier.
const MOVES: [[i8; 2]; 13] = [
    [0, 0],
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
    [2, 0],
    [-2, 0],
    [1, -1],
    [-1, -1],
    [4, 0],
    [-4, 0],
    [1, 1],
    [-1, 1],
];

/// Encodes one channel: alpha (3) in eight bits, any other in eleven.
pub struct Channel {
    pub channel: u32,
    pub effort: Effort,
}

#[derive(Clone, Copy)]
struct Header<S: Simd> {
    base: S::f32s,
    multiplier: S::f32s,
    table: S::f32s,
}

struct Search<S: Simd> {
    simd: S,
    is_alpha: bool,
    /// In column order, the earlier texel in the low half.
    pairs: [Pair<S>; 8],
    lowest: S::f32s,
    highest: S::f32s,
    /// Where 0 and where 255 must be in the palette.
    exact_ends: [S::mask32s; 2],
    best: Header<S>,
    error: S::i32s,
}

#[inline(always)]
fn doubled<S: Simd>(values: S::f32s) -> Pair<S> {
    pairs::from_floats::<S>(values, values)
}

impl<S: Simd> Search<S> {
    /// The header whose ends are nearest to the block's.
    #[inline(always)]
    fn spanning(&self, table: u8) -> Header<S> {
        let span = f32::from(2 * MAGNITUDES[3][usize::from(table)] - 1);
        let range = self.highest - self.lowest;
        // In eleven bits a multiplier of 0 means an eighth, which spans only two steps of a byte.
        let multiplier = round_within::<S>(range * (1.0 / span), 15.0).max((range - 2.0).min(1.0));
        let multiplier = multiplier.max(f32::from(self.is_alpha));
        let base = round_within::<S>((self.lowest + self.highest + multiplier) * 0.5, 255.0);
        Header { base, multiplier, table: splat(self.simd, table.into()) }
    }

    /// Stretches a header to keep the ends of the range exact. In alpha the multiplier may not be 0.
    #[inline(always)]
    fn legal(&self, header: Header<S>) -> Header<S> {
        let (mut base, mut multiplier) =
            (header.base, header.multiplier.max(f32::from(self.is_alpha)).min(15.0));
        let [bottom, top] = self.exact_ends;
        if (bottom | top).any_true() {
            let largest = lookup(self.simd, &MAGNITUDES[3], header.table);
            let full_range = (splat(self.simd, 255.0) / (largest + largest - 1.0)).ceil();
            multiplier = (bottom & top).select(multiplier.max(full_range), multiplier);
            base = bottom.select(base.min(multiplier * largest), base);
            base = top.select(base.max(multiplier - multiplier * largest + 255.0), base);
        }
        Header { base: base.max(0.0).min(255.0), multiplier, ..header }
    }

    #[inline(always)]
    fn palette(&self, header: &Header<S>) -> [Pair<S>; 8] {
        let (base, step, top) = match self.is_alpha {
            true => (header.base, header.multiplier, 255),
            false => (header.base.mul_add(8.0, 4.0), (header.multiplier * 8.0).max(1.0), 2047),
        };
        let (base, step, table) = (doubled::<S>(base), doubled::<S>(step), doubled::<S>(header.table));
        let offsets = each!(j in 4 => pairs::lookup(self.simd, &MAGNITUDES[j], table) * step);
        each!(j in 8 => if j < 4 { (base - offsets[j]).max(0) } else { (base - step + offsets[j - 4]).min(top) })
    }

    /// Keeps a header where it is the best so far.
    #[inline(always)]
    fn consider(&mut self, header: Header<S>) {
        let header = self.legal(header);
        let palette = self.palette(&header);
        let mut error = S::i32s::splat(self.simd, 0);
        for &pair in &self.pairs {
            let [a, b, c, d] = each!(j in 4 => (pair - palette[j]).abs().min((pair - palette[j + 4]).abs()));
            let miss = a.min(b).min(c.min(d));
            error += miss.pairwise_dot_product(miss);
        }
        let better = error.simd_lt(self.error);
        self.error = self.error.min(error);
        self.best = Header {
            base: better.select(header.base, self.best.base),
            multiplier: better.select(header.multiplier, self.best.multiplier),
            table: better.select(header.table, self.best.table),
        };
    }

    #[inline(always)]
    fn pack(&self) -> [S::u32s; 2] {
        let palette = self.palette(&self.best);
        // Indices 0 to 3 step down from the base, and 4 to 7 step up.
        let middle = (palette[0] + palette[4]) >> 1;
        let downs = each!(j in 3 => ((palette[j] + palette[j + 1]) >> 1) + 1);
        let ups = each!(j in 3 => (palette[j + 4] + palette[j + 5]) >> 1);
        let mut indices = [S::u32s::splat(self.simd, 0); 2];
        for (i, &pair) in self.pairs.iter().enumerate() {
            let mut index = pair.simd_gt(middle).to_vector() & 4;
            for j in 0..3 {
                index -= (pair.simd_lt(downs[j]) | pair.simd_gt(ups[j])).to_vector();
            }
            let both: S::u32s = index.bitcast();
            indices[i / 4] = indices[i / 4] << 6 | ((both << 3 | both >> 16) & 63);
        }
        let header =
            to_word::<S>(self.best.base.mul_add(256.0, self.best.multiplier.mul_add(16.0, self.best.table)));
        [(header << 16 | indices[0] >> 8).swap_bytes(), (indices[0] << 24 | indices[1]).swap_bytes()]
    }
}

impl BlockEncoder<2> for Channel {
    #[inline(always)]
    fn encode<S: Simd>(&self, simd: S, texels: &[S::u32s; 16]) -> [S::u32s; 2] {
        // Solid alpha is most of most images: its value, with every index at the 0 of table 13.
        let is_alpha = self.channel == 3;
        let solid_alpha = [texels[0] >> 24 | 0x4992_1D00, S::u32s::splat(simd, 0x2449_9224)];
        if is_alpha {
            let mut changes = texels[0] ^ texels[1];
            each!(i in 14 => changes |= texels[0] ^ texels[i + 2]);
            if (changes >> 24).simd_eq(0).all_true() {
                return solid_alpha;
            }
        }

        let bytes: [Pair<S>; 8] = each!(i in 8 => {
            let [first, second] = each!(k in 2 => (texels[i % 2 * 8 + 4 * k + i / 2] >> (8 * self.channel)) & 0xFF);
            (first | second << 16).bitcast()
        });
        let (mut lowest, mut highest) = (bytes[0], bytes[0]);
        for pair in bytes {
            (lowest, highest) = (lowest.min(pair), highest.max(pair));
        }
        let lowest: S::u32s = (lowest.min(pairs::swapped::<S>(lowest))).bitcast();
        let highest: S::u32s = (highest.max(pairs::swapped::<S>(highest))).bitcast();
        let zero = splat(simd, 0.0);
        // Opaque and clear texels stay so. In other channels, a block with both ends is likely a mask.
        let (bottom, top) = ((lowest & 0xFF).simd_eq(0), (highest & 0xFF).simd_eq(255));
        let mut search = Search {
            simd,
            is_alpha,
            pairs: each!(i in 8 => if is_alpha { bytes[i] } else { bytes[i] << 3 | bytes[i] >> 5 }),
            lowest: channel::<S>(lowest, 0),
            highest: channel::<S>(highest, 0),
            exact_ends: if is_alpha { [bottom, top] } else { [bottom & top; 2] },
            best: Header { base: zero, multiplier: zero, table: zero },
            error: S::i32s::splat(simd, i32::MAX),
        };

        let solid = search.lowest.simd_eq(search.highest);

        // How many tables to try, how many moves with each, and how many more from the best.
        let (tables, moves, last_moves) = match self.effort {
            Effort::Fast => (5 - usize::from(is_alpha), 1, 1),
            Effort::Balanced => (16, 1, 7),
            Effort::Best => (16, MOVES.len(), MOVES.len()),
        };
        'search: for index in 0..=tables {
            let (start, moves) = match TABLES[..tables].get(index) {
                Some(&table) => (search.spanning(table), &MOVES[..moves]),
                None => (search.best, &MOVES[1..last_moves]),
            };
            for &[base, multiplier] in moves {
                let (base, multiplier) =
                    (start.base + f32::from(base), start.multiplier + f32::from(multiplier));
                search.consider(Header { base, multiplier, ..start });
                // The first try is within an eighth of a byte's step of a solid block.
                search.error = solid.select(S::i32s::splat(simd, 0), search.error);
                if search.error.simd_eq(0).all_true() {
                    break 'search;
                }
            }
        }
        let words = search.pack();
        if is_alpha { each!(k in 2 => solid.select(solid_alpha[k], words[k])) } else { words }
    }
}

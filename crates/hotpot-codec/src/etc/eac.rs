//! EAC: one channel as a base, a multiplier and a table of eight modifiers. Alpha has eight bits and
//! red and green eleven. Each lane holds its block's values as pairs of 16-bit numbers.

use fearless_simd::prelude::*;

use super::pairs::{self, Pair};
use crate::Effort;
use crate::lanes::{BlockEncoder, each, lookup, round_within, splat, to_float, to_word};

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

/// The tables, most useful first. The first has consecutive modifiers, which suit flat blocks.
const TABLES: [u8; 16] = [13, 11, 0, 14, 7, 3, 9, 4, 15, 2, 1, 8, 12, 5, 10, 6];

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

    /// In alpha, 0 and 255 must be in the palette of a block that has them. Nor may the multiplier be 0.
    #[inline(always)]
    fn legal(&self, header: Header<S>) -> Header<S> {
        let (mut base, mut multiplier) =
            (header.base, header.multiplier.max(f32::from(self.is_alpha)).min(15.0));
        if self.is_alpha {
            let (clear, opaque) = (self.lowest.simd_eq(0.0), self.highest.simd_eq(255.0));
            let largest = lookup(self.simd, &MAGNITUDES[3], header.table);
            let full_range = (splat(self.simd, 255.0) / (largest + largest - 1.0)).ceil();
            multiplier = (clear & opaque).select(multiplier.max(full_range), multiplier);
            base = clear.select(base.min(multiplier * largest), base);
            base = opaque.select(base.max(multiplier - multiplier * largest + 255.0), base);
        }
        Header { base: base.max(0.0).min(255.0), multiplier, ..header }
    }

    #[inline(always)]
    fn palette(&self, header: &Header<S>) -> [Pair<S>; 8] {
        let (base, step, top) = match self.is_alpha {
            true => (header.base, header.multiplier, 255),
            false => (header.base.mul_add(8.0, 4.0), (header.multiplier * 8.0).max(1.0), 2047),
        };
        let offsets = each!(j in 4 => doubled::<S>(lookup(self.simd, &MAGNITUDES[j], header.table) * step));
        let (base, step) = (doubled::<S>(base), doubled::<S>(step));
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
        let zero = S::u32s::splat(self.simd, 0);
        let mut indices = [zero; 2];
        for (i, &pair) in self.pairs.iter().enumerate() {
            let mut least = Pair::<S>::splat(self.simd, i16::MAX);
            for (j, &entry) in (0..).zip(&palette) {
                least = least.min((pair - entry).abs() << 3 | j);
            }
            let both: S::u32s = (least & 7).bitcast();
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
        let bytes: [Pair<S>; 8] = each!(i in 8 => {
            let [first, second] = each!(k in 2 => (texels[i % 2 * 8 + 4 * k + i / 2] >> (8 * self.channel)) & 0xFF);
            (first | second << 16).bitcast()
        });
        let (mut lowest, mut highest) = (bytes[0], bytes[0]);
        for pair in bytes {
            (lowest, highest) = (lowest.min(pair), highest.max(pair));
        }
        let (lowest, highest): (S::u32s, S::u32s) = (lowest.bitcast(), highest.bitcast());
        let (is_alpha, zero) = (self.channel == 3, splat(simd, 0.0));
        let mut search = Search {
            simd,
            is_alpha,
            pairs: each!(i in 8 => if is_alpha { bytes[i] } else { bytes[i] << 3 | bytes[i] >> 5 }),
            lowest: to_float::<S>(lowest & 0xFF).min(to_float::<S>(lowest >> 16)),
            highest: to_float::<S>(highest & 0xFF).max(to_float::<S>(highest >> 16)),
            best: Header { base: zero, multiplier: zero, table: zero },
            error: S::i32s::splat(simd, i32::MAX),
        };

        // How many tables to try, how many moves with each, and how many more from the best.
        let (tables, moves, last_moves) = match self.effort {
            Effort::Fast => (6, 1, 3),
            Effort::Balanced => (16, 1, 7),
            Effort::Best => (16, MOVES.len(), MOVES.len()),
        };
        let solid = search.lowest.simd_eq(search.highest);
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
        search.pack()
    }
}

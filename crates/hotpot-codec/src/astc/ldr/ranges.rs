//! The ranges to which ASTC rounds weights and colour values, and how it stores sequences of them.

use fearless_simd::prelude::*;

use crate::lanes::{each, splat};

/// A set of values from 0 to `top`, which is its own mirror image.
///
/// A value is stored as a digit in base 1, 3 or 5 and some plain bits. Where it has both, the lowest bit
/// says that it is mirrored, the other bits count strides from 0, and the digit counts steps within a
/// stride. Otherwise it is stored as its rank.
pub struct Range {
    top: f32,
    base: u32,
    bits: u32,
    /// What a step adds, and what a stride adds to its steps.
    step: f32,
    leap: f32,
    /// For each value in the set, its digit above its bits.
    codes: [u8; 256],
}

/// The ranges of weights, smallest first.
pub static WEIGHTS: [Range; 12] = [
    Range::new(64, 1, 1, 0.0, 0.0),
    Range::new(64, 3, 0, 32.0, 0.0),
    Range::new(64, 1, 2, 0.0, 21.0),
    Range::new(64, 5, 0, 16.0, 0.0),
    Range::new(64, 3, 1, 12.5, 0.0),
    Range::new(64, 1, 3, 0.0, 9.0),
    Range::new(64, 5, 1, 7.0, 0.0),
    Range::new(64, 3, 2, 5.75, 17.25),
    Range::new(64, 1, 4, 0.0, 4.25),
    Range::new(64, 5, 2, 3.25, 16.5),
    Range::new(64, 3, 3, 2.75, 8.25),
    Range::new(64, 1, 5, 0.0, 2.0),
];

/// The ranges of colour values, smallest first.
pub static COLORS: [Range; 17] = [
    Range::new(255, 3, 1, 51.0, 0.0),
    Range::new(255, 1, 3, 0.0, 36.5),
    Range::new(255, 5, 1, 28.25, 0.0),
    Range::new(255, 3, 2, 23.25, 69.5),
    Range::new(255, 1, 4, 0.0, 17.0),
    Range::new(255, 5, 2, 13.5, 67.0),
    Range::new(255, 3, 3, 11.0, 33.25),
    Range::new(255, 1, 5, 0.0, 8.25),
    Range::new(255, 5, 3, 6.5, 32.625),
    Range::new(255, 3, 4, 5.5, 16.25),
    Range::new(255, 1, 6, 0.0, 4.0625),
    Range::new(255, 5, 4, 3.25, 16.125),
    Range::new(255, 3, 5, 2.75, 8.0625),
    Range::new(255, 1, 7, 0.0, 2.0),
    Range::new(255, 5, 5, 1.5, 8.03125),
    Range::new(255, 3, 6, 1.25, 4.015625),
    Range::new(255, 1, 8, 0.0, 1.0),
];

impl Range {
    const fn new(top: usize, base: u32, bits: u32, step: f32, stride: f32) -> Self {
        let mut codes = [0; 256];
        let mut rank = 0;
        while 2 * rank < base << bits {
            let (strides, digit) = (rank / base, rank % base);
            let value = (strides as f32 * stride + digit as f32 * step) as usize;
            if base == 1 || bits == 0 {
                (codes[value], codes[top - value]) = (rank as u8, ((base << bits) - 1 - rank) as u8);
            } else {
                codes[value] = (digit << bits | strides << 1) as u8;
                codes[top - value] = codes[value] | 1;
            }
            rank += 1;
        }
        Self { top: top as f32, base, bits, step, leap: stride - base as f32 * step, codes }
    }

    /// How many values there are.
    pub fn levels(&self) -> u32 {
        self.base << self.bits
    }

    /// A value's digit, above its plain bits.
    #[inline(always)]
    pub fn code(&self, value: u8) -> u8 {
        self.codes[usize::from(value)]
    }

    /// The bits in a sequence of `count` values.
    pub fn bits_for(&self, count: usize) -> u32 {
        let count = count as u32;
        count * self.bits
            + match self.base {
                3 => (8 * count).div_ceil(5),
                5 => (7 * count).div_ceil(3),
                _ => 0,
            }
    }

    /// What a lane of a [`Rounding`] needs: the last rank, just over the strides in a rank, the step and the
    /// leap.
    #[inline(always)]
    pub fn words(&self) -> [u32; 4] {
        [(self.levels() - 1) as f32, 1.001 / self.base as f32, self.step, self.leap].map(f32::to_bits)
    }

    /// The nearest value in the set, or very nearly.
    #[inline(always)]
    #[cfg_attr(not(feature = "basis"), allow(dead_code, reason = "UASTC uses it"))]
    pub fn nearest<S: Simd>(&self, ideal: S::f32s) -> S::f32s {
        let words = self.words();
        Rounding::<S>::new(&each!(i in 4 => S::u32s::splat(ideal.token(), words[i])), self.top).nearest(ideal)
    }

    /// A sequence of values from the set. Zeros follow them, to fill the last group of digits.
    pub fn pack(&self, values: &[u8]) -> u128 {
        match self.base {
            3 => self.pack_groups(values, &TRITS, [2, 2, 1, 2, 1]),
            5 => self.pack_groups(values, &QUINTS, [3, 2, 2]),
            _ => self.pack_groups(values, &[0], [0; 8]),
        }
    }

    /// Each group's digits become one number, whose bits are dealt out between the values' own.
    #[inline(always)]
    fn pack_groups<const N: usize>(&self, values: &[u8], numbers: &[u8], deal: [u32; N]) -> u128 {
        let mut sequence = 0;
        for group in values.chunks(N).rev() {
            let codes: [u64; N] =
                std::array::from_fn(|i| group.get(i).map_or(0, |&value| self.code(value).into()));
            let digits = codes
                .iter()
                .rev()
                .fold(0, |digits, code| digits * u64::from(self.base) + (code >> self.bits));
            let (mut number, mut word, mut used) = (u64::from(numbers[digits as usize]), 0, 0);
            for (code, dealt) in codes.into_iter().zip(deal) {
                word |= (code & ((1 << self.bits) - 1) | (number & ((1 << dealt) - 1)) << self.bits) << used;
                (number, used) = (number >> dealt, used + self.bits + dealt);
            }
            sequence = sequence << used | u128::from(word);
        }
        sequence
    }
}

/// A [`Range`] for each lane.
#[derive(Clone, Copy)]
pub struct Rounding<S: Simd> {
    top: f32,
    /// The rank of `top`, or 0 in a lane that has no range.
    pub last: S::f32s,
    /// The scale, offset and limit that take a value in the lower half to its rank.
    ranking: [S::f32s; 3],
    per_base: S::f32s,
    step: S::f32s,
    leap: S::f32s,
}

impl<S: Simd> Rounding<S> {
    /// From each lane's [`Range::words`], for ranges that end at `top`.
    #[inline(always)]
    pub fn new(words: &[S::u32s; 4], top: f32) -> Self {
        let [last, per_base, step, leap]: [S::f32s; 4] = each!(i in 4 => words[i].bitcast());
        let scale = last / top;
        // Most ranges are rounded down from an even spacing.
        let lag = (last.simd_lt(5.0) | last.simd_eq(255.0)).select(splat(last.token(), 0.0), scale * 0.3);
        Self { top, last, ranking: [scale, lag, (last * 0.5).floor()], per_base, step, leap }
    }

    /// The nearest value in the range, or very nearly.
    #[inline(always)]
    pub fn nearest(&self, ideal: S::f32s) -> S::f32s {
        let [scale, offset, limit] = self.ranking;
        let from_end = ideal.min(splat(ideal.token(), self.top) - ideal);
        let rank = (from_end * scale + offset).max(0.0).min(limit).round_ties_even();
        let value = (rank * self.per_base).floor().mul_add(self.leap, rank * self.step).floor();
        ideal.simd_gt(from_end).select(-value + self.top, value)
    }
}

/// Bits `low` to `high` of `number`.
const fn field(number: usize, high: u32, low: u32) -> usize {
    number >> low & ((2 << (high - low)) - 1)
}

/// The least byte that decodes to each five digits in base 3. A short last group is cut off, and
/// being least leaves only zeros to cut.
const TRITS: [u8; 243] = {
    let mut table = [0; 243];
    let mut t = 256;
    while t > 0 {
        t -= 1;
        let (c, t4, t3) = match (field(t, 4, 2), field(t, 6, 5)) {
            (7, _) => (field(t, 7, 5) << 2 | t & 3, 2, 2),
            (_, 3) => (t & 31, 2, t >> 7),
            (_, t3) => (t & 31, t >> 7, t3),
        };
        let (t2, t1, t0) = match (field(c, 3, 2), c & 3) {
            (3, 3) => (2, c >> 4, 2),
            (t0, 3) => (2, c >> 4, t0),
            (3, t0) => (2, 2, t0),
            (t1, t0) => (c >> 4, t1, t0),
        };
        table[t0 + 3 * t1 + 9 * t2 + 27 * t3 + 81 * t4] = t as u8;
    }
    table
};

/// The least seven bits that decode to each three digits in base 5.
const QUINTS: [u8; 125] = {
    let mut table = [0; 125];
    let mut q = 128;
    while q > 0 {
        q -= 1;
        let (q2, c) = match field(q, 2, 1) {
            3 => (4, field(q, 4, 3) << 3 | (3 ^ q >> 5) << 1 | q & 1),
            _ => (q >> 5, q & 31),
        };
        let (q2, q1, q0) = match c & 7 {
            6 => (c >> 3, 4, 4),
            7 => (4, 4, 4),
            5 => (q2, 4, c >> 3),
            q0 => (q2, c >> 3, q0),
        };
        table[q0 + 5 * q1 + 25 * q2] = q as u8;
    }
    table
};

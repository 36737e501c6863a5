//! The codebook of selectors, and a search of all of it.
//!
//! A selector's error is a sum over eight pairs of texels, each of which has one of sixteen values. So with
//! errors scaled to bytes, eight table look-ups give the errors of as many selectors as a vector has bytes.

use fearless_simd::{f32x16, i32x16, prelude::*, u8x16, u8x64};

use super::endpoint::Scores;
use super::{Entry, rate};
use crate::lanes::each;

/// About the most that a codebook holds. They and the history are symbols of one code, which has 16,383 at most.
pub const MOST_SELECTORS: usize = 16_000;

/// The selectors that give every texel the same colour, darkest first. Every codebook starts with them.
pub const FLAT: [u32; 4] = [0, 0x5555_5555, 0xAAAA_AAAA, 0xFFFF_FFFF];

/// About what an entry takes in the file.
const ENTRY_BITS: f32 = 24.0;

/// The numbers of bits to which the cost of naming a selector is rounded.
const GRADES: [f32; 16] =
    [2.0, 4.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 16.0, 19.0, 23.0, 29.0, 38.0];

/// For 64 selectors: the value of each pair of texels, and then the grade.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Group([[u8; 64]; 9]);

/// A codebook, ready to be searched.
pub struct Selectors<'a> {
    /// The first are [`FLAT`].
    pub entries: &'a [Entry<u32>],
    /// About what it takes to name each entry.
    pub bits: Vec<f32>,
    /// The entries' numbers, from the cheapest to name to the dearest.
    order: Vec<u16>,
    groups: Vec<Group>,
    /// For each [`hash`], the number and grade of an entry that has it, or of the first.
    hashed: Vec<(u16, u8)>,
}

impl<'a> Selectors<'a> {
    /// Arranges `entries`.
    pub fn new(entries: &'a [Entry<u32>]) -> Self {
        let bits = rate(entries, ENTRY_BITS);
        let grade = |bits: f32| GRADES.windows(2).filter(|pair| pair[0] + pair[1] < 2.0 * bits).count() as u8;
        let grades: Vec<_> = bits.iter().map(|&bits| grade(bits)).collect();
        let mut order: Vec<_> = (0..entries.len() as u16).collect();
        order.sort_by_key(|&number| grades[usize::from(number)]);
        let groups = order.chunks(64).map(|numbers| {
            let mut group = Group([[0; 64]; 9]);
            for lane in 0..64 {
                let number = usize::from(numbers[lane.min(numbers.len() - 1)]);
                (0..8)
                    .for_each(|pair| group.0[pair][lane] = (entries[number].value >> (4 * pair)) as u8 & 15);
                group.0[8][lane] = grades[number];
            }
            group
        });
        let mut hashed = vec![(0, grades[0]); (4 * entries.len()).next_power_of_two()];
        for &number in order.iter().rev() {
            let place = hash(entries[usize::from(number)].value, hashed.len());
            hashed[place] = (number, grades[usize::from(number)]);
        }
        Self { entries, bits, groups: groups.collect(), order, hashed }
    }

    /// The number of `selector`, and the bits at which a search rates it. It may miss one that is there.
    #[inline(always)]
    pub fn find(&self, selector: u32) -> Option<(u16, f32)> {
        let (number, grade) = self.hashed[hash(selector, self.hashed.len())];
        (self.entries[usize::from(number)].value == selector).then(|| (number, GRADES[usize::from(grade)]))
    }

    /// Working memory for [`search`](Self::search).
    pub fn scratch(&self) -> Vec<[u8; 64]> {
        vec![[0; 64]; self.groups.len()]
    }

    /// The entry that costs least, if that is under `bound`. Its cost is the error that it adds to the least
    /// of `scores`, plus a `price` for each bit, to within about a two-hundredth of the bound.
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        scores: &Scores<S>,
        price: f32,
        bound: f32,
        costs: &mut [[u8; 64]],
    ) -> Option<u16> {
        let simd = scores.0[0].token();
        let tables = tables(scores, price, 255.0 / bound);
        let lookups = each!(table in 9 => S::u8s::block_splat(u8x16::from_slice(simd, &tables[table])));
        let mut least = S::u8s::splat(simd, u8::MAX);
        for (group, costs) in self.groups.iter().zip(&mut *costs) {
            // From here on, naming a selector costs more than the best does in all.
            if least.simd_le(tables[8][usize::from(group.0[8][0] & 15)]).any_true() {
                break;
            }
            for first in (0..64).step_by(S::u8s::LEN) {
                let parts = each!(table in 9 => {
                    let values = S::u8s::from_slice(simd, &group.0[table][first..][..S::u8s::LEN]);
                    lookups[table].swizzle_dyn_within_blocks(values)
                });
                let [a, b, c] =
                    each!(i in 3 => parts[i].saturating_add(parts[i + 3]).saturating_add(parts[i + 6]));
                let cost = a.saturating_add(b).saturating_add(c);
                cost.store_slice(&mut costs[first..][..S::u8s::LEN]);
                least = least.min(cost);
            }
        }
        let least = least.reduce_min();
        if least < u8::MAX {
            for (group, costs) in costs.iter().enumerate() {
                let found = u8x64::from_slice(simd, costs).simd_eq(least).to_bitmask();
                if found != 0 {
                    return Some(self.order[64 * group + found.trailing_zeros() as usize]);
                }
            }
        }
        None
    }
}

#[inline(always)]
fn hash(selector: u32, size: usize) -> usize {
    (selector.wrapping_mul(0x9E37_79B9) >> (32 - size.ilog2())) as usize
}

/// What each value of each pair of texels costs, and then each grade, times `scale`.
#[inline(always)]
fn tables<S: Simd>(scores: &Scores<S>, price: f32, scale: f32) -> [[u8; 16]; 9] {
    let (simd, least) = (scores.0[0].token(), scores.least());
    let costs =
        each!(k in 5 => if k < 4 { scores.0[k] - least } else { f32x16::from_slice(simd, &GRADES) * price });
    let [a, b, c, d, grades]: [i32x16<S>; 5] = each!(k in 5 => (costs[k] * scale + 0.5).min(255.0).to_int());
    // Each row of four texels is sixteen bytes, and makes two tables.
    let bytes: u8x64<S> = (a | b << 8 | c << 16 | d << 24).to_bytes();
    let firsts = u8x64::from_fn(simd, |value| value as u8 % 4);
    let seconds = u8x64::from_fn(simd, |value| value as u8 / 4 % 4 + 4);
    let mut tables = [[0; 16]; 9];
    for side in 0..2 {
        let (firsts, seconds) = (firsts + 8 * side as u8, seconds + 8 * side as u8);
        let pairs =
            bytes.swizzle_dyn_within_blocks(firsts).saturating_add(bytes.swizzle_dyn_within_blocks(seconds));
        for (row, table) in pairs.as_slice().as_chunks().0.iter().enumerate() {
            tables[2 * row + side] = *table;
        }
    }
    tables[8] = each!(grade in 16 => grades[grade] as u8);
    tables
}

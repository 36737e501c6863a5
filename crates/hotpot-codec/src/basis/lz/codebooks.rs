//! Puts the codebooks in an order that is cheap to store and to refer to, and writes them.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};

use super::huffman::{Code, Writer, entropy};
use super::slice::{Slice, step};
use crate::basis::etc1s::Endpoint;

/// The most steps between endpoints by which orders are compared.
const MOST_STEPS: usize = 1 << 15;

/// Selectors that are put in order together. The time for each grows with this.
const SELECTOR_GROUP: usize = 1024;

/// The numbers that are in use, of a codebook of this `size`.
pub fn used<'a>(size: usize, lists: impl Iterator<Item = &'a Vec<u16>>) -> Vec<u16> {
    let mut is_used = vec![false; size];
    lists.for_each(|list| list.iter().for_each(|&number| is_used[usize::from(number)] = true));
    (0..size as u16).filter(|&number| is_used[usize::from(number)]).collect()
}

/// The place in `order` of each number of a codebook of this `size`.
pub fn places(order: &[u16], size: usize) -> Vec<u16> {
    let mut places = vec![0; size];
    (0..).zip(order).for_each(|(place, &number)| places[usize::from(number)] = place);
    places
}

/// Sorts `numbers` in whichever of a few ways makes the steps from block to block cheapest.
pub fn order_endpoints(numbers: Vec<u16>, endpoints: &[Endpoint], slices: &[Slice]) -> Vec<u16> {
    let blocks: usize = slices.iter().map(|slice| slice.endpoints.len()).sum();
    let mut steps = Vec::new();
    for slice in slices {
        let rows = slice.endpoints.chunks(slice.across);
        for (row, above) in rows.clone().skip(1).zip(rows).step_by(blocks.div_ceil(MOST_STEPS)) {
            let pairs = row.windows(2).zip(above.windows(2));
            let new = pairs.filter(|(own, above)| own[0] != own[1] && !above.contains(&own[1]));
            steps.extend(new.map(|(own, _)| [own[0], own[1]].map(usize::from)));
        }
    }
    let orders = (0..5).map(|way| {
        let mut order = numbers.clone();
        order.sort_by_cached_key(|&number| sort_key(endpoints[usize::from(number)], way));
        let (places, mut counts) = (places(&order, endpoints.len()), vec![0; order.len()]);
        steps.iter().for_each(|&[from, to]| counts[step(places[from], places[to], order.len())] += 1);
        (entropy(&counts) as u64, order)
    });
    orders.min_by_key(|&(bits, _)| bits).map_or_else(Vec::new, |(_, order)| order)
}

fn sort_key(Endpoint { color, table }: Endpoint, way: usize) -> [i32; 4] {
    let ([red, green, blue], table) = (color.map(i32::from), i32::from(table));
    let (warmth, tint, luma) = (red - blue, 2 * green - red - blue, red + green + blue);
    // Each key runs back and forth, so that there is no leap where the one before it changes.
    let turn = |after: i32, key: i32| if after & 1 == 0 { key } else { -key };
    match way {
        0 => [warmth, turn(warmth, tint), luma, table],
        1 => [tint, turn(tint, warmth), luma, table],
        2 => [red - green, turn(red - green, blue - green), luma, table],
        3 => [blue - green, turn(blue - green, red - green), luma, table],
        _ => [warmth, turn(warmth, tint), table, luma],
    }
}

/// Orders `numbers` so that each selector differs from the one before it in few bits.
pub fn order_selectors(level: Level, mut numbers: Vec<u16>, selectors: &[u32]) -> Vec<u16> {
    numbers.sort_by_key(|&number| selectors[usize::from(number)]);
    for group in numbers.chunks_mut(SELECTOR_GROUP) {
        let mut words: Vec<_> = group.iter().map(|&number| selectors[usize::from(number)]).collect();
        words.extend([0; 16]);
        dispatch!(level, simd => chain_nearest(simd, group, &mut words));
    }
    numbers
}

#[inline(always)]
fn chain_nearest<S: Simd>(simd: S, numbers: &mut [u16], words: &mut [u32]) {
    let (lanes, end) = (u32x16::from_fn(simd, |lane| lane as u32), numbers.len() as u32);
    for place in 1..numbers.len() {
        let mut nearest = u32x16::splat(simd, u32::MAX);
        for first in (place..numbers.len()).step_by(16) {
            let distances = (u32x16::from_slice(simd, &words[first..][..16]) ^ words[place - 1]).count_ones();
            let places = lanes + first as u32;
            nearest = places.simd_lt(end).select(nearest.min(distances << 16 | places), nearest);
        }
        let nearest = nearest.reduce_min() as usize & 0xFFFF;
        numbers.swap(place, nearest);
        words.swap(place, nearest);
    }
}

/// Describes a code for each of `N` tables, has `between` write what follows them, and writes `symbols`.
fn write_coded<const N: usize>(symbols: &[(usize, u8)], out: &mut Writer, between: impl Fn(&mut Writer)) {
    let mut counts = [[0; 256]; N];
    symbols.iter().for_each(|&(table, symbol)| counts[table][usize::from(symbol)] += 1);
    let codes = counts.map(|counts| Code::new(&counts));
    codes.iter().for_each(|code| code.describe(out));
    between(out);
    symbols.iter().for_each(|&(table, symbol)| codes[table].put(symbol.into(), out));
}

/// Each field is stored as a step from the one before.
pub fn write_endpoints(endpoints: &[Endpoint]) -> Vec<u8> {
    let is_grey = endpoints.iter().all(|endpoint| endpoint.is_grey());
    let (mut symbols, mut last) = (Vec::new(), Endpoint { color: [16; 3], table: 0 });
    for &endpoint in endpoints {
        symbols.push((3, endpoint.table.wrapping_sub(last.table) & 7));
        for (value, before) in endpoint.color.into_iter().zip(last.color).take(if is_grey { 1 } else { 3 }) {
            symbols
                .push((usize::from(before > 9) + usize::from(before > 21), value.wrapping_sub(before) & 31));
        }
        last = endpoint;
    }
    let mut out = Writer::default();
    write_coded::<4>(&symbols, &mut out, |out| out.put(is_grey.into(), 1));
    out.finish()
}

/// Each row is stored as its change from the selector before, or as it is if that is shorter.
pub fn write_selectors(selectors: &[u32]) -> Vec<u8> {
    let (mut plain, mut coded) = (Writer::default(), Writer::default());
    plain.put(0b100, 3);
    selectors.iter().for_each(|&selector| plain.put(selector, 32));
    let changes = selectors.windows(2).flat_map(|pair| (pair[0] ^ pair[1]).to_le_bytes());
    coded.put(0, 3);
    let symbols: Vec<_> = changes.map(|row| (0, row)).collect();
    write_coded::<1>(&symbols, &mut coded, |out| out.put(selectors[0], 32));
    std::cmp::min_by_key(plain.finish(), coded.finish(), Vec::len)
}

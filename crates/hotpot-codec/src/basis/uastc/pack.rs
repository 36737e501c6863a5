//! Lays out the bits of blocks.

use fearless_simd::{Level, dispatch, prelude::*};

use super::hints::Hints;
use super::modes::{Channels, MODES, Mode, SOLID, Split};
use crate::basis::etc1s::Endpoint;
use crate::bptc::indices::Indices;
use crate::lanes::{Bits, each};

/// A batch of encoded blocks, before they are packed.
pub struct Fields<S: Simd> {
    /// The pattern, or the channel that is apart.
    pub variants: S::u32s,
    /// See [`super::patterns::subsets`].
    pub subsets: [S::u32s; 3],
    /// Each subset's endpoints, as texels.
    pub ends: [[S::u32s; 2]; 3],
    /// The indices of the subsets' lines, and those of a channel apart.
    pub indices: [[S::u32s; 16]; 2],
    /// The texels that all this decodes to. Alpha is 0 if the mode has none.
    pub decoded: [S::u32s; 16],
}

/// A block of one colour, with the ETC1 block that comes nearest to it.
pub fn solid(level: Level, texel: u32) -> [u8; 16] {
    let (Endpoint { color, table }, selector, _) =
        dispatch!(level, simd => Endpoint::nearest(simd, texel, [1.0; 3]));
    let [red, green, blue] = color.map(|value| (u32::from(value), 5));
    let fields =
        [MODES[SOLID].prefix, (texel, 32), (1, 1), (table.into(), 3), (selector as u32, 2), red, green, blue];
    fields.iter().rev().fold(0, |block, &(value, bits)| block << bits | u128::from(value)).to_le_bytes()
}

/// The words of each lane's block.
#[inline(always)]
pub fn pack<S: Simd>(mode: &Mode, fields: &Fields<S>, hints: &Hints<S>) -> [S::u32s; 4] {
    let simd = fields.variants.token();
    let mut bits = Bits::new(simd);
    bits.put(S::u32s::splat(simd, mode.prefix.0), mode.prefix.1);
    // A BC1 transcoder always finds its own endpoints, and may start from coarse indices of a single line.
    bits.skip(1);
    if mode.has_every_hint() {
        let is_line =
            matches!(mode.split, Split::Whole) && mode.channels == Channels::Rgb && mode.index_bits < 4;
        bits.put(S::u32s::splat(simd, is_line.into()), 1);
    }
    bits.put(hints.etc1, if mode.has_every_hint() { 13 } else { 8 });
    if mode.channels != Channels::Rgb {
        bits.put(hints.eac, 8);
    }
    match mode.split {
        Split::Cut(count, _) => bits.put(fields.variants, if count == 3 { 4 } else { 5 }),
        Split::Planes if mode.channels != Channels::GreyAlpha => bits.put(fields.variants, 2),
        _ => {}
    }
    put_endpoints::<S>(mode, &fields.ends[..mode.subsets().0], &mut bits);
    put_indices(mode, fields, &mut bits);
    bits.words
}

/// The digits of all the values come first, in groups, and then their plain bits.
#[inline(always)]
fn put_endpoints<S: Simd>(mode: &Mode, ends: &[[S::u32s; 2]], bits: &mut Bits<S>) {
    let channels: &[u32] = match mode.channels {
        Channels::Rgb => &[0, 1, 2],
        Channels::Rgba => &[0, 1, 2, 3],
        Channels::GreyAlpha => &[0, 3],
    };
    let (mut codes, mut count) = ([ends[0][0]; 18], 0);
    for pair in ends {
        let mut pair = each!(end in 2 => pair[end].to_bytes());
        for end in &mut pair {
            end.as_mut_slice().iter_mut().for_each(|value| *value = mode.range.code(*value));
        }
        for channel in channels {
            for end in pair {
                codes[count] = end.bitcast::<S::u32s>() >> (8 * channel) & 0xFF;
                count += 1;
            }
        }
    }
    let plain = mode.range.levels().trailing_zeros();
    let base = mode.range.levels() >> plain;
    if base > 1 {
        for group in codes[..count].chunks(if base == 3 { 5 } else { 3 }) {
            let mut digits = S::u32s::splat(ends[0][0].token(), 0);
            for &code in group.iter().rev() {
                digits = digits * base + (code >> plain);
            }
            bits.put(digits, base.pow(group.len() as u32).ilog2() + 1);
        }
    }
    for &code in &codes[..count] {
        bits.put(code & ((1 << plain) - 1), plain);
    }
}

#[inline(always)]
fn put_indices<S: Simd>(mode: &Mode, fields: &Fields<S>, bits: &mut Bits<S>) {
    let index_bits = mode.index_bits;
    if let Split::Cut(count, _) = mode.split {
        let mut halves = [S::u32s::splat(fields.variants.token(), 0); 2];
        for (texel, &index) in fields.indices[0].iter().enumerate() {
            halves[texel / 8] |= index << (texel as u32 % 8 * index_bits);
        }
        // The subset that has texel 0 must come first, and its word is the least.
        let mut subsets = fields.subsets;
        for other in 1..count {
            (subsets[0], subsets[other]) = (subsets[0].min(subsets[other]), subsets[0].max(subsets[other]));
        }
        return Indices::<S>(halves).write(index_bits, &subsets[..count], bits);
    }
    let planes = if matches!(mode.split, Split::Planes) { 2 } else { 1 };
    for texel in 0..16 {
        for plane in &fields.indices[..planes] {
            bits.put(plane[texel], index_bits - u32::from(texel == 0));
        }
    }
}

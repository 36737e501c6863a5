//! Encodes batches of blocks in one mode.

use fearless_simd::{Level, dispatch, prelude::*};

use super::fit::{Alpha, Channels};
use super::modes::{Fourth, LowBit, Mode, Precision};
use crate::bptc::indices::Indices;
use crate::bptc::shapes::{self, WHOLE};
use crate::bptc::subset::Line;
use crate::lanes::fit::Color;
use crate::lanes::trials::{Standings, Tile, Trial, gather_tiles};
use crate::lanes::{Bits, channel, each, splat, to_word};

/// A mode to try, and how.
pub struct Attempt<'a> {
    /// The chunk's texels.
    pub tiles: &'a [Tile],
    /// The square root of what each channel's error counts for.
    pub scales: [f32; 4],
    /// Whether every block is opaque.
    pub opaque: bool,
    /// The mode.
    pub mode: &'a Mode,
    /// How many guesses to make at each line.
    pub guesses: usize,
}

/// A block's fields, before they are packed.
struct Fields<S: Simd> {
    /// Each subset's endpoints.
    ends: [[Color<S, 4>; 2]; 3],
    /// The indices of the subsets' lines, and those of a channel apart.
    indices: [Indices<S>; 2],
    error: S::f32s,
}

impl<S: Simd> Fields<S> {
    /// Adds a subset's line, whose channels start at `first`.
    #[inline(always)]
    fn add<const C: usize>(&mut self, subset: usize, first: usize, line: &Line<S, C>) {
        for (ends, color) in self.ends[subset].iter_mut().zip(&line.ends) {
            ends[first..first + C].copy_from_slice(color);
        }
        self.indices[first.min(1)].join(line.indices);
        self.error += line.error;
    }
}

impl Attempt<'_> {
    /// Encodes each trial's block, and reports the results.
    #[inline(never)]
    pub fn run(&self, level: Level, trials: &[Trial], standings: &mut Standings<'_>) {
        dispatch!(level, simd => self.run_batches(simd, trials, standings));
    }

    #[inline(always)]
    fn run_batches<S: Simd>(&self, simd: S, trials: &[Trial], standings: &mut Standings<'_>) {
        for batch in trials.chunks(S::u32s::LEN) {
            let (blocks, variants) = Trial::split(simd, batch);
            let texels = gather_tiles(simd, self.tiles, &blocks);
            let subsets = shapes::subsets(simd, self.mode.subsets, variants);
            let subsets = &subsets[..self.mode.subsets];
            let fields = self.fit::<S>(&texels, variants, subsets);
            standings.report::<S>(batch, pack(self.mode, variants, subsets, &fields), fields.error);
        }
    }

    #[inline(always)]
    fn fit<S: Simd>(&self, texels: &[S::u32s; 16], variants: S::u32s, subsets: &[S::u32s]) -> Fields<S> {
        let simd = variants.token();
        let mut fields = Fields {
            ends: [[[splat(simd, 255.0); 4]; 2]; 3],
            indices: [Indices([S::u32s::splat(simd, 0); 2]); 2],
            error: splat(simd, 0.0),
        };
        let scales = each!(c in 4 => splat(simd, self.scales[c]));
        let alpha = if self.opaque { None } else { Some(find_alpha::<S>(texels)) };
        match self.mode.fourth {
            Fourth::Joined => {
                let channels = Channels::<S, 4>::of(texels, &scales, alpha, 0);
                for (index, &subset) in subsets.iter().enumerate() {
                    fields.add(index, 0, &channels.fit(subset, self.mode.line, self.guesses));
                }
            }
            fourth => {
                let (mut texels, mut scales, mut alpha) = (*texels, scales, alpha);
                if let Fourth::Apart(precision) = fourth {
                    rotate::<S>(variants, &mut texels, &mut scales, &mut alpha);
                    let apart = Channels::<S, 1>::of(&texels, &scales, alpha, 3);
                    fields.add(0, 3, &apart.fit(S::u32s::splat(simd, WHOLE), precision, self.guesses));
                }
                let channels = Channels::<S, 3>::of(&texels, &scales, alpha, 0);
                for (index, &subset) in subsets.iter().enumerate() {
                    fields.add(index, 0, &channels.fit(subset, self.mode.line, self.guesses));
                }
            }
        }
        fields
    }
}

impl<S: Simd, const C: usize> Channels<S, C> {
    /// The channels from `first` on.
    #[inline(always)]
    fn of(texels: &[S::u32s; 16], scales: &Color<S, 4>, alpha: Option<Alpha<S, 4>>, first: usize) -> Self {
        let mut channels = Self {
            colors: each!(texel in 16 => each!(c in C => channel::<S>(texels[texel], first + c))),
            scales: each!(c in C => scales[first + c]),
            alpha: None,
        };
        if let Some(Alpha { channel, opaque, clear }) = alpha {
            let here = if C == 4 { channel[3].simd_ge(0.0) } else { channel[3].simd_eq(first.min(1) as f32) };
            let opaque = here.select(opaque, S::u32s::splat(opaque.token(), 0));
            channels.alpha = Some(Alpha { channel: each!(c in C => channel[first + c]), opaque, clear });
        }
        channels
    }
}

#[inline(always)]
fn find_alpha<S: Simd>(texels: &[S::u32s; 16]) -> Alpha<S, 4> {
    let simd = texels[0].token();
    let (mut opaque, mut clear) = (S::u32s::splat(simd, 0), S::u32s::splat(simd, 0));
    for &texel in texels.iter().rev() {
        opaque = opaque << 1 | ((texel >> 24) + 1) >> 8;
        clear = clear << 1 | ((!texel >> 24) + 1) >> 8;
    }
    Alpha { channel: each!(c in 4 => splat(simd, (c / 3) as f32)), opaque, clear }
}

/// Swaps alpha with red, green or blue, for rotation 1, 2 or 3.
#[inline(always)]
fn rotate<S: Simd>(
    rotations: S::u32s,
    texels: &mut [S::u32s; 16],
    scales: &mut Color<S, 4>,
    alpha: &mut Option<Alpha<S, 4>>,
) {
    let shift = ((rotations + 3) & 3) << 3;
    for texel in texels {
        let change = (*texel >> shift ^ *texel >> 24) & 0xFF;
        *texel ^= change << shift ^ change << 24;
    }
    for c in 0..3 {
        let swapped = rotations.simd_eq(c as u32 + 1);
        for values in
            [Some(&mut *scales), alpha.as_mut().map(|alpha| &mut alpha.channel)].into_iter().flatten()
        {
            (values[c], values[3]) =
                (swapped.select(values[3], values[c]), swapped.select(values[c], values[3]));
        }
    }
}

#[inline(always)]
fn pack<S: Simd>(mode: &Mode, variants: S::u32s, subsets: &[S::u32s], fields: &Fields<S>) -> [S::u32s; 4] {
    let simd = variants.token();
    let mut bits = Bits::new(simd);
    bits.put(S::u32s::splat(simd, 1 << mode.number), mode.number + 1);
    bits.put(variants, mode.variant_bits);
    let swapped = mode.number == 4 && mode.line.index_bits == 3;
    if mode.number == 4 {
        bits.put(S::u32s::splat(simd, swapped.into()), 1);
    }
    let fourth = match mode.fourth {
        Fourth::Absent => None,
        Fourth::Opaque | Fourth::Joined => Some(mode.line),
        Fourth::Apart(precision) => Some(precision),
    };
    let ends = fields.ends[..subsets.len()].as_flattened();
    for (c, precision) in [mode.line; 3].into_iter().chain(fourth).enumerate() {
        let Precision { bits: count, low_bit, .. } = precision;
        let count = count - u32::from(low_bit != LowBit::Absent);
        for end in ends {
            bits.put(to_word::<S>(end[c]) >> (8 - count), count);
        }
    }
    if mode.line.low_bit != LowBit::Absent {
        for end in ends.iter().step_by(if mode.line.low_bit == LowBit::Shared { 2 } else { 1 }) {
            bits.put(to_word::<S>(end[0]) >> (8 - mode.line.bits) & 1, 1);
        }
    }
    let planes = if let Fourth::Apart(_) = mode.fourth { 2 } else { 1 };
    for plane in 0..planes {
        let plane = plane ^ usize::from(swapped);
        let index_bits = [mode.line, fourth.unwrap_or(mode.line)][plane].index_bits;
        fields.indices[plane].write(index_bits, subsets, &mut bits);
    }
    bits.words
}

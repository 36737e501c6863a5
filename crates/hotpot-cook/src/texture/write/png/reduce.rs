//! Finds the colour type and depth that hold an 8-bit image exactly in the fewest bits.

use png::ColorType;
use rayon::prelude::*;

/// Texels that one thread surveys at a time.
const BATCH: usize = 1 << 16;
const MAX_COLORS: usize = 256;

/// An image in a smaller form than it came in.
pub(super) struct Reduced {
    pub color: ColorType,
    pub bits: u8,
    /// Rows, each padded to a whole byte.
    pub samples: Vec<u8>,
    /// RGBA, with the opaque colours last, so that `tRNS` can leave them out.
    pub palette: Vec<[u8; 4]>,
}

/// The image as indices, or as grey of under 8 bits. `None` if it has too many colours for that to gain.
pub(super) fn packed<const N: usize>(texels: &[[u8; N]], width: usize) -> Option<Reduced> {
    // A spread of texels turns most full-colour images away, even those with a plain top.
    Colors::of(texels.iter().step_by((texels.len() / 2048) | 1))?;
    let batches = texels.par_chunks(BATCH).map(|batch| Colors::of(batch).map(|colors| colors.list));
    let mut found = Colors::of(batches.collect::<Option<Vec<_>>>()?.iter().flatten())?.list;
    found.sort_by_key(|&texel| (rgba(texel)[3] == u8::MAX, texel));
    let palette: Vec<_> = found.iter().map(|&texel| rgba(texel)).collect();

    let bits = [1, 2, 4, 8].into_iter().find(|bits| palette.len() <= 1 << bits)?;
    let is_grey = palette.iter().all(|&[r, g, b, alpha]| r == g && r == b && alpha == u8::MAX);
    if is_grey && bits == 8 {
        return None;
    }
    // Greys that are evenly spaced from black to white need no palette.
    let step = u8::MAX / (u8::MAX >> (8 - bits));
    let is_ramp = is_grey && palette.iter().all(|color| color[0].is_multiple_of(step));
    let colors = Colors::of(&found)?;
    let pitch = (width * usize::from(bits)).div_ceil(8);
    let mut samples = vec![0; pitch * (texels.len() / width)];
    let rows =
        samples.par_chunks_mut(pitch).zip(texels.par_chunks(width)).with_min_len(BATCH.div_ceil(width));
    rows.for_each(|(out, row)| match is_ramp {
        true => pack(row, bits, out, |texel| texel[0] / step),
        false => pack(row, bits, out, |texel| (colors.slots[colors.slot(texel)] - 1) as u8),
    });
    Some(match is_ramp {
        true => Reduced { color: ColorType::Grayscale, bits, samples, palette: Vec::new() },
        false => Reduced { color: ColorType::Indexed, bits, samples, palette },
    })
}

/// The image without its colour if it is grey, and without its alpha if it is opaque. `None` if it needs both.
pub(super) fn fewer_channels<const N: usize>(texels: &[[u8; N]]) -> Option<Reduced> {
    let all = |test: fn([u8; 4]) -> bool| {
        texels.chunks(1024).all(|run| run.iter().fold(true, |all, &texel| all & test(rgba(texel))))
    };
    let is_grey = N < 3 || all(|[r, g, b, _]| (r == g) & (r == b));
    let is_opaque = N % 2 == 1 || all(|texel| texel[3] == u8::MAX);
    let (color, samples) = match (is_grey, is_opaque) {
        (true, true) if N > 1 => (ColorType::Grayscale, pick(texels, [0])),
        (true, false) if N > 2 => (ColorType::GrayscaleAlpha, pick(texels, [0, 3])),
        (false, true) if N > 3 => (ColorType::Rgb, pick(texels, [0, 1, 2])),
        _ => return None,
    };
    Some(Reduced { color, bits: 8, samples, palette: Vec::new() })
}

fn pick<const N: usize, const M: usize>(texels: &[[u8; N]], channels: [usize; M]) -> Vec<u8> {
    let picked: Vec<_> = texels.iter().map(|&texel| channels.map(|channel| rgba(texel)[channel])).collect();
    picked.into_flattened()
}

#[inline(always)]
fn rgba<const N: usize>(texel: [u8; N]) -> [u8; 4] {
    let alpha = if N % 2 == 1 { u8::MAX } else { texel[N - 1] };
    if N < 3 { [texel[0], texel[0], texel[0], alpha] } else { [texel[0], texel[1], texel[2], alpha] }
}

/// Packs a row's values with the first in the highest bits.
fn pack<const N: usize>(row: &[[u8; N]], bits: u8, out: &mut [u8], value: impl Fn([u8; N]) -> u8) {
    if bits == 8 {
        return out.iter_mut().zip(row).for_each(|(out, &texel)| *out = value(texel));
    }
    for (out, texels) in out.iter_mut().zip(row.chunks(usize::from(8 / bits))) {
        let byte = texels.iter().fold(0, |byte, &texel| byte << bits | value(texel));
        *out = byte << (8 - bits * texels.len() as u8);
    }
}

/// Up to 256 distinct texels, in a hash table with linear probing.
struct Colors<const N: usize> {
    list: Vec<[u8; N]>,
    /// One more than an index into `list`, or 0.
    slots: [u16; 4 * MAX_COLORS],
}

impl<const N: usize> Colors<N> {
    fn of<'a>(texels: impl IntoIterator<Item = &'a [u8; N]>) -> Option<Self> {
        let mut colors = Self { list: Vec::new(), slots: [0; 4 * MAX_COLORS] };
        let mut last = None;
        for &texel in texels.into_iter().filter(|&&texel| last.replace(texel) != Some(texel)) {
            let slot = colors.slot(texel);
            if colors.slots[slot] == 0 {
                if colors.list.len() == MAX_COLORS {
                    return None;
                }
                colors.list.push(texel);
                colors.slots[slot] = colors.list.len() as u16;
            }
        }
        Some(colors)
    }

    /// The slot that holds a texel, or the empty one that would.
    #[inline(always)]
    fn slot(&self, texel: [u8; N]) -> usize {
        let mut slot = (u32::from_le_bytes(rgba(texel)).wrapping_mul(0x9E37_79B9) >> 22) as usize;
        while self.slots[slot] != 0 && self.list[usize::from(self.slots[slot] - 1)] != texel {
            slot = (slot + 1) % self.slots.len();
        }
        slot
    }
}

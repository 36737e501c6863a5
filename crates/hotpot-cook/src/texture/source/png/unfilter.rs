//! Undoes PNG's row filters for sixteen rows at once.
//!
//! A texel depends on those to its left and above, so one row cannot be vectorised. Sixteen can: each
//! takes a lane and runs one texel behind the row above it, whose last result is then just what it needs.

use fearless_simd::{prelude::*, u8x16, u8x64, u32x16};

/// Rows in a batch.
pub(super) const ROWS: usize = 16;
/// Texels that the lanes run over, before and after a row. Both buffers have room for them.
pub(super) const MARGIN: usize = ROWS + 4;

/// Sixteen rows, filtered.
pub(super) struct Batch<'a> {
    /// The rows, each led by its filter type, with a margin before the first and after the last.
    pub bytes: &'a [u8],
    /// Bytes from one row to the next.
    pub pitch: usize,
    pub width: usize,
    /// Bytes in a texel, 1 to 4.
    pub channels: usize,
}

/// For 1 to 4 channels, the byte of a texel that red, green, blue and alpha are taken from.
const CHANNEL_ORDER: [[u8; 4]; 4] = [[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 2, 0], [0, 1, 2, 3]];

/// Texels from one row of the output to the next.
pub(super) fn output_pitch(width: usize) -> usize {
    width + 2 * MARGIN
}

/// Fills rows 1 to 16 of `out` with RGBA. Its row 0 is the row above the batch; each row starts at [`MARGIN`].
#[inline(always)]
pub(super) fn unfilter<S: Simd>(simd: S, batch: &Batch<'_>, out: &mut [[u8; 4]]) {
    let &Batch { bytes, pitch, width, channels } = batch;
    let (start, out_pitch) = (MARGIN * 4, output_pitch(width));
    let (mut filters, mut lanes, mut order) = ([0; 64], [0; ROWS], [0; 16]);
    for row in 0..ROWS {
        filters[4 * row..][..4].fill(bytes[start + row * pitch]);
        lanes[row] = row as u32;
        order[row] = (row / 4 * channels) as u8 + CHANNEL_ORDER[channels - 1][row % 4];
    }
    let (filters, lanes) = (u8x64::load_array(simd, filters), u32x16::load_array(simd, lanes));
    let order = u8x64::block_splat(u8x16::load_array(simd, order));
    let (zero, ones) = (u8x64::splat(simd, 0), u8x64::splat(simd, 0xFF));
    let takes_left = filters.simd_eq(1).select(ones, zero);
    let takes_above = filters.simd_eq(2).select(ones, zero);
    let (is_average, is_paeth) = (filters.simd_eq(3), filters.simd_eq(4));
    let opaque = u32x16::splat(simd, if channels % 2 == 1 { u32::from_ne_bytes([0, 0, 0, 0xFF]) } else { 0 });

    let (above_batch, out) = out.split_at_mut(out_pitch);
    let (mut left, mut above_left) = (zero, zero);
    for step in (0..width + ROWS - 1).step_by(4) {
        // Four texels of four rows in each vector, and then one texel of all the rows in each.
        let mut texels = [u32x16::splat(simd, 0); 4];
        for (group, texels) in texels.iter_mut().enumerate() {
            let mut rows = [zero.split().0.split().0; 4];
            for (row, loaded) in (4 * group..).zip(&mut rows) {
                *loaded = u8x16::from_slice(
                    simd,
                    &bytes[start + 1 + row * (pitch - channels) + step * channels..][..16],
                );
            }
            *texels = rows[0]
                .combine(rows[1])
                .combine(rows[2].combine(rows[3]))
                .swizzle_dyn_within_blocks(order)
                .bitcast();
        }
        let ((a, b), (c, d)) = (texels[0].deinterleave(texels[1]), texels[2].deinterleave(texels[3]));
        let ((first, third), (second, fourth)) = (a.deinterleave(c), b.deinterleave(d));
        texels = [first, second, third, fourth];

        for (x, texels) in (step..).zip(&mut texels) {
            // A lane that has yet to reach its row gives the zeros that PNG puts left of the image.
            let filtered: u8x64<S> = lanes.simd_le(x as u32).select(*texels, zero.bitcast()).bitcast();
            let from_above = u32x16::splat(simd, u32::from_ne_bytes(above_batch[MARGIN + x]));
            let above: u8x64<S> = from_above.slide::<15>(left.bitcast::<u32x16<S>>()).bitcast();
            let average = (left & above) + ((left ^ above) >> 1);
            let simple = is_average.select(average, (left & takes_left) | (above & takes_above));
            left = filtered + is_paeth.select(paeth(left, above, above_left), simple);
            above_left = above;
            *texels = left.bitcast::<u32x16<S>>() | opaque;
        }

        let ((a, c), (b, d)) = (texels[0].interleave(texels[2]), texels[1].interleave(texels[3]));
        let ((first, second), (third, fourth)) = (a.interleave(b), c.interleave(d));
        for (group, texels) in [first, second, third, fourth].into_iter().enumerate() {
            let (low, high) = texels.bitcast::<u8x64<S>>().split();
            let ((first, second), (third, fourth)) = (low.split(), high.split());
            for (row, texels) in (4 * group..).zip([first, second, third, fourth]) {
                texels.store_slice(out[MARGIN + row * (out_pitch - 1) + step..][..4].as_flattened_mut());
            }
        }
    }
}

/// Whichever of the three is nearest to `left + above - corner`, worked out within 8 bits.
#[inline(always)]
pub(in crate::texture) fn paeth<S: Simd>(left: u8x64<S>, above: u8x64<S>, corner: u8x64<S>) -> u8x64<S> {
    let (low, high) = (left.min(above), left.max(above));
    let (from_low, to_high) = (corner.saturating_sub(low), high.saturating_sub(corner));
    let low_or_corner = to_high.simd_le(from_low.saturating_sub(to_high)).select(low, corner);
    from_low.simd_le(to_high.saturating_sub(from_low)).select(high, low_or_corner)
}

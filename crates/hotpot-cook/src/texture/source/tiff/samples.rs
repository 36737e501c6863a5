//! Gathers a TIFF file's strips or tiles into interleaved samples, on all cores.

use std::borrow::Cow;

use half::f16;
use rayon::prelude::*;

use super::compression::Extent;
use super::directory::{Number, Tiff};
use super::photometric::Channel;
use super::unreadable;
use crate::Result;
use crate::texture::source::open::zeroed;

impl Tiff<'_> {
    /// The [kept channels](Self::kept_channels) of every texel, not yet scaled.
    pub(super) fn samples<T: Channel>(&self) -> Result<Vec<T>> {
        let ([width, height], [chunk_width, chunk_height]) = (self.size, self.chunk_size);
        let (across, down) = (width.div_ceil(chunk_width), height.div_ceil(chunk_height));
        let (planes, stride) = if self.is_planar { (self.channels, 1) } else { (1, self.channels) };
        if self.chunks.len() / planes < across * down {
            return Err(unreadable("it has too few strips or tiles"));
        }
        let kept = self.kept_channels();
        let pitch = width * kept.len();
        let mut samples = zeroed::<T>(pitch * height)?;
        let read_band = |(band, out): (usize, &mut [T])| {
            let rows = out.len() / pitch;
            let extent =
                Extent { width: chunk_width, rows, pitch: (chunk_width * stride * self.bits).div_ceil(8) };
            let (mut bytes, mut values) = (Vec::new(), Vec::new());
            for plane in (0..planes).filter(|plane| !self.is_planar || kept.contains(plane)) {
                // Each kept channel of this plane: its place in the chunk's texels, and in ours.
                let moves =
                    kept.iter().enumerate().filter(|&(_, &channel)| !self.is_planar || channel == plane);
                let moves: Vec<_> = moves.map(|(to, channel)| (channel - plane, to)).collect();
                let is_whole = stride == kept.len() && moves.len() == stride;
                for column in 0..across {
                    let packed = self.chunks[(plane * down + band) * across + column];
                    if packed.is_empty() {
                        // A sparse file leaves out the chunks that are all 0.
                        continue;
                    }
                    let packed = self.in_bit_order(packed);
                    let chunk = self.decompress(&packed, extent)?;
                    for (out, row) in out.chunks_exact_mut(pitch).zip(chunk.chunks_exact(extent.pitch)) {
                        let left = column * chunk_width;
                        let out = &mut out[left * kept.len()..width.min(left + chunk_width) * kept.len()];
                        self.restore_row(row, stride, &mut bytes);
                        if is_whole {
                            self.unpack(&bytes, out);
                            continue;
                        }
                        values.resize(out.len() / kept.len() * stride, T::zeroed());
                        self.unpack(&bytes, &mut values);
                        for (out, texel) in out.chunks_exact_mut(kept.len()).zip(values.chunks_exact(stride))
                        {
                            moves.iter().for_each(|&(from, to)| out[to] = texel[from]);
                        }
                    }
                }
            }
            Ok(())
        };
        // Collected in order, so that the same error is reported whichever thread meets one first.
        let outcomes: Vec<Result<()>> =
            samples.par_chunks_mut(pitch * chunk_height).enumerate().map(read_band).collect();
        outcomes.into_iter().collect::<Result<()>>().map(|()| samples)
    }

    fn in_bit_order<'a>(&self, packed: &'a [u8]) -> Cow<'a, [u8]> {
        if self.reverses_bits && !self.compression.is_image() {
            packed.iter().map(|byte| byte.reverse_bits()).collect()
        } else {
            Cow::Borrowed(packed)
        }
    }

    /// A chunk's rows, with every texel given its own chroma.
    fn decompress<'a>(&self, packed: &'a [u8], extent: Extent) -> Result<Cow<'a, [u8]>> {
        let [wide, high] = self.ycbcr.subsampling;
        if [wide, high] == [1, 1] {
            return self.compression.decompress(packed, extent);
        }
        // A unit holds the luma of a block of texels, and then their Cb and Cr.
        let unit = wide * high + 2;
        let pitch = extent.width.div_ceil(wide) * unit;
        let units = self
            .compression
            .decompress(packed, Extent { pitch, rows: extent.rows.div_ceil(high), ..extent })?;
        let texel = |x: usize, y: usize| {
            let block = &units[y / high * pitch + x / wide * unit..];
            [block[y % high * wide + x % wide], block[unit - 2], block[unit - 1]]
        };
        Ok((0..extent.rows).flat_map(|y| (0..extent.width).flat_map(move |x| texel(x, y))).collect())
    }

    /// Makes `out` a row with its predictor undone, and with little-endian samples if they are whole bytes.
    fn restore_row(&self, row: &[u8], stride: usize, out: &mut Vec<u8>) {
        let width = self.bits / 8;
        out.clear();
        out.extend_from_slice(row);
        if self.predictor == 3 {
            // The row is split into planes of bytes, the most significant first, and then differenced.
            accumulate_bytes(out, stride);
            let planes = std::mem::take(out);
            let count = planes.len() / width;
            out.extend((0..count).flat_map(|index| planes[index..].iter().step_by(count).rev()));
            return;
        }
        if self.is_big_endian && width > 1 && self.bits.is_multiple_of(8) {
            out.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        match width {
            _ if self.predictor != 2 => {}
            1 => accumulate_bytes(out, stride),
            2 => accumulate::<2>(out, stride),
            3 => accumulate::<3>(out, stride),
            4 => accumulate::<4>(out, stride),
            _ => accumulate::<8>(out, stride),
        }
    }

    /// Fills `out` with the first samples of a restored row.
    fn unpack<T: Channel>(&self, row: &[u8], out: &mut [T]) {
        fn each<T, const N: usize>(row: &[u8], out: &mut [T], value: impl Fn([u8; N]) -> T) {
            out.iter_mut().zip(row.as_chunks().0).for_each(|(out, &bytes)| *out = value(bytes));
        }
        let signed = |value: i64| T::from_signed(value);
        match (self.number, self.bits) {
            (Number::Unsigned, 8) => each(row, out, |[byte]| T::from_unsigned(byte.into())),
            (Number::Unsigned, 16) => {
                each(row, out, |bytes| T::from_unsigned(u16::from_le_bytes(bytes).into()))
            }
            (Number::Unsigned, 24) => {
                each(row, out, |[a, b, c]| T::from_unsigned(u32::from_le_bytes([a, b, c, 0]).into()));
            }
            (Number::Unsigned, 32) => {
                each(row, out, |bytes| T::from_unsigned(u32::from_le_bytes(bytes).into()))
            }
            (Number::Unsigned, 64) => each(row, out, |bytes| T::from_unsigned(u64::from_le_bytes(bytes))),
            (Number::Unsigned, bits) => {
                let (mut bytes, mut window, mut filled) = (row.iter(), 0_u64, 0);
                for out in out {
                    while filled < bits {
                        window = window << 8 | u64::from(bytes.next().copied().unwrap_or(0));
                        filled += 8;
                    }
                    filled -= bits;
                    *out = T::from_unsigned(window >> filled & ((1 << bits) - 1));
                }
            }
            (Number::Signed, 8) => each(row, out, |bytes| signed(i8::from_le_bytes(bytes).into())),
            (Number::Signed, 16) => each(row, out, |bytes| signed(i16::from_le_bytes(bytes).into())),
            (Number::Signed, 32) => each(row, out, |bytes| signed(i32::from_le_bytes(bytes).into())),
            (Number::Signed, _) => each(row, out, |bytes| signed(i64::from_le_bytes(bytes))),
            (Number::Float, 16) => each(row, out, |bytes| T::from_unit(f16::from_le_bytes(bytes).to_f32())),
            (Number::Float, 24) => each(row, out, |bytes| T::from_unit(float_24(bytes))),
            (Number::Float, 32) => each(row, out, |bytes| T::from_unit(f32::from_le_bytes(bytes))),
            (Number::Float, _) => each(row, out, |bytes| T::from_unit(f64::from_le_bytes(bytes) as f32)),
        }
    }
}

/// Adds to each byte the one `stride` places before it.
fn accumulate_bytes(row: &mut [u8], stride: usize) {
    for at in stride..row.len() {
        row[at] = row[at].wrapping_add(row[at - stride]);
    }
}

/// The same for little-endian integers of `N` bytes.
fn accumulate<const N: usize>(row: &mut [u8], stride: usize) {
    let values = row.as_chunks_mut::<N>().0;
    for start in 0..stride.min(values.len()) {
        let mut sum = 0_u64;
        for value in values[start..].iter_mut().step_by(stride) {
            let mut wide = [0; 8];
            wide[..N].copy_from_slice(value);
            sum = sum.wrapping_add(u64::from_le_bytes(wide));
            value.copy_from_slice(&sum.to_le_bytes()[..N]);
        }
    }
}

/// Photoshop's 24-bit float: a sign, 7 bits of exponent with a bias of 63, and 16 of fraction.
fn float_24([low, high, top]: [u8; 3]) -> f32 {
    let exponent = match top & 0x7F {
        // Denormals are under 1e-18.
        0 => return 0.0,
        0x7F => 0xFF,
        exponent => u32::from(exponent) + 64,
    };
    f32::from_bits(
        u32::from(top >> 7) << 31 | exponent << 23 | u32::from(u16::from_le_bytes([low, high])) << 7,
    )
}

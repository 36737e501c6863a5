//! Formats with more than eight bits a channel.

use std::array::from_fn;

use half::f16;
use half::slice::HalfFloatSliceExt;
use hotpot_runtime::PixelFormat::{self, *};

use super::{read, write};

/// The bits of each channel, from the lowest up, in the formats that pack a 32-bit word.
const RGB10A2: [u32; 4] = [10, 10, 10, 2];
const RG11B10F: [u32; 4] = [11, 11, 10, 0];
const RGB9E5: [u32; 4] = [9, 9, 9, 5];

/// Half floats are converted this many texels at a time, which lets the CPU do several at once.
const RUN: usize = 256;

/// Encodes `texels`, or gives `None` for a format of another kind. Values out of range are clamped.
pub fn encode(format: PixelFormat, texels: &[[f32; 4]], out: &mut [u8]) -> Option<()> {
    let channels = format.info().channels.len();
    match format {
        R16 | Rg16 | Rgba16 => {
            write_channels(texels, channels, out, |value| (unorm(value, 16) as u16).to_le_bytes())
        }
        R16f | Rg16f | Rgba16f => write_halves(texels, channels, out),
        Rgba16Signed => write_channels(texels, channels, out, |value| {
            (((value.clamp(0.0, 1.0) * 65534.0 + 0.5) as i32 - 32767) as i16).to_le_bytes()
        }),
        R32f | Rg32f | Rgba32f => write_channels(texels, channels, out, f32::to_le_bytes),
        Rgb10a2 => write(texels, out, |texel| join(RGB10A2, from_fn(|c| unorm(texel[c], RGB10A2[c])))),
        Rg11b10f => write(texels, out, |[r, g, b, _]| {
            join(RG11B10F, [small_float(r, 6), small_float(g, 6), small_float(b, 5), 0])
        }),
        Rgb9e5 => write(texels, out, |texel| join(RGB9E5, shared_exponent(texel))),
        _ => return None,
    }
    Some(())
}

/// Decodes `data`, or gives `None` for a format of another kind.
pub fn decode(format: PixelFormat, data: &[u8]) -> Option<Vec<[f32; 4]>> {
    let channels = format.info().channels.len();
    Some(match format {
        R16 | Rg16 | Rgba16 => {
            read_channels(data, channels, |bytes| f32::from(u16::from_le_bytes(bytes)) / 65535.0)
        }
        R16f | Rg16f | Rgba16f => read_halves(data, channels),
        Rgba16Signed => read_channels(data, channels, |bytes| {
            (f32::from(i16::from_le_bytes(bytes).max(-32767)) + 32767.0) / 65534.0
        }),
        R32f | Rg32f | Rgba32f => read_channels(data, channels, f32::from_le_bytes),
        Rgb10a2 => read(data, |word| {
            let fields = split(RGB10A2, word);
            from_fn(|c| fields[c] as f32 / top(RGB10A2[c]) as f32)
        }),
        Rg11b10f => read(data, |word| {
            // These are half floats with no sign and a shorter mantissa.
            let [r, g, b, _] = split(RG11B10F, word);
            [r << 4, g << 4, b << 5, f16::ONE.to_bits().into()]
                .map(|bits| f16::from_bits(bits as u16).to_f32())
        }),
        Rgb9e5 => read(data, |word| {
            let [r, g, b, exponent] = split(RGB9E5, word);
            let unit = power_of_two(exponent as i32 - 24);
            [r as f32 * unit, g as f32 * unit, b as f32 * unit, 1.0]
        }),
        _ => return None,
    })
}

/// The nearest of the `bits`-bit values that stand for 0 to 1.
#[inline(always)]
pub fn unorm(value: f32, bits: u32) -> u32 {
    // Adding 2²³ rounds to a whole number in the low bits. Unlike a cast, it works on several at once.
    let scaled = if value > 0.0 { value.min(1.0) * top(bits) as f32 } else { 0.0 };
    (scaled + 8_388_608.0).to_bits() & top(bits)
}

fn write_halves(texels: &[[f32; 4]], channels: usize, out: &mut [u8]) {
    let (mut floats, mut halves) = ([0.0; 4 * RUN], [f16::ZERO; 4 * RUN]);
    for (texels, out) in texels.chunks(RUN).zip(out.chunks_mut(2 * channels * RUN)) {
        for (float, value) in floats.iter_mut().zip(texels.as_flattened()) {
            *float = value.clamp(f16::MIN.to_f32_const(), f16::MAX.to_f32_const());
        }
        halves[..4 * texels.len()].convert_from_f32_slice(&floats[..4 * texels.len()]);
        write_channels(halves.as_chunks().0, channels, out, f16::to_le_bytes);
    }
}

fn read_halves(data: &[u8], channels: usize) -> Vec<[f32; 4]> {
    let mut texels = vec![[0.0; 4]; data.len() / (2 * channels)];
    for (texels, data) in texels.chunks_mut(RUN).zip(data.chunks(2 * channels * RUN)) {
        read_channels(data, channels, f16::from_le_bytes)
            .as_flattened()
            .convert_to_f32_slice(texels.as_flattened_mut());
    }
    texels
}

fn write_channels<T: Copy, const BYTES: usize>(
    texels: &[[T; 4]],
    channels: usize,
    out: &mut [u8],
    convert: impl Fn(T) -> [u8; BYTES],
) {
    let out = out.as_chunks_mut().0;
    if channels == 4 {
        return out.iter_mut().zip(texels.as_flattened()).for_each(|(out, &value)| *out = convert(value));
    }
    for (out, texel) in out.chunks_exact_mut(channels).zip(texels) {
        out.iter_mut().zip(texel).for_each(|(out, &value)| *out = convert(value));
    }
}

fn read_channels<T: Copy + From<u8>, const BYTES: usize>(
    data: &[u8],
    channels: usize,
    convert: impl Fn([u8; BYTES]) -> T,
) -> Vec<[T; 4]> {
    let absent = [0, 0, 0, 1].map(T::from);
    let texel =
        |values: &[[u8; BYTES]]| from_fn(|c| values.get(c).map_or(absent[c], |&bytes| convert(bytes)));
    data.as_chunks().0.chunks_exact(channels).map(texel).collect()
}

fn top(bits: u32) -> u32 {
    (1 << bits) - 1
}

fn join(bits: [u32; 4], fields: [u32; 4]) -> [u8; 4] {
    bits.iter().zip(fields).rfold(0, |word, (bits, field)| word << bits | field).to_le_bytes()
}

fn split(bits: [u32; 4], word: [u8; 4]) -> [u32; 4] {
    let mut rest = u32::from_le_bytes(word);
    bits.map(|bits| {
        let field = rest & top(bits);
        rest >>= bits;
        field
    })
}

fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) as u32) << 23)
}

/// The exponent of a positive float.
fn exponent(value: f32) -> i32 {
    (value.abs().to_bits() >> 23) as i32 - 127
}

/// The nearest finite float with no sign, five bits of exponent and this many of mantissa.
fn small_float(value: f32, mantissa: u32) -> u32 {
    let value = value.clamp(0.0, f16::MAX.to_f32());
    let exponent = exponent(value).max(-14);
    // The leading one carries into the exponent's field.
    let units = (value * power_of_two(mantissa as i32 - exponent) + 0.5) as u32;
    ((((exponent + 14) as u32) << mantissa) + units).min((31 << mantissa) - 1)
}

/// Three mantissas and their exponent, by the rule of `EXT_texture_shared_exponent`.
fn shared_exponent([r, g, b, _]: [f32; 4]) -> [u32; 4] {
    let [r, g, b] = [r, g, b].map(|value| value.clamp(0.0, 65408.0));
    let mantissa = |value: f32, shared: i32| (value * power_of_two(24 - shared) + 0.5) as u32;
    let most = r.max(g).max(b);
    let shared = exponent(most).max(-16) + 16;
    let shared = shared + i32::from(mantissa(most, shared) == 512);
    [mantissa(r, shared), mantissa(g, shared), mantissa(b, shared), shared as u32]
}

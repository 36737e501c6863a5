//! What is particular to BC6H.

use half::f16;
use hotpot_codec::{Effort, Options, Surface, Texels};
use hotpot_runtime::PixelFormat::{Bc6h, Bc6hSigned};

use crate::support::{EFFORTS, Noise, at, levels};

fn encode(texels: &[[f32; 4]], width: usize, options: &Options) -> Vec<u8> {
    let mut out = vec![0; texels.len()];
    let surface = Surface { texels, width, height: texels.len() / width };
    hotpot_codec::encode(Bc6h, Texels::Floats(surface), options, &mut out).unwrap();
    out
}

fn decode(data: &[u8], width: usize) -> Vec<[f32; 4]> {
    hotpot_codec::decode_float(Bc6h, width as u32, (data.len() / width) as u32, data).unwrap()
}

/// Decodes with `bcdec_rs` alone. `texture2ddecoder` takes an endpoint's middle code for its highest.
pub fn decode_to_bgra(data: &[u8], width: usize, _: usize, out: &mut [u32]) -> Result<(), &'static str> {
    for (i, word) in out.iter_mut().enumerate() {
        let (x, y, mut block) = (i % width, i / width, [[0.0; 3]; 16]);
        bcdec_rs::bc6h_float(
            &data[16 * (y / 4 * width.div_ceil(4) + x / 4)..],
            block.as_flattened_mut(),
            12,
            false,
        );
        let [r, g, b] = block[y % 4 * 4 + x % 4].map(|value| (value * 255.0).round() as u8);
        *word = u32::from_le_bytes([b, g, r, 255]);
    }
    Ok(())
}

/// A column of blocks, each a ramp or an edge between two colours, from barely apart to many stops
/// apart, and from the smallest half floats to the largest.
fn edges() -> Vec<[f32; 4]> {
    let mut noise = Noise(9);
    let mut texels = Vec::new();
    for block in 0..1500 {
        let mut random =
            |bits: u32| i32::from(i16::from_le_bytes([noise.byte(), noise.byte()])) >> (16 - bits);
        let base = [(); 3].map(|()| 0x3E00 + random(15));
        let [jump, slope, tilt] = [3, 1, 1].map(|least| [(); 3].map(|()| random(least + block % 12)));
        texels.extend((0..16).map(|i| {
            let (x, y) = (i % 4, i / 4);
            let offset = |c: usize| if x > 1 && block % 5 > 0 { jump[c] + y * tilt[c] } else { y * slope[c] };
            [0, 1, 2, 0].map(|c| f16::from_bits((base[c] + offset(c)).clamp(0, 0x7BFF) as u16).to_f32())
        }));
    }
    texels
}

fn half_bits(texel: &[f32; 4]) -> [f64; 3] {
    [0, 1, 2].map(|c| f16::from_f32(texel[c]).to_bits().into())
}

#[test]
fn every_solid_half_float_is_exact() {
    let color = |bits: u16| [bits, 0x7BFF - bits, bits / 2, 0x3C00].map(|bits| f16::from_bits(bits).to_f32());
    let texels: Vec<_> = (0..=0x7BFF).flat_map(|bits| [color(bits); 16]).collect();
    assert!(decode(&encode(&texels, 4, &at(Effort::Balanced)), 4) == texels);
}

#[test]
fn error_is_small_beside_each_blocks_range_and_every_mode_is_used() {
    let texels = edges();
    for (effort, most) in EFFORTS.into_iter().zip([0.11, 0.043, 0.038]) {
        let data = encode(&texels, 4, &at(effort));
        let mut shares = Vec::new();
        for (source, decoded) in texels.chunks(16).zip(decode(&data, 4).chunks(16)) {
            let distance = |a: &[f32; 4], b: &[f32; 4]| {
                half_bits(a).iter().zip(half_bits(b)).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
            };
            let range = source.iter().map(|texel| distance(texel, &source[0])).fold(0.0, f64::max);
            let error = source.iter().zip(decoded).map(|(a, b)| distance(a, b)).sum::<f64>() / 16.0;
            assert!(error <= 0.4 * range + 2.0, "{effort:?}: {source:?} became {decoded:?}");
            shares.push(error / (range + 16.0));
        }
        let mean = shares.iter().sum::<f64>() / shares.len() as f64;
        let mut modes: Vec<_> =
            data.chunks(16).map(|block| block[0] & [3, 3, 31, 31][block[0] as usize % 4]).collect();
        modes.sort();
        modes.dedup();
        assert_eq!(modes.len(), if effort == Effort::Fast { 4 } else { 14 }, "{effort:?}: {modes:?}");
        assert!(mean < most, "{effort:?}: {mean}");
    }
}

#[test]
fn values_out_of_range_are_clamped_and_nothing_decodes_to_infinity() {
    let extremes = [-1.0, -0.0, 0.0, 1e-40, 1.0, 65504.0, 1e6, f32::MAX];
    let mut noise = Noise(4);
    let mixed = (0..16 * 64).map(|_| noise.texel().map(|byte| extremes[usize::from(byte % 8)]));
    let texels: Vec<_> = [[-1.0, 1e6, 1.0, 0.5]; 16].into_iter().chain(mixed).collect();
    for effort in EFFORTS {
        let decoded = decode(&encode(&texels, 4, &at(effort)), 4);
        assert_eq!(decoded[..16], [[0.0, 65504.0, 1.0, 1.0]; 16]);
        assert!(decoded.as_flattened().iter().all(|value| (0.0..=65504.0).contains(value)), "{effort:?}");
    }
}

#[test]
fn the_whole_range_gives_the_same_bytes_on_every_instruction_set() {
    let texels = edges();
    for effort in EFFORTS {
        let expected = encode(&texels, 4, &at(effort));
        for level in levels() {
            assert!(
                encode(&texels, 4, &Options { level, ..at(effort) }) == expected,
                "{effort:?} on {level:?}"
            );
        }
    }
}

#[test]
fn signed_blocks_decode_to_negative_values() {
    // The mode with two whole 10-bit endpoints. The first is (-256, 256, 0), and every index is 0.
    let block = (0b00011u128 | 0x300 << 5 | 0x100 << 15).to_le_bytes();
    let value = f16::from_bits(((256 * 64 + 32) * 31 / 32) as u16).to_f32();
    assert_eq!(hotpot_codec::decode_float(Bc6hSigned, 1, 1, &block).unwrap(), [[-value, value, 0.0, 1.0]]);
}

//! ASTC in every block size, and its high dynamic range.

use hotpot_codec::{Effort, Options, Surface, Texels};
use hotpot_runtime::ColorSpace;
use hotpot_runtime::PixelFormat::{self, *};

use crate::support::{EFFORTS, Image, Noise, at};

#[test]
fn an_outside_decoder_reads_every_block_size() {
    let image = Image::natural(37, 26);
    for format in PixelFormat::ALL.iter().copied().filter(|format| (Astc4x4..=Astc12x12).contains(format)) {
        for color_space in [ColorSpace::Linear, ColorSpace::Srgb] {
            let data = image.encode(format, &Options { color_space, ..Options::default() });
            let (info, mut words) = (format.info(), vec![0; image.texels.len()]);
            texture2ddecoder::decode_astc(
                &data,
                37,
                26,
                info.block_width as usize,
                info.block_height as usize,
                &mut words,
            )
            .unwrap();
            let theirs: Vec<_> =
                words.iter().map(|word| word.to_le_bytes()).map(|[b, g, r, a]| [r, g, b, a]).collect();
            assert!(image.error(&theirs, 0..4) < 6.0, "{format}");
            let ours = image.decode(format, &data);
            assert!(
                ours.as_flattened().iter().zip(theirs.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 1),
                "{format}"
            );
        }
    }
}

#[test]
fn our_own_search_is_close_to_astcencs_thorough_one() {
    let image = Image::patchwork(120, 60);
    for format in [Astc4x4, Astc5x5, Astc6x6, Astc8x6, Astc8x8, Astc10x10, Astc12x12] {
        let [fast, balanced, best] =
            EFFORTS.map(|effort| image.error(&image.round_trip(format, &at(effort)), 0..4));
        assert!(balanced < fast && balanced < 1.05 * best, "{format}: {fast}, {balanced}, {best}");
    }
}

#[test]
fn opaque_blocks_stay_opaque() {
    let mut noise = Noise(1);
    let image = Image::from_fn(48, 24, |x, _| {
        [noise.byte(), noise.byte(), noise.byte(), if x < 12 { noise.byte() } else { 255 }]
    });
    for format in [Astc4x4, Astc6x6, Astc12x12, Astc6x6Hdr] {
        for effort in EFFORTS {
            let decoded = image.round_trip(format, &at(effort));
            assert!(
                decoded.chunks(48).all(|row| row[12..].iter().all(|texel| texel[3] == 255)),
                "{format} {effort:?}"
            );
        }
    }
}

#[test]
fn high_dynamic_range_comes_back_even_under_a_low_range_name() {
    let texels: Vec<_> = (0..16 * 8)
        .map(|i| (1.2f32).powi(i % 16) * [0.02, 900.0][i as usize / 64])
        .map(|v| [v, v * 0.5, v * 0.7, 1.0])
        .collect();
    let mut data = [0; 8 * 16];
    let surface = Surface { texels: &texels, width: 16, height: 8 };
    hotpot_codec::encode(Astc4x4Hdr, Texels::Floats(surface), &Options::default(), &mut data).unwrap();
    for format in [Astc4x4Hdr, Astc4x4] {
        let decoded = hotpot_codec::decode_float(format, 16, 8, &data).unwrap();
        for (before, after) in texels.as_flattened().iter().zip(decoded.as_flattened()) {
            assert!((after / before - 1.0).abs() < 0.06, "{format}: {before} became {after}");
        }
    }
}

#[test]
fn an_illegal_block_is_magenta() {
    assert_eq!(hotpot_codec::decode(Astc6x6, 1, 1, &[0; 16]).unwrap(), [[255, 0, 255, 255]]);
}

/// astcenc's bytes depend on the CPU unless it is compiled as `hotpot-native` does it.
#[test]
fn astcenc_gives_the_same_bytes_everywhere() {
    let mut noise = Noise(9);
    let image = Image::from_fn(96, 96, |x, y| {
        [x, y, x + y, 255 - x].map(|base| (base as u8).saturating_add(noise.byte() % 40))
    });
    let data = [Astc4x4, Astc8x8, Astc6x6Hdr].map(|format| image.encode(format, &at(Effort::Best))).concat();
    let digest =
        data.iter().fold(0u64, |digest, &byte| (digest ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
    assert_eq!(digest, 16748903755757069351);
}

//! The uncompressed formats.

use hotpot_codec::{Dither, Error, Options, Surface, Texels, decode_float, encode};
use hotpot_runtime::PixelFormat::{self, *};

use crate::support::{Image, levels};

const PACKED: [(PixelFormat, [u32; 4]); 5] = [
    (Rgb565, [31, 63, 31, 0]),
    (Rgba4444, [15; 4]),
    (Argb4444, [15; 4]),
    (Rgba5551, [31, 31, 31, 1]),
    (Argb1555, [31, 31, 31, 1]),
];
const DITHERS: [Dither; 3] = [Dither::None, Dither::Ordered, Dither::Diffusion];

fn dithered(dither: Dither) -> Options {
    Options { dither, ..Options::default() }
}

fn encode_floats(format: PixelFormat, texel: [f32; 4]) -> Vec<u8> {
    let mut out = vec![0; format.image_bytes(1, 1) as usize];
    let surface = Surface { texels: &[texel], width: 1, height: 1 };
    encode(format, Texels::Floats(surface), &Options::default(), &mut out).unwrap();
    out
}

#[test]
fn red_lands_in_the_bits_that_each_api_reads() {
    let expected: &[(PixelFormat, &[u8])] = &[
        (Rgb565, &0xF800_u16.to_le_bytes()),
        (Rgba4444, &0xF00F_u16.to_le_bytes()),
        (Argb4444, &0xFF00_u16.to_le_bytes()),
        (Rgba5551, &0xF801_u16.to_le_bytes()),
        (Argb1555, &0xFC00_u16.to_le_bytes()),
        (Rg8, &[255, 0]),
        (Rgb8, &[255, 0, 0]),
        (Bgr8, &[0, 0, 255]),
        (Bgra8, &[0, 0, 255, 255]),
        (La8, &[54, 255]),
        (Rg16, &[255, 255, 0, 0]),
        (Rgba16f, &[0, 0x3C, 0, 0, 0, 0, 0, 0x3C]),
        (R32f, &1f32.to_le_bytes()),
        (Rgb10a2, &0xC000_03FF_u32.to_le_bytes()),
        (Rg11b10f, &0x0000_03C0_u32.to_le_bytes()),
        (Rgb9e5, &0x8000_0100_u32.to_le_bytes()),
    ];
    for &(format, bytes) in expected {
        assert_eq!(
            Image::solid(1, 1, [255, 0, 0, 255]).encode(format, &Options::default()),
            bytes,
            "{format}"
        );
    }
}

#[test]
fn every_uncompressed_format_keeps_its_channels() {
    let image = Image::natural(37, 9);
    let grey = Image::from_fn(256, 1, |x, _| [x as u8, x as u8, x as u8, !x as u8]);
    for &format in PixelFormat::ALL.iter().filter(|format| !format.is_compressed()) {
        let image = if matches!(format, L8 | La8) { &grey } else { &image };
        let tolerances = match format {
            Rgb565 | Rgba5551 | Argb1555 => [4, 4, 4, 127],
            Rgba4444 | Argb4444 => [8; 4],
            Rgb10a2 => [0, 0, 0, 42],
            Rg11b10f => [1, 1, 2, 0],
            _ => [0; 4],
        };
        for (texel, decoded) in image.texels.iter().zip(image.round_trip(format, &Options::default())) {
            for (c, letter) in "rgba".chars().enumerate() {
                if format.info().channels.contains(letter) {
                    assert!(
                        texel[c].abs_diff(decoded[c]) <= tolerances[c],
                        "{format}: {texel:?} {decoded:?}"
                    );
                } else {
                    assert_eq!(decoded[c], [0, 0, 0, 255][c], "{format}");
                }
            }
        }
    }
}

#[test]
fn sixteen_bit_formats_round_every_byte_to_the_nearest() {
    let ramp = Image::from_fn(256, 1, |x, _| [x as u8; 4]);
    let words = ramp.encode(Rgb565, &Options::default());
    let word = |grey: usize| u16::from_le_bytes([words[2 * grey], words[2 * grey + 1]]);
    assert_eq!([0, 7, 250, 255].map(word), [0x0000, 0x0841, 0xF7DE, 0xFFFF]);

    for (format, tops) in PACKED {
        let decoded = decode_float(format, 256, 1, &ramp.encode(format, &Options::default())).unwrap();
        for (value, texel) in (0..).zip(decoded) {
            let fields = [0, 1, 2, 3].map(|c| (texel[c] * tops[c] as f32).round() as u32);
            assert_eq!(fields, tops.map(|top| (value * top + 127) / 255), "{format} {value}");
        }
    }
}

#[test]
fn greys_do_not_turn_green() {
    let ramp = Image::from_fn(256, 16, |x, _| [x as u8, x as u8, x as u8, 255]);
    for dither in DITHERS {
        let decoded = ramp.round_trip(Rgb565, &dithered(dither));
        assert!(decoded.iter().all(|texel| texel[0] == texel[2]));
        let tint: f32 = decoded.iter().map(|texel| f32::from(texel[1]) - f32::from(texel[0])).sum();
        assert!((tint / 4096.0).abs() <= 0.5, "{dither:?}: {tint}");
    }
}

#[test]
fn dithering_keeps_the_mean_of_a_flat_colour() {
    for (dither, value) in
        [Dither::Ordered, Dither::Diffusion].into_iter().flat_map(|d| [3, 77, 250].map(|v| (d, v)))
    {
        for format in [Rgb565, Rgba4444] {
            let decoded = Image::solid(64, 64, [value; 4]).round_trip(format, &dithered(dither));
            for c in 0..format.info().channels.len() {
                let mean = decoded.iter().map(|texel| f32::from(texel[c])).sum::<f32>() / 4096.0;
                assert!((mean - f32::from(value)).abs() < 0.5, "{format} {dither:?} {value}: {mean}");
            }
        }
    }
}

#[test]
fn diffusion_leaves_no_band_at_the_top_of_a_stripe() {
    let decoded = Image::solid(256, 16, [18; 4]).round_trip(Rgba4444, &dithered(Dither::Diffusion));
    for rows in decoded.chunks(4 * 256) {
        let mean = rows.iter().map(|texel| f32::from(texel[0])).sum::<f32>() / 1024.0;
        assert!((mean - 18.0).abs() < 0.5, "{mean}");
    }
}

#[test]
fn dithering_leaves_the_extremes_and_one_bit_alpha_alone() {
    let image = Image::from_fn(67, 19, |x, y| [[0, 110, 255, 9, 200][(x + 2 * y) % 5]; 4]);
    for ((format, tops), dither) in
        PACKED.into_iter().flat_map(|format| DITHERS.map(|dither| (format, dither)))
    {
        let options = Options { alpha_threshold: 110, ..dithered(dither) };
        let data = image.encode(format, &options);
        for (texel, decoded) in image.texels.iter().zip(image.decode(format, &data)) {
            assert!(!matches!(texel[0], 0 | 255) || decoded[..3] == texel[..3], "{format} {dither:?}");
            assert!(
                tops[3] != 1 || decoded[3] == if texel[3] < 110 { 0 } else { 255 },
                "{format} {dither:?}"
            );
            assert!(tops[3] != 15 || !matches!(texel[3], 0 | 255) || decoded[3] == texel[3]);
        }
        assert!(
            levels().into_iter().all(|level| image.encode(format, &Options { level, ..options }) == data)
        );
    }
}

#[test]
fn floats_too_large_for_a_format_stay_finite() {
    let round_trip =
        |format| decode_float(format, 1, 1, &encode_floats(format, [1e9, -1e9, 0.375, 1.0])).unwrap()[0];
    assert_eq!(round_trip(Rgba16f), [65504.0, -65504.0, 0.375, 1.0]);
    assert_eq!(round_trip(Rg11b10f), [65024.0, 0.0, 0.375, 1.0]);
    assert_eq!(round_trip(Rgb9e5), [65408.0, 0.0, 0.0, 1.0]);
    assert_eq!(round_trip(Rgba32f), [1e9, -1e9, 0.375, 1.0]);
}

#[test]
fn sixteen_bit_values_survive_as_floats() {
    for value in 0..=u16::MAX {
        assert_eq!(encode_floats(R16, [f32::from(value) / 65535.0; 4]), value.to_le_bytes());
    }
}

#[test]
fn the_wrong_kind_of_texels_is_refused() {
    let surface = Surface { texels: &[[0; 4]], width: 1, height: 1 };
    let result = encode(R16, Texels::Bytes(surface), &Options::default(), &mut [0; 2]);
    assert_eq!(result, Err(Error::Invalid { format: R16, reason: "the encoder takes floats".into() }));
}

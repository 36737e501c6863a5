//! Our own ASTC encoder, which needs no C++.

use hotpot_codec::{Effort, Metric, Options};
use hotpot_runtime::PixelFormat::{self, Astc4x4, Astc6x6, Astc8x5, Astc12x12};

use crate::support::{Image, Noise, at, levels};

const EFFORTS: [Effort; 2] = [Effort::Fast, Effort::Balanced];

/// Every block size at every effort.
fn cases() -> impl Iterator<Item = (PixelFormat, Options)> {
    let formats = PixelFormat::ALL.iter().filter(|format| (Astc4x4..=Astc12x12).contains(format));
    formats.flat_map(|&format| EFFORTS.map(|effort| (format, at(effort))))
}

fn round_trip(image: &Image, format: PixelFormat, options: &Options) -> Vec<[u8; 4]> {
    let (data, mut words) = (image.encode(format, options), vec![0; image.texels.len()]);
    let [across, down] = [format.info().block_width, format.info().block_height].map(|side| side as usize);
    texture2ddecoder::decode_astc(&data, image.width, image.height, across, down, &mut words).unwrap();
    words.iter().map(|word| word.to_le_bytes()).map(|[b, g, r, a]| [r, g, b, a]).collect()
}

/// Opaque and coloured, opaque and grey, coloured with alpha, and grey with alpha.
fn kinds() -> [Image; 4] {
    let image = Image::patchwork(250, 70);
    let changes: [fn([u8; 4]) -> [u8; 4]; 4] = [
        |[r, g, b, _]| [r, g, b, 255],
        |[_, g, ..]| [g, g, g, 255],
        |texel| texel,
        |[_, g, _, a]| [g, g, g, a],
    ];
    changes.map(|change| Image { texels: image.texels.iter().copied().map(change).collect(), ..image })
}

#[test]
fn every_kind_of_block_comes_back_closely() {
    for (format, bounds) in [
        (Astc4x4, [2.6, 0.5, 3.0, 1.1]),
        (Astc6x6, [6.3, 3.1, 7.8, 4.4]),
        (Astc8x5, [7.8, 3.7, 9.6, 5.5]),
        (Astc12x12, [19.2, 13.3, 27.7, 23.5]),
    ] {
        for (kind, (image, most)) in kinds().iter().zip(bounds).enumerate() {
            let [fast, balanced] =
                EFFORTS.map(|effort| image.error(&round_trip(image, format, &at(effort)), 0..4));
            assert!(balanced < fast && fast < most, "{format}, kind {kind}: {fast}, {balanced}");
        }
    }
}

#[test]
fn opaque_blocks_stay_opaque_and_grey_ones_grey() {
    for (format, options) in cases() {
        for (kind, image) in kinds().iter().enumerate() {
            let decoded = round_trip(image, format, &options);
            assert!(kind >= 2 || decoded.iter().all(|texel| texel[3] == 255), "{format} is not opaque");
            assert!(
                kind % 2 == 0 || decoded.iter().all(|[r, g, b, _]| r == g && g == b),
                "{format} is tinted"
            );
        }
    }
}

#[test]
fn solid_blocks_are_exact() {
    let image = Image::from_fn(120 * 16, 120, |x, _| {
        [0, 85, 170, 1].map(|offset: u8| offset.wrapping_add((x / 120 * 17) as u8))
    });
    for (format, options) in cases() {
        assert!(round_trip(&image, format, &options) == image.texels, "{format}");
    }
}

#[test]
fn any_pattern_of_two_colours_is_exact_while_each_texel_can_have_a_weight() {
    let mut noise = Noise(4);
    let colors = [
        [[0, 0, 0, 255], [255; 4]],
        [[200, 31, 7, 255], [12, 90, 161, 255]],
        [[71, 112, 76, 0], [250, 240, 3, 255]],
    ];
    let image = Image::from_fn(72, 72, |_, y| colors[y / 24][usize::from(noise.byte() & 1)]);
    for (format, effort) in
        [Astc4x4, Astc6x6].into_iter().flat_map(|format| EFFORTS.map(|effort| (format, effort)))
    {
        let error = image.error(&round_trip(&image, format, &at(effort)), 0..4);
        assert!(error == 0.0, "{format} {effort:?}: {error}");
    }
}

#[test]
fn narrow_ranges_of_any_hue_and_alpha_come_back_closely() {
    // These take endpoints as base and offset, whose top bit and sign are easily lost in rounding.
    let mut noise = Noise(8);
    let bases: Vec<_> =
        (0..1024).map(|_| noise.texel().map(|byte| [byte, 122, 0, 244][usize::from(byte % 4)])).collect();
    let image = Image::from_fn(128, 128, |x, y| {
        let step = noise.byte() % 12;
        bases[y / 4 * 32 + x / 4].map(|base| base.saturating_add(step + noise.byte() % 2))
    });
    for effort in EFFORTS {
        let decoded = round_trip(&image, Astc4x4, &at(effort));
        let worst =
            image.texels.as_flattened().iter().zip(decoded.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(worst <= Some(3), "{effort:?}: {worst:?}");
    }
}

#[test]
fn colors_of_equal_brightness_keep_their_order() {
    // The order of the endpoints' sums selects another way to decode them.
    let mut noise = Noise(6);
    let image = Image::from_fn(96, 96, |x, y| {
        let red = (x / 12 * 8 + y / 12) as u8 + noise.byte() / 2;
        [red, 255 - red, (y / 12 * 30) as u8, 255]
    });
    for (format, most) in [(Astc4x4, 3.0), (Astc6x6, 9.0)] {
        let error = image.error(&round_trip(&image, format, &at(Effort::Fast)), 0..3);
        assert!(error < most, "{format}: {error}");
    }
}

#[test]
fn the_perceptual_metric_favours_green_over_blue() {
    let mut noise = Noise(2);
    let image = Image::from_fn(64, 64, |_, _| [noise.byte() / 4, noise.byte() / 4, noise.byte() / 4, 255]);
    let [plain, perceptual] = [Metric::Rgb, Metric::Perceptual]
        .map(|metric| round_trip(&image, Astc4x4, &Options { metric, ..Options::default() }));
    assert!(image.error(&perceptual, 1..2) < 0.8 * image.error(&plain, 1..2));
}

#[test]
fn every_instruction_set_gives_the_same_bytes() {
    for ((format, options), metric) in
        cases().zip([Metric::Rgb, Metric::Perceptual, Metric::Rgb].into_iter().cycle())
    {
        for image in kinds() {
            let options = Options { metric, ..options };
            let expected = image.encode(format, &options);
            for level in levels() {
                assert!(
                    image.encode(format, &Options { level, ..options }) == expected,
                    "{format} on {level:?}"
                );
            }
        }
    }
}

//! Our own ASTC encoder, which needs no C++.

use hotpot_codec::{Effort, Metric, Options};
use hotpot_runtime::PixelFormat::{self, Astc4x4, Astc6x6};

use crate::support::{Image, Noise, at, levels};

fn round_trip(image: &Image, format: PixelFormat, metric: Metric) -> Vec<[u8; 4]> {
    let data = image.encode(format, &Options { metric, ..at(Effort::Fast) });
    let (side, mut words) = (format.info().block_width as usize, vec![0; image.texels.len()]);
    texture2ddecoder::decode_astc(&data, image.width, image.height, side, side, &mut words).unwrap();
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
    for (format, bounds) in [(Astc4x4, [2.85, 0.5, 3.1, 1.5]), (Astc6x6, [6.3, 3.1, 7.4, 4.7])] {
        for (kind, (image, most)) in kinds().iter().zip(bounds).enumerate() {
            let decoded = round_trip(image, format, Metric::Rgb);
            let error = image.error(&decoded, 0..4);
            assert!(error < most, "{format}, kind {kind}: {error}");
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
    let image = Image::from_fn(12 * 256, 12, |x, _| {
        [0, 85, 170, 1].map(|offset: u8| offset.wrapping_add((x / 12) as u8))
    });
    for format in [Astc4x4, Astc6x6] {
        assert!(round_trip(&image, format, Metric::Rgb) == image.texels, "{format}");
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
        let error = image.error(&round_trip(&image, format, Metric::Rgb), 0..3);
        assert!(error < most, "{format}: {error}");
    }
}

#[test]
fn the_perceptual_metric_favours_green_over_blue() {
    let mut noise = Noise(2);
    let image = Image::from_fn(64, 64, |_, _| [noise.byte() / 4, noise.byte() / 4, noise.byte() / 4, 255]);
    let [plain, perceptual] =
        [Metric::Rgb, Metric::Perceptual].map(|metric| round_trip(&image, Astc4x4, metric));
    assert!(image.error(&perceptual, 1..2) < 0.8 * image.error(&plain, 1..2));
}

#[test]
fn every_instruction_set_gives_the_same_bytes() {
    for (image, format) in kinds().iter().flat_map(|image| [(image, Astc4x4), (image, Astc6x6)]) {
        let expected = image.encode(format, &at(Effort::Fast));
        for level in levels() {
            assert!(
                image.encode(format, &Options { level, ..at(Effort::Fast) }) == expected,
                "{format} on {level:?}"
            );
        }
    }
}

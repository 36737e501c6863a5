//! BC1 to BC5.

use hotpot_codec::{Metric, Options, decode, decode_float};
use hotpot_runtime::PixelFormat::*;

use crate::support::{EFFORTS, Image, Noise, at, levels};

/// Noise in which a third of the alphas are 0 and a third are 255.
fn ragged() -> Image {
    let mut noise = Noise(11);
    Image::from_fn(128, 32, |x, _| {
        let [r, g, b, a] = noise.texel();
        [r, g, b, if x < 16 { 255 } else { [0, a >> (x / 16 % 4), 255][usize::from(noise.byte() % 3)] }]
    })
}

#[test]
fn greys_do_not_turn_green() {
    let ramp = Image::from_fn(256, 4, |x, _| [x as u8, x as u8, x as u8, 255]);
    for (effort, metric) in EFFORTS.into_iter().flat_map(|e| [(e, Metric::Rgb), (e, Metric::Perceptual)]) {
        for format in [Bc1, Bc3] {
            let decoded = ramp.round_trip(format, &Options { metric, ..at(effort) });
            assert!(decoded.iter().all(|texel| texel[0] == texel[2]));
            let tint: f32 = decoded.iter().map(|texel| f32::from(texel[1]) - f32::from(texel[0])).sum();
            assert!((tint / 1024.0).abs() <= 0.5, "{effort:?} {metric:?}: {tint}");
        }
    }
}

#[test]
fn opaque_black_never_takes_the_transparent_index() {
    let mut noise = Noise(5);
    let colors = [[0, 0, 0, 255], [255, 0, 0, 255], [255, 255, 0, 255]];
    let image = Image::from_fn(64, 16, |x, _| colors[usize::from(noise.byte()) % (1 + x / 4 % 3)]);
    for (effort, format) in EFFORTS.into_iter().flat_map(|effort| [(effort, Bc1), (effort, Bc1a)]) {
        let decoded = image.decode(Bc1a, &image.encode(format, &at(effort)));
        assert!(decoded.iter().all(|texel| texel[3] == 255), "{format} {effort:?}");
    }
}

#[test]
fn bc1a_has_holes_exactly_where_alpha_is_under_the_threshold() {
    let image = ragged();
    for (effort, alpha_threshold) in EFFORTS.into_iter().zip([128, 1, 255]) {
        let options = Options { alpha_threshold, ..at(effort) };
        let data = image.encode(Bc1a, &options);
        for (texel, decoded) in image.texels.iter().zip(image.decode(Bc1a, &data)) {
            assert_eq!(decoded[3], if texel[3] < alpha_threshold { 0 } else { 255 });
        }
        assert!(levels().into_iter().all(|level| image.encode(Bc1a, &Options { level, ..options }) == data));
    }
}

#[test]
fn the_colour_under_a_hole_does_not_matter() {
    let image = Image::from_fn(8, 4, |x, y| match (x + y) % 3 {
        _ if x >= 4 => [90, 90, 90, 0],
        0 => [0, 255, 0, 0],
        1 => [255, 0, 0, 255],
        _ => [0, 0, 255, 255],
    });
    for effort in EFFORTS {
        for (texel, decoded) in image.texels.iter().zip(image.round_trip(Bc1a, &at(effort))) {
            assert_eq!(decoded, if texel[3] == 0 { [0; 4] } else { *texel });
        }
    }
}

#[test]
fn bc2_and_bc3_always_have_four_colours() {
    let block = [255, 255, 0, 0, 0, 0, 0, 0, 0x00, 0x00, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF];
    assert_eq!(decode(Bc3, 4, 4, &block).unwrap(), [[170, 170, 170, 255]; 16]);
    assert_eq!(decode(Bc2, 4, 4, &block).unwrap()[0], [170, 170, 170, 255]);

    // A decoder that wrongly applies BC1's rule must see the same colours.
    for (effort, format) in EFFORTS.into_iter().flat_map(|effort| [(effort, Bc2), (effort, Bc3)]) {
        for image in [Image::natural(64, 64), ragged(), Image::solid(4, 4, [255; 4])] {
            let data = image.encode(format, &at(effort));
            let colors: Vec<u8> = data.chunks(16).flat_map(|block| block[8..].to_vec()).collect();
            let (right, wrong) = (image.decode(format, &data), image.decode(Bc1, &colors));
            assert!(right.iter().zip(&wrong).all(|(right, wrong)| right[..3] == wrong[..3]));
        }
    }
}

#[test]
fn clear_and_opaque_survive_exactly() {
    let image = ragged();
    for (effort, format) in EFFORTS.into_iter().flat_map(|effort| [(effort, Bc2), (effort, Bc3)]) {
        for (texel, decoded) in image.texels.iter().zip(image.round_trip(format, &at(effort))) {
            assert!(!matches!(texel[3], 0 | 255) || decoded[3] == texel[3], "{format} {effort:?}");
        }
    }
}

#[test]
fn bc2_alpha_is_the_nearest_of_sixteen() {
    let image = Image::from_fn(16, 16, |x, y| [0, 0, 0, (y * 16 + x) as u8]);
    for (texel, decoded) in image.texels.iter().zip(image.round_trip(Bc2, &Options::default())) {
        assert!(texel[3].abs_diff(decoded[3]) <= 8);
    }
}

#[test]
fn a_solid_block_is_as_near_as_four_colours_allow() {
    let nearest = |value: u8, top: u32| {
        (0..=3 * top)
            .map(|thirds| ((thirds * 510 + 3 * top) / (6 * top)).abs_diff(value.into()))
            .min()
            .unwrap()
    };
    let image =
        Image::from_fn(1024, 4, |x, _| [x / 4, x / 4 * 7, x / 4 * 13 + 5, 255].map(|value| value as u8));
    for effort in EFFORTS {
        for (texel, decoded) in image.texels.iter().zip(image.round_trip(Bc3, &at(effort))) {
            let errors = [0, 1, 2].map(|c| u32::from(texel[c].abs_diff(decoded[c])));
            assert_eq!(
                errors,
                [nearest(texel[0], 31), nearest(texel[1], 63), nearest(texel[2], 31)],
                "{texel:?}"
            );
        }
    }
}

#[test]
fn red_stays_red_up_to_an_uneven_edge() {
    let image = Image::solid(5, 3, [255, 0, 0, 255]);
    let data = image.encode(Bc1, &Options::default());
    assert_eq!((data.len(), &data[..2]), (16, &[0x00, 0xF8][..]));
    assert_eq!(image.decode(Bc1, &data), image.texels);
}

#[test]
fn bc5_stores_red_before_green() {
    let image = Image::solid(4, 4, [255, 0, 0, 255]);
    let data = image.encode(Bc5, &Options::default());
    assert_eq!(image.decode(Bc4, &data[..8]), [[255, 0, 0, 255]; 16]);
    assert_eq!(image.decode(Bc4, &data[8..]), [[0, 0, 0, 255]; 16]);
}

#[test]
fn signed_blocks_span_the_whole_range() {
    // The ends are 127 and -128, which counts as -127. The first two texels take one each.
    let block = [127, 128, 0b1000, 0, 0, 0, 0, 0];
    assert_eq!(decode(Bc4Signed, 2, 1, &block).unwrap(), [[255, 0, 0, 255], [0, 0, 0, 255]]);
    assert_eq!(decode_float(Bc5Signed, 1, 1, &[block, [0; 8]].concat()).unwrap(), [[1.0, 0.5, 0.0, 1.0]]);
}

#[test]
fn more_effort_gives_less_error() {
    let image = Image::natural(128, 128);
    for (format, channels) in [(Bc1, 0..3), (Bc3, 0..4), (Bc4, 0..1), (Bc5, 0..2)] {
        let [fast, balanced, best] =
            EFFORTS.map(|effort| image.error(&image.round_trip(format, &at(effort)), channels.clone()));
        assert!(fast >= balanced && balanced >= best, "{format}: {fast} {balanced} {best}");
    }
}

#[test]
fn the_perceptual_metric_favours_green_over_blue() {
    let image = ragged();
    for effort in EFFORTS {
        let [plain, perceptual] = [Metric::Rgb, Metric::Perceptual]
            .map(|metric| image.round_trip(Bc1, &Options { metric, ..at(effort) }));
        assert!(image.error(&perceptual, 1..2) < 0.8 * image.error(&plain, 1..2));
        assert!(image.error(&perceptual, 2..3) > image.error(&plain, 2..3));
    }
}

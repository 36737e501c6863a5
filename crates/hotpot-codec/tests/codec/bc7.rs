//! What is particular to BC7.

use hotpot_codec::{Effort, Metric, Options};
use hotpot_runtime::PixelFormat::Bc7;

use crate::support::{EFFORTS, Image, Noise, at, levels};

#[test]
fn opaque_texels_stay_exactly_opaque() {
    let mut noise = Noise(5);
    let mut noisy = |alpha: fn(usize, usize, u8) -> u8| {
        Image::from_fn(64, 64, |x, y| [noise.byte(), noise.byte(), noise.byte(), alpha(x, y, noise.byte())])
    };
    let images = [
        noisy(|_, _, _| 255),
        noisy(|x, y, _| if x < 4 && y < 4 { 128 } else { 255 }),
        noisy(|_, _, random| random.saturating_mul(2)),
        noisy(|_, _, random| 254 + random % 2),
        Image::from_fn(64, 64, |x, y| [(2 * x) as u8, (2 * y) as u8, 0, 255]),
        Image::from_fn(64, 64, |x, y| [x as u8, y as u8, 0, 255 - (x * y % 3) as u8]),
        Image::patchwork(128, 64),
    ];
    for (number, image) in images.iter().enumerate() {
        for (effort, metric) in EFFORTS.into_iter().flat_map(|e| [(e, Metric::Rgb), (e, Metric::Perceptual)])
        {
            let decoded = image.round_trip(Bc7, &Options { metric, ..at(effort) });
            let kept = image.texels.iter().zip(decoded).all(|(source, out)| source[3] < 255 || out[3] == 255);
            assert!(kept, "image {number}, {effort:?}, {metric:?}");
        }
    }
}

#[test]
fn clear_blocks_stay_exactly_clear_whatever_their_colors() {
    let mut image = Image::patchwork(128, 64);
    image.texels.iter_mut().for_each(|texel| texel[3] = 0);
    for effort in EFFORTS {
        assert!(image.round_trip(Bc7, &at(effort)).iter().all(|texel| texel[3] == 0), "{effort:?}");
    }
}

#[test]
fn every_solid_value_is_exact() {
    let image = Image::from_fn(4 * 256, 4, |x, _| {
        [0, 85, 170, 1].map(|offset: u8| offset.wrapping_add((x / 4) as u8))
    });
    assert_eq!(image.round_trip(Bc7, &at(Effort::Fast)), image.texels);
}

#[test]
fn greys_stay_grey() {
    let mut image = Image::natural(128, 64);
    image.texels.iter_mut().for_each(|texel| *texel = [texel[0], texel[0], texel[0], 255]);
    for effort in EFFORTS {
        let tints = image.round_trip(Bc7, &at(effort)).iter().filter(|[r, g, b, _]| r != g || g != b).count();
        assert!(tints < image.texels.len() / 100, "{effort:?}: {tints} texels are tinted");
    }
}

#[test]
fn more_effort_gives_less_error_and_the_best_uses_every_mode() {
    let image = Image::patchwork(256, 96);
    let errors = EFFORTS.map(|effort| image.error(&image.round_trip(Bc7, &at(effort)), 0..4));
    assert!(errors[0] < 3.45 && errors[1] < 3.05 && errors[2] < 2.9, "{errors:?}");
    let data = image.encode(Bc7, &at(Effort::Best));
    for mode in 0..8 {
        assert!(data.chunks(16).any(|block| block[0].trailing_zeros() == mode), "mode {mode}");
    }
}

#[test]
fn the_perceptual_metric_favours_green_over_blue() {
    let mut noise = Noise(2);
    let image = Image::from_fn(64, 64, |_, _| [noise.byte() / 4, noise.byte() / 4, noise.byte() / 4, 255]);
    let [plain, perceptual] = [Metric::Rgb, Metric::Perceptual]
        .map(|metric| image.round_trip(Bc7, &Options { metric, ..Options::default() }));
    assert!(image.error(&perceptual, 1..2) < 0.8 * image.error(&plain, 1..2));
    assert!(image.error(&perceptual, 2..3) > image.error(&plain, 2..3));
}

#[test]
fn a_block_depends_on_neither_its_stripe_nor_the_instruction_set() {
    let image = Image::patchwork(260, 72);
    for effort in EFFORTS {
        let whole = image.encode(Bc7, &at(effort));
        for level in levels() {
            let stripes = image.texels.chunks(260 * 12).flat_map(|texels| {
                Image { width: 260, height: 12, texels: texels.to_vec() }
                    .encode(Bc7, &Options { level, ..at(effort) })
            });
            assert!(stripes.eq(whole.iter().copied()), "{effort:?} on {level:?}");
        }
    }
}

//! What is particular to ETC1, ETC2 and EAC.

use hotpot_codec::{Effort, Metric, Options};
use hotpot_runtime::PixelFormat::*;

use crate::support::{EFFORTS, Image, Noise, at, levels};

/// Blocks of every kind: smooth, noisy, and of two hues.
fn varied(alpha: impl Fn(u8) -> u8) -> Image {
    let (natural, mut noise) = (Image::natural(96, 24), Noise(5));
    Image::from_fn(96, 24, |x, y| {
        let [r, g, b, _] = match y / 8 {
            0 => natural.texels[y * 96 + x],
            1 => noise.texel(),
            _ => [[250, 10, 2 * x as u8, 0], [0, 2 * x as u8, 90, 0]][usize::from(noise.byte() & 1)],
        };
        [r, g, b, if x < 64 { alpha(noise.byte()) } else { alpha(255) }]
    })
}

#[test]
fn etc1_uses_none_of_the_modes_that_etc2_added() {
    for effort in EFFORTS {
        for block in varied(|_| 255).encode(Etc1, &at(effort)).chunks(8).filter(|block| block[3] & 2 != 0) {
            let second = |byte: &u8| (byte >> 3).cast_signed() + ((byte << 5).cast_signed() >> 5);
            assert!(
                block[..3].iter().map(second).all(|code| (0..32).contains(&code)),
                "{effort:?}: {block:?}"
            );
        }
    }
}

#[test]
fn black_and_white_art_is_exact() {
    let mut noise = Noise(1);
    let image =
        Image::from_fn(
            64,
            16,
            |x, _| if usize::from(noise.byte()) < 4 * x { [255; 4] } else { [0, 0, 0, 255] },
        );
    for (format, effort) in
        [Etc1, Etc2, EacRg11].into_iter().flat_map(|format| EFFORTS.map(|effort| (format, effort)))
    {
        assert_eq!(
            image.error(&image.round_trip(format, &at(effort)), 0..format.info().channels.len()),
            0.0,
            "{format} {effort:?}"
        );
    }
}

#[test]
fn more_effort_and_more_modes_give_less_error() {
    let image = varied(|_| 255);
    let errors = [Etc1, Etc2]
        .map(|format| EFFORTS.map(|effort| image.error(&image.round_trip(format, &at(effort)), 0..3)));
    assert!(
        errors.iter().all(|[fast, balanced, best]| fast > balanced && balanced + 0.01 > *best),
        "{errors:?}"
    );
    assert!(errors[0].iter().zip(errors[1]).all(|(etc1, etc2)| *etc1 > 1.3 * etc2), "{errors:?}");
}

#[test]
fn the_perceptual_metric_favours_green() {
    let image = varied(|_| 255);
    for effort in EFFORTS {
        let [plain, perceptual] = [Metric::Rgb, Metric::Perceptual]
            .map(|metric| image.error(&image.round_trip(Etc2, &Options { metric, ..at(effort) }), 1..2));
        assert!(perceptual < 0.9 * plain, "{effort:?}: {perceptual} against {plain}");
    }
}

#[test]
fn one_bit_alpha_cuts_at_the_threshold_and_holes_are_black() {
    let image = varied(|alpha| alpha);
    for effort in EFFORTS {
        let options = Options { alpha_threshold: 100, ..at(effort) };
        let data = image.encode(Etc2A1, &options);
        let mut wanted = image.clone();
        wanted.texels.iter_mut().for_each(|texel| {
            *texel = if texel[3] < 100 { [0; 4] } else { [texel[0], texel[1], texel[2], 255] }
        });
        let decoded = image.decode(Etc2A1, &data);
        assert!(wanted.texels.iter().zip(&decoded).all(|(a, b)| a[3] == b[3] && (a[3] == 255 || a == b)));
        let opaque = image.error(&image.round_trip(Etc2, &options), 0..3);
        assert!(wanted.error(&decoded, 0..3) < opaque, "{effort:?}");
        assert!(
            levels().into_iter().all(|level| image.encode(Etc2A1, &Options { level, ..options }) == data)
        );
    }
}

#[test]
fn colour_in_a_hole_does_not_affect_the_rest() {
    let [red, green] = [[255, 0, 0, 0], [0, 255, 0, 0]]
        .map(|hidden| Image::from_fn(8, 4, |x, y| if x > y + 1 { hidden } else { [40, 90, 200, 255] }));
    assert_eq!(red.encode(Etc2A1, &Options::default()), green.encode(Etc2A1, &Options::default()));
    let shown = red.round_trip(Etc2A1, &Options::default())[0];
    assert!(shown.iter().zip([40, 90, 200, 255]).all(|(a, b)| a.abs_diff(b) <= 4), "{shown:?}");
}

#[test]
fn alpha_keeps_every_opaque_and_every_clear_texel() {
    let image = varied(|alpha| [0, 255, alpha, alpha][usize::from(alpha % 4)]);
    for effort in EFFORTS {
        for (before, after) in image.texels.iter().zip(image.round_trip(Etc2Rgba, &at(effort))) {
            assert!(
                !matches!(before[3], 0 | 255) || before[3] == after[3],
                "{effort:?}: {before:?} {after:?}"
            );
        }
    }
}

#[test]
fn red_comes_before_green() {
    let data = Image::solid(4, 4, [255, 0, 0, 255]).encode(EacRg11, &at(Effort::Fast));
    let first = |half: &[u8]| hotpot_codec::decode_float(EacR11, 1, 1, half).unwrap()[0][0];
    assert_eq!([first(&data[..8]), first(&data[8..])], [1.0, 0.0]);
}

#[test]
fn eac_decodes_all_eleven_bits_in_column_order() {
    // Base 100, multiplier 2 and table 0. The first two indices are 7 (+14) and 3 (-15), the rest 0 (-3).
    let block = [100, 0x20, 0b1110_1100, 0, 0, 0, 0, 0];
    let red = |format, texel: usize| hotpot_codec::decode_float(format, 4, 4, &block).unwrap()[texel][0];
    assert_eq!([0, 4, 1].map(|texel| (red(EacR11, texel) * 2047.0).round()), [1028.0, 564.0, 756.0]);
    assert_eq!(
        [0, 4, 1].map(|texel| (red(EacR11Signed, texel) * 2046.0).round() - 1023.0),
        [1023.0, 560.0, 752.0]
    );
}

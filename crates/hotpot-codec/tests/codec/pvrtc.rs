//! PVRTC, which `decode` reads with an outside decoder.

use hotpot_codec::{Options, Surface, Texels};
use hotpot_runtime::PixelFormat::*;

use crate::support::{EFFORTS, Image, Noise, at};

#[test]
fn every_power_of_two_size_comes_back() {
    for (width, height) in [(1, 1), (2, 1), (1, 8), (4, 4), (8, 2), (16, 8), (8, 64), (128, 16), (64, 64)] {
        let image = Image::natural(width, height);
        for (format, most) in [(Pvrtc4, 8.5), (Pvrtc2, 9.0), (Pvrtc4Rgb, 5.0), (Pvrtc2Rgb, 8.0)] {
            for effort in EFFORTS {
                let error =
                    image.error(&image.round_trip(format, &at(effort)), 0..format.info().channels.len());
                assert!(error < most, "{format} {effort:?} {width}×{height}: {error}");
            }
        }
    }
}

#[test]
fn random_two_colour_images_come_back() {
    let mut noise = Noise(2);
    for _ in 0..20 {
        let colors = [noise.texel(), noise.texel()];
        let image = Image::from_fn(32, 16, |_, _| colors[usize::from(noise.byte() & 1)]);
        for format in [Pvrtc4Rgb, Pvrtc2Rgb] {
            let error = image.error(&image.round_trip(format, &Options::default()), 0..3);
            assert!(error < 6.0, "{format} {colors:?}: {error}");
        }
    }
}

#[test]
fn opaque_stays_opaque_and_cutouts_keep_their_holes() {
    let mut noise = Noise(4);
    let mut image = Image::from_fn(32, 32, |_, _| [noise.byte(), noise.byte(), noise.byte(), 255]);
    for format in [Pvrtc4, Pvrtc2] {
        assert_eq!(image.error(&image.round_trip(format, &Options::default()), 3..4), 0.0, "{format}");
    }
    image
        .texels
        .iter_mut()
        .enumerate()
        .filter(|(i, _)| i % 7 == 0 || *i < 300)
        .for_each(|(_, texel)| texel[3] = 0);
    assert_eq!(image.error(&image.round_trip(Pvrtc4, &Options::default()), 3..4), 0.0);
}

#[test]
fn other_sizes_are_refused_with_one_that_works() {
    let texels = Texels::Bytes(Surface { texels: &[[0; 4]; 12 * 8], width: 12, height: 8 });
    let error = hotpot_codec::encode(Pvrtc4, texels, &Options::default(), &mut [0; 48]).unwrap_err();
    assert!(error.to_string().contains("16×8 would do"), "{error}");
    assert!(hotpot_codec::decode(Pvrtc4, 12, 8, &[0; 48]).is_err());
}

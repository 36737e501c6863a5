//! Trading quality for compression.

use hotpot_codec::{Effort, Options};
use hotpot_runtime::PixelFormat::{self, *};

use crate::support::{EFFORTS, Image, Noise, at, levels};

const FORMATS: [PixelFormat; 4] = [Bc1, Bc1a, Bc3, Bc7];

fn losing(rdo: f32) -> Options {
    Options { rdo, ..Options::default() }
}

fn opaque(mut image: Image) -> Image {
    image.texels.iter_mut().for_each(|texel| texel[3] = 255);
    image
}

/// Alpha that is clear, opaque or between, in patches that cut across blocks.
fn patchy(width: usize, height: usize) -> Image {
    let natural = Image::natural(width, height);
    Image::from_fn(width, height, |x, y| {
        let [r, g, b, a] = natural.texels[y * width + x];
        [r, g, b, [255, 0, a, 255, 250 + a % 6][(x / 11 + y / 7) % 5]]
    })
}

#[test]
fn the_loss_is_never_more_than_allowed() {
    let mut noise = Noise(2);
    let images = [
        opaque(Image::natural(256, 140)),
        patchy(61, 33),
        patchy(1, 1),
        Image::from_fn(21, 9, |_, _| noise.texel()),
    ];
    for (image, format) in images.iter().flat_map(|image| [Bc1, Bc3, Bc7].map(|format| (image, format))) {
        for (loss, effort) in [0.1, 1.5, 20.0].into_iter().zip(EFFORTS) {
            let before = image.round_trip(format, &at(effort));
            let after = image.round_trip(format, &Options { rdo: loss, ..at(effort) });
            for channels in [0..3, 3..4] {
                let most = image.error(&before, channels.clone()) * 10f64.powf(f64::from(loss) / 20.0);
                assert!(image.error(&after, channels) <= most, "{format} at {loss} dB, {} wide", image.width);
            }
        }
    }
}

#[test]
fn more_loss_compresses_better() {
    let image = opaque(Image::natural(256, 256));
    for format in FORMATS {
        let size = |loss| zstd::bulk::compress(&image.encode(format, &losing(loss)), 6).unwrap().len();
        let [plain, slight, more] = [0.0, 0.5, 3.0].map(size);
        assert!(
            slight < plain && more < slight && more < plain * 9 / 10,
            "{format}: {plain} {slight} {more}"
        );
    }
}

#[test]
fn bc7_borrows_the_palettes_of_earlier_blocks() {
    // The grain is too strong for mode 5 and too random for indices to recur, but one line serves every block.
    let mut noise = Noise(5);
    let image = Image::from_fn(256, 128, |_, _| {
        let grain = noise.byte() / 3;
        let [r, g, b] = [90, 60, 20].map(|base| base + grain + noise.byte() % 6);
        [r, g, b, 255]
    });
    let [plain, traded] =
        [0.0, 1.5].map(|loss| zstd::bulk::compress(&image.encode(Bc7, &losing(loss)), 6).unwrap().len());
    assert!(traded < plain * 75 / 100, "{plain} became {traded}");
}

#[test]
fn clear_and_opaque_texels_stay_so() {
    let image = patchy(128, 64);
    for format in [Bc1a, Bc3, Bc7] {
        let [before, after] = [0.0, 20.0].map(|loss| image.round_trip(format, &losing(loss)));
        for ((texel, before), after) in image.texels.iter().zip(before).zip(after) {
            let settled = format == Bc1a || matches!(texel[3], 0 | 255) && before[3] == texel[3];
            assert!(!settled || after[3] == before[3], "{format}: {texel:?} became {after:?}");
        }
    }
}

#[test]
fn dark_colours_never_take_the_transparent_index() {
    let mut noise = Noise(9);
    let image = Image::from_fn(128, 64, |_, _| [noise.byte() / 32, noise.byte() / 64, 0, 255]);
    let options = Options { effort: Effort::Best, ..losing(6.0) };
    let bc3_colors = image.encode(Bc3, &options).chunks(16).flat_map(|block| block[8..].to_vec()).collect();
    for colors in [image.encode(Bc1, &options), bc3_colors] {
        assert!(image.decode(Bc1a, &colors).iter().all(|texel| texel[3] == 255));
    }
}

#[test]
fn every_instruction_set_makes_the_same_trades() {
    let image = patchy(200, 100);
    for format in FORMATS {
        let expected = image.encode(format, &losing(2.0));
        assert!(
            levels()
                .into_iter()
                .all(|level| image.encode(format, &Options { level, ..losing(2.0) }) == expected)
        );
    }
}

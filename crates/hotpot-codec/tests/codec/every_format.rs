//! Properties that every block encoder has. A new format is one more row of [`ROWS`].

use hotpot_codec::{Metric, Options};
use hotpot_runtime::PixelFormat::{self, *};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use texture2ddecoder as outside;

use crate::support::{EFFORTS, Image, Noise, at, levels};

/// A decoder that writes BGRA words.
type Decoder = fn(&[u8], usize, usize, &mut [u32]) -> Result<(), &'static str>;

struct Row {
    format: PixelFormat,
    /// A decoder that the encoder knows nothing of.
    decoder: Decoder,
    /// The most that it may differ from ours in a channel, as decoders round differently.
    disagreement: u8,
    /// The most root mean square error in a solid, a two-colour, a gently varying and a random image.
    errors: [f64; 4],
}

const ROWS: &[Row] = &[
    Row { format: Bc1, decoder: outside::decode_bc1, disagreement: 2, errors: [2.0, 4.0, 6.0, 70.0] },
    Row { format: Bc2, decoder: outside::decode_bc2, disagreement: 2, errors: [4.5, 5.5, 7.0, 60.0] },
    Row { format: Bc3, decoder: outside::decode_bc3, disagreement: 2, errors: [2.0, 3.5, 5.0, 60.0] },
    Row { format: Bc4, decoder: outside::decode_bc4, disagreement: 1, errors: [0.0, 1.0, 1.5, 13.0] },
    Row { format: Bc5, decoder: outside::decode_bc5, disagreement: 1, errors: [0.0, 1.0, 1.5, 13.0] },
    Row {
        format: Bc6h,
        decoder: crate::bc6h::decode_to_bgra,
        disagreement: 1,
        errors: [1.0, 9.0, 12.0, 90.0],
    },
    Row { format: Bc7, decoder: outside::decode_bc7, disagreement: 0, errors: [0.0, 1.5, 4.0, 55.0] },
    Row { format: Etc1, decoder: outside::decode_etc1, disagreement: 0, errors: [5.0, 120.0, 7.0, 75.0] },
    Row { format: Etc2, decoder: outside::decode_etc2_rgb, disagreement: 0, errors: [3.0, 20.0, 6.0, 70.0] },
    Row {
        format: Etc2Rgba,
        decoder: outside::decode_etc2_rgba8,
        disagreement: 0,
        errors: [3.0, 18.0, 5.5, 60.0],
    },
    Row { format: EacR11, decoder: decode_eac::<1>, disagreement: 2, errors: [0.0, 5.0, 2.0, 13.0] },
    Row { format: EacRg11, decoder: decode_eac::<2>, disagreement: 2, errors: [0.0, 5.0, 2.0, 13.0] },
    #[cfg(feature = "astc")]
    Row {
        format: Astc4x4,
        decoder: outside::decode_astc_4_4,
        disagreement: 1,
        errors: [0.0, 3.0, 4.5, 55.0],
    },
    #[cfg(feature = "astc")]
    Row {
        format: Astc6x6,
        decoder: outside::decode_astc_6_6,
        disagreement: 1,
        errors: [0.0, 3.0, 5.5, 70.0],
    },
];

/// The outside decoder's R11 misreads the indices, so this borrows its alpha, which is the same block
/// to within two steps of a byte.
fn decode_eac<const CHANNELS: usize>(
    data: &[u8],
    width: usize,
    height: usize,
    out: &mut [u32],
) -> Result<(), &'static str> {
    let mut alphas = vec![0; out.len()];
    for channel in 0..CHANNELS {
        let blocks = data.chunks(8).skip(channel).step_by(CHANNELS);
        let as_alpha: Vec<u8> = blocks.flat_map(|block| [block, &[0; 8]].concat()).collect();
        outside::decode_etc2_rgba8(&as_alpha, width, height, &mut alphas)?;
        out.iter_mut().zip(&alphas).for_each(|(out, alpha)| *out |= alpha >> 24 << (16 - 8 * channel));
    }
    Ok(())
}

/// A channel that is often at or next to an end of its range.
fn channel() -> impl Strategy<Value = u8> {
    prop_oneof![2 => any::<u8>(), 1 => prop::sample::select(&[0, 1, 254, 255][..])]
}

/// Images of any small size, with the number of their kind in [`Row::errors`].
fn images() -> impl Strategy<Value = (usize, Image)> {
    let texel = || [channel(), channel(), channel(), channel()];
    (0..5usize, 1..80usize, 1..14usize, texel(), texel(), any::<u64>()).prop_map(
        |(kind, width, height, a, b, seed)| {
            let mut noise = Noise(seed);
            let image = Image::from_fn(width, height, |_, _| match kind {
                0 => a,
                1 => [a, b][usize::from(noise.byte() & 1)],
                2 => a.map(|value| value.saturating_add(noise.byte() % 16)),
                3 => noise.texel(),
                _ => noise.texel().map(|value| if value < 128 { 0 } else { 255 } as u8),
            });
            (kind, image)
        },
    )
}

fn for_each_image(cases: u32, check: impl Fn(usize, &Image)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&images(), |(kind, image)| {
        check(kind, &image);
        Ok(())
    });
    assert!(outcome.is_ok(), "an image failed: its assertion is above");
}

#[test]
fn an_outside_decoder_reads_back_the_image() {
    for_each_image(120, |kind, image| {
        for (row, effort) in ROWS.iter().flat_map(|row| EFFORTS.map(|effort| (row, effort))) {
            let case = format!("{} {effort:?}, kind {kind}, {}×{}", row.format, image.width, image.height);
            let data = image.encode(row.format, &at(effort));
            let mut words = vec![0; image.texels.len()];
            (row.decoder)(&data, image.width, image.height, &mut words).unwrap();
            let theirs: Vec<_> =
                words.iter().map(|word| word.to_le_bytes()).map(|[b, g, r, a]| [r, g, b, a]).collect();

            let channels = 0..row.format.info().channels.len();
            for (ours, theirs) in image.decode(row.format, &data).iter().zip(&theirs) {
                let agree = channels.clone().all(|c| ours[c].abs_diff(theirs[c]) <= row.disagreement);
                assert!(agree, "{case}: we decode {ours:?} and they decode {theirs:?}");
            }
            // Noise of nothing but 0 and 255 spreads 1.7 times as far as even noise.
            let most = row.errors.get(kind).map_or(1.75 * row.errors[3], |&most| most);
            let error = image.error(&theirs, channels);
            assert!(error <= most, "{case}: the error is {error}");
        }
    });
}

#[test]
fn every_instruction_set_gives_the_same_bytes() {
    for_each_image(30, |kind, image| {
        for (row, effort) in ROWS.iter().flat_map(|row| EFFORTS.map(|effort| (row, effort))) {
            let metric = if image.width % 2 == 0 { Metric::Rgb } else { Metric::Perceptual };
            let options = Options { metric, ..at(effort) };
            let expected = image.encode(row.format, &options);
            for level in levels() {
                let same = image.encode(row.format, &Options { level, ..options }) == expected;
                assert!(same, "{} {effort:?}, kind {kind}, on {level:?}", row.format);
            }
        }
    });
}

#[test]
fn blocks_over_the_edge_repeat_the_last_row_and_column() {
    let image = Image::natural(70, 5);
    for row in ROWS {
        let info = row.format.info();
        let whole = |size: usize, block: u32| size.next_multiple_of(block as usize);
        let padded = Image::from_fn(whole(70, info.block_width), whole(5, info.block_height), |x, y| {
            image.texels[y.min(4) * 70 + x.min(69)]
        });
        let options = Options::default();
        assert!(image.encode(row.format, &options) == padded.encode(row.format, &options), "{}", row.format);
    }
}

#[test]
fn any_bytes_decode_or_are_refused() {
    let mut noise = Noise(3);
    for &format in PixelFormat::ALL {
        let data: Vec<_> = (0..format.image_bytes(32, 16)).map(|_| noise.byte()).collect();
        if let Ok(texels) = hotpot_codec::decode(format, 32, 16, &data) {
            assert_eq!(texels.len(), 32 * 16, "{format}");
            assert_eq!(hotpot_codec::decode_float(format, 32, 16, &data).unwrap().len(), 32 * 16, "{format}");
        }
        assert!(hotpot_codec::decode(format, 32, 16, &data[1..]).is_err(), "{format}");
        assert!(hotpot_codec::decode(format, 0, 0, &[]).is_err(), "{format}");
    }
}

//! Basis Universal, judged by another project's transcoder.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use hotpot_codec::basis::{Etc1s, Pool, decode_etc1s, encode_etc1s};
use hotpot_codec::{Effort, Metric, Options, Surface};
use hotpot_runtime::PixelFormat::{self, *};

use crate::support::{self, EFFORTS, Image, Noise, at};

fn surface(image: &Image) -> Surface<'_> {
    Surface { texels: &image.texels, width: image.width, height: image.height }
}

/// The least KTX 2 file that holds `parts`, for an array of two layers.
fn ktx2(parts: &Etc1s, width: u32, height: u32) -> Vec<u8> {
    let samples: &[u32] =
        &[0x003F_0000, 0, 0, !0, 0x0F3F_0040, 0, 0, !0][..if parts.has_alpha { 8 } else { 4 }];
    let block_bytes = 24 + 4 * samples.len() as u32;
    let descriptor =
        [&[4 + block_bytes, 0, block_bytes << 16 | 2, 0x0001_01A3, 0x0303, 0, 0], samples].concat();
    let levels = parts.levels.len() as u32;
    let (descriptor_at, global_bytes) = (80 + 24 * levels, parts.global_data.len() as u32);
    let global_at = descriptor_at + 4 + block_bytes;
    let mut words = vec![
        0,
        1,
        width,
        height,
        0,
        2,
        1,
        levels,
        1,
        descriptor_at,
        4 + block_bytes,
        0,
        0,
        global_at,
        0,
        global_bytes,
        0,
    ];
    let mut level_at = global_at + global_bytes;
    for level in &parts.levels {
        words.extend([level_at, 0, level.len() as u32, 0, 0, 0]);
        level_at += level.len() as u32;
    }
    let header: Vec<u8> = words.into_iter().chain(descriptor).flat_map(u32::to_le_bytes).collect();
    [&b"\xABKTX 20\xBB\r\n\x1A\n"[..], &header, &parts.global_data, &parts.levels.concat()].concat()
}

/// Two layers of three levels, all different.
fn levels(alpha: u8) -> Vec<[Image; 2]> {
    let solid = |level: usize| Image::solid(22 >> level, 9 >> level, [200, 60 * level as u8, 30, alpha]);
    let natural = |level: usize| {
        let mut image = Image::natural(22 >> level, 9 >> level);
        image.texels.iter_mut().for_each(|texel| texel[3] = texel[3].max(alpha));
        image
    };
    (0..3).map(|level| [natural(level), solid(level)]).collect()
}

fn encode(levels: &[[Image; 2]], options: &Options) -> Etc1s {
    let surfaces: Vec<_> = levels.iter().map(|layers| layers.iter().map(surface).collect()).collect();
    encode_etc1s(&surfaces, options, Pool::NONE).unwrap()
}

#[test]
fn etc1s_keeps_each_level_and_layer_apart() {
    for (alpha, effort) in [40, 255].into_iter().flat_map(|alpha| EFFORTS.map(|effort| (alpha, effort))) {
        let levels = levels(alpha);
        let parts = encode(&levels, &at(effort));
        assert_eq!(parts.has_alpha, alpha < 255);
        let file = ktx2(&parts, 22, 9);
        for (level, layers) in (0..).zip(&levels) {
            for (layer, image) in (0..).zip(layers) {
                let error = image.error(&decode_etc1s(&file, level, layer, 0).unwrap(), 0..4);
                assert!(error < 7.0, "{effort:?}, alpha {alpha}, level {level}, layer {layer}: {error}");
            }
        }
        assert!(decode_etc1s(&file, 3, 0, 0).is_err() && decode_etc1s(&file, 0, 2, 0).is_err());
    }
}

/// A file whose first layer is `image`.
fn etc1s_file(image: &Image, options: &Options) -> Vec<u8> {
    let blank = Image::solid(image.width, image.height, [0, 0, 0, 255]);
    ktx2(&encode(&[[image.clone(), blank]], options), image.width as u32, image.height as u32)
}

fn etc1s_round_trip(image: &Image, options: &Options) -> Vec<[u8; 4]> {
    decode_etc1s(&etc1s_file(image, options), 0, 0, 0).unwrap()
}

#[test]
fn etc1s_is_the_same_on_every_instruction_set_and_pool() {
    let threads = Pool(&|count, job| {
        std::thread::scope(|scope| (0..count).rev().for_each(|number| _ = scope.spawn(move || job(number))));
    });
    let images = [Image::patchwork(290, 140), Image::natural(290, 140)];
    let levels = [images.iter().map(surface).collect()];
    for (effort, metric) in EFFORTS.into_iter().zip([Metric::Perceptual, Metric::Rgb, Metric::Perceptual]) {
        let options = Options { metric, ..at(effort) };
        let wanted = encode_etc1s(&levels, &options, Pool::NONE).unwrap();
        for level in support::levels() {
            assert!(
                encode_etc1s(&levels, &Options { level, ..options }, threads).unwrap() == wanted,
                "{level:?}"
            );
        }
    }
}

#[test]
fn etc1s_comes_back_at_every_small_size() {
    for (width, height) in [1, 3, 4, 5, 9, 13].into_iter().flat_map(|width| [1, 4, 7, 12].map(|y| (width, y)))
    {
        for image in [Image::natural(width, height), Image::solid(width, height, [90, 20, 200, 255])] {
            let error = image.error(&etc1s_round_trip(&image, &Options::default()), 0..4);
            assert!(error < 5.0, "{width}×{height}: {error}");
        }
    }
}

#[test]
fn etc1s_runs_of_every_length_come_back() {
    // Black and white are exact, so any slip in the stream shows.
    let blocks: Vec<u8> = (1..280).flat_map(|run| vec![255 * (run % 2) as u8; run]).collect();
    for across in [1, 37, 1024] {
        let image = Image::from_fn(4 * across, 4 * (blocks.len() / across).min(4096), |x, y| {
            let value = blocks[y / 4 * across + x / 4];
            [value, value, value, 255 - value]
        });
        assert!(etc1s_round_trip(&image, &at(Effort::Fast)) == image.texels, "{across}");
    }
}

#[test]
fn etc1s_keeps_clear_and_opaque_blocks_exact_and_greys_grey() {
    let mut image = Image::patchwork(96, 64);
    image.texels[..96 * 16].iter_mut().for_each(|texel| *texel = [texel[0], texel[0], texel[0], 0]);
    for effort in EFFORTS {
        let decoded = etc1s_round_trip(&image, &at(effort));
        assert!(
            decoded[..96 * 16].iter().all(|&[red, green, blue, alpha]| [green, blue, alpha] == [red, red, 0])
        );
        assert!(decoded[96 * 16..].chunks(96).all(|row| row[..48].iter().all(|texel| texel[3] == 255)));
    }
}

#[test]
fn etc1s_art_of_few_patterns_keeps_the_rare_ones() {
    // Two common patterns of black and white, and now and then one that is a texel off.
    let image = Image::from_fn(512, 256, |x, y| {
        let (block, texel) = (y / 4 * 128 + x / 4, y % 4 * 4 + x % 4);
        let is_odd = block % 101 == 0 && texel == block / 101 % 16;
        let value = if ([0x33CC, 0x0F0F][block % 2] >> texel & 1 == 1) != is_odd { 255 } else { 0 };
        [value, value, value, 255]
    });
    for effort in EFFORTS {
        assert!(etc1s_round_trip(&image, &at(effort)) == image.texels, "{effort:?}");
    }
}

#[test]
fn etc1s_fills_its_codebooks_with_noise_and_no_more() {
    let mut noise = Noise(3);
    let bases: Vec<_> = (0..200 * 200).map(|_| (noise.texel(), noise.byte() % 5 + 1)).collect();
    let image = Image::from_fn(800, 800, |x, y| {
        let ([red, green, blue, _], shift) = bases[y / 4 * 200 + x / 4];
        let grain = noise.byte() >> shift;
        [red.saturating_add(grain), green.saturating_add(grain), blue.saturating_add(grain), 255]
    });
    let error = image.error(&etc1s_round_trip(&image, &at(Effort::Best)), 0..3);
    assert!(error < 9.0, "{error}");
}

#[test]
fn a_higher_etc1s_effort_is_better_and_larger() {
    let image = Image::patchwork(400, 400);
    let [fast, balanced, best] = EFFORTS.map(|effort| {
        let file = etc1s_file(&image, &at(effort));
        (image.error(&decode_etc1s(&file, 0, 0, 0).unwrap(), 0..4), file.len())
    });
    assert!(fast.0 > balanced.0 && balanced.0 > best.0, "{fast:?}, {balanced:?}, {best:?}");
    assert!(fast.1 < balanced.1 && balanced.1 < best.1, "{fast:?}, {balanced:?}, {best:?}");
}

#[test]
fn etc1s_survives_transcoding() {
    let image = Image::natural(64, 64);
    let file = etc1s_file(&image, &Options::default());
    let transcoder = Transcoder::new(&file).unwrap();
    for (target, format) in
        [(TargetFormat::Bc3Rgba, Bc3), (TargetFormat::Bc7Rgba, Bc7), (TargetFormat::Etc2Rgba, Etc2Rgba)]
    {
        let data = transcoder.transcode_image(0, 0, 0, target, DecodeFlags::NONE).unwrap();
        let error = image.error(&image.decode(format, &data), 0..4);
        assert!(error < 4.0, "{format}: {error}");
    }
}

#[test]
fn damaged_etc1s_decodes_or_is_refused() {
    let file = ktx2(&encode(&levels(40), &Options::default()), 22, 9);
    assert!((0..file.len()).all(|length| decode_etc1s(&file[..length], 2, 1, 0).is_err()));
    let mut noise = Noise(6);
    // Past the image's size, to keep the test quick.
    for position in (28..file.len()).cycle().take(8 * file.len()) {
        let mut damaged = file.clone();
        damaged[position] = noise.byte();
        if let Ok(texels) = decode_etc1s(&damaged, 0, 0, 0) {
            assert_eq!(texels.len(), 22 * 9);
        }
    }
}

#[test]
fn an_image_over_the_limit_is_refused() {
    let error =
        encode_etc1s(&[vec![surface(&Image::solid(16385, 1, [0; 4]))]], &Options::default(), Pool::NONE)
            .unwrap_err();
    assert!(error.to_string().contains("16384"), "{error}");
}

#[test]
fn uastc_comes_back_and_stripes_make_the_whole() {
    let mut image = Image::natural(18, 10);
    image.texels[..18 * 4].iter_mut().for_each(|texel| texel[3] = 255);
    for effort in EFFORTS {
        let data = image.encode(Uastc, &at(effort));
        let decoded = image.decode(Uastc, &data);
        assert!(image.error(&decoded, 0..4) < 3.0, "{effort:?}");
        assert!(decoded[..18 * 4].iter().all(|texel| texel[3] == 255));
        let stripes = image.texels.chunks(18 * 4).map(|texels| Image {
            width: 18,
            height: texels.len() / 18,
            texels: texels.to_vec(),
        });
        assert_eq!(stripes.flat_map(|stripe| stripe.encode(Uastc, &at(effort))).collect::<Vec<_>>(), data);
    }
}

/// Transcodes UASTC blocks to `format`, and decodes those.
fn transcoded(image: &Image, data: &[u8], format: PixelFormat) -> Vec<[u8; 4]> {
    let blocks = data.as_chunks().0.iter().flat_map(|block| match format {
        Bc1 => basisu::uastc::bc1::transcode_uastc_to_bc1(block, false).unwrap().to_vec(),
        Bc7 => basisu::uastc::bc7::transcode_uastc_to_bc7(block).unwrap().to_vec(),
        _ => basisu::etc::uastc_to_etc2::transcode_uastc_to_etc2_rgba(block).unwrap().to_vec(),
    });
    image.decode(format, &blocks.collect::<Vec<_>>())
}

/// Something for every mode: the lower half is grey.
fn varied() -> Image {
    let mut image = Image::patchwork(256, 256);
    image.texels[256 * 128..].iter_mut().for_each(|texel| *texel = [texel[1], texel[1], texel[1], texel[3]]);
    image.texels.extend(Image::natural(256, 32).texels);
    Image { height: 288, ..image }
}

#[test]
fn uastc_is_the_same_on_every_instruction_set() {
    let image = varied();
    for (effort, metric) in EFFORTS.into_iter().zip([Metric::Perceptual, Metric::Rgb, Metric::Perceptual]) {
        let options = Options { metric, ..at(effort) };
        let wanted = image.encode(Uastc, &options);
        for level in support::levels() {
            assert!(image.encode(Uastc, &Options { level, ..options }) == wanted, "{effort:?}, {level:?}");
        }
    }
}

#[test]
fn uastc_keeps_opaque_blocks_opaque_and_greys_grey() {
    let image = varied();
    for effort in EFFORTS {
        let decoded = image.round_trip(Uastc, &at(effort));
        assert!(decoded[..256 * 256].chunks(256).all(|row| row[..128].iter().all(|texel| texel[3] == 255)));
        assert!(
            decoded[256 * 128..256 * 256].iter().all(|texel| texel[0] == texel[1] && texel[1] == texel[2])
        );
    }
}

#[test]
fn uastc_transcodes_add_little_more_than_each_format_must() {
    let image = varied();
    let data = image.encode(Uastc, &at(Effort::Best));
    // What ETC2's own colour modes would add cannot be hinted, so its colours are held to ETC1's.
    for (format, rival, channels) in
        [(Bc1, Bc1, 0..3), (Bc7, Bc7, 0..4), (Etc2Rgba, Etc1, 0..3), (Etc2Rgba, Etc2Rgba, 3..4)]
    {
        let decodings = [
            transcoded(&image, &data, format),
            image.decode(Uastc, &data),
            image.round_trip(rival, &Options::default()),
        ];
        let [error, own, direct] = decodings.map(|decoded| image.error(&decoded, channels.clone()));
        assert!(error < 1.15 * own.hypot(direct), "{format}: {error}, from {own}, and {direct} as {rival}");
    }
}

#[test]
fn solid_uastc_is_exact_and_hints_at_a_near_etc_colour() {
    let mut noise = Noise(5);
    let colors: Vec<_> = (0..500).map(|_| noise.texel()).chain([[0; 4], [255; 4]]).collect();
    let image = Image::from_fn(4 * colors.len(), 4, |x, _| colors[x / 4]);
    let data = image.encode(Uastc, &Options::default());
    assert!(image.decode(Uastc, &data) == image.texels);
    let error = image.error(&transcoded(&image, &data, Etc2Rgba), 0..4);
    assert!(error < 1.5, "{error}");
}

#[test]
fn uastc_blocks_of_two_colours_are_exact() {
    let mut noise = Noise(9);
    let pairs: Vec<_> = (0..256).map(|_| [noise.texel(), noise.texel()]).collect();
    let image = Image::from_fn(4 * pairs.len(), 4, |x, _| pairs[x / 4][usize::from(noise.byte() % 2)]);
    assert_eq!(image.error(&image.round_trip(Uastc, &Options::default()), 0..4), 0.0);
}

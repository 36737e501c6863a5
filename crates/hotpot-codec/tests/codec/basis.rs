//! Basis Universal. The encoder is Binomial's and the decoder another project's.

use hotpot_codec::basis::{Etc1s, decode_etc1s, encode_etc1s};
use hotpot_codec::{Options, Surface};
use hotpot_runtime::PixelFormat::Uastc;

use crate::support::{EFFORTS, Image, Noise, at};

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
    encode_etc1s(&surfaces, options).unwrap()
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

#[test]
fn etc1s_is_the_same_on_every_thread() {
    let run = || encode(&levels(40), &Options::default());
    let (here, there) = std::thread::scope(|scope| {
        let there = scope.spawn(run);
        (run(), there.join().unwrap())
    });
    assert_eq!(here, there);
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
        encode_etc1s(&[vec![surface(&Image::solid(16385, 1, [0; 4]))]], &Options::default()).unwrap_err();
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

//! Basis Universal beside Binomial's encoder. These rows have a table of their own, as an ETC1S file has no
//! fixed size, and both formats are judged after transcoding too.

use std::error::Error;
use std::time::Instant;

use basis_universal_sys as sys;
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use hotpot_codec::basis::{Etc1s, Pool, encode_etc1s};
use hotpot_codec::{Effort, Level, Options, Surface, Texels};
use hotpot_runtime::PixelFormat;

use crate::corpus::{self, Image};
use crate::{race, row};

const HEADER: &str = "| Row | Images | Speed | Peer's | Ratio | dB | Bits a texel | dB as BC7 | As ETC2 | As BC1 |\n\
    |---|---|---|---|---|---|---|---|---|---|";

/// What each file is transcoded to.
const TARGETS: [(TargetFormat, PixelFormat); 4] = [
    (TargetFormat::Rgba32, PixelFormat::Rgba8),
    (TargetFormat::Bc7Rgba, PixelFormat::Bc7),
    (TargetFormat::Etc2Rgba, PixelFormat::Etc2Rgba),
    (TargetFormat::Bc1Rgb, PixelFormat::Bc1),
];

/// Prints the rows whose names are `wanted`, and says whether there were any.
pub fn report(wanted: impl Fn(&str) -> bool) -> Result<bool, Box<dyn Error>> {
    let mut any = false;
    for format in [PixelFormat::Etc1s, PixelFormat::Uastc] {
        for effort in [Effort::Fast, Effort::Balanced, Effort::Best] {
            let name = format!("{format} {effort:?}").to_lowercase();
            for folder in ["photo", "game"].into_iter().filter(|folder| wanted(&format!("{name} {folder}"))) {
                if !std::mem::replace(&mut any, true) {
                    println!("\nA pair is hotpot's figure, then Binomial's.\n\n{HEADER}");
                }
                println!("| {name} | {folder} | {} |", cells(format, effort, folder)?.join(" | "));
            }
        }
    }
    Ok(any)
}

fn cells(format: PixelFormat, effort: Effort, folder: &str) -> Result<Vec<String>, Box<dyn Error>> {
    // UASTC blocks are independent, so a part of a large image will do.
    let crop: fn(u32) -> u32 = if format == PixelFormat::Uastc { |side| side.min(512) } else { |side| side };
    let sources = corpus::load(folder)?;
    // Ours, ours held to AVX2, and the peer's; then the size and each quality, for ours and the peer's.
    let (mut seconds, mut figures, mut texels) = ([0.0; 3], [[0.0; 2]; 1 + TARGETS.len()], 0.0);
    for source in &sources {
        let image = Image::new(source, crop, false);
        let levels = [Level::new(), race::avx2().unwrap_or(Level::new())];
        let [native, avx2] = levels.map(|level| {
            let options = Options { effort, level, ..Options::default() };
            best_of(2, || ours(&image, format, &options))
        });
        if native.1 != avx2.1 {
            return Err(format!("{format}: the bytes depend on the instruction set").into());
        }
        let peer = best_of(1, || binomial(&image, format, effort));
        seconds.iter_mut().zip([native.0, avx2.0, peer.0]).for_each(|(total, time)| *total += time);
        texels += image.texels.len() as f64;
        let channels = if image.texels.iter().all(|texel| texel[3] == 255) { 3 } else { 4 };
        for (side, file) in [ktx2(&image, format, &native.1), peer.1].iter().enumerate() {
            let size =
                if format == PixelFormat::Uastc { zstd::bulk::compress(file, 6)?.len() } else { file.len() };
            figures[0][side] += 8.0 * size as f64 / image.texels.len() as f64;
            let transcoder = Transcoder::new(file).map_err(|error| format!("{error:?}"))?;
            for (total, (target, format)) in figures[1..].iter_mut().zip(TARGETS) {
                let data = transcoder
                    .transcode(0, target, DecodeFlags::NONE)
                    .map_err(|error| format!("{error:?}"))?;
                total[side] += row::psnr(
                    &image,
                    format,
                    &data,
                    0..if format == PixelFormat::Bc1 { 3 } else { channels },
                );
            }
        }
    }
    let [native, avx2, peer] = seconds.map(|seconds| texels / 1e6 / seconds);
    let mut cells = vec![
        format!("{native:.1} / {avx2:.1}"),
        format!("{peer:.2}"),
        format!("{:.0}x / {:.0}x", native / peer, avx2 / peer),
    ];
    figures.swap(0, 1);
    let count = sources.len() as f64;
    cells.extend(figures.map(|[ours, peer]| format!("{:.2}, {:.2}", ours / count, peer / count)));
    Ok(cells)
}

/// The least time that `job` took, in seconds, and what it made.
fn best_of<T>(turns: usize, job: impl Fn() -> T) -> (f64, T) {
    let results = (0..turns).map(|_| {
        let (start, result) = (Instant::now(), job());
        (start.elapsed().as_secs_f64(), result)
    });
    results.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a turn")
}

/// UASTC is a level with no global data.
fn ours(image: &Image, format: PixelFormat, options: &Options) -> Etc1s {
    let surface = Surface { texels: &image.texels[..], width: image.width, height: image.height };
    if format == PixelFormat::Etc1s {
        return encode_etc1s(&[vec![surface]], options, Pool::NONE).expect("a whole image");
    }
    let mut blocks = vec![0; format.image_bytes(image.width as u32, image.height as u32) as usize];
    hotpot_codec::encode(format, Texels::Bytes(surface), options, &mut blocks).expect("a whole image");
    Etc1s { global_data: Vec::new(), levels: vec![blocks], has_alpha: true }
}

/// The least KTX 2 file of one image.
fn ktx2(image: &Image, format: PixelFormat, parts: &Etc1s) -> Vec<u8> {
    let (scheme, model, samples): (_, _, &[u32]) = match (format, parts.has_alpha) {
        (PixelFormat::Uastc, _) => (0, 166, &[0x037F_0000]),
        (_, true) => (1, 163, &[0x003F_0000, 0x0F3F_0040]),
        (_, false) => (1, 163, &[0x003F_0000]),
    };
    let descriptor = 28 + 16 * samples.len() as u32;
    let (global, level) = (parts.global_data.len() as u32, parts.levels[0].len() as u32);
    let mut words = vec![0, 1, image.width as u32, image.height as u32, 0, 0, 1, 1, scheme];
    words.extend([104, descriptor, 0, 0, scheme * (104 + descriptor), 0, global, 0]);
    words.extend([104 + descriptor + global, 0, level, 0, level * (1 - scheme), 0]);
    words.extend([
        descriptor,
        0,
        (descriptor - 4) << 16 | 2,
        0x0001_0100 | model,
        0x0303,
        16 * (1 - scheme),
        0,
    ]);
    words.extend(samples.iter().flat_map(|&sample| [sample, 0, 0, !0]));
    let header: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    [&b"\xABKTX 20\xBB\r\n\x1A\n"[..], &header, &parts.global_data, &parts.levels[0]].concat()
}

/// A `.basis` file, made on one thread with unweighted errors.
fn binomial(image: &Image, format: PixelFormat, effort: Effort) -> Vec<u8> {
    let (etc1s_quality, uastc_level) = match effort {
        Effort::Fast => (64, sys::UastcPackFlags_PackUASTCLevelFastest),
        Effort::Balanced => (128, sys::UastcPackFlags_PackUASTCLevelFaster),
        Effort::Best => (255, sys::UastcPackFlags_PackUASTCLevelDefault),
    };
    // SAFETY: there is one thread. The image has the size that it is given as, and is copied. The two objects
    // are deleted last, after the output that the compressor owns has been copied.
    unsafe {
        sys::basisu_encoder_init();
        let params = sys::compressor_params_new();
        sys::compressor_params_set_status_output(params, false);
        sys::compressor_params_set_uastc(params, format == PixelFormat::Uastc);
        sys::compressor_params_set_quality_level(params, etc1s_quality);
        sys::compressor_params_set_pack_uastc_flags(params, uastc_level);
        sys::compressor_params_set_perceptual(params, false);
        let source = sys::compressor_params_get_or_create_source_image(params, 0);
        sys::image_init(source, image.texels.as_ptr().cast(), image.width as u32, image.height as u32, 4);
        let compressor = sys::compressor_new(1);
        assert!(sys::compressor_init(compressor, params));
        assert_eq!(sys::compressor_process(compressor), sys::basisu_basis_compressor_error_code_cECSuccess);
        let output = sys::compressor_get_output_basis_file(compressor);
        let file = std::slice::from_raw_parts(output.pData, output.length).to_vec();
        sys::compressor_delete(compressor);
        sys::compressor_params_delete(params);
        file
    }
}

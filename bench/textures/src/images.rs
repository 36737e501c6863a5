//! Sources, and the quality of what is made from them.

use std::path::{Path, PathBuf};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, RgbImage, imageops};

use crate::{Bench, Result};

/// A square tiled with the photographs.
pub fn mosaic(bench: &Bench, side: u32) -> Result<RgbImage> {
    const TILE: u32 = 512;
    let paths = list(&bench.corpus.join("photo"))?;
    let photos = paths.iter().map(|path| Ok(image::open(path)?.to_rgb8())).collect::<Result<Vec<_>>>()?;
    let (mut image, across) = (RgbImage::new(side, side), side.div_ceil(TILE));
    for (tile, photo) in (0..across.pow(2)).zip(photos.iter().cycle()) {
        let [x, y] = [tile % across, tile / across].map(|place| i64::from(place * TILE));
        imageops::replace(&mut image, &*imageops::crop_imm(photo, 0, 0, TILE, TILE), x, y);
    }
    Ok(image)
}

/// Saves an image by its extension. A PNG is compressed as image editors do it.
pub fn save(image: &DynamicImage, path: &Path) -> Result<()> {
    if path.extension().is_none_or(|extension| extension != "png") {
        return Ok(image.save(path)?);
    }
    let mut png = Vec::new();
    image.write_with_encoder(PngEncoder::new_with_quality(
        &mut png,
        CompressionType::Default,
        FilterType::Adaptive,
    ))?;
    Ok(std::fs::write(path, png)?)
}

/// The files of a folder, by name.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        folder.read_dir().map_err(|error| format!("{}: {error}; set HOTPOT_CORPUS", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The RGB PSNR of the first level of a DDS file in BC1, BC3 or BC7, or 80 dB if it is exact.
pub fn psnr(source: &RgbImage, format: &str, dds: &[u8]) -> f64 {
    type Decoder = fn(&[u8], &mut [u8], usize);
    let (decode, block_bytes): (Decoder, _) = match format {
        "bc1" => (bcdec_rs::bc1, 8),
        "bc3" => (bcdec_rs::bc3, 16),
        _ => (bcdec_rs::bc7, 16),
    };
    let blocks = dds[if &dds[84..88] == b"DX10" { 148 } else { 128 }..].chunks(block_bytes);
    let corners =
        (0..source.height()).step_by(4).flat_map(|y| (0..source.width()).step_by(4).map(move |x| (x, y)));
    let mut squares = 0;
    for ((left, top), block) in corners.zip(blocks) {
        let mut texels = [[0; 4]; 16];
        decode(block, texels.as_flattened_mut(), 16);
        for (i, decoded) in (0..).zip(texels) {
            let texel = source.get_pixel_checked(left + i % 4, top + i / 4).map_or(&[][..], |texel| &texel.0);
            squares += texel.iter().zip(decoded).map(|(a, b)| u64::from(a.abs_diff(b)).pow(2)).sum::<u64>();
        }
    }
    (10.0 * (255.0 * 255.0 * source.len() as f64 / squares as f64).log10()).min(80.0)
}

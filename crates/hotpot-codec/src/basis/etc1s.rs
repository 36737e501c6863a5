//! ETC1S, laid out as KTX 2's BasisLZ scheme wants it.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use hotpot_runtime::PixelFormat;

use super::Etc1s;
use super::compressor::compress;
use crate::{Error, Options, Surface};

/// The most texels that the compressor can have written in one image.
const MAX_TEXELS: u64 = 16384 * 16384;

pub fn encode(levels: &[Vec<Surface<'_>>], options: &Options) -> Result<Etc1s, Error> {
    let images = levels.concat();
    let file = compress(PixelFormat::Etc1s, &images, options)?;
    let mut slices = file.slices();
    let has_alpha = slices.len() > images.len();
    let [endpoints, selectors] = file.codebooks();
    // The fourth section is for extensions.
    let sections = [endpoints.data, selectors.data, file.huffman_tables(), &[]];

    let mut words = vec![u32::from(endpoints.entries) | u32::from(selectors.entries) << 16];
    words.extend(sections.map(|section| section.len() as u32));
    let mut level_data = vec![Vec::new(); levels.len()];
    for (data, images) in level_data.iter_mut().zip(levels) {
        for _ in images {
            // Flags, then the offset and length of the colour slice and of the alpha slice.
            let mut description = [0; 5];
            for (span, slice) in
                description[1..].chunks_mut(2).zip(slices.by_ref().take(1 + usize::from(has_alpha)))
            {
                span.copy_from_slice(&[data.len() as u32, slice.len() as u32]);
                data.extend_from_slice(slice);
            }
            words.extend(description);
        }
    }
    let global_data = words.into_iter().flat_map(u32::to_le_bytes).chain(sections.concat()).collect();
    Ok(Etc1s { global_data, levels: level_data, has_alpha })
}

pub fn decode(file: &[u8], level: u32, layer: u32, face: u32) -> Result<Vec<[u8; 4]>, Error> {
    let invalid = |reason: &str| Error::Invalid { format: PixelFormat::Etc1s, reason: reason.into() };
    let explain = |error| match error {
        basisu::Error::InvalidImageOrLevel => invalid("there is no such level, layer or face"),
        basisu::Error::VideoRequiresState => invalid("this is a video, not a texture"),
        _ => invalid("the compressed data is damaged"),
    };
    let transcoder = Transcoder::new(file).map_err(explain)?;
    // A few bytes can describe a huge image, so the file's length is no bound on memory.
    let size = transcoder.image_level_info(level).map_err(explain)?;
    if u64::from(size.width) * u64::from(size.height) > MAX_TEXELS {
        return Err(invalid("the image is larger than 16384×16384"));
    }
    let bytes = transcoder.transcode_image(level, layer, face, TargetFormat::Rgba32, DecodeFlags::NONE);
    Ok(bytes.map_err(explain)?.as_chunks().0.to_vec())
}

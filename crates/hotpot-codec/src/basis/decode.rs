//! Decoding, by the `basisu` crate.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use hotpot_runtime::PixelFormat;

use super::MAX_SIDE;
use crate::Error;

/// An illegal block is magenta, as in ASTC.
pub fn uastc(block: &[u8; 16], out: &mut [[u8; 4]; 16]) {
    let texels = basisu::uastc::unpack::unpack_uastc(block, false);
    *out = texels.map_or([[255, 0, 255, 255]; 16], |texels| texels.map(|texel| texel.c));
}

/// One image of a whole KTX 2 file.
pub fn etc1s(file: &[u8], level: u32, layer: u32, face: u32) -> Result<Vec<[u8; 4]>, Error> {
    let invalid = |reason: &str| Error::Invalid { format: PixelFormat::Etc1s, reason: reason.into() };
    let explain = |error| match error {
        basisu::Error::InvalidImageOrLevel => invalid("there is no such level, layer or face"),
        basisu::Error::VideoRequiresState => invalid("this is a video, not a texture"),
        _ => invalid("the compressed data is damaged"),
    };
    let transcoder = Transcoder::new(file).map_err(explain)?;
    // A few bytes can describe a huge image, so the file's length is no bound on memory.
    let size = transcoder.image_level_info(level).map_err(explain)?;
    if u64::from(size.width) * u64::from(size.height) > (MAX_SIDE * MAX_SIDE) as u64 {
        return Err(invalid("the image is larger than 16384×16384"));
    }
    let bytes = transcoder.transcode_image(level, layer, face, TargetFormat::Rgba32, DecodeFlags::NONE);
    Ok(bytes.map_err(explain)?.as_chunks().0.to_vec())
}

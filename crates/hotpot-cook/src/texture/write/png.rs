//! PNG files, for targets that take nothing better.

use hotpot_runtime::texture::Desc;
use png::ColorType::{Grayscale, GrayscaleAlpha, Rgb, Rgba};

use crate::{Error, Result};

pub(super) fn file(desc: &Desc, texels: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, desc.width, desc.height);
    encoder.set_color([Grayscale, GrayscaleAlpha, Rgb, Rgba][desc.format.info().block_bytes as usize - 1]);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().map_err(Error::new)?;
    writer.write_image_data(texels).and_then(|()| writer.finish()).map_err(Error::new)?;
    Ok(file)
}

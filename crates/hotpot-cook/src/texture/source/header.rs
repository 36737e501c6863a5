//! What a source file's header says, with no texel decoded.

use hotpot_runtime::texture::Texture;
use image::metadata::Orientation;
use image::{ColorType, ImageDecoder, ImageFormat};

use super::bmp::Bmp;
use super::color::Profile;
use super::exr::Exr;
use super::is_float;
use super::open::{decoder, embedded_format, format_of};
use super::png::Png;
use super::radiance::Radiance;
use super::tiff::Tiff;
use crate::Result;

/// What can be known of an image before it is decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The width and height once it is upright.
    pub size: [u32; 2],
    /// Whether it decodes to floats.
    pub is_float: bool,
    /// Whether it may have alpha: every texel could still be opaque.
    pub has_alpha: bool,
}

/// An image as its file lays it out.
pub(super) struct Stored {
    pub size: [u32; 2],
    pub layout: ColorType,
    pub orientation: Orientation,
}

impl Header {
    /// Reads the header of a source file. With `ignores_metadata`, its EXIF or TIFF rotation is not applied.
    pub fn read(bytes: &[u8], ignores_metadata: bool) -> Result<Self> {
        if Texture::recognizes(bytes) {
            let desc = *Texture::open(bytes)?.desc();
            let (is_float, has_alpha) = (hotpot_codec::takes_floats(desc.format), desc.format.has_alpha());
            return Ok(Self { size: desc.true_size, is_float, has_alpha });
        }
        let stored = Stored::read(bytes, format_of(bytes)?)?;
        let size = if ignores_metadata { stored.size } else { stored.upright_size() };
        Ok(Self { size, is_float: is_float(stored.layout), has_alpha: stored.layout.has_alpha() })
    }
}

/// Whether a PNG, JPEG or WebP file looks the same to a loader that ignores its rotation and, if it
/// `is_color`, its colour profile. Most profiles are sRGB's own, and most photographs are stored upright.
pub fn is_shown_as_stored(bytes: &[u8], is_color: bool) -> bool {
    let read = || -> Result<bool> {
        let format = format_of(bytes)?;
        let mut decoder = decoder(bytes, format)?;
        let icc = decoder.icc_profile().ok().flatten().unwrap_or_default();
        let profile = if format == ImageFormat::Png { Png::open(bytes)?.1 } else { Profile::from_icc(&icc) };
        let is_srgb = profile.is_none_or(|profile| profile.is_srgb()) && icc.get(16..20) != Some(b"CMYK");
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        Ok(orientation == Orientation::NoTransforms && (is_srgb || !is_color))
    };
    // A damaged file has nothing to apply.
    read().unwrap_or(true)
}

impl Stored {
    fn read(bytes: &[u8], format: ImageFormat) -> Result<Self> {
        match format {
            ImageFormat::OpenExr => Exr::open(bytes).map(|exr| exr.stored()),
            ImageFormat::Tiff => Tiff::open(bytes).map(|tiff| tiff.stored()),
            ImageFormat::Hdr => Radiance::open(bytes).map(|radiance| radiance.stored()),
            ImageFormat::Bmp => {
                let bmp = Bmp::open(bytes)?;
                bmp.embedded()
                    .map_or_else(|| Ok(bmp.stored()), |file| Self::read(file, embedded_format(file)))
            }
            _ => {
                let mut decoder = decoder(bytes, format)?;
                let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
                Ok(Self { size: decoder.dimensions().into(), layout: decoder.color_type(), orientation })
            }
        }
    }

    pub fn upright_size(&self) -> [u32; 2] {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let [width, height] = self.size;
        let is_turned = matches!(self.orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        if is_turned { [height, width] } else { self.size }
    }
}

/// A file's texel count, and the bytes for each once it is decoded.
pub(in crate::texture) fn header_size(bytes: &[u8]) -> Result<(u64, u64)> {
    if let Ok(texture) = Texture::open(bytes) {
        let desc = texture.desc();
        let texels = [desc.width, desc.height, desc.depth, desc.images()]
            .into_iter()
            .fold(1, |all: u64, side| all.saturating_mul(side.into()));
        return Ok((texels, if hotpot_codec::takes_floats(desc.format) { 16 } else { 4 }));
    }
    let Stored { size: [width, height], layout, .. } = Stored::read(bytes, format_of(bytes)?)?;
    Ok((u64::from(width) * u64::from(height), layout.bytes_per_pixel().into()))
}

/// Whether an image file was saved with an alpha channel, whatever is in it.
pub fn has_alpha_channel(bytes: &[u8]) -> bool {
    // A GIF decodes to RGBA whether or not it has a transparent colour.
    let format = format_of(bytes).ok().filter(|&format| format != ImageFormat::Gif);
    format.and_then(|format| Stored::read(bytes, format).ok()).is_some_and(|stored| stored.layout.has_alpha())
}

//! TIFF and BigTIFF files (TIFF 6.0, and Adobe's technical notes).
//!
//! The `tiff` crate parses the directory. It decodes no palette, Lab, subsampled YCbCr, Group 3 or spare
//! channel, and uses one thread, so strips and tiles are put together here.

mod compression;
mod directory;
mod fax;
mod photometric;
mod samples;

use image::{ColorType, DynamicImage, ImageBuffer};

pub(super) use self::directory::Tiff;
use self::directory::{Alpha, Number, Photometric};
use self::photometric::{Channel, interpret};
use super::color::Profile;
use super::header::Stored;
use super::open::damaged;
use super::{Picture, upright};
use crate::{Error, Result};

/// Whether this is a BigTIFF file, which `image` does not recognise.
pub(super) fn is_big(bytes: &[u8]) -> bool {
    bytes.starts_with(b"II\x2B\0\x08\0") || bytes.starts_with(b"MM\0\x2B\0\x08")
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    damaged("TIFF", cause)
}

impl Tiff<'_> {
    pub fn stored(&self) -> Stored {
        use ColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgb32F, Rgba8, Rgba16, Rgba32F};
        let layouts = match self.bits {
            _ if self.number == Number::Float || self.is_elevation() => [Rgb32F, Rgba32F, Rgb32F, Rgba32F],
            9.. if self.photometric != Photometric::Palette => [L16, La16, Rgb16, Rgba16],
            _ => [L8, La8, Rgb8, Rgba8],
        };
        let layout = layouts[2 * usize::from(!self.is_grey()) + usize::from(self.alpha.is_some())];
        Stored { size: self.size.map(|side| side as u32), layout, orientation: self.orientation }
    }

    fn is_grey(&self) -> bool {
        matches!(self.photometric, Photometric::MinIsBlack | Photometric::MinIsWhite)
    }

    /// One channel of wide signed integers is how elevation models are saved, in metres.
    fn is_elevation(&self) -> bool {
        let is_one_channel = self.photometric == Photometric::MinIsBlack && self.alpha.is_none();
        self.number == Number::Signed && self.bits >= 16 && is_one_channel
    }

    pub fn decode(mut self, ignores_metadata: bool) -> Result<Picture<'static>> {
        let icc_profile = self.icc_profile().filter(|_| !ignores_metadata);
        let icc_profile = icc_profile.as_deref();
        let image = match self.bits {
            _ if self.is_elevation() => return self.decode_elevation(ignores_metadata),
            _ if self.number == Number::Float => interpret(&self, self.samples::<f32>()?, icc_profile),
            ..=8 => interpret(&self, self.unsigned::<u8>()?, icc_profile),
            9..=16 => interpret(&self, self.unsigned::<u16>()?, icc_profile),
            _ => interpret(&self, self.narrowed()?, icc_profile),
        };
        let image = upright(image, self.orientation, ignores_metadata);
        Ok(Picture { profile: icc_profile.and_then(Profile::from_icc), ..Picture::decoded(image) })
    }

    fn decode_elevation(&self, ignores_metadata: bool) -> Result<Picture<'static>> {
        let samples = self.samples::<f32>()?.into_iter().flat_map(|height| [height; 3]).collect();
        let image = ImageBuffer::from_raw(self.size[0] as u32, self.size[1] as u32, samples);
        let image = DynamicImage::ImageRgb32F(image.expect("there is a sample for each texel"));
        let limit = (1_u64 << (self.bits - 1)) as f32;
        Ok(Picture::measured(upright(image, self.orientation, ignores_metadata), [-limit, limit - 1.0]))
    }

    /// Integers of up to 16 bits, scaled to fill `T` unless they are indices.
    fn unsigned<T: Channel>(&self) -> Result<Vec<T>> {
        let mut samples = self.samples::<T>()?;
        if self.bits < 8 * size_of::<T>() {
            let (top, channels) = (((1_u32 << self.bits) - 1) as f32, self.kept_channels().len());
            let indices = usize::from(self.photometric == Photometric::Palette);
            for sample in samples.chunks_exact_mut(channels).flat_map(|texel| &mut texel[indices..]) {
                *sample = T::from_unit((*sample).into() / top);
            }
        }
        Ok(samples)
    }

    /// Integers of more than 16 bits, as 16.
    fn narrowed(&self) -> Result<Vec<u16>> {
        let samples = self.samples::<f32>()?;
        let range = libm::exp2f(self.bits as f32);
        let (offset, top) = match self.number {
            Number::Signed => (range / 2.0, range),
            // Counts and heights are often small numbers in a wide type, which scaling would make all 0.
            _ if samples.iter().all(|&sample| sample <= 65535.0) => (0.0, 65535.0),
            _ => (0.0, range),
        };
        Ok(samples.into_iter().map(|sample| u16::from_unit((sample + offset) / top)).collect())
    }

    /// Which of a texel's samples are read: its colour, and one more for alpha.
    fn kept_channels(&self) -> Vec<usize> {
        (0..self.photometric.channels()).chain(self.alpha.map(|Alpha { channel, .. }| channel)).collect()
    }
}

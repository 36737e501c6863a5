//! Source files as pictures whose rows can be read in the working form.

mod convert;
mod icc;
mod open;
mod traits;

use std::io::Cursor;
use std::sync::atomic::AtomicU64;

use hotpot_runtime::texture::{Content, Desc};
use image::{ColorType, DynamicImage};

use self::convert::Conversion;
pub(super) use self::convert::Wanted;
pub(super) use self::open::{MAX_TEXELS, check_size, header_size};
pub(super) use self::traits::Traits;
use super::plane::Sample;
use crate::Error;

/// One source file.
pub(super) struct Source<'a> {
    /// Each face, layer or slice, as its mip levels from the largest.
    pub chains: Vec<Vec<Picture<'a>>>,
    /// What a texture container says of itself.
    pub desc: Option<Desc>,
}

/// One image of a source.
pub(super) struct Picture<'a> {
    pub size: [usize; 2],
    /// The file's name, for messages, when the texture has several.
    pub file: Option<&'a str>,
    pub premultiplied: bool,
    /// What the values are, if they are taken for colours: floats are linear light.
    pub content: Content,
    layout: ColorType,
    icc_profile: Option<Vec<u8>>,
    pixels: Pixels<'a>,
}

enum Pixels<'a> {
    Decoded(DynamicImage),
    /// A PNG file that is decoded as its rows are needed.
    Png(&'a [u8]),
}

/// Why a pass over a picture stopped.
pub(super) enum Interruption {
    Failed(Error),
    /// The rest of the picture is not like its first rows, and the texture must be planned again.
    Misjudged(Traits),
}

impl<E: Into<Error>> From<E> for Interruption {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl<'a> Picture<'a> {
    pub fn decoded(image: DynamicImage) -> Self {
        let layout = image.color();
        Self {
            size: [image.width() as usize, image.height() as usize],
            file: None,
            premultiplied: false,
            content: if is_float(layout) { Content::Light } else { Content::Color },
            layout,
            icc_profile: None,
            pixels: Pixels::Decoded(image),
        }
    }

    pub fn is_float(&self) -> bool {
        is_float(self.layout)
    }

    pub fn is_8_bit(&self) -> bool {
        self.layout.bytes_per_pixel() == self.layout.channel_count()
    }

    /// Which of `wanted` hold: for a picture that is not decoded yet, judging by its first rows.
    pub fn judge(&self, wanted: Traits) -> crate::Result<Traits> {
        match &self.pixels {
            Pixels::Decoded(image) => Ok(wanted.holding_in(self.layout, image.as_bytes())),
            Pixels::Png(_) => {
                let mut raw = self.raw_rows()?;
                Ok(wanted.holding_in(self.layout, raw.next(self, self.size[1].min(4))?))
            }
        }
    }

    /// Starts reading. Reading is interrupted at a row in which `assumed` does not hold.
    pub fn rows(
        &'a self,
        wanted: &Wanted,
        assumed: Traits,
        clamped: &'a AtomicU64,
    ) -> crate::Result<Rows<'a>> {
        let conversion = Conversion::new(self, wanted, clamped);
        let unchecked = if matches!(self.pixels, Pixels::Png(_)) { assumed } else { Traits::NONE };
        Ok(Rows { picture: self, raw: self.raw_rows()?, conversion, unchecked })
    }

    fn raw_rows(&self) -> crate::Result<RawRows<'_>> {
        Ok(match &self.pixels {
            Pixels::Decoded(image) => RawRows::Decoded(image.as_bytes()),
            Pixels::Png(bytes) => {
                let reader = Box::new(open::png_reader(bytes).map_err(|error| self.blame(error))?);
                RawRows::Png { reader, buffer: Vec::new(), rows_left: self.size[1] }
            }
        })
    }

    /// Names this picture's file in an error, when it is one of several.
    pub fn blame(&self, error: Error) -> Error {
        self.file.into_iter().fold(error, Error::in_file)
    }
}

fn is_float(layout: ColorType) -> bool {
    matches!(layout, ColorType::Rgb32F | ColorType::Rgba32F)
}

/// A picture's rows in its own layout and the machine's byte order.
enum RawRows<'a> {
    Decoded(&'a [u8]),
    Png { reader: Box<png::Reader<Cursor<&'a [u8]>>>, buffer: Vec<u16>, rows_left: usize },
}

impl RawRows<'_> {
    fn next(&mut self, picture: &Picture<'_>, count: usize) -> crate::Result<&[u8]> {
        let row_bytes = picture.size[0] * usize::from(picture.layout.bytes_per_pixel());
        let length = row_bytes * count;
        match self {
            Self::Decoded(rest) => {
                Ok(rest.split_off(..length).expect("no more rows are read than there are"))
            }
            Self::Png { reader, buffer, rows_left } => {
                let damaged = |error| picture.blame(open::damaged("PNG", error));
                buffer.resize(length.div_ceil(2), 0);
                for row in bytemuck::cast_slice_mut(buffer)[..length].chunks_exact_mut(row_bytes) {
                    reader.read_row(row).map_err(damaged)?;
                }
                *rows_left -= count;
                if *rows_left == 0 {
                    // One more step checks the last chunk's checksum.
                    reader.next_row().map_err(damaged)?;
                }
                if picture.layout.bytes_per_pixel() == 2 * picture.layout.channel_count() {
                    buffer.iter_mut().for_each(|word| *word = u16::from_be(*word));
                }
                Ok(&bytemuck::cast_slice(buffer)[..length])
            }
        }
    }
}

/// Reads a picture from top to bottom in the working form.
pub(super) struct Rows<'a> {
    picture: &'a Picture<'a>,
    raw: RawRows<'a>,
    conversion: Conversion<'a>,
    /// The traits that the plan rests on and that have not been seen to hold in every row.
    unchecked: Traits,
}

impl Rows<'_> {
    pub fn size(&self) -> [usize; 2] {
        self.picture.size
    }

    /// Fills `out` with the next rows.
    pub fn read<T: Sample>(&mut self, out: &mut [[T; 4]]) -> Result<(), Interruption> {
        // A row at a time stays in the first-level cache between decoding and converting.
        for row in out.chunks_exact_mut(self.picture.size[0]) {
            let raw = self.raw.next(self.picture, 1)?;
            let holding = self.unchecked.holding_in(self.picture.layout, raw);
            if holding != self.unchecked {
                return Err(Interruption::Misjudged(holding));
            }
            self.conversion.apply(raw, row);
        }
        Ok(())
    }
}

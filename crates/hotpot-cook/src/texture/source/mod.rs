//! Source files as pictures whose rows can be read in the working form.

mod bmp;
mod color;
mod convert;
mod exr;
mod header;
mod jpeg;
mod open;
mod png;
mod radiance;
mod tga;
mod tiff;
mod traits;

use std::sync::atomic::AtomicU64;

use hotpot_runtime::texture::{Content, Desc};
use image::metadata::Orientation;
use image::{ColorType, DynamicImage};

use self::color::Profile;
use self::convert::Conversion;
pub(super) use self::convert::Wanted;
pub(super) use self::header::header_size;
pub(crate) use self::header::is_shown_as_stored;
pub use self::header::{Header, has_alpha_channel};
pub(super) use self::open::{MAX_TEXELS, Opening, check_size};
pub(super) use self::png::paeth;
use self::png::{Png, PngRows};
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
    /// What the values are, if they are taken for colours: floats are linear light. `Data` marks an
    /// elevation model, which is heights unless it is said to be something else.
    pub content: Content,
    layout: ColorType,
    /// The colour space that the file declares.
    profile: Option<Profile>,
    /// For floats that were saved as integers, the limits of their type.
    integer_range: Option<[f32; 2]>,
    pixels: Pixels<'a>,
}

enum Pixels<'a> {
    Decoded(DynamicImage),
    /// A PNG file that is decoded as its rows are needed.
    Png(Png<'a>),
}

/// Why a pass over a picture stopped.
pub(super) enum Interruption {
    Failed(Error),
    /// The rest of the picture is not like its first rows, and the texture must be planned again.
    Misjudged(Traits),
}

impl Interruption {
    /// For a pass that assumed nothing, or over pictures that were judged whole.
    pub fn into_error(self) -> Error {
        match self {
            Self::Failed(error) => error,
            Self::Misjudged(_) => unreachable!("only a streamed picture can be misjudged"),
        }
    }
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
            profile: None,
            integer_range: None,
            pixels: Pixels::Decoded(image),
        }
    }

    /// Integers that stand for themselves, and not for fractions of their type's `range`.
    fn measured(floats: DynamicImage, range: [f32; 2]) -> Self {
        Self { content: Content::Data, integer_range: Some(range), ..Self::decoded(floats) }
    }

    /// The texels as the file stores them, unless the picture is streamed.
    pub fn image(&self) -> Option<&DynamicImage> {
        match &self.pixels {
            Pixels::Decoded(image) => Some(image),
            Pixels::Png(_) => None,
        }
    }

    pub fn is_float(&self) -> bool {
        is_float(self.layout)
    }

    pub fn is_8_bit(&self) -> bool {
        self.layout.bytes_per_pixel() == self.layout.channel_count()
    }

    /// Which of `wanted` hold: for a picture that is not decoded yet, judging by its first rows.
    pub fn judge(&self, mut wanted: Traits) -> crate::Result<Traits> {
        if let Some(image) = self.image() {
            return Ok(wanted.holding_in(self.layout, image.as_bytes()));
        }
        let mut raw = self.raw_rows()?;
        for _ in 0..self.size[1].min(16) {
            if self.in_doubt(wanted) != Traits::NONE {
                wanted = wanted.holding_in(self.layout, raw.next(self)?);
            }
        }
        Ok(wanted)
    }

    /// Those of `traits` that [`judge`](Self::judge) cannot be sure of.
    fn in_doubt(&self, traits: Traits) -> Traits {
        let Pixels::Png(Png { stored_layout, .. }) = self.pixels else { return Traits::NONE };
        Traits {
            opaque: traits.opaque && stored_layout.has_alpha(),
            grey: traits.grey && stored_layout.has_color(),
            ..traits
        }
    }

    /// Starts reading. Reading is interrupted at a row in which `assumed` does not hold.
    pub fn rows(
        &'a self,
        wanted: &Wanted,
        assumed: Traits,
        clamped: &'a AtomicU64,
    ) -> crate::Result<Rows<'a>> {
        Ok(Rows {
            picture: self,
            raw: self.raw_rows()?,
            conversion: Conversion::new(self, wanted, clamped),
            assumed,
        })
    }

    fn raw_rows(&self) -> crate::Result<RawRows<'_>> {
        Ok(match &self.pixels {
            Pixels::Decoded(image) => RawRows::Decoded(image.as_bytes()),
            Pixels::Png(png) => RawRows::Png(png.rows().map_err(|error| self.blame(error))?),
        })
    }

    /// Names this picture's file in an error, when it is one of several.
    pub fn blame(&self, error: Error) -> Error {
        self.file.into_iter().fold(error, Error::in_file)
    }
}

fn upright(mut image: DynamicImage, orientation: Orientation, ignores_metadata: bool) -> DynamicImage {
    if !ignores_metadata {
        image.apply_orientation(orientation);
    }
    image
}

fn is_float(layout: ColorType) -> bool {
    matches!(layout, ColorType::Rgb32F | ColorType::Rgba32F)
}

/// A picture's rows in its own layout and the machine's byte order.
enum RawRows<'a> {
    Decoded(&'a [u8]),
    Png(PngRows<'a>),
}

impl RawRows<'_> {
    fn next(&mut self, picture: &Picture<'_>) -> crate::Result<&[u8]> {
        let length = picture.size[0] * usize::from(picture.layout.bytes_per_pixel());
        match self {
            Self::Decoded(rest) => {
                Ok(rest.split_off(..length).expect("no more rows are read than there are"))
            }
            Self::Png(rows) => rows.next(length).map_err(|error| picture.blame(error)),
        }
    }
}

/// Reads a picture from top to bottom in the working form.
pub(super) struct Rows<'a> {
    picture: &'a Picture<'a>,
    raw: RawRows<'a>,
    conversion: Conversion<'a>,
    /// The traits that the plan rests on.
    assumed: Traits,
}

impl Rows<'_> {
    pub fn size(&self) -> [usize; 2] {
        self.picture.size
    }

    /// Goes to a row of a picture that is not streamed.
    pub fn seek(&mut self, row: usize) {
        let Pixels::Decoded(image) = &self.picture.pixels else { unreachable!("a stream is read in order") };
        let bytes = image.as_bytes();
        self.raw = RawRows::Decoded(&bytes[bytes.len() / self.picture.size[1] * row..]);
    }

    /// Fills `out` with the next rows.
    pub fn read<T: Sample>(&mut self, out: &mut [[T; 4]]) -> Result<(), Interruption> {
        let (layout, in_doubt) = (self.picture.layout, self.picture.in_doubt(self.assumed));
        for row in out.chunks_exact_mut(self.picture.size[0]) {
            let raw = self.raw.next(self.picture)?;
            if in_doubt.holding_in(layout, raw) != in_doubt {
                return Err(Interruption::Misjudged(self.assumed.holding_in(layout, raw)));
            }
            self.conversion.apply(raw, row);
        }
        Ok(())
    }
}

//! PNG files, a row at a time.

mod plain;
mod unfilter;

use std::io::Cursor;

use image::ColorType;
use png::BitDepth;

use self::plain::PlainRows;
pub(in crate::texture) use self::unfilter::paeth;
use super::color::Profile;
use super::open::{check_plausible, check_size, damaged};
use crate::Result;

/// A file whose header has been read, and which can be decoded any number of times.
#[derive(Clone, Copy)]
pub(super) struct Png<'a> {
    pub bytes: &'a [u8],
    pub size: [usize; 2],
    /// The layout of the rows that it gives.
    pub layout: ColorType,
    /// What the file itself stores, which may be less.
    pub stored_layout: ColorType,
    is_plain: bool,
}

pub(super) enum PngRows<'a> {
    Plain(PlainRows<'a>),
    Other { reader: Box<png::Reader<Cursor<&'a [u8]>>>, words: Vec<u16>, rows_left: usize },
}

fn reader(bytes: &[u8]) -> Result<png::Reader<Cursor<&[u8]>>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let header = decoder.read_header_info().map_err(|error| damaged("PNG", error))?;
    check_size(header.width, header.height, 1)?;
    check_plausible(header.width, header.height, bytes)?;
    decoder.read_info().map_err(|error| damaged("PNG", error))
}

/// `cICP` comes before `iCCP`, as the specification says. `gAMA` and `cHRM` are passed over, as they are by
/// Photoshop, Blender and game engines: many files carry values that their artists never saw applied.
fn profile(info: &png::Info<'_>) -> Option<Profile> {
    let code_points = info.coding_independent_code_points.filter(|cicp| cicp.is_video_full_range_image);
    let named = code_points.and_then(|cicp| Profile::from_cicp(cicp.color_primaries, cicp.transfer_function));
    named.or_else(|| Profile::from_icc(info.icc_profile.as_deref()?))
}

impl<'a> Png<'a> {
    /// The file, unless its rows are not stored from top to bottom, and its colour space.
    pub fn open(bytes: &'a [u8]) -> Result<(Option<Self>, Option<Profile>)> {
        let reader = reader(bytes)?;
        let info = reader.info();
        let profile = profile(info);
        if info.interlaced || info.exif_metadata.is_some() || info.animation_control.is_some() {
            return Ok((None, profile));
        }
        let (color, depth) = reader.output_color_type();
        let layouts = match depth {
            BitDepth::Sixteen => [ColorType::L16, ColorType::La16, ColorType::Rgb16, ColorType::Rgba16],
            _ => [ColorType::L8, ColorType::La8, ColorType::Rgb8, ColorType::Rgba8],
        };
        let stored_layout = layouts[color.samples() - 1];
        let is_plain = (info.color_type, info.bit_depth) == (color, BitDepth::Eight);
        let layout = if is_plain { ColorType::Rgba8 } else { stored_layout };
        let png = Self {
            bytes,
            size: [info.width as usize, info.height as usize],
            layout,
            stored_layout,
            is_plain,
        };
        Ok((Some(png), profile))
    }

    pub fn rows(&self) -> Result<PngRows<'a>> {
        if self.is_plain {
            return Ok(PngRows::Plain(PlainRows::new(
                self.bytes,
                self.size,
                self.stored_layout.channel_count().into(),
            )));
        }
        let words = vec![0; (self.size[0] * usize::from(self.layout.bytes_per_pixel())).div_ceil(2)];
        Ok(PngRows::Other { reader: Box::new(reader(self.bytes)?), words, rows_left: self.size[1] })
    }
}

impl PngRows<'_> {
    /// The next row, which is `length` bytes in the machine's byte order.
    pub fn next(&mut self, length: usize) -> Result<&[u8]> {
        match self {
            Self::Plain(rows) => rows.next().map_err(|cause| damaged("PNG", cause)),
            Self::Other { reader, words, rows_left } => {
                reader
                    .read_row(&mut bytemuck::cast_slice_mut(words)[..length])
                    .map_err(|error| damaged("PNG", error))?;
                *rows_left -= 1;
                if *rows_left == 0 {
                    // One more step checks the last chunk's checksum.
                    reader.next_row().map_err(|error| damaged("PNG", error))?;
                }
                if reader.output_color_type().1 == BitDepth::Sixteen {
                    words.iter_mut().for_each(|word| *word = u16::from_be(*word));
                }
                Ok(&bytemuck::cast_slice(words)[..length])
            }
        }
    }
}

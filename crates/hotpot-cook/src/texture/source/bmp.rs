//! BMP files, with every header from OS/2's to version 5.
//!
//! The `image` crate drops the alpha of plain 32-bit files and the colour profile, cuts wide bit fields to
//! 8 bits, and refuses OS/2 2.x headers, `BI_ALPHABITFIELDS` and 2-bit files.

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageBuffer, RgbImage};

use super::header::Stored;
use super::open::{check_plausible, check_size, damaged, zeroed};
use crate::{Error, Result};

const FILE_HEADER: usize = 14;
const CORE_HEADER: usize = 12;
const INFO_HEADER: usize = 40;
const V5_HEADER: usize = 124;

/// A file whose header has been read.
pub(super) struct Bmp<'a> {
    /// The file from the start of its second header.
    info: &'a [u8],
    header_length: usize,
    size: [usize; 2],
    is_top_down: bool,
    bits: usize,
    encoding: Encoding,
    palette: &'a [u8],
    data: &'a [u8],
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Indices,
    RunLengths,
    /// The masks of red, green, blue and alpha.
    Fields([u32; 4]),
    /// The data is a whole JPEG or PNG file.
    Embedded,
}

const BGR: [u32; 4] = [0xFF_0000, 0xFF00, 0xFF, 0];
const BGRA: [u32; 4] = [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000];

fn cut_short() -> Error {
    damaged("BMP", "it is cut short")
}

/// A little-endian integer of up to four bytes.
fn integer(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

impl<'a> Bmp<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let info = bytes.get(FILE_HEADER..).ok_or_else(cut_short)?;
        let header_length = integer(info.get(..4).ok_or_else(cut_short)?) as usize;
        if !matches!(header_length, CORE_HEADER | 16..=V5_HEADER) {
            return Err(damaged("BMP", format_args!("no version has a header of {header_length} bytes")));
        }
        let header = info.get(..header_length).ok_or_else(cut_short)?;
        // OS/2 2.x may cut its header short, and what is left out is 0.
        let field = |at: usize, length: usize| header.get(at..at + length).map_or(0, integer);
        let (width, height, bits) = match header_length {
            CORE_HEADER => (field(4, 2), field(6, 2) as i32, field(10, 2)),
            _ => (field(4, 4), field(8, 4) as i32, field(14, 2)),
        };
        check_size(width, height.unsigned_abs(), 1)?;
        check_plausible(width, height.unsigned_abs(), bytes)?;

        // Masks lie in the same place whether they are in the header or follow it.
        let masks = |count: usize| {
            let words = info.get(INFO_HEADER..INFO_HEADER + 4 * count).ok_or_else(cut_short)?.as_chunks().0;
            let mask = |channel: usize| words.get(channel).copied().map_or(0, u32::from_le_bytes);
            Ok::<_, Error>(Encoding::Fields([0, 1, 2, 3].map(mask)))
        };
        let encoding = match (field(16, 4), bits) {
            (0, 1 | 2 | 4 | 8) => Encoding::Indices,
            (0, 16) => Encoding::Fields([0x7C00, 0x03E0, 0x001F, 0]),
            (0, 24) => Encoding::Fields(BGR),
            // The fourth byte is meant to be unused, but Photoshop, Pillow and others put alpha in it.
            (0, 32) => Encoding::Fields(BGRA),
            (1, 8) | (2, 4) => Encoding::RunLengths,
            (3, 16 | 24 | 32) if header_length < 56 => masks(3)?,
            (3 | 6, 16 | 24 | 32) => masks(4)?,
            (4 | 5, 0) => Encoding::Embedded,
            (method, _) => {
                let cause = format!("it has {bits} bits a texel and compression {method}: save it as PNG");
                return Err(damaged("BMP", cause));
            }
        };
        let start = integer(&bytes[10..FILE_HEADER]) as usize;
        let palette = bytes.get(FILE_HEADER + header_length..start);
        let palette =
            palette.ok_or_else(|| damaged("BMP", "its texels start in its header or past its end"))?;
        Ok(Self {
            info,
            header_length,
            size: [width as usize, height.unsigned_abs() as usize],
            is_top_down: height < 0,
            bits: bits as usize,
            encoding,
            palette,
            data: &bytes[start..],
        })
    }

    /// The JPEG or PNG file that stands in for this file's texels, if one does.
    pub fn embedded(&self) -> Option<&'a [u8]> {
        (self.encoding == Encoding::Embedded).then_some(self.data)
    }

    pub fn stored(&self) -> Stored {
        let masks = if let Encoding::Fields(masks) = self.encoding { masks } else { BGR };
        let layout = match (masks.iter().any(|mask| mask.count_ones() > 8), masks[3] != 0) {
            (false, false) => ColorType::Rgb8,
            (false, true) => ColorType::Rgba8,
            (true, false) => ColorType::Rgb16,
            (true, true) => ColorType::Rgba16,
        };
        Stored { size: self.size.map(|side| side as u32), layout, orientation: Orientation::NoTransforms }
    }

    pub fn icc_profile(&self) -> Option<&'a [u8]> {
        let header = self.info.get(..V5_HEADER).filter(|_| self.header_length == V5_HEADER)?;
        let [start, length] = [112, 116].map(|at| integer(&header[at..at + 4]) as usize);
        self.info.get(start..)?.get(..length).filter(|_| &header[56..60] == b"DEBM")
    }

    pub fn decode(&self) -> Result<DynamicImage> {
        let Stored { size: [width, height], layout, .. } = self.stored();
        let image = match (self.encoding, layout) {
            (Encoding::Fields(masks), ColorType::Rgb8) => {
                ImageBuffer::from_raw(width, height, self.fields::<u8, 3>(masks)?)
                    .map(DynamicImage::ImageRgb8)
            }
            (Encoding::Fields(masks), ColorType::Rgba8) => {
                ImageBuffer::from_raw(width, height, self.fields::<u8, 4>(masks)?)
                    .map(DynamicImage::ImageRgba8)
            }
            (Encoding::Fields(masks), ColorType::Rgb16) => {
                ImageBuffer::from_raw(width, height, self.fields::<u16, 3>(masks)?)
                    .map(DynamicImage::ImageRgb16)
            }
            (Encoding::Fields(masks), _) => {
                ImageBuffer::from_raw(width, height, self.fields::<u16, 4>(masks)?)
                    .map(DynamicImage::ImageRgba16)
            }
            _ => RgbImage::from_raw(width, height, self.paletted()?).map(DynamicImage::ImageRgb8),
        };
        Ok(image.expect("there are samples for every texel"))
    }

    /// Makes an image, top row first, from the stored rows.
    fn map_rows<T: bytemuck::Pod>(&self, convert: impl Fn(&[u8], &mut [T])) -> Result<Vec<T>> {
        let [width, height] = self.size;
        let length = (width * self.bits).div_ceil(8);
        let pitch = length.next_multiple_of(4);
        // Some writers leave out the last row's padding.
        if self.data.len() < pitch * (height - 1) + length {
            return Err(cut_short());
        }
        let mut texels = zeroed(width * height)?;
        for (y, out) in texels.chunks_exact_mut(width).enumerate() {
            convert(&self.data[self.stored_row(y) * pitch..][..length], out);
        }
        Ok(texels)
    }

    fn stored_row(&self, y: usize) -> usize {
        if self.is_top_down { y } else { self.size[1] - 1 - y }
    }

    fn fields<T, const N: usize>(&self, masks: [u32; 4]) -> Result<Vec<T>>
    where
        T: bytemuck::Pod + Default + PartialEq + From<u8> + TryFrom<u64> + std::ops::Not<Output = T>,
    {
        let one = (1_u64 << (8 * size_of::<T>())) - 1;
        let scaled = |word: u32, mask: u32| {
            let value = (u64::from(word & mask) * one + u64::from(mask / 2)).checked_div(mask.into());
            value.and_then(|value| T::try_from(value).ok()).unwrap_or_default()
        };
        let mut texels = self.map_rows::<[T; N]>(|row, out| match (masks, self.bits) {
            (BGR, 24) => swap_red_and_blue::<T, 3, N>(row, out),
            (BGR | BGRA, 32) => swap_red_and_blue::<T, 4, N>(row, out),
            _ => {
                for (out, word) in out.iter_mut().zip(row.chunks_exact(self.bits / 8).map(integer)) {
                    *out = std::array::from_fn(|channel| scaled(word, masks[channel]));
                }
            }
        })?;
        // Alpha that is all 0 is padding.
        if N == 4 && texels.iter().all(|texel| texel[N - 1] == T::default()) {
            texels.iter_mut().for_each(|texel| texel[N - 1] = !T::default());
        }
        Ok(texels.into_flattened())
    }

    fn paletted(&self) -> Result<Vec<u8>> {
        let entries = self.palette.chunks_exact(if self.header_length == CORE_HEADER { 3 } else { 4 });
        let mut palette = [[0; 3]; 256];
        palette.iter_mut().zip(entries).for_each(|(color, entry)| *color = [entry[2], entry[1], entry[0]]);
        let color = |index: u8| palette[usize::from(index)];
        let texels = if self.encoding == Encoding::RunLengths {
            let mut indices = zeroed(self.size[0] * self.size[1])?;
            self.expand_runs(&mut indices).ok_or_else(cut_short)?;
            indices.into_iter().map(color).collect()
        } else {
            self.map_rows(|row, out| {
                out.iter_mut().enumerate().for_each(|(x, out)| *out = color(self.index(row, x)));
            })?
        };
        Ok(texels.into_flattened())
    }

    /// One of the indices that are packed into some bytes, highest bits first.
    fn index(&self, packed: &[u8], place: usize) -> u8 {
        packed[place * self.bits / 8] << (place * self.bits % 8) >> (8 - self.bits)
    }

    /// Texels that the runs skip keep index 0, and those past the edge are dropped.
    fn expand_runs(&self, indices: &mut [u8]) -> Option<()> {
        let [width, height] = self.size;
        let (mut rest, mut x, mut y) = (self.data, 0, 0);
        while y < height && !(y == height - 1 && x >= width) {
            let row = indices[self.stored_row(y) * width..][..width].iter_mut().skip(x).enumerate();
            match *rest.split_off(..2)? {
                [0, 0] => (x, y) = (0, y + 1),
                [0, 1] => break,
                [0, 2] => {
                    let step = rest.split_off(..2)?;
                    (x, y) = (x + usize::from(step[0]), y + usize::from(step[1]));
                }
                [0, count] => {
                    let packed = rest.split_off(..(usize::from(count) * self.bits).div_ceil(16) * 2)?;
                    row.take(count.into()).for_each(|(place, out)| *out = self.index(packed, place));
                    x += usize::from(count);
                }
                [count, value] => {
                    row.take(count.into()).for_each(|(place, out)| *out = self.index(&[value; 2], place % 2));
                    x += usize::from(count);
                }
                _ => unreachable!("two bytes were split off"),
            }
        }
        Some(())
    }
}

fn swap_red_and_blue<T: From<u8>, const FROM: usize, const TO: usize>(row: &[u8], out: &mut [[T; TO]]) {
    for (out, texel) in out.iter_mut().zip(row.as_chunks::<FROM>().0) {
        *out = std::array::from_fn(|channel| texel[[2, 1, 0, FROM - 1][channel]].into());
    }
}

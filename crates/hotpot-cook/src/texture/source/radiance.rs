//! Radiance HDR files: RGBE or XYZE, in any of the eight scan orders.
//!
//! `EXPOSURE` and `COLORCORR` record what has already been done to the texels. Image editors and engines
//! show the texels as they are stored, and so these lines are passed over.

use image::metadata::Orientation;
use image::{ColorType, DynamicImage, Rgb32FImage};

use super::color::{Chromaticities, Matrix, Profile};
use super::header::Stored;
use super::open::{check_size, damaged, zeroed};
use super::{Picture, upright};
use crate::{Error, Result};

/// What a file with no `PRIMARIES` line has. Every program takes them for sRGB's.
const STANDARD: Chromaticities = Chromaticities([[0.64, 0.33], [0.29, 0.6], [0.15, 0.06], [1.0 / 3.0; 2]]);
const CUT_SHORT: &str = "it is cut short";
const OVERRUN: &str = "a run is longer than its scanline";

/// A file whose header has been read.
pub(super) struct Radiance<'a> {
    /// The length of a scanline, and their number.
    size: [u32; 2],
    orientation: Orientation,
    is_xyz: bool,
    primaries: Option<Chromaticities>,
    data: &'a [u8],
}

/// The first line is `#?` and the name of any program: most often `RADIANCE` or `RGBE`.
pub(super) fn recognizes(bytes: &[u8]) -> bool {
    bytes.starts_with(b"#?")
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    damaged("HDR", cause)
}

impl<'a> Radiance<'a> {
    pub fn open(mut bytes: &'a [u8]) -> Result<Self> {
        let (mut is_xyz, mut primaries) = (false, None);
        // A blank line should come before the resolution, but the resolution is unmistakable without it.
        let (size, orientation) = loop {
            let end =
                memchr::memchr(b'\n', bytes).ok_or_else(|| unreadable("its header has no resolution"))?;
            let line = String::from_utf8_lossy(bytes[..end].trim_ascii());
            bytes = &bytes[end + 1..];
            if let Some(format) = line.strip_prefix("FORMAT=") {
                is_xyz = match format.trim() {
                    "32-bit_rle_rgbe" => false,
                    "32-bit_rle_xyze" => true,
                    other => {
                        return Err(unreadable(format_args!("its format is {other:?}, not RGBE or XYZE")));
                    }
                };
            } else if let Some(numbers) = line.strip_prefix("PRIMARIES=") {
                let numbers: Vec<f32> =
                    numbers.split_whitespace().map_while(|text| text.parse().ok()).collect();
                primaries = numbers.as_chunks().0.try_into().ok().map(Chromaticities);
            } else if let Some(resolution) = resolution(&line) {
                break resolution;
            }
        };
        check_size(size[0], size[1], 1)?;
        Ok(Self { size, orientation, is_xyz, primaries, data: bytes })
    }

    pub fn stored(&self) -> Stored {
        // The scan order is not metadata that could be ignored.
        let size = Stored { size: self.size, layout: ColorType::Rgb32F, orientation: self.orientation }
            .upright_size();
        Stored { size, layout: ColorType::Rgb32F, orientation: Orientation::NoTransforms }
    }

    pub fn decode(&self, ignores_metadata: bool) -> Result<Picture<'static>> {
        let [length, count] = self.size.map(|side| side as usize);
        if self.data.len() / 4 < count {
            return Err(unreadable(CUT_SHORT));
        }
        let scales: [f32; 256] =
            std::array::from_fn(
                |exponent| if exponent == 0 { 0.0 } else { libm::ldexpf(1.0, exponent as i32 - 136) },
            );
        let (mut texels, mut scanline, mut rest) =
            (zeroed::<[f32; 3]>(length * count)?, vec![[0; 4]; length], self.data);
        for row in texels.chunks_exact_mut(length) {
            read_scanline(&mut rest, &mut scanline).map_err(unreadable)?;
            for (out, &[r, g, b, exponent]) in row.iter_mut().zip(&scanline) {
                *out = [r, g, b].map(|mantissa| f32::from(mantissa) * scales[usize::from(exponent)]);
            }
        }
        let image = Rgb32FImage::from_raw(self.size[0], self.size[1], texels.into_flattened());
        let image = DynamicImage::from(image.expect("the buffer was made to size"));
        let primaries = self.primaries.filter(|primaries| !ignores_metadata && !primaries.is_near(STANDARD));
        let matrix = if self.is_xyz {
            Some(Matrix::xyz_to_srgb())
        } else {
            primaries.and_then(Chromaticities::to_srgb)
        };
        let profile = matrix.and_then(Profile::linear);
        Ok(Picture { profile, ..Picture::decoded(upright(image, self.orientation, false)) })
    }
}

/// Reads a line such as `-Y 512 +X 1024`: the direction from one scanline to the next, and then along one.
fn resolution(line: &str) -> Option<([u32; 2], Orientation)> {
    let [across, count, along, length] = line.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
    // Y points up.
    let orientation = match (across, along) {
        ("-Y", "+X") => Orientation::NoTransforms,
        ("-Y", "-X") => Orientation::FlipHorizontal,
        ("+Y", "-X") => Orientation::Rotate180,
        ("+Y", "+X") => Orientation::FlipVertical,
        ("+X", "-Y") => Orientation::Rotate90FlipH,
        ("-X", "-Y") => Orientation::Rotate90,
        ("-X", "+Y") => Orientation::Rotate270FlipH,
        ("+X", "+Y") => Orientation::Rotate270,
        _ => return None,
    };
    Some(([length.parse().ok()?, count.parse().ok()?], orientation))
}

fn read_scanline(rest: &mut &[u8], out: &mut [[u8; 4]]) -> std::result::Result<(), &'static str> {
    match **rest {
        [2, 2, high @ ..128, low, ..] if usize::from(u16::from_be_bytes([high, low])) == out.len() => {
            *rest = &rest[4..];
            (0..4).try_for_each(|channel| read_channel(rest, out, channel))
        }
        _ => read_whole_texels(rest, out),
    }
}

/// The usual encoding: one channel of a scanline, as runs and literal bytes.
fn read_channel(
    rest: &mut &[u8],
    mut out: &mut [[u8; 4]],
    channel: usize,
) -> std::result::Result<(), &'static str> {
    while !out.is_empty() {
        match usize::from(*rest.split_off_first().ok_or(CUT_SHORT)?) {
            count @ ..=128 => {
                let values = rest.split_off(..count).ok_or(CUT_SHORT)?;
                let texels = out.split_off_mut(..count).ok_or(OVERRUN)?;
                texels.iter_mut().zip(values).for_each(|(texel, &value)| texel[channel] = value);
            }
            count => {
                let value = *rest.split_off_first().ok_or(CUT_SHORT)?;
                let texels = out.split_off_mut(..count - 128).ok_or(OVERRUN)?;
                texels.iter_mut().for_each(|texel| texel[channel] = value);
            }
        }
    }
    Ok(())
}

/// Flat texels, among which the old encoding marks a repeat with mantissas of 1. Marks that follow each
/// other give the higher bytes of one count.
fn read_whole_texels(rest: &mut &[u8], out: &mut [[u8; 4]]) -> std::result::Result<(), &'static str> {
    let (mut x, mut shift) = (0, 0);
    while x < out.len() {
        let (&texel, after) = rest.split_first_chunk().ok_or(CUT_SHORT)?;
        *rest = after;
        if let ([1, 1, 1, count], 1..) = (texel, x) {
            let (count, previous) = (usize::from(count) << shift, out[x - 1]);
            out[x..].get_mut(..count).ok_or(OVERRUN)?.fill(previous);
            (x, shift) = (x + count, 16.min(shift + 8));
        } else {
            out[x] = texel;
            (x, shift) = (x + 1, 0);
        }
    }
    Ok(())
}

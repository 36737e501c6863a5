//! Decompresses one strip or tile.

use std::borrow::Cow;
use std::io::Read;

use image::ImageFormat;
use weezl::decode::Configuration;
use weezl::{BitOrder, LzwStatus};

use super::fax::{self, Coding};
use super::unreadable;
use crate::Result;
use crate::texture::source::jpeg;
use crate::texture::source::open::zeroed;

const TOO_SHORT: &str = "a strip or tile is cut short";
/// No scheme packs more bytes than this into one. Zstandard and Group 4 come nearest.
const MAX_RATIO: usize = 1 << 16;

pub(super) enum Compression {
    None,
    Fax(Coding),
    Lzw,
    /// With the tables that its chunks share, if any.
    Jpeg(Vec<u8>),
    Deflate,
    PackBits,
    Zstd,
    WebP,
}

/// The size of a decompressed chunk.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub width: usize,
    pub rows: usize,
    /// Bytes in a row.
    pub pitch: usize,
}

impl Compression {
    pub fn new(scheme: u16, t4_options: u16, jpeg_tables: Vec<u8>) -> Result<Self> {
        let name = match scheme {
            1 => return Ok(Self::None),
            2 => return Ok(Self::Fax(Coding::Huffman)),
            3 if t4_options & 1 == 0 => return Ok(Self::Fax(Coding::Group3)),
            3 => return Ok(Self::Fax(Coding::Group3Mixed)),
            4 => return Ok(Self::Fax(Coding::Group4)),
            5 => return Ok(Self::Lzw),
            7 => return Ok(Self::Jpeg(jpeg_tables)),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            50000 => return Ok(Self::Zstd),
            50001 => return Ok(Self::WebP),
            6 => "the withdrawn form of JPEG".into(),
            34712 => "JPEG 2000".into(),
            34887 => "LERC".into(),
            34925 => "LZMA".into(),
            50002 | 52546 => "JPEG XL".into(),
            other => format!("scheme {other}"),
        };
        Err(unreadable(format_args!("it is compressed with {name}: save it with LZW or Deflate")))
    }

    pub fn takes_predictor(&self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Zstd | Self::PackBits)
    }

    /// Whether each chunk is an image file of another format.
    pub fn is_image(&self) -> bool {
        matches!(self, Self::Jpeg(_) | Self::WebP)
    }

    pub fn holds(&self, bits: usize, channels: usize) -> bool {
        match self {
            Self::Fax(_) => bits == 1 && channels == 1,
            Self::Jpeg(_) => bits == 8 && channels <= 4,
            Self::WebP => bits == 8 && matches!(channels, 3 | 4),
            _ => true,
        }
    }

    /// The first rows of a chunk. A tile that overhangs the image's bottom has more.
    pub fn decompress<'a>(&self, packed: &'a [u8], extent: Extent) -> Result<Cow<'a, [u8]>> {
        let length = extent.pitch.saturating_mul(extent.rows);
        if length / MAX_RATIO > packed.len() {
            return Err(unreadable(TOO_SHORT));
        }
        let filled = |fill: &dyn Fn(&mut [u8]) -> std::result::Result<(), String>| {
            let mut out = zeroed(length)?;
            fill(&mut out).map_err(unreadable).map(|()| Cow::Owned(out))
        };
        match self {
            Self::None => packed.get(..length).map(Cow::Borrowed).ok_or_else(|| unreadable(TOO_SHORT)),
            Self::Fax(coding) => filled(&|out| {
                fax::decode(*coding, packed, extent, out).ok_or_else(|| "its fax data is damaged".into())
            }),
            Self::Lzw => filled(&|out| lzw(packed, out)),
            Self::Deflate => filled(&|out| read(Ok(flate2::bufread::ZlibDecoder::new(packed)), out)),
            Self::Zstd => filled(&|out| read(zstd::Decoder::with_buffer(packed), out)),
            Self::PackBits => filled(&|out| unpack_bits(packed, out).ok_or_else(|| TOO_SHORT.into())),
            Self::Jpeg(tables) => filled(&|out| {
                // The tables' end marker and the chunk's start marker go.
                let file = match tables.strip_suffix(b"\xFF\xD9").zip(packed.get(2..)) {
                    Some((tables, scan)) => Cow::Owned([tables, scan].concat()),
                    None => Cow::Borrowed(packed),
                };
                let (samples, [width, height]) = jpeg::components(&file, extent.width)?;
                crop(&samples, [width, height], extent, out)
            }),
            Self::WebP => filled(&|out| {
                let image = image::load_from_memory_with_format(packed, ImageFormat::WebP);
                let image = image.map_err(|error| error.to_string())?;
                let size = [image.width() as usize, image.height() as usize];
                let has_alpha = extent.pitch == 4 * extent.width;
                let samples =
                    if has_alpha { image.into_rgba8().into_raw() } else { image.into_rgb8().into_raw() };
                crop(&samples, size, extent, out)
            }),
        }
    }
}

fn read(reader: std::io::Result<impl Read>, out: &mut [u8]) -> std::result::Result<(), String> {
    let read = reader.and_then(|mut reader| reader.read_exact(out));
    read.map_err(|error| format!("its compressed data is damaged ({error})"))
}

fn lzw(mut packed: &[u8], mut out: &mut [u8]) -> std::result::Result<(), String> {
    // Writers from before TIFF 6.0 put the lowest bit first, which shows in the opening clear code.
    let configuration = match packed {
        [0, second, ..] if second & 1 == 1 => Configuration::new(BitOrder::Lsb, 8),
        _ => Configuration::with_tiff_size_switch(BitOrder::Msb, 8),
    };
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    while !out.is_empty() {
        let step = decoder.decode_bytes(packed, out);
        (packed, out) = (&packed[step.consumed_in..], &mut out[step.consumed_out..]);
        match step.status {
            _ if out.is_empty() => {}
            Ok(LzwStatus::Ok) => {}
            Ok(LzwStatus::Done | LzwStatus::NoProgress) => return Err(TOO_SHORT.into()),
            Err(error) => return Err(format!("its compressed data is damaged ({error})")),
        }
    }
    Ok(())
}

fn unpack_bits(mut packed: &[u8], mut out: &mut [u8]) -> Option<()> {
    while !out.is_empty() {
        match usize::from(*packed.split_off_first()?) {
            count @ ..128 => {
                let run = out.split_off_mut(..out.len().min(count + 1))?;
                run.copy_from_slice(packed.split_off(..run.len())?);
            }
            128 => {}
            count => out.split_off_mut(..out.len().min(257 - count))?.fill(*packed.split_off_first()?),
        }
    }
    Some(())
}

/// Copies the top left of an embedded image, which may be larger than its chunk.
fn crop(samples: &[u8], size: [usize; 2], extent: Extent, out: &mut [u8]) -> std::result::Result<(), String> {
    let pitch = size[0] * (extent.pitch / extent.width);
    if size[0] < extent.width || size[1] < extent.rows || samples.len() != pitch * size[1] {
        return Err("a strip or tile holds an image of another size".into());
    }
    for (out, row) in out.chunks_exact_mut(extent.pitch).zip(samples.chunks_exact(pitch)) {
        out.copy_from_slice(&row[..extent.pitch]);
    }
    Ok(())
}

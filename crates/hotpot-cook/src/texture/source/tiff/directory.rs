//! What a TIFF file's first directory says of its image.

use std::io::Cursor;

use image::metadata::Orientation;
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::compression::Compression;
use super::unreadable;
use crate::Result;
use crate::texture::source::open::check_size;

type Tags<'a> = Decoder<Cursor<&'a [u8]>>;

const T4_OPTIONS: Tag = Tag::Unknown(292);
const YCBCR_COEFFICIENTS: Tag = Tag::Unknown(529);
const REFERENCE_BLACK_WHITE: Tag = Tag::Unknown(532);

/// A file whose directory has been read.
pub(in crate::texture::source) struct Tiff<'a> {
    tags: Tags<'a>,
    pub(super) size: [usize; 2],
    pub(super) orientation: Orientation,
    pub(super) photometric: Photometric,
    /// The samples in a texel, and the width and type of each.
    pub(super) channels: usize,
    pub(super) bits: usize,
    pub(super) number: Number,
    pub(super) alpha: Option<Alpha>,
    pub(super) is_big_endian: bool,
    /// Whether each channel has strips or tiles of its own.
    pub(super) is_planar: bool,
    /// The size of a strip or tile, and their bytes: in reading order, plane after plane.
    pub(super) chunk_size: [usize; 2],
    pub(super) chunks: Vec<&'a [u8]>,
    pub(super) compression: Compression,
    pub(super) predictor: u16,
    /// Whether each byte's lowest bit comes first.
    pub(super) reverses_bits: bool,
    /// Every red, then every green, then every blue.
    pub(super) palette: Vec<u16>,
    pub(super) ycbcr: YCbCr,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Photometric {
    MinIsWhite,
    MinIsBlack,
    Rgb,
    Palette,
    Cmyk,
    YCbCr,
    /// CIELAB with signed a and b.
    Lab,
    /// The same with 128 added to them.
    IccLab,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy)]
pub(super) struct Alpha {
    pub channel: usize,
    pub kind: AlphaKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AlphaKind {
    /// A spare channel, such as Photoshop's "Alpha 1", which game artists paint alpha in.
    Unspecified,
    Premultiplied,
    Straight,
}

pub(super) struct YCbCr {
    /// How many texels across and down share their chroma in a decompressed chunk.
    pub subsampling: [usize; 2],
    /// The shares of red, green and blue in luma.
    pub coefficients: [f32; 3],
    /// For Y, Cb and Cr in turn, the 8-bit codes of zero and of the greatest value.
    pub reference: [f32; 6],
}

impl Photometric {
    pub fn channels(self) -> usize {
        match self {
            Self::MinIsWhite | Self::MinIsBlack | Self::Palette => 1,
            Self::Rgb | Self::YCbCr | Self::Lab | Self::IccLab => 3,
            Self::Cmyk => 4,
        }
    }
}

impl<'a> Tiff<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut tags = Decoder::new(Cursor::new(bytes)).map_err(unreadable)?;
        let (width, height) = tags.dimensions().map_err(unreadable)?;
        check_size(width, height, 1)?;
        let mut first = |tag, default| list::<u16>(&mut tags, tag).first().copied().unwrap_or(default);
        let photometric = match first(Tag::PhotometricInterpretation, 1) {
            0 => Photometric::MinIsWhite,
            1 | 4 => Photometric::MinIsBlack,
            2 => Photometric::Rgb,
            3 => Photometric::Palette,
            5 => Photometric::Cmyk,
            6 => Photometric::YCbCr,
            8 => Photometric::Lab,
            9 => Photometric::IccLab,
            other => {
                return Err(unreadable(format_args!(
                    "its photometric interpretation is {other}: save it as RGB"
                )));
            }
        };
        let (channels, bits) = (first(Tag::SamplesPerPixel, 1).into(), first(Tag::BitsPerSample, 1).into());
        let number = match (first(Tag::SampleFormat, 1), bits) {
            (1 | 4, 1..=32 | 64) => Number::Unsigned,
            (2, 8 | 16 | 32 | 64) => Number::Signed,
            (3, 16 | 24 | 32 | 64) => Number::Float,
            (format, _) => {
                return Err(unreadable(format_args!("it has {bits}-bit samples of sample format {format}")));
            }
        };
        if channels < photometric.channels() {
            return Err(unreadable(format_args!(
                "{channels} samples a texel are too few for its colour space"
            )));
        }
        let orientation = u8::try_from(first(Tag::Orientation, 1)).ok().and_then(Orientation::from_exif);
        let (scheme, t4_options) = (first(Tag::Compression, 1), first(T4_OPTIONS, 0));
        let (is_planar, predictor) = (first(Tag::PlanarConfiguration, 1) == 2, first(Tag::Predictor, 1));
        let reverses_bits = first(Tag::FillOrder, 1) == 2;
        let compression = Compression::new(scheme, t4_options, list(&mut tags, Tag::JPEGTables))?;
        let size = [width as usize, height as usize];
        let (chunk_size, chunks) = chunks(&mut tags, bytes, size)?;
        let tiff = Self {
            size,
            orientation: orientation.unwrap_or(Orientation::NoTransforms),
            photometric,
            channels,
            bits,
            number,
            alpha: alpha(&list(&mut tags, Tag::ExtraSamples), photometric.channels(), channels),
            is_big_endian: bytes.starts_with(b"MM"),
            is_planar,
            chunk_size,
            chunks,
            predictor: if compression.takes_predictor() { predictor } else { 1 },
            reverses_bits,
            palette: list(&mut tags, Tag::ColorMap),
            ycbcr: ycbcr(&mut tags, photometric == Photometric::YCbCr && !compression.is_image()),
            compression,
            tags,
        };
        tiff.check().map_err(unreadable)?;
        Ok(tiff)
    }

    pub(super) fn icc_profile(&mut self) -> Option<Vec<u8>> {
        self.tags.get_tag_u8_vec(Tag::IccProfile).ok()
    }

    /// Refuses tags that contradict each other.
    fn check(&self) -> std::result::Result<(), &'static str> {
        let is_index = self.number == Number::Unsigned && self.bits <= 16;
        let is_subsampled = self.ycbcr.subsampling != [1, 1];
        let is_packed_ycbcr = !self.is_planar && self.bits == 8 && self.channels == 3 && self.predictor == 1;
        if self.photometric == Photometric::Palette && !(is_index && self.palette.len() >= 3 << self.bits) {
            Err("its palette does not suit its samples")
        } else if self.predictor != 1 && !self.bits.is_multiple_of(8) {
            Err("it has a predictor, and samples that are not whole bytes")
        } else if !self.ycbcr.subsampling.iter().all(|side| matches!(side, 1 | 2 | 4)) {
            Err("its chroma subsampling is not 1, 2 or 4")
        } else if is_subsampled && !is_packed_ycbcr {
            Err("its subsampled YCbCr is not 8-bit and interleaved: save it as RGB")
        } else if !self.compression.holds(self.bits, if self.is_planar { 1 } else { self.channels }) {
            Err("its compression does not suit its samples")
        } else {
            Ok(())
        }
    }
}

/// A tag's integers, or none if it is missing or malformed.
fn list<T: TryFrom<u64>>(tags: &mut Tags<'_>, tag: Tag) -> Vec<T> {
    tags.find_tag_unsigned_vec(tag).ok().flatten().unwrap_or_default()
}

fn rationals<const N: usize>(tags: &mut Tags<'_>, tag: Tag) -> Option<[f32; N]> {
    let Ok(Value::List(values)) = tags.get_tag(tag) else { return None };
    let values = values.into_iter().map(|value| match value {
        Value::Rational(numerator, denominator @ 1..) => Some(numerator as f32 / denominator as f32),
        _ => None,
    });
    values.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The first extra sample that is declared to be alpha, or else the first.
fn alpha(kinds: &[u16], colors: usize, channels: usize) -> Option<Alpha> {
    let declared = (colors..channels).zip(kinds).find_map(|(channel, kind)| match kind {
        1 => Some(Alpha { channel, kind: AlphaKind::Premultiplied }),
        2 => Some(Alpha { channel, kind: AlphaKind::Straight }),
        _ => None,
    });
    declared.or((channels > colors).then_some(Alpha { channel: colors, kind: AlphaKind::Unspecified }))
}

fn chunks<'a>(tags: &mut Tags<'_>, file: &'a [u8], size: [usize; 2]) -> Result<([usize; 2], Vec<&'a [u8]>)> {
    let mut first = |tag| list::<usize>(tags, tag).first().copied();
    let (chunk_size, offsets, lengths) = match first(Tag::TileWidth).zip(first(Tag::TileLength)) {
        Some(tile) if first(Tag::TileOffsets).is_some() => {
            (tile.into(), Tag::TileOffsets, Tag::TileByteCounts)
        }
        _ => {
            let rows = first(Tag::RowsPerStrip).map_or(size[1], |rows| rows.min(size[1]));
            ([size[0], rows], Tag::StripOffsets, Tag::StripByteCounts)
        }
    };
    if !chunk_size.iter().all(|side| (1..=1 << 16).contains(side)) {
        return Err(unreadable(format_args!("its tiles are {}×{}", chunk_size[0], chunk_size[1])));
    }
    let places = list::<usize>(tags, offsets).into_iter().zip(list(tags, lengths));
    // Some writers overstate the last length. Data that is truly missing shows when it is decompressed.
    let chunks = places.map(|(offset, length)| match file.get(offset..) {
        Some(rest) if length == 0 || !rest.is_empty() => Ok(&rest[..rest.len().min(length)]),
        _ => Err(unreadable("it is cut short")),
    });
    Ok((chunk_size, chunks.collect::<Result<_>>()?))
}

/// The tags' values if they `apply`, and otherwise JPEG's, whose decoder also undoes subsampling.
fn ycbcr(tags: &mut Tags<'_>, apply: bool) -> YCbCr {
    let mut ycbcr = YCbCr {
        subsampling: [1, 1],
        coefficients: [0.299, 0.587, 0.114],
        reference: [0.0, 255.0, 128.0, 255.0, 128.0, 255.0],
    };
    if apply {
        ycbcr.subsampling = list(tags, Tag::ChromaSubsampling).try_into().unwrap_or([2, 2]);
        ycbcr.coefficients = rationals(tags, YCBCR_COEFFICIENTS).unwrap_or(ycbcr.coefficients);
        ycbcr.reference = rationals(tags, REFERENCE_BLACK_WHITE).unwrap_or(ycbcr.reference);
    }
    ycbcr
}

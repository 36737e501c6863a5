//! Recognises a source file by its contents, and decodes it or readies it for streaming.

use std::io::Cursor;

use hotpot_runtime::texture::{Content, Shape, Texture};
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::exr::Exr;
use super::png::Png;
use super::{Picture, Pixels, Source, tga, tiff};
use crate::error::bail;
use crate::texture::MAX_SIDE;
use crate::texture::decode::Level;
use crate::{Error, Result};

/// The most texels in a texture, over all its faces, layers and slices.
pub(in crate::texture) const MAX_TEXELS: u64 = (MAX_SIDE as u64).pow(2);
/// A PNG with fewer texels is decoded at once: streaming it would gain nothing.
const STREAM_FROM: usize = 1 << 17;

/// How to open a file. By default it is decoded whole, and as an image viewer would show it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::texture) struct Opening {
    /// Whether a large PNG is decoded only as its rows are read.
    pub streams: bool,
    /// Whether to pass over its colour profile and EXIF rotation.
    pub ignores_metadata: bool,
}

impl<'a> Source<'a> {
    pub fn open(bytes: &'a [u8], opening: Opening) -> Result<Self> {
        if Texture::recognizes(bytes) {
            return from_container(&Texture::open(bytes)?);
        }
        let format = format_of(bytes)?;
        if format == ImageFormat::Png
            && let Some((png, icc_profile)) = Png::open(bytes)?
        {
            let icc_profile = icc_profile.filter(|_| !opening.ignores_metadata);
            return Ok(Self::of(Picture { icc_profile, ..png_picture(png, opening)? }));
        }
        decode(bytes, format, opening).map(Self::of)
    }

    pub fn of(picture: Picture<'a>) -> Self {
        Self { chains: vec![vec![picture]], desc: None }
    }
}

/// A file's texel count and bytes for each once decoded, from its header.
pub(in crate::texture) fn header_size(bytes: &[u8]) -> Result<(u64, u64)> {
    if let Ok(texture) = Texture::open(bytes) {
        let desc = texture.desc();
        let texels = [desc.width, desc.height, desc.depth, desc.images()]
            .into_iter()
            .fold(1, |all: u64, side| all.saturating_mul(side.into()));
        return Ok((texels, if hotpot_codec::takes_floats(desc.format) { 16 } else { 4 }));
    }
    let ([width, height], layout) = header(bytes, format_of(bytes)?)?;
    Ok((u64::from(width) * u64::from(height), layout.bytes_per_pixel().into()))
}

/// Whether an image file was saved with an alpha channel, whatever is in it.
pub fn has_alpha_channel(bytes: &[u8]) -> bool {
    // A GIF decodes to RGBA whether or not it has a transparent colour.
    let format = format_of(bytes).ok().filter(|&format| format != ImageFormat::Gif);
    format.and_then(|format| header(bytes, format).ok()).is_some_and(|(_, layout)| layout.has_alpha())
}

fn header(bytes: &[u8], format: ImageFormat) -> Result<([u32; 2], ColorType)> {
    match format {
        ImageFormat::OpenExr => Exr::open(bytes).map(|exr| (exr.size, exr.layout())),
        _ => match tiff::Grey::open(bytes) {
            Some(grey) => Ok((grey.size, grey.layout)),
            None => decoder(bytes, format).map(|decoder| (decoder.dimensions().into(), decoder.color_type())),
        },
    }
}

pub(in crate::texture) fn check_size(width: u32, height: u32, images: u64) -> Result<()> {
    if width == 0 || height == 0 {
        bail!("the image is {width}×{height}: it has no texels");
    }
    if width > MAX_SIDE || height > MAX_SIDE {
        bail!("the image is {width}×{height}, and the limit is {MAX_SIDE} a side");
    }
    if (u64::from(width) * u64::from(height)).saturating_mul(images) > MAX_TEXELS {
        bail!(
            "{images} images of {width}×{height} are over the limit of {MAX_SIDE}×{MAX_SIDE} texels in a texture"
        );
    }
    Ok(())
}

/// Refuses a large image in a file too short to hold it, before memory is asked for. Deflate, LZW,
/// run lengths and JPEG all need a byte for fewer texels than this.
pub(super) fn check_plausible(width: u32, height: u32, file: &[u8]) -> Result<()> {
    const TEXELS_A_BYTE: u64 = 1 << 14;
    if u64::from(width) * u64::from(height) > (file.len() as u64).max(1 << 10) * TEXELS_A_BYTE {
        bail!("the file is cut short or damaged: {} bytes cannot hold a {width}×{height} image", file.len());
    }
    Ok(())
}

pub(super) fn damaged(kind: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("cannot read this {kind} file: {}", cause.to_string().trim_end()))
}

fn format_of(bytes: &[u8]) -> Result<ImageFormat> {
    match image::guess_format(bytes) {
        Ok(format) if format.reading_enabled() => Ok(format),
        _ if tiff::is_big(bytes) => Ok(ImageFormat::Tiff),
        _ if tga::recognizes(bytes) => Ok(ImageFormat::Tga),
        _ if bytes.is_empty() => bail!("the file is empty"),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            bail!("this is a Git LFS pointer, not the image: run `git lfs pull`")
        }
        _ => bail!(
            "not an image that hotpot reads: PNG, JPEG, TGA, BMP, WebP, GIF, TIFF, HDR, EXR, DDS, KTX, KTX2 or PVR"
        ),
    }
}

fn unreadable(format: ImageFormat) -> impl Fn(image::ImageError) -> Error {
    move |error| damaged(&format.extensions_str()[0].to_ascii_uppercase(), error)
}

fn decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(MAX_TEXELS * 32);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(unreadable(format))?;
    let (width, height) = decoder.dimensions();
    check_size(width, height, 1)?;
    if !matches!(format, ImageFormat::WebP | ImageFormat::Tiff) {
        check_plausible(width, height, bytes)?;
    }
    Ok(decoder)
}

fn decode(bytes: &[u8], format: ImageFormat, opening: Opening) -> Result<Picture<'static>> {
    if format == ImageFormat::Tga {
        let library =
            |bytes: &[u8]| DynamicImage::from_decoder(decoder(bytes, format)?).map_err(unreadable(format));
        return tga::decode(bytes, library).map(Picture::decoded);
    } else if format == ImageFormat::OpenExr {
        // OpenEXR's colour is premultiplied by definition.
        return Ok(Picture { premultiplied: true, ..Picture::decoded(Exr::open(bytes)?.decode()?) });
    } else if let Some(grey) = tiff::Grey::open(bytes) {
        return Ok(Picture::decoded(tiff::straightened(grey.decode()?, bytes)));
    }
    let mut decoder = decoder(bytes, format)?;
    let icc_profile = decoder.icc_profile().ok().flatten().filter(|_| !opening.ignores_metadata);
    let orientation = decoder.orientation().ok().filter(|_| !opening.ignores_metadata);
    if format == ImageFormat::Jpeg {
        check_jpeg_is_whole(bytes)?;
    }
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable(format))?;
    if let Some(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    if format == ImageFormat::Tiff {
        image = tiff::straightened(image, bytes);
    }
    Ok(Picture { icc_profile, ..Picture::decoded(image) })
}

/// The decoder paints the missing part of a cut-off JPEG grey, and reports success.
fn check_jpeg_is_whole(bytes: &[u8]) -> Result<()> {
    let mut rest = &bytes[2..];
    while let Some(at) = memchr::memchr(0xFF, rest) {
        rest = &rest[at + 1..];
        match *rest {
            [0xD9, ..] => return Ok(()),
            // A segment may hold a thumbnail with an end marker of its own.
            [0xC0..=0xCF | 0xDA..=0xFE, high, low, ..] => {
                rest = rest.get(1 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
            }
            _ => {}
        }
    }
    Err(damaged("JPEG", "it is cut short"))
}

fn png_picture<'a>(png: Png<'a>, opening: Opening) -> Result<Picture<'a>> {
    let [width, height] = png.size;
    let picture = Picture {
        size: png.size,
        file: None,
        premultiplied: false,
        content: Content::Color,
        layout: png.layout,
        icc_profile: None,
        pixels: Pixels::Png(png),
    };
    if opening.streams && width * height >= STREAM_FROM {
        return Ok(picture);
    }
    let (mut rows, mut image) = (png.rows()?, DynamicImage::new(width as u32, height as u32, png.layout));
    let bytes: &mut [u8] = match &mut image {
        DynamicImage::ImageLuma8(image) => image,
        DynamicImage::ImageLumaA8(image) => image,
        DynamicImage::ImageRgb8(image) => image,
        DynamicImage::ImageRgba8(image) => image,
        _ => return decode(png.bytes, ImageFormat::Png, opening),
    };
    for row in bytes.chunks_exact_mut(width * usize::from(png.layout.bytes_per_pixel())) {
        row.copy_from_slice(rows.next(row.len())?);
    }
    Ok(Picture { pixels: Pixels::Decoded(image), ..picture })
}

fn from_container(texture: &Texture<'_>) -> Result<Source<'static>> {
    let desc = *texture.desc();
    let is_padded = desc.true_size != [desc.width, desc.height];
    let levels = if desc.shape == Shape::D3 || is_padded { 1 } else { desc.levels };
    let mut chains: Vec<Vec<Picture<'_>>> = Vec::new();
    for level in 0..levels {
        let level = Level::new(texture, level)?;
        chains.resize_with((desc.images() * desc.depth) as usize, Vec::new);
        for (index, chain) in (0..).zip(&mut chains) {
            let mut image = level.decode(index)?;
            if is_padded {
                image = image.crop_imm(0, 0, desc.true_size[0], desc.true_size[1]);
            }
            if desc.bottom_up {
                image.apply_orientation(image::metadata::Orientation::FlipVertical);
            }
            let picture = Picture::decoded(image);
            let content = if desc.content == Content::Data { picture.content } else { desc.content };
            chain.push(Picture { premultiplied: desc.premultiplied, content, ..picture });
        }
    }
    if desc.bottom_up && desc.shape.faces() == 6 {
        // A cube that is upside down has its top and bottom exchanged as well.
        chains.chunks_mut(6).for_each(|faces| faces.swap(2, 3));
    }
    Ok(Source { chains, desc: Some(desc) })
}

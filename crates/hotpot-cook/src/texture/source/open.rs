//! Recognises a source file by its contents, and decodes it or readies it for streaming.

use std::io::Cursor;

use hotpot_runtime::texture::{Content, Shape, Texture};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::bmp::Bmp;
use super::color::Profile;
use super::exr::Exr;
use super::png::Png;
use super::radiance::{self, Radiance};
use super::tiff::{self, Tiff};
use super::{Picture, Pixels, Source, jpeg, tga, upright};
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
        picture(bytes, format_of(bytes)?, opening).map(Self::of)
    }

    pub fn of(picture: Picture<'a>) -> Self {
        Self { chains: vec![vec![picture]], desc: None }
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

/// A buffer of zeros, or an error where the allocator would abort.
pub(super) fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(count).map_err(|()| {
        let megabytes = count.saturating_mul(size_of::<T>()) >> 20;
        Error::new(format_args!("there is not enough memory for an image of {megabytes} MiB"))
    })
}

/// The format of the file that a BMP file holds in place of texels.
pub(super) fn embedded_format(bytes: &[u8]) -> ImageFormat {
    if bytes.starts_with(b"\x89PNG") { ImageFormat::Png } else { ImageFormat::Jpeg }
}

pub(super) fn format_of(bytes: &[u8]) -> Result<ImageFormat> {
    match image::guess_format(bytes) {
        Ok(format) if format.reading_enabled() => Ok(format),
        _ if tiff::is_big(bytes) => Ok(ImageFormat::Tiff),
        _ if radiance::recognizes(bytes) => Ok(ImageFormat::Hdr),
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

pub(super) fn decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(MAX_TEXELS * 32);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(unreadable(format))?;
    let (width, height) = decoder.dimensions();
    check_size(width, height, 1)?;
    if format != ImageFormat::WebP {
        check_plausible(width, height, bytes)?;
    }
    Ok(decoder)
}

fn picture(bytes: &[u8], format: ImageFormat, opening: Opening) -> Result<Picture<'_>> {
    let Opening { ignores_metadata, .. } = opening;
    let picture = match format {
        ImageFormat::Tiff => return Tiff::open(bytes)?.decode(ignores_metadata),
        ImageFormat::Hdr => return Radiance::open(bytes)?.decode(ignores_metadata),
        ImageFormat::Png => {
            let (png, profile) = Png::open(bytes)?;
            let picture = match png {
                Some(png) => png_picture(png, opening)?,
                None => decode(bytes, format, opening)?,
            };
            Picture { profile, ..picture }
        }
        ImageFormat::Bmp => {
            let bmp = Bmp::open(bytes)?;
            if let Some(file) = bmp.embedded() {
                return picture(file, embedded_format(file), opening);
            }
            Picture {
                profile: bmp.icc_profile().and_then(Profile::from_icc),
                ..Picture::decoded(bmp.decode()?)
            }
        }
        ImageFormat::OpenExr => {
            let exr = Exr::open(bytes)?;
            // OpenEXR's colour is premultiplied by definition.
            Picture { premultiplied: true, profile: exr.profile(), ..Picture::decoded(exr.decode()?) }
        }
        ImageFormat::Tga => {
            let library = |bytes: &[u8]| {
                DynamicImage::from_decoder(decoder(bytes, format)?).map_err(unreadable(format))
            };
            Picture::decoded(tga::decode(bytes, library)?)
        }
        _ => decode(bytes, format, opening)?,
    };
    Ok(Picture { profile: picture.profile.filter(|_| !ignores_metadata), ..picture })
}

/// Decodes a file with the `image` crate.
fn decode(bytes: &[u8], format: ImageFormat, opening: Opening) -> Result<Picture<'static>> {
    let mut decoder = decoder(bytes, format)?;
    let icc_profile = decoder.icc_profile().ok().flatten().filter(|_| !opening.ignores_metadata);
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut cmyk = None;
    if format == ImageFormat::Jpeg {
        jpeg::check_is_whole(bytes)?;
        cmyk = jpeg::decode_cmyk(bytes, icc_profile.as_deref())?;
    }
    let image = match cmyk {
        Some(image) => image.into(),
        None => DynamicImage::from_decoder(decoder).map_err(unreadable(format))?,
    };
    let profile = icc_profile.as_deref().and_then(Profile::from_icc);
    Ok(Picture { profile, ..Picture::decoded(upright(image, orientation, opening.ignores_metadata)) })
}

fn png_picture<'a>(png: Png<'a>, opening: Opening) -> Result<Picture<'a>> {
    let [width, height] = png.size;
    let picture = Picture {
        size: png.size,
        file: None,
        premultiplied: false,
        content: Content::Color,
        layout: png.layout,
        profile: None,
        integer_range: None,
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
                image.apply_orientation(Orientation::FlipVertical);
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

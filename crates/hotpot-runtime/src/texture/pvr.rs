//! The PVR container, versions 3 and 2.

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{Container, Content, Desc, Layout, Shape, Texture, header_at, note, span};
use crate::{ColorSpace, Error, Family, PixelFormat};

/// The first bytes of a version 3 file, and the owner of the standard metadata.
pub const MAGIC: [u8; 4] = *b"PVR\x03";
/// The owner of the metadata that holds the [`note`].
pub const NOTE_OWNER: [u8; 4] = *b"HPOT";
/// The metadata key for a byte for each axis, which is non-zero if the axis is reversed.
pub const ORIENTATION_KEY: u32 = 3;
/// The metadata key for six letters that give the order of a cube's faces.
const FACE_ORDER_KEY: u32 = 2;
/// The bit of `flags` for premultiplied alpha.
pub const PREMULTIPLIED: u32 = 2;
/// The channel type of signed floats.
pub const SIGNED_FLOAT: u32 = 12;
/// The channel type of unsigned floats.
pub const UNSIGNED_FLOAT: u32 = 13;

/// The version 3 header.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are those of the specification")]
pub struct Header {
    pub magic: [u8; 4],
    pub flags: U32,
    pub pixel_format: U64,
    pub color_space: U32,
    pub channel_type: U32,
    pub height: U32,
    pub width: U32,
    pub depth: U32,
    pub surfaces: U32,
    pub faces: U32,
    pub levels: U32,
    pub metadata_size: U32,
}

/// What precedes each item of metadata.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are those of the specification")]
pub struct Metadata {
    pub owner: [u8; 4],
    pub key: U32,
    pub size: U32,
}

#[derive(FromBytes, KnownLayout, Immutable)]
#[repr(C)]
struct HeaderVersion2 {
    size: U32,
    height: U32,
    width: U32,
    further_levels: U32,
    flags: U32,
    _data_size_and_bit_count: [U32; 2],
    masks: [U32; 4],
    tag: [u8; 4],
    surfaces: U32,
}

pub(super) fn read(bytes: &[u8]) -> Result<Texture<'_>, Error> {
    let header: &Header = header_at(bytes, 0)?;
    // DXT2 and DXT4 are premultiplied DXT3 and DXT5, whose codes follow theirs.
    let is_dxt2_or_4 = matches!(header.pixel_format.get(), 8 | 10);
    let code = header.pixel_format.get() + u64::from(is_dxt2_or_4);
    // Channel types run unsigned normalised, signed normalised, unsigned, signed for each width; then floats.
    let channel_type = header.channel_type.get();
    let family = match channel_type {
        SIGNED_FLOAT.. => Family::Float,
        kind if kind % 2 == 1 => Family::Snorm,
        _ => Family::Unorm,
    };
    let candidates = || PixelFormat::ALL.iter().copied().filter(|format| format.info().pvr == Some(code));
    let format = candidates()
        .find(|format| format.info().family == family)
        .or_else(|| candidates().next().filter(|_| code >> 32 == 0))
        .ok_or(Error::UnknownFormat { field: "PVR pixel format", code })?;
    let format = match format {
        PixelFormat::Bc1 => PixelFormat::Bc1a,
        PixelFormat::Bc6h if channel_type == SIGNED_FLOAT || family == Family::Snorm => {
            PixelFormat::Bc6hSigned
        }
        _ => format,
    };
    let space = if header.color_space == 1 { ColorSpace::Srgb } else { ColorSpace::Linear };
    let mut desc = Desc {
        shape: Shape::of_faces(header.faces.get(), header.surfaces > 1, header.depth > 1)?,
        depth: header.depth.get().max(1),
        layers: header.surfaces.get().max(1),
        levels: header.levels.get().max(1),
        premultiplied: is_dxt2_or_4 || header.flags.get() & PREMULTIPLIED != 0,
        ..Desc::new(format, space, header.width.get(), header.height.get())
    };
    let (start, length) = (size_of::<Header>() as u64, header.metadata_size.get().into());
    let mut items = span(bytes, start, length)?;
    while let Ok((item, rest)) = Metadata::ref_from_prefix(items)
        && let Some((value, rest)) = rest.split_at_checked(item.size.get() as usize)
    {
        match (item.owner, item.key.get(), value) {
            (MAGIC, ORIENTATION_KEY, [_, y, ..]) => desc.bottom_up = *y != 0,
            (MAGIC, FACE_ORDER_KEY, order) if desc.shape.faces() == 6 && !order.starts_with(b"XxYyZz") => {
                return Err(Error::Unsupported("a cube map whose faces are not in the order XxYyZz"));
            }
            (NOTE_OWNER, _, _) => note::apply(value, &mut desc),
            _ => {}
        }
        items = rest;
    }
    Ok(Texture {
        desc,
        container: Container::Pvr,
        bytes,
        layout: Layout::ByLevel(start + length),
        supercompression: None,
    })
}

pub(super) fn is_version_2(bytes: &[u8]) -> bool {
    header_at::<HeaderVersion2>(bytes, 0).is_ok_and(|header| header.size == 52 && &header.tag == b"PVR!")
}

pub(super) fn read_version_2(bytes: &[u8]) -> Result<Texture<'_>, Error> {
    const TWIDDLED: u32 = 0x200;
    const NORMAL_MAP: u32 = 0x400;
    const CUBE: u32 = 0x1000;
    const VOLUME: u32 = 0x4000;
    const HAS_ALPHA: u32 = 0x8000;
    const FLIPPED: u32 = 0x1_0000;
    let header: &HeaderVersion2 = header_at(bytes, 0)?;
    let flags = header.flags.get();
    let format = match flags & 0xFF {
        0x0C | 0x18 => PixelFormat::Pvrtc2,
        0x0D | 0x19 => PixelFormat::Pvrtc4,
        0x10 => PixelFormat::Rgba4444,
        0x11 => PixelFormat::Rgba5551,
        0x12 => PixelFormat::Rgba8,
        0x13 => PixelFormat::Rgb565,
        0x15 => PixelFormat::Rgb8,
        0x16 => PixelFormat::L8,
        0x17 => PixelFormat::La8,
        0x1A => PixelFormat::Bgra8,
        0x1B => PixelFormat::A8,
        0x20 => PixelFormat::Bc1a,
        0x21 | 0x22 => PixelFormat::Bc2,
        0x23 | 0x24 => PixelFormat::Bc3,
        0x36 => PixelFormat::Etc1,
        code => return Err(Error::UnknownFormat { field: "PVR 2 pixel type", code: code.into() }),
    };
    if flags & VOLUME != 0 || (flags & TWIDDLED != 0 && !format.is_compressed()) {
        return Err(Error::Unsupported("a 3D or twiddled PVR 2 file"));
    }
    let format = if flags & HAS_ALPHA == 0 && header.masks[3] == 0 { format.opaque() } else { format };
    let cube = flags & CUBE != 0;
    let layers = (header.surfaces.get() / if cube { 6 } else { 1 }).max(1);
    let mut desc = Desc {
        shape: Shape::of(cube, layers > 1, false)?,
        layers,
        levels: header.further_levels.get().saturating_add(1),
        premultiplied: matches!(flags & 0xFF, 0x21 | 0x23),
        bottom_up: flags & FLIPPED != 0,
        ..Desc::new(format, ColorSpace::Linear, header.width.get(), header.height.get())
    };
    if flags & NORMAL_MAP != 0 {
        desc.content = Content::Data;
    }
    let layout = Layout::ByImage(size_of::<HeaderVersion2>() as u64);
    Ok(Texture { desc, container: Container::Pvr2, bytes, layout, supercompression: None })
}

//! The KTX 2 container.

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{
    Container, Content, Layout, Supercompression, Swizzle, Texture, find_format, header_at, ktx, span,
};
use crate::{ColorSpace, Error, Family, PixelFormat};

/// The first bytes of the file.
pub const MAGIC: [u8; 12] = *b"\xABKTX 20\xBB\r\n\x1A\n";

/// The header, with the index of the file's sections.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are those of the specification")]
pub struct Header {
    pub magic: [u8; 12],
    pub vk_format: U32,
    pub type_size: U32,
    pub extent: ktx::Extent,
    pub supercompression: U32,
    pub descriptor_offset: U32,
    pub descriptor_length: U32,
    pub key_value_offset: U32,
    pub key_value_length: U32,
    pub global_data_offset: U64,
    pub global_data_length: U64,
}

/// Where one level lies. The entries follow the header, level 0 first.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are those of the specification")]
pub struct LevelEntry {
    pub offset: U64,
    pub length: U64,
    pub uncompressed_length: U64,
}

/// The start of the data format descriptor.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are those of the specification")]
pub struct Descriptor {
    pub total_size: U32,
    pub block_header: [U32; 2],
    pub color_model: u8,
    pub color_primaries: u8,
    pub transfer_function: u8,
    pub flags: u8,
    pub texel_block_dimensions: [u8; 4],
    pub bytes_planes: [u8; 8],
}

/// The ids by which a descriptor's samples say what a Basis texture holds.
#[allow(missing_docs, reason = "the names are those of the specification")]
pub mod channel {
    pub const RGB: u8 = 0;
    pub const ETC1S_GGG: u8 = 4;
    pub const ETC1S_AAA: u8 = 15;
    pub const UASTC_RGBA: u8 = 3;
    pub const UASTC_RRRG: u8 = 5;
    pub const UASTC_RG: u8 = 6;
}

impl Descriptor {
    /// The bit of `flags` for premultiplied alpha.
    pub const PREMULTIPLIED: u8 = 1;
    const MODEL_ETC1S: u8 = 163;
    const MODEL_UASTC: u8 = 166;
    const TRANSFER_LINEAR: u8 = 1;
    const TRANSFER_SRGB: u8 = 2;
}

/// Whether a Basis texture leaves alpha unused, and where its channels are.
fn basis_channels(format: PixelFormat, descriptor: &[u8]) -> (bool, Swizzle) {
    let samples = descriptor.get(size_of::<Descriptor>()..).unwrap_or_default().as_chunks::<16>().0;
    let id = |sample: usize| samples.get(sample).map(|sample| sample[3] & 15);
    match (format, id(0), id(1)) {
        (PixelFormat::Etc1s, _, Some(channel::ETC1S_GGG))
        | (PixelFormat::Uastc, Some(channel::UASTC_RRRG), _) => (false, Swizzle::GREEN_IN_ALPHA),
        (PixelFormat::Etc1s, _, Some(channel::ETC1S_AAA))
        | (PixelFormat::Uastc, Some(channel::UASTC_RGBA), _) => (false, Swizzle::NONE),
        (PixelFormat::Uastc, Some(channel::UASTC_RG), _) => (true, Swizzle::TWO_CHANNELS),
        _ => (true, Swizzle::NONE),
    }
}

pub(super) fn read(bytes: &[u8]) -> Result<Texture<'_>, Error> {
    let header: &Header = header_at(bytes, 0)?;
    let descriptor_offset = header.descriptor_offset.get().into();
    let descriptor: &Descriptor = header_at(bytes, descriptor_offset)?;
    let described_space = if descriptor.transfer_function == Descriptor::TRANSFER_SRGB {
        ColorSpace::Srgb
    } else {
        ColorSpace::Linear
    };
    let (format, space) = match (header.vk_format.get(), descriptor.color_model) {
        (0, Descriptor::MODEL_ETC1S) => (PixelFormat::Etc1s, described_space),
        (0, Descriptor::MODEL_UASTC) => (PixelFormat::Uastc, described_space),
        (0, model) => return Err(Error::UnknownFormat { field: "colour model", code: model.into() }),
        (code, _) => find_format(code, |info| info.vulkan)
            .ok_or(Error::UnknownFormat { field: "VkFormat", code: code.into() })?,
    };
    let supercompression = match header.supercompression.get() {
        0 => None,
        1 => Some(Supercompression::BasisLz),
        2 => Some(Supercompression::Zstd),
        3 => Some(Supercompression::Zlib),
        _ => return Err(Error::Unsupported("this KTX2 supercompression scheme")),
    };
    if (supercompression == Some(Supercompression::BasisLz)) != (format == PixelFormat::Etc1s) {
        return Err(Error::Damaged("ETC1S and BasisLZ are not used together"));
    }
    let mut desc = header.extent.describe(format, space)?;
    desc.premultiplied = descriptor.flags & Descriptor::PREMULTIPLIED != 0;
    // The descriptor gives the curve even where the format has no sRGB form.
    desc.content = match descriptor.transfer_function {
        _ if space == ColorSpace::Srgb || format.info().family == Family::Float => desc.content,
        Descriptor::TRANSFER_SRGB => Content::Color,
        Descriptor::TRANSFER_LINEAR => Content::Data,
        _ => desc.content,
    };
    if format.is_basis() {
        let whole = span(bytes, descriptor_offset, header.descriptor_length.get().into())?;
        (desc.opaque, desc.swizzle) = basis_channels(format, whole);
    }
    let key_values = span(bytes, header.key_value_offset.get().into(), header.key_value_length.get().into())?;
    ktx::apply_key_values(key_values, u32::from_le_bytes, &mut desc);

    let index =
        span(bytes, size_of::<Header>() as u64, u64::from(desc.levels) * size_of::<LevelEntry>() as u64)?;
    let index =
        <[LevelEntry]>::ref_from_bytes(index).map_err(|_| Error::Damaged("the level index is malformed"))?;
    for (level, entry) in (0..).zip(index) {
        let length = match supercompression {
            None => entry.length,
            Some(Supercompression::BasisLz) => continue,
            Some(_) => entry.uncompressed_length,
        };
        if length != desc.level_bytes(level) {
            return Err(Error::Damaged("a level's length does not match its size and format"));
        }
    }
    Ok(Texture { desc, container: Container::Ktx2, bytes, layout: Layout::Indexed(index), supercompression })
}

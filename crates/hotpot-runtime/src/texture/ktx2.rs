//! The KTX 2 container.

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{Container, Desc, Layout, Shape, Supercompression, Texture, find_format, header_at, ktx, span};
use crate::{ColorSpace, Error, PixelFormat};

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
    pub width: U32,
    pub height: U32,
    pub depth: U32,
    pub layers: U32,
    pub faces: U32,
    pub levels: U32,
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
}

impl Descriptor {
    /// The bit of `flags` for premultiplied alpha.
    pub const PREMULTIPLIED: u8 = 1;
    const MODEL_ETC1S: u8 = 163;
    const MODEL_UASTC: u8 = 166;
    const TRANSFER_SRGB: u8 = 2;
}

pub(super) fn read(bytes: &[u8]) -> Result<Texture<'_>, Error> {
    let header: &Header = header_at(bytes, 0)?;
    let descriptor: &Descriptor = header_at(bytes, header.descriptor_offset.get().into())?;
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
    let mut desc = Desc {
        shape: Shape::of_faces(header.faces.get(), header.layers > 0, header.depth > 0)?,
        depth: header.depth.get().max(1),
        layers: header.layers.get().max(1),
        levels: header.levels.get().max(1),
        premultiplied: descriptor.flags & Descriptor::PREMULTIPLIED != 0,
        ..Desc::new(format, space, header.width.get(), header.height.get().max(1)).trusting_color_space()
    };
    desc.validate()?;
    let key_values = span(bytes, header.key_value_offset.get().into(), header.key_value_length.get().into())?;
    ktx::apply_key_values(key_values, &mut desc);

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

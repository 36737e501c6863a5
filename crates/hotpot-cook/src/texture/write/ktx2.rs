//! KTX 2 headers.

use std::num::NonZeroU8;

use hotpot_runtime::texture::ktx::WRITER_KEY;
use hotpot_runtime::texture::ktx2::{Header, LevelEntry, MAGIC, channel};
use hotpot_runtime::texture::{Desc, Supercompression};
use hotpot_runtime::{ColorSpace, PixelFormat};
use ktx2::dfd::{Basic, Block, ChannelTypeQualifiers, DataFormatFlags, SampleInformation};
use ktx2::{ColorModel, ColorPrimaries, TransferFunction};
use zerocopy::IntoBytes;

use super::ktx::{directions, key_values};
use crate::texture::resample::gcd;
use crate::{Error, Result};

/// Supercompressed levels, the largest first.
pub(super) struct Packed<'a> {
    pub scheme: Supercompression,
    pub global_data: &'a [u8],
    pub levels: &'a [Vec<u8>],
}

pub(super) fn supercompressed(desc: &Desc, packed: &Packed<'_>) -> Result<Vec<u8>> {
    let (mut file, _) = header(desc, Some(packed))?;
    packed.levels.iter().rev().for_each(|level| file.extend(level));
    Ok(file)
}

/// Everything before the levels, and where they go: smallest first, as a stream would want them.
pub(super) fn header(desc: &Desc, packed: Option<&Packed<'_>>) -> Result<(Vec<u8>, Vec<LevelEntry>)> {
    let vk_format = desc.color_space.pick(desc.format.info().vulkan).unwrap_or(0);
    let (mut basic, type_size) = match ktx2::Format::new(vk_format) {
        Some(format) => Basic::from_format(format)
            .map_err(|error| Error::new(format_args!("{}: {error}", desc.format)))?,
        None => (basis_descriptor(desc), 1),
    };
    basic.flags.set(DataFormatFlags::ALPHA_PREMULTIPLIED, desc.premultiplied);
    if packed.is_some() {
        // Revision 4 of the specification has writers keep these, but readers take 0. Earlier revisions,
        // and their validators, allow nothing else.
        basic.bytes_planes = [0; 8];
    }
    let block = Block::Basic(basic).to_vec();
    let descriptor = [&(block.len() as u32 + 4).to_le_bytes(), block.as_slice()].concat();
    let key_values = key_values(desc, directions(desc), WRITER_KEY);

    let descriptor_offset = size_of::<Header>() + desc.levels as usize * size_of::<LevelEntry>();
    let key_value_offset = descriptor_offset + descriptor.len();
    let global_data = packed.map_or(&[][..], |packed| packed.global_data);
    let global_data_offset =
        (key_value_offset + key_values.len()).next_multiple_of(if global_data.is_empty() { 1 } else { 8 });

    let block_bytes = desc.format.info().block_bytes as usize;
    let alignment = if packed.is_some() { 1 } else { block_bytes * 4 / gcd(block_bytes, 4) };
    let mut end = (global_data_offset + global_data.len()) as u64;
    let entry = |level: u32| {
        let bytes = desc.level_bytes(level);
        let (length, uncompressed_length) = match packed {
            None => (bytes, bytes),
            Some(packed) => (
                packed.levels[level as usize].len() as u64,
                if packed.scheme == Supercompression::BasisLz { 0 } else { bytes },
            ),
        };
        let offset = end.next_multiple_of(alignment as u64);
        end = offset + length;
        LevelEntry {
            offset: offset.into(),
            length: length.into(),
            uncompressed_length: uncompressed_length.into(),
        }
    };
    let mut index: Vec<_> = (0..desc.levels).rev().map(entry).collect();
    index.reverse();

    let header = Header {
        magic: MAGIC,
        vk_format: vk_format.into(),
        type_size: type_size.into(),
        extent: desc.into(),
        supercompression: packed.map_or(0, |packed| packed.scheme as u32).into(),
        descriptor_offset: (descriptor_offset as u32).into(),
        descriptor_length: (descriptor.len() as u32).into(),
        key_value_offset: (key_value_offset as u32).into(),
        key_value_length: (key_values.len() as u32).into(),
        global_data_offset: if global_data.is_empty() { 0 } else { global_data_offset as u64 }.into(),
        global_data_length: (global_data.len() as u64).into(),
    };
    let mut bytes = [header.as_bytes(), index.as_bytes(), &descriptor, &key_values].concat();
    bytes.resize(global_data_offset, 0);
    bytes.extend(global_data);
    Ok((bytes, index))
}

/// Basis formats have no `VkFormat`, so their descriptor is all that names them.
fn basis_descriptor(desc: &Desc) -> Basic {
    use channel::{ETC1S_AAA, RGB, UASTC_RGBA};
    let (model, channels): (_, &[u8]) = match (desc.format, desc.opaque) {
        (PixelFormat::Etc1s, true) => (ColorModel::ETC1S, &[RGB]),
        (PixelFormat::Etc1s, false) => (ColorModel::ETC1S, &[RGB, ETC1S_AAA]),
        (_, true) => (ColorModel::UASTC, &[RGB]),
        (_, false) => (ColorModel::UASTC, &[UASTC_RGBA]),
    };
    let count = |value: u32| NonZeroU8::new(value as u8).unwrap_or(NonZeroU8::MIN);
    let bytes = desc.format.info().block_bytes;
    let sample = |(&channel_type, position): (&u8, u32)| SampleInformation {
        bit_offset: (position * bytes * 8) as u16,
        bit_length: count(bytes * 8),
        channel_type,
        channel_type_qualifiers: ChannelTypeQualifiers::empty(),
        sample_positions: [0; 4],
        lower: 0,
        upper: u32::MAX,
    };
    let is_srgb = desc.color_space == ColorSpace::Srgb;
    Basic {
        color_model: Some(model),
        // glTF wants no primaries on what is not colour.
        color_primaries: is_srgb.then_some(ColorPrimaries::BT709),
        transfer_function: Some(if is_srgb { TransferFunction::SRGB } else { TransferFunction::Linear }),
        flags: DataFormatFlags::empty(),
        texel_block_dimensions: [4, 4, 1, 1].map(count),
        bytes_planes: [bytes as u8, 0, 0, 0, 0, 0, 0, 0],
        sample_information: channels.iter().zip(0..).map(sample).collect(),
    }
}

//! DDS headers.

use hotpot_runtime::PixelFormat;
use hotpot_runtime::texture::dds::{Dx10Header, Header, LEGACY, Legacy, MAGIC, bits};
use hotpot_runtime::texture::note::Note;
use hotpot_runtime::texture::{Desc, Shape};
use zerocopy::{FromZeros, IntoBytes};

/// The headers; without the DX10 one if `legacy`, or if DXGI lacks the format.
///
/// raylib reads 4/3 of the linear size for a mip chain, which the last levels' whole blocks exceed. So
/// `is_for_raylib` states 3/4 of the chain in its place.
pub(super) fn header(desc: &Desc, legacy: bool, is_for_raylib: bool) -> Vec<u8> {
    let only_if = |holds: bool, bits: u32| if holds { bits } else { 0 };
    let (format, has_mips) = (desc.format, desc.levels > 1);
    let (is_cube, is_volume) = (desc.shape.faces() == 6, desc.shape == Shape::D3);
    let (size_flag, size) = match format.is_compressed() {
        true if is_for_raylib && has_mips => (bits::LINEAR_SIZE, desc.total_bytes() / 4 * 3),
        true => (bits::LINEAR_SIZE, format.image_bytes(desc.width, desc.height)),
        false => (bits::PITCH, format.row_bytes(desc.width)),
    };
    let complex = only_if(has_mips || is_cube || is_volume, bits::CAPS_COMPLEX);
    let mut header = Header {
        magic: MAGIC,
        size: 124.into(),
        flags: (bits::REQUIRED
            | size_flag
            | only_if(has_mips, bits::MIP_COUNT)
            | only_if(is_volume, bits::DEPTH))
        .into(),
        height: desc.height.into(),
        width: desc.width.into(),
        pitch_or_linear_size: (size as u32).into(),
        depth: only_if(is_volume, desc.depth).into(),
        mip_count: desc.levels.into(),
        format_size: 32.into(),
        format_flags: bits::FOUR_CC.into(),
        caps: (bits::CAPS_TEXTURE | complex | only_if(has_mips, bits::CAPS_MIPMAP)).into(),
        caps2: (only_if(is_cube, bits::CAPS2_CUBE | bits::CAPS2_ALL_FACES)
            | only_if(is_volume, bits::CAPS2_VOLUME))
        .into(),
        ..Header::new_zeroed()
    };
    let note = Note(desc).to_string();
    header.reserved[..note.len()].copy_from_slice(note.as_bytes());

    if let Some(code) = desc.color_space.pick(format.info().dxgi).filter(|_| !legacy) {
        header.four_cc = *b"DX10";
        let alpha_mode = match format {
            PixelFormat::Bc1 => bits::ALPHA_MODE_OPAQUE,
            _ => only_if(desc.premultiplied, bits::ALPHA_MODE_PREMULTIPLIED),
        };
        let dx10 = Dx10Header {
            dxgi_format: code.into(),
            dimension: if is_volume { bits::DIMENSION_3D } else { bits::DIMENSION_2D }.into(),
            misc_flags: only_if(is_cube, bits::MISC_CUBE).into(),
            array_size: desc.layers.into(),
            alpha_mode: alpha_mode.into(),
        };
        return [header.as_bytes(), dx10.as_bytes()].concat();
    }
    match LEGACY
        .iter()
        .find(|row| row.0 == format)
        .expect("the recipe checked that the container holds the format")
        .1
    {
        // DXT2 and DXT4 would say premultiplied, but few loaders take them.
        Legacy::FourCc(code) => {
            header.four_cc = code;
            header.format_flags |= only_if(format == PixelFormat::Bc1a, bits::ALPHA_PIXELS);
        }
        Legacy::Masks(kind, masks) => {
            header.format_flags.set(kind | only_if(masks[3] != 0 && kind != bits::ALPHA, bits::ALPHA_PIXELS));
            header.bit_count.set(format.info().block_bytes * 8);
            header.masks = masks.map(Into::into);
        }
    }
    header.as_bytes().to_vec()
}

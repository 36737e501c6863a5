//! The DDS container.

use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{Container, Content, Desc, Layout, Shape, Swizzle, Texture, find_format, header_at, note};
use crate::{ColorSpace, Error, PixelFormat};

/// The first bytes of the file.
pub const MAGIC: [u8; 4] = *b"DDS ";

/// `DDS_HEADER`, with the magic number before it.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are those of the specification")]
pub struct Header {
    pub magic: [u8; 4],
    pub size: U32,
    pub flags: U32,
    pub height: U32,
    pub width: U32,
    pub pitch_or_linear_size: U32,
    pub depth: U32,
    pub mip_count: U32,
    /// Reserved for the writer; holds the [`note`].
    pub reserved: [u8; 44],
    pub format_size: U32,
    pub format_flags: U32,
    pub four_cc: [u8; 4],
    pub bit_count: U32,
    pub masks: [U32; 4],
    pub caps: U32,
    pub caps2: U32,
    pub unused: [U32; 3],
}

/// `DDS_HEADER_DXT10`.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are those of the specification")]
pub struct Dx10Header {
    pub dxgi_format: U32,
    pub dimension: U32,
    pub misc_flags: U32,
    pub array_size: U32,
    pub alpha_mode: U32,
}

/// The values of the headers' flag and enumeration fields.
#[allow(missing_docs, reason = "the names are those of the specification")]
pub mod bits {
    pub const REQUIRED: u32 = 0x1007;
    pub const PITCH: u32 = 0x8;
    pub const MIP_COUNT: u32 = 0x2_0000;
    pub const LINEAR_SIZE: u32 = 0x8_0000;
    pub const DEPTH: u32 = 0x80_0000;

    pub const ALPHA_PIXELS: u32 = 0x1;
    pub const ALPHA: u32 = 0x2;
    pub const FOUR_CC: u32 = 0x4;
    pub const RGB: u32 = 0x40;
    pub const LUMINANCE: u32 = 0x2_0000;

    pub const CAPS_COMPLEX: u32 = 0x8;
    pub const CAPS_TEXTURE: u32 = 0x1000;
    pub const CAPS_MIPMAP: u32 = 0x40_0000;
    pub const CAPS2_CUBE: u32 = 0x200;
    pub const CAPS2_ALL_FACES: u32 = 0xFC00;
    pub const CAPS2_VOLUME: u32 = 0x20_0000;

    pub const DIMENSION_2D: u32 = 3;
    pub const DIMENSION_3D: u32 = 4;
    pub const MISC_CUBE: u32 = 0x4;
    pub const ALPHA_MODE_PREMULTIPLIED: u32 = 2;
    pub const ALPHA_MODE_OPAQUE: u32 = 3;
}

/// How the Direct3D 9 header names a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Legacy {
    /// By four characters, or a `D3DFORMAT` number.
    FourCc([u8; 4]),
    /// By one of `RGB`, `LUMINANCE` and `ALPHA`, and the masks of red, green, blue and alpha.
    Masks(u32, [u32; 4]),
}

/// Direct3D 9 names. A reader takes the first row that matches a name, a writer the first for a format.
pub const LEGACY: &[(PixelFormat, Legacy)] = {
    use Legacy::{FourCc, Masks};
    use PixelFormat::*;
    use bits::{ALPHA, LUMINANCE, RGB};
    &[
        (Bc1a, FourCc(*b"DXT1")),
        (Bc1, FourCc(*b"DXT1")),
        (Bc2, FourCc(*b"DXT3")),
        (Bc2, FourCc(*b"DXT2")),
        (Bc3, FourCc(*b"DXT5")),
        (Bc3, FourCc(*b"DXT4")),
        (Bc3, FourCc(*b"RXGB")),
        (Bc4, FourCc(*b"ATI1")),
        (Bc4, FourCc(*b"BC4U")),
        (Bc4Signed, FourCc(*b"BC4S")),
        (Bc5, FourCc(*b"ATI2")),
        (Bc5, FourCc(*b"BC5U")),
        (Bc5Signed, FourCc(*b"BC5S")),
        (Rgba16, FourCc([36, 0, 0, 0])),
        (Rgba16Signed, FourCc([110, 0, 0, 0])),
        (R16f, FourCc([111, 0, 0, 0])),
        (Rg16f, FourCc([112, 0, 0, 0])),
        (Rgba16f, FourCc([113, 0, 0, 0])),
        (R32f, FourCc([114, 0, 0, 0])),
        (Rg32f, FourCc([115, 0, 0, 0])),
        (Rgba32f, FourCc([116, 0, 0, 0])),
        (Rgba8, Masks(RGB, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000])),
        (Bgra8, Masks(RGB, [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000])),
        (Bgrx8, Masks(RGB, [0xFF_0000, 0xFF00, 0xFF, 0])),
        (Bgr8, Masks(RGB, [0xFF_0000, 0xFF00, 0xFF, 0])),
        (Rgb8, Masks(RGB, [0xFF, 0xFF00, 0xFF_0000, 0])),
        (Rgb565, Masks(RGB, [0xF800, 0x7E0, 0x1F, 0])),
        (Argb4444, Masks(RGB, [0xF00, 0xF0, 0xF, 0xF000])),
        (Argb1555, Masks(RGB, [0x7C00, 0x3E0, 0x1F, 0x8000])),
        (Rgba8, Masks(RGB, [0xFF, 0xFF00, 0xFF_0000, 0])),
        (Argb4444, Masks(RGB, [0xF00, 0xF0, 0xF, 0])),
        (Argb1555, Masks(RGB, [0x7C00, 0x3E0, 0x1F, 0])),
        // D3DX wrote this format's red and blue masks the wrong way round, and every tool follows it.
        (Rgb10a2, Masks(RGB, [0x3FF0_0000, 0xF_FC00, 0x3FF, 0xC000_0000])),
        (Rg16, Masks(RGB, [0xFFFF, 0xFFFF_0000, 0, 0])),
        (Rg8, Masks(RGB, [0xFF, 0xFF00, 0, 0])),
        (L8, Masks(LUMINANCE, [0xFF, 0, 0, 0])),
        (R8, Masks(LUMINANCE, [0xFF, 0, 0, 0])),
        (R8, Masks(RGB, [0xFF, 0, 0, 0])),
        (La8, Masks(LUMINANCE, [0xFF, 0, 0, 0xFF00])),
        (R16, Masks(LUMINANCE, [0xFFFF, 0, 0, 0])),
        (A8, Masks(ALPHA, [0, 0, 0, 0xFF])),
    ]
};

/// Each `TYPELESS` code of DXGI that has an obvious reading, and the code of that.
const TYPELESS: [(u32, u32); 10] =
    [(27, 28), (70, 71), (73, 74), (76, 77), (79, 80), (82, 83), (90, 87), (92, 88), (94, 95), (97, 98)];

/// Writers often get the flags and the pitch wrong, so sizes come from the format alone.
pub(super) fn read(bytes: &[u8]) -> Result<Texture<'_>, Error> {
    let header: &Header = header_at(bytes, 0)?;
    let mut start = size_of::<Header>() as u64;
    let (mut desc, container) = if &header.four_cc == b"DX10" {
        let dx10 = header_at(bytes, start)?;
        start += size_of::<Dx10Header>() as u64;
        (describe_dx10(header, dx10)?, Container::Dds)
    } else {
        (describe_legacy(header)?, Container::DdsLegacy)
    };
    if desc.shape == Shape::D3 {
        desc.depth = header.depth.get().max(1);
    }
    desc.levels = header.mip_count.get().max(1);
    note::apply(&header.reserved, &mut desc);
    Ok(Texture { desc, container, bytes, layout: Layout::ByImage(start), supercompression: None })
}

fn describe_dx10(header: &Header, dx10: &Dx10Header) -> Result<Desc, Error> {
    let code = dx10.dxgi_format.get();
    let typed = TYPELESS.iter().find(|pair| pair.0 == code).map_or(code, |pair| pair.1);
    let (format, space) = find_format(typed, |info| info.dxgi)
        .ok_or(Error::UnknownFormat { field: "DXGI_FORMAT", code: code.into() })?;
    let alpha_mode = dx10.alpha_mode.get() & 7;
    let has_holes = format == PixelFormat::Bc1 && alpha_mode != bits::ALPHA_MODE_OPAQUE;
    let format = if has_holes { PixelFormat::Bc1a } else { format };
    let mut desc = Desc::new(format, space, header.width.get(), header.height.get().max(1));
    // Where the writer could have said sRGB, linear was meant.
    if typed == code && space == ColorSpace::Linear && format.info().dxgi[1] != 0 {
        desc.content = Content::Data;
    }
    desc.layers = dx10.array_size.get().max(1);
    desc.premultiplied = alpha_mode == bits::ALPHA_MODE_PREMULTIPLIED;
    let cube = dx10.misc_flags.get() & bits::MISC_CUBE != 0 || header.caps2.get() & bits::CAPS2_CUBE != 0;
    desc.shape = Shape::of(cube, desc.layers > 1, dx10.dimension == bits::DIMENSION_3D)?;
    Ok(desc)
}

fn describe_legacy(header: &Header) -> Result<Desc, Error> {
    let (format, name) = legacy_row(header)?;
    let mut desc = Desc::new(format, ColorSpace::Linear, header.width.get(), header.height.get());
    match name {
        Legacy::FourCc([b'D', b'X', b'T', b'2' | b'4']) => desc.premultiplied = true,
        // This is a packing of normal maps.
        Legacy::FourCc([b'R', b'X', b'G', b'B']) => {
            (desc.swizzle, desc.content) = (Swizzle::RED_IN_ALPHA, Content::Data)
        }
        Legacy::Masks(_, [.., 0]) if format.has_alpha() => desc.swizzle = Swizzle::NO_ALPHA,
        _ => {}
    }
    let caps2 = header.caps2.get();
    let cube = caps2 & bits::CAPS2_CUBE != 0;
    if cube && caps2 & bits::CAPS2_ALL_FACES != bits::CAPS2_ALL_FACES {
        return Err(Error::Unsupported("a cube map with missing faces"));
    }
    let has_depth = header.flags.get() & bits::DEPTH != 0 && header.depth > 1 && !cube;
    desc.shape = Shape::of(cube, false, has_depth || caps2 & bits::CAPS2_VOLUME != 0)?;
    Ok(desc)
}

fn legacy_row(header: &Header) -> Result<(PixelFormat, Legacy), Error> {
    let flags = header.format_flags.get();
    let is_luminance = flags & bits::LUMINANCE != 0;
    let mut masks = header.masks.map(U32::get);
    // Grey with alpha is known by the room that grey leaves: the format's own table gives it no alpha flag.
    let leaves_room = is_luminance && header.bit_count == 16 && masks[0] == 0xFF;
    if flags & (bits::ALPHA_PIXELS | bits::ALPHA) == 0 && !leaves_room {
        masks[3] = 0;
    }
    if is_luminance {
        // Pillow writes masks here that lie outside the texel, so the size has to say what they are.
        let texel = if header.bit_count == 16 { 0xFFFF } else { 0xFF };
        let alpha = if masks[3] > texel { 0xFF00 } else { masks[3] };
        let grey = if masks[0] & texel == 0 { texel & !alpha } else { masks[0] };
        masks = [grey, 0, 0, alpha];
    }
    let by_code = flags & bits::FOUR_CC != 0 && header.four_cc != [0; 4];
    let row = LEGACY.iter().find(|&&(format, name)| match name {
        Legacy::FourCc(code) => by_code && code == header.four_cc,
        Legacy::Masks(kind, known) => {
            let same_kind = flags & kind != 0 && is_luminance == (kind == bits::LUMINANCE);
            !by_code && same_kind && known == masks && header.bit_count == format.info().block_bytes * 8
        }
    });
    row.copied().ok_or(match by_code {
        true => Error::UnknownFormat { field: "FourCC", code: u32::from_le_bytes(header.four_cc).into() },
        false => Error::UnknownFormat { field: "red mask", code: masks[0].into() },
    })
}

//! The KTX 1 container.

use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{Container, Desc, Layout, Shape, Texture, find_format, header_at, note, span};
use crate::{ColorSpace, Error, PixelFormat};

/// The first bytes of the file.
pub const MAGIC: [u8; 12] = *b"\xABKTX 11\xBB\r\n\x1A\n";
/// The endianness field of a file in the reader's own byte order.
pub const ENDIANNESS: u32 = 0x0403_0201;
/// The key that says which way rows run, in KTX 1 and 2.
pub const ORIENTATION_KEY: &str = "KTXorientation";
/// The key that names the writer, in KTX 1 and 2; its value is the [`note`].
pub const WRITER_KEY: &str = "KTXwriter";

/// The header.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are those of the specification")]
pub struct Header {
    pub magic: [u8; 12],
    pub endianness: U32,
    pub gl_type: U32,
    pub gl_type_size: U32,
    pub gl_format: U32,
    pub gl_internal_format: U32,
    pub gl_base_internal_format: U32,
    pub width: U32,
    pub height: U32,
    pub depth: U32,
    pub layers: U32,
    pub faces: U32,
    pub levels: U32,
    pub key_value_bytes: U32,
}

pub(super) fn read(bytes: &[u8]) -> Result<Texture<'_>, Error> {
    let header: &Header = header_at(bytes, 0)?;
    if header.endianness != ENDIANNESS {
        return Err(Error::Unsupported("a big-endian KTX file"));
    }
    let (format, space) = format_of(header).ok_or(Error::UnknownFormat {
        field: "glInternalFormat",
        code: header.gl_internal_format.get().into(),
    })?;
    let mut desc = Desc {
        shape: Shape::of_faces(header.faces.get(), header.layers > 0, header.depth > 0)?,
        depth: header.depth.get().max(1),
        layers: header.layers.get().max(1),
        levels: header.levels.get().max(1),
        ..Desc::new(format, space, header.width.get(), header.height.get().max(1))
    };
    let (start, length) = (size_of::<Header>() as u64, header.key_value_bytes.get().into());
    apply_key_values(span(bytes, start, length)?, &mut desc);
    let layout = Layout::SizedLevels(start + length);
    Ok(Texture { desc, container: Container::Ktx, bytes, layout, supercompression: None })
}

fn format_of(header: &Header) -> Option<(PixelFormat, ColorSpace)> {
    let internal = header.gl_internal_format.get();
    if header.gl_type == 0 {
        return find_format(internal, |info| if info.gl.data_type == 0 { info.gl.internal } else { [0; 2] });
    }
    // The format and type give the bytes. Files for OpenGL ES 2 have an unsized internal format.
    let same_bytes = PixelFormat::ALL.iter().filter(|&&format| format != PixelFormat::Bgrx8);
    let format = same_bytes.copied().find(|format| {
        header.gl_format == format.info().gl.format && header.gl_type == format.info().gl.data_type
    })?;
    let is_srgb = matches!(find_format(internal, |info| info.gl.internal), Some((_, ColorSpace::Srgb)));
    Some((format, if is_srgb { ColorSpace::Srgb } else { ColorSpace::Linear }))
}

/// Reads the entries that hotpot knows, in KTX 1 or 2, up to the first that is malformed.
pub(super) fn apply_key_values(mut entries: &[u8], desc: &mut Desc) {
    while let Some((length, rest)) = entries.split_first_chunk() {
        let Some(entry) = rest.get(..u32::from_le_bytes(*length) as usize) else { return };
        let value_of = |key: &str| entry.strip_prefix(key.as_bytes())?.strip_prefix(b"\0");
        if let Some(orientation) = value_of(ORIENTATION_KEY) {
            // "S=r,T=u" in KTX 1 and "ru" in KTX 2: no other direction is spelt with a u.
            desc.bottom_up = orientation.contains(&b'u');
        } else if let Some(writer) = value_of(WRITER_KEY) {
            note::apply(writer, desc);
        }
        entries = rest.get(entry.len().next_multiple_of(4)..).unwrap_or_default();
    }
}

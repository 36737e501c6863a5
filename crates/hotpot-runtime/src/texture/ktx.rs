//! The KTX 1 container, and what KTX 2 shares with it.

use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{Container, Desc, Layout, Shape, Swizzle, Texture, find_format, header_at, note, span};
use crate::{ColorSpace, Error, PixelFormat};

/// The first bytes of the file.
pub const MAGIC: [u8; 12] = *b"\xABKTX 11\xBB\r\n\x1A\n";
/// The endianness field of a file in the reader's own byte order.
pub const ENDIANNESS: u32 = 0x0403_0201;
/// The key that says which way rows run, in KTX 1 and 2.
pub const ORIENTATION_KEY: &str = "KTXorientation";
/// The key of the [`note`] in KTX 1, which forbids other keys that begin with `KTX`.
pub const NOTE_KEY: &str = "hotpot";
/// The key that names the writer in KTX 2; its value is the [`note`].
pub const WRITER_KEY: &str = "KTXwriter";
const SWIZZLE_KEY: &str = "KTXswizzle";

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
    pub extent: Extent,
    pub key_value_bytes: U32,
}

/// A texture's size and shape, in the headers of KTX 1 and 2. What does not apply is 0.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are those of the specification")]
pub struct Extent {
    pub width: U32,
    pub height: U32,
    pub depth: U32,
    pub layers: U32,
    pub faces: U32,
    pub levels: U32,
}

impl From<&Desc> for Extent {
    fn from(desc: &Desc) -> Self {
        Self {
            width: desc.width.into(),
            height: desc.height.into(),
            depth: if desc.shape == Shape::D3 { desc.depth } else { 0 }.into(),
            layers: if desc.shape.is_array() { desc.layers } else { 0 }.into(),
            faces: desc.shape.faces().into(),
            levels: desc.levels.into(),
        }
    }
}

impl Extent {
    pub(super) fn describe(&self, format: PixelFormat, space: ColorSpace) -> Result<Desc, Error> {
        let desc = Desc {
            shape: Shape::of_faces(self.faces.get(), self.layers > 0, self.depth > 0)?,
            depth: self.depth.get().max(1),
            layers: self.layers.get().max(1),
            levels: self.levels.get().max(1),
            ..Desc::new(format, space, self.width.get(), self.height.get().max(1))
        };
        desc.validate().map(|()| desc)
    }
}

/// Reads a number in a file's byte order.
type Word = fn([u8; 4]) -> u32;

pub(super) fn read(bytes: &[u8]) -> Result<Texture<'_>, Error> {
    let mut header: Header = *header_at(bytes, 0)?;
    let is_big_endian = header.endianness == ENDIANNESS.swap_bytes();
    let word: Word = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    for field in header.as_mut_bytes()[MAGIC.len()..].as_chunks_mut().0 {
        *field = word(*field).to_le_bytes();
    }
    if header.endianness != ENDIANNESS {
        return Err(Error::Damaged("its byte order is neither little-endian nor big-endian"));
    } else if is_big_endian && header.gl_type_size > 1 {
        // Texels are handed over where they lie.
        return Err(Error::Unsupported("a big-endian KTX file whose texels are not bytes or blocks"));
    }
    let (format, space) = format_of(&header).ok_or(Error::UnknownFormat {
        field: "glInternalFormat",
        code: header.gl_internal_format.get().into(),
    })?;
    let mut desc = header.extent.describe(format, space)?;
    let (start, length) = (size_of::<Header>() as u64, header.key_value_bytes.get().into());
    apply_key_values(span(bytes, start, length)?, word, &mut desc);
    let layout = Layout::SizedLevels(start + length);
    if layout.end(&desc) > bytes.len() as u64 && lacks_padding(bytes, word, &desc, layout) {
        return Err(Error::Damaged("its rows are not padded to 4 bytes, as KTX 1 requires"));
    }
    Ok(Texture { desc, container: Container::Ktx, bytes, layout, supercompression: None })
}

/// Whether the first level that needs padding states a size with none.
fn lacks_padding(bytes: &[u8], word: Word, desc: &Desc, layout: Layout<'_>) -> bool {
    let images = u64::from(desc.images());
    let is_padded = |&level: &u32| layout.image_bytes(desc, level) * images != desc.level_bytes(level);
    (0..desc.levels).find(is_padded).is_some_and(|level| {
        let tight = desc.level_bytes(level) / if desc.shape == Shape::Cube { images } else { 1 };
        let stated = header_at(bytes, layout.image(desc, level, 0).start - 4);
        stated.is_ok_and(|&stated| u64::from(word(stated)) == tight)
    })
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
pub(super) fn apply_key_values(mut entries: &[u8], word: Word, desc: &mut Desc) {
    while let Some((length, rest)) = entries.split_first_chunk() {
        let Some(entry) = rest.get(..word(*length) as usize) else { return };
        let value_of = |key: &str| entry.strip_prefix(key.as_bytes())?.strip_prefix(b"\0");
        if let Some(orientation) = value_of(ORIENTATION_KEY) {
            // "S=r,T=u" in KTX 1 and "ru" in KTX 2: no other direction is spelt with a u.
            desc.bottom_up = orientation.contains(&b'u');
        } else if let Some(swizzle) = value_of(SWIZZLE_KEY).and_then(Swizzle::parse) {
            desc.swizzle = swizzle.after(desc.swizzle, desc.format);
        } else if let Some(note) = value_of(NOTE_KEY).or(value_of(WRITER_KEY)) {
            note::apply(note, desc);
        }
        entries = rest.get(entry.len().next_multiple_of(4)..).unwrap_or_default();
    }
}

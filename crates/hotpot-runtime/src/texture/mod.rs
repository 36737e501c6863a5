//! Textures in DDS, KTX, KTX 2 and PVR files, whichever tool wrote them.
//!
//! ```no_run
//! # fn upload(_: u32, _: u32, _: &[u8]) {}
//! # fn main() -> Result<(), hotpot_runtime::Error> {
//! # let bytes = [];
//! let texture = hotpot_runtime::texture::Texture::open(&bytes)?;
//! for image in texture.images() {
//!     upload(image.width, image.height, image.data);
//! }
//! # Ok(())
//! # }
//! ```

pub mod dds;
mod desc;
pub mod ktx;
pub mod ktx2;
mod layout;
pub mod note;
pub mod pvr;
mod reduced;
mod swizzle;

pub use desc::{Content, Desc, Shape};
pub use layout::Layout;
pub use reduced::Reduced;
pub use swizzle::Swizzle;
use zerocopy::{FromBytes, Immutable, KnownLayout};

use crate::Error;

/// A kind of texture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// DDS with the DX10 header.
    Dds,
    /// DDS with the Direct3D 9 header alone.
    DdsLegacy,
    /// KTX 1.
    Ktx,
    /// KTX 2.
    Ktx2,
    /// PVR 3.
    Pvr,
    /// PVR 2.
    Pvr2,
}

impl Container {
    /// The name in settings and in `hotpot info`.
    pub fn name(self) -> &'static str {
        ["dds", "dds-legacy", "ktx", "ktx2", "pvr", "pvr2"][self as usize]
    }
}

/// How the levels of a KTX 2 file are compressed on top of their pixel format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supercompression {
    /// Basis Universal's scheme for ETC1S.
    BasisLz = 1,
    /// Zstandard.
    Zstd = 2,
    /// zlib.
    Zlib = 3,
}

/// One level of one layer and face, with all its depth slices.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a> {
    /// The mip level, from 0 for the largest.
    pub level: u32,
    /// The array layer.
    pub layer: u32,
    /// The cube face, in the order +X, -X, +Y, -Y, +Z, -Z.
    pub face: u32,
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Slices; 1 unless the texture is 3D.
    pub depth: u32,
    /// Bytes from one row of blocks to the next. Only KTX 1 pads rows, to 4 bytes.
    pub row_pitch: usize,
    /// The bytes that a graphics API takes.
    pub data: &'a [u8],
}

/// A borrowed view of a texture file. Opening one reads its header and none of its texels.
#[derive(Clone, Copy, Debug)]
pub struct Texture<'a> {
    desc: Desc,
    container: Container,
    bytes: &'a [u8],
    layout: Layout<'a>,
    supercompression: Option<Supercompression>,
}

impl<'a> Texture<'a> {
    /// Whether `bytes` begin like a texture file.
    pub fn recognizes(bytes: &[u8]) -> bool {
        !matches!(Texture::open(bytes), Err(Error::WrongKind(_)))
    }

    /// Opens a file, checking that every image lies within it.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let read = match bytes {
            _ if bytes.starts_with(&dds::MAGIC) => dds::read,
            _ if bytes.starts_with(&ktx::MAGIC) => ktx::read,
            _ if bytes.starts_with(&ktx2::MAGIC) => ktx2::read,
            _ if bytes.starts_with(&pvr::MAGIC) => pvr::read,
            [3, b'R', b'V', b'P', ..] => return Err(Error::Unsupported("a big-endian PVR file")),
            _ if pvr::is_version_2(bytes) => pvr::read_version_2,
            _ => return Err(Error::WrongKind("a DDS, KTX, KTX2 or PVR file")),
        };
        let texture = read(bytes)?;
        texture.desc.validate()?;
        let needed = texture.layout.end(&texture.desc);
        if needed > bytes.len() as u64 {
            return Err(Error::Truncated { needed, found: bytes.len() as u64 });
        }
        Ok(texture)
    }

    /// The texture's format, size and shape.
    pub fn desc(&self) -> &Desc {
        &self.desc
    }

    /// The kind of file.
    pub fn container(&self) -> Container {
        self.container
    }

    /// The whole file.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// What must be undone before the texels can be used; see [`stored_level`](Self::stored_level).
    pub fn supercompression(&self) -> Option<Supercompression> {
        self.supercompression
    }

    /// One image, or `None` if there is no such image or the file is supercompressed.
    pub fn image(&self, level: u32, layer: u32, face: u32) -> Option<Image<'a>> {
        let desc = &self.desc;
        if level >= desc.levels
            || layer >= desc.layers
            || face >= desc.shape.faces()
            || self.supercompression.is_some()
        {
            return None;
        }
        let [width, height, depth] = desc.level_size(level);
        let range = self.layout.image(desc, level, layer * desc.shape.faces() + face);
        let data = self.bytes.get(range.start as usize..range.end as usize)?;
        let row_pitch = self.layout.row_pitch(desc, level) as usize;
        Some(Image { level, layer, face, width, height, depth, row_pitch, data })
    }

    /// Every image: level by level from the largest, then by layer, then by face.
    pub fn images(&self) -> impl Iterator<Item = Image<'a>> + use<'a> {
        let (texture, faces) = (*self, self.desc.shape.faces());
        let levels = if self.supercompression.is_some() { 0 } else { self.desc.levels };
        (0..levels).flat_map(move |level| {
            (0..texture.desc.images())
                .filter_map(move |index| texture.image(level, index / faces, index % faces))
        })
    }

    /// One level of a KTX 2 file as it is stored. Decompressed, it is [`Desc::level_bytes`] long and
    /// holds the level's images in order, with no padding.
    pub fn stored_level(&self, level: u32) -> Option<&'a [u8]> {
        let Layout::Indexed(index) = self.layout else { return None };
        let entry = index.get(level as usize)?;
        self.bytes.get(entry.offset.get() as usize..)?.get(..entry.length.get() as usize)
    }
}

/// The struct at `offset`.
fn header_at<T: FromBytes + KnownLayout + Immutable>(bytes: &[u8], offset: u64) -> Result<&T, Error> {
    let bytes = span(bytes, offset, size_of::<T>() as u64)?;
    T::ref_from_bytes(bytes).map_err(|_| Error::Damaged("a header is misaligned"))
}

/// `length` bytes at `offset`.
fn span(bytes: &[u8], offset: u64, length: u64) -> Result<&[u8], Error> {
    let (needed, found) = (offset.saturating_add(length), bytes.len() as u64);
    if needed > found {
        return Err(Error::Truncated { needed, found });
    }
    Ok(&bytes[offset as usize..needed as usize])
}

/// The first format, and its colour space, whose pair of codes in one API holds `code`.
fn find_format(
    code: u32,
    codes: impl Fn(&crate::FormatInfo) -> [u32; 2],
) -> Option<(crate::PixelFormat, crate::ColorSpace)> {
    use crate::ColorSpace::{Linear, Srgb};
    crate::PixelFormat::ALL.iter().filter(|_| code != 0).find_map(|&format| {
        let space = codes(format.info()).iter().position(|&known| known == code)?;
        Some((format, [Linear, Srgb][space]))
    })
}

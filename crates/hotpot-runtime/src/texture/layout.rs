//! Where a container puts each image. Readers and writers share these sums.

use core::ops::Range;

use super::Desc;
use super::ktx2::LevelEntry;

/// The order of images in a file. An offset is that of the first byte after the headers.
#[derive(Clone, Copy, Debug)]
pub enum Layout<'a> {
    /// Each image's whole mip chain in turn: DDS and PVR 2.
    ByImage(u64),
    /// Each level's images in turn: PVR 3.
    ByLevel(u64),
    /// The same, with a 4-byte size before each level and rows padded to 4 bytes: KTX 1.
    SizedLevels(u64),
    /// Levels where an index says: KTX 2.
    Indexed(&'a [LevelEntry]),
}

impl Layout<'_> {
    /// Bytes from one row of blocks to the next.
    pub fn row_pitch(&self, desc: &Desc, level: u32) -> u64 {
        let tight = desc.format.row_bytes(desc.level_size(level)[0]);
        if matches!(self, Self::SizedLevels(_)) { tight.next_multiple_of(4) } else { tight }
    }

    /// Bytes in one image of a level, padding included.
    pub fn image_bytes(&self, desc: &Desc, level: u32) -> u64 {
        let [width, height, depth] = desc.level_size(level);
        self.row_pitch(desc, level) * u64::from(desc.format.blocks(width, height).1) * u64::from(depth)
    }

    /// The bytes of image `index` (layer × faces + face) of a level.
    pub fn image(&self, desc: &Desc, level: u32, index: u32) -> Range<u64> {
        let chain = |levels: u32| (0..levels).map(|level| self.image_bytes(desc, level)).sum::<u64>();
        let (size, index, images) =
            (self.image_bytes(desc, level), u64::from(index), u64::from(desc.images()));
        let start = match *self {
            Self::ByImage(start) => start + index * chain(desc.levels) + chain(level),
            Self::ByLevel(start) => start + images * chain(level) + index * size,
            Self::SizedLevels(start) => {
                start + 4 * u64::from(level + 1) + images * chain(level) + index * size
            }
            Self::Indexed(entries) => entries[level as usize].offset.get() + index * size,
        };
        start..start + size
    }

    /// The size of a file that ends with its last image.
    pub fn end(&self, desc: &Desc) -> u64 {
        match self {
            Self::Indexed(entries) => entries
                .iter()
                .map(|entry| entry.offset.get().saturating_add(entry.length.get()))
                .max()
                .unwrap_or(0),
            _ => self.image(desc, desc.levels - 1, desc.images() - 1).end,
        }
    }
}

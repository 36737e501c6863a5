//! `.hpak`: all of a platform's assets in one file, to be mapped and used in place.

mod compression;
pub mod layout;

use zerocopy::little_endian::U32;

pub use self::compression::Compression;
use self::layout::{Counts, EntryRecord};
use crate::index::{self, Header, Names, take};
use crate::{Error, id_of};

/// A borrowed view of a `.hpak` file.
#[derive(Clone, Copy)]
pub struct Pack<'a> {
    data: &'a [u8],
    records: &'a [EntryRecord],
    slots: &'a [U32],
    names: Names<'a>,
}

impl<'a> Pack<'a> {
    /// Checks the index of `bytes`. The assets are not read: see [`Entry::verify`].
    ///
    /// Any alignment will do, but entries are only as well aligned as `bytes` is.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let (data, mut index) = Header::split(layout::SIGNATURE, bytes)?;
        let counts = take::<Counts>(&mut index, 1)?[0];
        let pack = Self {
            data,
            records: take(&mut index, counts.entries.get())?,
            slots: take(&mut index, counts.slots.get())?,
            names: Names(index),
        };
        pack.names.check(pack.records.iter().map(|record| record.path))?;
        for EntryRecord { blob, .. } in pack.records {
            let compression = Compression::from_code(blob.compression.get())
                .ok_or(Error::Unsupported("an entry's compression"))?;
            if index::slice(data, blob.offset.get(), blob.stored_size.get()).is_none()
                || !compression.can_expand(blob.stored_size.get(), blob.size.get())
                || isize::try_from(blob.size.get()).is_err()
            {
                return Err(Error::Damaged("an entry is out of range"));
            }
        }
        Ok(pack)
    }

    /// The entry that has this [ID](id_of), in constant time.
    #[inline]
    pub fn get(&self, id: impl Into<u64>) -> Option<Entry<'a>> {
        self.entry(index::look_up(self.slots, id.into(), |index| Some(self.records.get(index)?.id.get()))?)
    }

    /// The entry at this path, such as `ui/button.dds`, in constant time.
    #[inline]
    pub fn find(&self, path: &str) -> Option<Entry<'a>> {
        self.get(id_of(path)).filter(|entry| entry.path_bytes() == path.as_bytes())
    }

    /// The entries, sorted by path.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'a>> + use<'a> {
        let Self { data, names, .. } = *self;
        self.records.iter().map(move |record| Entry { record, data, names })
    }

    /// One of the [`entries`](Self::entries).
    #[inline]
    pub fn entry(&self, index: usize) -> Option<Entry<'a>> {
        Some(Entry { record: self.records.get(index)?, data: self.data, names: self.names })
    }
}

impl core::fmt::Debug for Pack<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Pack({} entries)", self.records.len())
    }
}

/// One asset in a pack.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    record: &'a EntryRecord,
    data: &'a [u8],
    names: Names<'a>,
}

impl<'a> Entry<'a> {
    /// Its path within the platform's folder.
    pub fn path(&self) -> &'a str {
        self.names.text(self.record.path)
    }

    /// The same, with no check that it is UTF-8. A NUL follows it.
    #[inline]
    pub fn path_bytes(&self) -> &'a [u8] {
        self.names.bytes(self.record.path)
    }

    /// What the index says of it.
    #[inline]
    pub fn record(&self) -> &'a EntryRecord {
        self.record
    }

    /// The size of the asset, decompressed.
    #[inline]
    pub fn size(&self) -> usize {
        self.record.blob.size.get() as usize
    }

    /// How it is stored.
    #[inline]
    pub fn compression(&self) -> Compression {
        Compression::from_code(self.record.blob.compression.get()).unwrap_or_default()
    }

    /// The bytes in the pack, compressed or not.
    #[inline]
    pub fn stored(&self) -> &'a [u8] {
        let blob = &self.record.blob;
        index::slice(self.data, blob.offset.get(), blob.stored_size.get()).unwrap_or_default()
    }

    /// The asset in place, unless it is compressed: then use [`read_into`](Self::read_into).
    #[inline]
    pub fn bytes(&self) -> Option<&'a [u8]> {
        (self.compression() == Compression::None).then(|| self.stored())
    }

    /// Decompresses or copies the asset to the start of `buffer`, and returns that part.
    pub fn read_into<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b mut [u8], Error> {
        let too_small = Error::BufferTooSmall { needed: self.size(), found: buffer.len() };
        let out = buffer.get_mut(..self.size()).ok_or(too_small)?;
        self.compression().expand(self.stored(), out)?;
        Ok(out)
    }

    /// Reads all of the stored bytes and compares them with their checksum.
    pub fn verify(&self) -> Result<(), Error> {
        if index::checksum(self.stored()) == self.record.blob.checksum.get() {
            Ok(())
        } else {
            Err(Error::Damaged("an entry does not match its checksum"))
        }
    }
}

impl core::fmt::Debug for Entry<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Entry({:?}, {} bytes)", self.path(), self.size())
    }
}

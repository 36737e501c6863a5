//! A map from text to small values, kept in an append-only file.
//!
//! Loading is one read and one pass, a change costs its own size, and a build that is killed loses
//! only what it had not flushed. The file is a header and then frames, each a length, a checksum and
//! some entries. A later entry replaces an earlier one, and an empty value removes it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{At, Result};
use crate::locked;

/// Changes whenever the layout of the file or of any value in it does.
const HEADER: &[u8] = b"hotpot state 1\n";
const FRAME_HEADER: usize = 16;
/// Entries are flushed once this many bytes wait, which bounds the work that a killed build loses.
const FRAME_SIZE: usize = 64 << 10;

pub struct Journal {
    path: PathBuf,
    /// The sound part of the file as of the last commit.
    bytes: Vec<u8>,
    /// Where in `bytes` each entry starts, in the file's order, unless it has been replaced or removed.
    starts: Vec<Option<NonZeroUsize>>,
    /// The live entries, as indices into `starts`.
    index: HashTable<u32>,
    pending: Mutex<Pending>,
    /// Whether changes are kept in memory alone.
    pub is_dry: bool,
}

/// Where the next key is likely to be: after the last one found. A hit there touches no cold memory.
#[derive(Default)]
pub struct Cursor(usize);

#[derive(Default)]
struct Pending {
    file: Option<File>,
    /// What has been written since the last commit.
    written: Vec<u8>,
    entries: Vec<u8>,
}

impl Journal {
    /// Loads the journal at `path`. A missing file is empty, and a damaged one ends at the damage.
    pub fn load(path: PathBuf) -> Result<Self> {
        let read = |mut file: File| {
            // With room for a small commit, which would otherwise copy it all.
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(
                usize::try_from(file.metadata()?.len()).unwrap_or(0).saturating_add(FRAME_SIZE),
            )?;
            file.read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = match File::open(&path).and_then(read) {
            Ok(bytes) if bytes.starts_with(HEADER) => bytes,
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error).at(&path),
            _ => Vec::new(),
        };
        // Room that is not used costs nothing, and growing leaves copies behind.
        let (starts, index) = (Vec::with_capacity(bytes.len() / 48), HashTable::new());
        let mut journal = Self { path, bytes, starts, index, pending: Mutex::default(), is_dry: false };
        journal.index_from(0);
        Ok(journal)
    }

    fn index_from(&mut self, start: usize) {
        let Self { bytes, starts, index, .. } = self;
        let (mut position, first) = (start.max(HEADER.len()), starts.len());
        while let Some(mut entries) = bytes.get(position..).and_then(sound_frame) {
            position += FRAME_HEADER + entries.len();
            while let Ok((_, rest)) = postcard::take_from_bytes::<(&[u8], &[u8])>(entries) {
                starts.push(NonZeroUsize::new(position - entries.len()));
                entries = rest;
            }
        }
        bytes.truncate(position);
        index.reserve(starts.len() - first, |&at| xxh3_64(entry_at(bytes, starts[at as usize]).0));
        for new in first..starts.len() {
            let (key, value) = entry_at(bytes, starts[new]);
            let key_at = |&at: &u32| entry_at(bytes, starts[at as usize]).0;
            let entry = index.entry(xxh3_64(key), |at| key_at(at) == key, |at| xxh3_64(key_at(at)));
            let place = match entry {
                Entry::Occupied(old) => {
                    let (old, place) = old.remove();
                    starts[old as usize] = None;
                    place
                }
                Entry::Vacant(place) => place,
            };
            if value.is_empty() {
                starts[new] = None;
            } else {
                place.insert(new as u32);
            }
        }
    }

    /// The value of `key` as of the last commit.
    pub fn get<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Option<T> {
        self.get_next(key, &mut Cursor::default()).map(|(_, value)| value)
    }

    /// The same with the key, for a caller that asks for many keys in roughly sorted order.
    pub fn get_next<'a, T: Deserialize<'a>>(
        &'a self,
        key: &str,
        cursor: &mut Cursor,
    ) -> Option<(&'a str, T)> {
        let value_at = |at: usize| {
            let (found, value) = entry_at(&self.bytes, *self.starts.get(at)?);
            (!value.is_empty() && found == key.as_bytes()).then_some((at, found, value))
        };
        let search = || self.index.iter_hash(xxh3_64(key.as_bytes())).find_map(|&at| value_at(at as usize));
        let (at, key, value) = value_at(cursor.0).or_else(search)?;
        cursor.0 = at + 1;
        Some((str::from_utf8(key).ok()?, postcard::from_bytes(value).ok()?))
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// Every key, in no order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.live().filter_map(|(key, _)| str::from_utf8(key).ok())
    }

    fn live(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.starts.iter().filter(|start| start.is_some()).map(|&start| entry_at(&self.bytes, start))
    }

    /// Sets the value of `key`, from the next commit on.
    pub fn put(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.append(key, &postcard::to_stdvec(value).at(&self.path)?)
    }

    /// Removes `key`, from the next commit on.
    pub fn remove(&self, key: &str) -> Result<()> {
        self.append(key, &[])
    }

    fn append(&self, key: &str, value: &[u8]) -> Result<()> {
        let mut pending = locked(&self.pending);
        postcard::to_io(&(key.as_bytes(), value), &mut pending.entries).at(&self.path)?;
        if pending.entries.len() >= FRAME_SIZE { self.write(&mut pending).at(&self.path) } else { Ok(()) }
    }

    /// Makes the changes so far survive this process.
    pub fn flush(&self) -> Result<()> {
        self.write(&mut locked(&self.pending)).at(&self.path)
    }

    fn write(&self, pending: &mut Pending) -> io::Result<()> {
        let Pending { file, written, entries } = pending;
        if entries.is_empty() {
            return Ok(());
        }
        let end = (self.bytes.len() + written.len()) as u64;
        let mut frame = if end == 0 { HEADER.to_vec() } else { Vec::new() };
        push_frame(&mut frame, entries);
        if !self.is_dry {
            // A failed write drops the file, so that the next one cuts off whatever part of it landed.
            let mut open = file.take().map_or_else(|| self.open_at(end), Ok)?;
            open.write_all(&frame)?;
            *file = Some(open);
        }
        written.extend(frame);
        entries.clear();
        Ok(())
    }

    fn open_at(&self, end: u64) -> io::Result<File> {
        let mut file = File::options().write(true).create(true).truncate(false).open(&self.path)?;
        file.set_len(end)?;
        file.seek(SeekFrom::Start(end))?;
        Ok(file)
    }

    /// Flushes the changes and makes them visible to [`get`](Self::get).
    pub fn commit(&mut self) -> Result<()> {
        self.flush()?;
        let written = std::mem::take(&mut *locked(&self.pending)).written;
        if written.is_empty() {
            return Ok(());
        }
        let (start, earlier) = (self.bytes.len(), self.starts.len());
        if self.bytes.capacity() - start < written.len() {
            self.bytes.reserve_exact(written.len() + FRAME_SIZE);
        }
        self.bytes.extend(written);
        self.index_from(start);
        let (dead, unsorted) = (self.starts.len() - self.len(), self.starts.len() - earlier);
        if dead.max(unsorted) > self.len() / 4 + 100 && !self.is_dry {
            self.compact().at(&self.path)?;
        }
        Ok(())
    }

    /// Rewrites the file with the live entries alone, sorted, which is the order that builds ask in.
    fn compact(&mut self) -> io::Result<()> {
        let mut live: Vec<_> = self.live().collect();
        live.sort_unstable();
        let mut bytes = HEADER.to_vec();
        for some in live.chunks(1024) {
            let mut entries = Vec::new();
            for entry in some {
                postcard::to_io(entry, &mut entries).map_err(io::Error::other)?;
            }
            push_frame(&mut bytes, &entries);
        }
        self.bytes = bytes;
        self.starts.clear();
        self.index.clear();
        self.index_from(0);
        let fresh = self.path.with_added_extension("new");
        std::fs::write(&fresh, &self.bytes)?;
        std::fs::rename(fresh, &self.path)
    }

    /// Deletes the file.
    pub fn delete(self) -> Result<()> {
        if self.is_dry {
            return Ok(());
        }
        let path = self.path.clone();
        drop(self);
        crate::state::remove_if_present(&path).map(drop).at(&path)
    }
}

/// The key and value of a live entry. A dead one's are empty.
fn entry_at(bytes: &[u8], start: Option<NonZeroUsize>) -> (&[u8], &[u8]) {
    start.and_then(|start| postcard::from_bytes(&bytes[start.get()..]).ok()).unwrap_or_default()
}

fn push_frame(bytes: &mut Vec<u8>, entries: &[u8]) {
    bytes.extend((entries.len() as u64).to_le_bytes());
    bytes.extend(xxh3_64(entries).to_le_bytes());
    bytes.extend(entries);
}

/// The entries of the frame that `bytes` start with, if it is whole and undamaged.
fn sound_frame(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let entries = rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
    (xxh3_64(entries) == u64::from_le_bytes(*checksum)).then_some(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_cut_anywhere_keeps_its_whole_frames_and_takes_more() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let mut journal = Journal::load(path.clone()).unwrap();
        let mut ends = Vec::new();
        for value in 1..=3u32 {
            journal.put("key", &value).unwrap();
            journal.commit().unwrap();
            ends.push(journal.bytes.len());
        }
        let whole = std::fs::read(&path).unwrap();
        for cut in 0..=whole.len() {
            std::fs::write(&path, &whole[..cut]).unwrap();
            let mut journal = Journal::load(path.clone()).unwrap();
            journal.put("other", &9u32).unwrap();
            journal.commit().unwrap();
            let journal = Journal::load(path.clone()).unwrap();
            let survivors = ends.iter().filter(|&&end| end <= cut).count() as u32;
            assert_eq!(journal.get("key").unwrap_or(0u32), survivors);
            assert_eq!(journal.get("other"), Some(9u32));
        }
    }

    #[test]
    fn replaced_entries_do_not_pile_up() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let mut journal = Journal::load(path.clone()).unwrap();
        journal.put("gone", &1u32).unwrap();
        journal.remove("gone").unwrap();
        for value in 0..1000u32 {
            journal.put("key", &value).unwrap();
            journal.commit().unwrap();
        }
        assert!(std::fs::metadata(&path).unwrap().len() < 4000);
        let journal = Journal::load(path).unwrap();
        assert_eq!((journal.keys().collect(), journal.get("key")), (vec!["key"], Some(999u32)));
    }
}

//! Lays a pack out, and writes the parts of it that are not in place already.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use hotpot_runtime::id_of;
use hotpot_runtime::index::{self, Header, Name};
use hotpot_runtime::pack::Compression;
use hotpot_runtime::pack::layout::{
    ALIGNMENT, Blob, Counts, EntryRecord, LARGE_ALIGNMENT, LARGE_ENTRY, SIGNATURE,
};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;
use zerocopy::IntoBytes;

use super::receipt::{Edition, Stored};
use super::{Asset, Packer};
use crate::Digest;
use crate::error::{At, Error, Result};

/// About how much is read and compressed at once.
const BATCH_BYTES: u64 = 32 << 20;
/// Larger assets are never compressed, since that takes holding them in memory.
const LARGEST_COMPRESSED: u64 = 256 << 20;
const ZSTD_LEVEL: i32 = 9;

/// Where an asset's stored bytes come from.
enum Origin {
    /// The last pack.
    Last(Blob),
    Memory(Vec<u8>, Blob),
    /// Its file, a piece at a time.
    Stream,
}

/// Turns `base` into the pack of `assets`, which are sorted by path.
pub fn write(
    packer: &Packer,
    assets: &[Asset<'_>],
    base: &Edition,
    last: Option<&Edition>,
) -> Result<Vec<Stored>> {
    let mut seen = HashSet::new();
    let mut distinct = Vec::from_iter(assets.iter().filter(|asset| seen.insert(&asset.digest.hash)));
    // Large assets first, so that a small one that changes size moves only small ones.
    distinct.sort_by_key(|asset| asset.digest.size < LARGE_ENTRY);

    let mut output =
        Output { file: BufWriter::with_capacity(1 << 20, &base.file), position: None, copy: None };
    let first = distinct.first().map_or(0, |asset| asset.digest.size);
    let data_offset = padded(size_of::<Header>() as u64, first);
    let (mut blobs, mut offset) = (Vec::with_capacity(distinct.len()), data_offset);
    let mut rest = &distinct[..];
    while !rest.is_empty() {
        let mut bytes = 0;
        let count = rest
            .iter()
            .take_while(|asset| {
                let fits = bytes < BATCH_BYTES;
                bytes += asset.digest.size;
                fits
            })
            .count();
        let batch;
        (batch, rest) = rest.split_at(count);
        let origins: Vec<_> = batch.par_iter().map(|asset| origin(packer, asset, last)).collect();
        for (asset, origin) in batch.iter().zip(origins) {
            let in_place = base.find(&asset.digest.hash).filter(|blob| blob.offset == offset);
            let blob = match (in_place, origin?, last) {
                (Some(blob), ..) => blob,
                (_, Origin::Last(blob), Some(last)) => {
                    output.copy(&last.file, blob, offset).map(|()| blob).at(&packer.pack)?
                }
                (_, Origin::Memory(bytes, blob), _) => {
                    output.put(&bytes, blob, offset).map(|()| blob).at(&packer.pack)?
                }
                _ => stream(packer, asset, &mut output, offset)?,
            };
            blobs.push(Stored { content: asset.digest.hash, blob: Blob { offset: offset.into(), ..blob } });
            offset += slot(blob);
        }
    }

    let index = index_of(assets, &blobs)?;
    let mut header = Header::new(SIGNATURE, offset, &index).as_bytes().to_vec();
    header.resize(data_offset as usize, 0);
    let mut finish = || {
        output.at(offset, index.len() as u64)?.write_all(&index)?;
        output.at(0, data_offset)?.write_all(&header)?;
        output.file.flush()?;
        base.file.set_len(offset + index.len() as u64)?;
        crate::stamp::seal(&base.file);
        io::Result::Ok(())
    };
    finish().at(&packer.pack)?;
    Ok(blobs)
}

/// `bytes` rounded up to the alignment of an asset of `size`.
fn padded(bytes: u64, size: u64) -> u64 {
    bytes.next_multiple_of(if size < LARGE_ENTRY { ALIGNMENT } else { LARGE_ALIGNMENT })
}

/// The room that a blob takes with the zeros after it, which move with it.
fn slot(blob: Blob) -> u64 {
    padded(blob.stored_size.get(), blob.size.get())
}

fn blob(size: u64, stored_size: u64, checksum: u64, compression: Compression) -> Blob {
    let [size, stored_size, checksum, compression] =
        [size, stored_size, checksum, compression as u64].map(Into::into);
    Blob { offset: 0.into(), stored_size, size, checksum, compression }
}

fn origin(packer: &Packer, asset: &Asset<'_>, last: Option<&Edition>) -> Result<Origin> {
    if let Some(blob) = last.and_then(|last| last.find(&asset.digest.hash)) {
        return Ok(Origin::Last(blob));
    }
    let (size, compression) = (asset.digest.size, Compression::from(packer.compression));
    if size > if compression == Compression::None { BATCH_BYTES } else { LARGEST_COMPRESSED } {
        return Ok(Origin::Stream);
    }
    let path = packer.folder.join(asset.path);
    let bytes = std::fs::read(&path).at(&path)?;
    expect(Digest::of(&bytes), asset).at(&path)?;
    let compressed = match compression {
        Compression::None => None,
        Compression::Lz4 => Some(lz4_flex::block::compress(&bytes)),
        Compression::Zstd => Some(zstd::bulk::compress(&bytes, ZSTD_LEVEL).at(&path)?),
    };
    let (stored, compression) = match compressed {
        Some(compressed) if compressed.len() < bytes.len() - bytes.len() / 16 => (compressed, compression),
        _ => (bytes, Compression::None),
    };
    let blob = blob(size, stored.len() as u64, index::checksum(&stored), compression);
    Ok(Origin::Memory(stored, blob))
}

fn stream(packer: &Packer, asset: &Asset<'_>, output: &mut Output<'_>, offset: u64) -> Result<Blob> {
    struct Summed<W>(W, Xxh3);
    impl<W: Write> Write for Summed<W> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.write(bytes).inspect(|&written| self.1.update(&bytes[..written]))
        }
        fn flush(&mut self) -> io::Result<()> {
            self.0.flush()
        }
    }
    let (path, size) = (packer.folder.join(asset.path), asset.digest.size);
    let mut summed = Summed(output.at(offset, padded(size, size)).at(&packer.pack)?, Xxh3::new());
    let digest = File::open(&path).and_then(|file| Digest::of_stream(file, &mut summed));
    digest.and_then(|digest| expect(digest, asset)).at(&path)?;
    write_zeros(&mut summed.0, padded(size, size) - size).at(&packer.pack)?;
    Ok(blob(size, size, summed.1.digest(), Compression::None))
}

/// Later packs trust this one to hold what its receipt says.
fn expect(digest: Digest, asset: &Asset<'_>) -> io::Result<()> {
    if digest == asset.digest {
        Ok(())
    } else {
        Err(io::Error::other("it changed while it was being packed: build again"))
    }
}

fn write_zeros(file: &mut impl Write, count: u64) -> io::Result<()> {
    file.write_all(&[0; LARGE_ALIGNMENT as usize][..count as usize])
}

fn index_of(assets: &[Asset<'_>], blobs: &[Stored]) -> Result<Vec<u8>> {
    let by_content: HashMap<_, _> = blobs.iter().map(|stored| (&stored.content, stored.blob)).collect();
    let (mut names, mut by_id) = (Vec::new(), HashMap::with_capacity(assets.len()));
    let mut records = Vec::with_capacity(assets.len());
    for Asset { path, digest } in assets {
        let id = id_of(path);
        if let Some(other) = by_id.insert(id, path) {
            return Err(Error::Project(format!("{other} and {path} have the same ID in a pack: rename one")));
        }
        records.push(EntryRecord {
            id: id.into(),
            path: Name::append(&mut names, path),
            blob: by_content[&digest.hash],
        });
    }
    let slots: Vec<_> = index::slots(records.iter().map(|record| record.id.get()));
    let counts = Counts { entries: (records.len() as u32).into(), slots: (slots.len() as u32).into() };
    Ok([counts.as_bytes(), records.as_bytes(), slots.as_bytes(), &names].concat())
}

/// Writes at any offset, joining neighbouring writes and neighbouring copies into one call.
struct Output<'a> {
    file: BufWriter<&'a File>,
    /// Where the next write lands, when that is known.
    position: Option<u64>,
    /// A copy that may yet grow: its source, the bytes there, and where they go.
    copy: Option<(&'a File, Range<u64>, u64)>,
}

impl<'a> Output<'a> {
    /// The file, ready for exactly `length` bytes at `offset`.
    fn at(&mut self, offset: u64, length: u64) -> io::Result<&mut BufWriter<&'a File>> {
        self.finish_copy()?;
        if self.position.replace(offset + length) != Some(offset) {
            self.file.seek(SeekFrom::Start(offset))?;
        }
        Ok(&mut self.file)
    }

    fn put(&mut self, stored: &[u8], blob: Blob, offset: u64) -> io::Result<()> {
        let file = self.at(offset, slot(blob))?;
        file.write_all(stored)?;
        write_zeros(file, slot(blob) - stored.len() as u64)
    }

    fn copy(&mut self, source: &'a File, blob: Blob, offset: u64) -> io::Result<()> {
        let from = blob.offset.get()..blob.offset.get() + slot(blob);
        match &mut self.copy {
            Some((_, run, to)) if run.end == from.start && *to + (run.end - run.start) == offset => {
                run.end = from.end
            }
            _ => {
                self.finish_copy()?;
                self.copy = Some((source, from, offset));
            }
        }
        Ok(())
    }

    fn finish_copy(&mut self) -> io::Result<()> {
        let Some((mut source, run, to)) = self.copy.take() else { return Ok(()) };
        let length = run.end - run.start;
        source.seek(SeekFrom::Start(run.start))?;
        // Between files, `io::copy` leaves the work to the kernel, which shares blocks where it can.
        let copied = io::copy(&mut source.take(length), self.at(to, length)?)?;
        if copied == length { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

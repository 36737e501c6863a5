//! The local cache: the results of jobs by key, shared by every project and checkout on the machine.
//!
//! An entry is one file, renamed into place, so builds share the folder with no lock. Every read is
//! checked against the digests in it, so a damaged entry is a miss.
//!
//! A large download is worth writing only once. So its outputs lie beside its entry, in files of their
//! own, and the output folder takes hard links to those.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::Digest;
use crate::job::{Blob, Notes, Product};

/// Tells backup programs, and our own scan, to pass a folder by.
pub(crate) const TAG: &str = "CACHEDIR.TAG";
/// Part of the folder's name, so that releases with another layout of entry keep apart.
const FOLDER: &str = "jobs-1";
/// How stale an entry's time of last use may be, which spares most hits a write.
const USE_RESOLUTION: Duration = Duration::from_secs(3600);

/// The least that an output must be for a file of its own to cost less than writing it twice.
const LINKED_SIZE: u64 = 64 << 10;

/// A cache folder and its size limit.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    limit: u64,
    /// Bytes stored since the total in the folder was last brought up to date.
    added: AtomicU64,
}

/// What comes before the bytes of the outputs. The digest of this comes first of all.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub key: Digest,
    pub outputs: Vec<(String, Digest)>,
    pub notes: Notes,
}

impl Header {
    pub fn new(key: &Digest, product: &Product) -> Self {
        let outputs = product.outputs.iter().map(|blob| (blob.name.clone(), blob.digest)).collect();
        Self { key: *key, outputs, notes: product.notes.clone() }
    }

    /// The bytes in the outputs.
    pub fn size(&self) -> u64 {
        self.outputs.iter().fold(0, |size, (_, digest)| digest.size.saturating_add(size))
    }
}

impl Cache {
    /// The cache in `folder`, which is made when there is something to store.
    pub fn new(folder: &Path, limit: u64) -> Self {
        Self { folder: folder.join(FOLDER), limit, added: AtomicU64::new(0) }
    }

    /// `hotpot` in the user's cache folder.
    pub fn default_folder() -> Option<PathBuf> {
        let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let folder = variable(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" });
        Some(folder.or_else(|| Some(std::env::home_dir()?.join(in_home)))?.join("hotpot"))
    }

    /// The folder that holds the entries.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, key: &Digest) -> PathBuf {
        let name = key.to_string();
        self.folder.join(&name[..2]).join(&name[2..])
    }

    /// Whether something is stored under `key`, which may yet prove damaged.
    pub fn has(&self, key: &Digest) -> bool {
        self.path(key).exists()
    }

    /// The product stored under `key`.
    pub fn get(&self, key: &Digest) -> Option<Product> {
        let mut file = File::open(self.path(key)).ok()?;
        let metadata = file.metadata().ok()?;
        let (mut hash, mut size) = ([0; 32], [0; 8]);
        file.read_exact(&mut hash).and_then(|()| file.read_exact(&mut size)).ok()?;
        let header = read_checked(&file, metadata.len(), &Digest { hash, size: u64::from_le_bytes(size) })?;
        let header = postcard::from_bytes(&header).ok().filter(|header: &Header| header.key == *key)?;
        let is_apart = metadata.len() < header.size();
        let blob = |(index, (name, digest)): (_, (_, Digest))| {
            let bytes = if is_apart && digest.size >= LINKED_SIZE {
                let own = File::open(self.own_file(key, index)).ok()?;
                read_checked(&own, own.metadata().ok()?.len(), &digest)
            } else {
                read_checked(&file, metadata.len(), &digest)
            };
            Some(Blob { name, bytes: bytes?, digest })
        };
        let outputs = header.outputs.into_iter().enumerate().map(blob).collect::<Option<_>>()?;
        if metadata.modified().ok()?.elapsed().is_ok_and(|age| age > USE_RESOLUTION) {
            // A cache that is not ours to write still serves.
            let _ = File::options()
                .write(true)
                .open(self.path(key))
                .and_then(|file| file.set_modified(SystemTime::now()));
        }
        Some(Product { outputs, notes: header.notes })
    }

    /// Stores `product` under `key`.
    pub fn put(&self, key: &Digest, product: &Product) -> io::Result<()> {
        self.store(key, product, false).map(drop)
    }

    /// The same, but if it `links`, gives the path of each output that has a file to itself.
    pub(crate) fn store(
        &self,
        key: &Digest,
        product: &Product,
        links: bool,
    ) -> io::Result<Vec<Option<PathBuf>>> {
        let header = Header::new(key, product);
        let outputs_size = header.size();
        let header = postcard::to_stdvec(&header).map_err(io::Error::other)?;
        let digest = Digest::of(&header);
        let head = [&digest.hash[..], &digest.size.to_le_bytes(), &header].concat();

        // A reader knows that outputs lie apart by the entry's being too short for them.
        let links = links && (head.len() as u64) < LINKED_SIZE;
        let (mut within, mut own_files) = (vec![&head[..]], Vec::new());
        for (index, blob) in product.outputs.iter().enumerate() {
            let own = (links && blob.digest.size >= LINKED_SIZE).then(|| self.own_file(key, index));
            match &own {
                Some(path) => self.write(path, &[&blob.bytes])?,
                None => within.push(&blob.bytes),
            }
            own_files.push(own);
        }
        self.write(&self.path(key), &within)?;

        let size = head.len() as u64 + outputs_size;
        if self.added.fetch_add(on_disk(size), Ordering::Relaxed) > self.limit / 16 {
            self.trim()?;
        }
        Ok(own_files)
    }

    fn own_file(&self, key: &Digest, index: usize) -> PathBuf {
        self.path(key).with_extension(index.to_string())
    }

    fn write(&self, path: &Path, parts: &[&[u8]]) -> io::Result<()> {
        let shard = path.parent().unwrap_or(&self.folder);
        // `create_new` gives the usual permissions, where a temporary file would be private.
        let create = || tempfile::Builder::new().make_in(shard, |path| File::create_new(path));
        let mut file = create().or_else(|_| {
            fs::create_dir_all(shard)?;
            // Writing over a file is slow, and makes ext4 flush it.
            if let Ok(mut tag) = File::create_new(self.folder.join(TAG)) {
                tag.write_all(b"Signature: 8a477f597d28d172789f06886806bc55\n")?;
            }
            create()
        })?;
        parts.iter().try_for_each(|part| file.write_all(part))?;
        // Unlike `persist`, this replaces a file that another build has open on Windows.
        let mut temporary = file.into_temp_path();
        fs::rename(&temporary, path).map(|()| temporary.disable_cleanup(true))
    }

    /// Adds what was stored to the folder's running total and, if that passes the limit, removes the
    /// entries that have gone unused the longest.
    pub fn trim(&self) -> io::Result<()> {
        let added = self.added.swap(0, Ordering::Relaxed);
        if added == 0 {
            return Ok(());
        }
        let path = self.folder.join("size");
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        let mut total = [0; 8];
        let total =
            file.read_exact(&mut total).map_or(0, |()| u64::from_le_bytes(total)).saturating_add(added);
        // Going well under the limit keeps the listing of every entry rare.
        let total = if total > self.limit { self.evict_to(self.limit / 5 * 4)? } else { total };
        file.rewind()?;
        file.write_all(&total.to_le_bytes())
    }

    /// Removes every entry.
    pub fn clear(&self) -> io::Result<()> {
        match fs::remove_dir_all(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }

    fn evict_to(&self, goal: u64) -> io::Result<u64> {
        let shards =
            fs::read_dir(&self.folder)?.flatten().filter_map(|shard| fs::read_dir(shard.path()).ok());
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            // An output's own file is as old as its entry, since its time is the output's too.
            let entry_used =
                || entry.path().with_extension("").metadata().and_then(|entry| entry.modified()).ok();
            let used = entry.path().extension().and_then(|_| entry_used()).or(metadata.modified().ok())?;
            let being_written = entry.file_name().as_encoded_bytes().starts_with(b".")
                && used.elapsed().unwrap_or_default() < USE_RESOLUTION;
            (!being_written).then(|| (used, on_disk(metadata.len()), entry.path()))
        };
        let mut entries: Vec<_> = shards.flatten().flatten().filter_map(describe).collect();
        entries.sort_unstable();
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (_, size, path) in entries {
            if total > goal && fs::remove_file(path).is_ok() {
                total -= size;
            }
        }
        Ok(total)
    }
}

/// The next bytes of a file of this `length`, if they have this digest.
fn read_checked(file: &File, length: u64, digest: &Digest) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(digest.size.min(length) as usize);
    file.take(digest.size).read_to_end(&mut bytes).ok()?;
    (Digest::of(&bytes) == *digest).then_some(bytes)
}

/// The room that a file takes on a typical file system.
fn on_disk(size: u64) -> u64 {
    size.next_multiple_of(4096)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_that_lies_apart_is_read_back_and_checked() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::new(folder.path(), 1 << 30), Digest::of(b"key"));
        let contents = [vec![1; 9], vec![2; LINKED_SIZE as usize], vec![3; 9]];
        let outputs = contents.iter().map(|bytes| Blob::new("", bytes.clone())).collect();
        let product = Product { outputs, notes: Notes::default() };
        let read = || {
            cache.get(&key).map(|product| Vec::from_iter(product.outputs.into_iter().map(|blob| blob.bytes)))
        };
        let [None, Some(own), None] = &cache.store(&key, &product, true).unwrap()[..] else { panic!() };
        assert_eq!(read().unwrap(), contents);
        fs::write(own, vec![4; LINKED_SIZE as usize]).unwrap();
        assert_eq!(read(), None);
        cache.put(&key, &product).unwrap();
        assert_eq!(read().unwrap(), contents);
    }
}

//! The local cache: the results of jobs by key, shared by every project and checkout on the machine.
//!
//! An entry is one file, renamed into place, so builds share the folder with no lock. Every read is
//! checked against the digests in it, so a damaged entry is a miss.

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
        let mut read = |digest: &Digest| {
            let mut bytes = Vec::with_capacity(digest.size.min(metadata.len()) as usize);
            (&mut file).take(digest.size).read_to_end(&mut bytes).ok()?;
            Some(bytes)
        };
        let prefix = read(&Digest { hash: [0; 32], size: 40 })?;
        let (hash, size) = prefix.split_first_chunk()?;
        let mut checked = |digest: &Digest| read(digest).filter(|bytes| Digest::of(bytes) == *digest);
        let header = checked(&Digest { hash: *hash, size: u64::from_le_bytes(size.try_into().ok()?) })?;
        let header = postcard::from_bytes(&header).ok().filter(|header: &Header| header.key == *key)?;
        let blob = |(name, digest)| Some(Blob { name, bytes: checked(&digest)?, digest });
        let outputs = header.outputs.into_iter().map(blob).collect::<Option<_>>()?;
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
        let header = Header::new(key, product);
        let outputs_size = header.size();
        let header = postcard::to_stdvec(&header).map_err(io::Error::other)?;
        let digest = Digest::of(&header);
        let head = [&digest.hash[..], &digest.size.to_le_bytes(), &header].concat();

        let path = self.path(key);
        let shard = path.parent().unwrap_or(&self.folder);
        // `create_new` gives the usual permissions, where a temporary file would be private.
        let create = || tempfile::Builder::new().make_in(shard, |path| File::create_new(path));
        let mut file = create().or_else(|_| {
            fs::create_dir_all(shard)?;
            fs::write(self.folder.join(TAG), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
            create()
        })?;
        file.write_all(&head)?;
        product.outputs.iter().try_for_each(|blob| file.write_all(&blob.bytes))?;
        file.persist(&path)?;

        let size = head.len() as u64 + outputs_size;
        if self.added.fetch_add(on_disk(size), Ordering::Relaxed) > self.limit / 16 {
            self.trim()
        } else {
            Ok(())
        }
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
            let used = metadata.modified().ok()?;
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

/// The room that a file takes on a typical file system.
fn on_disk(size: u64) -> u64 {
    size.next_multiple_of(4096)
}

//! The files that builds have put in a folder: all writing to and removing from it happens here.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Cursor, Journal, remove_if_present};
use crate::error::{At, Error, Result};
use crate::job::Notes;
use crate::stamp::{self, Inspector, Stamp, Status};
use crate::{Digest, locked, paths};

/// What one job left in the folder, stored under the path of its main output.
#[derive(Serialize, Deserialize)]
pub struct Record<'a> {
    /// The source that the job is named after.
    pub source: &'a str,
    /// Absent while the files are being written, so that a killed build still owns them.
    pub made: Option<Made>,
    pub files: Vec<OwnedFile<'a>>,
}

/// How a record's files came about.
#[derive(Clone, Serialize, Deserialize)]
pub struct Made {
    /// The hash of the job's key.
    pub key: [u8; 32],
    /// Short hashes of two parts of the key, to say which of them changed.
    pub version: [u8; 4],
    pub settings: [u8; 4],
    pub notes: Notes,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct OwnedFile<'a> {
    pub path: &'a str,
    pub digest: Digest,
    stamp: Option<Stamp>,
}

/// A file that a build has put in a platform's folder.
#[derive(Clone, Debug)]
pub struct Output<'a> {
    /// The path within the platform's folder.
    pub path: &'a str,
    /// Its content.
    pub digest: Digest,
    /// The source's path, or the name of an asset made of several.
    pub source: &'a str,
    /// The warnings and facts of its job, if it is the job's main output.
    pub notes: Option<Notes>,
}

/// What to put in a file.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Bytes(&'a [u8], Digest),
    /// Another file, which must still have this digest. It may be larger than memory.
    File(&'a Path, Digest),
}

impl Content<'_> {
    fn digest(&self) -> Digest {
        let (Self::Bytes(_, digest) | Self::File(_, digest)) = *self;
        digest
    }
}

pub struct Ledger {
    /// The real path of the folder.
    pub root: PathBuf,
    pub journal: Journal,
    /// Folders known to exist and to be inside the root.
    vetted: Mutex<HashSet<String>>,
}

impl Ledger {
    pub fn new(root: PathBuf, journal: Journal) -> Self {
        Self { root, journal, vetted: Mutex::default() }
    }

    pub fn record(&self, id: &str) -> Option<Record<'_>> {
        self.next_record(id, &mut Cursor::default())
    }

    /// The same, for a caller that asks for many in roughly sorted order.
    pub fn next_record(&self, id: &str, cursor: &mut Cursor) -> Option<Record<'_>> {
        let (id, mut record): (_, Record) = self.journal.get_next(id, cursor)?;
        record.files.iter_mut().filter(|file| file.path.is_empty()).for_each(|file| file.path = id);
        Some(record)
    }

    /// Sets the record of the job `id`. The main output's path is stored once, as the key.
    pub fn put(&self, id: &str, source: &str, made: Option<Made>, files: &[OwnedFile]) -> Result<()> {
        let files =
            files.iter().map(|&file| if file.path == id { OwnedFile { path: "", ..file } } else { file });
        self.journal.put(id, &Record { source, made, files: files.collect() })
    }

    /// Every file that is in place, as of the last commit, sorted by path.
    pub fn outputs(&self) -> Vec<Output<'_>> {
        let mut outputs = Vec::new();
        for id in self.journal.keys() {
            let Some(Record { source, made: Some(made), files }) = self.record(id) else { continue };
            let notes = |path| (path == id).then(|| made.notes.clone());
            outputs.extend(files.iter().map(|file| Output {
                path: file.path,
                digest: file.digest,
                source,
                notes: notes(file.path),
            }));
        }
        outputs.sort_unstable_by_key(|output| output.path);
        outputs
    }

    /// Whether a record's files are as they were written. One that was only touched is, and its new
    /// stamp is put in the record: the second value says so.
    pub fn verify(&self, record: &mut Record, inspector: &mut Inspector) -> (bool, bool) {
        let mut touched = false;
        for file in &mut record.files {
            let Ok(status) = inspector.status(file.path) else { return (false, false) };
            if file.stamp != Some(status.stamp) {
                let settled = status.is_settled_at(SystemTime::now());
                if Digest::of_file(&self.root.join(file.path)).ok() != Some(file.digest) {
                    return (false, false);
                }
                file.stamp = settled.then_some(status.stamp);
                touched = true;
            }
        }
        (true, touched)
    }

    /// Makes `files` the outputs of the job `id`. Each appears whole or not at all, and one that is
    /// right already is left alone. Gives the paths of the job's earlier outputs that were removed.
    pub fn install(
        &self,
        id: &str,
        source: &str,
        made: Made,
        files: &[(&str, Content)],
    ) -> Result<Vec<String>> {
        let earlier = self.record(id).map(|record| record.files).unwrap_or_default();
        let mut inspector = Inspector::new(&self.root);
        let mut owned = Vec::new();
        for &(path, content) in files {
            let digest = content.digest();
            let same = earlier.iter().find(|file| file.path == path && file.digest == digest);
            let stamp = same.and_then(|file| file.stamp);
            let stamp = stamp.filter(|&stamp| inspector.status(path).is_ok_and(|now| now.stamp == stamp));
            owned.push(OwnedFile { path, digest, stamp });
        }
        let dropped: Vec<_> =
            earlier.iter().filter(|old| files.iter().all(|new| new.0 != old.path)).collect();
        owned.extend(dropped.iter().copied());
        self.put(id, source, None, &owned)?;
        self.journal.flush()?;

        for (file, &(path, content)) in owned.iter_mut().zip(files) {
            if file.stamp.is_none() {
                // With the state lost, most files are right, and replacing one is slow on some systems.
                let found = earlier.is_empty().then(|| inspector.status(path).ok()).flatten();
                let is_right = |status: &Status| {
                    status.is_settled_at(SystemTime::now())
                        && Digest::of_file(&self.root.join(path)).ok() == Some(file.digest)
                };
                let write = || self.write(path, content).and_then(|()| inspector.status(path));
                let written = found.filter(is_right).map_or_else(write, Ok);
                let failed = |error| Error::at(&self.root.join(path), format_args!("cannot write: {error}"));
                file.stamp = Some(written.map_err(failed)?.stamp);
            }
        }
        let removed = self.remove_files(dropped.iter().map(|file| file.path))?;
        self.put(id, source, Some(made), &owned[..files.len()])?;
        Ok(removed)
    }

    /// Takes ownership of a file that the caller writes and keeps right itself, so that it is removed in time.
    pub fn claim(&self, path: &str) -> Result<()> {
        if self.record(path).is_none() {
            let files = vec![OwnedFile { path, digest: Digest::of(&[]), stamp: None }];
            self.journal.put(path, &Record { source: "", made: None, files })?;
            self.journal.flush()?;
        }
        Ok(())
    }

    fn write(&self, path: &str, content: Content) -> io::Result<()> {
        self.make_folder(paths::split(path).0)?;
        let temporary = self.temporary(path);
        let write = || {
            let mut file = File::create_new(&temporary).or_else(|_| {
                remove_if_present(&temporary)?;
                File::create_new(&temporary)
            })?;
            match content {
                Content::Bytes(bytes, _) => file.write_all(bytes)?,
                Content::File(source, digest) => {
                    if Digest::of_stream(File::open(source)?, &mut file)? != digest {
                        return Err(io::Error::other("its source changed during the build: build again"));
                    }
                }
            }
            stamp::seal(&file);
            drop(file);
            std::fs::rename(&temporary, self.root.join(path))
        };
        write().inspect_err(|_| drop(std::fs::remove_file(&temporary)))
    }

    /// Where `path` is written before it gets its name: always the same place, so that the next
    /// build finds what a killed one left.
    fn temporary(&self, path: &str) -> PathBuf {
        let (folder, name) = paths::split(path);
        self.root
            .join(folder)
            .join(format!(".hotpot-{:016x}.tmp", xxhash_rust::xxh3::xxh3_64(name.as_bytes())))
    }

    fn make_folder(&self, folder: &str) -> io::Result<()> {
        if !locked(&self.vetted).contains(folder) {
            if !self.is_inside(folder) {
                return Err(io::Error::other("a symlink leads out of the output folder: remove it"));
            }
            std::fs::create_dir_all(self.root.join(folder))?;
            locked(&self.vetted).insert(folder.into());
        }
        Ok(())
    }

    fn is_inside(&self, folder: &str) -> bool {
        paths::real(&self.root.join(folder)).is_ok_and(|real| real.starts_with(&self.root))
    }

    /// Removes the outputs of the job `id` and forgets it. Gives the paths that were there.
    pub fn remove(&self, id: &str) -> Result<Vec<String>> {
        let files = self.record(id).map(|record| record.files).unwrap_or_default();
        let removed = self.remove_files(files.iter().map(|file| file.path))?;
        self.journal.remove(id)?;
        // A folder goes with its last file. `remove_dir` refuses any other.
        let folders = files.iter().map(|file| paths::split(file.path).0);
        for folder in folders.filter(|folder| self.is_inside(folder)).map(Path::new) {
            for folder in folder.ancestors().filter(|folder| *folder != Path::new("")) {
                if std::fs::remove_dir(self.root.join(folder)).is_err() {
                    break;
                }
                locked(&self.vetted).clear();
            }
        }
        Ok(removed)
    }

    fn remove_files<'a>(&self, files: impl Iterator<Item = &'a str>) -> Result<Vec<String>> {
        let mut removed = Vec::new();
        for path in files.filter(|path| self.is_inside(paths::split(path).0)) {
            let file = self.root.join(path);
            if remove_if_present(&self.temporary(path)).at(&file)? | remove_if_present(&file).at(&file)? {
                removed.push(path.into());
            }
        }
        Ok(removed)
    }

    /// Ends a build: saves the records, and forgets what may change before the next one.
    pub fn commit(&mut self) -> Result<()> {
        locked(&self.vetted).clear();
        self.journal.commit()
    }
}

//! The files that builds have put in a folder: all writing to and removing from it happens here.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::choices::{Choices, Token};
use super::{Cursor, Journal, remove_if_present};
use crate::error::{At, Error, Result};
use crate::job::Notes;
use crate::stamp::{self, Inspector, Stamp, Status};
use crate::{Digest, locked, paths};

/// How the name of a file that is being written starts.
const TEMPORARY: &str = ".hotpot-";

/// What one job left in the folder, stored under the path of its main output.
#[derive(Serialize, Deserialize)]
pub struct Record<'a> {
    /// The source that the job is named after: how many bytes it shares with the ID, and the rest.
    #[serde(borrow)]
    source: (usize, &'a str),
    #[serde(skip)]
    id: &'a str,
    /// Absent while the files are being written, so that a killed build still owns them.
    pub made: Option<Made>,
    pub files: Vec<OwnedFile<'a>>,
}

impl<'a> Record<'a> {
    fn new(id: &'a str, source: &'a str, made: Option<Made>, files: Vec<OwnedFile<'a>>) -> Self {
        let shared =
            source.floor_char_boundary(id.bytes().zip(source.bytes()).take_while(|(a, b)| a == b).count());
        Self { source: (shared, &source[shared..]), id, made, files }
    }

    fn source_parts(&self) -> [&'a str; 2] {
        [self.id.get(..self.source.0).unwrap_or_default(), self.source.1]
    }

    /// The source that the job is named after.
    pub fn source(&self) -> String {
        self.source_parts().concat()
    }

    pub fn is_from(&self, source: &str) -> bool {
        let [start, end] = self.source_parts();
        source.strip_prefix(start) == Some(end)
    }
}

/// How a record's files came about.
#[derive(Clone, Serialize, Deserialize)]
pub struct Made {
    /// Half of the hash of the job's key.
    key: [u8; 16],
    /// Short hashes of two parts of the key, to say which of them changed.
    pub version: [u8; 4],
    pub settings: [u8; 4],
    /// All but the choices, which [`Ledger::choices`] gives.
    pub notes: Notes,
    choices: Token,
}

impl Made {
    pub fn new(key: &Digest, [version, settings]: [[u8; 4]; 2], notes: Notes) -> Self {
        Self { key: std::array::from_fn(|index| key.hash[index]), version, settings, notes, choices: [0; 8] }
    }

    pub fn is_by(&self, key: &Digest) -> bool {
        key.hash.starts_with(&self.key)
    }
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
    /// The bytes that the GPU holds for all of its job's files, if it is the job's main output.
    pub gpu_bytes: u64,
}

/// What to put in a file.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Bytes(&'a [u8], Digest),
    /// The same, with a file that was just written with them, to link to where the system can.
    Linked(&'a [u8], Digest, &'a Path),
    /// Another file, which must still have this digest. It may be larger than memory.
    File(&'a Path, Digest),
}

impl Content<'_> {
    fn digest(&self) -> Digest {
        let (Self::Bytes(_, digest) | Self::Linked(_, digest, _) | Self::File(_, digest)) = *self;
        digest
    }
}

pub struct Ledger {
    /// The real path of the folder.
    pub root: PathBuf,
    pub journal: Journal,
    choices: Choices,
    /// Folders known to be inside the root.
    vetted: Mutex<HashSet<String>>,
}

impl Ledger {
    pub fn new(root: PathBuf, journal: Journal, choices: Journal) -> Self {
        Self { root, journal, choices: Choices::new(choices), vetted: Mutex::default() }
    }

    pub fn record(&self, id: &str) -> Option<Record<'_>> {
        self.next_record(id, &mut Cursor::default()).filter(|_| paths::descends(id))
    }

    /// The same, for a caller that asks for many of the plan's outputs in roughly sorted order.
    pub fn next_record(&self, id: &str, cursor: &mut Cursor) -> Option<Record<'_>> {
        let (id, mut record): (_, Record) = self.journal.get_next(id, cursor)?;
        record.id = id;
        // The state may have come with a checkout, so its paths are anyone's word.
        record.files.retain(|file| file.path.is_empty() || paths::descends(file.path));
        record.files.iter_mut().filter(|file| file.path.is_empty()).for_each(|file| file.path = id);
        Some(record)
    }

    /// Sets the record of the job `id`. The main output's path is stored once, as the key.
    pub fn put(&self, id: &str, source: &str, made: Option<Made>, files: &[OwnedFile]) -> Result<()> {
        let files =
            files.iter().map(|&file| if file.path == id { OwnedFile { path: "", ..file } } else { file });
        self.journal.put(id, &Record::new(id, source, made, files.collect()))
    }

    /// The choices that the job made.
    pub fn choices(&self, made: &Made) -> Vec<String> {
        self.choices.get(made.choices)
    }

    /// Every file that is in place, as of the last commit, sorted by path.
    pub fn outputs(&self) -> Vec<Output<'_>> {
        let ids: Vec<_> = self.journal.keys().collect();
        let pieces = ids.par_chunks(1024).map(|ids| {
            let (mut outputs, mut cursor) = (Vec::with_capacity(ids.len()), Cursor::default());
            for &id in ids.iter().filter(|id| paths::descends(id)) {
                let Some(Record { made: Some(made), files, .. }) = self.next_record(id, &mut cursor) else {
                    continue;
                };
                outputs.extend(files.iter().map(|&OwnedFile { path, digest, .. }| Output {
                    path,
                    digest,
                    gpu_bytes: if path == id { made.notes.gpu_bytes } else { 0 },
                }));
            }
            outputs
        });
        let mut outputs = pieces.collect::<Vec<_>>().concat();
        // They are nearly in order, which a stable sort makes use of.
        outputs.sort_by_key(|output| output.path);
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

    /// Whether all is as it was written, given that nothing has happened but at `touched`.
    pub fn is_intact(&self, touched: &HashSet<PathBuf>) -> bool {
        let inner = touched.iter().filter_map(|path| path.strip_prefix(&self.root).ok());
        let mut ids: Vec<_> = inner.map(paths::from_native).collect();
        ids.retain(|id| !paths::split(id).1.starts_with(TEMPORARY));
        // Any other path may be a folder, or a file that is not its job's main one.
        if ids.iter().any(|id| self.record(id).is_none()) {
            ids = self.journal.keys().map(String::from).collect();
        }
        ids.par_chunks(256).all(|ids| {
            let mut inspector = Inspector::new(&self.root);
            ids.iter()
                .filter_map(|id| self.record(id))
                .all(|mut record| self.verify(&mut record, &mut inspector).0)
        })
    }

    /// Makes `files` the outputs of the job `id`. Each appears whole or not at all, and one that is
    /// right already is left alone. Gives the paths of the job's earlier outputs that were removed.
    pub fn install(
        &self,
        id: &str,
        source: &str,
        mut made: Made,
        files: &[(&str, Content)],
    ) -> Result<Vec<String>> {
        if self.journal.is_dry {
            let file = OwnedFile { path: id, digest: Digest::of(&[]), stamp: None };
            return self.put(id, source, Some(made), &[file]).map(|()| Vec::new());
        }
        made.choices = self.choices.put(&std::mem::take(&mut made.notes.choices))?;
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

    /// Installs a text that hotpot has generated from whatever `key` stands for.
    pub fn install_text(&self, path: &str, key: Digest, text: &str) -> Result<()> {
        let made = Made::new(&key, [[0; 4]; 2], Notes::default());
        let content = Content::Bytes(text.as_bytes(), Digest::of(text.as_bytes()));
        self.install(path, "", made, &[(path, content)]).map(drop)
    }

    /// Takes ownership of a file that the caller writes and keeps right itself, so that it is removed in time.
    pub fn claim(&self, path: &str) -> Result<()> {
        if self.record(path).is_none() {
            let files = vec![OwnedFile { path, digest: Digest::of(&[]), stamp: None }];
            self.journal.put(path, &Record::new(path, "", None, files))?;
            self.journal.flush()?;
        }
        Ok(())
    }

    fn write(&self, path: &str, content: Content) -> io::Result<()> {
        let folder = paths::split(path).0;
        if !self.is_inside(folder) {
            return Err(io::Error::other("a symlink leads out of the output folder: remove it"));
        }
        let temporary = self.temporary(path);
        let link = |twin| {
            std::fs::create_dir_all(self.root.join(folder))?;
            std::fs::hard_link(twin, &temporary)?;
            stamp::seal(&File::options().write(true).open(&temporary)?);
            std::fs::rename(&temporary, self.root.join(path))
        };
        if matches!(content, Content::Linked(.., twin) if link(twin).is_ok()) {
            return Ok(());
        }
        let write = || {
            let mut file = File::create_new(&temporary).or_else(|_| {
                std::fs::create_dir_all(self.root.join(folder))?;
                remove_if_present(&temporary)?;
                File::create_new(&temporary)
            })?;
            match content {
                Content::Bytes(bytes, _) | Content::Linked(bytes, ..) => file.write_all(bytes)?,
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
            .join(format!("{TEMPORARY}{:016x}.tmp", xxhash_rust::xxh3::xxh3_64(name.as_bytes())))
    }

    fn is_inside(&self, folder: &str) -> bool {
        if locked(&self.vetted).contains(folder) {
            return true;
        }
        let is_inside = paths::real(&self.root.join(folder)).is_ok_and(|real| real.starts_with(&self.root));
        locked(&self.vetted).extend(is_inside.then(|| folder.into()));
        is_inside
    }

    /// Removes the outputs of these jobs and forgets them. Gives the paths that were there.
    pub fn remove(&self, ids: &[&str]) -> Result<Vec<String>> {
        let files =
            |id: &&str| self.record(id).into_iter().flat_map(|record| record.files).map(|file| file.path);
        let mut paths: Vec<_> = ids.iter().flat_map(files).collect();
        paths.sort_unstable();
        let removed = if self.journal.is_dry {
            paths.into_iter().map(String::from).collect()
        } else {
            // A thread to a folder, roughly, since the system takes a folder's lock to remove a file.
            let removed = paths.par_chunks(256).map(|some| self.remove_files(some.iter().copied()));
            let removed = removed.collect::<Result<Vec<_>>>()?;
            self.remove_empty_folders(&paths);
            removed.into_iter().flatten().collect()
        };
        ids.iter().try_for_each(|id| self.journal.remove(id))?;
        Ok(removed)
    }

    /// A folder goes with its last file. `remove_dir` refuses any other.
    fn remove_empty_folders(&self, files: &[&str]) {
        let mut folders: Vec<_> = files.iter().map(|path| paths::split(path).0).collect();
        folders.dedup();
        for folder in folders.into_iter().filter(|folder| self.is_inside(folder)).map(Path::new) {
            for folder in folder.ancestors().filter(|folder| *folder != Path::new("")) {
                if std::fs::remove_dir(self.root.join(folder)).is_err() {
                    break;
                }
            }
        }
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
        self.journal.commit()?;
        let used = self.journal.keys().filter_map(|id| Some(self.journal.get::<Record>(id)?.made?.choices));
        self.choices.commit(self.journal.len(), used)
    }

    /// Deletes the records.
    pub fn delete(self) -> Result<()> {
        self.choices.journal.delete().and(self.journal.delete())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_reaches_nothing_outside_its_folder() {
        let folder = tempfile::tempdir().unwrap();
        let (root, outside) = (folder.path().canonicalize().unwrap().join("out"), folder.path().join("x"));
        std::fs::create_dir_all(root.join("d")).unwrap();
        std::fs::write(&outside, "").unwrap();
        let [files, choices] =
            ["files", "choices"].map(|name| Journal::load(folder.path().join(name)).unwrap());
        let mut ledger = Ledger::new(root, files, choices);
        let made = Made::new(&Digest::of(&[]), [[0; 4]; 2], Notes::default());
        for path in ["../x", "d/../../x", "d/..", "/hotpot-has-no-such-file", outside.to_str().unwrap()] {
            for id in [path, "fine"] {
                let file = OwnedFile { path, digest: Digest::of(&[]), stamp: None };
                ledger.put(id, "", Some(made.clone()), &[file]).unwrap();
                ledger.commit().unwrap();
                assert!(ledger.outputs().is_empty(), "{path}");
                assert!(ledger.remove(&[id]).unwrap().is_empty() && outside.exists(), "{path}");
            }
        }
    }
}

//! The files that builds have put in a folder: all writing to and removing from it happens here.

mod install;
mod ownership;
mod pack_digest;
mod remove;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

pub use install::Content;
pub use ownership::Policy;
use rayon::prelude::*;
pub use remove::Removal;
use serde::{Deserialize, Serialize};

use super::choices::{Choices, Token};
use super::{Cursor, Journal};
use crate::error::Result;
use crate::job::Notes;
use crate::stamp::{Inspector, Stamp};
use crate::{Digest, locked, paths};

/// How the name of a file that is being written starts.
const TEMPORARY: &str = ".hotpot-";
const LEADS_OUTSIDE: &str = "a symlink leads out of the output folder: remove it";

/// What one job left in the folder, stored under the path of its main output.
#[derive(Serialize, Deserialize)]
pub struct Record<'a> {
    /// The source that the job is named after: how many bytes it shares with the ID, and the rest.
    #[serde(borrow)]
    source: (usize, &'a str),
    #[serde(skip)]
    id: &'a str,
    /// Absent while the files are being written. `files` then has both the old ones and the new.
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

pub struct Ledger {
    /// The real path of the folder.
    pub root: PathBuf,
    pub journal: Journal,
    /// Whether its `.hpak` files are the build's own packs, and not copied assets.
    pub has_packs: bool,
    choices: Choices,
    /// The folder for copies of altered outputs.
    backups: PathBuf,
    /// Folders known to be inside the root.
    vetted: Mutex<HashSet<String>>,
    /// The job of each file that is not its main one, made when a file of unknown origin is first met.
    job_of_file: OnceLock<HashMap<String, String>>,
    /// Paths that have passed to another job in this build, and so outlive the one that had them.
    handed_over: Mutex<HashSet<String>>,
}

impl Ledger {
    pub fn new(root: PathBuf, journal: Journal, choices: Journal, backups: PathBuf) -> Self {
        let (vetted, job_of_file, handed_over) = Default::default();
        let choices = Choices::new(choices);
        Self { root, journal, has_packs: false, choices, backups, vetted, job_of_file, handed_over }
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

    /// Ends a build: saves the records, and forgets what may change before the next one.
    pub fn commit(&mut self) -> Result<()> {
        (self.vetted, self.job_of_file, self.handed_over) = Default::default();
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
        let mut ledger = Ledger::new(root, files, choices, folder.path().join("backups"));
        let made = Made::new(&Digest::of(&[]), [[0; 4]; 2], Notes::default());
        for path in ["../x", "d/../../x", "d/..", "/hotpot-has-no-such-file", outside.to_str().unwrap()] {
            for id in [path, "fine"] {
                let file = OwnedFile { path, digest: Digest::of(&[]), stamp: None };
                ledger.put(id, "", Some(made.clone()), &[file]).unwrap();
                ledger.commit().unwrap();
                assert!(ledger.outputs().is_empty(), "{path}");
                assert!(ledger.remove(&[id]).unwrap().removed.is_empty() && outside.exists(), "{path}");
            }
        }
    }
}

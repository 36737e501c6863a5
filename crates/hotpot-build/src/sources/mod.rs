//! The source files of a project, and their digests.

mod scan;
mod symlinks;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use rayon::prelude::*;
pub use scan::{Listing, holds_outputs, is_build_tree, is_litter, list};
pub use symlinks::route;

use crate::error::Result;
use crate::stamp::{Inspector, Stamp};
use crate::state::{Cursor, Journal};
use crate::{Digest, locked, paths};

/// One file, hashed at most once and only when something needs it.
pub struct Source {
    /// Relative to the source folder. It starts with `..` for a file that was named from outside.
    pub path: Box<str>,
    digest: Mutex<Option<std::result::Result<Digest, Box<str>>>>,
    /// Whether its content differs from what the last build saw.
    changed: AtomicBool,
    /// Whether the plan depends on its content, as it does on a model's.
    shapes_plan: AtomicBool,
}

impl Source {
    fn new(path: Box<str>) -> Arc<Self> {
        Arc::new(Self { path, digest: Mutex::default(), changed: false.into(), shapes_plan: false.into() })
    }

    pub fn has_changed(&self) -> bool {
        self.changed.load(Ordering::Relaxed)
    }

    pub fn shapes_plan(&self) -> bool {
        self.shapes_plan.load(Ordering::Relaxed)
    }

    pub fn mark_as_shaping_plan(&self) {
        self.shapes_plan.store(true, Ordering::Relaxed);
    }

    /// Has the file looked at again when it is next needed.
    pub fn forget(&self) {
        *locked(&self.digest) = None;
    }
}

/// What the journal holds for a source. There is no stamp while a write could still go unnoticed.
type Remembered = (Option<Stamp>, Digest);

struct Searched {
    real: Option<PathBuf>,
    /// Sorted, each with whether it is a symlink.
    names: Vec<(String, bool)>,
    /// The index of the first name that folds to each, made when a name is not found as it is spelt.
    folded: OnceLock<HashMap<String, usize>>,
}

impl Searched {
    fn get_folded(&self, name: &str) -> Option<&str> {
        let index = || {
            self.names
                .iter()
                .enumerate()
                .rev()
                .map(|(at, (name, _))| (paths::fold(name).into(), at))
                .collect()
        };
        self.folded.get_or_init(index).get(&*paths::fold(name)).map(|&at| &*self.names[at].0)
    }

    fn get(&self, name: &str) -> Option<&(String, bool)> {
        self.names.binary_search_by(|entry| entry.0.as_str().cmp(name)).ok().map(|index| &self.names[index])
    }
}

pub struct Sources {
    /// The real path of the source folder.
    pub root: PathBuf,
    /// What the scan found, sorted by path.
    pub listed: Vec<Arc<Source>>,
    /// Where the symlinks among them lead.
    pub links: Vec<PathBuf>,
    /// These three are as in [`Listing`].
    pub symlinks: Vec<PathBuf>,
    pub skipped: Vec<PathBuf>,
    pub output_folders: Vec<PathBuf>,
    /// What the scan could not read, each with the cause.
    pub faults: Vec<(String, String)>,
    /// Files that the scan does not cover, which a manifest or a model has named.
    named: Mutex<BTreeMap<String, Arc<Source>>>,
    missing: Mutex<BTreeSet<String>>,
    /// The folders that have been searched for those.
    searched: Mutex<HashMap<String, Arc<Searched>>>,
    /// The real paths of the sources that may lie outside the source folder, found when first needed.
    elsewhere: OnceLock<HashSet<PathBuf>>,
    journal: Journal,
}

impl Sources {
    pub fn new(root: PathBuf, listing: Listing, journal: Journal) -> Self {
        let listed = listing.files.into_par_iter().with_min_len(1024).map(Source::new).collect();
        let Listing { links, symlinks, skipped, output_folders, faults, .. } = listing;
        Self {
            root,
            listed,
            links,
            symlinks,
            skipped,
            output_folders,
            faults,
            named: Mutex::default(),
            missing: Mutex::default(),
            searched: Mutex::default(),
            elsewhere: OnceLock::new(),
            journal,
        }
    }

    /// Brings the list up to date with files that have come or gone, in folders that were scanned.
    pub fn relist(&mut self, come: &[String], gone: &[String]) {
        let gone: BTreeSet<_> = gone.iter().map(String::as_str).collect();
        self.listed.retain(|source| !gone.contains(&*source.path));
        self.listed.extend(come.iter().map(|path| Source::new(path[..].into())));
        // A stable sort merges the few into the rest in one pass.
        self.listed.sort_by(|a, b| a.path.cmp(&b.path));
        (self.named, self.missing, self.searched) = Default::default();
    }

    pub fn inspector(&self) -> Inspector<'_> {
        Inspector::new(&self.root)
    }

    pub fn file(&self, source: &Source) -> PathBuf {
        self.root.join(&*source.path)
    }

    /// The scanned file with exactly this path.
    pub fn get(&self, path: &str) -> Option<&Arc<Source>> {
        self.listed.binary_search_by(|source| (*source.path).cmp(path)).ok().map(|index| &self.listed[index])
    }

    /// Whether the scan found anything under `folder`.
    pub fn has_folder(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let first = self.listed.partition_point(|source| *source.path < *prefix);
        self.listed.get(first).is_some_and(|source| source.path.starts_with(&prefix))
    }

    /// The file at a resolved path, or else one that differs only by case, on every system alike.
    pub fn find(&self, path: &str) -> Option<Arc<Source>> {
        if let Some(source) = self.get(path) {
            return Some(source.clone());
        }
        let mut found = String::new();
        for part in path.split('/') {
            let folder = (part != "..").then(|| self.search(&found));
            let name = match &folder {
                Some(folder) if folder.get(part).is_none() => {
                    let Some(name) = folder.get_folded(part) else {
                        locked(&self.missing).insert(path.into());
                        return None;
                    };
                    name
                }
                _ => part,
            };
            found = paths::join(&found, name);
        }
        let name = |path: String| {
            locked(&self.named).entry(path).or_insert_with_key(|path| Source::new(path[..].into())).clone()
        };
        self.get(&found).cloned().or_else(|| Some(name(found)))
    }

    fn search(&self, folder: &str) -> Arc<Searched> {
        let list = || {
            let folder = self.root.join(folder);
            let describe = |entry: std::fs::DirEntry| {
                Some((
                    entry.file_name().into_string().ok()?,
                    !entry.file_type().is_ok_and(|kind| !kind.is_symlink()),
                ))
            };
            let mut names: Vec<_> =
                folder.read_dir().into_iter().flatten().flatten().filter_map(describe).collect();
            names.sort_unstable();
            Arc::new(Searched { real: paths::real(&folder).ok(), names, folded: OnceLock::new() })
        };
        locked(&self.searched).entry(folder.into()).or_insert_with(list).clone()
    }

    /// The real path of a resolved one. Files in one folder share the cost of finding it.
    pub fn real(&self, path: &str) -> io::Result<PathBuf> {
        let (folder, name) = paths::split(path);
        let folder = self.search(folder);
        match (&folder.real, folder.get(name)) {
            (Some(real), Some((_, false))) => Ok(real.join(name)),
            _ => paths::real(&self.root.join(path)),
        }
    }

    /// What [`find`](Self::find) has looked for beyond the scan, whether it was there or not.
    pub fn wanted(&self) -> Vec<PathBuf> {
        let (named, missing) = (locked(&self.named), locked(&self.missing));
        named.keys().chain(&*missing).map(|path| self.root.join(path)).collect()
    }

    /// Whether a real path in an output folder is that of a source, which a symlink, a model or a
    /// manifest has named. It is for after planning.
    pub fn is_source(&self, file: &Path) -> bool {
        let find = || {
            let named: Vec<_> = locked(&self.named).keys().cloned().collect();
            let named = named.iter().filter_map(|path| self.real(path).ok());
            self.links.iter().chain(&self.skipped).cloned().chain(named).collect()
        };
        self.elsewhere.get_or_init(find).contains(file)
    }

    /// Fills in the digest of each scanned file whose stamp is as remembered. It reads no file, and it
    /// needs no plan, so it can keep the threads busy that planning leaves idle.
    pub fn recall(&self) {
        self.listed.par_chunks(256).with_max_len(1).for_each(|some| {
            paths::prefetch(some.iter().map(|source| &*source.path));
            let (mut inspector, mut cursor) = (self.inspector(), Cursor::default());
            for source in some {
                let mut known = locked(&source.digest);
                if known.is_none()
                    && let Some((_, (Some(stamp), digest))) =
                        self.journal.get_next::<Remembered>(&source.path, &mut cursor)
                    && inspector.status(&source.path).is_ok_and(|status| status.stamp == stamp)
                {
                    *known = Some(Ok(digest));
                }
            }
        });
    }

    /// The digest of a source, or why it cannot be read.
    pub fn digest(
        &self,
        source: &Source,
        inspector: &mut Inspector,
    ) -> std::result::Result<Digest, Box<str>> {
        let look = || self.look_at(source, inspector).map_err(|error| format!("cannot read: {error}").into());
        locked(&source.digest).get_or_insert_with(look).clone()
    }

    fn look_at(&self, source: &Source, inspector: &mut Inspector) -> io::Result<Digest> {
        let remembered: Option<Remembered> = self.journal.get(&source.path);
        let status = inspector.status(&source.path)?;
        if let Some((stamp, digest)) = remembered
            && stamp == Some(status.stamp)
        {
            return Ok(digest);
        }
        // Judged before reading: if it is settled now, a write that the read misses changes the stamp.
        let stamp = status.is_settled_at(SystemTime::now()).then_some(status.stamp);
        let digest = Digest::of_file(&self.file(source))?;
        source.changed.store(remembered.is_none_or(|(_, earlier)| earlier != digest), Ordering::Relaxed);
        self.journal.put(&source.path, &(stamp, digest)).map_err(io::Error::other)?;
        Ok(digest)
    }

    /// The scanned or named file with exactly this path.
    pub fn known(&self, path: &str) -> Option<Arc<Source>> {
        self.get(path).cloned().or_else(|| locked(&self.named).get(path).cloned())
    }

    /// Removes the files that are gone from a journal keyed by path, once there are enough to matter.
    pub fn forget_absent_in(&self, journal: &Journal) -> Result<()> {
        let present = self.listed.len() + locked(&self.named).len();
        if journal.len() <= present + present / 8 {
            return Ok(());
        }
        journal.keys().filter(|path| self.known(path).is_none()).try_for_each(|path| journal.remove(path))
    }

    /// Saves the new digests.
    pub fn commit(&mut self) -> Result<()> {
        self.elsewhere.take();
        self.forget_absent_in(&self.journal)?;
        self.journal.commit()
    }

    /// `file` as a path of this build, if it is under the source folder.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        file.strip_prefix(&self.root).ok().map(paths::from_native)
    }
}

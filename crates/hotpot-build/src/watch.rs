//! Building whenever a source changes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind};
use notify::{Config, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::error::{Error, Result};
use crate::event::{Observer, Summary};
use crate::manifest::{TOML_NAME, XML_NAME};
use crate::paths;
use crate::session::{Build, Changes, Session};
use crate::sources::{holds_outputs, is_litter, route};

/// The silence that ends a save. Only Linux says when a writer closes a file.
const QUIET: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 4 } else { 30 });
/// The same while a changed file is still open for writing.
const QUIET_WHILE_OPEN: Duration = Duration::from_millis(1500);
/// The longest that a stream of changes puts off a build.
const PATIENCE: Duration = Duration::from_secs(3);

impl Session {
    /// Builds, and builds again after every change, until `built` breaks.
    ///
    /// `built` gets the outcome of each build and how long it took. A mistake in the manifest is such
    /// an outcome, and watching goes on, unless it is there from the start.
    pub fn watch(
        &mut self,
        observer: Observer,
        mut built: impl FnMut(Result<Summary>, Duration) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut watch = Watch::new()?;
        let layout = self.layout()?;
        watch.cover(self.path(), &layout.source, layout.manifest.as_deref(), None)?;
        let mut changes = Changes { everything: true, ..Changes::default() };
        for round in 0.. {
            let started = Instant::now();
            let outcome = self.rebuild(&changes, observer);
            if let (0, Err(error @ Error::Usage(_))) = (round, &outcome) {
                return Err(error.clone());
            }
            let elapsed = started.elapsed();
            let layout = self.last().map_or(&layout, |build| &build.layout);
            let grew = watch.cover(self.path(), &layout.source, layout.manifest.as_deref(), self.last())?;
            if built(outcome, elapsed).is_break() {
                break;
            }
            // What has only now come under watch may have changed since it was read.
            changes = if grew {
                Changes { everything: true, ..Changes::default() }
            } else {
                watch.wait(self.last())?
            };
        }
        Ok(())
    }
}

struct Watch {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<notify::Event>>,
    watched: HashMap<PathBuf, RecursiveMode>,
    source: PathBuf,
    /// The manifest, or where one would be.
    manifests: Vec<PathBuf>,
    /// The folders that builds write in.
    written: Vec<PathBuf>,
    /// Files beyond the scan that the build has looked for, and the symlinks on the way to any file.
    wanted: Vec<PathBuf>,
    /// Where the sources' symlinks lead.
    links: Vec<PathBuf>,
}

fn cannot_watch(error: impl std::fmt::Display) -> Error {
    Error::Project(format!("cannot watch for changes: {error}"))
}

impl Watch {
    fn new() -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(kinds);
        let watcher = RecommendedWatcher::new(sender, config).map_err(cannot_watch)?;
        let (source, manifests, written, wanted, links) = Default::default();
        Ok(Self { watcher, events, watched: HashMap::new(), source, manifests, written, wanted, links })
    }

    /// Watches all that `build` has read, and says whether any of it is new.
    fn cover(
        &mut self,
        path: &Path,
        source: &Path,
        manifest: Option<&Path>,
        build: Option<&Build>,
    ) -> Result<bool> {
        self.source = source.into();
        let possible = [TOML_NAME, XML_NAME].map(|name| path.join(name));
        let possible = if path.is_dir() { &possible[..] } else { &[path.to_owned()] };
        let possible = possible.iter().filter_map(|file| {
            let file = std::path::absolute(file).ok()?;
            Some(route(&paths::real(file.parent()?).ok()?.join(file.file_name()?)))
        });
        self.manifests = possible.flatten().chain(manifest.map(PathBuf::from)).collect();
        if let Some(build) = build {
            self.written.clone_from(&build.written);
            let stops = |file: PathBuf| match file.canonicalize() {
                Ok(real) if real == file => vec![real],
                _ => route(&file),
            };
            // A symlink's target is watched as a link if the scan found it, and is wanted if not.
            let on_the_way = build.sources.symlinks.iter().flat_map(|symlink| route(symlink));
            let found: HashSet<_> = build.sources.links.iter().collect();
            let on_the_way = on_the_way.filter(|stop| !found.contains(stop));
            self.wanted = build.sources.wanted().into_iter().flat_map(stops).chain(on_the_way).collect();
            self.links.clone_from(&build.sources.links);
        }
        let links = self.links.iter();
        let mut needed = vec![(source, RecursiveMode::Recursive)];
        needed.extend(
            links.clone().filter(|link| link.is_dir()).map(|link| (&**link, RecursiveMode::Recursive)),
        );
        // A file is watched through its folder, since saving often replaces it. So is the source folder.
        let mut folders = BTreeSet::new();
        for file in self.manifests.iter().chain(&self.wanted).chain(links).chain([&self.source]) {
            // The folders above that may be moved too, up to those that hold the sources.
            for folder in file.ancestors().skip(1).filter(|folder| folder.is_dir()) {
                if !folders.insert(folder) || source.starts_with(folder) {
                    break;
                }
            }
        }
        needed.extend(folders.into_iter().map(|folder| (folder, RecursiveMode::NonRecursive)));
        let outputs = build.into_iter().flat_map(Build::ledgers);
        needed.extend(outputs.map(|ledger| (&*ledger.root, RecursiveMode::Recursive)));
        let mut grew = false;
        for (folder, mode) in needed {
            let is_covered = self.watched.get(folder) == Some(&mode)
                || folder.ancestors().any(|above| self.watched.get(above) == Some(&RecursiveMode::Recursive));
            if !is_covered && folder.is_dir() {
                match self.watcher.watch(folder, mode) {
                    Ok(()) => grew |= build.is_some() && !self.is_written(folder),
                    // It has gone in this instant, and is watched when it is back.
                    Err(_) if !folder.is_dir() => {
                        grew = true;
                        continue;
                    }
                    // A folder around a file need not be ours to read.
                    Err(_) if mode == RecursiveMode::NonRecursive && folder.read_dir().is_err() => {}
                    Err(_) if mode == RecursiveMode::NonRecursive && Some(folder) == source.parent() => {}
                    Err(error) => return Err(cannot_watch(error)),
                }
                self.watched.insert(folder.into(), mode);
            }
        }
        Ok(grew)
    }

    /// Waits for a change that matters, and for the save that it is part of to end.
    ///
    /// Damage to an output is mended by the next build but starts none, so as not to race whoever is
    /// emptying the folder.
    fn wait(&mut self, build: Option<&Build>) -> Result<Changes> {
        // A folder that went between its build and the start of its watch has sent no event.
        let is_unwatched = |root: &Path| {
            !root.ancestors().any(|folder| self.watched.get(folder) == Some(&RecursiveMode::Recursive))
        };
        let mut is_damaged =
            build.into_iter().flat_map(Build::ledgers).any(|ledger| is_unwatched(&ledger.root));
        loop {
            let mut next = Some(self.events.recv().map_err(cannot_watch)?);
            let deadline = Instant::now() + PATIENCE;
            let (mut changes, mut touched, mut open) = (Changes::default(), HashSet::new(), HashSet::new());
            let (mut last_heard, mut outputs) = (Instant::now(), HashSet::new());
            while let Some(event) = next {
                match event {
                    Ok(event) if !event.need_rescan() => {
                        for path in event.paths {
                            if self.is_written(&path) {
                                outputs.insert(path);
                                continue;
                            } else if !self.is_relevant(&path, event.kind) {
                                continue;
                            }
                            match event.kind {
                                EventKind::Modify(ModifyKind::Data(_))
                                | EventKind::Create(CreateKind::File)
                                    if cfg!(target_os = "linux") =>
                                {
                                    _ = open.insert(path.clone())
                                }
                                EventKind::Access(AccessKind::Close(AccessMode::Write))
                                | EventKind::Remove(_)
                                | EventKind::Modify(ModifyKind::Name(_)) => _ = open.remove(&path),
                                _ => {}
                            }
                            last_heard = Instant::now();
                            touched.insert(path);
                        }
                    }
                    // Events were lost.
                    _ => changes.everything = true,
                }
                let until = deadline.min(last_heard + if open.is_empty() { QUIET } else { QUIET_WHILE_OPEN });
                next = until
                    .checked_duration_since(Instant::now())
                    .and_then(|left| self.events.recv_timeout(left).ok());
            }
            for path in touched {
                // The folder was replaced, and its watches went with the old one.
                for (folder, _) in self.watched.extract_if(|folder, _| folder.starts_with(&path)) {
                    let _ = self.watcher.unwatch(&folder);
                    changes.everything = true;
                }
                self.classify(&path, build, &mut changes);
            }
            // Where case is ignored, a file renamed to another case seems to be both.
            changes.everything |= !changes.come.is_empty() && !changes.edited.is_empty();
            for folder in &outputs {
                if self.watched.remove(folder).is_some() {
                    // It may have been replaced, so the next build watches it afresh.
                    let _ = self.watcher.unwatch(folder);
                    is_damaged = true;
                }
            }
            is_damaged = is_damaged
                || build.is_some_and(|build| !build.ledgers().all(|ledger| ledger.is_intact(&outputs)));
            let Changes { everything, edited, come, gone } = &changes;
            if *everything || edited.len() + come.len() + gone.len() > 0 {
                return Ok(Changes { everything: *everything || is_damaged, ..changes });
            }
        }
    }

    fn is_written(&self, path: &Path) -> bool {
        self.written.iter().any(|folder| path.starts_with(folder))
    }

    /// Whether an event could matter at all, so that the rest do not put off a build.
    fn is_relevant(&self, path: &Path, kind: EventKind) -> bool {
        let is_about_contents = matches!(kind, EventKind::Modify(modify) if !matches!(modify, ModifyKind::Name(_)))
            && path.is_dir();
        let in_tree = self
            .watched
            .iter()
            .filter(|(_, mode)| **mode == RecursiveMode::Recursive)
            .filter_map(|(root, _)| Some((root, path.strip_prefix(root).ok()?)));
        let is_scanned = |(root, inner): (&PathBuf, &Path)| {
            !inner.iter().any(|name| is_litter(&name.to_string_lossy()))
                && !path.ancestors().take_while(|above| above != root).any(holds_outputs)
        };
        let is_named = || {
            self.manifests.iter().chain(&self.wanted).chain([&self.source]).any(|file| file.starts_with(path))
        };
        let leads_to_link =
            || self.links.iter().chain(self.watched.keys()).any(|link| link.starts_with(path));
        !is_about_contents && (in_tree.into_iter().any(is_scanned) || is_named() || leads_to_link())
    }

    fn classify(&self, file: &Path, build: Option<&Build>, changes: &mut Changes) {
        let Some(Build { sources, manifest, .. }) = build else { return changes.everything = true };
        let path = sources.path_of(file).unwrap_or_default();
        let is_linked = self.links.iter().any(|link| file.starts_with(link) || link.starts_with(file));
        let kind = file.symlink_metadata().map(|metadata| metadata.file_type()).map_err(|error| error.kind());
        let is_file = kind.is_ok_and(|kind| kind.is_file());
        // Whether nothing depends on the file's presence but the list of sources.
        let is_ordinary = || {
            manifest.resources.is_none()
                && self.links.is_empty()
                && file.to_str().is_some()
                && !self.manifests.iter().chain(&self.wanted).any(|named| named.starts_with(file))
                && !sources.has_folder(&path)
                && sources.faults.iter().all(|fault| fault.0 != path)
        };
        match sources.known(&path) {
            Some(source) if !is_linked && is_file => changes.edited.push(source),
            Some(_) if kind == Err(ErrorKind::NotFound) && is_ordinary() => changes.gone.push(path),
            Some(_) => changes.everything = true,
            None if is_file && !path.is_empty() && is_ordinary() => changes.come.push(path),
            None => {
                let is_named = self.manifests.iter().chain(&self.wanted).any(|named| named.starts_with(file));
                let was_there =
                    sources.has_folder(&path) || sources.faults.iter().any(|fault| fault.0 == path);
                // A file that has come and gone already was an editor's temporary one.
                let has_come = manifest.resources.is_none() && kind.is_ok();
                changes.everything |= is_linked || is_named || was_there || has_come;
            }
        }
    }
}

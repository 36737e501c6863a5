//! One mounted pack or folder.

use std::boxed::Box;
use std::collections::HashMap;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use memmap2::Mmap;
use walkdir::WalkDir;

use super::stamp::Stamp;
use super::{Asset, LoadError, asset};
use crate::id_of;
use crate::pack::{Entry, Pack};

self_cell::self_cell! {
    struct MappedPack {
        owner: Arc<Mmap>,
        #[covariant]
        dependent: Pack,
    }
}

/// A mounted path, and what was there when it was last looked at.
pub(super) struct Layer {
    pub(super) root: PathBuf,
    contents: Contents,
}

enum Contents {
    Pack(MappedPack, Stamp),
    Folder(HashMap<u64, LooseFile>),
}

#[derive(PartialEq)]
struct LooseFile {
    path: String,
    stamp: Stamp,
}

/// An asset in a layer, not yet loaded.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    root: &'a Path,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Packed(&'a MappedPack, Entry<'a>),
    Loose(&'a LooseFile),
}

impl Layer {
    pub(super) fn open(root: PathBuf) -> Result<Self, LoadError> {
        let is_folder = root.metadata().map_err(LoadError::io(&root))?.is_dir();
        let contents = if is_folder { Contents::Folder(list(&root)?) } else { map_pack(&root)? };
        Ok(Self { root, contents })
    }

    /// This layer as it is now, unless nothing has changed. One that is gone is empty until it returns.
    pub(super) fn reopen(&self) -> Result<Option<Self>, LoadError> {
        if let Contents::Pack(_, stamp) = &self.contents
            && self.root.metadata().is_ok_and(|metadata| Stamp::from(&metadata) == *stamp)
        {
            return Ok(None);
        }
        let now = match Self::open(self.root.clone()) {
            Err(LoadError::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
                Self { root: self.root.clone(), contents: Contents::Folder(HashMap::new()) }
            }
            other => other?,
        };
        Ok(match (&self.contents, &now.contents) {
            (Contents::Folder(before), Contents::Folder(after)) if before == after => None,
            _ => Some(now),
        })
    }

    #[inline]
    pub(super) fn get(&self, id: u64) -> Option<Found<'_>> {
        let source = match &self.contents {
            Contents::Pack(pack, _) => Source::Packed(pack, pack.borrow_dependent().get(id)?),
            Contents::Folder(files) => Source::Loose(files.get(&id)?),
        };
        Some(Found { root: &self.root, source })
    }

    /// Every asset's path, in no order.
    pub(super) fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        match &self.contents {
            Contents::Pack(pack, _) => Box::new(pack.borrow_dependent().entries().map(|entry| entry.path())),
            Contents::Folder(files) => Box::new(files.values().map(|file| file.path.as_str())),
        }
    }
}

fn map_pack(path: &Path) -> Result<Contents, LoadError> {
    let open = || {
        let file = File::open(path)?;
        Ok((Stamp::from(&file.metadata()?), asset::map(&file)?))
    };
    let (stamp, map) = open().map_err(LoadError::io(path))?;
    let pack = MappedPack::try_new(Arc::new(map), |map| Pack::open(map))
        .map_err(|cause| LoadError::Invalid { path: path.into(), cause })?;
    Ok(Contents::Pack(pack, stamp))
}

/// The files under `root`, less hidden ones, which include a build's temporary files.
fn list(root: &Path) -> Result<HashMap<u64, LooseFile>, LoadError> {
    let is_listed = |name: &str| !name.starts_with('.');
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    let mut files = HashMap::new();
    for entry in walk.filter_entry(|entry| entry.file_name().to_str().is_some_and(is_listed)) {
        match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
            Ok((metadata, entry)) if metadata.is_file() => {
                let parts = entry.path().iter().skip(root.iter().count());
                let path = parts.filter_map(|part| part.to_str()).collect::<Vec<_>>().join("/");
                files.insert(id_of(&path), LooseFile { path, stamp: Stamp::from(&metadata) });
            }
            Ok(_) => {}
            // Links that loop or dangle, and files that a running build has just removed, are not assets.
            Err(error) if error.io_error().is_none_or(|cause| cause.kind() == ErrorKind::NotFound) => {}
            Err(error) => {
                let path = error.path().unwrap_or(root).into();
                return Err(LoadError::Io { path, cause: error.into() });
            }
        }
    }
    Ok(files)
}

impl Found<'_> {
    #[inline]
    pub(super) fn is_at(&self, path: &str) -> bool {
        match self.source {
            Source::Packed(_, entry) => entry.path_bytes() == path.as_bytes(),
            Source::Loose(file) => file.path == path,
        }
    }

    /// Whether the two are known to hold the same bytes.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (self.source, other.source) {
            (Source::Packed(_, a), Source::Packed(_, b)) => {
                a.record().blob.checksum == b.record().blob.checksum
            }
            (Source::Loose(a), Source::Loose(b)) => self.root == other.root && a == b,
            _ => false,
        }
    }

    #[inline]
    pub(super) fn load(&self, verify: bool) -> Result<Asset, LoadError> {
        match self.source {
            Source::Packed(pack, entry) => {
                let invalid = |cause| LoadError::Invalid { path: self.root.join(entry.path()), cause };
                let in_place = entry.bytes();
                // Decompressing reads every byte anyway, and LZ4 would not notice most damage.
                if verify || in_place.is_none() {
                    entry.verify().map_err(invalid)?;
                }
                if in_place.is_some() {
                    return Ok(Asset::within(pack.borrow_owner(), in_place));
                }
                let mut bytes = Vec::new();
                bytes
                    .try_reserve_exact(entry.size())
                    .map_err(|full| LoadError::io(self.root)(full.into()))?;
                bytes.resize(entry.size(), 0);
                entry.read_into(&mut bytes).map_err(invalid)?;
                Ok(bytes.into())
            }
            // Not mapped: people and tools rewrite loose files in place, which would crash the game.
            Source::Loose(file) => {
                let path = self.root.join(&file.path);
                Ok(std::fs::read(&path).map_err(LoadError::io(&path))?.into())
            }
        }
    }
}

//! A virtual file system: packs and loose folders, layered, with reload.

mod asset;
mod error;
mod layer;
mod stamp;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

pub use self::asset::Asset;
pub use self::error::LoadError;
use self::layer::{Found, Layer};
use crate::id_of;

/// Packs and folders seen as one tree, in which later mounts hide earlier ones.
///
/// Any number of threads may load at once.
///
/// ```no_run
/// # fn main() -> Result<(), hotpot_runtime::vfs::LoadError> {
/// let mut vfs = hotpot_runtime::vfs::Vfs::new();
/// vfs.mount("desktop.hpak")?;
/// vfs.mount("mods/winter")?;
/// let script = vfs.find("scripts/main.lua")?;
/// for change in vfs.reload()? {
///     println!("{} was {:?}", change.path, change.kind);
/// }
/// # Ok(()) }
/// ```
#[derive(Default)]
pub struct Vfs {
    layers: Vec<Layer>,
    verify: bool,
}

/// An asset that loads differently after [`Vfs::reload`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Its path.
    pub path: String,
    /// Its [ID](id_of).
    pub id: u64,
    /// What happened to it.
    pub kind: ChangeKind,
}

/// What happened to an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// No layer had it.
    Added,
    /// It has other contents, was written again, or comes from another layer.
    Modified,
    /// No layer has it now.
    Removed,
}

impl Vfs {
    /// A file system with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to check every pack entry against its checksum as it is loaded. Compressed ones always are.
    pub fn set_verify(&mut self, verify: bool) {
        self.verify = verify;
    }

    /// Lays a pack or a folder over what is mounted.
    ///
    /// A pack is mapped: it may be replaced, as a build does it, but must not be rewritten in place.
    /// A folder is listed now and at each [`reload`](Self::reload).
    pub fn mount(&mut self, path: impl AsRef<Path>) -> Result<(), LoadError> {
        self.layers.push(Layer::open(absolute(path.as_ref())?)?);
        Ok(())
    }

    /// Removes what was mounted from `path`, and says whether anything was.
    pub fn unmount(&mut self, path: impl AsRef<Path>) -> bool {
        let root = absolute(path.as_ref()).ok();
        self.layers.extract_if(.., |layer| Some(&layer.root) == root.as_ref()).count() > 0
    }

    /// The asset that has this [ID](id_of). From an uncompressed pack, nothing is copied or allocated.
    #[inline]
    pub fn get(&self, id: impl Into<u64>) -> Result<Asset, LoadError> {
        let id = id.into();
        topmost(self.layers.iter(), id).ok_or(LoadError::UnknownId(id))?.load(self.verify)
    }

    /// The asset at this path, such as `ui/button.dds`. Case matters on every system.
    #[inline]
    pub fn find(&self, path: &str) -> Result<Asset, LoadError> {
        let found = topmost(self.layers.iter(), id_of(path)).filter(|found| found.is_at(path));
        found.ok_or_else(|| LoadError::UnknownPath(path.into()))?.load(self.verify)
    }

    /// Whether any layer has the asset with this [ID](id_of).
    pub fn contains(&self, id: impl Into<u64>) -> bool {
        topmost(self.layers.iter(), id.into()).is_some()
    }

    /// The path of every asset.
    pub fn paths(&self) -> BTreeSet<&str> {
        self.layers.iter().flat_map(Layer::paths).collect()
    }

    /// Looks at every layer again, and lists by path the assets that now load differently.
    ///
    /// It costs one `stat` for an unchanged pack and one for each loose file. A layer that is gone is
    /// empty until it returns. After an error, nothing has changed.
    pub fn reload(&mut self) -> Result<Vec<Change>, LoadError> {
        let reopened = self.layers.iter().map(Layer::reopen).collect::<Result<Vec<_>, _>>()?;
        let pairs = self.layers.iter().zip(&reopened);
        let layers_now = pairs.clone().map(|(before, now)| now.as_ref().unwrap_or(before));
        let mut changes: Vec<_> = pairs
            .filter_map(|(before, now)| Some(now.as_ref()?.paths().chain(before.paths())))
            .flatten()
            .filter_map(|path| {
                let id = id_of(path);
                let kind = match (topmost(self.layers.iter(), id), topmost(layers_now.clone(), id)) {
                    (None, Some(_)) => ChangeKind::Added,
                    (Some(_), None) => ChangeKind::Removed,
                    (Some(before), Some(now)) if !before.is_same(&now) => ChangeKind::Modified,
                    _ => return None,
                };
                Some(Change { path: path.into(), id, kind })
            })
            .collect();
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        changes.dedup();
        for (layer, now) in self.layers.iter_mut().zip(reopened) {
            if let Some(now) = now {
                *layer = now;
            }
        }
        Ok(changes)
    }
}

impl core::fmt::Debug for Vfs {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.layers.iter().map(|layer| &layer.root)).finish()
    }
}

/// A mount must keep its meaning if the game changes its working folder.
fn absolute(path: &Path) -> Result<PathBuf, LoadError> {
    std::path::absolute(path).map_err(LoadError::io(path))
}

#[inline]
fn topmost<'a>(layers: impl DoubleEndedIterator<Item = &'a Layer>, id: u64) -> Option<Found<'a>> {
    layers.rev().find_map(|layer| layer.get(id))
}

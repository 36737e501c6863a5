//! The cooked files on show, and noticing when they change.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hotpot_runtime::pack::layout::SIGNATURE;
use hotpot_runtime::vfs::{Asset, Vfs};
use hotpot_window::Result;

/// What an asset is, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Texture,
    Mesh,
    Atlas,
}

impl Kind {
    pub fn of(path: &str) -> Option<Self> {
        match extension(path).as_str() {
            "hmesh" | "glb" => Some(Self::Mesh),
            "hatlas" => Some(Self::Atlas),
            other => hotpot_cook::texture::is_source(other).then_some(Self::Texture),
        }
    }
}

/// In lower case.
pub fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The path that `relative` names from the folder of `path`.
pub fn beside(path: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// A folder, a pack, or one file and those that it names.
pub struct Library {
    /// What paths are relative to. For a pack, the folder that it was made from.
    pub root: PathBuf,
    /// The assets that can be shown, in order.
    pub paths: Vec<String>,
    store: Store,
}

enum Store {
    Mounted(Vfs),
    /// A lone file's folder may be huge, so only what has been read is watched.
    Loose(RefCell<BTreeMap<PathBuf, Stamp>>),
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|facts| Ok((facts.modified()?, facts.len()))).ok()
}

impl Library {
    pub fn open(path: &Path) -> Result<Self> {
        let in_file = |error| format!("{}: {error}", path.display());
        let whole = std::path::absolute(path).map_err(in_file)?;
        let is_folder = path.metadata().map_err(in_file)?.is_dir();
        if !is_folder && !is_pack(path).map_err(in_file)? {
            let name =
                whole.file_name().and_then(|name| name.to_str()).ok_or("the file's name is not UTF-8")?;
            let (root, paths) = (whole.with_file_name(""), vec![name.into()]);
            return Ok(Self { root, paths, store: Store::Loose(RefCell::default()) });
        }
        let mut vfs = Vfs::new();
        vfs.set_verify(true);
        vfs.mount(path)?;
        let root = if is_folder { whole } else { whole.with_extension("") };
        Ok(Self { root, paths: viewable(&vfs), store: Store::Mounted(vfs) })
    }

    pub fn is_browsable(&self) -> bool {
        matches!(self.store, Store::Mounted(_))
    }

    pub fn read(&self, path: &str) -> Result<Asset> {
        let file = self.root.join(path);
        match &self.store {
            Store::Mounted(vfs) if !path.starts_with("../") => return Ok(vfs.find(path)?),
            Store::Mounted(_) => {}
            Store::Loose(stamps) => drop(stamps.borrow_mut().insert(file.clone(), stamp(&file))),
        }
        Ok(read_file(&file)?.into())
    }

    /// Whether anything has changed since the last look.
    pub fn poll(&mut self) -> bool {
        match &mut self.store {
            // What cannot be read now is being written, and is looked at again next time.
            Store::Mounted(vfs) => vfs.reload().is_ok_and(|changes| {
                if !changes.is_empty() {
                    self.paths = viewable(vfs);
                }
                !changes.is_empty()
            }),
            Store::Loose(stamps) => {
                let changed = |(file, before): (&PathBuf, &mut Stamp)| {
                    std::mem::replace(before, stamp(file)) != *before
                };
                stamps.get_mut().iter_mut().map(changed).filter(|&changed| changed).count() > 0
            }
        }
    }
}

/// Reads, and does not map: the file may be one that an artist is saving.
fn is_pack(path: &Path) -> io::Result<bool> {
    let mut magic = Vec::new();
    if path.is_file() {
        File::open(path)?.take(SIGNATURE.magic.len() as u64).read_to_end(&mut magic)?;
    }
    Ok(magic == SIGNATURE.magic)
}

/// Refuses devices and pipes, which a model might name and which need never end.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    if path.metadata()?.is_file() { std::fs::read(path) } else { Err(io::Error::other("it is not a file")) }
}

fn viewable(vfs: &Vfs) -> Vec<String> {
    let mut paths: Vec<&str> = vfs.paths().into_iter().filter(|path| Kind::of(path).is_some()).collect();
    paths.sort_by_key(|path| path.rsplit_once('/').unwrap_or(("", path)));
    paths.into_iter().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn relative_paths_are_resolved_and_may_leave_the_root() {
        assert_eq!(super::beside("a/b/pot.hmesh", "../t/./x.dds"), "a/t/x.dds");
        assert_eq!(super::beside("pot.hmesh", "../../x.dds"), "../../x.dds");
    }
}

//! Listing a source folder.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::{cache, paths, state};

/// Files that mark a folder as another tool's output: Cargo's or a cache's, and CMake's.
const BUILD_TREE_MARKERS: [&str; 2] = [cache::TAG, "CMakeCache.txt"];

/// What was found under a folder.
#[derive(Default)]
pub struct Listing {
    /// Every file, sorted.
    pub files: Vec<Box<str>>,
    /// Where symlinks lead.
    pub links: Vec<PathBuf>,
    /// The symlinks themselves, including those that lead nowhere.
    pub symlinks: Vec<PathBuf>,
    /// The real paths that were met and left out as excluded.
    pub skipped: Vec<PathBuf>,
    /// The folders that were left out as the output of other builds or tools.
    pub output_folders: Vec<PathBuf>,
    /// The paths that could not be read, each with the cause.
    pub faults: Vec<(String, String)>,
}

const LITTER_NAMES: [&str; 4] = ["Thumbs.db", "desktop.ini", "__MACOSX", "Icon\r"];
const LITTER_EXTENSIONS: [&str; 10] =
    ["temp", "swp", "swo", "swx", "bak", "orig", "part", "crdownload", "blend1", "blend2"];

/// Whether a name is hidden, or is one that editors and file managers leave beside real files.
pub fn is_litter(name: &str) -> bool {
    let (stem, extension) = paths::split_extension(name);
    let is_any = |text: &str, words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    // As in `a.png.tmp`, `a.png.tmp42` and `a.tmp.png`.
    let is_temporary = |part: &str| {
        part.split_at_checked(3).is_some_and(|(word, rest)| {
            is_any(word, &["tmp"]) && rest.bytes().all(|byte| byte.is_ascii_digit())
        })
    };
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || name.starts_with('#') && name.ends_with('#')
        || name.ends_with("___") && name.contains("___jb_")
        || is_temporary(extension)
        || is_temporary(paths::split_extension(stem).1)
        || is_any(extension, &LITTER_EXTENSIONS)
        || is_any(name, &LITTER_NAMES)
}

/// Whether a folder is one that the scan passes by as some tool's output.
pub fn holds_outputs(folder: &Path) -> bool {
    folder.join(state::FOLDER).exists() || is_build_tree(folder)
}

/// Whether a folder is another tool's output.
pub fn is_build_tree(folder: &Path) -> bool {
    BUILD_TREE_MARKERS.iter().any(|marker| folder.join(marker).exists())
}

/// Lists the real folder `root`, without the real paths in `excluded` or anything under them.
pub fn list(root: &Path, excluded: &[PathBuf]) -> Listing {
    Folder { path: "", real: root, parent: None }.list(excluded)
}

struct Folder<'a> {
    path: &'a str,
    real: &'a Path,
    parent: Option<&'a Folder<'a>>,
}

impl Folder<'_> {
    fn list(&self, excluded: &[PathBuf]) -> Listing {
        let mut own = Listing::default();
        let mut folders = match self.read(excluded, &mut own) {
            Ok(Some(folders)) => folders,
            Ok(None) => return Listing { output_folders: vec![self.real.into()], ..Listing::default() },
            Err(error) => {
                return Listing { faults: vec![(self.path.into(), error.to_string())], ..Listing::default() };
            }
        };
        own.files.par_sort_unstable();
        if folders.is_empty() {
            return own;
        }
        // With its slash, a folder sorts among the files where its contents belong.
        folders.sort_unstable();
        let list = |(prefix, real): &(String, PathBuf)| {
            Folder { path: &prefix[..prefix.len() - 1], real, parent: Some(self) }.list(excluded)
        };
        let listings: Vec<_> = folders.par_iter().map(list).collect();
        let total = own.files.len() + listings.iter().map(|listing| listing.files.len()).sum::<usize>();
        let mut files = std::mem::replace(&mut own.files, Vec::with_capacity(total)).into_iter().peekable();
        for ((prefix, _), listing) in folders.iter().zip(listings) {
            own.files.extend(std::iter::from_fn(|| files.next_if(|file| **file < **prefix)));
            own.files.extend(listing.files);
            own.links.extend(listing.links);
            own.symlinks.extend(listing.symlinks);
            own.skipped.extend(listing.skipped);
            own.output_folders.extend(listing.output_folders);
            own.faults.extend(listing.faults);
        }
        own.files.extend(files);
        own
    }

    /// Adds the folder's own files to `listing` and gives its subfolders, unless it holds outputs.
    fn read(
        &self,
        excluded: &[PathBuf],
        listing: &mut Listing,
    ) -> std::io::Result<Option<Vec<(String, PathBuf)>>> {
        let excluded_here: Vec<_> = excluded
            .iter()
            .filter(|path| path.parent() == Some(self.real))
            .filter_map(|path| path.file_name())
            .collect();
        let mut folders = Vec::new();
        for entry in fs::read_dir(self.real)? {
            let entry = entry?;
            let raw_name = entry.file_name();
            let name = raw_name.to_string_lossy();
            if self.parent.is_some() && (name == state::FOLDER || BUILD_TREE_MARKERS.contains(&&*name)) {
                return Ok(None);
            }
            if is_litter(&name) {
                continue;
            }
            if excluded_here.contains(&&*raw_name) {
                listing.skipped.push(entry.path());
                continue;
            }
            let path = paths::join(self.path, &name);
            if raw_name != *name {
                listing.faults.push((path, "the name is not Unicode: rename it".into()));
                continue;
            }
            let (mut kind, mut target) = (entry.file_type()?, None);
            if kind.is_symlink() {
                listing.symlinks.push(entry.path());
                match entry.path().canonicalize().and_then(|real| Ok((real.metadata()?.file_type(), real))) {
                    Ok((_, real)) if self.is_within(&real) => continue,
                    Ok((_, real)) if excluded.iter().any(|path| real.starts_with(path)) => {
                        listing.skipped.push(real);
                        continue;
                    }
                    Ok((real_kind, real)) => {
                        listing.links.push(real.clone());
                        (kind, target) = (real_kind, Some(real));
                    }
                    Err(error) => {
                        listing.faults.push((path.clone(), format!("cannot follow the symlink: {error}")))
                    }
                }
            }
            if kind.is_dir() {
                folders.push((path + "/", target.unwrap_or_else(|| entry.path())));
            } else if kind.is_file() {
                listing.files.push(path.into());
            }
        }
        Ok(Some(folders))
    }

    /// Whether following a link to `real` would lead back here.
    fn is_within(&self, real: &Path) -> bool {
        self.real.starts_with(real) || self.parent.is_some_and(|parent| parent.is_within(real))
    }
}

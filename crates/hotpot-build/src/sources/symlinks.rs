//! Following a path's symlinks by hand, which works even while their target is missing.

use std::path::{Component, Path, PathBuf};

/// How many symlinks Linux follows in one path.
const MAX_SYMLINKS: usize = 40;

/// Each symlink that the absolute `path` passes through, and last where it ends, whether or not anything is
/// there. A change at any of these changes what `path` names.
pub fn route(path: &Path) -> Vec<PathBuf> {
    let mut stops = Vec::new();
    let end = follow(PathBuf::new(), path, &mut stops);
    stops.push(end);
    stops
}

fn follow(mut real: PathBuf, path: &Path, symlinks: &mut Vec<PathBuf>) -> PathBuf {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            _ => real.push(part),
        }
        if matches!(part, Component::Normal(_))
            && symlinks.len() < MAX_SYMLINKS
            && let Ok(target) = real.read_link()
        {
            symlinks.push(real.clone());
            real.pop();
            real = follow(real, &target, symlinks);
        }
    }
    real
}

//! Paths as a build names them: relative, in UTF-8, with forward slashes on every system.

use std::borrow::Cow;
use std::io;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// The folder, which may be empty, and the name.
pub fn split(path: &str) -> (&str, &str) {
    match path.bytes().rposition(|byte| byte == b'/') {
        Some(slash) => (&path[..slash], &path[slash + 1..]),
        None => ("", path),
    }
}

/// The path without its extension, and the extension without its dot.
pub fn split_extension(path: &str) -> (&str, &str) {
    match path.bytes().rposition(|byte| matches!(byte, b'.' | b'/')) {
        Some(dot) if path.as_bytes()[dot] == b'.' => (&path[..dot], &path[dot + 1..]),
        _ => (path, ""),
    }
}

/// A relative path of this system, as a build names it.
pub fn from_native(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// `name` within `folder`.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { [folder, "/", name].concat() }
}

/// The name with its accents encoded as keyboards give them, where macOS may store them apart.
pub fn compose(path: &str) -> Cow<'_, str> {
    if path.is_ascii() { Cow::Borrowed(path) } else { Cow::Owned(path.nfc().collect()) }
}

/// The form in which names are equal on a file system that ignores case and the encoding of accents.
pub fn fold(path: &str) -> Cow<'_, str> {
    if path.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase() | !byte.is_ascii()) {
        Cow::Owned(compose(path).to_lowercase())
    } else {
        Cow::Borrowed(path)
    }
}

/// Follows `reference`, written with either slash, from `folder`. Any `..` that remains is at the start.
/// An absolute reference gives nothing.
pub fn resolve(folder: &str, reference: &str) -> Option<String> {
    if reference.starts_with(['/', '\\']) || reference.as_bytes().get(1) == Some(&b':') {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(reference.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Whether a resolved path leaves its root.
pub fn is_outside(path: &str) -> bool {
    path == ".." || path.starts_with("../")
}

/// `path` in its resolved form, if it names a file inside its root on every system.
pub fn confined(path: &str) -> Option<String> {
    resolve("", path).filter(|path| !path.is_empty() && !is_outside(path) && !path.contains([':', '\0']))
}

/// Whether joining `path` to a folder, on this system, gives something under that folder.
pub fn descends(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// How a file in `folder` refers to `path`.
pub fn relative(folder: &str, path: &str) -> String {
    let from: Vec<_> = folder.split('/').filter(|part| !part.is_empty()).collect();
    let to: Vec<_> = path.split('/').collect();
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}

/// Brings paths into the processor's cache. Misses overlap in a tight loop, and cannot between system calls.
pub fn prefetch<'a>(paths: impl Iterator<Item = &'a str>) {
    let ends = |path: &str| path.bytes().next().unwrap_or(0) ^ path.bytes().next_back().unwrap_or(0);
    std::hint::black_box(paths.fold(0, |sum, path| sum ^ ends(path)));
}

/// The absolute path with no symlinks in it, of something that need not exist yet.
pub fn real(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    if let Ok(existing) = path.canonicalize() {
        return Ok(existing);
    }
    let Some(parent) = path.parent() else { return Ok(path) };
    let mut real = real(parent)?;
    match path.file_name() {
        Some(name) => real.push(name),
        None => drop(real.pop()),
    }
    // After a `..`, the rest may exist again.
    Ok(real.canonicalize().unwrap_or(real))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_resolve_alike_on_every_system() {
        assert_eq!(resolve("a/b", r"..\tex\.\old wood.png").unwrap(), "a/tex/old wood.png");
        assert_eq!(resolve("a", "../../../x").unwrap(), "../../x");
        assert_eq!(resolve("a", r"C:\x.png"), None);
        assert_eq!(resolve("a", "/x.png"), None);
    }

    #[test]
    fn confined_paths_stay_inside() {
        assert_eq!(confined("a/../b.png").unwrap(), "b.png");
        for path in ["", ".", "..", "a/../../b", r"..\b", "/b", "c:b", "a/b:stream"] {
            assert_eq!(confined(path), None, "{path}");
        }
    }

    #[test]
    fn relative_paths_lead_back() {
        for (folder, path) in [("", "a/b"), ("a", "a/b"), ("a/b", "a/c/d"), ("a/b", "a/b"), ("x", "y")] {
            assert_eq!(resolve(folder, &relative(folder, path)).unwrap(), path);
        }
    }
}

//! File metadata, which only ever saves reading a file again.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// A hash of a file's size, times and identity. While it stays the same, so does the content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(pub [u8; 8]);

impl Stamp {
    /// Stands for a stamp that was not taken. No file has it.
    pub const UNKNOWN: Self = Self([0; 8]);
}

/// What the file system says of a file.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub stamp: Stamp,
    /// When the file last changed, since the epoch.
    changed: Duration,
}

impl Status {
    fn new(facts: [u64; 6], changed: Duration) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_64(facts.map(u64::to_le_bytes).as_flattened());
        Self { stamp: Stamp(hash.to_le_bytes()), changed }
    }

    /// Whether a write at or after `time` is sure to change the stamp. It is not while the file
    /// system's clock may still be in the tick of the last change.
    pub fn is_settled_at(&self, time: SystemTime) -> bool {
        // Whole seconds betray a coarse file system, of which FAT's two seconds are the worst.
        let tick = Duration::from_millis(if self.changed.subsec_nanos() == 0 { 2020 } else { 20 });
        self.changed.saturating_add(tick) < since_epoch(time)
    }
}

/// Makes any later write to a file show in its stamp, even within this tick of the file system's
/// clock, by dating it just before the tick. Not every file system lets us.
///
/// The system's time would not do: it runs ahead of that clock, so Cargo, Make and Ninja would take
/// the file for newer than what they go on to make from it.
pub fn seal(file: &File) {
    let written = file.metadata().and_then(|metadata| metadata.modified());
    let _ = written.and_then(|time| file.set_modified(time - Duration::from_micros(1)));
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

/// Reads the status of many files under one root. Fastest when neighbours are asked for in turn.
pub struct Inspector<'a> {
    root: &'a Path,
    /// The last folder, kept open so that the kernel looks up one name and not a whole path.
    #[cfg(unix)]
    folder: Option<(String, rustix::fd::OwnedFd)>,
}

impl<'a> Inspector<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self {
            root,
            #[cfg(unix)]
            folder: None,
        }
    }

    /// The status of the regular file at `path`, through any symlinks.
    pub fn status(&mut self, path: &str) -> io::Result<Status> {
        self.stat(path, true)?.ok_or_else(|| io::Error::other("not a regular file"))
    }

    /// The status of `path`, or nothing if that is itself a symlink or otherwise no regular file.
    pub fn status_unless_symlink(&mut self, path: &str) -> io::Result<Option<Status>> {
        self.stat(path, false)
    }

    #[cfg(unix)]
    fn stat(&mut self, path: &str, follow_symlink: bool) -> io::Result<Option<Status>> {
        use rustix::fs::{AtFlags, FileType, Mode, OFlags};

        let (parent, name) = crate::paths::split(path);
        let (_, folder) = match &mut self.folder {
            Some(open) if open.0 == parent => open,
            other => {
                let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
                other.insert((parent.into(), rustix::fs::open(self.root.join(parent), flags, Mode::empty())?))
            }
        };
        let flags = if follow_symlink { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
        let stat = rustix::fs::statat(&*folder, name, flags)?;
        if FileType::from_raw_mode(stat.st_mode) != FileType::RegularFile {
            return Ok(None);
        }
        // No program can set the change time, so it tells on those that restore the other one.
        #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
        let facts = [
            stat.st_ctime as u64,
            stat.st_ctime_nsec as u64,
            stat.st_mtime as u64,
            stat.st_mtime_nsec as u64,
            stat.st_size as u64,
            stat.st_ino as u64,
        ];
        let changed = Duration::from_secs(facts[0]).saturating_add(Duration::from_nanos(facts[1]));
        Ok(Some(Status::new(facts, changed)))
    }

    #[cfg(not(unix))]
    fn stat(&mut self, path: &str, follow_symlink: bool) -> io::Result<Option<Status>> {
        let file = self.root.join(path);
        let metadata = if follow_symlink { file.metadata() } else { file.symlink_metadata() }?;
        if !metadata.is_file() {
            return Ok(None);
        }
        let modified = since_epoch(metadata.modified()?);
        let created = metadata.created().map(since_epoch).unwrap_or_default();
        let facts = [modified.as_nanos() as u64, created.as_nanos() as u64, metadata.len(), 0, 0, 0];
        Ok(Some(Status::new(facts, modified)))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_sealed_file_is_older_than_the_next_file_and_shows_the_next_write() {
        let folder = tempfile::tempdir().unwrap();
        let modified = |file: &File| file.metadata().unwrap().modified().unwrap();
        for round in 0..100 {
            let mut header = File::create(folder.path().join(format!("{round}.h"))).unwrap();
            header.write_all(b"a").unwrap();
            seal(&header);
            let sealed = modified(&header);
            let object = File::create(folder.path().join(format!("{round}.o"))).unwrap();
            assert!(sealed <= modified(&object));
            header.write_all(b"b").unwrap();
            assert_ne!(modified(&header), sealed);
        }
    }

    #[test]
    fn a_file_changed_in_the_current_tick_is_not_settled() {
        let at = |millis| SystemTime::UNIX_EPOCH + Duration::from_millis(millis);
        let fine = Status::new([0; 6], Duration::from_millis(5_001));
        assert!(!fine.is_settled_at(at(5_010)) && fine.is_settled_at(at(5_030)));
        let coarse = Status::new([0; 6], Duration::from_secs(6));
        assert!(!coarse.is_settled_at(at(7_900)) && coarse.is_settled_at(at(8_100)));
        assert!(!fine.is_settled_at(at(1_000)), "a time in the future says nothing");
    }
}

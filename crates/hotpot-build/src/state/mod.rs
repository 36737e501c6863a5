//! What a build remembers, in a hidden folder of the output folder.

mod choices;
mod journal;
mod ledger;

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

pub use journal::{Cursor, Journal};
pub use ledger::{Content, Ledger, Made, Output, OwnedFile, Policy, Record, Removal};

use crate::error::{At, Result};

/// The name of the state folder. A folder that holds one is an output folder, and never a source.
pub const FOLDER: &str = ".hotpot";

/// The journal of the platforms that have been built, with whether each was one of the manifest's own.
pub const PLATFORMS: &str = "platforms";
/// The folder, in the state folder, for copies of altered outputs. They are the user's to delete.
const BACKUPS: &str = "altered";

/// The files of the state folder.
pub struct State {
    folder: PathBuf,
    /// Whether this is a dry run, whose changes last only as long as each journal does.
    is_dry: bool,
}

/// The right to change an output folder, until dropped or until the process ends.
pub struct Lock {
    file: File,
    /// How many times the lock has been taken, by which a session sees that another has been at work.
    pub generation: u64,
}

/// In place of the count, tells those who wait for a lock that its file has been deleted.
const DELETED: u64 = u64::MAX;

impl Lock {
    fn write(&self, count: u64) -> io::Result<()> {
        (&self.file).rewind()?;
        (&self.file).write_all(&count.to_le_bytes())
    }
}

impl State {
    pub fn of(out: &Path, is_dry: bool) -> Self {
        Self { folder: out.join(FOLDER), is_dry }
    }

    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    pub fn has_journal(&self, name: &str) -> bool {
        self.folder.join(name).exists()
    }

    /// The folder of copies of altered outputs, if there are any.
    pub fn backups(&self) -> Option<PathBuf> {
        let folder = self.folder.join(BACKUPS);
        folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()).then_some(folder)
    }

    /// Takes the lock, calling `waiting` first if another build has it. A dry run takes none.
    pub fn lock(&self, waiting: impl Fn()) -> Result<Option<Lock>> {
        (!self.is_dry)
            .then(|| self.take_lock(waiting))
            .transpose()
            .map_err(|error| format!("cannot use this output folder: {error}"))
            .at(&self.folder)
    }

    fn take_lock(&self, waiting: impl Fn()) -> io::Result<Lock> {
        // A file that says it is deleted, time after time, is only damaged.
        let mut retries = 0..8;
        loop {
            std::fs::create_dir_all(&self.folder)?;
            // The state may have come with a checkout, and must not lead a write to some other file.
            for entry in self.folder.read_dir()?.flatten() {
                if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                    remove_if_present(&entry.path())?;
                }
            }
            let mut file = File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(self.folder.join("lock"))?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    waiting();
                    file.lock()?;
                }
                Err(TryLockError::Error(error)) => return Err(error),
            }
            let mut count = [0; 8];
            let generation = match file.read_exact(&mut count).map(|()| u64::from_le_bytes(count)) {
                Ok(DELETED) if retries.next().is_some() => continue,
                Ok(last @ ..DELETED) => last + 1,
                // Starting from the time keeps a new folder's count apart from an old one's.
                _ => std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64,
            };
            let lock = Lock { file, generation };
            return lock.write(generation).map(|()| lock);
        }
    }

    /// Deletes the state, and the output folder if that is all it holds, unless it still owns or keeps files.
    pub fn delete_if_unused(&self, lock: Lock) -> io::Result<()> {
        // The journals of files are those with an extension.
        let owns_files =
            |entry: std::fs::DirEntry| entry.path().extension().is_some_and(|extension| extension != "new");
        if !self.folder.read_dir()?.flatten().any(owns_files) && self.backups().is_none() {
            std::fs::remove_dir_all(&self.folder)?;
            lock.write(DELETED)?;
            let _ = self.folder.parent().map(std::fs::remove_dir);
        }
        Ok(())
    }

    /// The record, under this name, of the files that have been put in `root`.
    pub fn ledger(&self, name: &str, root: PathBuf) -> Result<Ledger> {
        let (files, choices) = (self.journal(name)?, self.journal(&format!("{name}-choices"))?);
        Ok(Ledger::new(root, files, choices, self.folder.join(BACKUPS)))
    }

    pub fn journal(&self, name: &str) -> Result<Journal> {
        let mut journal = Journal::load(self.folder.join(name))?;
        journal.is_dry = self.is_dry;
        Ok(journal)
    }
}

/// Removes a file, and says whether it was there.
pub fn remove_if_present(path: &Path) -> io::Result<bool> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match std::fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) || path.is_dir() => Ok(false),
        Err(error) => Err(error),
    }
}

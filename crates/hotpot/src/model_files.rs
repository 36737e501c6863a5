//! A model named on the command line, and the files that it names in turn.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use hotpot_cook::mesh::{Files, Input};

/// A file that several threads read at once.
pub struct ModelFile {
    file: File,
    size: u64,
}

/// Pipes and devices have no size, and reading one may never end.
fn size_of_plain_file(path: &Path) -> io::Result<u64> {
    let metadata = path.metadata()?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(io::Error::other("not a file")) }
}

impl ModelFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { size: size_of_plain_file(path)?, file: File::open(path)? })
    }
}

impl Input for ModelFile {
    fn size(&self) -> u64 {
        self.size
    }

    #[cfg(unix)]
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&self.file, buffer, offset)
    }

    #[cfg(windows)]
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut done = 0;
        while done < buffer.len() {
            match std::os::windows::fs::FileExt::seek_read(
                &self.file,
                &mut buffer[done..],
                offset + done as u64,
            )? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => done += count,
            }
        }
        Ok(())
    }
}

/// The files around a model.
pub struct Beside {
    folder: PathBuf,
    sources: Mutex<Vec<PathBuf>>,
}

impl Beside {
    pub fn new(model: &Path) -> Self {
        Self { folder: model.parent().unwrap_or(model).to_owned(), sources: vec![model.to_owned()].into() }
    }

    /// Where a path from the model's folder leads.
    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    /// The model and every file that it turned out to use, none of which may be written to.
    pub fn into_sources(self) -> Vec<PathBuf> {
        self.sources.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Beside {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.check(path)?;
        std::fs::read(self.path(path))
    }

    fn check(&self, path: &str) -> io::Result<()> {
        size_of_plain_file(&self.path(path)).map_err(|error| match error.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound => error,
            _ => io::Error::new(io::ErrorKind::NotFound, error),
        })?;
        self.sources.lock().unwrap_or_else(PoisonError::into_inner).push(self.path(path));
        Ok(())
    }
}

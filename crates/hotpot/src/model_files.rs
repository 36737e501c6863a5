//! A model named on the command line, and the files that it names in turn.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use hotpot_build::paths;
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

    #[cfg(unix)]
    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&self.file, buffer, offset)
    }

    #[cfg(windows)]
    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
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

impl Input for ModelFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.read_exact_at(offset, buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other("the file shrank while it was being read"),
            _ => error,
        })
    }
}

/// The files around a model.
pub struct Beside {
    folder: PathBuf,
    stem: Option<String>,
    /// The way to `folder` from that of the cooked model: empty, or ending in a slash.
    way_back: String,
    sources: Mutex<Vec<PathBuf>>,
    /// For each folder that lacked a name, its own names by their folded form.
    listings: Mutex<BTreeMap<String, BTreeMap<String, String>>>,
}

impl Beside {
    pub fn new(model: &Path) -> Self {
        Self {
            folder: model.parent().unwrap_or(model).to_owned(),
            stem: model.file_stem().and_then(|stem| stem.to_str()).map(String::from),
            way_back: String::new(),
            sources: vec![model.to_owned()].into(),
            listings: Mutex::default(),
        }
    }

    /// Makes references lead from the folder of `out`, unless that is on another drive.
    pub fn cooking_to(self, out: &Path) -> Self {
        let out_folder = out.parent().unwrap_or(out);
        let real = |folder: &Path| {
            let real = paths::real(&Path::new(".").join(folder)).ok()?;
            Some(real.to_str()?.replace(std::path::MAIN_SEPARATOR, "/").trim_matches('/').to_owned())
        };
        let way_back = (out_folder != self.folder)
            .then(|| Some(paths::relative(&real(out_folder)?, &paths::join(&real(&self.folder)?, ""))));
        Self { way_back: way_back.flatten().filter(|way| !way.contains(':')).unwrap_or_default(), ..self }
    }

    /// Where a path from the model's folder leads.
    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.join(self.respelt(path).as_deref().unwrap_or(path))
    }

    /// `path` in the case that the files have, if they are there. Models that are made on Windows and
    /// macOS often have another.
    fn respelt(&self, path: &str) -> Option<String> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        // The search for a missing texture tries dozens of names, which a folder's listing rules out at once.
        let (folder, name) = paths::split(path);
        if listings.get(folder).is_some_and(|names| name != ".." && !names.contains_key(&*paths::fold(name)))
        {
            return None;
        }
        if self
            .folder
            .join(path)
            .try_exists()
            .unwrap_or_else(|error| error.kind() == io::ErrorKind::PermissionDenied)
        {
            return Some(path.into());
        }
        path.split('/').try_fold(String::new(), |folder, name| {
            let exact = paths::join(&folder, name);
            if name == ".." {
                return Some(exact);
            }
            let names = listings.entry(folder.clone()).or_insert_with(|| {
                let entries =
                    Path::new(".").join(&self.folder).join(&folder).read_dir().into_iter().flatten();
                let mut names: Vec<_> =
                    entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
                names.sort_unstable();
                names.into_iter().map(|name| (paths::fold(&name).into_owned(), name)).collect()
            });
            let alike = names.get(&*paths::fold(name))?;
            Some(if self.folder.join(&exact).exists() { exact } else { paths::join(&folder, alike) })
        })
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
        let missing = || io::Error::new(io::ErrorKind::NotFound, "there is no such file");
        let path = self.folder.join(self.respelt(path).ok_or_else(missing)?);
        size_of_plain_file(&path).map_err(|error| match error.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound => error,
            _ => io::Error::new(io::ErrorKind::NotFound, error),
        })?;
        self.sources.lock().unwrap_or_else(PoisonError::into_inner).push(path);
        Ok(())
    }

    fn has_folder(&self, path: &str) -> bool {
        self.folder.join(path).is_dir()
    }

    fn stem(&self) -> Option<String> {
        self.stem.clone()
    }

    /// A file that is missing keeps its path, as it may yet be put beside the cooked model.
    fn reference(&self, path: &str) -> String {
        let found = self.respelt(path).and_then(|found| paths::resolve(&self.way_back, &found));
        found.unwrap_or_else(|| path.into())
    }
}

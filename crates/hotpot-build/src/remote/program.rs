//! The copy of hotpot that travels with every action, so that workers need nothing installed.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::protocol::{Blobs, Folder};
use crate::error::{At, Error, Result};

/// Where the files are in an action's folder.
pub const FOLDER: &str = "bin";
const PROGRAM: &str = "hotpot";
const LOADER: &str = "loader";

/// A program with any libraries that it needs.
pub struct Program {
    pub folder: Folder,
    pub blobs: Blobs,
}

impl Program {
    /// The program or bundle at `path`, or else the one that is running.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let files = match path {
            None => own_files()?,
            Some(path) if path.join(PROGRAM).is_file() => {
                let named =
                    |entry: std::fs::DirEntry| Some((entry.file_name().into_string().ok()?, entry.path()));
                path.read_dir()
                    .at(path)?
                    .flatten()
                    .filter_map(named)
                    .filter(|file| file.1.is_file())
                    .collect()
            }
            Some(path) => vec![(PROGRAM.into(), path.into())],
        };
        let (mut folder, mut blobs) = (Folder { is_executable: true, ..Folder::default() }, Blobs::default());
        for (name, path) in files {
            folder.files.insert(name, blobs.add(std::fs::read(&path).at(&path)?));
        }
        Ok(Self { folder, blobs })
    }

    /// The command line that cooks an action's jobs.
    pub fn arguments(&self) -> &'static [&'static str] {
        match self.folder.files.contains_key(LOADER) {
            true => &["./bin/loader", "--library-path", FOLDER, "./bin/hotpot", "worker"],
            false => &["./bin/hotpot", "worker"],
        }
    }
}

/// The running program, its loader and its libraries, each with its name in a bundle.
pub fn own_files() -> Result<Vec<(String, PathBuf)>> {
    if !cfg!(target_os = "linux") {
        return Err(Error::Usage("only a Linux hotpot can send itself to workers: set remote-worker".into()));
    }
    // This stays the running program even if the file has since been replaced.
    let program = Path::new("/proc/self/exe");
    // The variable has the loader list what it would load, and stop. A static program lists nothing.
    let mut list = Command::new(program);
    list.arg("--version").env("LD_TRACE_LOADED_OBJECTS", "1").env_remove("LD_PRELOAD").stdin(Stdio::null());
    let listed = list.output().at(program)?.stdout;
    Ok(libraries(&String::from_utf8_lossy(&listed)).chain([(PROGRAM.into(), program.into())]).collect())
}

fn libraries(listing: &str) -> impl Iterator<Item = (String, PathBuf)> {
    listing.lines().filter_map(|line| {
        let (line, _address) = line.trim().rsplit_once(" (0x")?;
        let (name, path) = line.split_once(" => ").unwrap_or((line, line));
        let name = name.rsplit('/').next()?;
        let name = if name.starts_with("ld-") || name.starts_with("ld64.") { LOADER } else { name };
        // The kernel's own library has no file.
        path.contains('/').then(|| (name.into(), path.into()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_take_the_names_that_the_program_asks_for() {
        let listing = "\tlinux-vdso.so.1 (0x7f)\n\tlibm.so.6 => /my libs/libm-2.so (0x7f)\n\
            \t/lib64/ld-linux-x86-64.so.2 => /usr/lib/ld-linux-x86-64.so.2 (0x7f)\nhotpot 1.0\n";
        let expected = [("libm.so.6", "/my libs/libm-2.so"), (LOADER, "/usr/lib/ld-linux-x86-64.so.2")];
        assert_eq!(
            Vec::from_iter(libraries(listing)),
            expected.map(|(name, path)| (name.into(), path.into()))
        );
    }
}

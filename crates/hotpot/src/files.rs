//! Reading and writing the files named on the command line.

use std::io::Write;
use std::path::Path;

use crate::console::Failure;

/// The whole of a file.
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    std::fs::read(path).map_err(|error| Failure::in_file(path, error))
}

/// The extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Writes `path` whole or not at all, making its folder, unless it is one of `sources`.
pub fn write(path: &Path, bytes: &[u8], sources: &[impl AsRef<Path>]) -> Result<(), Failure> {
    refuse_source(path, sources)?;
    replace(path, bytes).map_err(|error| Failure::in_file(path, format_args!("cannot write: {error}")))
}

/// Fails if `path`, an output, is one of `sources`.
pub fn refuse_source(path: &Path, sources: &[impl AsRef<Path>]) -> Result<(), Failure> {
    if let Ok(existing) = path.canonicalize()
        && sources.iter().any(|source| source.as_ref().canonicalize().is_ok_and(|source| source == existing))
    {
        return Err(Failure::in_file(
            path,
            "this is a source, and hotpot never writes to one: choose another output",
        ));
    }
    Ok(())
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    // `create_new` gives the file the usual permissions, where a temporary file would be private.
    let mut file =
        tempfile::Builder::new().prefix(".hotpot").make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

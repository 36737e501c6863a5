//! Reading and writing the files named on the command line.

use std::io::Write;
use std::path::Path;

use hotpot_cook::mesh::Input;

use crate::console::Failure;
use crate::model_files::ModelFile;

/// The whole of a file.
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    read_whole(path).map_err(|error| Failure::in_file(path, error))
}

/// Nothing can start until a source is read, so every core takes a share of a large one.
fn read_whole(path: &Path) -> std::io::Result<Vec<u8>> {
    match ModelFile::open(path) {
        Ok(file) if file.size() > 2 << 20 => file.read_all(),
        _ => std::fs::read(path),
    }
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

/// Fails if `path`, an output, is one of `sources` or is not a plain file. Makes its folder, since until
/// then a path such as `new/../a.png` leads nowhere.
pub fn refuse_source(path: &Path, sources: &[impl AsRef<Path>]) -> Result<(), Failure> {
    let cannot_write = |error| Failure::in_file(path, format_args!("cannot write: {error}"));
    std::fs::create_dir_all(folder_of(path)).map_err(cannot_write)?;
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(Failure::in_file(path, "this is not a plain file: choose another output"));
    }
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

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // `create_new` gives the file the usual permissions, where a temporary file would be private.
    let mut file = tempfile::Builder::new()
        .prefix(".hotpot")
        .make_in(folder_of(path), |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    // Unlike `persist`, this can replace a file that a game has open on Windows, and takes long paths there.
    let mut temporary = file.into_temp_path();
    std::fs::rename(&temporary, path)?;
    temporary.disable_cleanup(true);
    Ok(())
}

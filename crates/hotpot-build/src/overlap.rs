//! Output folders that lie among the sources.
//!
//! The scan passes over an output folder, so taking one of the user's folders for it would drop
//! their files from the build, and let `--force` overwrite them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hotpot_cook::texture::PRESETS;

use crate::error::{At, Error, Result};
use crate::layout::Layout;
use crate::sources::{self, Sources};
use crate::state::{Ledger, PLATFORMS, State};
use crate::{Digest, paths, report};

/// The files that would be sources if this build did not write in their folder, which has no state to say
/// that builds have written there before.
pub fn hidden_sources(layout: &Layout, platforms: &[&str]) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    if !layout.state().exists() && !layout.source.starts_with(&layout.out) {
        folders.push(layout.out.clone());
    }
    for platform in platforms.iter().filter(|platform| !layout.has_ledger(platform)) {
        let folder = layout.platform_folder(platform)?;
        if !folder.starts_with(&layout.out) || layout.source.starts_with(&layout.out) {
            folders.push(folder);
        }
    }
    folders.retain(|folder| {
        let has_entries = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        has_entries && !sources::is_build_tree(folder)
    });
    if folders.is_empty() {
        return Ok(Vec::new());
    }
    // Only a scan can tell, since a symlink among the sources may lead anywhere.
    let skipped = sources::list(&layout.source, &layout.written(platforms)).skipped;
    let mut files = Vec::new();
    for reached in skipped.iter().filter(|path| folders.iter().any(|folder| path.starts_with(folder))) {
        if reached.is_dir() {
            files.extend(sources::list(reached, &[]).files.iter().map(|path| reached.join(&**path)));
        } else {
            files.push(reached.clone());
        }
    }
    Ok(files)
}

/// Fails unless each of `files` is exactly what the build would write there, as after the loss of an
/// output folder's state. `build_into` makes a trial build in another output folder.
pub fn require_outputs(
    files: &[PathBuf],
    layout: &Layout,
    platforms: &[&str],
    build_into: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let refusal = |file: &Path| {
        let cause = "this file is among the sources, so its folder cannot take outputs: choose another output \
                     folder, or delete this one if it holds only old outputs";
        Error::at(file, cause)
    };
    let folders =
        platforms.iter().map(|platform| layout.platform_folder(platform)).collect::<Result<Vec<_>>>()?;
    let in_trial = |file: &PathBuf| {
        let mut folders = platforms.iter().zip(&folders);
        let asset =
            folders.find_map(|(name, folder)| Some(Path::new(name).join(file.strip_prefix(folder).ok()?)));
        let generated = file.strip_prefix(&layout.out).ok().filter(|name| {
            name.iter().count() == 1
                && platforms.iter().any(|&platform| name.file_stem() == Some(platform.as_ref()))
        });
        asset.or(generated.map(PathBuf::from)).ok_or_else(|| refusal(file))
    };
    let twins = files.iter().map(in_trial).collect::<Result<Vec<_>>>()?;
    let trial = tempfile::tempdir().at(&std::env::temp_dir())?;
    build_into(&paths::real(trial.path()).at(trial.path())?)?;
    for (file, twin) in files.iter().zip(twins) {
        if Digest::of_file(&trial.path().join(twin)).ok() != Some(Digest::of_file(file).at(file)?) {
            return Err(refusal(file));
        }
    }
    Ok(())
}

/// A warning for each output folder that the scan passed over, if it holds someone else's files.
pub fn passed_over(layout: &Layout, sources: &Sources, platforms: &[&str]) -> Vec<String> {
    let own = sources.skipped.iter().find(|&folder| *folder == layout.out);
    let folders =
        own.into_iter().chain(&sources.output_folders).filter(|folder| !sources::is_build_tree(folder));
    let first_foreign = |folder: &PathBuf| {
        let built = State::of(folder, true).journal(PLATFORMS).ok()?;
        let is_foreign = |name: &String| {
            let stem = paths::split_extension(name).0;
            let is_platform =
                PRESETS.contains(&stem) || platforms.contains(&stem) || built.keys().any(|it| it == stem);
            let is_written =
                is_platform || name == report::PAGE || layout.leads_to_other_output(&folder.join(name));
            !is_written && !sources::is_litter(name)
        };
        let names =
            folder.read_dir().ok()?.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
        Some(not_built(&folder.join(names.filter(is_foreign).min()?), folder))
    };
    folders.filter_map(first_foreign).collect()
}

/// A warning if a build has left any of [`hidden_sources`] in a platform's folder without adopting it.
pub fn not_adopted(files: &[PathBuf], ledger: &Ledger, out: &Path) -> Option<String> {
    let outputs: HashSet<_> =
        files.first().map(|_| ledger.outputs())?.iter().map(|output| output.path).collect();
    let is_foreign = |file: &&PathBuf| {
        file.strip_prefix(&ledger.root).is_ok_and(|path| !outputs.contains(&*paths::from_native(path)))
    };
    files.iter().find(is_foreign).map(|file| not_built(file, out))
}

fn not_built(file: &Path, folder: &Path) -> String {
    let folder = dunce::simplified(folder).display();
    let cause = format_args!(
        "hotpot did not write this, and does not build it, since {folder} is an output folder: move your own \
         files out of there"
    );
    Error::at(file, cause).to_string()
}

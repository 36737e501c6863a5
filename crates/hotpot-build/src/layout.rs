//! Where a build reads and writes, checked so that no output can land on a source.

use std::path::{Path, PathBuf};

use crate::error::{At, Error, Result};
use crate::manifest::{DEFAULT_OUT, Manifest};
use crate::state::{Ledger, State};
use crate::{Options, paths};

/// Real paths, free of symlinks, so that they can be compared.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The manifest, if there is one.
    pub manifest: Option<PathBuf>,
    /// The source folder.
    pub source: PathBuf,
    /// The other folders that models may refer to.
    pub allow: Vec<PathBuf>,
    /// The output folder.
    pub out: PathBuf,
    platform_dir: Option<PathBuf>,
    cache: Option<PathBuf>,
    /// Further folders that hold no sources: in a trial build, those that the real one writes in.
    reserved: Vec<PathBuf>,
    is_dry: bool,
}

/// What is recorded of a platform, and the two places that its files go.
pub(crate) struct Ledgers {
    pub assets: Ledger,
    /// Files that describe all of its assets, such as IDs, in the output folder itself.
    pub generated: Ledger,
    /// No files, but what each asset could be under a budget.
    pub surveys: Ledger,
}

impl Layout {
    pub(crate) fn new(manifest: &Manifest, options: &Options) -> Result<Self> {
        let real = |path: &Path| paths::real(path).at(path);
        let layout = Self {
            manifest: manifest.file.as_deref().map(real).transpose()?,
            source: real(&manifest.source)?,
            allow: manifest.allow.iter().map(|path| real(path)).collect::<Result<_>>()?,
            out: real(options.out.as_ref().unwrap_or(&manifest.out))?,
            platform_dir: options.platform_dir.as_deref().map(real).transpose()?,
            cache: options.cache.as_ref().map(|cache| real(cache.folder())).transpose()?,
            reserved: Vec::new(),
            is_dry: options.dry_run,
        };
        if layout.out == layout.source {
            return Err(overlap(&layout.out));
        }
        Ok(layout)
    }

    /// The same sources, built into the real folder `out`.
    pub(crate) fn redirected(&self, out: &Path, platforms: &[&str]) -> Self {
        Self { out: out.into(), platform_dir: None, reserved: self.written(platforms), ..self.clone() }
    }

    /// Whether a real path is in the output folder that the project has when nothing names another.
    pub(crate) fn is_in_default_out(&self, path: &Path) -> bool {
        let project = self.manifest.as_deref().and_then(Path::parent).unwrap_or(&self.source);
        self.out == project.join(DEFAULT_OUT) && path.starts_with(&self.out)
    }

    /// Whether the cache, or the folder that was named for the assets, is at or under a real path.
    pub(crate) fn leads_to_other_output(&self, path: &Path) -> bool {
        self.platform_dir.iter().chain(&self.cache).any(|folder| folder.starts_with(path))
    }

    /// The folder of a platform's assets.
    pub fn platform_folder(&self, platform: &str) -> Result<PathBuf> {
        let named = self.out.join(platform);
        let folder = self.platform_dir.clone().map_or_else(|| paths::real(&named).at(&named), Ok)?;
        let mut read = self.manifest.iter().chain([&self.source]).chain(&self.allow);
        // An output folder inside the source folder is left out of the scan. Any other folder there
        // has sources in it.
        let among_sources = folder.starts_with(&self.source)
            && !(self.out.starts_with(&self.source) && folder.starts_with(&self.out))
            && !self.is_in_build_tree(&folder);
        if among_sources || read.any(|path| path.starts_with(&folder)) {
            Err(overlap(&folder))
        } else {
            Ok(folder)
        }
    }

    fn is_in_build_tree(&self, folder: &Path) -> bool {
        folder.ancestors().take_while(|&folder| folder != self.source).any(crate::sources::holds_outputs)
    }

    /// Whether a real path is one that builds may write to.
    pub(crate) fn is_output(&self, path: &Path) -> bool {
        let in_out = path.starts_with(&self.out)
            && !(self.source.starts_with(&self.out) && path.starts_with(&self.source));
        in_out || self.platform_dir.as_ref().is_some_and(|folder| path.starts_with(folder))
    }

    /// The folders that the build writes in.
    pub(crate) fn written(&self, platforms: &[&str]) -> Vec<PathBuf> {
        let out = (!self.source.starts_with(&self.out)).then(|| self.out.clone());
        let folders = platforms.iter().filter_map(|platform| self.platform_folder(platform).ok());
        let others = self.cache.iter().chain(&self.reserved).cloned();
        folders.chain(out).chain(others).chain([self.out.join(crate::state::FOLDER)]).collect()
    }

    pub(crate) fn state(&self) -> State {
        State::of(&self.out, self.is_dry)
    }

    fn ledger_name(&self, platform: &str) -> String {
        // A folder that was named belongs to whichever platform was last built into it.
        match &self.platform_dir {
            Some(folder) => {
                format!("{:016x}.folder", xxhash_rust::xxh3::xxh3_64(folder.as_os_str().as_encoded_bytes()))
            }
            None => format!("{platform}.assets"),
        }
    }

    /// Whether any build has recorded files in the platform's folder.
    pub(crate) fn has_ledger(&self, platform: &str) -> bool {
        self.state().has_journal(&self.ledger_name(platform))
    }

    pub(crate) fn ledgers(&self, platform: &str) -> Result<Ledgers> {
        let mut generated = self.state().ledger(&format!("{platform}.generated"), self.out.clone())?;
        generated.has_packs = true;
        Ok(Ledgers {
            assets: self.state().ledger(&self.ledger_name(platform), self.platform_folder(platform)?)?,
            generated,
            surveys: self.state().ledger(&format!("{platform}-surveys"), self.out.clone())?,
        })
    }

    /// Notes where each platform's folder is. If it is a symlink that has been pointed elsewhere, what
    /// was written at the old place gives no right to the files at the new one.
    pub(crate) fn track_folders<'a>(
        &self,
        ledgers: impl Iterator<Item = (&'a str, &'a mut Ledger)>,
    ) -> Result<()> {
        let mut folders = self.state().journal("folders")?;
        for (platform, ledger) in ledgers {
            let name = self.ledger_name(platform);
            let folder =
                ledger.root.strip_prefix(&self.out).unwrap_or(&ledger.root).to_string_lossy().into_owned();
            match folders.get::<&str>(&name) {
                Some(recorded) if recorded == folder => continue,
                Some(_) => ledger.disown_altered()?,
                None => {}
            }
            folders.put(&name, &folder)?;
        }
        folders.commit()
    }

    /// The record of the report's page.
    pub(crate) fn report_ledger(&self) -> Result<Ledger> {
        self.state().ledger("report.page", self.out.clone())
    }

    /// Where [`Session::save_report`](crate::Session::save_report) puts a page.
    pub fn report(&self) -> PathBuf {
        self.out.join(crate::report::PAGE)
    }

    pub(crate) fn has_platform_dir(&self) -> bool {
        self.platform_dir.is_some()
    }
}

fn overlap(folder: &Path) -> Error {
    Error::at(folder, "outputs here could overwrite sources: choose an output folder of their own")
}

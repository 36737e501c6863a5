//! Writes `.hpak` files.
//!
//! A pack's bytes follow from its assets alone, so an updated one equals a new one. It is made under
//! another name and renamed, so no reader sees it half written. An update is cheap in two ways: what is
//! unchanged is copied from the last pack, not read and compressed again; and the pack before that is kept
//! as a spare which, once nothing has it open, needs only its differences written.

mod receipt;
mod spare;
mod write;

use std::fs::File;
use std::path::{Path, PathBuf};

use hotpot_runtime::pack::Compression;
use serde::{Deserialize, Serialize};

use self::receipt::Edition;
use crate::Digest;
use crate::digest::Hasher;
use crate::error::{At, Result};
use crate::state::remove_if_present;

/// How a pack's entries are compressed. One that would shrink by less than a sixteenth is left as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PackCompression {
    /// Not at all: assets are used in place
    #[default]
    None,
    /// With LZ4, which is the faster to load
    Lz4,
    /// With Zstandard, which is the smaller
    Zstd,
}

impl From<PackCompression> for Compression {
    fn from(compression: PackCompression) -> Self {
        match compression {
            PackCompression::None => Self::None,
            PackCompression::Lz4 => Self::Lz4,
            PackCompression::Zstd => Self::Zstd,
        }
    }
}

/// A file to pack.
#[derive(Clone, Copy, Debug)]
pub struct Asset<'a> {
    /// Its path within [`Packer::folder`], with forward slashes.
    pub path: &'a str,
    /// Its content.
    pub digest: Digest,
}

/// Keeps one pack up to date.
#[derive(Clone, Debug)]
pub struct Packer {
    /// The pack.
    pub pack: PathBuf,
    /// The folder that holds the assets.
    pub folder: PathBuf,
    /// A folder for what makes the next update cheap, on the same file system as the pack.
    pub state: PathBuf,
    /// How entries are compressed.
    pub compression: PackCompression,
}

impl Packer {
    /// Makes the pack hold exactly `assets`, and says whether it had to change.
    pub fn update(&self, assets: Vec<Asset<'_>>) -> Result<bool> {
        self.update_if(assets, |_| Ok(()))
    }

    /// The same, but `approve` sees the new pack first, and may forbid replacing what is in its place.
    pub(crate) fn update_if(
        &self,
        mut assets: Vec<Asset<'_>>,
        approve: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<bool> {
        assets.sort_unstable_by_key(|asset| asset.path);
        let (method, contents) = self.keys(&assets);
        let [receipt, spare, spare_receipt] =
            ["receipt", "spare", "spare-receipt"].map(|name| self.state.join(name));
        if receipt::contents(&self.pack, &receipt) == Some(contents) {
            return Ok(false);
        }
        std::fs::create_dir_all(&self.state).at(&self.state)?;

        let last = Edition::open(&self.pack, &receipt, method, false);
        let base =
            Edition::open(&spare, &spare_receipt, method, true).filter(|spare| spare::is_unused(&spare.file));
        remove_if_present(&spare_receipt).at(&spare_receipt)?;
        let base = match base {
            Some(base) => base,
            None => Edition::blank(recreate(&spare).at(&spare)?),
        };
        let blobs = write::write(self, &assets, &base, last.as_ref())
            .and_then(|blobs| approve(&spare).map(|()| blobs))
            .inspect_err(|_| drop(remove_if_present(&spare)))?;
        drop(base);

        match last.filter(|last| spare::swap(&last.file, &self.pack, &spare)) {
            Some(last) => {
                receipt::write(&spare, &spare_receipt, method, [0; 32], &last.blobs).at(&spare_receipt)?
            }
            None => self.replace_with(&spare).at(&self.pack)?,
        }
        receipt::write(&self.pack, &receipt, method, contents, &blobs).at(&receipt)?;
        Ok(true)
    }

    /// Windows will not replace a pack that a game has mapped, but lets it be moved aside.
    fn replace_with(&self, new: &Path) -> std::io::Result<()> {
        std::fs::rename(new, &self.pack).or_else(|error| {
            if !cfg!(windows) || !self.pack.is_file() {
                return Err(error);
            }
            // If it cannot be removed on leaving here, it goes with the rest of the state.
            let aside = tempfile::tempdir_in(&self.state)?;
            let old = aside.path().join("pack");
            std::fs::rename(&self.pack, &old)?;
            std::fs::rename(new, &self.pack).inspect_err(|_| drop(std::fs::rename(&old, &self.pack)))
        })
    }

    /// What decides how an asset is stored, and what decides the whole pack.
    fn keys(&self, assets: &[Asset<'_>]) -> ([u8; 32], [u8; 32]) {
        let method = Digest::of(format!("{} {:?}", env!("HOTPOT_CODE"), self.compression).as_bytes()).hash;
        let mut contents = Hasher::default();
        contents.update(&method);
        for asset in assets {
            contents.update_text(asset.path);
            contents.update(&asset.digest.hash);
        }
        (method, contents.finish().hash)
    }
}

/// A new file, so that whoever has the old one open keeps its bytes.
fn recreate(path: &Path) -> std::io::Result<File> {
    remove_if_present(path)?;
    File::create_new(path)
}

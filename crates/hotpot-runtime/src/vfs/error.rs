//! Why an asset could not be loaded.

use std::path::{Path, PathBuf};
use std::string::String;

/// Why an asset, pack or folder could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// No layer has an asset at this path.
    #[error("{0}: no mounted pack or folder has this asset")]
    UnknownPath(String),
    /// No layer has an asset with this ID.
    #[error("no mounted pack or folder has the asset {0:#018x}: is the ID from another build or platform?")]
    UnknownId(u64),
    /// The operating system refused.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A pack, or an entry of one, cannot be read.
    #[error("{}: {cause}", path.display())]
    Invalid {
        /// The pack, followed by the entry's path if one entry is at fault.
        path: PathBuf,
        /// What is wrong.
        cause: crate::Error,
    },
}

impl LoadError {
    pub(super) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::Io { path: path.into(), cause }
    }
}

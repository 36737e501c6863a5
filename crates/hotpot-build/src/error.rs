//! Why a build could not go on. A bad asset is not such a reason: it is an [`Event`](crate::Event).

use std::fmt::Display;
use std::path::Path;

/// The result of a step that the whole build depends on.
pub type Result<T> = std::result::Result<T, Error>;

/// A fault that stops the whole build, worded for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The manifest, a folder or the machine is at fault.
    #[error("{0}")]
    Project(String),
    /// The options ask for something that the project does not have.
    #[error("{0}")]
    Usage(String),
}

impl Error {
    pub(crate) fn at(path: &Path, cause: impl Display) -> Self {
        Self::Project(format!("{}: {cause}", dunce::simplified(path).display()))
    }
}

/// Names the file that an operation failed on.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> At<T> for std::result::Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::at(path, cause))
    }
}

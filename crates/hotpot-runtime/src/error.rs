//! Why a file could not be opened.

/// Why a file could not be opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not begin like the kind of file that was asked for.
    #[error("not {0}")]
    WrongKind(&'static str),
    /// The file ends before the data that its header describes.
    #[error("the file is cut short: it needs {needed} bytes and has {found}")]
    Truncated {
        /// The least size that the header implies.
        needed: u64,
        /// The size of the file.
        found: u64,
    },
    /// A field contradicts the format or another field.
    #[error("the file is damaged: {0}")]
    Damaged(&'static str),
    /// The caller's buffer cannot hold the result.
    #[error("the buffer is too small: it needs {needed} bytes and has {found}")]
    BufferTooSmall {
        /// The size of the result.
        needed: usize,
        /// The size of the buffer.
        found: usize,
    },
    /// The file was written by a later release.
    #[error("the file is version {found} and this release reads up to {supported}: update hotpot")]
    NewerVersion {
        /// The file's version.
        found: u32,
        /// The latest version that this release reads.
        supported: u32,
    },
    /// The file is valid but uses something that hotpot does not read.
    #[error("{0} is not supported")]
    Unsupported(&'static str),
    /// The pixel format is not in [`PixelFormat`](crate::PixelFormat).
    #[error("the pixel format is not supported ({field} {code}, {code:#x})")]
    UnknownFormat {
        /// The header field that names the format.
        field: &'static str,
        /// Its value.
        code: u64,
    },
}

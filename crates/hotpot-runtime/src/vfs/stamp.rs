//! Telling that a file has changed without reading it.

use std::fs::Metadata;
use std::time::SystemTime;

/// What the file system says of a file. A write or a replacement changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// Tells files apart whose size and time have been made to agree.
    #[cfg(unix)]
    inode_and_change_time: (u64, i64, i64),
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode_and_change_time: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

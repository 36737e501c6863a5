//! Content hashes.

use std::fmt;
use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// The SHA-256 hash and length of some bytes: how the Remote Execution API names a blob too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest {
    /// The hash.
    pub hash: [u8; 32],
    /// The length in bytes.
    pub size: u64,
}

impl Digest {
    /// The digest of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self { hash: Sha256::digest(bytes).into(), size: bytes.len() as u64 }
    }

    /// Copies `from` into `to` in pieces, and gives the digest of what passed.
    pub(crate) fn of_stream(mut from: impl Read, mut to: impl Write) -> io::Result<Self> {
        let mut hasher = Hasher::default();
        let mut piece = [0; 32 << 10];
        loop {
            match from.read(&mut piece) {
                Ok(0) => return Ok(hasher.finish()),
                Ok(length) => {
                    hasher.update(&piece[..length]);
                    to.write_all(&piece[..length])?;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// The digest of a file, whatever its size.
    pub(crate) fn of_file(path: &std::path::Path) -> io::Result<Self> {
        Self::of_stream(std::fs::File::open(path)?, io::sink())
    }
}

/// The hash in lower-case hexadecimal.
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.hash.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// A digest in the making.
#[derive(Default)]
pub(crate) struct Hasher {
    state: Sha256,
    size: u64,
}

impl Hasher {
    pub fn update(&mut self, bytes: &[u8]) {
        self.state.update(bytes);
        self.size += bytes.len() as u64;
    }

    /// Adds text so that where it ends is part of the digest: UTF-8 never holds the byte 0xFF.
    pub fn update_text(&mut self, text: &str) {
        self.update(text.as_bytes());
        self.update(&[0xFF]);
    }

    pub fn finish(self) -> Digest {
        Digest { hash: self.state.finalize().into(), size: self.size }
    }
}

//! What a build remembers of a pack that it wrote: which content lies where.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use hotpot_runtime::index::checksum;
use hotpot_runtime::pack::layout::Blob;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

use crate::stamp::Inspector;

type Hash = [u8; 32];

/// The start of a receipt. The rest is one [`Stored`] for each blob.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
struct Head {
    /// The pack's stamp. If it has another, someone else has written to it and nothing here holds.
    stamp: [u8; 8],
    method: Hash,
    contents: Hash,
    blobs_checksum: [u8; 8],
}

/// Some content in a pack.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Stored {
    pub content: Hash,
    pub blob: Blob,
}

/// An open pack whose contents are known.
pub struct Edition {
    pub file: File,
    pub blobs: Vec<Stored>,
    by_content: HashMap<Hash, usize>,
}

impl Edition {
    pub fn blank(file: File) -> Self {
        Self { file, blobs: Vec::new(), by_content: HashMap::new() }
    }

    /// The pack, if it is as its receipt says and was stored by the same `method`.
    pub fn open(pack: &Path, receipt: &Path, method: Hash, writable: bool) -> Option<Self> {
        let file = File::options().read(true).write(writable).open(pack).ok()?;
        let bytes = std::fs::read(receipt).ok()?;
        let (head, blobs) = Head::ref_from_prefix(&bytes).ok()?;
        if head.stamp != stamp(pack).ok()?
            || head.method != method
            || head.blobs_checksum != checksum(blobs).to_le_bytes()
        {
            return None;
        }
        let blobs = <[Stored]>::ref_from_bytes(blobs).ok()?.to_vec();
        let by_content = blobs.iter().enumerate().map(|(index, stored)| (stored.content, index)).collect();
        Some(Self { file, blobs, by_content })
    }

    pub fn find(&self, content: &Hash) -> Option<Blob> {
        Some(self.blobs[*self.by_content.get(content)?].blob)
    }
}

/// The key of the pack's contents, if it is as its receipt says.
pub fn contents(pack: &Path, receipt: &Path) -> Option<Hash> {
    let mut head = Head::new_zeroed();
    File::open(receipt).ok()?.read_exact(head.as_mut_bytes()).ok()?;
    (head.stamp == stamp(pack).ok()?).then_some(head.contents)
}

pub fn write(pack: &Path, receipt: &Path, method: Hash, contents: Hash, blobs: &[Stored]) -> io::Result<()> {
    let head = Head {
        stamp: stamp(pack)?,
        method,
        contents,
        blobs_checksum: checksum(blobs.as_bytes()).to_le_bytes(),
    };
    // A receipt that is cut short fails its checksum, and costs only a full rewrite.
    super::recreate(receipt)?.write_all(&[head.as_bytes(), blobs.as_bytes()].concat())
}

fn stamp(file: &Path) -> io::Result<[u8; 8]> {
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    Ok(Inspector::new(file.parent().unwrap_or(file)).status(name)?.stamp.0)
}

//! The folder in which an action runs.

use std::collections::BTreeMap;

use super::{Blobs, api};
use crate::Digest;

/// A tree of files. Maps keep it in the order of names, as the protocol demands.
#[derive(Clone, Default)]
pub struct Folder {
    pub files: BTreeMap<String, Digest>,
    /// Whether the files are programs.
    pub is_executable: bool,
    pub folders: BTreeMap<String, Folder>,
}

impl Folder {
    /// Adds the listings of this folder and those in it to `blobs`, and gives its digest.
    pub(super) fn store(&self, blobs: &mut Blobs) -> Digest {
        let listing = self.listing(blobs);
        blobs.add_message(&listing)
    }

    fn listing(&self, blobs: &mut Blobs) -> api::Directory {
        let file = |(name, digest): (&String, &Digest)| api::FileNode {
            name: name.clone(),
            digest: Some((*digest).into()),
            is_executable: self.is_executable,
            ..Default::default()
        };
        let folder = |(name, folder): (&String, &Self)| api::DirectoryNode {
            name: name.clone(),
            digest: Some(folder.store(blobs).into()),
        };
        api::Directory {
            files: self.files.iter().map(file).collect(),
            directories: self.folders.iter().map(folder).collect(),
            ..Default::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_is_in_the_order_of_its_names_bytes() {
        let files = ["b", "a.so", "B", "a"].map(|name| (name.into(), Digest::of(name.as_bytes()))).into();
        let folders = ["in", "bin"].map(|name| (name.into(), Folder::default())).into();
        let listing = Folder { files, folders, is_executable: false }.listing(&mut Blobs::default());
        assert_eq!(Vec::from_iter(listing.files.iter().map(|file| &file.name)), ["B", "a", "a.so", "b"]);
        assert_eq!(Vec::from_iter(listing.directories.iter().map(|folder| &folder.name)), ["bin", "in"]);
    }
}

//! Removing outputs from a ledger's folder, if they still hold what hotpot wrote.

use std::path::Path;

use rayon::prelude::*;

use super::ownership::Occupant;
use super::{Ledger, OwnedFile};
use crate::error::{At, Result};
use crate::stamp::Inspector;
use crate::state::remove_if_present;
use crate::{locked, paths};

/// What became of the files that were to be removed.
#[derive(Default)]
pub struct Removal {
    pub removed: Vec<String>,
    /// Those that hold something else now. They stay, and are no longer hotpot's.
    pub kept: Vec<String>,
}

impl Removal {
    pub(super) fn extend(&mut self, other: Self) {
        self.removed.extend(other.removed);
        self.kept.extend(other.kept);
    }
}

impl Ledger {
    /// Removes the outputs of these jobs and forgets them.
    pub fn remove(&self, ids: &[&str]) -> Result<Removal> {
        let claims: Vec<_> = ids.iter().flat_map(|id| self.claims(id)).collect();
        let mut folders: Vec<_> = claims.iter().map(|claim| paths::split(claim.path).0).collect();
        let removal = self.remove_files(claims)?;
        if !self.journal.is_dry {
            folders.sort_unstable();
            folders.dedup();
            self.remove_empty_folders(&folders);
        }
        ids.iter().try_for_each(|id| self.journal.remove(id))?;
        Ok(removal)
    }

    /// A folder goes with its last file. `remove_dir` refuses any other.
    fn remove_empty_folders(&self, folders: &[&str]) {
        for folder in folders.iter().filter(|folder| self.is_inside(folder)).map(Path::new) {
            for folder in folder.ancestors().filter(|folder| *folder != Path::new("")) {
                if std::fs::remove_dir(self.root.join(folder)).is_err() {
                    break;
                }
            }
        }
    }

    pub(super) fn remove_files(&self, mut claims: Vec<OwnedFile>) -> Result<Removal> {
        let mut all = Removal::default();
        if claims.is_empty() {
            return Ok(all);
        }
        claims.retain(|claim| !locked(&self.handed_over).contains(claim.path));
        claims.sort_unstable_by_key(|claim| claim.path);
        let by_path: Vec<_> = claims.chunk_by(|a, b| a.path == b.path).collect();
        // A thread to a folder, roughly, since the system takes a folder's lock to remove a file.
        let removals = by_path.par_chunks(256).map(|some| {
            let (mut removal, mut inspector) = (Removal::default(), Inspector::new(&self.root));
            some.iter().try_for_each(|claims| self.remove_file(claims, &mut inspector, &mut removal))?;
            Ok(removal)
        });
        removals.collect::<Result<Vec<_>>>()?.into_iter().for_each(|removal| all.extend(removal));
        Ok(all)
    }

    /// `claims` all have one path.
    fn remove_file(
        &self,
        claims: &[OwnedFile],
        inspector: &mut Inspector,
        removal: &mut Removal,
    ) -> Result<()> {
        let path = claims[0].path;
        if !self.is_inside(paths::split(path).0) {
            return Ok(());
        }
        let file = self.root.join(path);
        if !self.journal.is_dry {
            remove_if_present(&self.temporary(path)).at(&file)?;
        }
        match self.occupant(path, None, claims, inspector).at(&file)? {
            Occupant::Own if self.journal.is_dry || remove_if_present(&file).at(&file)? => {
                removal.removed.push(path.into());
            }
            Occupant::Altered | Occupant::Foreign if !file.is_dir() => removal.kept.push(path.into()),
            _ => {}
        }
        Ok(())
    }
}

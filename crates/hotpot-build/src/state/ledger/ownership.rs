//! Whose file is at a path, and so whether a build may replace or remove it.
//!
//! A file is hotpot's while its content is what a record says. A stamp only saves reading it.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Ledger, OwnedFile, Record, pack_digest};
use crate::error::{Error, Result};
use crate::stamp::{Inspector, Stamp};
use crate::{Digest, locked, paths};

/// What a build may do about files that are in the way of its outputs.
#[derive(Clone, Copy)]
pub struct Policy<'a> {
    /// Whether to overwrite files that hotpot did not write.
    pub force: bool,
    /// Whether a real path is that of a source, which not even `force` overwrites.
    pub is_source: &'a (dyn Fn(&Path) -> bool + Sync),
    pub warn: &'a (dyn Fn(&str) + Sync),
}

/// What is at an output's path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occupant {
    Nothing,
    /// A file with the content that is wanted there, and its stamp if that can be trusted yet.
    Wanted(Option<Stamp>),
    /// A file that still holds what hotpot wrote.
    Own,
    /// A file with other content, where hotpot wrote one.
    Altered,
    /// Any other file, a symlink or a folder.
    Foreign,
}

impl<'a> Record<'a> {
    /// The files, with a stamp on each that is known to have been written. In the record of a killed
    /// build, a file without one was only about to be.
    pub(super) fn into_claims(mut self) -> Vec<OwnedFile<'a>> {
        if self.made.is_some() {
            self.files.iter_mut().for_each(|file| _ = file.stamp.get_or_insert(Stamp::UNKNOWN));
        }
        self.files
    }
}

impl Ledger {
    pub(super) fn claims(&self, id: &str) -> Vec<OwnedFile<'_>> {
        self.record(id).map(Record::into_claims).unwrap_or_default()
    }

    /// Looks at `path`. `claims` are the recorded files, of which those with this path count.
    pub(super) fn occupant(
        &self,
        path: &str,
        wanted: Option<Digest>,
        claims: &[OwnedFile],
        inspector: &mut Inspector,
    ) -> io::Result<Occupant> {
        let status = match inspector.status_unless_symlink(path) {
            Ok(Some(status)) => status,
            Ok(None) => return Ok(Occupant::Foreign),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Occupant::Nothing);
            }
            Err(error) => return Err(error),
        };
        let claims = || claims.iter().filter(|claim| claim.path == path);
        let is_pack = self.has_packs && path.ends_with(".hpak");
        let (digest, stamp) = match claims().find(|claim| claim.stamp == Some(status.stamp)) {
            Some(claim) => (Some(claim.digest), claim.stamp),
            None => {
                // Judged before reading: if it is settled now, a write that the read misses changes the stamp.
                let stamp = status.is_settled_at(SystemTime::now()).then_some(status.stamp);
                let file = self.root.join(path);
                (if is_pack { pack_digest::verified(&file)? } else { Some(Digest::of_file(&file)?) }, stamp)
            }
        };
        // Version 0.1.0 recorded a pack's path with an empty digest.
        let holds = |claim: &OwnedFile| Some(claim.digest) == digest || is_pack && claim.digest.size == 0;
        Ok(match digest {
            Some(_) if digest == wanted => Occupant::Wanted(stamp),
            Some(_) if claims().any(holds) => Occupant::Own,
            _ if claims().any(|claim| claim.stamp.is_some()) => Occupant::Altered,
            _ => Occupant::Foreign,
        })
    }

    /// What is at the path of an output with this digest, unless the output may not take its place.
    /// `claims` are the job's own recorded files.
    pub(super) fn admit(
        &self,
        (path, digest): (&str, Digest),
        claims: &[OwnedFile],
        policy: Policy,
        inspector: &mut Inspector,
    ) -> Result<Occupant> {
        let refusal = |cause: &dyn std::fmt::Display| Error::at(&self.root.join(path), cause);
        let mut look = |claims: &[OwnedFile]| {
            let occupant = self.occupant(path, Some(digest), claims, inspector);
            occupant.map_err(|error| refusal(&format_args!("cannot write: {error}")))
        };
        let mut occupant = look(claims)?;
        if occupant == Occupant::Nothing {
            return Ok(occupant);
        }
        if !self.is_inside(paths::split(path).0) {
            return Err(refusal(&format_args!("cannot write: {}", super::LEADS_OUTSIDE)));
        }
        let mut is_recorded = claims.iter().any(|claim| claim.path == path);
        if !is_recorded && let Some(others) = self.claims_of_another_job(path) {
            locked(&self.handed_over).insert(path.into());
            (occupant, is_recorded) = (look(&others)?, true);
        }
        let is_own = is_recorded && matches!(occupant, Occupant::Wanted(_) | Occupant::Own);
        if !is_own && (policy.is_source)(&self.root.join(path)) {
            return Err(refusal(
                &"this is a source, and hotpot never writes to one: choose another output folder",
            ));
        }
        if occupant == Occupant::Foreign && !policy.force {
            return Err(refusal(
                &"hotpot did not write this file: move it away, or overwrite it with --force",
            ));
        }
        Ok(occupant)
    }

    /// The files of the job that last wrote `path`. An atlas's page, for one, outlives its sheet's name.
    fn claims_of_another_job(&self, path: &str) -> Option<Vec<OwnedFile<'_>>> {
        let index = || {
            let files = self
                .journal
                .keys()
                .flat_map(|id| self.claims(id).into_iter().map(move |file| (file.path, id)));
            files
                .filter(|(path, id)| path != id)
                .map(|(path, id)| (path.into(), id.into()))
                .collect::<HashMap<_, _>>()
        };
        let record =
            self.record(path).or_else(|| self.record(self.job_of_file.get_or_init(index).get(path)?))?;
        Some(record.into_claims())
    }

    /// Whether something that no build has recorded is at `path`.
    pub fn is_obstructed(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok() && self.claims_of_another_job(path).is_none()
    }

    /// Keeps a copy of an altered output that is about to be repaired. Damage and an edit look alike.
    pub(super) fn back_up(&self, path: &str, policy: Policy) -> Result<()> {
        let file = self.root.join(path);
        let copy = || -> io::Result<Option<PathBuf>> {
            let digest = Digest::of_file(&file)?;
            if digest.size == 0 {
                return Ok(None);
            }
            let copy = self.backups.join(&digest.to_string()[..16]).join(paths::split(path).1);
            copy.parent().map(std::fs::create_dir_all).transpose()?;
            std::fs::copy(&file, &copy).map(|_| Some(copy))
        };
        let failed =
            |error| Error::at(&file, format_args!("cannot keep a copy of this altered output: {error}"));
        if !policy.force
            && let Some(copy) = copy().map_err(failed)?
        {
            let copy = dunce::simplified(&copy).display();
            let message = format_args!(
                "this output was altered, so it is written again; the altered file is now {copy}"
            );
            (policy.warn)(&Error::at(&file, message).to_string());
        }
        Ok(())
    }

    /// Forgets the jobs whose files are not as recorded. For when the root has become another folder,
    /// where such files are not altered outputs but someone else's.
    pub fn disown_altered(&mut self) -> Result<()> {
        let mut inspector = Inspector::new(&self.root);
        for id in self.journal.keys() {
            let claims = self.claims(id);
            let mut is_harmless = |path| {
                matches!(
                    self.occupant(path, None, &claims, &mut inspector),
                    Ok(Occupant::Own | Occupant::Nothing)
                )
            };
            if !claims.iter().all(|claim| is_harmless(claim.path)) {
                self.journal.remove(id)?;
            }
        }
        self.commit()
    }
}

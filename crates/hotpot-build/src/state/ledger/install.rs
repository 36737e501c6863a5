//! Putting outputs in a ledger's folder.
//!
//! A file is recorded before it is written, beside the file that it replaces. So whichever of the two a
//! killed build leaves, the next build knows it for its own.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::ownership::Occupant;
use super::{LEADS_OUTSIDE, Ledger, Made, OwnedFile, Policy, Removal, pack_digest};
use crate::error::{At, Error, Result};
use crate::job::Notes;
use crate::stamp::{self, Inspector};
use crate::state::remove_if_present;
use crate::{Digest, paths};

/// What to put in a file.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Bytes(&'a [u8], Digest),
    /// The same, with a file that was just written with them, to link to where the system can.
    Linked(&'a [u8], Digest, &'a Path),
    /// Another file, which must still have this digest. It may be larger than memory.
    File(&'a Path, Digest),
}

impl Content<'_> {
    fn digest(&self) -> Digest {
        let (Self::Bytes(_, digest) | Self::Linked(_, digest, _) | Self::File(_, digest)) = *self;
        digest
    }
}

impl Ledger {
    /// Makes `files` the outputs of the job `id`, and removes those that it no longer has. Each appears
    /// whole or not at all, and one that is right already is left alone. If any may not be written, none is.
    pub fn install(
        &self,
        id: &str,
        source: &str,
        mut made: Made,
        files: &[(&str, Content)],
        policy: Policy,
    ) -> Result<Removal> {
        let wanted: Vec<_> = files.iter().map(|(path, content)| (*path, content.digest())).collect();
        let earlier = self.claims(id);
        let mut inspector = Inspector::new(&self.root);
        if self.journal.is_dry {
            wanted
                .iter()
                .try_for_each(|&file| self.admit(file, &earlier, policy, &mut inspector).map(drop))?;
            return self.pretend(id, source, made).map(|()| Removal::default());
        }
        made.choices = self.choices.put(&std::mem::take(&mut made.notes.choices))?;

        // Where case is ignored, an output whose name only changes case would be in its own way.
        let dropped = earlier.iter().filter(|old| files.iter().all(|new| new.0 != old.path));
        let (respelt, dropped): (Vec<OwnedFile>, _) =
            dropped.partition(|old| files.iter().any(|new| paths::fold(new.0) == paths::fold(old.path)));
        let mut removal = self.remove_files(respelt)?;

        let occupants = self.reserve(id, source, &wanted, &earlier, policy, &mut inspector)?;
        let mut owned = Vec::with_capacity(files.len());
        for (&(path, content), occupant) in files.iter().zip(occupants) {
            let stamp = if let Occupant::Wanted(stamp) = occupant {
                // A killed build may have been writing other content there.
                if self.record(id).is_some_and(|record| record.made.is_none()) {
                    remove_if_present(&self.temporary(path)).at(&self.root.join(path))?;
                }
                stamp
            } else {
                let failed = |error| Error::at(&self.root.join(path), format_args!("cannot write: {error}"));
                Some(self.write(path, content).and_then(|()| inspector.status(path)).map_err(failed)?.stamp)
            };
            owned.push(OwnedFile { path, digest: content.digest(), stamp });
        }
        removal.extend(self.remove_files(dropped)?);
        self.put(id, source, Some(made), &owned)?;
        Ok(removal)
    }

    /// Records, in a dry run, a job whose outputs are not known.
    pub fn pretend(&self, id: &str, source: &str, made: Made) -> Result<()> {
        self.put(id, source, Some(made), &[OwnedFile { path: id, digest: Digest::of(&[]), stamp: None }])
    }

    /// Installs a text that hotpot has generated from whatever `key` stands for.
    pub fn install_text(&self, path: &str, key: Digest, text: &str, policy: Policy) -> Result<()> {
        let made = Made::new(&key, [[0; 4]; 2], Notes::default());
        let content = Content::Bytes(text.as_bytes(), Digest::of(text.as_bytes()));
        self.install(path, "", made, &[(path, content)], policy).map(drop)
    }

    /// Clears the way for the caller to move the pack `new` to `path`. [`Self::record_pack`] follows.
    pub fn reserve_pack(&self, path: &str, new: &Path, policy: Policy) -> Result<()> {
        let wanted = [(path, pack_digest::of_new(new).at(new)?)];
        self.reserve(path, "", &wanted, &self.claims(path), policy, &mut Inspector::new(&self.root)).map(drop)
    }

    /// Records the pack at `path`, which the caller knows to be as it was written.
    pub fn record_pack(&self, path: &str) -> Result<()> {
        let file = self.root.join(path);
        let stamp = Some(Inspector::new(&self.root).status(path).at(&file)?.stamp);
        if matches!(self.claims(path)[..], [recorded] if recorded.stamp == stamp) {
            return Ok(());
        }
        let digest = pack_digest::of_new(&file).at(&file)?;
        self.put(
            path,
            "",
            Some(Made::new(&digest, [[0; 4]; 2], Notes::default())),
            &[OwnedFile { path, digest, stamp }],
        )
    }

    /// Checks that every file may be written, and then records that they are about to be.
    fn reserve(
        &self,
        id: &str,
        source: &str,
        wanted: &[(&str, Digest)],
        earlier: &[OwnedFile],
        policy: Policy,
        inspector: &mut Inspector,
    ) -> Result<Vec<Occupant>> {
        let occupants = wanted.iter().map(|&file| self.admit(file, earlier, policy, inspector));
        let occupants = occupants.collect::<Result<Vec<_>>>()?;
        let mut claims = earlier.to_vec();
        for (&(path, digest), &occupant) in wanted.iter().zip(&occupants) {
            if occupant == Occupant::Altered {
                self.back_up(path, policy)?;
            }
            if !earlier.iter().any(|claim| claim.path == path && claim.digest == digest) {
                claims.push(OwnedFile { path, digest, stamp: None });
            }
        }
        self.put(id, source, None, &claims)?;
        self.journal.flush()?;
        Ok(occupants)
    }

    fn write(&self, path: &str, content: Content) -> io::Result<()> {
        let folder = paths::split(path).0;
        if !self.is_inside(folder) {
            return Err(io::Error::other(LEADS_OUTSIDE));
        }
        let temporary = self.temporary(path);
        let link = |twin| {
            std::fs::create_dir_all(self.root.join(folder))?;
            std::fs::hard_link(twin, &temporary)?;
            stamp::seal(&File::options().write(true).open(&temporary)?);
            std::fs::rename(&temporary, self.root.join(path))
        };
        if matches!(content, Content::Linked(.., twin) if link(twin).is_ok()) {
            return Ok(());
        }
        let write = || {
            let mut file = File::create_new(&temporary).or_else(|_| {
                std::fs::create_dir_all(self.root.join(folder))?;
                remove_if_present(&temporary)?;
                File::create_new(&temporary)
            })?;
            match content {
                Content::Bytes(bytes, _) | Content::Linked(bytes, ..) => file.write_all(bytes)?,
                Content::File(source, digest) => {
                    if Digest::of_stream(File::open(source)?, &mut file)? != digest {
                        return Err(io::Error::other("its source changed during the build: build again"));
                    }
                }
            }
            stamp::seal(&file);
            drop(file);
            std::fs::rename(&temporary, self.root.join(path))
        };
        write().inspect_err(|_| drop(std::fs::remove_file(&temporary)))
    }
}

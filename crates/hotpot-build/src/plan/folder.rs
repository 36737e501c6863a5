//! The tasks of a scanned folder: one a file, by its extension and the rules that match it.

use std::sync::Arc;

use hotpot_cook::{atlas, data_file, mesh, texture};
use rayon::prelude::*;

use super::Planner;
use super::data_files::DataFile;
use super::hint::{Hint, Role};
use super::models::Model;
use super::task::{Inputs, Refusal, Task};
use crate::manifest::{Kind, With};
use crate::paths;
use crate::sources::Source;

/// Enough files that making their steps again in each piece costs little.
const PIECE: usize = 8192;

/// The extensions of authoring programs' own files. Those that games also use for their data are left out.
const WORKING_FILES: [&str; 36] = [
    "blend",
    "max",
    "ma",
    "mb",
    "c4d",
    "hip",
    "hipnc",
    "hiplc",
    "lxo",
    "skp",
    "ztl",
    "zpr",
    "spp",
    "sbs",
    "psd",
    "psb",
    "kra",
    "krz",
    "xcf",
    "pdn",
    "ora",
    "sai2",
    "cdr",
    "afphoto",
    "afdesign",
    "procreate",
    "aseprite",
    "pyxel",
    "pxo",
    "spine",
    "fla",
    "tps",
    "tiled-project",
    "tiled-session",
    "aup3",
    "flp",
];

/// The files that need more than a look at their own path.
#[derive(Default)]
struct Deferred<'a> {
    models: Vec<Model<'a>>,
    data_files: Vec<DataFile>,
    /// Each with the index of its atlas.
    sprites: Vec<(usize, Arc<Source>)>,
    /// The first image of each texture that has several.
    firsts: Vec<(Arc<Source>, &'a With)>,
}

impl<'a> Planner<'a> {
    /// Plans every scanned file but the models and the files that name images, which it gives.
    pub(super) fn add_folder(&mut self) -> (Vec<Model<'a>>, Vec<DataFile>) {
        let (project, platform, shared) = (self.project, self.platform, self.shared);
        let plan_piece = |(index, files): (usize, &[Arc<Source>])| {
            let (mut planner, mut deferred) = (Planner::new(project, platform, shared), Deferred::default());
            // The first piece's list goes on to hold them all.
            planner.plan.tasks.reserve(if index == 0 { project.sources.listed.len() } else { files.len() });
            for some in files.chunks(256) {
                paths::prefetch(some.iter().map(|source| &*source.path));
                some.iter().for_each(|source| planner.add_file(source, &mut deferred));
            }
            (planner.plan, planner.questions, deferred)
        };
        let mut all = Deferred::default();
        for (plan, questions, deferred) in
            self.sources.listed.par_chunks(PIECE).enumerate().map(plan_piece).collect::<Vec<_>>()
        {
            if self.plan.tasks.is_empty() {
                self.plan.tasks = plan.tasks;
            } else {
                self.plan.tasks.extend(plan.tasks);
            }
            self.plan.refusals.extend(plan.refusals);
            self.plan.warnings.extend(plan.warnings);
            self.plan.unused_steps.extend(plan.unused_steps);
            self.plan.working_files += plan.working_files;
            self.questions.extend(questions);
            all.data_files.extend(deferred.data_files);
            all.models.extend(deferred.models);
            all.sprites.extend(deferred.sprites);
            all.firsts.extend(deferred.firsts);
        }
        for (path, cause) in &self.sources.faults {
            // A rule such as `old/**` skips the folder `old` too.
            if !self.select(path).skip && !self.select(&format!("{path}/_")).skip {
                self.plan.refusals.push(Refusal::new(path, cause));
            }
        }
        self.add_atlases(&all.sprites);
        self.add_composites(all.firsts);
        (all.models, all.data_files)
    }

    fn add_file(&mut self, source: &Arc<Source>, deferred: &mut Deferred<'a>) {
        let path = &*source.path;
        let selection = self.select(path);
        let kind = selection.kind.unwrap_or_else(|| kind_of(path));
        if selection.skip {
            return;
        }
        // A rule that gives the kind has the last word on what the file is.
        if selection.kind.is_none() && kind != Kind::Texture {
            if is_working_file(path) {
                return self.plan.working_files += 1;
            }
            if data_file::may_name_images(paths::split_extension(path).1) {
                match self.images_named_by(source) {
                    Ok(references) if references.is_empty() => {}
                    Ok(references) => {
                        return deferred.data_files.push(DataFile { source: source.clone(), references });
                    }
                    Err(cause) => self
                        .plan
                        .warnings
                        .push(format!("{cause}; it is copied, and names its images as before")),
                }
            }
        }
        match kind {
            Kind::Copy => self.plan.tasks.push(Task {
                output: path.into(),
                step: self.steps.copy(),
                inputs: Inputs::One(source.clone()),
            }),
            Kind::Mesh => deferred.models.push(Model { source: source.clone(), selection, output: None }),
            Kind::Texture if !selection.atlases.is_empty() => {
                deferred.sprites.extend(selection.atlases.iter().map(|&atlas| (atlas, source.clone())));
            }
            Kind::Texture if selection.with.is_some_and(|with| !with.paths.is_empty()) => {
                deferred.firsts.extend(selection.with.map(|with| (source.clone(), with)));
            }
            Kind::Texture => {
                let role = if atlas::has_nine_patch_name(path) { Role::NinePatch } else { Role::Loose };
                let hint = Hint { name: self.guess(path), role, glb: None };
                let task =
                    self.texture_task(&self.place(path, path), &selection, hint, Inputs::One(source.clone()));
                self.add(path, task);
            }
        }
    }
}

/// Whether a file's extension is that of an authoring program's own file.
pub fn is_working_file(path: &str) -> bool {
    let extension = paths::split_extension(path).1;
    WORKING_FILES.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// What a file's extension says that it is.
pub fn kind_of(path: &str) -> Kind {
    match &*paths::fold(paths::split_extension(path).1) {
        extension if texture::is_source(extension) => Kind::Texture,
        extension if mesh::Format::from_extension(extension).is_some() => Kind::Mesh,
        _ => Kind::Copy,
    }
}

//! The tasks of a scanned folder: one a file, by its extension and the rules that match it.

use std::sync::Arc;

use hotpot_cook::texture::Usage;
use hotpot_cook::{mesh, texture};
use rayon::prelude::*;

use super::models::Model;
use super::steps::Hint;
use super::task::{Inputs, Refusal, Task};
use super::{Planner, with_extension};
use crate::manifest::{Kind, With};
use crate::paths;
use crate::sources::Source;

/// Enough files that making their steps again in each piece costs little.
const PIECE: usize = 8192;

/// The files that need more than a look at their own path.
#[derive(Default)]
struct Deferred<'a> {
    models: Vec<Model<'a>>,
    /// Each with the index of its atlas.
    sprites: Vec<(usize, Arc<Source>)>,
    /// The first image of each texture that has several.
    firsts: Vec<(Arc<Source>, &'a With)>,
}

impl<'a> Planner<'a> {
    /// Plans every scanned file but the models, which it gives.
    pub(super) fn add_folder(&mut self) -> Vec<Model<'a>> {
        let (project, platform, matched) = (self.project, self.platform, self.matched);
        let plan_piece = |(index, files): (usize, &[Arc<Source>])| {
            let (mut planner, mut deferred) = (Planner::new(project, platform, matched), Deferred::default());
            // The first piece's list goes on to hold them all.
            planner.plan.tasks.reserve(if index == 0 { project.sources.listed.len() } else { files.len() });
            for some in files.chunks(256) {
                paths::prefetch(some.iter().map(|source| &*source.path));
                some.iter().for_each(|source| planner.add_file(source, &mut deferred));
            }
            (planner.plan, deferred)
        };
        let mut all = Deferred::default();
        for (plan, deferred) in
            self.sources.listed.par_chunks(PIECE).enumerate().map(plan_piece).collect::<Vec<_>>()
        {
            if self.plan.tasks.is_empty() {
                self.plan.tasks = plan.tasks;
            } else {
                self.plan.tasks.extend(plan.tasks);
            }
            self.plan.refusals.extend(plan.refusals);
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
        all.models
    }

    fn add_file(&mut self, source: &Arc<Source>, deferred: &mut Deferred<'a>) {
        let path = &*source.path;
        let selection = self.select(path);
        let inputs = || Inputs::One(source.clone());
        match selection.kind.unwrap_or_else(|| kind_of(path)) {
            _ if selection.skip => {}
            Kind::Copy => {
                self.plan.tasks.push(Task { output: path.into(), step: self.steps.copy(), inputs: inputs() })
            }
            Kind::Mesh => deferred.models.push(Model { source: source.clone(), selection, output: None }),
            Kind::Texture if !selection.atlases.is_empty() => {
                deferred.sprites.extend(selection.atlases.iter().map(|&atlas| (atlas, source.clone())));
            }
            Kind::Texture if selection.with.is_some_and(|with| !with.paths.is_empty()) => {
                deferred.firsts.extend(selection.with.map(|with| (source.clone(), with)));
            }
            Kind::Texture => {
                match self.steps.texture(&selection, Hint::Name(Usage::from_name(path)), false) {
                    Ok((step, extension)) => self.plan.tasks.push(Task {
                        output: with_extension(path, extension).into(),
                        step,
                        inputs: inputs(),
                    }),
                    Err(cause) => self.plan.refusals.push(Refusal::new(path, cause)),
                }
            }
        }
    }
}

/// What a file's extension says that it is.
pub fn kind_of(path: &str) -> Kind {
    match &*paths::fold(paths::split_extension(path).1) {
        extension if texture::is_source(extension) => Kind::Texture,
        extension if mesh::Format::from_extension(extension).is_some() => Kind::Mesh,
        _ => Kind::Copy,
    }
}

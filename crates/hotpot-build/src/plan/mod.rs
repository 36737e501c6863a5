//! From a manifest and the sources to the tasks of one platform. Nothing is written but what was
//! found in the sources.

mod clashes;
mod contents;
mod data_files;
mod folder;
mod groups;
mod hint;
mod idle;
mod image_memo;
mod models;
mod probe;
mod reader;
mod resources;
mod steps;
mod task;
mod textures;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use folder::kind_of;
use probe::Probed;
use rayon::prelude::*;
pub use reader::Reader;
use steps::{Selection, Steps};
pub use task::{Embedded, Refusal, Step, Task};

use crate::layout::Layout;
use crate::manifest::patterns::Owner;
use crate::manifest::{Manifest, Platform};
use crate::sources::Sources;
use crate::stamp::Inspector;
use crate::state::Journal;
use crate::{Options, paths};

/// What one platform is made of.
#[derive(Default)]
pub struct Plan {
    pub tasks: Vec<Task>,
    pub refusals: Vec<Refusal>,
    pub warnings: Vec<String>,
    /// How many authoring programs' own files are not shipped.
    pub working_files: usize,
    /// Steps that settled an image's container and were then replaced, so that their settings did count.
    unused_steps: Vec<Arc<Step>>,
}

/// What planning reads.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub manifest: &'a Manifest,
    pub layout: &'a Arc<Layout>,
    pub sources: &'a Sources,
    /// What was found in each model.
    pub models: &'a Journal,
    /// What was found in other sources.
    pub probes: &'a Journal,
    pub options: &'a Options,
}

/// A plan for each of `platforms`.
pub fn plan<'a>(project: Project<'a>, platforms: impl Iterator<Item = &'a Platform>) -> Vec<Plan> {
    let manifest = project.manifest;
    let matched = manifest.patterns.all.iter().map(|_| AtomicBool::new(false)).collect();
    let mut shared = Shared { matched, ..Shared::default() };
    let (platforms, mut probed) = (Vec::from_iter(platforms), HashMap::new());
    let mut plans = Vec::new();
    for &platform in &platforms {
        shared.long_names.clear();
        let mut warnings = Vec::new();
        // Most projects need one round. Another follows each surprise in a source's content, or in its name.
        let mut plan = loop {
            let mut planner = Planner::new(project, platform, &shared);
            planner.add_everything(&mut probed);
            let Planner { mut plan, questions, .. } = planner;
            if shared.found.answer(project, questions) {
                continue;
            }
            let clashes = clashes::find(&plan.tasks);
            let mut renamed = clashes::same_stems(&plan.tasks, &clashes);
            renamed
                .retain(|(path, _)| manifest.resources.is_none() && shared.long_names.insert(path.clone()));
            if renamed.is_empty() {
                clashes::refuse(&mut plan, clashes);
                break plan;
            }
            warnings.extend(renamed.into_iter().map(|(_, warning)| warning));
        };
        plan.warnings.extend(warnings);
        plans.push(plan);
    }
    let matched = shared.matched;
    let mut rule_matches = vec![false; manifest.rules.len()];
    for (pattern, matched) in manifest.patterns.all.iter().zip(&matched) {
        if let Owner::Rule(index) = pattern.owner {
            rule_matches[index] |= matched.load(Ordering::Relaxed);
        }
    }
    let idle = idle::warnings(manifest, &Vec::from_iter(platforms.into_iter().zip(&plans)), &rule_matches);
    let unmatched =
        manifest.patterns.all.iter().zip(&matched).filter(|(_, matched)| !matched.load(Ordering::Relaxed));
    let warnings = unmatched.map(|(pattern, _)| {
        let hint = if pattern.text.contains("**") { "" } else { "; only `**` reaches into folders" };
        format!(
            "{}: `{}` matches nothing in {}{hint}",
            pattern.origin,
            pattern.text,
            manifest.source.display()
        )
    });
    if let Some(first) = plans.first_mut() {
        first.warnings.extend(manifest.warnings.iter().cloned().chain(warnings).chain(idle));
    }
    plans
}

/// What every thread, platform and round of planning shares.
#[derive(Default)]
struct Shared {
    /// Whether each pattern has matched a file.
    matched: Vec<AtomicBool>,
    folders: hint::Folders,
    found: contents::Found,
    /// The sources whose outputs keep their extension, as another source has their stem.
    long_names: HashSet<Box<str>>,
}

/// Plans one platform, or one thread's share of its files.
struct Planner<'a> {
    project: Project<'a>,
    manifest: &'a Manifest,
    sources: &'a Sources,
    platform: &'a Platform,
    shared: &'a Shared,
    inspector: Inspector<'a>,
    steps: Steps<'a>,
    /// The selection for each set of patterns that a file has matched, and the last of them.
    selections: HashMap<Vec<usize>, Arc<Selection<'a>>>,
    last: Option<(Vec<usize>, Arc<Selection<'a>>)>,
    patterns: Vec<usize>,
    plan: Plan,
    /// What the plan had to assume.
    questions: Vec<contents::Question>,
}

impl<'a> Planner<'a> {
    fn new(project: Project<'a>, platform: &'a Platform, shared: &'a Shared) -> Self {
        Self {
            project,
            manifest: project.manifest,
            sources: project.sources,
            platform,
            shared,
            inspector: project.sources.inspector(),
            steps: Steps::new(platform, &project.options.salt),
            selections: HashMap::new(),
            last: None,
            patterns: Vec::new(),
            plan: Plan::default(),
            questions: Vec::new(),
        }
    }

    /// Plans every asset. `probed` has the models that have been looked at so far.
    fn add_everything(&mut self, probed: &mut HashMap<Box<str>, Arc<Probed>>) {
        let Project { manifest, layout, sources, models: journal, .. } = self.project;
        let (models, data_files) = match &manifest.resources {
            Some(resources) => (self.add_resources(resources), Vec::new()),
            None => self.add_folder(),
        };
        let new = models.par_iter().filter(|model| !probed.contains_key(&model.source.path));
        let new = new.map(|model| Arc::new(Probed::new(model.source.clone(), sources, layout, journal)));
        probed.extend(new.collect::<Vec<_>>().into_iter().map(|model| (model.source.path.clone(), model)));
        let pages = self.add_data_files(data_files);
        let models = models.into_iter().map(|model| (probed[&model.source.path].clone(), model));
        self.add_models(models.map(|(probed, model)| (model, probed)).collect(), &pages.outputs);
        self.plan.tasks.extend(pages.tasks);
    }

    /// The path from which the outputs of the source at `path` take their stem, given its usual `place`.
    fn place<'p>(&self, path: &str, place: &'p str) -> Cow<'p, str> {
        match !self.shared.long_names.is_empty() && self.shared.long_names.contains(path) {
            true => format!("{place}.{}", paths::split_extension(place).1).into(),
            false => place.into(),
        }
    }

    /// What applies to the file at `path`.
    fn select(&mut self, path: &str) -> Arc<Selection<'a>> {
        self.manifest.patterns.find(path, &mut self.patterns);
        // Not `==`: on empty vectors it calls `memcmp` with dangling pointers, which stalls AVX-512 CPUs.
        if let Some((_, selection)) =
            self.last.as_ref().filter(|(patterns, _)| patterns.iter().eq(&self.patterns))
        {
            return selection.clone();
        }
        let selection = self.selections.get(&self.patterns).cloned().unwrap_or_else(|| {
            let (mut rules, mut atlases) = (Vec::new(), Vec::new());
            for &pattern in &self.patterns {
                self.shared.matched[pattern].store(true, Ordering::Relaxed);
                match self.manifest.patterns.all[pattern].owner {
                    Owner::Rule(index) if self.manifest.rules[index].scope.includes(&self.platform.name) => {
                        rules.push(index)
                    }
                    Owner::Atlas(index)
                        if self.manifest.atlases[index].scope.includes(&self.platform.name) =>
                    {
                        atlases.push(index)
                    }
                    _ => {}
                }
            }
            atlases.dedup();
            let selection = Arc::new(Selection { atlases, ..self.apply(rules) });
            self.selections.insert(self.patterns.clone(), selection.clone());
            selection
        });
        self.last = Some((self.patterns.clone(), selection.clone()));
        selection
    }

    /// The platform's settings under the rules with these indices.
    fn apply(&self, rules: Vec<usize>) -> Selection<'a> {
        let mut selection =
            Selection { settings: self.platform.settings.iter().collect(), ..Selection::default() };
        for rule in rules.iter().map(|&index| &self.manifest.rules[index]) {
            selection.kind = rule.kind.or(selection.kind);
            selection.skip = rule.skip.unwrap_or(selection.skip);
            selection.with = rule.with.as_ref().or(selection.with);
            selection.settings.extend(&rule.settings);
        }
        Selection { rules, ..selection }
    }

    /// Drops what has been planned for files that turn out to be part of something else.
    fn withdraw(&mut self, is_part: impl Fn(&str) -> bool) {
        self.plan
            .tasks
            .retain(|task| !matches!(&task.inputs, task::Inputs::One(source) if is_part(&source.path)));
        self.plan.refusals.retain(|refusal| !is_part(&refusal.name));
    }
}

fn with_extension(path: &str, extension: &str) -> String {
    [paths::split_extension(path).0, ".", extension].concat()
}

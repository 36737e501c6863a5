//! A build from start to end, and what is kept for the next one.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::budget::{Budget, OverBudget};
use crate::error::{At, Error, Result};
use crate::event::{Event, Observer, Summary};
use crate::layout::{Layout, Ledgers};
use crate::manifest::{Manifest, Platform};
use crate::plan::{self, Plan, Project, Task};
use crate::report::{self, Analysis};
use crate::run::{self, Reporter, Target};
use crate::sources::{self, Listing, Source, Sources};
use crate::state::{Journal, Ledger, Output, Policy};
use crate::{Digest, Options, clean, overlap};

/// A project that can be built many times over.
pub struct Session {
    path: PathBuf,
    options: Options,
    last: Option<Build>,
}

impl Session {
    /// A session for `path`: a manifest, a folder that holds one, or a plain folder of assets.
    pub fn new(path: impl Into<PathBuf>, options: Options) -> Self {
        Self { path: path.into(), options, last: None }
    }

    /// Reads the manifest, looks at every source and output, and brings the outputs up to date.
    ///
    /// A bad asset is not an `Err`: it is reported to `observer`, and counted in [`Summary::failed`].
    pub fn build(&mut self, observer: Observer) -> Result<Summary> {
        self.last = None;
        let reporter = Reporter::new(&self.options, observer);
        let manifest = reporter.time("read the manifest", || self.manifest())?;
        let layout = Arc::new(Layout::new(&manifest, &self.options)?);
        let platforms = manifest.select(&self.options.platforms)?;
        if layout.has_platform_dir() && platforms.len() > 1 {
            return Err(Error::Usage(
                "one folder cannot hold several platforms: choose one with --platform".into(),
            ));
        }
        platforms.iter().try_for_each(|platform| layout.platform_folder(&platform.name).map(drop))?;
        let hidden = self.check_overlap(&manifest, &layout, &platforms)?;
        let lock = layout.state().lock(|| observer(Event::Waiting))?;
        clean::retire_platforms(&manifest, &platforms, &layout, &reporter)?;
        let mut build = reporter.time("list the sources", || Build::load(manifest, layout, platforms))?;
        build.generation = lock.as_ref().map(|lock| lock.generation);
        build.plan(&reporter);
        build.run(Scope::Everything, &reporter)?;
        let names: Vec<_> = build.platforms.iter().map(|built| &*built.platform.name).collect();
        let passed_over = overlap::passed_over(&build.layout, &build.sources, &names);
        let not_adopted =
            build.ledgers().filter_map(|ledger| overlap::not_adopted(&hidden, ledger, &build.layout.out));
        passed_over.into_iter().chain(not_adopted).for_each(|warning| reporter.warn(&warning));
        self.last = Some(build);
        Ok(reporter.summary())
    }

    fn manifest(&self) -> Result<Manifest> {
        let mut manifest = Manifest::open(&self.path)?;
        manifest.remote = manifest.remote.under(&self.options, &mut manifest.warnings)?;
        Ok(manifest)
    }

    /// Refuses to make an output folder of one that holds sources. The default output folder is never
    /// refused, and a dry run cannot tell: this gives the files that were let pass.
    fn check_overlap(
        &self,
        manifest: &Manifest,
        layout: &Layout,
        platforms: &[Platform],
    ) -> Result<Vec<PathBuf>> {
        if manifest.resources.is_some() {
            return Ok(Vec::new());
        }
        let names: Vec<_> = platforms.iter().map(|platform| &*platform.name).collect();
        let may_pass = |file: &PathBuf| self.options.dry_run || layout.is_in_default_out(file);
        let (passed, doubtful): (_, Vec<_>) =
            overlap::hidden_sources(layout, &names)?.into_iter().partition(may_pass);
        if !doubtful.is_empty() {
            overlap::require_outputs(&doubtful, layout, &names, |out| {
                let (layout, quiet) = (layout.redirected(out, &names), Reporter::new(&self.options, &|_| {}));
                let _lock = layout.state().lock(|| {})?;
                let mut trial = Build::load(self.manifest()?, Arc::new(layout), platforms.to_vec())?;
                trial.plan(&quiet);
                trial.run(Scope::Everything, &quiet)
            })?;
        }
        Ok(passed)
    }

    /// Builds again, given that `changes` are all that there have been since the last time.
    pub(crate) fn rebuild(&mut self, changes: &Changes, observer: Observer) -> Result<Summary> {
        let Changes { everything: false, edited, come, gone } = changes else { return self.build(observer) };
        let Some(mut build) = self.last.take() else { return self.build(observer) };
        let lock = build.layout.state().lock(|| observer(Event::Waiting))?;
        let generation = lock.as_ref().map(|lock| lock.generation);
        if generation.is_none() || generation != build.generation.map(|last| last.wrapping_add(1)) {
            // Another build has been at the output folder, or someone has removed it.
            drop(lock);
            return self.build(observer);
        }
        build.generation = generation;
        edited.iter().for_each(|source| source.forget());
        let reporter = Reporter::new(&self.options, observer);
        let fits = build.platforms.iter().any(|built| built.fitting().is_some());
        let is_relisted = !come.is_empty() || !gone.is_empty();
        if is_relisted {
            build.sources.relist(come, gone);
        }
        if fits || is_relisted || edited.iter().any(|source| source.shapes_plan()) {
            build.plan(&reporter);
            build.run(Scope::Sources, &reporter)?;
        } else {
            build.run(
                Scope::Edited(&edited.iter().map(|source| Arc::as_ptr(source).addr()).collect()),
                &reporter,
            )?;
        }
        self.last = Some(build);
        Ok(reporter.summary())
    }

    /// The project's folders, from the manifest as it is now.
    pub fn layout(&self) -> Result<Layout> {
        Layout::new(&Manifest::open(&self.path)?, &self.options)
    }

    /// The names of the platforms in the last build.
    pub fn platforms(&self) -> impl Iterator<Item = &str> {
        self.last.iter().flat_map(|build| &build.platforms).map(|built| &*built.platform.name)
    }

    /// The files in a platform's folder after the last build, last good ones included, sorted by path.
    pub fn outputs(&self, platform: &str) -> Vec<Output<'_>> {
        let built =
            self.last.iter().flat_map(|build| &build.platforms).find(|built| built.platform.name == platform);
        built.map(|built| built.ledgers.assets.outputs()).unwrap_or_default()
    }

    /// Measures what the last build left, which decodes every texture and its source.
    pub fn analyze(&self) -> Analysis {
        let platforms = self.last.iter().flat_map(|build| {
            let gather = |built: &PlatformBuild| {
                report::gather(&built.platform, &built.plan, &built.ledgers.assets, &build.sources)
            };
            build.platforms.iter().map(gather)
        });
        Analysis { platforms: platforms.collect(), changes: None }
    }

    /// Puts a report's page in the output folder, as one of the files that [`clean`](crate::clean) removes.
    pub fn save_report(&self, page: &str, observer: Observer) -> Result<()> {
        let layout = self.layout()?;
        let _lock = layout.state().lock(|| observer(Event::Waiting))?;
        let mut ledger = layout.report_ledger()?;
        let is_source = |file: &Path| self.last.as_ref().is_some_and(|build| build.sources.is_source(file));
        let warn = |message: &str| observer(Event::Warning(message));
        let policy = Policy { force: self.options.force, is_source: &is_source, warn: &warn };
        ledger.install_text(report::PAGE, Digest::of(&[]), page, policy)?;
        ledger.commit()
    }

    /// The folders and files whose change can alter the next build.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let Some(Build { layout, manifest, sources, .. }) = &self.last else { return Vec::new() };
        let scanned = manifest.resources.is_none().then_some(&layout.source);
        scanned
            .into_iter()
            .chain(&layout.manifest)
            .chain(&sources.links)
            .cloned()
            .chain(sources.wanted())
            .collect()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn last(&self) -> Option<&Build> {
        self.last.as_ref()
    }
}

/// What has happened to a project since it was built.
#[derive(Default)]
pub(crate) struct Changes {
    /// Whether anything has that the other fields cannot tell, and that needs a fresh look.
    pub everything: bool,
    pub edited: Vec<Arc<Source>>,
    /// The paths of plain files that are new, and that are no more.
    pub come: Vec<String>,
    pub gone: Vec<String>,
}

/// A project as one build saw it.
pub(crate) struct Build {
    pub manifest: Manifest,
    pub layout: Arc<Layout>,
    pub sources: Sources,
    /// The folders that it writes in.
    pub written: Vec<PathBuf>,
    models: Journal,
    probes: Journal,
    platforms: Vec<PlatformBuild>,
    /// The output folder's lock's count when this was built.
    generation: Option<u64>,
}

struct PlatformBuild {
    platform: Platform,
    ledgers: Ledgers,
    plan: Plan,
    /// The names of the tasks that failed last time.
    failures: HashSet<String>,
}

impl PlatformBuild {
    fn fitting(&self) -> Option<Budget> {
        self.platform.budget.filter(|budget| budget.over == OverBudget::Fit)
    }
}

/// How much may have changed since the last run.
#[derive(Clone, Copy)]
enum Scope<'a> {
    Everything,
    /// The plan and any source, but no output.
    Sources,
    /// The content of the sources at these addresses.
    Edited(&'a BTreeSet<usize>),
}

impl Build {
    fn load(manifest: Manifest, layout: Arc<Layout>, platforms: Vec<Platform>) -> Result<Self> {
        let written = layout.written(&platforms.iter().map(|platform| &*platform.name).collect::<Vec<_>>());
        let list = || {
            if manifest.resources.is_some() {
                return Ok(Listing::default());
            }
            let own_files = layout.manifest.iter().cloned();
            let listing =
                sources::list(&layout.source, &own_files.chain(written.clone()).collect::<Vec<_>>());
            match listing.faults.iter().find(|(path, _)| path.is_empty()) {
                Some((_, cause)) => Err(cause).at(&manifest.source),
                None => Ok(listing),
            }
        };
        let load_platform = |platform: Platform| {
            let ledgers = layout.ledgers(&platform.name)?;
            Ok(PlatformBuild { platform, ledgers, plan: Plan::default(), failures: HashSet::new() })
        };
        let load_platforms = || platforms.into_par_iter().map(load_platform).collect::<Result<_>>();
        let state = layout.state();
        let (listing, (platforms, journal)) =
            rayon::join(list, || rayon::join(load_platforms, || state.journal("sources")));
        let sources = Sources::new(layout.source.clone(), listing?, journal?);
        let mut platforms: Vec<PlatformBuild> = platforms?;
        layout.track_folders(
            platforms.iter_mut().map(|built| (&*built.platform.name, &mut built.ledgers.assets)),
        )?;
        Ok(Self {
            manifest,
            sources,
            written,
            models: state.journal("models")?,
            probes: state.journal("probes")?,
            platforms,
            layout,
            generation: None,
        })
    }

    /// What has been put in each platform's folder.
    pub fn ledgers(&self) -> impl Iterator<Item = &Ledger> {
        self.platforms.iter().map(|built| &built.ledgers.assets)
    }

    fn plan(&mut self, reporter: &Reporter) {
        let Self { manifest, layout, sources, models, probes, .. } = &*self;
        let project = Project { manifest, layout, sources, models, probes, options: reporter.options };
        let plan = || plan::plan(project, self.platforms.iter().map(|built| &built.platform));
        let (plans, ()) = reporter.time("plan", || rayon::join(plan, || sources.recall()));
        self.platforms.iter_mut().zip(plans).for_each(|(built, plan)| built.plan = plan);
    }

    fn run(&mut self, scope: Scope, reporter: &Reporter) -> Result<()> {
        let least = self.platforms.iter_mut().map(|built| {
            let Some(budget) = built.fitting() else { return Ok(None) };
            let PlatformBuild { platform, plan, ledgers, .. } = built;
            reporter.time("fit the budget", || {
                budget.fit(
                    &platform.name,
                    plan,
                    &mut ledgers.surveys,
                    &self.sources,
                    &self.manifest.remote,
                    reporter,
                )
            })
        });
        let least = least.collect::<Result<Vec<_>>>()?;
        let outcome = self.update_assets(scope, reporter);
        // Whatever went wrong, what was written must be remembered.
        let saved = reporter.time("save the state", || self.save());
        outcome.and(saved)?;
        for (PlatformBuild { platform, ledgers, .. }, least) in self.platforms.iter().zip(least) {
            if let Some(budget) = platform.budget {
                budget.check(&platform.name, &ledgers.assets, least, reporter);
            }
        }
        reporter.time("generate", || self.generate(reporter))?;
        for built in &mut self.platforms {
            built.ledgers.generated.commit()?;
            built.failures = reporter.failures(&built.platform.name);
        }
        Ok(())
    }

    fn update_assets(&self, scope: Scope, reporter: &Reporter) -> Result<()> {
        let (mut pending, mut superseded) = (Vec::new(), Vec::new());
        for built in &self.platforms {
            let PlatformBuild { platform, ledgers, plan, .. } = built;
            let target = Target {
                is_measured: platform.budget.is_some(),
                ..Target::new(&platform.name, &ledgers.assets)
            };
            reporter.plan(target.platform, plan);
            let (outdated, recorded) = reporter.time("check", || match scope {
                Scope::Edited(edited) => {
                    let is_edited = |task: &Task| {
                        task.parts().any(|(_, source, _)| edited.contains(&Arc::as_ptr(source).addr()))
                    };
                    let has_failed =
                        |task: &Task| !built.failures.is_empty() && built.failures.contains(task.name());
                    let tasks: Vec<_> =
                        plan.tasks.par_iter().filter(|task| is_edited(task) || has_failed(task)).collect();
                    let others = plan.tasks.len() - tasks.len();
                    reporter.count(|summary| summary.fresh += others);
                    let (outdated, recorded) =
                        run::check(tasks.into_par_iter(), target, &self.sources, true, reporter)?;
                    Ok((outdated, recorded + others))
                }
                _ => run::check(
                    plan.tasks.par_iter(),
                    target,
                    &self.sources,
                    matches!(scope, Scope::Everything),
                    reporter,
                ),
            })?;
            if recorded < target.ledger.journal.len() {
                superseded.push((target, run::remove_stale(target, plan, &outdated, reporter)?));
            }
            pending.extend(outdated);
            if !reporter.options.dry_run {
                std::fs::create_dir_all(&target.ledger.root).at(&target.ledger.root)?;
            }
        }
        reporter.time("cook", || run::execute(&pending, &self.sources, &self.manifest.remote, reporter));
        for (target, ids) in superseded {
            let failures = reporter.failures(target.platform);
            let is_replaced = |id: &&String| {
                target.ledger.record(id).is_none_or(|record| !failures.contains(&record.source()))
            };
            run::remove(target, ids.iter().filter(is_replaced).map(String::as_str), reporter)?;
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        self.platforms.iter_mut().try_for_each(|built| built.ledgers.assets.commit())?;
        self.sources.forget_absent_in(&self.models)?;
        self.models.commit()?;
        self.sources.forget_absent_in(&self.probes)?;
        self.probes.commit()?;
        self.sources.commit()
    }

    /// The last stage, when every platform's assets are in place and recorded.
    fn generate(&self, reporter: &Reporter) -> Result<()> {
        self.platforms.iter().try_for_each(|PlatformBuild { platform, ledgers, plan, .. }| {
            let target = Target::new(&platform.name, &ledgers.generated);
            run::with_policy(&self.sources, reporter, |policy| {
                run::generate::generate(
                    &self.manifest,
                    platform,
                    plan,
                    (target, &ledgers.assets),
                    policy,
                    reporter,
                )
            })
        })
    }
}

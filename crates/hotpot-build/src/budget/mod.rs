//! A platform's limit on GPU memory: holding a build to it, and fitting textures into it.

mod allocate;

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use self::allocate::{Offer, allocate};
use crate::error::Result;
use crate::event::{Event, Origin};
use crate::job::{Alternative, Recipe};
use crate::manifest::keys::Size;
use crate::plan::{Plan, Step};
use crate::remote::RemoteSettings;
use crate::run::{self, Reporter, Target};
use crate::size::format_size;
use crate::sources::Sources;
use crate::state::Ledger;

/// How many assets an error lists.
const LARGEST: usize = 10;

/// What to do when a platform's assets need more than its budget.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OverBudget {
    /// Fail the build, and list the largest assets.
    #[default]
    Fail,
    /// Choose each texture's format and size for the least visible loss.
    Fit,
}

#[derive(Clone, Copy)]
pub struct Budget {
    pub limit: Size,
    pub over: OverBudget,
}

impl Budget {
    /// Gives the plan's textures the formats and sizes that fit, unless all fit as they are.
    ///
    /// Each asset is first surveyed by a job like any other, whose results `surveys` records. If even the
    /// smallest choices do not fit, the plan is left alone and their total is returned.
    pub fn fit(
        &self,
        platform: &str,
        plan: &mut Plan,
        surveys: &mut Ledger,
        sources: &Sources,
        remote: &RemoteSettings,
        reporter: &Reporter,
    ) -> Result<Option<u64>> {
        let surveyed =
            survey(plan, Target { platform, ledger: surveys, is_measured: true }, sources, remote, reporter);
        surveyed.and(surveys.commit())?;
        let with_alternatives = plan.tasks.par_iter_mut().with_min_len(256).filter_map(|task| {
            let alternatives = surveys.record(&task.output)?.made?.notes.alternatives;
            (!alternatives.is_empty()).then_some((task, alternatives))
        });
        let assets: Vec<_> = with_alternatives.collect();
        if assets.iter().map(|(_, alternatives)| alternatives[0].gpu_bytes).sum::<u64>() <= self.limit.0 {
            return Ok(None);
        }
        let offers = assets.iter().map(|(task, alternatives)| {
            let weight = setting(&task.step, "weight").and_then(|weight| weight.as_f64()).unwrap_or(1.0);
            alternatives.iter().map(|it| Offer { bytes: it.gpu_bytes, loss: it.loss * weight }).collect()
        });
        let chosen = match allocate(&offers.collect::<Vec<_>>(), self.limit.0) {
            Ok(chosen) => chosen,
            Err(least) => return Ok(Some(least)),
        };
        // Textures of one size and kind mostly get one choice, and can share its step.
        let mut steps = HashMap::new();
        for ((task, alternatives), index) in assets.into_iter().zip(chosen).filter(|&(_, index)| index > 0) {
            let (own, chosen) = (&alternatives[0], &alternatives[index]);
            let facts = [own, chosen].map(|it| (it.format.clone(), it.max_size, it.size, it.gpu_bytes));
            // The old step is held, so that no other can take its address.
            let make =
                || (task.step.clone(), with_alternative(&task.step, own, chosen, &reporter.options.salt));
            task.step = steps.entry((Arc::as_ptr(&task.step), facts)).or_insert_with(make).1.clone();
        }
        Ok(None)
    }

    /// Fails the build if what is in the platform's folder is over the limit.
    pub fn check(&self, platform: &str, assets: &Ledger, least: Option<u64>, reporter: &Reporter) {
        let outputs = assets.outputs().into_iter();
        let mut sizes: Vec<_> = outputs.map(|output| (output.gpu_bytes, output.path)).collect();
        let total: u64 = sizes.iter().map(|size| size.0).sum();
        if total <= self.limit.0 {
            return;
        }
        let advice = match least {
            Some(least) => {
                format!("the least that it can be fitted into is {} ({least} bytes)", format_size(least))
            }
            None if self.over == OverBudget::Fit => {
                "assets that failed to cook still take their old room".into()
            }
            None => "raise it, shrink some assets, or set over-budget = \"fit\"".into(),
        };
        let [needed, limit, over] = [total, self.limit.0, total - self.limit.0].map(format_size);
        let mut message = format!(
            "platform {platform} needs {needed} of GPU memory, {over} over its budget of {limit}: {advice}. The largest assets:"
        );
        sizes.sort_by_key(|&(bytes, _)| std::cmp::Reverse(bytes));
        for (bytes, path) in sizes.into_iter().take(LARGEST).filter(|size| size.0 > 0) {
            message += &format!("\n  {:>10}  {path}", format_size(bytes));
        }
        reporter.refuse(platform, "", &message);
    }
}

/// Brings the record of each task's alternatives up to date.
fn survey(
    plan: &mut Plan,
    surveys: Target,
    sources: &Sources,
    remote: &RemoteSettings,
    reporter: &Reporter,
) -> Result<()> {
    let mut made = HashMap::new();
    let mut to_survey = |step: &Arc<Step>| {
        let make = || {
            let pinned = setting(step, "pin").is_some_and(|pin| pin == true);
            Step::new(
                Recipe::Survey { of: Box::new(step.method.recipe.clone()), pinned },
                Arc::default(),
                &reporter.options.salt,
            )
        };
        made.entry(Arc::as_ptr(step)).or_insert_with(make).clone()
    };
    let is_copy = |step: &Step| matches!(step.method.recipe, Recipe::Copy);
    let own_steps: Vec<_> = plan.tasks.iter().map(|task| task.step.clone()).collect();
    for task in plan.tasks.iter_mut().filter(|task| !is_copy(&task.step)) {
        task.step = to_survey(&task.step);
    }

    // What goes wrong here goes wrong again when the asset is cooked, and is reported then.
    let observer = |event: Event| {
        if let Event::Started { jobs: jobs @ 1.., .. } = event {
            (reporter.observer)(Event::Surveying { platform: surveys.platform, jobs });
        }
    };
    let quiet = Reporter::new(reporter.options, &observer);
    let tasks: Vec<_> = plan.tasks.iter().filter(|task| !is_copy(&task.step)).collect();
    let outcome =
        run::check(tasks.into_par_iter(), surveys, sources, false, &quiet).and_then(|(pending, recorded)| {
            if recorded < surveys.ledger.journal.len() {
                run::remove_stale(surveys, plan, &[], &quiet)?;
            }
            run::execute(&pending, sources, remote, &quiet);
            Ok(())
        });
    plan.tasks.iter_mut().zip(own_steps).for_each(|(task, step)| task.step = step);
    outcome
}

fn setting<'a>(step: &'a Step, key: &str) -> Option<&'a serde_json::Value> {
    step.origins.iter().find(|origin| origin.key == key).map(|origin| &origin.value)
}

fn with_alternative(step: &Arc<Step>, own: &Alternative, chosen: &Alternative, salt: &str) -> Arc<Step> {
    let Recipe::Texture(mut recipe) = step.method.recipe.clone() else { return step.clone() };
    recipe.settings.format = chosen.format.parse().ok();
    recipe.settings.max_size = chosen.max_size.or(recipe.settings.max_size);
    let describe = |it: &Alternative| {
        format!("{}×{} {} in {}", it.size[0], it.size[1], it.format, format_size(it.gpu_bytes))
    };
    let from = format!("the budget: {}, not {}", describe(chosen), describe(own));
    let changes = [
        ("format", Some(chosen.format.as_str().into())),
        ("max-size", chosen.max_size.map(|side| side.get().into())),
    ];
    let mut origins = step.origins.to_vec();
    for (key, value) in changes.into_iter().filter_map(|(key, value)| Some((key, value?))) {
        origins.retain(|origin| origin.key != key);
        origins.push(Origin { key: key.into(), value, from: from.clone() });
    }
    Step::new(Recipe::Texture(recipe), origins.into(), salt)
}

//! Warnings for the settings in a manifest that change nothing on any platform.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Plan;
use crate::budget::OverBudget;
use crate::job::Recipe;
use crate::manifest::keys::{self, Setting};
use crate::manifest::{Manifest, Platform, Scope};

/// For each setting that reaches a task, by its origin and key: why it changes nothing, unless it may.
type Reached<'a> = HashMap<(&'a str, &'a str), Option<String>>;

/// `rule_matches` says whether each rule matches a file: one that does not has a warning of its own.
pub fn warnings(manifest: &Manifest, built: &[(&Platform, &Plan)], rule_matches: &[bool]) -> Vec<String> {
    let is_built = |name: &str| built.iter().any(|(platform, _)| platform.name == name);
    // What a setting does on a platform that is not being built, or to an asset that is refused, is unknown.
    let is_known = |scope: &Scope| {
        built.iter().any(|(platform, _)| scope.includes(&platform.name))
            && manifest
                .platforms
                .iter()
                .all(|platform| is_built(&platform.name) || !scope.includes(&platform.name))
    };
    let cooks = |setting: &&Setting| {
        [&keys::TEXTURE, &keys::MESH, &keys::SHARE].iter().any(|keys| setting.is_of(keys))
    };
    let of_platforms = built.iter().flat_map(|(platform, _)| &platform.settings);
    let rules =
        manifest.rules.iter().zip(rule_matches).filter(|(rule, matches)| **matches && is_known(&rule.scope));
    let settings: Vec<&Setting> =
        of_platforms.chain(rules.flat_map(|(rule, _)| &rule.settings)).filter(cooks).collect();
    let atlases = manifest.atlases.iter().filter(|atlas| is_known(&atlas.scope));
    let of_atlases: Vec<&Setting> = atlases.flat_map(|atlas| &atlas.settings).collect();
    if (settings.is_empty() && of_atlases.is_empty())
        || built.iter().any(|(_, plan)| !plan.refusals.is_empty())
    {
        return Vec::new();
    }

    let mut reached = Reached::new();
    built.iter().for_each(|(platform, plan)| note_reached(platform, plan, &mut reached));
    let is_reached = |setting: &&Setting| reached.contains_key(&(&*setting.origin, &*setting.key));
    let warning = |setting: &Setting| {
        let Setting { key, origin, .. } = setting;
        let why = match reached.get(&(&**origin, &**key)) {
            Some(why) => why.clone()?,
            None if setting.is_of(&keys::MESH) => "no model takes it from here".into(),
            None => "no texture takes it from here".into(),
        };
        Some(format!("{origin}: `{key}` has no effect: {why}"))
    };
    // An atlas that no setting reaches has no sprites, which is warned of already.
    settings.into_iter().chain(of_atlases.into_iter().filter(is_reached)).filter_map(warning).collect()
}

fn note_reached<'a>(platform: &Platform, plan: &'a Plan, reached: &mut Reached<'a>) {
    let fits = platform.budget.is_some_and(|budget| budget.over == OverBudget::Fit);
    let (mut seen, mut last) = (HashSet::new(), std::ptr::null());
    for step in plan.tasks.iter().map(|task| &task.step).chain(&plan.unused_steps) {
        if std::mem::replace(&mut last, Arc::as_ptr(step)) == last || !seen.insert(step.origins.as_ptr()) {
            continue;
        }
        for origin in step.origins.iter() {
            let why = match &step.method.recipe {
                _ if keys::SHARE.has(&origin.key) => (!fits).then(|| "it needs over-budget = \"fit\"".into()),
                Recipe::Texture(recipe) | Recipe::Atlas { pages: recipe, .. } => {
                    recipe.why_idle(&origin.key, &[])
                }
                _ => None,
            };
            let known = reached.entry((&origin.from, &origin.key)).or_insert_with(|| why.clone());
            *known = known.take().filter(|_| why.is_some());
        }
    }
}

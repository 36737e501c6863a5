//! Files that describe all of a platform's assets, and so are made after them.

use super::{Reporter, Target};
use crate::Digest;
use crate::error::Result;
use crate::ids::{self, Asset, Class};
use crate::manifest::{Manifest, Platform};
use crate::plan::Plan;
use crate::stamp::Inspector;
use crate::state::{Ledger, Policy};

pub const RESOURCE_HEADER: &str = "Resource.h";

/// Brings the platform's generated files up to date, and removes those that it no longer has.
pub fn generate(
    manifest: &Manifest,
    platform: &Platform,
    plan: &Plan,
    (target, outputs): (Target, &Ledger),
    policy: Policy,
    reporter: &Reporter,
) -> Result<()> {
    let mut generator = Generator { target, policy, reporter, wanted: Vec::new() };
    if !platform.ids.is_empty() {
        let key = ids::key(assets(plan));
        for &language in &platform.ids {
            generator.file(ids::file_name(&platform.name, language), key, || {
                ids::generate(assets(plan), language)
            });
        }
    }
    if let Some(resources) = &manifest.resources {
        let own = || resources.iter().filter(|resource| resource.scope.includes(&platform.name));
        let path = format!("{}/{RESOURCE_HEADER}", platform.name);
        generator.file(path, ids::resource_key(own()), || ids::resource_header(own()));
    }
    generator.wanted.extend(super::pack::update(platform, outputs, target, policy, reporter)?);
    let unwanted = target.ledger.journal.keys().filter(|id| generator.wanted.iter().all(|path| path != id));
    super::remove(target, unwanted, reporter)
}

fn assets(plan: &Plan) -> impl Iterator<Item = Asset<'_>> {
    plan.tasks.iter().flat_map(|task| {
        let sprites = task.parts().take_while(|_| task.class() == Class::Atlas);
        let sprites = sprites.map(|(path, ..)| Asset { class: Class::Sprite, path, source: path });
        sprites.chain([Asset { class: task.class(), path: &task.output, source: task.name() }])
    })
}

struct Generator<'a> {
    target: Target<'a>,
    policy: Policy<'a>,
    reporter: &'a Reporter<'a>,
    wanted: Vec<String>,
}

impl Generator<'_> {
    /// Writes `path` unless it was made from the same `key` and is intact. If `make` gives errors
    /// in place of text, the last good file stays.
    fn file(
        &mut self,
        path: String,
        key: Digest,
        make: impl FnOnce() -> std::result::Result<String, Vec<String>>,
    ) {
        let Target { platform, ledger, .. } = self.target;
        let is_fresh = ledger.record(&path).is_some_and(|mut record| {
            record.made.as_ref().is_some_and(|made| made.is_by(&key))
                && ledger.verify(&mut record, &mut Inspector::new(&ledger.root)).0
        });
        if !is_fresh && !self.wanted.contains(&path) {
            let install = |text: String| {
                ledger.install_text(&path, key, &text, self.policy).map_err(|error| vec![error.to_string()])
            };
            if let Err(errors) = make().and_then(install) {
                errors.iter().for_each(|error| self.reporter.refuse(platform, &path, error));
            }
        }
        self.wanted.push(path);
    }
}

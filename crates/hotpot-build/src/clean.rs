//! Removing what builds have written, and nothing else.

use std::path::Path;

use crate::Options;
use crate::error::{At, Error, Result};
use crate::event::{Event, Observer, Summary};
use crate::layout::{Layout, Ledgers};
use crate::manifest::{Manifest, Platform, check_platform_name};
use crate::run::{self, Reporter, Target};
use crate::state::{Journal, Ledger, PLATFORMS};

/// Removes the outputs of the platforms in `options`, or of all that have been built. The report goes with
/// the last of them.
///
/// Other people's files in the output folder stay, and so do outputs that have been altered, and the cache.
pub fn clean(path: &Path, options: &Options, observer: Observer) -> Result<Summary> {
    let reporter = Reporter::new(options, observer);
    let manifest = Manifest::open(path)?;
    let layout = Layout::new(&manifest, options)?;
    manifest.select(&options.platforms)?;
    let state = layout.state();
    if !state.exists() {
        return Ok(reporter.summary());
    }
    let lock = state.lock(|| observer(Event::Waiting))?;
    let mut built = state.journal(PLATFORMS)?;
    for name in built
        .keys()
        .filter(|&name| options.platforms.is_empty() || options.platforms.iter().any(|chosen| chosen == name))
    {
        remove_platform(name, &built, &layout, &reporter)?;
    }
    built.commit()?;
    if built.len() == 0 {
        empty("", layout.report_ledger()?, &reporter)?;
    }
    if let Some(backups) = state.backups() {
        reporter.warn(
            &Error::at(&backups, "not removed, since it holds copies of outputs that were altered")
                .to_string(),
        );
    }
    if let Some(lock) = lock {
        state.delete_if_unused(lock).at(&layout.out)?;
    }
    Ok(reporter.summary())
}

/// Records the platforms that are being built, and removes those that the manifest has dropped.
pub(crate) fn retire_platforms(
    manifest: &Manifest,
    selected: &[Platform],
    layout: &Layout,
    reporter: &Reporter,
) -> Result<()> {
    let mut built = layout.state().journal(PLATFORMS)?;
    let own = manifest.select(&[])?;
    let is_among =
        |platforms: &[Platform], name: &str| platforms.iter().any(|platform| platform.name == name);
    for name in built.keys().filter(|name| !is_among(&own, name) && !is_among(selected, name)) {
        if built.get(name) == Some(true) && !layout.has_platform_dir() {
            remove_platform(name, &built, layout, reporter)?;
        }
    }
    for Platform { name, .. } in selected {
        if built.get(name) != Some(is_among(&own, name)) {
            built.put(name, &is_among(&own, name))?;
        }
    }
    built.commit()
}

fn remove_platform(platform: &str, built: &Journal, layout: &Layout, reporter: &Reporter) -> Result<()> {
    check_platform_name(platform).at(&layout.out)?;
    let Ledgers { assets, generated, surveys } = layout.ledgers(platform)?;
    [surveys, generated, assets].into_iter().try_for_each(|ledger| empty(platform, ledger, reporter))?;
    if !reporter.options.dry_run {
        run::pack::forget(&layout.out, platform)?;
        // It stays if someone else has files in it.
        let _ = std::fs::remove_dir(layout.out.join(platform));
    }
    built.remove(platform)
}

fn empty(platform: &str, ledger: Ledger, reporter: &Reporter) -> Result<()> {
    run::remove(Target::new(platform, &ledger), ledger.journal.keys(), reporter)?;
    ledger.delete()
}

//! Removing what builds have written, and nothing else.

use std::path::Path;

use crate::Options;
use crate::error::{At, Result};
use crate::event::{Event, Observer, Summary};
use crate::layout::{Layout, Ledgers};
use crate::manifest::{Manifest, Platform, check_platform_name};
use crate::run::{self, Reporter, Target};
use crate::state::Journal;

/// The journal of the platforms that have been built, with whether each was one of the manifest's own.
const PLATFORMS: &str = "platforms";

/// Removes the outputs of the platforms in `options`, or of all that have been built.
///
/// Other people's files in the output folder stay, and so does the cache.
pub fn clean(path: &Path, options: &Options, observer: Observer) -> Result<Summary> {
    let reporter = Reporter::new(options, observer);
    let manifest = Manifest::open(path)?;
    let layout = Layout::new(&manifest, options)?;
    manifest.select(&options.platforms)?;
    let state = layout.state();
    if !state.exists() {
        return Ok(reporter.summary());
    }
    let lock = (!options.dry_run).then(|| state.lock(|| observer(Event::Waiting))).transpose()?;
    let mut built = state.journal(PLATFORMS)?;
    for name in built
        .keys()
        .filter(|&name| options.platforms.is_empty() || options.platforms.iter().any(|chosen| chosen == name))
    {
        remove_platform(name, &built, &layout, &reporter)?;
    }
    built.commit()?;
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
    for Platform { name, .. } in selected.iter().filter(|_| !reporter.options.dry_run) {
        if built.get(name) != Some(is_among(&own, name)) {
            built.put(name, &is_among(&own, name))?;
        }
    }
    built.commit()
}

fn remove_platform(platform: &str, built: &Journal, layout: &Layout, reporter: &Reporter) -> Result<()> {
    check_platform_name(platform).at(&layout.out)?;
    let Ledgers { assets, generated, surveys } = layout.ledgers(platform)?;
    for ledger in [surveys, generated, assets] {
        ledger
            .journal
            .keys()
            .try_for_each(|id| run::remove(Target { platform, ledger: &ledger }, id, reporter))?;
        if !reporter.options.dry_run {
            ledger.journal.delete()?;
        }
    }
    if reporter.options.dry_run {
        return Ok(());
    }
    run::pack::forget(&layout.out, platform)?;
    // It stays if someone else has files in it.
    let _ = std::fs::remove_dir(layout.out.join(platform));
    built.remove(platform)
}

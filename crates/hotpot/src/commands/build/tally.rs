//! Where a build's jobs have been done so far.

use hotpot_build::Outcome;
use hotpot_build::remote::Traffic;

use crate::console::bytes;

#[derive(Default)]
pub struct Tally {
    left: usize,
    cooked: usize,
    cached: usize,
    /// Present if the build has a server.
    pub traffic: Option<Traffic>,
}

impl Tally {
    pub fn new(jobs: usize) -> Self {
        Self { left: jobs, ..Self::default() }
    }

    pub fn count(&mut self, outcome: Outcome) {
        self.left = self.left.saturating_sub(1);
        self.cooked += usize::from(outcome == Outcome::Cooked);
        self.cached += usize::from(outcome == Outcome::Cached);
    }

    /// The text beside the progress bar.
    pub fn progress(&self) -> String {
        let Self { left, cooked, cached, traffic } = *self;
        let Some(Traffic { cooked: away, running, .. }) = traffic else { return format!("{left} jobs") };
        let here = cooked.saturating_sub(away);
        format!("{left} jobs; {here} local, {cached} cached, {away} remote, {running} actions out")
    }
}

/// The line that comes before the closing one.
pub fn describe(traffic: &Traffic) -> String {
    let Traffic { cached, cooked, stored, actions, downloaded, uploaded, .. } = *traffic;
    let farm = if actions > 0 { format!("{cooked} cooked in {actions} actions, ") } else { String::new() };
    format!(
        "Remote: {farm}{cached} restored, {stored} stored; {} down, {} up",
        bytes(downloaded),
        bytes(uploaded)
    )
}

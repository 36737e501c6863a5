//! A build's events as a progress bar, lines of text and JSON.

use std::sync::atomic::Ordering;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hotpot_build::{Event, Options, Outcome, Report, Summary};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::json;

use super::tally::{self, Tally};
use crate::console::{Console, bytes};

pub struct Printer<'a> {
    console: &'a Console,
    dry_run: bool,
    explain: bool,
    /// Whether each job gets a line. After the first build, watching gives one.
    lists_jobs: std::sync::atomic::AtomicBool,
    watch: bool,
    bar: ProgressBar,
    tally: Mutex<Tally>,
}

impl<'a> Printer<'a> {
    pub fn new(console: &'a Console, options: &Options, watch: bool) -> Self {
        let Options { dry_run, explain, .. } = *options;
        let lists_jobs = (dry_run || explain).into();
        Self {
            console,
            dry_run,
            explain,
            lists_jobs,
            watch,
            bar: ProgressBar::hidden(),
            tally: Mutex::default(),
        }
    }

    pub fn show(&self, event: Event) {
        let console = self.console;
        match event {
            Event::Waiting => console.status("Waiting for another build of this output folder"),
            Event::Surveying { platform, jobs } => {
                console.status(format_args!("Measuring {jobs} assets for the budget of {platform}"))
            }
            Event::Started { jobs, weight }
                if jobs > 0 && !console.quiet && !console.is_json() && !self.dry_run =>
            {
                self.start_bar(jobs, weight)
            }
            Event::Started { .. } => {}
            Event::Job(report) => self.job(report),
            Event::Removed { platform, path } => {
                console.event(json!({"event": "removed", "platform": platform, "output": path}));
                if self.lists_jobs.load(Ordering::Relaxed) {
                    let verb = if self.dry_run { "Would remove" } else { "Removed" };
                    let owner = if platform.is_empty() { String::new() } else { format!(" ({platform})") };
                    self.say(format!("{verb} {path}{owner}"));
                }
            }
            Event::Remote(traffic) => self.update_tally(|tally| tally.traffic = Some(*traffic)),
            Event::Note(message) => {
                console.event(json!({"event": "note", "message": message}));
                self.say(message.into());
            }
            Event::Warning(message) => self.bar.suspend(|| console.warning(message)),
            Event::Error(message) => self.bar.suspend(|| console.error(message)),
            Event::Timing(stage, elapsed) => self.bar.suspend(|| console.timing(stage, elapsed)),
        }
    }

    fn start_bar(&self, jobs: usize, weight: u64) {
        // Nothing is drawn unless standard error is a terminal.
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
        if !self.bar.is_hidden() {
            let style = ProgressStyle::with_template("{bar:24} {percent:>3}%, about {eta} to go: {wide_msg}");
            self.bar.set_style(style.expect("the template is fixed"));
            *self.tally() = Tally::new(jobs);
            self.bar.set_length(weight);
            self.bar.reset();
            self.bar.set_message(format!("{jobs} jobs"));
            self.bar.enable_steady_tick(Duration::from_millis(250));
        }
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update_tally(&self, change: impl FnOnce(&mut Tally)) {
        let mut tally = self.tally();
        change(&mut tally);
        if !self.bar.is_hidden() {
            self.bar.set_message(tally.progress());
        }
    }

    fn say(&self, text: String) {
        self.bar.suspend(|| self.console.status(text));
    }

    fn job(&self, report: &Report) {
        let Report { platform, source, outputs, reason, settings, notes, .. } = report;
        if report.weight > 0 && !self.bar.is_hidden() {
            self.update_tally(|tally| tally.count(report.outcome));
            self.bar.inc(report.weight);
        }
        let (name, done, planned) = match report.outcome {
            Outcome::Cooked => ("cooked", "Cooked", "Would cook"),
            Outcome::Cached => ("cached", "Restored", "Would restore"),
            Outcome::Fresh => ("fresh", "Up to date:", "Up to date:"),
            Outcome::Failed => ("failed", "Failed:", "Failed:"),
        };
        if self.console.is_json() {
            let mut event =
                json!({"event": name, "platform": platform, "source": source, "outputs": outputs});
            if self.explain {
                event["reason"] = json!(reason.map(ToString::to_string));
                event["settings"] = json!(settings);
                event["choices"] = json!(notes.choices);
            }
            self.console.event(event);
        } else if self.lists_jobs.load(Ordering::Relaxed) && report.outcome != Outcome::Failed {
            let mut text = format!(
                "{} {source} -> {platform}/{}",
                if self.dry_run { planned } else { done },
                outputs.join(", ")
            );
            if self.explain {
                text.extend(reason.map(|reason| format!(", because {reason}")));
                text.extend(
                    settings.iter().map(|origin| {
                        format!("\n    {} = {}, from {}", origin.key, origin.value, origin.from)
                    }),
                );
                text.extend(notes.choices.iter().map(|choice| format!("\n    {choice}")));
            }
            self.say(text);
        }
    }

    /// Prints the closing line, or why the build could not go on.
    pub fn conclude(&self, outcome: &hotpot_build::Result<Summary>, elapsed: Duration) {
        self.bar.disable_steady_tick();
        self.bar.finish_and_clear();
        self.bar.set_draw_target(ProgressDrawTarget::hidden());
        self.lists_jobs.fetch_or(self.watch, Ordering::Relaxed);
        if let Some(traffic) = self.tally().traffic.take() {
            let mut event = json!(traffic);
            event["event"] = "remote".into();
            self.console.event(event);
            self.console.status(tally::describe(&traffic));
        }
        let summary = outcome.as_ref().inspect_err(|error| self.console.error(error)).copied();
        let totals = summary.unwrap_or(Summary { failed: 1, ..Summary::default() });
        let Summary { cooked, cached, fresh, failed, removed, gpu_bytes, uncooked_bytes, .. } = totals;
        let Summary { working_files, resized, uncompressed, blocks_would_save, .. } = totals;
        if self.console.is_json() {
            let rare = [
                ("working_files", working_files as u64),
                ("resized", resized as u64),
                ("uncompressed", uncompressed as u64),
                ("blocks_would_save", blocks_would_save),
            ];
            let rare = rare
                .iter()
                .filter(|(_, count)| *count > 0)
                .map(|(key, count)| format!(r#","{key}":{count}"#));
            let rare: String = rare.collect();
            self.console.print(format_args!(r#"{{"event":"summary","cooked":{cooked},"cached":{cached},"fresh":{fresh},"failed":{failed}{rare}}}"#));
        } else if summary.is_ok() {
            let mut line = format!("{cooked} cooked, {cached} cached, {fresh} fresh, {failed} failed");
            if removed > 0 {
                line += &format!(", {removed} removed");
            }
            if self.dry_run {
                line.insert_str(0, "Dry run: ");
            } else if gpu_bytes > 0 {
                let saved = bytes(uncooked_bytes.saturating_sub(gpu_bytes));
                line += &format!("; {} on the GPU, {saved} saved", bytes(gpu_bytes));
            }
            let counted =
                |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
            if working_files > 0 {
                line += &format!("; {} not shipped", counted(working_files, "working file"));
            }
            if resized > 0 {
                line += &format!("; {} resized to load", counted(resized, "image"));
            }
            if uncompressed > 0 {
                let (images, saving) = (counted(uncompressed, "image"), bytes(blocks_would_save));
                line += &format!("; resize = \"blocks\" would save {saving} on {images}");
            }
            self.console.status(format_args!("{line}; {:.2} s", elapsed.as_secs_f64()));
        }
    }
}

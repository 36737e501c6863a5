//! `hotpot report`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use hotpot_build::report::{Analysis, Change};
use hotpot_build::{Options, Session};

use super::build::{Printer, Project, Servers};
use crate::console::{self, Console, Failure};
use crate::files;

/// How many changes are listed on the terminal.
const LISTED: usize = 20;
const NOT_A_REPORT: &str = "this is not an earlier report: choose another output";

#[derive(clap::Args)]
#[command(mut_arg("out", |out| out.short(None)), mut_arg("dry_run", |dry_run| dry_run.hide(true)))]
pub struct Args {
    #[command(flatten)]
    project: Project,
    /// The file to write [default: report.html in the output folder; with --json, standard output]
    #[arg(short = 'o', long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Give the data as JSON, and not as a page
    #[arg(long)]
    json: bool,
    /// Show what has changed since this earlier --json report
    #[arg(long, value_name = "OLD.json")]
    against: Option<PathBuf>,
    /// Overwrite files that hotpot did not write, where outputs are to go; never a source
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    servers: Servers,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let started = Instant::now();
    if args.project.dry_run {
        return Err(Failure::Usage("a report measures what was built, so it has no dry run".into()));
    }
    if let Some(path) = &args.output {
        check_output(path)?;
    }
    let old = args.against.as_deref().map(read_report).transpose()?;
    let options = Options { remote: args.servers.options(), force: args.force, ..args.project.options() };
    let printer = Printer::new(console, &options, false);
    let mut session = Session::new(&args.project.path, options);
    let summary = session.build(&|event| printer.show(event))?;
    printer.conclude(&Ok(summary), started.elapsed());

    let mut analysis = console.time("measure", || session.analyze());
    if let Some(old) = &old {
        analysis.compare_with(old);
        describe_changes(analysis.changes.as_deref().unwrap_or_default(), console);
    }
    let is_json = args.json || args.output.as_deref().is_some_and(|path| files::extension(path) == "json");
    let text = if is_json { analysis.to_json() } else { analysis.to_html() };
    match args.output {
        None if is_json => console.print(text),
        None => {
            let path = session.layout()?.report();
            session.save_report(&text, &|event| printer.show(event))?;
            console.status(format_args!("Wrote {}", path.display()));
        }
        Some(path) => {
            // An empty file passes for a report, unless it is a source.
            let is_among_sources =
                |real: PathBuf| session.inputs().iter().any(|input| real.starts_with(input));
            let is_empty = path.metadata().is_ok_and(|file| file.len() == 0);
            if is_empty && path.canonicalize().is_ok_and(is_among_sources) {
                return Err(Failure::in_file(&path, NOT_A_REPORT));
            }
            files::write(&path, text.as_bytes(), &session.inputs())?;
            console.status(format_args!("Wrote {}", path.display()));
        }
    }
    if summary.failed == 0 { Ok(()) } else { Err(Failure::Reported) }
}

/// Any file may be one of the project's sources, so only an earlier report is ever replaced.
fn check_output(path: &Path) -> Result<(), Failure> {
    if !matches!(&*files::extension(path), "html" | "htm" | "json") {
        return Err(Failure::Usage(format!("{}: end the name in .html or .json", path.display())));
    }
    let is_report = |bytes: &[u8]| {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]);
        start.is_empty()
            || start.starts_with(r#"{"platforms":[{"name":"#) && start.contains(r#""gpu_bytes":"#)
            || start.contains("<title>hotpot report</title>")
    };
    match std::fs::read(path) {
        Ok(bytes) if !is_report(&bytes) => Err(Failure::in_file(path, NOT_A_REPORT)),
        Err(error) if path.is_file() => Err(Failure::in_file(path, error)),
        _ => Ok(()),
    }
}

fn read_report(path: &Path) -> Result<Analysis, Failure> {
    let not_a_report =
        |error| Failure::in_file(path, format_args!("not the output of `hotpot report --json`: {error}"));
    serde_json::from_slice(&files::read(path)?).map_err(not_a_report)
}

fn describe_changes(changes: &[Change], console: &Console) {
    let growth =
        |bytes: i64| format!("{}{}", if bytes < 0 { '-' } else { '+' }, console::bytes(bytes.unsigned_abs()));
    for Change { platform, path, change, gpu_bytes, .. } in changes.iter().take(LISTED) {
        console.status(format_args!("{:>12}  {change} {platform}/{path}", growth(*gpu_bytes)));
    }
    let total = growth(changes.iter().map(|change| change.gpu_bytes).sum());
    console.status(format_args!("{total:>12}  of GPU memory in {} changed assets", changes.len()));
}

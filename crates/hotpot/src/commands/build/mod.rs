//! `hotpot build`.

mod cargo;
mod printer;
mod tally;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use hotpot_build::remote::{RemoteOptions, RemoteSettings, TOKEN_VARIABLE, TRUST_VARIABLE, Token};
use hotpot_build::{Cache, Options, Session, Summary, parse_size};
pub use printer::Printer;

use crate::console::{Console, Failure};
use crate::heap;

/// The weights, of a mean job and of all, from which a build gains by huge pages.
const LARGE_JOB: u64 = 16 << 10;
const MUCH_WORK: u64 = 256 << 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: Project,
    /// Build again whenever a source changes
    #[arg(long, conflicts_with_all = ["dry_run", "cargo"])]
    watch: bool,
    /// Say why each job runs, and where each of its settings comes from
    #[arg(long)]
    explain: bool,
    /// Overwrite files that hotpot did not write, where outputs are to go; never a source
    #[arg(long)]
    force: bool,
    /// Neither read nor write any cache but one that --remote-cache names
    #[arg(long)]
    no_cache: bool,
    /// Roughly the most memory that running jobs may take together [default: 256 MiB a thread, and at
    /// least 2 GiB]
    #[arg(long, value_name = "SIZE", env = "HOTPOT_MEMORY_LIMIT", value_parser = parse_size)]
    memory_limit: Option<u64>,
    /// From a build.rs: put the assets beside the executable, and tell Cargo what they depend on
    #[arg(long, conflicts_with = "dry_run")]
    cargo: bool,
    #[command(flatten)]
    servers: Servers,
    /// Whether `-j 0` was given.
    #[arg(skip)]
    pub send_everything: bool,
}

/// What `build` and `report` both take.
#[derive(clap::Args)]
#[command(next_help_heading = "Remote cache and farm")]
pub struct Servers {
    /// Use no server that the manifest names
    #[arg(long)]
    no_remote: bool,
    /// A server that a manifest may send files and the token to; repeat it for more
    #[arg(long, value_name = "URL", env = TRUST_VARIABLE, hide_env_values = true, value_delimiter = ',')]
    remote_trust: Vec<String>,
    #[command(flatten)]
    settings: RemoteSettings,
}

impl Servers {
    pub fn options(self) -> RemoteOptions {
        RemoteOptions {
            settings: self.settings,
            ignore_manifest: self.no_remote,
            trusted: self.remote_trust.into_iter().filter(|url| !url.trim().is_empty()).collect(),
            token: std::env::var(TOKEN_VARIABLE).ok().and_then(|text| Token::new(&text)),
            send_everything: false,
            exit_on_interrupt: true,
        }
    }
}

/// What `build` and `clean` both take.
#[derive(clap::Args)]
pub struct Project {
    /// A manifest (hotpot.toml or Resources.xml), a folder that holds one, or a plain folder of assets
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// A platform in the manifest, or a preset; repeat it for more [default: all in the manifest, or desktop]
    #[arg(short, long = "platform", value_name = "NAME", value_delimiter = ',')]
    platforms: Vec<String>,
    /// The output folder [default: the manifest's `out`, or `cooked` in the project's folder]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Put the one platform's assets here, and not in its folder in the output folder
    #[arg(long, value_name = "DIR")]
    platform_dir: Option<PathBuf>,
    /// Say what would be done, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// The cache's folder [default: hotpot in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "HOTPOT_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
    /// The size past which the cache drops what has gone unused the longest
    #[arg(long, value_name = "SIZE", env = "HOTPOT_CACHE_LIMIT", default_value = "10 GiB", value_parser = parse_size)]
    cache_limit: u64,
}

impl Project {
    pub fn options(&self) -> Options {
        Options {
            platforms: self.platforms.clone(),
            out: self.out.clone(),
            platform_dir: self.platform_dir.clone(),
            cache: self
                .cache_dir
                .clone()
                .or_else(Cache::default_folder)
                .map(|folder| Cache::new(&folder, self.cache_limit)),
            dry_run: self.dry_run,
            ..Options::default()
        }
    }
}

impl From<hotpot_build::Error> for Failure {
    fn from(error: hotpot_build::Error) -> Self {
        match error {
            hotpot_build::Error::Project(message) => Self::Fault(message),
            hotpot_build::Error::Usage(message) => Self::Usage(message),
        }
    }
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let started = Instant::now();
    heap::tune_for_build();
    let mut options = Options {
        explain: args.explain,
        force: args.force,
        memory_limit: args.memory_limit,
        ..args.project.options()
    };
    options.cache.take_if(|_| args.no_cache);
    options.remote = RemoteOptions { send_everything: args.send_everything, ..args.servers.options() };
    if args.cargo {
        cargo::choose_folders(&mut options)?;
    }
    let printer = Printer::new(console, &options, args.watch);
    let observer = |event: hotpot_build::Event| {
        // Huge pages hold on to memory, which one who sets a limit is short of.
        if args.memory_limit.is_none()
            && matches!(event, hotpot_build::Event::Started { jobs, weight } if weight > LARGE_JOB * jobs as u64 && weight > MUCH_WORK)
        {
            heap::tune_for_cooking();
        }
        printer.show(event);
        if args.cargo {
            cargo::pass_on(event, console);
        }
    };
    let mut session = Session::new(args.project.path, options);
    let conclude = |outcome: &hotpot_build::Result<Summary>, elapsed| printer.conclude(outcome, elapsed);
    if args.watch {
        return Ok(session.watch(&observer, |outcome, elapsed| {
            conclude(&outcome, elapsed);
            if console.has_failed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?);
    }
    let outcome = session.build(&observer);
    if let Err(error @ hotpot_build::Error::Usage(_)) = outcome {
        return Err(error.into());
    }
    conclude(&outcome, started.elapsed());
    if args.cargo && outcome.is_ok() {
        cargo::instruct(&session, console)?;
    }
    // The process ends here, and freeing a large project piece by piece would take a tenth of its time.
    std::mem::forget(session);
    if outcome.is_ok_and(|summary| summary.failed == 0) { Ok(()) } else { Err(Failure::Reported) }
}

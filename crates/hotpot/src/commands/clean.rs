//! `hotpot clean`.

use serde_json::json;

use super::build::{Printer, Project};
use crate::console::{Console, Failure};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: Project,
    /// Empty the cache too, which every project shares
    #[arg(long, conflicts_with = "dry_run")]
    cache: bool,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let options = args.project.options();
    let printer = Printer::new(console, &options, false);
    let removed = hotpot_build::clean(&args.project.path, &options, &|event| printer.show(event))?.removed;
    if let Some(cache) = options.cache.filter(|_| args.cache) {
        cache.clear().map_err(|error| Failure::in_file(cache.folder(), error))?;
    }
    console.event(json!({"event": "cleaned", "removed": removed}));
    console.status(format_args!("{}{removed} removed", if args.project.dry_run { "Dry run: " } else { "" }));
    Ok(())
}

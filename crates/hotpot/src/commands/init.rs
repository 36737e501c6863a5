//! `hotpot init`.

use std::path::PathBuf;

use serde_json::json;

use crate::console::{Console, Failure};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// A preset to build for; repeat it for more [default: desktop]
    #[arg(short, long = "platform", value_name = "NAME", value_delimiter = ',')]
    platforms: Vec<String>,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let manifest = hotpot_build::init(&args.folder, &args.platforms)?;
    console.event(json!({"event": "written", "output": manifest.to_string_lossy()}));
    console.status(format_args!("Wrote {}", manifest.display()));
    Ok(())
}

//! `hotpot info`.

use std::path::PathBuf;

use hotpot_runtime::Error;
use hotpot_runtime::mesh::Model;
use hotpot_runtime::texture::Texture;
use serde_json::Value;

use crate::console::{Console, Failure};
use crate::{describe, files};

#[derive(clap::Args)]
pub struct Args {
    /// A texture, mesh, atlas or pack
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let bytes = files::read(&args.file)?;
    let description = describe_any(&bytes).map_err(|error| Failure::in_file(&args.file, error))?;
    if args.json || console.is_json() {
        console.print(description);
    } else {
        console.print(describe::as_text(&description));
    }
    Ok(())
}

fn describe_any(bytes: &[u8]) -> Result<Value, Error> {
    match bytes {
        _ if Texture::recognizes(bytes) => Texture::open(bytes).map(|texture| describe::texture(&texture)),
        _ if Model::recognizes(bytes) => Model::open(bytes).map(describe::mesh),
        _ => Err(Error::WrongKind("a cooked texture, mesh, atlas or pack")),
    }
}

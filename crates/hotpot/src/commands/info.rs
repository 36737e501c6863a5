//! `hotpot info`.

use std::path::PathBuf;

use hotpot_runtime::Error;
use hotpot_runtime::atlas::{self, Atlas};
use hotpot_runtime::mesh::Model;
use hotpot_runtime::pack::{self, Pack};
use hotpot_runtime::texture::Texture;
use hotpot_runtime::vfs::Asset;
use serde_json::Value;

use crate::console::{Console, Failure};
use crate::{describe, files};

#[derive(clap::Args)]
pub struct Args {
    /// A texture, mesh, atlas or pack
    pub file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    // A pack can be larger than memory. What cannot be mapped, such as a pipe, is read.
    let mapped = Asset::map(&args.file).ok().filter(|bytes| !bytes.is_empty());
    let bytes = mapped.map_or_else(|| files::read(&args.file).map(Asset::from), Ok)?;
    let description = describe_any(&bytes).map_err(|error| Failure::in_file(&args.file, error))?;
    if args.json || console.is_json() {
        console.print(description);
    } else {
        console.print(describe::as_text(&description));
    }
    Ok(())
}

fn describe_any(bytes: &[u8]) -> Result<Value, Box<dyn std::error::Error>> {
    Ok(match bytes {
        _ if bytes.starts_with(&atlas::layout::SIGNATURE.magic) => describe::atlas(&Atlas::open(bytes)?),
        _ if bytes.starts_with(&pack::layout::SIGNATURE.magic) => describe::pack(&Pack::open(bytes)?)?,
        _ if Texture::recognizes(bytes) => describe::texture(&Texture::open(bytes)?),
        _ if Model::recognizes(bytes) => describe::mesh(Model::open(bytes)?),
        _ if bytes.starts_with(b"glTF") => describe::glb(bytes)?,
        _ => Err(Error::WrongKind("a cooked texture, mesh, atlas or pack"))?,
    })
}

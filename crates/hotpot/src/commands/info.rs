//! `hotpot info`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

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
    let bytes = load(&args.file)?;
    let description = describe_any(&bytes).map_err(|error| Failure::in_file(&args.file, error))?;
    if args.json || console.is_json() {
        console.print(description);
    } else {
        console.print(describe::as_text(&description));
    }
    Ok(())
}

/// Only a pack is mapped, since it can be larger than memory. Any other file may be one that an artist
/// is saving, and a mapped file that shrinks kills the process.
fn load(path: &Path) -> Result<Asset, Failure> {
    // A pipe can be read only once.
    if path.is_file() {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
        read.map_err(|error| Failure::in_file(path, error))?;
        if start.starts_with(&pack::layout::SIGNATURE.magic) {
            return Asset::map(path).map_err(|error| Failure::Fault(error.to_string()));
        }
        // The start of a file is enough to show that the rest is not worth reading.
        if describe_any(&start).is_err_and(|error| matches!(error.downcast_ref(), Some(Error::WrongKind(_))))
        {
            return Ok(start.into());
        }
    }
    files::read(path).map(Asset::from)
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

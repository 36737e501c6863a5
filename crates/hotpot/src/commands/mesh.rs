//! `hotpot mesh`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::builder::PossibleValuesParser;
use hotpot_cook::mesh::{self, Container, Cooked, Format, Input, MeshSettings, Recipe, Source, Target};
use hotpot_cook::texture::PRESETS;
use serde_json::json;

use crate::console::{self, Console, Failure};
use crate::model_files::{Beside, ModelFile};
use crate::{files, heap};

const SMALL_SOURCE: u64 = 32 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// An OBJ, glTF, GLB, FBX, PLY, STL or Lua model
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The file to write: .hmesh or .glb
    #[arg(short, long = "out", alias = "output")]
    out: PathBuf,
    /// Take this platform's defaults, and keep to its limits
    #[arg(long, value_parser = PossibleValuesParser::new(PRESETS))]
    platform: Option<String>,
    #[command(flatten)]
    settings: MeshSettings,
}

pub fn run(mut args: Args, console: &Console) -> Result<(), Failure> {
    let started = Instant::now();
    let name = args.input.to_string_lossy();
    let files = Beside::new(&args.input).cooking_to(&args.out);
    let fault = |mut error: hotpot_cook::Error| {
        error.file = error.file.map(|file| files.path(&file).to_string_lossy().into_owned());
        Failure::Fault(error.located(&name))
    };
    args.settings.container = Some(container_for(&args.out, args.settings.container)?);
    let target = args.platform.as_deref().and_then(Target::preset).unwrap_or_default();
    let recipe = Recipe::new(&args.settings, &target).map_err(Failure::in_flags)?;

    let file = ModelFile::open(&args.input).map_err(|error| Failure::in_file(&args.input, error))?;
    if file.size() < SMALL_SOURCE {
        heap::tune_for_short_job();
    }
    // Not mapped: a mapped file that shrinks, as when an artist saves it, kills the process.
    let source = Source { format: format_of(&args.input)?, input: &file, files: &files };
    let cooked = console.time("read and cook", || mesh::cook(&source, &recipe, None)).map_err(fault)?;
    console.time("write", || files::write(&args.out, &cooked.bytes, &files.into_sources()))?;

    for warning in &cooked.warnings {
        console.warning(format_args!("{name}: {warning}"));
    }
    report(&args.out, &cooked, started, console);
    Ok(())
}

/// Every engine gives Lua meshes an extension of its own, so those are also known by their contents.
fn format_of(path: &Path) -> Result<Format, Failure> {
    match Format::from_extension(&files::extension(path)) {
        Some(format) => Ok(format),
        None if mesh::is_lua_mesh(&files::read(path)?) => Ok(Format::Lua),
        None => {
            Err(Failure::in_file(path, "not a model that hotpot reads: OBJ, glTF, GLB, FBX, PLY, STL or Lua"))
        }
    }
}

fn container_for(out: &Path, asked: Option<Container>) -> Result<Container, Failure> {
    let extension = files::extension(out);
    let named = [Container::Hmesh, Container::Glb].into_iter().find(|kind| kind.extension() == extension);
    match (asked, named) {
        (Some(asked), Some(named)) if asked != named => Err(Failure::Usage(format!(
            "{}: with --container {asked}, end the name in .{asked}",
            out.display()
        ))),
        (Some(container), _) | (None, Some(container)) => Ok(container),
        (None, None) => Err(Failure::Usage(format!("{}: end the name in .hmesh or .glb", out.display()))),
    }
}

fn report(out: &Path, cooked: &Cooked, started: Instant, console: &Console) {
    let (summary, size) = (&cooked.summary, cooked.bytes.len() as u64);
    console.event(json!({
        "event": "cooked", "output": out.to_string_lossy(), "bytes": size, "parts": summary.parts,
        "vertices": summary.vertices, "triangles": summary.triangles, "lines": summary.lines,
        "points": summary.points, "position_error": summary.position_error, "uv_error": summary.uv_error,
    }));
    let counts = [
        (summary.triangles, "triangle", "triangles"),
        (summary.lines, "line", "lines"),
        (summary.points, "point", "points"),
        (summary.vertices, "vertex", "vertices"),
        (summary.parts, "part", "parts"),
    ];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    let counts =
        counts.map(|(count, one, many)| format!("{count} {}, ", if count == 1 { one } else { many }));
    let errors = [("positions", summary.position_error), ("UVs", summary.uv_error)];
    let errors = errors.into_iter().filter(|(_, error)| *error > 0.0);
    let errors = errors.map(|(what, error)| format!("{what} within {error:.1e}, "));
    let facts: String = counts.chain(errors).collect();
    console.status(format_args!(
        "{}: {facts}{} in {:.0?}",
        out.display(),
        console::bytes(size),
        started.elapsed()
    ));
}

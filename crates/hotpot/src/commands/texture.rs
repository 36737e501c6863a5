//! `hotpot texture`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::builder::PossibleValuesParser;
use hotpot_cook::texture::usage::{self, Siblings};
use hotpot_cook::texture::{
    self, Container, Cooked, Format, Input, PRESETS, Recipe, Target, TextureSettings,
};
use serde_json::json;

use crate::console::{self, Console, Failure};
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// An image; or a texture's faces, layers, mip levels or channels, in order
    #[arg(required = true, value_name = "IN")]
    pub inputs: Vec<PathBuf>,
    /// The file to write: .dds, .ktx, .ktx2, .pvr or .png
    #[arg(short, long = "out", alias = "output")]
    out: PathBuf,
    /// Choose the format for this platform, and keep to its limits
    #[arg(long, value_parser = PossibleValuesParser::new(PRESETS))]
    platform: Option<String>,
    /// Say why the format and size were chosen
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    settings: TextureSettings,
}

pub fn run(mut args: Args, console: &Console) -> Result<(), Failure> {
    let started = Instant::now();
    let names: Vec<_> = args.inputs.iter().map(|path| path.to_string_lossy()).collect();
    let fault = |error: hotpot_cook::Error| Failure::Fault(error.located(&names[0]));
    let target = args.platform.as_deref().and_then(Target::preset).unwrap_or_else(Target::unlimited);
    args.settings.container = Some(container_for(&args.out, args.settings.container, &target)?);
    let guess = usage::guess(&names[0], || siblings_of(&args.inputs[0]));
    let recipe = Recipe::named(args.settings.clone(), target, guess.map(|(guess, _)| guess));
    let recipe = recipe.map_err(Failure::in_flags)?;

    let sources = console
        .time("read", || args.inputs.iter().map(|path| files::read(path)).collect::<Result<Vec<_>, _>>())?;
    let inputs: Vec<_> = names.iter().zip(&sources).map(|(name, bytes)| Input { name, bytes }).collect();
    let cooked = console.time("cook", || texture::cook(&inputs, &recipe)).map_err(fault)?;
    console.time("write", || files::write(&args.out, &cooked.bytes, &args.inputs))?;

    for warning in cooked.warnings.iter().chain(&recipe.idle_settings(&args.settings, &[cooked.desc.format]))
    {
        console.warning(format_args!("{}: {warning}", names[0]));
    }
    let is_named = args.settings.usage.is_none() && args.settings.channels.is_none();
    let from_name = guess.filter(|_| is_named).map(|(guess, reason)| {
        let doubt = if guess.check.is_some() { ", if its texels agree" } else { "" };
        format!("usage = {}, from its name{doubt}: {reason}", guess.usage)
    });
    for note in from_name.iter().chain(&cooked.notes).filter(|_| args.explain) {
        console.status(format_args!("{}: {note}", names[0]));
    }
    report(&args.out, &cooked, started, console);
    Ok(())
}

/// The names beside an image, which tell a material's maps from a series of sprites.
fn siblings_of(image: &Path) -> Siblings {
    let entries = Path::new(".").join(image).with_file_name("").read_dir().into_iter().flatten().flatten();
    let names = Vec::from_iter(entries.filter_map(|entry| entry.file_name().into_string().ok()));
    Siblings::new(names.iter().map(String::as_str))
}

/// The container that the extension names; `.dds` has the legacy header when asked or when the platform prefers it.
fn container_for(out: &Path, asked: Option<Container>, target: &Target) -> Result<Container, Failure> {
    let extension = files::extension(out);
    let preferred = target.containers().into_iter().find(|container| container.extension() == extension);
    match (asked, preferred.or(Container::from_extension(&extension))) {
        (Some(asked), Some(_)) if asked.extension() != extension => Err(Failure::Usage(format!(
            "{}: a {asked} file should end in .{}",
            out.display(),
            asked.extension()
        ))),
        (Some(container), _) | (None, Some(container)) => Ok(container),
        (None, None) => {
            Err(Failure::Usage(format!("{}: end the name in .dds, .ktx, .ktx2, .pvr or .png", out.display())))
        }
    }
}

fn report(out: &Path, cooked: &Cooked, started: Instant, console: &Console) {
    let (desc, size) = (&cooked.desc, cooked.bytes.len() as u64);
    let format = Format::setting_for(desc.format).to_string();
    console.event(json!({
        "event": "cooked", "output": out.to_string_lossy(), "format": format, "width": desc.width,
        "height": desc.height, "levels": desc.levels, "bytes": size, "notes": cooked.notes,
    }));
    console.status(format_args!(
        "{}: {}×{} {format}, {} level{}, {} in {:.0?}",
        out.display(),
        desc.width,
        desc.height,
        desc.levels,
        if desc.levels == 1 { "" } else { "s" },
        console::bytes(size),
        started.elapsed()
    ));
}

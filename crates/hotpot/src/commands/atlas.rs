//! `hotpot atlas`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use hotpot_cook::atlas::{self, AtlasSettings, Sprite};
use hotpot_cook::texture::usage::{self, Siblings};
use hotpot_cook::texture::{self, Container, PRESETS, Recipe, Target, TextureSettings, Usage};
use hotpot_runtime::atlas::Atlas;
use rayon::prelude::*;
use serde_json::json;
use walkdir::WalkDir;

use crate::console::{Console, Failure, bytes};
use crate::{files, heap};

#[derive(clap::Args)]
pub struct Args {
    /// Images, and folders of them. A sprite's name is its path from the folder that holds them all
    #[arg(required = true, value_name = "IN")]
    pub inputs: Vec<PathBuf>,
    /// NAME.json or NAME.hatlas. Both are written, with the pages NAME-0, NAME-1… beside them: PNG for
    /// .json, unless the settings need another container
    #[arg(short, long = "out", alias = "output", value_name = "OUT")]
    output: PathBuf,
    /// Choose formats for this preset, and keep to what it can load
    #[arg(long, value_name = "PRESET", value_parser = PRESETS)]
    platform: Option<String>,
    #[command(flatten)]
    atlas: AtlasSettings,
    #[command(flatten)]
    texture: TextureSettings,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let name = args.output.file_stem().and_then(|stem| stem.to_str());
    let Some(name) = name.filter(|_| matches!(&*files::extension(&args.output), "json" | "hatlas")) else {
        return Err(Failure::Usage(format!(
            "{}: the output must end in .json or .hatlas",
            args.output.display()
        )));
    };
    let recipe = recipe(&args).map_err(Failure::in_flags)?;

    let started = Instant::now();
    let sources = find_sources(&args.inputs, &earlier_pages(&args.output))?;
    if sources.len() < 1000 {
        heap::tune_for_short_job();
    }
    let contents: Vec<_> = sources.par_iter().map(|source| files::read(&source.path)).collect();
    let contents = contents.into_iter().collect::<Result<Vec<_>, _>>()?;
    console.timing("read", started.elapsed());

    let started = Instant::now();
    let is_pixel_art = |name: &str| {
        args.texture.usage.is_none()
            && usage::guess(name, Siblings::default).is_some_and(|(guess, _)| guess.usage == Usage::PixelArt)
    };
    let sprites = Vec::from_iter(sources.iter().zip(&contents).map(|(source, bytes)| Sprite {
        name: &source.name,
        bytes,
        pixel_art: is_pixel_art(&source.name),
    }));
    let cooked = atlas::cook(name, &sprites, &args.atlas, &recipe).map_err(|error| {
        let source = sources.iter().find(|source| Some(&source.name) == error.file.as_ref());
        Failure::in_file(source.map_or(&args.output, |source| &source.path), error)
    })?;
    console.timing("cook", started.elapsed());
    cooked.warnings.iter().for_each(|warning| console.warning(warning));
    let formats = Vec::from_iter(cooked.pages.iter().map(|page| page.desc.format));
    recipe.idle_settings(&args.texture, &formats).iter().for_each(|warning| console.warning(warning));

    // Pages first, so that no sheet names a page that is not there.
    let pages = cooked.pages.iter().map(|page| (page.name.clone(), &page.bytes));
    let sheets = cooked.sheets.iter().rev().map(|(name, bytes)| (name.clone(), bytes));
    let outputs = pages.chain(sheets).chain([(format!("{name}.hatlas"), &cooked.hatlas)]);
    let outputs = Vec::from_iter(outputs.map(|(name, bytes)| (args.output.with_file_name(name), bytes)));
    // A path such as `new/../a.png` leads nowhere until its folders exist.
    let folder = args.output.with_file_name("");
    std::fs::create_dir_all(&folder).map_err(|error| Failure::in_file(&folder, error))?;
    for (path, _) in &outputs {
        // Only a source of the same size can be the same file.
        let size = path.metadata().ok().map(|metadata| metadata.len());
        let alike = sources.iter().zip(&contents).filter(|(_, bytes)| Some(bytes.len() as u64) == size);
        files::refuse_source(path, &Vec::from_iter(alike.map(|(source, _)| &source.path)))?;
    }
    let earlier = earlier_pages(&args.output);
    for (path, bytes) in outputs.iter().filter(|(path, _)| *path != args.output) {
        if std::fs::read(path)
            .is_ok_and(|found| found != **bytes && !is_from_earlier_run(path, &found, &args.output, &earlier))
        {
            return Err(Failure::in_file(
                path,
                "hotpot did not write this file: move it, or give the atlas another name",
            ));
        }
    }
    for (path, bytes) in &outputs {
        files::write(path, bytes, &args.inputs[..0])?;
    }

    for (page, (path, _)) in cooked.pages.iter().zip(&outputs) {
        let (desc, size) = (&page.desc, bytes(page.bytes.len() as u64));
        console.status(format_args!(
            "{}: {}×{} {}, {size}",
            path.display(),
            desc.width,
            desc.height,
            desc.format
        ));
    }
    console.status(format_args!(
        "{}: {}",
        args.output.display(),
        cooked.notes.last().map_or("", |note| note)
    ));
    let paths = Vec::from_iter(outputs.iter().map(|(path, _)| path.to_string_lossy()));
    console.event(
        json!({"event": "atlas", "sprites": sprites.len(), "pages": cooked.pages.len(), "outputs": paths}),
    );
    Ok(())
}

fn recipe(args: &Args) -> hotpot_cook::Result<Recipe> {
    let target = args.platform.as_deref().and_then(Target::preset).unwrap_or_else(Target::unlimited);
    let wants_png = files::extension(&args.output) == "json" && args.platform.is_none();
    let container = args.texture.container.or(wants_png.then_some(Container::Png));
    Recipe::new(TextureSettings { container, ..args.texture.clone() }, target.clone())
        .or_else(|_| Recipe::new(args.texture.clone(), target))
}

/// The pages that the last run wrote, which are not sprites even if they are in a folder of them.
fn earlier_pages(output: &Path) -> Vec<PathBuf> {
    let hatlas = std::fs::read(output.with_extension("hatlas")).unwrap_or_default();
    let pages = Atlas::open(&hatlas).into_iter().flat_map(|atlas| atlas.pages());
    pages.filter_map(|page| output.with_file_name(page.name).canonicalize().ok()).collect()
}

/// Whether the file at `path`, which holds `bytes`, is one that this command wrote for `output`.
fn is_from_earlier_run(path: &Path, bytes: &[u8], output: &Path, earlier_pages: &[PathBuf]) -> bool {
    let meta_of = |sheet: &[u8]| {
        let meta = serde_json::from_slice::<serde_json::Value>(sheet).ok()?.get_mut("meta")?.take();
        (meta["app"] == "hotpot").then_some(meta)
    };
    // Games that need only the sheets often delete the `.hatlas`, and then a page's sheet vouches for it.
    let is_named_by = |sheet: PathBuf| {
        let meta = std::fs::read(sheet).ok().and_then(|sheet| meta_of(&sheet));
        meta.is_some_and(|meta| path.file_name().and_then(|name| name.to_str()) == meta["image"].as_str())
    };
    Atlas::open(bytes).is_ok()
        || meta_of(bytes).is_some()
        || path.canonicalize().is_ok_and(|path| earlier_pages.contains(&path))
        || [path, output].into_iter().any(|path| is_named_by(path.with_extension("json")))
}

struct Source {
    path: PathBuf,
    name: String,
}

/// The images that `inputs` are or hold, each once.
fn find_sources(inputs: &[PathBuf], left_out: &[PathBuf]) -> Result<Vec<Source>, Failure> {
    let is_left_out = |path: &Path| {
        left_out.iter().any(|page| {
            page.file_name() == path.file_name() && path.canonicalize().is_ok_and(|path| path == *page)
        })
    };
    // Each image's path as it was given, and from the root.
    let mut found = Vec::new();
    let mut shared: Option<PathBuf> = None;
    for input in inputs {
        let is_folder = input.metadata().map_err(|error| Failure::in_file(input, error))?.is_dir();
        let given = if is_folder { input } else { input.parent().unwrap_or(input) };
        let folder =
            Path::new(".").join(given).canonicalize().map_err(|error| Failure::in_file(input, error))?;
        let images = if is_folder { images_in(input)? } else { vec![input.clone()] };
        if images.is_empty() {
            return Err(Failure::in_file(input, "the folder has no images"));
        }
        let images = images.into_iter().filter(|path| !is_folder || !is_left_out(path));
        found.extend(images.map(|path| (folder.join(path.strip_prefix(given).unwrap_or(&path)), path)));
        let shared = shared.get_or_insert_with(|| folder.clone());
        while !folder.starts_with(&*shared) && shared.pop() {}
    }
    found.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    found.dedup_by(|a, b| a.0 == b.0);
    let depth = shared.map_or(0, |shared| shared.iter().count());
    let source = |(whole, path): (PathBuf, PathBuf)| {
        let parts: Option<Vec<_>> = whole.iter().skip(depth).map(|part| part.to_str()).collect();
        let name =
            parts.ok_or_else(|| Failure::in_file(&path, "the name is not UTF-8: rename it"))?.join("/");
        Ok(Source { path, name })
    };
    found.into_iter().map(source).collect()
}

fn images_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let is_hidden = |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut images = Vec::new();
    for entry in WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| !is_hidden(entry))
    {
        match entry {
            Ok(entry)
                if entry.file_type().is_file() && texture::is_source(&files::extension(entry.path())) =>
            {
                images.push(entry.into_path());
            }
            Err(error) if error.loop_ancestor().is_none() => return Err(Failure::Fault(error.to_string())),
            _ => {}
        }
    }
    Ok(images)
}

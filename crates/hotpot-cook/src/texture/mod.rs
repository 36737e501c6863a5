//! Images to GPU textures: usage → colour space → resize → mips → encode → container.

mod arrange;
mod bump;
mod choose;
pub mod compare;
mod coverage;
mod cube;
pub mod decode;
mod encode;
mod fit;
mod part;
mod pass;
mod pipeline;
mod plan;
mod plane;
mod recipe;
mod resample;
mod settings;
mod source;
mod space;
mod spread;
mod stripes;
mod target;
pub mod usage;
mod values;
mod write;

pub use choose::inspect::Inspection;
pub use choose::survey::Choice;
use hotpot_runtime::texture::{Content, Desc};
pub use part::{Part, join_parts};
use rayon::prelude::*;
pub use recipe::Recipe;
pub use settings::{Container, Dither, Effort, Filter, Metric, NormalY, Shape, TextureSettings, Usage};
pub use source::has_alpha_channel;
pub use target::{Chain, Loads, PRESETS, PowerOfTwo, Target};
pub use values::{Channels, Format, Mips, Resize, Swizzle, Wrap, WrapMode, Zstd};

use self::source::{Interruption, Opening, Picture, Source, Traits, Wanted};
use crate::Result;

/// Part of every texture's cache key: raise it when the same recipe would give other bytes.
pub const VERSION: u32 = 1;
/// The longest side of a source or a result.
pub const MAX_SIDE: u32 = 32_768;

/// A source file.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// For messages about one of several sources. It never changes the result.
    pub name: &'a str,
    /// The whole file.
    pub bytes: &'a [u8],
}

/// A cooked texture.
#[derive(Clone, Debug)]
pub struct Cooked {
    /// The file.
    pub bytes: Vec<u8>,
    /// What it holds.
    pub desc: Desc,
    /// The source's width and height.
    pub source_size: [u32; 2],
    /// What the user may not have meant.
    pub warnings: Vec<String>,
    /// The choices that depended on the image, and why they were made.
    pub notes: Vec<String>,
}

/// Whether files with this lower-case extension are images that [`cook`] reads.
pub fn is_source(extension: &str) -> bool {
    let images = ["png", "jpg", "jpeg", "tga", "bmp", "webp", "gif", "tif", "tiff", "hdr", "exr"];
    images.contains(&extension) || Container::from_extension(extension).is_some()
}

/// Cooks one texture from one source, or from its faces, layers, levels or channels in order.
pub fn cook(inputs: &[Input<'_>], recipe: &Recipe) -> Result<Cooked> {
    // Sources that are read just once need never be held whole.
    let streams = recipe.settings.min_psnr.is_none();
    cook_sources(&open(inputs, Opening { streams, ..opening(recipe) })?, recipe)
}

/// Cooks the same sources by several recipes, decoding them once.
pub fn cook_each(inputs: &[Input<'_>], recipes: &[&Recipe]) -> Vec<Result<Cooked>> {
    let Some((first, rest)) = recipes.split_first() else { return Vec::new() };
    if rest.is_empty() || rest.iter().any(|recipe| opening(recipe) != opening(first)) {
        return recipes.iter().map(|recipe| cook(inputs, recipe)).collect();
    }
    let sources = open(inputs, opening(first));
    recipes.par_iter().map(|recipe| cook_sources(sources.as_ref().map_err(Clone::clone)?, recipe)).collect()
}

/// Cooks an image that is already in memory, as if it had been read from a PNG file.
pub fn cook_pixels(image: image::RgbaImage, recipe: &Recipe) -> Result<Cooked> {
    source::check_size(image.width(), image.height(), 1)?;
    cook_sources(&[Source::of(Picture::decoded(image.into()))], recipe)
}

/// The formats and sizes that a texture could be cooked to, starting with the recipe's own.
///
/// A fixed `format` or `resize` is kept, and `ui` and `pixel-art` are never shrunk.
pub fn survey(inputs: &[Input<'_>], recipe: &Recipe) -> Result<Vec<Choice>> {
    choose::survey::survey(&pipeline::Job::new(&open(inputs, opening(recipe))?, recipe)?, recipe)
}

/// Compares the file that a recipe gave with its sources.
pub fn inspect(inputs: &[Input<'_>], recipe: &Recipe, cooked: &[u8], close_ups: bool) -> Result<Inspection> {
    choose::inspect::inspect(
        &pipeline::Job::new(&open(inputs, opening(recipe))?, recipe)?,
        recipe,
        cooked,
        close_ups,
    )
}

/// The first image of a source file, upright, with straight alpha, and in sRGB if it is colour.
pub fn read_rgba8(bytes: &[u8], usage: Usage) -> Result<image::RgbaImage> {
    let source = Source::open(bytes, Opening::default())?;
    let plane = read_plane::<u8>(
        &source.chains[0][0],
        if usage.is_color() { Content::Color } else { Content::Data },
    )?;
    let image =
        image::RgbaImage::from_raw(plane.width as u32, plane.height as u32, plane.texels.into_flattened());
    Ok(image.expect("a plane holds all its texels"))
}

/// An upper estimate, from headers alone, of the bytes that cooking these sources allocates.
pub fn memory_estimate(inputs: &[Input<'_>]) -> u64 {
    // The decoded source, a working copy, the next level, and the file.
    let estimate =
        |(texels, bytes): (u64, u64)| texels.min(source::MAX_TEXELS) * (bytes + bytes.max(4) * 5 / 4 + 2);
    inputs.iter().map(|input| source::header_size(input.bytes).map_or(0, estimate)).sum()
}

fn opening(recipe: &Recipe) -> Opening {
    Opening { streams: false, ignores_metadata: recipe.settings.metadata == Some(false) }
}

fn cook_sources(sources: &[Source<'_>], recipe: &Recipe) -> Result<Cooked> {
    let mut job = pipeline::Job::new(sources, recipe)?;
    match recipe.settings.min_psnr {
        // A PNG file loses nothing.
        Some(floor) if recipe.container != Container::Png => {
            choose::floor::cook(&mut job, recipe, floor.into())
        }
        _ if recipe.part.is_some() => job.cook(recipe).and_then(part::pack),
        _ => job.cook(recipe),
    }
}

fn open<'a>(inputs: &[Input<'a>], opening: Opening) -> Result<Vec<Source<'a>>> {
    let open = |(index, input): (usize, &Input<'a>)| {
        // The caller names the first source, so that a rename changes nothing here.
        let file = (index > 0).then_some(input.name);
        let mut source = Source::open(input.bytes, opening)
            .map_err(|error| file.into_iter().fold(error, crate::Error::in_file))?;
        source.chains.iter_mut().flatten().for_each(|picture| picture.file = file);
        Ok(source)
    };
    inputs.par_iter().enumerate().map(open).collect::<Vec<_>>().into_iter().collect()
}

fn read_plane<T: plane::Sample>(picture: &Picture<'_>, content: Content) -> Result<plane::Plane<T>> {
    read_as(picture, &Wanted::as_shown(content))
}

fn read_as<T: plane::Sample>(picture: &Picture<'_>, wanted: &Wanted) -> Result<plane::Plane<T>> {
    let clamped = Default::default();
    let rows = picture.rows(wanted, Traits::NONE, &clamped)?;
    stripes::Feed::Streamed(Box::new(rows)).hold().map_err(Interruption::into_error)
}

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
mod idle;
mod image_file;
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

pub(crate) use choose::floor::least_psnr;
pub(crate) use choose::gauge::Region;
pub use image_file::{ImageFile, choose_image_file};
pub use plan::SizeCost;
use std::borrow::Cow;

pub use choose::inspect::Inspection;
pub use choose::survey::Choice;
use hotpot_runtime::texture::{Content, Desc};
pub use part::{Part, join_parts};
use rayon::prelude::*;
pub use recipe::{Recipe, SizeRule};
pub use settings::{Container, Dither, Effort, Filter, Metric, NormalY, Shape, TextureSettings, Usage};
pub(crate) use source::is_shown_as_stored;
pub use source::{Header, has_alpha_channel};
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
    /// What it cost to keep that size, or that it could not be kept.
    pub size_cost: SizeCost,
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
    let streams = recipe.settings.min_psnr.is_none() && recipe.guess.is_none();
    cook_sources(&open(inputs, recipe, streams)?, inputs, recipe)
}

/// Cooks the same sources by several recipes, decoding them once.
pub fn cook_each(inputs: &[Input<'_>], recipes: &[&Recipe]) -> Vec<Result<Cooked>> {
    let Some((first, rest)) = recipes.split_first() else { return Vec::new() };
    if rest.is_empty() || rest.iter().any(|recipe| reading(recipe) != reading(first)) {
        return recipes.iter().map(|recipe| cook(inputs, recipe)).collect();
    }
    let sources = open(inputs, first, false);
    recipes
        .par_iter()
        .map(|recipe| cook_sources(sources.as_ref().map_err(Clone::clone)?, inputs, recipe))
        .collect()
}

/// Cooks an image that is already in memory, as if it had been read from a PNG file.
pub fn cook_pixels(image: image::RgbaImage, recipe: &Recipe) -> Result<Cooked> {
    source::check_size(image.width(), image.height(), 1)?;
    cook_sources(&[Source::of(Picture::decoded(image.into()))], &[], recipe)
}

/// Cooks an atlas's page, and gives the PSNR of each of `sprites`. The floor is the caller's to keep.
pub(crate) fn cook_page(
    image: image::RgbaImage,
    recipe: &Recipe,
    sprites: &[Region],
) -> Result<(Cooked, Vec<f64>)> {
    source::check_size(image.width(), image.height(), 1)?;
    let premultiplied = recipe.settings.source_premultiplied == Some(true);
    let mut picture = Picture::decoded(image.into());
    picture.premultiplied = premultiplied;
    let sources = [Source::of(picture)];
    if recipe.settings.min_psnr.is_some() {
        return Ok((cook_sources(&sources, &[], recipe)?, Vec::new()));
    }
    let (recipe, _) = with_usage_decided(&sources, recipe);
    pipeline::Job::new(&sources, &recipe)?.cook_measuring(&recipe, sprites)
}

/// Whether a file starts as an image that [`cook`] reads does. A TGA file has no such mark.
pub fn has_image_signature(bytes: &[u8]) -> bool {
    hotpot_runtime::texture::Texture::recognizes(bytes) || image::guess_format(bytes).is_ok()
}

/// The formats and sizes that a texture could be cooked to, starting with the recipe's own.
///
/// A fixed `format` or `resize` is kept, and `ui` and `pixel-art` are never shrunk.
pub fn survey(inputs: &[Input<'_>], recipe: &Recipe) -> Result<Vec<Choice>> {
    let sources = open(inputs, recipe, false)?;
    let (recipe, _) = with_usage_decided(&sources, recipe);
    choose::survey::survey(&pipeline::Job::new(&sources, &recipe)?, &recipe)
}

/// Compares the file that a recipe gave with its sources.
pub fn inspect(inputs: &[Input<'_>], recipe: &Recipe, cooked: &[u8], close_ups: bool) -> Result<Inspection> {
    let sources = open(inputs, recipe, false)?;
    let (recipe, _) = with_usage_decided(&sources, recipe);
    choose::inspect::inspect(&pipeline::Job::new(&sources, &recipe)?, &recipe, cooked, close_ups)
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

/// All in a recipe that decides how its sources are read.
fn reading(recipe: &Recipe) -> (Opening, Option<bool>) {
    let opening = Opening { streams: false, ignores_metadata: recipe.settings.metadata == Some(false) };
    (opening, recipe.settings.source_premultiplied)
}

fn cook_sources(sources: &[Source<'_>], inputs: &[Input<'_>], recipe: &Recipe) -> Result<Cooked> {
    let (recipe, verdict) = with_usage_decided(sources, recipe);
    let recipe = &*recipe;
    let mut job = pipeline::Job::new(sources, recipe)?;
    let mut cooked = match (recipe.container, inputs, recipe.settings.min_psnr) {
        (Container::Png, [input], _) => image_file::cook(&mut job, recipe, input.bytes),
        (Container::Png, ..) => job.cook(recipe),
        (.., Some(least)) => choose::min_psnr::cook(&mut job, recipe, least.into()),
        _ if recipe.has_floor() => choose::floor::cook(&mut job, recipe),
        _ => job.cook(recipe),
    }?;
    cooked.notes.splice(..0, verdict);
    if recipe.part.is_some() { part::pack(cooked) } else { Ok(cooked) }
}

/// The recipe with the usage that the texels show, if the source's name left it in doubt, and a note of why.
fn with_usage_decided<'r>(sources: &[Source<'_>], recipe: &'r Recipe) -> (Cow<'r, Recipe>, Option<String>) {
    let image = sources.first().and_then(|source| source.chains[0][0].image());
    let Some((guess, image)) = recipe.guess.zip(image) else { return (Cow::Borrowed(recipe), None) };
    let verdict = guess.confirm(image);
    let mut recipe = Recipe { guess: None, ..recipe.clone() };
    recipe.settings.usage = verdict.usage;
    let note = verdict.reason.map(|reason| match verdict.usage {
        Some(usage) => format!("usage = {usage}: {reason}"),
        None => format!("usage is not {}, as its name suggests: {reason}", guess.usage),
    });
    (Cow::Owned(recipe), note)
}

fn open<'a>(inputs: &[Input<'a>], recipe: &Recipe, streams: bool) -> Result<Vec<Source<'a>>> {
    let (opening, premultiplied) = reading(recipe);
    let opening = Opening { streams, ..opening };
    let open = |(index, input): (usize, &Input<'a>)| {
        // The caller names the first source, so that a rename changes nothing here.
        let file = (index > 0).then_some(input.name);
        let mut source = Source::open(input.bytes, opening)
            .map_err(|error| file.into_iter().fold(error, crate::Error::in_file))?;
        for picture in source.chains.iter_mut().flatten() {
            (picture.file, picture.premultiplied) = (file, premultiplied.unwrap_or(picture.premultiplied));
        }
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

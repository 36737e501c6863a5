//! Sprites to pages: decode → trim → drop duplicates → lay out → draw → cook each page as a texture.

mod hatlas;
mod json;
mod layout;
mod names;
mod nine_patch;
mod pages;
mod picture;
mod rules;
mod settings;

use std::collections::BTreeMap;

use hotpot_runtime::id_of;
use hotpot_runtime::texture::Desc;
use rayon::prelude::*;

use self::layout::NO_FIT;
use self::nine_patch::NinePatch;
pub use self::nine_patch::has_nine_patch_name;
use self::pages::{Paged, Paginator, sizes, too_large};
use self::picture::Picture;
use self::rules::{CLEAN_LEVELS_OF_FULL_CHAIN, Rules};
pub use self::settings::AtlasSettings;
use crate::error::bail;
use crate::texture::{self, Mips, Recipe, Usage};
use crate::{Error, Result};

/// Part of every atlas's cache key, beside [`texture::VERSION`]: raise it when the layout would change.
pub const VERSION: u32 = 1;

/// A source image.
#[derive(Clone, Copy, Debug)]
pub struct Sprite<'a> {
    /// What games call it: its path, with forward slashes.
    pub name: &'a str,
    /// The whole file.
    pub bytes: &'a [u8],
    /// Whether `format = auto` leaves it uncompressed, whatever the other sprites get.
    pub pixel_art: bool,
}

/// One texture of an atlas.
#[derive(Clone, Debug)]
pub struct Page {
    /// The atlas's name, the page's number and the container's extension: `sprites-0.dds`.
    pub name: String,
    /// The file.
    pub bytes: Vec<u8>,
    /// What it holds.
    pub desc: Desc,
}

/// A cooked atlas.
#[derive(Clone, Debug)]
pub struct Cooked {
    /// The textures.
    pub pages: Vec<Page>,
    /// The name and bytes of a JSON sheet for each page: `sprites.json`, `sprites-1.json`…
    pub sheets: Vec<(String, Vec<u8>)>,
    /// The `.hatlas` file.
    pub hatlas: Vec<u8>,
    /// What the user may not have meant.
    pub warnings: Vec<String>,
    /// How tight the layout is, and the choices that depended on the pages.
    pub notes: Vec<String>,
}

/// A decoded sprite.
struct Source<'a> {
    name: &'a str,
    picture: Picture,
    offset: [u32; 2],
    size: [u32; 2],
    pixel_art: bool,
    borders: Option<[u32; 4]>,
    /// Whether it is a nine-patch that stretches in several places along an axis.
    has_gaps: bool,
}

/// Where a picture lies.
#[derive(Clone, Copy, Default)]
struct Place {
    page: usize,
    position: [u32; 2],
    turned: bool,
}

/// What the metadata says of a sprite.
struct Frame<'a> {
    name: &'a str,
    place: Place,
    size: [u32; 2],
    offset: [u32; 2],
    source_size: [u32; 2],
    /// A nine-slice's left, top, right and bottom borders.
    borders: Option<[u32; 4]>,
}

/// Packs `sprites`, in any order, into an atlas whose files are named after `name`, which may have folders.
pub fn cook(name: &str, sprites: &[Sprite<'_>], settings: &AtlasSettings, recipe: &Recipe) -> Result<Cooked> {
    let rules = Rules::new(settings, recipe)?;
    let sources = read(sprites, settings, &rules)?;

    // The distinct pictures, and which one each sprite shows.
    let (mut pictures, mut sprite_names, mut known) = (Vec::new(), Vec::new(), BTreeMap::new());
    let shown = Vec::from_iter(sources.iter().map(|source| {
        *known.entry(&source.picture).or_insert_with(|| {
            pictures.push(&source.picture);
            sprite_names.push(source.name);
            pictures.len() - 1
        })
    }));
    let mut pixel_art = vec![false; pictures.len()];
    sources.iter().zip(&shown).for_each(|(source, &picture)| pixel_art[picture] |= source.pixel_art);

    let animations = names::animations(sources.iter().map(|source| source.name));
    let groups =
        Vec::from_iter(animations.values().map(|frames| frames.iter().map(|&frame| shown[frame]).collect()));
    let paginator = Paginator {
        name,
        settings,
        pictures: &pictures,
        sprite_names: &sprite_names,
        animations: &groups,
        done: Paged::default(),
    };
    let Paged { pages, places, mut warnings, mut notes } = paginator.run(recipe, pixel_art)?;
    if recipe.settings.mips == Some(Mips::Full) {
        warnings.push(format!(
            "sprites are kept apart in only the first {CLEAN_LEVELS_OF_FULL_CHAIN} levels of a full mip chain"
        ));
    }
    warnings.extend(sources.iter().filter(|source| source.has_gaps).map(|source| {
        format!(
            "{}: a sheet has one stretchable part, so the gaps between its markers stretch too",
            source.name
        )
    }));

    let used: u64 = pictures.iter().map(|picture| picture.area()).sum();
    let area = |page: &Page| u64::from(page.desc.width) * u64::from(page.desc.height);
    let percent = 100 * used / pages.iter().map(area).sum::<u64>();
    notes.push(format!(
        "{} of {} sprites are distinct, and cover {percent}% of the pages",
        pictures.len(),
        sources.len()
    ));

    let frames = Vec::from_iter(sources.iter().zip(shown).map(|(source, picture)| Frame {
        name: source.name,
        place: places[picture],
        size: source.picture.size,
        offset: source.offset,
        source_size: source.size,
        borders: source.borders,
    }));
    let sheets = json::write(name, &pages, &frames, &animations);
    let hatlas = hatlas::write(&pages, &frames, &animations);
    Ok(Cooked { pages, sheets, hatlas, warnings, notes })
}

/// Decodes and trims the sprites, in the natural order of their names.
fn read<'a>(sprites: &[Sprite<'a>], settings: &AtlasSettings, rules: &Rules) -> Result<Vec<Source<'a>>> {
    if sprites.is_empty() {
        bail!("the atlas has no sprites");
    }
    let mut sprites = sprites.to_vec();
    sprites.sort_by_cached_key(|sprite| names::natural_key(sprite.name));
    let mut by_id = BTreeMap::new();
    for Sprite { name, .. } in &sprites {
        if let Some(other) = by_id.insert(id_of(name), name) {
            bail!("the sprites {other} and {name} cannot be told apart: rename one");
        }
    }
    let usage = rules.recipe.settings.usage.unwrap_or(Usage::Color);
    let read_one = |&Sprite { name, bytes, pixel_art }: &Sprite<'a>| {
        let image = texture::read_rgba8(bytes, usage)?;
        let (image, borders, has_gaps) =
            match has_nine_patch_name(name).then(|| NinePatch::of(&image)).flatten() {
                Some(patch) => (patch.image, Some(patch.borders), patch.has_gaps),
                None => (image, None, false),
            };
        let size = image.dimensions().into();
        // Alpha that holds data hides nothing, and engines stretch a trimmed nine-slice wrongly.
        let (picture, offset) = match settings.trim.unwrap_or(usage.is_color()) && borders.is_none() {
            true => Picture::trimmed(size, image.into_raw()),
            false => (Picture::new(size, image.into_raw()), [0, 0]),
        };
        if sizes(&picture, settings, rules) == [NO_FIT; 2] {
            return Err(too_large(&picture, rules));
        }
        Ok(Source { name, picture, offset, size, pixel_art, borders, has_gaps })
    };
    let read =
        sprites.par_iter().map(|sprite| read_one(sprite).map_err(|error: Error| error.in_file(sprite.name)));
    // In two steps, so that the error is the first by name and not by luck.
    read.collect::<Vec<_>>().into_iter().collect()
}

/// How a file of the atlas refers to another, which is in the same folder.
fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

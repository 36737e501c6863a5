//! Sprites to pages: decode → trim → drop duplicates → lay out → draw → cook each page as a texture.

mod hatlas;
mod json;
mod layout;
mod names;
mod picture;
mod rules;
mod settings;

use std::collections::BTreeMap;

use hotpot_runtime::id_of;
use hotpot_runtime::texture::Desc;
use image::RgbaImage;
use rayon::prelude::*;

use self::layout::{NO_FIT, PageLayout, Sizes};
use self::picture::{Picture, Spot};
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
}

/// Packs `sprites`, in any order, into an atlas whose files are named after `name`, which may have folders.
pub fn cook(name: &str, sprites: &[Sprite<'_>], settings: &AtlasSettings, recipe: &Recipe) -> Result<Cooked> {
    let rules = Rules::new(settings, recipe)?;
    let sources = read(sprites, settings, &rules)?;

    // The distinct pictures, and which one each sprite shows.
    let (mut pictures, mut known) = (Vec::new(), BTreeMap::new());
    let shown = Vec::from_iter(sources.iter().map(|source| {
        *known.entry(&source.picture).or_insert_with(|| {
            pictures.push(&source.picture);
            pictures.len() - 1
        })
    }));

    let animations = names::animations(sources.iter().map(|source| source.name));
    let groups =
        Vec::from_iter(animations.values().map(|frames| frames.iter().map(|&frame| shown[frame]).collect()));
    let rectangles = Vec::from_iter(pictures.iter().map(|picture| sizes(picture, settings, &rules)));
    let layouts = layout::lay_out(&rectangles, &groups, &rules.grid);

    let (mut pages, mut notes, mut places) = (Vec::new(), Vec::new(), vec![Place::default(); pictures.len()]);
    let mut warnings = Vec::new();
    if recipe.settings.mips == Some(Mips::Full) {
        warnings.push(format!(
            "sprites are kept apart in only the first {CLEAN_LEVELS_OF_FULL_CHAIN} levels of a full mip chain"
        ));
    }
    // One page at a time, which bounds memory: the texture pipeline spreads each over the threads.
    for (page, layout) in layouts.iter().enumerate() {
        let name = format!("{name}-{page}.{}", recipe.extension());
        let image = draw(layout, &pictures, &rules, |picture, position, turned| {
            places[picture] = Place { page, position, turned };
        });
        let cooked = texture::cook_pixels(image, &rules.recipe)?;
        if [cooked.desc.width, cooked.desc.height] != layout.size {
            let ([width, height], format) = (layout.size, cooked.desc.format);
            bail!(
                "a {width}×{height} page of {format} would have to be resized to load: choose another format"
            );
        }
        warnings.extend(cooked.warnings.iter().map(|warning| format!("{}: {warning}", file_name(&name))));
        notes.extend(cooked.notes.iter().map(|note| format!("{}: {note}", file_name(&name))));
        pages.push(Page { name, bytes: cooked.bytes, desc: cooked.desc });
    }

    let area = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
    let used: u64 = pictures.iter().map(|picture| area(picture.size)).sum();
    let percent = 100 * used / layouts.iter().map(|layout| area(layout.size)).sum::<u64>();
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
    let read_one = |&Sprite { name, bytes }: &Sprite<'a>| {
        let image = texture::read_rgba8(bytes, usage)?;
        let size = image.dimensions().into();
        // Alpha that holds data hides nothing.
        let (picture, offset) = match settings.trim.unwrap_or(usage.is_color()) {
            true => Picture::trimmed(size, image.into_raw()),
            false => (Picture::new(size, image.into_raw()), [0, 0]),
        };
        if sizes(&picture, settings, rules) == [NO_FIT; 2] {
            let ([width, height], [max_width, max_height]) = (picture.size, rules.largest_sprite());
            bail!(
                "the sprite is {width}×{height} and a page holds at most {max_width}×{max_height}: \
                 raise max-size, shrink the sprite or leave it out of the atlas"
            );
        }
        Ok(Source { name, picture, offset, size })
    };
    let read =
        sprites.par_iter().map(|sprite| read_one(sprite).map_err(|error: Error| error.in_file(sprite.name)));
    // In two steps, so that the error is the first by name and not by luck.
    read.collect::<Vec<_>>().into_iter().collect()
}

fn sizes(picture: &Picture, settings: &AtlasSettings, rules: &Rules) -> Sizes {
    let [width, height] = picture.size;
    [
        rules.units([width, height]),
        if settings.rotate == Some(true) { rules.units([height, width]) } else { NO_FIT },
    ]
}

/// The texels of a page. `placed` hears of each picture's index, position and whether it is turned.
fn draw(
    layout: &PageLayout,
    pictures: &[&Picture],
    rules: &Rules,
    mut placed: impl FnMut(usize, [u32; 2], bool),
) -> RgbaImage {
    let [width, height] = layout.size;
    let mut image = RgbaImage::new(width, height);
    let texels = image.as_chunks_mut().0;
    // Unused space must not be what costs a page its alpha channel, or a warning that alpha is lost.
    let is_opaque = || layout.placements.iter().all(|placement| pictures[placement.index].is_opaque());
    if rules.may_drop_alpha && is_opaque() {
        texels.fill([0, 0, 0, u8::MAX]);
    }
    // Blocks are counted from the first stored row.
    let first_row = if rules.recipe.settings.flip_y == Some(true) { height % rules.grid.unit[1] } else { 0 };
    for placement in &layout.placements {
        let turned = placement.turned.then(|| pictures[placement.index].turned());
        let picture = turned.as_ref().unwrap_or(pictures[placement.index]);
        let (cell, inset) = rules.cell(picture.size).expect("only sizes that fit are laid out");
        let corner = [placement.position[0], placement.position[1] + first_row];
        let position = [0, 1].map(|axis| corner[axis] + inset[axis]);
        let filled = if rules.extrude { (corner, cell) } else { (position, picture.size) };
        picture.draw(texels, width, &Spot { position, filled });
        placed(placement.index, position, placement.turned);
    }
    image
}

/// How a file of the atlas refers to another, which is in the same folder.
fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

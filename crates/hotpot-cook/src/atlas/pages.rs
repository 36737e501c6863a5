//! Lays pictures out on pages and cooks them, moving those that a format would ruin to pages of a better one.

use hotpot_runtime::PixelFormat;
use image::RgbaImage;

use super::layout::{self, NO_FIT, PageLayout, Sizes};
use super::picture::{Picture, Spot};
use super::rules::Rules;
use super::{AtlasSettings, Page, Place, file_name};
use crate::Result;
use crate::error::bail;
use crate::texture::{self, Container, Format, ImageFile, Recipe, Region, Shape, Usage, least_psnr};

/// Sprites of less area than this do not save enough memory to be worth a page, and a draw call, of their own.
const LEAST_TEXELS_APART: u64 = 512 * 512;
/// Pages are laid out again without the sprites that have moved, once those are more than one part in this many.
const MOST_WASTE: u64 = 8;

/// The distinct pictures of an atlas, on their way to pages.
pub struct Paginator<'a> {
    pub name: &'a str,
    pub settings: &'a AtlasSettings,
    pub pictures: &'a [&'a Picture],
    /// The first sprite that shows each picture, for notes.
    pub sprite_names: &'a [&'a str],
    /// The pictures of each animation, which stay together.
    pub animations: &'a [Vec<usize>],
    pub done: Paged,
}

/// Cooked pages, and where each picture lies on them.
#[derive(Default)]
pub struct Paged {
    pub pages: Vec<Page>,
    pub places: Vec<Place>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

/// One cooked page, with each of its pictures' index, place and PSNR.
struct Attempt {
    cooked: texture::Cooked,
    pictures: Vec<(usize, Place, f64)>,
}

impl Paginator<'_> {
    /// Puts every picture on a page. Those that are `pixel_art` are not compressed.
    pub fn run(mut self, recipe: &Recipe, mut pixel_art: Vec<bool>) -> Result<Paged> {
        self.done.places = vec![Place::default(); self.pictures.len()];
        let all = Vec::from_iter(0..self.pictures.len());
        let is_lossy = recipe.fixed_format().is_none()
            && recipe.container != Container::Png
            && recipe.settings.usage != Some(Usage::PixelArt);
        if !is_lossy || !pixel_art.contains(&true) {
            self.place(all, recipe, recipe)?;
            return Ok(self.done);
        }
        let (exact, others) = self.split(&all, &mut pixel_art);
        if !others.is_empty() {
            self.place(others, recipe, recipe)?;
        }
        let mut recipe = recipe.clone();
        (recipe.settings.usage, recipe.settings.min_psnr) = (Some(Usage::PixelArt), None);
        let recipe = if prefers_png(&recipe) { recipe.in_image_file(ImageFile::Png) } else { recipe };
        self.place(exact, &recipe, &recipe)?;
        Ok(self.done)
    }

    /// Puts some pictures on pages of `recipe`, which is `usual` or has a better format.
    fn place(&mut self, pictures: Vec<usize>, recipe: &Recipe, usual: &Recipe) -> Result<()> {
        let mut attempts = self.attempt(&pictures, recipe, usual.has_floor())?;
        let mut is_ruined = vec![false; self.pictures.len()];
        let worst = self.mark_ruined(&attempts, &mut is_ruined);
        // Pages of one recipe may differ in their channels, and the better format must have them all.
        let formats = attempts.iter().map(|attempt| attempt.cooked.desc.format);
        let widest = formats.max_by_key(|format| (format.has_alpha(), format.info().channels.len()));
        let better = widest.and_then(|format| usual.next_better(format, Shape::D2, !format.has_alpha()));
        let Some(((psnr, picture, format), better)) = worst.zip(better) else {
            self.keep(attempts, recipe);
            return Ok(());
        };
        let (mut moved, kept) = self.split(&pictures, &mut is_ruined);
        if !kept.is_empty() && self.area(&moved) * MOST_WASTE > self.area(&pictures) {
            attempts.clear();
            attempts = self.attempt(&kept, recipe, true)?;
            // A sprite's loss depends a little on its neighbours, through codebooks and spread colour.
            self.mark_ruined(&attempts, &mut is_ruined);
            (moved, _) = self.split(&pictures, &mut is_ruined);
        }
        attempts
            .retain(|page| page.pictures.iter().any(|(picture, ..)| moved.binary_search(picture).is_err()));
        self.keep(attempts, recipe);
        self.done.notes.push(format!(
            "{format} gives {} only {psnr:.1} dB, so {} of {} distinct sprites take {better}",
            self.sprite_names[picture],
            moved.len(),
            self.pictures.len()
        ));
        let mut recipe = usual.clone();
        recipe.settings.format = Some(Format::Fixed(better));
        if !better.is_compressed() && prefers_png(usual) {
            recipe = recipe.in_image_file(ImageFile::Png);
        }
        self.place(moved, &recipe, usual)
    }

    /// Marks the pictures that are under their floor, and gives the worst one's PSNR, index and format.
    fn mark_ruined(&self, attempts: &[Attempt], is_ruined: &mut [bool]) -> Option<(f64, usize, PixelFormat)> {
        let all = attempts.iter().flat_map(|page| {
            page.pictures.iter().map(|&(picture, _, psnr)| (psnr, picture, page.cooked.desc.format))
        });
        let ruined = all.filter(|&(psnr, picture, _)| psnr < least_psnr(self.pictures[picture].size));
        ruined.inspect(|&(_, picture, _)| is_ruined[picture] = true).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The pictures that move, with the rest of their animations, and those that stay.
    fn split(&self, pictures: &[usize], moves: &mut [bool]) -> (Vec<usize>, Vec<usize>) {
        for frames in self.animations {
            if frames.iter().any(|&frame| moves[frame]) {
                frames.iter().for_each(|&frame| moves[frame] = true);
            }
        }
        let (moved, kept): (Vec<_>, Vec<_>) = pictures.iter().partition(|&&picture| moves[picture]);
        if self.area(&kept) < LEAST_TEXELS_APART { (pictures.to_vec(), Vec::new()) } else { (moved, kept) }
    }

    fn area(&self, pictures: &[usize]) -> u64 {
        pictures.iter().map(|&picture| self.pictures[picture].area()).sum()
    }

    /// Cooks pages of `pictures`, which are in ascending order.
    fn attempt(&self, pictures: &[usize], recipe: &Recipe, measures: bool) -> Result<Vec<Attempt>> {
        let rules = Rules::new(self.settings, recipe)?;
        let own = Vec::from_iter(pictures.iter().map(|&picture| self.pictures[picture]));
        let rectangles = Vec::from_iter(own.iter().map(|picture| sizes(picture, self.settings, &rules)));
        if let Some(index) = rectangles.iter().position(|&sizes| sizes == [NO_FIT; 2]) {
            return Err(too_large(own[index], &rules).in_file(self.sprite_names[pictures[index]]));
        }
        let among_own =
            |frames: &Vec<usize>| frames.iter().filter_map(|it| pictures.binary_search(it).ok()).collect();
        let groups =
            Vec::from_iter(self.animations.iter().map(among_own).filter(|it: &Vec<_>| !it.is_empty()));
        // One page at a time, which bounds memory: the texture pipeline spreads each over the threads.
        let cook = |layout: &PageLayout| {
            let (mut placed, mut regions) = (Vec::new(), Vec::new());
            let image = draw(layout, &own, &rules, |index, position, turned| {
                placed.push((pictures[index], Place { page: 0, position, turned }));
                let [width, height] = own[index].size;
                let [width, height] = if turned { [height, width] } else { [width, height] };
                let is_flipped = recipe.settings.flip_y == Some(true);
                let top = if is_flipped { layout.size[1] - position[1] - height } else { position[1] };
                let span = |start: u32, length: u32| start as usize..(start + length) as usize;
                let (columns, rows) = (span(position[0], width), span(top, height));
                regions.extend(measures.then(|| Region {
                    columns,
                    rows,
                    floor: least_psnr(own[index].size),
                }));
            });
            let (cooked, psnrs) = texture::cook_page(image, &rules.recipe, &regions)?;
            if [cooked.desc.width, cooked.desc.height] != layout.size {
                let ([width, height], format) = (layout.size, cooked.desc.format);
                bail!(
                    "a {width}×{height} page of {format} would have to be resized to load: choose another format"
                );
            }
            let psnrs = psnrs.into_iter().chain(std::iter::repeat(f64::INFINITY));
            let pictures =
                placed.into_iter().zip(psnrs).map(|((picture, place), psnr)| (picture, place, psnr));
            Ok(Attempt { cooked, pictures: pictures.collect() })
        };
        layout::lay_out(&rectangles, &groups, &rules.grid).iter().map(cook).collect()
    }

    /// Adds pages. A picture that a later page has too is taken from there.
    fn keep(&mut self, attempts: Vec<Attempt>, recipe: &Recipe) {
        let Paged { pages, places, warnings, notes } = &mut self.done;
        for Attempt { cooked, pictures } in attempts {
            let page = pages.len();
            let name = format!("{}-{page}.{}", self.name, recipe.extension());
            pictures.into_iter().for_each(|(picture, place, _)| places[picture] = Place { page, ..place });
            warnings.extend(cooked.warnings.iter().map(|warning| format!("{}: {warning}", file_name(&name))));
            notes.extend(cooked.notes.iter().map(|note| format!("{}: {note}", file_name(&name))));
            pages.push(Page { name, bytes: cooked.bytes, desc: cooked.desc });
        }
    }
}

/// Whether pages that are not compressed are PNG files.
fn prefers_png(recipe: &Recipe) -> bool {
    recipe.target.prefers_image_files && recipe.may_be_image_file()
}

pub fn sizes(picture: &Picture, settings: &AtlasSettings, rules: &Rules) -> Sizes {
    let [width, height] = picture.size;
    [
        rules.units([width, height]),
        if settings.rotate == Some(true) { rules.units([height, width]) } else { NO_FIT },
    ]
}

pub fn too_large(picture: &Picture, rules: &Rules) -> crate::Error {
    let ([width, height], [max_width, max_height]) = (picture.size, rules.largest_sprite());
    crate::Error::new(format_args!(
        "the sprite is {width}×{height} and a page holds at most {max_width}×{max_height}: \
         raise max-size, shrink the sprite or leave it out of the atlas"
    ))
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

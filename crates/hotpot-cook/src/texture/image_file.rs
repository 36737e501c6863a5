//! Ordinary image files, for engines that decode them: when a texture is one, and when that is its source.

use hotpot_runtime::PixelFormat;
use hotpot_runtime::texture::Texture;
use image::ImageFormat;
use serde::{Deserialize, Serialize};

use super::choose::floor::least_psnr;
use super::choose::format::{self, Needs};
use super::choose::gauge::Region;
use super::choose::with_format;
use super::fit::Sizing;
use super::pipeline::Job;
use super::source::{Header, is_shown_as_stored};
use super::{
    Container, Cooked, Effort, Input, Mips, Recipe, Shape, SizeRule, Swizzle, Usage, open, with_usage_decided,
};
use crate::Result;

/// An image of more texels than this is tried against the floor only if its file is about as large as noise.
const ALWAYS_TRIED: u64 = 256 * 256;
/// Photographs take up to 16 bits a texel in a PNG file, and colour noise takes 24.
const NOISE_BITS: u64 = 20;
/// UASTC has much the same modes as BC7, so an image that the quickest BC7 search puts this many dB
/// over the floor needs no slower trial.
const QUICK_TRIAL_MARGIN: f64 = 5.0;

/// A kind of image file that engines decode themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ImageFile {
    /// PNG, which hotpot also writes.
    Png,
    /// JPEG, which is only ever the source itself.
    Jpeg,
    /// WebP, likewise.
    Webp,
}

impl ImageFile {
    /// The usual extension, with no dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
            Self::Webp => "webp",
        }
    }

    fn of(bytes: &[u8]) -> Option<Self> {
        match image::guess_format(bytes).ok()? {
            ImageFormat::Png => Some(Self::Png),
            ImageFormat::Jpeg => Some(Self::Jpeg),
            ImageFormat::WebP => Some(Self::Webp),
            _ => None,
        }
    }
}

impl Recipe {
    /// Whether [`choose_image_file`] could give anything, so that the output's name depends on the source.
    pub fn may_be_image_file(&self) -> bool {
        let Self { settings, target, .. } = self;
        if self.container == Container::Png {
            return settings.container.is_none()
                && self.fixed_format().is_none()
                && target.image_files.iter().any(|&file| file != ImageFile::Png);
        }
        let is_left_to_hotpot = settings.container.is_none()
            && self.fixed_format().is_none()
            && settings.mips.is_none_or(|mips| mips == Mips::Count(1));
        // Where no uncompressed format loads, there is no other way out.
        let has_plain =
            || target.plain.iter().filter_map(|it| it.fixed()).any(|it| target.loads(self.container, it));
        target.image_files.contains(&ImageFile::Png)
            && (target.prefers_image_files || !target.takes_plain([1, 1]))
            && settings.shape.is_none_or(|shape| shape == Shape::D2)
            && (is_left_to_hotpot || !has_plain())
    }

    /// This recipe with an image file as its output.
    pub fn in_image_file(mut self, file: ImageFile) -> Self {
        (self.settings.mips, self.settings.zstd, self.settings.format) = (None, None, None);
        Self {
            container: Container::Png,
            ships_source: Some(file).filter(|&it| it != ImageFile::Png),
            ..self
        }
    }
}

/// The image file that a source should become, or `None` if the recipe's own container serves.
///
/// An image file takes the place of an uncompressed texture on platforms that prefer one. It is the source
/// itself if the engine decodes that, and cooking would change nothing.
pub fn choose_image_file(bytes: &[u8], recipe: &Recipe) -> Result<Option<ImageFile>> {
    if recipe.container != Container::Png && !needs_image_file(bytes, recipe)? {
        return Ok(None);
    }
    let own =
        ImageFile::of(bytes).filter(|own| *own != ImageFile::Png && recipe.target.image_files.contains(own));
    if let Some(own) = own {
        let recipe = recipe.clone().in_image_file(ImageFile::Png);
        let sources = open(&[Input { name: "", bytes }], &recipe, false)?;
        let recipe = with_usage_decided(&sources, &recipe).0;
        if is_unchanged(&Job::new(&sources, &recipe)?, &recipe, bytes)? {
            return Ok(Some(own));
        }
    }
    Ok(Some(ImageFile::Png))
}

fn needs_image_file(bytes: &[u8], recipe: &Recipe) -> Result<bool> {
    if recipe.target.reads_heights && recipe.likely_usage() == Usage::Height && !Texture::recognizes(bytes) {
        return Ok(true);
    }
    // Most images are settled by their header.
    if let Some(size) = plain_size(bytes, recipe) {
        if !recipe.target.prefers_image_files && recipe.target.takes_plain(size) {
            return Ok(false);
        }
        let usage = recipe.settings.usage.unwrap_or(Usage::Color);
        let sizing = Sizing { recipe, usage, shape: Shape::D2, source: size, images: 1 };
        let needs = Needs { opaque: false, grey: false, is_float: false, is_8_bit: true };
        let format = recipe.fixed_format().map_or_else(|| format::automatic(&sizing, needs), Ok)?;
        let texels = u64::from(size[0]) * u64::from(size[1]);
        let may_be_ruined = recipe.settings.min_psnr.is_some()
            || (recipe.has_floor()
                && (texels <= ALWAYS_TRIED || bytes.len() as u64 * 8 >= texels * NOISE_BITS));
        if recipe.target.prefers_image_files && (is_exact(&sizing, format) || !may_be_ruined) {
            return Ok(is_exact(&sizing, format));
        }
    }
    let sources = open(&[Input { name: "", bytes }], recipe, false)?;
    let recipe = &*with_usage_decided(&sources, recipe).0;
    let mut job = Job::new(&sources, recipe)?;
    let (plan, sizing) = (job.plan(recipe)?, job.sizing(recipe));
    if sizing.shape != Shape::D2 || hotpot_codec::takes_floats(plan.desc.format) {
        return Ok(false);
    }
    if !recipe.target.prefers_image_files {
        return Ok(!plan.desc.format.is_compressed() && !recipe.target.takes_plain(sizing.limited()));
    }
    if is_exact(&sizing, plan.desc.format) {
        return Ok(true);
    }
    let better = |&format: &PixelFormat| recipe.next_better(format, Shape::D2, plan.opaque);
    let formats = std::iter::successors(Some(plan.desc.format), better);
    let best = formats.take_while(|format| format.is_compressed()).last().unwrap_or(plan.desc.format);
    let mut trial = with_format(recipe, best);
    if recipe.settings.min_psnr.is_some() && recipe.fixed_format().is_none() {
        return super::choose::min_psnr::is_reached(&mut job, &trial).map(|is_reached| !is_reached);
    }
    if !recipe.has_floor() {
        return Ok(false);
    }
    (trial.settings.mips, trial.settings.zstd) = (Some(Mips::Count(1)), None);
    let mut quick = with_format(&trial, PixelFormat::Bc7);
    quick.settings.effort = Some(Effort::Fast);
    for (trial, margin) in [(&quick, QUICK_TRIAL_MARGIN), (&trial, 0.0)] {
        let size = plan.desc.true_size;
        if job.cook_above(trial, &Region::whole(size, least_psnr(size) + margin))?.is_ok() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The size of a single image whose format will not depend on its bit depth.
fn plain_size(bytes: &[u8], recipe: &Recipe) -> Option<[u32; 2]> {
    let header = Header::read(bytes, recipe.settings.metadata == Some(false)).ok()?;
    let is_plain = !header.is_float && recipe.likely_usage() != Usage::Height && !Texture::recognizes(bytes);
    Some(header.size).filter(|size| is_plain && !size.contains(&0))
}

/// Whether the image should not be compressed, given the best `format` that its container holds for it.
fn is_exact(sizing: &Sizing<'_>, format: PixelFormat) -> bool {
    let recipe = sizing.recipe;
    !hotpot_codec::takes_floats(format)
        && recipe.fixed_format().is_none()
        && (!format.is_compressed() || recipe.nearest || !sizing.suits(format))
}

/// Whether an engine that decodes `bytes`, the job's one source, shows what the recipe would make of it.
fn is_unchanged(job: &Job<'_>, recipe: &Recipe, bytes: &[u8]) -> Result<bool> {
    let (plan, settings) = (job.plan(recipe)?, &recipe.settings);
    let drops_alpha = settings.swizzle == Some(Swizzle([0, 1, 2, Swizzle::ONE]));
    let keeps_texels = [plan.desc.width, plan.desc.height] == job.sizing(recipe).source
        && settings.channels.is_none()
        // A material that ignores alpha shows the same either way.
        && (settings.swizzle.is_none() || (drops_alpha && recipe.size_rule == SizeRule::Free))
        && !plan.desc.bottom_up
        && !plan.premultiplies
        && plan.desc.premultiplied == (settings.source_premultiplied == Some(true))
        && plan.bump.is_none()
        && !plan.flips_green;
    let is_metadata_settled = settings.metadata == Some(false) || recipe.target.applies_metadata;
    Ok(keeps_texels && (is_metadata_settled || is_shown_as_stored(bytes, plan.usage.is_color())))
}

/// Cooks the job's one source to an image file, which is the source itself where that is as good and smaller.
pub(super) fn cook(job: &mut Job<'_>, recipe: &Recipe, bytes: &[u8]) -> Result<Cooked> {
    let as_it_is = |mut cooked: Cooked, why: &str| {
        cooked.notes.push(format!("the source file is shipped as it is: {why}"));
        Cooked { bytes: bytes.into(), ..cooked }
    };
    if let Some(file) = recipe.ships_source {
        if ImageFile::of(bytes) != Some(file) {
            crate::error::bail!("it changed during the build: build again");
        }
        return Ok(as_it_is(job.describe(job.plan(recipe)?, Vec::new()), "the engine decodes it"));
    }
    let cooked = job.cook(recipe)?;
    let plan = job.plan(recipe)?;
    // A height map may have 16 bits, and raylib tells a font's page by its colour type.
    let is_read_by_texel = plan.usage == Usage::Height || recipe.size_rule == SizeRule::Fixed;
    let is_smaller = cooked.bytes.len() <= bytes.len();
    if (is_smaller && !is_read_by_texel) || recipe.fixed_format().is_some() {
        return Ok(cooked);
    }
    // Without the colour that hotpot spreads under transparent texels, the source looks as it always did.
    // That is given up only for a size that matters, or a palette that it would spoil.
    let is_indexed = bytes.get(25) == Some(&3);
    let is_download = !recipe.target.image_files.is_empty();
    let needs_spreading = plan.spreads && !is_indexed && !is_download;
    if ImageFile::of(bytes) == Some(ImageFile::Png) && !needs_spreading && is_unchanged(job, recipe, bytes)? {
        return Ok(as_it_is(Cooked { warnings: Vec::new(), ..cooked }, "cooking would gain nothing"));
    }
    if is_smaller || !is_download || recipe.settings.effort.is_some() {
        return Ok(cooked);
    }
    let mut hardest = recipe.clone();
    hardest.settings.effort = Some(Effort::Best);
    job.cook(&hardest)
}

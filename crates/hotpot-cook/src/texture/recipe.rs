//! Settings checked against a platform, before any image is read.

use hotpot_runtime::PixelFormat;
use serde::{Deserialize, Serialize};

use super::usage::Guess;
use super::{Container, Format, ImageFile, Mips, Shape, Target, TextureSettings, Usage};
use crate::Result;
use crate::error::bail;

/// How much depends on an image's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SizeRule {
    /// A game may measure it in texels, so it keeps its size unless a setting or the platform says otherwise.
    #[default]
    Keep,
    /// Only models use it, and their UVs stay right when it is resampled to whole blocks.
    Free,
    /// A data file names places in it, so it is at most padded.
    Fixed,
}

/// Everything but the source bytes that decides a cooked texture: the other half of its cache key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// What the user asked for.
    pub settings: TextureSettings,
    /// What the platform loads.
    pub target: Target,
    /// The kind of file that comes out.
    pub container: Container,
    /// What the source's name suggests, if `usage` is unset and the texels have to decide.
    pub guess: Option<Guess>,
    /// What depends on the image's size.
    pub size_rule: SizeRule,
    /// Whether it is sampled with no filtering, so that `format = auto` keeps every texel as it is.
    pub nearest: bool,
    /// Whether `format = auto` takes a better format for an image that the usual one would ruin.
    pub quality_floor: bool,
    /// The kind of file that the source is, if that is the output: see [`choose_image_file`](super::choose_image_file).
    pub ships_source: Option<ImageFile>,
    /// Cook only this part, for [`join_parts`](super::join_parts).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<super::Part>,
}

impl Recipe {
    /// Chooses the container, and refuses settings that contradict each other or the platform.
    ///
    /// Jobs never look at file names, so use [`Recipe::named`] for a source that has one.
    pub fn new(settings: TextureSettings, target: Target) -> Result<Self> {
        let container = choose_container(&settings, &target)?;
        if settings.alpha_cutoff.is_some_and(|cutoff| !(0.0..=1.0).contains(&cutoff)) {
            bail!("alpha-cutoff must be from 0 to 1");
        }
        if settings.rdo.is_some_and(|loss| !(0.0..=20.0).contains(&loss)) {
            bail!("rdo must be from 0 to 20 dB");
        }
        if settings.min_psnr.is_some_and(|floor| !(0.0..=200.0).contains(&floor)) {
            bail!("min-psnr must be from 0 to 200 dB");
        }
        if settings.zstd.is_some_and(|level| level.0 > 0) && container != Container::Ktx2 {
            bail!("only ktx2 files can be compressed with zstd: set container to ktx2, or remove zstd");
        }
        if container == Container::Png
            && matches!(settings.mips, Some(Mips::Full | Mips::Given | Mips::Count(2..)))
        {
            bail!("a png file has no mips: set mips to none, or choose another container");
        }
        if settings.srgb == Some(true) && !target.srgb {
            bail!("{} has no sRGB formats: remove the srgb setting", target.name);
        }
        let recipe = Self {
            settings,
            target,
            container,
            guess: None,
            size_rule: SizeRule::Keep,
            nearest: false,
            quality_floor: true,
            ships_source: None,
            part: None,
        };
        recipe.check_shape(recipe.settings.shape.unwrap_or(Shape::D2))?;
        Ok(recipe)
    }

    /// The same, with what the source's name says filled in where the settings are silent.
    pub fn named(mut settings: TextureSettings, target: Target, guess: Option<Guess>) -> Result<Self> {
        if guess.is_some_and(|guess| guess.green_down) {
            settings.source_normal_y.get_or_insert(super::NormalY::Down);
        }
        let guess = guess.filter(|_| settings.usage.is_none() && settings.channels.is_none());
        settings.usage =
            settings.usage.or(guess.filter(|guess| guess.check.is_none()).map(|guess| guess.usage));
        Ok(Self { guess: guess.filter(|guess| guess.check.is_some()), ..Self::new(settings, target)? })
    }

    /// The extension of the cooked file, with no dot.
    pub fn extension(&self) -> &'static str {
        self.ships_source.map_or(self.container.extension(), ImageFile::extension)
    }

    /// The format that was asked for, unless it is `auto`.
    pub fn fixed_format(&self) -> Option<PixelFormat> {
        self.settings.format?.fixed()
    }

    pub(super) fn check_shape(&self, shape: Shape) -> Result<()> {
        let (target, container) = (&self.target, self.container);
        if !target.shapes.contains(&shape) {
            bail!(
                "{} cannot load a texture of shape {shape}; it loads {}",
                target.name,
                list(&target.shapes)
            );
        }
        if !container.holds(shape) {
            let others = target.containers().into_iter().filter(|other| other.holds(shape));
            bail!("a {container} file cannot hold shape {shape}: use {}", list(others));
        }
        let is_cube = matches!(shape, Shape::Cube | Shape::CubeArray);
        if is_cube && container == Container::Ktx2 && self.settings.flip_y == Some(true) {
            bail!("a ktx2 file cannot hold a flipped cube: set flip-y to false, or choose another container");
        }
        Ok(())
    }
}

/// The platform's best container among those that suit the settings.
fn choose_container(settings: &TextureSettings, target: &Target) -> Result<Container> {
    let mut containers = target.containers();
    let loadable = |containers: &[Container], format| {
        containers.iter().copied().filter(|&container| target.loads(container, format)).collect::<Vec<_>>()
    };
    if let Some(container) = settings.container
        && !containers.contains(&container)
    {
        bail!("{} cannot load {container} files: set container to {}", target.name, list(containers));
    }
    let usage = settings.usage.unwrap_or(Usage::Color);
    let fixed = settings.format.and_then(|format| format.fixed());
    if let Some(format) = fixed {
        let suitable = loadable(&containers, format);
        if suitable.is_empty() {
            let formats = Format::choices().filter(|&other| !loadable(&containers, other).is_empty());
            bail!("{} cannot load {format}: set format to auto, {}", target.name, list(formats));
        }
        match settings.container {
            Some(container) if container.stored(format).is_none() => {
                bail!("a {container} file cannot hold {format}: use {}, or another format", list(suitable))
            }
            Some(container) if !suitable.contains(&container) => {
                bail!("{} cannot load {format} from a {container} file: use {}", target.name, list(suitable))
            }
            _ => containers = suitable,
        }
    }
    if let Some(container) = settings.container {
        return Ok(container);
    }
    let wants_zstd = settings.zstd.is_some_and(|level| level.0 > 0);
    let format = fixed.or_else(|| target.candidates(usage).next());
    let is_plain =
        format.is_some_and(|format| !format.is_compressed() && target.loads(Container::Png, format));
    // A PNG file holds one 2D level, and compresses it better than Zstandard does.
    if target.prefers_image_files
        && is_plain
        && fixed.is_none()
        && settings.shape.is_none_or(|shape| shape == Shape::D2)
        && settings.mips.is_none_or(|mips| mips == Mips::Count(1))
        && !wants_zstd
    {
        return Ok(Container::Png);
    }
    let suits = |&container: &Container| {
        format.is_none_or(|format| target.loads(container, format))
            && container.holds(settings.shape.unwrap_or(Shape::D2))
            && (!wants_zstd || container == Container::Ktx2)
    };
    Ok(containers.iter().copied().find(suits).unwrap_or(containers[0]))
}

/// `a, b or c`.
pub(super) fn list(items: impl IntoIterator<Item: ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

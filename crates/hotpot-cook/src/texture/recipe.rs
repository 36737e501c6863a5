//! Settings checked against a platform, before any image is read.

use hotpot_runtime::PixelFormat;
use serde::{Deserialize, Serialize};

use super::{Container, Format, Mips, Shape, Target, TextureSettings, Usage};
use crate::Result;
use crate::error::bail;

/// Everything but the source bytes that decides a cooked texture: the other half of its cache key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// What the user asked for.
    pub settings: TextureSettings,
    /// What the platform loads.
    pub target: Target,
    /// The kind of file that comes out.
    pub container: Container,
    /// Cook only this part, for [`join_parts`](super::join_parts).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<super::Part>,
}

impl Recipe {
    /// Chooses the container, and refuses settings that contradict each other or the platform.
    ///
    /// Jobs never look at file names, so set `usage` from [`Usage::from_name`] first if it is unset.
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
        let recipe = Self { settings, target, container, part: None };
        recipe.check_shape(recipe.settings.shape.unwrap_or(Shape::D2))?;
        Ok(recipe)
    }

    /// The extension of the cooked file, with no dot.
    pub fn extension(&self) -> &'static str {
        self.container.extension()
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

//! Decides a texture's size and number of levels, within what its platform loads.

use hotpot_runtime::PixelFormat;

use super::arrange::Arrangement;
use super::resample::gcd;
use super::source::check_size;
use super::{Chain, Container, MAX_SIDE, Mips, PowerOfTwo, Recipe, Resize, Shape, Usage, Wrap};
use crate::Result;
use crate::error::bail;

pub(super) struct Fitted {
    /// Width, height and depth.
    pub size: [u32; 3],
    /// The part that is picture and not padding.
    pub true_size: [u32; 2],
    pub levels: u32,
}

/// The sizes that a platform takes in one format.
struct Rules {
    /// Each side is a multiple of this, unless it is a power of two.
    multiple: [u32; 2],
    power_of_two: bool,
    square: bool,
    limit: u32,
}

impl Recipe {
    /// Whether sides must be powers of two.
    pub(crate) fn needs_power_of_two(&self, format: PixelFormat, mips: Mips) -> bool {
        match self.target.power_of_two {
            _ if format.is_pvrtc() => true,
            PowerOfTwo::Never => false,
            PowerOfTwo::Compressed => format.is_compressed(),
            PowerOfTwo::WithMips => {
                mips != Mips::Count(1) || self.settings.wrap.is_some_and(|wrap| wrap != Wrap::default())
            }
            PowerOfTwo::Always => true,
        }
    }
}

impl Rules {
    fn new(recipe: &Recipe, shape: Shape, format: PixelFormat, usage: Usage) -> Self {
        let (settings, target, info) = (&recipe.settings, &recipe.target, format.info());
        let power_of_two = recipe.needs_power_of_two(format, mips(recipe, usage));
        let square =
            matches!(shape, Shape::Cube | Shape::CubeArray) || (format.is_pvrtc() && target.square_pvrtc);
        let mut multiple = if target.whole_blocks { [info.block_width, info.block_height] } else { [1, 1] };
        if square {
            multiple =
                [multiple[0] * multiple[1] / gcd(multiple[0] as usize, multiple[1] as usize) as u32; 2];
        }
        let limit =
            if shape == Shape::D3 { target.max_size.min(target.max_size_3d) } else { target.max_size };
        Self {
            multiple,
            power_of_two,
            square,
            limit: settings.max_size.map_or(limit, |size| limit.min(size.get())),
        }
    }

    /// The longest side allowed on an axis. One block is allowed whatever the limit.
    fn longest(&self, axis: usize) -> u32 {
        let longest = if self.power_of_two {
            1 << self.limit.ilog2()
        } else {
            self.limit - self.limit % self.multiple[axis]
        };
        longest.max(self.multiple[axis])
    }

    /// The allowed size that is nearest, or for padding the least that is no smaller.
    fn apply(&self, mut size: [u32; 2], pads: bool) -> [u32; 2] {
        if self.square {
            size = [size[0].max(size[1]); 2];
        }
        [0, 1].map(|axis| {
            let side = size[axis].next_multiple_of(self.multiple[axis]);
            let side = match (self.power_of_two, pads) {
                (false, _) => side,
                (true, true) => side.next_power_of_two(),
                (true, false) => nearest_power_of_two(side),
            };
            side.min(self.longest(axis))
        })
    }

    fn reason(&self) -> String {
        match (self.power_of_two, self.square) {
            (true, true) => "a square whose side is a power of two".into(),
            (true, false) => "sides that are powers of two".into(),
            (false, _) => format!("whole blocks of {}×{}", self.multiple[0], self.multiple[1]),
        }
    }
}

fn nearest_power_of_two(side: u32) -> u32 {
    let lower = 1 << side.ilog2();
    if u64::from(side).pow(2) >= 2 * u64::from(lower).pow(2) { lower * 2 } else { lower }
}

fn mips(recipe: &Recipe, usage: Usage) -> Mips {
    let has_none = usage.is_exact() || recipe.container == Container::Png;
    recipe.settings.mips.unwrap_or(if has_none { Mips::Count(1) } else { Mips::Full })
}

/// The size that the settings ask for, before any limit.
fn requested(recipe: &Recipe, sources: &Arrangement<'_>) -> [u32; 2] {
    let size = sources.size.map(|side| side as u32);
    match recipe.settings.resize {
        None => size,
        Some(Resize::To(width, height)) => [width, height],
        Some(Resize::Percent(percent)) => {
            size.map(|side| ((side as f32 * percent / 100.0).round() as u32).max(1))
        }
        Some(Resize::PowerOfTwo) => size.map(nearest_power_of_two),
    }
}

/// Shrunk in proportion until no side is over `limit`.
fn within(size: [u32; 2], limit: u32) -> [u32; 2] {
    let longest = u64::from(size[0].max(size[1]).max(limit));
    size.map(|side| ((u64::from(side) * u64::from(limit) + longest / 2) / longest).max(1) as u32)
}

/// Whether `format = auto` should take this format: not if an exact image would need padding for its
/// blocks, nor if one block is over the size limit.
pub(super) fn suits(recipe: &Recipe, sources: &Arrangement<'_>, format: PixelFormat, usage: Usage) -> bool {
    let rules = Rules::new(recipe, sources.shape, format, usage);
    let size = within(requested(recipe, sources), rules.limit);
    let must_keep_size = usage.is_exact() || matches!(recipe.settings.resize, Some(Resize::To(..)));
    let fitted = rules.apply(size, true);
    !format.is_compressed()
        || if must_keep_size { fitted == size } else { fitted.iter().all(|&side| side <= rules.limit) }
}

pub(super) fn fit(
    recipe: &Recipe,
    sources: &Arrangement<'_>,
    format: PixelFormat,
    usage: Usage,
    notes: &mut Vec<String>,
) -> Result<Fitted> {
    let (target, shape) = (&recipe.target, sources.shape);
    let who =
        if target.name.is_empty() { format.to_string() } else { format!("{format} on {}", target.name) };
    let rules = Rules::new(recipe, shape, format, usage);
    let pads = usage.is_exact() && matches!(shape, Shape::D2 | Shape::Array);
    let asked = requested(recipe, sources);
    let is_explicit = matches!(recipe.settings.resize, Some(Resize::To(..)));
    if asked[0] != asked[1] && matches!(shape, Shape::Cube | Shape::CubeArray) {
        bail!("cube faces are square, and resize asks for {}×{}", asked[0], asked[1]);
    }
    if asked[0].max(asked[1]) > if is_explicit { target.max_size } else { MAX_SIDE } {
        bail!("resize asks for {}×{}, and the limit is {} a side", asked[0], asked[1], target.max_size);
    }

    let limited = within(
        asked,
        if pads { rules.longest(0).min(rules.longest(1)).min(rules.limit) } else { rules.limit },
    );
    if limited != asked {
        notes.push(format!(
            "shrunk from {}×{} to {}×{}: no side may be over {}",
            asked[0], asked[1], limited[0], limited[1], rules.limit
        ));
    }
    let mut size = rules.apply(limited, pads);
    if size != limited {
        let ([width, height], reason) = (size, rules.reason());
        if target.name.is_empty() || (is_explicit && !pads) {
            bail!(
                "{who} needs {reason}, and the image is {}×{}: set resize to {width}x{height}, or use another format",
                limited[0],
                limited[1]
            );
        }
        let verb = if pads { "padded" } else { "resampled" };
        notes.push(format!(
            "{verb} from {}×{} to {width}×{height}: {who} needs {reason}",
            limited[0], limited[1]
        ));
    }
    if !format.is_compressed() && shape == Shape::D2 && size[1] < target.min_height {
        size[1] = target.min_height;
        notes.push(format!("grown to {} rows: {who} needs them", size[1]));
    }

    let depth = if shape == Shape::D3 { (sources.images as u32).min(rules.limit) } else { 1 };
    let images = if shape == Shape::D3 { depth } else { sources.images as u32 };
    check_size(size[0], size[1], images.into())?;
    if shape != Shape::D3 && images > target.max_layers {
        bail!("the texture has {images} layers, and the limit is {}: split it", target.max_layers);
    }
    let true_size = if pads { limited } else { size };
    let size = [size[0], size[1], depth];
    Ok(Fitted { size, true_size, levels: levels(recipe, format, usage, size, notes)? })
}

fn levels(
    recipe: &Recipe,
    format: PixelFormat,
    usage: Usage,
    size: [u32; 3],
    notes: &mut Vec<String>,
) -> Result<u32> {
    let name = &recipe.target.name;
    let full = size[0].max(size[1]).max(size[2]).ilog2() + 1;
    let (across, down) = format.blocks(size[0], size[1]);
    let quartering = across.trailing_zeros().min(down.trailing_zeros()) + 1;
    match (mips(recipe, usage), recipe.target.chain) {
        (Mips::Count(count @ 2..), Chain::WholeOrOne) if count < full => {
            bail!(
                "{name} loads one level or the whole chain of {full}, not {count}: set mips to none or full"
            )
        }
        (Mips::Count(count), Chain::Quartering) if count.min(full) > quartering => {
            bail!(
                "{name} loads at most {quartering} levels at this size and format: set mips to {quartering} or full"
            )
        }
        (Mips::Count(count), _) => Ok(count.min(full)),
        (_, Chain::Quartering) if quartering < full => {
            notes.push(format!(
                "mips = {quartering}: {name} loads only levels that are exactly a quarter of the one before"
            ));
            Ok(quartering)
        }
        _ => Ok(full),
    }
}

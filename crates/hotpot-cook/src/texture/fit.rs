//! Decides a texture's size and number of levels, within what its platform loads.

use hotpot_runtime::PixelFormat;

use super::choose::floor::SMALL_SIDE;
use super::resample::gcd;
use super::source::check_size;
use super::{Chain, Container, MAX_SIDE, Mips, PowerOfTwo, Recipe, Resize, Shape, SizeRule, Usage, Wrap};
use crate::Result;
use crate::error::bail;

/// A square block-compressed texture is no larger than the image uncompressed, up to this aspect ratio.
const MOST_STRETCH_TO_SQUARE: u32 = 8;

pub(super) struct Fitted {
    /// Width, height and depth.
    pub size: [u32; 3],
    /// The part that is picture and not padding.
    pub true_size: [u32; 2],
    pub levels: u32,
    /// Whether the platform alone changed the size of an image that should have kept it.
    pub is_forced: bool,
}

/// An image to be fitted to a platform.
#[derive(Clone, Copy)]
pub(super) struct Sizing<'a> {
    pub recipe: &'a Recipe,
    pub usage: Usage,
    pub shape: Shape,
    /// The size of each face, layer or slice in the source.
    pub source: [u32; 2],
    /// How many of those there are.
    pub images: u32,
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
            PowerOfTwo::WithMips => {
                mips != Mips::Count(1) || self.settings.wrap.is_some_and(|wrap| wrap != Wrap::default())
            }
            PowerOfTwo::Always => true,
        }
    }
}

impl Rules {
    /// The longest side allowed on an axis. One block is allowed whatever the limit.
    fn longest(&self, axis: usize) -> u32 {
        let longest = if self.power_of_two {
            1 << self.limit.ilog2()
        } else {
            self.limit - self.limit % self.multiple[axis]
        };
        longest.max(self.multiple[axis])
    }

    /// The allowed size that is nearest or, if it `grows`, the least that is no smaller.
    fn apply(&self, mut size: [u32; 2], grows: bool) -> [u32; 2] {
        if self.square {
            size = [size[0].max(size[1]); 2];
        }
        [0, 1].map(|axis| {
            let side = size[axis].next_multiple_of(self.multiple[axis]);
            let side = match (self.power_of_two, grows) {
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

/// Shrunk in proportion until no side is over `limit`.
fn within(size: [u32; 2], limit: u32) -> [u32; 2] {
    let longest = u64::from(size[0].max(size[1]).max(limit));
    size.map(|side| ((u64::from(side) * u64::from(limit) + longest / 2) / longest).max(1) as u32)
}

impl Sizing<'_> {
    fn is_cube(&self) -> bool {
        matches!(self.shape, Shape::Cube | Shape::CubeArray)
    }

    fn platform_limit(&self) -> u32 {
        let target = &self.recipe.target;
        if self.shape == Shape::D3 { target.max_size.min(target.max_size_3d) } else { target.max_size }
    }

    fn limit(&self) -> u32 {
        self.platform_limit().min(self.recipe.settings.max_size.map_or(u32::MAX, u32::from))
    }

    /// The size that the settings ask for, before any limit.
    fn requested(&self) -> [u32; 2] {
        match self.recipe.settings.resize {
            None | Some(Resize::Blocks) => self.source,
            Some(Resize::To(width, height)) => [width, height],
            Some(Resize::Percent(percent)) => {
                self.source.map(|side| ((side as f32 * percent / 100.0).round() as u32).max(1))
            }
            Some(Resize::PowerOfTwo) => self.source.map(nearest_power_of_two),
        }
    }

    /// Whether a size that does not load is padded, so that every texel keeps its place.
    fn pads(&self) -> bool {
        (self.usage.is_exact() || self.recipe.size_rule == SizeRule::Fixed)
            && matches!(self.shape, Shape::D2 | Shape::Array)
    }

    /// Whether hotpot may resample the image of its own accord, to give it a block format or mips.
    fn may_resample(&self) -> bool {
        let Recipe { settings, size_rule, nearest, .. } = self.recipe;
        if self.usage.is_exact() || *nearest || *size_rule == SizeRule::Fixed {
            return false;
        }
        let longest = self.source[0].max(self.source[1]);
        match settings.resize {
            Some(Resize::To(..)) => false,
            Some(_) => true,
            // A small image may be a palette, which resampling ruins, and it costs little uncompressed.
            None if *size_rule == SizeRule::Free && longest > SMALL_SIDE => true,
            None => self.is_cube() || longest > self.limit(),
        }
    }

    fn mips(&self) -> Mips {
        let recipe = self.recipe;
        let would_lose_size = recipe.target.power_of_two == PowerOfTwo::WithMips
            && !recipe.needs_power_of_two(PixelFormat::Rgba8, Mips::Count(1))
            && !self.source.iter().all(|side| side.is_power_of_two())
            && recipe.size_rule != SizeRule::Free
            && !self.may_resample();
        let is_panorama = self.usage == Usage::Hdr && self.shape == Shape::D2 && recipe.target.flat_hdr;
        let has_none =
            self.usage.is_exact() || recipe.container == Container::Png || would_lose_size || is_panorama;
        recipe.settings.mips.unwrap_or(if has_none { Mips::Count(1) } else { Mips::Full })
    }

    fn rules(&self, format: PixelFormat) -> Rules {
        let (recipe, target, info) = (self.recipe, &self.recipe.target, format.info());
        let square = self.is_cube() || (format.is_pvrtc() && target.square_pvrtc);
        // With no platform, nothing else would give `resize = "blocks"` a meaning.
        let whole_blocks =
            target.whole_blocks || (target.name.is_empty() && recipe.settings.resize == Some(Resize::Blocks));
        let mut multiple = if whole_blocks { [info.block_width, info.block_height] } else { [1, 1] };
        if square {
            multiple =
                [multiple[0] * multiple[1] / gcd(multiple[0] as usize, multiple[1] as usize) as u32; 2];
        }
        let power_of_two = recipe.needs_power_of_two(format, self.mips());
        Rules { multiple, power_of_two, square, limit: self.limit() }
    }

    /// Whether `format = auto` should take this format: not if its blocks would change the size of an
    /// image that must keep it, nor if one block is over the size limit.
    pub fn suits(&self, format: PixelFormat) -> bool {
        let rules = self.rules(format);
        let size = self.limited();
        let fitted = rules.apply(size, true);
        !format.is_compressed()
            || if self.may_resample() {
                fitted.iter().all(|&side| side <= rules.limit)
            } else {
                fitted == size
            }
    }

    /// The size that the settings ask for, within the limits.
    pub fn limited(&self) -> [u32; 2] {
        within(self.requested(), self.limit())
    }

    pub fn fit(&self, format: PixelFormat, notes: &mut Vec<String>) -> Result<Fitted> {
        let (recipe, target, shape) = (self.recipe, &self.recipe.target, self.shape);
        let who =
            if target.name.is_empty() { format.to_string() } else { format!("{format} on {}", target.name) };
        let (rules, pads, asked) = (self.rules(format), self.pads(), self.requested());
        let is_explicit = matches!(recipe.settings.resize, Some(Resize::To(..)));
        let longest = asked[0].max(asked[1]);
        if asked[0] != asked[1] && self.is_cube() {
            bail!("cube faces are square, and resize asks for {}×{}", asked[0], asked[1]);
        }
        if longest > if is_explicit { target.max_size } else { MAX_SIDE } {
            bail!("resize asks for {}×{}, and the limit is {} a side", asked[0], asked[1], target.max_size);
        }
        let is_over_platform_limit = longest > rules.limit && rules.limit == self.platform_limit();
        if is_over_platform_limit && recipe.size_rule == SizeRule::Fixed {
            bail!(
                "the image is {}×{} and {} loads at most {} a side, but a data file names places in it, \
                 so it cannot shrink: export it in smaller pages",
                asked[0],
                asked[1],
                target.name,
                rules.limit
            );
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
        let mut size = rules.apply(limited, pads || recipe.nearest);
        if size != limited {
            let ([width, height], reason) = (size, rules.reason());
            let may_guess = !target.name.is_empty() || recipe.settings.resize == Some(Resize::Blocks);
            if !may_guess || (is_explicit && !pads) {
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
        if let Some(side) = self.square_for_mips(format, limited) {
            size = [side; 2];
            notes.push(format!("resampled to {side}×{side}: {} loads mips of no other shape", target.name));
        }
        let is_plain_texture = !format.is_compressed() && recipe.container != Container::Png;
        if is_plain_texture && shape == Shape::D2 && size[1] < target.min_height {
            size[1] = target.min_height;
            notes.push(format!("grown to {} rows: {who} needs them", size[1]));
        }

        let depth = if shape == Shape::D3 { self.images.min(rules.limit) } else { 1 };
        let images = if shape == Shape::D3 { depth } else { self.images };
        check_size(size[0], size[1], images.into())?;
        if shape != Shape::D3 && images > target.max_layers {
            bail!("the texture has {images} layers, and the limit is {}: split it", target.max_layers);
        }
        let is_asked_for = self.may_resample() || recipe.fixed_format().is_some_and(|it| it.is_compressed());
        let is_forced = is_over_platform_limit
            || (size != limited && !is_asked_for && recipe.size_rule != SizeRule::Free);
        let true_size = if pads { limited } else { size };
        let size = [size[0], size[1], depth];
        Ok(Fitted { size, true_size, levels: self.levels(format, size, notes)?, is_forced })
    }

    /// The side to stretch a model's image to, on a platform whose mips must be square.
    fn square_for_mips(&self, format: PixelFormat, size: [u32; 2]) -> Option<u32> {
        let (recipe, shortest, longest) = (self.recipe, size[0].min(size[1]), size[0].max(size[1]));
        // It shrinks by an eighth at most, since lost detail shows and spare texels do not.
        let side = (longest - longest / 8).next_power_of_two().min(1 << self.limit().ilog2()).max(4);
        let only_doubles = recipe.settings.resize.is_none() && size.iter().all(|side| side.is_power_of_two());
        (recipe.target.chain == Chain::SquareBlocks
            && recipe.size_rule == SizeRule::Free
            && format.is_compressed()
            && self.mips() != Mips::Count(1)
            && (self.may_resample() || only_doubles)
            && longest <= MOST_STRETCH_TO_SQUARE * shortest
            && size != [side; 2])
            .then_some(side)
    }

    fn levels(&self, format: PixelFormat, size: [u32; 3], notes: &mut Vec<String>) -> Result<u32> {
        let (name, chain) = (&self.recipe.target.name, self.recipe.target.chain);
        let full = size[0].max(size[1]).max(size[2]).ilog2() + 1;
        let is_power_of_two = size.iter().all(|side| side.is_power_of_two());
        let (takes_mips, limit) = match chain {
            Chain::Any | Chain::WholeOrOne => (true, ""),
            Chain::PowerOfTwo => (
                is_power_of_two || self.recipe.container == Container::Ktx2,
                "loads mips from DDS only for sides that are powers of two",
            ),
            Chain::SquareBlocks => (
                is_power_of_two && size[0] == size[1] && format.is_compressed(),
                "loads mips only in a block format, of a square whose side is a power of two",
            ),
        };
        match self.mips() {
            Mips::Count(2..) if !takes_mips => bail!("{name} {limit}: set mips to none"),
            Mips::Count(count @ 2..) if chain != Chain::Any && count < full => {
                bail!(
                    "{name} loads one level or the whole chain of {full}, not {count}: set mips to none or full"
                )
            }
            Mips::Count(count) => Ok(count.min(full)),
            _ if !takes_mips => {
                notes.push(format!("mips = none: {name} {limit}"));
                Ok(1)
            }
            _ => Ok(full),
        }
    }
}

//! What the settings, the format and the platform demand of pages and of the gutters between sprites.
//!
//! Each sprite gets a cell: itself, a margin on every side, and then enough to fill whole blocks of the
//! smallest mip. So no block of any level holds two sprites, and no filter reaches out of a cell.

use hotpot_runtime::PixelFormat;

use super::AtlasSettings;
use super::layout::{Grid, NO_FIT, Pair};
use crate::Result;
use crate::error::bail;
use crate::texture::{Chain, Container, Filter, Mips, Recipe, Resize, Shape, Usage};

const DEFAULT_PAGE_SIDE: u32 = 4096;
const MAX_PAGE_SIDE: u32 = 16_384;
/// The last levels of a full chain must mix sprites. This many are kept apart.
pub const CLEAN_LEVELS_OF_FULL_CHAIN: u32 = 3;

pub struct Rules {
    pub grid: Grid,
    /// The least texels between a sprite and the edge of its cell.
    margin: u32,
    /// Whether a sprite's edge is repeated out to the edge of its cell.
    pub extrude: bool,
    /// Whether a page of opaque sprites may be stored without alpha.
    pub may_drop_alpha: bool,
    /// What cooks a page without changing its size.
    pub recipe: Recipe,
}

impl Rules {
    pub fn new(atlas: &AtlasSettings, recipe: &Recipe) -> Result<Self> {
        let (settings, target) = (&recipe.settings, &recipe.target);
        if settings.shape.is_some_and(|shape| shape != Shape::D2) || settings.channels.is_some() {
            bail!("an atlas's pages are plain 2D textures: remove `shape` and `channels`");
        }
        if settings.usage == Some(Usage::Hdr) {
            bail!("an atlas holds eight bits a channel: leave high dynamic range images out of it");
        }
        if settings.resize.is_some_and(|resize| !matches!(resize, Resize::PowerOfTwo | Resize::Blocks)) {
            bail!("an atlas is never resampled: set the page size with `max-size`, or set resize to pow2");
        }
        let mips = settings.mips.unwrap_or(Mips::Count(1));
        let levels = match mips {
            Mips::Count(count) => count,
            Mips::Full => CLEAN_LEVELS_OF_FULL_CHAIN,
            Mips::Given => bail!("an atlas makes its own mips: set mips to a count"),
        };
        // One texel of the smallest level, in texels of the largest.
        let scale = 1 << (levels.clamp(1, 16) - 1);
        let format = coarsest_format(recipe);
        let block = [format.info().block_width, format.info().block_height];
        let unit = block.map(|side| side * scale);

        let filter = settings.filter.unwrap_or(Filter::Box);
        let mut reach = filter_reach(filter, scale);
        if format.is_pvrtc() {
            // Each block blends with those around it.
            reach += unit[0];
        }
        let extrude = atlas.extrude.unwrap_or(1).into();
        // A bilinear sample at a sprite's edge takes in half a texel beyond it.
        let margin = (scale / 2 + reach).max(extrude);

        let power_of_two = settings.resize == Some(Resize::PowerOfTwo)
            || recipe.needs_power_of_two(format, mips)
            || (levels > 1 && matches!(target.chain, Chain::PowerOfTwo | Chain::SquareBlocks));
        let max_side = settings.max_size.map_or(DEFAULT_PAGE_SIDE, u32::from);
        let max_side = max_side.min(target.max_size).min(MAX_PAGE_SIDE);
        let grid = Grid {
            unit,
            padding: unit.map(|side| u32::from(atlas.padding.unwrap_or(0)).div_ceil(side)),
            min_height: target.min_height,
            max_side: if power_of_two { 1 << max_side.ilog2() } else { max_side },
            power_of_two,
            square: (format.is_pvrtc() && target.square_pvrtc)
                || (levels > 1 && target.chain == Chain::SquareBlocks),
        };
        if unit.iter().any(|&side| side > grid.max_side) {
            let [width, height] = unit;
            bail!(
                "with {levels} mip levels of {format}, a sprite takes at least {width}×{height} texels, \
                 and a page has {0}×{0}: lower mips or raise max-size",
                grid.max_side
            );
        }

        let may_drop_alpha = match recipe.fixed_format() {
            Some(format) => !format.has_alpha(),
            None => recipe.container != Container::Png && extrude > 0 && grid.padding == [0, 0],
        };
        let mut recipe = recipe.clone();
        recipe.settings.mips = Some(mips);
        recipe.settings.filter = Some(filter);
        recipe.settings.max_size = None;
        recipe.settings.resize = None;
        Ok(Self { grid, margin, extrude: extrude > 0, may_drop_alpha, recipe })
    }

    /// The texels in the cell of a sprite of `size`, and where in it the sprite begins.
    ///
    /// A sprite that nearly spans a page has no neighbours on that axis, so it can do without a margin.
    pub fn cell(&self, size: [u32; 2]) -> Option<([u32; 2], [u32; 2])> {
        let along = |axis: usize| {
            let (side, unit) = (size[axis], self.grid.unit[axis]);
            let cell = (side + 2 * self.margin).next_multiple_of(unit).min(self.largest_sprite()[axis]);
            Some((cell, self.margin.min(cell.checked_sub(side)? / 2)))
        };
        let (across, down) = (along(0)?, along(1)?);
        Some(([across.0, down.0], [across.1, down.1]))
    }

    /// The grid units that a sprite of `size` takes.
    pub fn units(&self, size: [u32; 2]) -> Pair {
        let Grid { unit, padding, .. } = self.grid;
        self.cell(size)
            .map_or(NO_FIT, |(cell, _)| [0, 1].map(|axis| (cell[axis] / unit[axis] + padding[axis]) as i16))
    }

    pub fn largest_sprite(&self) -> [u32; 2] {
        self.grid.unit.map(|unit| self.grid.max_side / unit * unit)
    }
}

/// The format with the largest blocks that a page may be given.
fn coarsest_format(recipe: &Recipe) -> PixelFormat {
    let candidates = recipe.target.candidates(recipe.settings.usage.unwrap_or(Usage::Color));
    let loadable = candidates.filter(|&format| recipe.target.loads(recipe.container, format));
    let coarsest = || loadable.max_by_key(|format| format.info().block_width);
    recipe.fixed_format().or_else(coarsest).unwrap_or(PixelFormat::Rgba8)
}

/// How far outside itself a texel of the smallest level draws from, in texels of the largest.
fn filter_reach(filter: Filter, scale: u32) -> u32 {
    let width = match filter {
        Filter::Box => 1,
        Filter::Tent => 2,
        Filter::Mitchell | Filter::Kaiser => 4,
        Filter::Lanczos => 6,
    };
    ((width - 1) * (scale - 1)).next_multiple_of(scale)
}

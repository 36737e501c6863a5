//! Cuts a texture into the tiles that threads share, and finds what each block would like.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::endpoint::{self, Block, Endpoint, groups};
use super::plan::Plan;
use super::selectors::FLAT;
use crate::Surface;
use crate::etc::block::{Batch, NEVER, Palette, expand, expansion};
use crate::etc::halves::{LARGE, SMALL};
use crate::lanes::trials::{self, gather_tiles};
use crate::lanes::{Grid, each, round_within, splat, to_word};

/// The most blocks across a tile.
pub const TILE_WIDTH: usize = 64;
/// The most blocks down a tile.
const TILE_HEIGHT: usize = 32;

/// How near to 0 or 255 a value must be for clamping to be worth seeking.
const MARGIN: u8 = 12;

/// The colours of an image, or its alpha as shades of grey.
#[derive(Clone, Copy)]
pub struct Plane<'a> {
    /// The image.
    pub surface: Surface<'a>,
    /// Which of the two.
    pub is_alpha: bool,
}

impl Plane<'_> {
    /// Blocks across and down.
    pub fn size(&self) -> [usize; 2] {
        [self.surface.width.div_ceil(4), self.surface.height.div_ceil(4)]
    }

    #[inline(always)]
    fn texels(&self, x: usize, y: usize) -> [u32; 16] {
        let Surface { texels, width, height } = self.surface;
        let mut block = [[0; 4]; 16];
        if 4 * x + 4 <= width && 4 * y + 4 <= height {
            for (row, out) in block.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                out.copy_from_slice(&texels[(4 * y + row) * width + 4 * x..][..4]);
            }
        } else {
            Grid::new(self.surface, 4, 4).copy_block(y * self.size()[0] + x, &mut block, 4);
        }
        let words = each!(i in 16 => u32::from_le_bytes(block[i]));
        match self.is_alpha {
            true => each!(i in 16 => (words[i] >> 24) * 0x01_0101),
            false => each!(i in 16 => words[i] & 0xFF_FFFF),
        }
    }
}

/// Blocks side by side that have the same texels, and so are encoded as one.
#[derive(Clone, Copy)]
pub struct Run {
    /// The first one's column in the tile.
    pub x: u8,
    /// Their row in the tile.
    pub y: u8,
    /// How many there are.
    pub length: u8,
    /// Whether every texel is grey. Transcoders take alpha from different channels, so greys must stay so.
    pub is_grey: bool,
    /// The endpoint that they would have if it cost nothing.
    pub wish: Endpoint,
    /// The error that it leaves in each.
    pub error: f32,
    /// The error that one flat colour would leave in each.
    pub contrast: f32,
}

impl Run {
    /// The error in each block that a selector can take away.
    #[inline(always)]
    pub fn gain(&self) -> f32 {
        (self.contrast - self.error).max(0.0)
    }

    /// Whether every texel is the same.
    #[inline(always)]
    pub fn is_solid(&self) -> bool {
        self.contrast == 0.0
    }
}

/// A rectangle of blocks, which is encoded with no knowledge of the others.
pub struct Tile<'a> {
    plane: Plane<'a>,
    /// Its first block's column and row.
    pub corner: [usize; 2],
    /// Its blocks, in raster order.
    pub runs: Vec<Run>,
}

/// The corners of the tiles of a plane.
pub fn corners(plane: &Plane<'_>) -> impl Iterator<Item = [usize; 2]> + use<> {
    let [across, down] = plane.size();
    (0..down).step_by(TILE_HEIGHT).flat_map(move |y| (0..across).step_by(TILE_WIDTH).map(move |x| [x, y]))
}

impl<'a> Tile<'a> {
    /// Surveys the tile at one of a plane's [`corners`].
    pub fn new(plane: Plane<'a>, corner: [usize; 2], plan: &Plan, weights: [f32; 3], level: Level) -> Self {
        let mut tile = Self { plane, corner, runs: Vec::new() };
        dispatch!(level, simd => tile.survey(simd, plan, weights));
        tile
    }

    /// The texels of each block of one of its runs, with red in the low byte.
    #[inline(always)]
    pub fn texels(&self, run: &Run) -> [u32; 16] {
        self.plane.texels(self.corner[0] + usize::from(run.x), self.corner[1] + usize::from(run.y))
    }

    #[inline(always)]
    fn survey<S: Simd>(&mut self, simd: S, plan: &Plan, weights: [f32; 3]) {
        let ([across, down], [left, top]) = (self.plane.size(), self.corner);
        let (mut blocks, mut varied) = (Vec::<trials::Tile>::new(), Vec::new());
        let mut last_solid = (u32::MAX, (Endpoint::EXTREMES, 0, 0.0));
        for y in 0..TILE_HEIGHT.min(down - top) as u8 {
            for x in 0..TILE_WIDTH.min(across - left) as u8 {
                let texels = self.plane.texels(left + usize::from(x), top + usize::from(y));
                if x > 0
                    && let (Some(run), Some(last)) = (self.runs.last_mut(), blocks.last())
                    && last.0.iter().zip(texels).fold(0, |change, (a, b)| change | a ^ b) == 0
                {
                    run.length += 1;
                    continue;
                }
                let (change, tint) = texels.iter().fold((0, 0), |(change, tint), texel| {
                    (change | texel ^ texels[0], tint | texel ^ texel >> 8)
                });
                if change != 0 {
                    varied.push(blocks.len() as u32);
                } else if last_solid.0 != texels[0] {
                    last_solid = (texels[0], Endpoint::nearest(simd, texels[0], weights));
                }
                let (wish, _, error) = last_solid.1;
                self.runs.push(Run {
                    x,
                    y,
                    length: 1,
                    is_grey: tint & 0xFFFF == 0,
                    wish,
                    error,
                    contrast: 0.0,
                });
                blocks.push(trials::Tile(texels));
            }
        }
        for batch in varied.chunks(S::u32s::LEN) {
            let (wishes, errors, contrasts) =
                fit(&Batch::new(simd, &gather_tiles(simd, &blocks, batch), weights, None), plan.nudges);
            for (lane, &number) in batch.iter().enumerate() {
                let ([red, green, blue, table], run) =
                    (wishes[lane].to_le_bytes(), &mut self.runs[number as usize]);
                run.wish = Endpoint { color: [red, green, blue], table };
                (run.error, run.contrast) = (errors[lane], contrasts[lane]);
                if run.contrast > plan.clamping_contrast {
                    seek_clamping(simd, run, &blocks[number as usize].0, weights);
                }
            }
        }
    }
}

/// Improves a wish by putting clamping to use, as black outlines and pure colours need. It refits the wish to
/// its own selector, and tries the darker and the lighter texels on two colours at a time.
#[inline(always)]
fn seek_clamping<S: Simd>(simd: S, run: &mut Run, texels: &[u32; 16], weights: [f32; 3]) {
    let bytes = u8x64::from_slice(simd, bytemuck::cast_slice(texels));
    let extreme = (bytes + MARGIN).simd_lt(2 * MARGIN).to_bitmask();
    if extreme & 0x7777_7777_7777_7777 == 0 {
        return;
    }
    let block = Block::new(simd, texels);
    let (energy, own) =
        (block.energy(weights), block.scores(&endpoint::Palette::new(run.wish, weights)).best_selector());
    let light = own >> 1 & FLAT[1];
    for selector in [own, 3 * light, 2 * light, (2 * light) | FLAT[1], light, light | FLAT[2]] {
        let wish = Endpoint::fit(simd, &groups(texels, selector), weights).0;
        let error = block.scores(&endpoint::Palette::new(wish, weights)).least().reduce_sum() + energy;
        if error < run.error {
            (run.wish, run.error) = (wish, error);
        }
    }
}

/// For one block in each lane: an endpoint, a byte to a field; its error; and the block's contrast.
#[inline(always)]
fn fit<S: Simd>(batch: &Batch<S>, nudges: &[f32]) -> (S::u32s, S::f32s, S::f32s) {
    let (simd, zero) = (batch.simd, splat(batch.simd, 0.0));
    let (mut sum, mut contrast) = ([zero; 3], zero);
    for color in &batch.colors {
        sum = each!(c in 3 => sum[c] + color[c]);
    }
    let mean = each!(c in 3 => sum[c] * (1.0 / 16.0));
    let (mut lumas, mut darkest, mut lightest) = ([zero; 16], zero, zero);
    for (luma, color) in lumas.iter_mut().zip(&batch.colors) {
        let offset = each!(c in 3 => color[c] - mean[c]);
        let weighted = each!(c in 3 => offset[c] * batch.weights[c]);
        *luma = (weighted[0] + weighted[1] + weighted[2]) * (1.0 / batch.total_weight);
        contrast += weighted[0] * offset[0] + weighted[1] * offset[1] + weighted[2] * offset[2];
        (darkest, lightest) = (darkest.min(*luma), lightest.max(*luma));
    }
    let (mut least, mut best) = (splat(simd, NEVER), S::u32s::splat(simd, 0));
    for (table, (small, large)) in (0..).zip(SMALL.into_iter().zip(LARGE)) {
        let (small, large) = (splat(simd, small.into()), splat(simd, large.into()));
        // How far the base colour is from the mean, along the grey axis.
        let mut shift = (darkest + lightest) * 0.5;
        for _ in 0..2 {
            let mut modifiers = zero;
            for &luma in &lumas {
                let offset = luma - shift;
                modifiers +=
                    offset.abs().simd_gt((small + large) * 0.5).select(large, small).copysign(offset);
            }
            shift = modifiers * (-1.0 / 16.0);
        }
        for &nudge in nudges {
            let codes = each!(c in 3 => round_within::<S>((mean[c] + shift + nudge) * (31.0 / 255.0), 31.0));
            let base = each!(c in 3 => expand::<S>(codes[c], splat(simd, expansion(5))));
            let palette = Palette::new(batch, [&base; 4], [small, large, -small, -large]);
            let score = palette.score(simd, &batch.colors, &batch.present);
            let word =
                to_word::<S>(codes[2].mul_add(65536.0, codes[1].mul_add(256.0, codes[0]))) | table << 24;
            best = score.simd_lt(least).select(word, best);
            least = least.min(score);
        }
    }
    (best, least + batch.energy(), contrast)
}

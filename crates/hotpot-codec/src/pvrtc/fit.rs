//! Fits the blocks' colours.

use std::array::from_fn;

use hotpot_runtime::PixelFormat;

use super::endpoint::{Endpoint, Rgba};
use crate::Surface;

/// An image on its way to PVRTC. Coordinates wrap, as they do for the GPU.
pub struct Image<'a> {
    surface: Surface<'a>,
    least_alpha: u8,
    pub block_width: usize,
    pub across: usize,
    pub down: usize,
    pub endpoints: Vec<[Endpoint; 2]>,
    /// Each block's mode bit: punch-through at 4 bits a texel, the checkerboard at 2.
    pub modes: Vec<bool>,
    /// For each texel, the eighths of the second colour in its blend.
    pub blends: Vec<u8>,
}

/// The two images that texels blend, from the middle of the block above and to the left of one block
/// to the middle of the block below and to the right. In its middle a block's colours are unmixed.
pub struct Blurred {
    /// For each row of texels, the colours at the middle of the three blocks.
    rows: [[[Rgba; 2]; 3]; 8],
    block_width: usize,
}

fn mix(from: [Rgba; 2], to: [Rgba; 2], share: f32) -> [Rgba; 2] {
    from_fn(|which| from[which] + (to[which] - from[which]) * share)
}

impl Blurred {
    fn at(&self, across: usize, down: usize) -> [Rgba; 2] {
        let (row, left) = (&self.rows[down], usize::from(across >= self.block_width));
        mix(row[left], row[left + 1], (across & (self.block_width - 1)) as f32 / self.block_width as f32)
    }

    /// At a texel of the image that lies in the block itself.
    pub fn within(&self, x: usize, y: usize) -> [Rgba; 2] {
        self.at((x & (self.block_width - 1)) + self.block_width / 2, y % 4 + 2)
    }
}

impl<'a> Image<'a> {
    /// Takes a first guess at the colours. A `surface` under the stored size is tiled to fill it.
    pub fn new(format: PixelFormat, surface: Surface<'a>, width: usize, height: usize) -> Self {
        let block_width = format.info().block_width as usize;
        let (across, down) = (width / block_width, height / 4);
        let mut image = Self {
            surface,
            least_alpha: if format.has_alpha() { 0 } else { 255 },
            block_width,
            across,
            down,
            endpoints: Vec::new(),
            modes: vec![false; across * down],
            blends: vec![0; width * height],
        };
        image.endpoints = image.blocks().map(|(x, y)| image.first_guess(x, y)).collect();
        image
    }

    /// Every block's column and row.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let across = self.across;
        (0..self.down).flat_map(move |y| (0..across).map(move |x| (x, y)))
    }

    /// The column and row of every texel of a block.
    pub fn texels_of(&self, x: usize, y: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let width = self.block_width;
        let row_bits = width.ilog2();
        (0..4 * width).map(move |i| (x * width + (i & (width - 1)), y * 4 + (i >> row_bits)))
    }

    pub fn texel(&self, x: usize, y: usize) -> Rgba {
        let Surface { texels, width, height } = self.surface;
        let [r, g, b, a] = texels[(y & (height - 1)) * width + (x & (width - 1))];
        Rgba([r, g, b, a.max(self.least_alpha)].map(f32::from))
    }

    /// Whether punch-through, which only the 4-bit form has, will make this texel transparent.
    pub fn is_hole(&self, texel: Rgba) -> bool {
        self.block_width == 4 && texel.0[3] == 0.0
    }

    pub fn blend_index(&self, x: usize, y: usize) -> usize {
        let width = self.across * self.block_width;
        (y & (4 * self.down - 1)) * width + (x & (width - 1))
    }

    /// Both blurred images around a block.
    pub fn blurred(&self, column: usize, row: usize) -> Blurred {
        let colors = |right: usize, below: usize| {
            let (x, y) = (
                (column + right + self.across - 1) & (self.across - 1),
                (row + below + self.down - 1) & (self.down - 1),
            );
            self.endpoints[y * self.across + x].map(|endpoint| endpoint.color)
        };
        let around: [[_; 3]; 3] = from_fn(|below| from_fn(|right| colors(right, below)));
        let rows =
            from_fn(|y| from_fn(|x| mix(around[y / 4][x], around[y / 4 + 1][x], (y % 4) as f32 / 4.0)));
        Blurred { rows, block_width: self.block_width }
    }

    /// The ends of the diagonal of the block's bounding box that its texels lie along. The darker comes
    /// first, so that neighbours agree.
    fn first_guess(&self, x: usize, y: usize) -> [Endpoint; 2] {
        let (mut low, mut high) = ([255f32; 4], [0f32; 4]);
        for (x, y) in self.texels_of(x, y) {
            let texel = self.texel(x, y);
            for c in 0..if self.is_hole(texel) { 3 } else { 4 } {
                (low[c], high[c]) = (low[c].min(texel.0[c]), high[c].max(texel.0[c]));
            }
        }
        // A block of holes is opaque underneath, for the sake of its neighbours.
        high[3] = high[3].max(low[3]);
        let widest = (0..3).max_by_key(|&c| (high[c] - low[c]) as u8).unwrap_or(0);
        let middle = (Rgba(low) + Rgba(high)) * 0.5;
        let offsets = self.texels_of(x, y).map(|(x, y)| self.texel(x, y) - middle);
        let covariance = offsets.fold(Rgba::default(), |sum, offset| sum + offset * offset.0[widest]);
        let falls = covariance.0.map(|value| value < -0.25 * covariance.0[widest]);
        let rise: f32 = (0..3).map(|c| (high[c] - low[c]) * if falls[c] { -1.0 } else { 1.0 }).sum();
        for c in (0..4).filter(|&c| falls[c] != (rise < 0.0)) {
            std::mem::swap(&mut low[c], &mut high[c]);
        }
        [Endpoint::nearest(Rgba(low), 0), Endpoint::nearest(Rgba(high), 1)]
    }

    /// Moves each block's colours in turn to where they best suit the present blends.
    pub fn refit(&mut self) {
        for (x, y) in self.blocks() {
            self.endpoints[y * self.across + x] = self.refitted(x, y);
        }
    }

    fn refitted(&self, column: usize, row: usize) -> [Endpoint; 2] {
        // Holds a colour still where the texels say little about it.
        const DAMPING: f32 = 0.1;
        let width = self.block_width;
        let (left, top) = ((column * width).wrapping_sub(width / 2), (row * 4).wrapping_sub(2));
        let tent = |step: usize, reach: usize| (reach - step.abs_diff(reach)) as f32 / reach as f32;

        // The normal equations of each channel.
        let [mut first, mut second] = [Rgba([DAMPING; 4]); 2];
        let [mut both, mut first_pull, mut second_pull] = [Rgba::default(); 3];
        let (blurred, mut opaque) = (self.blurred(column, row), true);
        for down in 1..8 {
            for across in 1..2 * width {
                let (x, y) = (left.wrapping_add(across), top.wrapping_add(down));
                let (texel, [from, to]) = (self.texel(x, y), blurred.at(across, down));
                let blend = f32::from(self.blends[self.blend_index(x, y)]) / 8.0;
                let residual = texel - (from + (to - from) * blend);
                let hole = self.is_hole(texel);
                opaque &= hole || texel.0[3] == 255.0;
                let reach = Rgba([1.0, 1.0, 1.0, f32::from(!hole)]) * (tent(across, width) * tent(down, 4));
                let (first_share, second_share) = (reach * (1.0 - blend), reach * blend);
                first = first + first_share * first_share;
                both = both + first_share * second_share;
                second = second + second_share * second_share;
                first_pull = first_pull + first_share * residual;
                second_pull = second_pull + second_share * residual;
            }
        }

        let recip = |values: Rgba| Rgba(values.0.map(f32::recip));
        let nearest = |mut color: Rgba, which| {
            color.0[3] = if opaque { 255.0 } else { color.0[3] };
            Endpoint::nearest(color, which)
        };
        let old = self.endpoints[row * self.across + column].map(|endpoint| endpoint.color);
        let step = (first_pull * second - second_pull * both) * recip(first * second - both * both);
        let new_first = nearest(old[0] + step, 0);
        // The second colour makes up for the rounding of the first.
        let step = (second_pull - both * (new_first.color - old[0])) * recip(second);
        [new_first, nearest(old[1] + step, 1)]
    }
}

//! An endpoint and its four colours. The vectors here hold the sixteen texels of one block.

use fearless_simd::{f32x16, prelude::*, u32x16};

use crate::etc::halves::{LARGE, SMALL};
use crate::lanes::each;

/// A base colour of five bits a channel, and a table of modifiers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Endpoint {
    /// Red, green and blue, from 0 to 31.
    pub color: [u8; 3],
    /// From 0 to 7.
    pub table: u8,
}

/// For each table and selector, the byte that each five-bit value gives.
static SHADES: [[[f32; 32]; 4]; 8] = {
    let mut shades = [[[0.0; 32]; 4]; 8];
    let mut entry = 0;
    while entry < 8 * 4 * 32 {
        let (table, selector, value) = (entry / 128, entry / 32 % 4, entry % 32);
        let (small, large) = (SMALL[table] as f32, LARGE[table] as f32);
        let shade = (value << 3 | value >> 2) as f32 + [-large, -small, small, large][selector];
        shades[table][selector][value] = shade.clamp(0.0, 255.0);
        entry += 1;
    }
    shades
};

impl Endpoint {
    /// Its darkest colour is black and its lightest is white.
    pub const EXTREMES: Self = Self { color: [16; 3], table: 7 };

    /// Whether its channels are alike.
    #[inline(always)]
    pub fn is_grey(self) -> bool {
        self.color == [self.color[0]; 3]
    }

    /// Its colours, from the darkest to the lightest.
    #[inline(always)]
    pub fn colors(self) -> [[f32; 3]; 4] {
        each!(k in 4 => each!(c in 3 => SHADES[usize::from(self.table & 7)][k][usize::from(self.color[c] & 31)]))
    }

    /// The one with the nearest colour to `texel`, which colour that is, and the error in a whole block.
    pub fn nearest<S: Simd>(simd: S, texel: u32, weights: [f32; 3]) -> (Self, usize, f32) {
        let [red, green, blue, _] = texel.to_le_bytes().map(f32::from);
        let mut best = (Self::EXTREMES, 0, f32::MAX);
        for selector in [1, 2, 0, 3] {
            let mut groups = [[0.0; 4]; 4];
            groups[selector] = [16.0 * red, 16.0 * green, 16.0 * blue, 16.0];
            let (endpoint, error) = Self::fit(simd, &groups, weights);
            if error < best.2 {
                best = (endpoint, selector, error);
            }
        }
        best
    }

    /// The one that best suits texels whose selectors are chosen, and the error that their means are left with.
    /// Each group is the sum of the colours that have one selector, and their count.
    #[inline(never)]
    pub fn fit<S: Simd>(simd: S, groups: &[[f32; 4]; 4], weights: [f32; 3]) -> (Self, f32) {
        simd.vectorize(
            #[inline(always)]
            || Self::try_all(simd, groups, weights),
        )
    }

    #[inline(always)]
    fn try_all<S: Simd>(simd: S, groups: &[[f32; 4]; 4], weights: [f32; 3]) -> (Self, f32) {
        let means = each!(k in 4 => each!(c in 3 => groups[k][c] / groups[k][3].max(f32::MIN_POSITIVE)));
        let values = u32x16::from_fn(simd, |lane| lane as u32);
        let mut best = (Self::EXTREMES, f32::MAX);
        for (table, shades) in (0..).zip(&SHADES) {
            // Each channel's least error, with the value that has it in place of the lowest bits.
            let least = each!(c in 3 => {
                let [low, high] = each!(half in 2 => {
                    let mut errors = f32x16::splat(simd, 0.0);
                    for k in 0..4 {
                        let misses = f32x16::from_slice(simd, &shades[k][16 * half..][..16]) - means[k][c];
                        errors += misses * misses * groups[k][3];
                    }
                    errors.to_bits() & !31 | values | (16 * half as u32)
                });
                low.min(high).reduce_min()
            });
            let error = (0..3).map(|c| f32::from_bits(least[c] & !31) * weights[c]).sum();
            if error < best.1 {
                best = (Self { color: least.map(|bits| bits as u8 & 31), table }, error);
            }
        }
        best
    }
}

/// For each value of `selector`, the sum of the colours of the texels that have it, and their count.
#[inline(always)]
pub fn groups(texels: &[u32; 16], selector: u32) -> [[f32; 4]; 4] {
    // Sixteen bits for each of the four.
    let mut sums = [0u64; 4];
    for (texel, color) in texels.iter().map(|&color| u64::from(color)).enumerate() {
        let spread = color & 0xFF | (color & 0xFF00) << 8 | (color & 0xFF_0000) << 16 | 1 << 48;
        sums[(selector >> (2 * texel)) as usize & 3] += spread;
    }
    each!(k in 4 => each!(field in 4 => f32::from((sums[k] >> (16 * field)) as u16)))
}

/// An endpoint's colours, ready to score as in [`crate::etc::block`]: for each, three slopes and its energy.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Palette([[f32; 4]; 4]);

impl Palette {
    /// For channels whose errors have these `weights`.
    #[inline(always)]
    pub fn new(endpoint: Endpoint, weights: [f32; 3]) -> Self {
        let colors = endpoint.colors();
        Self(each!(k in 4 => {
            let [red, green, blue] = each!(c in 3 => -2.0 * weights[c] * colors[k][c]);
            [red, green, blue, -0.5 * (red * colors[k][0] + green * colors[k][1] + blue * colors[k][2])]
        }))
    }
}

/// The red, green and blue of a block.
pub struct Block<S: Simd>([f32x16<S>; 3]);

impl<S: Simd> Block<S> {
    /// From texels with red in the low byte.
    #[inline(always)]
    pub fn new(simd: S, texels: &[u32; 16]) -> Self {
        let texels = u32x16::from_slice(simd, texels);
        Self(each!(c in 3 => (texels >> (8 * c as u32) & 0xFF).cast_signed().to_float()))
    }

    /// The instruction set.
    #[inline(always)]
    pub fn token(&self) -> S {
        self.0[0].token()
    }

    /// What turns the sum of its texels' scores into an error.
    #[inline(always)]
    pub fn energy(&self, weights: [f32; 3]) -> f32 {
        let [red, green, blue] = each!(c in 3 => self.0[c] * self.0[c] * weights[c]);
        (red + green + blue).reduce_sum()
    }

    /// Each texel's score with each selector.
    #[inline(always)]
    pub fn scores(&self, palette: &Palette) -> Scores<S> {
        let [red, green, blue] = self.0;
        Scores(each!(k in 4 => {
            let [r, g, b, energy] = palette.0[k];
            blue.mul_add(b, green.mul_add(g, red.mul_add(r, energy)))
        }))
    }
}

/// For each value of a selector, a score for each texel. The lowest is the best.
#[derive(Clone, Copy)]
pub struct Scores<S: Simd>(pub [f32x16<S>; 4]);

impl<S: Simd> Scores<S> {
    /// Each texel's best.
    #[inline(always)]
    pub fn least(&self) -> f32x16<S> {
        self.0[0].min(self.0[1]).min(self.0[2].min(self.0[3]))
    }

    /// The selector that gives each texel its best.
    #[inline(always)]
    pub fn best_selector(&self) -> u32 {
        let [a, b, c, d] = self.0;
        let high = c.min(d).simd_lt(a.min(b));
        let low = high & d.simd_lt(c) | !high & b.simd_lt(a);
        let ones = u32x16::from_fn(a.token(), |texel| 1 << (2 * texel));
        let none = u32x16::splat(a.token(), 0);
        (high.select(ones << 1, none) | low.select(ones, none)).reduce_sum()
    }

    /// The sum of the scores that `selector` picks.
    #[inline(always)]
    pub fn total(&self, selector: u32) -> f32 {
        let [a, b, c, d] = self.0;
        let ones = u32x16::from_fn(a.token(), |texel| 1 << (2 * texel));
        let (low, high) = ((ones & selector).simd_eq(ones), (ones & (selector >> 1)).simd_eq(ones));
        high.select(low.select(d, c), low.select(b, a)).reduce_sum()
    }
}

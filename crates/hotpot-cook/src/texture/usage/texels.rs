//! Tells maps from pictures by a sample of their texels.
//!
//! The thresholds leave room for JPEG's noise, for resized normal maps, whose vectors are short, and for
//! the unused space between a bake's UV islands.

use image::{GenericImageView, Rgba};

use super::Check;
use crate::texture::Usage;

/// The most rows and columns that are sampled.
const GRID: u32 = 64;
/// The difference between channels, in 8-bit steps, up to which a texel is grey.
const GREY_TOLERANCE: u8 = 4;
/// How far rounding to 8 bits can take a unit vector's length from 1, and how far filtering does.
const ROUNDED: f32 = 0.01;
const FILTERED: f32 = 0.06;
/// How far from straight up the mean of a tangent-space normal map may lean, in X and in Y.
const MAX_LEAN: f32 = 0.12;
/// The variance of X or Y under which a surface is flat: a deviation of about two 8-bit steps.
const FLAT: f32 = 0.0003;

pub(super) struct Sample {
    /// The texels that are not fully transparent, or all of them if every one is.
    texels: Vec<[u8; 4]>,
    /// Whether much of the border is transparent, as around a sprite.
    is_cut_out: bool,
}

#[derive(PartialEq)]
enum Normals {
    Flat,
    Relief,
    ObjectSpace,
}

impl Sample {
    pub fn new(image: &impl GenericImageView<Pixel = Rgba<u8>>) -> Self {
        let (width, height) = image.dimensions();
        let (columns, rows) = (width.min(GRID), height.min(GRID));
        // A place in one of `cells` equal parts of a side. It moves from cell to cell, or a regular
        // pattern, such as the mortar between bricks, could fall wholly between the samples.
        let place = |cell: u32, cells: u32, side: u32, other: u32| {
            let jitter = u64::from((other * GRID + cell).wrapping_mul(0x9E37_79B9) >> 16);
            (((u64::from(cell) << 16 | jitter) * u64::from(side) / u64::from(cells)) >> 16) as u32
        };
        let (mut texels, mut border) = (Vec::new(), Vec::new());
        for row in 0..rows {
            let y = |column| place(row, rows, height, column);
            texels.extend(
                (0..columns).map(|column| image.get_pixel(place(column, columns, width, row), y(column)).0),
            );
            border.extend([0, width - 1].map(|x| image.get_pixel(x, y(0)).0));
        }
        for x in (0..columns).map(|column| place(column, columns, width, 0)) {
            border.extend([0, height - 1].map(|y| image.get_pixel(x, y).0));
        }
        let is_visible = |texel: &[u8; 4]| texel[3] > 0;
        if !texels.iter().any(is_visible) {
            return Self { texels, is_cut_out: false };
        }
        texels.retain(is_visible);
        Self { texels, is_cut_out: share(&border, |texel| texel[3] < 8) > 0.4 }
    }

    /// The usage of an image whose name says `named`, and what the texels showed.
    pub fn judge(&self, check: Check, named: Usage) -> (Option<Usage>, &'static str) {
        const SPRITE: &str = "it is a sprite on a transparent background";
        const NORMALS: &str = "its texels are normals";
        let is_grey = self.is_grey();
        match check {
            Check::Normals | Check::Relief => match self.normals() {
                Some(Normals::Relief) => (Some(named), NORMALS),
                Some(Normals::Flat) if check == Check::Normals => (Some(named), NORMALS),
                Some(Normals::ObjectSpace) => (Some(Usage::Data), "its texels are object-space normals"),
                Some(Normals::Flat) => (None, "its texels show no relief"),
                None => (None, "its texels are not normals"),
            },
            Check::GreyOrNormals if self.normals().is_some() => (Some(Usage::Normal), NORMALS),
            Check::Grey if self.is_red() => (Some(named), "it has only a red channel"),
            Check::Grey | Check::NotSprite if is_grey => (Some(named), "it is grey"),
            _ if self.is_cut_out => (None, SPRITE),
            _ if is_grey => (Some(named), "it is grey"),
            Check::NotSprite => (Some(named), "it is not a sprite on a transparent background"),
            Check::GreyOrWeights if self.is_weights() => (Some(named), "its channels are blend weights"),
            _ => (None, "it is not grey"),
        }
    }

    fn is_grey(&self) -> bool {
        share(&self.texels, |&[r, g, b, _]| r.max(g).max(b) - r.min(g).min(b) <= GREY_TOLERANCE) >= 0.99
    }

    fn is_red(&self) -> bool {
        self.texels.iter().all(|&[_, g, b, _]| g == 0 && b == 0)
    }

    /// Whether the channels vary and add up to 1.
    fn is_weights(&self) -> bool {
        let adds_up = |channels: usize| {
            let sum = |texel: &[u8; 4]| texel[..channels].iter().map(|&value| u32::from(value)).sum::<u32>();
            share(&self.texels, |texel| sum(texel).abs_diff(255) <= 3) >= 0.95
        };
        (adds_up(3) || adds_up(4)) && self.texels.iter().any(|texel| *texel != self.texels[0])
    }

    fn normals(&self) -> Option<Normals> {
        // Bakers leave black, grey or white between UV islands. A picture on such a ground is told from a
        // bake by what is left, which must then show relief.
        let is_ground = |&[r, g, b, _]: &[u8; 4]| r == g && g == b && matches!(r, 0 | 127 | 128 | 255);
        let unpack = |texel: &[u8; 4]| [0, 1, 2].map(|channel| f32::from(texel[channel]) / 127.5 - 1.0);
        let vectors: Vec<_> = self.texels.iter().filter(|texel| !is_ground(texel)).map(unpack).collect();
        let has_ground = vectors.len() * 20 < self.texels.len() * 19;
        if vectors.len() * 10 < self.texels.len() {
            return None;
        }
        classify(&vectors).filter(|normals| !has_ground || *normals != Normals::Flat)
    }
}

fn classify(vectors: &[[f32; 3]]) -> Option<Normals> {
    let length = |&[x, y, z]: &[f32; 3]| (x * x + y * y + z * z).sqrt();
    let unit_share = |tolerance: f32| share(vectors, |vector| (length(vector) - 1.0).abs() <= tolerance);
    let mean = |of: &dyn Fn(&[f32; 3]) -> f32| vectors.iter().map(of).sum::<f32>() / vectors.len() as f32;
    let [x, y] = [0, 1].map(|axis| mean(&|vector| vector[axis]));
    let [xx, yy, xy] = [[0, 0], [1, 1], [0, 1]]
        .map(|[a, b]| mean(&|vector| (vector[a] - [x, y][a]) * (vector[b] - [x, y][b])));
    let is_flat = xx.max(yy) < FLAT;
    // Light and shade move a picture's red and green together. A surface's slopes are independent.
    let is_shading = !is_flat && xy > 0.8 * (xx * yy).sqrt();
    let varies_both_ways = xx.min(yy) > 10.0 * FLAT && xy * xy < 0.64 * xx * yy;
    let is_centered = x.abs().max(y.abs()) <= MAX_LEAN;
    let is_unit = unit_share(ROUNDED) >= 0.95 || (varies_both_ways && unit_share(FILTERED) >= 0.95);
    let tangent_space = if is_flat { Normals::Flat } else { Normals::Relief };

    if share(vectors, |vector| vector[2] > -0.1) < 0.9 {
        // A map of X and Y alone has no blue.
        let is_xy = share(vectors, |&[x, y, z]| z < -0.97 && x * x + y * y < 1.1) >= 0.99;
        if is_xy && is_centered && !is_shading {
            return Some(tangent_space);
        }
        return (is_unit && varies_both_ways).then_some(Normals::ObjectSpace);
    }
    // Some generators leave Z at 1, and never normalise.
    let is_roughly_unit =
        share(vectors, |vector| (0.7..1.2).contains(&length(vector)) || vector[2] > 0.95) >= 0.85;
    let is_plausible = is_centered && !is_shading && is_roughly_unit && mean(&|vector| vector[2]) > 0.5;
    (is_unit || is_plausible).then_some(tangent_space)
}

fn share<T>(items: &[T], test: impl Fn(&T) -> bool) -> f32 {
    items.iter().filter(|item| test(item)).count() as f32 / items.len() as f32
}

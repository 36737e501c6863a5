//! What an image's texels say about the material that uses it: how transparent it is, and what it shows.

use glam::Vec3;
use image::{ImageFormat, RgbaImage};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::derive::Channel;
use crate::texture::{Usage, has_alpha_channel, read_rgba8};

/// Opacities outside this are taken for fully clear or fully solid, which allows for JPEG's noise.
const PARTIAL: std::ops::RangeInclusive<u8> = 8..=247;
/// A cutout's partial texels lie along its edges. An image is blended if more than this share of it lies
/// in partial areas, or if more than the second share is partial at all.
const MAX_SHARE_IN_PARTIAL_AREAS: f32 = 0.01;
const MAX_PARTIAL_SHARE: f32 = 0.24;
/// The most texels that an image's colours are judged by.
const MAX_SAMPLES: usize = 1 << 14;

/// What a material needs to know of an image's texels. See [`Files::image_traits`](crate::mesh::Files).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageTraits {
    pub(in crate::mesh) alpha: Coverage,
    /// Its luminance, taken as opacity.
    pub(in crate::mesh) luminance: Coverage,
    pub(in crate::mesh) colors: Colors,
}

/// How opacity is spread over an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Coverage {
    /// Solid everywhere.
    #[default]
    Full,
    /// Zero everywhere.
    Empty,
    /// Solid or clear, but for antialiased edges.
    Cutout,
    Partial,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colors {
    /// Red, green and blue are equal in every texel.
    Grey,
    NearlyGrey,
    /// Unit vectors.
    Normals,
    /// Red and green rise and fall together, as in a photograph and in no normal map.
    Correlated,
    #[default]
    Other,
}

impl ImageTraits {
    /// The traits of an image file, unless it cannot be decoded. With `alpha_only` the others keep their
    /// defaults, and a file whose header shows that it has no alpha is not decoded at all.
    pub fn of(file: &[u8], alpha_only: bool) -> Option<Self> {
        let header_tells = matches!(image::guess_format(file), Ok(ImageFormat::Png | ImageFormat::Jpeg));
        if alpha_only && header_tells && !has_alpha_channel(file) {
            return Some(Self::default());
        }
        let image = read_rgba8(file, Usage::Data).ok()?;
        let alpha = coverage(&image, Channel::Alpha);
        Some(match alpha_only {
            true => Self { alpha, ..Self::default() },
            false => Self { alpha, luminance: coverage(&image, Channel::Luminance), colors: colors(&image) },
        })
    }
}

fn coverage(image: &RgbaImage, channel: Channel) -> Coverage {
    let (texels, width, height) = (image.as_chunks().0, image.width() as usize, image.height() as usize);
    let widen = |[least, most]: [u8; 2], [low, high]: [u8; 2]| [least.min(low), most.max(high)];
    let range_of =
        |texels: &[[u8; 4]]| texels.iter().map(|&texel| [channel.of(texel); 2]).fold([255, 0], widen);
    let [least, most] = texels.par_chunks(1 << 16).map(range_of).reduce(|| [255, 0], widen);
    if least > *PARTIAL.end() {
        return Coverage::Full;
    } else if most == 0 {
        return Coverage::Empty;
    }

    let is_partial = |x: usize, y: usize| PARTIAL.contains(&channel.of(texels[y * width + x]));
    // Wider than the antialiasing of an edge.
    let reach = (width.max(height) / 256).max(2);
    let count_row = |y: usize| {
        (0..width).filter(|&x| is_partial(x, y)).fold((0, 0), |(partial, in_areas), x| {
            let is_in_area = is_partial(x.saturating_sub(reach), y)
                && is_partial((x + reach).min(width - 1), y)
                && is_partial(x, y.saturating_sub(reach))
                && is_partial(x, (y + reach).min(height - 1));
            (partial + 1, in_areas + usize::from(is_in_area))
        })
    };
    let (partial, in_areas): (usize, usize) =
        (0..height).into_par_iter().map(count_row).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    let share = |count: usize| count as f32 / texels.len() as f32;
    // An alpha test at one half would keep all of an image that is above it, and none of one below.
    match (least >= 128, most < 128) {
        (true, _) if share(partial) <= MAX_SHARE_IN_PARTIAL_AREAS => Coverage::Full,
        (true, _) | (_, true) => Coverage::Partial,
        _ if share(in_areas) > MAX_SHARE_IN_PARTIAL_AREAS || share(partial) > MAX_PARTIAL_SHARE => {
            Coverage::Partial
        }
        _ => Coverage::Cutout,
    }
}

fn colors(image: &RgbaImage) -> Colors {
    let texels = image.as_chunks::<4>().0;
    if texels.par_chunks(1 << 16).all(|some| some.iter().all(|&[r, g, b, _]| r == g && g == b)) {
        return Colors::Grey;
    }
    // An odd step visits every column of an image whose width is a power of two.
    let samples = texels.iter().step_by((texels.len() / MAX_SAMPLES) | 1);
    let vectors: Vec<_> =
        samples.map(|&[r, g, b, _]| Vec3::new(r.into(), g.into(), b.into()) / 127.5 - 1.0).collect();
    let mean_of = |value: &dyn Fn(Vec3) -> f32| {
        vectors.iter().map(|&vector| value(vector)).sum::<f32>() / vectors.len() as f32
    };
    let mean = Vec3::from([0, 1, 2].map(|axis| mean_of(&|vector| vector[axis])));
    let covariance = |a: usize, b: usize| mean_of(&|vector| (vector[a] - mean[a]) * (vector[b] - mean[b]));
    let is_level = mean.x.abs() < 0.3 && mean.y.abs() < 0.3;
    let unit_share = mean_of(&|vector| f32::from((vector.length() - 1.0).abs() < 0.1 && vector.z > 0.0));
    if mean_of(&|vector| f32::from(vector.max_element() - vector.min_element() < 0.1)) > 0.98 {
        Colors::NearlyGrey
    } else if unit_share > 0.8 || is_level && mean.z > 0.6 {
        Colors::Normals
    } else if covariance(0, 1) > 0.7 * (covariance(0, 0) * covariance(1, 1)).sqrt() + 1e-6 {
        Colors::Correlated
    } else {
        Colors::Other
    }
}

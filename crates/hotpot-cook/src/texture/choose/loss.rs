//! What encoding costs an image.

use hotpot_codec::Surface;
use hotpot_runtime::texture::Content;
use hotpot_runtime::{ColorSpace, PixelFormat};
use rayon::prelude::*;

use crate::Result;
use crate::texture::Usage;
use crate::texture::plan::Plan;
use crate::texture::plane::{Plane, Sample};

/// Sums of errors over some texels, with values from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Loss {
    pub texels: f64,
    /// Squared error of the colour channels that count, where either texel can be seen.
    pub color: f64,
    /// The same, with colour multiplied by alpha first.
    pub blended: f64,
    pub alpha: f64,
    /// Squared angle between normals, in radians.
    pub angle: f64,
    /// Texels that change sides in the alpha test.
    pub crossings: f64,
}

impl std::iter::Sum for Loss {
    fn sum<I: Iterator<Item = Self>>(losses: I) -> Self {
        losses.fold(Self::default(), |a, b| Self {
            texels: a.texels + b.texels,
            color: a.color + b.color,
            blended: a.blended + b.blended,
            alpha: a.alpha + b.alpha,
            angle: a.angle + b.angle,
            crossings: a.crossings + b.crossings,
        })
    }
}

/// Which errors matter in one texture.
#[derive(Clone, Copy)]
pub(super) struct Judge {
    /// How many of red, green and blue a shader reads.
    pub colors: usize,
    pub by_angle: bool,
    pub alpha_test: Option<u8>,
    pub alpha_hides_color: bool,
    pub is_light: bool,
}

impl Judge {
    pub fn new(plan: &Plan) -> Self {
        Self {
            colors: plan.desc.format.info().channels.trim_end_matches('a').len(),
            by_angle: plan.usage == Usage::Normal,
            alpha_test: plan.keeps_coverage.then_some(plan.options.alpha_threshold),
            alpha_hides_color: plan.space.weighted && !plan.premultiplies,
            is_light: plan.desc.content == Content::Light,
        }
    }

    /// The sums are made in a fixed order, so that they do not depend on the thread count.
    pub fn loss<T: Sample>(&self, wanted: &[[T; 4]], found: &[[T; 4]]) -> Loss {
        const RUN: usize = 1 << 12;
        let runs = wanted.par_chunks(RUN).zip(found.par_chunks(RUN)).with_min_len(8);
        runs.map(|(wanted, found)| self.run_loss(wanted, found)).collect::<Vec<_>>().into_iter().sum()
    }

    fn run_loss<T: Sample>(&self, wanted: &[[T; 4]], found: &[[T; 4]]) -> Loss {
        let values = |texel: &[T; 4]| match texel.map(T::to_unit) {
            [r, g, b, a] if self.is_light => {
                [r / (1.0 + r.abs()), g / (1.0 + g.abs()), b / (1.0 + b.abs()), a]
            }
            values => values,
        };
        let mut loss = Loss { texels: wanted.len() as f64, ..Loss::default() };
        let (mut plain, mut blended) = ([0.0_f32; 4], [0.0_f32; 4]);
        for (wanted, found) in wanted.iter().zip(found).filter(|(wanted, found)| wanted != found) {
            if let Some(cutoff) = self.alpha_test {
                loss.crossings +=
                    f64::from((wanted[3].to_byte() >= cutoff) != (found[3].to_byte() >= cutoff));
            }
            let (a, b) = (values(wanted), values(found));
            let [cover_a, cover_b] = if self.alpha_hides_color { [a[3], b[3]] } else { [1.0; 2] };
            let is_seen = f32::from(cover_a + cover_b > 0.0);
            for channel in 0..4 {
                let (gap, blended_gap) =
                    (a[channel] - b[channel], a[channel] * cover_a - b[channel] * cover_b);
                plain[channel] += gap * gap * is_seen;
                blended[channel] += blended_gap * blended_gap;
            }
            if self.by_angle {
                loss.angle += f64::from(self.squared_angle(a, b));
            }
        }
        let colors = |sums: [f32; 4]| sums[..self.colors].iter().copied().map(f64::from).sum();
        Loss { color: colors(plain), blended: colors(blended), alpha: plain[3].into(), ..loss }
    }

    /// For small angles the chord is the angle.
    fn squared_angle(&self, wanted: [f32; 4], found: [f32; 4]) -> f32 {
        let direction = |texel: [f32; 4]| {
            let [x, y, mut z, _] = texel.map(|value| 2.0 * value - 1.0);
            if self.colors < 3 {
                z = (1.0 - x * x - y * y).max(0.0).sqrt();
            }
            let length = (x * x + y * y + z * z).sqrt().max(1e-6);
            [x / length, y / length, z / length]
        };
        direction(wanted).iter().zip(direction(found)).map(|(a, b)| (a - b) * (a - b)).sum()
    }

    /// The loss in about `share` of a plane's blocks, and no fewer than `least`, scaled up to the whole plane.
    pub fn sampled<T: Sample>(
        &self,
        plane: &Plane<T>,
        plan: &Plan,
        share: usize,
        least: usize,
    ) -> Result<Loss> {
        // ETC1S shares its codebooks over a whole texture and PVRTC blends its blocks, so neither can be
        // sampled. Each loses about twice as much as ETC2.
        let (format, factor) = match plan.desc.format {
            format if format != PixelFormat::Etc1s && !format.is_pvrtc() => (format, 1.0),
            _ => (if plan.opaque { PixelFormat::Etc2 } else { PixelFormat::Etc2Rgba }, 2.0),
        };
        let [across, down] =
            [format.info().block_width, format.info().block_height].map(|side| side.max(4) as usize);
        let (columns, rows) = (plane.width.div_ceil(across), plane.height.div_ceil(down));
        let blocks = columns * rows;
        let count = (blocks / share).max(least).min(blocks);
        // One block from each equal run, at a place that does not keep step with the picture.
        let corner = |pick: usize| {
            let run = |pick: usize| (pick as u64 * blocks as u64 / count as u64) as usize;
            let block = run(pick)
                + ((pick as u32).wrapping_mul(0x9E37_79B9) >> 8) as usize % (run(pick + 1) - run(pick));
            [block % columns * across, block / columns * down]
        };
        let corners: Vec<_> = (0..count).map(corner).collect();
        let sample = Plane::from_fn([count * across, down], |x, y| {
            let [left, top] = corners[x / across];
            plane.at((left + x % across).min(plane.width - 1), (top + y).min(plane.height - 1))
        });

        let (width, height) = (sample.width, sample.height);
        let mut encoded = vec![0; format.image_bytes(width as u32, height as u32) as usize];
        let color_space =
            if format == plan.desc.format { plan.options.color_space } else { ColorSpace::Linear };
        let options = hotpot_codec::Options { rdo: 0.0, color_space, ..plan.options };
        hotpot_codec::encode(
            format,
            T::for_codec(Surface { texels: &sample.texels, width, height }),
            &options,
            &mut encoded,
        )?;
        let loss = self.loss(&sample.texels, &T::decode(format, width as u32, height as u32, &encoded)?);
        Ok(loss.scaled_to(plane.texels.len() as f64, factor))
    }
}

impl Loss {
    /// The loss of as many as `texels` like these, times `factor`.
    pub fn scaled_to(self, texels: f64, factor: f64) -> Self {
        let [color, blended, alpha, angle, crossings] =
            [self.color, self.blended, self.alpha, self.angle, self.crossings]
                .map(|sum| sum * factor * texels / self.texels);
        Self { texels, color, blended, alpha, angle, crossings }
    }
}

//! What encoding costs an image.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use hotpot_runtime::texture::Content;
use hotpot_runtime::{ColorSpace, PixelFormat};
use rayon::prelude::*;

use crate::Result;
use crate::texture::Usage;
use crate::texture::plan::Plan;
use crate::texture::plane::{Plane, Sample};
use crate::texture::space::{channel, sum_texels, with_alpha};

/// Sums of errors over some texels, with values from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Loss {
    pub texels: f64,
    /// Those that are not wholly transparent.
    pub visible: f64,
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
            visible: a.visible + b.visible,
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
    /// Whether the format has one bit of alpha, so that only the alpha test can be judged.
    pub has_one_bit_alpha: bool,
}

impl Judge {
    pub fn new(plan: &Plan) -> Self {
        Self {
            colors: plan.desc.format.info().channels.trim_end_matches('a').len(),
            by_angle: plan.usage == Usage::Normal,
            alpha_test: plan.keeps_coverage.then_some(plan.options.alpha_threshold),
            alpha_hides_color: plan.space.weighted && !plan.premultiplies,
            is_light: plan.desc.content == Content::Light,
            has_one_bit_alpha: matches!(plan.desc.format, PixelFormat::Bc1a | PixelFormat::Etc2A1),
        }
    }

    /// The sums are made in a fixed order, so that they do not depend on the thread count.
    pub fn loss<T: Sample>(&self, wanted: &[[T; 4]], found: &[[T; 4]]) -> Loss {
        const RUN: usize = 1 << 12;
        if wanted.len() <= RUN {
            return self.run_loss(wanted, found);
        }
        let runs = wanted.par_chunks(RUN).zip(found.par_chunks(RUN)).with_min_len(8);
        runs.map(|(wanted, found)| self.run_loss(wanted, found)).collect::<Vec<_>>().into_iter().sum()
    }

    fn run_loss<T: Sample>(&self, wanted: &[[T; 4]], found: &[[T; 4]]) -> Loss {
        let [plain, blended, visible] =
            dispatch!(Level::new(), simd => self.squared_errors(simd, wanted, found));
        let colors = |sums: [f32; 4]| sums[..self.colors].iter().copied().map(f64::from).sum();
        let texels = wanted.len() as f64;
        let mut loss = Loss {
            texels,
            visible: if self.alpha_hides_color { visible[3].into() } else { texels },
            color: colors(plain),
            blended: colors(blended),
            alpha: plain[3].into(),
            ..Loss::default()
        };
        if let Some(cutoff) = self.alpha_test {
            let passes = |texel: &[T; 4]| texel[3].to_byte() >= cutoff;
            loss.crossings = wanted.iter().zip(found).filter(|(a, b)| passes(a) != passes(b)).count() as f64;
        }
        if self.by_angle {
            let differing = wanted.iter().zip(found).filter(|(wanted, found)| wanted != found);
            let angle = |(a, b): (&[T; 4], &[T; 4])| self.squared_angle(a.map(T::to_unit), b.map(T::to_unit));
            loss.angle = differing.map(angle).map(f64::from).sum();
        }
        loss
    }

    /// For each channel: the squared error where either texel is seen, the same after multiplying by alpha,
    /// and the count of wanted texels that are seen.
    #[inline(always)]
    fn squared_errors<S: Simd, T: Sample>(
        &self,
        simd: S,
        wanted: &[[T; 4]],
        found: &[[T; 4]],
    ) -> [[f32; 4]; 3] {
        let [zero, one] = [f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0)];
        let [mut plain, mut blended, mut visible] = [zero; 3];
        let ((wanted, wanted_rest), (found, found_rest)) =
            (wanted.as_flattened().as_chunks::<16>(), found.as_flattened().as_chunks::<16>());
        let mut rests = [[T::default(); 16]; 2];
        rests[0][..wanted_rest.len()].copy_from_slice(wanted_rest);
        rests[1][..found_rest.len()].copy_from_slice(found_rest);
        for (wanted, found) in wanted.iter().zip(found).chain([(&rests[0], &rests[1])]) {
            let [mut a, mut b] = [T::load(simd, wanted), T::load(simd, found)];
            if self.is_light {
                [a, b] = [with_alpha(simd, a / (a.abs() + 1.0), a), with_alpha(simd, b / (b.abs() + 1.0), b)];
            }
            if !self.alpha_hides_color {
                plain += (a - b) * (a - b);
                continue;
            }
            let [mut cover_a, cover_b] = [channel(simd, a, 3), channel(simd, b, 3)];
            if self.has_one_bit_alpha && self.alpha_test.is_some() {
                // The test's outcome is counted apart, and the colour of what fails it is never seen.
                cover_a = cover_b;
            }
            let gap = (cover_a + cover_b).simd_gt(0.0).select(a - b, zero);
            let blended_gap = a * cover_a - b * cover_b;
            plain += gap * gap;
            blended += blended_gap * blended_gap;
            visible += cover_a.simd_gt(0.0).select(one, zero);
        }
        let blended = if self.alpha_hides_color { blended } else { plain };
        [sum_texels(plain).to_array(), sum_texels(blended).to_array(), sum_texels(visible).to_array()]
    }

    /// The worst of three PSNRs, in dB: of colour over the whole image, and of blended colour and of alpha
    /// over its visible part, so that a wide transparent margin hides nothing.
    pub fn least_psnr(&self, loss: Loss) -> f64 {
        let alpha =
            if self.has_one_bit_alpha && self.alpha_test.is_some() { loss.crossings } else { loss.alpha };
        let (colors, visible) = (self.colors as f64, loss.visible.max(1.0));
        let error =
            (loss.color / colors / loss.texels).max(loss.blended / colors / visible).max(alpha / visible);
        -10.0 * libm::log10(error)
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
        let (columns, rows) = block_counts(plane.size(), format);
        let count = (columns * rows / share).max(least).min(columns * rows);
        let (sample, _) = sample_blocks(&plane.texels, plane.width, format, count);
        let color_space =
            if format == plan.desc.format { plan.options.color_space } else { ColorSpace::Linear };
        let encoded =
            sample.encoded(format, &hotpot_codec::Options { rdo: 0.0, color_space, ..plan.options })?;
        let found = T::decode_encoded(format, sample.width as u32, sample.height as u32, &encoded)?;
        Ok(self.loss(&sample.texels, &found).scaled_to(plane.texels.len() as f64, factor))
    }
}

/// An uncompressed format is sampled in 4×4 blocks too.
fn block_size(format: PixelFormat) -> [usize; 2] {
    [format.info().block_width, format.info().block_height].map(|side| side.max(4) as usize)
}

fn block_counts([width, height]: [usize; 2], format: PixelFormat) -> (usize, usize) {
    let [across, down] = block_size(format);
    (width.div_ceil(across), height.div_ceil(down))
}

/// `count` of an image's blocks side by side, and their indices.
pub(super) fn sample_blocks<T: Sample>(
    texels: &[[T; 4]],
    width: usize,
    format: PixelFormat,
    count: usize,
) -> (Plane<T>, Vec<usize>) {
    let ([across, down], height) = (block_size(format), texels.len() / width);
    let (columns, rows) = block_counts([width, height], format);
    // One block from each equal run, at a place that does not keep step with the picture.
    let run = |pick: usize| (pick as u64 * (columns * rows) as u64 / count as u64) as usize;
    let scatter = |pick: usize| ((pick as u32).wrapping_mul(0x9E37_79B9) >> 8) as usize;
    let picked =
        Vec::from_iter((0..count).map(|pick| run(pick) + scatter(pick) % (run(pick + 1) - run(pick))));
    let mut sample = Plane::blank([count * across, down]);
    for (pick, block) in picked.iter().enumerate() {
        let (left, top) = (block % columns * across, block / columns * down);
        for y in 0..down {
            let row = &texels[(top + y).min(height - 1) * width..][..width];
            let out = &mut sample.texels[(y * count + pick) * across..][..across];
            out.iter_mut().zip(left..).for_each(|(out, x)| *out = row[x.min(width - 1)]);
        }
    }
    (sample, picked)
}

impl Loss {
    /// The loss of as many as `texels` like these, times `factor`.
    pub fn scaled_to(self, texels: f64, factor: f64) -> Self {
        let [color, blended, alpha, angle, crossings] =
            [self.color, self.blended, self.alpha, self.angle, self.crossings]
                .map(|sum| sum * factor * texels / self.texels);
        Self { texels, visible: self.visible * texels / self.texels, color, blended, alpha, angle, crossings }
    }
}

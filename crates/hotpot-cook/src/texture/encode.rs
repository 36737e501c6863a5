//! The last steps for a stripe of one level: what is done to the stored texels but not to the next mip.

use std::borrow::Cow;
use std::ops::Range;

use hotpot_codec::Surface;
use hotpot_runtime::{ColorSpace, PixelFormat};
use rayon::prelude::*;

use super::choose::gauge::Gauge;
use super::coverage::AlphaCurve;
use super::plan::Plan;
use super::plane::{Plane, Sample};
use super::space::Space;
use super::stripes::Window;
use super::{Swizzle, TextureSettings, spread};
use crate::Result;

/// Encodes the stripes of one 2D image.
pub(super) struct Encoder<'a> {
    pub plan: &'a Plan,
    pub settings: &'a TextureSettings,
    /// The format that the file's buffer takes.
    pub format: PixelFormat,
    pub size: [usize; 2],
    pub alpha_curve: Option<AlphaCurve>,
    /// The stripes to encode, if not all.
    pub part: Option<super::Part>,
    /// What measures the loss, with the index of this face, layer or slice.
    pub gauge: Option<(&'a Gauge<'a>, usize)>,
}

/// Rows in a stripe. This depends on nothing but the texture, as it shapes the result.
pub(super) fn stripe_rows(width: usize, least_texels: usize, block_height: usize) -> usize {
    // Neighbouring stripes both filter the rows between them, which costs too much in thinner ones.
    const LEAST_ROWS: usize = 32;
    // Dither patterns and spreading's cells repeat within 16 rows.
    let unit = if 16_usize.is_multiple_of(block_height) { 16 } else { 4 * block_height };
    (least_texels / width).max(LEAST_ROWS).next_multiple_of(unit)
}

impl Encoder<'_> {
    pub fn stripe_rows(&self) -> usize {
        if hotpot_codec::needs_whole_image(self.format) {
            return self.size[1];
        }
        // Rate-distortion optimisation finds more to reuse in a longer run.
        let least_texels = if self.plan.options.rdo > 0.0 { 1 << 18 } else { 1 << 16 };
        stripe_rows(self.size[0], least_texels, self.format.info().block_height as usize)
    }

    /// The rows just above and below a stripe.
    pub fn neighbours(&self, rows: &Range<usize>) -> [usize; 2] {
        [rows.start as isize - 1, rows.end as isize].map(|row| self.plan.wrap.0[1].index(row, self.size[1]))
    }

    pub fn encode<T: Sample>(
        &self,
        source: &Window<'_, T>,
        rows: Range<usize>,
        out: &mut [u8],
    ) -> Result<()> {
        let is_own = self.part.is_none_or(|part| part.has(rows.start / self.stripe_rows()));
        if !is_own && self.gauge.is_none() {
            return Ok(());
        }
        let texels = self.finish(source, rows.clone());
        if is_own {
            self.encode_texels(&texels, out)?;
        }
        // Every part of a texture measures all of it, so that they agree on its format.
        let Some((gauge, image)) = self.gauge else { return Ok(()) };
        if !gauge.add_sample([image, rows.start], &texels, is_own.then_some(out))? {
            let mut blocks = Cow::Borrowed(&*out);
            if !is_own {
                self.encode_texels(&texels, blocks.to_mut())?;
            }
            let found = T::decode_encoded(self.format, self.size[0] as u32, rows.len() as u32, &blocks)?;
            gauge.add([image, rows.start], &texels, &found);
        }
        Ok(())
    }

    fn encode_texels<T: Sample>(&self, texels: &[[T; 4]], out: &mut [u8]) -> Result<()> {
        let (format, [width, height], options) = (self.format, self.size, &self.plan.options);
        let encode = |(texels, out): (&[[T; 4]], &mut [u8])| {
            hotpot_codec::encode(
                format,
                T::for_codec(Surface { texels, width, height: texels.len() / width }),
                options,
                out,
            )
        };
        let has_independent_blocks =
            format.is_compressed() && !hotpot_codec::needs_whole_image(format) && options.rdo == 0.0;
        if !has_independent_blocks || height / self.stripe_rows() >= 4 * rayon::current_num_threads() {
            return Ok(encode((texels, out))?);
        }
        // Too few stripes to keep every core busy.
        let rows = ((1 << 14) / width).max(1).next_multiple_of(format.info().block_height as usize);
        let pieces = out.par_chunks_mut(format.image_bytes(width as u32, rows as u32) as usize);
        Ok(texels.par_chunks(rows * width).zip(pieces).try_for_each(encode)?)
    }

    fn finish<'a, T: Sample>(&self, source: &Window<'a, T>, rows: Range<usize>) -> Cow<'a, [[T; 4]]> {
        let plan = self.plan;
        let mut texels = Cow::Borrowed(source.rows(rows.start, rows.len()));
        if let Some(curve) = &self.alpha_curve {
            curve.apply(texels.to_mut());
        }
        if plan.premultiplies {
            // A GPU blends in linear light only when the format tells it to.
            let plain =
                Space { srgb: plan.desc.color_space == ColorSpace::Srgb, weighted: false, ..plan.space };
            Space { weighted: true, ..plain }.convert(&plain, texels.to_mut());
        } else if plan.space.weighted && !plan.keeps_hidden_color {
            let stripe = spread::Stripe {
                width: self.size[0],
                wrap_across: plan.wrap.0[0],
                neighbours: self.neighbours(&rows).map(|row| source.row(row)),
                is_whole: rows.len() == self.size[1],
            };
            stripe.spread(texels.to_mut());
        }
        if plan.flips_green {
            texels.to_mut().iter_mut().for_each(|texel| texel[1] = T::ONE - texel[1]);
        }
        if let Some(Swizzle(selectors)) = self.settings.swizzle {
            let mut before = [[T::default(); 4]; 256];
            for run in texels.to_mut().chunks_mut(before.len()) {
                before[..run.len()].copy_from_slice(run);
                (0..4).for_each(|channel| select(&before, selectors[channel], run, channel));
            }
        }
        texels
    }
}

impl Plan {
    /// A whole image as the encoder would get it.
    pub fn finished<T: Sample>(&self, settings: &TextureSettings, plane: &Plane<T>) -> Plane<T> {
        let encoder = Encoder {
            plan: self,
            settings,
            format: self.desc.format,
            size: plane.size(),
            alpha_curve: None,
            part: None,
            gauge: None,
        };
        let texels = encoder.finish(&Window::whole(plane), 0..plane.height).into_owned();
        Plane { width: plane.width, height: plane.height, texels }
    }
}

/// Fills a channel of `out` with the channel of `texels`, or the constant, that a [`Swizzle`] selector stands for.
pub(super) fn select<T: Sample>(texels: &[[T; 4]], selector: usize, out: &mut [[T; 4]], channel: usize) {
    match selector {
        0..=Swizzle::ALPHA => {
            out.iter_mut().zip(texels).for_each(|(out, texel)| out[channel] = texel[selector])
        }
        _ => {
            let value = if selector == Swizzle::ONE { T::ONE } else { T::default() };
            out.iter_mut().for_each(|out| out[channel] = value);
        }
    }
}

//! The quality floor of `format = auto`: an image that its usual format would ruin takes a better one.

use hotpot_runtime::PixelFormat;

use super::format::holds_shape;
use super::gauge::Region;
use super::with_format;
use crate::Result;
use crate::texture::pipeline::Job;
use crate::texture::{Cooked, Format, Recipe, Shape};

/// An image with no longer side is seen texel by texel, so it has the higher floor.
pub(in crate::texture) const SMALL_SIDE: u32 = 128;

/// The least PSNR, in dB, of an image or sprite of this size.
pub fn least_psnr(size: [u32; 2]) -> f64 {
    if size[0].max(size[1]) <= SMALL_SIDE { 30.0 } else { 25.0 }
}

impl Recipe {
    /// Whether the floor may change the format.
    pub fn has_floor(&self) -> bool {
        self.quality_floor && self.fixed_format().is_none() && self.settings.min_psnr.is_none()
    }

    /// The platform's next format after `format` that loses less and has all of its channels.
    pub(crate) fn next_better(&self, format: PixelFormat, shape: Shape, opaque: bool) -> Option<PixelFormat> {
        use PixelFormat::*;
        // In 16ths of a bit, which tells every pair of ASTC block sizes apart.
        let rate = |format: PixelFormat| {
            let info = format.info();
            info.block_bytes * 128 / (info.block_width * info.block_height)
        };
        let colors = |format: PixelFormat| format.info().channels.trim_end_matches('a').len();
        let is_better = |&other: &PixelFormat| {
            // These spend their second half on alpha alone, and 16-bit formats lose as much as blocks do.
            let gains_nothing = (opaque && matches!(other, Bc2 | Bc3 | Etc2Rgba))
                || matches!(other, Rgb565 | Rgba4444 | Rgba5551);
            rate(other) > rate(format)
                && !gains_nothing
                && (opaque || other.has_alpha())
                && colors(other) >= colors(format)
                && !hotpot_codec::takes_floats(other)
                && self.target.loads(self.container, other)
                && holds_shape(self, shape, other)
        };
        let usage = self.settings.usage.unwrap_or(crate::texture::Usage::Color);
        let ladder = self.target.ladder.iter().filter_map(Format::fixed);
        let is_lossy = format.is_compressed() && !hotpot_codec::takes_floats(format);
        let better = self.target.candidates(usage).chain(ladder).filter(|_| is_lossy).filter(is_better);
        better.min_by_key(|&other| (rate(other), other.is_compressed()))
    }
}

/// Cooks in the usual format and, while that falls under the floor, in the next better one.
pub(in crate::texture) fn cook(job: &mut Job<'_>, usual: &Recipe) -> Result<Cooked> {
    let (mut better, mut notes) = (None::<Recipe>, Vec::new());
    loop {
        let recipe = better.as_ref().unwrap_or(usual);
        let next = |job: &Job<'_>| {
            let plan = job.plan(recipe)?;
            let (sizing, mut format) = (job.sizing(usual), Some(plan.desc.format));
            let step = || {
                format = usual.next_better(format?, sizing.shape, plan.opaque);
                format
            };
            let next = std::iter::from_fn(step).find(|&format| sizing.suits(format));
            Ok::<_, crate::Error>((plan.desc, next))
        };
        let (desc, has_better) = next(job).map(|(desc, next)| (desc, next.is_some()))?;
        let floor = least_psnr(desc.true_size);
        let mut cooked = match has_better {
            true => match job.cook_above(recipe, &Region::whole(desc.true_size, floor))? {
                Ok(cooked) => cooked,
                Err(reached) => {
                    // Cooking may have shown that the image is not opaque after all.
                    let (desc, next) = next(job)?;
                    notes.push(format!("{} gives {reached:.1} dB, under the floor of {floor}", desc.format));
                    better = Some(with_format(usual, next.unwrap_or(desc.format)));
                    continue;
                }
            },
            false => job.cook(recipe)?,
        };
        if better.is_some() {
            let format = Format::setting_for(cooked.desc.format);
            notes.push(format!("format = {format}: the platform's next better format"));
            cooked.notes.splice(..0, notes);
        }
        return Ok(cooked);
    }
}

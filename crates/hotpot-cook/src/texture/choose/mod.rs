//! Choosing a format and size: by the platform's preference, and by trial for a quality floor or a budget.

pub(super) mod floor;
pub(super) mod format;
pub(super) mod gauge;
pub(super) mod inspect;
mod loss;
pub(super) mod min_psnr;
pub(super) mod survey;

use hotpot_runtime::PixelFormat;

use super::pipeline::Job;
use super::plan::Plan;
use super::{Format, Recipe, Usage};

/// `recipe` with its format fixed.
pub(super) fn with_format(recipe: &Recipe, format: PixelFormat) -> Recipe {
    let mut recipe = recipe.clone();
    recipe.settings.format = Some(Format::Fixed(format));
    recipe
}

/// The platform's formats that could stand in for the one that `auto` chose, with that one.
///
/// A stand-in has every channel that a shader written for the usual format reads.
fn stand_ins(job: &Job<'_>, recipe: &Recipe, usual: &Plan) -> Vec<PixelFormat> {
    use PixelFormat::*;
    let usual_format = Format::setting_for(usual.desc.format);
    let stands_in = |&format: &PixelFormat| {
        let has_one_bit_alpha = matches!(format, Bc1a | Etc2A1 | Rgba5551);
        // Mips turn hard edges soft, and only an alpha test can do without the softness.
        let has_enough_alpha = match has_one_bit_alpha {
            true => !usual.opaque && (usual.keeps_coverage || usual.desc.levels == 1),
            false => usual.opaque || format.has_alpha(),
        };
        let colors = |format: PixelFormat| format.info().channels.trim_end_matches('a').len();
        has_enough_alpha
            && colors(format) >= colors(usual_format)
            && hotpot_codec::takes_floats(format) == hotpot_codec::takes_floats(usual.desc.format)
            && (usual.usage == Usage::Hdr || !hotpot_codec::takes_floats(format))
            && recipe.target.loads(recipe.container, format)
            && format::holds_shape(recipe, job.sources.shape, format)
            && job.sizing(recipe).suits(format)
    };
    let ladder = recipe.target.ladder.iter().filter_map(Format::fixed).filter(stands_in);
    [usual_format].into_iter().chain(ladder.filter(|&format| format != usual_format)).collect()
}

//! What a texture would cost and lose in each format and size, for fitting a game into a budget.

use std::num::NonZeroU32;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::loss::{Judge, Loss};
use super::{stand_ins, with_format};
use crate::Result;
use crate::texture::pass::pass;
use crate::texture::pipeline::Job;
use crate::texture::plan::Plan;
use crate::texture::plane::{Plane, Sample};
use crate::texture::resample::{Edge, Resampler};
use crate::texture::stripes::{Feed, Window};
use crate::texture::{Filter, Format, Recipe, Resize, SizeRule};

/// One way to cook a texture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The `format` setting.
    pub format: Format,
    /// The `max-size` setting, if it is to be shrunk.
    pub max_size: Option<NonZeroU32>,
    /// Width and height.
    pub size: [u32; 2],
    /// What a GPU holds.
    pub gpu_bytes: u64,
    /// An estimate of the squared error that can be seen, summed over the texels and channels of the
    /// unshrunk texture, with values from 0 to 1.
    pub loss: f64,
}

/// Smoothing an enlarged image leaves about this much of its encoder's noise.
const NOISE_LEFT: f64 = 0.5;

pub(in crate::texture) fn survey(job: &Job<'_>, recipe: &Recipe) -> Result<Vec<Choice>> {
    let usual = job.plan(recipe)?;
    match hotpot_codec::takes_floats(usual.desc.format) {
        true => choices::<f32>(job, recipe, &usual),
        false => choices::<u8>(job, recipe, &usual),
    }
}

fn choices<T: Sample>(job: &Job<'_>, recipe: &Recipe, usual: &Plan) -> Result<Vec<Choice>> {
    let formats = match recipe.fixed_format() {
        Some(format) => vec![format],
        None => {
            // A budget may resample an image to whole blocks, which `auto` alone would not.
            let mut resampling = recipe.clone();
            resampling.settings.resize.get_or_insert(Resize::Blocks);
            let mut formats = stand_ins(job, &resampling, &job.plan(&resampling)?);
            let own = Format::setting_for(usual.desc.format);
            formats.retain(|&format| format != own);
            [own].into_iter().chain(formats).collect()
        }
    };
    let keeps_size = usual.usage.is_exact()
        || recipe.nearest
        || recipe.size_rule == SizeRule::Fixed
        || matches!(recipe.settings.resize, Some(Resize::To(..)));
    let judge = Judge { by_angle: false, alpha_test: None, ..Judge::new(usual) };
    let full = job.top_level::<T>(recipe, usual)?;

    // Three quarters, a half, three eighths, a quarter...: each is made from the one twice its size.
    let longest = usual.desc.width.max(usual.desc.height);
    let sides = (0..)
        .map(|step| (longest * [4, 3][step % 2] / 4) >> (step / 2))
        .take_while(|&side| side >= 4.min(longest));
    let mut scaled: Vec<Vec<Plane<T>>> = Vec::new();
    let mut choices: Vec<Choice> = Vec::new();
    for (step, side) in sides.take(if keeps_size { 1 } else { usize::MAX }).enumerate() {
        let max_size = NonZeroU32::new(side).filter(|_| step > 0);
        let plan_for = |&format| {
            let mut recipe = with_format(recipe, format);
            recipe.settings.max_size = max_size.or(recipe.settings.max_size);
            let plan = job.plan(&recipe).ok()?;
            let size = [plan.desc.width, plan.desc.height];
            let is_new =
                !choices.iter().any(|known| (known.format, known.size) == (Format::Fixed(format), size));
            is_new.then_some((format, size, plan))
        };
        let plans: Vec<_> = formats.iter().filter_map(plan_for).collect();
        if step > 0 {
            let size = match plans.first() {
                Some((_, size, _)) => size.map(|side| side as usize),
                None => full[0].size().map(|full| (full * side as usize / longest as usize).max(1)),
            };
            let larger = step.checked_sub(3).map_or(&full, |index| &scaled[index]);
            scaled.push(larger.iter().map(|plane| resized(plane, size, usual)).collect::<Result<_>>()?);
        }
        let planes = scaled.last().unwrap_or(&full);
        let blur = match step {
            0 => Loss::default(),
            _ => full.iter().zip(planes).map(|(full, small)| blur(full, small, usual, &judge)).sum(),
        };
        let finished: Vec<_> = planes.iter().map(|plane| usual.finished(&recipe.settings, plane)).collect();
        let texels = (full.len() * full[0].texels.len()) as f64;
        for (format, size, plan) in plans {
            let noise =
                finished.iter().map(|plane| judge.sampled(plane, &plan, 64, 48)).sum::<Result<Loss>>()?;
            let noise = noise.scaled_to(texels, if step == 0 { 1.0 } else { NOISE_LEFT });
            let loss = blur.blended + blur.alpha + noise.blended + noise.alpha;
            choices.push(Choice {
                format: Format::Fixed(format),
                max_size,
                size,
                gpu_bytes: plan.desc.gpu_bytes(),
                loss,
            });
        }
    }
    Ok(choices)
}

pub(super) fn resized<T: Sample>(plane: &Plane<T>, size: [usize; 2], plan: &Plan) -> Result<Plane<T>> {
    let resampler =
        Resampler::new(plane.size(), size, plan.filter, plan.space, Edge::Wrap(plan.wrap.planar()));
    pass(Feed::Borrowed(plane), None, Some(&resampler)).map_err(|interruption| interruption.into_error())
}

/// What is lost when a GPU enlarges `small` to stand for `full`, judged by a sample of the rows.
pub(super) fn blur<T: Sample>(full: &Plane<T>, small: &Plane<T>, plan: &Plan, judge: &Judge) -> Loss {
    let enlarge =
        Resampler::new(small.size(), full.size(), Filter::Tent, plan.space, Edge::Wrap(plan.wrap.planar()));
    let window = Window::whole(small);
    // An odd step visits every phase of the filter. The more an image is shrunk, the more alike its rows lose.
    let step = ((full.height / 32).min(16) * full.height / small.height / 2).min(full.height / 8) | 1;
    let rows = (step / 2..full.height).into_par_iter().step_by(step).with_min_len(16).map(|y| {
        let mut row = vec![[T::default(); 4]; full.width];
        enlarge.run(&window, y, &mut row);
        judge.loss(&full.texels[y * full.width..][..full.width], &row)
    });
    rows.collect::<Vec<_>>().into_iter().sum::<Loss>().scaled_to(full.texels.len() as f64, 1.0)
}

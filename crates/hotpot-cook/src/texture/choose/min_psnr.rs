//! `min-psnr`: the smallest format that is good enough for one image.

use hotpot_runtime::PixelFormat;
use hotpot_runtime::texture::Texture;

use super::loss::{Judge, Loss};
use super::{stand_ins, with_format};
use crate::Result;
use crate::texture::decode::Level;
use crate::texture::pipeline::Job;
use crate::texture::plan::Plan;
use crate::texture::plane::{Plane, Sample};
use crate::texture::{Cooked, Format, Recipe};

/// A format whose sample misses the floor by more than this many dB is not tried in full.
const HOPELESS: f64 = 2.0;

pub(in crate::texture) fn cook(job: &mut Job<'_>, recipe: &Recipe, floor: f64) -> Result<Cooked> {
    let usual = job.plan(recipe)?;
    match hotpot_codec::takes_floats(usual.desc.format) {
        true => search::<f32>(job, recipe, &usual, floor),
        false => search::<u8>(job, recipe, &usual, floor),
    }
}

/// Whether the format that `recipe` fixes reaches its `min-psnr`.
pub(in crate::texture) fn is_reached(job: &mut Job<'_>, recipe: &Recipe) -> Result<bool> {
    let (floor, plan) = (recipe.settings.min_psnr.map_or(0.0, f64::from), job.plan(recipe)?);
    let wanted = job.top_level::<u8>(recipe, &plan)?;
    let wanted: Vec<_> = wanted.iter().map(|plane| plan.finished(&recipe.settings, plane)).collect();
    Ok(measure(&Judge::new(&plan), &wanted, &job.cook(recipe)?)? >= floor)
}

fn measure<T: Sample>(judge: &Judge, wanted: &[Plane<T>], cooked: &Cooked) -> Result<f64> {
    let level = Level::new(&Texture::open(&cooked.bytes)?, 0)?;
    let loss = (0..).zip(wanted).map(|(index, plane)| Ok(judge.loss(&plane.texels, &level.texels(index)?)));
    Ok(score(judge, loss.sum::<Result<Loss>>()?))
}

fn search<T: Sample>(job: &mut Job<'_>, recipe: &Recipe, usual: &Plan, floor: f64) -> Result<Cooked> {
    let mut formats = vec![Format::setting_for(usual.desc.format)];
    if recipe.fixed_format().is_none() {
        formats = stand_ins(job, recipe, usual);
        let exact = match hotpot_codec::takes_floats(usual.desc.format) {
            true => [PixelFormat::Rgba16f, PixelFormat::Rgba32f],
            false => [PixelFormat::Rgba8, PixelFormat::Bgra8],
        };
        formats.extend(exact.into_iter().find(|&format| recipe.target.loads(recipe.container, format)));
        formats.dedup();
    }
    let plan_for =
        |format| Some(with_format(recipe, format)).and_then(|recipe| Some((job.plan(&recipe).ok()?, recipe)));
    let mut trials: Vec<_> = formats.into_iter().filter_map(plan_for).collect();
    trials.sort_by_key(|(plan, _)| plan.desc.gpu_bytes());

    let judge = Judge::new(usual);
    let mut wanted: Vec<Plane<T>> = Vec::new();
    let mut notes = Vec::new();
    for (index, (plan, recipe)) in trials.iter().enumerate() {
        let (format, is_last) = (Format::setting_for(plan.desc.format), index + 1 == trials.len());
        if wanted
            .first()
            .is_none_or(|plane| plane.size() != [plan.desc.width as usize, plan.desc.height as usize])
        {
            wanted = job
                .top_level::<T>(recipe, plan)?
                .iter()
                .map(|plane| plan.finished(&recipe.settings, plane))
                .collect();
        }
        let sampled =
            wanted.iter().map(|plane| judge.sampled(plane, plan, 32, 1024)).sum::<Result<Loss>>()?;
        let estimate = score(&judge, sampled);
        if estimate < floor - HOPELESS && !is_last && !format.is_basis() {
            notes.push(format!("{format} gives about {estimate:.1} dB, under min-psnr"));
            continue;
        }
        let mut cooked = job.cook(recipe)?;
        let reached = measure(&judge, &wanted, &cooked)?;
        if reached < floor && !is_last {
            notes.push(format!("{format} gives {reached:.1} dB, under min-psnr"));
            continue;
        }
        match reached < floor {
            true => cooked.warnings.push(format!(
                "{format} gives {reached:.1} dB, and min-psnr is {floor}: no better format is open to it"
            )),
            false => {
                notes.push(format!("format = {format}: the smallest to reach min-psnr, with {reached:.1} dB"))
            }
        }
        cooked.notes.splice(..0, notes);
        return Ok(cooked);
    }
    job.cook(recipe)
}

/// The worst of the measures that apply, each in dB.
///
/// An angle scores as the PSNR that X and Y would need to tilt a flat normal as far; the alpha test
/// scores 40 dB when 1% of texels change sides, and 20 dB more for each tenth of that.
fn score(judge: &Judge, loss: Loss) -> f64 {
    let crossed = loss.crossings / loss.texels;
    let errors =
        [loss.color / judge.colors as f64, loss.alpha, loss.angle / 8.0].map(|sum| sum / loss.texels);
    -10.0 * libm::log10(errors.into_iter().fold(crossed * crossed, f64::max))
}

//! How a cooked texture looks beside its source, for the report.

use hotpot_runtime::texture::{Content, Texture};

use super::loss::{Judge, Loss};
use super::survey::{blur, resized};
use crate::Result;
use crate::texture::decode::to_png;
use crate::texture::pipeline::Job;
use crate::texture::plan::Plan;
use crate::texture::plane::{Plane, Sample};
use crate::texture::source::{Source, Wanted};
use crate::texture::{Filter, Format, Recipe, read_as};

/// The side of the close-ups.
const CLOSE_UP: usize = 128;
/// An image that a halving and enlarging leaves this good, in dB, has no detail at its own size.
const NO_DETAIL: f64 = 50.0;

/// Facts about a texture's first image.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// Width and height as cooked.
    pub size: [u32; 2],
    /// The source's width and height.
    pub source_size: [u32; 2],
    /// The PSNR of what can be seen, at the source's size: shrinking counts as loss.
    pub psnr: f64,
    /// Whether every texel of the source is opaque.
    pub opaque: bool,
    /// Whether every texel of the source is the same.
    pub solid: bool,
    /// Whether the source would look the same at half its size, as if it had been enlarged.
    pub enlarged: bool,
    /// If asked for, PNG files of the part that suffers most: from the source, and as cooked.
    pub close_ups: Option<[Vec<u8>; 2]>,
}

pub(in crate::texture) fn inspect(
    job: &Job<'_>,
    recipe: &Recipe,
    cooked: &[u8],
    close_ups: bool,
) -> Result<Inspection> {
    // A quality floor may have taken another format than the plan's first choice.
    let stored = Texture::open(cooked).ok().map(|texture| Format::setting_for(texture.desc().format));
    let recipe = &stored.map_or_else(|| recipe.clone(), |format| super::with_format(recipe, format));
    let plan = job.plan(recipe)?;
    match hotpot_codec::takes_floats(plan.desc.format) {
        true => measure::<f32>(job, recipe, plan, cooked, close_ups),
        false => measure::<u8>(job, recipe, plan, cooked, close_ups),
    }
}

fn measure<T: Sample>(
    job: &Job<'_>,
    recipe: &Recipe,
    mut plan: Plan,
    cooked: &[u8],
    close_ups: bool,
) -> Result<Inspection> {
    let source = job.first_image::<T>(recipe, &plan)?;
    let wanted = plan.finished(&recipe.settings, &source);
    let as_stored = Wanted { content: Content::Data, straight: false, ..plan.wanted };
    let mut found: Plane<T> = read_as(&Source::open(cooked, Default::default())?.chains[0][0], &as_stored)?;
    // From here on, enlarge as a GPU does: bilinearly, and with no regard to alpha.
    let judge = Judge { by_angle: false, alpha_test: None, ..Judge::new(&plan) };
    (plan.filter, plan.space.weighted, plan.space.normal) = (Filter::Tent, false, false);
    if found.size() != wanted.size() {
        found = resized(&found, wanted.size(), &plan)?;
    }
    let has_alpha = plan.desc.format.has_alpha() && !plan.opaque;
    let psnr = |loss: Loss| {
        let error = loss.blended + if has_alpha { loss.alpha } else { 0.0 };
        -10.0 * libm::log10(error / (loss.texels * (judge.colors + usize::from(has_alpha)) as f64))
    };

    let [width, height] = source.size();
    let solid = source.texels.iter().all(|texel| *texel == source.texels[0]);
    let is_doubled = (0..height).all(|y| (0..width).all(|x| source.at(x, y) == source.at(x & !1, y & !1)));
    let mut enlarged = !solid && width.min(height) >= 32 && is_doubled;
    if !solid && !enlarged && width.min(height) >= 32 {
        let half = resized(&wanted, [width / 2, height / 2], &plan)?;
        enlarged = psnr(blur(&wanted, &half, &plan, &judge)) > NO_DETAIL;
    }
    Ok(Inspection {
        size: [plan.desc.width, plan.desc.height],
        source_size: [width as u32, height as u32],
        psnr: psnr(judge.loss(&wanted.texels, &found.texels)),
        opaque: plan.opaque,
        solid,
        enlarged,
        close_ups: close_ups.then(|| worst_part(&wanted, &found, &judge, plan.desc.content)).transpose()?,
    })
}

fn worst_part<T: Sample>(
    wanted: &Plane<T>,
    found: &Plane<T>,
    judge: &Judge,
    content: Content,
) -> Result<[Vec<u8>; 2]> {
    let size = wanted.size().map(|side| side.min(CLOSE_UP));
    let starts = |axis: usize| {
        (0..wanted.size()[axis])
            .step_by(CLOSE_UP)
            .map(move |start| start.min(wanted.size()[axis] - size[axis]))
    };
    let crops = |[left, top]: [usize; 2]| {
        [wanted, found].map(|plane| Plane::from_fn(size, |x, y| plane.at(left + x, top + y)))
    };
    let loss = |corner| {
        let [wanted, found] = crops(corner);
        let loss = judge.loss(&wanted.texels, &found.texels);
        (loss.blended + loss.alpha, corner)
    };
    let corners = starts(1).flat_map(|top| starts(0).map(move |left| [left, top]));
    let (_, worst) = corners.map(loss).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let [wanted, found] = crops(worst).map(|crop| {
        let shown = |x: u32, y: u32| match crop.at(x as usize, y as usize).map(T::to_unit) {
            [r, _, _, a] if judge.colors == 1 => [r, r, r, a].into(),
            // Two-channel normals are shown with the blue that makes them recognisable.
            [r, g, _, a] if judge.colors == 2 => [r, g, 1.0, a].into(),
            texel => texel.into(),
        };
        to_png(image::Rgba32FImage::from_fn(size[0] as u32, size[1] as u32, shown).into(), content)
    });
    Ok([wanted?, found?])
}

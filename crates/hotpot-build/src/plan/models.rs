//! Whole models: a mesh, the files that it consumes, and its textures, each cooked once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use hotpot_cook::mesh::{Format, GlbImage};
use hotpot_cook::texture::Usage;
use rayon::prelude::*;

use super::hint::{GlbForm, Hint, Role, Slot};
use super::probe::{Image, Probed, Texture};
use super::steps::{self, MeshPlan, Selection, Steps};
use super::task::{Embedded, Inputs, Part, Refusal, Several, Task};
use super::{Planner, with_extension};
use crate::job::{MeshRecipe, Recipe};
use crate::manifest::{Kind, keys};
use crate::sources::Source;
use crate::{Digest, paths};

/// A file that is, or by its extension may be, a model.
pub struct Model<'a> {
    pub source: Arc<Source>,
    pub selection: Arc<Selection<'a>>,
    /// The output's path, if the manifest gives it.
    pub output: Option<&'a str>,
}

/// An image file's path, and which of the three readings of its texels a model needs. The first is the most
/// demanding.
type Reading = (Box<str>, u8);

fn reading(source: &Source, usage: Usage) -> Reading {
    (
        source.path.clone(),
        if usage == Usage::Normal {
            0
        } else if usage.is_color() {
            1
        } else {
            2
        },
    )
}

/// How models use an image file.
struct Use {
    source: Arc<Source>,
    slot: Slot,
    /// What the most demanding `.glb` among them can refer to; empty if there is none.
    glb_images: Vec<GlbImage>,
}

impl<'a> Planner<'a> {
    /// Adds `models`, and replaces the tasks of the files that they use. `pages` has the outputs of the
    /// images that data files name, which keep those names.
    pub(super) fn add_models(
        &mut self,
        models: Vec<(Model<'a>, Arc<Probed>)>,
        pages: &HashMap<Box<str>, String>,
    ) {
        let mut mesh_plans = HashMap::new();
        let (mut consumed, mut uses, mut sound) = (HashSet::new(), BTreeMap::new(), Vec::new());
        for (model, probed) in &models {
            let path = &*model.source.path;
            let may_be_script = model.selection.kind.is_none()
                && Format::from_extension(paths::split_extension(path).1) == Some(Format::Lua);
            if may_be_script && !probed.findings.is_model && probed.failure.is_none() {
                self.plan.tasks.push(Task {
                    output: path.into(),
                    step: self.steps.copy(),
                    inputs: Inputs::One(model.source.clone()),
                });
                continue;
            }
            let mesh_plan = mesh_plans.entry(Arc::as_ptr(&model.selection));
            let mesh_plan =
                mesh_plan.or_insert_with(|| self.steps.mesh(&model.selection).map(Arc::new)).clone();
            let glb_images = mesh_plan.as_ref().map_or(&[][..], |plan| &plan.recipe.glb_images);
            self.plan.warnings.extend(probed.misspellings());
            consumed.extend(
                probed
                    .findings
                    .companions
                    .iter()
                    .chain(&probed.findings.baked)
                    .filter_map(|name| probed.file(name))
                    .map(|file| file.path.clone()),
            );
            self.note_uses(probed, glb_images, &mut uses);
            match (&probed.failure, mesh_plan) {
                (Some(message), _) => {
                    self.plan.refusals.push(Refusal { name: path.into(), message: message.clone() })
                }
                (_, Err(cause)) => self.plan.refusals.push(Refusal::new(path, cause)),
                (_, Ok(mesh_plan)) => {
                    let named =
                        || with_extension(&self.place(path, path), mesh_plan.recipe.container.extension());
                    sound.push((model.output.map_or_else(named, String::from), model, probed, mesh_plan));
                }
            }
        }

        let mut outputs = HashMap::new();
        if self.manifest.resources.is_some() {
            // What the manifest lists stays as it is listed, and serves the models that can load it.
            for task in &self.plan.tasks {
                let loads = |used: &&Use| {
                    used.glb_images.is_empty()
                        || is_plain_glb_image(&task.output, &used.glb_images)
                        || steps::suits_glb(&task.step, &used.glb_images)
                };
                let own =
                    uses.range((task.name().into(), 0)..).take_while(|((path, _), _)| **path == *task.name());
                outputs.extend(
                    own.filter(|(_, used)| loads(used))
                        .map(|(key, _)| (key.clone(), task.output.to_string())),
                );
            }
        } else {
            consumed.retain(|path| self.select(path).kind.is_none());
            consumed.extend(uses.keys().map(|(path, _)| path.clone()));
            self.withdraw(|path| consumed.contains(path));
        }
        let mut first: Option<Reading> = None;
        for (key, used) in uses {
            let earlier = first.as_ref().filter(|first| first.0 == key.0);
            if !outputs.contains_key(&key) {
                let taken = pages.get(&key.0).or(earlier.and_then(|first| outputs.get(first)));
                let output = self.add_image_file(used, taken);
                outputs.extend(output.map(|output| (key.clone(), output)));
            }
            if earlier.is_none() {
                first = Some(key);
            }
        }
        let mut derived = HashMap::new();
        let embedded: Vec<_> = sound
            .iter()
            .map(|(output, model, probed, plan)| {
                self.add_embedded_images(output, model, probed, plan, &mut derived)
            })
            .collect();
        let tasks = sound.par_iter().zip(embedded).map(|((output, model, probed, plan), embedded)| {
            let files = probed.findings.textures.iter().filter_map(|texture| match &texture.image {
                Image::File(name) => Some((
                    &texture.key,
                    outputs.get(&reading(&*probed.file(name)?, texture.slot.usage))?.clone(),
                )),
                Image::Embedded(..) => None,
            });
            mesh_task(output, model, probed, plan, files.chain(embedded), &self.steps)
        });
        self.plan.tasks.par_extend(tasks);
    }

    fn note_uses(&mut self, probed: &Probed, glb_images: &[GlbImage], uses: &mut BTreeMap<Reading, Use>) {
        for texture in &probed.findings.textures {
            let Image::File(name) = &texture.image else { continue };
            let Some(source) = probed.file(name) else { continue };
            let slot = texture.slot;
            let used = uses.entry(reading(&source, slot.usage)).or_insert_with(|| Use {
                source,
                slot,
                glb_images: Vec::new(),
            });
            let ignores_alpha = slot.ignores_alpha && used.slot.ignores_alpha;
            let nearest = slot.nearest || used.slot.nearest;
            // The usage that loses least when the image is taken for another.
            let rank = |slot: Slot| {
                [Usage::Mask, Usage::Data, Usage::Color, Usage::Cutout, Usage::Normal]
                    .iter()
                    .position(|&usage| usage == slot.usage)
            };
            let greater = if rank(slot) > rank(used.slot) { slot } else { used.slot };
            used.slot = greater;
            if !glb_images.is_empty() {
                used.glb_images = glb_images.into();
            }
            (used.slot.ignores_alpha, used.slot.nearest) = (ignores_alpha, nearest);
        }
    }

    /// Plans an image that models use, and gives the output that they should point to. `first` is its
    /// output for another reading, if it has one.
    fn add_image_file(
        &mut self,
        Use { source, slot, glb_images }: Use,
        first: Option<&String>,
    ) -> Option<String> {
        let mut place = match source.path.trim_start_matches("../") {
            inner if paths::is_outside(&source.path) => format!("external/{inner}"),
            inner => inner.into(),
        };
        let selection = self.select(&place);
        if selection.skip {
            return None;
        }
        if selection.kind != Some(Kind::Copy) {
            place = self.place(&source.path, &place).into_owned();
        }
        if first.is_some() {
            let (stem, extension) = paths::split_extension(&place);
            place = format!("{stem}.{}.{extension}", slot.usage);
        }
        let has_one_usage = selection.kind == Some(Kind::Copy)
            || selection.settings.iter().any(|setting| setting.key == "usage");
        if first.is_some() && has_one_usage && glb_images.is_empty() {
            return first.cloned();
        }
        if selection.kind == Some(Kind::Copy) {
            self.plan.tasks.push(Task {
                output: place[..].into(),
                step: self.steps.copy(),
                inputs: Inputs::One(source),
            });
            return (glb_images.is_empty() || is_plain_glb_image(&place, &glb_images)).then_some(place);
        }
        // The material says what the image is, but only its name says which way its green points.
        let name = self.guess(&source.path).filter(|(guess, _)| guess.green_down && !slot.ignores_metadata);
        let hint = Hint { name, role: Role::Slot(slot), glb: None };
        self.add_image(&place, &selection, hint, &glb_images, || Inputs::One(source.clone()))
    }

    fn add_image(
        &mut self,
        place: &str,
        selection: &Arc<Selection<'a>>,
        hint: Hint,
        glb_images: &[GlbImage],
        inputs: impl Fn() -> Inputs,
    ) -> Option<String> {
        let in_form = |form| Hint { glb: Some(form), ..hint };
        let mut hints = vec![hint];
        if let Some(&best) = glb_images.first() {
            let form = if best == GlbImage::Ktx2 { GlbForm::Basis } else { GlbForm::Native };
            // raylib takes a metallic-roughness image apart texel by texel, which it cannot do in blocks.
            let is_read_by_texel = best == GlbImage::Dds
                && matches!(hint.role, Role::Slot(slot) if slot.usage == Usage::Data || slot.nearest);
            let usual = self.steps.texture(selection, in_form(form), None);
            let has_gpu_form = !matches!(best, GlbImage::Png | GlbImage::Jpeg) && !is_read_by_texel;
            hints = vec![in_form(form)];
            if !(has_gpu_form && usual.is_ok_and(|(step, _)| steps::suits_glb(&step, glb_images))) {
                // A format that the manifest asks for is made even when the model needs another.
                let is_asked_for = selection.settings.iter().any(|setting| {
                    setting.is_of(&keys::TEXTURE) && ["format", "container"].contains(&&*setting.key)
                });
                let native = self.steps.texture(selection, in_form(GlbForm::Native), None);
                let file = GlbForm::ImageFile { jpeg: glb_images.contains(&GlbImage::Jpeg) };
                hints = match native {
                    Ok((_, "png")) if is_asked_for => vec![in_form(GlbForm::Native)],
                    _ if is_asked_for => vec![in_form(GlbForm::Native), in_form(file)],
                    _ => vec![in_form(file)],
                };
            }
        }
        let mut output = None;
        for hint in hints {
            let task = self.texture_task(place, selection, hint, inputs());
            output = task.as_ref().ok().map(|task| task.output.to_string());
            self.add(inputs().name(), task);
        }
        output
    }

    /// Plans the images inside a model, and gives the output of each with its key. `derived` has the outputs
    /// of the images that were made for earlier models, which this one shares if it needs the same.
    fn add_embedded_images<'p>(
        &mut self,
        output: &str,
        model: &Model<'a>,
        probed: &'p Arc<Probed>,
        plan: &MeshPlan,
        derived: &mut HashMap<(Digest, Slot, *const Selection<'a>), Option<String>>,
    ) -> Vec<(&'p String, String)> {
        let add = |Texture { key, image, slot, is_derived }: &'p Texture| {
            let Image::Embedded(name, digest) = image else { return None };
            let inputs = || {
                let embedded = Some(Embedded { model: probed.clone(), key: key.clone(), digest: *digest });
                let parts = vec![Part { name: String::new(), source: model.source.clone(), embedded }];
                Inputs::Several(Box::new(Several { name: format!("{}/{name}", model.source.path), parts }))
            };
            let place = format!("{}/{name}", with_extension(output, "textures"));
            let hint = Hint { role: Role::Slot(*slot), ..Hint::default() };
            let mut add = || self.add_image(&place, &model.selection, hint, &plan.recipe.glb_images, inputs);
            let identity = (*digest, *slot, Arc::as_ptr(&model.selection));
            Some((
                key,
                if *is_derived { derived.entry(identity).or_insert_with(add).clone() } else { add() }?,
            ))
        };
        probed.findings.textures.iter().filter_map(add).collect()
    }
}

/// The task for a model's geometry, given the output of each of its textures with its key.
fn mesh_task<'p>(
    output: &str,
    model: &Model,
    probed: &Probed,
    plan: &MeshPlan,
    textures: impl Iterator<Item = (&'p String, String)>,
    steps: &Steps,
) -> Task {
    let path = &*model.source.path;
    let questions = || probed.findings.questions.iter();
    let recipe = MeshRecipe {
        extension: paths::split_extension(path).1.to_ascii_lowercase(),
        settings: plan.settings.clone(),
        target: plan.target.clone(),
        present: questions()
            .filter(|question| question.found().is_some())
            .map(|question| question.asked.clone())
            .collect(),
        refused: questions()
            .filter_map(|question| Some((question.asked.clone(), question.answer.as_ref().err()?.clone())))
            .collect(),
        stem: probed.findings.stem.clone(),
        image_traits: probed.findings.image_traits.clone(),
        links: textures
            .map(|(key, cooked)| (key.clone(), paths::relative(paths::split(output).0, &cooked)))
            .collect(),
    };
    let whole = |name: &str, source| Part { name: name.into(), source, embedded: None };
    let companions =
        probed.findings.companions.iter().filter_map(|name| Some(whole(name, probed.file(name)?)));
    let parts = [whole("", model.source.clone())].into_iter().chain(companions).collect();
    let inputs = Inputs::Several(Box::new(Several { name: path.into(), parts }));
    Task { output: output.into(), step: steps.of(Recipe::Mesh(recipe), plan.origins.clone()), inputs }
}

/// Whether `path` is a file that a `.glb` may refer to whatever its pixel format.
fn is_plain_glb_image(path: &str, glb_images: &[GlbImage]) -> bool {
    GlbImage::among(path, glb_images).is_some_and(|image| image != GlbImage::Ktx2)
}

//! The tasks of a `Resources.xml`: one for each resource that it lists.

use std::collections::HashMap;
use std::sync::Arc;

use super::Planner;
use super::hint::Hint;
use super::models::Model;
use super::probe::misspelling;
use super::steps::Selection;
use super::task::{Inputs, Refusal, Step, Task};
use crate::event::Origin;
use crate::job::Recipe;
use crate::manifest::keys::{self, Setting};
use crate::manifest::{Kind, Resource, is_preset};
use crate::paths;
use crate::run::generate::RESOURCE_HEADER;
use crate::sources::Source;

/// The steps of the textures so far, by all that decides them.
type Shared<'a> = HashMap<(Vec<(&'a str, &'a serde_json::Value)>, Hint, Option<&'a str>, String), Arc<Step>>;

impl<'a> Planner<'a> {
    /// Plans the platform's resources but the models, which it gives.
    pub(super) fn add_resources(&mut self, resources: &'a [Resource]) -> Vec<Model<'a>> {
        let (mut models, mut shared) = (Vec::new(), Shared::new());
        for resource in resources.iter().filter(|resource| resource.scope.includes(&self.platform.name)) {
            match self.add_resource(resource, &mut shared) {
                Ok(model) => models.extend(model),
                Err(cause) => self
                    .plan
                    .refusals
                    .push(Refusal::new(&resource.input, format!("{cause} ({})", resource.origin))),
            }
        }
        models
    }

    /// The source at a path that a manifest gives.
    pub(super) fn named_source(&self, path: &str) -> Result<Arc<Source>, String> {
        let source = self.sources.find(path).ok_or("there is no such file")?;
        let is_output =
            || self.sources.real(&source.path).is_ok_and(|real| self.project.layout.is_output(&real));
        if self.sources.get(&source.path).is_none() && is_output() {
            return Err("it is in the output folder, where it could be overwritten: move it out".into());
        }
        Ok(source)
    }

    fn add_resource(
        &mut self,
        resource: &'a Resource,
        shared: &mut Shared<'a>,
    ) -> Result<Option<Model<'a>>, String> {
        let source = self.named_source(&resource.input)?;
        if *source.path != *resource.input {
            self.plan.warnings.push(misspelling(&resource.origin, &resource.input, &source.path));
        }
        if resource.output.eq_ignore_ascii_case(RESOURCE_HEADER) {
            return Err(format!("its output clashes with the generated {RESOURCE_HEADER}: rename it"));
        }
        let selection = Selection {
            kind: Some(resource.kind),
            settings: resource.settings.iter().collect(),
            preset: resource.implied_preset.filter(|_| !is_preset(&self.platform.name)),
            ..Selection::default()
        };
        let step = match resource.kind {
            Kind::Copy => self.steps.copy(),
            Kind::Mesh => {
                return Ok(Some(Model {
                    source,
                    selection: Arc::new(selection),
                    output: Some(&resource.output),
                }));
            }
            Kind::Texture => {
                let hint = Hint::of_name(self.guess(&resource.input));
                let extension = paths::split_extension(&resource.output).1.to_ascii_lowercase();
                let settings =
                    resource.settings.iter().map(|setting| (&*setting.key, &setting.value)).collect();
                let key = (settings, hint, selection.preset, extension);
                match shared.get(&key) {
                    Some(step) => step.clone(),
                    None => {
                        let (recipe, origins) = self.resource_recipe(resource, selection, hint, &key.3)?;
                        // Origins name lines, so a step that has them serves one resource alone.
                        if self.project.options.explain {
                            self.steps.of(recipe, origins.into())
                        } else {
                            shared.entry(key).or_insert(self.steps.of(recipe, Arc::default())).clone()
                        }
                    }
                }
            }
        };
        self.plan.tasks.push(Task { output: resource.output[..].into(), step, inputs: Inputs::One(source) });
        Ok(None)
    }

    /// The output's extension picks the container, unless the platform's own has it too.
    fn resource_recipe(
        &self,
        resource: &Resource,
        selection: Selection,
        hint: Hint,
        extension: &str,
    ) -> Result<(Recipe, Vec<Origin>), String> {
        let (mut recipe, mut origins) = self.steps.texture_recipe(&selection, hint)?;
        if recipe.settings.container.is_none() && recipe.extension() != extension {
            let named =
                recipe.target.containers().into_iter().find(|container| container.extension() == extension);
            let name = named.map_or(extension.into(), |named| named.to_string());
            let container = Setting::new(&keys::TEXTURE, "container", name, &resource.origin);
            let settings = selection.settings.iter().copied().chain([&container]).collect();
            (recipe, origins) = self.steps.texture_recipe(&Selection { settings, ..selection }, hint)?;
        }
        Ok((Recipe::Texture(recipe), origins))
    }
}

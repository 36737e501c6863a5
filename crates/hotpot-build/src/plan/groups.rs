//! Assets made of several images: atlases, and textures with faces, layers or packed channels.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use hotpot_cook::texture::Usage;
use hotpot_cook::texture::usage::{Guess, Reason};

use super::Planner;
use super::hint::Hint;
use super::probe::misspelling;
use super::steps;
use super::task::{Inputs, Part, Several, Task};
use crate::event::Origin;
use crate::job::Recipe;
use crate::manifest::keys::Setting;
use crate::manifest::{Atlas, With, keys};
use crate::paths;
use crate::sources::Source;

impl<'a> Planner<'a> {
    /// Plans the atlases that have sprites, given each sprite with the index of its atlas.
    pub(super) fn add_atlases(&mut self, sprites: &[(usize, Arc<Source>)]) {
        for (index, atlas) in self.manifest.atlases.iter().enumerate() {
            let own: Vec<_> =
                sprites.iter().filter(|sprite| sprite.0 == index).map(|sprite| sprite.1.clone()).collect();
            let name = format!("atlas {}", atlas.name);
            if !own.is_empty() {
                let task = self.atlas_task(atlas, &name, own);
                self.add(&name, task);
            }
        }
    }

    fn atlas_task(
        &mut self,
        atlas: &'a Atlas,
        name: &str,
        sprites: Vec<Arc<Source>>,
    ) -> Result<Task, String> {
        // The rules that match every sprite apply to the whole.
        let mut rules = self.select(&sprites[0].path).rules.clone();
        let (mut of_any, mut pixel_art) = (BTreeSet::new(), BTreeSet::new());
        for sprite in &sprites {
            let selection = self.select(&sprite.path);
            rules.retain(|rule| selection.rules.contains(rule));
            of_any.extend(selection.rules.iter().copied());
            let is_pixel_art = match selection.settings.iter().rfind(|setting| setting.key == "usage") {
                Some(usage) => usage.value == "pixel-art",
                None => self.guess(&sprite.path).is_some_and(|(guess, _)| guess.usage == Usage::PixelArt),
            };
            pixel_art.extend(is_pixel_art.then(|| sprite.path.to_string()));
        }
        of_any.retain(|rule| !rules.contains(rule));
        let mut selection = self.apply(rules);
        selection.settings.extend(&atlas.settings);
        let (pages, mut origins) =
            self.steps.texture_recipe(&selection, self.hint_for(&atlas.name, &sprites))?;
        origins.extend(steps::origins(&keys::ATLAS, &selection.settings));
        if pages.settings.usage.is_some_and(|usage| !usage.is_color() || usage == Usage::PixelArt) {
            pixel_art.clear();
        }
        for setting in of_any.into_iter().flat_map(|rule| &self.manifest.rules[rule].settings) {
            let Setting { key, value, origin, .. } = setting;
            if key == "usage" && ["pixel-art", "color", "ui"].iter().any(|usage| value == usage) {
                origins.push(Origin { key: key.clone(), value: value.clone(), from: origin.clone() });
            } else if setting.is_of(&keys::TEXTURE) {
                self.plan.warnings.push(format!(
                    "{origin}: `{key}` is not applied to {name}, as the rule matches only some of its sprites: \
                     give those an atlas of their own"
                ));
            }
        }
        let settings = keys::ATLAS.merge(&atlas.settings)?;
        let recipe = Recipe::Atlas { name: atlas.name.clone(), settings, pages, pixel_art };
        let output = format!("{}.hatlas", atlas.name).into();
        Ok(Task { output, step: self.steps.of(recipe, origins.into()), inputs: several(name, sprites) })
    }

    /// Plans a texture for each first image and those that its rule names, which are not cooked alone.
    pub(super) fn add_composites(&mut self, firsts: Vec<(Arc<Source>, &With)>) {
        let mut followers = HashSet::new();
        let mut tasks = Vec::new();
        for (first, with) in firsts {
            let images: Vec<_> = with.paths.iter().map(|path| self.follower(&first, with, path)).collect();
            followers.extend(
                images.iter().flatten().map(|image| image.path.clone()).filter(|path| *path != first.path),
            );
            let images = [Ok(first.clone())].into_iter().chain(images).collect::<Result<_, _>>();
            tasks.push((images.and_then(|images| self.composite_task(with, images)), first));
        }
        if !followers.is_empty() {
            self.withdraw(|path| followers.contains(path));
        }
        for (task, first) in tasks.into_iter().filter(|(_, first)| !followers.contains(&first.path)) {
            self.add(&first.path, task);
        }
    }

    fn follower(&mut self, first: &Source, with: &With, written: &str) -> Result<Arc<Source>, String> {
        let path = beside(first, with, written)?;
        let image = self.named_source(&path).map_err(|cause| format!("{path}: {cause} ({})", with.origin))?;
        if *image.path != *path {
            self.plan.warnings.push(misspelling(&with.origin, &path, &image.path));
        }
        Ok(image)
    }

    fn composite_task(&mut self, with: &With, images: Vec<Arc<Source>>) -> Result<Task, String> {
        let first = images[0].clone();
        let name = with.name.as_ref().map(|name| beside(&first, with, name)).transpose()?;
        let name = name.as_deref().unwrap_or(paths::split_extension(&first.path).0);
        let selection = self.select(&first.path);
        let hint = self.hint_for(if with.name.is_some() { name } else { "" }, &images);
        let (step, extension) = self.steps.texture(&selection, hint, None)?;
        Ok(Task { output: format!("{name}.{extension}").into(), step, inputs: several(&first.path, images) })
    }

    /// The usage that the whole's name implies, or else that the names of all its images do.
    fn hint_for(&self, name: &str, images: &[Arc<Source>]) -> Hint {
        let mut guesses = images.iter().map(|image| self.guess(&image.path));
        let is_like = |first: &Guess, other: Option<(Guess, Reason)>| {
            other.is_some_and(|other| other.0.usage == first.usage)
        };
        let shared = guesses.next().flatten().filter(|(first, _)| guesses.all(|other| is_like(first, other)));
        Hint::of_name(self.guess(name).or(shared))
    }
}

/// The path that `written` gives from `first`, with `*` as it matched in that file's name.
fn beside(first: &Source, with: &With, written: &str) -> Result<String, String> {
    let (folder, name) = paths::split(&first.path);
    let star = with.affixes.iter().find_map(|(before, after)| name.strip_prefix(before)?.strip_suffix(after));
    let path = paths::resolve(folder, &written.replace('*', star.unwrap_or_default()));
    path.and_then(|path| paths::confined(&path))
        .ok_or_else(|| format!("`{written}` leads out of the folder ({})", with.origin))
}

fn several(name: &str, images: Vec<Arc<Source>>) -> Inputs {
    let parts =
        images.into_iter().map(|source| Part { name: source.path.to_string(), source, embedded: None });
    Inputs::Several(Box::new(Several { name: name.into(), parts: parts.collect() }))
}

//! The task of one texture, whose container may depend on its source's content.

use std::sync::Arc;

use hotpot_cook::texture::usage::{Guess, Reason};
use hotpot_cook::texture::{Container, ImageFile};

use super::hint::Hint;
use super::steps::Selection;
use super::task::{Inputs, Refusal, Task};
use super::{Planner, with_extension};
use crate::job::Recipe;
use crate::paths;

impl<'a> Planner<'a> {
    /// What the name of the image at `path` says that it is.
    pub(super) fn guess(&self, path: &str) -> Option<(Guess, Reason)> {
        self.shared.folders.guess(self.project, path)
    }

    /// The task that cooks one image to `place`, with the extension of its container.
    pub(super) fn texture_task(
        &mut self,
        place: &str,
        selection: &Arc<Selection<'a>>,
        hint: Hint,
        inputs: Inputs,
    ) -> Result<Task, String> {
        let (step, extension) = self.steps.texture(selection, hint, None)?;
        let mut task = Task { output: with_extension(place, extension).into(), step, inputs };
        let Recipe::Texture(recipe) = &task.step.method.recipe else { return Ok(task) };
        let own = paths::split_extension(task.name()).1;
        let is_one_of = |extensions: &[&str]| extensions.iter().any(|known| known.eq_ignore_ascii_case(own));
        // A PNG file can give way only to a JPEG or WebP source.
        if !recipe.may_be_image_file()
            || (recipe.container == Container::Png && !is_one_of(&["jpg", "jpeg", "webp"]))
        {
            return Ok(task);
        }
        let file = task
            .parts()
            .next()
            .and_then(|(_, source, embedded)| self.image_file_for(source, embedded, &task.step));
        if let Some(file) = file {
            let (step, extension) = self.steps.texture(selection, hint, Some(file))?;
            let extension = if file == ImageFile::Jpeg && is_one_of(&["jpeg"]) { "jpeg" } else { extension };
            task.output = with_extension(place, extension).into();
            let unused = std::mem::replace(&mut task.step, step);
            if self.plan.unused_steps.last().is_none_or(|last| !Arc::ptr_eq(last, &unused)) {
                self.plan.unused_steps.push(unused);
            }
        }
        Ok(task)
    }

    /// Plans the image at `path`, and gives its output unless it is refused.
    pub(super) fn add_texture(
        &mut self,
        path: &str,
        selection: &Arc<Selection<'a>>,
        hint: Hint,
        inputs: Inputs,
    ) -> Option<String> {
        let task = self.texture_task(&self.place(path, path), selection, hint, inputs);
        let output = task.as_ref().ok().map(|task| task.output.to_string());
        self.add(path, task);
        output
    }

    /// Adds a task, or the refusal of what would be called `name`.
    pub(super) fn add(&mut self, name: &str, task: Result<Task, String>) {
        match task {
            Ok(task) => self.plan.tasks.push(task),
            Err(cause) => self.plan.refusals.push(Refusal::new(name, cause)),
        }
    }
}

//! A job as the plan holds it: with paths, and before its inputs are hashed.

use std::sync::Arc;

use super::probe::Probed;
use crate::event::Origin;
use crate::ids::Class;
use crate::job::{self, Method, Recipe};
use crate::sources::Source;
use crate::{Digest, paths};

/// A method, with what a build needs to know of it. Many tasks share one.
pub struct Step {
    pub method: Arc<Method>,
    pub key: Digest,
    /// Short hashes of the version and the recipe.
    pub parts: [[u8; 4]; 2],
    pub origins: Arc<[Origin]>,
}

impl Step {
    pub fn new(recipe: Recipe, origins: Arc<[Origin]>, salt: &str) -> Arc<Self> {
        let mut method = Method::new(recipe);
        method.version += salt;
        let digests = method.digests();
        let parts = digests.map(|digest| std::array::from_fn(|index| digest.hash[index]));
        Arc::new(Self { method: Arc::new(method), key: job::method_key(&digests), parts, origins })
    }
}

pub struct Task {
    /// The path of the main output within the platform's folder, which identifies the task.
    pub output: Box<str>,
    pub step: Arc<Step>,
    pub inputs: Inputs,
}

pub enum Inputs {
    /// One whole file, as most tasks have.
    One(Arc<Source>),
    Several(Box<Several>),
}

pub struct Several {
    /// What to call the task.
    pub name: String,
    pub parts: Vec<Part>,
}

pub struct Part {
    /// What the job calls it.
    pub name: String,
    pub source: Arc<Source>,
    /// Present when the input is an image inside the source, and not the source itself.
    pub embedded: Option<Embedded>,
}

#[derive(Clone)]
pub struct Embedded {
    pub model: Arc<Probed>,
    /// Which of the model's textures it is.
    pub key: String,
    pub digest: Digest,
}

impl Inputs {
    pub fn name(&self) -> &str {
        match self {
            Self::One(source) => &source.path,
            Self::Several(several) => &several.name,
        }
    }
}

impl Task {
    /// What to call the task: its source's path, if it has one main source.
    pub fn name(&self) -> &str {
        self.inputs.name()
    }

    /// Each input's name in the job, and where it is.
    pub fn parts(&self) -> impl Iterator<Item = (&str, &Arc<Source>, Option<&Embedded>)> {
        let (one, several) = match &self.inputs {
            Inputs::One(source) => (Some(("", source, None)), &[][..]),
            Inputs::Several(several) => (None, &several.parts[..]),
        };
        one.into_iter().chain(several.iter().map(|part| (&*part.name, &part.source, part.embedded.as_ref())))
    }

    pub fn class(&self) -> Class {
        match self.step.method.recipe {
            Recipe::Copy | Recipe::Relink { .. } | Recipe::Survey { .. } => Class::File,
            Recipe::Texture(_) => Class::Texture,
            Recipe::Atlas { .. } => Class::Atlas,
            Recipe::Mesh(_) => Class::Mesh,
        }
    }

    /// Whether `path` is among the names that the plan has set aside for this task.
    pub fn may_write(&self, path: &str) -> bool {
        let Recipe::Atlas { name, pages, .. } = &self.step.method.recipe else {
            return path == &*self.output;
        };
        let Some((page, extension)) = path.strip_prefix(name.as_str()).map(paths::split_extension) else {
            return false;
        };
        match page.strip_prefix('-') {
            Some(number) => {
                // Pages that are not compressed are PNG files where the platform prefers those.
                let may_be_png = extension == "png" && pages.target.prefers_image_files;
                number.bytes().all(|byte| byte.is_ascii_digit())
                    && (may_be_png || ["json", pages.extension()].contains(&extension))
            }
            None => page.is_empty() && ["json", "hatlas"].contains(&extension),
        }
    }

    /// A job's error with the path of the file at fault, which the job knows by another name.
    pub fn locate(&self, mut error: hotpot_cook::Error) -> String {
        if let Some(file) = &mut error.file
            && let Some((_, source, _)) = self.parts().find(|(name, ..)| name == file)
        {
            *file = source.path.to_string();
        }
        error.located(self.name())
    }
}

/// A task that cannot run as the project stands.
pub struct Refusal {
    /// What the task would be called, by which its last good outputs are kept.
    pub name: String,
    pub message: String,
}

impl Refusal {
    pub fn new(name: &str, cause: impl std::fmt::Display) -> Self {
        Self { name: name.into(), message: format!("{name}: {cause}") }
    }
}

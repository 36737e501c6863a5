//! Maps, sprite sheets and bitmap fonts: their references follow their images' cooked names.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use hotpot_cook::data_file::Reference;

use super::folder::{is_working_file, kind_of};
use super::hint::{Hint, Page, Role};
use super::probe::misspelling;
use super::task::{Inputs, Task};
use super::{Planner, Project};
use crate::job::Recipe;
use crate::manifest::Kind;
use crate::paths;
use crate::sources::Source;

/// A file that names images.
pub struct DataFile {
    pub source: Arc<Source>,
    pub references: Vec<Reference>,
}

/// The tasks of the images that data files name, and the output of each image by its source's path.
#[derive(Default)]
pub struct Pages {
    pub tasks: Vec<Task>,
    pub outputs: HashMap<Box<str>, String>,
}

impl Planner<'_> {
    /// Adds `files`, and withdraws the tasks of their images, for which it gives new ones.
    pub(super) fn add_data_files(&mut self, files: Vec<DataFile>) -> Pages {
        let mut named = BTreeMap::<Box<str>, (Arc<Source>, Page)>::new();
        let mut images = Vec::new();
        for DataFile { source, references } in &files {
            let found = Vec::from_iter(references.iter().map(|reference| self.find_image(source, reference)));
            for (reference, image) in references.iter().zip(&found) {
                if let Some(image) = image {
                    let (_, page) =
                        named.entry(image.path.clone()).or_insert_with(|| (image.clone(), Page::default()));
                    page.add(reference);
                    page.is_font |=
                        ["fnt", "font"].contains(&&*paths::fold(paths::split_extension(&source.path).1));
                }
            }
            images.push(found);
        }
        if !named.is_empty() {
            self.withdraw(|path| named.contains_key(path));
        }
        let (others, mut outputs) = (std::mem::take(&mut self.plan.tasks), HashMap::new());
        for (path, (source, page)) in named {
            outputs.extend(self.add_page(source, page).map(|output| (path, output)));
        }
        let pages = Pages { tasks: std::mem::replace(&mut self.plan.tasks, others), outputs };

        for (DataFile { source, references }, images) in files.into_iter().zip(images) {
            let link = |(reference, image): (Reference, Option<Arc<Source>>)| {
                let link = reference.link(&source.path, pages.outputs.get(&image?.path)?);
                (link != reference.path).then_some((reference.path, link))
            };
            let links: BTreeMap<_, _> = references.into_iter().zip(images).filter_map(link).collect();
            let step = match links.is_empty() {
                true => self.steps.copy(),
                false => {
                    let extension = paths::split_extension(&source.path).1.to_ascii_lowercase();
                    self.steps.of(Recipe::Relink { extension, links }, Arc::default())
                }
            };
            self.plan.tasks.push(Task { output: source.path.clone(), step, inputs: Inputs::One(source) });
        }
        pages
    }

    /// The source that a data file means, if it is one that ships.
    fn find_image(&mut self, file: &Source, reference: &Reference) -> Option<Arc<Source>> {
        let Project { sources, .. } = self.project;
        let candidates = reference.candidates(&file.path);
        let scanned = |path: &String| {
            let found = (!paths::is_outside(path)).then(|| sources.find(path))??;
            sources.get(&found.path).map(|found| (path.clone(), found.clone()))
        };
        let found = candidates.iter().find_map(scanned);
        let problem = match &found {
            Some((_, image)) if self.select(&image.path).skip => "which a rule skips",
            Some((asked, image)) => {
                if **asked != *image.path && !reference.path.is_empty() {
                    self.plan.warnings.push(misspelling(&file.path, &reference.path, &image.path));
                }
                return (!reference.optional || kind_of(&image.path) == Kind::Texture).then(|| image.clone());
            }
            None if candidates.first().is_some_and(|path| paths::is_outside(path)) => {
                "which is outside the source folder: move it in"
            }
            None => "which is missing",
        };
        if !reference.optional && !reference.path.is_empty() {
            self.plan
                .warnings
                .push(format!("{}: it names the image `{}`, {problem}", file.path, reference.path));
        }
        None
    }

    /// Plans an image that data files name, even if an atlas has it too, and gives its output.
    fn add_page(&mut self, source: Arc<Source>, page: Page) -> Option<String> {
        let (path, selection) = (source.path.clone(), self.select(&source.path));
        if selection.kind.unwrap_or_else(|| kind_of(&path)) != Kind::Texture {
            self.plan.working_files -= usize::from(selection.kind.is_none() && is_working_file(&path));
            self.plan.tasks.push(Task {
                output: path.clone(),
                step: self.steps.copy(),
                inputs: Inputs::One(source),
            });
            return Some(path.into());
        }
        let is_for_all =
            |origin: &String| self.platform.settings.iter().any(|setting| setting.origin == *origin);
        let resizing =
            selection.settings.iter().rfind(|setting| ["max-size", "resize"].contains(&&*setting.key));
        if let Some(setting) =
            resizing.filter(|setting| !is_for_all(&setting.origin) && setting.value != "blocks")
        {
            self.plan.warnings.push(format!(
                "{path}: {} ({}) is not applied, since a data file names places in the image; \
                 give that file kind = \"copy\" if the game allows for a new size",
                setting.key, setting.origin
            ));
        }
        let hint = Hint { name: self.guess(&path), role: Role::Page(page), glb: None };
        self.add_texture(&path, &selection, hint, Inputs::One(source))
    }
}

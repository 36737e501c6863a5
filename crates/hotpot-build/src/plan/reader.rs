//! Reading the inputs of tasks, which may be images inside a model.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use hotpot_cook::mesh;

use super::Embedded;
use crate::locked;
use crate::sources::{Source, Sources};

type ModelTextures = (Arc<Source>, Arc<[mesh::Texture]>);

pub struct Reader<'a> {
    sources: &'a Sources,
    /// The textures of the last few models that an image was taken from, so that each is parsed once.
    models: Mutex<VecDeque<ModelTextures>>,
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, models: Mutex::default() }
    }

    /// The bytes of one of [`Task::parts`](super::Task::parts).
    pub fn read(&self, source: &Source, embedded: Option<&Embedded>) -> Option<Vec<u8>> {
        let Some(Embedded { model, key, .. }) = embedded else {
            return std::fs::read(self.sources.file(source)).ok();
        };
        let is_own = |held: &&ModelTextures| Arc::ptr_eq(&held.0, &model.source);
        let held = locked(&self.models).iter().find(is_own).map(|held| held.1.clone());
        let textures = held.or_else(|| {
            let textures = Arc::<[_]>::from(model.read_textures(self.sources)?);
            let mut models = locked(&self.models);
            models.push_front((model.source.clone(), textures.clone()));
            models.truncate(2);
            Some(textures)
        })?;
        Some(textures.iter().find(|texture| texture.key == *key)?.embedded.as_ref()?.bytes.clone())
    }
}

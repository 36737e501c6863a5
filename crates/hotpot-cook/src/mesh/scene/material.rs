//! A scene's materials and images.

use hotpot_runtime::mesh::{Factors, TextureUse};

use super::{Passthrough, Scene};

#[derive(Clone, Default, PartialEq)]
pub struct Material {
    pub name: String,
    pub factors: Factors,
    pub textures: Vec<TextureUse>,
    /// Textures within `passthrough`, by JSON pointer. Their slots only tell what kind of image they are.
    pub extension_textures: Vec<(String, TextureUse)>,
    /// glTF's `minFilter`, for the textures that name one, by JSON pointer.
    pub min_filters: std::collections::BTreeMap<String, usize>,
    pub passthrough: Passthrough,
}

pub struct Image {
    /// Its path from the model's folder, or only a name if it has `bytes`.
    pub path: String,
    pub bytes: Option<Vec<u8>>,
}

impl Material {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn all_textures(&self) -> impl Iterator<Item = &TextureUse> + Clone {
        self.textures.iter().chain(self.extension_textures.iter().map(|(_, texture)| texture))
    }

    /// Lets `keep` change each texture, and drops those that it refuses.
    pub fn retain_textures(&mut self, mut keep: impl FnMut(&mut TextureUse) -> bool) {
        self.textures.retain_mut(&mut keep);
        self.extension_textures.retain_mut(|(_, texture)| keep(texture));
    }
}

impl Scene {
    /// Adds an image that is in another file. Images with the same path are merged later.
    pub fn add_image_file(&mut self, path: String) -> u32 {
        self.images.push(Image { path, bytes: None });
        self.images.len() as u32 - 1
    }
}

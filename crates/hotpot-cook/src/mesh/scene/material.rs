//! A scene's materials and images.

use hotpot_runtime::mesh::{Factors, Slot, TextureUse};

use super::{Passthrough, Scene};
use crate::Error;
use crate::mesh::images::{BlendMode, Channel, Derivation};
use crate::mesh::materials::SpecularGlossiness;
use crate::mesh::source::resolve;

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
    /// The `specularColorFactor` of `KHR_materials_specular`, for a source other than glTF that has one.
    pub specular_color: Option<[f32; 3]>,
    /// What is still to be converted to the metallic-roughness model.
    pub workflow: Workflow,
    /// Whether the base colour's alpha was judged from its texels, so that an opaque one has none to hide.
    pub is_alpha_inferred: bool,
}

/// The shading model that a material was made in.
#[derive(Clone, Default, PartialEq)]
pub enum Workflow {
    #[default]
    MetallicRoughness,
    /// Its specular-glossiness texture, if it has one, is in [`Slot::Glossiness`].
    SpecularGlossiness(SpecularGlossiness),
    Phong(Phong),
}

/// The rest of an OBJ, FBX, PLY or Lua material, whose look depends on which of its maps are found.
#[derive(Clone, Default, PartialEq)]
pub struct Phong {
    /// What multiplies an emissive, a metalness or a roughness map. Zero stands for no factor at all.
    pub emissive_with_map: [f32; 3],
    pub metallic_with_map: f32,
    pub roughness_with_map: f32,
    /// Whether the normal slot was filled by a bump map, which may hold heights or normals.
    pub normal_is_bump: bool,
    /// Whether white is transparent in the opacity map.
    pub opacity_is_inverted: bool,
    /// The maps whose channel the source names.
    pub channels: Vec<(Slot, Channel)>,
    /// What lies over the base colour's texture, from the bottom up, each with its opacity.
    pub layers: Vec<(TextureUse, BlendMode, f32)>,
}

pub struct Image {
    /// Its path from the model's folder, or only a name if it is not a file.
    pub path: String,
    pub data: ImageData,
}

/// Where an image's texels are.
pub enum ImageData {
    /// In a file that has not been looked for yet, whose path the model writes like this.
    Named(String),
    /// In the file at [`Image::path`].
    File,
    Missing,
    /// In a file that the model may not read.
    Refused(Error),
    /// In this image file, within the model.
    Embedded(Vec<u8>),
    /// They are computed from other images.
    Derived(Derivation),
}

impl Image {
    /// A file, as it is written in the file at `naming_file`.
    pub fn named(naming_file: &str, written: &str) -> Self {
        Self { path: resolve(naming_file, written), data: ImageData::Named(written.to_owned()) }
    }

    /// The image file, if it is within the model.
    pub fn bytes(&self) -> Option<&[u8]> {
        if let ImageData::Embedded(bytes) = &self.data { Some(bytes) } else { None }
    }
}

impl Material {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn texture(&self, slot: Slot) -> Option<TextureUse> {
        self.textures.iter().find(|texture| texture.slot == slot).copied()
    }

    /// Puts a texture in its slot, in place of any that is there.
    pub fn set_texture(&mut self, texture: TextureUse) {
        match self.textures.iter_mut().find(|other| other.slot == texture.slot) {
            Some(other) => *other = texture,
            None => self.textures.push(texture),
        }
    }

    pub fn remove_texture(&mut self, slot: Slot) {
        self.textures.retain(|texture| texture.slot != slot);
    }

    pub fn all_textures(&self) -> impl Iterator<Item = &TextureUse> + Clone {
        self.textures.iter().chain(self.extension_textures.iter().map(|(_, texture)| texture))
    }

    /// Lets `keep` change each texture, and drops those that it refuses.
    pub fn retain_textures(&mut self, mut keep: impl FnMut(&mut TextureUse) -> bool) {
        self.textures.retain_mut(&mut keep);
        self.extension_textures.retain_mut(|(_, texture)| keep(texture));
        if let Workflow::Phong(phong) = &mut self.workflow {
            phong.layers.retain_mut(|(texture, ..)| keep(texture));
        }
    }
}

impl Scene {
    /// Adds an image and gives its index. Images that turn out to be the same file are merged later.
    pub fn add_image(&mut self, image: Image) -> u32 {
        self.images.push(image);
        self.images.len() as u32 - 1
    }
}

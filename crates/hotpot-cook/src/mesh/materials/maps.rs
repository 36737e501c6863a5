//! A model's images, as the conversion of its materials inspects and combines them.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine2, Mat2, Vec2};
use hotpot_runtime::mesh::{Slot, TextureUse};
use rayon::prelude::*;

use crate::mesh::images::{Derivation, Input, Operation, Sampler, image_key, safe_name, stem};
use crate::mesh::scene::{Image, ImageData, Scene};
use crate::mesh::{Files, ImageTraits, UvOrigin};

pub struct Maps<'a> {
    pub scene: &'a mut Scene,
    files: &'a dyn Files,
    /// By image, and by whether only alpha was asked for.
    traits: BTreeMap<(u32, bool), Option<ImageTraits>>,
    /// The derived images, by key.
    derived: BTreeMap<String, u32>,
}

impl<'a> Maps<'a> {
    pub fn new(scene: &'a mut Scene, files: &'a dyn Files) -> Self {
        Self { scene, files, traits: BTreeMap::new(), derived: BTreeMap::new() }
    }

    pub fn path(&self, texture: TextureUse) -> &str {
        &self.scene.images[texture.image as usize].path
    }

    pub fn exists(&self, texture: TextureUse) -> bool {
        !matches!(self.scene.images[texture.image as usize].data, ImageData::Missing | ImageData::Refused(_))
    }

    /// Whether the image is meant to be a file of its own, found or not.
    pub fn is_file(&self, texture: TextureUse) -> bool {
        matches!(self.scene.images[texture.image as usize].data, ImageData::File | ImageData::Missing)
    }

    /// Whether two textures are one image. Names that differ only by case lead to one file.
    pub fn are_same(&self, a: TextureUse, b: TextureUse) -> bool {
        a.image == b.image
            || self.is_file(a) && self.is_file(b) && self.path(a).eq_ignore_ascii_case(self.path(b))
    }

    /// Whether the image's file name holds any of `words`, which are in lower case.
    pub fn is_named(&self, texture: TextureUse, words: &[&str]) -> bool {
        let name = format!("{}.", stem(self.path(texture)).to_ascii_lowercase());
        words.iter().any(|word| name.contains(word))
    }

    fn inspect(&self, image: u32, alpha_only: bool) -> Option<ImageTraits> {
        let Image { path, data } = &self.scene.images[image as usize];
        match data {
            ImageData::File => self.files.image_traits(path, alpha_only),
            ImageData::Embedded(bytes) => ImageTraits::of(bytes, alpha_only),
            _ => None,
        }
    }

    /// Inspects the alpha of many images at once, ahead of [`traits`](Self::traits).
    pub fn inspect_alpha(&mut self, images: BTreeSet<u32>) {
        let found: Vec<_> =
            images.into_par_iter().map(|image| ((image, true), self.inspect(image, true))).collect();
        self.traits.extend(found);
    }

    /// What the image's texels are like, if it exists and can be decoded.
    pub fn traits(&mut self, texture: TextureUse, alpha_only: bool) -> Option<ImageTraits> {
        let key = (texture.image, alpha_only);
        let traits = self.traits.get(&key).copied().unwrap_or_else(|| self.inspect(key.0, alpha_only));
        self.traits.insert(key, traits);
        traits
    }

    /// A texture for `slot` that is made from `inputs`, which share a UV set and of which one at least is
    /// there. Their texture transforms are baked into it, as far as they differ.
    pub fn derive(&mut self, slot: Slot, inputs: &[Option<TextureUse>], operation: Operation) -> TextureUse {
        let given = || inputs.iter().flatten().copied();
        let first = given().next().expect("an image is derived from at least one other");
        // The result repeats as one of the inputs does, if each of the others tiles that one exactly.
        let is_tiled_by_all = |frame: &TextureUse| {
            given().all(|input| {
                let matrix = self.transform_between(*frame, input).matrix2;
                matrix.to_cols_array().iter().all(|scale| (scale - (scale + 0.5).floor()).abs() < 1e-4)
            })
        };
        let untransformed = TextureUse { offset: [0.0; 2], rotation: 0.0, scale: [1.0; 2], ..first };
        let frame = given().find(is_tiled_by_all).unwrap_or(untransformed);

        let input = |texture: TextureUse| {
            let transform = self.transform_between(frame, texture);
            let sampler = Sampler { transform, wrap: texture.wrap, nearest: texture.nearest };
            Input { image: texture.image, sampler }
        };
        let inputs: Vec<_> = inputs.iter().map(|texture| texture.map(input)).collect();
        let described = inputs.iter().map(|input| {
            input.map(|Input { image, sampler }| (image_key(&self.scene.images, image), sampler))
        });
        let key = format!("/{operation:?} of {:?}", Vec::from_iter(described));
        let path = format!("{}-{}.png", safe_name(stem(self.path(first))), operation.suffix());
        let image = *self.derived.entry(key.clone()).or_insert_with(|| {
            self.scene
                .add_image(Image { path, data: ImageData::Derived(Derivation { key, inputs, operation }) })
        });
        TextureUse { image, slot, nearest: first.nearest, ..frame }
    }

    /// From a place in one texture's image to the place in another's that a surface shows with it.
    fn transform_between(&self, from: TextureUse, to: TextureUse) -> Affine2 {
        let to_image = |texture: TextureUse| {
            let [origin, u, v] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|uv| {
                let [u, v] = texture.transform(uv);
                Vec2::new(u, if self.scene.space.uv_origin == UvOrigin::BottomLeft { 1.0 - v } else { v })
            });
            Affine2::from_mat2_translation(Mat2::from_cols(u - origin, v - origin), origin)
        };
        let (from, to) = (to_image(from), to_image(to));
        Some(to * from.inverse()).filter(|between| from != to && between.is_finite()).unwrap_or_default()
    }
}

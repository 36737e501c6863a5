//! A model's images, and its materials as uniforms.

use glam::{Mat3, Vec2, Vec3, Vec4};
use hotpot_cook::texture::{TextureSettings, Usage};
use hotpot_runtime::mesh::{Factors, Image, Material, Model, Slot, Wrap};
use hotpot_runtime::texture::{Content, Texture};
use hotpot_window::{Gl, Program, Result, glow};

use crate::gpu::{Picture, texture_file};
use crate::library::{Library, beside};

/// A slot, and the names of its sampler and of the fields of its `Map`.
macro_rules! map {
    ($slot:ident, $name:literal) => {
        map!($slot, $name, "_texture" "_map.set" "_map.transform" "_map.is_srgb" "_map.is_grey" "_map.is_premultiplied")
    };
    ($slot:ident, $name:literal, $($suffix:literal)*) => { (Slot::$slot, [$(concat!($name, $suffix)),*]) };
}

const MAPS: [(Slot, [&str; 6]); 5] = [
    map!(BaseColor, "base"),
    map!(MetallicRoughness, "metal"),
    map!(Normal, "normal"),
    map!(Occlusion, "occlusion"),
    map!(Emissive, "emissive"),
];

/// One for each of a model's images, unless it could not be read.
pub struct Pictures(Vec<Option<Picture>>);

impl Pictures {
    pub fn load(
        gl: &Gl,
        library: &Library,
        path: &str,
        model: &Model<'_>,
        warnings: &mut Vec<String>,
    ) -> Self {
        let bottom_up = model.header().conventions.uv_bottom_left;
        let upload = |image: &Image| -> Result<Picture> {
            // A slot says what its values mean, so those of an uncooked image are left as they are.
            let settings =
                TextureSettings { usage: Some(Usage::Data), flip_y: Some(bottom_up), ..Default::default() };
            let file = match model.get(image.data) {
                [] => texture_file(&library.read(&beside(path, model.text(image.path)))?, settings)?,
                embedded => texture_file(embedded, settings)?,
            };
            let texture = Texture::open(&file)?;
            Picture::upload(gl, &texture, 0, 0..texture.desc().levels)
        };
        let load = |image: &Image| {
            let (name, picture) = (model.text(image.path), upload(image));
            match &picture {
                Ok(picture) if picture.desc.bottom_up == bottom_up => {}
                Ok(_) => warnings
                    .push(format!("`{name}` is upside down: flip-y goes with uv-origin = bottom-left")),
                Err(error) => warnings.push(format!("`{name}`: {error}")),
            }
            picture.ok()
        };
        Self(model.images().iter().map(load).collect())
    }

    /// Sets up the bound program for a material.
    pub fn bind(&self, program: &Program, model: &Model<'_>, material: Option<&Material>) {
        let factors = factors(material);
        program
            .set("base_color", Vec4::from(factors.base_color))
            .set("emissive", Vec3::from(factors.emissive))
            .set("metallic", factors.metallic)
            .set("roughness", factors.roughness)
            .set("alpha_cutoff", factors.alpha_cutoff)
            .set("alpha_mode", factors.alpha_mode as i32)
            .set("is_unlit", factors.unlit);
        let uses = material.map_or(&[][..], |material| model.get(material.textures));
        let in_slot = |slot| uses.iter().find(|texture| texture.slot == slot);
        let strength = |slot| in_slot(slot).map_or(1.0, |texture| texture.strength);
        program
            .set("normal_scale", strength(Slot::Normal))
            .set("occlusion_strength", strength(Slot::Occlusion));
        for (unit, (slot, [sampler, set, transform, is_srgb, is_grey, is_premultiplied])) in (0..).zip(MAPS) {
            let found =
                in_slot(slot).and_then(|used| Some((used, self.0.get(used.image as usize)?.as_ref()?)));
            let Some((used, picture)) = found else {
                program.set(set, -1);
                continue;
            };
            let wrap = used.wrap.map(|wrap| match wrap {
                Wrap::Repeat => glow::REPEAT,
                Wrap::Clamp => glow::CLAMP_TO_EDGE,
                Wrap::Mirror => glow::MIRRORED_REPEAT,
            });
            picture.bind(unit, wrap, !used.nearest);
            let [origin, u, v] =
                [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|uv| Vec2::from(used.transform(uv)).extend(1.0));
            let is_color = matches!(slot, Slot::BaseColor | Slot::Emissive);
            program
                .set(sampler, unit as i32)
                .set(set, i32::from(used.uv_set))
                .set(transform, Mat3::from_cols(u - origin, v - origin, origin))
                .set(is_srgb, is_color && picture.desc.content != Content::Light)
                .set(is_grey, picture.desc.format.info().channels == "r")
                .set(is_premultiplied, picture.desc.premultiplied);
        }
    }
}

/// A part with no material is light grey, which shows shape better than white.
pub fn factors(material: Option<&Material>) -> Factors {
    let plain = Factors { base_color: [0.7, 0.7, 0.7, 1.0], roughness: 0.6, ..Factors::default() };
    material.map_or(plain, |material| material.factors)
}

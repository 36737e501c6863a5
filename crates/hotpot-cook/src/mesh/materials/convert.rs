//! Bringing every material to glTF's five textures and their factors.
//!
//! A build runs this twice, to list a model's textures and then to cook it, and the two runs must derive
//! the same images. So nothing here depends on a setting, or on which other materials the model has.

use hotpot_runtime::mesh::{AlphaMode, Slot, TextureUse};

use super::SpecularGlossiness;
use super::maps::Maps;
use crate::mesh::Files;
use crate::mesh::images::{self, Channel, Colors, Coverage, Operation, Scalar};
use crate::mesh::scene::{ImageData, Material, Phong, Scene, Workflow};
use crate::mesh::source::missing;
use crate::texture::usage::{self, Siblings};

/// Words in a file name that settle what a map holds, so that it need not be decoded.
const NORMAL_WORDS: [&str; 5] = ["normal", "_nrm", "_nor.", "_n.", "_ddn"];
const OCCLUSION_WORDS: [&str; 3] = ["occlusion", "_ao.", "-ao."];

/// Finds the scene's images and converts its materials. With `has_texture_jobs`, as in a build, a grey
/// bump map or a DirectX normal map is left for the job that cooks it to convert.
pub fn convert(scene: &mut Scene, files: &dyn Files, has_texture_jobs: bool) {
    images::locate(scene, files);
    let mut materials = std::mem::take(&mut scene.materials);
    let mut maps = Maps::new(scene, files);
    let phong = materials.iter().filter(|material| matches!(material.workflow, Workflow::Phong(_)));
    maps.inspect_alpha(phong.filter_map(|material| Some(material.texture(Slot::BaseColor)?.image)).collect());

    for material in &mut materials {
        let workflow = std::mem::take(&mut material.workflow);
        let mut converter =
            Converter { material, maps: &mut maps, phong: Phong::default(), has_texture_jobs };
        match workflow {
            // An .hmesh may have maps in slots of their own, if they were missing when it was cooked.
            Workflow::MetallicRoughness => converter.pack_maps(),
            Workflow::SpecularGlossiness(factors) => converter.specular_glossiness(factors),
            Workflow::Phong(phong) => Converter { phong, ..converter }.phong(),
        }
        material.textures.sort_by_key(|texture| texture.slot);
    }
    scene.materials = materials;
}

/// Whether a normal map's name says that its green points down.
fn is_directx(path: &str) -> bool {
    usage::guess(path, Siblings::default).is_some_and(|(guess, _)| guess.green_down)
}

struct Converter<'c, 'a> {
    material: &'c mut Material,
    maps: &'c mut Maps<'a>,
    phong: Phong,
    has_texture_jobs: bool,
}

impl Converter<'_, '_> {
    /// The texture in a slot, if its image exists. One that does not stays there, to be reported.
    fn found(&self, slot: Slot) -> Option<TextureUse> {
        self.material.texture(slot).filter(|&texture| self.maps.exists(texture))
    }

    fn take(&mut self, slot: Slot) -> Option<TextureUse> {
        self.found(slot).inspect(|_| self.material.remove_texture(slot))
    }

    /// The channel that the source names for the map in a slot.
    fn channel(&self, slot: Slot) -> Option<Channel> {
        self.phong.channels.iter().rfind(|(own, _)| *own == slot).map(|&(_, channel)| channel)
    }

    fn repeats_base_color(&self, texture: TextureUse) -> bool {
        self.material.texture(Slot::BaseColor).is_some_and(|base| self.maps.are_same(base, texture))
    }

    /// `texture`, if it can be packed into one image with `other`.
    fn packable(&mut self, texture: Option<TextureUse>, other: Option<TextureUse>) -> Option<TextureUse> {
        match texture.zip(other) {
            Some((texture, other)) if texture.uv_set != other.uv_set => {
                let (own, other) = (self.maps.path(texture), self.maps.path(other));
                let warning =
                    format!("the texture `{own}` is left out: it uses another UV set than `{other}`");
                self.maps.scene.warn(warning);
                None
            }
            _ => texture,
        }
    }

    fn set_derived(&mut self, slot: Slot, inputs: &[Option<TextureUse>], operation: Operation) {
        self.material.set_texture(self.maps.derive(slot, inputs, operation));
    }

    fn phong(mut self) {
        let or_one = |factor: f32| if factor == 0.0 { 1.0 } else { factor };
        let Phong { emissive_with_map, metallic_with_map, roughness_with_map, .. } = self.phong;
        let has_map = |slots: &[Slot]| slots.iter().any(|&slot| self.found(slot).is_some());
        let mut factors = self.material.factors;
        if has_map(&[Slot::Emissive]) {
            factors.emissive = if emissive_with_map == [0.0; 3] { [1.0; 3] } else { emissive_with_map };
        }
        if has_map(&[Slot::Metallic, Slot::MetallicRoughness]) {
            factors.metallic = or_one(metallic_with_map);
        }
        if has_map(&[Slot::Roughness, Slot::MetallicRoughness]) {
            factors.roughness = or_one(roughness_with_map);
        } else if has_map(&[Slot::Glossiness]) {
            factors.roughness = 1.0;
        }
        if self.material.texture(Slot::Opacity).is_some() {
            factors.base_color[3] = or_one(factors.base_color[3]);
        }
        factors.alpha_mode = if factors.base_color[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        self.material.factors = factors;

        self.normals();
        self.ambient();
        self.opacity(true);
        self.metallic_roughness();
        // Without a map or a highlight, the extension would only cost a loader a slower shader.
        let is_default = |color: [f32; 3]| color.iter().all(|channel| (channel - 1.0).abs() < 0.1);
        let has_highlight = factors.roughness < 1.0 || self.found(Slot::MetallicRoughness).is_some();
        let is_mapped = self.found(Slot::Specular).is_some();
        self.material.specular_color.take_if(|&mut color| {
            is_default(color) || if is_mapped { color == [0.0; 3] } else { !has_highlight }
        });
    }

    fn pack_maps(&mut self) {
        self.ambient();
        if self.found(Slot::Opacity).is_some() {
            self.opacity(false);
        }
        self.metallic_roughness();
    }

    /// Makes normals of a bump or height map.
    fn normals(&mut self) {
        let Some(texture) = self.found(Slot::Normal).or(self.found(Slot::Height)) else { return };
        if texture.slot == Slot::Normal
            && self.found(Slot::Height).is_some_and(|height| self.maps.are_same(height, texture))
        {
            self.material.remove_texture(Slot::Height);
        }
        let is_color_too = self.repeats_base_color(texture);
        let is_bump = texture.slot == Slot::Height || self.phong.normal_is_bump;
        let is_trusted = self.maps.is_named(texture, &NORMAL_WORDS) || self.has_texture_jobs && !is_bump;
        let channel = self.channel(texture.slot);
        let holds_heights = match texture.slot {
            Slot::Normal if is_trusted && !is_color_too => false,
            _ => match self.maps.traits(texture, false).map(|traits| traits.colors) {
                None if texture.slot == Slot::Height => return,
                None | Some(Colors::Normals) => false,
                Some(Colors::Grey) => {
                    !self.has_texture_jobs || is_color_too || channel == Some(Channel::Alpha)
                }
                Some(Colors::NearlyGrey | Colors::Correlated) => true,
                Some(Colors::Other) => is_color_too || channel.is_some() || texture.slot == Slot::Height,
            },
        };
        // A normal map that is missing keeps its slot, to be reported.
        if self.material.texture(Slot::Normal).is_some_and(|normal| normal.image != texture.image) {
            return;
        }
        if holds_heights {
            let operation = Operation::Normals(channel.unwrap_or(Channel::Luminance));
            self.set_derived(Slot::Normal, &[Some(texture)], operation);
        } else if !(self.has_texture_jobs && self.maps.is_file(texture))
            && is_directx(self.maps.path(texture))
        {
            self.set_derived(Slot::Normal, &[Some(texture)], Operation::FlipGreen);
        } else {
            self.material.set_texture(TextureUse { slot: Slot::Normal, ..texture });
        }
    }

    /// An ambient map either repeats the base colour, which says nothing, or is ambient occlusion.
    fn ambient(&mut self) {
        if self.material.texture(Slot::Ambient).is_some_and(|ambient| self.repeats_base_color(ambient)) {
            self.material.remove_texture(Slot::Ambient);
        }
        if let Some(texture) = self.found(Slot::Ambient)
            && self.material.texture(Slot::Occlusion).is_none()
            && (self.maps.is_named(texture, &OCCLUSION_WORDS)
                || self.channel(Slot::Ambient).is_some()
                || (self.maps.traits(texture, false))
                    .is_some_and(|traits| matches!(traits.colors, Colors::Grey | Colors::NearlyGrey)))
        {
            self.material.remove_texture(Slot::Ambient);
            self.material.set_texture(TextureUse { slot: Slot::Occlusion, ..texture });
        }
        let channel = self.channel(Slot::Occlusion).or(self.channel(Slot::Ambient));
        if let Some((texture, channel)) = self.found(Slot::Occlusion).zip(channel)
            && channel != Channel::Red
        {
            self.set_derived(Slot::Occlusion, &[Some(texture)], Operation::Grey(channel));
        }
    }

    /// Composites the base colour's layers. A layer that multiplies by another UV set is a light map.
    fn layers(&mut self) {
        let Some(base) = self.found(Slot::BaseColor) else { return };
        let (mut inputs, mut modes) = (vec![Some(base)], Vec::new());
        for (texture, mode, opacity) in std::mem::take(&mut self.phong.layers) {
            let is_light_map = mode == images::BlendMode::Multiply && texture.uv_set != base.uv_set;
            if !self.maps.exists(texture) {
                let warning = match &self.maps.scene.images[texture.image as usize].data {
                    ImageData::Refused(error) => error.to_string(),
                    _ => missing("texture", self.maps.path(texture)),
                };
                self.maps.scene.warn(warning);
            } else if is_light_map && self.material.texture(Slot::Occlusion).is_none() {
                self.material.set_texture(TextureUse { slot: Slot::Occlusion, strength: opacity, ..texture });
            } else if self.packable(Some(texture), Some(base)).is_some() {
                inputs.push(Some(texture));
                modes.push((mode, opacity));
            }
        }
        if !modes.is_empty() {
            self.set_derived(Slot::BaseColor, &inputs, Operation::Layers(modes));
        }
    }

    /// Puts the opacity map into the base colour's alpha, and chooses an alpha test or blending by the
    /// texels. With `infers_alpha`, the base colour's own alpha is opacity too.
    fn opacity(&mut self, infers_alpha: bool) {
        let base = self.found(Slot::BaseColor);
        let own_alpha = base.filter(|_| infers_alpha).and_then(|base| self.maps.traits(base, true));
        let own_alpha = own_alpha.map(|traits| traits.alpha);
        // Many programs write a fourth channel of zeros, and mean nothing by it.
        self.material.is_alpha_inferred = infers_alpha && own_alpha != Some(Coverage::Empty);
        let own_coverage = own_alpha.filter(|&alpha| alpha > Coverage::Empty);
        let map = self.opacity_map(own_alpha);
        self.layers();

        let mut coverage = own_coverage;
        if let Some((texture, opacity, of_map)) = map {
            coverage = coverage.max(Some(of_map));
            let base = self.material.texture(Slot::BaseColor);
            if base.is_some_and(|base| !self.maps.exists(base)) {
                // The colour is reported as missing, and the map still cuts the holes.
                let warning = base.map(|base| missing("texture", self.maps.path(base)));
                self.maps.scene.warnings.extend(warning);
            }
            let operation = Operation::Opacity { opacity, keeps_alpha: own_coverage.is_some() };
            self.set_derived(Slot::BaseColor, &[self.found(Slot::BaseColor), Some(texture)], operation);
        } else if own_alpha == Some(Coverage::Empty) && self.material.factors.alpha_mode == AlphaMode::Blend {
            let opacity = Scalar { channel: Channel::Alpha, inverted: false };
            let operation = Operation::Opacity { opacity, keeps_alpha: false };
            self.set_derived(Slot::BaseColor, &[self.found(Slot::BaseColor), None], operation);
        }
        let mode = match coverage {
            Some(Coverage::Partial) => AlphaMode::Blend,
            Some(_) => AlphaMode::Mask,
            None => AlphaMode::Opaque,
        };
        self.material.factors.alpha_mode = self.material.factors.alpha_mode.max(mode);
    }

    /// Takes the opacity map, and gives it with how to read it, unless it adds nothing to `own_alpha`.
    fn opacity_map(&mut self, own_alpha: Option<Coverage>) -> Option<(TextureUse, Scalar, Coverage)> {
        let named = self.material.texture(Slot::Opacity)?;
        let (channel, inverted) = (self.channel(Slot::Opacity), self.phong.opacity_is_inverted);
        let is_base_color = self.repeats_base_color(named) && channel.is_none_or(|own| own == Channel::Alpha);
        let traits = if is_base_color && own_alpha != Some(Coverage::Full) {
            None
        } else {
            self.maps.traits(named, false)
        };
        let Some(traits) = traits else {
            // An image that cannot be inspected is most often a cutout.
            if !is_base_color || own_alpha.is_none() {
                self.material.factors.alpha_mode = self.material.factors.alpha_mode.max(AlphaMode::Mask);
            }
            if is_base_color {
                self.material.remove_texture(Slot::Opacity);
            } else if self.take(Slot::Opacity).is_some() {
                let warning =
                    format!("the texture `{}` is left out: it cannot be decoded", self.maps.path(named));
                self.maps.scene.warn(warning);
            }
            return None;
        };
        self.material.remove_texture(Slot::Opacity);
        // Exporters name the colour again to mean its alpha, whether or not it has any.
        if is_base_color && (traits.colors, traits.luminance) != (Colors::Grey, Coverage::Cutout) {
            return None;
        }
        let has_alpha = traits.alpha > Coverage::Empty;
        let channel = channel.unwrap_or(if has_alpha { Channel::Alpha } else { Channel::Luminance });
        let coverage = match channel {
            Channel::Alpha => traits.alpha,
            _ if channel == Channel::Luminance || traits.colors == Colors::Grey => traits.luminance,
            _ => Coverage::Partial,
        };
        let coverage = match coverage {
            Coverage::Full if inverted => Coverage::Empty,
            Coverage::Empty if inverted => Coverage::Full,
            coverage => coverage,
        };
        let texture =
            self.packable((coverage != Coverage::Full).then_some(named), self.found(Slot::BaseColor))?;
        Some((texture, Scalar { channel, inverted }, coverage))
    }

    /// Packs roughness or glossiness, and metalness, into one texture.
    fn metallic_roughness(&mut self) {
        let (glossiness, metallic) = (self.take(Slot::Glossiness), self.take(Slot::Metallic));
        let roughness = self.take(Slot::Roughness).or(glossiness);
        if self.found(Slot::MetallicRoughness).is_some() || roughness.or(metallic).is_none() {
            return;
        }
        let metallic = self.packable(metallic, roughness);
        // One image in both slots is packed as glTF packs it.
        let is_packed = roughness.zip(metallic).is_some_and(|(a, b)| self.maps.are_same(a, b));
        let metallic_channel = if is_packed { Channel::Blue } else { Channel::Red };
        let metallic_channel = self.channel(Slot::Metallic).unwrap_or(metallic_channel);
        let roughness_channel = roughness.and_then(|map| self.channel(map.slot)).unwrap_or(Channel::Green);
        // Exporters that have no slot for roughness put it where glossiness belongs.
        let inverted =
            roughness.is_some_and(|map| map.slot == Slot::Glossiness && !self.maps.is_named(map, &["rough"]));

        let needs_no_metal_map = metallic.is_none() && { self.material.factors.metallic } == 0.0;
        if let Some(texture) = roughness.filter(|_| roughness_channel == Channel::Green && !inverted)
            && (needs_no_metal_map || is_packed && metallic_channel == Channel::Blue)
        {
            return self.material.set_texture(TextureUse { slot: Slot::MetallicRoughness, ..texture });
        }
        let operation = Operation::MetallicRoughness {
            roughness: Scalar { channel: roughness_channel, inverted },
            metallic: Scalar { channel: metallic_channel, inverted: false },
        };
        self.set_derived(Slot::MetallicRoughness, &[roughness, metallic], operation);
    }

    fn specular_glossiness(&mut self, source: SpecularGlossiness) {
        let (diffuse, has_map) =
            (self.found(Slot::BaseColor), self.material.texture(Slot::Glossiness).is_some());
        let map = self.take(Slot::Glossiness);
        let mut factors = self.material.factors;
        (factors.base_color, factors.metallic) = source.base_color_and_metallic();
        factors.roughness = 1.0 - source.glossiness;
        let is_apart = diffuse.zip(map).is_some_and(|(diffuse, map)| diffuse.uv_set != map.uv_set);
        if has_map && (map.is_none() || is_apart) {
            // The factors only scale the texture, and alone they would mostly make a mirror.
            (factors.base_color, factors.metallic) = (source.diffuse, 0.0);
            factors.roughness = 1.0 - source.glossiness / 2.0;
            if is_apart {
                // Only glossiness can be kept, as metal would need both textures at each point.
                let dielectric = SpecularGlossiness { specular: [0.0; 3], ..source };
                let operation = Operation::MetallicRoughnessOfSpecular(dielectric);
                self.set_derived(Slot::MetallicRoughness, &[None, map], operation);
                factors.roughness = 1.0;
            }
        } else if map.is_some() || diffuse.is_some() && !source.is_dielectric() {
            let inputs = [diffuse.filter(|_| !source.is_dielectric()), map];
            self.set_derived(
                Slot::MetallicRoughness,
                &inputs,
                Operation::MetallicRoughnessOfSpecular(source),
            );
            (factors.metallic, factors.roughness) = (1.0, 1.0);
            if !source.is_dielectric() {
                self.set_derived(Slot::BaseColor, &inputs, Operation::BaseColorOfSpecular(source));
                factors.base_color = [1.0, 1.0, 1.0, source.diffuse[3]];
            }
        }
        self.material.factors = factors;
    }
}

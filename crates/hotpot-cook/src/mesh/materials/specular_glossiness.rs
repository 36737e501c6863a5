//! From the specular-glossiness workflow to metallic-roughness.
//!
//! The result scatters as much light, and reflects as much head on, as the source. Each texel is solved
//! on its own, since one texture may hold both metal and paint.

use glam::{Vec3, Vec4};

use crate::mesh::colors::{byte_to_linear, linear_to_byte};

/// The share of light that a dielectric reflects head on.
const DIELECTRIC: f32 = 0.04;

/// The factors of `KHR_materials_pbrSpecularGlossiness`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpecularGlossiness {
    pub diffuse: [f32; 4],
    pub specular: [f32; 3],
    pub glossiness: f32,
}

impl SpecularGlossiness {
    /// Whether it reflects too little for any texel to be metal, so that diffuse is the base colour.
    pub fn is_dielectric(&self) -> bool {
        Vec3::from(self.specular).max_element() <= DIELECTRIC + 0.001
    }

    pub fn base_color_and_metallic(&self) -> ([f32; 4], f32) {
        if self.is_dielectric() {
            return (self.diffuse, 0.0);
        }
        let [diffuse, specular] = [Vec3::from_slice(&self.diffuse), self.specular.into()]
            .map(|color| color.clamp(Vec3::ZERO, Vec3::ONE));
        // With a share t that is not metal: scattered = base × t, and specular = 0.04 t + base × (1 - t).
        let head_on = specular.max_element();
        let scattered = diffuse * (1.0 - head_on) / (1.0 - DIELECTRIC);
        let (most, sum) = (scattered.max_element(), scattered.max_element() + head_on);
        let share = 2.0 * most / (sum + (sum * sum - 4.0 * DIELECTRIC * most).sqrt());
        let base = (scattered + specular - DIELECTRIC * share).clamp(Vec3::ZERO, Vec3::ONE);
        (base.extend(self.diffuse[3]).into(), 1.0 - share)
    }

    /// The factors times a texel of each texture.
    fn at(&self, diffuse: [u8; 4], specular_glossiness: [u8; 4]) -> Self {
        let linear = |[red, green, blue, alpha]: [u8; 4]| {
            Vec3::from([red, green, blue].map(byte_to_linear)).extend(f32::from(alpha) / 255.0)
        };
        let specular_glossiness = linear(specular_glossiness);
        Self {
            diffuse: (Vec4::from(self.diffuse) * linear(diffuse)).into(),
            specular: (Vec3::from(self.specular) * specular_glossiness.truncate()).into(),
            glossiness: self.glossiness * specular_glossiness.w,
        }
    }

    /// Its alpha is the diffuse texture's, without the factor.
    pub fn base_color_texel(&self, diffuse: [u8; 4], specular_glossiness: [u8; 4]) -> [u8; 4] {
        let ([red, green, blue, _], _) = self.at(diffuse, specular_glossiness).base_color_and_metallic();
        [linear_to_byte(red), linear_to_byte(green), linear_to_byte(blue), diffuse[3]]
    }

    pub fn metallic_roughness_texel(&self, diffuse: [u8; 4], specular_glossiness: [u8; 4]) -> [u8; 4] {
        let texel = self.at(diffuse, specular_glossiness);
        let (_, metallic) = texel.base_color_and_metallic();
        [1.0, 1.0 - texel.glossiness, metallic, 1.0].map(|value| (value * 255.0 + 0.5) as u8)
    }
}

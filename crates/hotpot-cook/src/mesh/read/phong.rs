//! What OBJ, FBX and Lua materials have in common.

use hotpot_runtime::mesh::{AlphaMode, Slot};

use crate::mesh::scene::{Image, Material};

impl Material {
    /// Brings the habits of OBJ and FBX materials into line with glTF's, where factors multiply textures.
    pub(super) fn settle_phong(&mut self, images: &[Image]) {
        let path_in = |slot| {
            let texture = self.textures.iter().find(|texture| texture.slot == slot)?;
            Some(&images[texture.image as usize].path)
        };
        let (base, opacity) = (path_in(Slot::BaseColor), path_in(Slot::Opacity));
        let factors = &mut self.factors;
        factors.alpha_mode = match opacity {
            _ if factors.base_color[3] < 1.0 => AlphaMode::Blend,
            Some(_) => AlphaMode::Mask,
            None => AlphaMode::Opaque,
        };
        // Programs in which a texture replaces its colour write that colour as black.
        let [red, green, blue, alpha] = factors.base_color;
        if base.is_some() && [red, green, blue] == [0.0; 3] {
            factors.base_color = [1.0, 1.0, 1.0, alpha];
        }
        if path_in(Slot::Emissive).is_some() && { factors.emissive } == [0.0; 3] {
            factors.emissive = [1.0; 3];
        }
        // These say nothing more when they repeat the base colour, whose alpha is the opacity.
        let repeats = [Slot::Opacity, Slot::Ambient].map(|slot| (path_in(slot) == base).then_some(slot));
        self.textures.retain(|texture| !repeats.contains(&Some(texture.slot)));
    }
}

//! What OBJ, FBX, PLY and Lua materials have in common.

use hotpot_runtime::mesh::Slot;

use crate::mesh::scene::{Material, Phong, Workflow};

/// The Phong specular level that stands for a dielectric's 4%, as Blender writes and reads it.
const DIELECTRIC_SPECULAR: f32 = 0.5;

impl Material {
    /// Marks a material that a reader has filled in as one to be converted once its maps are found.
    pub(super) fn into_phong(mut self, phong: Phong) -> Self {
        // Programs in which a texture replaces its colour write that colour as black.
        let [red, green, blue, alpha] = self.factors.base_color;
        if self.texture(Slot::BaseColor).is_some() && [red, green, blue] == [0.0; 3] {
            self.factors.base_color = [1.0, 1.0, 1.0, alpha];
        }
        if self.texture(Slot::Specular).is_some() && { self.factors.specular } == [0.0; 3] {
            self.factors.specular = [1.0; 3];
        }
        Self { workflow: Workflow::Phong(phong), ..self }
    }

    pub(super) fn set_phong_specular(&mut self, color: [f32; 3]) {
        self.factors.specular = color;
        self.specular_color = Some(color.map(|channel| channel.clamp(0.0, 1.0) / DIELECTRIC_SPECULAR));
    }
}

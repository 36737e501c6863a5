//! How a `.glb` stores positions.
//!
//! glTF can unpack integer positions only with a node's transform. Games read and set the transforms of
//! the nodes that they know, and expect those nodes to be the meshes, so such nodes get float positions.

use hotpot_runtime::mesh::{NONE, Transform};

use crate::Result;
use crate::mesh::Recipe;
use crate::mesh::parts::Part;
use crate::mesh::scene::Scene;
use crate::mesh::write::layout::Encoded;

/// Rounding of floats to multiples of a power of two, which `EXT_meshopt_compression`'s exponential filter
/// stores as compactly as whole numbers.
#[derive(Clone, Copy)]
pub struct Rounding {
    step: f32,
}

impl Rounding {
    fn steps(self, value: f32) -> i32 {
        (value / self.step).round() as i32
    }

    pub fn decoded(self, value: f32) -> f32 {
        self.steps(value) as f32 * self.step
    }

    /// An exponent of 8 bits above a mantissa of 24, both signed.
    pub fn encoded(self, value: f32) -> u32 {
        let exponent = (self.step.to_bits() >> 23).wrapping_sub(127);
        exponent << 24 | self.steps(value) as u32 & 0xFF_FFFF
    }
}

/// Lays out the parts, and tells how float positions are rounded, if they are.
pub fn plan<'a>(
    scene: &'a Scene,
    parts: &'a [Part],
    recipe: &Recipe,
) -> Result<(Encoded<'a>, Option<Rounding>)> {
    if nodes_may_unpack(scene) {
        return Ok((Encoded::plan(&scene.geometries, parts, recipe)?, None));
    }
    let mut encoded =
        Encoded::plan(&scene.geometries, parts, &Recipe { position_error: Some(0.0), ..recipe.clone() })?;
    let grid = if recipe.compress { Encoded::plan(&scene.geometries, parts, recipe)?.grid } else { None };
    let corners = encoded.parts.iter().flat_map(|part| [part.bounds.min, part.bounds.max]).flatten();
    let reach = corners.map(f32::abs).fold(0.0, f32::max);
    let rounding = grid.filter(|grid| reach < grid.step * 8e6).map(|grid| Rounding { step: grid.step });
    if let Some(Rounding { step }) = rounding {
        encoded.position_error = step / 2.0;
    }
    Ok((encoded, rounding))
}

/// Whether every mesh is on a node of hotpot's own, which at most moves it.
fn nodes_may_unpack(scene: &Scene) -> bool {
    scene.nodes.iter().zip(scene.parent_nodes()).filter(|(node, _)| node.mesh != NONE).all(
        |(node, is_parent)| {
            node.is_synthetic
                && !is_parent
                && Transform { translation: [0.0; 3], ..node.local } == Transform::IDENTITY
        },
    )
}

//! From the faces of a PLY file to triangles.

use hotpot_runtime::mesh::{NONE, Semantic, Topology};

use crate::mesh::geometry::Triangulator;
use crate::mesh::scene::{Geometry, Key, Scene, Stream, Vertices, concatenate};

/// Faces as they are in the file, to be cut up once all positions are known.
#[derive(Default)]
pub struct Faces {
    pub sizes: Vec<u32>,
    pub corners: Vec<u32>,
    /// These three are for each corner, face and face, or empty.
    pub uvs: Vec<f32>,
    pub colors: Vec<f32>,
    pub textures: Vec<u32>,
}

impl Faces {
    /// Joins the faces of consecutive stretches.
    pub fn join(mut runs: Vec<Self>) -> Self {
        fn joined<T: bytemuck::Pod + Send>(
            runs: &mut [Faces],
            list: fn(&mut Faces) -> &mut Vec<T>,
        ) -> Vec<T> {
            concatenate(runs.iter_mut().map(|run| std::mem::take(list(run))).collect())
        }
        if runs.iter().any(|run| !run.uvs.is_empty()) {
            runs.iter_mut().for_each(|run| run.uvs.resize(2 * run.corners.len(), 0.0));
        }
        Self {
            sizes: joined(&mut runs, |run| &mut run.sizes),
            corners: joined(&mut runs, |run| &mut run.corners),
            uvs: joined(&mut runs, |run| &mut run.uvs),
            colors: joined(&mut runs, |run| &mut run.colors),
            textures: joined(&mut runs, |run| &mut run.textures),
        }
    }

    /// How many corners there will be once all faces are triangles.
    pub fn final_count(&self) -> usize {
        3 * (self.corners.len() - 2 * self.sizes.len())
    }

    pub fn into_geometry(mut self, vertices: Vertices, mesh: u32, scene: &mut Scene) -> Geometry {
        if !self.colors.is_empty() && vertices.has(Semantic::Color0) {
            scene.warn("the colours of faces are left out, as the vertices have their own");
            self.colors.clear();
        }
        let material = |texture: u32| if (texture as usize) < scene.materials.len() { texture } else { NONE };
        let is_plain = self.uvs.is_empty() && self.colors.is_empty() && self.textures.is_empty();
        if is_plain && self.final_count() == self.corners.len() {
            return Geometry::new(Topology::Triangles, vertices, self.corners).with_group(mesh, material(0));
        }
        let mut geometry =
            Geometry::new(Topology::Triangles, vertices, Vec::with_capacity(self.final_count()));
        let (mut triangulator, mut first) = (Triangulator::default(), 0);
        let (mut uv_corners, mut color_corners) = (Vec::new(), Vec::new());
        for (face, &size) in self.sizes.iter().enumerate() {
            let ring = &self.corners[first..][..size as usize];
            let places = triangulator.cut(&geometry.vertices.positions, ring);
            geometry.indices.extend(places.iter().map(|&place| ring[place as usize]));
            if !self.uvs.is_empty() {
                uv_corners.extend(places.iter().map(|place| first as u32 + place));
            }
            if !self.colors.is_empty() {
                color_corners.resize(geometry.indices.len(), face as u32);
            }
            let texture = self.textures.get(face).copied().unwrap_or(0);
            geometry.end_group(mesh, material(texture), geometry.indices.len());
            first += ring.len();
        }
        for (semantic, mut values, count, corners) in [
            (Semantic::Uv0, self.uvs, self.corners.len(), uv_corners),
            (Semantic::Color0, self.colors, self.sizes.len(), color_corners),
        ] {
            if !values.is_empty() {
                values.resize(count * semantic.components(), 0.0);
                geometry.vertices.remove(semantic);
                geometry.vertices.streams.push(Stream {
                    key: Key::Plain(semantic),
                    values,
                    corners: Some(corners),
                });
            }
        }
        geometry
    }
}

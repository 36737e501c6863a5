//! Changes of axes, units, winding and UV origin.
//!
//! A change of axes is applied to vertices, nodes, skins and clips alike, so no extra root is left
//! behind. Between the reader and the finished parts, triangles always run so that the cross product
//! of their edges points out of their front.

use glam::{Mat3, Mat4, Quat, Vec3};
use hotpot_runtime::mesh::{Matrix, Property, Semantic, TextureUse, Transform};
use rayon::prelude::*;

use super::scene::{GRAIN, Geometry, Key, Node, Scene};
use super::{Handedness, Space, UpAxis, UvOrigin, Winding};

impl Space {
    /// From glTF's axes to these.
    fn axes(self) -> Mat3 {
        let forward = if self.handedness == Handedness::Left { -1.0 } else { 1.0 };
        match self.up_axis {
            UpAxis::Y => Mat3::from_cols(Vec3::X, Vec3::Y, Vec3::Z * forward),
            UpAxis::Z => Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::NEG_Y * forward),
        }
    }

    /// Whether the cross product of a triangle's edges points out of its back.
    pub(super) fn is_inverted(self) -> bool {
        (self.handedness == Handedness::Left) != (self.winding == Winding::Cw)
    }
}

/// Brings a scene from `space` to glTF's conventions, and scales it.
pub fn to_gltf(scene: &mut Scene, space: Space, scale: f32) {
    if space.is_inverted() {
        scene.geometries.iter_mut().for_each(reverse_geometry);
    }
    convert(scene, space.axes().transpose(), scale, space.uv_origin);
    aim_cameras_and_lights(scene, space.axes().transpose());
}

/// A change of axes turns each node's own axes too, and cameras and lights point along those. They move to
/// children that turn them back.
fn aim_cameras_and_lights(scene: &mut Scene, axes: Mat3) {
    if axes == Mat3::IDENTITY {
        return;
    }
    let rotation = Quat::from_mat3(&Mat3 { x_axis: axes.x_axis * axes.determinant(), ..axes }).into();
    for parent in 0..scene.nodes.len() as u32 {
        let passthrough = scene.nodes[parent as usize].take_camera_and_light();
        if !passthrough.is_empty() {
            let local = Transform { rotation, ..Transform::IDENTITY };
            scene.nodes.push(Node { parent, local, passthrough, ..Node::default() });
        }
    }
}

/// Brings a scene from glTF's conventions to those of `space`, but for [`Space::is_inverted`].
pub fn from_gltf(scene: &mut Scene, space: Space) {
    convert(scene, space.axes(), 1.0, space.uv_origin);
}

/// Makes each triangle run the other way.
pub fn reverse_triangles<T>(corners: &mut [T]) {
    corners.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
}

fn reverse_geometry(geometry: &mut Geometry) {
    if geometry.topology.corners() == 3 {
        reverse_triangles(&mut geometry.indices);
        let own_corners = geometry.vertices.streams.iter_mut().filter_map(|stream| stream.corners.as_mut());
        own_corners.for_each(|corners| reverse_triangles(corners));
    }
}

fn convert(scene: &mut Scene, axes: Mat3, scale: f32, other_origin: UvOrigin) {
    if other_origin == UvOrigin::BottomLeft {
        flip_v(scene);
    }
    if axes == Mat3::IDENTITY && scale == 1.0 {
        return;
    }
    let change = Change { axes, scale, sign: axes.determinant() };
    scene.geometries.par_iter_mut().for_each(|geometry| change.geometry(geometry));
    for node in &mut scene.nodes {
        let translation = axes.as_dmat3() * node.translation() * f64::from(scale);
        node.local = change.transform(node.local);
        node.set_translation(translation);
        for transform in node.instances.iter_mut().flat_map(|instances| &mut instances.transforms) {
            *transform = change.transform(*transform);
        }
    }
    for matrix in scene.skins.iter_mut().flat_map(|skin| &mut skin.inverse_binds) {
        *matrix = change.matrix(*matrix);
    }
    for channel in scene.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
        match channel.property {
            Property::Translation => update(&mut channel.values, |key| change.point(key)),
            Property::Rotation => update(&mut channel.values, |key| change.axial(key)),
            Property::Scale => update(&mut channel.values, |key| change.extents(key)),
            Property::Weights => {}
        }
    }
}

fn update<const N: usize>(values: &mut [f32], change: impl Fn([f32; N]) -> [f32; N] + Sync) {
    values.as_chunks_mut().0.par_iter_mut().with_min_len(GRAIN).for_each(|row| *row = change(*row));
}

fn flip_v(scene: &mut Scene) {
    for stream in scene.geometries.iter_mut().flat_map(|geometry| &mut geometry.vertices.streams) {
        if Semantic::UVS.contains(&stream.key.semantic()) {
            let top = if matches!(stream.key, Key::Morph(..)) { 0.0 } else { 1.0 };
            update(&mut stream.values, |[u, v]| [u, top - v]);
        }
    }
    for material in &mut scene.materials {
        material.retain_textures(|texture| {
            let [u, v] = texture.transform([0.0, 1.0]);
            *texture = TextureUse { offset: [u, 1.0 - v], rotation: 0.0 - texture.rotation, ..*texture };
            true
        });
    }
}

/// A swap or mirror of axes, and an even scale.
struct Change {
    axes: Mat3,
    scale: f32,
    /// -1 for a mirror.
    sign: f32,
}

impl Change {
    fn direction(&self, vector: [f32; 3]) -> [f32; 3] {
        (self.axes * Vec3::from(vector)).into()
    }

    fn point(&self, point: [f32; 3]) -> [f32; 3] {
        self.direction(point).map(|coordinate| coordinate * self.scale)
    }

    fn extents(&self, extents: [f32; 3]) -> [f32; 3] {
        (self.axes.abs() * Vec3::from(extents)).into()
    }

    /// A quaternion, whose axis turns the other way in a mirror.
    fn axial(&self, [x, y, z, w]: [f32; 4]) -> [f32; 4] {
        (self.axes * Vec3::new(x, y, z) * self.sign).extend(w).into()
    }

    fn transform(&self, Transform { translation, rotation, scale }: Transform) -> Transform {
        Transform {
            translation: self.point(translation),
            rotation: self.axial(rotation),
            scale: self.extents(scale),
        }
    }

    fn matrix(&self, matrix: Matrix) -> Matrix {
        let axes = Mat4::from_mat3(self.axes);
        let mut turned = axes * Mat4::from_cols_array_2d(&{ matrix.0 }) * axes.transpose();
        turned.w_axis *= Vec3::splat(self.scale).extend(1.0);
        Matrix(turned.to_cols_array_2d())
    }

    fn geometry(&self, geometry: &mut Geometry) {
        update(geometry.vertices.positions.as_flattened_mut(), |position| self.point(position));
        for stream in &mut geometry.vertices.streams {
            match stream.key {
                Key::Morph(_, Semantic::Position) => update(&mut stream.values, |delta| self.point(delta)),
                Key::Morph(_, Semantic::Normal | Semantic::Tangent) | Key::Plain(Semantic::Normal) => {
                    update(&mut stream.values, |vector| self.direction(vector));
                }
                Key::Plain(Semantic::Tangent) => update(&mut stream.values, |[x, y, z, w]| {
                    Vec3::from(self.direction([x, y, z])).extend(w * self.sign).into()
                }),
                _ => {}
            }
        }
        if self.sign < 0.0 {
            reverse_geometry(geometry);
        }
    }
}

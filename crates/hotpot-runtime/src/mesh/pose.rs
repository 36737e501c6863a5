//! Animation, skinning and morphing on the CPU, into buffers that the caller owns.
//!
//! A frame is [`Model::pose`], then for each node with a mesh [`Model::joint_matrices`] and
//! [`Model::morph_weights`]. Those go to a shader, or to a [`Deformer`].

use core::array::from_fn;

use super::math::{dot, normalize};
use super::{
    AttributeReader, Channel, Clip, F32, Interpolation, Matrix, Model, Morph, Node, Part, Property, Semantic,
    Span, Transform,
};

impl<'a> Model<'a> {
    /// Writes a channel's value at `time` seconds into `out`, which has room for exactly one value.
    /// Times outside the keys take the nearest key.
    pub fn sample(&self, channel: &Channel, time: f32, out: &mut [f32]) {
        let (times, values) = (self.get(channel.times), self.get(channel.values));
        let (width, in_key) = (out.len(), channel.interpolation.values_in_key());
        if times.is_empty() || (times.len() * in_key).checked_mul(width) != Some(values.len()) {
            return;
        }
        let after = times.partition_point(|key| key.get() <= time);
        let (from, to) = (after.saturating_sub(1), after.min(times.len() - 1));
        let interval = times[to].get() - times[from].get();
        let t = if interval > 0.0 { (time - times[from].get()) / interval } else { 0.0 };
        let value =
            |key: usize, which: usize, lane: usize| values[(key * in_key + which) * width + lane].get();

        let is_rotation = channel.property == Property::Rotation && width == 4;
        let (from_weight, to_weight) = if is_rotation && channel.interpolation == Interpolation::Linear {
            slerp_weights(
                dot::<4>(from_fn(|lane| value(from, 0, lane)), from_fn(|lane| value(to, 0, lane))),
                t,
            )
        } else {
            (1.0 - t, t)
        };
        for (lane, out) in out.iter_mut().enumerate() {
            *out = match channel.interpolation {
                Interpolation::Step => value(from, 0, lane),
                Interpolation::Linear => from_weight * value(from, 0, lane) + to_weight * value(to, 0, lane),
                Interpolation::Cubic => {
                    let ease = t * t * (3.0 - 2.0 * t);
                    let slopes = (1.0 - t) * value(from, 2, lane) - t * value(to, 0, lane);
                    (1.0 - ease) * value(from, 1, lane)
                        + ease * value(to, 1, lane)
                        + interval * t * (1.0 - t) * slopes
                }
            };
        }
        if is_rotation && let Some(rotation) = out.first_chunk_mut::<4>() {
            *rotation = normalize(*rotation);
        }
    }

    /// Poses every node at a time in a clip, or at rest. Each buffer has an entry for each node.
    pub fn pose(&self, moment: Option<(&Clip, f32)>, locals: &mut [Transform], worlds: &mut [Matrix]) {
        for (local, node) in locals.iter_mut().zip(self.nodes()) {
            *local = node.local;
        }
        if let Some((clip, time)) = moment {
            self.animate(clip, time, locals);
        }
        self.world_matrices(locals, worlds);
    }

    /// Overwrites what `clip` moves in `locals`, leaving the rest, so that clips can be layered or blended.
    pub fn animate(&self, clip: &Clip, time: f32, locals: &mut [Transform]) {
        for channel in self.get(clip.channels) {
            let Some(local) = locals.get_mut(channel.node as usize) else { continue };
            let Transform { mut translation, mut rotation, mut scale } = *local;
            match channel.property {
                Property::Translation => self.sample(channel, time, &mut translation),
                Property::Rotation => self.sample(channel, time, &mut rotation),
                Property::Scale => self.sample(channel, time, &mut scale),
                Property::Weights => {}
            }
            *local = Transform { translation, rotation, scale };
        }
    }

    /// Chains each node's local transform onto its parent's.
    pub fn world_matrices(&self, locals: &[Transform], worlds: &mut [Matrix]) {
        for (index, (node, local)) in self.nodes().iter().zip(locals).enumerate().take(worlds.len()) {
            let local = local.matrix();
            worlds[index] = worlds.get(node.parent as usize).map_or(local, |&parent| parent * local);
        }
    }

    /// For each joint of a node's skin, the matrix from the mesh's space to the model's. There are none
    /// if the node has no skin.
    pub fn joint_matrices<'w>(
        &self,
        node: &Node,
        worlds: &'w [Matrix],
    ) -> impl ExactSizeIterator<Item = Matrix> + use<'a, 'w> {
        let skin = self.skins().get(node.skin as usize);
        let (joints, inverse_binds) =
            skin.map(|skin| (self.get(skin.joints), self.get(skin.inverse_binds))).unwrap_or_default();
        joints.iter().zip(inverse_binds).map(|(joint, &inverse_bind)| {
            worlds.get(joint.get() as usize).map_or(Matrix::IDENTITY, |&world| world * inverse_bind)
        })
    }

    /// Writes the morph weights of node number `node` at a time in a clip, or at rest. `out` has an
    /// entry for each of [`Node::weights`].
    pub fn morph_weights(&self, node: usize, moment: Option<(&Clip, f32)>, out: &mut [f32]) {
        let rest = self.nodes().get(node).map_or(&[][..], |node| self.get(node.weights));
        for (out, weight) in out.iter_mut().zip(rest) {
            *out = weight.get();
        }
        let Some((clip, time)) = moment.filter(|_| !rest.is_empty()) else { return };
        for channel in self.get(clip.channels) {
            if channel.node as usize == node && channel.property == Property::Weights {
                self.sample(channel, time, out);
            }
        }
    }
}

/// The weights of two quaternions, `t` of the way along the shorter arc between them.
fn slerp_weights(cosine: f32, t: f32) -> (f32, f32) {
    let sign = if cosine < 0.0 { -1.0 } else { 1.0 };
    if cosine.abs() > 0.9999 {
        return (1.0 - t, sign * t);
    }
    // The result is normalised afterwards, so there is no need to divide by the angle's sine.
    let angle = libm::acosf(cosine.abs());
    (libm::sinf((1.0 - t) * angle), sign * libm::sinf(t * angle))
}

/// Gives a part's vertices in the model's space: morphed, and then skinned or placed by their node.
#[derive(Clone, Copy)]
pub struct Deformer<'a> {
    model: Model<'a>,
    morphs: &'a [Morph],
    positions: Option<AttributeReader<'a>>,
    normals: Option<AttributeReader<'a>>,
    tangents: Option<AttributeReader<'a>>,
    skinning: Option<(AttributeReader<'a>, AttributeReader<'a>)>,
    world: Matrix,
    joints: &'a [Matrix],
    weights: &'a [f32],
}

impl<'a> Deformer<'a> {
    /// Deforms `part` at a node with that `world` matrix, [`Model::joint_matrices`] and
    /// [`Model::morph_weights`].
    pub fn new(
        model: Model<'a>,
        part: &Part,
        world: Matrix,
        joints: &'a [Matrix],
        weights: &'a [f32],
    ) -> Self {
        let attribute = |semantic| model.attribute(part, semantic);
        Self {
            model,
            morphs: model.get(part.morphs),
            positions: attribute(Semantic::Position),
            normals: attribute(Semantic::Normal),
            tangents: attribute(Semantic::Tangent),
            skinning: attribute(Semantic::Joints)
                .zip(attribute(Semantic::Weights))
                .filter(|_| !joints.is_empty()),
            world,
            joints,
            weights,
        }
    }

    /// The matrix that takes a vertex from the mesh's space to the model's.
    pub fn matrix(&self, vertex: u32) -> Matrix {
        let Some((joints, weights)) = self.skinning else { return self.world };
        let matrices = joints.get(vertex).map(|joint| self.joints.get(joint as usize).unwrap_or(&self.world));
        let weights = weights.get(vertex);
        Matrix(from_fn(|column| from_fn(|row| dot(matrices.map(|matrix| matrix.0[column][row]), weights))))
    }

    fn morphed(&self, [x, y, z, _]: [f32; 4], vertex: u32, deltas: fn(&Morph) -> Span<F32>) -> [f32; 3] {
        let mut value = [x, y, z];
        for (morph, &weight) in self.morphs.iter().zip(self.weights).filter(|(_, weight)| **weight != 0.0) {
            if let Some(delta) = self.model.get(deltas(morph)).as_chunks::<3>().0.get(vertex as usize) {
                value = from_fn(|axis| value[axis] + weight * delta[axis].get());
            }
        }
        value
    }

    /// A vertex's position.
    pub fn position(&self, vertex: u32) -> [f32; 3] {
        let stored = self.positions.map_or([0.0; 4], |positions| positions.get(vertex));
        self.matrix(vertex).point(self.morphed(stored, vertex, |morph| morph.positions))
    }

    /// A vertex's unit normal, if the part has normals.
    pub fn normal(&self, vertex: u32) -> Option<[f32; 3]> {
        Some(
            self.matrix(vertex)
                .normal(self.morphed(self.normals?.get(vertex), vertex, |morph| morph.normals)),
        )
    }

    /// A vertex's unit tangent and its sign, if the part has tangents.
    pub fn tangent(&self, vertex: u32) -> Option<[f32; 4]> {
        let (stored, matrix) = (self.tangents?.get(vertex), self.matrix(vertex));
        let [x, y, z] = normalize(matrix.vector(self.morphed(stored, vertex, |morph| morph.tangents)));
        Some([x, y, z, if matrix.mirrors() { -stored[3] } else { stored[3] }])
    }
}

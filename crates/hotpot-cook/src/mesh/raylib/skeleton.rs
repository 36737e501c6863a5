//! The one skeleton that raylib can animate.
//!
//! raylib takes the first skin's joints at rest for the bind pose, follows only parents that are earlier
//! joints, and crashes in version 5.5 on a mesh with no weights. So every skin's joints, and every animated
//! node that carries a mesh, become joints of one skin, with no scale at rest.

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use hotpot_runtime::mesh::{Bounds, Matrix, NONE, Property, Semantic, Transform};

use crate::mesh::bake::{to_affine, to_matrix};
use crate::mesh::scene::{Geometry, Key, Node, Scene, Skin, nearest_rotation};

/// raylib keeps a joint's index in a byte.
pub const MAX_JOINTS: usize = 256;
/// The scale of a scaled bone's helper parent. Any but 1 would do; see [`super::clips`].
pub const HELPER_SCALE: f64 = 2.0;
/// How far posing the vertices may put a clip out, as a share of the mesh's size.
const MOST_POSING_ERROR: f32 = 0.03;

pub struct Skeleton {
    /// Parents come first.
    pub bones: Vec<Bone>,
    /// The world transform of each source node in the pose that vertices are stored in.
    pub bind_pose: Vec<DAffine3>,
    /// The longest side of the model.
    pub size: f64,
    /// For each source node, the nearest bone at or above it.
    carriers: Vec<Option<usize>>,
}

pub struct Bone {
    /// The source node; none for the bone that holds all that stands still.
    pub node: Option<usize>,
    /// The nearest bone above it.
    pub parent: Option<usize>,
    pub has_vertices: bool,
    /// Its place and turn in the bind pose.
    pub frame: (DVec3, DQuat),
    pub scaling: Scaling,
    /// Its place in the new skin.
    pub joint: usize,
}

/// How a bone follows its node's scale. A scaled bone has no other bone above or below it.
#[derive(Clone, Copy, PartialEq)]
pub enum Scaling {
    None,
    /// With a helper for a parent, which is the joint before it.
    Helped,
    /// With no room for a helper.
    Alone,
}

/// For each node, whether a clip changes its transform.
pub fn animated_nodes(scene: &Scene) -> Vec<bool> {
    let mut animated = vec![false; scene.nodes.len()];
    for channel in scene.clips.iter().flat_map(|clip| &clip.channels) {
        animated[channel.node as usize] |= channel.property != Property::Weights;
    }
    animated
}

pub fn skinning_matrices(skin: &Skin, worlds: &[DAffine3]) -> Vec<Matrix> {
    let matrix =
        |(&joint, &inverse_bind): (&u32, _)| to_matrix(worlds[joint as usize] * to_affine(inverse_bind));
    skin.joints.iter().zip(&skin.inverse_binds).map(matrix).collect()
}

/// The matrix of a vertex with those joints and weights.
pub fn blend(matrices: &[Matrix], joints: &[f32; 4], weights: &[f32; 4]) -> Matrix {
    let picked = joints.map(|joint| matrices.get(joint as usize).unwrap_or(&Matrix::IDENTITY).0);
    let sum = |column: usize, row: usize| (0..4).map(|lane| weights[lane] * picked[lane][column][row]).sum();
    Matrix(std::array::from_fn(|column| std::array::from_fn(|row| sum(column, row))))
}

/// A scale that can be undone.
pub fn invertible(scale: DVec3) -> DVec3 {
    scale.map(|factor| if factor.abs() < 1e-9 { 1e-9 } else { factor })
}

/// The joints and weights of each vertex of a piece, if it has any.
fn influences(piece: &Geometry) -> impl Iterator<Item = (&[f32; 4], &[f32; 4])> {
    let rows = |semantic| piece.vertices.stream(Key::Plain(semantic)).map_or(&[][..], |stream| stream.rows());
    rows(Semantic::Joints).iter().zip(rows(Semantic::Weights))
}

impl Skeleton {
    /// It has more than [`MAX_JOINTS`] bones only if vertices follow that many.
    pub fn new(scene: &mut Scene, pieces: &[Vec<Geometry>]) -> Self {
        let bind_pose = bind_pose(scene, pieces);
        let mut is_joint = vec![false; scene.nodes.len()];
        for &joint in scene.skins.iter().flat_map(|skin| &skin.joints) {
            is_joint[joint as usize] = true;
        }
        let animated = animated_nodes(scene);
        let movers = scene.inherit(|index, above: Option<&Option<usize>>| {
            (is_joint[index] || animated[index]).then_some(index).or(above.copied().flatten())
        });

        let (mut has_vertices, mut has_still) = (vec![false; scene.nodes.len()], false);
        let mut bounds = Bounds::EMPTY;
        for (index, node) in scene.nodes.iter().enumerate().filter(|(_, node)| node.mesh != NONE) {
            for piece in &pieces[node.mesh as usize] {
                let mut placing = to_matrix(bind_pose[index]);
                match (scene.skins.get(node.skin as usize), movers[index]) {
                    (Some(skin), _) if piece.vertices.has(Semantic::Joints) => {
                        let weighted =
                            influences(piece).flat_map(|(joints, weights)| joints.iter().zip(weights));
                        for (&joint, _) in weighted.filter(|(_, weight)| **weight > 0.0) {
                            has_vertices[skin.joints[joint as usize] as usize] = true;
                        }
                        placing =
                            to_matrix(bind_pose[skin.joints[0] as usize] * to_affine(skin.inverse_binds[0]));
                    }
                    (_, Some(mover)) => has_vertices[mover] = true,
                    _ => has_still = true,
                }
                let own = piece.vertices.positions.iter().copied().fold(Bounds::EMPTY, Bounds::with_point);
                bounds = bounds.union(own.transformed(&placing));
            }
        }

        // Games address bones by their place in the skin, so the source's order holds wherever it can.
        let listed = scene.skins.iter().flat_map(|skin| &skin.joints).map(|&joint| joint as usize);
        let mut is_bone = Vec::from_iter(is_joint.iter().zip(&has_vertices).map(|(a, b)| a | b));
        if is_bone.iter().filter(|&&is_bone| is_bone).count() + usize::from(has_still) > MAX_JOINTS {
            is_bone.clone_from(&has_vertices);
        }
        let nearest = scene.inherit(|index, above: Option<&Option<usize>>| {
            is_bone[index].then_some(index).or(above.copied().flatten())
        });
        let above = |node: usize| nearest.get(scene.nodes[node].parent as usize).copied().flatten();
        let (mut bones, mut bone_of) = (Vec::new(), vec![None; scene.nodes.len()]);
        for node in listed.chain(0..scene.nodes.len()).filter(|&node| is_bone[node]) {
            let chain = std::iter::successors(Some(node), |&node| above(node));
            for node in Vec::from_iter(chain.take_while(|&node| bone_of[node].is_none())).into_iter().rev() {
                bone_of[node] = Some(bones.len());
                bones.push(Bone {
                    node: Some(node),
                    parent: above(node).and_then(|parent| bone_of[parent]),
                    has_vertices: has_vertices[node],
                    frame: (bind_pose[node].translation, rotation_of(bind_pose[node].matrix3)),
                    scaling: Scaling::None,
                    joint: bones.len(),
                });
            }
        }
        if has_still || bones.is_empty() {
            let (frame, joint) = ((DVec3::ZERO, DQuat::IDENTITY), bones.len());
            bones.push(Bone {
                node: None,
                parent: None,
                has_vertices: true,
                frame,
                scaling: Scaling::None,
                joint,
            });
        }
        let size = Some(Vec3::from(bounds.size()).max_element()).filter(|size| size.is_normal());
        let carriers = nearest.iter().map(|node| node.and_then(|node| bone_of[node])).collect();
        Self { bones, bind_pose, size: size.map_or(1.0, f64::from), carriers }
    }

    pub fn has_bone(&self, node: usize) -> bool {
        self.carriers[node].is_some_and(|bone| self.bones[bone].node == Some(node))
    }

    /// The bone that is a bone's parent in the new skin.
    pub fn parent_of(&self, bone: &Bone) -> Option<usize> {
        let mut ancestors = std::iter::successors(bone.parent, |&parent| self.bones[parent].parent);
        ancestors
            .find(|&parent| self.bones[parent].scaling == Scaling::None)
            .filter(|_| bone.scaling == Scaling::None)
    }

    /// A root, which raylib 6.0 needs above the first joint, then each joint; and the skin of those.
    pub fn nodes_and_skins(&self, scene: &Scene) -> (Vec<Node>, Vec<Skin>) {
        let (mut nodes, mut inverse_binds) = (vec![Node::default()], Vec::new());
        for bone in &self.bones {
            let source = bone.node.map(|node| &scene.nodes[node]);
            // raylib 5.5 leaves a nameless bone's name uninitialised.
            let name = match source {
                Some(node) if node.name.is_empty() => format!("joint {}", bone.joint),
                Some(node) => node.name.clone(),
                None => "static".into(),
            };
            let (mut translation, mut rotation) = bone.frame;
            let (mut parent, mut scale) = (0, 1.0);
            if bone.scaling == Scaling::Helped {
                let local = Transform { scale: [HELPER_SCALE as f32; 3], ..Transform::IDENTITY };
                nodes.push(Node { name: format!("scale of {name}"), parent, local, ..Node::default() });
                inverse_binds.push(to_matrix(DAffine3::from_scale(DVec3::splat(1.0 / HELPER_SCALE))));
                (parent, scale, translation) =
                    (bone.joint as u32, 1.0 / HELPER_SCALE, translation / HELPER_SCALE);
            } else if let Some(above) = self.parent_of(bone).map(|above| &self.bones[above]) {
                parent = above.joint as u32 + 1;
                (translation, rotation) = relative(bone.frame, above.frame);
            }
            let local = Transform {
                translation: translation.as_vec3().into(),
                rotation: rotation.as_quat().into(),
                scale: [scale as f32; 3],
            };
            let passthrough = source.filter(|node| node.mesh == NONE).map(|node| node.passthrough.clone());
            nodes.push(Node {
                name,
                parent,
                local,
                passthrough: passthrough.unwrap_or_default(),
                ..Node::default()
            });
            inverse_binds
                .push(to_matrix(DAffine3::from_rotation_translation(bone.frame.1, bone.frame.0).inverse()));
        }
        let name = scene.skins.first().map(|skin| skin.name.clone()).unwrap_or_default();
        let skin = Skin { name, joints: (1..nodes.len() as u32).collect(), inverse_binds };
        (nodes, vec![skin])
    }

    /// Makes a piece of a source node's mesh follow the new skin.
    pub fn attach(&self, piece: &mut Geometry, scene: &Scene, node: usize) {
        let joint_of =
            |node: usize| self.bones[self.carriers[node].unwrap_or(self.bones.len() - 1)].joint as f32;
        let vertices = &mut piece.vertices;
        let streams = [Semantic::Joints, Semantic::Weights].map(|semantic| vertices.remove(semantic));
        let (joints, weights) = match (scene.skins.get(scene.nodes[node].skin as usize), streams) {
            (Some(skin), [Some(joints), Some(weights)]) => {
                let renumbered = |(&joint, &weight): (&f32, &f32)| {
                    if weight > 0.0 { joint_of(skin.joints[joint as usize] as usize) } else { 0.0 }
                };
                (joints.values.iter().zip(&weights.values).map(renumbered).collect(), weights.values)
            }
            _ => {
                let count = vertices.positions.len();
                ([joint_of(node), 0.0, 0.0, 0.0].repeat(count), [1.0, 0.0, 0.0, 0.0].repeat(count))
            }
        };
        vertices.add(Semantic::Joints, joints);
        vertices.add(Semantic::Weights, weights);
    }
}

/// A place and turn as seen from another.
pub fn relative(own: (DVec3, DQuat), above: (DVec3, DQuat)) -> (DVec3, DQuat) {
    let back = above.1.conjugate();
    (back * (own.0 - above.0), (back * own.1).normalize())
}

/// The rotation in a matrix that may also scale, mirror or shear. A mirror counts as negating every axis.
pub fn rotation_of(linear: DMat3) -> DQuat {
    let [x, y, z] = [0, 1, 2].map(|axis| linear.col(axis).normalize_or_zero());
    let axes = DMat3::from_cols(x, y, z);
    let axes = if axes.determinant() < 0.0 { -axes } else { axes };
    nearest_rotation(axes.as_mat3()).as_dquat().normalize()
}

/// The pose at rest, which is what raylib then draws until a clip plays.
///
/// A vertex between two joints cannot be posed twice without some error. Where that would show in clips,
/// the skin's own bind pose is used.
fn bind_pose(scene: &mut Scene, pieces: &[Vec<Geometry>]) -> Vec<DAffine3> {
    // What is scaled to nothing at rest could not grow again, so it is stored at its largest.
    let mut largest = vec![DVec3::ZERO; scene.nodes.len()];
    let channels = scene.clips.iter().flat_map(|clip| &clip.channels);
    for channel in channels.filter(|channel| channel.property == Property::Scale) {
        let keys = channel.values.as_chunks().0.iter().map(|&key| Vec3::from(key).abs().as_dvec3());
        largest[channel.node as usize] = keys.fold(largest[channel.node as usize], DVec3::max);
    }
    let pose = |scene: &Scene, fixed: &[Option<DAffine3>]| {
        scene.inherit(|index, above: Option<&DAffine3>| {
            let node = &scene.nodes[index];
            let scale = Vec3::from(node.local.scale).as_dvec3();
            let scale =
                invertible(DVec3::select(scale.abs().cmplt(2e-3 * largest[index]), largest[index], scale));
            let rotation = DQuat::from_array(node.local.rotation.map(f64::from)).normalize();
            let local = DAffine3::from_scale_rotation_translation(scale, rotation, node.translation());
            fixed[index].unwrap_or(above.map_or(local, |&above| above * local))
        })
    };
    let mut fixed = vec![None; scene.nodes.len()];
    let rest = pose(scene, &fixed);
    let mut is_unposable = vec![false; scene.skins.len()];
    for node in scene.nodes.iter().filter(|node| node.skin != NONE && !scene.clips.is_empty()) {
        let error = posing_error(
            &skinning_matrices(&scene.skins[node.skin as usize], &rest),
            &pieces[node.mesh as usize],
        );
        is_unposable[node.skin as usize] |= error > MOST_POSING_ERROR;
    }
    if !is_unposable.contains(&true) {
        return rest;
    }
    for (skin, _) in scene.skins.iter().zip(is_unposable).filter(|(_, is_unposable)| *is_unposable) {
        // The topmost joint stays where it is.
        let top = (0..skin.joints.len()).min_by_key(|&at| skin.joints[at]).unwrap_or(0);
        let placing = rest[skin.joints[top] as usize] * to_affine(skin.inverse_binds[top]);
        for (&joint, &inverse_bind) in skin.joints.iter().zip(&skin.inverse_binds) {
            let bound = Some(placing * to_affine(inverse_bind).inverse()).filter(DAffine3::is_finite);
            fixed[joint as usize] = fixed[joint as usize].or(bound);
        }
    }
    scene.warn("its rest pose is far from its bind pose, in which raylib will draw it until a clip plays");
    pose(scene, &fixed)
}

/// How far a vertex lands from where it began if it is posed by `matrices` and then posed back, as a share
/// of the mesh's size.
fn posing_error(matrices: &[Matrix], pieces: &[Geometry]) -> f32 {
    let inverses = Vec::from_iter(matrices.iter().map(|&matrix| to_matrix(to_affine(matrix).inverse())));
    let (mut bounds, mut error) = (Bounds::EMPTY, 0.0_f32);
    for piece in pieces {
        for (&position, (joints, weights)) in piece.vertices.positions.iter().zip(influences(piece)) {
            let back =
                blend(&inverses, joints, weights).point(blend(matrices, joints, weights).point(position));
            (bounds, error) =
                (bounds.with_point(position), error.max(Vec3::from(back).distance(position.into())));
        }
    }
    error / Vec3::from(bounds.size()).max_element()
}

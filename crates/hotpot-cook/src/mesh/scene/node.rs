//! A scene's nodes, and the hierarchy that they make.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use hotpot_runtime::mesh::{Matrix, NONE, Property, Transform};
use serde_json::Map;

use super::{Channel, Passthrough, Scene};

#[derive(Clone)]
pub struct Node {
    pub name: String,
    pub parent: u32,
    pub mesh: u32,
    pub skin: u32,
    pub local: Transform,
    /// What rounding to floats took off a far-off translation.
    pub translation_remainder: [f32; 3],
    /// Morph weights, where they differ from the mesh's.
    pub weights: Option<Vec<f32>>,
    /// Where the mesh is drawn, in the node's space, if not once at its origin.
    pub instances: Option<Box<Instances>>,
    /// For a root, the scenes that list it. None stands for the default scene.
    pub scenes: Vec<u32>,
    pub visibility: Visibility,
    /// Whether hotpot made it up, so that no game expects anything of its transform.
    pub is_synthetic: bool,
    pub passthrough: Passthrough,
}

/// The copies of a mesh under `EXT_mesh_gpu_instancing`.
#[derive(Clone)]
pub struct Instances {
    pub transforms: Vec<Transform>,
    /// The name, components and values of each custom attribute.
    pub attributes: Vec<(String, usize, Vec<f32>)>,
}

/// The times at which a node is shown or hidden. The first state also holds before its time.
pub type Switches = Vec<(f32, bool)>;

/// What a source says of whether a node is drawn.
#[derive(Clone)]
pub struct Visibility {
    pub at_rest: bool,
    /// Whether it is hidden whenever its parent is.
    pub inherits: bool,
    /// Whether its own mesh and light are off for good, which leaves its children alone.
    pub is_disabled: bool,
    /// The clips that switch it, by index.
    pub clips: Vec<(usize, Switches)>,
}

impl Default for Visibility {
    fn default() -> Self {
        Self { at_rest: true, inherits: true, is_disabled: false, clips: Vec::new() }
    }
}

impl Default for Node {
    fn default() -> Self {
        Self {
            name: String::new(),
            parent: NONE,
            mesh: NONE,
            skin: NONE,
            local: Transform::IDENTITY,
            translation_remainder: [0.0; 3],
            weights: None,
            instances: None,
            scenes: Vec::new(),
            visibility: Visibility::default(),
            is_synthetic: false,
            passthrough: Map::new(),
        }
    }
}

impl Node {
    pub fn translation(&self) -> DVec3 {
        Vec3::from(self.local.translation).as_dvec3() + Vec3::from(self.translation_remainder).as_dvec3()
    }

    /// Keeps what a float would lose, where that is over a ten-thousandth of a unit.
    pub fn set_translation(&mut self, translation: DVec3) {
        let rounded = translation.as_vec3();
        let remainder = (translation - rounded.as_dvec3()).as_vec3();
        let matters = rounded.is_finite() && remainder.abs().max_element() > 1e-4;
        self.local.translation = rounded.into();
        self.translation_remainder = if matters { remainder.into() } else { [0.0; 3] };
    }

    /// The local transform, in double precision.
    pub fn affine(&self) -> DAffine3 {
        let Transform { rotation, scale, .. } = self.local;
        let rotation = DQuat::from_array(rotation.map(f64::from));
        DAffine3::from_scale_rotation_translation(Vec3::from(scale).as_dvec3(), rotation, self.translation())
    }

    /// Takes off the camera and the light, and returns them.
    pub fn take_camera_and_light(&mut self) -> Passthrough {
        ["camera", "extensions"].into_iter().filter_map(|key| self.passthrough.remove_entry(key)).collect()
    }

    /// Leaves the node as a marker, with no mesh.
    pub fn remove_mesh(&mut self) {
        (self.mesh, self.skin, self.weights, self.instances) = (NONE, NONE, None, None);
    }
}

impl Scene {
    /// Keeps only the nodes in `order`, which has every parent, joint and animated node of those it keeps.
    pub fn reorder_nodes(&mut self, order: &[u32]) {
        let mut new_index = vec![NONE; self.nodes.len()];
        for (new, &old) in order.iter().enumerate() {
            new_index[old as usize] = new as u32;
        }
        self.nodes = order.iter().map(|&old| std::mem::take(&mut self.nodes[old as usize])).collect();
        let parents = self.nodes.iter_mut().map(|node| &mut node.parent);
        let joints = self.skins.iter_mut().flat_map(|skin| &mut skin.joints);
        let animated =
            self.clips.iter_mut().flat_map(|clip| &mut clip.channels).map(|channel| &mut channel.node);
        for node in parents.chain(joints).chain(animated).filter(|node| **node != NONE) {
            *node = new_index[*node as usize];
        }
    }

    /// Marks the ancestors of the marked nodes too.
    pub fn mark_ancestors(&self, marks: &mut [bool]) {
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if marks[index] && node.parent != NONE {
                marks[node.parent as usize] = true;
            }
        }
    }

    /// Keeps the marked nodes and their ancestors, and drops the channels of the others.
    pub fn retain_nodes(&mut self, mut marks: Vec<bool>) {
        self.mark_ancestors(&mut marks);
        for clip in &mut self.clips {
            clip.channels.retain(|channel| marks[channel.node as usize]);
        }
        self.reorder_nodes(&Vec::from_iter((0..marks.len() as u32).filter(|&node| marks[node as usize])));
    }

    /// A value for each node, from its index and its parent's value.
    pub fn inherit<T>(&self, mut value: impl FnMut(usize, Option<&T>) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            values.push(value(index, values.get(node.parent as usize)));
        }
        values
    }

    /// For each node, the root above it.
    pub fn roots(&self) -> Vec<usize> {
        self.inherit(|index, above| above.copied().unwrap_or(index))
    }

    /// Each node's transform to the model's space, at rest.
    pub fn world_matrices(&self) -> Vec<Matrix> {
        self.inherit(|index, above: Option<&Matrix>| {
            let local = self.nodes[index].local.matrix();
            above.map_or(local, |&above| above * local)
        })
    }

    /// The same, in double precision.
    pub fn world_affines(&self) -> Vec<DAffine3> {
        self.inherit(|index, above: Option<&DAffine3>| {
            let local = self.nodes[index].affine();
            above.map_or(local, |&above| above * local)
        })
    }

    /// For each node, whether it is another's parent.
    pub fn parent_nodes(&self) -> Vec<bool> {
        let mut is_parent = vec![false; self.nodes.len()];
        for node in self.nodes.iter().filter(|node| node.parent != NONE) {
            is_parent[node.parent as usize] = true;
        }
        is_parent
    }

    /// For each node, whether a clip moves it or a skin follows it.
    pub fn moving_nodes(&self) -> Vec<bool> {
        let mut moving = vec![false; self.nodes.len()];
        let animated = self.clips.iter().flat_map(|clip| &clip.channels).map(|channel| &channel.node);
        for &node in animated.chain(self.skins.iter().flat_map(|skin| &skin.joints)) {
            moving[node as usize] = true;
        }
        moving
    }

    /// The morph weights of a node at rest.
    pub fn rest_weights(&self, node: &Node) -> Vec<f32> {
        let morphs = self.meshes.get(node.mesh as usize).map_or(&[][..], |mesh| &mesh.morphs);
        match &node.weights {
            Some(weights) if weights.len() == morphs.len() => weights.clone(),
            _ => morphs.iter().map(|(_, weight)| *weight).collect(),
        }
    }

    /// Adds a child that draws a node's mesh in its place. [`Self::share_weight_channels`] must follow.
    pub fn move_mesh_to_child(&mut self, parent: usize) -> usize {
        let Node { mesh, skin, weights, instances, .. } = &mut self.nodes[parent];
        let (weights, instances) = (weights.take(), instances.take());
        let child =
            Node { parent: parent as u32, mesh: *mesh, skin: *skin, weights, instances, ..Node::default() };
        self.nodes[parent].remove_mesh();
        self.nodes.push(child);
        self.nodes.len() - 1
    }

    /// Gives the nodes from `first_added` on, which draw their parents' meshes, their parents' animated
    /// morph weights.
    pub fn share_weight_channels(&mut self, first_added: usize) {
        let mut followers = vec![Vec::new(); first_added];
        for (index, node) in self.nodes.iter().enumerate().skip(first_added) {
            followers[node.parent as usize].push(index as u32);
        }
        for clip in &mut self.clips {
            let weights = clip.channels.iter().filter(|channel| channel.property == Property::Weights);
            let mut copies = Vec::from_iter(weights.flat_map(|channel| {
                followers[channel.node as usize].iter().map(|&node| Channel { node, ..channel.clone() })
            }));
            let has_mesh = |node: u32| self.nodes[node as usize].mesh != NONE;
            clip.channels.retain(|channel| channel.property != Property::Weights || has_mesh(channel.node));
            clip.channels.append(&mut copies);
        }
    }
}

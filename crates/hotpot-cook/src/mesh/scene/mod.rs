//! What every reader makes and every writer takes.

mod material;
mod node;
mod transform;

use hotpot_runtime::mesh::{Interpolation, Matrix, NONE, Property, Semantic, Topology};
pub use material::*;
pub use node::{Instances, Node, Switches, Visibility};
use rayon::prelude::*;
use serde_json::{Map, Value};
pub use transform::{decompose, nearest_rotation, unit_rotation};

use super::{Space, UvOrigin};

/// Fewer items than this are not worth handing to another thread.
pub const GRAIN: usize = 4096;
/// The most vertices or indices in a model. More could not fit a 4 GiB file.
pub const MAX_ELEMENTS: usize = 1 << 29;

/// A quick hash map. Its order must never reach an output.
pub type Lookup<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

/// Properties of a glTF object that mean nothing to hotpot, and that a `.glb` carries over.
pub type Passthrough = Map<String, Value>;

/// A whole model. An index of [`NONE`] names nothing.
pub struct Scene {
    /// The conventions of the source's format.
    pub space: Space,
    pub geometries: Vec<Geometry>,
    pub meshes: Vec<Mesh>,
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// Whether its images are shown with their colour profiles and rotation, which glTF's are not.
    pub applies_image_metadata: bool,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
    pub passthrough: Passthrough,
    /// A glTF file's copyright and the extras beside it, where sites put the author and licence.
    pub asset: Passthrough,
    /// The name and extras of each glTF scene. Other formats have none, which stands for one.
    pub scenes: Vec<Passthrough>,
    pub default_scene: u32,
    /// The other files that were read.
    pub companions: Vec<String>,
    pub warnings: Vec<String>,
}

/// Points, lines or triangles over one pool of vertices.
#[derive(Clone)]
pub struct Geometry {
    pub topology: Topology,
    pub vertices: Vertices,
    /// For each corner, its position.
    pub indices: Vec<u32>,
    /// Runs of `indices`, in order and covering them all.
    pub groups: Vec<Group>,
    pub smoothing: Smoothing,
    /// Whether the source's program makes normals anew as morph targets move the vertices.
    pub normals_follow_morphs: bool,
    /// The materials that take the place of every group's under `KHR_materials_variants`.
    pub variants: Vec<VariantMapping>,
    /// The extras of a glTF primitive.
    pub passthrough: Passthrough,
}

/// A material, and the variants of the model that show it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct VariantMapping {
    pub material: u32,
    pub variants: Vec<u32>,
}

/// Corners that go to one mesh, with one material.
#[derive(Clone, Copy, PartialEq)]
pub struct Group {
    pub mesh: u32,
    pub material: u32,
    /// The corner after its last.
    pub end: usize,
}

/// How to make the normals that the source lacks.
#[derive(Clone)]
pub struct Smoothing {
    /// Outside smoothing groups, edges sharper than this many degrees are hard.
    pub angle: f32,
    /// The triangle at which each smoothing group takes over, and its number; 0 is flat.
    pub groups: Vec<(usize, u32)>,
}

#[derive(Clone, Default)]
pub struct Vertices {
    pub positions: Vec<[f32; 3]>,
    pub streams: Vec<Stream>,
}

/// What a [`Stream`] holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Plain(Semantic),
    /// What a morph target adds to an attribute. For tangents, that is to their direction.
    Morph(u32, Semantic),
}

/// One attribute of all vertices.
#[derive(Clone)]
pub struct Stream {
    pub key: Key,
    /// [`Key::width`] numbers a value.
    pub values: Vec<f32>,
    /// For each corner, its value. Without these, values go with positions, as all do after welding.
    pub corners: Option<Vec<u32>>,
}

#[derive(Clone, Default)]
pub struct Mesh {
    pub name: String,
    /// The name and default weight of each morph target.
    pub morphs: Vec<(String, f32)>,
    pub passthrough: Passthrough,
}

pub struct Skin {
    pub name: String,
    pub joints: Vec<u32>,
    pub inverse_binds: Vec<Matrix>,
}

pub struct Clip {
    pub name: String,
    pub channels: Vec<Channel>,
    pub passthrough: Passthrough,
}

#[derive(Clone)]
pub struct Channel {
    pub node: u32,
    pub property: Property,
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    pub values: Vec<f32>,
}

impl Default for Scene {
    /// Nothing, in the conventions of every format but glTF.
    fn default() -> Self {
        Self {
            applies_image_metadata: false,
            space: Space { uv_origin: UvOrigin::BottomLeft, ..Space::GLTF },
            geometries: Vec::new(),
            meshes: Vec::new(),
            nodes: Vec::new(),
            materials: Vec::new(),
            images: Vec::new(),
            skins: Vec::new(),
            clips: Vec::new(),
            passthrough: Map::new(),
            asset: Map::new(),
            scenes: Vec::new(),
            default_scene: 0,
            companions: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl Scene {
    pub fn warn(&mut self, message: impl Into<String>) {
        self.warnings.push(message.into());
    }

    /// Adds a mesh with a node of its own at the origin.
    pub fn add_object(&mut self, name: &str) -> u32 {
        let mesh = self.meshes.len() as u32;
        self.meshes.push(Mesh { name: name.to_owned(), ..Mesh::default() });
        self.nodes.push(Node {
            name: name.to_owned(),
            mesh,
            is_synthetic: name.is_empty(),
            ..Node::default()
        });
        mesh
    }

    /// Replaces every use of a material with the one that `new_indices` has in its place.
    pub fn renumber_materials(&mut self, new_indices: &[u32]) {
        for Geometry { groups, variants, .. } in &mut self.geometries {
            let of_variants = variants.iter_mut().map(|mapping| &mut mapping.material);
            for material in groups.iter_mut().map(|group| &mut group.material).chain(of_variants) {
                *material = new_indices.get(*material as usize).copied().unwrap_or(*material);
            }
        }
    }
}

impl Geometry {
    /// Geometry whose groups are still to be ended.
    pub fn new(topology: Topology, vertices: Vertices, indices: Vec<u32>) -> Self {
        Self {
            topology,
            vertices,
            indices,
            groups: Vec::new(),
            smoothing: Smoothing { angle: 60.0, groups: Vec::new() },
            normals_follow_morphs: false,
            variants: Vec::new(),
            passthrough: Map::new(),
        }
    }

    /// Each material that it may be drawn with, once or more.
    pub fn materials(&self) -> impl Iterator<Item = u32> + Clone {
        let of_variants = self.variants.iter().map(|mapping| mapping.material);
        self.groups.iter().map(|group| group.material).chain(of_variants).filter(|&material| material != NONE)
    }

    /// Gives the corners from the last group up to `end` to a mesh and material.
    #[inline]
    pub fn end_group(&mut self, mesh: u32, material: u32, end: usize) {
        match self.groups.last_mut() {
            Some(last) if (last.mesh, last.material) == (mesh, material) => last.end = end,
            last if last.as_ref().map_or(0, |last| last.end) == end => {}
            _ => self.groups.push(Group { mesh, material, end }),
        }
    }

    /// Gives all corners that have no group to a mesh and material.
    pub fn with_group(mut self, mesh: u32, material: u32) -> Self {
        self.end_group(mesh, material, self.indices.len());
        self
    }

    /// Each group with its share of the indices.
    pub fn grouped(&self) -> impl Iterator<Item = (Group, &[u32])> {
        let mut start = 0;
        self.groups
            .iter()
            .map(move |&group| (group, &self.indices[std::mem::replace(&mut start, group.end)..group.end]))
    }
}

impl Vertices {
    pub fn stream(&self, key: Key) -> Option<&Stream> {
        self.streams.iter().find(|stream| stream.key == key)
    }

    pub fn normals(&self) -> Option<&Stream> {
        self.stream(Key::Plain(Semantic::Normal))
    }

    pub fn has(&self, semantic: Semantic) -> bool {
        self.stream(Key::Plain(semantic)).is_some()
    }

    /// Adds an attribute with a value for each position.
    pub fn add(&mut self, semantic: Semantic, values: Vec<f32>) {
        self.streams.push(Stream { key: Key::Plain(semantic), values, corners: None });
    }

    pub fn remove(&mut self, semantic: Semantic) -> Option<Stream> {
        let index = self.streams.iter().position(|stream| stream.key == Key::Plain(semantic))?;
        Some(self.streams.remove(index))
    }

    /// The vertices that `picks` names, in that order. Streams must go with positions.
    pub fn gather(&self, picks: &[u32]) -> Self {
        let pick = |stream: &Stream| stream.gather(picks);
        Self { positions: gather(&self.positions, picks), streams: self.streams.iter().map(pick).collect() }
    }
}

/// The items that `picks` names, in that order.
pub fn gather<T: Copy + Send + Sync>(items: &[T], picks: &[u32]) -> Vec<T> {
    picks.par_iter().with_min_len(GRAIN).map(|&pick| items[pick as usize]).collect()
}

/// `whole` in consecutive shares of those lengths.
pub fn shares<T>(mut whole: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map(|length| whole.split_off_mut(..length).unwrap_or_default()).collect()
}

/// Joins lists in parallel, freeing each once it is copied.
pub fn concatenate<T: bytemuck::Pod + Send>(mut lists: Vec<Vec<T>>) -> Vec<T> {
    lists.retain(|list| !list.is_empty());
    if lists.len() <= 1 {
        return lists.pop().unwrap_or_default();
    }
    let mut whole = bytemuck::zeroed_vec(lists.iter().map(Vec::len).sum());
    let shares = shares(&mut whole, lists.iter().map(Vec::len));
    shares.into_par_iter().zip(lists).for_each(|(share, list)| share.copy_from_slice(&list));
    whole
}

impl Key {
    pub fn semantic(self) -> Semantic {
        let (Self::Plain(semantic) | Self::Morph(_, semantic)) = self;
        semantic
    }

    #[inline]
    pub fn width(self) -> usize {
        match self {
            Self::Morph(_, Semantic::Tangent) => 3,
            Self::Plain(semantic) | Self::Morph(_, semantic) => semantic.components(),
        }
    }
}

impl Stream {
    #[inline]
    pub fn value(&self, index: u32) -> &[f32] {
        let width = self.key.width();
        &self.values[index as usize * width..][..width]
    }

    /// The values as arrays of the stream's width.
    pub fn rows<const N: usize>(&self) -> &[[f32; N]] {
        self.values.as_chunks().0
    }

    pub fn rows_mut<const N: usize>(&mut self) -> &mut [[f32; N]] {
        self.values.as_chunks_mut().0
    }

    /// The values that `picks` names, in that order.
    pub fn gather(&self, picks: &[u32]) -> Self {
        let values = match self.key.width() {
            2 => gather(self.rows::<2>(), picks).into_flattened(),
            3 => gather(self.rows::<3>(), picks).into_flattened(),
            _ => gather(self.rows::<4>(), picks).into_flattened(),
        };
        Self { key: self.key, values, corners: None }
    }
}

impl Clip {
    pub fn new(name: String, channels: Vec<Channel>) -> Self {
        Self { name, channels, passthrough: Map::new() }
    }
}

impl Channel {
    /// Nudges keys that share a time, as at a jump, so that times rise strictly.
    pub fn separate_keys(&mut self) {
        for key in 1..self.times.len() {
            self.times[key] = self.times[key].max(self.times[key - 1].next_up());
        }
    }
}

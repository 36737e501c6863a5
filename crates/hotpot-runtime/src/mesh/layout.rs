//! The records of an `.hmesh` file, as they lie on disk.
//!
//! Records are packed, so a file opens at any address. Fields are read by value; to borrow a
//! number or an array, copy it first: `{ part.vertex_count }`.

use core::marker::PhantomData;

pub use zerocopy::little_endian::{F32, U32};
use zerocopy::{Immutable, IntoBytes, KnownLayout, TryFromBytes, Unaligned};

use super::VertexFormat;

/// The first four bytes of a file.
pub const MAGIC: [u8; 4] = *b"HMSH";
/// The version that this release writes, and the latest that it reads.
pub const VERSION: u32 = 1;
/// Where a record may name another by its index, this names none.
pub const NONE: u32 = u32::MAX;

/// Anything that a [`Span`] can hold.
pub trait Record: Copy + TryFromBytes + IntoBytes + Immutable + KnownLayout + Unaligned {}
impl<T: Copy + TryFromBytes + IntoBytes + Immutable + KnownLayout + Unaligned> Record for T {}

macro_rules! records {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, TryFromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(C, packed)]
        $item
    )*};
}

macro_rules! codes {
    ($($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $code:literal $text:literal,)*
    })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(TryFromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(u8)]
        $(#[$meta])*
        pub enum $name { $($(#[$variant_meta])* $variant = $code,)* }

        impl $name {
            /// Every value, in the order of their codes.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in `hotpot info` and in messages.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }
    )*};
}

/// A run of records somewhere in the file. [`Model::get`](super::Model::get) gives it as a slice.
#[derive(Clone, Copy, Debug, PartialEq, TryFromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C, packed)]
pub struct Span<T> {
    /// Bytes from the start of the file.
    pub offset: u32,
    /// How many records there are.
    pub count: u32,
    record: PhantomData<T>,
}

impl<T> Span<T> {
    /// No records.
    pub const EMPTY: Self = Self::new(0, 0);

    /// `count` records, `offset` bytes into the file.
    pub const fn new(offset: u32, count: u32) -> Self {
        Self { offset, count, record: PhantomData }
    }
}

/// UTF-8, followed by a zero byte that is not counted. [`Model::text`](super::Model::text) reads it.
pub type Text = Span<u8>;

codes! {
    /// What a part's indices are a list of. There are no strips, so no index restarts anything.
    pub enum Topology {
        /// One index each.
        Points = 1 "points",
        /// Two indices each.
        Lines = 2 "lines",
        /// Three indices each.
        Triangles = 3 "triangles",
    }

    /// The width of a part's indices; the code is the size in bytes.
    pub enum IndexFormat {
        /// 16 bits, never 65535.
        U16 = 2 "u16",
        /// 32 bits.
        U32 = 4 "u32",
    }

    /// What an attribute means.
    pub enum Semantic {
        /// xyz.
        Position = 0 "position",
        /// A unit vector in xyz.
        Normal = 1 "normal",
        /// A unit vector in xyz; the bitangent, which points up the image, is `cross(normal, xyz) * w`.
        Tangent = 2 "tangent",
        /// Texture coordinates.
        Uv0 = 3 "uv0",
        /// A second set of texture coordinates.
        Uv1 = 4 "uv1",
        /// A third set.
        Uv2 = 5 "uv2",
        /// A fourth set.
        Uv3 = 6 "uv3",
        /// RGBA, in linear light unless the attribute is marked sRGB. Alpha is always linear.
        Color0 = 7 "color0",
        /// A second colour.
        Color1 = 8 "color1",
        /// Four indices into the joints of the node's skin.
        Joints = 9 "joints",
        /// The weights of those joints, which sum to one.
        Weights = 10 "weights",
    }

    /// What a material uses a texture for.
    pub enum Slot {
        /// Colour and alpha.
        BaseColor = 0 "base-color",
        /// Roughness in green, metalness in blue.
        MetallicRoughness = 1 "metallic-roughness",
        /// A tangent-space normal map.
        Normal = 2 "normal",
        /// Ambient occlusion in red.
        Occlusion = 3 "occlusion",
        /// Emitted colour.
        Emissive = 4 "emissive",
        /// Specular colour.
        Specular = 5 "specular",
        /// Opacity, in an image of its own.
        Opacity = 6 "opacity",
        /// Roughness, in an image of its own.
        Roughness = 7 "roughness",
        /// Metalness, in an image of its own.
        Metallic = 8 "metallic",
        /// Glossiness or the specular exponent.
        Glossiness = 9 "glossiness",
        /// Height or displacement.
        Height = 10 "height",
        /// Ambient colour.
        Ambient = 11 "ambient",
    }

    /// What texture coordinates outside 0 to 1 do.
    pub enum Wrap {
        /// They tile.
        Repeat = 0 "repeat",
        /// They stop at the edge.
        Clamp = 1 "clamp",
        /// They tile, every other tile mirrored.
        Mirror = 2 "mirror",
    }

    /// What a material does with alpha.
    pub enum AlphaMode {
        /// Ignores it.
        Opaque = 0 "opaque",
        /// Discards what is under the cutoff.
        Mask = 1 "mask",
        /// Blends by it.
        Blend = 2 "blend",
    }

    /// What a channel animates.
    pub enum Property {
        /// Three numbers a key.
        Translation = 0 "translation",
        /// A quaternion (xyzw) a key.
        Rotation = 1 "rotation",
        /// Three numbers a key.
        Scale = 2 "scale",
        /// One number for each morph target of the node's mesh.
        Weights = 3 "weights",
    }

    /// How a channel gets from one key to the next, as in glTF.
    pub enum Interpolation {
        /// It jumps.
        Step = 0 "step",
        /// In a straight line, or the shortest arc for rotations.
        Linear = 1 "linear",
        /// On a Hermite spline: each key is an in-tangent, a value and an out-tangent.
        Cubic = 2 "cubic",
    }
}

records! {
    /// The start of a file.
    pub struct Header {
        /// [`MAGIC`].
        pub magic: [u8; 4],
        /// [`VERSION`].
        pub version: u32,
        /// The size of the whole file.
        pub file_size: u32,
        /// The conventions that everything is stored in.
        pub conventions: Conventions,
        /// The box around the model at rest, with nodes, skins and morphs applied.
        pub bounds: Bounds,
        /// The most that storing it moved any coordinate of a position, in its mesh's units.
        pub position_error: f32,
        /// The most that storing it moved any texture coordinate.
        pub uv_error: f32,
        /// One vertex buffer for all parts.
        pub vertex_data: Span<u8>,
        /// One index buffer for all parts and their levels of detail.
        pub index_data: Span<u8>,
        /// The draws of all meshes.
        pub parts: Span<Part>,
        /// The meshes.
        pub meshes: Span<Mesh>,
        /// The scene graph, parents before their children.
        pub nodes: Span<Node>,
        /// The materials.
        pub materials: Span<Material>,
        /// The images that materials use.
        pub images: Span<Image>,
        /// The skins.
        pub skins: Span<Skin>,
        /// The animations.
        pub clips: Span<Clip>,
    }

    /// How a file departs from glTF's conventions.
    #[derive(Default)]
    pub struct Conventions {
        /// The axes are left-handed: the forward axis is mirrored.
        pub left_handed: bool,
        /// The corners of a triangle run clockwise when it is seen from the front.
        pub clockwise: bool,
        /// Texture coordinates start at the bottom left, not the top left.
        pub uv_bottom_left: bool,
        /// Z is up, not Y.
        pub z_up: bool,
    }

    /// A box along the axes.
    #[derive(Default)]
    pub struct Bounds {
        /// The least coordinates.
        pub min: [f32; 3],
        /// The greatest coordinates.
        pub max: [f32; 3],
    }

    /// An affine transform of column vectors, stored as four columns.
    pub struct Matrix(pub [[f32; 4]; 4]);

    /// A scale, then a rotation, then a translation.
    pub struct Transform {
        /// The translation.
        pub translation: [f32; 3],
        /// A unit quaternion, xyzw.
        pub rotation: [f32; 4],
        /// The scale.
        pub scale: [f32; 3],
    }

    /// One draw call.
    pub struct Part {
        /// What the indices are a list of.
        pub topology: Topology,
        /// The width of the indices.
        pub index_format: IndexFormat,
        /// Bytes from one vertex to the next: a multiple of 4.
        pub stride: u16,
        /// An index into the materials, or [`NONE`].
        pub material: u32,
        /// Bytes from the start of the vertex buffer to the vertex that index 0 names.
        pub vertex_offset: u32,
        /// How many vertices there are.
        pub vertex_count: u32,
        /// Bytes from the start of the index buffer to the first index.
        pub index_offset: u32,
        /// How many indices there are.
        pub index_count: u32,
        /// The box around the vertices, in the mesh's space.
        pub bounds: Bounds,
        /// What is in a vertex.
        pub attributes: Span<Attribute>,
        /// Simpler versions over the same vertices, the most detailed first.
        pub lods: Span<Lod>,
        /// One for each morph target of the mesh.
        pub morphs: Span<Morph>,
        /// The triangles again, in clusters.
        pub meshlets: Span<Meshlet>,
        /// The vertices of all meshlets, as indices into the part's.
        pub meshlet_vertices: Span<U32>,
        /// The triangles of all meshlets, as three indices into a meshlet's vertices each.
        pub meshlet_triangles: Span<u8>,
    }

    /// One field of a vertex. Its first three components mean `base + scale * stored`.
    ///
    /// Only positions and texture coordinates have a base and scale other than 0 and 1. All
    /// positions in a file have the same ones, and their scale is the same on each axis.
    pub struct Attribute {
        /// What it means.
        pub semantic: Semantic,
        /// How it is stored.
        pub format: VertexFormat,
        /// Bytes from the start of the vertex.
        pub offset: u16,
        /// Added last.
        pub base: [f32; 3],
        /// Multiplies what the shader reads.
        pub scale: [f32; 3],
    }

    /// A simpler version of a part.
    pub struct Lod {
        /// Bytes from the start of the index buffer to the first index.
        pub index_offset: u32,
        /// How many indices there are.
        pub index_count: u32,
        /// An estimate of its distance from the full surface, in the mesh's units.
        pub error: f32,
    }

    /// What one morph target adds at weight 1: three floats a vertex, or nothing.
    pub struct Morph {
        /// Added to positions, after their base and scale.
        pub positions: Span<F32>,
        /// Added to normals.
        pub normals: Span<F32>,
        /// Added to tangents.
        pub tangents: Span<F32>,
    }

    /// A cluster of up to 64 vertices and 124 triangles.
    pub struct Meshlet {
        /// Where its vertices start in [`Part::meshlet_vertices`].
        pub first_vertex: u32,
        /// Where its triangles start in [`Part::meshlet_triangles`], in bytes.
        pub triangle_offset: u32,
        /// How many vertices it has.
        pub vertex_count: u32,
        /// How many triangles it has.
        pub triangle_count: u32,
        /// The centre of a sphere around it.
        pub center: [f32; 3],
        /// The radius of that sphere.
        pub radius: f32,
        /// The direction that its triangles face.
        pub cone_axis: [f32; 3],
        /// All face away if `dot(center - eye, cone_axis) >= cone_cutoff * length(center - eye) + radius`.
        pub cone_cutoff: f32,
    }

    /// Parts that are placed together.
    pub struct Mesh {
        /// The name, which may be empty.
        pub name: Text,
        /// The index of its first part.
        pub first_part: u32,
        /// How many parts it has.
        pub part_count: u32,
        /// The name of each morph target.
        pub morph_names: Span<Text>,
    }

    /// A place in the scene graph.
    pub struct Node {
        /// The name, which may be empty.
        pub name: Text,
        /// The index of an earlier node, or [`NONE`].
        pub parent: u32,
        /// The mesh drawn here, or [`NONE`].
        pub mesh: u32,
        /// The skin that places the mesh instead of this node's transform, or [`NONE`].
        pub skin: u32,
        /// From this node's space to its parent's, at rest.
        pub local: Transform,
        /// From this node's space to the model's, at rest.
        pub world: Matrix,
        /// The weight at rest of each morph target of the mesh.
        pub weights: Span<F32>,
    }

    /// A surface, in glTF's metallic-roughness model. Colours are linear and multiply their textures.
    pub struct Material {
        /// The name, which may be empty.
        pub name: Text,
        /// Its textures.
        pub textures: Span<TextureUse>,
        /// Its numbers.
        pub factors: Factors,
    }

    /// All of a material but its name and textures.
    pub struct Factors {
        /// RGBA.
        pub base_color: [f32; 4],
        /// Emitted light, which may exceed 1.
        pub emissive: [f32; 3],
        /// The specular colour of an OBJ or FBX material; black otherwise.
        pub specular: [f32; 3],
        /// Metalness.
        pub metallic: f32,
        /// Roughness.
        pub roughness: f32,
        /// The least alpha that [`AlphaMode::Mask`] keeps.
        pub alpha_cutoff: f32,
        /// What alpha does.
        pub alpha_mode: AlphaMode,
        /// Whether back faces are drawn.
        pub double_sided: bool,
        /// Whether lights are ignored.
        pub unlit: bool,
        /// Zero.
        pub reserved: u8,
    }

    /// A material's use of an image.
    pub struct TextureUse {
        /// An index into the images.
        pub image: u32,
        /// What it is for.
        pub slot: Slot,
        /// Which set of texture coordinates it takes, from 0.
        pub uv_set: u8,
        /// Across, then down.
        pub wrap: [Wrap; 2],
        /// Whether it is magnified without filtering.
        pub nearest: bool,
        /// Zero.
        pub reserved: [u8; 3],
        /// The scale of a normal map or the strength of occlusion; 1 otherwise.
        pub strength: f32,
        /// Added to the coordinates last, as in `KHR_texture_transform`.
        pub offset: [f32; 2],
        /// The turn of the coordinates, in radians.
        pub rotation: f32,
        /// Multiplies the coordinates first.
        pub scale: [f32; 2],
    }

    /// An image: in another file, or in this one.
    pub struct Image {
        /// Its path from this file's folder, with `/` separators; only a name if it has `data`.
        pub path: Text,
        /// The image file that the source embedded, when the model was cooked without its textures.
        pub data: Span<u8>,
    }

    /// The nodes that deform a mesh.
    pub struct Skin {
        /// The name, which may be empty.
        pub name: Text,
        /// The node of each joint.
        pub joints: Span<U32>,
        /// For each joint, from the mesh's space to the joint's.
        pub inverse_binds: Span<Matrix>,
    }

    /// An animation.
    pub struct Clip {
        /// The name, which may be empty.
        pub name: Text,
        /// The time of the last key, in seconds.
        pub duration: f32,
        /// What moves.
        pub channels: Span<Channel>,
    }

    /// The keys of one property of one node.
    pub struct Channel {
        /// An index into the nodes.
        pub node: u32,
        /// What it animates.
        pub property: Property,
        /// What happens between keys.
        pub interpolation: Interpolation,
        /// Zero.
        pub reserved: u16,
        /// The time of each key in seconds, rising.
        pub times: Span<F32>,
        /// The numbers of each key.
        pub values: Span<F32>,
    }
}

impl Topology {
    /// Indices in one point, line or triangle.
    #[inline]
    pub const fn corners(self) -> usize {
        self as usize
    }
}

impl IndexFormat {
    /// Bytes in one index.
    pub const fn bytes(self) -> usize {
        self as usize
    }
}

impl Semantic {
    /// The sets of texture coordinates, in order.
    pub const UVS: [Self; 4] = [Self::Uv0, Self::Uv1, Self::Uv2, Self::Uv3];
    /// The colours, in order.
    pub const COLORS: [Self; 2] = [Self::Color0, Self::Color1];

    /// How many components mean something. A format may have more, as padding.
    #[inline]
    pub const fn components(self) -> usize {
        match self {
            Self::Uv0 | Self::Uv1 | Self::Uv2 | Self::Uv3 => 2,
            Self::Position | Self::Normal => 3,
            Self::Tangent | Self::Color0 | Self::Color1 | Self::Joints | Self::Weights => 4,
        }
    }
}

impl Attribute {
    /// The base of a colour that is on the sRGB curve. Version 1 has no field for that, and to a reader that
    /// does not know the mark, negative zero is zero.
    pub const SRGB_BASE: [f32; 3] = [-0.0; 3];

    /// Whether it is a colour whose red, green and blue are marked as being on the sRGB curve.
    pub const fn is_srgb(&self) -> bool {
        let [base, ..] = self.base;
        matches!(self.semantic, Semantic::Color0 | Semantic::Color1) && base.is_sign_negative()
    }
}

impl Interpolation {
    /// Values in one key.
    pub const fn values_in_key(self) -> usize {
        if matches!(self, Self::Cubic) { 3 } else { 1 }
    }
}

impl Default for Factors {
    /// Plain, matt white.
    fn default() -> Self {
        Self {
            base_color: [1.0; 4],
            emissive: [0.0; 3],
            specular: [0.0; 3],
            metallic: 0.0,
            roughness: 1.0,
            alpha_cutoff: 0.5,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            reserved: 0,
        }
    }
}

impl TextureUse {
    /// `image` in `slot`: tiled, filtered and untransformed.
    pub const fn new(slot: Slot, image: u32) -> Self {
        Self {
            image,
            slot,
            uv_set: 0,
            wrap: [Wrap::Repeat; 2],
            nearest: false,
            reserved: [0; 3],
            strength: 1.0,
            offset: [0.0; 2],
            rotation: 0.0,
            scale: [1.0; 2],
        }
    }

    /// Where a vertex's texture coordinates sample the image.
    pub fn transform(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        let (sin, cos) = libm::sincosf(self.rotation);
        let (u, v) = (u * self.scale[0], v * self.scale[1]);
        [self.offset[0] + cos * u + sin * v, self.offset[1] - sin * u + cos * v]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Files that are already cooked depend on these.
    #[test]
    fn records_have_their_specified_sizes() {
        macro_rules! sizes {
            ($($record:ty = $size:literal),*) => { $(assert_eq!(size_of::<$record>(), $size);)* };
        }
        sizes!(Header = 120, Part = 96, Attribute = 28, Lod = 12, Morph = 24, Meshlet = 48, Mesh = 24);
        sizes!(Node = 132, Material = 72, TextureUse = 36, Image = 16, Skin = 24, Clip = 20, Channel = 24);
    }
}

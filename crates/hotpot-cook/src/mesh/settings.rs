//! The settings of a mesh: one struct for the command line, the manifest and the cache key.

use serde::{Deserialize, Serialize};

use crate::keywords::keywords;

/// What to make of a model. A setting that is left out follows from the platform and the source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema, clap::Args)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[command(next_help_heading = "Mesh settings")]
pub struct MeshSettings {
    /// The kind of file. Default: from the platform, or from the output's extension
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<Container>,
    /// The width of indices. Default: auto, or u16 where the platform has nothing wider
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub indices: Option<Indices>,
    /// Split parts until none has more vertices than this. Default: 65535 with u16 indices, else no limit
    #[arg(long, value_name = "COUNT")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_vertices: Option<u32>,
    /// How vertices are stored. Default: compact, where the platform loads it
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertices: Option<Vertices>,
    /// How far compact vertices may move a coordinate, in cooked units; floats are used if 16 bits would
    /// move it further. Default: as far as keeps small triangles and small objects in shape
    #[arg(long, value_name = "DISTANCE")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position_error: Option<f32>,
    /// How far compact vertices may move a texture coordinate; floats are used in the parts where 16
    /// bits would move it further. Default: 1/8192
    #[arg(long, value_name = "ERROR")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uv_error: Option<f32>,
    /// The attributes to keep; positions are always kept. Default: all that the source has
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attributes: Option<Vec<Attribute>>,
    /// Where normals come from. Default: auto
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normals: Option<Normals>,
    /// Edges sharper than this stay hard when normals are made. Default: 180 for smooth normals and in
    /// OBJ smoothing groups, 0 for glTF, 30 for STL, else 60
    #[arg(long, value_name = "DEGREES")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smooth_angle: Option<f32>,
    /// Keep tangents, making MikkTSpace ones where the source has none; false drops them. Default: keep
    /// them, and make them only for materials with a normal map
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tangents: Option<bool>,
    /// Sets handedness, winding and color-order together. Default: gl, or d3d on that platform
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub convention: Option<Convention>,
    /// The handedness of the cooked axes. Default: from the convention
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handedness: Option<Handedness>,
    /// The way that front faces run. Default: from the convention
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winding: Option<Winding>,
    /// Where texture coordinates start; bottom-left goes with flip-y on textures. Default: top-left
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uv_origin: Option<UvOrigin>,
    /// The order of a vertex colour's bytes. Default: from the convention
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color_order: Option<ColorOrder>,
    /// The colour space of the cooked vertex colours. Default: linear in a .glb, else source; srgb on
    /// platforms that draw without gamma correction
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertex_color_space: Option<VertexColorSpace>,
    /// The axis that is up in the cooked file. Default: y
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up_axis: Option<UpAxis>,
    /// Multiplies every length. glTF and FBX are in metres before this. Default: 1
    #[arg(long, value_name = "FACTOR")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f32>,
    /// The axis that is up in the source. Default: y; an FBX file names its own
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_up_axis: Option<UpAxis>,
    /// The handedness of the source's axes. Default: right
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_handedness: Option<Handedness>,
    /// The way that the source's front faces run. Default: ccw
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_winding: Option<Winding>,
    /// Where the source's texture coordinates start. Default: top-left for glTF, else bottom-left
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_uv_origin: Option<UvOrigin>,
    /// The range of vertex colours in an OBJ or Lua source, or float ones in PLY. Default: byte if any is
    /// above 4, else unit
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_colors: Option<ColorRange>,
    /// The colour space of the source's vertex colours. Default: linear for glTF, else srgb
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_color_space: Option<ColorSpace>,
    /// Bake the transforms of static instances and merge them into one draw for each material
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<bool>,
    /// Merge materials that differ only in name into the first of them, so that their faces share a draw
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge_materials: Option<bool>,
    /// Add up to this many levels of detail, each with half the triangles of the last, or as near as keeps
    /// the shape (hmesh). Default: 0
    #[arg(long, value_name = "COUNT")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lods: Option<u8>,
    /// Add meshlets of up to 64 vertices and 124 triangles, with culling bounds (hmesh)
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meshlets: Option<bool>,
    /// Compress vertices and indices with EXT_meshopt_compression (glb)
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compress: Option<bool>,
}

keywords! {
    /// The kind of file that a mesh is cooked to.
    pub enum Container {
        /// hotpot's own: buffers that are drawn as they lie
        Hmesh,
        /// Binary glTF 2.0
        Glb,
    }
}

keywords! {
    /// The width of indices.
    pub enum Indices {
        /// 16 bits in parts that have up to 65535 vertices, else 32
        Auto,
        /// 16 bits, splitting large parts
        U16,
        /// 32 bits
        U32,
    }
}

keywords! {
    /// How vertices are stored.
    pub enum Vertices {
        /// 16-bit positions and UVs and 8-bit normals, within a stated error
        Compact,
        /// 32-bit floats
        Float,
        /// 16.16 fixed point, for OpenGL ES 1
        Fixed,
    }
}

keywords! {
    /// Something that a vertex may hold.
    pub enum Attribute {
        /// Positions
        Position,
        /// Normals
        Normal,
        /// Tangents
        Tangent,
        /// The first set of texture coordinates
        Uv,
        /// The second set
        Uv1,
        /// The third set
        Uv2,
        /// The fourth set
        Uv3,
        /// The first colour
        Color,
        /// The second colour
        Color1,
        /// Joints and their weights
        Skin,
        /// Morph targets
        Morphs,
    }
}

keywords! {
    /// Where normals come from.
    pub enum Normals {
        /// The source's, and made where it has none
        Auto,
        /// Made anew, smooth up to smooth-angle
        Smooth,
        /// Made anew, one for each face
        Flat,
        /// Left out
        None,
    }
}

keywords! {
    /// A graphics API's habits.
    pub enum Convention {
        /// Right-handed, counter-clockwise, RGBA; for Vulkan, Metal and WebGPU too
        Gl,
        /// Left-handed, clockwise, BGRA
        D3d,
    }
}

keywords! {
    /// The handedness of the axes.
    pub enum Handedness {
        /// As in glTF
        Right,
        /// With the forward axis mirrored
        Left,
    }
}

keywords! {
    /// The way that a triangle's corners run, seen from the front.
    pub enum Winding {
        /// Counter-clockwise
        #[serde(alias = "counter-clockwise")]
        #[value(alias = "counter-clockwise")]
        Ccw,
        /// Clockwise
        #[serde(alias = "clockwise")]
        #[value(alias = "clockwise")]
        Cw,
    }
}

keywords! {
    /// The corner of an image where texture coordinates are (0, 0).
    pub enum UvOrigin {
        /// V runs down
        TopLeft,
        /// V runs up
        BottomLeft,
    }
}

keywords! {
    /// The order of a colour's bytes.
    pub enum ColorOrder {
        /// Red first
        Rgba,
        /// Blue first, as in D3DCOLOR
        Bgra,
    }
}

keywords! {
    /// The axis that points up.
    pub enum UpAxis {
        /// As in glTF
        Y,
        /// As in Blender and most CAD programs
        Z,
    }
}

keywords! {
    /// The range of the colours in a text file.
    pub enum ColorRange {
        /// 0 to 1
        Unit,
        /// 0 to 255
        Byte,
    }
}

keywords! {
    /// What a vertex colour's numbers mean.
    pub enum ColorSpace {
        /// On the sRGB curve, as painted or scanned
        Srgb,
        /// Linear light, as in glTF
        Linear,
    }
}

keywords! {
    /// The colour space that vertex colours are cooked to.
    pub enum VertexColorSpace {
        /// The source's own, or sRGB with BGRA colours or fixed-point vertices
        Source,
        /// On the sRGB curve, in 4 bytes
        Srgb,
        /// Linear light, in 16 bits a channel or floats
        Linear,
    }
}

impl Container {
    /// The extension of its files, without a dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Hmesh => "hmesh",
            Self::Glb => "glb",
        }
    }
}

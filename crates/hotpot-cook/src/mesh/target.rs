//! The meshes that a platform can load.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{ColorOrder, Container, Convention, Indices, VertexColorSpace, Vertices};
use crate::keywords::keywords;

static TARGETS: LazyLock<BTreeMap<String, Target>> =
    LazyLock::new(|| toml::from_str(include_str!("presets.toml")).expect("the presets are tested"));

keywords! {
    /// A kind of image that a `.glb` can refer to.
    pub enum GlbImage {
        /// PNG.
        Png,
        /// JPEG.
        Jpeg,
        /// KTX 2 that holds ETC1S or UASTC, by `KHR_texture_basisu`.
        Ktx2,
        /// KTX 2 of any GPU format, which an image names directly, with no extension.
        PlainKtx2,
        /// DDS, as a file beside the model, which an image names directly, with no extension.
        Dds,
    }
}

impl GlbImage {
    /// The kind that a path's extension names. Any `.ktx2` gives [`Self::Ktx2`].
    pub fn of_path(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "ktx2" => Some(Self::Ktx2),
            "dds" => Some(Self::Dds),
            _ => None,
        }
    }

    /// The kind among `loaded` that a path's extension names.
    pub fn among(path: &str, loaded: &[Self]) -> Option<Self> {
        let named = Self::of_path(path)?;
        loaded.iter().copied().find(|&kind| kind == named || (kind, named) == (Self::PlainKtx2, Self::Ktx2))
    }
}

/// The meshes that a platform loads. The first value of each list is its default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Target {
    /// The preset's name, for messages; empty when there are no limits.
    pub name: String,
    /// The kinds of file.
    pub containers: Vec<Container>,
    /// The widths of indices.
    pub indices: Vec<Indices>,
    /// The kinds of vertices.
    pub vertices: Vec<Vertices>,
    /// The orders of vertex colours.
    pub color_orders: Vec<ColorOrder>,
    /// The default space of vertex colours, where the platform draws them without gamma correction.
    pub vertex_color_space: Option<VertexColorSpace>,
    /// The default convention of `.hmesh` files.
    pub convention: Convention,
    /// Whether a `.glb` may use `EXT_meshopt_compression`.
    pub meshopt: bool,
    /// Whether it may use `EXT_mesh_gpu_instancing`.
    pub gpu_instancing: bool,
    /// Whether scenes other than the default one can be loaded from it.
    pub several_scenes: bool,
    /// Whether the loader, like raylib's, flattens the nodes and animates only the joints of one skin.
    pub flat: bool,
    /// The images that a `.glb` may refer to, best first.
    pub glb_images: Vec<GlbImage>,
}

impl Default for Target {
    /// No limits, beyond what every glTF loader asks of images.
    fn default() -> Self {
        Self {
            name: String::new(),
            containers: vec![Container::Hmesh, Container::Glb],
            indices: vec![Indices::Auto, Indices::U16, Indices::U32],
            vertices: vec![Vertices::Compact, Vertices::Float, Vertices::Fixed],
            color_orders: vec![ColorOrder::Rgba, ColorOrder::Bgra],
            vertex_color_space: None,
            convention: Convention::Gl,
            meshopt: true,
            gpu_instancing: true,
            several_scenes: true,
            flat: false,
            glb_images: vec![GlbImage::Png, GlbImage::Jpeg],
        }
    }
}

impl Target {
    /// The preset of that name.
    pub fn preset(name: &str) -> Option<Self> {
        TARGETS.get(name).map(|target| Self { name: name.to_owned(), ..target.clone() })
    }
}

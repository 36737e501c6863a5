//! Where a build's memory went, how good the results are, and what could be done about either.

mod advice;
mod changes;
mod gather;
mod page;

pub use changes::Change;
pub(crate) use gather::gather;
use serde::{Deserialize, Serialize};

use crate::job::MeshFacts;

/// The name of the page in the output folder.
pub(crate) const PAGE: &str = "report.html";

/// The data of `hotpot report`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Analysis {
    /// Each platform that was built.
    pub platforms: Vec<PlatformAnalysis>,
    /// What differs from an earlier report, if one was given: the largest growth first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
}

/// One platform's assets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PlatformAnalysis {
    /// The platform's name.
    pub name: String,
    /// Its limit on GPU memory, in bytes.
    pub budget: Option<u64>,
    /// The GPU memory of all its assets.
    pub gpu_bytes: u64,
    /// The size of all its files.
    pub file_bytes: u64,
    /// Its assets, sorted by path.
    pub assets: Vec<Asset>,
    /// What could be better, the largest saving first.
    pub advice: Vec<Advice>,
    /// The textures with the lowest PSNR, for the page alone.
    #[serde(skip)]
    pub close_ups: Vec<CloseUp>,
}

/// One cooked asset, with any other files that its job wrote.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Asset {
    /// Its path within the platform's folder.
    pub path: String,
    /// Its source's path, or the name of an asset made of several.
    pub source: String,
    /// `texture`, `mesh`, `atlas` or `file`.
    pub kind: String,
    /// A texture's or atlas's pixel format, or else the file's extension.
    pub format: String,
    /// The bytes that a GPU holds.
    pub gpu_bytes: u64,
    /// The size of its files.
    pub file_bytes: u64,
    /// How long it took to cook, on the machine that cooked it.
    pub cook_ms: f64,
    /// Present for a texture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<TextureFacts>,
    /// Present for a mesh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<MeshFacts>,
}

/// The size and quality of a texture.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TextureFacts {
    /// Width and height as cooked.
    pub size: [u32; 2],
    /// The source's width and height.
    pub source_size: [u32; 2],
    /// Mip levels.
    pub levels: u32,
    /// The PSNR of what can be seen, at the source's size; absent if nothing was lost.
    pub psnr: Option<f64>,
}

/// Something that could be better, with its fix.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Advice {
    /// `duplicate`, `not-whole-blocks`, `opaque-alpha`, `solid-color` or `upscaled`.
    pub kind: String,
    /// The asset's path.
    pub path: String,
    /// What is the matter, and what to do.
    pub message: String,
    /// Roughly the GPU memory that doing it would free.
    pub saves_bytes: u64,
}

/// The part of a texture that suffers most.
#[derive(Clone, Debug)]
pub struct CloseUp {
    /// The asset's path.
    pub path: String,
    /// PNG files: from the source, and as cooked.
    pub images: [Vec<u8>; 2],
}

//! The images to encode.

use std::error::Error;
use std::path::{Path, PathBuf};

use image::DynamicImage;

/// RGBA texels in both precisions.
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<[u8; 4]>,
    /// Empty unless the format takes floats. They are within the range of unsigned half floats.
    pub floats: Vec<[f32; 4]>,
}

impl Image {
    /// The top left of `source`, with each side cut to what `crop` gives.
    pub fn new(source: &DynamicImage, crop: fn(u32) -> u32, floats: bool) -> Self {
        let source = source.crop_imm(0, 0, crop(source.width()), crop(source.height()));
        let in_range = |value: f32| if value.is_nan() { 0.0 } else { value.clamp(0.0, 65504.0) };
        Self {
            width: source.width() as usize,
            height: source.height() as usize,
            texels: source.to_rgba8().as_chunks().0.to_vec(),
            floats: match floats {
                true => source.to_rgba32f().pixels().map(|texel| texel.0.map(in_range)).collect(),
                false => Vec::new(),
            },
        }
    }
}

/// Every image in one folder of the corpus, by name.
pub fn load(folder: &str) -> Result<Vec<DynamicImage>, Box<dyn Error>> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    let folder = std::env::var_os("HOTPOT_CORPUS").map_or_else(beside, PathBuf::from).join(folder);
    let entries =
        folder.read_dir().map_err(|error| format!("{}: {error}; set HOTPOT_CORPUS", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    paths
        .iter()
        .map(|path| Ok(image::open(path).map_err(|error| format!("{}: {error}", path.display()))?))
        .collect()
}

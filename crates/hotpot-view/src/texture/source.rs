//! The image that a texture was cooked from.

use std::path::{Path, PathBuf};

use hotpot_cook::texture::compare::Subject;
use hotpot_cook::texture::usage::{Siblings, guess};
use hotpot_cook::texture::{Mips, Resize, TextureSettings, Usage, is_source};
use hotpot_runtime::texture::{Content, Desc, Texture};
use hotpot_window::Result;

use crate::gpu::cook_plainly;
use crate::library::{Library, extension, read_file};

/// Finds the source of the asset at `path`. `given` is the source itself or a folder of sources; without
/// it, the file is taken to lie at `<project>/<out>/<platform>/<path within the sources>`.
pub fn find_source(library: &Library, path: &str, given: Option<&Path>) -> Option<PathBuf> {
    let cooked = library.root.join(path);
    match given {
        Some(folder) if folder.is_dir() => return image_named(&folder.join(path)),
        Some(file) => return Some(file.into()),
        None => {}
    }
    cooked.ancestors().skip(1).find_map(|platform| {
        let (out, within) = (platform.parent()?, cooked.strip_prefix(platform).ok()?);
        let project = out.parent()?;
        let sources = match std::fs::read_to_string(project.join("hotpot.toml")) {
            Ok(manifest) => {
                let manifest: toml::Table = manifest.parse().ok()?;
                project.join(manifest.get("source").and_then(|source| source.as_str()).unwrap_or_default())
            }
            Err(_) => out.ends_with("cooked").then(|| project.into())?,
        };
        image_named(&sources.join(within))
    })
}

/// The image that has this path but for its extension.
fn image_named(path: &Path) -> Option<PathBuf> {
    let files = path.parent()?.read_dir().ok()?.filter_map(|entry| Some(entry.ok()?.path()));
    files
        .filter(|file| file.file_stem() == path.file_stem() && is_source(&extension(&file.to_string_lossy())))
        .min()
}

/// A source at the size, and with the levels, of what was cooked from it.
pub struct Original {
    pub file: Vec<u8>,
    /// The PSNR and SSIM of level 0, unless the texture is padded.
    pub quality: Option<(f64, f64)>,
}

impl Original {
    pub fn read(path: &Path, cooked: &Texture<'_>) -> Result<Self> {
        let Desc { content, true_size: [width, height], premultiplied, bottom_up, .. } = *cooked.desc();
        let named = guess(&path.to_string_lossy(), Siblings::default).map(|(guess, _)| guess.usage);
        let usage = match (content, named) {
            (Content::Light, _) => Usage::Hdr,
            (Content::Color, _) => Usage::Color,
            (Content::Data, Some(Usage::Normal)) => Usage::Normal,
            (Content::Data, _) => Usage::Data,
        };
        let settings = TextureSettings {
            usage: Some(usage),
            resize: Some(Resize::To(width, height)),
            mips: Some(Mips::Full),
            premultiply: Some(premultiplied),
            flip_y: Some(bottom_up),
            ..Default::default()
        };
        let file = cook_plainly(&read_file(path)?, settings)?;
        let quality = Subject::open(&file).and_then(|source| source.compare(&Subject::open(cooked.bytes())?));
        Ok(Self { quality: quality.ok().map(|quality| (quality.psnr, quality.ssim)), file })
    }
}

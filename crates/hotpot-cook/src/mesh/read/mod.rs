//! One reader a format.

pub mod far_off;
mod fbx;
mod gltf;
mod hmesh;
mod lua;
mod obj;
mod phong;
mod ply;
mod stl;
mod stretches;
mod text;

pub use gltf::{SLOTS as GLTF_SLOTS, WRAPS as GLTF_WRAPS, attribute_name as gltf_attribute_name};
pub use hmesh::read as hmesh;
pub use lua::is_lua_mesh;

use super::scene::Scene;
use super::{ColorRange, Format, Source};
use crate::Result;
use crate::error::bail;

/// How much of a model to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// Its materials, images and companion files. A reader may skip the rest.
    Materials,
    /// All of it, with text files' colours in that range if it is known.
    Everything(Option<ColorRange>),
}

pub fn scene(source: &Source, wanted: Wanted) -> Result<Scene> {
    let mut start = [0; 24];
    let start = &mut start[..source.input.size().min(24) as usize];
    source.input.read_at(0, start).map_err(crate::Error::new)?;
    if start.is_empty() {
        bail!("the file is empty");
    } else if start == b"version https://git-lfs." {
        bail!("this is a Git LFS pointer, not the model: run `git lfs pull`");
    } else if (start.starts_with(b"\xFF\xFE") || start.starts_with(b"\xFE\xFF"))
        // The header of a binary STL file may hold anything.
        && (source.format != Format::Stl || memchr::memmem::find(start, b"s\0o\0l\0i\0d").is_some())
    {
        bail!("this is UTF-16 text: save it as UTF-8");
    }
    match source.format {
        Format::Obj => obj::read(source, wanted),
        Format::Gltf => gltf::read(&source.bytes()?, source.files, wanted),
        Format::Fbx => fbx::read(&source.bytes()?, wanted),
        Format::Ply => ply::read(&source.bytes()?, wanted),
        Format::Stl if wanted == Wanted::Materials => Ok(Scene::default()),
        Format::Stl => stl::read(&source.bytes()?),
        Format::Lua => lua::read(&source.bytes()?, wanted),
    }
}

/// Stands for a channel that a text file does not give, which is at its fullest in either range.
const ABSENT: f32 = f32::NAN;

/// Brings RGBA colours to 0 to 1.
///
/// Files do not say whether they count to 1 or to 255, and those that count to 1 overshoot a little.
fn normalize_colors(colors: &mut [f32], wanted: Wanted) {
    let most = |lanes: std::ops::Range<usize>| {
        colors
            .chunks_exact(4)
            .flat_map(|color| &color[lanes.clone()])
            .fold(0.0, |most, &value| value.max(most))
    };
    let (most_color, most_alpha) = (most(0..3), most(3..4));
    let is_bytes = match wanted {
        Wanted::Everything(Some(range)) => range == ColorRange::Byte,
        _ => most_color.max(most_alpha) > 4.0,
    };
    // As in CSS, alpha may count to 1 beside colours that count to 255.
    let full = [is_bytes, is_bytes, is_bytes, is_bytes && most_alpha > 1.0]
        .map(|is_byte| if is_byte { 255.0 } else { 1.0 });
    for (value, full) in colors.iter_mut().zip(full.iter().cycle()) {
        *value = if value.is_nan() { 1.0 } else { *value / full };
    }
}

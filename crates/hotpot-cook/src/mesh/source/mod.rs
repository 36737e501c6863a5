//! How a job gets at a model and the files that it names.

mod search;

use std::borrow::Cow;
use std::io;

use rayon::prelude::*;
pub(super) use search::{Found, Search, missing};

use super::ImageTraits;
use crate::{Error, Result};

/// A kind of model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Wavefront OBJ, with MTL.
    Obj,
    /// glTF 2.0, as JSON or binary.
    Gltf,
    /// Autodesk FBX, as text or binary.
    Fbx,
    /// Stanford PLY, as text or binary.
    Ply,
    /// STL, as text or binary.
    Stl,
    /// A Lua table of vertices and indices. Files with these extensions may hold other things: see
    /// [`is_lua_mesh`](super::is_lua_mesh).
    Lua,
}

impl Format {
    /// The format that an extension, without its dot, stands for.
    pub fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "obj" => Self::Obj,
            "gltf" | "glb" => Self::Gltf,
            "fbx" => Self::Fbx,
            "ply" => Self::Ply,
            "stl" => Self::Stl,
            "lua" | "mesh" | "tmf" | "mayamsh" => Self::Lua,
            _ => return None,
        })
    }
}

/// The bytes of a model, read in pieces so that a large text file need never be in memory whole.
pub trait Input: Sync {
    /// How many bytes there are.
    fn size(&self) -> u64;

    /// Fills `buffer` from `offset`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// All of the bytes, if they are in memory already.
    fn in_memory(&self) -> Option<&[u8]> {
        None
    }

    /// All of it, with every core reading a share.
    fn read_all(&self) -> io::Result<Vec<u8>> {
        const SHARE: usize = 1 << 20;
        let room = usize::try_from(self.size()).ok().and_then(|size| bytemuck::try_zeroed_vec(size).ok());
        let too_large =
            || io::Error::other(format!("there is not enough memory for its {} bytes", self.size()));
        let mut bytes = room.ok_or_else(too_large)?;
        let shares = bytes.par_chunks_mut(SHARE).enumerate();
        shares.try_for_each(|(index, share)| self.read_at((index * SHARE) as u64, share))?;
        Ok(bytes)
    }
}

impl<T: AsRef<[u8]> + Sync> Input for T {
    fn size(&self) -> u64 {
        self.as_ref().len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.as_ref().get(offset..));
        io::Read::read_exact(&mut rest.unwrap_or_default(), buffer)
    }

    fn in_memory(&self) -> Option<&[u8]> {
        Some(self.as_ref())
    }
}

/// The files that a model may name.
///
/// A path is relative to the model's folder and normalised, with `/` separators; it may begin with
/// `..` and is never absolute. [`io::ErrorKind::NotFound`] is a warning for a material library or an
/// image. Any other error fails the job and is shown to the user, unless the path was only a guess.
pub trait Files: Sync {
    /// The whole of a file.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// Whether [`read`](Self::read) would succeed.
    fn check(&self, path: &str) -> io::Result<()> {
        self.read(path).map(drop)
    }

    /// False if there is no such folder, which saves guessing at the files in it.
    fn has_folder(&self, _path: &str) -> bool {
        true
    }

    /// The model's own file name without its extension, by which files that were renamed with it are found.
    fn stem(&self) -> Option<String> {
        None
    }

    /// [`ImageTraits::of`] an image file. A build answers from memory, so that a model's job needs none of
    /// its images, and does not run again for an edit that leaves their traits alone.
    fn image_traits(&self, path: &str, alpha_only: bool) -> Option<ImageTraits> {
        ImageTraits::of(&self.read(path).ok()?, alpha_only)
    }

    /// The image that `derive` makes from the files at `inputs`. It is the same whenever `key` and those
    /// files are, so a build need make it only once for all the models that share it.
    fn derived_image(
        &self,
        _key: &str,
        _inputs: &[&str],
        derive: &dyn Fn() -> Option<Vec<u8>>,
    ) -> Option<Vec<u8>> {
        derive()
    }

    /// How the cooked model, from its own folder, is to name a file that is left where it is.
    fn reference(&self, path: &str) -> String {
        path.into()
    }
}

/// For a model that stands alone.
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn has_folder(&self, _: &str) -> bool {
        false
    }
}

/// A model to read.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// Its format.
    pub format: Format,
    /// Its bytes.
    pub input: &'a dyn Input,
    /// The files beside it.
    pub files: &'a dyn Files,
}

impl<'a> Source<'a> {
    /// All of the model's bytes.
    pub(super) fn bytes(&self) -> Result<Cow<'a, [u8]>> {
        match self.input.in_memory() {
            Some(bytes) => Ok(bytes.into()),
            None => self.input.read_all().map(Cow::Owned).map_err(Error::new),
        }
    }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.split('/').next().is_some_and(|first| first.contains(':'))
}

/// The last part of a path with `/` separators.
pub(super) fn file_name(path: &str) -> &str {
    path.rsplit(['/', ':']).next().unwrap_or(path)
}

/// `written`, as named in the file at `naming_file`, as a path from the model's folder.
///
/// An absolute path is from the artist's machine, so it stands for a file of that name nearby.
pub(super) fn resolve(naming_file: &str, written: &str) -> String {
    let written = written.replace('\\', "/");
    let relative = if is_absolute(&written) { file_name(&written) } else { &written };
    let mut parts: Vec<&str> = naming_file.split('/').collect();
    parts.pop();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    let path = parts.join("/");
    // Dropping `.` and `..` can bring a drive letter to the front.
    if is_absolute(&path) { file_name(&path).to_owned() } else { path }
}

/// The whole of a file that the model cannot do without.
pub(super) fn read_file(files: &dyn Files, path: &str) -> Result<Vec<u8>> {
    files.read(path).map_err(|error| unreadable(path, &error))
}

fn unreadable(path: &str, error: &io::Error) -> Error {
    Error::new(format_args!("cannot read `{path}`: {error}"))
}

//! One module a command.

mod atlas;
mod compare;
mod decode;
mod info;
mod mesh;
mod texture;

use crate::console::{Console, Failure};

/// What to do.
#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one of these in a run")]
pub enum Command {
    /// Cook one texture
    Texture(texture::Args),
    /// Cook one model
    Mesh(mesh::Args),
    /// Pack sprites into an atlas
    Atlas(atlas::Args),
    /// Describe a cooked file
    Info(info::Args),
    /// Turn a cooked file back into an image or a model
    Decode(decode::Args),
    /// Measure how far one image or texture is from another
    Compare(compare::Args),
}

impl Command {
    /// Runs the command.
    pub fn run(self, console: &Console) -> Result<(), Failure> {
        match self {
            Self::Texture(args) => texture::run(args, console),
            Self::Mesh(args) => mesh::run(args, console),
            Self::Atlas(args) => atlas::run(args, console),
            Self::Info(args) => info::run(args, console),
            Self::Decode(args) => decode::run(args, console),
            Self::Compare(args) => compare::run(args, console),
        }
    }
}

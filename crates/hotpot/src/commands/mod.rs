//! One module a command.

mod atlas;
mod build;
mod clean;
mod cmake;
mod compare;
mod completions;
mod decode;
mod info;
mod init;
mod mesh;
mod report;
mod schema;
mod texture;
mod view;
#[cfg(feature = "remote")]
mod worker;

use std::path::PathBuf;

use crate::console::{Console, Failure};

/// What to do.
#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one of these in a run")]
pub enum Command {
    /// Cook a folder or a manifest, doing only what is out of date
    Build(build::Args),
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
    /// Build, and show where the memory went and how good the results are
    Report(report::Args),
    /// Look at a cooked file, folder or pack in a window
    View(view::Args),
    /// Write a first hotpot.toml for a folder
    Init(init::Args),
    /// Remove what builds have written
    Clean(clean::Args),
    /// Print the JSON schema of hotpot.toml, for editors
    Schema,
    /// Print or write the CMake module that cooks assets in a build
    Cmake(cmake::Args),
    /// Print a script that completes hotpot's arguments in a shell
    Completions(completions::Args),
    /// Print the manual page
    Man,
    /// What a farm's workers run
    #[cfg(feature = "remote")]
    Worker(worker::Args),
}

impl Command {
    /// What the command reads, if it works on single files. A build answers for each of its own.
    pub fn inputs(&self) -> Vec<PathBuf> {
        match self {
            Self::Texture(texture::Args { inputs, .. }) | Self::Atlas(atlas::Args { inputs, .. }) => {
                inputs.clone()
            }
            Self::Mesh(mesh::Args { input: file, .. })
            | Self::Info(info::Args { file, .. })
            | Self::Decode(decode::Args { file, .. }) => vec![file.clone()],
            Self::Compare(compare::Args { a, b, .. }) => vec![a.clone(), b.clone()],
            _ => Vec::new(),
        }
    }

    /// The arguments that name files to read: a list of any length, and those that take one file each.
    #[cfg(any(windows, test))]
    pub fn inputs_mut(&mut self) -> (Option<&mut Vec<PathBuf>>, Vec<&mut PathBuf>) {
        match self {
            Self::Texture(texture::Args { inputs, .. }) | Self::Atlas(atlas::Args { inputs, .. }) => {
                (Some(inputs), Vec::new())
            }
            Self::Mesh(mesh::Args { input: file, .. })
            | Self::Info(info::Args { file, .. })
            | Self::View(view::Args { file, .. })
            | Self::Decode(decode::Args { file, .. }) => (None, vec![file]),
            Self::Compare(compare::Args { a, b, .. }) => (None, vec![a, b]),
            _ => (None, Vec::new()),
        }
    }

    /// Runs the command.
    pub fn run(self, console: &Console) -> Result<(), Failure> {
        match self {
            Self::Build(args) => build::run(args, console),
            Self::Texture(args) => texture::run(args, console),
            Self::Mesh(args) => mesh::run(args, console),
            Self::Atlas(args) => atlas::run(args, console),
            Self::Info(args) => info::run(args, console),
            Self::Decode(args) => decode::run(args, console),
            Self::Compare(args) => compare::run(args, console),
            Self::View(args) => view::run(args),
            Self::Init(args) => init::run(args, console),
            Self::Clean(args) => clean::run(args, console),
            Self::Report(args) => report::run(args, console),
            Self::Cmake(args) => cmake::run(args, console),
            Self::Completions(args) => completions::run(args, console),
            Self::Man => completions::man(console),
            Self::Schema => schema::run(console),
            #[cfg(feature = "remote")]
            Self::Worker(args) => worker::run(args, console),
        }
    }
}

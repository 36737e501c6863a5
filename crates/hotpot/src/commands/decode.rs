//! `hotpot decode`.

use std::path::PathBuf;

use hotpot_cook::mesh::{hmesh_to_glb, hmesh_to_obj};
use hotpot_cook::texture::decode::{Level, to_exr, to_png};
use hotpot_runtime::mesh::Model;
use hotpot_runtime::texture::Texture;

use crate::console::{Console, Failure};
use crate::files;
use crate::model_files::Beside;

#[derive(clap::Args)]
pub struct Args {
    /// A DDS, KTX, KTX2, PVR or hmesh file
    pub file: PathBuf,
    /// The file to write: .png or .exr for a texture, .obj or .glb for a mesh
    #[arg(short, long = "out", alias = "output")]
    out: PathBuf,
    /// The mip level of a texture, or a mesh's level of detail
    #[arg(long, default_value_t = 0, value_name = "N")]
    level: u32,
    /// The array layer, or the slice of a 3D texture
    #[arg(long, default_value_t = 0, value_name = "N")]
    layer: u32,
    /// The cube face: 0 to 5 for +X, -X, +Y, -Y, +Z, -Z
    #[arg(long, default_value_t = 0, value_name = "N", value_parser = clap::value_parser!(u32).range(..=5))]
    face: u32,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let bytes = files::read(&args.file)?;
    if Model::recognizes(&bytes) {
        return mesh(&args, &bytes, console);
    }
    let decoded = console.time("decode", || texture(&args, &bytes))?;
    files::write(&args.out, &decoded, &[&args.file])
}

fn mesh(args: &Args, bytes: &[u8], console: &Console) -> Result<(), Failure> {
    let (files, level) = (Beside::new(&args.file), args.level as usize);
    let decoded = match files::extension(&args.out).as_str() {
        "obj" => hmesh_to_obj(bytes, level).map(|(text, warnings)| (text.into_bytes(), warnings)),
        "glb" => hmesh_to_glb(bytes, level, &files).map(|cooked| (cooked.bytes, cooked.warnings)),
        _ => return Err(Failure::Usage(format!("{}: a mesh decodes to .obj or .glb", args.out.display()))),
    };
    let (decoded, warnings) = decoded.map_err(|error| Failure::in_file(&args.file, error))?;
    for warning in warnings {
        console.warning(format_args!("{}: {warning}", args.file.display()));
    }
    files::write(&args.out, &decoded, &files.into_sources())
}

fn texture(args: &Args, bytes: &[u8]) -> Result<Vec<u8>, Failure> {
    let write = match files::extension(&args.out).as_str() {
        "png" => to_png,
        "exr" => to_exr,
        _ => {
            return Err(Failure::Usage(format!("{}: a texture decodes to .png or .exr", args.out.display())));
        }
    };
    let decode = || {
        let texture = Texture::open(bytes)?;
        let level = Level::new(&texture, args.level)?;
        write(level.decode(level.index(args.layer, args.face)?)?, texture.desc().content)
    };
    decode().map_err(|error| Failure::in_file(&args.file, error))
}

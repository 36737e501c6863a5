//! The manual's Rust samples, run on cooked files. Closures stand for the game's own functions.

use std::error::Error;
use std::path::Path;

use hotpot_build::{Options, Session};
use hotpot_runtime::mesh::Model;
use hotpot_runtime::texture::Texture;
use hotpot_window::{Api, Canvas, Headless, Program, glow};
use tempfile::TempDir;

use crate::vulkan::Vulkan;

type Outcome = Result<(), Box<dyn Error>>;

macro_rules! sample {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"))
    };
}

const MANIFEST: &str = "source = 'assets'\nout = '.'
[platform.desktop]\npack = true\nformat = 'rgba8'\nvertices = 'float'
[[atlas]]\nname = 'sprites'\nmatch = 'sprites/*'";

/// A folder with `desktop` and `desktop.hpak` in it.
fn game() -> Result<TempDir, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let assets = folder.path().join("assets");
    for (subfolder, name) in [("ui", "button.png"), ("sprites", "hero.png")] {
        std::fs::create_dir_all(assets.join(subfolder))?;
        image::RgbaImage::from_pixel(16, 8, [255; 4].into()).save(assets.join(subfolder).join(name))?;
    }
    std::fs::write(assets.join("ship.obj"), "v -1 -1 0\nv 3 -1 0\nv -1 3 0\nf 1 2 3\n")?;
    std::fs::write(folder.path().join("hotpot.toml"), MANIFEST)?;
    assert_eq!(Session::new(folder.path(), Options::default()).build(&|_| {})?.failed, 0);
    Ok(folder)
}

#[test]
fn the_runtime() -> Outcome {
    let game = game()?;
    std::env::set_current_dir(&game)?;
    std::fs::copy("desktop.hpak", "patch.hpak")?;
    std::fs::create_dir_all("mods/winter")?;
    let (mut levels, mut index_bytes, mut quads, mut reloaded) = (vec![], 0, vec![], vec![]);
    let mut upload = |_, level, width, height, data: &[u8]| levels.push((level, width, height, data.len()));
    let mut upload_buffers = |_, indices: &[u8]| index_bytes = indices.len();
    let mut draw_quad = |_, _, size, _| {
        quads.push(size);
        std::fs::write("mods/winter/snow.txt", "").unwrap();
    };
    let mut reload_asset = |id| reloaded.push(id);
    sample!("runtime-0");
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")))?;
    assert_eq!(levels[0], (0, 8, 4, 8 * 4 * 4));
    assert!(index_bytes >= 3 * 2);
    assert_eq!(quads, [[16, 8]]);
    assert_eq!(reloaded, [hotpot_runtime::id_of("snow.txt")]);
    Ok(())
}

#[test]
fn a_model() -> Outcome {
    let bytes = std::fs::read(game()?.path().join("desktop/ship.hmesh"))?;
    let (mut bound, mut drawn) = (vec![], vec![]);
    let (upload, set_matrix) = (|_, _| {}, |_| {});
    let mut bind = |semantic, _, _, _, _| bound.push(semantic);
    let mut draw = |_, _, _, count| drawn.push(count);
    sample!("formats-hmesh-0");
    assert_eq!((bound[0], drawn), (hotpot_runtime::mesh::Semantic::Position, vec![3]));
    Ok(())
}

fn cooked() -> Result<[Vec<u8>; 2], Box<dyn Error>> {
    let game = game()?;
    let read = |name| std::fs::read(game.path().join("desktop").join(name));
    Ok([read("ui/button.dds")?, read("ship.hmesh")?])
}

#[test]
#[ignore = "needs Mesa"]
#[expect(unused_variables, reason = "the sample only shows how to get the image")]
fn upload_with_opengl() -> Outcome {
    let ([dds, hmesh], part, level_of_detail) = (cooked()?, 0, 0);
    let context = Headless::new(Api::Core)?;
    let shader = "#ifdef VERTEX
        layout(location = 0) in vec3 position;
        void main() { gl_Position = vec4(position, 1); }
        #endif
        #ifdef FRAGMENT
        out vec4 pixel;
        void main() { pixel = vec4(1); }
        #endif";
    let (canvas, program) = (Canvas::new(&context.gl, [4, 4], 0)?, Program::new(&context.gl, shader)?);
    program.bind();
    let gl: &glow::Context = &context.gl;
    unsafe { sample!("upload-0") };
    assert_eq!(canvas.read()?, [255; 4 * 4 * 4]);
    Ok(())
}

#[test]
#[ignore = "needs Mesa"]
#[expect(unused_variables, reason = "the sample only shows how to get the image")]
fn upload_with_wgpu() -> Outcome {
    let ([dds, hmesh], part, level_of_detail) = (cooked()?, 0, 0);
    let (texture, model) = (Texture::open(&dds)?, Model::open(&hmesh)?);
    let vulkan = Vulkan::new();
    let Vulkan { device, queue } = &vulkan;
    let shader =
        "@vertex fn vertex(@location(0) at: vec3f) -> @builtin(position) vec4f { return vec4f(at, 1); }
        @fragment fn fragment() -> @location(0) vec4f { return vec4f(1); }";
    let make_pipeline =
        |layout: wgpu::VertexBufferLayout<'_>, primitive| vulkan.pipeline(shader, Some(layout), primitive);
    let draw = |pass: &mut wgpu::RenderPass<'_>| -> Outcome {
        sample!("upload-1");
        Ok(())
    };
    assert_eq!(vulkan.render([4, 4], |pass| draw(pass).unwrap()), [255; 4 * 4 * 4]);
    Ok(())
}

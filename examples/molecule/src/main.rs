//! A molecule of 3,000 smooth-shaded icosahedra, which the build has merged into four draws.
//!
//! ```sh
//! hotpot build examples/molecule
//! cargo run --release -p example-molecule
//! ```

#![allow(unsafe_code, reason = "every call into OpenGL is unsafe")]

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use glam::{Mat4, Quat, Vec3, Vec4};
use hotpot_runtime::mesh::{Bounds, Model};
use hotpot_runtime::upload::gl::GlModel;
use hotpot_runtime::vfs::Asset;
use hotpot_window::glow::{self, HasContext};
use hotpot_window::{App, Camera, Gl, Output, Program, Rate, Result, egui};

const SHADER: &str = "
#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform mat4 projection, to_eye;
out vec3 facing;
void main() {
    facing = mat3(to_eye) * normal;
    gl_Position = projection * to_eye * vec4(position, 1.0);
}
#endif
#ifdef FRAGMENT
uniform vec4 color;
in vec3 facing;
out vec4 pixel;
void main() {
    float light = max(dot(normalize(facing), vec3(-0.36, 0.48, 0.8)), 0.0);
    pixel = vec4(sqrt(color.rgb * (0.06 + 0.9 * light * light) + 0.4 * pow(light, 40.0)), 1.0);
}
#endif";

#[derive(Parser)]
struct Args {
    /// The folder of cooked assets
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/cooked/desktop"))]
    assets: PathBuf,
    #[command(flatten)]
    output: Output,
}

struct Molecule {
    gl: Gl,
    program: Program,
    buffers: GlModel,
    /// One for each part.
    colors: Vec<Vec4>,
    /// From the stored positions to a sphere of radius 1.
    framing: Mat4,
    camera: Camera,
    rate: Rate,
}

impl Molecule {
    fn load(gl: &Gl, assets: &Path) -> Result<Self> {
        let file = Asset::map(assets.join("molecule.hmesh"))
            .map_err(|error| format!("{error}; run `hotpot build examples/molecule` first"))?;
        let model = Model::open(&file)?;
        let color =
            |material: u32| model.materials().get(material as usize).map(|found| found.factors.base_color);
        let Bounds { min, max } = model.header().bounds;
        let (min, max) = (Vec3::from(min), Vec3::from(max));
        Ok(Self {
            gl: gl.clone(),
            program: Program::new(gl, SHADER)?,
            // SAFETY: the context is current.
            buffers: unsafe { GlModel::upload(&**gl, &model)? },
            colors: model
                .parts()
                .iter()
                .map(|part| color(part.material).map_or(Vec4::ONE, Vec4::from))
                .collect(),
            framing: Mat4::from_scale(Vec3::splat(1.75 / (max - min).max_element()))
                * Mat4::from_translation(-(min + max) / 2.0)
                * Mat4::from_cols_array_2d(&{ model.position_matrix().0 }),
            camera: Camera::default(),
            rate: Rate::default(),
        })
    }
}

impl App for Molecule {
    fn frame(&mut self, ui: &mut egui::Ui) {
        let stage = hotpot_window::stage(&self.gl, ui);
        self.camera.steer(&stage);
        self.camera.turn *= Quat::from_rotation_y(0.3 * ui.input(|input| input.stable_dt));
        self.program.bind().set("projection", self.camera.projection(&stage));
        self.program.set("to_eye", self.camera.view() * self.framing);
        let mut triangles = 0;
        // SAFETY: the context is current.
        unsafe {
            self.gl.enable(glow::DEPTH_TEST);
            self.gl.enable(glow::CULL_FACE);
            self.gl.front_face(self.buffers.front_face);
            for (part, &color) in self.colors.iter().enumerate() {
                self.program.set("color", color);
                triangles += self.buffers.draw(&self.gl, part, 0) / 3;
            }
        }
        let rate = self.rate.frame(ui, triangles.into(), "triangles");
        hotpot_window::overlay(ui, |ui| ui.label(format!("{} draws  ·  {rate}", self.colors.len())));
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    hotpot_window::run("Molecule", &args.output, |gl| Molecule::load(gl, &args.assets))
}

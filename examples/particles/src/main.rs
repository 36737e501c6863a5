//! A galaxy of point sprites from an atlas: one vertex a particle, one streamed buffer, one draw.
//!
//! ```sh
//! hotpot build examples/particles
//! cargo run --release -p example-particles -- --count 200000
//! ```

#![allow(unsafe_code, reason = "every call into OpenGL is unsafe")]

use std::f32::consts::TAU;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use glam::{Vec2, Vec4};
use hotpot_runtime::atlas::Atlas;
use hotpot_runtime::texture::Texture;
use hotpot_runtime::upload::gl::GlTexture;
use hotpot_runtime::vfs::Asset;
use hotpot_window::glow::{self, HasContext};
use hotpot_window::{App, Camera, Gl, Output, Program, Rate, Result, egui, grouped};

const SHADER: &str = "
#ifdef VERTEX
layout(location = 0) in vec4 particle; // x, y, z and the number of its sprite
uniform mat4 to_clip;
uniform vec4 sprites[16];
uniform float size;
flat out vec4 corners;
out vec3 tint;
void main() {
    gl_Position = to_clip * vec4(particle.xyz, 1.0);
    gl_PointSize = size / gl_Position.w;
    corners = sprites[int(particle.w)];
    tint = mix(vec3(1.0, 0.55, 0.25), vec3(0.25, 0.5, 1.0), smoothstep(0.1, 0.8, length(particle.xyz)));
}
#endif
#ifdef FRAGMENT
uniform sampler2D page;
uniform float brightness;
flat in vec4 corners;
in vec3 tint;
out vec4 pixel;
void main() {
    vec4 texel = texture(page, mix(corners.xy, corners.zw, gl_PointCoord));
    pixel = vec4(brightness * tint * texel.rgb * texel.a, 0.0);
}
#endif";

#[derive(Parser)]
struct Args {
    /// How many particles there are
    #[arg(long, default_value = "2000", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    count: u32,
    /// The folder of cooked assets
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/cooked/desktop"))]
    assets: PathBuf,
    #[command(flatten)]
    output: Output,
}

struct Galaxy {
    gl: Gl,
    program: Program,
    page: GlTexture,
    sprite_count: u32,
    array: glow::VertexArray,
    stream: glow::Buffer,
    count: u32,
    vertices: Vec<[f32; 4]>,
    camera: Camera,
    rate: Rate,
}

impl Galaxy {
    fn load(gl: &Gl, args: &Args) -> Result<Self> {
        let file = Asset::map(args.assets.join("particles.hatlas"))
            .map_err(|error| format!("{error}; run `hotpot build examples/particles` first"))?;
        let atlas = Atlas::open(&file)?;
        let page = Asset::map(args.assets.join(atlas.page(0).ok_or("the atlas is empty")?.name))?;
        let corners =
            |[[left, top], _, [right, bottom], _]: [[f32; 2]; 4]| Vec4::new(left, top, right, bottom);
        let sprites: Vec<Vec4> = atlas.sprites().take(16).map(|sprite| corners(sprite.uvs)).collect();
        let program = Program::new(gl, SHADER)?;
        program.bind().set("sprites", &sprites[..]);
        // SAFETY: the context is current.
        unsafe {
            let (array, stream) = (gl.create_vertex_array()?, gl.create_buffer()?);
            gl.bind_vertex_array(Some(array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(stream));
            gl.enable_vertex_attrib_array(0);
            gl.vertex_attrib_pointer_f32(0, 4, glow::FLOAT, false, 0, 0);
            Ok(Self {
                gl: gl.clone(),
                program,
                page: GlTexture::upload(&**gl, &Texture::open(&page)?)?,
                sprite_count: sprites.len() as u32,
                array,
                stream,
                count: args.count,
                vertices: Vec::new(),
                camera: Camera { turn: glam::Quat::from_rotation_x(0.8), ..Camera::default() },
                rate: Rate::default(),
            })
        }
    }
}

/// Where a particle is: on one of three arms, which turn while it circles a little about its place.
fn place(particle: u32, seconds: f32) -> [f32; 3] {
    // Multiples of these, as fractions, spread evenly and without a common pattern.
    let [out, phase, stray] = [0xD1B5_4A33_u32, 0xABC9_8389, 0x8CB9_2BA7]
        .map(|step| (particle ^ particle >> 3).wrapping_mul(step) as f32 / u32::MAX as f32);
    let arm = Vec2::from_angle((particle % 3) as f32 * TAU / 3.0 + 4.5 * out - 0.15 * seconds) * out;
    let wander = Vec2::from_angle(phase * TAU + seconds) * (0.07 * stray.sqrt() + 0.25 * stray.powi(4));
    [arm.x + wander.x, 0.3 * wander.x * (1.0 - out), arm.y + wander.y]
}

impl App for Galaxy {
    fn frame(&mut self, ui: &mut egui::Ui) {
        let (gl, seconds) = (&self.gl, ui.input(|input| input.time) as f32);
        let stage = hotpot_window::stage(gl, ui);
        self.camera.steer(&stage);
        self.vertices.clear();
        self.vertices.extend((0..self.count).map(|particle| {
            let [x, y, z] = place(particle, seconds);
            [x, y, z, (particle % self.sprite_count) as f32]
        }));
        // A crowd is drawn smaller and dimmer, so that it gives about the same light.
        let crowding = (self.count as f32 / 2000.0).cbrt();
        self.program
            .bind()
            .set("to_clip", self.camera.projection(&stage) * self.camera.view())
            .set("size", 0.075 * stage.rect.height() * ui.pixels_per_point() / crowding)
            .set("brightness", 1.0 / crowding.sqrt());
        // SAFETY: the context is current, and the buffer holds `count` vertices.
        unsafe {
            gl.enable(glow::PROGRAM_POINT_SIZE);
            gl.enable(glow::BLEND);
            gl.blend_func(glow::ONE, glow::ONE);
            gl.bind_texture(self.page.target, Some(self.page.texture));
            gl.bind_vertex_array(Some(self.array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.stream));
            gl.buffer_data_u8_slice(
                glow::ARRAY_BUFFER,
                bytemuck::cast_slice(&self.vertices),
                glow::STREAM_DRAW,
            );
            gl.draw_arrays(glow::POINTS, 0, self.count as i32);
        }
        let rate = self.rate.frame(ui, self.count.into(), "particles");
        hotpot_window::overlay(ui, |ui| {
            for count in [2000, 200_000] {
                ui.selectable_value(&mut self.count, count, grouped(count.into()));
            }
            ui.label(format!("1 draw  ·  {rate}"))
        });
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    hotpot_window::run("Particles", &args.output, |gl| Galaxy::load(gl, &args))
}

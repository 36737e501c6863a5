//! The time that a frame takes.

use std::path::Path;

use glam::{Mat4, Vec2, Vec3};
use hotpot_runtime::mesh::{IndexFormat, Matrix, Model, Semantic};
use hotpot_runtime::texture::Texture;
use hotpot_runtime::upload::gl::{GlModel, GlTexture};
use hotpot_runtime::vfs::Asset;
use hotpot_window::glow::{self, HasContext};
use hotpot_window::{Gl, Program, Result};

use crate::{Bench, SIZE, smaller, way};

pub const ALBEDO: &str = "game/helmetleather_albedo.png";
/// The compatibility profile has no `gl_PointCoord` until this is enabled.
const POINT_SPRITE: u32 = 0x8861;
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

/// A program whose vertex shader hands `place` on, and whose fragment shader is one expression.
fn program(gl: &Gl, inputs: &str, vertex: &str, pixel: &str) -> Result<Program> {
    let source = format!(
        "#ifdef VERTEX\n{inputs} out vec3 place; void main() {{ {vertex} }}\n#endif
        #ifdef FRAGMENT\nuniform sampler2D image; in vec3 place; out vec4 pixel; void main() {{ pixel = {pixel}; }}\n#endif"
    );
    Program::new(gl, &source)
}

fn upload(gl: &Gl, path: &Path) -> Result<(glow::Texture, u64)> {
    let file = Asset::map(path)?;
    let texture = Texture::open(&file)?;
    // SAFETY: the context is current, and nothing changes how pixels are unpacked.
    Ok((unsafe { GlTexture::upload(&**gl, &texture)? }.texture, texture.desc().gpu_bytes()))
}

/// A tiled floor that runs from under the eye into the distance.
pub struct Floor(Gl, Program);

impl Floor {
    pub fn new(gl: &Gl) -> Result<Self> {
        let vertex = "vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
            place = vec3(corner.x * 1.8, 1.0, 0.55 - 0.5 * corner.y);
            gl_Position = vec4(corner * share, 0.0, 1.0);";
        Ok(Self(
            gl.clone(),
            program(gl, "uniform float share;", vertex, "texture(image, place.xy / place.z)")?,
        ))
    }

    /// Draws it over a share of the picture's width and height.
    pub fn draw(&self, texture: glow::Texture, share: f32) {
        self.1.bind().set("share", share);
        // SAFETY: the context is current, and no attribute is read.
        unsafe {
            self.0.bind_texture(glow::TEXTURE_2D, Some(texture));
            self.0.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
        }
    }
}

pub fn formats(bench: &Bench) -> Result<()> {
    let (floor, mut ways, mut sizes) = (&Floor::new(&bench.gl)?, Vec::new(), Vec::new());
    for (mips, words) in [("none", "no mips"), ("full", "with mips")] {
        for format in ["rgba8", "rgb565", "bc1"] {
            // 565 has no sRGB form, so none is sampled through the curve.
            let settings = format!("--format {format} --mips {mips} --effort fast --usage data");
            let (texture, size) = upload(
                &bench.gl,
                &bench.cook("texture", &bench.corpus.join(ALBEDO), "floor.ktx2", &settings)?,
            )?;
            sizes.push(size);
            ways.push(way(format!("`{format}`, {words}"), move || {
                floor.draw(texture, 1.0);
                Ok(())
            }));
        }
    }
    bench.race(["A frame of floor", "GPU memory"], ways, |number, _| smaller(&sizes, number))
}

pub fn batching(bench: &Bench) -> Result<()> {
    let (gl, source) = (&*bench.gl, Path::new(EXAMPLES).join("molecule/assets/molecule.gltf"));
    let apart = Asset::map(bench.cook("mesh", &source, "apart.hmesh", "")?)?;
    let batched = Asset::map(bench.cook("mesh", &source, "batched.hmesh", "--batch")?)?;
    let inputs =
        "layout(location = 0) in vec3 position; layout(location = 1) in vec3 normal; uniform mat4 to_clip;";
    let vertex = "place = normal; gl_Position = to_clip * vec4(position, 1.0);";
    let program = &program(&bench.gl, inputs, vertex, "vec4(normalize(place), 1.0)")?;
    let camera = Mat4::from_scale(Vec3::new(0.15, 0.26, -0.2));
    let (mut ways, mut triangles) = (Vec::new(), 0);
    for file in [&apart, &batched] {
        let model = Model::open(file)?;
        let mut draws = Vec::new();
        for node in model.nodes() {
            let Matrix(columns) = node.world * model.position_matrix();
            let first = model.meshes().get(node.mesh as usize).map_or(0, |mesh| mesh.first_part as usize);
            let to_clip = camera * Mat4::from_cols_array_2d(&columns);
            draws.extend((first..).zip(model.parts_of(node)).map(|(number, part)| (to_clip, number, part)));
        }
        triangles = draws.iter().map(|(.., part)| part.index_count / 3).sum();
        // SAFETY: the context is current.
        let buffers = std::rc::Rc::new(unsafe { GlModel::upload(gl, &model)? });
        for (has_buffers, storage) in [(false, "client arrays"), (true, "buffers")] {
            let (draws, buffers) = (draws.clone(), buffers.clone());
            ways.push(way(format!("{} draws, {storage}", draws.len()), move || {
                program.bind();
                for &(to_clip, number, part) in &draws {
                    program.set("to_clip", to_clip);
                    // SAFETY: the context is current, and the indices were checked at upload.
                    unsafe {
                        if has_buffers {
                            _ = buffers.draw(gl, number, 0)
                        } else {
                            draw_from_memory(gl, &model, part)
                        }
                    }
                }
                Ok(())
            }));
        }
    }
    // SAFETY: the context is current.
    let states = |set: unsafe fn(&glow::Context, u32)| {
        [glow::DEPTH_TEST, glow::CULL_FACE].map(|state| unsafe { set(gl, state) })
    };
    states(HasContext::enable);
    let rate = |_, seconds| format!("{:.1} million", f64::from(triangles) / seconds / 1e6);
    bench.race([&format!("A frame of {triangles} triangles"), "Triangles a second"], ways, rate)?;
    states(HasContext::disable);
    Ok(())
}

// `glow` passes offsets, not addresses, so these two calls go to the library.
#[link(name = "GL")]
unsafe extern "C" {
    fn glVertexAttribPointer(index: u32, size: i32, kind: u32, normalized: bool, stride: i32, at: *const u8);
    fn glDrawElements(mode: u32, count: i32, kind: u32, at: *const u8);
}

/// The context must be current, and the model's indices checked.
unsafe fn draw_from_memory(gl: &glow::Context, model: &Model<'_>, part: &hotpot_runtime::mesh::Part) {
    assert_eq!(part.index_format, IndexFormat::U16);
    // SAFETY: the arrays lie within the model, and are switched off again before it can go.
    unsafe {
        gl.bind_vertex_array(None);
        gl.bind_buffer(glow::ARRAY_BUFFER, None);
        for attribute in model.get(part.attributes) {
            let (info, at) =
                (attribute.format.info(), model.vertex_bytes(part)[attribute.offset.into()..].as_ptr());
            let (location, scalar) = (attribute.semantic as u32, info.scalar);
            glVertexAttribPointer(
                location,
                info.gl_size as i32,
                scalar.gl_type(),
                scalar.is_normalized(),
                part.stride.into(),
                at,
            );
            gl.enable_vertex_attrib_array(location);
        }
        glDrawElements(
            glow::TRIANGLES,
            part.index_count as i32,
            glow::UNSIGNED_SHORT,
            model.index_bytes(part, 0).as_ptr(),
        );
        [Semantic::Position, Semantic::Normal]
            .into_iter()
            .for_each(|used| gl.disable_vertex_attrib_array(used as u32));
    }
}

pub fn particles(bench: &Bench) -> Result<()> {
    const PIXELS: f32 = 6.0;
    let (gl, spark) = (&*bench.gl, Path::new(EXAMPLES).join("particles/assets/spark.png"));
    upload(&bench.gl, &bench.cook("texture", &spark, "spark.dds", "--format rgba8")?)?;
    let inputs = "layout(location = 0) in vec4 vertex;";
    let vertex =
        format!("place = vertex.zww; gl_Position = vec4(vertex.xy, 0.0, 1.0); gl_PointSize = {PIXELS:?};");
    let quads = &program(&bench.gl, inputs, &vertex, "texture(image, place.xy)")?;
    let points = &program(&bench.gl, inputs, &vertex, "texture(image, gl_PointCoord)")?;
    let half = PIXELS / Vec2::new(SIZE[0] as f32, SIZE[1] as f32);
    for count in [2000, 200_000] {
        let place = move |particle: u32| {
            Vec2::from_angle(particle as f32 * 2.4) * (particle as f32 / count as f32).sqrt()
        };
        let indices: Vec<u32> =
            (0..count).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner)).collect();
        // SAFETY: the context is current.
        unsafe {
            gl.bind_vertex_array(Some(gl.create_vertex_array()?));
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(gl.create_buffer()?));
            gl.buffer_data_u8_slice(
                glow::ELEMENT_ARRAY_BUFFER,
                bytemuck::cast_slice(&indices),
                glow::STATIC_DRAW,
            );
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(gl.create_buffer()?));
            gl.vertex_attrib_pointer_f32(0, 4, glow::FLOAT, false, 0, 0);
            gl.enable_vertex_attrib_array(0);
            [glow::BLEND, glow::PROGRAM_POINT_SIZE, POINT_SPRITE]
                .into_iter()
                .for_each(|state| gl.enable(state));
            gl.blend_func(glow::SRC_ALPHA, glow::ONE);
        }
        let streamed =
            |name, is_quads: bool| {
                let mut vertices = Vec::<[f32; 4]>::new();
                way(name, move || {
                    let corners = if is_quads {
                        &[Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE][..]
                    } else {
                        &[Vec2::splat(0.5)]
                    };
                    vertices.clear();
                    for center in (0..count).map(place) {
                        vertices.extend(corners.iter().map(|uv| {
                            (center + (2.0 * uv - 1.0) * half).extend(uv.x).extend(uv.y).to_array()
                        }));
                    }
                    // SAFETY: the context is current, and the buffer holds every vertex that is named.
                    unsafe {
                        gl.buffer_data_u8_slice(
                            glow::ARRAY_BUFFER,
                            bytemuck::cast_slice(&vertices),
                            glow::STREAM_DRAW,
                        );
                        if is_quads {
                            quads.bind();
                            gl.draw_elements(glow::TRIANGLES, 6 * count as i32, glow::UNSIGNED_INT, 0);
                        } else {
                            points.bind();
                            gl.draw_arrays(glow::POINTS, 0, count as i32);
                        }
                    }
                    Ok(())
                })
            };
        let (ways, sizes) = (
            vec![streamed("indexed quads", true), streamed("point sprites", false)],
            [64, 16].map(|size| size * u64::from(count)),
        );
        bench.race([&format!("A frame of {count} particles"), "Streamed"], ways, |number, _| {
            smaller(&sizes, number)
        })?;
    }
    Ok(())
}

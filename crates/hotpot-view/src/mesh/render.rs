//! Drawing a model under its own conventions.

use glam::{Mat3, Mat4, Vec3, Vec4};
use hotpot_runtime::mesh::{AlphaMode, Bounds, Deformer, Matrix, Model, Part, Semantic, Topology, Transform};
use hotpot_runtime::upload::gl::GlModel;
use hotpot_window::glow::{self, HasContext};
use hotpot_window::{Gl, Program, Result, egui};

use super::materials::{Pictures, factors};
use super::{Look, Shading};
use crate::gpu::Quad;

/// The location, components and byte offset of the position, normal and tangent in a posed vertex.
const POSED: [(u32, i32, i32); 3] = [(11, 3, 0), (12, 3, 12), (13, 4, 24)];
type PosedVertex = [f32; 10];

pub struct Renderer {
    gl: Gl,
    buffers: GlModel,
    pictures: Pictures,
    surface: Program,
    bristles: Program,
    backdrop: Program,
    quad: Quad,
    stream: glow::Buffer,
}

/// A part at a node.
struct Draw<'a> {
    number: usize,
    part: &'a Part,
    /// From the stored or posed vertices to the model's space.
    matrix: Matrix,
    is_mirrored: bool,
    /// Skinned and morphed vertices.
    posed: Option<Vec<PosedVertex>>,
}

/// The parts to draw, posed, with those that blend last.
fn draws<'a>(model: &Model<'a>, look: &Look) -> Vec<Draw<'a>> {
    let moment = look.clip(model).map(|clip| (clip, look.time));
    let mut worlds = vec![Matrix::IDENTITY; model.nodes().len()];
    model.pose(moment, &mut vec![Transform::IDENTITY; worlds.len()], &mut worlds);
    let mut draws = Vec::new();
    for (index, (node, &world)) in model.nodes().iter().zip(&worlds).enumerate() {
        let Some(mesh) = model.meshes().get(node.mesh as usize) else { continue };
        if look.mesh.is_some_and(|mesh| mesh != node.mesh as usize) {
            continue;
        }
        let joints: Vec<Matrix> = model.joint_matrices(node, &worlds).collect();
        let mut weights = vec![0.0; model.get(node.weights).len()];
        model.morph_weights(index, moment, &mut weights);
        for (number, part) in (mesh.first_part as usize..).zip(model.mesh_parts(mesh)) {
            if look.part.is_some_and(|part| part != number) {
                continue;
            }
            let deformer = Deformer::new(*model, part, world, &joints, &weights);
            let pose = |vertex| {
                let ([x, y, z], [i, j, k]) =
                    (deformer.position(vertex), deformer.normal(vertex).unwrap_or_default());
                let [s, t, u, w] = deformer.tangent(vertex).unwrap_or_default();
                [x, y, z, i, j, k, s, t, u, w]
            };
            let is_deformed = !joints.is_empty() || weights.iter().any(|&weight| weight != 0.0);
            draws.push(Draw {
                number,
                part,
                matrix: if is_deformed { Matrix::IDENTITY } else { world * model.position_matrix() },
                is_mirrored: deformer.matrix(0).mirrors(),
                posed: is_deformed.then(|| (0..part.vertex_count).map(pose).collect()),
            });
        }
    }
    draws.sort_by_key(|draw| factors(model.materials().get(draw.part.material as usize)).alpha_mode);
    draws
}

/// From a model's space to a right-handed one with y up, in which it fits a sphere of radius 1.
fn framing(model: &Model<'_>) -> Mat4 {
    let (Bounds { min, max }, conventions) = (model.header().bounds, model.header().conventions);
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    let radius = Some(min.distance(max) / 2.0).filter(|radius| radius.is_normal()).unwrap_or(1.0);
    let mirror = Vec3::new(1.0, 1.0, if conventions.left_handed { -1.0 } else { 1.0 });
    let upright =
        if conventions.z_up { Mat4::from_rotation_x(-std::f32::consts::FRAC_PI_2) } else { Mat4::IDENTITY };
    Mat4::from_scale(mirror / radius) * upright * Mat4::from_translation(-(min + max) / 2.0)
}

/// Hues a golden angle apart.
fn part_color(number: usize) -> egui::Rgba {
    egui::ecolor::Hsva::new((0.05 + 0.381_966 * number as f32).fract(), 0.8, 0.75, 1.0).into()
}

impl Renderer {
    pub fn new(gl: &Gl, model: &Model<'_>, pictures: Pictures) -> Result<Self> {
        let vertex = concat!(include_str!("../srgb.glsl"), include_str!("vertex.glsl"));
        Ok(Self {
            gl: gl.clone(),
            surface: Program::new(gl, &[vertex, include_str!("surface.glsl")].concat())?,
            bristles: Program::new(gl, &[vertex, include_str!("bristles.glsl")].concat())?,
            backdrop: Program::new(gl, include_str!("backdrop.glsl"))?,
            quad: Quad::new(gl)?,
            pictures,
            // SAFETY: the context is current.
            buffers: unsafe { GlModel::upload(&**gl, model)? },
            // SAFETY: the same.
            stream: unsafe { gl.create_buffer()? },
        })
    }

    /// Returns the number of triangles drawn, counting each once.
    pub fn draw(&self, model: &Model<'_>, look: &Look, projection: Mat4) -> u64 {
        self.backdrop.bind();
        self.quad.draw();
        let (gl, draws) = (&*self.gl, draws(model, look));
        let view = look.camera.view() * framing(model);
        let is_solid = !look.hidden && look.shading != Shading::Wireframe;
        let has_edges = look.wireframe || !look.hidden && !is_solid;
        let mut triangles = 0;
        let mut draw_part = |draw: &Draw<'_>| {
            // SAFETY: the context is current.
            let indices = unsafe { self.buffers.draw(gl, draw.number, look.lod as usize) };
            triangles += if draw.part.topology == Topology::Triangles { u64::from(indices) / 3 } else { 0 };
        };
        // SAFETY: the context is current, and every vertex of a part lies within the buffers.
        unsafe {
            gl.enable(glow::DEPTH_TEST);
            gl.enable(glow::PROGRAM_POINT_SIZE);
            gl.blend_func_separate(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA, glow::ZERO, glow::ONE);
            self.surface.bind().set("projection", projection).set("shading", look.shading as i32);
            if is_solid {
                // Edges and bristles win over the faces that they lie in.
                gl.enable(glow::POLYGON_OFFSET_FILL);
                gl.polygon_offset(1.0, 1.0);
                self.each(&self.surface, model, view, &draws, |draw| {
                    self.set_material(model, draw, look);
                    draw_part(draw);
                });
                gl.disable(glow::POLYGON_OFFSET_FILL);
            }
            gl.depth_mask(true);
            gl.disable(glow::CULL_FACE);
            if has_edges {
                let tint =
                    if is_solid { Vec4::new(0.02, 0.02, 0.04, 0.55) } else { Vec4::new(1.0, 0.6, 0.35, 0.6) };
                self.surface.set("shading", Shading::Wireframe as i32).set("tint", tint);
                gl.enable(glow::BLEND);
                gl.polygon_mode(glow::FRONT_AND_BACK, glow::LINE);
                self.each(&self.surface, model, view, &draws, &mut draw_part);
                gl.polygon_mode(glow::FRONT_AND_BACK, glow::FILL);
            }
            if look.normals {
                self.bristles.bind().set("projection", projection);
                self.each(&self.bristles, model, view, &draws, |draw| {
                    gl.draw_arrays(glow::POINTS, 0, draw.part.vertex_count as i32);
                });
            }
        }
        if is_solid && has_edges { triangles / 2 } else { triangles }
    }

    fn set_material(&self, model: &Model<'_>, draw: &Draw<'_>, look: &Look) {
        let material = model.materials().get(draw.part.material as usize);
        let tint = if look.shading == Shading::Parts {
            part_color(draw.number).to_array()
        } else {
            [0.55, 0.52, 0.5, 1.0]
        };
        self.surface
            .set("tint", Vec4::from(tint))
            .set("is_surface", draw.part.topology == Topology::Triangles);
        self.pictures.bind(&self.surface, model, material);
        let factors = factors(material);
        let blends = look.shading == Shading::Textured && factors.alpha_mode == AlphaMode::Blend;
        let is_clockwise = (self.buffers.front_face == glow::CW) != draw.is_mirrored;
        // SAFETY: the context is current.
        unsafe {
            for (state, is_on) in
                [(glow::BLEND, blends), (glow::CULL_FACE, !factors.double_sided && !look.back_faces)]
            {
                if is_on { self.gl.enable(state) } else { self.gl.disable(state) }
            }
            self.gl.depth_mask(!blends);
            self.gl.front_face(if is_clockwise { glow::CW } else { glow::CCW });
        }
    }

    /// Binds each draw's vertices and sets its vertex shader's uniforms, around a call of `submit`.
    fn each(
        &self,
        program: &Program,
        model: &Model<'_>,
        view: Mat4,
        draws: &[Draw<'_>],
        mut submit: impl FnMut(&Draw<'_>),
    ) {
        let gl = &self.gl;
        for draw in draws {
            let to_eye = view * Mat4::from_cols_array_2d(&{ draw.matrix.0 });
            let uv_ranges = Semantic::UVS.map(|set| {
                model.attribute(draw.part, set).map_or(Vec4::ZERO, |reader| {
                    let (base, scale) = (reader.attribute.base, reader.attribute.scale);
                    Vec4::new(base[0], base[1], scale[0], scale[1])
                })
            });
            program
                .set("to_eye", to_eye)
                .set("normal_to_eye", normal_matrix(Mat3::from_mat4(to_eye)))
                .set("uv_ranges", &uv_ranges[..])
                .set("is_posed", draw.posed.is_some())
                .set("has_color", model.attribute(draw.part, Semantic::Color0).is_some())
                .set(
                    "is_color_srgb",
                    model
                        .attribute(draw.part, Semantic::Color0)
                        .is_some_and(|color| color.attribute.is_srgb()),
                );
            // SAFETY: the context is current, and the stream has an entry for each of the part's vertices.
            unsafe {
                gl.bind_vertex_array(self.buffers.vertex_array(draw.number));
                POSED.iter().for_each(|&(location, ..)| gl.disable_vertex_attrib_array(location));
                if let Some(posed) = &draw.posed {
                    gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.stream));
                    gl.buffer_data_u8_slice(
                        glow::ARRAY_BUFFER,
                        bytemuck::cast_slice(posed),
                        glow::STREAM_DRAW,
                    );
                    for (location, size, offset) in POSED {
                        let stride = size_of::<PosedVertex>() as i32;
                        gl.vertex_attrib_pointer_f32(location, size, glow::FLOAT, false, stride, offset);
                        gl.enable_vertex_attrib_array(location);
                    }
                }
            }
            submit(draw);
        }
    }
}

/// The inverse transpose but for a positive factor, which unlike it exists for a flattened part too.
fn normal_matrix(matrix: Mat3) -> Mat3 {
    let longest =
        matrix.to_cols_array().into_iter().fold(f32::MIN_POSITIVE, |longest, value| value.abs().max(longest));
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = matrix / longest;
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * x.dot(y.cross(z)).signum()
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the buffers' last use.
        unsafe {
            self.buffers.delete(&self.gl);
            self.gl.delete_buffer(self.stream);
        }
    }
}

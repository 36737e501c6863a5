//! Vertex and index buffers for OpenGL 3 and OpenGL ES 3.

use std::vec::Vec;

use glow::HasContext;

use super::{accepted, clear_errors};
use crate::Error;
use crate::mesh::{IndexFormat, Model, Topology};
use crate::upload::{Details, UploadError, within};

/// A model's two buffers, and a vertex array for each part. Free them with [`delete`](Self::delete).
pub struct GlModel<G: HasContext = glow::Context> {
    /// The vertex buffer.
    pub vertices: G::Buffer,
    /// The index buffer.
    pub indices: G::Buffer,
    /// The argument of `glFrontFace`, for nodes that do not mirror.
    pub front_face: u32,
    parts: Vec<GlPart<G>>,
}

struct GlPart<G: HasContext> {
    array: G::VertexArray,
    topology: Topology,
    index_format: IndexFormat,
    details: Details,
}

impl<G: HasContext> GlModel<G> {
    /// Checks the indices and uploads both buffers. No vertex array is left bound.
    ///
    /// Every attribute reaches the shader as floats, joints too.
    ///
    /// # Safety
    ///
    /// The context must be current.
    pub unsafe fn upload(gl: &G, model: &Model<'_>) -> Result<Self, UploadError> {
        if gl.version().major < 3 {
            return Err(Error::Unsupported("uploading a model to OpenGL or OpenGL ES before 3.0").into());
        }
        model.check_indices()?;
        let largest = model.vertex_data().len().max(model.index_data().len());
        within("the size of a buffer", largest as u64, i32::MAX as u64)?;
        let front_face = if model.header().conventions.clockwise { glow::CW } else { glow::CCW };
        // SAFETY: the caller has the context current.
        unsafe {
            clear_errors(gl);
            let buffer = || gl.create_buffer().map_err(UploadError::Driver);
            let mut uploaded =
                Self { vertices: buffer()?, indices: buffer()?, front_face, parts: Vec::new() };
            let filled = uploaded.fill(gl, model);
            gl.bind_vertex_array(None);
            filled.inspect_err(|_| uploaded.delete(gl))?;
            Ok(uploaded)
        }
    }

    unsafe fn fill(&mut self, gl: &G, model: &Model<'_>) -> Result<(), UploadError> {
        // SAFETY: the caller has the context current, and `Model::open` has checked that each part lies
        // within the buffers.
        unsafe {
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.vertices));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, model.vertex_data(), glow::STATIC_DRAW);
            for part in model.parts() {
                let array = gl.create_vertex_array().map_err(UploadError::Driver)?;
                gl.bind_vertex_array(Some(array));
                gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(self.indices));
                if self.parts.is_empty() {
                    gl.buffer_data_u8_slice(
                        glow::ELEMENT_ARRAY_BUFFER,
                        model.index_data(),
                        glow::STATIC_DRAW,
                    );
                }
                let details = Details::of(model, part);
                self.parts.push(GlPart {
                    array,
                    topology: part.topology,
                    index_format: part.index_format,
                    details,
                });
                for attribute in model.get(part.attributes) {
                    let (location, info) = (attribute.semantic as u32, attribute.format.info());
                    gl.enable_vertex_attrib_array(location);
                    gl.vertex_attrib_pointer_f32(
                        location,
                        info.gl_size as i32,
                        info.scalar.gl_type(),
                        info.scalar.is_normalized(),
                        part.stride.into(),
                        (part.vertex_offset + u32::from(attribute.offset)) as i32,
                    );
                    accepted(gl, || UploadError::VertexFormat(attribute.format))?;
                }
            }
        }
        Ok(())
    }

    /// The vertex array of one of [`Model::parts`], for draws of your own.
    pub fn vertex_array(&self, part: usize) -> Option<G::VertexArray> {
        self.parts.get(part).map(|part| part.array)
    }

    /// Binds and draws one of [`Model::parts`], and returns how many indices that took. Level 0 is the
    /// full part; a part with fewer levels of detail is drawn at its simplest.
    ///
    /// # Safety
    ///
    /// The context that the model was uploaded to must be current.
    pub unsafe fn draw(&self, gl: &G, part: usize, level: usize) -> u32 {
        let Some(part) = self.parts.get(part) else { return 0 };
        let mode = match part.topology {
            Topology::Points => glow::POINTS,
            Topology::Lines => glow::LINES,
            Topology::Triangles => glow::TRIANGLES,
        };
        let index_type = match part.index_format {
            IndexFormat::U16 => glow::UNSIGNED_SHORT,
            IndexFormat::U32 => glow::UNSIGNED_INT,
        };
        let run = part.details.at(level);
        // SAFETY: the caller has the context current, and the indices were checked at upload.
        unsafe {
            gl.bind_vertex_array(Some(part.array));
            gl.draw_elements(mode, run.count as i32, index_type, run.offset as i32);
        }
        run.count
    }

    /// Frees the buffers and vertex arrays.
    ///
    /// # Safety
    ///
    /// The context that the model was uploaded to must be current, and this must be the model's last use.
    pub unsafe fn delete(&mut self, gl: &G) {
        // SAFETY: the caller has the context current.
        unsafe {
            self.parts.drain(..).for_each(|part| gl.delete_vertex_array(part.array));
            gl.delete_buffer(self.vertices);
            gl.delete_buffer(self.indices);
        }
    }
}

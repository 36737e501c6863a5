//! Shaders and their uniforms.

use std::cell::RefCell;
use std::collections::HashMap;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use glow::{HasContext, UniformLocation};

use crate::{Gl, Result};

/// A linked program.
pub struct Program {
    gl: Gl,
    program: glow::Program,
    locations: RefCell<HashMap<&'static str, Option<UniformLocation>>>,
}

impl Program {
    /// Links one source as a vertex and a fragment shader, and as a geometry shader if it has that part.
    /// Each is compiled with `VERTEX`, `FRAGMENT` or `GEOMETRY` defined, after a version line.
    pub fn new(gl: &Gl, source: &str) -> Result<Self> {
        let version = if gl.version().is_embedded { "300 es\nprecision highp float;" } else { "330" };
        let stages = [
            ("VERTEX", glow::VERTEX_SHADER),
            ("GEOMETRY", glow::GEOMETRY_SHADER),
            ("FRAGMENT", glow::FRAGMENT_SHADER),
        ];
        // SAFETY: the context is current.
        unsafe {
            let this = Self { gl: gl.clone(), program: gl.create_program()?, locations: RefCell::default() };
            let mut log = String::new();
            for (name, stage) in stages.into_iter().filter(|(name, _)| source.contains(name)) {
                let shader = gl.create_shader(stage)?;
                gl.shader_source(shader, &format!("#version {version}\n#define {name}\n{source}"));
                gl.compile_shader(shader);
                log += &gl.get_shader_info_log(shader);
                gl.attach_shader(this.program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(this.program);
            if !gl.get_program_link_status(this.program) {
                return Err(
                    format!("a shader was refused: {log}{}", gl.get_program_info_log(this.program)).into()
                );
            }
            Ok(this)
        }
    }

    /// Makes this the program that draws.
    pub fn bind(&self) -> &Self {
        // SAFETY: the context is current.
        unsafe { self.gl.use_program(Some(self.program)) };
        self
    }

    /// Sets a uniform of this program, which is bound.
    pub fn set(&self, name: &'static str, value: impl Uniform) -> &Self {
        let mut locations = self.locations.borrow_mut();
        // SAFETY: the context is current.
        let find = || unsafe { self.gl.get_uniform_location(self.program, name) };
        value.send(&self.gl, locations.entry(name).or_insert_with(find).as_ref());
        self
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the context is current.
        unsafe { self.gl.delete_program(self.program) }
    }
}

/// What a uniform can be set to.
pub trait Uniform {
    /// Sends the value to the bound program.
    fn send(self, gl: &Gl, to: Option<&UniformLocation>);
}

macro_rules! uniforms {
    ($($kind:ty: |$value:ident| $function:ident($($argument:expr),*);)*) => {$(
        impl Uniform for $kind {
            fn send(self, gl: &Gl, to: Option<&UniformLocation>) {
                let $value = self;
                // SAFETY: the context is current.
                unsafe { gl.$function(to, $($argument),*) }
            }
        }
    )*};
}

uniforms! {
    bool: |value| uniform_1_i32(value.into());
    i32: |value| uniform_1_i32(value);
    f32: |value| uniform_1_f32(value);
    Vec2: |value| uniform_2_f32_slice(&value.to_array());
    Vec3: |value| uniform_3_f32_slice(&value.to_array());
    Vec4: |value| uniform_4_f32_slice(&value.to_array());
    &[Vec4]: |values| uniform_4_f32_slice(&values.iter().flat_map(Vec4::to_array).collect::<Vec<_>>());
    Mat3: |value| uniform_matrix_3_f32_slice(false, &value.to_cols_array());
    Mat4: |value| uniform_matrix_4_f32_slice(false, &value.to_cols_array());
}

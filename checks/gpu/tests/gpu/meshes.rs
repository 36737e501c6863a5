//! One model looks the same whatever it was cooked for, when each is drawn as its API expects.

use glam::camera::{lh, rh};
use glam::{Mat4, Vec3};
use glow::HasContext;
use hotpot_cook::mesh::{
    Convention, Format, Indices, MeshSettings, NoFiles, Recipe, Source, Target, Vertices, cook,
};
use hotpot_runtime::mesh::Model;
use hotpot_runtime::upload::UploadError;
use hotpot_runtime::upload::gl::GlModel;
use hotpot_runtime::upload::wgpu::WgpuModel;
use hotpot_window::{Api, Canvas, Headless, Program, glow};

use crate::vulkan::Vulkan;

const SIZE: [u32; 2] = [96, 96];
const EYE: Vec3 = Vec3::new(2.0, 1.5, 3.0);
/// A lopsided octahedron with a colour at each corner. It is convex, so culling alone hides its back.
const GEM: &str =
    "v 1.2 0 0 1 0 0\nv -0.6 0 0 0 1 1\nv 0 1 0 0 1 0\nv 0 -0.5 0 1 0 1\nv 0 0 1.4 0 0 1\nv 0 0 -0.4 1 1 0
f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n";

fn gem(convention: Convention, vertices: Vertices, indices: Indices) -> Vec<u8> {
    let settings = MeshSettings {
        convention: Some(convention),
        vertices: Some(vertices),
        indices: Some(indices),
        max_vertices: Some(5),
        ..Default::default()
    };
    let source = Source { format: Format::Obj, input: &GEM, files: &NoFiles };
    cook(&source, &Recipe::new(&settings, &Target::default()).unwrap(), None).unwrap().bytes
}

fn dequantise(model: &Model<'_>) -> Mat4 {
    Mat4::from_cols_array_2d(&{ model.position_matrix().0 })
}

/// Right-handed, with counter-clockwise front faces.
fn as_opengl(file: &[u8]) -> Vec<u8> {
    let (context, model) = (Headless::new(Api::Core).unwrap(), Model::open(file).unwrap());
    let shader = "#ifdef VERTEX
        layout(location = 0) in vec3 position;
        layout(location = 7) in vec4 color;
        uniform mat4 to_clip;
        out vec4 shade;
        void main() { shade = color; gl_Position = to_clip * vec4(position, 1); }
        #endif
        #ifdef FRAGMENT
        in vec4 shade;
        out vec4 pixel;
        void main() { pixel = shade; }
        #endif";
    let gl = &context.gl;
    let (canvas, program) = (Canvas::new(gl, SIZE, 0).unwrap(), Program::new(gl, shader).unwrap());
    let camera =
        rh::proj::opengl::perspective(0.7, 1.0, 0.1, 10.0) * rh::view::look_at_mat4(EYE, Vec3::ZERO, Vec3::Y);
    program.bind().set("to_clip", camera * dequantise(&model));
    unsafe {
        let buffers = GlModel::upload(&**gl, &model).unwrap();
        gl.clear(glow::COLOR_BUFFER_BIT);
        gl.enable(glow::CULL_FACE);
        assert!(model.parts().len() > 1);
        assert_eq!((0..model.parts().len()).map(|part| buffers.draw(gl, part, 0)).sum::<u32>(), 24);
    }
    canvas.read().unwrap()
}

/// Left-handed, with z away from the viewer and clockwise front faces.
fn as_direct3d(file: &[u8]) -> Result<Vec<u8>, UploadError> {
    let (vulkan, model) = (Vulkan::new(), Model::open(file).unwrap());
    let buffers = WgpuModel::upload(&vulkan.device, &model)?;
    let view = lh::view::look_at_mat4(EYE.with_z(-EYE.z), Vec3::ZERO, Vec3::Y);
    let to_clip = lh::proj::directx::perspective(0.7, 1.0, 0.1, 10.0) * view * dequantise(&model);
    let shader = format!(
        "struct Corner {{ @builtin(position) at: vec4f, @location(0) shade: vec4f }}
        @vertex fn corner(@location(0) position: vec3f, @location(7) color: vec4f) -> Corner {{
            return Corner(mat4x4f({}) * vec4f(position, 1), color);
        }}
        @fragment fn pixel(corner: Corner) -> @location(0) vec4f {{ return corner.shade; }}",
        to_clip.to_cols_array().map(|number| format!("{number:?}")).join(", ")
    );
    Ok(vulkan.render(SIZE, |pass| {
        for (number, part) in buffers.parts.iter().enumerate() {
            assert_eq!(part.primitive.front_face, wgpu::FrontFace::Cw);
            let primitive = wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..part.primitive };
            pass.set_pipeline(&vulkan.pipeline(&shader, Some(part.layout()), primitive));
            buffers.draw(pass, number, 0);
        }
    }))
}

fn pixels_apart(a: &[u8], b: &[u8]) -> usize {
    a.chunks(4).zip(b.chunks(4)).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2)).count()
}

#[test]
#[ignore = "needs Mesa"]
fn gl_and_d3d_builds_look_the_same_under_their_own_conventions() {
    let expected = as_opengl(&gem(Convention::Gl, Vertices::Float, Indices::U32));
    assert!(expected.chunks(4).filter(|pixel| pixel[3] == 255).count() > 1000);
    for (vertices, indices) in [(Vertices::Compact, Indices::U16), (Vertices::Float, Indices::U32)] {
        let file = gem(Convention::D3d, vertices, indices);
        assert!(pixels_apart(&as_direct3d(&file).unwrap(), &expected) < 5);
        assert!(pixels_apart(&as_opengl(&file), &expected) > 500, "the conventions differ");
    }
}

#[test]
#[ignore = "needs Mesa"]
fn every_kind_of_vertex_looks_the_same_or_is_refused() {
    let expected = as_opengl(&gem(Convention::Gl, Vertices::Float, Indices::U32));
    for vertices in [Vertices::Compact, Vertices::Fixed] {
        assert!(pixels_apart(&as_opengl(&gem(Convention::Gl, vertices, Indices::U16)), &expected) < 5);
    }
    let fixed = as_direct3d(&gem(Convention::D3d, Vertices::Fixed, Indices::U16));
    assert!(matches!(fixed, Err(UploadError::VertexFormat(_))));
}

//! A driver reads each pixel format as the CPU decoder does.

use glow::HasContext;
use hotpot_runtime::PixelFormat::{self, *};
use hotpot_runtime::texture::Desc;
use hotpot_runtime::upload::gl::GlTexture;
use hotpot_runtime::upload::wgpu::upload_texture;
use hotpot_runtime::upload::{Images, UploadError, Visit, images_of_level};
use hotpot_runtime::{ColorSpace, Family};
use hotpot_window::{Api, Canvas, Headless, Program, glow};

use crate::vulkan::Vulkan;

/// Two levels of arbitrary blocks. The second, which is the one that is read, has rows of odd length.
struct Noise {
    desc: Desc,
    bytes: Vec<u8>,
}

impl Noise {
    fn new(format: PixelFormat) -> Self {
        let info = format.info();
        let desc = Desc {
            levels: 2,
            ..Desc::new(format, ColorSpace::Linear, 7 * info.block_width, 6 * info.block_height)
        };
        let states = std::iter::successors(Some(1_u32), |state| {
            Some(state.wrapping_mul(747_796_405).wrapping_add(12345))
        });
        let mut bytes: Vec<u8> =
            states.map(|state| (state >> 24) as u8).take(desc.level_bytes(0) as usize).collect();
        for block in bytes.chunks_mut(info.block_bytes as usize) {
            match format {
                // Few arbitrary ASTC blocks are legal; these are of one colour each.
                _ if format.is_astc() => block[..8].copy_from_slice(&0xFFFF_FFFF_FFFF_FDFC_u64.to_le_bytes()),
                // Differences that overflow mean nothing in ETC1.
                Etc1 => block[3] &= !2,
                _ => {}
            }
        }
        Self { desc, bytes }
    }

    fn level(&self, level: u32) -> &[u8] {
        let start = self.bytes.len() - self.desc.level_bytes(level) as usize;
        &self.bytes[start..]
    }

    fn size(&self) -> [u32; 2] {
        [self.desc.width / 2, self.desc.height / 2]
    }

    /// Shader text that brings a texel's red and green to the range from 0 to 1.
    fn to_unit(&self) -> &'static str {
        if self.desc.format.info().family == Family::Snorm { " * 0.5 + 0.5" } else { "" }
    }

    /// A block of one colour ends with its four 16-bit channels.
    fn astc_color(&self, x: u32, y: u32) -> [f32; 4] {
        let (format, info) = (self.desc.format, self.desc.format.info());
        let block = y / info.block_height * format.blocks(self.size()[0], 1).0 + x / info.block_width;
        let words = self.level(1)[16 * block as usize + 8..].as_chunks().0;
        std::array::from_fn(|channel| f32::from(u16::from_le_bytes(words[channel])) / 65535.0)
    }

    fn assert_drawn(&self, drawn: &[u8]) {
        let (format, [width, height]) = (self.desc.format, self.size());
        let expected = match format.is_astc() {
            true => (0..width * height).map(|texel| self.astc_color(texel % width, texel / width)).collect(),
            false => hotpot_codec::decode_float(format, width, height, self.level(1)).unwrap(),
        };
        for (index, (drawn, expected)) in drawn.iter().zip(expected.as_flattened()).enumerate() {
            let is_stored = format.info().channels.contains(['r', 'g', 'b', 'a'][index % 4]);
            let gap = (f32::from(*drawn) - 255.0 * expected.clamp(0.0, 1.0)).abs();
            assert!(
                !is_stored || expected.is_nan() || gap <= 2.6,
                "{format}, sample {index}: {drawn}, not 255 × {expected}"
            );
        }
    }
}

impl Images for Noise {
    fn desc(&self) -> Desc {
        self.desc
    }

    fn visit(&self, visit: Visit<'_>) -> Result<(), UploadError> {
        (0..2).flat_map(|level| images_of_level(&self.desc, level, self.level(level))).try_for_each(visit)
    }
}

/// Draws every format that `draw` takes, and returns the rest.
fn refused(mut draw: impl FnMut(&Noise) -> Result<Vec<u8>, UploadError>) -> Vec<PixelFormat> {
    let formats = PixelFormat::ALL.iter().copied().filter(|&format| format != R8Uint);
    let is_refused = |format: &PixelFormat| {
        let noise = Noise::new(*format);
        let drawn = draw(&noise).map(|drawn| noise.assert_drawn(&drawn));
        assert!(matches!(drawn, Ok(()) | Err(UploadError::PixelFormat { .. })), "{format}: {drawn:?}");
        drawn.is_err()
    };
    formats.filter(is_refused).collect()
}

fn refused_by_opengl(api: Api) -> Vec<PixelFormat> {
    let context = Headless::new(api).unwrap();
    let gl = &context.gl;
    let mut refused = refused(|noise| unsafe {
        GlTexture::upload(&**gl, noise)?;
        let shader = format!(
            "#ifdef VERTEX
            void main() {{ gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }}
            #endif
            #ifdef FRAGMENT
            uniform highp sampler2D image;
            out vec4 pixel;
            void main() {{
                pixel = texelFetch(image, ivec2(gl_FragCoord.x, float(textureSize(image, 1).y) - gl_FragCoord.y), 1){};
            }}
            #endif",
            noise.to_unit()
        );
        let (canvas, program) =
            (Canvas::new(gl, noise.size(), 0).unwrap(), Program::new(gl, &shader).unwrap());
        program.bind();
        gl.bind_vertex_array(gl.create_vertex_array().ok());
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        Ok(canvas.read().unwrap())
    });
    let beyond_mesa = |format: &PixelFormat| {
        format.is_pvrtc() || format.is_basis() || format.is_astc() && format.info().family == Family::Float
    };
    assert_eq!(refused.extract_if(.., |format| beyond_mesa(format)).count(), 4 + 2 + 14);
    refused
}

#[test]
#[ignore = "needs Mesa"]
fn opengl_reads_every_format_that_it_has() {
    assert_eq!(refused_by_opengl(Api::Core), []);
}

#[test]
#[ignore = "needs Mesa"]
fn opengl_es_reads_all_but_direct3ds_16_bit_orders() {
    assert_eq!(refused_by_opengl(Api::Es(3)), [Argb4444, Argb1555]);
}

#[test]
#[ignore = "needs Mesa"]
fn opengl_es_2_takes_its_own_formats() {
    // Mesa gives the latest version unless its environment says otherwise, so this runs itself again.
    if std::env::var_os("MESA_GLES_VERSION_OVERRIDE").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.args(["--ignored", "opengl_es_2"]).env("MESA_GLES_VERSION_OVERRIDE", "2.0");
        return assert!(again.status().unwrap().success());
    }
    let context = Headless::new(Api::Es(2)).unwrap();
    assert_eq!(context.gl.version().major, 2);
    for format in [Rgba8, Rgb8, Rgb565, Rgba4444, Rgba5551, L8, La8, A8, Rgba16f, Etc1] {
        let uploaded = unsafe { GlTexture::upload(&*context.gl, &Noise::new(format)) };
        assert_eq!(uploaded.map(|uploaded| uploaded.target), Ok(glow::TEXTURE_2D), "{format}");
    }
}

#[test]
#[ignore = "needs Mesa"]
fn wgpu_reads_every_format_that_its_device_has() {
    let vulkan = Vulkan::new();
    let refused = refused(|noise| {
        let uploaded = upload_texture(&vulkan.device, &vulkan.queue, noise)?;
        let shader = format!(
            "@group(0) @binding(0) var image: texture_2d<f32>;
            @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
                return vec4f(select(-1.0, 3.0, i == 1), select(-1.0, 3.0, i == 2), 0, 1);
            }}
            @fragment fn pixel(@builtin(position) at: vec4f) -> @location(0) vec4f {{
                return textureLoad(image, vec2i(at.xy), 1){};
            }}",
            noise.to_unit()
        );
        let pipeline = vulkan.pipeline(&shader, None, Default::default());
        let entries = &[wgpu::BindGroupEntry {
            binding: 0,
            resource: wgpu::BindingResource::TextureView(&uploaded.view),
        }];
        let layout = &pipeline.get_bind_group_layout(0);
        let group =
            vulkan.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        Ok(vulkan.render(noise.size(), |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
        }))
    });
    for format in [R8, Rgba8, Bgra8, Rgba16f, Bc1, Bc3, Bc5Signed, Bc6h, Bc7] {
        assert!(!refused.contains(&format), "{format}");
    }
    assert!(refused.contains(&Rgb565) && refused.contains(&Etc2));
}

#[test]
#[ignore = "needs Mesa"]
fn what_wgpu_would_panic_on_is_an_error() {
    let Vulkan { device, queue } = Vulkan::new();
    let upload = |width| {
        let desc = Desc::new(Bc1, ColorSpace::Linear, width, 4);
        upload_texture(&device, &queue, &Noise { desc, bytes: vec![] }).map(drop)
    };
    assert!(matches!(upload(6), Err(UploadError::PixelFormat { .. })));
    assert!(matches!(upload(65536), Err(UploadError::Limit { .. })));
}

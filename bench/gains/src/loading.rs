//! From a file in the page cache to something that the driver holds.

use std::io::Cursor;

use hotpot_runtime::mesh::Model;
use hotpot_runtime::texture::Texture;
use hotpot_runtime::upload::gl::{GlModel, GlTexture};
use hotpot_runtime::vfs::Asset;
use hotpot_window::Result;
use hotpot_window::glow::{self, HasContext};

use crate::drawing::{ALBEDO, Floor};
use crate::{Bench, smaller, way};

pub fn mesh(bench: &Bench) -> Result<()> {
    let (gl, text) = (&*bench.gl, bench.corpus.join("meshes/obj/pandora/pandora.obj"));
    let cooked = bench.cook("mesh", &text, "pandora.hmesh", "")?;
    let sizes = [text.metadata()?.len(), cooked.metadata()?.len()];
    let parse = || {
        for tobj::Model { mesh, .. } in tobj::load_obj(&text, &tobj::GPU_LOAD_OPTIONS)?.0 {
            let arrays =
                [&mesh.positions, &mesh.normals, &mesh.texcoords].map(|floats| bytemuck::cast_slice(floats));
            for bytes in arrays.into_iter().chain([bytemuck::cast_slice(&mesh.indices)]) {
                // SAFETY: the context is current.
                unsafe {
                    let buffer = gl.create_buffer()?;
                    gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
                    gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STATIC_DRAW);
                    gl.delete_buffer(buffer);
                }
            }
        }
        Ok(())
    };
    let map = || {
        // SAFETY: the context is current.
        unsafe { GlModel::upload(gl, &Model::open(&Asset::map(&cooked)?)?)?.delete(gl) };
        Ok(())
    };
    let ways = vec![way("OBJ, read by `tobj`", parse), way("`.hmesh`", map)];
    bench.race(["File to buffers", "File size"], ways, |number, _| smaller(&sizes, number))
}

pub fn texture(bench: &Bench) -> Result<()> {
    let (gl, source, floor) = (&*bench.gl, bench.corpus.join(ALBEDO), &Floor::new(&bench.gl)?);
    let mut ways = vec![way("PNG, read by `png`, with `glGenerateMipmap`", || {
        let mut decoder = png::Decoder::new(Cursor::new(std::fs::read(&source)?));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        let mut reader = decoder.read_info()?;
        let mut texels = vec![0; reader.output_buffer_size().ok_or("the image is too large")?];
        let info = reader.next_frame(&mut texels)?;
        assert_eq!(info.color_type, png::ColorType::Rgba);
        let (width, height, internal) = (info.width as i32, info.height as i32, glow::SRGB8_ALPHA8 as i32);
        let texels = glow::PixelUnpackData::Slice(Some(&texels));
        // SAFETY: the context is current, and there are four bytes for each texel.
        unsafe {
            let texture = gl.create_texture()?;
            gl.bind_texture(glow::TEXTURE_2D, Some(texture));
            gl.tex_image_2d(
                glow::TEXTURE_2D,
                0,
                internal,
                width,
                height,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                texels,
            );
            gl.generate_mipmap(glow::TEXTURE_2D);
            gl.tex_parameter_i32(
                glow::TEXTURE_2D,
                glow::TEXTURE_MIN_FILTER,
                glow::LINEAR_MIPMAP_LINEAR as i32,
            );
            floor.draw(texture, 0.1);
            gl.delete_texture(texture);
        }
        Ok(())
    })];
    let mut sizes = Vec::new();
    for format in ["rgba8", "bc7", "bc1"] {
        let cooked = bench.cook(
            "texture",
            &source,
            &format!("{format}.dds"),
            &format!("--format {format} --effort fast"),
        )?;
        sizes.push(Texture::open(&Asset::map(&cooked)?)?.desc().gpu_bytes());
        ways.push(way(format!("cooked `{format}`"), move || {
            // SAFETY: the context is current, and nothing changes how pixels are unpacked.
            unsafe {
                let uploaded = GlTexture::upload(gl, &Texture::open(&Asset::map(&cooked)?)?)?;
                floor.draw(uploaded.texture, 0.1);
                gl.delete_texture(uploaded.texture);
            }
            Ok(())
        }));
    }
    // The PNG becomes what the first cooked texture is.
    sizes.insert(0, sizes[0]);
    bench.race(["File to first frame", "GPU memory"], ways, |number, _| smaller(&sizes, number))
}

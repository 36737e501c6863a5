//! Every level, layer and face of a file reaches its place, whatever the container.

use glow::HasContext;
use hotpot_cook::texture::decode::{Level, to_png};
use hotpot_cook::texture::{Container, Format, Input, Recipe, Shape, Target, TextureSettings, Zstd, cook};
use hotpot_runtime::texture::{Content, Texture};
use hotpot_runtime::upload::UploadError;
use hotpot_runtime::upload::gl::GlTexture;
use hotpot_runtime::upload::wgpu::upload_texture;
use hotpot_runtime::{ColorSpace, Error, PixelFormat};
use hotpot_window::{Api, Headless, glow};

use crate::vulkan::Vulkan;

fn cooked(format: PixelFormat, container: Container, zstd: u8, shape: Shape, images: u8) -> Vec<u8> {
    let image = |number: u8| {
        let texel = |x: u32, y: u32| image::Rgb([x as u8 * 25, y as u8 * 25, number * 20]);
        to_png(image::RgbImage::from_fn(10, 10, texel).into(), Content::Color).unwrap()
    };
    let sources: Vec<Vec<u8>> = (0..images).map(image).collect();
    let inputs: Vec<Input<'_>> = sources.iter().map(|bytes| Input { name: "", bytes }).collect();
    let settings = TextureSettings {
        format: Some(Format::Fixed(format)),
        container: Some(container),
        shape: Some(shape),
        zstd: (zstd > 0).then_some(Zstd(zstd)),
        ..Default::default()
    };
    cook(&inputs, &Recipe::new(settings, Target::unlimited()).unwrap()).unwrap().bytes
}

/// Checks `upload`, which skips some levels and reads the others back, on each shape in each container.
fn assert_all_arrive(formats: [PixelFormat; 4], upload: impl Fn(&Texture<'_>, u32) -> Vec<Vec<u8>>) {
    let containers = [(Container::Dds, 0), (Container::Ktx, 0), (Container::Pvr, 0), (Container::Ktx2, 3)];
    let shapes =
        [(Shape::D2, 1), (Shape::Array, 3), (Shape::Cube, 6), (Shape::CubeArray, 12), (Shape::D3, 5)];
    for (format, (container, zstd)) in formats.into_iter().zip(containers) {
        for (shape, images) in shapes {
            let file = cooked(format, container, zstd, shape, images);
            let texture = Texture::open(&file).unwrap();
            let decode = |level| {
                let images = texture.desc().images() * texture.desc().level_size(level)[2];
                let level = Level::new(&texture, level).unwrap();
                (0..images).flat_map(|index| level.decode(index).unwrap().into_rgba8().into_raw()).collect()
            };
            let expected: Vec<Vec<u8>> = (0..4).map(decode).collect();
            for skip in [0, 2] {
                assert!(
                    upload(&texture, skip) == expected[skip as usize..],
                    "{container:?} {shape:?} less {skip}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs Mesa"]
fn opengl_gets_every_image() {
    let context = Headless::new(Api::Core).unwrap();
    let gl = &*context.gl;
    // Three bytes a texel make rows that KTX pads and the others do not.
    let formats = [PixelFormat::Rgba8, PixelFormat::Rgb8, PixelFormat::Rgb8, PixelFormat::Rgb8];
    assert_all_arrive(formats, |texture, skip| unsafe {
        let kept = texture.skip_levels(skip);
        let (uploaded, desc) = (GlTexture::upload(gl, &kept).unwrap(), kept.desc());
        assert_eq!(
            (uploaded.color_space, gl.get_parameter_i32(glow::UNPACK_ALIGNMENT)),
            (ColorSpace::Srgb, 4)
        );
        let targets = match uploaded.target {
            glow::TEXTURE_CUBE_MAP => glow::TEXTURE_CUBE_MAP_POSITIVE_X..=glow::TEXTURE_CUBE_MAP_NEGATIVE_Z,
            target => target..=target,
        };
        let read = |level| {
            let mut texels =
                vec![0; (4 * desc.images() * desc.level_size(level).iter().product::<u32>()) as usize];
            let share = texels.len() / targets.clone().count();
            for (target, out) in targets.clone().zip(texels.chunks_mut(share)) {
                let out = glow::PixelPackData::Slice(Some(out));
                gl.get_tex_image(target, level as i32, glow::RGBA, glow::UNSIGNED_BYTE, out);
            }
            texels
        };
        (0..desc.levels).map(read).collect()
    });
}

#[test]
#[ignore = "needs Mesa"]
fn wgpu_gets_every_image() {
    let vulkan = Vulkan::new();
    assert_all_arrive([PixelFormat::Rgba8; 4], |texture, skip| {
        let uploaded =
            upload_texture(&vulkan.device, &vulkan.queue, &texture.skip_levels(skip)).unwrap().texture;
        assert_eq!(uploaded.format(), wgpu::TextureFormat::Rgba8UnormSrgb);
        (0..uploaded.mip_level_count()).map(|level| vulkan.read(&uploaded, level)).collect()
    });
}

#[test]
#[ignore = "needs Mesa"]
fn a_damaged_level_is_an_error_unless_it_is_skipped() {
    let context = Headless::new(Api::Core).unwrap();
    let mut file = cooked(PixelFormat::Rgba8, Container::Ktx2, 3, Shape::D2, 1);
    // The largest level comes last.
    let start = file.len() - Texture::open(&file).unwrap().stored_level(0).unwrap().len();
    file[start..].fill(0);
    let upload = |skip| unsafe {
        GlTexture::upload(&*context.gl, &Texture::open(&file).unwrap().skip_levels(skip)).err()
    };
    assert!(matches!(upload(0), Some(UploadError::File(Error::Damaged(_)))));
    assert_eq!(upload(1), None);
}

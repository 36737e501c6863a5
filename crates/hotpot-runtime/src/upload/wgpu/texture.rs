//! Textures for wgpu.

use wgpu::{Extent3d, Features, TextureDimension, TextureUsages, TextureViewDimension};

use super::texture_format;
use crate::Error;
use crate::texture::{Desc, Shape, Swizzle};
use crate::upload::{Images, UploadError, check_image, within};

/// A texture that can be sampled and copied.
#[derive(Clone, Debug)]
pub struct WgpuTexture {
    /// The texture.
    pub texture: wgpu::Texture,
    /// A view of all of it, in its own shape.
    pub view: wgpu::TextureView,
}

/// Creates a texture and queues the writing of every level, layer and face.
pub fn upload_texture(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    images: &impl Images,
) -> Result<WgpuTexture, UploadError> {
    let desc = images.desc();
    let format = format_for(device.features(), &desc).ok_or_else(|| UploadError::refusing(&desc))?;
    if desc.swizzle != Swizzle::NONE {
        return Err(Error::Unsupported("uploading a swizzled texture with wgpu").into());
    }
    let limits = device.limits();
    let (dimension, side_limit, depth_or_array_layers) = match desc.shape {
        Shape::D3 => (TextureDimension::D3, limits.max_texture_dimension_3d, desc.depth),
        _ => (TextureDimension::D2, limits.max_texture_dimension_2d, desc.images()),
    };
    within("the longest side", desc.width.max(desc.height).max(desc.depth), side_limit)?;
    within("the number of layers", desc.images(), limits.max_texture_array_layers)?;
    let view_dimension = Some(match desc.shape {
        Shape::D2 => TextureViewDimension::D2,
        Shape::Array => TextureViewDimension::D2Array,
        Shape::Cube => TextureViewDimension::Cube,
        Shape::CubeArray => TextureViewDimension::CubeArray,
        Shape::D3 => TextureViewDimension::D3,
    });

    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: Extent3d { width: desc.width, height: desc.height, depth_or_array_layers },
        mip_level_count: desc.levels,
        sample_count: 1,
        dimension,
        format,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: view_dimension,
    });
    images.visit(&mut |image| {
        check_image(&desc, &image)?;
        let origin = wgpu::Origin3d { x: 0, y: 0, z: image.layer * desc.shape.faces() + image.face };
        let size = Extent3d { width: image.width, height: image.height, depth_or_array_layers: image.depth };
        // Unlike a copy from a buffer, this takes rows of any pitch.
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level: image.level, origin, ..texture.as_image_copy() },
            image.data,
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(image.row_pitch as u32),
                rows_per_image: Some(desc.format.blocks(image.width, image.height).1),
            },
            size.physical_size(format),
        );
        Ok(())
    })?;
    let view =
        texture.create_view(&wgpu::TextureViewDescriptor { dimension: view_dimension, ..Default::default() });
    Ok(WgpuTexture { texture, view })
}

/// The format, if a device with these features takes it in this shape and size.
fn format_for(features: Features, desc: &Desc) -> Option<wgpu::TextureFormat> {
    let format = texture_format(desc.format, desc.color_space)?;
    let for_shape = match desc.shape {
        Shape::D3 if format.is_bcn() => Features::TEXTURE_COMPRESSION_BC_SLICED_3D,
        Shape::D3 if format.is_astc() => Features::TEXTURE_COMPRESSION_ASTC_SLICED_3D,
        Shape::D3 if format.is_compressed() => return None,
        _ => Features::empty(),
    };
    let (block_width, block_height) = format.block_dimensions();
    let is_whole_blocks = desc.width.is_multiple_of(block_width) && desc.height.is_multiple_of(block_height);
    (is_whole_blocks && features.contains(format.required_features() | for_shape)).then_some(format)
}

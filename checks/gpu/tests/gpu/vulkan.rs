//! A wgpu device that can draw a picture and read it back.

use wgpu::*;

pub struct Vulkan {
    pub device: Device,
    pub queue: Queue,
}

impl Vulkan {
    pub fn new() -> Self {
        let instance = Instance::new(InstanceDescriptor::new_without_display_handle());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let wanted = Features::TEXTURE_COMPRESSION_BC | Features::TEXTURE_FORMAT_16BIT_NORM;
        let descriptor =
            DeviceDescriptor { required_features: adapter.features() & wanted, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue }
    }

    pub fn pipeline(
        &self,
        wgsl: &str,
        layout: Option<VertexBufferLayout<'_>>,
        primitive: PrimitiveState,
    ) -> RenderPipeline {
        let source = ShaderSource::Wgsl(wgsl.into());
        let module = &self.device.create_shader_module(ShaderModuleDescriptor { label: None, source });
        let targets = &[Some(TextureFormat::Rgba8Unorm.into())];
        self.device.create_render_pipeline(&RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[layout],
            },
            primitive,
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    /// RGBA, top row first.
    pub fn render(&self, [width, height]: [u32; 2], draw: impl FnOnce(&mut RenderPass<'_>)) -> Vec<u8> {
        let target = self.device.create_texture(&TextureDescriptor {
            label: None,
            size: Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Rgba8Unorm,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view = &target.create_view(&Default::default());
        let color = RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        draw(&mut encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(color)],
            ..Default::default()
        }));
        self.queue.submit([encoder.finish()]);
        self.read(&target, 0)
    }

    /// All of a level of a texture that has four bytes a texel.
    pub fn read(&self, texture: &Texture, mip_level: u32) -> Vec<u8> {
        let size = texture.size().mip_level_size(mip_level, texture.dimension());
        let pitch = (4 * size.width).next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = &self.device.create_buffer(&BufferDescriptor {
            label: None,
            size: (pitch * size.height * size.depth_or_array_layers).into(),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(pitch),
            rows_per_image: Some(size.height),
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let from = TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        encoder.copy_texture_to_buffer(from, TexelCopyBufferInfo { buffer, layout }, size);
        self.queue.submit([encoder.finish()]);
        buffer.map_async(MapMode::Read, .., Result::unwrap);
        self.device.poll(PollType::wait_indefinitely()).unwrap();
        let rows = buffer.get_mapped_range(..).unwrap();
        rows.chunks(pitch as usize).flat_map(|row| &row[..4 * size.width as usize]).copied().collect()
    }
}

//! Vertex and index buffers for wgpu.

use std::vec::Vec;

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, FrontFace, PrimitiveTopology};

use super::vertex_format;
use crate::mesh::{Attribute, IndexFormat, Model, Part, Topology};
use crate::upload::{Details, UploadError, within};

/// A model's two buffers, and what each part needs of a pipeline.
#[derive(Clone, Debug)]
pub struct WgpuModel {
    /// The vertex buffer.
    pub vertices: wgpu::Buffer,
    /// The index buffer.
    pub indices: wgpu::Buffer,
    /// One for each of [`Model::parts`].
    pub parts: Vec<WgpuPart>,
}

/// One draw of a [`WgpuModel`].
#[derive(Clone, Debug)]
pub struct WgpuPart {
    /// The topology and front face, with no culling.
    pub primitive: wgpu::PrimitiveState,
    attributes: Vec<wgpu::VertexAttribute>,
    record: Part,
    details: Details,
}

impl WgpuModel {
    /// Creates both buffers.
    pub fn upload(device: &wgpu::Device, model: &Model<'_>) -> Result<Self, UploadError> {
        let parts = model.parts().iter().map(|part| WgpuPart::new(model, part)).collect::<Result<_, _>>()?;
        let buffer = |contents: &[u8], usage| {
            within("the size of a buffer", contents.len() as u64, device.limits().max_buffer_size)
                .map(|()| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage }))
        };
        Ok(Self {
            vertices: buffer(model.vertex_data(), BufferUsages::VERTEX)?,
            indices: buffer(model.index_data(), BufferUsages::INDEX)?,
            parts,
        })
    }

    /// Binds the buffers, to vertex slot 0, and draws one of [`Model::parts`]. Level 0 is the full part;
    /// a part with fewer levels of detail is drawn at its simplest.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, part: usize, level: usize) {
        let Some(WgpuPart { record, details, .. }) = self.parts.get(part) else { return };
        let run = details.at(level);
        if run.count == 0 || record.vertex_count == 0 {
            return;
        }
        let index_format = match record.index_format {
            IndexFormat::U16 => wgpu::IndexFormat::Uint16,
            IndexFormat::U32 => wgpu::IndexFormat::Uint32,
        };
        pass.set_vertex_buffer(0, self.vertices.slice(u64::from(record.vertex_offset)..));
        pass.set_index_buffer(self.indices.slice(u64::from(run.offset)..), index_format);
        pass.draw_indexed(0..run.count, 0, 0..1);
    }
}

impl WgpuPart {
    fn new(model: &Model<'_>, part: &Part) -> Result<Self, UploadError> {
        let describe = |attribute: &Attribute| {
            vertex_format(attribute.format).ok_or(UploadError::VertexFormat(attribute.format)).map(|format| {
                wgpu::VertexAttribute {
                    format,
                    offset: attribute.offset.into(),
                    shader_location: attribute.semantic as u32,
                }
            })
        };
        let topology = match part.topology {
            Topology::Points => PrimitiveTopology::PointList,
            Topology::Lines => PrimitiveTopology::LineList,
            Topology::Triangles => PrimitiveTopology::TriangleList,
        };
        let front_face = if model.header().conventions.clockwise { FrontFace::Cw } else { FrontFace::Ccw };
        Ok(Self {
            primitive: wgpu::PrimitiveState { topology, front_face, ..Default::default() },
            attributes: model.get(part.attributes).iter().map(describe).collect::<Result<_, _>>()?,
            record: *part,
            details: Details::of(model, part),
        })
    }

    /// The layout of the part's vertices.
    pub fn layout(&self) -> wgpu::VertexBufferLayout<'_> {
        wgpu::VertexBufferLayout {
            array_stride: self.record.stride.into(),
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &self.attributes,
        }
    }
}

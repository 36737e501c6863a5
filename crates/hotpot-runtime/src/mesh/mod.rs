//! `.hmesh` files: vertex and index buffers, and the records that say how to draw them.
//!
//! ```
//! use hotpot_runtime::mesh::Model;
//!
//! fn draw(file: &[u8]) -> Result<(), hotpot_runtime::Error> {
//!     let model = Model::open(file)?;
//!     // Upload these two once.
//!     let (_vertices, _indices) = (model.vertex_data(), model.index_data());
//!     for node in model.nodes() {
//!         for part in model.parts_of(node) {
//!             for attribute in model.get(part.attributes) {
//!                 let _format = attribute.format.info().vulkan;
//!             }
//!             let _model_matrix = node.world * model.position_matrix();
//!             // Draw `part.index_count` indices from `part.index_offset`.
//!         }
//!     }
//!     Ok(())
//! }
//! ```

mod check;
mod layout;
mod math;
mod pose;
mod vertex;

pub use layout::*;
pub use pose::Deformer;
pub use vertex::{Scalar, VertexFormat, VertexFormatInfo};
use zerocopy::TryFromBytes;

use crate::Error;

/// An open `.hmesh` file. No method panics or allocates, whatever the file holds.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    bytes: &'a [u8],
    header: &'a Header,
}

impl<'a> Model<'a> {
    /// Whether `bytes` begin like an `.hmesh` file.
    pub fn recognizes(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC)
    }

    /// Opens a file at any address, checking its records but not its vertices or indices.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        if !Self::recognizes(bytes) {
            return Err(Error::WrongKind("an .hmesh file"));
        }
        if cfg!(target_endian = "big") {
            return Err(Error::Unsupported("reading .hmesh files on a big-endian CPU"));
        }
        if let Some(found) = bytes[4..].first_chunk().map(|version| u32::from_le_bytes(*version))
            && found > VERSION
        {
            return Err(Error::NewerVersion { found, supported: VERSION });
        }
        let prefix = |size: usize| {
            bytes.get(..size).ok_or(Error::Truncated { needed: size as u64, found: bytes.len() as u64 })
        };
        let header = Header::try_ref_from_bytes(prefix(size_of::<Header>())?)
            .map_err(|_| Error::Damaged("the header has an unknown code"))?;
        let model = Self { bytes: prefix(header.file_size as usize)?, header };
        check::records(model)?;
        Ok(model)
    }

    /// The bounds, conventions and errors.
    pub fn header(&self) -> &'a Header {
        self.header
    }

    /// The records of a span from this file.
    pub fn get<T: Record>(&self, span: Span<T>) -> &'a [T] {
        self.try_get(span).unwrap_or_default()
    }

    fn try_get<T: Record>(&self, span: Span<T>) -> Option<&'a [T]> {
        let size = (span.count as usize).checked_mul(size_of::<T>())?;
        <[T]>::try_ref_from_bytes(self.bytes.get(span.offset as usize..)?.get(..size)?).ok()
    }

    /// A name or path from this file.
    pub fn text(&self, text: Text) -> &'a str {
        core::str::from_utf8(self.get(text)).unwrap_or_default()
    }

    /// The vertex buffer.
    pub fn vertex_data(&self) -> &'a [u8] {
        self.get(self.header.vertex_data)
    }

    /// The index buffer.
    pub fn index_data(&self) -> &'a [u8] {
        self.get(self.header.index_data)
    }

    /// The parts of all meshes.
    pub fn parts(&self) -> &'a [Part] {
        self.get(self.header.parts)
    }

    /// The meshes.
    pub fn meshes(&self) -> &'a [Mesh] {
        self.get(self.header.meshes)
    }

    /// The nodes, parents first.
    pub fn nodes(&self) -> &'a [Node] {
        self.get(self.header.nodes)
    }

    /// The materials.
    pub fn materials(&self) -> &'a [Material] {
        self.get(self.header.materials)
    }

    /// The images.
    pub fn images(&self) -> &'a [Image] {
        self.get(self.header.images)
    }

    /// The skins.
    pub fn skins(&self) -> &'a [Skin] {
        self.get(self.header.skins)
    }

    /// The animations.
    pub fn clips(&self) -> &'a [Clip] {
        self.get(self.header.clips)
    }

    /// The parts of a mesh.
    pub fn mesh_parts(&self, mesh: &Mesh) -> &'a [Part] {
        let first =
            u64::from(self.header.parts.offset) + u64::from(mesh.first_part) * size_of::<Part>() as u64;
        self.get(Span::new(first.try_into().unwrap_or(u32::MAX), mesh.part_count))
    }

    /// The parts to draw at a node: none if it has no mesh.
    pub fn parts_of(&self, node: &Node) -> &'a [Part] {
        self.meshes().get(node.mesh as usize).map_or(&[], |mesh| self.mesh_parts(mesh))
    }

    /// A part's share of the vertex buffer.
    pub fn vertex_bytes(&self, part: &Part) -> &'a [u8] {
        run(self.vertex_data(), part.vertex_offset, part.vertex_count, part.stride.into()).unwrap_or_default()
    }

    /// A part's share of the index buffer at a level of detail; level 0 is the full part.
    pub fn index_bytes(&self, part: &Part, level: usize) -> &'a [u8] {
        let (offset, count) = match level.checked_sub(1) {
            None => (part.index_offset, part.index_count),
            Some(lod) => {
                self.get(part.lods).get(lod).map_or((0, 0), |lod| (lod.index_offset, lod.index_count))
            }
        };
        run(self.index_data(), offset, count, part.index_format.bytes()).unwrap_or_default()
    }

    /// The values in [`index_bytes`](Self::index_bytes).
    pub fn indices(&self, part: &Part, level: usize) -> impl ExactSizeIterator<Item = u32> + use<'a> {
        let indices = self.index_bytes(part, level).chunks_exact(part.index_format.bytes());
        indices.map(|bytes| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte)))
    }

    /// Checks that every index names a vertex. Call it before an untrusted file reaches a driver.
    pub fn check_indices(&self) -> Result<(), Error> {
        check::indices(*self)
    }

    /// Reads one attribute of a part's vertices on the CPU, if the part has it.
    pub fn attribute(&self, part: &Part, semantic: Semantic) -> Option<AttributeReader<'a>> {
        let attribute = self.get(part.attributes).iter().find(|attribute| attribute.semantic == semantic)?;
        Some(AttributeReader { attribute, bytes: self.vertex_bytes(part), stride: part.stride.into() })
    }

    /// From positions as a shader reads them to their mesh's space: the identity unless they are
    /// quantised. It scales evenly, so it can be folded into a model matrix without bending normals.
    pub fn position_matrix(&self) -> Matrix {
        let first = self.get(Span::<Part>::new(self.header.parts.offset, self.header.parts.count.min(1)));
        let positions = first.first().and_then(|part| self.attribute(part, Semantic::Position));
        positions.map_or(Matrix::IDENTITY, |AttributeReader { attribute, .. }| {
            Transform { translation: attribute.base, scale: attribute.scale, ..Transform::IDENTITY }.matrix()
        })
    }
}

/// One attribute of a part's vertices.
#[derive(Clone, Copy)]
pub struct AttributeReader<'a> {
    /// How it is stored.
    pub attribute: &'a Attribute,
    bytes: &'a [u8],
    stride: usize,
}

impl AttributeReader<'_> {
    /// A vertex's value with the base and scale applied, or zeros if there is no such vertex.
    pub fn get(&self, vertex: u32) -> [f32; 4] {
        let Attribute { format, offset, base, scale, .. } = *self.attribute;
        let start = (vertex as usize).saturating_mul(self.stride).saturating_add(offset.into());
        let Some(stored) = self.bytes.get(start..).and_then(|bytes| format.read(bytes)) else {
            return [0.0; 4];
        };
        let component = |axis: usize| (f64::from(base[axis]) + f64::from(scale[axis]) * stored[axis]) as f32;
        [component(0), component(1), component(2), stored[3] as f32]
    }
}

/// `count` items of `size` bytes, `offset` bytes into `buffer`.
fn run(buffer: &[u8], offset: u32, count: u32, size: usize) -> Option<&[u8]> {
    buffer.get(offset as usize..)?.get(..(count as usize).checked_mul(size)?)
}

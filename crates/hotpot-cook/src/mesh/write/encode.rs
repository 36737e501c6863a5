//! Turning floats and indices into the bytes that a layout names.

use hotpot_runtime::mesh::{Attribute, IndexFormat, Scalar, Semantic, VertexFormat};
use rayon::prelude::*;

use super::layout::EncodedPart;
use crate::mesh::scene::{GRAIN, Key};

/// The low bits of the nearest whole number. Adding this much leaves a float no room for a fraction,
/// which is several times quicker than a saturating cast.
#[inline]
fn nearest(value: f64) -> u64 {
    (value + (3_u64 << 51) as f64).to_bits()
}

/// The nearest step from `base`, of a value that is within 65535 steps above it.
#[inline]
fn unorm16(value: f32, base: f32, steps_in_unit: f64) -> u16 {
    nearest((f64::from(value) - f64::from(base)) * steps_in_unit) as u16
}

#[inline]
fn fixed32(value: f32) -> i32 {
    (f64::from(value) * 65536.0 + 0.5f64.copysign(value.into())) as i32
}

/// A position as it will decode.
pub fn as_decoded(attribute: &Attribute, position: [f32; 3]) -> [f32; 3] {
    let Attribute { base, scale, format, .. } = *attribute;
    std::array::from_fn(|axis| match format.info().scalar {
        Scalar::Unorm16 => {
            let steps = unorm16(position[axis], base[axis], 65535.0 / f64::from(scale[axis]));
            base[axis] + f32::from(steps) * (scale[axis] / 65535.0)
        }
        Scalar::Fixed32 => (f64::from(fixed32(position[axis])) / 65536.0) as f32,
        _ => position[axis],
    })
}

/// One attribute of a block of vertices.
struct Column<'a> {
    values: &'a [f32],
    picks: &'a [u32],
    out: &'a mut [u8],
    stride: usize,
    offset: usize,
}

impl Column<'_> {
    /// Encodes `N` numbers of each vertex with `encode`, which is told the lane.
    #[inline]
    fn write<const N: usize, const SIZE: usize>(self, encode: impl Fn(usize, f32) -> [u8; SIZE]) {
        let rows = self.values.as_chunks::<N>().0;
        for (vertex, &pick) in self.out.chunks_exact_mut(self.stride).zip(self.picks) {
            let row = rows[pick as usize];
            let bytes: [[u8; SIZE]; N] = std::array::from_fn(|lane| encode(lane, row[lane]));
            vertex[self.offset..][..N * SIZE].copy_from_slice(bytes.as_flattened());
        }
    }

    fn write_any<const SIZE: usize>(self, width: usize, encode: impl Fn(usize, f32) -> [u8; SIZE]) {
        match width {
            2 => self.write::<2, SIZE>(encode),
            3 => self.write::<3, SIZE>(encode),
            _ => self.write::<4, SIZE>(encode),
        }
    }
}

impl EncodedPart<'_> {
    pub fn vertex_size(&self) -> usize {
        self.part.vertices.len() * self.stride
    }

    /// The size of the vertices, of the indices at every level and of the morph targets.
    pub fn gpu_size(&self) -> usize {
        let indices =
            self.part.indices.len() + self.part.lods.iter().map(|lod| lod.indices.len()).sum::<usize>();
        let morphs = self.pool.streams.iter().filter(|stream| matches!(stream.key, Key::Morph(..))).count();
        let deltas = morphs * self.part.vertices.len();
        self.vertex_size() + indices * self.index_format.bytes() + deltas * size_of::<[f32; 3]>()
    }

    /// Fills [`vertex_size`](Self::vertex_size) zeroed bytes.
    pub fn write_vertices(&self, out: &mut [u8]) {
        let blocks = out.par_chunks_mut(GRAIN * self.stride).zip(self.part.vertices.par_chunks(GRAIN));
        blocks.for_each(|(out, picks)| {
            self.attributes.iter().for_each(|attribute| self.write_column(attribute, picks, out))
        });
    }

    fn write_column(&self, attribute: &Attribute, picks: &[u32], out: &mut [u8]) {
        let Attribute { semantic, format, offset, base, scale } = *attribute;
        let stream = self.pool.stream(Key::Plain(semantic));
        let values = stream.map_or(self.pool.positions.as_flattened(), |stream| &stream.values);
        let (offset, width) = (usize::from(offset), semantic.components());
        let column = Column { values, picks, out: &mut *out, stride: self.stride, offset };
        match format.info().scalar {
            Scalar::Float32 => column.write_any(width, |_, value| value.to_le_bytes()),
            Scalar::Fixed32 => column.write_any(width, |_, value| fixed32(value).to_le_bytes()),
            Scalar::Unorm16 => {
                let steps = scale.map(|scale| 65535.0 / f64::from(scale));
                column.write_any(width, |lane, value| {
                    unorm16(value, base[lane % 3], steps[lane % 3]).to_le_bytes()
                });
            }
            Scalar::Snorm8 => column.write_any(width, |_, value| [nearest(f64::from(value) * 127.0) as u8]),
            Scalar::Unorm8 => column.write::<4, 1>(|_, value| [(value * 255.0 + 0.5) as u8]),
            Scalar::Uint8 => column.write::<4, 1>(|_, value| [value as u8]),
            Scalar::Uint16 => column.write::<4, 2>(|_, value| (value as u16).to_le_bytes()),
        }
        let fields = out.chunks_exact_mut(self.stride).map(|vertex| &mut vertex[offset..]);
        match format {
            // A shader reads w = 1, as it would from three floats.
            VertexFormat::Unorm16x4 if semantic == Semantic::Position => {
                fields.for_each(|field| field[6..8].fill(0xFF))
            }
            VertexFormat::Unorm8x4Bgra => fields.for_each(|field| field.swap(0, 2)),
            _ => {}
        }
    }

    /// Fills the bytes of some of this part's indices.
    pub fn write_indices(&self, indices: &[u32], out: &mut [u8]) {
        let blocks =
            out.par_chunks_mut(16 * GRAIN * self.index_format.bytes()).zip(indices.par_chunks(16 * GRAIN));
        blocks.for_each(|(out, indices)| match self.index_format {
            IndexFormat::U16 => {
                out.as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(indices)
                    .for_each(|(out, &index)| *out = (index as u16).to_le_bytes());
            }
            IndexFormat::U32 => {
                out.as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(indices)
                    .for_each(|(out, index)| *out = index.to_le_bytes());
            }
        });
    }

    /// What a morph target adds to an attribute of each vertex, if anything.
    pub fn morph(&self, target: usize, semantic: Semantic) -> Option<Vec<f32>> {
        let streams = &self.pool.streams;
        let index =
            streams.binary_search_by_key(&Key::Morph(target as u32, semantic), |stream| stream.key).ok()?;
        let deltas = streams[index].gather(&self.part.vertices).values;
        let has_base = self.attributes.iter().any(|attribute| attribute.semantic == semantic);
        (has_base && deltas.iter().any(|&delta| delta != 0.0)).then_some(deltas)
    }
}

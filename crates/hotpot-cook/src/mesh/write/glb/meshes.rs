//! Meshes, with their vertices and indices.

use hotpot_runtime::mesh::{IndexFormat, NONE, Scalar, Semantic, Topology};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::document::{ARRAY_BUFFER, Document, ELEMENT_ARRAY_BUFFER, accessor_type, named};
use crate::mesh::compression;
use crate::mesh::read::gltf_attribute_name as attribute_name;
use crate::mesh::scene::Scene;
use crate::mesh::write::layout::{Encoded, EncodedPart, Grid};

/// A part's vertices and indices, compressed.
type Packed = (Vec<u8>, Vec<u8>);

pub fn write<'a>(document: &mut Document<'a>, scene: &Scene, encoded: &'a Encoded) {
    let compress = document.unpacked_size.is_some();
    let packed: Vec<_> = encoded.parts.par_iter().map(|part| compress.then(|| pack(part))).collect();
    let mut packed = packed.into_iter();
    for (mesh, parts) in scene.meshes.iter().zip(encoded.parts.chunk_by(|a, b| a.part.mesh == b.part.mesh)) {
        let mut object = named(&mesh.name, Value::Object(mesh.passthrough.clone()));
        object["primitives"] = (parts.iter().zip(&mut packed))
            .map(|(part, packed)| {
                let mut primitive = primitive(document, part, encoded.grid, packed);
                if !mesh.morphs.is_empty() {
                    primitive["targets"] = (0..mesh.morphs.len())
                        .map(|target| morph(document, part, target, encoded.grid))
                        .collect();
                }
                primitive
            })
            .collect();
        if !mesh.morphs.is_empty() {
            object["weights"] = mesh.morphs.iter().map(|(_, weight)| *weight).collect();
        }
        let takes_names = object["extras"].is_null() || object["extras"].is_object();
        if takes_names && mesh.morphs.iter().any(|(name, _)| !name.is_empty()) {
            object["extras"]["targetNames"] = mesh.morphs.iter().map(|(name, _)| name.as_str()).collect();
        }
        document.add("meshes", object);
    }
}

fn pack(encoded: &EncodedPart) -> Packed {
    let vertices = || {
        let mut bytes = vec![0; encoded.vertex_size()];
        encoded.write_vertices(&mut bytes);
        compression::encode_vertices(&bytes, encoded.stride)
    };
    let encode = match encoded.part.topology {
        Topology::Triangles => meshopt::encode_index_buffer,
        _ => meshopt::encode_index_sequence,
    };
    let indices =
        || encode(&encoded.part.indices, encoded.part.vertices.len()).expect("any indices can be encoded");
    rayon::join(vertices, indices)
}

fn primitive<'a>(
    document: &mut Document<'a>,
    encoded: &'a EncodedPart,
    grid: Option<Grid>,
    packed: Option<Packed>,
) -> Value {
    let part = encoded.part;
    let (vertex_count, index_count, index_size) =
        (part.vertices.len(), part.indices.len(), encoded.index_format.bytes());
    let vertex_view = json!({"byteStride": encoded.stride, "target": ARRAY_BUFFER});
    let index_view = json!({"target": ELEMENT_ARRAY_BUFFER});
    let (vertex_view, index_view) = if let Some((vertices, indices)) = packed {
        let mode = if part.topology == Topology::Triangles { "TRIANGLES" } else { "INDICES" };
        (
            document.packed_view(vertices, "ATTRIBUTES", (vertex_count, encoded.stride), vertex_view),
            document.packed_view(indices, mode, (index_count, index_size), index_view),
        )
    } else {
        let vertices = document.binary.reserve(encoded.vertex_size(), |out| encoded.write_vertices(out));
        let indices = document
            .binary
            .reserve(index_count * index_size, |out| encoded.write_indices(&part.indices, out));
        (
            document.view(vertices, encoded.vertex_size(), vertex_view),
            document.view(indices, index_count * index_size, index_view),
        )
    };

    let index_type = if encoded.index_format == IndexFormat::U16 { 5123 } else { 5125 };
    let indices = json!({"bufferView": index_view, "componentType": index_type, "count": index_count, "type": "SCALAR"});
    let mut primitive = json!({"indices": document.add("accessors", indices)});
    for attribute in &encoded.attributes {
        let (semantic, scalar) = (attribute.semantic, attribute.format.info().scalar);
        let mut accessor = json!({
            "bufferView": vertex_view,
            "componentType": scalar.gl_type(),
            "count": vertex_count,
            "type": accessor_type(semantic.components()),
        });
        if semantic == Semantic::Position {
            let stored = |point: [f32; 3]| match grid {
                Some(Grid { origin, step }) => {
                    (0..3).map(|axis| ((point[axis] - origin[axis]) / step) as u16).collect()
                }
                None => json!(point),
            };
            (accessor["min"], accessor["max"]) = (stored(encoded.bounds.min), stored(encoded.bounds.max));
        } else {
            accessor["byteOffset"] = u32::from(attribute.offset).into();
            if scalar.is_normalized() {
                accessor["normalized"] = true.into();
            }
        }
        if semantic <= Semantic::Tangent && scalar != Scalar::Float32 {
            document.require("KHR_mesh_quantization");
        }
        primitive["attributes"][attribute_name(semantic)] = document.add("accessors", accessor).into();
    }
    if part.topology != Topology::Triangles {
        primitive["mode"] = (part.topology.corners() - 1).into();
    }
    if part.material != NONE {
        primitive["material"] = part.material.into();
    }
    primitive
}

fn morph(document: &mut Document, part: &EncodedPart, target: usize, grid: Option<Grid>) -> Value {
    let mut object = json!({});
    for semantic in [Semantic::Position, Semantic::Normal, Semantic::Tangent] {
        let is_position = semantic == Semantic::Position;
        let unmoved = || is_position.then(|| vec![0.0; 3 * part.part.vertices.len()]);
        let Some(mut deltas) = part.morph(target, semantic).or_else(unmoved) else { continue };
        if let Some(grid) = grid.filter(|_| is_position) {
            deltas.iter_mut().for_each(|delta| *delta /= grid.step);
        }
        object[attribute_name(semantic)] =
            document.floats_in_view(deltas, 3, is_position, json!({"target": ARRAY_BUFFER})).into();
    }
    object
}

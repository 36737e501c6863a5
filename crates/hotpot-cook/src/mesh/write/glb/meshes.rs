//! Meshes, with their vertices and indices.

use hotpot_runtime::mesh::{IndexFormat, NONE, Scalar, Semantic, Topology};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::document::{ARRAY_BUFFER, Document, ELEMENT_ARRAY_BUFFER, accessor_type, named};
use super::positions::Rounding;
use crate::mesh::read::gltf_attribute_name as attribute_name;
use crate::mesh::scene::{Geometry, Key, Scene};
use crate::mesh::write::layout::{Encoded, EncodedPart, Grid};
use crate::mesh::{compression, prune};

const POSITION_SIZE: usize = size_of::<[f32; 3]>();

/// A part's data, compressed.
struct Packed {
    /// Rounded positions, which a filter unpacks and which therefore need a view of their own.
    positions: Option<(Vec<u8>, Rounding)>,
    vertices: Vec<u8>,
    indices: Vec<u8>,
}

pub fn write<'a>(
    document: &mut Document<'a>,
    scene: &Scene,
    encoded: &'a Encoded,
    rounding: Option<Rounding>,
) {
    let compress = document.unpacked_size.is_some();
    let packed: Vec<_> =
        encoded.parts.par_iter().map(|part| compress.then(|| pack(part, rounding))).collect();
    let mut packed = packed.into_iter();
    for (mesh, parts) in scene.meshes.iter().zip(encoded.parts.chunk_by(|a, b| a.part.mesh == b.part.mesh)) {
        let mut object = named(&mesh.name, Value::Object(mesh.passthrough.clone()));
        object["primitives"] = (parts.iter().zip(&mut packed))
            .map(|(part, packed)| {
                let mut primitive = primitive(document, part, encoded.grid, packed);
                if !mesh.morphs.is_empty() {
                    primitive["targets"] = morphs(document, part, mesh.morphs.len(), encoded.grid).into();
                }
                add_variants_and_extras(document, &mut primitive, &scene.geometries[part.part.geometry]);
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

fn add_variants_and_extras(document: &mut Document, primitive: &mut Value, geometry: &Geometry) {
    for (key, value) in &geometry.passthrough {
        primitive[key] = value.clone();
    }
    if !geometry.variants.is_empty() {
        let mappings = geometry.variants.iter();
        primitive["extensions"][prune::VARIANTS]["mappings"] = mappings
            .map(|mapping| json!({"material": mapping.material, "variants": mapping.variants}))
            .collect();
        document.use_extensions_of(primitive);
    }
}

fn pack(encoded: &EncodedPart, rounding: Option<Rounding>) -> Packed {
    let vertices = || {
        let mut bytes = vec![0; encoded.vertex_size()];
        encoded.write_vertices(&mut bytes);
        let Some(rounding) = rounding else {
            return (None, compression::encode_vertices(&bytes, encoded.stride));
        };
        let positions = || {
            let values =
                encoded.part.vertices.iter().flat_map(|&vertex| encoded.pool.positions[vertex as usize]);
            let words = Vec::from_iter(values.map(|value| rounding.encoded(value).to_le_bytes()));
            Some((compression::encode_vertices(words.as_flattened(), POSITION_SIZE), rounding))
        };
        let others = || match encoded.stride - POSITION_SIZE {
            0 => Vec::new(),
            stride => {
                let rests = bytes.chunks_exact(encoded.stride).map(|vertex| &vertex[POSITION_SIZE..]);
                compression::encode_vertices(&Vec::from_iter(rests).concat(), stride)
            }
        };
        rayon::join(positions, others)
    };
    let encode = match encoded.part.topology {
        Topology::Triangles => meshopt::encode_index_buffer,
        _ => meshopt::encode_index_sequence,
    };
    let indices =
        || encode(&encoded.part.indices, encoded.part.vertices.len()).expect("any indices can be encoded");
    let ((positions, vertices), indices) = rayon::join(vertices, indices);
    Packed { positions, vertices, indices }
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
    let vertex_view = |stride: usize| json!({"byteStride": stride, "target": ARRAY_BUFFER});
    let index_view = json!({"target": ELEMENT_ARRAY_BUFFER});
    let rounding = packed.as_ref().and_then(|packed| Some(packed.positions.as_ref()?.1));
    let moved_out = if rounding.is_some() { POSITION_SIZE } else { 0 };
    let (position_view, vertex_view, index_view) =
        if let Some(Packed { positions, vertices, indices }) = packed {
            let mut add = |bytes, stride, filter: Option<&str>| {
                let mut view = vertex_view(stride);
                if let Some(filter) = filter {
                    view["extensions"][compression::EXTENSION]["filter"] = filter.into();
                }
                document.packed_view(bytes, "ATTRIBUTES", (vertex_count, stride), view)
            };
            let stride = encoded.stride - moved_out;
            let positions = positions.map(|(bytes, _)| add(bytes, POSITION_SIZE, Some("EXPONENTIAL")));
            let vertices = (stride > 0).then(|| add(vertices, stride, None));
            let mode = if part.topology == Topology::Triangles { "TRIANGLES" } else { "INDICES" };
            (
                positions.or(vertices),
                vertices,
                document.packed_view(indices, mode, (index_count, index_size), index_view),
            )
        } else {
            let vertices = document.binary.reserve(encoded.vertex_size(), |out| encoded.write_vertices(out));
            let indices = document
                .binary
                .reserve(index_count * index_size, |out| encoded.write_indices(&part.indices, out));
            let vertices = Some(document.view(vertices, encoded.vertex_size(), vertex_view(encoded.stride)));
            (vertices, vertices, document.view(indices, index_count * index_size, index_view))
        };

    let index_type = if encoded.index_format == IndexFormat::U16 { 5123 } else { 5125 };
    let indices = json!({"bufferView": index_view, "componentType": index_type, "count": index_count, "type": "SCALAR"});
    let mut primitive = json!({"indices": document.add("accessors", indices)});
    for attribute in &encoded.attributes {
        let (semantic, scalar) = (attribute.semantic, attribute.format.info().scalar);
        let mut accessor = json!({
            "bufferView": if semantic == Semantic::Position { position_view } else { vertex_view },
            "componentType": scalar.gl_type(),
            "count": vertex_count,
            "type": accessor_type(semantic.components()),
        });
        if semantic == Semantic::Position {
            let stored = |point: [f32; 3]| match grid {
                Some(Grid { origin, step }) => {
                    (0..3).map(|axis| ((point[axis] - origin[axis]) / step) as u16).collect()
                }
                None => json!(point.map(|value| rounding.map_or(value, |rounding| rounding.decoded(value)))),
            };
            (accessor["min"], accessor["max"]) = (stored(encoded.bounds.min), stored(encoded.bounds.max));
        } else {
            accessor["byteOffset"] = (usize::from(attribute.offset) - moved_out).into();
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

/// Every target gets every attribute that any of them moves: three.js would add the unmorphed values in
/// place of missing ones.
fn morphs(document: &mut Document, part: &EncodedPart, count: usize, grid: Option<Grid>) -> Vec<Value> {
    let mut targets = vec![json!({}); count];
    for semantic in part.attributes.iter().map(|attribute| attribute.semantic) {
        let (is_position, width) = (semantic == Semantic::Position, Key::Morph(0, semantic).width());
        let mut add =
            |deltas| document.floats_in_view(deltas, width, is_position, json!({"target": ARRAY_BUFFER}));
        let accessors = Vec::from_iter((0..count).map(|target| {
            let mut deltas = part.morph(target, semantic)?;
            if let Some(grid) = grid.filter(|_| is_position) {
                deltas.iter_mut().for_each(|delta| *delta /= grid.step);
            }
            Some(add(deltas))
        }));
        if is_position || accessors.iter().any(Option::is_some) {
            let mut zeros = None;
            for (target, accessor) in targets.iter_mut().zip(accessors) {
                let unmoved =
                    || *zeros.get_or_insert_with(|| add(vec![0.0; width * part.part.vertices.len()]));
                target[attribute_name(semantic)] = accessor.unwrap_or_else(unmoved).into();
            }
        }
    }
    targets
}

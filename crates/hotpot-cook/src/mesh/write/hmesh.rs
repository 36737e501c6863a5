//! Writing `.hmesh` files.

use std::collections::BTreeSet;

use hotpot_runtime::mesh::{
    self as file, Bounds, Deformer, F32, Matrix, Model, Record, Semantic, Span, Text, U32,
};
use zerocopy::IntoBytes;

use super::buffer::Buffer;
use super::layout::{Encoded, EncodedPart};
use crate::Result;
use crate::mesh::scene::{Clip, Scene};
use crate::mesh::{Handedness, Recipe, UpAxis, UvOrigin, Winding};

/// The start of the file: room for the header, and then every table.
struct Tables {
    bytes: Vec<u8>,
}

impl Tables {
    fn put<T: Record>(&mut self, records: &[T]) -> Span<T> {
        if records.is_empty() {
            return Span::EMPTY;
        }
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let span = Span::new(self.bytes.len() as u32, records.len() as u32);
        self.bytes.extend_from_slice(records.as_bytes());
        span
    }

    fn each<S, T: Record>(
        &mut self,
        items: impl IntoIterator<Item = S>,
        mut record: impl FnMut(&mut Self, S) -> T,
    ) -> Span<T> {
        let records: Vec<T> = items.into_iter().map(|item| record(self, item)).collect();
        self.put(&records)
    }

    fn floats(&mut self, values: &[f32]) -> Span<F32> {
        self.each(values, |_, &value| F32::new(value))
    }

    fn numbers(&mut self, values: &[u32]) -> Span<U32> {
        self.each(values, |_, &value| U32::new(value))
    }

    fn text(&mut self, text: &str) -> Text {
        let span = Span::new(self.bytes.len() as u32, text.len() as u32);
        self.bytes.extend(text.bytes().chain([0]));
        span
    }

    fn clip(&mut self, clip: &Clip) -> file::Clip {
        let mut last_times: (&[f32], _) = (&[], Span::EMPTY);
        file::Clip {
            name: self.text(&clip.name),
            duration: clip
                .channels
                .iter()
                .filter_map(|channel| channel.times.last())
                .fold(0.0, |a, &b| a.max(b)),
            channels: self.each(&clip.channels, |tables, channel| {
                if last_times.0 != channel.times {
                    last_times = (&channel.times, tables.floats(&channel.times));
                }
                file::Channel {
                    node: channel.node,
                    property: channel.property,
                    interpolation: channel.interpolation,
                    reserved: 0,
                    times: last_times.1,
                    values: tables.floats(&channel.values),
                }
            }),
        }
    }
}

/// The vertex and index buffers.
#[derive(Default)]
struct Buffers<'a> {
    vertices: Buffer<'a>,
    indices: Buffer<'a>,
}

impl<'a> Buffers<'a> {
    fn indices(&mut self, part: &'a EncodedPart, indices: &'a [u32]) -> u32 {
        self.indices
            .reserve(indices.len() * part.index_format.bytes(), |out| part.write_indices(indices, out))
            as u32
    }

    fn part(
        &mut self,
        tables: &mut Tables,
        encoded: &'a EncodedPart,
        scene: &Scene,
        error: f32,
    ) -> file::Part {
        let part = encoded.part;
        file::Part {
            topology: part.topology,
            index_format: encoded.index_format,
            stride: encoded.stride as u16,
            material: part.material,
            vertex_offset: self.vertices.reserve(encoded.vertex_size(), |out| encoded.write_vertices(out))
                as u32,
            vertex_count: part.vertices.len() as u32,
            index_offset: self.indices(encoded, &part.indices),
            index_count: part.indices.len() as u32,
            bounds: encoded.bounds,
            attributes: tables.put(&encoded.attributes),
            lods: tables.each(&part.lods, |_, lod| file::Lod {
                index_offset: self.indices(encoded, &lod.indices),
                index_count: lod.indices.len() as u32,
                error: lod.error,
            }),
            morphs: tables.each(0..scene.meshes[part.mesh as usize].morphs.len(), |tables, target| {
                let [positions, normals, tangents] =
                    [Semantic::Position, Semantic::Normal, Semantic::Tangent]
                        .map(|semantic| tables.floats(&encoded.morph(target, semantic).unwrap_or_default()));
                file::Morph { positions, normals, tangents }
            }),
            // The spheres were fitted before positions were rounded.
            meshlets: tables.each(&part.meshlets.records, |_, meshlet| file::Meshlet {
                radius: meshlet.radius + 1.75 * error,
                ..*meshlet
            }),
            meshlet_vertices: tables.numbers(&part.meshlets.vertices),
            meshlet_triangles: tables.put(&part.meshlets.triangles),
        }
    }
}

/// The whole file.
pub fn hmesh(
    scene: &Scene,
    encoded: &Encoded,
    recipe: &Recipe,
    warnings: &mut Vec<String>,
) -> Result<Vec<u8>> {
    warn_of_passthrough(scene, warnings);
    let mut tables = Tables { bytes: vec![0; size_of::<file::Header>()] };
    let mut buffers = Buffers::default();
    let mut first_part = 0;
    let parts_by_mesh = encoded.parts.chunk_by(|a, b| a.part.mesh == b.part.mesh);
    let mut header = file::Header {
        magic: file::MAGIC,
        version: file::VERSION,
        file_size: 0,
        conventions: file::Conventions {
            left_handed: recipe.space.handedness == Handedness::Left,
            clockwise: recipe.space.winding == Winding::Cw,
            uv_bottom_left: recipe.space.uv_origin == UvOrigin::BottomLeft,
            z_up: recipe.space.up_axis == UpAxis::Z,
        },
        bounds: Bounds::default(),
        position_error: encoded.position_error,
        uv_error: encoded.uv_error,
        vertex_data: Span::EMPTY,
        index_data: Span::EMPTY,
        parts: tables
            .each(&encoded.parts, |tables, part| buffers.part(tables, part, scene, encoded.position_error)),
        meshes: tables.each(scene.meshes.iter().zip(parts_by_mesh), |tables, (mesh, parts)| {
            first_part += parts.len() as u32;
            file::Mesh {
                name: tables.text(&mesh.name),
                first_part: first_part - parts.len() as u32,
                part_count: parts.len() as u32,
                morph_names: tables.each(&mesh.morphs, |tables, (name, _)| tables.text(name)),
            }
        }),
        nodes: tables.each(scene.nodes.iter().zip(scene.world_matrices()), |tables, (node, world)| {
            file::Node {
                name: tables.text(&node.name),
                parent: node.parent,
                mesh: node.mesh,
                skin: node.skin,
                local: node.local,
                world,
                weights: tables.floats(&scene.rest_weights(node)),
            }
        }),
        materials: tables.each(&scene.materials, |tables, material| file::Material {
            name: tables.text(&material.name),
            textures: tables.put(&material.textures),
            factors: material.factors,
        }),
        images: tables.each(&scene.images, |tables, image| file::Image {
            path: tables.text(&image.path),
            data: tables.put(image.bytes().unwrap_or_default()),
        }),
        skins: tables.each(&scene.skins, |tables, skin| file::Skin {
            name: tables.text(&skin.name),
            joints: tables.numbers(&skin.joints),
            inverse_binds: tables.put(&skin.inverse_binds),
        }),
        clips: tables.each(&scene.clips, Tables::clip),
    };

    let mut whole = Buffer::default();
    whole.push(tables.bytes);
    for (span, buffer) in
        [(&mut header.vertex_data, buffers.vertices), (&mut header.index_data, buffers.indices)]
    {
        whole.reserve(whole.size().wrapping_neg() % 16, |_| {});
        let size = buffer.size() as u32;
        *span = Span::new(whole.append(buffer) as u32, size);
    }
    header.file_size = whole.size() as u32;
    let mut bytes = whole.into_bytes()?;
    bytes[..size_of_val(&header)].copy_from_slice(header.as_bytes());
    header.bounds = bounds_at_rest(Model::open(&bytes)?);
    bytes[..size_of_val(&header)].copy_from_slice(header.as_bytes());
    Ok(bytes)
}

/// Calls `visit` with each part that a node places, at rest, and whether it is skinned or morphed.
pub fn visit_at_rest(model: Model, mut visit: impl FnMut(&file::Node, &file::Part, Deformer, bool)) {
    let worlds: Vec<Matrix> = model.nodes().iter().map(|node| node.world).collect();
    for node in model.nodes() {
        let joints: Vec<Matrix> = model.joint_matrices(node, &worlds).collect();
        let weights: Vec<f32> = model.get(node.weights).iter().map(|weight| weight.get()).collect();
        let deforms = !joints.is_empty() || weights.iter().any(|&weight| weight != 0.0);
        for part in model.parts_of(node) {
            visit(node, part, Deformer::new(model, part, node.world, &joints, &weights), deforms);
        }
    }
}

fn bounds_at_rest(model: Model) -> Bounds {
    // A turned part's box is looser than its vertices, but a forest of instances has too many to visit.
    let mut vertices_left = 1_u32 << 24;
    let mut bounds = Bounds::EMPTY;
    visit_at_rest(model, |node, part, deformer, deforms| {
        let is_upright =
            (0..3).all(|row| (0..3).filter(|&column| node.world.0[column][row].abs() > 1e-12).count() <= 1);
        bounds = if deforms || !is_upright && part.vertex_count <= vertices_left {
            vertices_left = vertices_left.saturating_sub(part.vertex_count);
            (0..part.vertex_count).map(|vertex| deformer.position(vertex)).fold(bounds, Bounds::with_point)
        } else {
            bounds.union(part.bounds.transformed(&node.world))
        };
    });
    if bounds == Bounds::EMPTY { Bounds::default() } else { bounds }
}

fn warn_of_passthrough(scene: &Scene, warnings: &mut Vec<String>) {
    let objects = (scene.nodes.iter().map(|node| &node.passthrough))
        .chain(scene.meshes.iter().map(|mesh| &mesh.passthrough))
        .chain(scene.materials.iter().map(|material| &material.passthrough))
        .chain([&scene.passthrough]);
    let mut lost = BTreeSet::new();
    for (key, value) in objects.flatten() {
        match (key.as_str(), value.as_object()) {
            ("extensions", Some(extensions)) => lost.extend(extensions.keys().map(String::as_str)),
            ("camera", _) => lost.extend(["cameras"]),
            (key, _) => lost.extend([key]),
        }
    }
    if !lost.is_empty() {
        let lost = Vec::from_iter(lost).join(", ");
        warnings.push(format!("an .hmesh has no place for these, which a .glb would keep: {lost}"));
    }
}

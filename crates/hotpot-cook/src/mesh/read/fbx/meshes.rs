//! Meshes, with their skins and blend shapes.

use glam::{DAffine3, DVec3, Vec3};
use hotpot_runtime::mesh::{Matrix, NONE, Semantic, Topology};

use super::{affine, precise, shapes, vector};
use crate::Result;
use crate::error::bail;
use crate::mesh::bake::to_matrix;
use crate::mesh::geometry::{Influences, Triangulator, check_face};
use crate::mesh::read::far_off;
use crate::mesh::read::text::{NOT_FINITE, is_finite};
use crate::mesh::scene::{Geometry, Key, MAX_ELEMENTS, Mesh, Scene, Skin, Stream, Vertices, gather};

/// A mesh that was added to the scene.
#[derive(Clone, Copy)]
pub struct Added {
    pub mesh: u32,
    pub skin: u32,
    /// What was taken off its positions, if they were too far off for floats.
    pub origin: DVec3,
}

/// Adds a mesh as `node` places it.
pub fn read(source: &ufbx::Mesh, node: &ufbx::Node, materials: &[u32], scene: &mut Scene) -> Result<Added> {
    let name = if source.element.name.is_empty() { &node.element.name } else { &source.element.name };
    let points = || source.vertices.iter().copied().map(precise);
    let (min, max) = points()
        .fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), point| (min.min(point), max.max(point)));
    let origin = far_off::origin_of(min.into(), max.into()).map_or(DVec3::ZERO, DVec3::from);
    let positions: Vec<[f32; 3]> = points().map(|point| (point - origin).as_vec3().into()).collect();
    let targets = shapes::targets(source);
    if !positions.iter().copied().all(is_finite) {
        bail!("`{name}`: {NOT_FINITE}");
    } else if positions.len().max(source.num_triangles * 3).max(positions.len() * targets.len())
        > MAX_ELEMENTS
    {
        bail!("`{name}` has more than {MAX_ELEMENTS} vertices, corners or morph offsets");
    }
    if let Err(message) = check_face(source.max_face_triangles.max(1) + 2) {
        bail!("`{name}`: {message}");
    }
    let mesh = scene.meshes.len() as u32;
    let morphs = targets
        .iter()
        .map(|target| (target.name(), target.weight(target.channel.weight, &shapes::stops(target.channel))));
    scene.meshes.push(Mesh { name: name.to_string(), morphs: morphs.collect(), ..Mesh::default() });

    let mut vertices = Vertices { positions, streams: Vec::new() };
    let skin = skin(source, node, origin, &mut vertices, scene)?;
    shapes::add_morphs(&targets, &mut vertices);
    if source.uv_sets.len() > Semantic::UVS.len() || source.color_sets.len() > Semantic::COLORS.len() {
        scene.warn("UV sets past the fourth and colour sets past the second are left out");
    }

    // For now the indices name corners of the source.
    let mut geometries = Topology::ALL
        .iter()
        .map(|&topology| Geometry::new(topology, Vertices::default(), Vec::new()))
        .collect::<Vec<_>>();
    let mut triangulator = Triangulator::default();
    for (index, face) in source.faces.iter().enumerate().filter(|(_, face)| face.num_indices > 0) {
        let ring = &source.vertex_indices.as_ref()[face.index_begin as usize..][..face.num_indices as usize];
        let places =
            if ring.len() < 3 { &[0, 1][..ring.len()] } else { triangulator.cut(&vertices.positions, ring) };
        let geometry = &mut geometries[ring.len().min(3) - 1];
        geometry.indices.extend(places.iter().map(|place| face.index_begin + place));
        let slot = source.face_material.get(index).copied().unwrap_or(0);
        geometry.end_group(
            mesh,
            materials.get(slot as usize).copied().unwrap_or(NONE),
            geometry.indices.len(),
        );
    }
    for mut geometry in geometries.into_iter().filter(|geometry| !geometry.indices.is_empty()) {
        geometry.vertices = vertices.clone();
        geometry.vertices.streams.extend(corner_streams(source, &geometry.indices));
        geometry.indices = gather(&source.vertex_indices, &geometry.indices);
        scene.geometries.push(Geometry { normals_follow_morphs: true, ..geometry });
    }
    // A skin has taken the origin into its matrices.
    Ok(Added { mesh, skin, origin: if skin == NONE { origin } else { DVec3::ZERO } })
}

fn corner_streams(source: &ufbx::Mesh, corners: &[u32]) -> Vec<Stream> {
    let mut streams = Vec::new();
    let mut add = |semantic: Semantic, mut values: Vec<f32>, indices: &[u32]| {
        // Corners may name no value at all.
        let (count, mut corners) = ((values.len() / semantic.components()) as u32, gather(indices, corners));
        if corners.iter().any(|&index| index >= count) {
            corners.iter_mut().for_each(|index| *index = count.min(*index));
            values.resize(
                values.len() + semantic.components(),
                if Semantic::COLORS.contains(&semantic) { 1.0 } else { 0.0 },
            );
        }
        streams.push(Stream { key: Key::Plain(semantic), values, corners: Some(corners) });
    };
    let (normals, tangents, bitangents) =
        (&source.vertex_normal, &source.vertex_tangent, &source.vertex_bitangent);
    if normals.exists {
        add(Semantic::Normal, normals.values.iter().copied().flat_map(vector).collect(), &normals.indices);
    }
    if normals.exists && tangents.exists && bitangents.exists {
        let tangent = |corner: usize| {
            let [normal, tangent, bitangent] = [normals, tangents, bitangents].map(|attribute| {
                attribute
                    .values
                    .get(attribute.indices[corner] as usize)
                    .map_or(Vec3::ZERO, |&value| vector(value).into())
            });
            tangent.extend(if normal.cross(tangent).dot(bitangent) < 0.0 { -1.0 } else { 1.0 }).to_array()
        };
        add(
            Semantic::Tangent,
            (0..source.num_indices).flat_map(tangent).collect(),
            &Vec::from_iter(0..source.num_indices as u32),
        );
    }
    let uv_sets = Semantic::UVS.into_iter().zip(source.uv_sets.iter().map(|set| &set.vertex_uv));
    for (semantic, uvs) in uv_sets.filter(|(_, uvs)| uvs.exists) {
        add(semantic, uvs.values.iter().flat_map(|uv| [uv.x as f32, uv.y as f32]).collect(), &uvs.indices);
    }
    let color_sets = Semantic::COLORS.into_iter().zip(source.color_sets.iter().map(|set| &set.vertex_color));
    for (semantic, colors) in color_sets.filter(|(_, colors)| colors.exists) {
        let values = colors
            .values
            .iter()
            .flat_map(|color| [color.x, color.y, color.z, color.w].map(|value| value as f32));
        add(semantic, values.collect(), &colors.indices);
    }
    streams
}

fn skin(
    source: &ufbx::Mesh,
    node: &ufbx::Node,
    origin: DVec3,
    vertices: &mut Vertices,
    scene: &mut Scene,
) -> Result<u32> {
    let Some(deformer) = source.skin_deformers.first() else { return Ok(NONE) };
    if source.skin_deformers.len() > 1 || deformer.num_dq_weights > 0 {
        scene.warn("only a mesh's first skin is kept, and it blends linearly");
    }
    let mut skin =
        Skin { name: deformer.element.name.to_string(), joints: Vec::new(), inverse_binds: Vec::new() };
    // Several clusters may follow one bone, and a joint may be listed only once.
    let mut joint_of = |bone: u32, inverse_bind: Matrix| {
        skin.joints.iter().position(|&joint| joint == bone).unwrap_or_else(|| {
            skin.joints.push(bone);
            skin.inverse_binds.push(inverse_bind);
            skin.joints.len() - 1
        }) as u32
    };
    if deformer.clusters.len() >= 1 << 16 {
        bail!("a skin has more than 65535 joints");
    }
    let (own, shift) = (node.element.typed_id, DAffine3::from_translation(origin));
    let bone =
        |cluster: &ufbx::SkinCluster| cluster.bone_node.as_ref().map_or(own, |bone| bone.element.typed_id);
    let joints: Vec<u32> = deformer
        .clusters
        .iter()
        .map(|cluster| joint_of(bone(cluster), to_matrix(affine(cluster.geometry_to_bone) * shift)))
        .collect();
    let (mut influences, mut own_joint) = (Influences::default(), None);
    for vertex in 0..vertices.positions.len() {
        let weights = deformer.vertices.get(vertex).map_or(&[][..], |vertex| {
            &deformer.weights.as_ref()[vertex.weight_begin as usize..][..vertex.num_weights as usize]
        });
        // A vertex with no weights stays with the mesh's node.
        let is_free = !weights.iter().any(|weight| weight.weight as f32 >= f32::MIN_POSITIVE);
        let fallback =
            if is_free { *own_joint.get_or_insert_with(|| joint_of(own, to_matrix(shift))) } else { 0 };
        influences.push(
            weights.iter().map(|weight| (joints[weight.cluster_index as usize], weight.weight as f32)),
            fallback,
        );
    }
    if skin.joints.is_empty() {
        return Ok(NONE);
    }
    influences.finish(vertices, &mut scene.warnings);
    scene.skins.push(skin);
    Ok(scene.skins.len() as u32 - 1)
}

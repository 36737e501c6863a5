//! Autodesk FBX, through `ufbx`, which brings it to metres with Y up.

mod animation;
mod materials;
mod meshes;

use std::collections::BTreeMap;

use hotpot_runtime::mesh::{Matrix, NONE, Transform};

use super::Wanted;
use crate::error::bail;
use crate::mesh::scene::{Node, Scene};
use crate::{Error, Result};

const MAX_NODE_DEPTH: u32 = 1024;

/// Arrays are compressed, so a small file could otherwise ask for any amount of memory.
fn allocator(file_size: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts {
        memory_limit: file_size.saturating_mul(256).saturating_add(256 << 20),
        ..Default::default()
    }
}

fn error(error: ufbx::Error) -> Error {
    let cause = match error.type_ {
        ufbx::ErrorType::Unknown => "its syntax is damaged, or an index is out of range".to_owned(),
        ufbx::ErrorType::MemoryLimit => "it unpacks to more than 256 times its size".to_owned(),
        ufbx::ErrorType::NodeDepthLimit => format!("its nodes are nested more than {MAX_NODE_DEPTH} deep"),
        _ => format!("{} {}", error.description, error.info()),
    };
    Error::new(format_args!("cannot read it as FBX: {}", cause.trim_end()))
}

fn vector(vector: ufbx::Vec3) -> [f32; 3] {
    [vector.x, vector.y, vector.z].map(|value| value as f32)
}

fn quaternion(rotation: ufbx::Quat) -> [f32; 4] {
    [rotation.x, rotation.y, rotation.z, rotation.w].map(|value| value as f32)
}

fn matrix(m: ufbx::Matrix) -> Matrix {
    let columns = [
        [m.m00, m.m10, m.m20, 0.0],
        [m.m01, m.m11, m.m21, 0.0],
        [m.m02, m.m12, m.m22, 0.0],
        [m.m03, m.m13, m.m23, 1.0],
    ];
    Matrix(columns.map(|column| column.map(|value| value as f32)))
}

pub fn read(bytes: &[u8], wanted: Wanted) -> Result<Scene> {
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(bytes.len()),
        result_allocator: allocator(bytes.len()),
        file_format: ufbx::FileFormat::Fbx,
        ignore_geometry: wanted == Wanted::Materials,
        ignore_animation: wanted == Wanted::Materials,
        skip_mesh_parts: true,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        node_depth_limit: MAX_NODE_DEPTH,
        path_separator: b'/',
        target_axes: ufbx::axes_right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    let file = ufbx::load_memory(bytes, options).map_err(error)?;
    let mut scene = Scene::default();
    materials::read(&file, &mut scene);
    if wanted == Wanted::Materials {
        return Ok(scene);
    }

    // `ufbx` lists parents first. A mesh is read once for each set of materials that it is placed with.
    let mut placed = BTreeMap::new();
    for node in &file.nodes {
        let (mut mesh, mut skin) = (NONE, NONE);
        if let Some(source) = &node.mesh {
            let materials: Vec<u32> =
                node.materials.iter().map(|material| material.element.typed_id).collect();
            let key = (source.element.typed_id, materials);
            if !placed.contains_key(&key) {
                placed.insert(key.clone(), meshes::read(source, node, &key.1, &mut scene)?);
            }
            (mesh, skin) = placed[&key];
        }
        let ufbx::Transform { translation, rotation, scale } = node.local_transform;
        let local = Transform {
            translation: vector(translation),
            rotation: quaternion(rotation),
            scale: vector(scale),
        };
        let parent = node.parent.as_ref().map_or(NONE, |parent| parent.element.typed_id);
        if !{ local.matrix().0 }.as_flattened().iter().all(|value| value.is_finite()) {
            bail!("the transform of `{}` is not finite", node.element.name);
        } else if parent != NONE && parent as usize >= scene.nodes.len() {
            bail!("`{}` is its own ancestor", node.element.name);
        }
        scene.nodes.push(Node {
            name: node.element.name.to_string(),
            parent,
            mesh,
            skin,
            local,
            ..Node::default()
        });
    }
    animation::read(&file, bytes.len(), &mut scene)?;

    let others = [
        ("cameras", file.cameras.len()),
        ("lights", file.lights.len()),
        ("curves", file.line_curves.len() + file.nurbs_curves.len()),
        ("NURBS surfaces", file.nurbs_surfaces.len()),
        ("vertex caches", file.cache_deformers.len()),
        ("constraints", file.constraints.len()),
    ];
    let others: Vec<_> = others.into_iter().filter(|(_, count)| *count > 0).map(|(kind, _)| kind).collect();
    if !others.is_empty() {
        scene.warn(format!("these are left out of an FBX file: {}", others.join(", ")));
    }
    Ok(scene)
}

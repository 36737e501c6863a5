//! Autodesk FBX, through `ufbx`, which brings it to metres with Y up.

mod animation;
mod cameras;
mod materials;
mod meshes;
mod shapes;
mod visibility;

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use hotpot_runtime::mesh::{NONE, Transform};

use super::Wanted;
use crate::error::bail;
use crate::mesh::prune;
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

fn precise(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

fn affine(m: ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

fn surface_of(node: &ufbx::Node) -> Option<&ufbx::NurbsSurface> {
    ufbx::as_nurbs_surface(node.attrib.as_ref()?)
}

/// The material in each of a node's slots.
fn materials_of(node: &ufbx::Node) -> Vec<u32> {
    let of_surface = surface_of(node).and_then(|surface| surface.material.as_ref());
    node.materials
        .iter()
        .map(|material| &**material)
        .chain(of_surface.map(|material| &**material))
        .map(|material| material.element.typed_id)
        .collect()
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
        target_camera_axes: ufbx::axes_right_handed_y_up(),
        target_light_axes: ufbx::axes_right_handed_y_up(),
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
        prune::empty_materials(&mut scene, &visibility::reached_materials(&file));
        return Ok(scene);
    }

    let origins = read_nodes(&file, bytes.len(), &mut scene)?;
    cameras::read(&file, &mut scene);
    animation::read(&file, bytes.len(), &mut scene)?;
    restore_origins(&mut scene, &origins);

    let others = [
        ("curves", file.line_curves.len() + file.nurbs_curves.len()),
        ("trimmed NURBS surfaces", file.nurbs_trim_surfaces.len()),
        ("vertex caches", file.cache_deformers.len()),
        ("constraints", file.constraints.len()),
    ];
    let others: Vec<_> = others.into_iter().filter(|(_, count)| *count > 0).map(|(kind, _)| kind).collect();
    if !others.is_empty() {
        scene.warn(format!("these are left out of an FBX file: {}", others.join(", ")));
    }
    Ok(scene)
}

/// Adds the nodes and their meshes, and returns what was taken off the positions of each one's mesh.
fn read_nodes(file: &ufbx::Scene, file_size: usize, scene: &mut Scene) -> Result<Vec<DVec3>> {
    // `ufbx` lists parents first. A mesh is read once for each set of materials that it is placed with.
    let (mut placed, mut origins) = (BTreeMap::new(), Vec::new());
    for (node, visibility) in file.nodes.iter().zip(visibility::read(file)) {
        let mut added = meshes::Added { mesh: NONE, skin: NONE, origin: DVec3::ZERO };
        let shape =
            node.mesh.as_ref().map(|mesh| &mesh.element).or(surface_of(node).map(|surface| &surface.element));
        if let Some(shape) = shape {
            let key = (shape.element_id, materials_of(node));
            if !placed.contains_key(&key) {
                placed.insert(key.clone(), read_shape(node, &key.1, file_size, scene)?);
            }
            added = placed[&key].unwrap_or(added);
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
        let meshes::Added { mesh, skin, origin } = added;
        let mut new = Node {
            name: node.element.name.to_string(),
            parent,
            mesh,
            skin,
            local,
            visibility,
            ..Node::default()
        };
        new.set_translation(precise(translation));
        scene.nodes.push(new);
        origins.push(origin);
    }
    Ok(origins)
}

/// Adds a node's mesh, or the triangles of its NURBS surface.
fn read_shape(
    node: &ufbx::Node,
    materials: &[u32],
    file_size: usize,
    scene: &mut Scene,
) -> Result<Option<meshes::Added>> {
    let Some(surface) = surface_of(node).filter(|_| node.mesh.is_none()) else {
        return node.mesh.as_ref().map(|mesh| meshes::read(mesh, node, materials, scene)).transpose();
    };
    let options = ufbx::TessellateSurfaceOpts {
        temp_allocator: allocator(file_size),
        result_allocator: allocator(file_size),
        skip_mesh_parts: true,
        ..Default::default()
    };
    match ufbx::tessellate_nurbs_surface(surface, options) {
        Ok(mesh) => meshes::read(&mesh, node, materials, scene).map(Some),
        Err(_) => {
            scene.warn(format!(
                "the NURBS surface `{}` is damaged or too large, and is left out",
                node.element.name
            ));
            Ok(None)
        }
    }
}

/// Puts far-off meshes back in their places: by their own nodes, unless more than the mesh would move.
fn restore_origins(scene: &mut Scene, origins: &[DVec3]) {
    let (is_parent, moves) = (scene.parent_nodes(), scene.moving_nodes());
    for (index, &origin) in origins.iter().enumerate().filter(|(_, origin)| **origin != DVec3::ZERO) {
        let holder = if is_parent[index] || moves[index] { scene.move_mesh_to_child(index) } else { index };
        scene.nodes[holder].visibility.is_disabled = scene.nodes[index].visibility.is_disabled;
        let node = &mut scene.nodes[holder];
        node.set_translation(node.affine().transform_point3(origin));
    }
    scene.share_weight_channels(origins.len());
}

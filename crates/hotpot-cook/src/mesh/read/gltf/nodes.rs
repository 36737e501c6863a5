//! Nodes, scenes, instances and skins.

use glam::{Mat4, Quat, Vec3, Vec4};
use hotpot_runtime::mesh::{Matrix, NONE, Semantic, Transform};

use super::data::Data;
use super::json::Json;
use super::{LIGHTS, passthrough};
use crate::Result;
use crate::error::bail;
use crate::mesh::geometry::unit_or;
use crate::mesh::scene::{Key, Node, Scene, Skin};

/// A quaternion at length 1.
pub fn unit_rotation(rotation: [f32; 4]) -> [f32; 4] {
    let rotation = Vec4::from(rotation);
    if (rotation.length_squared() - 1.0).abs() < 1e-6 { rotation } else { rotation.normalize_or(Vec4::W) }
        .into()
}

/// Reads the nodes in the file's order, and the skins.
pub fn read(data: &Data, scene: &mut Scene) -> Result<()> {
    let (root, list) = (data.root, data.root.get("nodes"));
    for object in list.items() {
        let local = if object.get("matrix").exists() {
            decompose(
                Mat4::from_cols_array(&object.get("matrix").numbers_or([0.0; 16])?),
                &mut scene.warnings,
            )
        } else {
            Transform {
                translation: object.get("translation").numbers_or([0.0; 3])?,
                rotation: unit_rotation(object.get("rotation").numbers_or(Vec4::W.into())?),
                scale: object.get("scale").numbers_or([1.0; 3])?,
            }
        };
        scene.nodes.push(Node {
            name: object.get("name").text().to_owned(),
            parent: NONE,
            mesh: object.get("mesh").optional_index_in(root.get("meshes"))?,
            skin: object.get("skin").optional_index_in(root.get("skins"))?,
            local,
            weights: object.get("weights").exists().then(|| object.get("weights").numbers()).transpose()?,
            passthrough: passthrough(object, &["extras", "camera"], &[LIGHTS]),
        });
    }
    for (parent, object) in list.items().enumerate() {
        for child in object.get("children").items() {
            let child = child.index_in(list)?;
            if std::mem::replace(&mut scene.nodes[child].parent, parent as u32) != NONE {
                bail!("node {child} has two parents");
            }
        }
    }
    for object in root.get("skins").items() {
        scene.skins.push(skin(data, object)?);
    }
    check_joints(scene)
}

fn decompose(matrix: Mat4, warnings: &mut Vec<String>) -> Transform {
    let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec4::truncate);
    let mut axes = columns.map(|column| unit_or(column, Vec3::ZERO));
    // An axis that is scaled to nothing may point anywhere that suits the others.
    for axis in 0..3 {
        if axes[axis] == Vec3::ZERO {
            let (next, last) = (axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
            axes[axis] = unit_or(next.cross(last), unit_or(next + last, Vec3::Z).any_orthonormal_vector());
        }
    }
    if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
        axes[0] = -axes[0];
    }
    if (0..3).any(|axis| axes[axis].dot(axes[(axis + 1) % 3]).abs() > 1e-3) {
        warnings.push("a node's matrix has a shear, which glTF forbids and which is left out".into());
    }
    Transform {
        translation: matrix.w_axis.truncate().into(),
        rotation: unit_rotation(Quat::from_mat3(&glam::Mat3::from_cols(axes[0], axes[1], axes[2])).into()),
        scale: std::array::from_fn(|axis| columns[axis].dot(axes[axis])),
    }
}

fn skin(data: &Data, object: Json) -> Result<Skin> {
    let joints = object.get("joints").items().map(|joint| Ok(joint.index_in(data.root.get("nodes"))? as u32));
    let joints = joints.collect::<Result<Vec<_>>>()?;
    let mut inverse_binds = vec![Matrix::IDENTITY; joints.len()];
    if object.get("inverseBindMatrices").exists() {
        let values: Vec<f32> = data.accessor(object.get("inverseBindMatrices"), &[16])?.values;
        if values.len() < 16 * joints.len() || !values.iter().all(|value| value.is_finite()) {
            bail!("a skin lacks a finite inverse bind matrix for each joint");
        }
        for (matrix, columns) in inverse_binds.iter_mut().zip(values.as_chunks::<4>().0.as_chunks().0) {
            *matrix = Matrix(*columns);
        }
    }
    if !(1..=1 << 16).contains(&joints.len()) {
        bail!("a skin must have from 1 to 65536 joints");
    }
    Ok(Skin { name: object.get("name").text().to_owned(), joints, inverse_binds })
}

/// Checks that skinned vertices name joints that their skins have. A skin on a mesh with none is dropped.
fn check_joints(scene: &mut Scene) -> Result<()> {
    // For each mesh, the last joint that it names and whether any of it names none.
    let mut meshes = vec![(None, false); scene.meshes.len()];
    for geometry in &scene.geometries {
        let joints = geometry.vertices.stream(Key::Plain(Semantic::Joints));
        let last = joints.map(|joints| joints.values.iter().fold(0, |last, &joint| last.max(joint as usize)));
        for group in &geometry.groups {
            let (most, is_rigid) = &mut meshes[group.mesh as usize];
            (*most, *is_rigid) = (last.max(*most), *is_rigid || last.is_none());
        }
    }
    for (index, node) in scene.nodes.iter_mut().enumerate() {
        let Some(skin) = scene.skins.get(node.skin as usize) else { continue };
        match meshes.get(node.mesh as usize) {
            Some((Some(_), true)) => bail!("node {index} has a skin, but part of its mesh has no joints"),
            Some((Some(last), _)) if *last >= skin.joints.len() => {
                bail!(
                    "joint {last} is out of range: the skin of node {index} has {} joints",
                    skin.joints.len()
                )
            }
            Some((Some(_), _)) => {}
            _ => node.skin = NONE,
        }
    }
    Ok(())
}

/// Keeps the meshes of the default scene, gives each instance a node, and puts parents first.
pub fn arrange(data: &Data, scene: &mut Scene) -> Result<()> {
    let (root, list) = (data.root, data.root.get("nodes"));
    for (index, object) in list.items().enumerate() {
        instances(data, object.extension("EXT_mesh_gpu_instancing").get("attributes"), index, scene)?;
    }
    if scene.nodes.is_empty() {
        let meshes = scene.meshes.iter().zip(0..);
        scene.nodes = meshes
            .map(|(mesh, index)| Node { name: mesh.name.clone(), mesh: index, ..Node::default() })
            .collect();
    }
    // Each node has its own copy of its mesh's weights.
    data.spend(
        scene
            .nodes
            .iter()
            .filter_map(|node| scene.meshes.get(node.mesh as usize))
            .map(|mesh| mesh.morphs.len())
            .sum(),
    )?;

    let shown =
        root.value["scenes"].get(root.get("scene").count_or(0)?).map(|value| Json { value, name: "scene" });
    let shown = shown.map(|shown| shown.get("nodes")).filter(|nodes| nodes.items().len() > 0);
    let mut is_shown = vec![shown.is_none(); scene.nodes.len()];
    for node in shown.into_iter().flat_map(Json::items) {
        is_shown[node.index_in(list)?] = true;
    }
    let (mut children, mut waiting) = (vec![Vec::new(); scene.nodes.len()], Vec::new());
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        children.get_mut(node.parent as usize).unwrap_or(&mut waiting).push(index as u32);
    }
    let mut order = Vec::new();
    while let Some(index) = waiting.pop() {
        order.push(index);
        waiting.append(&mut children[index as usize]);
        let node = &mut scene.nodes[index as usize];
        is_shown[index as usize] |= is_shown.get(node.parent as usize) == Some(&true);
        if !is_shown[index as usize] && std::mem::replace(&mut node.mesh, NONE) != NONE {
            scene
                .warnings
                .push("only the default scene is cooked: meshes outside it are kept, but not placed".into());
        }
    }
    if order.len() < scene.nodes.len() {
        bail!("a node is its own ancestor");
    }
    scene.reorder_nodes(&order);
    Ok(())
}

/// Moves the mesh of a node to one new child for each of its instances.
fn instances(data: &Data, attributes: Json, parent: usize, scene: &mut Scene) -> Result<()> {
    let read = |name, width| {
        let values = attributes
            .get(name)
            .exists()
            .then(|| data.accessor::<f32>(attributes.get(name), &[width]))
            .transpose()?;
        match values.map(|numbers| numbers.values).unwrap_or_default() {
            values if values.iter().all(|value| value.is_finite()) => Ok(values),
            _ => bail!("the {name} of an instance is not finite"),
        }
    };
    let (translations, rotations, scales) =
        (read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?);
    let count = (translations.len() / 3).max(rotations.len() / 4).max(scales.len() / 3);
    if count == 0 || scene.nodes[parent].mesh == NONE {
        return Ok(());
    }
    data.spend(count.saturating_mul(64))?;
    let (mesh, skin) = (std::mem::replace(&mut scene.nodes[parent].mesh, NONE), scene.nodes[parent].skin);
    scene.nodes.extend((0..count).map(|instance| {
        let local = Transform {
            translation: translations.as_chunks().0.get(instance).copied().unwrap_or([0.0; 3]),
            rotation: unit_rotation(rotations.as_chunks().0.get(instance).copied().unwrap_or_default()),
            scale: scales.as_chunks().0.get(instance).copied().unwrap_or([1.0; 3]),
        };
        Node { parent: parent as u32, mesh, skin, local, ..Node::default() }
    }));
    Ok(())
}

//! Nodes and skins.

use glam::{DVec3, Mat4, Vec3, Vec4};
use hotpot_runtime::mesh::{Matrix, NONE, Semantic, Transform};

use super::data::Data;
use super::json::Json;
use super::{LIGHTS, VISIBILITY, passthrough};
use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{Key, Node, Scene, Skin, Visibility, decompose, unit_rotation};

/// Reads the nodes in the file's order, and the skins.
pub fn read(data: &Data, scene: &mut Scene) -> Result<()> {
    let (root, list) = (data.root, data.root.get("nodes"));
    let mut sheared = Vec::new();
    for (index, object) in list.items().enumerate() {
        object.get("camera").optional_index_in(root.get("cameras"))?;
        object.extension(LIGHTS).get("light").optional_index_in(root.extension(LIGHTS).get("lights"))?;
        let local = if object.get("matrix").exists() {
            let (local, above) =
                decompose(Mat4::from_cols_array(&object.get("matrix").numbers_or([0.0; 16])?));
            if !Vec3::from(above.unwrap_or(local).scale).is_finite() {
                bail!("the matrix of node {index} is too large");
            }
            sheared.extend(above.map(|above| (index, above)));
            local
        } else {
            Transform {
                translation: object.get("translation").numbers_or([0.0; 3])?,
                rotation: unit_rotation(object.get("rotation").numbers_or(Vec4::W.into())?),
                scale: object.get("scale").numbers_or([1.0; 3])?,
            }
        };
        let mut node = Node {
            name: object.get("name").text().to_owned(),
            parent: NONE,
            mesh: object.get("mesh").optional_index_in(root.get("meshes"))?,
            skin: object.get("skin").optional_index_in(root.get("skins"))?,
            local,
            weights: object.get("weights").exists().then(|| object.get("weights").numbers()).transpose()?,
            passthrough: passthrough(object, &["extras", "camera"], &[LIGHTS]),
            visibility: Visibility {
                at_rest: object.extension(VISIBILITY).get("visible").value != false,
                ..Visibility::default()
            },
            ..Node::default()
        };
        if sheared.last().is_none_or(|(last, _)| *last != index) {
            node.set_translation(precise_translation(object));
        }
        scene.nodes.push(node);
    }
    for (parent, object) in list.items().enumerate() {
        for child in object.get("children").items() {
            let child = child.index_in(list)?;
            if std::mem::replace(&mut scene.nodes[child].parent, parent as u32) != NONE {
                bail!("node {child} has two parents");
            }
        }
    }
    for (index, local) in sheared {
        let added = scene.nodes.len() as u32;
        let parent = std::mem::replace(&mut scene.nodes[index].parent, added);
        scene.nodes.push(Node { parent, local, ..Node::default() });
    }
    for object in root.get("skins").items() {
        scene.skins.push(skin(data, object)?);
    }
    check_joints(scene)
}

/// JSON has more digits than a float, which a place on a map needs.
fn precise_translation(node: Json) -> DVec3 {
    let (list, first) = if node.get("matrix").exists() { ("matrix", 12) } else { ("translation", 0) };
    [0, 1, 2].map(|axis| node.value[list][first + axis].as_f64().unwrap_or(0.0)).into()
}

fn skin(data: &Data, object: Json) -> Result<Skin> {
    let joints = object.get("joints").items().map(|joint| Ok(joint.index_in(data.root.get("nodes"))? as u32));
    let joints = joints.collect::<Result<Vec<_>>>()?;
    let mut inverse_binds = vec![Matrix::IDENTITY; joints.len()];
    if object.get("inverseBindMatrices").exists() {
        let values: Vec<f32> = data.accessor(object.get("inverseBindMatrices"), &[16])?.values;
        if !values.get(..16 * joints.len()).is_some_and(|used| used.iter().all(|value| value.is_finite())) {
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
    // For each mesh, the last joint that it names.
    let mut meshes = vec![None; scene.meshes.len()];
    for geometry in &scene.geometries {
        let joints = geometry.vertices.stream(Key::Plain(Semantic::Joints));
        let last = joints.map(|joints| joints.values.iter().fold(0, |last, &joint| last.max(joint as usize)));
        for group in &geometry.groups {
            meshes[group.mesh as usize] = last.max(meshes[group.mesh as usize]);
        }
    }
    for (index, node) in scene.nodes.iter_mut().enumerate() {
        let Some(skin) = scene.skins.get(node.skin as usize) else { continue };
        match meshes.get(node.mesh as usize) {
            Some(Some(last)) if *last >= skin.joints.len() => {
                bail!(
                    "joint {last} is out of range: the skin of node {index} has {} joints",
                    skin.joints.len()
                )
            }
            Some(Some(_)) => {}
            _ => node.skin = NONE,
        }
    }
    Ok(())
}

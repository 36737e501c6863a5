//! Leaving out what nothing draws.

use hotpot_runtime::mesh::NONE;

use super::scene::{Material, Scene};

/// The extension that names a file's material variants.
pub const VARIANTS: &str = "KHR_materials_variants";

/// Keeps the nodes under the roots that `is_listed` by their scenes. Of the others, only the joints that
/// those need stay. Returns whether a mesh, camera or light was among those that went.
pub fn keep_scenes(scene: &mut Scene, is_listed: impl Fn(&[u32]) -> bool) -> bool {
    let roots = scene.roots();
    let is_reached = Vec::from_iter(roots.iter().map(|&root| is_listed(&scene.nodes[root].scenes)));
    if !is_reached.contains(&false) {
        return false;
    }
    // A skin with no mesh still marks its joints as bones, as in a file of only animations.
    let has_its_joints = |joints: &[u32]| joints.iter().all(|&joint| is_reached[joint as usize]);
    let mut keeps_skin = Vec::from_iter(scene.skins.iter().map(|skin| has_its_joints(&skin.joints)));
    let mut lost_something = false;
    for (node, &is_reached) in scene.nodes.iter_mut().zip(&is_reached) {
        if !is_reached {
            lost_something |= (node.mesh != NONE) | !node.take_camera_and_light().is_empty();
            node.remove_mesh();
            node.scenes.clear();
        } else if node.skin != NONE {
            keeps_skin[node.skin as usize] = true;
        }
    }
    let new_indices = retain(&mut scene.skins, &keeps_skin);
    for node in scene.nodes.iter_mut().filter(|node| node.skin != NONE) {
        node.skin = new_indices[node.skin as usize];
    }
    let mut is_kept = is_reached;
    for &joint in scene.skins.iter().flat_map(|skin| &skin.joints) {
        is_kept[joint as usize] = true;
    }
    scene.retain_nodes(is_kept);
    lost_something
}

/// For outputs that hold one scene.
pub fn other_scenes(scene: &mut Scene) {
    if scene.scenes.len() < 2 {
        return;
    }
    let default = std::mem::take(&mut scene.default_scene);
    if keep_scenes(scene, |scenes| scenes.is_empty() || scenes.contains(&default)) {
        scene.warn("only the default scene is cooked, as this output holds no others");
    }
    scene.scenes = vec![scene.scenes.swap_remove(default as usize)];
    scene.nodes.iter_mut().for_each(|node| node.scenes.clear());
}

/// For outputs that have no material variants.
pub fn variants(scene: &mut Scene) {
    scene.geometries.iter_mut().for_each(|geometry| geometry.variants.clear());
    let Some(extensions) = scene.passthrough.get_mut("extensions").and_then(|list| list.as_object_mut())
    else {
        return;
    };
    let had_variants = extensions.remove(VARIANTS).is_some();
    if extensions.is_empty() {
        scene.passthrough.remove("extensions");
    }
    if had_variants {
        scene.warn(format!("this output has no place for {VARIANTS}, so the default materials are used"));
    }
}

/// Drops the geometry of the meshes that no node draws, and empties the materials that are then unused,
/// so that their images are not cooked.
pub fn unplaced_meshes(scene: &mut Scene) {
    let mut is_placed = vec![false; scene.meshes.len()];
    for node in scene.nodes.iter().filter(|node| node.mesh != NONE) {
        is_placed[node.mesh as usize] = true;
    }
    for group in scene.geometries.iter_mut().flat_map(|geometry| &mut geometry.groups) {
        if is_placed.get(group.mesh as usize) != Some(&true) {
            (group.mesh, group.material) = (NONE, NONE);
        }
    }
    scene.geometries.retain(|geometry| geometry.groups.iter().any(|group| group.mesh != NONE));
    empty_materials(scene, &used_materials(scene));
}

/// Empties the materials that are not used, and keeps every index.
pub fn empty_materials(scene: &mut Scene, is_used: &[bool]) {
    for (material, _) in scene.materials.iter_mut().zip(is_used).filter(|(_, is_used)| !**is_used) {
        *material = Material::default();
    }
}

pub fn unused_materials(scene: &mut Scene) {
    let is_used = used_materials(scene);
    let new_indices = retain(&mut scene.materials, &is_used);
    scene.renumber_materials(&new_indices);
}

fn used_materials(scene: &Scene) -> Vec<bool> {
    let mut is_used = vec![false; scene.materials.len()];
    for material in scene.geometries.iter().flat_map(|geometry| geometry.materials()) {
        is_used[material as usize] = true;
    }
    is_used
}

/// Keeps the marked items, and returns the new index of each old one.
fn retain<T>(items: &mut Vec<T>, is_kept: &[bool]) -> Vec<u32> {
    let (mut new_indices, mut count) = (Vec::with_capacity(items.len()), 0);
    items.retain(|_| {
        let is_kept = is_kept[new_indices.len()];
        new_indices.push(if is_kept { count } else { NONE });
        count += u32::from(is_kept);
        is_kept
    });
    new_indices
}

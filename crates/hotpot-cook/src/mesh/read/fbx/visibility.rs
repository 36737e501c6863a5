//! Which nodes the artist's program shows.

use ufbx::{Exporter, LodDisplay};

use crate::mesh::scene::Visibility;

/// The property that shows a node, and that takes may animate.
pub const PROPERTY: &str = "Visibility";

/// The visibility of each node at rest.
pub fn read(file: &ufbx::Scene) -> Vec<Visibility> {
    // In Blender, hiding an armature or an empty leaves its children in view, whatever the file says.
    let is_blender = matches!(file.metadata.exporter, Exporter::BlenderBinary | Exporter::BlenderAscii);
    let mut all: Vec<Visibility> = Vec::new();
    for node in &file.nodes {
        let is_on =
            |name: &str| node.element.props.find_prop(name).is_none_or(|prop| prop.value_vec4.x > 0.0);
        let is_helper = node.is_geometry_transform_helper || node.is_scale_helper;
        let parent = node.parent.as_ref().and_then(|parent| all.get(parent.element.typed_id as usize));
        all.push(Visibility {
            at_rest: is_on(PROPERTY),
            inherits: is_helper || !is_blender && is_on("Visibility Inheritance"),
            is_disabled: !is_on("Show") || is_helper && parent.is_some_and(|parent| parent.is_disabled),
            clips: Vec::new(),
        });
    }
    // These hide a node and all under it, whatever a take does.
    let mut is_off = vec![false; all.len()];
    for node in file.display_layers.iter().filter(|layer| !layer.visible).flat_map(|layer| &layer.nodes) {
        is_off[node.element.typed_id as usize] = true;
    }
    for group in &file.lod_groups {
        for node in &group.element.instances {
            let children = node
                .children
                .iter()
                .filter(|child| !child.is_geometry_transform_helper && !child.is_scale_helper);
            for (level, child) in children.enumerate() {
                let display = group.lod_levels.get(level).map_or(LodDisplay::UseLod, |level| level.display);
                is_off[child.element.typed_id as usize] |=
                    display == LodDisplay::Hide || display == LodDisplay::UseLod && level > 0;
            }
        }
    }
    for (index, node) in file.nodes.iter().enumerate() {
        is_off[index] |= node.parent.as_ref().is_some_and(|parent| is_off[parent.element.typed_id as usize]);
        all[index].is_disabled |= is_off[index];
    }
    all
}

/// For each material, whether a node that may be drawn has it. This needs neither geometry nor keys.
pub fn reached_materials(file: &ufbx::Scene) -> Vec<bool> {
    let (mut may_show, mut is_reached) = (Vec::new(), vec![false; file.materials.len()]);
    for (node, own) in file.nodes.iter().zip(read(file)) {
        let is_animated =
            node.element.connections_dst.iter().any(|connection| connection.dst_prop == PROPERTY);
        let parent = node.parent.as_ref().and_then(|parent| may_show.get(parent.element.typed_id as usize));
        let shows = (own.at_rest || is_animated) && !(own.inherits && parent == Some(&false));
        may_show.push(shows);
        for material in super::materials_of(node).into_iter().filter(|_| shows && !own.is_disabled) {
            is_reached[material as usize] = true;
        }
    }
    is_reached
}

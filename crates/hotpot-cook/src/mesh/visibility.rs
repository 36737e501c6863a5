//! Hidden nodes.
//!
//! Few loaders know `KHR_node_visibility`, and an `.hmesh` has no such flag. So a node that is never shown
//! loses its mesh, and one that clips switch is scaled to nothing while it is hidden.

use std::collections::BTreeMap;

use hotpot_runtime::mesh::{Interpolation, NONE, Property};

use super::scene::{Channel, MAX_ELEMENTS, Scene, Switches};
use crate::Result;
use crate::error::bail;

/// When a node is drawn, with its ancestors taken into account.
#[derive(Clone)]
struct Timeline {
    at_rest: bool,
    clips: BTreeMap<usize, Switches>,
}

impl Timeline {
    fn constant(at_rest: bool) -> Self {
        Self { at_rest, clips: BTreeMap::new() }
    }

    fn at(&self, clip: usize, time: f32) -> bool {
        self.clips.get(&clip).map_or(self.at_rest, |switches| {
            switches[switches.partition_point(|switch| switch.0 <= time).saturating_sub(1)].1
        })
    }

    /// Shown while both are. Clips that never depart from the rest state are left out.
    fn and(&self, other: &Self) -> Self {
        let mut both = Self::constant(self.at_rest && other.at_rest);
        for &clip in self.clips.keys().chain(other.clips.keys()) {
            let switches = [self, other].into_iter().filter_map(|timeline| timeline.clips.get(&clip));
            let times = switches.flatten().map(|switch| switch.0).chain([0.0]);
            let mut switches =
                Vec::from_iter(times.map(|time| (time, self.at(clip, time) && other.at(clip, time))));
            switches.sort_by(|a, b| a.0.total_cmp(&b.0));
            let last = switches[switches.len() - 1];
            switches.dedup_by_key(|switch| switch.1);
            if switches.iter().any(|switch| switch.1 != both.at_rest) {
                // The last key may be what gives the clip its length.
                switches.extend(Some(last).filter(|last| last.0 > switches[switches.len() - 1].0));
                both.clips.insert(clip, switches);
            }
        }
        both
    }
}

/// Makes the scene look as its nodes' visibility says, to a loader that knows nothing of visibility.
pub fn apply(scene: &mut Scene) -> Result<()> {
    if scene
        .nodes
        .iter()
        .map(|node| &node.visibility)
        .all(|own| own.at_rest && !own.is_disabled && own.clips.is_empty())
    {
        return Ok(());
    }
    let timelines = timelines(scene)?;
    let mut keeps_scale = scene.parent_nodes();
    let channels = scene.clips.iter().flat_map(|clip| &clip.channels);
    let scaled = channels.filter(|channel| channel.property == Property::Scale).map(|channel| &channel.node);
    for &node in scaled.chain(scene.skins.iter().flat_map(|skin| &skin.joints)) {
        keeps_scale[node as usize] = true;
    }

    let (first_added, mut hidden) = (scene.nodes.len(), Vec::new());
    for (index, mut timeline) in timelines.into_iter().enumerate() {
        let node = &mut scene.nodes[index];
        if node.visibility.is_disabled {
            timeline = Timeline::constant(false);
        }
        if !timeline.at_rest {
            // The light. A hidden camera still sees.
            node.passthrough.remove("extensions");
        }
        if node.mesh == NONE || timeline.at_rest && timeline.clips.is_empty() {
            continue;
        } else if timeline.clips.is_empty() {
            node.remove_mesh();
            hidden.push(if node.name.is_empty() {
                "one with no name".into()
            } else {
                format!("`{}`", node.name)
            });
        } else if node.skin != NONE {
            let message = format!("`{}` is always drawn, as a clip cannot hide a skinned mesh", node.name);
            scene.warn(message);
        } else {
            let needs_child = keeps_scale[index] || node.passthrough.keys().any(|key| key != "extras");
            let holder = if needs_child { scene.move_mesh_to_child(index) } else { index };
            switch_by_scale(scene, holder, &timeline);
        }
    }
    scene.share_weight_channels(first_added);
    if !hidden.is_empty() {
        const NAMED: usize = 3;
        let more =
            if hidden.len() > NAMED { format!(" and {} more", hidden.len() - NAMED) } else { String::new() };
        hidden.truncate(NAMED);
        scene.warn(format!("hidden nodes are kept without their meshes: {}{more}", hidden.join(", ")));
    }
    Ok(())
}

fn timelines(scene: &Scene) -> Result<Vec<Timeline>> {
    let (always, mut keys) = (Timeline::constant(true), 0);
    let timelines = scene.inherit(|index, above: Option<&Timeline>| {
        if keys > MAX_ELEMENTS / 16 {
            return always.clone();
        }
        let own = &scene.nodes[index].visibility;
        let clips = own.clips.iter().filter(|(_, switches)| !switches.is_empty()).cloned().collect();
        let timeline =
            Timeline { at_rest: own.at_rest, clips }.and(above.filter(|_| own.inherits).unwrap_or(&always));
        keys += timeline.clips.values().map(|switches| switches.len() + 8).sum::<usize>();
        timeline
    });
    if keys > MAX_ELEMENTS / 16 {
        bail!("its nodes are shown and hidden more than {} times", MAX_ELEMENTS / 16);
    }
    Ok(timelines)
}

fn switch_by_scale(scene: &mut Scene, node: usize, timeline: &Timeline) {
    let full = scene.nodes[node].local.scale;
    let scale = |is_shown: bool| if is_shown { full } else { [0.0; 3] };
    scene.nodes[node].local.scale = scale(timeline.at_rest);
    for (&clip, switches) in &timeline.clips {
        scene.clips[clip].channels.push(Channel {
            node: node as u32,
            property: Property::Scale,
            interpolation: Interpolation::Step,
            times: switches.iter().map(|switch| switch.0).collect(),
            values: switches.iter().flat_map(|switch| scale(switch.1)).collect(),
        });
    }
}

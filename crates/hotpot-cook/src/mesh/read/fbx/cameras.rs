//! Cameras and lights, as glTF has them.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DQuat, DVec3};
use serde_json::{Value, json};

use crate::mesh::scene::Scene;

const LIGHTS: &str = "KHR_lights_punctual";

/// Takes a file whose cameras and lights point along -Z, and a scene that has its nodes.
pub fn read(file: &ufbx::Scene, scene: &mut Scene) {
    let (mut cameras, mut lights) = (Vec::new(), Vec::new());
    for (source, node) in file.nodes.iter().zip(&mut scene.nodes) {
        let name = |element: &ufbx::Element| {
            if element.name.is_empty() { node.name.clone() } else { element.name.to_string() }
        };
        if let Some(own) = &source.camera {
            cameras.push(camera(own, name(&own.element)));
            node.passthrough.insert("camera".into(), (cameras.len() - 1).into());
        } else if let Some(own) = source.light.as_ref().filter(|own| own.cast_light) {
            lights.push(light(own, name(&own.element)));
            node.passthrough.insert("extensions".into(), json!({LIGHTS: {"light": lights.len() - 1}}));
        } else {
            continue;
        }
        if let Some(rotation) = towards_target(source).filter(|_| source.children.is_empty()) {
            node.local.rotation = rotation.as_quat().into();
        }
    }
    if !cameras.is_empty() {
        scene.passthrough.insert("cameras".into(), cameras.into());
    }
    if !lights.is_empty() {
        scene.passthrough.insert("extensions".into(), json!({LIGHTS: {"lights": lights}}));
    }
}

/// `value`, if glTF takes it for a length or an angle.
fn positive_or(value: f64, default: f64) -> f64 {
    if (value as f32).is_normal() && value > 0.0 { value } else { default }
}

fn camera(camera: &ufbx::Camera, name: String) -> Value {
    let znear = positive_or(camera.near_plane, 0.1);
    let zfar = Some(positive_or(camera.far_plane, 0.0)).filter(|&far| far > znear).unwrap_or(1e4 * znear);
    if camera.projection_mode == ufbx::ProjectionMode::Orthographic {
        let [xmag, ymag] =
            [camera.orthographic_size.x, camera.orthographic_size.y].map(|side| positive_or(side / 2.0, 1.0));
        let orthographic = json!({"xmag": xmag, "ymag": ymag, "znear": znear, "zfar": zfar});
        return json!({"name": name, "type": "orthographic", "orthographic": orthographic});
    }
    let yfov = positive_or(camera.field_of_view_deg.y, 40.0).min(179.0).to_radians();
    let aspect = positive_or(camera.projection_plane.x / camera.projection_plane.y, 1.5);
    let perspective = json!({"yfov": yfov, "aspectRatio": aspect, "znear": znear, "zfar": zfar});
    json!({"name": name, "type": "perspective", "perspective": perspective})
}

/// glTF has no area or volume lights, so those become points.
fn light(light: &ufbx::Light, name: String) -> Value {
    let color = [light.color.x, light.color.y, light.color.z].map(|channel| positive_or(channel, 0.0));
    let brightest = color.into_iter().fold(1.0, f64::max);
    let intensity = positive_or(light.intensity * brightest, 0.0);
    let mut object = json!({"name": name, "type": "point", "color": color.map(|channel| channel / brightest), "intensity": intensity});
    if light.type_ == ufbx::LightType::Directional {
        object["type"] = "directional".into();
    } else if light.type_ == ufbx::LightType::Spot {
        // FBX measures across the cone, and glTF from its axis.
        let [inner, outer] =
            [light.inner_angle, light.outer_angle].map(|angle| positive_or(angle, 0.0).to_radians() / 2.0);
        let (inner, outer) =
            (inner.min(outer), positive_or(inner.max(outer), FRAC_PI_2 / 2.0).min(FRAC_PI_2));
        object["type"] = "spot".into();
        object["spot"] = json!({"innerConeAngle": inner.min(0.999 * outer), "outerConeAngle": outer});
    }
    object
}

/// The local rotation that aims a node, upright, at the node that it is told to look at.
fn towards_target(node: &ufbx::Node) -> Option<DQuat> {
    let connection =
        node.element.connections_dst.iter().find(|connection| connection.dst_prop == "LookAtProperty")?;
    let place = |node: &ufbx::Node| super::affine(node.node_to_world).translation;
    let back = (place(node) - place(ufbx::as_node(&connection.src)?)).try_normalize()?;
    let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
    let above = super::affine(node.parent.as_ref()?.node_to_world).matrix3.inverse();
    let [x, y, z] = [right, back.cross(right), back].map(|axis| (above * axis).normalize_or_zero());
    Some(DQuat::from_mat3(&DMat3::from_cols(x, y, z)).normalize()).filter(|rotation| rotation.is_finite())
}

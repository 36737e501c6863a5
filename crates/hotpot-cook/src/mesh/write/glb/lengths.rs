//! The lengths within what is carried over from a glTF source.

use serde_json::Value;

/// Multiplies the numbers that `object` has at `pointers`.
fn multiply(object: &mut Value, pointers: &[&str], factor: f32) {
    for pointer in pointers.iter().filter(|_| factor != 1.0) {
        if let Some(value) = object.pointer_mut(pointer)
            && let Some(length) = value.as_f64()
        {
            *value = (length * f64::from(factor)).into();
        }
    }
}

/// Scales the reach of cameras and lights, which take no scale from their nodes.
pub fn scale_root(root: &mut Value, scale: f32) {
    let camera = [
        "/perspective/znear",
        "/perspective/zfar",
        "/orthographic/znear",
        "/orthographic/zfar",
        "/orthographic/xmag",
        "/orthographic/ymag",
    ];
    for (list, lengths) in
        [("/cameras", &camera[..]), ("/extensions/KHR_lights_punctual/lights", &["/range"])]
    {
        for object in root.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            multiply(object, lengths, scale);
        }
    }
}

/// Scales a material's volume. Its thickness is in the units of the positions, of which one is `unit` long.
pub fn scale_material(material: &mut Value, scale: f32, unit: f32) {
    multiply(material, &["/extensions/KHR_materials_volume/attenuationDistance"], scale);
    multiply(material, &["/extensions/KHR_materials_volume/thicknessFactor"], scale / unit);
}

//! A cooked model's description.

use hotpot_cook::mesh::{Format, MeshSettings, NoFiles, Normals, Recipe, Source, Target, Vertices, cook};
use hotpot_runtime::mesh::{Material, Model, NONE, Part, Topology};
use serde_json::{Value, json};

/// With only the digits that the float has.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().ok().into()
}

/// The header's facts and the tables.
pub fn mesh(model: Model<'_>) -> Value {
    let (header, parts) = (*model.header(), model.parts());
    let count = |parts: &[Part], topology: Topology| -> u64 {
        let matching = parts.iter().filter(|part| part.topology == topology);
        matching.map(|part| u64::from(part.index_count) / topology.corners() as u64).sum()
    };
    let triangles: Vec<u64> =
        model.meshes().iter().map(|mesh| count(model.mesh_parts(mesh), Topology::Triangles)).collect();
    let placed =
        || model.nodes().iter().map(|node| node.mesh as usize).filter(|&mesh| mesh < triangles.len());
    let either = |flag: bool, set: &'static str, clear: &'static str| if flag { set } else { clear };
    json!({
        "kind": "mesh",
        "container": "hmesh",
        "handedness": either(header.conventions.left_handed, "left", "right"),
        "winding": either(header.conventions.clockwise, "cw", "ccw"),
        "uv_origin": either(header.conventions.uv_bottom_left, "bottom-left", "top-left"),
        "up_axis": either(header.conventions.z_up, "z", "y"),
        "vertices": parts.iter().map(|part| u64::from(part.vertex_count)).sum::<u64>(),
        "triangles": count(parts, Topology::Triangles),
        "lines": count(parts, Topology::Lines),
        "points": count(parts, Topology::Points),
        "meshes": model.meshes().len(),
        "nodes": model.nodes().len(),
        "draws": placed().map(|mesh| u64::from(model.meshes()[mesh].part_count)).sum::<u64>(),
        "drawn_triangles": placed().map(|mesh| triangles[mesh]).sum::<u64>(),
        "bounds": {"min": header.bounds.min.map(number), "max": header.bounds.max.map(number)},
        "position_error": number(header.position_error),
        "uv_error": number(header.uv_error),
        "gpu_bytes": model.vertex_data().len() + model.index_data().len(),
        "parts": parts.iter().map(|part| self::part(model, part)).collect::<Value>(),
        "materials": model.materials().iter().map(|material| self::material(model, material)).collect::<Value>(),
        "images": model.images().iter().map(|image| json!({
            "path": model.text(image.path),
            "embedded_bytes": Some(image.data.count).filter(|&size| size > 0),
        })).collect::<Value>(),
        "skins": model.skins().iter().map(|skin| json!({
            "name": model.text(skin.name),
            "joints": model.get(skin.joints).len(),
        })).collect::<Value>(),
        "clips": model.clips().iter().map(|clip| json!({
            "name": model.text(clip.name),
            "duration": number(clip.duration),
            "channels": model.get(clip.channels).len(),
        })).collect::<Value>(),
    })
}

/// What a `.glb` holds. It is read by cooking it, so how its vertices are stored is left out.
pub fn glb(bytes: &[u8]) -> hotpot_cook::Result<Value> {
    let settings =
        MeshSettings { vertices: Some(Vertices::Float), normals: Some(Normals::None), ..Default::default() };
    let source = Source { format: Format::Gltf, input: &bytes, files: &NoFiles };
    let cooked =
        cook(&source, &Recipe { keeps_order: true, ..Recipe::new(&settings, &Target::default())? }, None)?;
    let mut description = mesh(Model::open(&cooked.bytes)?);
    description["container"] = "glb".into();
    if let Value::Object(fields) = &mut description {
        fields.retain(|key, _| {
            !["vertices", "position_error", "uv_error", "gpu_bytes", "parts"].contains(&key.as_str())
        });
    }
    Ok(description)
}

fn part(model: Model<'_>, part: &Part) -> Value {
    let Part { topology, index_format, stride, material, vertex_count, index_count, .. } = *part;
    let if_any = |count: u32| (count > 0).then_some(count);
    let attributes = model.get(part.attributes).iter();
    let lods = model
        .get(part.lods)
        .iter()
        .map(|lod| json!({"triangles": lod.index_count / 3, "error": number(lod.error)}));
    json!({
        "topology": topology.name(),
        "vertices": vertex_count,
        "indices": index_count,
        "index_format": index_format.name(),
        "stride": stride,
        "attributes": Value::from_iter(attributes.map(|attribute| (attribute.semantic.name(), attribute.format.info().name))),
        "material": (material != NONE).then_some(material),
        "lods": if_any(part.lods.count).map(|_| lods.collect::<Value>()),
        "meshlets": if_any(part.meshlets.count),
        "morph_targets": if_any(part.morphs.count),
    })
}

fn material(model: Model<'_>, material: &Material) -> Value {
    let textures = model.get(material.textures).iter();
    let path = |image: u32| model.images().get(image as usize).map(|image| model.text(image.path));
    json!({
        "name": model.text(material.name),
        "base_color": material.factors.base_color.map(number),
        "alpha_mode": material.factors.alpha_mode.name(),
        "textures": (textures.len() > 0).then(|| Value::from_iter(textures.map(|texture| (texture.slot.name(), path(texture.image))))),
    })
}

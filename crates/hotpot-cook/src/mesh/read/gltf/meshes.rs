//! Meshes and their primitives.

use hotpot_runtime::mesh::{Semantic, Topology};

use super::data::{Data, Numbers};
use super::json::Json;
use super::{flat, passthrough};
use crate::error::bail;
use crate::mesh::geometry::Influences;
use crate::mesh::prune::VARIANTS;
use crate::mesh::read::text::{NOT_FINITE, is_finite};
use crate::mesh::scene::{Geometry, Key, MAX_ELEMENTS, Mesh, Scene, Stream, VariantMapping, Vertices};
use crate::{Error, Result};

/// What glTF calls an attribute.
pub fn attribute_name(semantic: Semantic) -> &'static str {
    match semantic {
        Semantic::Position => "POSITION",
        Semantic::Normal => "NORMAL",
        Semantic::Tangent => "TANGENT",
        Semantic::Uv0 => "TEXCOORD_0",
        Semantic::Uv1 => "TEXCOORD_1",
        Semantic::Uv2 => "TEXCOORD_2",
        Semantic::Uv3 => "TEXCOORD_3",
        Semantic::Color0 => "COLOR_0",
        Semantic::Color1 => "COLOR_1",
        Semantic::Joints => "JOINTS_0",
        Semantic::Weights => "WEIGHTS_0",
    }
}

fn semantic_of(name: &str) -> Option<Semantic> {
    Semantic::ALL.iter().copied().find(|&semantic| attribute_name(semantic) == name)
}

pub fn read(data: &Data, scene: &mut Scene) -> Result<()> {
    // Primitives often share their vertices, which are then read once.
    let mut known = std::collections::BTreeMap::new();
    for (index, object) in data.root.get("meshes").items().enumerate() {
        let primitives = object.get("primitives").items();
        let targets =
            primitives.clone().map(|primitive| primitive.get("targets").items().len()).max().unwrap_or(0);
        data.spend(targets.saturating_mul(primitives.len()).saturating_mul(64))?;
        let (weights, names) = (object.get("weights").numbers()?, &object.value["extras"]["targetNames"]);
        let morph = |target: usize| {
            (
                names[target].as_str().unwrap_or_default().to_owned(),
                weights.get(target).copied().unwrap_or(0.0),
            )
        };
        let mut kept = passthrough(object, &["extras"], &[]);
        if let Some(extras) = kept.get_mut("extras").and_then(|extras| extras.as_object_mut())
            && extras.remove("targetNames").is_some()
            && extras.is_empty()
        {
            kept.clear();
        }
        scene.meshes.push(Mesh {
            name: object.get("name").text().to_owned(),
            morphs: (0..targets).map(morph).collect(),
            passthrough: kept,
        });

        for primitive in primitives {
            let mut add = || {
                if !primitive.get("attributes").get("POSITION").exists() {
                    scene.warn("a primitive without positions is left out");
                    return Ok(());
                }
                let mode = primitive.get("mode").count_or(4)?;
                let topology = match mode {
                    0 => Topology::Points,
                    1..=3 => Topology::Lines,
                    4..=6 => Topology::Triangles,
                    _ => bail!("{mode} is not a primitive mode"),
                };
                let (variants, extras) =
                    (variants(data.root, primitive)?, passthrough(primitive, &["extras"], &[]));
                let [attributes, targets] = ["attributes", "targets"].map(|name| &primitive.value[name]);
                let key = (topology, format!("{attributes}{targets}{extras:?}"), variants.clone());
                let place = *known.entry(key).or_insert(scene.geometries.len());
                if place == scene.geometries.len() {
                    let mut geometry =
                        Geometry::new(topology, vertices(data, primitive, &mut scene.warnings)?, Vec::new());
                    // The specification asks for flat normals where there are none.
                    geometry.smoothing.angle = 0.0;
                    scene.geometries.push(Geometry { variants, passthrough: extras, ..geometry });
                }
                let geometry = &mut scene.geometries[place];
                let listed =
                    as_list(indices(data, primitive, geometry.vertices.positions.len())?, mode, topology);
                if geometry.indices.len() + listed.len() > MAX_ELEMENTS {
                    bail!("it has more than {MAX_ELEMENTS} indices");
                } else if geometry.indices.is_empty() {
                    geometry.indices = listed;
                } else {
                    geometry.indices.extend(listed);
                }
                let material = primitive.get("material").optional_index_in(data.root.get("materials"))?;
                geometry.end_group(index as u32, material, geometry.indices.len());
                Ok(())
            };
            add().map_err(|error: Error| Error {
                message: format!("mesh {index}: {}", error.message),
                ..error
            })?;
        }
    }
    scene.geometries.iter_mut().try_for_each(|geometry| flat::add_morphing_normals(data, geometry))
}

fn variants(root: Json, primitive: Json) -> Result<Vec<VariantMapping>> {
    let names = root.extension(VARIANTS).get("variants");
    let mapping = |object: Json| {
        let variants = object.get("variants").items().map(|variant| Ok(variant.index_in(names)? as u32));
        Ok(VariantMapping {
            material: object.get("material").index_in(root.get("materials"))? as u32,
            variants: variants.collect::<Result<_>>()?,
        })
    };
    let mappings = primitive.extension(VARIANTS).get("mappings").items();
    mappings.filter(|object| object.get("variants").items().len() > 0).map(mapping).collect()
}

fn indices(data: &Data, primitive: Json, vertex_count: usize) -> Result<Vec<u32>> {
    if !primitive.get("indices").exists() {
        data.spend(vertex_count)?;
        return Ok((0..vertex_count as u32).collect());
    }
    let indices: Vec<u32> = data.accessor(primitive.get("indices"), &[1])?.values;
    match indices.iter().copied().max() {
        Some(most) if most as usize >= vertex_count => {
            bail!("index {most} is out of range: there are {vertex_count} vertices")
        }
        _ => Ok(indices),
    }
}

/// Loops, strips and fans as plain lists.
fn as_list(mut indices: Vec<u32>, mode: usize, topology: Topology) -> Vec<u32> {
    if mode == 2 && indices.len() > 1 {
        indices.push(indices[0]);
    }
    match mode {
        2 | 3 => indices.windows(2).flatten().copied().collect(),
        5 => indices
            .windows(3)
            .enumerate()
            .flat_map(|(at, three)| [three[0], three[1 + at % 2], three[2 - at % 2]])
            .collect(),
        6 => indices.windows(2).skip(1).flat_map(|edge| [edge[0], edge[1], indices[0]]).collect(),
        _ => {
            indices.truncate(indices.len() - indices.len() % topology.corners());
            indices
        }
    }
}

fn vertices(data: &Data, primitive: Json, warnings: &mut Vec<String>) -> Result<Vertices> {
    let attributes = primitive.get("attributes");
    let positions: Vec<[f32; 3]> = into_rows(data.accessor(attributes.get("POSITION"), &[3])?.values);
    if !positions.iter().fold(true, |all, &position| all & is_finite(position)) {
        bail!("{NOT_FINITE}");
    }
    let count = positions.len();
    let read = |attribute: Json, widths: &[usize]| {
        let numbers: Numbers<f32> = data.accessor(attribute, widths)?;
        if numbers.values.len() != count * numbers.width {
            bail!("`{}` does not have a value for each of the {count} positions", attribute.name);
        }
        Ok(numbers)
    };

    let mut vertices = Vertices { positions, streams: Vec::new() };
    let (mut joints, mut weights) = (Vec::new(), Vec::new());
    for attribute in attributes.properties() {
        match (semantic_of(attribute.name), attribute.name.strip_prefix("JOINTS_")) {
            (_, Some(set)) => {
                joints.push(read(attribute, &[4])?.values);
                weights.push(read(attributes.get(&format!("WEIGHTS_{set}")), &[4])?.values);
            }
            (Some(Semantic::Position), _) => {}
            _ if attribute.name.starts_with("WEIGHTS_") => {}
            (Some(semantic @ (Semantic::Color0 | Semantic::Color1)), _) => {
                let Numbers { values, width } = read(attribute, &[3, 4])?;
                let colors = values
                    .chunks_exact(width)
                    .flat_map(|color| [color[0], color[1], color[2], *color.get(3).unwrap_or(&1.0)]);
                vertices.add(semantic, colors.collect());
            }
            (Some(semantic), _) => vertices.add(semantic, read(attribute, &[semantic.components()])?.values),
            (None, _) => warnings.push(format!("the attribute `{}` is left out", attribute.name)),
        }
    }
    if !joints.is_empty() {
        let mut influences = Influences::default();
        for first in (0..4 * count).step_by(4) {
            let sets = joints.iter().zip(&weights);
            influences.push(
                sets.flat_map(|(joints, weights)| {
                    (first..first + 4).map(|at| (joints[at] as u32, weights[at]))
                }),
                0,
            );
        }
        influences.finish(&mut vertices, warnings);
    }
    for (target, attributes) in primitive.get("targets").items().enumerate() {
        for attribute in attributes.properties() {
            match semantic_of(attribute.name).filter(|&semantic| semantic < Semantic::Joints) {
                Some(semantic) => {
                    let key = Key::Morph(target as u32, semantic);
                    let Numbers { mut values, width } = read(attribute, &[key.width().min(3), key.width()])?;
                    if width < key.width() {
                        values = values.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 0.0]).collect();
                    }
                    vertices.streams.push(Stream { key, values, corners: None });
                }
                None => warnings.push(format!("morphs of `{}` are left out", attribute.name)),
            }
        }
    }
    // Tangents are ignored without normals, and so are morphs of what will be made anew.
    let (has_normals, has_tangents) = (vertices.has(Semantic::Normal), vertices.has(Semantic::Tangent));
    vertices.streams.retain(|stream| match stream.key.semantic() {
        Semantic::Normal => has_normals,
        Semantic::Tangent => has_normals && has_tangents,
        _ => true,
    });
    Ok(vertices)
}

fn into_rows(values: Vec<f32>) -> Vec<[f32; 3]> {
    bytemuck::try_cast_vec(values).unwrap_or_else(|(_, values)| values.as_chunks().0.to_vec())
}

//! An `.hmesh` file back into a scene.

use hotpot_runtime::mesh::{self as file, F32, Model, Semantic, Span};

use crate::Result;
use crate::error::bail;
use crate::mesh::colors::srgb_to_linear;
use crate::mesh::geometry::Influences;
use crate::mesh::scene::{
    Channel, Clip, Geometry, Image, ImageData, Key, Material, Mesh, Node, Scene, Skin, Stream, Vertices,
};
use crate::mesh::{Handedness, Space, UpAxis, UvOrigin, Winding};

/// Takes a model whose indices have been checked.
pub fn read(model: Model, level: usize) -> Result<Scene> {
    let conventions = model.header().conventions;
    let text = |text| model.text(text).to_owned();
    let mut scene = Scene {
        space: Space {
            handedness: if conventions.left_handed { Handedness::Left } else { Handedness::Right },
            winding: if conventions.clockwise { Winding::Cw } else { Winding::Ccw },
            uv_origin: if conventions.uv_bottom_left { UvOrigin::BottomLeft } else { UvOrigin::TopLeft },
            up_axis: if conventions.z_up { UpAxis::Z } else { UpAxis::Y },
        },
        ..Scene::default()
    };
    for (index, mesh) in model.meshes().iter().enumerate() {
        let morphs = model.get(mesh.morph_names).iter().map(|&name| (text(name), 0.0)).collect();
        scene.meshes.push(Mesh { name: text(mesh.name), morphs, ..Mesh::default() });
        for part in model.mesh_parts(mesh) {
            if part.lods.count > 0 || part.meshlets.count > 0 {
                scene.warn("a .glb has no place for levels of detail or meshlets");
            }
            let indices = model.indices(part, level.min(part.lods.count as usize)).collect();
            let geometry = Geometry::new(part.topology, vertices(model, part), indices);
            scene.geometries.push(geometry.with_group(index as u32, part.material));
        }
    }
    for node in model.nodes() {
        let file::Node { name, parent, mesh, skin, local, weights, .. } = *node;
        let weights = Some(floats(model, weights));
        scene.nodes.push(Node { name: text(name), parent, mesh, skin, local, weights, ..Node::default() });
    }
    for &file::Material { name, textures, factors } in model.materials() {
        scene.materials.push(Material {
            name: text(name),
            factors,
            textures: model.get(textures).to_vec(),
            ..Material::default()
        });
    }
    for &file::Image { path, data } in model.images() {
        let mut image = Image::named("", model.text(path));
        if data.count > 0 {
            image.data = ImageData::Embedded(model.get(data).to_vec());
        }
        scene.add_image(image);
    }
    for &file::Skin { name, joints, inverse_binds } in model.skins() {
        if joints.count == 0 {
            bail!("the file is damaged: a skin has no joints");
        }
        let joints = model.get(joints).iter().map(|joint| joint.get()).collect();
        scene.skins.push(Skin { name: text(name), joints, inverse_binds: model.get(inverse_binds).to_vec() });
    }
    for clip in model.clips() {
        let channel = |&file::Channel { node, property, interpolation, times, values, .. }| Channel {
            node,
            property,
            interpolation,
            times: floats(model, times),
            values: floats(model, values),
        };
        scene.clips.push(Clip::new(text(clip.name), model.get(clip.channels).iter().map(channel).collect()));
    }
    Ok(scene)
}

fn floats(model: Model, span: Span<F32>) -> Vec<f32> {
    model.get(span).iter().map(|value| value.get()).collect()
}

fn vertices(model: Model, part: &file::Part) -> Vertices {
    let values = |semantic| {
        model
            .attribute(part, semantic)
            .map(|reader| (0..part.vertex_count).map(move |vertex| reader.get(vertex)))
    };
    let positions = values(Semantic::Position).into_iter().flatten().map(|[x, y, z, _]| [x, y, z]).collect();
    let mut vertices = Vertices { positions, streams: Vec::new() };
    for &semantic in &Semantic::ALL[Semantic::Normal as usize..Semantic::Joints as usize] {
        if let Some(values) = values(semantic) {
            let is_srgb = model.attribute(part, semantic).is_some_and(|reader| reader.attribute.is_srgb());
            let values = values.map(|value @ [red, green, blue, alpha]| match is_srgb {
                true => [srgb_to_linear(red), srgb_to_linear(green), srgb_to_linear(blue), alpha],
                false => value,
            });
            vertices.add(
                semantic,
                values.flat_map(|value| value.into_iter().take(semantic.components())).collect(),
            );
        }
    }
    if let Some((joints, weights)) = values(Semantic::Joints).zip(values(Semantic::Weights)) {
        let mut influences = Influences::default();
        for (joints, weights) in joints.zip(weights) {
            influences.push(joints.map(|joint| joint as u32).into_iter().zip(weights), 0);
        }
        influences.finish(&mut vertices, &mut Vec::new());
    }
    for (morph, target) in model.get(part.morphs).iter().zip(0..) {
        let deltas = [
            (Semantic::Position, morph.positions),
            (Semantic::Normal, morph.normals),
            (Semantic::Tangent, morph.tangents),
        ];
        for (semantic, span) in deltas.into_iter().filter(|(_, span)| span.count > 0) {
            vertices.streams.push(Stream {
                key: Key::Morph(target, semantic),
                values: floats(model, span),
                corners: None,
            });
        }
    }
    vertices
}

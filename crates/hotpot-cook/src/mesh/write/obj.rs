//! Writing a cooked model as OBJ text, to look at it in other programs.

use std::ops::Range;

use glam::{DVec3, Vec3};
use hotpot_runtime::mesh::{Deformer, Matrix, Model, Part, Semantic, Topology};
use rayon::prelude::*;

use super::hmesh::visit_at_rest;
use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{GRAIN, MAX_ELEMENTS};
use crate::srgb::linear_to_srgb;

/// Positions under a translation of this much are written as doubles.
const FAR: f32 = 16.0;

/// The text, and what it leaves out.
pub fn obj(model: Model, level: usize) -> Result<(String, Vec<String>)> {
    let mut size = 0;
    for part in model.nodes().iter().flat_map(|node| model.parts_of(node)) {
        size += 1 + u64::from(part.index_count) + u64::from(part.vertex_count);
        if size > MAX_ELEMENTS as u64 / 8 {
            bail!("with its instances written out, the model is too large for OBJ: decode it to .glb");
        }
    }
    let mut writer = Writer { model, level, text: String::new(), written: [0; 3] };
    let (mut objects, mut last_node) = (0, std::ptr::null());
    visit_at_rest(model, |node, part, deformer, deforms| {
        if !std::ptr::eq(std::mem::replace(&mut last_node, node), node) {
            objects += 1;
            writer.statement("o", model.text(node.name), format_args!("object{objects}"));
        }
        if !model.materials().is_empty() {
            let name = model
                .materials()
                .get(part.material as usize)
                .map_or("default", |material| model.text(material.name));
            writer.statement("usemtl", name, format_args!("material{}", { part.material }));
        }
        // Floats have no room for both a far-off translation and the detail of what it places.
        let mut world = node.world.0;
        let translation = Vec3::from_slice(&world[3]);
        if !deforms && translation.abs().max_element() >= FAR {
            world[3] = [0.0, 0.0, 0.0, 1.0];
            writer.part(part, Deformer::new(model, part, Matrix(world), &[], &[]), translation.as_dvec3());
        } else {
            writer.part(part, deformer, DVec3::ZERO);
        }
    });

    let has = |semantic| model.parts().iter().any(|part| model.attribute(part, semantic).is_some());
    let left_out = [
        ("materials but for their names", !model.materials().is_empty()),
        ("tangents", has(Semantic::Tangent)),
        ("further UVs and colours", has(Semantic::Uv1) || has(Semantic::Color1)),
        ("skins", !model.skins().is_empty()),
        ("morph targets", model.parts().iter().any(|part| part.morphs.count > 0)),
        ("animations", !model.clips().is_empty()),
        ("other levels of detail", model.parts().iter().any(|part| part.lods.count > 0)),
        ("meshlets", model.parts().iter().any(|part| part.meshlets.count > 0)),
    ];
    let left_out: Vec<_> = left_out.iter().filter(|(_, is_there)| *is_there).map(|(name, _)| *name).collect();
    let warning = (!left_out.is_empty()).then(|| format!("the OBJ leaves out {}", left_out.join(", ")));
    Ok((writer.text, Vec::from_iter(warning)))
}

struct Writer<'a> {
    model: Model<'a>,
    level: usize,
    text: String,
    /// How many positions, UVs and normals there are so far.
    written: [u32; 3],
}

impl Writer<'_> {
    fn statement(&mut self, keyword: &str, name: &str, unnamed: std::fmt::Arguments) {
        // These would end the line, continue it or start a comment.
        let name = name.trim().replace(|c: char| c.is_control() || matches!(c, '\\' | '#'), "_");
        self.text +=
            &if name.is_empty() { format!("{keyword} {unnamed}\n") } else { format!("{keyword} {name}\n") };
    }

    fn part(&mut self, part: &Part, deformer: Deformer, origin: DVec3) {
        let model = self.model;
        let (colors, uvs) = (model.attribute(part, Semantic::Color0), model.attribute(part, Semantic::Uv0));
        let has_normals = model.attribute(part, Semantic::Normal).is_some();
        append(&mut self.text, part.vertex_count as usize, &|text, vertices| {
            for vertex in vertices.map(|vertex| vertex as u32) {
                *text += "v";
                match deformer.position(vertex) {
                    position if origin == DVec3::ZERO => numbers(text, &position),
                    position => numbers(text, &(origin + Vec3::from(position).as_dvec3()).to_array()),
                }
                if let Some(colors) = colors {
                    let [red, green, blue, _] = colors.get(vertex);
                    let color = [red, green, blue];
                    // Bytes are sRGB already, or else are their source's own numbers.
                    let is_bytes = { colors.attribute.format }.bytes() == 4;
                    numbers(text, &if is_bytes { color } else { color.map(linear_to_srgb) });
                }
                text.push('\n');
                if let Some([u, v, ..]) = uvs.map(|uvs| uvs.get(vertex)) {
                    line(
                        text,
                        "vt",
                        &[u, if model.header().conventions.uv_bottom_left { v } else { 1.0 - v }],
                    );
                }
                if let Some(normal) = deformer.normal(vertex) {
                    line(text, "vn", &normal);
                }
            }
        });

        let indices: Vec<u32> = model.indices(part, self.level.min(part.lods.count as usize)).collect();
        let (corners, is_face) = (part.topology.corners(), part.topology == Topology::Triangles);
        // What comes before each index of a corner, and the list that it points into.
        let fields: &[(&str, usize)] = match (uvs.is_some() && is_face, has_normals && is_face) {
            (true, true) => &[(" ", 0), ("/", 1), ("/", 2)],
            (true, false) => &[(" ", 0), ("/", 1)],
            (false, true) => &[(" ", 0), ("//", 2)],
            (false, false) => &[(" ", 0)],
        };
        let written = self.written;
        append(&mut self.text, indices.len() / corners, &|text, elements| {
            for element in indices[elements.start * corners..elements.end * corners].chunks_exact(corners) {
                let order =
                    if is_face && deformer.matrix(element[0]).mirrors() { [0, 2, 1] } else { [0, 1, 2] };
                text.push(['p', 'l', 'f'][corners - 1]);
                for &corner in &order[..corners] {
                    for &(separator, list) in fields {
                        separator.chars().for_each(|mark| text.push(mark));
                        *text += itoa::Buffer::new().format(written[list] + element[corner] + 1);
                    }
                }
                text.push('\n');
            }
        });
        for (count, has) in self.written.iter_mut().zip([true, uvs.is_some(), has_normals]) {
            *count += if has { part.vertex_count } else { 0 };
        }
    }
}

/// Adds the text of `count` items, which `write` gives for some of them at a time, in parallel.
fn append(text: &mut String, count: usize, write: &(dyn Fn(&mut String, Range<usize>) + Sync)) {
    if count <= GRAIN {
        return write(text, 0..count);
    }
    let mut blocks = vec![String::new(); 4 * rayon::current_num_threads()];
    for round in (0..count).step_by(blocks.len() * GRAIN) {
        blocks.par_iter_mut().enumerate().for_each(|(number, block)| {
            let border = |number: usize| count.min(round + number * GRAIN);
            block.clear();
            write(block, border(number)..border(number + 1));
        });
        text.extend(blocks.iter().map(String::as_str));
    }
}

fn line(text: &mut String, keyword: &str, values: &[f32]) {
    *text += keyword;
    numbers(text, values);
    text.push('\n');
}

fn numbers(text: &mut String, values: &[impl zmij::Float + Copy]) {
    for &value in values {
        text.push(' ');
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value);
        *text += digits.strip_suffix(".0").unwrap_or(digits);
    }
}

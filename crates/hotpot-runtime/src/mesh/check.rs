//! Checks that a file's records agree with each other and with its size.

use super::{Clip, Model, NONE, Part, Property, Record, Semantic, Span, Text, run};
use crate::Error;

fn require(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Damaged(otherwise)) }
}

fn names_one_or_none(index: u32, count: usize) -> bool {
    index == NONE || (index as usize) < count
}

struct Checker<'a> {
    model: Model<'a>,
    /// Tables do not overlap, so together they fit the file. Holding a file to that keeps one whose
    /// spans all name the same long table from taking quadratic time.
    unclaimed: usize,
}

impl<'a> Checker<'a> {
    fn shared<T: Record>(&self, span: Span<T>) -> Result<&'a [T], Error> {
        self.model.try_get(span).ok_or(Error::Damaged("a table is outside the file or has an unknown code"))
    }

    fn claim(&mut self, size: usize) -> Result<(), Error> {
        self.unclaimed = self.unclaimed.checked_sub(size).ok_or(Error::Damaged("tables overlap"))?;
        Ok(())
    }

    fn table<T: Record>(&mut self, span: Span<T>) -> Result<&'a [T], Error> {
        let records = self.shared(span)?;
        self.claim(size_of_val(records))?;
        Ok(records)
    }

    fn text(&mut self, text: Text) -> Result<(), Error> {
        let bytes = self.table(text)?;
        let ends = self.model.bytes.get(text.offset as usize + bytes.len()) == Some(&0);
        require(ends && core::str::from_utf8(bytes).is_ok(), "a name is not terminated UTF-8")
    }

    fn part(&mut self, part: &Part) -> Result<(), Error> {
        let model = self.model;
        let vertices = run(model.vertex_data(), part.vertex_offset, part.vertex_count, part.stride.into());
        require(vertices.is_some(), "a part's vertices are outside the vertex buffer")?;
        require((u32::from(part.stride) | part.vertex_offset).is_multiple_of(4), "vertices are misaligned")?;
        require(names_one_or_none(part.material, model.header.materials.count as usize), "no such material")?;

        let mut present = 0_u32;
        for attribute in self.table(part.attributes)? {
            let fits = usize::from(attribute.offset) + attribute.format.bytes() <= part.stride.into();
            require(fits && attribute.offset.is_multiple_of(4), "an attribute is outside its vertex")?;
            require(present & 1 << attribute.semantic as u32 == 0, "a vertex has an attribute twice")?;
            present |= 1 << attribute.semantic as u32;
        }
        require(present & 1 << Semantic::Position as u32 != 0, "a part has no positions")?;

        let lods = self.table(part.lods)?.iter().map(|lod| (lod.index_offset, lod.index_count));
        for (offset, count) in lods.chain([(part.index_offset, part.index_count)]) {
            let size = part.index_format.bytes();
            let whole = (offset as usize).is_multiple_of(size)
                && (count as usize).is_multiple_of(part.topology.corners());
            let fits = run(model.index_data(), offset, count, size).is_some();
            require(whole && fits, "a part's indices are outside the index buffer")?;
            self.claim(count as usize * size)?;
        }
        self.claim(vertices.map_or(0, <[u8]>::len))?;
        for morph in self.table(part.morphs)? {
            for deltas in [morph.positions, morph.normals, morph.tangents] {
                let count = self.table(deltas)?.len() as u64;
                require(
                    count == 0 || count == 3 * u64::from(part.vertex_count),
                    "a morph has the wrong size",
                )?;
            }
        }
        self.table(part.meshlets)?;
        self.table(part.meshlet_vertices)?;
        self.table(part.meshlet_triangles).map(drop)
    }

    fn clip(&mut self, clip: &Clip) -> Result<(), Error> {
        self.text(clip.name)?;
        for channel in self.table(clip.channels)? {
            let node = self.model.nodes().get(channel.node as usize).ok_or(Error::Damaged("no such node"))?;
            let width = match channel.property {
                Property::Translation | Property::Scale => 3,
                Property::Rotation => 4,
                Property::Weights => u64::from(node.weights.count),
            };
            let keys = self.shared(channel.times)?.len() as u64;
            let needed = keys * channel.interpolation.values_in_key() as u64 * width;
            require(
                needed > 0 && self.table(channel.values)?.len() as u64 == needed,
                "a channel lacks keys",
            )?;
        }
        Ok(())
    }
}

/// Everything whose cost does not grow with the number of vertices.
pub(super) fn records(model: Model) -> Result<(), Error> {
    let header = model.header;
    let mut checker = Checker { model, unclaimed: model.bytes.len() };
    checker.shared(header.vertex_data)?;
    checker.shared(header.index_data)?;
    let (parts, meshes) = (checker.table(header.parts)?, checker.table(header.meshes)?);
    let (nodes, skins) = (checker.table(header.nodes)?, checker.table(header.skins)?);
    let images = checker.table(header.images)?;

    parts.iter().try_for_each(|part| checker.part(part))?;
    let mut unowned = parts;
    for mesh in meshes {
        checker.text(mesh.name)?;
        checker.table(mesh.morph_names)?.iter().try_for_each(|&name| checker.text(name))?;
        require(mesh.first_part as usize == parts.len() - unowned.len(), "meshes are out of order")?;
        let own = unowned.split_off(..mesh.part_count as usize).ok_or(Error::Damaged("no such part"))?;
        require(own.iter().all(|part| part.morphs.count == mesh.morph_names.count), "a part lacks morphs")?;
    }
    for (index, node) in nodes.iter().enumerate() {
        checker.text(node.name)?;
        require(names_one_or_none(node.parent, index), "a node comes before its parent")?;
        require(names_one_or_none(node.mesh, meshes.len()), "no such mesh")?;
        require(names_one_or_none(node.skin, skins.len()), "no such skin")?;
        let targets = meshes.get(node.mesh as usize).map_or(0, |mesh| mesh.morph_names.count as usize);
        require(checker.table(node.weights)?.len() == targets, "a node lacks morph weights")?;
    }
    for material in checker.table(header.materials)? {
        checker.text(material.name)?;
        for texture in checker.table(material.textures)? {
            require((texture.image as usize) < images.len(), "no such image")?;
            require(usize::from(texture.uv_set) < Semantic::UVS.len(), "no such UV set")?;
        }
    }
    for image in images {
        checker.text(image.path)?;
        checker.table(image.data)?;
    }
    for skin in skins {
        checker.text(skin.name)?;
        let joints = checker.table(skin.joints)?;
        require(joints.iter().all(|joint| (joint.get() as usize) < nodes.len()), "no such joint")?;
        require(checker.table(skin.inverse_binds)?.len() == joints.len(), "a joint lacks its matrix")?;
    }
    checker.table(header.clips)?.iter().try_for_each(|clip| checker.clip(clip))
}

/// The values of indices and meshlets.
pub(super) fn indices(model: Model) -> Result<(), Error> {
    for part in model.parts() {
        let (vertices, triangles) = (model.get(part.meshlet_vertices), model.get(part.meshlet_triangles));
        let levels = (0..=part.lods.count as usize).flat_map(|level| model.indices(part, level));
        let mut indices = levels.chain(vertices.iter().map(|vertex| vertex.get()));
        require(indices.all(|index| index < part.vertex_count), "an index names no vertex")?;
        for meshlet in model.get(part.meshlets) {
            let fits = u64::from(meshlet.first_vertex) + u64::from(meshlet.vertex_count)
                <= vertices.len() as u64
                && meshlet.triangle_count <= 124
                && run(triangles, meshlet.triangle_offset, meshlet.triangle_count, 3).is_some_and(
                    |corners| corners.iter().all(|&corner| u32::from(corner) < meshlet.vertex_count),
                );
            require(fits, "a meshlet names no vertex")?;
        }
    }
    Ok(())
}

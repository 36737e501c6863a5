//! Stanford PLY, as text or binary.

mod body;
mod faces;
mod header;

use body::{Body, Reader};
use glam::DVec3;
use header::{Encoding, Header, Property, Scalar};
use hotpot_runtime::mesh::{NONE, Slot, TextureUse, Topology};

use super::Wanted;
use super::far_off::read_precisely;
use super::text::Cursor;
use crate::error::bail;
use crate::mesh::scene::{Geometry, Image, MAX_ELEMENTS, Material, Phong, Scene};
use crate::{Error, Result};

pub fn read(bytes: &[u8], wanted: Wanted) -> Result<Scene> {
    let mut cursor = Cursor::new(bytes);
    let header = Header::parse(&mut cursor).map_err(|fault| fault.in_text(bytes))?;
    // A binary float has no more digits to keep.
    let is_double =
        |property: &Property| ["x", "y", "z"].contains(&&*property.name) && property.scalar != Scalar::F32;
    if header.encoding == Encoding::Text
        || header.elements.iter().flat_map(|element| &element.properties).any(is_double)
    {
        read_precisely(|origin| read_from(origin, &header, cursor, wanted))
    } else {
        read_from(DVec3::ZERO, &header, cursor, wanted)
    }
}

fn read_from(origin: DVec3, header: &Header, mut cursor: Cursor, wanted: Wanted) -> Result<Scene> {
    let (mut scene, bytes) = (Scene::default(), cursor.text);
    for path in &header.textures {
        let texture = TextureUse::new(Slot::BaseColor, scene.add_image(Image::named("", path)));
        scene
            .materials
            .push(Material { textures: vec![texture], ..Material::default() }.into_phong(Phong::default()));
    }
    if wanted == Wanted::Materials {
        return Ok(scene);
    }
    let vertex_count =
        header.elements.iter().find(|element| element.name == "vertex").map_or(0, |vertex| vertex.count);
    let mut body = Body::default();
    for element in
        header.elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty())
    {
        let reader =
            Reader { element, count: element.count, encoding: header.encoding, vertex_count, origin };
        reader.read(&mut cursor, &mut body, &mut scene, wanted).map_err(|fault| match header.encoding {
            Encoding::Text => fault.in_text(bytes),
            _ => Error::new(format_args!("{}, at byte {}", fault.message, fault.at)),
        })?;
    }
    let Body { vertices, faces, edges } = body;
    let vertex_elements = header.elements.iter().filter(|element| element.name == "vertex").count();
    if vertices.positions.len() != vertex_count || vertex_elements > 1 {
        bail!("it must have one `vertex` element, with x, y and z");
    } else if edges.len().max(faces.final_count()) > MAX_ELEMENTS {
        bail!("it has more than {MAX_ELEMENTS} corners");
    }

    let mesh = scene.add_object("");
    if !edges.is_empty() {
        scene.geometries.push(Geometry::new(Topology::Lines, vertices.clone(), edges).with_group(mesh, NONE));
    }
    if !faces.sizes.is_empty() {
        let geometry = faces.into_geometry(vertices, mesh, &mut scene);
        scene.geometries.push(geometry);
    } else if scene.geometries.is_empty() {
        let points = (0..vertex_count as u32).collect();
        scene.geometries.push(Geometry::new(Topology::Points, vertices, points).with_group(mesh, NONE));
    }
    Ok(scene)
}

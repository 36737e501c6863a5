//! Writing a generated model in each format.

use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

use crate::shapes::Shape;

/// The material library of an OBJ with many materials.
pub fn library() -> String {
    (0..5000)
        .map(|number| format!("newmtl m{number}\nKd {} 1 1\nmap_Kd skin.png\n", number as f32 / 5000.0))
        .collect()
}

impl Shape {
    /// Writes the format that the extension names. PLY and STL are binary unless the name holds `text`.
    pub fn write(&self, path: &Path) -> Result<()> {
        let out = &mut BufWriter::with_capacity(1 << 20, File::create(path)?);
        let is_text = path.file_name().is_some_and(|name| name.to_string_lossy().contains("text"));
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("obj") => self.obj(out),
            Some("ply") => self.ply(out, is_text),
            Some("stl") if is_text => self.text_stl(out),
            Some("stl") => self.binary_stl(out),
            Some("fbx") => self.binary_fbx(out),
            _ => self.lua(out),
        }?;
        out.flush()
    }

    fn obj(&self, out: &mut impl Write) -> Result<()> {
        let library = if self.materials.is_some() { "many.mtl" } else { "skin.mtl\nusemtl skin" };
        writeln!(out, "mtllib {library}")?;
        self.positions.iter().try_for_each(|[x, y, z]| writeln!(out, "v {x:.6} {y:.6} {z:.6}"))?;
        self.uvs.iter().try_for_each(|[u, v]| writeln!(out, "vt {u:.6} {v:.6}"))?;
        self.normals.iter().try_for_each(|[x, y, z]| writeln!(out, "vn {x:.6} {y:.6} {z:.6}"))?;
        for (number, face) in self.faces().enumerate() {
            if self.object_size.is_some_and(|size| number % size == 0) {
                writeln!(out, "o from{number}")?;
            }
            if let Some(count) = self.materials.filter(|_| number % 8 == 0) {
                writeln!(out, "usemtl m{}", number / 8 % count)?;
            }
            write!(out, "f")?;
            for index in face.iter().map(|index| index + 1) {
                if self.uvs.is_empty() {
                    write!(out, " {index}")
                } else {
                    write!(out, " {index}/{index}/{index}")
                }?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn ply(&self, out: &mut impl Write, is_text: bool) -> Result<()> {
        let encoding = if is_text { "ascii" } else { "binary_little_endian" };
        writeln!(out, "ply\nformat {encoding} 1.0\nelement vertex {}", self.positions.len())?;
        let floats = [
            ("x y z", self.positions.as_flattened()),
            ("nx ny nz", self.normals.as_flattened()),
            ("s t", self.uvs.as_flattened()),
        ];
        let floats: Vec<_> = floats.into_iter().filter(|(_, values)| !values.is_empty()).collect();
        for name in floats.iter().flat_map(|(names, _)| names.split(' ')) {
            writeln!(out, "property float {name}")?;
        }
        if !self.colors.is_empty() {
            writeln!(out, "property uchar red\nproperty uchar green\nproperty uchar blue")?;
        }
        writeln!(
            out,
            "element face {}\nproperty list uchar int vertex_indices\nend_header",
            self.faces().len()
        )?;
        let mut put = |text: std::fmt::Arguments, bytes: &[u8]| {
            if is_text { out.write_fmt(text) } else { out.write_all(bytes) }
        };
        for vertex in 0..self.positions.len() {
            for (_, values) in &floats {
                let width = values.len() / self.positions.len();
                let row = &values[vertex * width..][..width];
                row.iter().try_for_each(|value| put(format_args!("{value:.6} "), &value.to_le_bytes()))?;
            }
            let color = self.colors.get(vertex).into_iter().flatten();
            color.copied().try_for_each(|byte| put(format_args!("{byte} "), &[byte]))?;
            put(format_args!("\n"), &[])?;
        }
        for face in self.faces() {
            put(format_args!("{}", face.len()), &[face.len() as u8])?;
            face.iter().try_for_each(|index| put(format_args!(" {index}"), &index.to_le_bytes()))?;
            put(format_args!("\n"), &[])?;
        }
        Ok(())
    }

    fn binary_stl(&self, out: &mut impl Write) -> Result<()> {
        out.write_all(&[&[0; 80][..], &(self.faces().len() as u32).to_le_bytes()].concat())?;
        for face in self.faces() {
            out.write_all(&[0; 12])?;
            let mut numbers = face.iter().flat_map(|&index| self.positions[index as usize]);
            numbers.try_for_each(|number| out.write_all(&number.to_le_bytes()))?;
            out.write_all(&[0; 2])?;
        }
        Ok(())
    }

    /// With exponents, as the format asks and CAD programs write.
    fn text_stl(&self, out: &mut impl Write) -> Result<()> {
        let lines: Vec<_> = self
            .positions
            .iter()
            .map(|[x, y, z]| format!("      vertex {x:.6e} {y:.6e} {z:.6e}\n"))
            .collect();
        writeln!(out, "solid shape")?;
        for face in self.faces() {
            writeln!(out, "  facet normal 0.000000e+00 0.000000e+00 1.000000e+00\n    outer loop")?;
            face.iter().try_for_each(|&index| out.write_all(lines[index as usize].as_bytes()))?;
            writeln!(out, "    endloop\n  endfacet")?;
        }
        writeln!(out, "endsolid shape")
    }

    /// Version 7.4, with compressed arrays and a normal for every corner, as Maya and Blender write it.
    fn binary_fbx(&self, out: &mut impl Write) -> Result<()> {
        let text = |text: &str| [b"S", &(text.len() as u32).to_le_bytes()[..], text.as_bytes()].concat();
        let id = |id: u64| [b"L", &id.to_le_bytes()[..]].concat();
        let doubles = |values: &[f32]| fbx_array(b'd', values.iter().map(|&x| f64::from(x).to_le_bytes()));
        let leaf = |name, value| FbxNode(name, vec![value], Vec::new());
        let layer = |name, reference, mut children: Vec<_>| {
            children.push(leaf("MappingInformationType", text("ByPolygonVertex")));
            children.push(leaf("ReferenceInformationType", text(reference)));
            FbxNode(name, vec![id(0)], children)
        };
        let ends_face = |at: usize| (at + 1).is_multiple_of(self.face_size);
        let rings =
            self.corners.iter().enumerate().map(|(at, &index)| if ends_face(at) { !index } else { index });
        let normals: Vec<_> = self.corners.iter().flat_map(|&index| self.normals[index as usize]).collect();
        let uv_indices = fbx_array(b'i', self.corners.iter().map(|index| index.to_le_bytes()));
        let arrays = vec![
            leaf("Vertices", doubles(self.positions.as_flattened())),
            leaf("PolygonVertexIndex", fbx_array(b'i', rings.map(u32::to_le_bytes))),
            layer("LayerElementNormal", "Direct", vec![leaf("Normals", doubles(&normals))]),
            layer(
                "LayerElementUV",
                "IndexToDirect",
                vec![leaf("UV", doubles(self.uvs.as_flattened())), leaf("UVIndex", uv_indices)],
            ),
        ];
        let object = |kind, number, children| {
            FbxNode(kind, vec![id(number), text(&format!("shape\0\x01{kind}")), text("Mesh")], children)
        };
        let link = |from, to| FbxNode("C", vec![text("OO"), id(from), id(to)], Vec::new());
        let mut file = [b"Kaydara FBX Binary  \0\x1A\0", &7400_u32.to_le_bytes()[..]].concat();
        FbxNode("Objects", Vec::new(), vec![object("Geometry", 1, arrays), object("Model", 2, Vec::new())])
            .write(&mut file);
        FbxNode("Connections", Vec::new(), vec![link(2, 0), link(1, 2)]).write(&mut file);
        out.write_all(&[&file[..], &[0; 13]].concat())
    }

    /// As the Maya exporters of these engines write it: three vertices for every triangle.
    fn lua(&self, out: &mut impl Write) -> Result<()> {
        writeln!(out, "return\n{{\n\tvertices =\n\t{{")?;
        for index in self.corners.iter().map(|&index| index as usize) {
            let ([x, y, z], [nx, ny, nz], [u, v]) =
                (self.positions[index], self.normals[index], self.uvs[index]);
            writeln!(out, "\t\t{{\n\t\t\tposition = {{ {x:.6}, {y:.6}, {z:.6} }},")?;
            writeln!(
                out,
                "\t\t\tnormal = {{ {nx:.6}, {ny:.6}, {nz:.6} }},\n\t\t\tcolor = {{ 1, 0.5, 0.25, 1 }},"
            )?;
            writeln!(out, "\t\t\tuv = {{ {u:.6}, {v:.6} }},\n\t\t}},")?;
        }
        writeln!(out, "\t}},\n\tindices =\n\t{{")?;
        (0..self.corners.len())
            .step_by(3)
            .try_for_each(|at| writeln!(out, "\t\t{at}, {}, {},", at + 1, at + 2))?;
        writeln!(out, "\t}},\n}}")
    }
}

/// A name, encoded values and children.
struct FbxNode(&'static str, Vec<Vec<u8>>, Vec<FbxNode>);

impl FbxNode {
    fn write(&self, file: &mut Vec<u8>) {
        let (Self(name, values, children), start) = (self, file.len());
        let bytes = values.concat();
        file.extend([0, values.len() as u32, bytes.len() as u32].map(u32::to_le_bytes).as_flattened());
        file.extend([&[name.len() as u8], name.as_bytes(), &bytes].concat());
        children.iter().for_each(|child| child.write(file));
        file.extend(if children.is_empty() { &[][..] } else { &[0; 13] });
        let end = file.len() as u32;
        file[start..start + 4].copy_from_slice(&end.to_le_bytes());
    }
}

fn fbx_array<const SIZE: usize>(kind: u8, items: impl Iterator<Item = [u8; SIZE]>) -> Vec<u8> {
    let items: Vec<_> = items.collect();
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    let packed = packer.write_all(items.as_flattened()).and_then(|()| packer.finish()).unwrap();
    [&[kind], [items.len() as u32, 1, packed.len() as u32].map(u32::to_le_bytes).as_flattened(), &packed]
        .concat()
}

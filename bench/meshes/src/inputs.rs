//! The generated models: a bumpy torus, in each format.

use std::f32::consts::TAU;
use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

/// A torus of `side` by `side` vertices.
#[derive(Clone, Copy)]
pub struct Torus {
    pub side: u32,
    /// Whether its triangles are in no order at all.
    pub shuffled: bool,
}

struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    uv: [f32; 2],
}

impl Torus {
    pub fn new(side: u32) -> Self {
        Self { side, shuffled: false }
    }

    fn vertex(self, index: u32) -> Vertex {
        let uv = [index % self.side, index / self.side].map(|step| step as f32 / (self.side - 1) as f32);
        let ((sin_u, cos_u), (sin_v, cos_v)) = ((uv[0] * TAU).sin_cos(), (uv[1] * TAU).sin_cos());
        let radius = 1.0 + 0.05 * (uv[0] * TAU * 23.0).sin() * (uv[1] * TAU * 11.0).sin();
        let normal = [cos_u * cos_v, sin_v, -sin_u * cos_v];
        let position =
            [3.0 * cos_u + radius * normal[0], radius * normal[1], -3.0 * sin_u + radius * normal[2]];
        Vertex { position, normal, uv }
    }

    fn vertices(self) -> impl ExactSizeIterator<Item = Vertex> {
        (0..self.side * self.side).map(move |index| self.vertex(index))
    }

    fn triangles(self) -> Vec<[u32; 3]> {
        let side = self.side;
        let corners = (0..side * (side - 1)).filter(|at| at % side != side - 1);
        let mut triangles: Vec<_> =
            corners.flat_map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]]).collect();
        let mut state = 1_u64;
        for last in (1..triangles.len()).rev().filter(|_| self.shuffled) {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            triangles.swap(last, (state >> 33) as usize % (last + 1));
        }
        triangles
    }

    /// Writes the format that the extension names.
    pub fn write(self, path: &Path) -> Result<()> {
        let out = &mut BufWriter::new(File::create(path)?);
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("obj") => self.obj(out),
            Some("ply") => self.ply(out),
            Some("stl") => self.stl(out),
            _ => self.lua(out),
        }?;
        out.flush()
    }

    fn obj(self, out: &mut impl Write) -> Result<()> {
        writeln!(out, "mtllib torus.mtl\nusemtl skin")?;
        self.vertices()
            .try_for_each(|Vertex { position: [x, y, z], .. }| writeln!(out, "v {x:.6} {y:.6} {z:.6}"))?;
        self.vertices().try_for_each(|Vertex { uv: [u, v], .. }| writeln!(out, "vt {u:.6} {v:.6}"))?;
        self.vertices()
            .try_for_each(|Vertex { normal: [x, y, z], .. }| writeln!(out, "vn {x:.6} {y:.6} {z:.6}"))?;
        let mut faces = self.triangles().into_iter().map(|triangle| triangle.map(|index| index + 1));
        faces.try_for_each(|[a, b, c]| writeln!(out, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}"))
    }

    fn ply(self, out: &mut impl Write) -> Result<()> {
        let triangles = self.triangles();
        writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {}", self.vertices().len())?;
        "x y z nx ny nz s t".split(' ').try_for_each(|name| writeln!(out, "property float {name}"))?;
        writeln!(
            out,
            "element face {}\nproperty list uchar int vertex_indices\nend_header",
            triangles.len()
        )?;
        for Vertex { position, normal, uv } in self.vertices() {
            position
                .iter()
                .chain(&normal)
                .chain(&uv)
                .try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
        }
        triangles.iter().try_for_each(|triangle| {
            out.write_all(&[&[3], triangle.map(u32::to_le_bytes).as_flattened()].concat())
        })
    }

    fn stl(self, out: &mut impl Write) -> Result<()> {
        let triangles = self.triangles();
        out.write_all(&[&[0; 80][..], &(triangles.len() as u32).to_le_bytes()].concat())?;
        for triangle in triangles {
            let corners = triangle.map(|index| self.vertex(index).position.map(f32::to_le_bytes));
            out.write_all(&[&[0; 12], corners.as_flattened().as_flattened(), &[0; 2]].concat())?;
        }
        Ok(())
    }

    /// As the Maya exporters of these engines write it: three vertices for every triangle.
    fn lua(self, out: &mut impl Write) -> Result<()> {
        let triangles = self.triangles();
        writeln!(out, "return\n{{\n\tvertices =\n\t{{")?;
        for &index in triangles.as_flattened() {
            let Vertex { position: [x, y, z], normal: [nx, ny, nz], uv: [u, v] } = self.vertex(index);
            writeln!(out, "\t\t{{\n\t\t\tposition = {{ {x:.6}, {y:.6}, {z:.6} }},")?;
            writeln!(
                out,
                "\t\t\tnormal = {{ {nx:.6}, {ny:.6}, {nz:.6} }},\n\t\t\tcolor = {{ 1, 0.5, 0.25, 1 }},"
            )?;
            writeln!(out, "\t\t\tuv = {{ {u:.6}, {v:.6} }},\n\t\t}},")?;
        }
        writeln!(out, "\t}},\n\tindices =\n\t{{")?;
        (0..3 * triangles.len())
            .step_by(3)
            .try_for_each(|at| writeln!(out, "\t\t{at}, {}, {},", at + 1, at + 2))?;
        writeln!(out, "\t}},\n}}")
    }
}

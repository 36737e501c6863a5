//! Settings with every default filled in, checked against each other and the platform.

use std::fmt::Display;

use serde::Serialize;

use super::{
    Attribute, ColorOrder, ColorRange, ColorSpace, Container, Convention, GlbImage, Handedness, Indices,
    MeshSettings, Normals, Target, UpAxis, UvOrigin, VertexColorSpace, Vertices, Winding,
};
use crate::Result;
use crate::error::bail;

/// Index 65535 restarts the primitive in several APIs, so it never names a vertex.
pub(super) const MAX_U16_VERTICES: u32 = 65535;
const MAX_LODS: u8 = 16;

/// The conventions that a model is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Space {
    /// The handedness of the axes.
    pub handedness: Handedness,
    /// The way that front faces run.
    pub winding: Winding,
    /// Where texture coordinates start.
    pub uv_origin: UvOrigin,
    /// The axis that points up.
    pub up_axis: UpAxis,
}

impl Space {
    /// glTF's conventions.
    pub const GLTF: Self = Self {
        handedness: Handedness::Right,
        winding: Winding::Ccw,
        uv_origin: UvOrigin::TopLeft,
        up_axis: UpAxis::Y,
    };
}

/// All that decides a cooked mesh besides its sources. Each field is the [`MeshSettings`] field of
/// that name; those still optional depend on the source.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "they are documented on the settings")]
pub struct Recipe {
    pub container: Container,
    pub indices: Indices,
    pub max_vertices: u32,
    pub vertices: Vertices,
    pub position_error: Option<f32>,
    pub uv_error: f32,
    pub attributes: Option<Vec<Attribute>>,
    pub normals: Normals,
    pub smooth_angle: Option<f32>,
    pub tangents: Option<bool>,
    #[serde(flatten)]
    pub space: Space,
    pub color_order: ColorOrder,
    pub vertex_color_space: VertexColorSpace,
    pub scale: f32,
    pub source_up_axis: Option<UpAxis>,
    pub source_handedness: Option<Handedness>,
    pub source_winding: Option<Winding>,
    pub source_uv_origin: Option<UvOrigin>,
    pub source_colors: Option<ColorRange>,
    pub source_color_space: Option<ColorSpace>,
    pub batch: bool,
    pub merge_materials: bool,
    pub lods: u8,
    pub meshlets: bool,
    pub compress: bool,
    /// Whether triangles stay in the source's order, as when a cooked file is decoded or described.
    #[serde(skip)]
    pub keeps_order: bool,
    /// Whether the output may hold GPU instances.
    pub gpu_instancing: bool,
    /// Whether it may hold more scenes than the default one.
    pub several_scenes: bool,
    /// Whether it is for a loader that flattens the nodes, as raylib's does.
    pub flat: bool,
    /// The images that a `.glb` may refer to, best first.
    pub glb_images: Vec<GlbImage>,
    /// The settings that the container has no use for, which cooking warns of.
    pub ignored: Vec<&'static str>,
}

impl Recipe {
    /// Fills in `settings` from `target`, refusing what it cannot load.
    pub fn new(settings: &MeshSettings, target: &Target) -> Result<Self> {
        check_ranges(settings)?;
        let container = choose(target, "container", settings.container, &target.containers)?;
        let is_glb = container == Container::Glb;
        let indices = choose(target, "indices", settings.indices, &target.indices)?;
        let vertices = match choose(target, "vertices", settings.vertices, &target.vertices)? {
            Vertices::Fixed if is_glb && settings.vertices.is_some() => {
                bail!("glTF has no fixed-point vertices: set vertices = float, or container = hmesh")
            }
            Vertices::Fixed if is_glb => Vertices::Float,
            vertices => vertices,
        };
        if is_glb && settings.compress == Some(true) && !target.meshopt {
            bail!("{} cannot load a compressed .glb: set compress = false", target.name);
        }
        let index_limit = if indices == Indices::U16 { MAX_U16_VERTICES } else { u32::MAX };

        let default_convention = if is_glb { Convention::Gl } else { target.convention };
        let is_d3d = settings.convention.unwrap_or(default_convention) == Convention::D3d;
        let space = Space {
            handedness: settings.handedness.unwrap_or(if is_d3d {
                Handedness::Left
            } else {
                Handedness::Right
            }),
            winding: settings.winding.unwrap_or(if is_d3d { Winding::Cw } else { Winding::Ccw }),
            uv_origin: settings.uv_origin.unwrap_or(UvOrigin::TopLeft),
            up_axis: settings.up_axis.unwrap_or(UpAxis::Y),
        };
        let d3d_order = Some(ColorOrder::Bgra).filter(|order| is_d3d && target.color_orders.contains(order));
        let color_order =
            choose(target, "color-order", settings.color_order.or(d3d_order), &target.color_orders)?;

        // A .glb for a platform that has its own container is for some other loader.
        let is_usual = target.containers.first() == Some(&container);
        let preset_color_space = target.vertex_color_space.filter(|_| is_usual);

        let (lods, meshlets) = (settings.lods.unwrap_or(0), settings.meshlets == Some(true));
        let compress = settings.compress == Some(true);
        let ignored = [
            ("handedness", is_glb && space.handedness != Space::GLTF.handedness),
            ("winding", is_glb && space.winding != Space::GLTF.winding),
            ("uv-origin", is_glb && space.uv_origin != Space::GLTF.uv_origin),
            ("up-axis (source-up-axis names the source's)", is_glb && space.up_axis != Space::GLTF.up_axis),
            ("color-order", is_glb && color_order != ColorOrder::Rgba),
            ("lods", is_glb && lods > 0),
            ("meshlets", is_glb && meshlets),
            ("compress", !is_glb && compress),
        ];
        let wants = |attribute| settings.attributes.as_ref().is_none_or(|kept| kept.contains(&attribute));
        let lists_tangents = settings.attributes.as_ref().map(|kept| kept.contains(&Attribute::Tangent));
        Ok(Self {
            container,
            indices,
            max_vertices: settings.max_vertices.unwrap_or(u32::MAX).min(index_limit),
            vertices,
            position_error: settings.position_error,
            uv_error: settings.uv_error.unwrap_or(1.0 / 8192.0),
            attributes: settings.attributes.clone(),
            normals: settings.normals.unwrap_or(if wants(Attribute::Normal) {
                Normals::Auto
            } else {
                Normals::None
            }),
            smooth_angle: settings.smooth_angle,
            tangents: settings.tangents.or(lists_tangents),
            space: if is_glb { Space::GLTF } else { space },
            color_order: if is_glb { ColorOrder::Rgba } else { color_order },
            vertex_color_space: (settings.vertex_color_space.or(preset_color_space)).unwrap_or(if is_glb {
                VertexColorSpace::Linear
            } else {
                VertexColorSpace::Source
            }),
            scale: settings.scale.unwrap_or(1.0),
            source_up_axis: settings.source_up_axis,
            source_handedness: settings.source_handedness,
            source_winding: settings.source_winding,
            source_uv_origin: settings.source_uv_origin,
            source_colors: settings.source_colors,
            source_color_space: settings.source_color_space,
            batch: settings.batch == Some(true),
            merge_materials: settings.merge_materials == Some(true),
            keeps_order: false,
            lods: if is_glb { 0 } else { lods },
            meshlets: meshlets && !is_glb,
            compress: compress && is_glb,
            gpu_instancing: is_glb && target.gpu_instancing,
            several_scenes: is_glb && target.several_scenes,
            flat: is_glb && target.flat,
            glb_images: if is_glb { target.glb_images.clone() } else { Vec::new() },
            ignored: ignored
                .into_iter()
                .filter(|(_, is_ignored)| *is_ignored)
                .map(|(name, _)| name)
                .collect(),
        })
    }

    /// Whether the cooked vertices may hold `attribute`.
    pub(super) fn keeps(&self, attribute: Attribute) -> bool {
        match attribute {
            Attribute::Normal => self.normals != Normals::None,
            Attribute::Tangent => self.tangents != Some(false) && self.normals != Normals::None,
            _ => self.attributes.as_ref().is_none_or(|kept| kept.contains(&attribute)),
        }
    }

    /// Whether they may hold that set of texture coordinates.
    pub(super) fn keeps_uv_set(&self, set: u8) -> bool {
        let sets = [Attribute::Uv, Attribute::Uv1, Attribute::Uv2, Attribute::Uv3];
        sets.get(usize::from(set)).is_some_and(|&set| self.keeps(set))
    }
}

fn choose<T: Copy + PartialEq + Display>(
    target: &Target,
    key: &str,
    asked: Option<T>,
    loads: &[T],
) -> Result<T> {
    match asked.or(loads.first().copied()) {
        Some(value) if loads.contains(&value) => Ok(value),
        Some(value) => {
            let choices = loads.iter().map(T::to_string).collect::<Vec<_>>().join(" or ");
            bail!("{} cannot load meshes with {key} = {value}: set {key} = {choices}", target.name)
        }
        None => bail!("{} has no value for {key}", target.name),
    }
}

fn check_ranges(settings: &MeshSettings) -> Result<()> {
    if settings.scale.is_some_and(|scale| !(scale.is_normal() && scale > 0.0)) {
        bail!("scale must be above 0; handedness mirrors a model");
    }
    if settings.smooth_angle.is_some_and(|angle| !(0.0..=180.0).contains(&angle)) {
        bail!("smooth-angle must be from 0 to 180 degrees");
    }
    for (key, error) in [("position-error", settings.position_error), ("uv-error", settings.uv_error)] {
        if error.is_some_and(|error| !(error.is_finite() && error >= 0.0)) {
            bail!("{key} must be 0 or more");
        }
    }
    if settings.max_vertices.is_some_and(|count| count < 3) {
        bail!("max-vertices must be at least 3, to hold a triangle");
    }
    if settings.lods.is_some_and(|count| count > MAX_LODS) {
        bail!("lods must be from 0 to {MAX_LODS}");
    }
    if settings.tangents == Some(true) && settings.normals == Some(Normals::None) {
        bail!("tangents need normals: set normals = auto, or tangents = false");
    }
    Ok(())
}

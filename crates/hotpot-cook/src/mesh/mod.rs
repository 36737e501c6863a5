//! Models to `.hmesh` and `.glb` files.
//!
//! Every reader makes the same scene. It is brought to glTF's conventions, completed with normals and
//! tangents, welded, batched, brought to the target's conventions, cut into parts, reordered, and
//! only then encoded, straight into the output.

mod bake;
mod batch;
mod colors;
mod compression;
mod geometry;
mod images;
mod instances;
mod materials;
mod parts;
mod prune;
mod raylib;
mod read;
mod recipe;
mod scene;
mod settings;
mod source;
mod space;
mod target;
mod visibility;
mod write;

use std::collections::BTreeMap;

use hotpot_runtime::mesh::{Model, NONE, Topology};
pub use images::{Embedded, ImageTraits, Texture};
pub use read::is_lua_mesh;
pub use recipe::{Recipe, Space};
pub use settings::*;
pub use source::{Files, Format, Input, NoFiles, Source};
pub use target::{GlbImage, Target};

use crate::Result;
use crate::error::bail;
use read::Wanted;
use scene::Scene;

/// Changes whenever the same sources and recipe would cook to different bytes.
pub const VERSION: u32 = 2;

/// Where each of a model's textures was cooked to: from [`Texture::key`] to a path, with `/`
/// separators, from the cooked model's folder.
pub type Links = BTreeMap<String, String>;

/// A cooked model.
#[derive(Clone, Debug)]
pub struct Cooked {
    /// The file.
    pub bytes: Vec<u8>,
    /// What was missing, repaired or left out.
    pub warnings: Vec<String>,
    /// What it holds.
    pub summary: Summary,
}

/// What a cooked model holds, counting each mesh once however often it is placed.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Summary {
    /// Parts, which are draw calls.
    pub parts: usize,
    /// Vertices.
    pub vertices: usize,
    /// Triangles at full detail.
    pub triangles: usize,
    /// Lines.
    pub lines: usize,
    /// Points.
    pub points: usize,
    /// The size of the vertices, indices and morph targets on the device, once any compression is undone.
    pub gpu_bytes: u64,
    /// The most that any coordinate of a position moved, in its mesh's units.
    pub position_error: f32,
    /// The most that any texture coordinate moved.
    pub uv_error: f32,
}

/// The other files that make up a model.
#[derive(Clone, Debug, Default)]
pub struct References {
    /// The files that cooking consumes, such as `.mtl` and `.bin`.
    pub companions: Vec<String>,
    /// The images that its materials use, once for each way of reading them. Missing ones are left out.
    pub textures: Vec<Texture>,
    /// The image files that some of those were made from, such as an opacity map. Cooking reads none of them.
    pub baked: Vec<String>,
}

/// Lists a model's companion files and textures, without reading its geometry.
pub fn references(source: &Source) -> Result<References> {
    let mut scene = read::scene(source, Wanted::Materials)?;
    materials::convert(&mut scene, source.files, true);
    let companions = std::mem::take(&mut scene.companions);
    let (textures, baked) = images::textures(scene, source.files);
    Ok(References { companions, textures, baked })
}

/// Roughly the most memory that cooking a model of `size` bytes, with its buffers, takes.
pub fn memory_estimate(format: Format, size: u64) -> u64 {
    let growth = match format {
        Format::Obj | Format::Lua | Format::Stl => 4,
        Format::Gltf | Format::Ply => 6,
        Format::Fbx => 20,
    };
    size.saturating_mul(growth).saturating_add(4 << 20)
}

/// Cooks a model.
///
/// With `links`, its materials point to cooked textures. Without, it stands alone: a `.glb` embeds
/// its images, and an `.hmesh` keeps embedded ones and the paths of the others.
pub fn cook(source: &Source, recipe: &Recipe, links: Option<&Links>) -> Result<Cooked> {
    // From outside the pool, each of the many short parallel steps would wait for a thread to wake.
    rayon::scope(|_| {
        let mut scene = read::scene(source, Wanted::Everything(recipe.source_colors))?;
        scene.applies_image_metadata = source.format != Format::Gltf;
        let source_color_space = recipe.source_color_space.or(Some(colors::space_of(source.format)));
        cook_scene(scene, source.files, &Recipe { source_color_space, ..recipe.clone() }, links)
    })
}

/// An `.hmesh` file as plain binary glTF, in glTF's conventions, at a level of detail. `files` has the
/// images that it names.
pub fn hmesh_to_glb(bytes: &[u8], level: usize, files: &dyn Files) -> Result<Cooked> {
    let settings = MeshSettings {
        container: Some(Container::Glb),
        vertices: Some(Vertices::Float),
        ..MeshSettings::default()
    };
    let mut recipe = Recipe { keeps_order: true, ..Recipe::new(&settings, &Target::default())? };
    let scene = read::hmesh(open(bytes, level)?, level)?;
    if scene.geometries.iter().all(|geometry| geometry.vertices.normals().is_none()) {
        recipe.normals = Normals::None;
    }
    rayon::scope(|_| cook_scene(scene, files, &recipe, None))
}

/// An `.hmesh` file at rest as OBJ text, in its own axes and winding, with its transforms applied; and
/// warnings of what that leaves out.
pub fn hmesh_to_obj(bytes: &[u8], level: usize) -> Result<(String, Vec<String>)> {
    rayon::scope(|_| write::obj(open(bytes, level)?, level))
}

/// Opens a file to decode it at a level of detail. Parts with fewer levels will give their last.
fn open(bytes: &[u8], level: usize) -> Result<Model<'_>> {
    let model = Model::open(bytes)?;
    model.check_indices()?;
    let last = model.parts().iter().map(|part| part.lods.count as usize).max().unwrap_or(0);
    if level > last {
        bail!("there is no level {level}: the last is {last}");
    }
    Ok(model)
}

/// Leaves out what is hidden, and what the output has no way to draw.
fn keep_what_is_drawn(scene: &mut Scene, recipe: &Recipe) -> Result<()> {
    if !recipe.several_scenes {
        prune::other_scenes(scene);
    }
    if recipe.container == Container::Hmesh || recipe.flat {
        prune::variants(scene);
    }
    visibility::apply(scene)?;
    prune::unplaced_meshes(scene);
    instances::expand_unloadable(scene, recipe.gpu_instancing);
    Ok(())
}

fn cook_scene(mut scene: Scene, files: &dyn Files, recipe: &Recipe, links: Option<&Links>) -> Result<Cooked> {
    if !recipe.ignored.is_empty() {
        let (extension, ignored) = (recipe.container.extension(), recipe.ignored.join(", "));
        scene.warn(format!("these settings do not apply to a .{extension} file, and are ignored: {ignored}"));
    }
    keep_what_is_drawn(&mut scene, recipe)?;
    // A file of only spawn points, cameras or lights is a model too.
    let has_markers = scene.nodes.iter().any(|node| {
        node.mesh == NONE && (!node.name.is_empty() || node.parent != NONE || !node.passthrough.is_empty())
    });
    let source_space = Space {
        handedness: recipe.source_handedness.unwrap_or(scene.space.handedness),
        winding: recipe.source_winding.unwrap_or(scene.space.winding),
        uv_origin: recipe.source_uv_origin.unwrap_or(scene.space.uv_origin),
        up_axis: recipe.source_up_axis.unwrap_or(scene.space.up_axis),
    };
    materials::convert(&mut scene, files, links.is_some());
    space::to_gltf(&mut scene, source_space, recipe.scale);
    images::place(&mut scene, files, recipe, links)?;
    prune::unused_materials(&mut scene);
    if recipe.merge_materials {
        materials::merge(&mut scene);
    }
    geometry::complete(&mut scene, recipe)?;
    if recipe.batch {
        batch::merge_static(&mut scene, recipe)?;
        prune::unused_materials(&mut scene);
    }
    if recipe.flat {
        raylib::adapt(&mut scene)?;
    }
    space::from_gltf(&mut scene, recipe.space);

    let parts = parts::build(&mut scene, recipe);
    if parts.is_empty() && scene.clips.is_empty() && !has_markers {
        bail!("there is nothing to cook: it has no triangles, lines, points, animations or markers");
    }
    let mut warnings = std::mem::take(&mut scene.warnings);
    let (encoded, rounding) = match recipe.container {
        Container::Hmesh => (write::Encoded::plan(&scene.geometries, &parts, recipe)?, None),
        Container::Glb => write::plan_glb(&scene, &parts, recipe)?,
    };
    let count = |topology: Topology| {
        let matching = parts.iter().filter(|part| part.topology == topology);
        matching.map(|part| part.indices.len() / topology.corners()).sum()
    };
    let summary = Summary {
        parts: parts.len(),
        vertices: parts.iter().map(|part| part.vertices.len()).sum(),
        triangles: count(Topology::Triangles),
        lines: count(Topology::Lines),
        points: count(Topology::Points),
        gpu_bytes: encoded.parts.iter().map(|part| part.gpu_size() as u64).sum(),
        position_error: encoded.position_error,
        uv_error: encoded.uv_error,
    };
    let bytes = match recipe.container {
        Container::Hmesh => write::hmesh(&scene, &encoded, recipe, &mut warnings)?,
        Container::Glb => write::glb(&scene, &encoded, rounding, recipe)?,
    };
    let mut seen = std::collections::BTreeSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    Ok(Cooked { bytes, warnings, summary })
}

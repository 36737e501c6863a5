//! What a platform can load, and the formats that it prefers.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hotpot_runtime::PixelFormat;
use serde::{Deserialize, Serialize};

use super::{Container, Format, ImageFile, MAX_SIDE, Shape, Usage};

/// The names of the presets.
pub const PRESETS: [&str; 16] = [
    "desktop",
    "desktop-legacy",
    "d3d",
    "android",
    "ios",
    "gles3",
    "gles2",
    "gles1",
    "web",
    "raylib",
    "love",
    "bevy",
    "threejs",
    "godot",
    "bgfx",
    "webgpu",
];

static TARGETS: LazyLock<BTreeMap<String, Target>> =
    LazyLock::new(|| toml::from_str(include_str!("presets.toml")).expect("the presets are tested"));

/// When sides must be powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PowerOfTwo {
    /// Any size loads.
    Never,
    /// With mips, or a wrap other than clamp.
    WithMips,
    /// In every texture.
    Always,
}

/// Which mip chains load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Chain {
    /// Any number of levels.
    Any,
    /// One level, or all down to 1×1.
    WholeOrOne,
    /// The same, and in DDS the whole chain only for sides that are powers of two.
    PowerOfTwo,
    /// One level, or the whole chain of a block-compressed square whose side is a power of two.
    SquareBlocks,
}

/// Formats that load from any of some containers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Loads {
    /// The containers, best first.
    pub containers: Vec<Container>,
    /// The formats' names; `astc` stands for every block size.
    pub formats: Vec<String>,
    /// The shapes that load in these formats; empty for all of the platform's.
    #[serde(default)]
    pub shapes: Vec<Shape>,
    /// Whether they load only when marked sRGB.
    #[serde(default)]
    pub srgb_only: bool,
}

impl Loads {
    pub(super) fn takes_shape(&self, shape: Shape) -> bool {
        self.shapes.is_empty() || self.shapes.contains(&shape)
    }
}

/// The textures that a platform loads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Target {
    /// The preset's name, for messages; empty when there are no limits.
    pub name: String,
    /// The longest side.
    pub max_size: u32,
    /// The longest side of a 3D texture.
    pub max_size_3d: u32,
    /// The most array layers.
    pub max_layers: u32,
    /// The fewest rows in an uncompressed texture.
    pub min_height: u32,
    /// What the sides of an uncompressed texture should be multiples of, or else the engine complains.
    pub plain_multiple: u32,
    /// Whether level 0 must be a whole number of blocks.
    pub whole_blocks: bool,
    /// When sides must be powers of two.
    pub power_of_two: PowerOfTwo,
    /// Whether PVRTC textures must be square.
    pub square_pvrtc: bool,
    /// Which mip chains load.
    pub chain: Chain,
    /// Whether files may be marked sRGB.
    pub srgb: bool,
    /// Whether ASTC may hold high dynamic range.
    pub astc_hdr: bool,
    /// Whether 3D textures may have block formats.
    pub compressed_3d: bool,
    /// Whether a 2D HDR image is stored as the engine's own HDR loaders give it: bottom row first, with no mips.
    pub flat_hdr: bool,
    /// Whether uncompressed formats in KTX 2 get Zstandard by default.
    pub zstd: bool,
    /// The image files that the engine decodes itself.
    pub image_files: Vec<ImageFile>,
    /// Whether one of those takes the place of an uncompressed texture.
    pub prefers_image_files: bool,
    /// Whether games read height maps texel by texel, which the engine can do only from an image file.
    pub reads_heights: bool,
    /// Whether the engine applies their colour profiles and EXIF rotation.
    pub applies_metadata: bool,
    /// The shapes that load.
    pub shapes: Vec<Shape>,
    /// The formats that load from each container, best container first; empty for all.
    pub loads: Vec<Loads>,
    /// The formats that `auto` tries for each usage, best first.
    pub auto: BTreeMap<Usage, Vec<Format>>,
    /// The uncompressed formats that `auto` falls back on.
    pub plain: Vec<Format>,
    /// The formats that a quality floor or a budget may choose instead of the usual one.
    pub ladder: Vec<Format>,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            name: String::new(),
            max_size: MAX_SIDE,
            max_size_3d: 2048,
            max_layers: 2048,
            min_height: 1,
            plain_multiple: 1,
            whole_blocks: false,
            power_of_two: PowerOfTwo::Never,
            square_pvrtc: false,
            chain: Chain::Any,
            srgb: true,
            astc_hdr: false,
            compressed_3d: true,
            flat_hdr: false,
            zstd: false,
            image_files: Vec::new(),
            prefers_image_files: false,
            reads_heights: false,
            applies_metadata: false,
            shapes: <Shape as clap::ValueEnum>::value_variants().to_vec(),
            loads: Vec::new(),
            auto: BTreeMap::new(),
            plain: Vec::new(),
            ladder: Vec::new(),
        }
    }
}

impl Target {
    /// One of [`PRESETS`].
    pub fn preset(name: &str) -> Option<Self> {
        TARGETS.get(name).map(|target| Self { name: name.to_owned(), ..target.clone() })
    }

    /// No limits, and `desktop`'s choices for `format = auto`.
    pub fn unlimited() -> Self {
        let Self { auto, plain, ladder, .. } = TARGETS["desktop"].clone();
        Self {
            auto,
            plain,
            ladder,
            max_size_3d: MAX_SIDE,
            max_layers: MAX_SIDE,
            astc_hdr: true,
            ..Self::default()
        }
    }

    /// Whether an uncompressed texture of this size loads as it is, with no complaint.
    pub(super) fn takes_plain(&self, [width, height]: [u32; 2]) -> bool {
        height >= self.min_height
            && [width, height].iter().all(|side| side.is_multiple_of(self.plain_multiple))
    }

    /// The containers that load, best first.
    pub fn containers(&self) -> Vec<Container> {
        let mut containers = Vec::new();
        let all = <Container as clap::ValueEnum>::value_variants().iter().filter(|_| self.loads.is_empty());
        for container in self.loads.iter().flat_map(|loads| &loads.containers).chain(all) {
            if !containers.contains(container) {
                containers.push(*container);
            }
        }
        containers
    }

    /// Whether `container` can hold `format`, and the platform loads that.
    pub fn loads(&self, container: Container, format: PixelFormat) -> bool {
        container.stored(format).is_some()
            && (self.loads.is_empty() || self.entry(container, format).is_some())
    }

    /// The first entry of [`loads`](Self::loads) that lists both.
    pub(super) fn entry(&self, container: Container, format: PixelFormat) -> Option<&Loads> {
        let family = if format.is_astc() { "astc" } else { "" };
        self.loads.iter().find(|loads| {
            loads.containers.contains(&container)
                && loads.formats.iter().any(|listed| listed == family || listed == format.info().name)
        })
    }

    /// The formats that `auto` tries for a usage, best first.
    pub fn candidates(&self, usage: Usage) -> impl Iterator<Item = PixelFormat> {
        // A mask that is not grey is data.
        let usages =
            if usage.is_mask() { [Some(Usage::Mask), Some(Usage::Data)] } else { [Some(usage), None] };
        let preferred = usages.into_iter().flatten().filter_map(|usage| self.auto.get(&usage)).flatten();
        preferred.chain(&self.plain).filter_map(Format::fixed)
    }
}

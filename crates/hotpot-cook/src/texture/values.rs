//! Settings whose values have a small syntax of their own.

use std::fmt;
use std::str::FromStr;

use hotpot_runtime::PixelFormat;
use schemars::json_schema;

/// Reads and writes a type in manifests as it is typed on the command line. A bare number or boolean
/// stands for its text.
macro_rules! spelt_as_text {
    ($name:ident, $schema:expr) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                as_text(serde_json::Value::deserialize(deserializer)?)
                    .parse()
                    .map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $schema
            }
        }
    };
}

/// A list stands for its items with commas between.
fn as_text(value: serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => text,
        serde_json::Value::Array(items) => items.into_iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// The `format` setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Chosen from the usage, the platform and the image.
    Auto,
    /// This format, in the byte order and range that the container and usage call for.
    Fixed(PixelFormat),
}

impl Format {
    /// The format, unless this is `auto`.
    pub fn fixed(&self) -> Option<PixelFormat> {
        match *self {
            Self::Auto => None,
            Self::Fixed(format) => Some(format),
        }
    }

    /// The formats that can be asked for.
    pub fn choices() -> impl Iterator<Item = PixelFormat> {
        PixelFormat::ALL.iter().copied().filter(Self::is_choice)
    }

    fn is_choice(&format: &PixelFormat) -> bool {
        use PixelFormat::*;
        let read_only = [Bgrx8, R8Uint, Rg32f, Rgb10a2, Rg11b10f, Bc6hSigned];
        Self::setting_for(format) == format
            && format.info().family != hotpot_runtime::Family::Snorm
            && !read_only.contains(&format)
    }

    /// The format that one asks for to get `stored`, which may be its variant for a container or usage.
    pub fn setting_for(stored: PixelFormat) -> PixelFormat {
        use PixelFormat::*;
        match stored {
            Argb4444 => Rgba4444,
            Argb1555 => Rgba5551,
            Bgr8 => Rgb8,
            Pvrtc4Rgb => Pvrtc4,
            Pvrtc2Rgb => Pvrtc2,
            _ => PixelFormat::ALL.iter().copied().find(|low| low.high_range() == stored).unwrap_or(stored),
        }
    }

    fn names() -> Vec<&'static str> {
        let formats = Self::choices().map(|format| format.info().name);
        ["auto"].into_iter().chain(formats).chain(["dxt1", "dxt3", "dxt5"]).collect()
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.to_ascii_lowercase();
        let name = match name.as_str() {
            "auto" => return Ok(Self::Auto),
            "dxt1" => "bc1",
            "dxt3" => "bc2",
            "dxt5" => "bc3",
            name => name,
        };
        let format = PixelFormat::ALL
            .iter()
            .copied()
            .filter(|format| format.info().name == name)
            .find(Self::is_choice);
        format.map(Self::Fixed).ok_or_else(|| {
            format!("unknown variant `{text}`, expected one of `{}`", Self::names().join("`, `"))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Fixed(format) => format.fmt(f),
        }
    }
}

spelt_as_text!(Format, json_schema!({"type": "string", "enum": Format::names()}));

/// The `mips` setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mips {
    /// Down to 1×1.
    Full,
    /// At most this many levels; `none` is 1.
    Count(u32),
    /// Each source image is followed by its hand-made levels, and the chain is completed from the last.
    Given,
}

impl FromStr for Mips {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.parse()) {
            ("full", _) => Ok(Self::Full),
            ("none", _) => Ok(Self::Count(1)),
            ("given", _) => Ok(Self::Given),
            (_, Ok(count @ 1..)) => Ok(Self::Count(count)),
            _ => Err(format!("`{text}` is not `full`, `none`, `given` or a count from 1")),
        }
    }
}

impl fmt::Display for Mips {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full => f.write_str("full"),
            Self::Count(1) => f.write_str("none"),
            Self::Count(count) => count.fmt(f),
            Self::Given => f.write_str("given"),
        }
    }
}

spelt_as_text!(
    Mips,
    json_schema!({"anyOf": [{"enum": ["full", "none", "given"]}, {"type": "integer", "minimum": 1}]})
);

/// The `resize` setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resize {
    /// To this width and height.
    To(u32, u32),
    /// To this percentage of each side.
    Percent(f32),
    /// Each side to its nearest power of two.
    PowerOfTwo,
    /// To whole blocks, where the platform needs them to compress the image.
    Blocks,
}

impl FromStr for Resize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "pow2" {
            Ok(Self::PowerOfTwo)
        } else if text == "blocks" {
            Ok(Self::Blocks)
        } else if let Some(Ok(percent @ 0.001..=1e7)) =
            text.strip_suffix('%').map(|number| number.trim().parse())
        {
            Ok(Self::Percent(percent))
        } else if let Some((width, height)) = text.split_once(['x', 'X', '×', ','])
            && let (Ok(width @ 1..), Ok(height @ 1..)) = (width.trim().parse(), height.trim().parse())
        {
            Ok(Self::To(width, height))
        } else {
            Err(format!(
                "`{text}` is not a size such as `512x256`, a percentage such as `50%`, `pow2` or `blocks`"
            ))
        }
    }
}

impl fmt::Display for Resize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::To(width, height) => write!(f, "{width}x{height}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
            Self::PowerOfTwo => f.write_str("pow2"),
            Self::Blocks => f.write_str("blocks"),
        }
    }
}

spelt_as_text!(Resize, json_schema!({"type": "string", "pattern": "^(pow2|blocks|[0-9.]+%|[0-9]+x[0-9]+)$"}));

/// What a filter sees past one edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WrapMode {
    /// The edge texel.
    #[default]
    Clamp,
    /// The opposite side.
    Repeat,
    /// The image reflected.
    Mirror,
}

impl WrapMode {
    const NAMES: [(&str, Self); 3] =
        [("clamp", Self::Clamp), ("repeat", Self::Repeat), ("mirror", Self::Mirror)];

    /// The texel that stands at `position` on an axis of `size` texels.
    pub fn index(self, position: isize, size: usize) -> usize {
        let size = size as isize;
        let index = match self {
            Self::Clamp => position.clamp(0, size - 1),
            Self::Repeat => position.rem_euclid(size),
            Self::Mirror => position.rem_euclid(2 * size).min((-1 - position).rem_euclid(2 * size)),
        };
        index as usize
    }
}

/// The `wrap` setting: across, down, and through a 3D texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wrap(pub [WrapMode; 3]);

impl Wrap {
    /// Across and down.
    pub fn planar(self) -> [WrapMode; 2] {
        [self.0[0], self.0[1]]
    }
}

impl FromStr for Wrap {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mode =
            |word: &str| WrapMode::NAMES.iter().find(|(name, _)| *name == word.trim()).map(|known| known.1);
        match text.split(',').map(mode).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[all]) => Ok(Self([all; 3])),
            Some(&[x, y]) => Ok(Self([x, y, WrapMode::Clamp])),
            Some(&[x, y, z]) => Ok(Self([x, y, z])),
            _ => Err(format!(
                "`{text}` is not `clamp`, `repeat`, `mirror`, or one for each axis as in `repeat,clamp`"
            )),
        }
    }
}

impl fmt::Display for Wrap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.map(|mode| WrapMode::NAMES[mode as usize].0).join(","))
    }
}

spelt_as_text!(
    Wrap,
    json_schema!({"type": ["string", "array"], "examples": ["clamp", "repeat", "mirror", "repeat,clamp"]})
);

/// Indexes a texel followed by the constants 0 and 1.
const SELECTORS: &str = "rgba01";

/// The `swizzle` setting: for each output channel, an index into red, green, blue, alpha, 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle(pub [usize; 4]);

impl Swizzle {
    /// The selector of alpha.
    pub const ALPHA: usize = 3;
    /// The selector of the constant 1.
    pub const ONE: usize = 5;
    /// What channels that are not named hold: black, opaque.
    const UNNAMED: [usize; 4] = [4, 4, 4, Self::ONE];
}

impl Default for Swizzle {
    fn default() -> Self {
        Self([0, 1, 2, 3])
    }
}

impl FromStr for Swizzle {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named: Option<Vec<_>> =
            text.chars().map(|letter| SELECTORS.find(letter.to_ascii_lowercase())).collect();
        let named = named.filter(|named| (1..=4).contains(&named.len()));
        let named = named.ok_or_else(|| format!("`{text}` is not up to four of r, g, b, a, 0 and 1"))?;
        let mut selectors = Self::UNNAMED;
        selectors[..named.len()].copy_from_slice(&named);
        Ok(Self(selectors))
    }
}

impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|&selector| f.write_str(&SELECTORS[selector..=selector]))
    }
}

spelt_as_text!(Swizzle, json_schema!({"type": "string", "pattern": "^[rgba01]{1,4}$"}));

/// The `channels` setting: for each output channel, a source image and a [`Swizzle`] selector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channels(pub [(usize, usize); 4]);

impl FromStr for Channels {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("`{text}` is not up to four channels such as `r,r,g` or `1.r,2.g,0,1`");
        let entries: Vec<&str> = if text.contains([',', '.']) {
            text.split(',').collect()
        } else {
            text.matches(|_| true).collect()
        };
        if !(1..=4).contains(&entries.len()) {
            return Err(invalid());
        }
        let mut channels = Swizzle::UNNAMED.map(|selector| (0, selector));
        let mut next_image = 0;
        for (channel, entry) in channels.iter_mut().zip(entries) {
            let (image, letter) = match entry.trim().split_once('.') {
                Some((number, letter)) => {
                    (number.parse::<usize>().ok().and_then(|n| n.checked_sub(1)), letter)
                }
                None => (Some(next_image), entry.trim()),
            };
            let selector = SELECTORS.find(letter).filter(|_| letter.len() == 1);
            let (image, selector) = image.zip(selector).ok_or_else(invalid)?;
            *channel = if selector <= Swizzle::ALPHA { (image, selector) } else { (0, selector) };
            next_image += usize::from(selector <= Swizzle::ALPHA);
        }
        Ok(Self(channels))
    }
}

impl fmt::Display for Channels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.0.map(|(image, selector)| match &SELECTORS[selector..=selector] {
            constant @ ("0" | "1") => constant.to_owned(),
            letter => format!("{}.{letter}", image + 1),
        });
        f.write_str(&entries.join(","))
    }
}

spelt_as_text!(Channels, json_schema!({"type": ["string", "array"], "examples": ["r,r,r", "1.r,2.g,0,1"]}));

/// The `zstd` setting: a compression level, or 0 for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Zstd(pub u8);

impl Zstd {
    /// What `true` stands for: most of the gain of the slowest levels, at about the speed of encoding.
    pub const ON: Self = Self(6);
}

impl FromStr for Zstd {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.parse()) {
            ("true", _) => Ok(Self::ON),
            ("false", _) => Ok(Self(0)),
            (_, Ok(level @ 0..=22)) => Ok(Self(level)),
            _ => Err(format!("`{text}` is not `true`, `false` or a level from 1 to 22")),
        }
    }
}

impl fmt::Display for Zstd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

spelt_as_text!(Zstd, json_schema!({"type": ["boolean", "integer"], "minimum": 0, "maximum": 22}));

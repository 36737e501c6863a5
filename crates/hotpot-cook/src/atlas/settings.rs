//! The settings of an atlas, beyond those of its pages' textures.

use serde::{Deserialize, Serialize};

/// How sprites are laid out. The texture settings apply to the pages, with `max-size` as the page size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema, clap::Args)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[command(next_help_heading = "Atlas settings")]
pub struct AtlasSettings {
    /// Cut off each sprite's transparent edges, and record where it lay. Default: true, unless
    /// the usage is not a colour
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trim: Option<bool>,
    /// Let sprites lie turned a quarter clockwise where that packs tighter. Phaser cannot draw these.
    /// Default: false
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotate: Option<bool>,
    /// Transparent texels between the borders of neighbouring sprites. Default: 0
    #[arg(long, value_name = "TEXELS")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub padding: Option<u8>,
    /// The border around each sprite that repeats its edge, so that filtering never reaches a
    /// neighbour. Blocks and mips widen it. Default: 1
    #[arg(long, value_name = "TEXELS")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extrude: Option<u8>,
}

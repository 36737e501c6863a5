//! The words that artists and their tools put in the names of images.

use std::sync::LazyLock;

use foldhash::fast::FixedState;

use super::siblings::Kinds;
use crate::texture::Usage::{self, Cutout, Data, Height, Mask, Normal, PixelArt, Ui};

/// What a word says of the image, and so how much other evidence it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// A word that only ever names this kind of map.
    Technical(Usage),
    /// One of hotpot's own suffixes.
    Suffix(Usage),
    /// A word for normals that is also a button's state or a compass point. The texels can tell.
    Normals(Usage),
    /// A word for a grey map that now and then describes a picture.
    Term(Usage),
    /// An everyday word that also names a grey map.
    Everyday(Usage),
    /// A word or letter that names a grey map only among a material's other maps.
    Doubtful(Usage),
    /// The same for packed channels, which look like any picture.
    Packed(Usage),
    /// A word that says nothing of its own image, but something of its siblings.
    Other,
}

/// A word or phrase, in lower case and with no separators.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub word: &'static str,
    pub meaning: Meaning,
    /// What a file with this word is to its siblings.
    pub kind: Kinds,
    /// The siblings that show the word to have its everyday sense.
    pub rivals: Kinds,
}

/// Meaning, kind, rivals and words.
const ROWS: &[(Meaning, Kinds, Kinds, &str)] = {
    use Meaning::{Doubtful, Everyday, Normals, Other, Packed, Suffix, Technical, Term};
    const NONE: Kinds = Kinds::NONE;
    const MAP: Kinds = Kinds::CERTAIN_MAP;
    const CONTROL: Kinds = Kinds::CONTROL;
    const STATE: Kinds = Kinds::STATE.with(CONTROL);
    const LETTER: Kinds = Kinds::LETTER.with(CONTROL);
    const SUBSTANCE: Kinds = Kinds::SUBSTANCE.with(CONTROL);
    &[
        (Technical(Normal), MAP, NONE, "normalmap normalsmap nmap nrmmap normmap tangentnormal ddn"),
        (Technical(Normal), MAP, NONE, "normalgl normalogl normalopengl normaldx normaldirectx norgl nordx"),
        (Technical(Normal), Kinds::NORMALS, STATE, "nrm nrml"),
        (Normals(Normal), Kinds::NORMALS, STATE, "normal normals norm nor nml nm local"),
        (Normals(Normal), Kinds::NORMALS, STATE.with(LETTER), "n"),
        // Two channels cannot hold a Z of either sign, nor a height in alpha.
        (Technical(Data), MAP, NONE, "objectnormal objectspacenormal objectspacenormals normalobject ddna"),
        (Technical(Data), MAP, NONE, "worldnormal worldspacenormal worldspacenormals normalworld"),
        (Normals(Data), Kinds::NORMALS, NONE, "nh normalheight"),
        (Technical(Data), MAP, NONE, "orm ormh orme rma rmao rmo mra mrao mro maos aorm aomr"),
        (Technical(Data), MAP, NONE, "metalrough metalroughness metallicroughness metalnessroughness"),
        (Technical(Data), MAP, NONE, "roughnessmetallic roughnessmetalness roughnessmetal"),
        (Technical(Data), MAP, NONE, "occlusionroughmetal occlusionroughnessmetallic aoroughmetal"),
        (Technical(Data), MAP, NONE, "occlusionroughnessmetalness occlusionroughnessmetal"),
        (Technical(Data), MAP, NONE, "metallicsmoothness metalsmoothness metallicgloss metallicglossiness"),
        (Technical(Data), MAP, NONE, "maskmap flowmap splatmap"),
        (Packed(Data), NONE, Kinds::BODY_PART.with(CONTROL), "arm"),
        (Packed(Data), NONE, CONTROL, "mr rm ms omr ord ordp packed roughmetal flow splat"),
        (Technical(Mask), MAP, CONTROL, "roughness metalness glossiness smoothness specularlevel rgh"),
        (Technical(Mask), MAP, CONTROL, "ao ambientocclusion occlusion"),
        (Technical(Mask), MAP, NONE, "roughnessmap metalnessmap metallicmap glossmap aomap occlusionmap"),
        (Technical(Mask), MAP, NONE, "opacitymap alphamap"),
        (Term(Mask), Kinds::METAL, SUBSTANCE, "metallic metalic"),
        (Term(Mask), Kinds::ROUGHNESS, SUBSTANCE, "gloss"),
        (Term(Mask), NONE, CONTROL, "opacity occ cavity curvature thickness transmission anisotropy"),
        (Everyday(Mask), Kinds::ROUGHNESS, SUBSTANCE, "rough"),
        (Everyday(Mask), Kinds::HEIGHT, CONTROL, "bump bumpmap"),
        (Everyday(Mask), NONE, Kinds::BODY_PART, "mask masks msk"),
        (Everyday(Mask), NONE, CONTROL, "alpha transparency"),
        (Doubtful(Mask), Kinds::METAL, SUBSTANCE, "metal met mtl"),
        (Doubtful(Mask), NONE, LETTER, "r m g o"),
        (Technical(Height), MAP, CONTROL, "heightmap heightfield displacement displacementmap dispmap"),
        (Term(Height), Kinds::HEIGHT, CONTROL, "disp displ displace hgt"),
        (Everyday(Height), Kinds::HEIGHT, Kinds::DIMENSION.with(CONTROL), "height heights elevation"),
        (Doubtful(Height), NONE, Kinds::DIMENSION.with(CONTROL), "depth"),
        (Doubtful(Height), NONE, LETTER, "h"),
        (Suffix(Data), NONE, CONTROL, "data"),
        (Suffix(Cutout), NONE, NONE, "cutout"),
        (Suffix(Ui), NONE, NONE, "ui"),
        (Suffix(PixelArt), NONE, NONE, "pixelart"),
        (Other, MAP, NONE, "albedo albedomap diffuse diffusemap diff basecolor basecolour basemap"),
        (Other, MAP, NONE, "emissive emission specular spec specgloss"),
        (Other, Kinds::COLOR, NONE, "color colour col clr alb dif bc c d"),
        (Other, NONE, NONE, "a e s"),
        (Other, Kinds::LETTER, NONE, "b f i j k l q u v w x y z ne nw se sw"),
        (Other, Kinds::STATE, NONE, "hover hovered over pressed press pushed down clicked click active"),
        (Other, Kinds::STATE, NONE, "inactive disabled disable selected select sel focus focused checked"),
        (Other, Kinds::STATE, NONE, "highlight highlighted locked easy hard"),
        (Other, Kinds::SUBSTANCE, NONE, "wood wooden stone iron steel gold silver bronze copper glass brick"),
        (Other, Kinds::SUBSTANCE, NONE, "plastic leather concrete dirt grass sand ice smooth polished matte"),
        (Other, Kinds::BODY_PART, NONE, "leg legs head hand foot torso body hat helmet"),
        (Other, Kinds::DIMENSION, NONE, "width length weight"),
    ]
};

static ENTRIES: LazyLock<std::collections::HashMap<&str, Entry, FixedState>> = LazyLock::new(|| {
    let entries = ROWS.iter().flat_map(|&(meaning, kind, rivals, words)| {
        words.split(' ').map(move |word| (word, Entry { word, meaning, kind, rivals }))
    });
    entries.collect()
});

pub(super) fn find(phrase: &str) -> Option<Entry> {
    ENTRIES.get(phrase).copied()
}

/// Whether a phrase still means the same with separators between its words.
///
/// `rusty_metal_rough` is the roughness of rusty metal, and `old_world_normal` the normals of an old world.
pub(super) fn may_be_split(phrase: &str) -> bool {
    let is_description = ["metalrough", "metalroughness", "metalsmoothness", "roughmetal"].contains(&phrase);
    !is_description && !["worldnormal", "objectnormal", "normalworld", "normalobject"].contains(&phrase)
}

/// Whether a word may follow a map's word without changing what it is.
pub(super) fn is_qualifier(word: &str) -> bool {
    let is_version = matches!(word, "lod" | "mip" | "udim" | "var" | "variant" | "alt" | "copy" | "final");
    let is_size = matches!(word, "hd" | "sd" | "hi" | "lo" | "high" | "low" | "hires" | "lowres" | "res");
    let is_encoding = matches!(word, "bit" | "bits" | "raw" | "linear" | "utility" | "gl" | "ogl" | "opengl");
    let is_format = matches!(word, "png" | "jpg" | "jpeg" | "tga" | "tif" | "tiff" | "exr" | "psd" | "dds");
    let is_filler = matches!(word, "map" | "tex" | "texture" | "img" | "open" | "baked" | "bake");
    is_version || is_size || is_encoding || is_format || is_filler || means_directx(word)
}

pub(super) fn means_directx(word: &str) -> bool {
    matches!(word, "dx" | "directx" | "normaldx" | "normaldirectx" | "nordx")
}

/// Whether a word shows that the image is part of a user interface.
pub(super) fn is_control(word: &str) -> bool {
    matches!(word, "button" | "btn" | "checkbox" | "cursor" | "icon" | "tab" | "toggle" | "slider")
}

#[test]
fn no_word_has_two_meanings() {
    assert_eq!(ENTRIES.len(), ROWS.iter().map(|row| row.3.split(' ').count()).sum::<usize>());
}

//! Weighs a name's keyword against its siblings: the more everyday the word, the more evidence it needs.

use std::borrow::Borrow;

use super::name::{Keyword, Name};
use super::siblings::{Kinds, Siblings, Support};
use super::vocabulary::Meaning;
use super::{Check, Clue, Guess, Reason};
use crate::texture::Usage;

/// What a keyword comes to.
enum Outcome {
    Certain,
    Needs(Check),
    Nothing,
}

pub(super) fn guess<S: Borrow<Siblings>>(
    name: &Name<'_>,
    siblings: impl FnOnce() -> S,
) -> Option<(Guess, Reason)> {
    let (keyword, support, outcome) = match name.last_keyword() {
        Some(keyword) if keyword.entry.meaning != Meaning::Other => {
            let siblings = siblings();
            let support = siblings.borrow().support(name, &keyword);
            let outcome = weigh(name, &keyword, support, siblings.borrow());
            (keyword, support, outcome)
        }
        Some(keyword) if [Kinds::CERTAIN_MAP, Kinds::COLOR].contains(&keyword.entry.kind) => return None,
        _ => name.keywords().find_map(|keyword| {
            let check = check_for_inner(&keyword)?;
            Some((keyword, Support::Alone, Outcome::Needs(check)))
        })?,
    };
    let check = match outcome {
        Outcome::Certain => None,
        Outcome::Needs(check) => Some(check),
        Outcome::Nothing => return None,
    };
    let usage = usage_of(keyword.entry.meaning)?;
    let may_be_normals = usage == Usage::Normal || check == Some(Check::GreyOrNormals);
    let guess = Guess { usage, green_down: may_be_normals && name.says_directx(), check };
    // Siblings are named in the reason only where they counted.
    let is_enough =
        check.is_none() && matches!(keyword.entry.meaning, Meaning::Technical(_) | Meaning::Suffix(_));
    let support = if is_enough { Support::Alone } else { support };
    Some((guess, Reason(Clue::Word(keyword.entry.word, support))))
}

fn usage_of(meaning: Meaning) -> Option<Usage> {
    use Meaning::{Doubtful, Everyday, Normals, Other, Packed, Suffix, Technical, Term};
    match meaning {
        Technical(usage) | Suffix(usage) | Normals(usage) | Term(usage) => Some(usage),
        Everyday(usage) | Doubtful(usage) | Packed(usage) => Some(usage),
        Other => None,
    }
}

/// A keyword that other words follow, as in `normal_brick` or `heightmap_island`, counts only where the
/// texels can prove it.
fn check_for_inner(keyword: &Keyword) -> Option<Check> {
    match keyword.entry.meaning {
        Meaning::Technical(Usage::Normal) => Some(Check::Relief),
        Meaning::Normals(Usage::Normal) if keyword.entry.word.starts_with("nor") => Some(Check::Relief),
        Meaning::Technical(Usage::Mask | Usage::Height) => Some(Check::GreyNotSprite),
        _ => None,
    }
}

fn weigh(name: &Name<'_>, keyword: &Keyword, support: Support, siblings: &Siblings) -> Outcome {
    use Outcome::{Certain, Needs, Nothing};
    use Support::{Alone, Likely, Material, Series};
    let (word, start) = (keyword.entry.word, keyword.words.start);
    let previous = name.phrase_ending_at(start).map(|previous| previous.entry);
    // `AlbedoTransparency` and `SpecularSmoothness` are colour, with the second map in alpha.
    let follows_color =
        previous.is_some_and(|entry| entry.meaning == Meaning::Other && entry.kind == Kinds::CERTAIN_MAP);
    let is_letter = word.len() == 1;
    match (keyword.entry.meaning, support) {
        (Meaning::Other, _) => Nothing,
        (Meaning::Suffix(_), _) if start == 0 => Nothing,
        (Meaning::Suffix(_), Series) => Nothing,
        (Meaning::Suffix(_), _) => Certain,

        (Meaning::Technical(Usage::Normal) | Meaning::Normals(_), Series) => Needs(Check::Relief),
        // `normal_map` may be the map of a game's normal level.
        (Meaning::Technical(Usage::Normal), Alone) if name.word(start + 1) == "map" => Needs(Check::Normals),
        (Meaning::Normals(_), _) if is_letter && start == 0 => Needs(Check::Relief),
        (Meaning::Normals(_), Material) if word.starts_with("nor") => Certain,
        (Meaning::Normals(_), _) if word.starts_with("nor") && names_an_api(name) => Certain,
        (Meaning::Normals(_), _) => Needs(Check::Normals),

        (meaning, _) if follows_color && usage_of(meaning).is_some_and(Usage::is_mask) => {
            Needs(Check::GreyNotSprite)
        }
        (Meaning::Technical(_), Series) => Needs(Check::GreyNotSprite),
        (Meaning::Technical(_), _) => Certain,

        _ if siblings.has_maps_of(name, keyword) => Nothing,
        (Meaning::Term(_), Series) => Needs(Check::GreyNotSprite),
        // Quake's gloss maps are specular colour.
        (Meaning::Term(_), Material) if word != "gloss" => Certain,
        (Meaning::Term(_), _) => Needs(Check::Grey),

        // Either both maps in one image, or the roughness of some metal: numbers in any case.
        _ if word == "rough" && name.word(start.wrapping_sub(1)) == "metal" => Needs(Check::NotSprite),
        (_, Series) => Nothing,
        _ if word.starts_with("bump") => Needs(Check::GreyOrNormals),
        (_, Material) if matches!(word, "mask" | "masks" | "msk" | "m") => Needs(Check::NotSprite),
        _ if matches!(word, "mask" | "masks" | "msk") => Needs(Check::GreyOrWeights),
        (Meaning::Everyday(_) | Meaning::Doubtful(_), Material) => Needs(Check::Grey),
        (Meaning::Doubtful(_), Likely) if is_letter && start == 0 => Nothing,
        (Meaning::Everyday(_), _) | (Meaning::Doubtful(_), Likely) => Needs(Check::GreyNotSprite),
        (Meaning::Doubtful(_), Alone) => Nothing,

        (Meaning::Packed(_), Material) => Needs(Check::NotSprite),
        (Meaning::Packed(_), _) if matches!(word, "flow" | "splat" | "packed" | "roughmetal") => Nothing,
        (Meaning::Packed(_), Likely) => Needs(Check::NotSprite),
        (Meaning::Packed(_), Alone) if word.len() > 2 && name.is_acronym(start) => Needs(Check::NotSprite),
        (Meaning::Packed(_), Alone) => Nothing,
    }
}

/// Only a normal map needs to say whether it is for OpenGL or DirectX.
fn names_an_api(name: &Name<'_>) -> bool {
    name.says_directx() || name.words().any(|word| matches!(word, "gl" | "ogl" | "opengl"))
}

//! Splits a file name into words, and finds the one that says what the image is.

use std::ops::Range;

use super::vocabulary::{self, Entry, Meaning};

/// The most words in one of the vocabulary's entries, as in `OcclusionRoughnessMetallic`.
const LONGEST_PHRASE: usize = 4;

/// A file name without its folders.
pub(super) struct Name<'a> {
    pub extension: &'a str,
    /// The words in lower case, with nothing between them.
    letters: String,
    words: Vec<Word>,
    has_lower_case: bool,
}

struct Word {
    /// Its place in [`Name::letters`].
    span: Range<usize>,
    is_upper_case: bool,
    follows_separator: bool,
}

/// An entry of the vocabulary, and which of a name's words spell it.
pub(super) struct Keyword {
    pub entry: Entry,
    pub words: Range<usize>,
}

impl<'a> Name<'a> {
    pub fn new(path: &'a str) -> Self {
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
        let mut name = Self {
            extension,
            letters: String::with_capacity(stem.len()),
            words: Vec::with_capacity(8),
            has_lower_case: stem.bytes().any(|byte| byte.is_ascii_lowercase()),
        };
        for run in stem.split(|letter: char| !letter.is_alphanumeric()).filter(|run| !run.is_empty()) {
            let mut start = 0;
            for end in (1..=run.len()).filter(|&at| at == run.len() || starts_word(run.as_bytes(), at)) {
                name.push(&run[start..end], start == 0);
                start = end;
            }
        }
        name.letters.make_ascii_lowercase();
        name
    }

    fn push(&mut self, word: &str, follows_separator: bool) {
        let span = self.letters.len()..self.letters.len() + word.len();
        let is_upper_case = word.bytes().all(|byte| byte.is_ascii_uppercase());
        self.letters.push_str(word);
        self.words.push(Word { span, is_upper_case, follows_separator });
    }

    /// A word in lower case, or nothing for an index that is out of range.
    pub fn word(&self, index: usize) -> &str {
        self.words.get(index).map_or("", |word| &self.letters[word.span.clone()])
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        (0..self.words.len()).map(|index| self.word(index))
    }

    /// The first `count` words, joined: what the maps of one material have in common.
    pub fn prefix(&self, count: usize) -> &str {
        &self.letters[..self.words[..count].last().map_or(0, |word| word.span.end)]
    }

    /// All the words, joined.
    pub fn whole(&self) -> &str {
        &self.letters
    }

    /// Whether a word stands out in capitals, as `ARM` does in `Door_ARM`.
    pub fn is_acronym(&self, index: usize) -> bool {
        self.has_lower_case && self.words[index].is_upper_case
    }

    /// Whether the name has Unreal's prefix for a texture, `T_`.
    pub fn has_texture_prefix(&self) -> bool {
        self.words.len() > 2 && self.word(0) == "t" && self.words[1].follows_separator
    }

    /// Whether the name gives a resolution such as `4k`, as the libraries of scanned materials do.
    pub fn has_resolution(&self) -> bool {
        (0..self.words.len()).any(|index| self.is_unit(index) && self.word(index) == "k")
    }

    /// Whether the name says DirectX, anywhere.
    pub fn says_directx(&self) -> bool {
        (0..self.words.len()).any(|index| {
            let word = self.word(index);
            vocabulary::means_directx(word) || (word == "direct" && self.word(index + 1) == "x")
        })
    }

    /// The last word that is not a number, resolution, tile or variant, if the vocabulary has it.
    pub fn last_keyword(&self) -> Option<Keyword> {
        let last = self.keyword_before(self.words.len())?;
        let earlier = || self.keyword_before(last.words.start);
        let earlier = match self.word(last.words.start) {
            // Poliigon ends every map's name with its workflow, as in `Tiles_COL_2K_METALNESS`.
            "metalness" | "specular" if self.word(last.words.start.wrapping_sub(1)) == "k" => {
                earlier().filter(|map| self.words[map.words.start].is_upper_case)
            }
            // A letter after a map's word is a variant, as in `wall_normal_b`.
            "a" | "b" | "c" | "d" | "e" | "f" => earlier().filter(|map| {
                matches!(map.entry.meaning, Meaning::Technical(_)) || map.entry.word == "normal"
            }),
            _ => None,
        };
        earlier.or(Some(last))
    }

    /// Every keyword, from the last to the first.
    pub fn keywords(&self) -> impl Iterator<Item = Keyword> {
        (1..=self.words.len()).rev().filter_map(|end| self.phrase_ending_at(end))
    }

    fn keyword_before(&self, end: usize) -> Option<Keyword> {
        for end in (1..=end).rev() {
            // `map` is a qualifier, but `MaskMap` means more than `Mask`, so phrases are tried first.
            let phrase = self.phrase_ending_at(end);
            let is_qualifier = self.is_qualifier(end - 1);
            if !is_qualifier || phrase.as_ref().is_some_and(|phrase| phrase.words.len() > 1) {
                return phrase;
            }
        }
        None
    }

    /// The longest entry of the vocabulary whose last word is the one before `end`.
    pub fn phrase_ending_at(&self, end: usize) -> Option<Keyword> {
        (end.saturating_sub(LONGEST_PHRASE)..end).find_map(|start| {
            let words = &self.words[start..end];
            let entry =
                vocabulary::find(&self.letters[words[0].span.start..words[words.len() - 1].span.end])?;
            let is_split = words[1..].iter().any(|word| word.follows_separator);
            // Short entries would be spelt by chance, as `rm` is by `arrow_r_m`.
            let is_chance = words.len() > 1 && entry.word.len() < 5;
            (!is_chance && (!is_split || vocabulary::may_be_split(entry.word)))
                .then_some(Keyword { entry, words: start..end })
        })
    }

    fn is_number(&self, index: usize) -> bool {
        self.word(index).starts_with(|letter: char| letter.is_ascii_digit())
    }

    /// Whether a word is attached to the number before it, as in `4k`, `2x` and `16bit`.
    fn is_unit(&self, index: usize) -> bool {
        self.is_number(index.wrapping_sub(1)) && !self.words[index].follows_separator
    }

    fn is_qualifier(&self, index: usize) -> bool {
        match self.word(index) {
            "k" | "x" | "p" | "px" if self.is_unit(index) => true,
            "direct" => self.word(index + 1) == "x",
            "x" if self.word(index.wrapping_sub(1)) == "direct" => true,
            // Versions, scales and Mari's tiles: `v2`, `x2`, `u1_v1`.
            "u" | "v" | "x" => self.is_number(index + 1) && !self.words[index + 1].follows_separator,
            word => self.is_number(index) || vocabulary::is_qualifier(word),
        }
    }
}

/// Whether a new word starts at this byte of a run of letters and digits.
fn starts_word(run: &[u8], at: usize) -> bool {
    let (before, here) = (run[at - 1], run[at]);
    // In `AOMap`, the last capital belongs to the next word.
    let ends_acronym = before.is_ascii_uppercase() && run.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    before.is_ascii_digit() != here.is_ascii_digit()
        || (here.is_ascii_uppercase() && (!before.is_ascii_uppercase() || ends_acronym))
}

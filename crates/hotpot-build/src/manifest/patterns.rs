//! The patterns of all rules and atlases, matched together.
//!
//! Most patterns hold some plain text that few paths do. One pass over a path finds all such texts, and
//! only their patterns are tried, so a thousand rules cost little more than one.

use aho_corasick::AhoCorasick;

use crate::paths;

/// One pattern of a `match` key.
pub struct Pattern {
    /// As it was written, and where.
    pub text: String,
    pub origin: String,
    pub owner: Owner,
    /// In its plain form.
    pub glob: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Rule(usize),
    Atlas(usize),
}

impl Pattern {
    pub fn new(text: String, origin: String, owner: Owner) -> Result<Self, fast_glob::Error> {
        let plain = paths::compose(&text).replace('\\', "/");
        let plain = plain.trim_start_matches("./").trim_start_matches('/');
        // The matcher would take a `!` at the start for negation.
        let glob = [
            if plain.starts_with('!') { "\\" } else { "" },
            plain,
            if plain.ends_with('/') { "**" } else { "" },
        ]
        .concat();
        fast_glob::validate(&glob).map(|()| Self { text, origin, owner, glob })
    }

    /// The longest text that every path it matches must hold.
    fn needle(&self) -> &str {
        // Choices may nest, so all from the first to the last is passed over.
        let before = self.glob.split(['[', '{']).next().unwrap_or_default();
        let after = self.glob[before.len()..].rsplit([']', '}']).next().unwrap_or_default();
        let texts = [before, after].into_iter().flat_map(|part| part.split(['*', '?', '\\']));
        // `**/` may match nothing, slash and all.
        texts.map(|text| text.trim_matches('/')).max_by_key(|text| text.len()).unwrap_or_default()
    }
}

/// A pattern that matches `text` alone.
pub fn escape(text: &str) -> String {
    text.chars().map(|c| if "*?[]{}".contains(c) { format!("[{c}]") } else { c.into() }).collect()
}

#[derive(Default)]
pub struct Patterns {
    /// In the order written.
    pub all: Vec<Pattern>,
    needles: Option<AhoCorasick>,
    /// The indices of the patterns that have a needle, and of those that have none.
    with_needle: Vec<usize>,
    without: Vec<usize>,
}

impl Patterns {
    pub fn new(all: Vec<Pattern>) -> Result<Self, aho_corasick::BuildError> {
        let (without, with_needle): (Vec<_>, Vec<_>) =
            (0..all.len()).partition(|&index| all[index].needle().is_empty());
        let build = || AhoCorasick::new(with_needle.iter().map(|&index| all[index].needle()));
        let needles = (!with_needle.is_empty()).then(build).transpose()?;
        Ok(Self { all, needles, with_needle, without })
    }

    /// Sets `found` to the indices of the patterns that match `path`, in order.
    pub fn find(&self, path: &str, found: &mut Vec<usize>) {
        found.clear();
        if self.all.is_empty() {
            return;
        }
        let path = paths::compose(path);
        self.add_matches(&path, found);
        // `*.png` is meant for `A.PNG` too, which is as much an image.
        let (stem, extension) = paths::split_extension(&path);
        if extension.bytes().any(|byte| byte.is_ascii_uppercase()) {
            self.add_matches(&[stem, ".", &extension.to_ascii_lowercase()].concat(), found);
        }
        found.sort_unstable();
        found.dedup();
    }

    fn add_matches(&self, path: &str, found: &mut Vec<usize>) {
        let hits = self.needles.iter().flat_map(|needles| needles.find_overlapping_iter(path));
        let candidates =
            hits.map(|hit| self.with_needle[hit.pattern().as_usize()]).chain(self.without.iter().copied());
        found.extend(candidates.filter(|&index| fast_glob::glob_match(&self.all[index].glob, path)));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn patterns(texts: &[String]) -> Patterns {
        let valid =
            texts.iter().filter_map(|text| Pattern::new(text.clone(), String::new(), Owner::Rule(0)).ok());
        Patterns::new(valid.collect()).unwrap()
    }

    #[test]
    fn patterns_match_what_the_manual_says() {
        for (pattern, path, expected) in [
            ("*.png", "a.png", true),
            ("*.png", "d/a.png", false),
            ("**/*.png", "a.png", true),
            ("**/*.png", "d/e/A.PNG", true),
            ("**/a.png", "d/A.png", false),
            ("d/**/a.{png,jpg}", "d/a.jpg", true),
            (r".\ui\", "ui/d/a.png", true),
            ("ui/**", "uix/a.png", false),
            ("!a/*", "!a/b", true),
            ("!a/*", "c/b", false),
            ("caf\u{e9}/*", "cafe\u{301}/a", true),
            (&escape("a[1]{b}*"), "a[1]{b}*", true),
        ] {
            let mut found = Vec::new();
            patterns(&[pattern.into()]).find(path, &mut found);
            assert_eq!(found.len(), usize::from(expected), "{pattern} on {path}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn needles_hide_no_match(
            texts in prop::collection::vec(r"(a|b|/|\*|\*\*|\*\*/|\?|\[ab\]|\{a,b/\}|\{,a\}|\}){1,5}", 40),
            path in "[ab]{1,2}(/[ab]{1,2}){0,2}",
        ) {
            let (patterns, mut found) = (patterns(&texts), Vec::new());
            patterns.find(&path, &mut found);
            let matches = |&index: &usize| fast_glob::glob_match(&patterns.all[index].glob, &path);
            prop_assert_eq!(found, Vec::from_iter((0..patterns.all.len()).filter(matches)));
        }
    }
}

//! Finding and reading MTL material libraries.

use std::collections::{BTreeMap, BTreeSet};

use super::material::{Draft, Exporter};
use crate::Result;
use crate::mesh::Files;
use crate::mesh::read::text::{Cursor, Parsed, bom_length, trim};
use crate::mesh::scene::{Lookup, Material, Scene};
use crate::mesh::source::{Search, missing, read_file, resolve};

pub struct Libraries<'a> {
    pub materials: BTreeMap<String, Material>,
    files: &'a dyn Files,
    search: Search<'a>,
    tried: BTreeSet<String>,
    missing: Vec<String>,
}

impl<'a> Libraries<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let search = Search::new(files);
        Self { materials: BTreeMap::new(), files, search, tried: BTreeSet::new(), missing: Vec::new() }
    }

    /// Loads what an `mtllib` statement names: one file, perhaps with spaces in its name, or several.
    pub fn load(&mut self, names: &str, scene: &mut Scene) -> Result<()> {
        let written = names.trim_matches('"');
        let path = resolve("", written);
        if path.is_empty() || !self.tried.insert(path.clone()) {
            return Ok(());
        }
        if let Some(found) = self.search.file(&path, written)? {
            scene.warnings.extend(found.warning);
            return self.load_file(&found.path, scene);
        }
        let words: Vec<_> = names.split_whitespace().collect();
        let is_library = |word: &&str| word.to_ascii_lowercase().ends_with(".mtl");
        match words.iter().rposition(is_library) {
            Some(last)
                if words.len() > 1
                    && words.iter().take_while(|word| is_library(word)).count() == last + 1 =>
            {
                words[..=last].iter().try_for_each(|name| self.load(name, scene))
            }
            _ => {
                self.missing.push(path);
                Ok(())
            }
        }
    }

    /// Takes the library that has the model's own name for one that is missing, or was never named.
    pub fn finish(&mut self, uses_materials: bool, scene: &mut Scene) -> Result<()> {
        let lacks_library = !self.missing.is_empty() || uses_materials && self.tried.is_empty();
        if lacks_library
            && let Some(path) = self.search.namesake("mtl")
            && !scene.companions.iter().any(|loaded| loaded.eq_ignore_ascii_case(&path))
        {
            self.load_file(&path, scene)?;
            if self.missing.len() == 1 {
                self.missing.clear();
            }
        }
        scene.warnings.extend(self.missing.iter().map(|path| missing("material library", path)));
        Ok(())
    }

    fn load_file(&mut self, path: &str, scene: &mut Scene) -> Result<()> {
        let text = read_file(self.files, path)?;
        if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
            return Err(crate::Error::new("this is UTF-16 text: save it as UTF-8").in_file(path));
        }
        scene.companions.push(path.to_owned());
        self.parse(&text, path, scene).map_err(|fault| fault.in_text(&text).in_file(path))
    }

    fn parse(&mut self, text: &[u8], path: &str, scene: &mut Scene) -> Parsed<()> {
        let (mut cursor, mut drafts, mut spellings) = (Cursor::new(text), Vec::new(), Lookup::default());
        let exporter = Exporter::of(text);
        loop {
            cursor.skip_whitespace();
            // Files that were joined together have byte order marks within.
            cursor.at += bom_length(cursor.rest());
            let (start, keyword) = (cursor, cursor.word().to_ascii_lowercase());
            let line = Cursor { text: &text[..{ cursor }.line().len() + cursor.at], ..cursor };
            cursor.line();
            match (&keyword[..], drafts.last_mut()) {
                (b"", _) => break,
                // Unknown statements are skipped, but this is a known one with a no-break space or the like.
                ([b'a'..=b'z', rest @ ..], _) if !rest.is_ascii() => {
                    return Err(start.expected("an MTL statement"));
                }
                (b"newmtl", _) => {
                    let (written, name) = (trim(line.rest()), { line }.line_text());
                    if *spellings.entry(name.clone()).or_insert(written) != written {
                        return Err(line.fault("two materials' names are not UTF-8, and come out alike: save this file and the model as UTF-8"));
                    }
                    drafts.push(Draft::new(&name, exporter));
                }
                (keyword, Some(draft)) => draft.statement(keyword, line, path, scene)?,
                _ => {}
            }
        }
        for draft in drafts {
            self.materials.entry(draft.material.name.clone()).or_insert_with(|| draft.finish());
        }
        Ok(())
    }
}

//! Reading `hotpot.toml`.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use hotpot_cook::texture::PRESETS;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys::{self, Keys, Setting, Table};
use super::patterns::{Owner, Pattern, Patterns};
use super::text::{Text, unknown};
use super::{Atlas, Manifest, Platform, Rule, Scope, With, is_preset};
use crate::budget::Budget;
use crate::error::Result;
use crate::paths;

pub fn read(text: &Text, folder: &Path, manifest: &mut Manifest) -> Result<()> {
    let parsed = DeTable::parse(&text.content);
    let mut top =
        parsed.map_err(|error| text.mistake(error.span().unwrap_or(0..0), error.message()))?.into_inner();
    let [platforms, rules, atlases] = keys::TABLES.map(|table| top.remove(table.name));
    let mut reader = Reader { text, manifest, patterns: Vec::new() };

    let entries =
        reader.entries(&top, 0..0, &[&keys::TOP, &keys::REMOTE], &keys::TABLES.map(|table| table.name))?;
    let keys::TopKeys { source, out, allow } = entries.get(&keys::TOP)?;
    let existing = |key, path: &Path| match folder.join(path) {
        path if path.is_dir() => Ok(path),
        path => Err(entries.mistake(key, format!("there is no folder {}", path.display()))),
    };
    if let Some(source) = source.filter(|source| !source.as_os_str().is_empty()) {
        reader.manifest.source = existing("source", &source)?;
    }
    if let Some(out) = out {
        reader.manifest.out = folder.join(".").join(out).components().collect();
    }
    for path in allow.map(Vec::from).unwrap_or_default() {
        reader.manifest.allow.push(existing("allow", path.as_ref())?);
    }

    let remote = &mut reader.manifest.remote;
    *remote = entries.get(&keys::REMOTE)?;
    remote
        .check()
        .map_err(|(key, cause)| text.secret_mistake(&entries.span(key), format!("{key}: {cause}")))?;

    if let Some(platforms) = &platforms {
        let mut tables: Vec<_> = reader.table(platforms, "[platform.desktop]")?.iter().collect();
        tables.sort_by_key(|(name, _)| name.span().start);
        tables
            .into_iter()
            .try_for_each(|(name, table)| reader.platform(name.get_ref(), name.span(), table))?;
    }
    reader.array(&rules, &keys::RULE_TABLE)?.into_iter().try_for_each(|entries| reader.rule(entries))?;
    reader.array(&atlases, &keys::ATLAS_TABLE)?.into_iter().try_for_each(|entries| reader.atlas(entries))?;
    reader.manifest.patterns = Patterns::new(reader.patterns).map_err(|error| text.mistake(0..0, error))?;
    Ok(())
}

/// The matcher's own messages advise escaping with a backslash, which here separates folders.
fn flaw(kind: fast_glob::ErrorKind) -> &'static str {
    match kind {
        fast_glob::ErrorKind::UnclosedBrace => "a `{` is not closed; write `[{]` for the character",
        fast_glob::ErrorKind::UnclosedBracket => "a `[` is not closed; write `[[]` for the character",
        _ => "it has more than 10 pairs of braces",
    }
}

struct Reader<'a> {
    text: &'a Text,
    manifest: &'a mut Manifest,
    patterns: Vec<Pattern>,
}

/// The checked keys and values of one table.
struct Entries<'a> {
    text: &'a Text,
    header: Range<usize>,
    spans: HashMap<String, Range<usize>>,
    settings: Vec<Setting>,
}

impl Entries<'_> {
    fn get<T: DeserializeOwned>(&self, keys: &Keys) -> Result<T> {
        keys.merge(&self.settings).map_err(|cause| self.text.mistake(self.header.clone(), cause))
    }

    fn span(&self, key: &str) -> Range<usize> {
        self.spans.get(key).unwrap_or(&self.header).clone()
    }

    fn mistake(&self, key: &str, message: impl std::fmt::Display) -> crate::Error {
        self.text.mistake(self.span(key), message)
    }
}

impl<'a> Reader<'a> {
    fn table<'t, 'i>(&self, value: &'t Spanned<DeValue<'i>>, header: &str) -> Result<&'t DeTable<'i>> {
        let mistake =
            || self.text.mistake(value.span(), format!("expected a table under a header such as {header}"));
        value.get_ref().as_table().ok_or_else(mistake)
    }

    fn array(&self, value: &Option<Spanned<DeValue>>, kind: &Table) -> Result<Vec<Entries<'a>>> {
        let Some(value) = value else { return Ok(Vec::new()) };
        let header = format!("[[{}]]", kind.name);
        let mistake =
            || self.text.mistake(value.span(), format!("write {header}, with two pairs of brackets"));
        let read = |item| {
            let entries = self.entries(self.table(item, &header)?, item.span(), kind.keys, &[])?;
            match kind.required.iter().find(|&&key| !entries.spans.contains_key(key)) {
                Some(key) => Err(entries.mistake(key, format!("{header} needs `{key}`"))),
                None => Ok(entries),
            }
        };
        value.get_ref().as_array().ok_or_else(mistake)?.iter().map(read).collect()
    }

    fn entries(
        &self,
        table: &DeTable,
        header: Range<usize>,
        among: &[&'static Keys],
        others: &[&str],
    ) -> Result<Entries<'a>> {
        let text = self.text;
        let mut entries = Entries { text, header, spans: HashMap::new(), settings: Vec::new() };
        for (key, value) in table {
            let name: &str = key.get_ref();
            if name.ends_with("token") {
                let advice =
                    format!("a token does not belong in a manifest: set {}", crate::remote::TOKEN_VARIABLE);
                return Err(text.secret_mistake(&key.span(), advice));
            } else if name == "remote-worker" {
                let advice = format!(
                    "a manifest cannot choose a program to run: set {}",
                    crate::remote::WORKER_VARIABLE
                );
                return Err(text.mistake(key.span(), advice));
            } else if !among.iter().any(|keys| keys.has(name)) {
                let home = keys::TABLES.iter().find(|table| table.keys.iter().any(|keys| keys.has(name)));
                let valid = among.iter().flat_map(|keys| keys.names()).chain(others.iter().copied());
                let message = match home {
                    Some(table) => {
                        format!("`{name}` does not belong here: put it in a table such as `{}`", table.name)
                    }
                    None if keys::TOP.has(name) || keys::REMOTE.has(name) => {
                        format!("`{name}` belongs at the top, before any table")
                    }
                    None => unknown("key", name, valid),
                };
                return Err(text.mistake(key.span(), message));
            }
            let json = Value::deserialize(value.clone().into_deserializer())
                .map_err(|error| error.message().to_owned());
            let settings = json.and_then(|json| Setting::check(among, name, &json, &text.place(&key.span())));
            entries.settings.extend(settings.map_err(|cause| text.mistake(value.span(), cause))?);
            entries.spans.insert(name.into(), value.span());
        }
        Ok(entries)
    }

    fn platform(&mut self, name: &str, span: Range<usize>, table: &Spanned<DeValue>) -> Result<()> {
        let mistake = |message| self.text.mistake(span.clone(), message);
        super::check_platform_name(name).map_err(mistake)?;
        if let Some(other) =
            self.manifest.platforms.iter().find(|other| paths::fold(&other.name) == paths::fold(name))
        {
            return Err(mistake(super::differ_by_case(name, &other.name)));
        }
        let table = self.table(table, "[platform.desktop]")?;
        let entries = self.entries(table, span.clone(), keys::PLATFORM_TABLE.keys, &[])?;
        let keys::PlatformKeys { preset, ids, pack, pack_compression, budget, over_budget } =
            entries.get(&keys::PLATFORM)?;
        let advice =
            if preset.is_none() { "this platform needs a `preset`, or a preset's name; " } else { "" };
        let preset = preset.unwrap_or_else(|| name.into());
        if !is_preset(&preset) {
            return Err(entries.mistake("preset", advice.to_owned() + &unknown("preset", &preset, PRESETS)));
        }
        if budget.is_none() && over_budget.is_some() {
            return Err(
                entries.mistake("over-budget", "this needs a `budget`, such as \"24 MiB\"".to_owned())
            );
        }
        let budget = budget.map(|limit| Budget { limit, over: over_budget.unwrap_or_default() });
        let (name, ids) = (name.into(), ids.unwrap_or_default());
        let pack = pack.unwrap_or_default().then(|| pack_compression.unwrap_or_default());
        self.manifest.platforms.push(Platform {
            name,
            preset,
            ids,
            pack,
            budget,
            settings: entries.settings,
        });
        Ok(())
    }

    fn scope(&mut self, entries: &Entries) -> Result<Scope> {
        let keys::ScopeKeys { platforms, not_platforms } = entries.get(&keys::SCOPE)?;
        let scope = Scope {
            only: platforms.map(Vec::from),
            except: not_platforms.map(Vec::from).unwrap_or_default(),
        };
        let only = scope.only.iter().flatten().map(|name| ("platforms", name));
        for (key, name) in only.chain(scope.except.iter().map(|name| ("not-platforms", name))) {
            let declared = &self.manifest.platforms;
            if declared.iter().any(|platform| platform.name == *name) {
                continue;
            } else if !is_preset(name) {
                return Err(entries.mistake(key, self.manifest.unknown_platform(name)));
            } else if let Some(platform) = declared.iter().find(|platform| platform.preset == *name) {
                let (place, meant) = (self.text.place(&entries.span(key)), &platform.name);
                self.manifest.warnings.push(format!(
                    "{place}: `{name}` is the preset of `{meant}`, not its name: did you mean `{meant}`?"
                ));
            }
        }
        Ok(scope)
    }

    /// Adds a table's patterns to the set, and gives them in their plain form.
    fn add_patterns(&mut self, entries: &Entries, owner: Owner) -> Result<Vec<String>> {
        let patterns =
            entries.get::<keys::MatchKeys>(&keys::MATCH)?.patterns.map(Vec::from).unwrap_or_default();
        if patterns.is_empty() {
            return Err(entries.mistake("match", "expected at least one pattern"));
        }
        let add = |text: String| {
            let pattern = Pattern::new(text, self.text.place(&entries.span("match")), owner);
            let pattern = pattern.map_err(|error| {
                entries.mistake("match", format!("invalid pattern: {}", flaw(error.kind)))
            })?;
            let plain = pattern.glob.clone();
            self.patterns.push(pattern);
            Ok(plain)
        };
        patterns.into_iter().map(add).collect()
    }

    fn rule(&mut self, entries: Entries) -> Result<()> {
        let keys::RuleKeys { kind, skip, with, name } = entries.get(&keys::RULE)?;
        let patterns = self.add_patterns(&entries, Owner::Rule(self.manifest.rules.len()))?;
        if name.is_some() && with.is_none() {
            return Err(entries.mistake(
                "name",
                "`name` is for a texture made of several images: add `with`, or remove it",
            ));
        }
        let with = with.map(Vec::from).map(|paths| {
            let uses_star = paths.iter().chain(&name).any(|path| path.contains('*'));
            let affixes = patterns.iter().filter(|_| uses_star).map(|pattern| {
                let (before, after) = paths::split(pattern).1.split_once('*')?;
                (![before, after].concat().contains(['*', '?', '[', '{']))
                    .then(|| (before.into(), after.into()))
            });
            let unclear = || {
                entries.mistake(
                    "match",
                    "for `*` to stand in `with`, the file name here needs one `*` and no other wildcard",
                )
            };
            let affixes = affixes.collect::<Option<_>>().ok_or_else(unclear)?;
            Ok(With { paths, name, affixes, origin: self.text.place(&entries.span("with")) })
        });
        let (with, scope) = (with.transpose()?, self.scope(&entries)?);
        self.manifest.rules.push(Rule { scope, kind, skip, with, settings: entries.settings });
        Ok(())
    }

    fn atlas(&mut self, entries: Entries) -> Result<()> {
        let name = entries.get::<keys::NameKeys>(&keys::NAME)?.name.unwrap_or_default();
        let outside = || entries.mistake("name", format!("`{name}` is not a path inside the output folder"));
        let name = paths::confined(&name).ok_or_else(outside)?;
        self.add_patterns(&entries, Owner::Atlas(self.manifest.atlases.len()))?;
        let scope = self.scope(&entries)?;
        self.manifest.atlases.push(Atlas { name, scope, settings: entries.settings });
        Ok(())
    }
}

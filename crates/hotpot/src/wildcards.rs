//! Expanding `*` and `?` in the names of input files, which Windows's shells leave to the program.
//!
//! Those two cannot be part of a name there. Brackets can, as in `b[1].png`, so they stand for themselves.

use std::path::{Path, PathBuf};

use crate::commands::Command;
use crate::console::Failure;

/// Replaces each of the command's inputs that has a wildcard with the files that match it.
pub fn expand_inputs(command: &mut Command) -> Result<(), Failure> {
    let (list, single_files) = command.inputs_mut();
    if let Some(list) = list {
        *list = list.iter().flat_map(|pattern| expand(pattern)).collect();
    }
    for file in single_files {
        let too_many = |files: Vec<_>| {
            Failure::Usage(format!("{} matches {} files, where one is wanted", file.display(), files.len()))
        };
        [*file] = expand(file).try_into().map_err(too_many)?;
    }
    Ok(())
}

/// The paths that match, in any case and sorted, or else `pattern` itself, for an error to name.
fn expand(pattern: &Path) -> Vec<PathBuf> {
    let text = pattern.to_str().unwrap_or_default();
    // The `?` in a long path's prefix is no wildcard.
    if !text.trim_start_matches(r"\\?\").contains(['*', '?']) {
        return vec![pattern.into()];
    }
    // With `[` escaped, no `]` closes anything.
    let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    let matches = glob::glob_with(&text.replace('[', "[[]"), options).into_iter().flatten().flatten();
    Some(matches.collect::<Vec<_>>())
        .filter(|files| !files.is_empty())
        .unwrap_or_else(|| vec![pattern.into()])
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn brackets_are_part_of_a_name_and_only_inputs_are_expanded() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["b1.png", "b[1].png", "b[1]x.PNG"] {
            std::fs::write(path(name), "").unwrap();
        }
        let inputs = |command: &str, pattern: &str| {
            let words = ["hotpot".into(), command.into(), path(pattern), "-o".into(), path("*.png")];
            let mut command = crate::Cli::parse_from(words).command;
            expand_inputs(&mut command).ok().map(|()| command.inputs())
        };
        assert_eq!(inputs("texture", "b[1].png").unwrap(), [path("b[1].png")]);
        assert_eq!(inputs("texture", "b[2].png").unwrap(), [path("b[2].png")]);
        assert_eq!(inputs("atlas", "b[1]*.png").unwrap(), [path("b[1].png"), path("b[1]x.PNG")]);
        assert_eq!(inputs("atlas", "c*.png").unwrap(), [path("c*.png")]);
        assert_eq!(inputs("decode", "b?.png").unwrap(), [path("b1.png")]);
        assert_eq!(inputs("decode", "b*.png"), None);
    }
}

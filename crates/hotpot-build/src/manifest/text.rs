//! A manifest's text, and mistakes shown in it.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::error::{At, Error, Result};

pub struct Text {
    /// The file as the user named it.
    name: String,
    pub content: String,
    line_starts: Vec<usize>,
}

impl Text {
    pub fn read(path: &Path) -> Result<Self> {
        let content = std::fs::read_to_string(path).map_err(|error| match error.kind() {
            std::io::ErrorKind::InvalidData => "not UTF-8 text: save it as UTF-8".into(),
            _ => error.to_string(),
        });
        let content = content.at(path)?;
        let line_starts = content.match_indices('\n').map(|(newline, _)| newline + 1).collect();
        Ok(Self { name: path.display().to_string(), content, line_starts })
    }

    /// `file:line`.
    pub fn place(&self, span: &Range<usize>) -> String {
        format!("{}:{}", self.name, self.line_starts.partition_point(|&start| start <= span.start) + 1)
    }

    /// The message without its line, which may hold a secret.
    pub fn secret_mistake(&self, span: &Range<usize>, message: impl Display) -> Error {
        Error::Project(format!("{}: {message}", self.place(span)))
    }

    /// The message above the line that it is about.
    pub fn mistake(&self, span: Range<usize>, message: impl Display) -> Error {
        let title = format!("{}: {message}", self.place(&span));
        let span = self.content.floor_char_boundary(span.start)..self.content.ceil_char_boundary(span.end);
        let snippet = Snippet::source(&self.content).annotation(AnnotationKind::Primary.span(span));
        let report = [Level::ERROR.no_name().primary_title(title).element(snippet)];
        Error::Project(Renderer::plain().render(&report))
    }
}

/// Says that `word` is not a valid `what`, and which of the `valid` ones is nearest.
pub fn unknown<'a>(what: &str, word: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let mut valid: Vec<_> = valid.into_iter().collect();
    valid.sort_unstable();
    valid.dedup();
    let likeness = |other: &str| strsim::jaro_winkler(&word.to_lowercase(), &other.to_lowercase());
    let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let all = valid.join(", ");
    match nearest.filter(|nearest| likeness(nearest) > 0.7) {
        Some(nearest) if valid.len() > 8 => format!("unknown {what} `{word}`: did you mean `{nearest}`?"),
        Some(nearest) => format!("unknown {what} `{word}`: did you mean `{nearest}`? (one of: {all})"),
        None => format!("unknown {what} `{word}`: expected one of: {all}"),
    }
}

//! Parsing a long list in parallel, from guesses of where its items start.

use rayon::prelude::*;

use super::text::{Cursor, Parsed};

/// Parses the stretch at each of `starts`, the first of which is the cursor's place, and leaves the
/// cursor after the last. `parse` is told which stretch to step over.
///
/// Each start is only a guess, so its work counts only if the stretch before stopped at exactly that
/// place. Any other stretch is parsed again from where it truly starts.
pub fn in_stretches<'a, T: Send>(
    cursor: &mut Cursor<'a>,
    starts: &[usize],
    parse: impl Fn(usize, &mut Cursor<'a>) -> Parsed<T> + Sync,
) -> Parsed<Vec<T>> {
    let whole = cursor.text;
    let guess = |number: usize| {
        // A wrong guess must not run on to the end of the file, as inside a long comment it could.
        let next = starts.get(number + 1).copied();
        let text = next.and_then(|next| whole.get(..=next)).unwrap_or(whole);
        let mut cursor = Cursor { text, at: starts[number] };
        let parsed = parse(number, &mut cursor).ok()?;
        next.is_none_or(|next| cursor.at == next).then_some((parsed, cursor.at))
    };
    let guesses: Vec<_> = (0..starts.len()).into_par_iter().with_max_len(1).map(guess).collect();
    let settle = |(number, guess): (usize, Option<_>)| match guess {
        Some((parsed, end)) if cursor.at == starts[number] => {
            cursor.at = end;
            Ok(parsed)
        }
        _ => parse(number, cursor),
    };
    guesses.into_iter().enumerate().map(settle).collect()
}

//! The numbers of a statement.

use crate::text::{self};

/// Reads numbers, remembering whether any had a decimal comma.
#[derive(Default)]
pub(super) struct Numbers {
    pub saw_decimal_comma: bool,
}

impl Numbers {
    pub fn read(&mut self, word: &str) -> Option<f32> {
        let number = text::number(word.replace('\u{2212}', "-").as_bytes())?;
        self.saw_decimal_comma |= number.has_decimal_comma;
        Some(number.value as f32)
    }
}

/// `name` without a trailing comment. A `#` before a digit is part of the name, as in 3ds Max's `Material #25`.
pub(super) fn without_comment(name: &str) -> &str {
    let starts_comment = |at: &usize| {
        name[..*at].ends_with(char::is_whitespace) && !name[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    name[..name.match_indices('#').map(|(at, _)| at).find(starts_comment).unwrap_or(name.len())].trim_end()
}

//! From the bytes of a .gltf or .glb file to JSON and a binary chunk.

use std::borrow::Cow;

use lustra_scene::Code;

use super::json::Json;
use crate::error::{LoadError, Result};
use crate::session::{Place, Session};
use crate::text;

/// The JSON text, and the binary chunk if there is one.
pub(super) fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let truncated = |needed: u64| {
        LoadError::new(Code::Truncated, format!("the file is truncated: it has {} of {needed} bytes", bytes.len()))
    };
    let word = |at: usize| match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(word) => Ok(u64::from(u32::from_le_bytes(*word))),
        None => Err(truncated(at as u64 + 4)),
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(LoadError::new(
            Code::UnsupportedVersion,
            format!("this is GLB version {version}; Lustra reads version 2"),
        ));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    // Some writers get the total wrong, so the chunks decide whether anything is missing.
    while (json.is_none() || (at as u64 + 8) <= length) && binary.is_none() {
        let end = at as u64 + 8 + word(at).map_err(|_| truncated(length.max(20)))?;
        if end > bytes.len() as u64 {
            return Err(truncated(end.max(length)));
        }
        let content = &bytes[at + 8..end as usize];
        match (&bytes[at + 4..at + 8], json) {
            (b"JSON", None) => json = Some(content),
            (_, None) => return Err(LoadError::new(Code::Malformed, "the first chunk of the GLB is not JSON")),
            (b"BIN\0", _) => binary = Some(content),
            _ => {}
        }
        at = end as usize;
    }
    Ok((json.unwrap_or_default(), binary))
}

/// The text as UTF-8, without the padding after it.
pub(super) fn utf8<'a>(bytes: &'a [u8], session: &Session) -> Cow<'a, str> {
    let (text, encoding) = text::decode(bytes);
    session.report_encoding(encoding, Place::Model);
    let length = text::trim_end(text.as_bytes()).len();
    match text {
        Cow::Borrowed(text) => text[..length].into(),
        Cow::Owned(text) => text[..length].to_owned().into(),
    }
}

pub(super) fn parse(text: &str) -> Result<Json<'_>> {
    serde_json::from_str(text).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        match error.is_eof() {
            true => LoadError::new(Code::Truncated, "the file is truncated: its JSON does not end"),
            false => LoadError::new(Code::Malformed, format!("invalid JSON at column {}: {cause}", error.column())),
        }
        .at_line(error.line().max(1) as u64)
    })
}

/// The text with the faults mended that should not cost the whole file, if it has any. Python and C write `NaN` and
/// `inf` unasked, and those are put in quotes. JavaScript and Python escape half a surrogate pair, as of a name that
/// was cut within an emoji, and that becomes U+FFFD.
pub(super) fn mended(text: &str) -> Option<String> {
    let (mut quoted, mut rest) = (String::with_capacity(text.len()), text);
    let is_word = |c: char| c.is_ascii_alphanumeric() || "+-.#()".contains(c);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => {
                let mut is_escaped = false;
                let closes = |byte: u8| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = byte == b'\\';
                        byte == b'"'
                    }
                };
                rest.bytes().skip(1).position(closes)? + 2
            }
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        let is_non_finite =
            || token.contains(".#") || token.ends_with("nan(ind)") || token.parse().is_ok_and(|n: f64| !n.is_finite());
        match first {
            '"' => push_string(&mut quoted, token),
            _ if is_word(first) && is_non_finite() => quoted.extend(["\"", token, "\""]),
            _ => quoted.push_str(token),
        }
    }
    (quoted != text).then_some(quoted)
}

/// Adds a JSON string, with its lone surrogates replaced.
fn push_string(out: &mut String, mut string: &str) {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    while let Some(at) = string.find('\\') {
        let (before, escape) = string.split_at(at);
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, false),
            (Some(0xD800..=0xDFFF), _) => (6, true),
            _ => (1 + usize::from(escape.starts_with("\\\\")), false),
        };
        out.extend([before, if is_lone { "\u{fffd}" } else { &escape[..length] }]);
        string = &escape[length..];
    }
    out.push_str(string);
}

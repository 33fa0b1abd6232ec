//! Text as programs and people save it: encodings, line ends, words and numbers.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, WINDOWS_1252};

pub(crate) const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";
/// The detector is slow, and has made up its mind after so many bytes that follow the first one outside ASCII.
pub(crate) const DETECTED_BYTES: usize = 1 << 16;

/// The likely encoding of a text without a byte order mark.
pub(crate) fn encoding_of(text: &[u8]) -> &'static Encoding {
    let sample = &text[..text.len().min(Encoding::ascii_valid_up_to(text) + DETECTED_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == text.len());
    detector.guess(None, Utf8Detection::Allow)
}

/// A whole text, and the encoding that it was in.
pub(crate) fn decode(text: &[u8]) -> (Cow<'_, str>, &'static Encoding) {
    let (text, encoding, _) = encoding_of(text).decode(text);
    (text, encoding)
}

/// A text in whatever encoding it was saved.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    decode(bytes).0
}

/// Whether the text is UTF-16, which does not agree with ASCII and so must be decoded before anything is read of it.
pub(crate) fn is_utf16(head: &[u8]) -> bool {
    Encoding::for_bom(head).is_some_and(|(encoding, _)| !encoding.is_ascii_compatible())
}

/// The text without its byte order mark, in an encoding that agrees with ASCII.
pub(crate) fn narrow(bytes: &[u8]) -> Cow<'_, [u8]> {
    match is_utf16(bytes) {
        true => decode(bytes).0.into_owned().into_bytes().into(),
        false => bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes).into(),
    }
}

/// What a text is, if its encoding is one that is not read.
pub(crate) fn unread_encoding(head: &[u8]) -> Option<&'static str> {
    match head {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] | [9..=126, 0, 0, 0, 9..=126, 0, 0, 0, ..] => {
            Some("the text is UTF-32; save it as UTF-8")
        }
        [9..=126, 0, 9..=126, 0, ..] | [0, 9..=126, 0, 9..=126, ..] => {
            Some("the text is UTF-16 without a byte order mark; save it as UTF-8")
        }
        _ => None,
    }
}

/// A name on disk, which is bytes in no stated encoding. Windows-1252 gives each byte a character of its own, so a
/// name that an archive left in its author's code page still equals the same bytes in a model.
pub(crate) fn file_name(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}

/// Text from a file, cut to a length that suits a message.
pub(crate) fn shortened(text: &str) -> Cow<'_, str> {
    text.char_indices().nth(200).map_or(Cow::Borrowed(text), |(end, _)| format!("{}…", &text[..end]).into())
}

pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", shortened(text))
}

/// Control characters count as space, which takes care of NUL padding and DOS end marks.
pub(crate) fn is_space(byte: u8) -> bool {
    byte <= b' '
}

pub(crate) fn trim_start(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().position(|&byte| !is_space(byte)).unwrap_or(bytes.len())..]
}

pub(crate) fn trim_end(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)]
}

/// The first word of `bytes`, and what follows the space after it.
pub(crate) fn split_word(bytes: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = bytes.split_at(bytes.iter().position(|&byte| is_space(byte)).unwrap_or(bytes.len()));
    (word, trim_start(rest))
}

/// The first word of `text`, and what follows the space after it.
pub(crate) fn split_word_str(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim_start().split_once(char::is_whitespace).unwrap_or((text.trim_start(), ""));
    (word, rest.trim_start())
}

/// `text` up to a `#` that starts a word. Names may hold one too (`Material #25`), so callers try the whole
/// text first.
pub(crate) fn before_comment(text: &str) -> &str {
    let starts_word = |at: &usize| text[..*at].chars().next_back().is_none_or(char::is_whitespace);
    text[..text.match_indices('#').map(|(at, _)| at).find(starts_word).unwrap_or(text.len())].trim_end()
}

/// Whether the byte at `at`, after a number, starts a comment. Microsoft's C library writes NaN as `-1.#IND`.
pub(crate) fn starts_comment(text: &[u8], at: usize) -> bool {
    text[at] == b'#' && !text[..at].ends_with(b"1.")
}

/// `text` without the quotes around it, if it has a pair.
pub(crate) fn unquoted(text: &str) -> &str {
    let inside = |(open, close): (char, char)| text.strip_prefix(open)?.strip_suffix(close);
    [('"', '"'), ('\'', '\''), ('“', '”')].into_iter().find_map(inside).unwrap_or(text)
}

/// Splits OBJ or MTL text into statements: LF, CRLF or CR ends a line, and a final backslash joins the next.
pub(crate) struct Statements<'a> {
    rest: &'a [u8],
    /// The lines that have been read.
    pub lines: u64,
    joined: Vec<u8>,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, lines: 0, joined: Vec::new() }
    }

    fn line(&mut self) -> &'a [u8] {
        let (line, rest) = self.rest.split_at(memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()));
        // A CRLF file that went through a text-mode writer once more has CR CR LF.
        self.rest = match rest {
            [b'\r', b'\r', b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | [_, rest @ ..] | rest @ [] => rest,
        };
        self.lines += 1;
        trim_end(trim_start(line.strip_prefix(UTF8_BOM).unwrap_or(line)))
    }

    /// Offers `read` the number of the next line and the text from there on. It takes the line by giving what follows.
    #[inline(always)]
    pub fn take_line(&mut self, read: impl FnOnce(u64, &'a [u8]) -> Option<&'a [u8]>) -> bool {
        read(self.lines + 1, self.rest).map(|rest| (self.rest, self.lines) = (rest, self.lines + 1)).is_some()
    }

    /// The next statement that is not blank, trimmed, with the number of its first line.
    pub fn next_statement(&mut self) -> Option<(u64, &[u8])> {
        let mut line: &[u8] = &[];
        while line.is_empty() {
            if self.rest.is_empty() {
                return None;
            }
            line = self.line();
        }
        let number = self.lines;
        // A comment that ends in a Windows folder name must not swallow the statement below it.
        if !is_continued(line) || line[0] == b'#' {
            return Some((number, line));
        }
        self.joined.clear();
        while is_continued(line) {
            self.joined.extend_from_slice(trim_end(&line[..line.len() - 1]));
            self.joined.push(b' ');
            line = if self.rest.is_empty() { &[] } else { self.line() };
        }
        self.joined.extend_from_slice(line);
        Some((number, trim_end(trim_start(&self.joined))))
    }
}

/// In Shift-JIS, GBK and Big5, the byte of a backslash after one outside ASCII is the second half of a character.
fn is_continued(line: &[u8]) -> bool {
    matches!(line, [b'\\'] | [.., 0..=0x7F, b'\\'])
}

/// The length of the longest start of `text` that is whole statements, whatever may follow `text`.
pub(crate) fn whole_statements(text: &[u8]) -> usize {
    // A final CR may be the first half of a CRLF.
    let mut end = text.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1);
    while let Some(at) = memchr::memrchr2(b'\n', b'\r', &text[..end]) {
        let before = trim_end(&text[..at]);
        if !before.ends_with(b"\\") {
            return at + 1;
        }
        end = before.len();
    }
    0
}

/// A number from a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    /// Finite, also as an f32.
    pub value: f64,
    pub has_decimal_comma: bool,
}

/// Reads a whole word as a number. A comma at its end only separates it from the next.
pub(crate) fn number(word: &[u8]) -> Option<Number> {
    let word = word.strip_suffix(b",").unwrap_or(word);
    let (value, has_decimal_comma) = match fast_float2::parse::<f64, _>(word) {
        Ok(value) => (value, false),
        Err(_) => {
            let mut pointed = [0; 64];
            let pointed = pointed.get_mut(..word.len())?;
            pointed.copy_from_slice(word);
            pointed[memchr::memchr(b',', word)?] = b'.';
            (fast_float2::parse(pointed).ok()?, true)
        }
    };
    (value as f32).is_finite().then_some(Number { value, has_decimal_comma })
}

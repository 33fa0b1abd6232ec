//! The part of reading OBJ that needs no context, and takes the time: words to numbers.

use super::plain;
use super::plain::RawCorner;
use crate::text::{self, Statements, is_space, split_word, starts_comment, trim_start};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ElementKind {
    Face,
    Line,
    Points,
}

pub(super) enum ScanItem {
    /// How many positions, coordinates and normals the piece has defined before the elements that follow.
    Counts([u32; 3]),
    /// An element, made of the next so many corners.
    Element(ElementKind, u32),
    /// Any other statement, as the next so many bytes of `TextChunk::statements`.
    Statement(u32),
    StatementFault(StatementFault),
    /// An element with an index that no file can have, as the next so many bytes of `TextChunk::statements`.
    BadIndex(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StatementFault {
    DecimalComma,
    Position,
    ShortPosition,
    Color,
    Uv,
    Normal,
    /// A word in an element is no corner.
    Corner,
    TooFewCorners,
}

/// What some whole statements say. Line numbers count from the piece's start.
#[derive(Default)]
pub(super) struct TextChunk {
    /// NaN where malformed.
    pub positions: Vec<[f64; 3]>,
    /// As written, for the positions up to the last that has one; NaN where there is none.
    pub colors: Vec<[f32; 4]>,
    pub uvs: Vec<[f32; 2]>,
    /// Unit length, or zero where malformed.
    pub normals: Vec<[f32; 3]>,
    pub corners: Vec<RawCorner>,
    pub statements: Vec<u8>,
    pub items: Vec<(u32, ScanItem)>,
    pub lines: u64,
    announced: [u32; 3],
    line: u32,
}

pub(super) const NO_COLOR: [f32; 4] = [f32::NAN; 4];

impl TextChunk {
    /// Replaces what it holds, and keeps its memory.
    pub fn scan(&mut self, text: &[u8]) {
        self.positions.clear();
        self.colors.clear();
        self.uvs.clear();
        self.normals.clear();
        self.corners.clear();
        self.statements.clear();
        self.items.clear();
        self.announced = [0; 3];
        let mut statements = Statements::new(text);
        loop {
            while statements.take_line(|number, text| self.plain_line(number, text)) {}
            let Some((line, statement)) = statements.next_statement() else { break };
            self.line = line as u32;
            self.statement(statement);
        }
        self.lines = statements.lines;
    }

    /// Reads the first line of `text` if it is a plain one, and gives what follows.
    #[inline(always)]
    fn plain_line<'a>(&mut self, number: u64, text: &'a [u8]) -> Option<&'a [u8]> {
        match text {
            [b'v', b't', rest @ ..] => {
                let (uv, rest) = plain::numbers(rest)?;
                self.push_uv(uv);
                Some(rest)
            }
            [b'v', b'n', rest @ ..] => {
                let (normal, rest) = plain::numbers(rest)?;
                self.push_normal(normal);
                Some(rest)
            }
            [b'v', rest @ ..] => {
                let (position, rest) = plain::numbers(rest)?;
                self.positions.push(position);
                Some(rest)
            }
            [b'f', rest @ ..] => {
                let start = self.corners.len();
                let rest = plain::corners(rest, &mut self.corners);
                self.line = number as u32;
                match rest {
                    Some(_) => self.close_element(ElementKind::Face, start),
                    None => self.corners.truncate(start),
                }
                rest
            }
            _ => None,
        }
    }

    fn statement(&mut self, statement: &[u8]) {
        // Text copied from a web page has no-break spaces and typographic minus signs.
        if !statement.is_ascii() && is_numeric(statement) {
            let plain = |c: char| match c {
                '\u{2212}' => b'-',
                _ if c.is_whitespace() => b' ',
                _ => u8::try_from(c).ok().filter(u8::is_ascii).unwrap_or(b'?'),
            };
            return self.statement(&text::file_name(statement).chars().map(plain).collect::<Vec<_>>());
        }
        let (keyword, rest) = split_word(statement);
        match keyword {
            [b'v' | b'V'] => self.position(rest),
            [b'v' | b'V', b't' | b'T'] => self.uv(rest),
            [b'v' | b'V', b'n' | b'N'] => self.normal(rest),
            [b'f' | b'F'] | b"fo" => self.element(ElementKind::Face, rest),
            [b'l' | b'L'] => self.element(ElementKind::Line, rest),
            [b'p' | b'P'] => self.element(ElementKind::Points, rest),
            [b'#', ..] if !keyword.eq_ignore_ascii_case(b"#MRGB") => {}
            [] => {}
            _ => self.push_text(ScanItem::Statement, statement),
        }
    }

    fn push_text(&mut self, item: fn(u32) -> ScanItem, text: &[u8]) {
        self.statements.extend_from_slice(text);
        self.items.push((self.line, item(text.len() as u32)));
    }

    fn fault(&mut self, fault: StatementFault) {
        self.items.push((self.line, ScanItem::StatementFault(fault)));
    }

    /// Up to `N` numbers, NaN where malformed or absent, and how many there are.
    fn numbers<const N: usize>(&mut self, mut rest: &[u8]) -> ([f64; N], usize) {
        let (mut numbers, mut count, mut has_comma) = ([f64::NAN; N], 0, false);
        while count < N && rest.first().is_some_and(|&byte| byte != b'#') {
            match fast_float2::parse_partial::<f64, _>(rest) {
                Ok((value, length))
                    if rest.get(length).is_none_or(|&byte| is_space(byte) || starts_comment(rest, length)) =>
                {
                    numbers[count] = if (value as f32).is_finite() { value } else { f64::NAN };
                    rest = trim_start(&rest[length..]);
                }
                _ => {
                    let word;
                    (word, rest) = split_word(rest);
                    if let Some(number) = text::number(word) {
                        numbers[count] = number.value;
                        has_comma |= number.has_decimal_comma;
                    }
                }
            }
            count += 1;
        }
        if has_comma {
            self.fault(StatementFault::DecimalComma);
        }
        (numbers, count)
    }

    fn position(&mut self, rest: &[u8]) {
        let ([x, y, mut z, r, g, b, a], count) = self.numbers(rest);
        if count == 2 && !(x + y).is_nan() {
            z = 0.0;
            self.fault(StatementFault::ShortPosition);
        } else if (x + y + z).is_nan() {
            self.fault(StatementFault::Position);
        }
        // A fourth number alone is a weight, which only rational curves use.
        if count > 4 && (r + g + b).is_nan() {
            self.fault(StatementFault::Color);
        } else if count > 4 {
            self.colors.resize(self.positions.len(), NO_COLOR);
            self.colors.push([r, g, b, a].map(|number| number as f32));
        }
        self.positions.push([x, y, z]);
    }

    fn uv(&mut self, rest: &[u8]) {
        let ([u, v], count) = self.numbers(rest);
        let uv = [u, if count == 1 { 0.0 } else { v }];
        if uv.iter().any(|number| number.is_nan()) {
            self.fault(StatementFault::Uv);
        }
        self.push_uv(uv.map(|number| if number.is_nan() { 0.0 } else { number }));
    }

    #[inline]
    fn push_uv(&mut self, [u, v]: [f64; 2]) {
        // OBJ counts v from the bottom of the image.
        self.uvs.push([u as f32, (1.0 - v) as f32]);
    }

    fn normal(&mut self, rest: &[u8]) {
        let (normal, count) = self.numbers::<3>(rest);
        if count < 3 {
            self.fault(StatementFault::Normal);
        }
        self.push_normal(normal);
    }

    #[inline]
    fn push_normal(&mut self, normal: [f64; 3]) {
        self.normals.push(crate::repair::unit(normal.map(|number| number as f32)).unwrap_or([0.0; 3]));
    }

    fn element(&mut self, shape: ElementKind, mut rest: &[u8]) {
        let start = self.corners.len();
        while rest.first().is_some_and(|&byte| byte != b'#') {
            let Some((corner, after)) = corner(rest) else {
                self.corners.truncate(start);
                return self.fault(StatementFault::Corner);
            };
            if corner[0] == 0 || corner.iter().any(|index| index.unsigned_abs() == TOO_LARGE as u32) {
                self.corners.truncate(start);
                return self.push_text(ScanItem::BadIndex, split_word(rest).0);
            }
            self.corners.push(corner);
            rest = trim_start(after);
        }
        self.close_element(shape, start);
    }

    /// Makes an element of the corners from `start` on.
    #[inline]
    fn close_element(&mut self, shape: ElementKind, start: usize) {
        let count = self.corners.len() - start;
        let least = match shape {
            ElementKind::Face => 3,
            ElementKind::Line => 2,
            ElementKind::Points => 1,
        };
        if count < least {
            self.corners.truncate(start);
            return self.fault(StatementFault::TooFewCorners);
        }
        let counts = [self.positions.len(), self.uvs.len(), self.normals.len()].map(|count| count as u32);
        if std::mem::replace(&mut self.announced, counts) != counts {
            self.items.push((self.line, ScanItem::Counts(counts)));
        }
        self.items.push((self.line, ScanItem::Element(shape, count as u32)));
    }
}

/// Whether a statement that is not ASCII is one of those that hold only numbers.
fn is_numeric(statement: &[u8]) -> bool {
    let text = text::file_name(statement);
    ["v", "vt", "vn", "f", "l", "p"].iter().any(|keyword| keyword.eq_ignore_ascii_case(text::split_word_str(&text).0))
}

/// Where longer indices saturate.
const TOO_LARGE: i64 = i32::MAX as i64;

/// Reads `v`, `v/t`, `v//n` or `v/t/n`, and returns what follows it.
#[inline]
fn corner(text: &[u8]) -> Option<(RawCorner, &[u8])> {
    let (mut corner, mut at) = ([0; 3], 0);
    for (field, index) in corner.iter_mut().enumerate() {
        let is_negative = text.get(at) == Some(&b'-');
        at += usize::from(is_negative || text.get(at) == Some(&b'+'));
        let (first_digit, mut value) = (at, 0);
        while let Some(digit @ 0..=9) = text.get(at).map(|byte| byte.wrapping_sub(b'0')) {
            value = (value * 10 + i64::from(digit)).min(TOO_LARGE);
            at += 1;
        }
        if at == first_digit && (field == 0 || is_negative) {
            return None;
        }
        *index = if is_negative { -value } else { value } as i32;
        match text.get(at) {
            Some(b'/') => at += 1,
            Some(b',') => {
                return text.get(at + 1).is_none_or(|&next| is_space(next)).then(|| (corner, &text[at + 1..]));
            }
            _ => break,
        }
    }
    text.get(at).is_none_or(|&next| is_space(next) || next == b'#').then(|| (corner, &text[at..]))
}

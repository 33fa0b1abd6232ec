//! MTL text to statements. What they mean, and what is wrong with them, is for the materials that get used.

use encoding_rs::Encoding;
use glam::{Mat3, Vec3};
use lustra_scene::Code;

use super::keyword::{Argument, Keyword};
use super::map::MapStatement;
use super::numbers::{Numbers, without_comment};
use crate::session::{Place, Session};
use crate::text::{self, Statements, quoted, split_word_str, unquoted};

/// One `newmtl` and what follows it.
pub(super) struct Definition {
    /// To the end of its line.
    pub name: String,
    pub line: u64,
    pub statements: Vec<Statement>,
}

pub(super) struct Statement {
    pub keyword: Keyword,
    /// The keyword as written.
    pub word: String,
    /// What follows it.
    pub text: String,
    pub line: u64,
    pub value: StatementValue,
}

pub(super) enum StatementValue {
    /// One number fills all three.
    Numbers(Vec3),
    /// A colour given as CIE XYZ, in linear RGB.
    Linear(Vec3),
    /// `d -halo`.
    Halo(f32),
    MapStatement(Box<MapStatement>),
    Spectral,
    Text,
    Malformed,
}

impl Definition {
    pub fn display_name(&self) -> &str {
        unquoted(without_comment(&self.name))
    }

    /// The statement that holds: the last with this keyword that is well formed, else the last.
    pub fn find(&self, keyword: Keyword) -> Option<usize> {
        let all = self.statements.iter().enumerate().filter(|(_, statement)| statement.keyword == keyword);
        all.max_by_key(|(_, statement)| {
            !matches!(statement.value, StatementValue::Malformed | StatementValue::Spectral)
        })
        .map(|(at, _)| at)
    }

    pub fn map(&self, keyword: Keyword) -> Option<(&Statement, &MapStatement)> {
        let statement = &self.statements[self.find(keyword)?];
        if let StatementValue::MapStatement(map) = &statement.value { Some((statement, map)) } else { None }
    }

    pub fn numbers(&self, keyword: Keyword) -> Option<Vec3> {
        if let StatementValue::Numbers(numbers) = self.statements[self.find(keyword)?].value {
            Some(numbers)
        } else {
            None
        }
    }

    pub fn number(&self, keyword: Keyword) -> Option<f32> {
        self.numbers(keyword).map(|numbers| numbers.x)
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        fn said(definition: &Definition) -> impl Iterator<Item = (Keyword, &String)> {
            definition.statements.iter().map(|statement| (statement.keyword, &statement.text))
        }
        said(self).eq(said(other))
    }
}

/// `encoding` is the one that the text was decoded from.
pub(super) fn definitions(text: &str, encoding: &'static Encoding, file: &str, session: &Session) -> Vec<Definition> {
    let (mut definitions, mut statements) = (Vec::<Definition>::new(), Statements::new(text.as_bytes()));
    while let Some((line, bytes)) = statements.next_statement() {
        let (statement, place) = (String::from_utf8_lossy(bytes), Place::Line(file, line));
        let (word, rest) = split_word_str(statement.trim_end());
        if word.is_empty() || word.starts_with('#') {
            continue;
        }
        if !statement.is_ascii() {
            session.report_encoding(encoding, place);
        }
        if word.eq_ignore_ascii_case("newmtl") {
            definitions.push(Definition { name: rest.to_owned(), line, statements: Vec::new() });
        } else if let Some(definition) = definitions.last_mut() {
            let (keyword, argument) = Keyword::parse(word);
            let mut numbers = Numbers::default();
            let value = match argument {
                Argument::MapStatement => MapStatement::parse(rest, &mut numbers)
                    .map_or(StatementValue::Malformed, |map| StatementValue::MapStatement(Box::new(map))),
                Argument::Text => StatementValue::Text,
                _ => numbers.value(rest, argument).unwrap_or(StatementValue::Malformed),
            };
            if numbers.saw_decimal_comma {
                session.report(Code::DecimalComma, place, "a comma in a number is read as a decimal point");
            }
            definition.statements.push(Statement {
                keyword,
                word: word.to_owned(),
                text: rest.to_owned(),
                line,
                value,
            });
        } else {
            session.report(
                Code::UnknownStatement,
                place,
                format!("{} comes before any newmtl, and is ignored", quoted(word)),
            );
        }
    }
    definitions
}

/// Rec. 709 primaries with a D65 white (IEC 61966-2-1).
const RGB_FROM_XYZ: Mat3 = Mat3::from_cols_array(&[
    3.240_454, -0.969_266, 0.055_643, -1.537_139, 1.876_011, -0.204_026, -0.498_531, 0.041_556, 1.057_225,
]);

impl Numbers {
    fn value(&mut self, text: &str, argument: Argument) -> Option<StatementValue> {
        let text = &text[..(0..text.len()).find(|&at| text::starts_comment(text.as_bytes(), at)).unwrap_or(text.len())];
        let (form, after) = split_word_str(text);
        match (form.to_ascii_lowercase().as_str(), argument) {
            ("spectral", Argument::Color) => Some(StatementValue::Spectral),
            ("xyz", Argument::Color) => {
                Some(StatementValue::Linear((RGB_FROM_XYZ * self.triple(after)?).max(Vec3::ZERO)))
            }
            ("-halo", Argument::Number) => Some(StatementValue::Halo(self.triple(after)?.x)),
            _ => self.triple(text).map(StatementValue::Numbers),
        }
    }

    /// One number or three; some writers add an alpha, which has no meaning here.
    fn triple(&mut self, text: &str) -> Option<Vec3> {
        match text.split_whitespace().take(5).map(|word| self.read(word)).collect::<Option<Vec<f32>>>()?[..] {
            [grey] => Some(Vec3::splat(grey)),
            [r, g, b] | [r, g, b, _] => Some(Vec3::new(r, g, b)),
            _ => None,
        }
    }
}

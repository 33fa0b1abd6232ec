//! Which program wrote an MTL file, and so what its numbers mean.

use super::keyword::Keyword;
use super::parse::Definition;
use crate::text::{self, Statements};

/// What the numbers in an MTL file mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MtlDialect {
    /// The 1995 specification as most programs follow it: `Kd` is sRGB and `Ns` a Blinn-Phong exponent.
    Classic,
    /// Blender since 2.80: `Kd` is linear, `Ns` encodes roughness and `Ka` may hold metalness.
    Principled,
}

impl MtlDialect {
    /// Its name in reports and after `--mtl-dialect`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Classic => "classic",
            Self::Principled => "principled",
        }
    }
}

/// A program with habits of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Writer {
    /// With its major and minor version, if a header has them.
    Blender(Option<(u32, u32)>),
    Maya,
    Max,
    SketchUp,
    Unknown,
}

impl Writer {
    /// From the comments before the first statement.
    pub fn of(text: &[u8]) -> Self {
        let mut statements = Statements::new(text);
        while let Some((_, [b'#', comment @ ..])) = statements.next_statement() {
            let comment = text::decode(comment).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
            let mentions = |signs: &[&str]| signs.iter().any(|sign| comment.contains(sign));
            if let Some(rest) = comment.strip_prefix("blender3d ").or(comment.strip_prefix("blender ")) {
                let version = version(text::split_word_str(rest).0);
                if version.is_some() || rest.starts_with("mtl file") {
                    return Self::Blender(version);
                }
            } else if mentions(&["3ds max", "max2mtl", "max2obj"]) {
                return Self::Max;
            } else if mentions(&["alias obj", "sketchup"]) {
                return Self::SketchUp;
            } else if mentions(&["as units for non-parametric coordinates"]) {
                return Self::Maya;
            }
        }
        Self::Unknown
    }

    /// The library's own header, completed by the model's.
    pub fn or(self, model: Self) -> Self {
        match (self, model) {
            (Self::Unknown, _) | (Self::Blender(None), Self::Blender(_)) => model,
            _ => self,
        }
    }

    pub fn dialect(self, definitions: &[Definition]) -> MtlDialect {
        let is_principled = match self {
            Self::Blender(Some(version)) => version >= (2, 80),
            // Before 2.80 Blender wrote `Ni 1` for nearly everything.
            Self::Blender(None) => {
                definitions.iter().any(|material| material.number(Keyword::Ni).is_some_and(|ni| ni != 1.0))
            }
            _ => false,
        };
        if is_principled { MtlDialect::Principled } else { MtlDialect::Classic }
    }

    pub fn name(self) -> Option<String> {
        Some(match self {
            Self::Blender(Some((major, minor))) => format!("Blender {major}.{minor}"),
            Self::Blender(None) => "Blender".to_owned(),
            Self::Maya => "Maya".to_owned(),
            Self::Max => "3ds Max".to_owned(),
            Self::SketchUp => "SketchUp".to_owned(),
            Self::Unknown => return None,
        })
    }
}

/// From `4.2.0`, `v2.82` or, as 2.49 wrote it, `v249`.
fn version(word: &str) -> Option<(u32, u32)> {
    let mut parts =
        word.trim_start_matches('v').split('.').map(|part| part.trim_end_matches(char::is_alphabetic).parse::<u32>());
    match (parts.next()?.ok()?, parts.next()) {
        (major, Some(minor)) => Some((major, minor.ok()?)),
        (joined, None) => (joined >= 100).then_some((joined / 100, joined % 100)),
    }
}

/// What conversion needs to know of a library's writer and dialect.
#[derive(Clone, Copy)]
pub(super) struct Habits {
    pub is_principled: bool,
    /// Whether `Kd` and `Ke` are linear rather than sRGB.
    pub is_linear: bool,
    /// Whether a colour map replaces its constant rather than multiplying it.
    pub maps_replace: bool,
    /// The `Ns` that stands for roughness 0 in the principled dialect.
    pub full_ns: f32,
}

impl Habits {
    pub fn of(writer: Writer, dialect: MtlDialect, definitions: &[Definition]) -> Self {
        let is_principled = dialect == MtlDialect::Principled;
        let passes_900 = || definitions.iter().any(|material| material.number(Keyword::Ns) > Some(900.001));
        let writes_900 = match writer {
            Writer::Blender(Some(version)) => version < (3, 1),
            Writer::Blender(None) => !passes_900(),
            _ => false,
        };
        Self {
            is_principled,
            is_linear: is_principled || matches!(writer, Writer::Blender(_)),
            maps_replace: !is_principled && matches!(writer, Writer::Maya | Writer::Max | Writer::SketchUp),
            full_ns: if writes_900 { 900.0 } else { 1000.0 },
        }
    }
}

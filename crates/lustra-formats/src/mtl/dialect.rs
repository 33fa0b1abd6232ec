//! Which program wrote an MTL file, and so what its numbers mean.

use glam::Vec3;
use lustra_scene::Filter;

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
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Exporter {
    /// With its major and minor version, if a header has them.
    Blender(Option<(u32, u32)>),
    Maya,
    Max,
    SketchUp,
    /// One of [`OTHERS`].
    Other(&'static ExporterProgram),
    Unknown,
}

/// A program whose only habits are these.
#[derive(Debug, PartialEq)]
pub(super) struct ExporterProgram {
    name: &'static str,
    /// What its header holds, in lower case.
    sign: &'static str,
    /// The `Kd` that it writes when it has been given none.
    default_grey: Option<f32>,
    /// Whether its textures are pixel art or palettes, whose texels it shows as squares.
    is_pixel_art: bool,
}

const fn with_grey(name: &'static str, sign: &'static str, grey: f32) -> ExporterProgram {
    ExporterProgram { name, sign, default_grey: Some(grey), is_pixel_art: false }
}

const fn pixel_art(name: &'static str, sign: &'static str) -> ExporterProgram {
    ExporterProgram { name, sign, default_grey: None, is_pixel_art: true }
}

const MESHROOM_GREY: f32 = 0.6;
const TRIMESH_GREY: f32 = 0.4;
const MESHLAB_GREY: f32 = 192.0 / 255.0;

const OTHERS: &[ExporterProgram] = &[
    with_grey("Meshroom", "alicevision", MESHROOM_GREY),
    with_grey("trimesh", "mikedh/trimesh", TRIMESH_GREY),
    with_grey("Assimp", "open asset import library", 0.6),
    with_grey("MeshLab", "meshlab", MESHLAB_GREY),
    pixel_art("Blockbench", "blockbench"),
    pixel_art("MagicaVoxel", "magicavoxel"),
    pixel_art("Mineways", "mineways"),
    pixel_art("jmc2obj", "jmc2obj"),
    pixel_art("Goxel", "goxel"),
    pixel_art("Qubicle", "qubicle"),
    pixel_art("Crocotile 3D", "crocotile"),
    pixel_art("picoCAD", "picocad"),
    pixel_art("vengi", "vengi-voxel"),
];

/// The `Ka`, `Kd` and `Ks` that give Meshroom, trimesh and MeshLab away when their header is gone.
const DEFAULT_COLORS: [[f32; 3]; 3] =
    [[MESHROOM_GREY, MESHROOM_GREY, 0.0], [TRIMESH_GREY; 3], [0.2, MESHLAB_GREY, 1.0]];

impl Exporter {
    /// From the comments before the first statement.
    pub fn of(text: &[u8]) -> Self {
        let mut statements = Statements::new(text);
        while let Some((_, [b'#', comment @ ..])) = statements.next_statement() {
            let comment =
                String::from_utf8_lossy(comment).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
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
            } else if let Some(program) = OTHERS.iter().find(|program| comment.contains(program.sign)) {
                return Self::Other(program);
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
            Self::Other(program) => program.name.to_owned(),
            Self::Unknown => return None,
        })
    }

    /// Whether the `Kd` of `definition` is a grey that no author chose, from a program that shows a texture alone.
    pub fn left_default_grey(self, definition: &Definition) -> bool {
        let is = |keyword: Keyword, grey: f32| {
            definition.numbers(keyword).is_some_and(|it| it.abs_diff_eq(Vec3::splat(grey), 3e-4))
        };
        match self {
            Self::Other(ExporterProgram { default_grey: Some(grey), .. }) if is(Keyword::Kd, *grey) => true,
            _ => DEFAULT_COLORS
                .iter()
                .any(|&[ka, kd, ks]| is(Keyword::Ka, ka) && is(Keyword::Kd, kd) && is(Keyword::Ks, ks)),
        }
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
pub(super) struct Conventions {
    pub is_principled: bool,
    /// Whether `Kd` and `Ke` are linear rather than sRGB.
    pub is_linear: bool,
    /// Whether a colour map replaces its constant rather than multiplying it.
    pub maps_replace: bool,
    /// Whether it writes `map_d` whenever a texture's alpha is in use.
    pub names_alpha: bool,
    /// How its textures are magnified, which MTL cannot say.
    pub magnification: Filter,
    /// The `Ns` that stands for roughness 0 in the principled dialect.
    pub full_ns: f32,
}

impl Conventions {
    pub fn of(writer: Exporter, dialect: MtlDialect, definitions: &[Definition]) -> Self {
        let is_principled = dialect == MtlDialect::Principled;
        let passes_900 = || definitions.iter().any(|material| material.number(Keyword::Ns) > Some(900.001));
        let writes_900 = match writer {
            Exporter::Blender(Some(version)) => version < (3, 1),
            Exporter::Blender(None) => !passes_900(),
            _ => false,
        };
        Self {
            is_principled,
            is_linear: is_principled || matches!(writer, Exporter::Blender(_)),
            maps_replace: !is_principled && matches!(writer, Exporter::Maya | Exporter::Max | Exporter::SketchUp),
            // Before 2.50 Blender never wrote `map_d`.
            names_alpha: is_principled
                || matches!(writer, Exporter::Blender(version) if version.is_none_or(|it| it >= (2, 50))),
            magnification: match writer {
                Exporter::Other(ExporterProgram { is_pixel_art: true, .. }) => Filter::Nearest,
                _ => Filter::Linear,
            },
            full_ns: if writes_900 { 900.0 } else { 1000.0 },
        }
    }
}

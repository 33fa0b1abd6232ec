//! The words for choices, which flags, element attributes and copied commands share.

use crate::{AlphaMode, Axis, Filter, MtlDialect, Pipeline, Quality, Quantity, Shading, ToneMap};

/// A choice with a word for each of its values.
#[doc(hidden)]
pub trait Worded: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];

    fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(_, value)| *value == self).map_or("", |(word, _)| word)
    }

    /// The value of `word` in any letter case, or else the words that there are.
    fn from_word(word: &str) -> Result<Self, String> {
        let found = Self::WORDS.iter().find(|(own, _)| own.eq_ignore_ascii_case(word));
        let words = || Self::WORDS.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(" or ");
        found.map(|&(_, value)| value).ok_or_else(words)
    }
}

impl Worded for AlphaMode {
    const WORDS: &[(&str, Self)] = &[("opaque", Self::Opaque), ("mask", Self::Mask), ("blend", Self::Blend)];
}

impl Worded for Axis {
    const WORDS: &[(&str, Self)] = &[
        ("x", Self::X),
        ("y", Self::Y),
        ("z", Self::Z),
        ("-x", Self::NegativeX),
        ("-y", Self::NegativeY),
        ("-z", Self::NegativeZ),
    ];
}

impl Worded for Filter {
    const WORDS: &[(&str, Self)] = &[("linear", Self::Linear), ("nearest", Self::Nearest)];
}

impl Worded for MtlDialect {
    const WORDS: &[(&str, Self)] =
        &[(Self::Classic.name(), Self::Classic), (Self::Principled.name(), Self::Principled)];
}

impl Worded for Pipeline {
    const WORDS: &[(&str, Self)] = &[("forward", Self::Forward), ("deferred", Self::Deferred)];
}

impl Worded for Quality {
    const WORDS: &[(&str, Self)] =
        &[("interactive", Self::Interactive), ("standard", Self::Standard), ("high", Self::High)];
}

impl Worded for Quantity {
    const WORDS: &[(&str, Self)] = &[
        ("light", Self::Light),
        ("base-color", Self::BaseColor),
        ("normal", Self::Normal),
        ("roughness", Self::Roughness),
        ("metallic", Self::Metallic),
        ("f0", Self::F0),
        ("alpha", Self::Alpha),
        ("occlusion", Self::Occlusion),
        ("uv", Self::Uv),
    ];
}

impl Worded for Shading {
    const WORDS: &[(&str, Self)] = &[("pbr", Self::Physical), ("stylized", Self::Stylized)];
}

impl Worded for ToneMap {
    const WORDS: &[(&str, Self)] =
        &[("neutral", Self::Neutral), ("aces", Self::Aces), ("agx", Self::Agx), ("none", Self::None)];
}

/// The bytes of `#rrggbb` or `#rgb`.
pub fn hex_color(text: &str) -> Option<[u8; 3]> {
    let digits: Option<Vec<u8>> = text.strip_prefix('#')?.chars().map(|it| Some(it.to_digit(16)? as u8)).collect();
    match *digits? {
        [red, green, blue] => Some([red, green, blue].map(|digit| 17 * digit)),
        ref digits @ [_, _, _, _, _, _] => Some([0, 2, 4].map(|at| 16 * digits[at] + digits[at + 1])),
        _ => None,
    }
}

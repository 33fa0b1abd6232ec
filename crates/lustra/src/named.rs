//! The names of choices, which flags, settings files and the viewer's attributes share.

use crate::{AlphaMode, Error, Filter, MtlDialect, Quality, Quantity, Shading, ToneMap};

/// A choice with a name for each of its values, as the command line and settings files spell them.
///
/// ```
/// use lustra::{Named, ToneMap};
///
/// assert_eq!(ToneMap::from_name("agx")?, ToneMap::Agx);
/// # Ok::<(), lustra::Error>(())
/// ```
pub trait Named: Copy + PartialEq + 'static {
    /// Every value, with its name.
    const NAMES: &[(&str, Self)];

    /// The name of this value.
    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, value)| *value == self).map_or("", |(name, _)| name)
    }

    /// The value called `name`, in any letter case. The error lists the names.
    fn from_name(name: &str) -> Result<Self, Error> {
        let found = Self::NAMES.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        found
            .map(|&(_, value)| value)
            .ok_or_else(|| Error::invalid(format!("expected {}, not \"{name}\"", names::<Self>())))
    }
}

pub(crate) fn names<T: Named>() -> String {
    T::NAMES.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" or ")
}

/// For `#[serde(with)]`.
pub(crate) mod by_name {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &impl super::Named, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(value.name())
    }

    pub fn deserialize<'de, T: super::Named, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        T::from_name(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

/// The same for a choice that may be left open.
pub(crate) mod optional_by_name {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer, T: super::Named>(value: &Option<T>, serializer: S) -> Result<S::Ok, S::Error> {
        value.map(T::name).serialize(serializer)
    }

    pub fn deserialize<'de, T: super::Named, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
        let name = Option::<String>::deserialize(deserializer)?;
        name.map(|name| T::from_name(&name)).transpose().map_err(serde::de::Error::custom)
    }
}

impl Named for AlphaMode {
    const NAMES: &[(&str, Self)] = &[("opaque", Self::Opaque), ("mask", Self::Mask), ("blend", Self::Blend)];
}

impl Named for Filter {
    const NAMES: &[(&str, Self)] = &[("linear", Self::Linear), ("nearest", Self::Nearest)];
}

impl Named for MtlDialect {
    const NAMES: &[(&str, Self)] =
        &[(Self::Classic.name(), Self::Classic), (Self::Principled.name(), Self::Principled)];
}

impl Named for Quality {
    const NAMES: &[(&str, Self)] =
        &[("interactive", Self::Interactive), ("standard", Self::Standard), ("high", Self::High)];
}

impl Named for Quantity {
    const NAMES: &[(&str, Self)] = &[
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

impl Named for Shading {
    const NAMES: &[(&str, Self)] = &[("pbr", Self::Physical), ("stylized", Self::Stylized)];
}

impl Named for ToneMap {
    const NAMES: &[(&str, Self)] =
        &[("neutral", Self::Neutral), ("aces", Self::Aces), ("agx", Self::Agx), ("none", Self::None)];
}

/// The bytes of `#rrggbb` or `#rgb`.
pub(crate) fn hex_color(text: &str) -> Option<[u8; 3]> {
    let digits: Option<Vec<u8>> = text.strip_prefix('#')?.chars().map(|it| Some(it.to_digit(16)? as u8)).collect();
    match *digits? {
        [red, green, blue] => Some([red, green, blue].map(|digit| 17 * digit)),
        ref digits @ [_, _, _, _, _, _] => Some([0, 2, 4].map(|at| 16 * digits[at] + digits[at + 1])),
        _ => None,
    }
}

/// Has a type saved as it displays, and read as it parses.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;

/// Whether `name` fits `pattern`, in which `*` stands for any text.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let parts: Vec<&str> = pattern.split('*').collect();
    let [first, middle @ .., last] = parts.as_slice() else { return pattern == name };
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.and_then(|inner| middle.iter().try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

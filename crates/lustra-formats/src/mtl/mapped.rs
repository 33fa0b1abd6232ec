//! A factor that has a map beside it.

use super::keyword::Keyword;
use super::sheet::Sheet;
use crate::Outcome::{Honoured, Repaired};
use crate::error::Result;
use glam::Vec3;
use lustra_scene::{Code, Property, Slot};

pub(super) fn beside_map(sheet: &mut Sheet, keyword: Keyword, constant: Option<Vec3>, has_map: bool) -> Beside {
    // The untouched default of a colour that an image has taken over: Blender's, or that of 3ds Max, which gives
    // its files away when their header has been removed.
    let untouched = Vec3::splat(if sheet.conventions.is_principled { 0.8 } else { 150.0 / 255.0 });
    let is_untouched = keyword == Keyword::Kd && constant.is_some_and(|kd| kd.abs_diff_eq(untouched, 3e-4));
    match constant {
        _ if !has_map => Beside::Counts,
        None => Beside::Placeholder,
        Some(Vec3::ZERO) => {
            sheet.say(keyword, Code::Placeholder, Repaired, "is black beside its map, and is taken as white");
            Beside::Placeholder
        }
        Some(_) if keyword == Keyword::Kd && sheet.has_default_grey() => {
            sheet.say(keyword, Code::Placeholder, Repaired, "is its writer's default grey, so the map shows alone");
            Beside::Placeholder
        }
        Some(constant) if constant != Vec3::ONE && (sheet.conventions.maps_replace || is_untouched) => {
            sheet.say(keyword, Code::Placeholder, Repaired, "is replaced by its map, as in the program that wrote it");
            Beside::Replaced
        }
        Some(_) => Beside::Counts,
    }
}

/// Sets a weight and its map. With a map, a weight that is 0 or absent is 1.
pub(super) fn mapped_factor(
    sheet: &mut Sheet,
    (keyword, map): (Keyword, Keyword),
    (property, slot): (Property, Slot),
    value: Option<Vec3>,
) -> Result<bool> {
    let has_map = sheet.attach_map(map, Honoured, slot)?;
    let value = match value {
        // Blender shows the image alone.
        Some(value) if has_map && value != Vec3::ONE && (value == Vec3::ZERO || sheet.conventions.is_principled) => {
            sheet.say(keyword, Code::Placeholder, Repaired, "is replaced by its map");
            Some(Vec3::ONE)
        }
        None if has_map => Some(Vec3::ONE),
        value => value,
    };
    if let Some(value) = value {
        sheet.set(keyword, Honoured, property, value);
    }
    Ok(value.is_some())
}

/// What a constant is to its map.
#[derive(PartialEq)]
pub(super) enum Beside {
    /// It multiplies the map, or there is no map.
    Counts,
    /// It is black, absent or a default, which cannot be meant to hide the map.
    Placeholder,
    /// Its writer shows the map alone. Stylized shading still multiplies the two.
    Replaced,
}

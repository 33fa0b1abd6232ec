//! Cameras and lights.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::DVec3;
use lustra_scene::{Camera, Code, Lens, Light, LightKind};

use super::document::Document;
use super::json::At;
use crate::error::Result;

/// A number for which `is_valid` holds, or `None` after a warning.
fn checked(document: &Document, owner: &At, key: &str, expected: &str, is_valid: impl Fn(f32) -> bool) -> Option<f32> {
    document.optional(owner, key, expected, |json| Some(json.number()? as f32).filter(|&number| is_valid(number)))
}

pub(super) fn camera(document: &Document, at: &At) -> Result<Camera> {
    let kind = at.require("type")?;
    let member = kind.text()?.to_ascii_lowercase();
    let lens = match member.as_str() {
        "perspective" => {
            let lens = at.require("perspective")?;
            let fov_y =
                checked(document, &lens, "yfov", "an angle between 0 and π", |angle| angle > 0.0 && angle < PI);
            Lens::Perspective { fov_y: fov_y.unwrap_or(FRAC_PI_4) }
        }
        "orthographic" => {
            let half_height = checked(document, &at.require("orthographic")?, "ymag", "a size", f32::is_normal);
            Lens::Orthographic { half_height: half_height.map_or(1.0, f32::abs) }
        }
        _ => return Err(kind.unexpected("\"perspective\" or \"orthographic\"")),
    };
    let near = checked(document, &at.require(&member)?, "znear", "a distance", |near| near >= 0.0);
    Ok(Camera { name: at.name(), lens, near: near.unwrap_or(0.0) })
}

pub(super) fn light(document: &Document, at: &At) -> Result<Light> {
    let written = at.require("type")?;
    let kind = match written.text()?.to_ascii_lowercase().as_str() {
        "directional" => Some(LightKind::Directional),
        "point" => Some(LightKind::Point),
        "spot" => {
            // Writers round π/2 up.
            let is_cone = |angle: f32| (0.0..=FRAC_PI_2 + 1e-3).contains(&angle);
            let angle = |key: &str| checked(document, &at.get("spot")?, key, "an angle from 0 to π/2", is_cone);
            let outer = angle("outerConeAngle").unwrap_or(FRAC_PI_4).min(FRAC_PI_2);
            Some(LightKind::Spot { inner: angle("innerConeAngle").unwrap_or(0.0).min(outer), outer })
        }
        _ => None,
    };
    let mut light = Light { name: at.name(), ..Light::new(kind.unwrap_or(LightKind::Point)) };
    if kind.is_none() {
        let message = format!("a light of type {} is not supported, and stays dark", written.json);
        document.session.report(Code::UnsupportedProperty, written.place(), message);
        return Ok(Light { intensity: 0.0, stylized_intensity: 0.0, ..light });
    }
    light.color = document.numbers(at, "color").map_or(light.color, |rgb| DVec3::from(rgb).max(DVec3::ZERO).as_vec3());
    light.intensity =
        checked(document, at, "intensity", "0 or more", |intensity| intensity >= 0.0).unwrap_or(light.intensity);
    // An earlier draft of the extension wrote 0 for no range.
    let range = checked(document, at, "range", "a distance", |range| range >= 0.0);
    light.range = range.filter(|&range| range > 0.0).unwrap_or(light.range);
    Ok(light)
}

//! Roughness, metalness and the highlight, where MTL's dialects differ most.

use glam::Vec3;
use lustra_scene::{Code, Property, Slot, Texture, exponent_of_roughness, roughness_of_exponent, stylized_highlight};

use super::keyword::Keyword;
use super::mapped::{beside_map, mapped_factor};
use super::sheet::{POSITIVE, Sheet, UNIT};
use crate::Outcome::{Approximated, Honoured, Ignored};
use crate::error::Result;

/// The top of the usual range of `Ns`, which a `map_Ns` without an `Ns` spans.
const FULL_EXPONENT: f32 = 1000.0;

pub(super) fn convert(sheet: &mut Sheet, illum: Option<u8>) -> Result<()> {
    let exponent = sheet.number(Keyword::Ns, POSITIVE);
    let (pr, pm) = (sheet.color(Keyword::Pr, UNIT), sheet.color(Keyword::Pm, UNIT));
    let written = sheet.color(Keyword::Ks, POSITIVE);
    let has_map = sheet.attach_map(Keyword::MapKs, Honoured, Slot::SpecularTint)?;
    let (specular, stylized_specular) = beside_map(sheet, Keyword::Ks, written, has_map).apply(written);

    let (color, shininess) = match (stylized_specular, exponent, pr) {
        (Some(color), Some(exponent), _) if color != Vec3::ZERO && exponent > 0.0 => (color, exponent),
        (_, _, Some(pr)) => {
            stylized_highlight(pr.x, pm.map_or(0.0, |pm| pm.x), sheet.material.stylized.color.unwrap_or(Vec3::ONE))
        }
        _ => (Vec3::ZERO, 0.0),
    };
    (sheet.material.stylized.specular, sheet.material.stylized.shininess) = (Some(color), Some(shininess));

    let has_pr = mapped_factor(sheet, (Keyword::Pr, Keyword::MapPr), (Property::Roughness, Slot::Roughness), pr)?;
    let has_pm = mapped_factor(sheet, (Keyword::Pm, Keyword::MapPm), (Property::Metallic, Slot::Metallic), pm)?;
    let is_mapped = roughness_from_ns(sheet, exponent, has_pr)?;
    let is_classic = !sheet.conventions.is_principled;
    if !is_classic {
        blender_metalness(sheet, illum, has_pm)?;
    }

    // Only here is Ks a mirror's reflectance. Without one there is nothing to reflect with.
    let mirror = specular.filter(|&ks| is_classic && !has_pm && matches!(illum, Some(3 | 5 | 8)) && ks != Vec3::ZERO);
    let is_matte = matches!(illum, Some(0 | 1)) || (exponent.unwrap_or(0.0) == 0.0 && !is_mapped);
    if let Some(reflectance) = mirror {
        sheet.material.factors.specular_weight = 1.0;
        sheet.set_number(Keyword::Illum, Honoured, Property::Ior, 0.0);
        sheet.set(Keyword::Ks, Honoured, Property::SpecularTint, reflectance);
        // A roughness that is there but malformed must not polish the surface.
        if ![Keyword::Ns, Keyword::MapNs, Keyword::Pr, Keyword::MapPr].iter().any(|&keyword| sheet.has(keyword)) {
            sheet.set_number(Keyword::Illum, Honoured, Property::Roughness, 0.0);
        }
    } else if specular == Some(Vec3::ZERO) {
        sheet.set_number(Keyword::Ks, Honoured, Property::SpecularWeight, 0.0);
    } else if is_classic && !has_pr && is_matte {
        sheet.say(Keyword::Ks, Code::UnusedProperty, Ignored, "has no effect with Ns 0, no Ns, or illum below 2");
    } else {
        // Ks 0.5 is an ordinary dielectric. Taken as the reflectance itself, it would turn plastic to chrome.
        sheet.material.factors.specular_weight = 1.0;
        let outcome = if is_classic { Approximated } else { Honoured };
        sheet.set(Keyword::Ks, outcome, Property::SpecularTint, specular.map_or(Vec3::ONE, |ks| 2.0 * ks));
    }
    Ok(())
}

/// Applies `Ns` and `map_Ns` where no P statement takes their place, and says whether the map was used.
fn roughness_from_ns(sheet: &mut Sheet, exponent: Option<f32>, has_pr: bool) -> Result<bool> {
    let is_principled = sheet.conventions.is_principled;
    if has_pr {
        sheet.account(Keyword::Ns, Approximated, "shininess in stylized shading only");
    }
    let map = if sheet.material.textures.contains_key(&Slot::Roughness) { None } else { sheet.texture(Keyword::MapNs) };
    match (map, exponent) {
        // Blender's image is the roughness itself.
        (Some((texture, _)), _) if is_principled => {
            sheet.material.factors.roughness = 1.0;
            sheet.account(Keyword::Ns, Approximated, "replaced by map_Ns in physical shading");
            sheet.attach(Keyword::MapNs, Honoured, Slot::Roughness, texture)?;
            return Ok(true);
        }
        (Some((texture, _)), _) => {
            // Pr stands for the exponent that the map scales, so that neither of the two is lost.
            let from_pr = has_pr.then(|| exponent_of_roughness(sheet.material.factors.roughness).min(*POSITIVE.end()));
            let full = from_pr.or(exponent).filter(|&full| full > 0.0).unwrap_or(FULL_EXPONENT);
            sheet.material.factors.roughness = 1.0;
            sheet.account(
                if has_pr { Keyword::Pr } else { Keyword::Ns },
                Approximated,
                "the exponent where map_Ns is white",
            );
            let [gain, bias] =
                [texture.gain, texture.bias].map(|it| (full * it).clamp(-POSITIVE.end(), *POSITIVE.end()));
            sheet.attach(
                Keyword::MapNs,
                Approximated,
                Slot::Roughness,
                Texture { gain, bias, is_exponent: true, ..texture },
            )?;
            return Ok(true);
        }
        _ if has_pr => {}
        (None, Some(exponent)) if is_principled => {
            let roughness = 1.0 - (exponent / sheet.conventions.full_ns).min(1.0).sqrt();
            sheet.set_number(Keyword::Ns, Honoured, Property::Roughness, roughness);
        }
        (None, Some(exponent)) => {
            sheet.set_number(Keyword::Ns, Approximated, Property::Roughness, roughness_of_exponent(exponent))
        }
        (None, None) => {}
    }
    Ok(false)
}

/// Without its PBR option, Blender keeps metalness in `Ka` and its image in `map_refl`.
fn blender_metalness(sheet: &mut Sheet, illum: Option<u8>, has_pm: bool) -> Result<()> {
    if sheet.material.textures.contains_key(&Slot::Metallic) {
        sheet.say(Keyword::Refl, Code::UnusedProperty, Ignored, "gives way to map_Pm");
    } else if sheet.attach_map(Keyword::Refl, Honoured, Slot::Metallic)? {
        sheet.material.factors.metallic = 1.0;
    } else if !has_pm
        && matches!(illum, Some(3 | 6))
        && let Some(ka) = sheet.color(Keyword::Ka, UNIT)
    {
        sheet.set_number(Keyword::Ka, Honoured, Property::Metallic, ka.element_sum() / 3.0);
    }
    Ok(())
}

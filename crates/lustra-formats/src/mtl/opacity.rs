//! `d`, `Tr` and the alpha maps, which exporters write in every sense.

use std::sync::Arc;

use glam::Vec3;
use lustra_scene::{AlphaMode, Channel, Code, Property, Slot, Texture};

use super::keyword::Keyword;
use super::sheet::{Sheet, UNIT};
use crate::Outcome::{Approximated, Honoured, Ignored, Repaired};
use crate::derived::Recipe;
use crate::error::Result;

/// `filter` is `Tf` where it means opacity, as it does for Maya.
pub(super) fn convert(sheet: &mut Sheet, filter: Option<Vec3>) -> Result<()> {
    constant(sheet, filter);
    let base = sheet.material.textures.get(&Slot::BaseColor).cloned();
    let base_varies = base.as_ref().is_some_and(|base| sheet.textures.varies(base, Channel::A));
    let own_alpha = base.clone().filter(|_| base_varies);
    let own_alpha = own_alpha.map(|base| Texture { channel: Some(Channel::A), gain: 1.0, bias: 0.0, ..base });

    let (mask, base_supplies_it) = match (mask(sheet), own_alpha) {
        (Some((keyword, mask)), Some(own)) if reads_the_same(&mask, &own) => {
            sheet.account(keyword, Honoured, "the alpha of the base_color texture");
            (Some(mask), true)
        }
        (Some((keyword, mask)), _) => {
            sheet.attach(
                keyword,
                if keyword == Keyword::MapD { Honoured } else { Approximated },
                Slot::Alpha,
                mask.clone(),
            )?;
            (Some(mask), false)
        }
        (None, Some(_)) if sheet.conventions.names_alpha && !sheet.has(Keyword::MapD) => {
            let what = "has alpha, which is not the opacity: Blender writes map_d when it is";
            sheet.say(Keyword::MapKd, Code::Interpreted, Honoured, what);
            (None, false)
        }
        (None, Some(own)) => {
            sheet.account(Keyword::MapKd, Honoured, "its alpha is the opacity");
            (Some(own), true)
        }
        (None, None) => (None, false),
    };
    // The base colour slot always multiplies its alpha in, so alpha that must not count has to go.
    if let Some(base) = base.filter(|base| !base_supplies_it && (base_varies || base.image.texels[0][3] < 255)) {
        sheet.material.textures.insert(Slot::BaseColor, sheet.textures.baked(&base, Recipe::Opaque, sheet.session)?);
    }
    sheet.material.alpha_mode = match mask {
        _ if sheet.material.factors.alpha < 1.0 => AlphaMode::Blend,
        Some(mask) if is_cutout(sheet, &mask) => AlphaMode::Mask,
        Some(_) => AlphaMode::Blend,
        None => AlphaMode::Opaque,
    };
    Ok(())
}

fn constant(sheet: &mut Sheet, filter: Option<Vec3>) {
    let has_map = sheet.has(Keyword::MapD);
    let (keyword, alpha) = match (sheet.number(Keyword::D, UNIT), sheet.number(Keyword::Tr, UNIT), filter) {
        (Some(d), tr, _) => {
            if tr.is_some_and(|tr| (1.0 - tr - d).abs() < 1e-3) {
                sheet.account(Keyword::Tr, Honoured, "agrees with d");
            } else {
                sheet.say(Keyword::Tr, Code::UnusedProperty, Ignored, "gives way to d");
            }
            (Keyword::D, d)
        }
        (None, Some(tr), _) => (Keyword::Tr, 1.0 - tr),
        (None, None, Some(filter)) => (Keyword::Tf, filter.element_sum() / 3.0),
        (None, None, None) => return,
    };
    let repair = match keyword {
        _ if alpha > 0.0 => None,
        Keyword::D if has_map => Some("0 beside map_d is read as 1, leaving the opacity to the map"),
        Keyword::D => {
            sheet.say(keyword, Code::Interpreted, Honoured, "0 makes a material invisible");
            None
        }
        Keyword::Tr => Some("1 without d is read as opaque, not as invisible"),
        _ => Some("0 without d is read as opaque, not as invisible"),
    };
    match repair {
        Some(what) => sheet.say(keyword, Code::OpacityRepaired, Repaired, what),
        None => sheet.set_number(keyword, Honoured, Property::Alpha, alpha),
    }
}

fn mask(sheet: &mut Sheet) -> Option<(Keyword, Texture)> {
    let (keyword, mut mask) =
        [Keyword::MapD, Keyword::MapTr].into_iter().find_map(|k| Some((k, sheet.texture(k)?.0)))?;
    let by_content = if sheet.textures.varies(&mask, Channel::A) { Channel::A } else { Channel::Luminance };
    let channel = *mask.channel.get_or_insert(by_content);
    // A brightness under `map_Tr` is transparency, while an alpha channel is opacity under any keyword.
    if keyword == Keyword::MapTr && channel != Channel::A {
        (mask.gain, mask.bias) = (-mask.gain, 1.0 - mask.bias);
    }
    Some((keyword, mask))
}

fn reads_the_same(a: &Texture, b: &Texture) -> bool {
    let reading = |texture: &Texture| (texture.sampler, texture.transform, texture.channel, texture.gain, texture.bias);
    Arc::ptr_eq(&a.image, &b.image) && reading(a) == reading(b)
}

/// Whether under a fifth of the texels are partly transparent, as at the soft edges of leaves and holes.
fn is_cutout(sheet: &mut Sheet, mask: &Texture) -> bool {
    let histogram = sheet.textures.histogram(mask, mask.channel.unwrap_or(Channel::A));
    let is_partial = |level: &usize| (0.1..0.9).contains(&(mask.bias + mask.gain * *level as f32 / 255.0));
    5 * (0..256).filter(is_partial).map(|level| histogram[level]).sum::<usize>() < histogram.iter().sum()
}

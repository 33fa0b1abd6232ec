//! `norm`, `bump` and `disp`. Height maps and normal maps both circulate under `bump`, so the image decides.

use std::sync::Arc;

use lustra_scene::{Channel, Code, Slot, Texture, Wrap};

use super::keyword::Keyword;
use super::sheet::Sheet;
use crate::Outcome::{Approximated, Honoured, Ignored};
use crate::derived::{Recipe, Relief};
use crate::error::Result;

/// Materials share one normal map of a height map, each with its own scale, while their heights lie within this
/// ratio. Beyond it the 8 bits of the steeper slopes would show.
const SHARED_RATIO: f32 = 8.0;

pub(super) fn convert(sheet: &mut Sheet) -> Result<()> {
    let (keyword, (texture, map)) = match (sheet.texture(Keyword::Norm), sheet.texture(Keyword::Bump)) {
        (Some(norm), Some(bump)) => {
            let is_repeat = Arc::ptr_eq(&norm.0.image, &bump.0.image);
            let code = if is_repeat { Code::UnusedProperty } else { Code::UnsupportedProperty };
            sheet.say(Keyword::Bump, code, Ignored, "gives way to norm");
            (Keyword::Norm, norm)
        }
        (Some(norm), None) => (Keyword::Norm, norm),
        (None, Some(bump)) => (Keyword::Bump, bump),
        (None, None) => {
            let Some(displacement) = sheet.texture(Keyword::Disp) else { return Ok(()) };
            let what = "is drawn as a bump map: the mesh is not displaced";
            sheet.say(Keyword::Disp, Code::UnsupportedProperty, Approximated, what);
            (Keyword::Disp, displacement)
        }
    };
    let is_height = keyword != Keyword::Norm
        && match sheet.textures.relief(&texture.image) {
            Relief::Grey => true,
            Relief::Normals => map.channel.is_some_and(|channel| channel != Channel::Luminance),
            Relief::Colors => !sheet.conventions.is_principled || keyword == Keyword::Disp || map.channel.is_some(),
        };
    if !is_height {
        sheet.material.factors.normal_scale = map.bump_multiplier;
        return sheet.attach(keyword, Honoured, Slot::Normal, Texture { channel: None, ..texture });
    }
    let (channel, height) = (map.channel.unwrap_or(Channel::Luminance), map.relief());
    // Eight bits cannot hold a level normal exactly, so a level field gets no texture.
    if !height.is_normal() || !(texture.image.is_wide() || sheet.textures.varies(&texture, channel)) {
        sheet.account(keyword, Honoured, "a level height map");
        return Ok(());
    }
    let mut shared = sheet.highest_relief(map);
    while shared / SHARED_RATIO >= height.abs() {
        shared /= SHARED_RATIO;
    }
    let tiles = texture.sampler.wrap[0] == Wrap::Repeat && texture.tiles.is_none();
    let normals =
        sheet.textures.baked(&texture, Recipe::Normals { channel, height: shared.into(), tiles }, sheet.session)?;
    // Scaling a normal's x and y scales the slope that it stands for.
    sheet.material.factors.normal_scale = height / shared;
    sheet.account(keyword, Approximated, "read as heights");
    sheet.attach(keyword, Approximated, Slot::Normal, Texture { channel: None, gain: 1.0, bias: 0.0, ..normals })
}

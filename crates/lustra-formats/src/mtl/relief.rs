//! `norm` and `bump`. Height maps and normal maps both circulate under `bump`, so the image decides.

use std::sync::Arc;

use lustra_scene::{Channel, Code, Slot, Texture, Wrap};

use super::bake::{Recipe, Relief};
use super::keyword::Keyword;
use super::sheet::Sheet;
use crate::Outcome::{Approximated, Honoured, Ignored};
use crate::error::Result;

/// How far white lies above black at `-bm 1`, in UV units. MTL leaves it open.
const HEIGHT: f32 = 0.02;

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
        (None, None) => return Ok(()),
    };
    let is_height = keyword == Keyword::Bump
        && match sheet.textures.relief(&texture.image) {
            Relief::Grey => true,
            Relief::Normals => map.channel.is_some_and(|channel| channel != Channel::Luminance),
            Relief::Colors => !sheet.habits.is_principled || map.channel.is_some(),
        };
    if !is_height {
        sheet.material.factors.normal_scale = map.bump_multiplier;
        return sheet.attach(keyword, Honoured, Slot::Normal, Texture { channel: None, ..texture });
    }
    let (channel, height) = (map.channel.unwrap_or(Channel::Luminance), HEIGHT * map.bump_multiplier * map.gain);
    // Eight bits cannot hold a level normal exactly, so a level field gets no texture.
    if height == 0.0 || !sheet.textures.varies(&texture.image, channel) {
        sheet.account(keyword, Honoured, "a level height map");
        return Ok(());
    }
    let recipe = Recipe::Normals { channel, height: height.into(), tiles: texture.sampler.wrap[0] == Wrap::Repeat };
    let image = sheet.textures.baked(&texture.image, recipe, sheet.session)?;
    sheet.account(keyword, Approximated, "read as heights");
    sheet.attach(keyword, Approximated, Slot::Normal, Texture { image, channel: None, gain: 1.0, bias: 0.0, ..texture })
}

//! Textures, resized and recoded as EXT_texture_webp has them.

use std::collections::BTreeMap;

use glam::{UVec2, Vec4};
use image::Rgba32FImage;
use image::imageops::{FilterType, resize};
use lustra_scene::{Code, Image, srgb_decode, srgb_encode};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{TextureBudget, declare};
use crate::convert::glb::{Glb, remove, whole};
use crate::convert::unwritable;
use crate::error::Result;
use crate::gltf::Stored;
use crate::session::{Place, Session};
use crate::{decode_image, encode};

const EXTENSION: &str = "EXT_texture_webp";
/// Those whose image WebP takes the place of.
const REPLACED: [&str; 2] = ["EXT_texture_avif", "MSFT_texture_dds"];
/// An image with no more texels is likely a palette or pixel art, and loses nothing.
const SMALL: usize = 128 * 128;
const NEAREST: usize = 9728;
const USUAL_SIDE: u32 = 1024;

/// How materials read an image.
#[derive(Clone, Copy, Default)]
struct Use {
    is_color: bool,
    is_blocky: bool,
    /// The most texels along a side that any of its uses needs.
    side: u32,
}

impl Use {
    /// As the map that glTF calls `key`. Lossy WebP halves the resolution of two channels, which a normal map has its
    /// detail in, and occlusion has little.
    fn of_map(key: &str) -> Self {
        let side = match key {
            "normalTexture" | "clearcoatNormalTexture" => 2 * USUAL_SIDE,
            "occlusionTexture" => USUAL_SIDE / 2,
            _ => USUAL_SIDE,
        };
        Self {
            is_color: key.ends_with("ColorTexture") || ["emissiveTexture", "diffuseTexture"].contains(&key),
            is_blocky: false,
            side,
        }
    }

    fn add(&mut self, other: Self) {
        (self.is_color, self.is_blocky) = (self.is_color | other.is_color, self.is_blocky | other.is_blocky);
        self.side = self.side.max(other.side);
    }
}

/// Adds what `value`, a part of a material, does with each texture.
fn find_uses(value: &Value, found: &mut BTreeMap<usize, Use>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        whole(&member["index"]).into_iter().for_each(|index| found.entry(index).or_default().add(Use::of_map(key)));
        find_uses(member, found);
    }
}

/// `None` for one in KTX2, which a GPU keeps compressed.
fn source_of(texture: &Value) -> Option<usize> {
    let mut sources = [EXTENSION].iter().chain(&REPLACED).map(|name| &texture["extensions"][name]).chain([texture]);
    sources.find_map(|it| whole(&it["source"])).filter(|_| texture["extensions"]["KHR_texture_basisu"].is_null())
}

pub(super) fn recode(glb: &mut Glb, stored: &Stored, budget: TextureBudget, session: &Session) -> Result<()> {
    let (mut textures, mut maps, mut uses) =
        (glb.take_list("textures"), BTreeMap::new(), BTreeMap::<usize, Use>::new());
    glb.items("materials").for_each(|material| find_uses(material, &mut maps));
    for (index, texture) in textures.iter().enumerate() {
        let Some(source) = source_of(texture) else {
            session.report(Code::Interpreted, Place::Model, "a KTX2 texture stays as it is");
            continue;
        };
        let (own, sampler) = (uses.entry(source).or_default(), whole(&texture["sampler"]));
        own.add(maps.get(&index).copied().unwrap_or(Use::of_map("")));
        own.side = budget.side.unwrap_or(own.side);
        own.is_blocky |= sampler.is_some_and(|at| whole(&glb.json["samplers"][at]["magFilter"]) == Some(NEAREST));
    }
    let file_of = |(&source, &own): (&usize, &Use)| {
        whole(&glb.json["images"][source]["bufferView"]).map(|view| Ok((source, own, stored.view(view)?)))
    };
    let (files, limits): (Vec<_>, _) = (uses.iter().filter_map(file_of).collect::<Result<_>>()?, session.limits);
    let smaller = |&(source, own, file): &(usize, Use, &[u8])| {
        // Loading has warned of one that is damaged.
        let image = decode_image("", file, limits).ok()?;
        let must_change =
            image.width.max(image.height) > own.side || !matches!(encode::extension_of(file), "png" | "jpg" | "webp");
        let made = recoded(&image, own, budget.quality).map_err(unwritable);
        made.map(|new| (must_change || new.len() < file.len()).then_some((source, new))).transpose()
    };
    let made: BTreeMap<usize, Vec<u8>> = files.par_iter().with_max_len(1).filter_map(smaller).collect::<Result<_>>()?;

    for (&source, bytes) in &made {
        let view = glb.view(bytes);
        let image = &mut glb.json["images"][source];
        (image["bufferView"], image["mimeType"]) = (view.into(), "image/webp".into());
    }
    for texture in &mut textures {
        if let Some(source) = source_of(texture).filter(|source| made.contains_key(source)) {
            remove(texture, "source");
            texture["extensions"] = json!({EXTENSION: {"source": source}});
        }
    }
    let is_used = |name: &str| textures.iter().any(|texture| !texture["extensions"][name].is_null());
    REPLACED.into_iter().filter(|name| !is_used(name)).for_each(|name| declare(glb, name, false));
    if !made.is_empty() {
        declare(glb, EXTENSION, true);
    }
    textures.into_iter().for_each(|texture| _ = glb.push("textures", texture));
    Ok(())
}

fn recoded(image: &Image, own: Use, quality: u8) -> Result<Vec<u8>, String> {
    let full = UVec2::new(image.width, image.height);
    let size = (full.as_dvec2() * (f64::from(own.side) / f64::from(full.max_element())).min(1.0))
        .round()
        .as_uvec2()
        .max(UVec2::ONE);
    let smaller = (size != full).then(|| resized(image, size, own.is_color));
    let texels = smaller.as_ref().unwrap_or(&image.texels);
    match own.is_blocky || texels.len() <= SMALL {
        true => encode::webp(size.into(), texels),
        false => encode::lossy_webp(size.into(), texels, quality, own.is_color),
    }
}

/// Colours are averaged as light, and by their alpha.
fn resized(image: &Image, size: UVec2, is_color: bool) -> Vec<[u8; 4]> {
    // What is transparent counts a little, since a material may ignore alpha.
    let weight = |alpha: f32| 0.02 + 0.98 * alpha;
    let linear = Rgba32FImage::from_fn(image.width, image.height, |x, y| {
        let value = image.value(y as usize * image.width as usize + x as usize);
        if is_color { (value.truncate().map(srgb_decode) * weight(value.w)).extend(value.w) } else { value }
            .to_array()
            .into()
    });
    let stored = |pixel: &image::Rgba<f32>| {
        let value = Vec4::from(pixel.0);
        let value =
            if is_color { (value.truncate() / weight(value.w)).map(srgb_encode).extend(value.w) } else { value };
        (value * 255.0 + 0.5).to_array().map(|level| level as u8)
    };
    resize(&linear, size.x, size.y, FilterType::Lanczos3).pixels().map(stored).collect()
}

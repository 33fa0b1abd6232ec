//! Images, samplers, and the references to them from materials.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec2;
use lustra_scene::{Code, Filter, Image, MAX_UV_SETS, Sampler, Texture, UvPlacement, Wrap};

use super::document::{Document, Located};
use super::json::At;
use super::material_table::{self, Field};
use crate::TextureReport;
use crate::error::Result;
use crate::images::{ImageSource, decode_all};
use crate::session::Wanted;
use crate::text::quoted;

/// Every image that a material uses, decoded.
pub(super) struct Textures {
    /// By the index of the glTF texture; `None` where a warning has said why there is no image.
    images: BTreeMap<usize, Option<Arc<Image>>>,
    /// The number after `TEXCOORD_` that each of a geometry's sets is read from.
    pub uv_sets: [usize; MAX_UV_SETS],
}

impl Textures {
    pub fn load(document: &Document, report: &mut Vec<TextureReport>) -> Result<Self> {
        // For each texture, its images, the best last.
        let (mut candidates, mut used_sets) = (BTreeMap::new(), BTreeSet::new());
        for material in document.root.list("materials")? {
            for (section, owner) in material_table::sections(&material) {
                let keys = section.fields.iter().filter(|field| matches!(field.1, Field::Texture(..)));
                for info in keys.filter_map(|field| owner.get(field.0)) {
                    let Some(reference) = info.get("index").filter(|index| index.json.whole().is_some()) else {
                        continue;
                    };
                    let (index, texture) = document.follow(&reference, "textures")?;
                    let owners = [
                        texture.extension("MSFT_texture_dds"),
                        texture.extension("EXT_texture_avif"),
                        Some(texture.clone()),
                        texture.extension("KHR_texture_basisu"),
                        texture.extension("EXT_texture_webp"),
                    ];
                    let sources = owners.iter().flatten().filter_map(|owner| owner.get("source"));
                    let images: Vec<_> =
                        sources.map(|source| document.follow(&source, "images")).collect::<Result<_>>()?;
                    if images.is_empty() && !candidates.contains_key(&index) {
                        let message = "the texture has no image in a format that Lustra reads";
                        document.session.report(Code::MissingTexture, texture.place(), message);
                    }
                    candidates.insert(index, images);
                    used_sets.insert(written_uv_set(&info).and_then(|set| set.json.whole()).unwrap_or(0));
                }
            }
        }

        let mut images: BTreeMap<_, _> = candidates.keys().map(|&texture| (texture, None)).collect();
        let mut decoded: BTreeMap<usize, Option<Arc<Image>>> = BTreeMap::new();
        // A fallback image is decoded only in a later round, for a texture whose better one failed.
        while !candidates.is_empty() {
            let best = candidates.values().filter_map(|images| images.last());
            let wanted: BTreeMap<_, _> = best.filter(|(index, _)| !decoded.contains_key(index)).cloned().collect();
            decoded.extend(decode_images(document, wanted, report)?);
            candidates.retain(|&texture, left| {
                let image = left.pop().and_then(|(index, _)| decoded[&index].clone());
                let tries_again = image.is_none() && !left.is_empty();
                images.insert(texture, image);
                tries_again
            });
        }

        // A high set takes the place of a low one that no material reads.
        let mut high = used_sets.range(MAX_UV_SETS..).copied();
        let uv_sets =
            std::array::from_fn(|set| if used_sets.contains(&set) { set } else { high.next().unwrap_or(set) });
        Ok(Self { images, uv_sets })
    }

    /// The texture that a material's `textureInfo` describes, or `None` after a warning.
    pub fn texture(&self, document: &Document, info: &At) -> Result<Option<(Texture, UvPlacement)>> {
        let Some(reference) = info.get("index").filter(|index| index.json.whole().is_some()) else {
            document.session.report(
                Code::BadValue,
                info.place(),
                format!("{} names no texture, and is ignored", info.key()),
            );
            return Ok(None);
        };
        let (index, texture) = document.follow(&reference, "textures")?;
        let Some(image) = self.images.get(&index).cloned().flatten() else { return Ok(None) };
        let sampler = texture.get("sampler").map(|sampler| document.follow(&sampler, "samplers")).transpose()?;
        let mut placement = UvPlacement::default();
        if let Some(transform) = info.extension("KHR_texture_transform") {
            let pair = |key: &str| document.numbers(&transform, key).map(|pair| DVec2::from(pair).as_vec2());
            placement.offset = pair("offset").unwrap_or(placement.offset);
            placement.scale = pair("scale").unwrap_or(placement.scale);
            placement.rotation = document.number(&transform, "rotation").unwrap_or(placement.rotation);
        }
        let set_of = |written: Option<usize>| self.uv_sets.iter().position(|&set| Some(set) == written);
        let uv_set = written_uv_set(info).map_or(set_of(Some(0)), |written| {
            set_of(written.json.whole()).or_else(|| {
                let message =
                    format!("texCoord {} is not one of the {MAX_UV_SETS} sets that a model can use", written.json);
                document.session.report(Code::BadValue, written.place(), message + "; the first is read");
                None
            })
        });
        let texture = Texture {
            sampler: sampler.map_or_else(Sampler::default, |(_, sampler)| read_sampler(document, &sampler)),
            uv_set: uv_set.unwrap_or(0) as u8,
            transform: placement.affine(),
            ..Texture::new(image)
        };
        Ok(Some((texture, placement)))
    }
}

fn written_uv_set<'a>(info: &At<'a>) -> Option<At<'a>> {
    info.extension("KHR_texture_transform")
        .and_then(|transform| transform.get("texCoord"))
        .or_else(|| info.get("texCoord"))
}

fn decode_images(
    document: &Document,
    wanted: BTreeMap<usize, At>,
    report: &mut Vec<TextureReport>,
) -> Result<BTreeMap<usize, Option<Arc<Image>>>> {
    let (mut images, mut pending, mut sources) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (index, image) in wanted {
        let warn = |code: Code, message: String| document.session.report(code, image.place(), message);
        let label = Some(image.name()).filter(|name| !name.is_empty()).unwrap_or_else(|| format!("image {index}"));
        images.insert(index, None);
        sources.push(
            match (image.get("bufferView"), image.get("uri").map(|uri| (document.locate(Wanted::Image, &uri), uri))) {
                (Some(view), _) => (label, ImageSource::Embedded(document.view(&view)?.0.into())),
                (_, Some((Ok(Located::Data(bytes)), _))) => (label, ImageSource::Embedded(bytes.into())),
                (_, Some((Ok(Located::File(path)), _))) => (path.clone(), ImageSource::File(path)),
                (_, Some((Ok(Located::Missing(why)), uri))) => {
                    warn(why.code_or(Code::MissingTexture), format!("texture {} {why}", quoted(uri.text()?)));
                    continue;
                }
                (_, Some((Err(error), _))) => {
                    warn(
                        Code::BadTexture,
                        format!("texture {} cannot be used: {}", quoted(&label), error.diagnostic().message()),
                    );
                    continue;
                }
                (None, None) => {
                    warn(
                        Code::MissingTexture,
                        format!("texture {} has neither a uri nor a bufferView", quoted(&label)),
                    );
                    continue;
                }
            },
        );
        pending.push((index, image));
    }
    let decoded = decode_all(&sources, document.session, report)?;
    for (((index, image), (label, _)), decoded) in pending.into_iter().zip(&sources).zip(decoded) {
        if let Err(why) = &decoded {
            document.session.report(Code::BadTexture, image.place(), format!("texture {} {why}", quoted(label)));
        }
        images.insert(index, decoded.ok());
    }
    Ok(images)
}

/// The numbers are OpenGL's.
fn read_sampler(document: &Document, sampler: &At) -> Sampler {
    use Filter::{Linear, Nearest};
    let wrap = |key: &str| {
        document.optional(sampler, key, "a wrap mode", |json| match json.whole()? {
            10497 => Some(Wrap::Repeat),
            33071 => Some(Wrap::Clamp),
            33648 => Some(Wrap::Mirror),
            _ => None,
        })
    };
    let filter = |key: &str| {
        let filter = document.optional(sampler, key, "a filter", |json| match json.whole()? {
            9728 => Some((Nearest, None)),
            9729 => Some((Linear, None)),
            9984 => Some((Nearest, Some(Nearest))),
            9985 => Some((Linear, Some(Nearest))),
            9986 => Some((Nearest, Some(Linear))),
            9987 => Some((Linear, Some(Linear))),
            _ => None,
        });
        filter.unwrap_or((Linear, Some(Linear)))
    };
    let ((mag, _), (min, mip)) = (filter("magFilter"), filter("minFilter"));
    Sampler { wrap: ["wrapS", "wrapT"].map(|key| wrap(key).unwrap_or_default()), mag, min, mip }
}

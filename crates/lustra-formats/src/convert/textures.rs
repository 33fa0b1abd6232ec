//! The textures of a GLB file. An image that glTF reads as the model did goes in as the file it came from.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use lustra_scene::{Channel, Code, Filter, Image, Material, Slot, SlotKind, Texture, UvPlacement, Wrap};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::bake::{Area, BakeInput, BakeTarget};
use super::glb::{Glb, number, numbers};
use super::unwritable;
use crate::error::Result;
use crate::session::{Place, Session};
use crate::text::quoted;
use crate::{Limit, LoadError, encode};

const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";

pub(super) struct TextureWriter<'a> {
    session: &'a Session<'a>,
    /// In the order in which they will join the file's list.
    images: Vec<Arc<Image>>,
    /// Materials often share their maps, and then share the image made of them. With whether it was clipped.
    baked: Vec<(Vec<BakeInput>, BakeTarget, Arc<Image>, bool)>,
    /// The limit that baking has passed.
    refusal: Option<LoadError>,
}

impl<'a> TextureWriter<'a> {
    pub fn new(session: &'a Session<'a>) -> Self {
        Self { session, images: Vec::new(), baked: Vec::new(), refusal: None }
    }

    pub fn report(&self, code: Code, material: &Material, what: &str) {
        self.session.report(code, Place::Model, format!("material {}: {what}", quoted(&material.name)));
    }

    /// The `textureInfo` of the one texture in which glTF keeps all of `slots`, if `material` has any of them.
    pub fn write(&mut self, material: &Material, slots: &[Slot], areas: &[Area], glb: &mut Glb) -> Option<Value> {
        let layer = |&slot: &Slot| Some(BakeInput { slot, texture: material.textures.get(&slot)?.clone() });
        let layers: Vec<BakeInput> = slots.iter().filter_map(layer).collect();
        let first = &layers.first()?.texture;
        let uv_set = first.uv_set;
        if layers.iter().any(|layer| layer.texture.uv_set != uv_set) {
            self.report(
                Code::ConversionLoss,
                material,
                "two maps that glTF keeps in one image lose their own sets of coordinates",
            );
        }
        let texture = if is_ready(material, &layers) {
            first.clone()
        } else {
            self.baked(material, layers, areas[usize::from(uv_set)])?
        };

        let known = self.images.iter().position(|image| Arc::ptr_eq(image, &texture.image));
        let source = glb.items("images").count()
            + known.unwrap_or_else(|| {
                self.images.push(texture.image.clone());
                self.images.len() - 1
            });
        // OpenGL's numbers for the filters and the ways of wrapping.
        let mag = if texture.sampler.mag == Filter::Nearest { 9728 } else { 9729 };
        let [s, t] = texture.sampler.wrap.map(|wrap| match wrap {
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
            _ => 10497,
        });
        let sampler = glb.share("samplers", json!({"wrapS": s, "wrapT": t, "magFilter": mag, "minFilter": 9987}));
        let mut info = json!({"index": glb.share("textures", json!({"source": source, "sampler": sampler}))});
        if uv_set > 0 {
            info["texCoord"] = uv_set.into();
        }
        if texture.transform != Affine2::IDENTITY {
            let placement = placement_of(texture.transform);
            if !placement.affine().abs_diff_eq(texture.transform, 1e-3 * placement.scale.abs().max_element()) {
                self.report(Code::ConversionLoss, material, "a map loses its shear");
            }
            glb.share("extensionsUsed", TEXTURE_TRANSFORM.into());
            info["extensions"][TEXTURE_TRANSFORM] = json!({
                "offset": numbers(&placement.offset.to_array()),
                "scale": numbers(&placement.scale.to_array()),
            });
            if placement.rotation != 0.0 {
                info["extensions"][TEXTURE_TRANSFORM]["rotation"] = number(placement.rotation);
            }
        }
        Some(info)
    }

    fn baked(&mut self, material: &Material, layers: Vec<BakeInput>, area: Area) -> Option<Texture> {
        let (canvas, magnification) = (BakeTarget::around(&layers, area), layers[0].texture.sampler.mag);
        let names = layers.iter().map(|layer| layer.slot.info().name).collect::<Vec<_>>().join(" and ");
        let known = self.baked.iter().find(|entry| entry.0 == layers && entry.1 == canvas);
        let (image, is_clipped) = match known {
            Some((.., image, is_clipped)) => (image.clone(), *is_clipped),
            None => {
                let bytes = 4 * canvas.size.as_u64vec2().element_product();
                self.session
                    .budget
                    .spend(Limit::DecodedBytes, bytes)
                    .map_err(|error| self.refusal = Some(error))
                    .ok()?;
                let (image, is_clipped) = canvas.bake(&layers);
                let image = Arc::new(image);
                self.baked.push((layers, canvas, image.clone(), is_clipped));
                (image, is_clipped)
            }
        };
        self.report(Code::ImageConverted, material, &format!("a new image holds its {names}"));
        if is_clipped {
            self.report(Code::ConversionLoss, material, &format!("the image of its {names} is clipped to 0 to 1"));
        }
        if canvas.is_coarse {
            let what = format!("the maps of its {names} repeat differently, and lose detail in glTF's one image");
            self.report(Code::ConversionLoss, material, &what);
        }
        Some(canvas.texture(image, magnification))
    }

    /// Writes the images.
    pub fn finish(self, glb: &mut Glb) -> Result<()> {
        self.refusal.map_or(Ok(()), Err)?;
        let Self { session, images, .. } = self;
        let file = |image: &Arc<Image>| match image.file.as_deref() {
            Some(file @ [0x89, b'P', b'N', b'G', ..]) => Ok(("png", file.to_vec())),
            Some(file @ [0xFF, 0xD8, ..]) => Ok(("jpeg", file.to_vec())),
            _ => encode::texture_png(image).map(|file| ("png", file)).map_err(unwritable),
        };
        let files: Vec<_> = images.par_iter().with_max_len(1).map(file).collect::<Result<_>>()?;
        for (image, (format, bytes)) in images.iter().zip(files) {
            if image.file.as_ref().is_some_and(|original| **original != *bytes) {
                let message =
                    format!("{} becomes a PNG image, since glTF holds only PNG and JPEG", quoted(&image.name));
                session.report(Code::ImageConverted, Place::Model, message);
            }
            let view = glb.view(&bytes);
            glb.push("images", json!({"name": image.name, "mimeType": format!("image/{format}"), "bufferView": view}));
        }
        Ok(())
    }
}

/// The placement nearest to `transform`, with no rotation if that has none.
fn placement_of(Affine2 { matrix2: axes, translation: offset }: Affine2) -> UvPlacement {
    let angle = if axes.x_axis.y == 0.0 { 0.0 } else { axes.x_axis.to_angle() };
    let along = Vec2::from_angle(angle);
    UvPlacement { offset, rotation: -angle, scale: Vec2::new(along.dot(axes.x_axis), along.perp_dot(axes.y_axis)) }
}

/// Whether glTF would find in the first layer's image, as it is, what all the layers hold.
fn is_ready(material: &Material, layers: &[BakeInput]) -> bool {
    let first = &layers[0].texture;
    let texels = || first.image.texels.iter();
    let reads_alike = |BakeInput { slot, texture }: &BakeInput| match (slot, slot.info().kind, texture.channel) {
        // It would count twice if the base colour's own alpha were the mask, so it is another image.
        (Slot::Alpha, ..) => false,
        (_, SlotKind::Scalar(due), Some(read)) if read != due => {
            read != Channel::A && due != Channel::A && texels().all(|&[r, g, b, _]| r == g && g == b)
        }
        _ => true,
    };
    let is_plain = |layer: &BakeInput| {
        let Texture { image, gain, bias, is_exponent, .. } = &layer.texture;
        Arc::ptr_eq(image, &first.image)
            && layer.lies_like(&layers[0])
            && (*gain, *bias, *is_exponent) == (1.0, 0.0, false)
    };
    // The image of one of these two would be taken for the other's as well.
    let spares_partner = match layers {
        [BakeInput { slot: Slot::Roughness, .. }] => {
            material.factors.metallic == 0.0 || texels().all(|it| it[2] == 255)
        }
        [BakeInput { slot: Slot::Metallic, .. }] => {
            material.factors.roughness == 0.0 || texels().all(|it| it[1] == 255)
        }
        _ => true,
    };
    spares_partner && layers.iter().all(|layer| is_plain(layer) && reads_alike(layer))
}

//! Giving a material a map from a file.

use std::ffi::OsStr;
use std::path::Path;

use lustra_formats::LoadError;
use lustra_scene::{AlphaMode, Channel, Property, Slot, SlotKind};

use crate::error::listing;
use crate::{Error, ImageFormat, Material, PropertyValue, Scene, Texture};

/// The slot of a property such as `base_color_texture`.
pub(crate) fn slot_of(property: &str) -> Option<Slot> {
    Slot::named(property.strip_suffix("_texture")?)
}

/// Says which other pictures its folder has.
fn images_beside(path: &Path) -> String {
    let entries = std::fs::read_dir(Path::new(".").join(path.parent().unwrap_or(path))).into_iter().flatten().flatten();
    let is_other_image =
        |name: &String| ImageFormat::from_path(name).is_some() && path.file_name() != Some(OsStr::new(name));
    let mut names: Vec<String> =
        entries.filter_map(|it| it.file_name().into_string().ok()).filter(is_other_image).collect();
    names.sort();
    format!("the pictures beside it are {}", listing(&names.iter().map(String::as_str).collect::<Vec<_>>()))
}

impl Scene {
    /// Reads an image, which from now on is one of its files.
    pub(crate) fn read_texture(&mut self, path: &Path) -> Result<Texture, Error> {
        let refusal = |error: LoadError| {
            let (code, cause) = (error.diagnostic().kind(), error.diagnostic().message());
            Error::input(
                LoadError::new(code, format!("{cause}; {}", images_beside(path))).in_file(&path.to_string_lossy()),
            )
        };
        let bytes = lustra_formats::read_file(path, &self.limits).map_err(refusal)?;
        let image = lustra_formats::decode_image(&path.to_string_lossy(), &bytes, &self.limits).map_err(refusal)?;
        self.digest = xxhash_rust::xxh3::xxh3_64_with_seed(&bytes, self.digest);
        self.files.extend(path.canonicalize().ok().filter(|file| !self.files.contains(file)));
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Texture::of(lustra_scene::Image { name, file: Some(bytes.into()), ..image }))
    }
}

/// `material` with `texture` lying as the map that it replaces did, or else as another. Where there was none, the map takes
/// the place of the factor, which would otherwise tint it or hide it.
pub(crate) fn with_map(material: Material, slot: Slot, Texture(mut texture): Texture) -> Result<Material, Error> {
    let (maps, has_alpha) = (&material.0.textures, texture.image.texels.iter().any(|texel| texel[3] < 255));
    if let Some(old) = maps.get(&slot).or(maps.values().next()) {
        (texture.sampler, texture.uv_set, texture.transform) = (old.sampler, old.uv_set, old.transform);
    }
    texture.channel = match slot.info().kind {
        SlotKind::Scalar(_) if slot == Slot::Alpha && has_alpha => Some(Channel::A),
        SlotKind::Scalar(Channel::A) if !has_alpha => Some(Channel::Luminance),
        _ => None,
    };
    let factor = Property::named(slot.name()).filter(|_| slot != Slot::Thickness && !maps.contains_key(&slot));
    let material =
        factor.into_iter().try_fold(material.clone(), |it, factor| it.with(factor, PropertyValue::Number(1.0)))?;
    let must_blend = slot == Slot::Alpha && material.alpha_mode() == AlphaMode::Opaque;
    Ok(if must_blend { material.with_alpha_mode(AlphaMode::Blend) } else { material }
        .with_texture(slot, Texture(texture)))
}

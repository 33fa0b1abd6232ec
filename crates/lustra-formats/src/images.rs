//! Decoding a model's images, each once and all in parallel.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::Arc;

use lustra_scene::{Code, Image, Scene, Slot};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::TextureReport;
use crate::codecs::{decode_texture, effort};
use crate::error::Result;
use crate::session::{Session, read_side_file};

/// Where an image's bytes are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum ImageSource<'a> {
    /// A side file that was found.
    File(String),
    /// Inside the model.
    Embedded(Cow<'a, [u8]>),
}

/// The image, or the rest of a sentence about why it cannot be used.
pub(crate) type Decoded = Result<Arc<Image>, String>;

/// Decodes labelled sources, sharing one image among equal ones, and adds those that decode to `report`. A
/// damaged image is for the caller to warn about; only a passed limit fails the load.
pub(crate) fn decode_all(
    sources: &[(String, ImageSource)],
    session: &Session,
    report: &mut Vec<TextureReport>,
) -> Result<Vec<Decoded>> {
    let (mut distinct, mut places) = (Vec::new(), FxHashMap::default());
    let mut place_of = |at: usize| {
        *places.entry(&sources[at].1).or_insert_with(|| {
            distinct.push(&sources[at]);
            distinct.len() - 1
        })
    };
    let order: Vec<usize> = (0..sources.len()).map(&mut place_of).collect();

    let (resolver, budget) = (session.resolver, &session.budget);
    let bytes = |at: usize| match &distinct[at].1 {
        ImageSource::File(path) => read_side_file(resolver, path, budget.limits).map(Cow::Owned),
        ImageSource::Embedded(bytes) => Ok(Cow::Borrowed(&**bytes)),
    };
    if session.options.skips_images {
        (0..distinct.len()).for_each(|at| drop(bytes(at)));
        return Ok(vec![Err("was not decoded".to_owned()); sources.len()]);
    }
    // The slowest go first, or one of them would run alone at the end. Reading a file twice costs little beside that.
    let mut queue: Vec<usize> = (0..distinct.len()).collect();
    if queue.len() > 2 && (2..queue.len()).contains(&rayon::current_num_threads()) {
        queue.sort_by_cached_key(|&at| Reverse(bytes(at).map_or(0, |bytes| effort(&bytes))));
    }
    let keeps_files = session.options.keeps_image_files;
    let decode = |at: usize| {
        let decode = |bytes: Cow<[u8]>| {
            let (image, format) = decode_texture(&distinct[at].0, &bytes, budget)?;
            Ok((bytes.len() as u64, Image { file: keeps_files.then(|| bytes.into()), ..image }, format.into()))
        };
        (at, bytes(at).and_then(decode))
    };
    let mut results: Vec<_> = if queue.len() > 1 {
        queue.into_iter().par_bridge().map(decode).collect()
    } else {
        queue.into_iter().map(decode).collect()
    };
    results.sort_by_key(|(at, _)| *at);

    let mut images = Vec::with_capacity(results.len());
    for ((_, result), (label, source)) in results.into_iter().zip(distinct) {
        images.push(match (result, source) {
            (Ok((bytes, image, format)), _) => {
                report.push(TextureReport {
                    name: label.clone(),
                    format,
                    width: image.width,
                    height: image.height,
                    bytes,
                });
                Ok(Arc::new(image))
            }
            (Err(error), _) if error.code() != Code::LimitExceeded => {
                Err(format!("cannot be used: {}", error.diagnostic().message()))
            }
            (Err(error), ImageSource::File(path)) => return Err(error.in_file(&session.display_name(path))),
            (Err(error), ImageSource::Embedded(_)) => return Err(error.in_file(&format!("{} ({label})", session.name))),
        });
    }
    Ok(order.into_iter().map(|at| images[at].clone()).collect())
}

/// Leaves each texture of `scene` the bits that show in its slot.
pub(crate) fn fit_to_slots(scene: &mut Scene) {
    // Each entry holds the image whose address is its key.
    let mut fitted = FxHashMap::default();
    let mut fit = |image: &Arc<Image>, slot: Slot, peak: f32| {
        let key = (
            Arc::as_ptr(image),
            slot.keeps_wide_texels(),
            slot.info().kind == lustra_scene::SlotKind::Color,
            peak.to_bits(),
        );
        fitted.entry(key).or_insert_with(|| (image.clone(), image.fitted(slot, peak))).1.clone()
    };
    for material in &mut scene.materials {
        if material.textures.values().flat_map(|texture| texture.images()).any(|image| image.is_wide()) {
            Arc::make_mut(material)
                .textures
                .iter_mut()
                .for_each(|(&slot, texture)| *texture = texture.fitted(slot, &mut fit));
        }
    }
}

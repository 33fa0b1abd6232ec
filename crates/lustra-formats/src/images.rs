//! Decoding a model's images, each once and all in parallel.

use std::borrow::Cow;
use std::sync::Arc;

use lustra_scene::{Code, Image};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::TextureReport;
use crate::decode::decode_texture;
use crate::error::Result;
use crate::session::{Session, read_side_file};

/// Where an image's bytes are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Source<'a> {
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
    sources: &[(String, Source)],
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
    let decode = |(label, source): &&(String, Source)| match source {
        Source::File(path) => decode_texture(label, &read_side_file(resolver, path, budget.limits)?, budget),
        Source::Embedded(bytes) => decode_texture(label, bytes, budget),
    };
    let results: Vec<_> = distinct.par_iter().with_max_len(1).map(decode).collect();
    let mut images = Vec::with_capacity(results.len());
    for (result, (label, source)) in results.into_iter().zip(distinct) {
        images.push(match (result, source) {
            (Ok((image, format)), _) => {
                report.push(TextureReport { name: label.clone(), format, width: image.width, height: image.height });
                Ok(Arc::new(image))
            }
            (Err(error), _) if error.code() != Code::LimitExceeded => {
                Err(format!("cannot be used: {}", error.diagnostic().message()))
            }
            (Err(error), Source::File(path)) => return Err(error.in_file(&session.display_name(path))),
            (Err(error), Source::Embedded(_)) => return Err(error.in_file(&format!("{} ({label})", session.name))),
        });
    }
    Ok(order.into_iter().map(|at| images[at].clone()).collect())
}

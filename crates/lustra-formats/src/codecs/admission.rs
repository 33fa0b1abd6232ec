//! What every image decoder gives, and how it refuses.

use crate::Limit;
use crate::error::{LoadError, Result};
use crate::limits::Budget;
use lustra_scene::Code;

/// A width and a height, and four bytes for each pixel.
pub(crate) type Rgba = ((u32, u32), Vec<u8>);

/// Admits an image of this size from `file`, or says which limit it passes.
pub(crate) fn admit(width: u32, height: u32, file: &[u8], budget: &Budget) -> Result<()> {
    let pixels = u64::from(width) * u64::from(height);
    if pixels == 0 {
        return Err(undecodable("the image has no pixels"));
    }
    budget.limits.check(Limit::TexturePixels, pixels)?;
    // Several formats let a few bytes stand for any number of blank pixels.
    if pixels > 4096 * 4096 {
        budget.limits.check(Limit::ImageExpansion, pixels / file.len().max(1) as u64)?;
    }
    budget.spend(Limit::DecodedBytes, pixels.saturating_mul(4))
}

pub(crate) fn undecodable(message: impl Into<String>) -> LoadError {
    LoadError::new(Code::UndecodableImage, message)
}

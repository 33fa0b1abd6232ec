//! What the `lustra` command and the viewer need beyond the public API. None of it is stable.

mod surfaces;
mod viewpoint;
mod words;

use std::borrow::Cow;

pub use lustra_formats::MODEL_EXTENSIONS;
pub use surfaces::{Surface, Surveyor, object_names};
pub use viewpoint::{Angle, Viewpoint, viewpoints};
pub use words::{Worded, hex_color};

use crate::{Axis, Image, Scene};

/// The unit vector along `axis`.
pub fn direction(axis: Axis) -> glam::DVec3 {
    axis.world_from_upright().y_axis.as_dvec3()
}

/// Whether nothing covers any pixel of `image`, whatever colour is put behind it.
pub fn is_blank(image: &Image) -> bool {
    image.radiance.pixels.iter().all(|pixel| pixel[3] <= 0.0)
}

/// The names of the material variants.
pub fn variants(scene: &Scene) -> &[String] {
    &scene.inner.variants
}

/// The length in seconds of the animation that `scene` is posed by, or else of its first.
pub fn animation_length(scene: &Scene) -> Option<f32> {
    scene.inner.animations.get(scene.selection.animation.unwrap_or(0)).map(|animation| animation.duration())
}

/// `scene` with the variant of this number and at this time of that animation, where they are given.
pub fn showing(scene: &Scene, variant: Option<usize>, time: Option<f32>) -> Cow<'_, Scene> {
    let mut shown = Cow::Borrowed(scene);
    if variant.is_some() || time.is_some() {
        let selection = shown.to_mut().select();
        (selection.variant, selection.time) = (variant.or(selection.variant), time.or(selection.time));
    }
    shown
}

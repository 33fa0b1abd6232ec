//! What the `lustra` command and the viewer need beyond the public API. None of it is stable.

mod surfaces;
mod viewpoint;
mod words;

use std::borrow::Cow;

pub use crate::distortion::{Coefficients, Distortion};
pub use lustra_formats::MODEL_EXTENSIONS;
pub use lustra_gpu::{may_have_hardware, poll};
pub use surfaces::{Surface, Surveyor, object_names};
pub use viewpoint::{Angle, Viewpoint, share_floor, viewpoint_of_all, viewpoints};
pub use words::{Worded, hex_color};

use crate::{Axis, Conversion, Image, Loader, Renderer, Scene};

/// A hash of the content of the files that `scene` was read from.
pub fn digest(scene: &Scene) -> u64 {
    scene.digest
}

/// The same of a conversion.
pub fn conversion_digest(conversion: &Conversion) -> u64 {
    conversion.0.digest
}

/// A loader that gives a model's files, digest and shape as `loader` would, without decoding its images.
pub fn without_images(mut loader: Loader) -> Loader {
    loader.options.skips_images = true;
    loader
}

/// Has the CPU draw what the GPU of `renderer` could not draw whole, as if its back end had not been named.
pub fn fall_back(renderer: &mut Renderer) {
    renderer.falls_back = true;
}

/// The number of the animation that `scene` is posed by, unless that is its first.
pub fn later_animation(scene: &Scene) -> Option<usize> {
    scene.selection.animation.filter(|&index| index > 0)
}

/// The number of the material variant that `scene` shows, and the time that it is posed at.
pub fn shown(scene: &Scene) -> (Option<usize>, Option<f32>) {
    (scene.selection.variant, scene.selection.time)
}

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

//! The environment behind the model.

use super::canvas::Picture;
use crate::fixed_state::Blend;
use crate::pass::{COLOR_FORMAT, Color, ScreenShader, declare_pass};
use crate::recorder::{Attachments, Recorder};
use crate::resources::environment::{EnvironmentImage, Environments};

declare_pass! {
    Sky<'a>: ScreenShader = ScreenShader::COLORED, ["sky.wgsl"],
    reads { sky_image: Color }
    writes { color: COLOR_FORMAT }
}

pub fn draw(recorder: &mut Recorder, picture: &Picture, environments: &mut Environments) {
    let Some((sky, _)) = &recorder.frame().sky else { return };
    let image = environments.texture(recorder.context(), sky, EnvironmentImage::Source);
    let sky = recorder.bind(Sky { sky_image: Some(&image.view) });
    let attachments = Attachments { colors: &[&picture.color.view], ..Attachments::default() };
    recorder.screen_pass(attachments, &picture.camera, &sky, Blend::Under);
}

//! AVIF: one AV1 frame for the colours, and one for the alpha.

use glam::Vec3;
use image::{DynamicImage, ImageBuffer, Rgba};
use rusty_av1d::pixel::{MatrixCoefficients, YUVRange};
use rusty_av1d::{Decoder, Picture, PixelLayout, PlanarImageComponent, Settings};

use super::admission::{admit, undecodable};
use crate::error::Result;
use crate::limits::Budget;

pub(super) fn decode(mut bytes: &[u8], budget: &Budget) -> Result<DynamicImage> {
    let file = bytes;
    let explain = |error| undecodable(format!("the AVIF image cannot be read: {error}"));
    let items = avif_parse::read_avif(&mut bytes).map_err(explain)?;
    let header = items.primary_item_metadata().map_err(explain)?;
    let (width, height) = (header.max_frame_width.get(), header.max_frame_height.get());
    admit(width, height, file, budget)?;
    let colors = frame(&items.primary_item, width.saturating_mul(height))?;
    let alpha = items.alpha_item.as_ref().map(|item| frame(item, width.saturating_mul(height))).transpose()?;
    if alpha.as_ref().is_some_and(|alpha| (alpha.width(), alpha.height()) != (colors.width(), colors.height())) {
        return Err(undecodable("the AVIF image's alpha has another size than its colours"));
    }
    let (color_at, alpha_at) =
        (rgb_of(&colors), alpha.as_ref().map(|alpha| plane(alpha, PlanarImageComponent::Y, false)));
    let image = DynamicImage::from(ImageBuffer::from_fn(colors.width(), colors.height(), |x, y| {
        let alpha = alpha_at.as_ref().map_or(1.0, |alpha_at| alpha_at(x, y));
        let color = color_at(x, y) / if items.premultiplied_alpha && alpha > 0.0 { alpha } else { 1.0 };
        Rgba((color.extend(alpha) * 65_535.0 + 0.5).to_array().map(|level| level as u16))
    }));
    Ok(if header.bit_depth > 8 { image } else { image.into_rgba8().into() })
}

fn frame(data: &[u8], most_pixels: u32) -> Result<Picture> {
    let mut settings = Settings::new();
    settings.set_n_threads(1);
    settings.set_max_frame_delay(1);
    settings.set_frame_size_limit(most_pixels);
    let decode = |mut decoder: Decoder| {
        decoder.send_data(data.into(), None, None, None)?;
        decoder.get_picture()
    };
    let picture = Decoder::with_settings(&settings).and_then(decode);
    picture.map_err(|error| undecodable(format!("the AVIF image is damaged ({error:?})")))
}

/// Reads a plane from 0 to 1, or with `is_chroma` from −½ to ½ (ITU-T H.273, section 8.3).
fn plane(picture: &Picture, component: PlanarImageComponent, is_chroma: bool) -> impl Fn(u32, u32) -> f32 {
    let (bytes, stride) = (picture.plane(component), picture.stride(component) as usize);
    let bits = picture.bits_per_component().map_or(8, |bits| bits.0);
    let step = f32::from(1u16 << (bits - 8));
    let (zero, span) = match (picture.color_range(), is_chroma) {
        (YUVRange::Full, _) => (if is_chroma { 128.0 * step } else { 0.0 }, 256.0 * step - 1.0),
        (_, true) => (128.0 * step, 224.0 * step),
        (_, false) => (16.0 * step, 219.0 * step),
    };
    move |x, y| {
        let (row, x) = (&bytes[y as usize * stride..], x as usize);
        let level = if bits > 8 { u16::from_ne_bytes([row[2 * x], row[2 * x + 1]]) } else { row[x].into() };
        (f32::from(level) - zero) / span
    }
}

fn rgb_of(picture: &Picture) -> impl Fn(u32, u32) -> Vec3 {
    let (layout, matrix) = (picture.pixel_layout(), picture.matrix_coefficients());
    let (luma, is_rgb) = (plane(picture, PlanarImageComponent::Y, false), matrix == MatrixCoefficients::Identity);
    let chroma = (layout != PixelLayout::I400)
        .then(|| [PlanarImageComponent::U, PlanarImageComponent::V].map(|it| plane(picture, it, !is_rgb)));
    let shift = [u32::from(layout != PixelLayout::I444), u32::from(layout == PixelLayout::I420)];
    let (red_share, blue_share) = match matrix {
        MatrixCoefficients::BT709 => (0.2126, 0.0722),
        MatrixCoefficients::BT2020NonConstantLuminance => (0.2627, 0.0593),
        _ => (0.299, 0.114),
    };
    move |x, y| {
        let (luma, Some(chroma)) = (luma(x, y), &chroma) else { return Vec3::splat(luma(x, y)) };
        let [u, v] = chroma.each_ref().map(|plane| plane(x >> shift[0], y >> shift[1]));
        if is_rgb {
            return Vec3::new(v, luma, u);
        }
        let (red, blue) = (luma + 2.0 * (1.0 - red_share) * v, luma + 2.0 * (1.0 - blue_share) * u);
        Vec3::new(red, (luma - red_share * red - blue_share * blue) / (1.0 - red_share - blue_share), blue)
    }
}

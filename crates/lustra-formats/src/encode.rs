//! Pictures out.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::openexr::OpenExrEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageResult};

const JPEG_QUALITY: u8 = 92;

fn encoded(write: impl FnOnce(&mut Cursor<Vec<u8>>) -> ImageResult<()>) -> Result<Vec<u8>, String> {
    let mut file = Cursor::new(Vec::new());
    write(&mut file).map_err(|error| error.to_string())?;
    Ok(file.into_inner())
}

/// A PNG file of sRGB pixels with straight alpha.
pub fn png([width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Result<Vec<u8>, String> {
    encoded(|file| {
        let encoder = PngEncoder::new_with_quality(file, CompressionType::Fast, FilterType::Adaptive);
        encoder.write_image(pixels.as_flattened(), width, height, ExtendedColorType::Rgba8)
    })
}

/// A PNG file that is kept for long, so it is packed tighter and has no channel that says nothing.
pub(crate) fn texture_png([width, height]: [u32; 2], texels: &[[u8; 4]]) -> Result<Vec<u8>, String> {
    let is_opaque = texels.iter().all(|texel| texel[3] == 255);
    let (channels, kind) = if is_opaque { (3, ExtendedColorType::Rgb8) } else { (4, ExtendedColorType::Rgba8) };
    let bytes: Vec<u8> = texels.iter().flat_map(|texel| &texel[..channels]).copied().collect();
    encoded(|file| {
        PngEncoder::new_with_quality(file, CompressionType::Level(4), FilterType::Adaptive)
            .write_image(&bytes, width, height, kind)
    })
}

/// A 16-bit PNG file of one number for each pixel, or of four.
pub fn png16([width, height]: [u32; 2], numbers: &[u16]) -> Result<Vec<u8>, String> {
    let is_grey = numbers.len() == width as usize * height as usize;
    let kind = if is_grey { ExtendedColorType::L16 } else { ExtendedColorType::Rgba16 };
    encoded(|file| {
        PngEncoder::new_with_quality(file, CompressionType::Fast, FilterType::Adaptive).write_image(
            bytemuck::cast_slice(numbers),
            width,
            height,
            kind,
        )
    })
}

/// A lossless WebP file of sRGB pixels with straight alpha.
pub fn webp([width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Result<Vec<u8>, String> {
    encoded(|file| {
        WebPEncoder::new_lossless(file).write_image(pixels.as_flattened(), width, height, ExtendedColorType::Rgba8)
    })
}

/// A JPEG file of opaque sRGB pixels.
pub fn jpeg([width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Result<Vec<u8>, String> {
    let colors: Vec<u8> = pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    encoded(|file| {
        JpegEncoder::new_with_quality(file, JPEG_QUALITY).write_image(&colors, width, height, ExtendedColorType::Rgb8)
    })
}

/// An OpenEXR file of linear premultiplied pixels.
pub fn exr([width, height]: [u32; 2], pixels: &[[f32; 4]]) -> Result<Vec<u8>, String> {
    let bytes: Vec<u8> = pixels.as_flattened().iter().flat_map(|value| value.to_ne_bytes()).collect();
    encoded(|file| OpenExrEncoder::new(file).write_image(&bytes, width, height, ExtendedColorType::Rgba32F))
}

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

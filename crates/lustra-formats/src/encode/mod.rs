//! Pictures out.

mod tagged;

use std::io::Cursor;

use exr::prelude::{
    AnyChannel, AnyChannels, Blocks, Compression, Encoding, FlatSamples, LineOrder, SpecificChannels, Vec2,
    WritableImage,
};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageResult};
use tagged::srgb_profile;
pub use tagged::{Samples, picture_png, picture_tiff, picture_webp};

/// In scan lines, since instant-ngp and other users of tinyexr read no tiles.
const EXR_ENCODING: Encoding =
    Encoding { compression: Compression::RLE, blocks: Blocks::ScanLines, line_order: LineOrder::Increasing };

/// The longest side of a JPEG or GIF picture.
pub const MAX_JPEG_SIDE: u32 = u16::MAX as u32;
/// The longest side of a lossless WebP picture.
pub const MAX_WEBP_SIDE: u32 = 1 << 14;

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
pub fn texture_png(image: &lustra_scene::Image) -> Result<Vec<u8>, String> {
    let &lustra_scene::Image { width, height, ref texels, .. } = image;
    if let lustra_scene::Wide::Levels(levels) = &image.wide {
        return png16([width, height], levels.as_flattened());
    }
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

/// An 8-bit grey PNG file.
pub fn grey_png([width, height]: [u32; 2], levels: &[u8]) -> Result<Vec<u8>, String> {
    encoded(|file| {
        let encoder = PngEncoder::new_with_quality(file, CompressionType::Fast, FilterType::Adaptive);
        encoder.write_image(levels, width, height, ExtendedColorType::L8)
    })
}

/// A lossless WebP file of sRGB pixels with straight alpha.
pub fn webp([width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Result<Vec<u8>, String> {
    encoded(|file| {
        WebPEncoder::new_lossless(file).write_image(pixels.as_flattened(), width, height, ExtendedColorType::Rgba8)
    })
}

/// The same with loss. The colour under what is transparent is kept, since a texture's alpha may be no coverage.
#[cfg(all(feature = "optimize", not(target_arch = "wasm32")))]
pub(crate) fn lossy_webp(
    [width, height]: [u32; 2],
    pixels: &[[u8; 4]],
    quality: u8,
    is_color: bool,
) -> Result<Vec<u8>, String> {
    let mut config = ::webp::WebPConfig::new().map_err(|()| "the WebP encoder does not start")?;
    // The sharp conversion takes the numbers for sRGB, and would tilt normals.
    (config.quality, config.method, config.exact, config.use_sharp_yuv) = (quality.into(), 6, 1, is_color.into());
    let file = ::webp::Encoder::from_rgba(pixels.as_flattened(), width, height).encode_advanced(&config);
    file.map(|file| file.to_vec()).map_err(|error| format!("WebP cannot hold it ({error:?})"))
}

#[cfg(not(all(feature = "optimize", not(target_arch = "wasm32"))))]
pub(crate) fn lossy_webp(_: [u32; 2], _: &[[u8; 4]], _: u8, _: bool) -> Result<Vec<u8>, String> {
    Err("this build of Lustra leaves out lossy WebP (the feature optimize)".to_owned())
}

/// A JPEG file of opaque pixels, which may say that they are sRGB.
pub fn jpeg([width, height]: [u32; 2], pixels: &[[u8; 4]], quality: u8, is_srgb: bool) -> Result<Vec<u8>, String> {
    let colors: Vec<u8> = pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let profile = is_srgb.then(srgb_profile).transpose()?;
    encoded(|file| {
        let mut encoder = JpegEncoder::new_with_quality(file, quality);
        profile.into_iter().try_for_each(|it| encoder.set_icc_profile(it)).map_err(image::ImageError::Unsupported)?;
        encoder.write_image(&colors, width, height, ExtendedColorType::Rgb8)
    })
}

/// An OpenEXR file of these channels.
pub fn layered_exr([width, height]: [u32; 2], planes: Vec<(String, Vec<f32>)>) -> Result<Vec<u8>, String> {
    let channels = planes.into_iter().map(|(name, numbers)| AnyChannel::new(name.as_str(), FlatSamples::F32(numbers)));
    let channels = AnyChannels::sort(channels.collect());
    exr_file(&exr::image::Image::from_encoded_channels((width as usize, height as usize), EXR_ENCODING, channels))
}

/// The usual extension of an image's file. TGA alone has no signature.
pub fn extension_of(file: &[u8]) -> &'static str {
    let other = if file.starts_with(crate::codecs::ktx2::MAGIC) { "ktx2" } else { "tga" };
    image::guess_format(file).ok().and_then(|format| format.extensions_str().first().copied()).unwrap_or(other)
}

/// An OpenEXR file of linear premultiplied pixels.
pub fn exr([width, height]: [u32; 2], pixels: &[[f32; 4]]) -> Result<Vec<u8>, String> {
    let pixel = |Vec2(x, y): Vec2<usize>| <(f32, f32, f32, f32)>::from(pixels[y * width as usize + x]);
    let size = (width as usize, height as usize);
    exr_file(&exr::image::Image::from_encoded_channels(size, EXR_ENCODING, SpecificChannels::rgba(pixel)))
}

/// An OpenEXR file of one channel. It is called Y, which is what OpenCV reads as it is.
pub fn grey_exr(size: [u32; 2], numbers: &[f32]) -> Result<Vec<u8>, String> {
    layered_exr(size, vec![("Y".to_owned(), numbers.to_vec())])
}

fn exr_file<'a, L: exr::image::write::layers::WritableLayers<'a>>(
    image: &'a exr::image::Image<L>,
) -> Result<Vec<u8>, String> {
    let mut file = Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut file).map_err(|error| error.to_string())?;
    Ok(file.into_inner())
}

/// A NumPy array of `height` rows of 32-bit floats.
pub fn npy([width, height]: [u32; 2], numbers: &[f32]) -> Vec<u8> {
    let mut file = npy_header(&format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({height}, {width}), }}"));
    file.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    file
}

/// Version 1.0 of the format, in which the data starts at a multiple of 64 bytes.
pub(crate) fn npy_header(text: &str) -> Vec<u8> {
    let length = (text.len() + 11).next_multiple_of(64) - 10;
    [b"\x93NUMPY\x01\0", &(length as u16).to_le_bytes()[..], format!("{text:0$}\n", length - 1).as_bytes()].concat()
}

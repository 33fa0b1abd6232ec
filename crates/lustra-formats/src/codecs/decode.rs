//! Image files, told apart by their content.

use std::io::Cursor;

use half::f16;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use lustra_scene::{Code, HdrImage, Image, Wide};

use super::admission::{Rgba, admit, undecodable};
use super::{ktx2, rare_exr, rare_tiff};
use crate::error::{LoadError, Result, contained, refuse_lfs_pointer};
use crate::limits::Budget;
use crate::{Limit, Limits};

/// Decodes any image that a texture can be.
pub fn decode_image(name: &str, bytes: &[u8], limits: &Limits) -> Result<Image> {
    Ok(decode_texture(name, bytes, &Budget::new(limits)).map_err(|error| error.in_file(name))?.0)
}

/// The width and height of the picture at `path`, from its header.
pub fn picture_size(path: &std::path::Path) -> Option<[u32; 2]> {
    let size = || ImageReader::open(path).ok()?.with_guessed_format().ok()?.into_dimensions().ok();
    contained(Code::UndecodableImage, || Ok(size())).ok()?.map(Into::into)
}

/// Decodes Radiance HDR or OpenEXR. Negative and NaN values become 0, and infinite ones the brightest finite one.
pub fn decode_environment(name: &str, bytes: &[u8], limits: &Limits) -> Result<HdrImage> {
    let decode = || {
        refuse_lfs_pointer(bytes)?;
        // Some writers name themselves in the signature; the format only requires its first two characters.
        let radiance = bytes.strip_prefix(b"#?").filter(|rest| !rest.starts_with(b"RADIANCE"));
        let renamed = radiance.map(|rest| [b"#?RADIANCE\n#", rest].concat());
        let bytes = renamed.as_deref().unwrap_or(bytes);
        let format = image::guess_format(bytes).ok().filter(|f| matches!(f, ImageFormat::Hdr | ImageFormat::OpenExr));
        let format = format.ok_or_else(|| undecodable("an environment must be a Radiance .hdr or an OpenEXR image"))?;
        let image = decode_as(format, bytes, &Budget::new(limits))?.into_rgb32f();
        let (width, height) = image.dimensions();
        let mut numbers = image.into_raw();
        let brightest = numbers.iter().copied().filter(|number| number.is_finite()).fold(1.0, f32::max);
        numbers.iter_mut().for_each(|number| *number = if *number > 0.0 { number.min(brightest) } else { 0.0 });
        Ok(HdrImage { width, height, texels: grouped(numbers) })
    };
    decode().map_err(|error: LoadError| error.in_file(name))
}

/// The image and the name of its encoding.
pub(crate) fn decode_texture(name: &str, bytes: &[u8], budget: &Budget) -> Result<(Image, &'static str)> {
    refuse_lfs_pointer(bytes)?;
    let widened = |((width, height), rgba): Rgba| {
        image::RgbaImage::from_raw(width, height, rgba).map(DynamicImage::from).ok_or_else(truncated)
    };
    let (image, encoding) = if bytes.starts_with(ktx2::MAGIC) {
        (widened(contained(Code::UndecodableImage, || ktx2::decode(bytes, budget))?)?, "ktx2")
    } else {
        let (format, encoding) = recognise(bytes)?;
        let image = match decode_as(format, bytes, budget) {
            Err(error) if format == ImageFormat::Tiff && error.code() == Code::UndecodableImage => {
                widened(contained(Code::UndecodableImage, || rare_tiff::decode(bytes, budget))?.ok_or(error)?)?
            }
            decoded => decoded?,
        };
        (image, encoding)
    };
    let looks_srgb =
        stated_srgb(bytes).unwrap_or(matches!(image, DynamicImage::ImageRgb8(_) | DynamicImage::ImageRgba8(_)));
    let wide = wide_texels(&image, budget)?;
    let ((width, height), rgba) = rgba_of(image);
    Ok((Image { wide, looks_srgb, ..Image::new(name.to_owned(), width, height, grouped(rgba)) }, encoding))
}

/// What a PNG file's header says of its transfer curve.
fn stated_srgb(bytes: &[u8]) -> Option<bool> {
    let reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
    reader.info().gamma().map(|gamma| gamma.into_value() < 0.75)
}

fn wide_texels(image: &DynamicImage, budget: &Budget) -> Result<Wide> {
    let channel_bytes = image.color().bytes_per_pixel() / image.color().channel_count();
    if channel_bytes == 1 {
        return Ok(Wide::None);
    }
    budget.spend(Limit::DecodedBytes, 8 * u64::from(image.width()) * u64::from(image.height()))?;
    let most = f16::MAX.to_f32();
    let half = |&number: &f32| f16::from_f32(if number.is_nan() { 0.0 } else { number.clamp(-most, most) });
    Ok(match channel_bytes {
        2 => Wide::Levels(grouped(image.to_rgba16().into_raw())),
        _ => Wide::Linear(grouped(image.to_rgba32f().iter().map(half).collect())),
    })
}

/// Roughly how long `file` takes to decode, against others. A progressive JPEG takes several times as long as its size suggests.
pub(crate) fn effort(file: &[u8]) -> usize {
    let is_progressive = file.starts_with(b"\xFF\xD8") && jpeg_segments(file).any(|segment| segment[1] == 0xC2);
    file.len() * if is_progressive { 8 } else { 1 }
}

/// The usual cases are by hand, where the general conversion takes as long as decoding.
fn rgba_of(image: DynamicImage) -> Rgba {
    let size = (image.width(), image.height());
    let texels: Vec<[u8; 4]> = match image {
        DynamicImage::ImageRgb8(colors) => {
            colors.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect()
        }
        DynamicImage::ImageLuma8(greys) => greys.iter().map(|&grey| [grey, grey, grey, 255]).collect(),
        other => return (size, other.into_rgba8().into_raw()),
    };
    (size, texels.into_flattened())
}

/// Regroups numbers into texels, in place when the allocation allows.
fn grouped<T: bytemuck::Pod, const N: usize>(numbers: Vec<T>) -> Vec<[T; N]>
where
    [T; N]: bytemuck::Pod,
{
    bytemuck::try_cast_vec(numbers).unwrap_or_else(|(_, numbers)| numbers.as_chunks().0.to_vec())
}

/// The place and the bytes of the signature of each format that models name and Lustra does not read.
const UNREAD: &[(usize, &[u8], &str)] = &[
    (0, b"8BPS", "a Photoshop (PSD)"),
    (0, b"\xFF\x0A", "a JPEG XL"),
    (4, b"JXL ", "a JPEG XL"),
    (4, b"jP  ", "a JPEG 2000"),
    (4, b"ftyphei", "a HEIC"),
    (0, b"\xABKTX 11", "a KTX 1"),
    (0, b"\x01\xDA", "an SGI"),
    (0, b"FOR4", "a Maya IFF"),
    (0, b"Ptex", "a Ptex"),
    (0, b"PVR\x03", "a PVR"),
    (0, b"sB", "a Basis"),
    (0, b"gimp xcf", "a GIMP (XCF)"),
    (0, b"<svg", "an SVG"),
];

fn recognise(bytes: &[u8]) -> Result<(ImageFormat, &'static str)> {
    // TGA has no signature, and its usual header is also a cursor file's, so its fields are checked first.
    if let [_, 0 | 1, 1..=3 | 9..=11, ..] = bytes
        && matches!(bytes.get(16), Some(8 | 15 | 16 | 24 | 32))
    {
        return Ok((ImageFormat::Tga, "tga"));
    }
    let unread = |title: &str| undecodable(format!("it is {title} image, which Lustra does not read"));
    if let Some((.., title)) =
        UNREAD.iter().find(|(at, magic, _)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(magic)))
    {
        return Err(unread(title));
    }
    let format = image::guess_format(bytes).map_err(|_| {
        undecodable(if bytes.is_empty() { "the file is empty" } else { "it is in no image format that Lustra reads" })
    })?;
    let encoding = match format {
        ImageFormat::Png => "png",
        ImageFormat::Jpeg if jpeg_is_cut_short(bytes) => return Err(truncated()),
        ImageFormat::Jpeg => "jpeg",
        ImageFormat::WebP => "webp",
        ImageFormat::Bmp => "bmp",
        ImageFormat::Tiff => "tiff",
        ImageFormat::Gif => "gif",
        ImageFormat::Hdr => "hdr",
        ImageFormat::OpenExr => "exr",
        ImageFormat::Dds => "dds",
        ImageFormat::Avif => "avif",
        other => return Err(unread(&format!("a {}", format!("{other:?}").to_uppercase()))),
    };
    Ok((format, encoding))
}

fn truncated() -> LoadError {
    LoadError::new(Code::Truncated, "the image is truncated")
}

/// Whether no end marker follows the first scan. The decoder would fill the rest with grey and say nothing.
fn jpeg_is_cut_short(bytes: &[u8]) -> bool {
    let scans = jpeg_segments(bytes).find_map(|segment| segment.strip_prefix(b"\xFF\xDA"));
    scans.is_none_or(|scans| memchr::memmem::rfind(scans, b"\xFF\xD9").is_none())
}

/// The rest of a JPEG file from each marker on, up to that of its first scan.
fn jpeg_segments(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = &bytes[2..];
    std::iter::from_fn(move || {
        loop {
            match rest {
                [0xFF, 0xDA, ..] => return Some(std::mem::take(&mut rest)),
                [0xFF, 0xC0..=0xFE, high, low, ..] => {
                    let next = rest.get(2 + usize::from(*high) * 256 + usize::from(*low)..).unwrap_or(&[]);
                    return Some(std::mem::replace(&mut rest, next));
                }
                [_, after @ ..] => rest = after,
                [] => return None,
            }
        }
    })
}

fn decode_as(format: ImageFormat, bytes: &[u8], budget: &Budget) -> Result<DynamicImage> {
    let explain = |error: ImageError| match error {
        ImageError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => truncated(),
        ImageError::Unsupported(what) => undecodable(format!("this kind of image is not supported: {what}")),
        other => undecodable(format!("the image is damaged: {}", other.to_string().trim_end())),
    };
    contained(Code::UndecodableImage, || {
        match format {
            #[cfg(feature = "dds")]
            ImageFormat::Dds => return super::dds::decode(bytes, budget),
            #[cfg(all(feature = "avif", not(target_arch = "wasm32")))]
            ImageFormat::Avif => return super::avif::decode(bytes, budget),
            _ if matches!(format, ImageFormat::Dds | ImageFormat::Avif) => {
                let title = format!("{format:?}").to_uppercase();
                return Err(undecodable(format!("this build of Lustra leaves out {title} images")));
            }
            _ => {}
        }
        if format == ImageFormat::OpenExr
            && let Some(grey) = rare_exr::decode(bytes, budget)?
        {
            return Ok(grey);
        }
        let mut limits = image::Limits::no_limits();
        limits.max_alloc = Some(budget.limits.get(Limit::DecodedBytes));
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.limits(limits);
        let decoder = reader.into_decoder().map_err(explain)?;
        let (width, height) = decoder.dimensions();
        admit(width, height, bytes, budget)?;
        // A JPEG spends at least a bit on each block of 8 × 8, and its decoder makes up whatever is missing.
        if format == ImageFormat::Jpeg && u64::from(width) * u64::from(height) / 512 > bytes.len() as u64 {
            return Err(truncated());
        }
        let direct = if format == ImageFormat::Jpeg { jpeg_as_rgba(bytes, width, height) } else { None };
        direct.map_or_else(|| DynamicImage::from_decoder(decoder).map_err(explain), Ok)
    })
}

/// The usual kind of JPEG, from the decoder that `image` has too. Through that it would come as RGB, and widening
/// it would take a third as long again.
fn jpeg_as_rgba(bytes: &[u8], width: u32, height: u32) -> Option<DynamicImage> {
    use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};
    let options = DecoderOptions::default().set_strict_mode(false).jpeg_set_out_colorspace(ColorSpace::RGBA);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().ok().filter(|()| decoder.input_colorspace() == Some(ColorSpace::YCbCr))?;
    let mut image = image::RgbaImage::new(width, height);
    decoder.decode_into(&mut image).ok().map(|()| image.into())
}

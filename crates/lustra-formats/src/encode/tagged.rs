//! Pictures that say that they are sRGB, so that programs which manage colour do not guess.

use std::borrow::Cow;
use std::io::Cursor;

use tiff::encoder::colortype::{ColorType, RGBA8, RGBA16};
use tiff::encoder::{Compression, DeflateLevel, Predictor, TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::animated::{chunk, u24};

/// RGBA pixels with straight alpha.
#[derive(Clone, Copy)]
pub enum Samples<'a> {
    /// Of 8 bits.
    Bytes(&'a [[u8; 4]]),
    /// Of 16 bits.
    Words(&'a [[u16; 4]]),
}

/// An ICC profile.
pub(super) fn srgb_profile() -> Result<Vec<u8>, String> {
    let mut profile = moxcms::ColorProfile::new_srgb().encode().map_err(|error| error.to_string())?;
    // Its header has the present time (ICC.1, section 7.2.8), but a picture must have the same bytes on any day.
    profile[24..36].copy_from_slice([2000u16, 1, 1, 0, 0, 0].map(u16::to_be_bytes).as_flattened());
    Ok(profile)
}

/// A PNG file.
pub fn picture_png([width, height]: [u32; 2], samples: Samples, is_srgb: bool) -> Result<Vec<u8>, String> {
    let (depth, bytes): (_, Cow<[u8]>) = match samples {
        Samples::Bytes(pixels) => (png::BitDepth::Eight, pixels.as_flattened().into()),
        Samples::Words(pixels) => {
            (png::BitDepth::Sixteen, pixels.iter().flatten().flat_map(|it| it.to_be_bytes()).collect())
        }
    };
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(depth);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Adaptive);
    if is_srgb {
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    }
    let written =
        encoder.write_header().and_then(|mut writer| writer.write_image_data(&bytes).and_then(|()| writer.finish()));
    written.map(|()| file).map_err(|error| error.to_string())
}

/// A TIFF file.
pub fn picture_tiff(size: [u32; 2], samples: Samples, is_srgb: bool) -> Result<Vec<u8>, String> {
    fn write<C: ColorType>(
        [width, height]: [u32; 2],
        numbers: &[C::Inner],
        profile: Option<Vec<u8>>,
    ) -> tiff::TiffResult<Vec<u8>>
    where
        [C::Inner]: TiffValue,
    {
        const UNASSOCIATED_ALPHA: u16 = 2;
        let mut file = Cursor::new(Vec::new());
        let encoder = TiffEncoder::new(&mut file)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
        let mut encoder = encoder.with_predictor(Predictor::Horizontal);
        let mut image = encoder.new_image::<C>(width, height)?;
        image.encoder().write_tag(Tag::ExtraSamples, UNASSOCIATED_ALPHA)?;
        profile.into_iter().try_for_each(|it| image.encoder().write_tag(Tag::IccProfile, &it[..]))?;
        image.write_data(numbers)?;
        Ok(file.into_inner())
    }
    let profile = is_srgb.then(srgb_profile).transpose()?;
    let written = match samples {
        Samples::Bytes(pixels) => write::<RGBA8>(size, pixels.as_flattened(), profile),
        Samples::Words(pixels) => write::<RGBA16>(size, pixels.as_flattened(), profile),
    };
    written.map_err(|error| error.to_string())
}

/// A WebP file in the extended format (RFC 9649, section 2.7). With a `quality` it is lossy.
pub fn picture_webp(size: [u32; 2], pixels: &[[u8; 4]], quality: Option<u8>, is_srgb: bool) -> Result<Vec<u8>, String> {
    let plain =
        quality.map_or_else(|| super::webp(size, pixels), |quality| super::lossy_webp(size, pixels, quality, true))?;
    let image = &plain[if plain[12..].starts_with(b"VP8X") { 30 } else { 12 }..];
    let flags = 0x20 * u8::from(is_srgb) + 0x10 * u8::from(pixels.iter().any(|pixel| pixel[3] < 255));
    let header = chunk(b"VP8X", &[&[flags, 0, 0, 0][..], &u24(size[0] - 1), &u24(size[1] - 1)].concat());
    let profile = if is_srgb { chunk(b"ICCP", &srgb_profile()?) } else { Vec::new() };
    Ok(chunk(b"RIFF", &[b"WEBP", &header[..], &profile, image].concat()))
}

//! DirectDraw surfaces. Only the first is read, since every back end makes its own mips.

use dds::{ColorFormat, Decoder, Format, ImageViewMut, Precision};
use image::{DynamicImage, ImageBuffer, Rgba};

use super::admission::{admit, undecodable};
use crate::error::Result;
use crate::limits::Budget;

pub(super) fn decode(bytes: &[u8], budget: &Budget) -> Result<DynamicImage> {
    let explain = |error| undecodable(format!("the DDS image cannot be read: {error}"));
    let mut options = dds::header::ParseOptions::default();
    (options.permissive, options.file_len) = (true, Some(bytes.len() as u64));
    let mut decoder = Decoder::new_with_options(bytes, &options).map_err(explain)?;
    let (size, format, precision) = (decoder.main_size(), decoder.format(), decoder.native_color().precision);
    admit(size.width, size.height, bytes, budget)?;
    let mut read = |texels: &mut [u8], color: ColorFormat| {
        let view = ImageViewMut::new(texels, size, color).ok_or_else(|| undecodable("the DDS image is too large"))?;
        decoder.read_surface(view).map_err(explain)
    };
    Ok(match precision {
        Precision::U8 => {
            let mut image = ImageBuffer::<Rgba<u8>, _>::new(size.width, size.height);
            read(&mut image, ColorFormat::RGBA_U8)?;
            if matches!(format, Format::BC5_UNORM | Format::BC5_SNORM) {
                image.pixels_mut().for_each(complete_normal);
            }
            image.into()
        }
        Precision::U16 => {
            let mut image = ImageBuffer::<Rgba<u16>, _>::new(size.width, size.height);
            read(bytemuck::cast_slice_mut(&mut image), ColorFormat::RGBA_U16)?;
            image.into()
        }
        Precision::F32 => {
            let mut image = ImageBuffer::<Rgba<f32>, _>::new(size.width, size.height);
            read(bytemuck::cast_slice_mut(&mut image), ColorFormat::RGBA_F32)?;
            image.into()
        }
    })
}

/// BC5 is how games store normal maps, and holds only x and y.
fn complete_normal(Rgba([x, y, z, _]): &mut Rgba<u8>) {
    let square = [*x, *y].map(|level| (f32::from(level) / 127.5 - 1.0).powi(2));
    *z = ((1.0 - square[0] - square[1]).max(0.0).sqrt() * 127.5 + 128.0) as u8;
}

//! OpenEXR files of luminance alone, which the `image` crate does not read.

use std::io::Cursor;

use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Vec2};
use image::{DynamicImage, Rgb, Rgb32FImage};

use super::admission::{admit, undecodable};
use crate::error::Result;
use crate::limits::Budget;

/// `None` if the file has colours, or no header that can be read.
pub(crate) fn decode(bytes: &[u8], budget: &Budget) -> Result<Option<DynamicImage>> {
    let Ok(meta) = exr::meta::MetaData::read_from_buffered(bytes, false) else { return Ok(None) };
    let header = &meta.headers[0];
    let names: Vec<String> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let has = |name: &str| names.iter().any(|own| own == name);
    let grey = match &names[..] {
        _ if meta.headers.len() > 1 || ["R", "G", "B"].into_iter().all(has) => return Ok(None),
        [only] => only.as_str(),
        _ if has("Y") && !has("RY") => "Y",
        _ => return Err(undecodable(format!("it has the channels {}, and needs R, G and B, or Y", names.join(", ")))),
    };
    let [width, height] = [header.layer_size.0, header.layer_size.1].map(|side| side.try_into().unwrap_or(u32::MAX));
    admit(width, height, bytes, budget)?;
    let channel = exr::prelude::read().no_deep_data().largest_resolution_level().specific_channels().required(grey);
    let pixels = channel.collect_pixels(
        |_, _| Rgb32FImage::new(width, height),
        |image, Vec2(x, y), (value,): (f32,)| image.put_pixel(x as u32, y as u32, Rgb([value; 3])),
    );
    let read = pixels.first_valid_layer().all_attributes().non_parallel().from_buffered(Cursor::new(bytes));
    let image = read.map_err(|error| undecodable(format!("the image is damaged: {error}")))?;
    Ok(Some(image.layer_data.channel_data.pixels.into()))
}

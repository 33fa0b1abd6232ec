//! Screenshots. They are read from the picture itself, so they hold just what the window shows.

use std::error::Error;
use std::sync::mpsc::{Receiver, channel};

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageResult};
use lustra::wgpu31::wgpu;

pub struct Capture {
    buffer: wgpu::Buffer,
    size: wgpu::Extent3d,
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Capture {
    pub fn start(device: &wgpu::Device, queue: &wgpu::Queue, picture: &wgpu::Texture) -> Self {
        let (size, stride) =
            (picture.size(), (4 * picture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT));
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("screenshot"),
            size: u64::from(stride) * u64::from(size.height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            picture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            size,
        );
        queue.submit([encoder.finish()]);
        let (sender, mapped) = channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        Self { buffer, size, mapped }
    }

    /// `None` until the device has delivered.
    pub fn png(&self) -> Option<Result<Vec<u8>, Box<dyn Error>>> {
        self.mapped.try_recv().ok().map(|mapped| {
            mapped?;
            let (bytes, wgpu::Extent3d { width, height, .. }) = (self.buffer.get_mapped_range(..)?, self.size);
            let rows = bytes.chunks(bytes.len() / height as usize);
            let pixels = rows.flat_map(|row| &row.as_chunks::<4>().0[..width as usize]);
            Ok(png([width, height], pixels.copied().collect())?)
        })
    }
}

pub fn png([width, height]: [u32; 2], pixels: Vec<[u8; 4]>) -> ImageResult<Vec<u8>> {
    let (colors, mut file): (Vec<u8>, _) = (pixels.into_iter().flat_map(|[color @ .., _]| color).collect(), Vec::new());
    PngEncoder::new(&mut file).write_image(&colors, width, height, ExtendedColorType::Rgb8).map(|()| file)
}

//! The environment and every image, one after another in the rows of one array texture.

use std::sync::{Arc, Weak};

use lustra_render::cache::address;
use lustra_render::environment::Environment;
use lustra_scene::{Image, Wide};
use rustc_hash::FxHashMap;

use crate::{Gpu, GpuError};

/// The words along each side of a layer.
pub const HEAP_SIDE: u32 = 2048;
const ROW_BYTES: usize = 4 * HEAP_SIDE as usize;

pub struct Heap {
    pub view: wgpu::TextureView,
    environment: Weak<Environment>,
    /// Each image and its first row, by its address.
    images: FxHashMap<usize, (Weak<Image>, u32)>,
}

fn bytes_of(image: &Image) -> &[u8] {
    match &image.wide {
        Wide::Levels(levels) => bytemuck::cast_slice(levels),
        _ => image.texels.as_flattened(),
    }
}

impl Heap {
    pub fn holds(&self, environment: &Arc<Environment>, images: &[&Arc<Image>]) -> bool {
        self.environment.as_ptr() == Arc::as_ptr(environment)
            && images.iter().all(|it| self.images.contains_key(&address(it)))
    }

    pub fn first_row(&self, image: &Arc<Image>) -> u32 {
        self.images[&address(image)].1
    }

    pub fn new(gpu: &Gpu, environment: &Arc<Environment>, images: &[&Arc<Image>]) -> Result<Self, GpuError> {
        let sky: &[u8] = bytemuck::cast_slice(&environment.source.texels);
        let (mut contents, mut places, mut rows) =
            (vec![(0, sky)], FxHashMap::default(), sky.len().div_ceil(ROW_BYTES));
        for image in images {
            places.entry(address(image)).or_insert_with(|| {
                let (first, bytes) = (rows, bytes_of(image));
                contents.push((first, bytes));
                rows += bytes.len().div_ceil(ROW_BYTES);
                (Arc::downgrade(image), first as u32)
            });
        }
        let (layers, limit) = (rows.div_ceil(HEAP_SIDE as usize) as u64, gpu.device.limits().max_texture_array_layers);
        if layers > limit.into() {
            return Err(GpuError::TooLarge {
                what: "the size of all images in MiB",
                size: 16 * layers,
                limit: 16 * u64::from(limit),
            });
        }
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("heap"),
            size: wgpu::Extent3d {
                width: HEAP_SIDE,
                height: HEAP_SIDE.min(rows as u32),
                depth_or_array_layers: layers as u32,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: dimension,
        });
        contents.into_iter().for_each(|(row, bytes)| write(gpu, &texture, row as u32, bytes));
        let view = texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
        Ok(Self { view, environment: Arc::downgrade(environment), images: places })
    }
}

/// Writes as many whole rows at a time as a layer has room for, and then what is left.
fn write(gpu: &Gpu, texture: &wgpu::Texture, mut row: u32, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        let width = bytes.len().min(ROW_BYTES);
        let height = (bytes.len() / width).min((HEAP_SIDE - row % HEAP_SIDE) as usize);
        let origin = wgpu::Origin3d { x: 0, y: row % HEAP_SIDE, z: row / HEAP_SIDE };
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
            &bytes[..width * height],
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(width as u32), rows_per_image: None },
            wgpu::Extent3d { width: width as u32 / 4, height: height as u32, depth_or_array_layers: 1 },
        );
        (row, bytes) = (row + height as u32, &bytes[width * height..]);
    }
}

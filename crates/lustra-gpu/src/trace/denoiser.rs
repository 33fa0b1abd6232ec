//! The denoiser's network, a dispatch for each layer.

use bytemuck::{Zeroable, bytes_of, cast_slice, cast_slice_mut};
use lustra_render::denoise::{BLOCK_CHANNELS, INPUT_CHANNELS, LayerInput, OUTPUT_CHANNELS, Tile, layers};

use super::records::{LayerBlock, TensorBlock};
use super::shader::denoiser_source;
use super::storage::{self, Kernel, buffer_binding, storage_binding};
use crate::{Gpu, GpuError};

/// Of `convolve.wgsl`.
const WORKGROUP: [u32; 2] = [16, 4];
const TENSOR: &str = "the size of the denoiser's tensor in bytes";

#[derive(Clone)]
pub struct Denoiser {
    kernel: Kernel,
    weights: wgpu::Buffer,
    /// One for each layer, and for its output, which grows with the tiles.
    buffers: Vec<(wgpu::Buffer, wgpu::Buffer)>,
}

impl Denoiser {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let [read, written] = [true, false].map(storage_binding);
        let bindings = [buffer_binding(wgpu::BufferBindingType::Uniform), read, read, read, written];
        let weights: Vec<_> = layers().iter().map(|layer| cast_slice(&layer.weights)).collect();
        let buffers =
            layers().iter().map(|_| Ok((storage::uniform::<LayerBlock>(gpu), storage::zeroed(gpu, TENSOR, 0)?)));
        Ok(Self {
            kernel: Kernel::new(gpu, "denoiser", denoiser_source(), &bindings),
            weights: storage::filled(gpu, TENSOR, &weights)?,
            buffers: buffers.collect::<Result<_, GpuError>>()?,
        })
    }

    /// From the first tensor of `tile` to its last.
    pub async fn run(&mut self, gpu: &Gpu, tile: &Tile, input: &[f32]) -> Result<Vec<f32>, GpuError> {
        let last = gpu.guarded(|| self.submit(gpu, tile, input))?;
        let mut output = vec![0.0; tile.wanted().area() * OUTPUT_CHANNELS];
        storage::read(gpu, &last, cast_slice_mut(&mut output)).await?;
        Ok(output)
    }

    fn submit(&mut self, gpu: &Gpu, tile: &Tile, input: &[f32]) -> Result<wgpu::Buffer, GpuError> {
        let (mut tensors, mut first_weight) = (vec![storage::filled(gpu, TENSOR, &[cast_slice(input)])?], 0);
        for (index, (layer, (uniform, output))) in layers().iter().zip(&mut self.buffers).enumerate() {
            let size = (4 * tile.rects[index + 1].area() * layer.channels) as u64;
            if output.size() < size {
                // With room for the next tile, which is much the same.
                *output = storage::zeroed(gpu, TENSOR, (size + size / 8).min(storage::max_bytes(gpu)).max(size) & !15)?;
            }
            let block = LayerBlock {
                inputs: [0, 1]
                    .map(|at| layer.inputs.get(at).map_or(Zeroable::zeroed(), |input| tensor_block(tile, *input))),
                output: tensor_block(
                    tile,
                    LayerInput { tensor: index + 1, channels: layer.channels, is_upsampled: false },
                ),
                first_weight,
                block_length: layer.block_length() as u32,
                pools: layer.pools.into(),
                unused: 0,
            };
            gpu.queue.write_buffer(uniform, 0, bytes_of(&block));
            let [first, second] = [0, layer.inputs.len() - 1].map(|at| &tensors[layer.inputs[at].tensor]);
            let side = if layer.pools { 1 } else { 2 };
            let [x, y] = [0, 1].map(|axis| (block.output.size[axis] as u32).div_ceil(side * WORKGROUP[axis]));
            let resources = [&*uniform, &self.weights, first, second, output].map(wgpu::Buffer::as_entire_binding);
            self.kernel.run(gpu, resources, [x, y, layer.channels.div_ceil(BLOCK_CHANNELS) as u32]);
            first_weight += layer.weights.len() as u32;
            tensors.push(output.clone());
        }
        Ok(tensors.swap_remove(layers().len()))
    }
}

/// The network's input has each place's channels together. The others have a plane for each quad, so that neighbouring
/// invocations read neighbouring memory.
fn tensor_block(tile: &Tile, LayerInput { tensor, channels, is_upsampled }: LayerInput) -> TensorBlock {
    let rect = tile.rects[tensor];
    let (place_stride, quad_stride) =
        if tensor == 0 { (INPUT_CHANNELS as u32 / 4, 1) } else { (1, rect.area() as u32) };
    TensorBlock {
        corner: rect.min,
        size: rect.size(),
        quads: channels as u32 / 4,
        place_stride,
        quad_stride,
        shift: is_upsampled.into(),
    }
}

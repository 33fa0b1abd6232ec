//! The network: a U-Net of 3 × 3 convolutions, each followed by a ReLU.

use std::collections::HashMap;
use std::sync::OnceLock;

use half::f16;

/// Colour, albedo and normal, and three that are 0.
pub const INPUT_CHANNELS: usize = 12;
/// Colour, and one that is 0.
pub const OUTPUT_CHANNELS: usize = 4;
/// The output channels whose weights lie together.
pub const BLOCK_CHANNELS: usize = 16;
/// How often the picture is halved.
pub(super) const LEVELS: u32 = 4;

/// From Open Image Denoise 2.5.1, unchanged.
const WEIGHTS: &[u8] = include_bytes!("rt_hdr_alb_nrm_small.tza");

/// Each layer's name, whether it pools, and the tensor that is joined to its upsampled input.
const LAYERS: [(&str, bool, Option<usize>); 16] = [
    ("enc_conv0", false, None),
    ("enc_conv1", true, None),
    ("enc_conv2", true, None),
    ("enc_conv3", true, None),
    ("enc_conv4", true, None),
    ("enc_conv5a", false, None),
    ("enc_conv5b", false, None),
    ("dec_conv4a", false, Some(4)),
    ("dec_conv4b", false, None),
    ("dec_conv3a", false, Some(3)),
    ("dec_conv3b", false, None),
    ("dec_conv2a", false, Some(2)),
    ("dec_conv2b", false, None),
    ("dec_conv1a", false, Some(0)),
    ("dec_conv1b", false, None),
    ("dec_conv0", false, None),
];

/// A tensor that a layer reads.
#[derive(Clone, Copy, Debug)]
pub struct LayerInput {
    /// 0 is the network's input, and any other the output of the layer before that number.
    pub tensor: usize,
    /// A multiple of 4.
    pub channels: usize,
    /// Whether it has half the resolution, and each of its values is read four times.
    pub is_upsampled: bool,
}

/// One convolution.
pub struct Layer {
    /// One or two.
    pub inputs: Vec<LayerInput>,
    /// Of its output; a multiple of 4.
    pub channels: usize,
    /// How often the picture is halved where it convolves.
    pub level: u32,
    /// Whether its output is the greatest of each 2 × 2 results.
    pub pools: bool,
    /// For each block of output channels: its biases, and then its weights by input, row, column and input channel.
    pub weights: Vec<[f32; BLOCK_CHANNELS]>,
}

impl Layer {
    /// The entries of `weights` that one block has.
    pub fn block_length(&self) -> usize {
        1 + 9 * self.inputs.iter().map(|input| input.channels).sum::<usize>()
    }
}

/// In the order in which they run.
pub fn layers() -> &'static [Layer] {
    static MADE: OnceLock<Vec<Layer>> = OnceLock::new();
    MADE.get_or_init(|| {
        let (tensors, mut widths, mut level) = (read_tza(WEIGHTS), vec![9usize], 0);
        let mut layer = |(index, (name, pools, skip)): (usize, (&str, bool, Option<usize>))| {
            let [kernel, bias] = ["weight", "bias"].map(|part| &tensors[format!("{name}.{part}").as_bytes()]);
            let input = |tensor: usize| LayerInput {
                tensor,
                channels: widths[tensor].next_multiple_of(4),
                is_upsampled: skip.is_some() && tensor == index,
            };
            let inputs: Vec<_> = [index].into_iter().chain(skip).map(input).collect();
            let weights = blocked(kernel, bias, &inputs.iter().map(|it| widths[it.tensor]).collect::<Vec<_>>());
            level -= u32::from(skip.is_some());
            let layer = Layer { inputs, channels: bias.len().next_multiple_of(4), level, pools, weights };
            level += u32::from(pools);
            widths.push(bias.len());
            layer
        };
        LAYERS.into_iter().enumerate().map(&mut layer).collect()
    })
}

/// `kernel` goes by output channel, input channel, row and column. The inputs have these `widths` in channels.
fn blocked(kernel: &[f32], bias: &[f32], widths: &[usize]) -> Vec<[f32; BLOCK_CHANNELS]> {
    let (all, mut weights) = (widths.iter().sum::<usize>(), Vec::new());
    for first in (0..bias.len()).step_by(BLOCK_CHANNELS) {
        let each = |value: &dyn Fn(usize) -> f32| {
            std::array::from_fn(|lane| if first + lane < bias.len() { value(first + lane) } else { 0.0 })
        };
        weights.push(each(&|output| bias[output]));
        for (input, &width) in widths.iter().enumerate() {
            let before: usize = widths[..input].iter().sum();
            for tap in 0..9 {
                weights
                    .extend((before..before + width).map(|at| each(&|output| kernel[(output * all + at) * 9 + tap])));
                weights.extend((width..width.next_multiple_of(4)).map(|_| [0.0; BLOCK_CHANNELS]));
            }
        }
    }
    weights
}

/// The tensors of a TZA file that holds 16-bit floats, by name.
fn read_tza(file: &[u8]) -> HashMap<&[u8], Vec<f32>> {
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte)) as usize;
    let mut table = &file[number(&file[4..12])..];
    let mut take = |count: usize| table.split_off(..count).expect("a whole table");
    let tensors = (0..number(take(4))).map(|_| {
        let length = number(take(2));
        let (name, rank) = (take(length), number(take(1)));
        let count: usize = (0..rank).map(|_| number(take(4))).product();
        // Its layout and its type.
        take(rank + 1);
        let halves = &file[number(take(8))..].as_chunks().0[..count];
        (name, halves.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect())
    });
    tensors.collect()
}

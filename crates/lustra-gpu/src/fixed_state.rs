//! The state of a pipeline that no shader holds.

use wgpu::{BlendComponent, BlendFactor, BlendState};

/// How a fragment meets what is in the target. All but `Present` keep transmittance in the target's alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    None,
    Add,
    Opaque,
    Over,
    Under,
    /// Premultiplied, over a target that holds ordinary alpha.
    Present,
}

impl Blend {
    pub fn state(self) -> Option<BlendState> {
        use BlendFactor::{DstAlpha, One, OneMinusSrcAlpha, Zero};
        let part =
            |(src_factor, dst_factor)| BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
        let (color, alpha) = match self {
            Self::None => return None,
            Self::Add => ((One, One), (One, One)),
            Self::Opaque => ((One, Zero), (Zero, Zero)),
            Self::Over => ((One, OneMinusSrcAlpha), (Zero, OneMinusSrcAlpha)),
            Self::Under => ((DstAlpha, One), (Zero, OneMinusSrcAlpha)),
            Self::Present => ((One, OneMinusSrcAlpha), (One, OneMinusSrcAlpha)),
        };
        Some(BlendState { color: part(color), alpha: part(alpha) })
    }
}

/// The formats that a pass draws into.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formats {
    pub colors: Vec<wgpu::TextureFormat>,
    pub depth: Option<wgpu::TextureFormat>,
    pub samples: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthTest {
    pub compare: wgpu::CompareFunction,
    pub write: bool,
}

impl DepthTest {
    pub const IGNORE: Self = Self { compare: wgpu::CompareFunction::Always, write: false };
}

//! What can go wrong on a GPU.

/// A failure of the device, or of a request that it cannot meet.
#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    /// An adapter refused to give a device.
    #[error("{adapter} gives no device: {cause}")]
    NoDevice {
        /// The adapter's name.
        adapter: String,
        /// What it said.
        cause: String,
    },
    /// The device is gone; a new one may work.
    #[error("the GPU device was lost: {0}")]
    Lost(String),
    /// Something is larger than the device allows.
    #[error("{what} is {size}, and this device allows {limit}")]
    TooLarge {
        /// What, and in which unit.
        what: &'static str,
        /// Its size.
        size: u64,
        /// The device's limit.
        limit: u64,
    },
    /// The device or the scene is of a kind that only the CPU traces paths on.
    #[error("{0}")]
    CannotTrace(&'static str),
    /// A custom shader is broken.
    #[error(transparent)]
    Shader(#[from] crate::ShaderError),
    /// The driver refused a command or ran out of memory.
    #[error("the GPU refused the work: {0}")]
    Refused(String),
}

impl GpuError {
    pub(crate) fn lost(cause: impl ToString) -> Self {
        Self::Lost(cause.to_string())
    }
}

impl From<wgpu::Error> for GpuError {
    fn from(error: wgpu::Error) -> Self {
        Self::Refused(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

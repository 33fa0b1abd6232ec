//! A frame's small uploads. They are copied by the encoder, not the queue, so that each of several frames in one
//! submission sees its own data. They share one buffer, since making a buffer costs more than recording a pass.

use super::Context;
use crate::GpuError;

/// Enough for most frames.
const CAPACITY: usize = 48 << 10;

pub struct Staging {
    buffer: wgpu::Buffer,
    bytes: Vec<u8>,
}

impl Context {
    /// The buffer and the offset at which `bytes` will be, once staging is finished. Their length is a multiple of 16.
    pub fn stage(&mut self, bytes: &[u8]) -> Result<(wgpu::Buffer, u64), GpuError> {
        if self.staging.as_ref().is_some_and(|it| (it.bytes.len() + bytes.len()) as u64 > it.buffer.size()) {
            self.finish_staging();
        }
        let size = (bytes.len() + CAPACITY) as u64;
        self.check_buffer_size(size)?;
        let mut staging = self.staging.take().unwrap_or_else(|| Staging {
            buffer: self.empty_buffer("staging", wgpu::BufferUsages::COPY_SRC, size),
            bytes: Vec::new(),
        });
        let offset = staging.bytes.len();
        staging.bytes.extend_from_slice(bytes);
        Ok((self.staging.insert(staging).buffer.clone(), offset as u64))
    }

    /// Must come before the encoder is submitted.
    pub fn finish_staging(&mut self) {
        if let Some(Staging { buffer, bytes }) = self.staging.take() {
            self.gpu.queue.write_buffer(&buffer, 0, &bytes);
        }
    }
}

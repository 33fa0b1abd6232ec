//! What stands for `gpu.rs` without the `gpu` feature: there are no drivers, so no other value can exist.

use lustra_cpu::Progress;
use lustra_render::denoise::Tile;
use lustra_render::trace::{Film, Tracing};
use lustra_render::{Frame, Radiance, Statistics};

use crate::{Adapter, Backend, Error};

pub enum Driver {}

pub enum GpuRenderer {}

pub enum GpuTracer {}

pub fn may_have_hardware() -> bool {
    false
}

pub async fn drivers(_: Backend) -> Vec<Driver> {
    Vec::new()
}

impl Driver {
    pub fn adapter(&self) -> Adapter {
        match *self {}
    }

    pub async fn open(&self, _: bool) -> Result<GpuRenderer, Error> {
        match *self {}
    }
}

impl GpuRenderer {
    pub fn adapter(&self) -> Adapter {
        match *self {}
    }

    pub fn draws_whole(&self, _: &Frame) -> bool {
        match *self {}
    }

    pub fn path_tracer(&mut self, _: &Frame, _: &Tracing) -> Result<GpuTracer, Error> {
        match *self {}
    }

    pub async fn render(&mut self, _: &Frame) -> Result<(Radiance, Statistics), Error> {
        match *self {}
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn submit(&mut self, _: &Frame) -> Option<Result<(crate::Pending<Radiance>, Statistics), Error>> {
        match *self {}
    }
}

impl GpuTracer {
    pub async fn add_samples(&mut self, _: u32, _: Progress<'_>) -> Result<(), Error> {
        match *self {}
    }

    pub async fn film(&self) -> Result<Film, Error> {
        match *self {}
    }

    pub async fn denoise(&mut self, _: &Tile, _: &[f32]) -> Result<Vec<f32>, Error> {
        match *self {}
    }
}

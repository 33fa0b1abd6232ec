//! Turning scenes into pictures.

use std::fmt;

use lustra_gpu::{Gpu, wgpu};

use crate::plan::Plan;
use crate::{Adapter, Backend, Error, ErrorKind, Image, Scene, Settings, Statistics};

/// Draws scenes on one device. It keeps what it has uploaded for as long as the scene holds it, so drawing many
/// pictures with one renderer is much faster than with many.
pub struct Renderer {
    pub(crate) inner: lustra_gpu::Renderer,
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Renderer").field(&self.adapter().name()).finish()
    }
}

impl Renderer {
    /// A renderer on the best adapter there is.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// Starts to choose an adapter.
    pub fn builder() -> RendererBuilder {
        RendererBuilder::default()
    }

    /// Draws a picture, and waits for it.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn render(&mut self, scene: &Scene, settings: &Settings) -> Result<Image, Error> {
        pollster::block_on(self.render_async(scene, settings))
    }

    /// Draws a picture in a browser, where nothing may block. Elsewhere it blocks while the device works.
    pub async fn render_async(&mut self, scene: &Scene, settings: &Settings) -> Result<Image, Error> {
        let plan = Plan::new(scene, settings, settings.size)?;
        let radiance = self.inner.render(&plan.frame, plan.deferred).await.map_err(Error::gpu)?;
        Ok(Image { radiance, finish: plan.finish })
    }

    /// What the last picture cost, and where it fell short.
    pub fn statistics(&self) -> Statistics {
        Statistics(self.inner.statistics().clone())
    }

    /// The adapter that it draws on.
    pub fn adapter(&self) -> Adapter {
        Adapter(self.inner.gpu().info())
    }
}

/// Chooses the adapter of a [`Renderer`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RendererBuilder {
    backend: Backend,
    adapter: Option<String>,
    webgl2_limits: bool,
}

impl RendererBuilder {
    /// The interface to use. If a named one is missing, building fails; nothing stands in for it.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// The adapter to use: its place in `Adapter::all`, or a part of its name in any letter case.
    pub fn adapter(self, number_or_name: &str) -> Self {
        Self { adapter: Some(number_or_name.to_owned()), ..self }
    }

    /// Holds the device to what WebGL2 allows.
    pub fn webgl2_limits(self, webgl2_limits: bool) -> Self {
        Self { webgl2_limits, ..self }
    }

    /// Opens the first adapter that fits and gives a device.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn build(self) -> Result<Renderer, Error> {
        pollster::block_on(self.build_async())
    }

    /// The same, for a browser with WebGPU. WebGL2 needs a canvas, and so a device of your own.
    pub async fn build_async(self) -> Result<Renderer, Error> {
        let mut refusal = None;
        for adapter in self.candidates().await {
            match Gpu::open(&adapter, self.webgl2_limits).await {
                Ok(gpu) => return Ok(Renderer { inner: lustra_gpu::Renderer::new(gpu) }),
                Err(error) => refusal = refusal.or(Some(Error::gpu(error))),
            }
        }
        let kind = if self.backend == Backend::Auto { "graphics".to_owned() } else { self.backend.to_string() };
        let missing = match (&self.adapter, self.backend) {
            (Some(wanted), _) => format!("no {kind} adapter matches \"{wanted}\"; `lustra adapters` lists them"),
            (None, Backend::Auto | Backend::Vulkan | Backend::Gl) => {
                format!("no {kind} adapter was found; install your GPU's driver, or Mesa to draw without a GPU")
            }
            (None, _) => format!("no {kind} adapter was found; `lustra adapters` lists what this machine has"),
        };
        Err(refusal.unwrap_or_else(|| Error::new(ErrorKind::NoAdapter, missing)))
    }

    async fn candidates(&self) -> Vec<wgpu::Adapter> {
        let number = self.adapter.as_ref().and_then(|wanted| wanted.parse::<usize>().ok());
        let all = lustra_gpu::adapters(if number.is_some() { Backend::Auto } else { self.backend }.set()).await;
        let number = number.filter(|number| *number < all.len() || *number < 10);
        let fits = |(index, adapter): &(usize, wgpu::Adapter)| {
            let info = adapter.get_info();
            let named =
                self.adapter.as_ref().is_none_or(|wanted| info.name.to_lowercase().contains(&wanted.to_lowercase()));
            // A larger number, such as 4090, is part of a name.
            self.backend.set().contains(info.backend.into()) && number.map_or(named, |number| number == *index)
        };
        all.into_iter().enumerate().filter(fits).map(|(_, adapter)| adapter).collect()
    }
}

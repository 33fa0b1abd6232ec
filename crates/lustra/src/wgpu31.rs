//! Drawing into your own wgpu 31 device. This is the only module with another crate's types in it.
//!
//! ```no_run
//! # use lustra::wgpu31::{self, Target, wgpu};
//! # fn frame(device: &wgpu::Device, queue: &wgpu::Queue, view: &wgpu::TextureView, scene: &lustra::Scene) -> Result<(), lustra::Error> {
//! let mut renderer = wgpu31::renderer(device, queue);
//! let mut encoder = device.create_command_encoder(&Default::default());
//! wgpu31::draw(&mut renderer, &mut encoder, scene, &lustra::Settings::new(), Target::new(view))?;
//! queue.submit([encoder.finish()]);
//! # Ok(()) }
//! ```

use glam::Mat4;
pub use lustra_gpu::wgpu;
use lustra_gpu::{DepthTarget, Gpu, Presentation};

use crate::error::require;
use crate::gpu::GpuRenderer;
use crate::plan::Plan;
use crate::{Error, Renderer, Scene, Settings};

/// A renderer on your device, which needs no features and no more than WebGL2's limits.
pub fn renderer(device: &wgpu::Device, queue: &wgpu::Queue) -> Renderer {
    Renderer::on(
        Some(GpuRenderer(lustra_gpu::Renderer::new(Gpu::borrowed(device.clone(), queue.clone())))),
        Default::default(),
    )
}

/// Opens a device with all the limits of `adapter`, as a [`Renderer`] does. It refuses one on which every picture would be blank.
pub async fn open_device(adapter: &wgpu::Adapter) -> Result<(wgpu::Device, wgpu::Queue), Error> {
    Gpu::open(adapter, false).await.map(Gpu::into_parts).map_err(Error::gpu)
}

/// Polls `device`. On a lost one wgpu 31 panics, and this gives [`ErrorKind::DeviceLost`](crate::ErrorKind::DeviceLost).
pub fn poll(device: &wgpu::Device, kind: wgpu::PollType) -> Result<(), Error> {
    lustra_gpu::poll(device, kind).map_err(Error::gpu)
}

/// Your colour target, and optionally your depth buffer. Neither is cleared.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Target<'a> {
    color: &'a wgpu::TextureView,
    format: wgpu::TextureFormat,
    depth: Option<&'a wgpu::TextureView>,
    linear: bool,
    wireframe: bool,
}

impl<'a> Target<'a> {
    /// The picture is laid over `color` with premultiplied alpha, tone mapped and in sRGB whether or not the
    /// format says so. The view is of the first level of a blendable texture, with any number of samples.
    pub fn new(color: &'a wgpu::TextureView) -> Self {
        Self { color, format: color.texture().format(), depth: None, linear: false, wireframe: false }
    }

    /// The view's format, if it is not its texture's.
    pub fn format(self, format: wgpu::TextureFormat) -> Self {
        Self { format, ..self }
    }

    /// Tests the picture against `depth`, and writes the depth of its opaque surfaces there. The camera must
    /// have a [`projection_matrix`](crate::Camera::projection_matrix), which also tells whether depth is reversed.
    ///
    /// A pixel has one depth: what you drew between a see-through surface and an opaque one behind it hides both.
    /// Keep the background transparent, or the model's edges bring a rim of it over what you drew.
    pub fn depth(self, depth: &'a wgpu::TextureView) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Writes linear radiance, exposed but not tone mapped, for an HDR pipeline of your own.
    pub fn linear(self) -> Self {
        Self { linear: true, ..self }
    }

    /// Draws the edges of triangles over the picture, where no opaque surface hides them.
    pub fn wireframe(self, wireframe: bool) -> Self {
        Self { wireframe, ..self }
    }
}

/// Records a frame into `encoder`, at the target's size and not the settings'.
///
/// Several frames may go into one encoder. Submit each encoder, in order: later frames reuse shadow maps that
/// earlier ones drew. A lens's distortion and a floor's reflection take several frames, and are left out.
pub fn draw(
    renderer: &mut Renderer,
    encoder: &mut wgpu::CommandEncoder,
    scene: &Scene,
    settings: &Settings,
    target: Target,
) -> Result<(), Error> {
    let color = target.color.texture();
    for texture in [Some(color), target.depth.map(wgpu::TextureView::texture)].into_iter().flatten() {
        require(
            texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT),
            "a target needs the usage RENDER_ATTACHMENT",
        )?;
        let shape = |texture: &wgpu::Texture| (texture.width(), texture.height(), texture.sample_count());
        require(
            shape(texture) == shape(color),
            "the depth buffer must have the size and the samples of the colour target",
        )?;
    }
    let depth = |view| {
        let projection = settings
            .camera
            .projection
            .ok_or_else(|| Error::invalid("a depth buffer needs a camera with a projection matrix"))?;
        Ok(DepthTarget { view, clip_from_view: Mat4::from_cols_array_2d(&projection) })
    };
    let plan = Plan::new(scene, settings, [color.width(), color.height()])?;
    let to = Presentation {
        color: target.color,
        format: target.format,
        depth: target.depth.map(depth).transpose()?,
        display: plan.display,
        linear: target.linear,
        wireframe: target.wireframe,
    };
    require(
        !settings.traces_paths(),
        "a path-traced picture cannot be recorded into an encoder; use Renderer::render",
    )?;
    let GpuRenderer(gpu) =
        renderer.gpu.as_mut().ok_or_else(|| Error::invalid("the renderer must come from wgpu31::renderer"))?;
    gpu.draw(encoder, &plan.frame, &to).map_err(Error::gpu)?;
    renderer.statistics.clone_from(gpu.statistics());
    Ok(())
}

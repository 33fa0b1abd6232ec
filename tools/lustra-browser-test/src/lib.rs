//! The library's tests in a browser. `lustra-viewer/web/tests` runs them.
#![cfg(target_arch = "wasm32")]

mod formulas;
mod pictures;

use lustra::wgpu31::{self, wgpu};
use lustra::{Backend, Loader, Pipeline, Renderer, Scene, Settings};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

#[wasm_bindgen]
extern "C" {
    /// A file of the showcase.
    #[wasm_bindgen(js_name = showcaseFile)]
    fn showcase_file(name: &str) -> Option<Vec<u8>>;
}

/// A renderer on one of the browser's interfaces, held to WebGL2's limits on both but for tracing paths.
#[wasm_bindgen]
pub struct Bench {
    renderer: Renderer,
    /// With all that WebGPU offers.
    tracer: Option<Renderer>,
    pictures: Vec<(String, Scene, Settings)>,
}

#[wasm_bindgen]
impl Bench {
    /// `backend` is `webgl2` or `webgpu`.
    pub async fn open(canvas: web_sys::HtmlCanvasElement, backend: String) -> Result<Bench, JsError> {
        std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
        let backends = if backend == "webgpu" { wgpu::Backends::BROWSER_WEBGPU } else { wgpu::Backends::GL };
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let descriptor =
            wgpu::DeviceDescriptor { required_limits: wgpu::Limits::downlevel_webgl2_defaults(), ..Default::default() };
        let (device, queue) = instance.request_adapter(&wanted).await?.request_device(&descriptor).await?;

        let loader = Loader::new().fallback(showcase_file);
        let pictures = pictures::all(|name| loader.load_bytes(name, &showcase_file(name).unwrap_or_default(), &[]))?;
        let tracer = match backend.as_str() {
            "webgpu" => Some(Renderer::builder().backend(Backend::WebGpu).build_async().await?),
            _ => None,
        };
        Ok(Self { renderer: wgpu31::renderer(&device, &queue), tracer, pictures })
    }

    /// The interface that it got.
    pub fn backend(&self) -> String {
        self.renderer.adapter().backend().to_string()
    }

    /// Holds each case to its formula, and returns how many there were.
    pub async fn formulas(&mut self) -> Result<usize, JsError> {
        let cases = formulas::cases()?;
        for formulas::Case { name, scene, settings, due } in &cases {
            for pipeline in [Pipeline::Forward, Pipeline::Deferred] {
                let image = self.renderer.render_async(scene, &settings.clone().pipeline(pipeline)).await;
                let pixels = image.map_err(|error| JsError::new(&format!("{name}: {error}")))?.to_linear();
                let seen = pixels[(formulas::SIDE.pow(2) / 2) as usize][1];
                if (seen - due).abs() > 0.01 {
                    return Err(JsError::new(&format!("{name}, {pipeline:?}: saw {seen}, not {due}")));
                }
            }
        }
        Ok(cases.len())
    }

    /// The picture called `name`, as a PNG file.
    pub async fn picture(&mut self, name: String) -> Result<Vec<u8>, JsError> {
        let (_, scene, settings) =
            self.pictures.iter().find(|it| it.0 == name).ok_or(JsError::new("no such picture"))?;
        let Some(tracer) = self.tracer.as_mut().filter(|_| name.starts_with("traced")) else {
            return Ok(self.renderer.render_async(scene, settings).await?.encode(lustra::ImageFormat::Png)?);
        };
        let image = tracer.render_async(scene, settings).await?;
        match tracer.diagnostics().first() {
            Some(note) => Err(JsError::new(&note.to_string())),
            None => Ok(image.encode(lustra::ImageFormat::Png)?),
        }
    }
}

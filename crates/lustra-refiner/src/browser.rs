//! In a web worker, which `refining-worker.js` feeds.

use lustra::{Backend, Environment, Loader, Named, Renderer, Scene, SceneChoice, Settings};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

use crate::Job;

#[wasm_bindgen(js_namespace = lustraHost)]
extern "C" {
    #[wasm_bindgen(js_name = sideFile)]
    fn side_file(reference: &str) -> Option<Vec<u8>>;
}

/// It reads the viewer's files again, since workers share no memory.
#[wasm_bindgen]
pub struct Refiner {
    renderer: Renderer,
    loaded: Scene,
    /// With the JSON of its choice. The renderer keeps what it has prepared for as long as this stays.
    shown: Option<(String, Scene)>,
    environment: Environment,
    job: Option<Job>,
}

/// Without a picture it has no pixels.
#[wasm_bindgen(getter_with_clone)]
pub struct Step {
    pub share: f32,
    pub width: u32,
    pub pixels: Vec<u8>,
}

#[wasm_bindgen]
impl Refiner {
    /// `backend` is `webgpu` or `cpu`.
    pub async fn open(backend: String) -> Result<Refiner, JsError> {
        let renderer = Renderer::builder().backend(Backend::from_name(&backend)?).build_async().await?;
        Ok(Self { renderer, loaded: Scene::new(), shown: None, environment: Environment::none(), job: None })
    }

    #[wasm_bindgen(js_name = loadModel)]
    pub fn load_model(&mut self, name: &str, bytes: &[u8], is_transcoded: bool) -> Result<(), JsError> {
        (self.loaded, self.shown, self.job) = Default::default();
        let loader = Loader::new().fallback(side_file);
        self.loaded =
            if is_transcoded { loader.load_transcoded(name, bytes) } else { loader.load_bytes(name, bytes, &[]) }?;
        Ok(())
    }

    #[wasm_bindgen(js_name = loadEnvironment)]
    pub fn load_environment(&mut self, name: &str, bytes: &[u8]) -> Result<(), JsError> {
        self.environment = Loader::new().load_environment_bytes(name, bytes)?;
        Ok(())
    }

    /// Takes JSON. An environment that is a file is the one that was loaded last.
    pub fn start(&mut self, choice: String, settings: &str) -> Result<(), JsError> {
        let settings = Settings::from_json(settings)?;
        let is_loaded = settings.get_environment().path().is_some();
        let scene = match self.shown.take().filter(|(old, _)| *old == choice) {
            Some((_, scene)) => scene,
            None => {
                let mut scene = self.loaded.clone();
                serde_json::from_str::<SceneChoice>(&choice)?.apply(&mut scene)?;
                scene.bounds().map(|_| scene)?
            }
        };
        let settings = if is_loaded { settings.environment(self.environment.clone()) } else { settings };
        (self.job, self.shown) = (Some(Job::new(scene.clone(), settings)), Some((choice, scene)));
        Ok(())
    }

    pub async fn step(&mut self) -> Result<Step, JsError> {
        let crate::Step { share, picture } =
            self.job.as_mut().ok_or(JsError::new("nothing was started"))?.step(&mut self.renderer).await?;
        let (width, pixels) = picture.map_or((0, Vec::new()), |it| (it.width(), it.to_srgb8().into_flattened()));
        Ok(Step { share, width, pixels })
    }
}

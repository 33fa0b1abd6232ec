//! Renderers, scenes and comparisons that the tests share.

use std::f32::consts::{PI, TAU};
use std::sync::{Mutex, OnceLock, PoisonError};

pub use glam::{Mat4, Vec3, Vec4};
pub use lustra::*;

/// One way of drawing.
pub struct Rig<'a> {
    pub renderer: &'a mut Renderer,
    pub pipeline: Pipeline,
}

const GPUS: &[Backend] = match () {
    () if cfg!(target_os = "linux") => &[Backend::Vulkan, Backend::Gl],
    () if cfg!(windows) => &[Backend::Dx12],
    () => &[Backend::Metal],
};

pub fn new_renderer(backend: Backend) -> Renderer {
    Renderer::builder()
        .backend(backend)
        .webgl2_limits(backend == Backend::Gl)
        .build()
        .expect("an adapter; scripts/test installs Mesa")
}

pub fn fresh_renderer() -> Renderer {
    new_renderer(GPUS[0])
}

/// Renderers are shared, since a software driver takes long to compile shaders.
fn on_rigs(backends: usize, pipelines: &[Pipeline], mut test: impl FnMut(&mut Rig)) {
    static RENDERERS: [OnceLock<Mutex<Renderer>>; 2] = [OnceLock::new(), OnceLock::new()];
    // For a card that has no usable GL.
    let backends = if std::env::var_os("LUSTRA_TEST_NO_GL").is_some() { 1 } else { backends };
    for (&backend, renderer) in GPUS.iter().zip(&RENDERERS).take(backends) {
        let mut renderer =
            renderer.get_or_init(|| Mutex::new(new_renderer(backend))).lock().unwrap_or_else(PoisonError::into_inner);
        for &pipeline in pipelines {
            println!("on {backend}, {pipeline:?}");
            test(&mut Rig { renderer: &mut renderer, pipeline });
        }
    }
}

pub fn on_cpu(mut test: impl FnMut(&mut Rig)) {
    println!("on the CPU");
    test(&mut Rig { renderer: &mut new_renderer(Backend::Cpu), pipeline: Pipeline::Forward });
}

/// Runs `test` in each pipeline of each GPU back end.
pub fn on_gpu_pipelines(mut test: impl FnMut(&mut Rig)) {
    on_rigs(GPUS.len(), &[Pipeline::Forward, Pipeline::Deferred], &mut test);
    on_rigs(usize::from(GPUS[0] == Backend::Vulkan), &[Pipeline::Visibility], test);
}

/// Runs `test` forward on each GPU back end.
pub fn on_each_gpu(test: impl FnMut(&mut Rig)) {
    on_rigs(GPUS.len(), &[Pipeline::Forward], test);
}

/// Runs `test` on the CPU, and in each pipeline of each GPU back end.
pub fn everywhere(mut test: impl FnMut(&mut Rig)) {
    on_cpu(&mut test);
    on_gpu_pipelines(test);
}

/// Runs `test` forward on each back end.
pub fn on_each_backend(mut test: impl FnMut(&mut Rig)) {
    on_cpu(&mut test);
    on_each_gpu(test);
}

/// Runs `test` on the CPU, and on a GPU if this system has one that traces paths.
pub fn on_each_tracer(mut test: impl FnMut(&mut Rig)) {
    on_cpu(&mut test);
    on_rigs(usize::from(GPUS[0] == Backend::Vulkan), &[Pipeline::Forward], |rig| {
        test(rig);
        assert_eq!(rig.renderer.last_adapter().backend(), Backend::Vulkan);
    });
}

/// Runs `test` on one GPU back end.
pub fn once(test: impl FnMut(&mut Rig)) {
    on_rigs(1, &[Pipeline::Forward], test);
}

impl Rig<'_> {
    pub fn image(&mut self, scene: &Scene, settings: &Settings) -> Image {
        self.renderer.render(scene, &settings.clone().pipeline(self.pipeline)).unwrap()
    }

    /// Linear premultiplied pixels.
    pub fn draw(&mut self, scene: &Scene, settings: &Settings) -> Picture {
        Picture::of(&self.image(scene, settings))
    }

    /// The radiance at the middle of a square of `material`.
    pub fn radiance(&mut self, material: Material, settings: &Settings) -> Vec3 {
        self.draw(&scene_of([(square(), material)]), settings).middle().truncate()
    }
}

pub struct Picture {
    pub width: usize,
    pub pixels: Vec<Vec4>,
}

impl Picture {
    pub fn of(image: &Image) -> Self {
        Self { width: image.width() as usize, pixels: image.to_linear().into_iter().map(Vec4::from).collect() }
    }

    /// The pixel at `x` and `y`, which run from −1 to 1, rightwards and upwards.
    pub fn at(&self, x: f32, y: f32) -> Vec4 {
        let height = self.pixels.len() / self.width;
        self.pixels
            [((0.5 - 0.5 * y) * height as f32) as usize * self.width + ((0.5 + 0.5 * x) * self.width as f32) as usize]
    }

    pub fn rgb(&self, x: f32, y: f32) -> Vec3 {
        self.at(x, y).truncate()
    }

    pub fn middle(&self) -> Vec4 {
        self.at(0.0, 0.0)
    }

    pub fn mean(&self) -> Vec4 {
        self.pixels.iter().sum::<Vec4>() / self.pixels.len() as f32
    }

    /// How many pixels are partly covered.
    pub fn soft_pixels(&self) -> usize {
        self.pixels.iter().filter(|pixel| pixel.w > 0.1 && pixel.w < 0.9).count()
    }

    /// The greatest difference in any channel.
    pub fn distance(&self, other: &Self) -> f32 {
        self.pixels.iter().zip(&other.pixels).map(|(a, b)| (*a - *b).abs().max_element()).fold(0.0, f32::max)
    }
}

/// `seen` is within `share` of `due`, or within the rounding of 16-bit floats near 0.
#[track_caller]
pub fn assert_near(seen: Vec3, due: Vec3, share: f32) {
    assert!((seen - due).abs().cmple(due.abs() * share + 5e-4).all(), "saw {seen}, not {due}");
}

#[track_caller]
pub fn assert_grey(seen: Vec3, due: f32, share: f32) {
    assert_near(seen, Vec3::splat(due), share);
}

pub fn encoded(linear: Vec3) -> Vec3 {
    linear.map(|c| if c <= 0.0031308 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 })
}

/// The direction `degrees` from +Z towards +X.
pub fn turned(degrees: f32) -> Vec3 {
    Vec3::new(degrees.to_radians().sin(), 0.0, degrees.to_radians().cos())
}

/// A square from −1 to 1 that faces +Z, moved by `transform`.
pub fn placed_square(transform: Mat4) -> Mesh {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let positions = corners.map(|[x, y]| transform.transform_point3(Vec3::new(x, y, 0.0)).to_array());
    let normal = transform.transform_vector3(Vec3::Z).to_array();
    let mesh = Mesh::triangles(positions.into(), vec![0, 1, 2, 0, 2, 3]).unwrap().normals(vec![normal; 4]).unwrap();
    mesh.uvs(0, corners.map(|[x, y]| [0.5 + 0.5 * x, 0.5 - 0.5 * y]).into()).unwrap()
}

pub fn square() -> Mesh {
    placed_square(Mat4::IDENTITY)
}

pub fn square_at(centre: [f32; 3], half: f32) -> Mesh {
    placed_square(Mat4::from_translation(centre.into()) * Mat4::from_scale(Vec3::splat(half)))
}

pub fn sphere(centre: [f32; 3], radius: f32) -> Mesh {
    let uvs: Vec<[f32; 2]> = (0..49 * 25).map(|i| [(i % 49) as f32 / 48.0, (i / 49) as f32 / 24.0]).collect();
    let normal = |&[u, v]: &[f32; 2]| {
        Vec3::new((TAU * u).sin() * (PI * v).sin(), (PI * v).cos(), (TAU * u).cos() * (PI * v).sin())
    };
    let positions = uvs.iter().map(|uv| (Vec3::from(centre) + radius * normal(uv)).to_array()).collect();
    let indices = (0..49 * 24).filter(|i| i % 49 != 48).flat_map(|i| [i, i + 49, i + 50, i, i + 50, i + 1]).collect();
    Mesh::triangles(positions, indices)
        .unwrap()
        .normals(uvs.iter().map(|uv| normal(uv).to_array()).collect())
        .unwrap()
        .uvs(0, uvs)
        .unwrap()
}

pub fn add(scene: &mut Scene, mesh: Mesh, material: Material, node: Node) -> NodeId {
    let material = scene.add_material(material);
    let mesh = scene.add_mesh(mesh, material).unwrap();
    scene.add_node(node.mesh(mesh)).unwrap()
}

pub fn scene_of(parts: impl IntoIterator<Item = (Mesh, Material)>) -> Scene {
    let mut scene = Scene::new();
    for (mesh, material) in parts {
        add(&mut scene, mesh, material, Node::new());
    }
    scene
}

/// Builds materials without a `Result` at each step.
pub trait Set {
    fn set(self, property: Property, value: impl Into<PropertyValue>) -> Material;
}

impl Set for Material {
    fn set(self, property: Property, value: impl Into<PropertyValue>) -> Material {
        self.with(property, value).unwrap()
    }
}

pub fn plastic(color: impl Into<PropertyValue>, roughness: f32) -> Material {
    Material::new("plastic").set(Property::BaseColor, color).set(Property::Roughness, roughness)
}

/// Pure Lambert.
pub fn matte(color: impl Into<PropertyValue>) -> Material {
    plastic(color, 1.0).set(Property::SpecularWeight, 0.0)
}

pub fn unlit(color: impl Into<PropertyValue>) -> Material {
    matte(color).with_unlit(true)
}

/// One row of texels, unfiltered.
pub fn strip(texels: &[[u8; 4]]) -> Texture {
    Texture::new(texels.len() as u32, 1, texels.to_vec()).unwrap().filter(Filter::Nearest)
}

/// Opaque on the left, and cut away on the right.
pub fn left_half() -> Texture {
    strip(&[[255; 4], [0, 0, 0, 255]])
}

/// A parallel view from `toward_eye` that shows −1 to 1.
pub fn camera_from(toward_eye: Vec3) -> Camera {
    Camera::new()
        .eye((toward_eye * 4.0).as_dvec3().into())
        .target([0.0; 3])
        .fov(2.0 * 0.25f32.atan().to_degrees())
        .orthographic(true)
}

/// A small parallel view along −Z with no light. Its middle pixel lies on the axis.
pub fn dark() -> Settings {
    Settings::new()
        .size(33, 33)
        .camera(camera_from(Vec3::Z))
        .environment(Environment::none())
        .shadows(false)
        .indirect(false)
        .samples(1)
}

/// One lux from `toward_sun`.
pub fn sunlit(toward_sun: Vec3) -> Settings {
    dark().sun(toward_sun.into()).sun_intensity(1.0)
}

pub fn white_sky() -> Settings {
    static WHITE: OnceLock<Environment> = OnceLock::new();
    dark().environment(WHITE.get_or_init(|| Environment::uniform([1.0; 3]).unwrap()).clone())
}

/// An environment from a function of direction, by the equirectangular convention.
pub fn sky_of(width: u32, radiance: impl Fn(Vec3) -> Vec3) -> Environment {
    let texel = |x: u32, y: u32| {
        let (around, down) = (TAU * ((x as f32 + 0.5) / width as f32 - 0.5), TAU * (y as f32 + 0.5) / width as f32);
        image::Rgb(radiance(Vec3::new(around.cos() * down.sin(), down.cos(), around.sin() * down.sin())).to_array())
    };
    let mut file = std::io::Cursor::new(Vec::new());
    image::Rgb32FImage::from_fn(width, width / 2, texel).write_to(&mut file, image::ImageFormat::OpenExr).unwrap();
    Loader::new().load_environment_bytes("sky.exr", file.get_ref()).unwrap()
}

/// GGX distribution times visibility about +Z, from appendix B of the glTF specification.
pub fn ggx(v: Vec3, l: Vec3, roughness: f32) -> f32 {
    let (alpha2, h) = (roughness.powi(4), (v + l).normalize());
    let masking = |a: Vec3, b: Vec3| a.z * (alpha2 + (1.0 - alpha2) * b.z * b.z).sqrt();
    alpha2 / (PI * (h.z * h.z * (alpha2 - 1.0) + 1.0).powi(2)) * 0.5 / (masking(v, l) + masking(l, v))
}

pub fn schlick(f0: f32, cosine: f32) -> f32 {
    f0 + (1.0 - f0) * (1.0 - cosine).powi(5)
}

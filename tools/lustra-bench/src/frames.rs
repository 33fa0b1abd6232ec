//! Frames on a GPU.

use std::path::Path;
use std::time::Instant;

use glam::{DVec3, Vec3};
use lustra::wgpu31::{self, Target, wgpu};
use lustra::{
    Camera, ImageFormat, Instance, Light, Material, Mesh, Node, Pipeline, Quality, Renderer, Scene, Settings,
};

use crate::clock::Clock;
use crate::processes::Runner;
use crate::{Result, median};

/// Evenly spread points of the unit cube: the R3 sequence.
fn spread(index: u32) -> DVec3 {
    (0.5 + f64::from(index) * DVec3::new(0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9)).fract()
}

/// `model` with point lights all over its box, each reaching a tenth of its longest side.
fn with_lights(model: &Path, count: u32) -> Result<Scene> {
    let mut scene = Scene::load(model)?;
    let [min, max] = scene.bounds()?.ok_or("the model is empty")?.map(DVec3::from);
    let reach = 0.1 * (max - min).max_element() as f32;
    for index in 0..count {
        let light = Light::point(0.2 * reach * reach).range(reach).color(spread(7 * index).as_vec3().into());
        scene.add_node(Node::new().at((min + (max - min) * spread(index)).as_vec3().into()).light(light))?;
    }
    Ok(scene)
}

fn cubes(count: u32) -> Result<Scene> {
    let corners = (0..8u8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -0.004 } else { 0.004 })).collect();
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let cube = Mesh::triangles(corners, faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect())?;
    let mut scene = Scene::new();
    let material = scene.add_material(Material::new("plain"));
    let mesh = scene.add_mesh(cube, material)?;
    let place = |index| Instance::at((2.0 * spread(index).as_vec3() - Vec3::ONE).into());
    scene.add_node(Node::new().mesh(mesh).instances((0..count).map(place).collect()))?;
    Ok(scene)
}

pub fn run(model: &Path, runner: &Runner) -> Result<()> {
    let Some(clock) = Clock::new()? else {
        println!("There is no hardware GPU, so no frames are timed.");
        return Ok(());
    };
    let target = clock.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 1920, height: 1080, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let (view, mut renderer) = (target.create_view(&Default::default()), wgpu31::renderer(&clock.device, &clock.queue));
    let adapter = renderer.adapter();
    println!("{}, {}, {}\n", adapter.name(), adapter.backend(), adapter.driver());
    println!(
        "| 1920 × 1080 | `auto` | `forward` | `deferred` | `auto`, CPU | The same after sleeping |\n|---|---|---|---|---|---|"
    );

    // The camera moves a little in every frame, as a viewer's does.
    let fitted: fn(f32) -> Camera = |turn| Camera::new().orbit(35.0 + turn, 20.0);
    let placed: fn(f32) -> Camera = |turn| Camera::new().eye([3.0 + 0.05 * f64::from(turn), 2.0, 5.0]).target([0.0; 3]);
    let jobs = [
        ("An empty scene: the floor", Scene::new(), placed),
        ("The model", Scene::load(model)?, fitted),
        ("The model with 1,000 point lights", with_lights(model, 1000)?, fitted),
        ("100,000 cubes", cubes(100_000)?, placed),
    ];
    for (job, scene, camera) in jobs {
        let [auto, forward, deferred] = [Pipeline::Auto, Pipeline::Forward, Pipeline::Deferred].map(|pipeline| {
            let settings = Settings::new().quality(Quality::Interactive).sun([1.0, 2.0, 1.0]).pipeline(pipeline);
            clock.time(|encoder, frame| {
                let settings = settings.clone().camera(camera(0.02 * frame as f32));
                Ok(wgpu31::draw(&mut renderer, encoder, &scene, &settings, Target::new(&view))?)
            })
        });
        let auto = auto?;
        let times = [auto.gpu, forward?.gpu, deferred?.gpu, auto.cpu, auto.cpu_after_sleep];
        println!("| {job} | {} |", times.map(|time| format!("{time:.2} ms")).join(" | "));
    }
    println!("\n| 512 × 512 | Pictures a second |\n|---|---|");
    println!("| A turntable to PNG files | {:.0} |", runner.series(model, "--turntable", &[])?);
    println!(
        "| Views with colour and depth to files | {:.0} |",
        runner.series(model, "--views", &["--channel=color,depth"])?
    );
    println!("| The same as arrays | {:.0} |", crate::python::rate_in_rust(model, 512)?);
    floors(model, &mut renderer)
}

/// What a turntable could do if it only read pictures back, or only encoded them.
fn floors(model: &Path, renderer: &mut Renderer) -> Result<()> {
    let settings = Settings::new().size(512, 512);
    let picture = renderer.render(&Scene::load(model)?, &settings)?;
    let rate = |work: &mut dyn FnMut() -> Result<()>| -> Result<f64> {
        let seconds = (0..200).map(|_| {
            let start = Instant::now();
            work().map(|()| start.elapsed().as_secs_f64())
        });
        Ok(1.0 / median(seconds.collect::<Result<_>>()?))
    };
    let read_back = rate(&mut || Ok(renderer.render(&Scene::new(), &settings).map(drop)?))?;
    println!("| Floor: an empty scene, read back | {read_back:.0} |");
    let encoded = rate(&mut || Ok(picture.encode(ImageFormat::Png).map(drop)?))?;
    println!("| Floor: tone mapping and encoding, one picture at a time | {encoded:.0} |");
    Ok(())
}

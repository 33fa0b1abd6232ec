//! Draws into your own wgpu device, HDR target and reversed depth buffer, as one step of your frame.
//!
//!     cargo run --release --features wgpu31 --example own_device -- MODEL

use lustra::wgpu31::{self, Target, wgpu};
use lustra::{Camera, Scene, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = Scene::load(std::env::args().nth(1).ok_or("usage: own_device MODEL")?)?;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let [color, depth] = [wgpu::TextureFormat::Rgba16Float, wgpu::TextureFormat::Depth32Float].map(|format| {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 256, height: 256, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        device.create_texture(&descriptor).create_view(&Default::default())
    });

    // Your engine's projection: reversed and infinite, with the near plane at 0.1.
    let projection = [[2.0, 0.0, 0.0, 0.0], [0.0, 2.0, 0.0, 0.0], [0.0, 0.0, 0.0, -1.0], [0.0, 0.0, 0.1, 0.0]];
    let settings =
        Settings::new().quality(lustra::Quality::Interactive).camera(Camera::new().projection_matrix(projection));
    let mut renderer = wgpu31::renderer(&device, &queue);

    let mut encoder = device.create_command_encoder(&Default::default());
    // Your own passes go before and after this.
    wgpu31::draw(&mut renderer, &mut encoder, &scene, &settings, Target::new(&color).depth(&depth).linear())?;
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    println!("drew {} instances on {}", renderer.statistics().instances_drawn(), renderer.adapter().name());
    Ok(())
}

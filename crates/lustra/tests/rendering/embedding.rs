//! Drawing into the caller's own device.

use glam::camera::rh::proj::directx::{perspective, perspective_infinite_reverse};
use lustra::wgpu31::{self, Target, wgpu};
use wgpu::TextureFormat as Format;

use crate::support::*;

const SIDE: u32 = 64;

struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Host {
    fn new() -> Self {
        let descriptor = wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let adapter = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default())).unwrap();
        let descriptor =
            wgpu::DeviceDescriptor { required_limits: wgpu::Limits::downlevel_webgl2_defaults(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue }
    }

    fn target(&self, format: Format) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    fn clear(&self, color: &wgpu::TextureView, depth: &wgpu::TextureView, to: f32) {
        let store = wgpu::StoreOp::Store;
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLUE), store };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(to), store });
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: color,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        };
        self.submit(|encoder| drop(encoder.begin_render_pass(&descriptor)));
    }

    /// The texels of a target whose format has `N` bytes.
    fn read<const N: usize>(&self, view: &wgpu::TextureView) -> Vec<[u8; N]> {
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(SIDE * SIDE) * N as u64,
            usage,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(SIDE * N as u32), rows_per_image: None };
        self.submit(|encoder| {
            encoder.copy_texture_to_buffer(
                view.texture().as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                view.texture().size(),
            )
        });
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec()
    }
}

fn index(x: u32) -> usize {
    (SIDE / 2 * SIDE + x) as usize
}

#[test]
fn the_target_gets_the_same_picture_with_every_curve_and_format() {
    let host = Host::new();
    let mut renderer = wgpu31::renderer(&host.device, &host.queue);
    let ramp = square()
        .colors(vec![[0.0, 0.0, 0.0, 1.0], [4.0, 1.0, 0.25, 1.0], [3.0, 3.0, 3.0, 1.0], [0.0, 0.1, 0.5, 1.0]])
        .unwrap();
    let scene = scene_of([(ramp, unlit(1.0))]);
    for (curve, format) in [
        (ToneMap::Neutral, Format::Rgba8Unorm),
        (ToneMap::Aces, Format::Rgba8UnormSrgb),
        (ToneMap::Agx, Format::Rgba8Unorm),
        (ToneMap::None, Format::Rgba8UnormSrgb),
    ] {
        let (settings, target) = (dark().size(SIDE, SIDE).tone_map(curve), host.target(format));
        host.submit(|encoder| wgpu31::draw(&mut renderer, encoder, &scene, &settings, Target::new(&target)).unwrap());
        for (seen, due) in
            host.read::<4>(&target).into_iter().zip(renderer.render(&scene, &settings).unwrap().to_srgb8())
        {
            assert!(
                (0..4).all(|channel| seen[channel].abs_diff(due[channel]) <= 1),
                "{curve:?} gives {seen:?}, not {due:?}"
            );
        }
    }
}

#[test]
fn several_frames_in_one_encoder_keep_their_own_settings_and_linear_output_is_not_clipped() {
    let host = Host::new();
    let mut renderer = wgpu31::renderer(&host.device, &host.queue);
    let (scene, targets) = (scene_of([(square(), unlit(2.0))]), [0, 1].map(|_| host.target(Format::Rgba16Float)));
    host.submit(|encoder| {
        for (target, stops) in targets.iter().zip([0.0, 2.0]) {
            wgpu31::draw(&mut renderer, encoder, &scene, &dark().exposure(stops), Target::new(target).linear())
                .unwrap();
        }
    });
    // 2 and 8 as 16-bit floats.
    assert_eq!(targets.map(|target| host.read::<8>(&target)[index(32)][..2].to_vec()), [[0x00, 0x40], [0x00, 0x48]]);
}

#[test]
fn the_callers_depth_is_tested_and_written_whichever_way_it_runs() {
    let host = Host::new();
    let mut renderer = wgpu31::renderer(&host.device, &host.queue);
    let veil = unlit([0.0, 1.0, 0.0]).set(Property::Alpha, 0.5).with_alpha_mode(AlphaMode::Blend);
    let scene = scene_of([
        (square_at([-1.2, 0.0, -2.0], 0.4), unlit([1.0, 0.0, 0.0])),
        (square_at([0.0, 0.0, -8.0], 1.0), unlit(1.0)),
        (square_at([1.2, 0.0, -2.0], 0.4), veil),
    ]);
    let fov = 90f32.to_radians();
    for projection in [perspective(fov, 1.0, 0.1, 100.0), perspective_infinite_reverse(fov, 1.0, 0.1)] {
        let depth_at = |distance: f32| projection.project_point3(Vec3::NEG_Z * distance).z;
        let (color, depth) = (host.target(Format::Rgba8Unorm), host.target(Format::Depth32Float));
        // The caller has drawn a blue wall at a distance of 5.
        host.clear(&color, &depth, depth_at(5.0));
        let camera = Camera::new()
            .view_matrix(Mat4::IDENTITY.to_cols_array_2d())
            .projection_matrix(projection.to_cols_array_2d());
        let settings = dark().camera(camera).tone_map(ToneMap::None).samples(4);
        host.submit(|encoder| {
            wgpu31::draw(&mut renderer, encoder, &scene, &settings, Target::new(&color).depth(&depth)).unwrap()
        });

        let (colors, depths) = (host.read::<4>(&color), host.read::<4>(&depth));
        assert_eq!([colors[index(13)], colors[index(32)]], [[255, 0, 0, 255], [0, 0, 255, 255]]);
        assert!(colors[index(51)][1].abs_diff(128) <= 1 && colors[index(51)][2].abs_diff(128) <= 1);
        for (x, distance) in [(13, 2.0), (32, 5.0), (51, 5.0)] {
            assert!((f32::from_le_bytes(depths[index(x)]) - depth_at(distance)).abs() < 1e-5);
        }
    }
}

#[test]
fn a_wrong_target_is_an_error_and_the_renderer_goes_on() {
    let host = Host::new();
    let mut renderer = wgpu31::renderer(&host.device, &host.queue);
    let (scene, integers) = (scene_of([(square(), unlit(0.5))]), host.target(Format::Rgba8Uint));
    let mut encoder = host.device.create_command_encoder(&Default::default());
    assert_eq!(
        wgpu31::draw(&mut renderer, &mut encoder, &scene, &dark(), Target::new(&integers)).unwrap_err().kind(),
        ErrorKind::Device
    );
    assert_grey(Picture::of(&renderer.render(&scene, &dark()).unwrap()).rgb(0.0, 0.0), 0.5, 0.005);
}

#[test]
fn a_lost_device_is_an_error_that_a_new_renderer_recovers_from() {
    let (host, scene) = (Host::new(), scene_of([(square(), unlit(0.5))]));
    let mut renderer = wgpu31::renderer(&host.device, &host.queue);
    renderer.render(&scene, &dark()).unwrap();
    host.device.destroy();
    for _ in 0..2 {
        assert_eq!(renderer.render(&scene, &dark()).unwrap_err().kind(), ErrorKind::DeviceLost);
    }
    assert_grey(Picture::of(&fresh_renderer().render(&scene, &dark()).unwrap()).rgb(0.0, 0.0), 0.5, 0.005);
}

#[test]
fn a_wireframe_shows_the_edges_that_nothing_hides() {
    let host = Host::new();
    let mut renderer = wgpu31::renderer(&host.device, &host.queue);
    // The large square's diagonal runs from the bottom left to the top right, where a small one covers part of it.
    let scene = scene_of([(square(), unlit(0.0)), (square_at([0.55, 0.4, 0.5], 0.3), unlit(0.0))]);
    for wireframe in [false, true] {
        let (settings, view) = (dark().samples(4), host.target(Format::Rgba8Unorm));
        let target = Target::new(&view).wireframe(wireframe);
        host.submit(|encoder| wgpu31::draw(&mut renderer, encoder, &scene, &settings, target).unwrap());
        let pixels = host.read::<4>(&view);
        let is_marked = |x: u32, y: u32| pixels[(y * SIDE + x) as usize][0] > 60;
        assert_eq!([is_marked(16, 47), is_marked(16, 16), is_marked(47, 16)], [wireframe, false, false]);
    }
}

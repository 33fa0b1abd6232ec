//! Tests that run WGSL functions on the GPU over many inputs.

use glam::{Vec3, Vec4};
use lustra_material::Shading;
use lustra_scene::Layers;

use super::{shading_source, switches};
use crate::context::bindings::Binding;
use crate::context::{Context, TextureSpec};
use crate::pass::PACKED_FORMAT;
use crate::{Gpu, adapters};

/// The vectors that go into one case, and that come out of it.
const WIDTH: usize = 16;
pub type Case = [Vec4; WIDTH];

/// Runs `body` for each case on each back end. It reads `given[i]` and fills `out[i]`.
pub fn sweep(shading: Shading, layers: Layers, body: &str, cases: &[Case], check: impl Fn(&Case, &Case)) {
    let source = [
        &switches(&[("BLENDED", false), ("TRIANGLES", true)]),
        &shading_source(shading, layers, Default::default()),
        include_str!("screen.wgsl"),
        super::QUAD,
        super::screen::NO_MATERIAL,
        &crate::pass::input_declarations(&[]),
        &format!(
            "@group(2) @binding(0) var cases: texture_2d<u32>;
            @fragment fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4u {{
                var given: array<vec4f, {WIDTH}>;
                var out: array<vec4f, {WIDTH}>;
                for (var i = 0u; i < {WIDTH}u; i++) {{ given[i] = bitcast<vec4f>(textureLoad(cases, vec2u(i, u32(pixel.y)), 0)); }}
                {body}
                return bitcast<vec4u>(out[u32(pixel.x)]);
            }}"
        ),
    ];
    let adapters = pollster::block_on(adapters(wgpu::Backends::all()));
    assert!(!adapters.is_empty(), "no adapter; scripts/test installs Mesa");
    for adapter in adapters {
        let results =
            run(Context::new(pollster::block_on(Gpu::open(&adapter, true)).unwrap()), &source.concat(), cases);
        cases.iter().zip(&results).for_each(|(given, out)| check(given, out));
    }
}

fn run(mut context: Context, source: &str, cases: &[Case]) -> Vec<Case> {
    let (device, size) = (context.gpu.device.clone(), [WIDTH as u32, cases.len() as u32]);
    let (input, input_view) = context.texture("cases", TextureSpec::data(size, PACKED_FORMAT));
    context.write_texture(&input, 0, 0, bytemuck::cast_slice(cases));
    let drawn = TextureSpec::drawn(size, PACKED_FORMAT);
    let (output, view) =
        context.texture("results", TextureSpec { usage: drawn.usage | wgpu::TextureUsages::COPY_SRC, ..drawn });
    let group = context.shared_group(&[Binding::Uint(input_view)]);
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let layout =
        wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[None, None, Some(&group.layout)], ..Default::default() };
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(PACKED_FORMAT.into())],
        }),
        multiview_mask: None,
        cache: None,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let target = wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut pass = encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(2, &group.group, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    let buffer = context.empty_buffer("results", wgpu::BufferUsages::MAP_READ, size_of_val(cases) as u64);
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(size_of::<Case>() as u32), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        output.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        output.size(),
    );
    context.gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..).unwrap())
}

/// Cases of numbers from 0 to 1, among which 0 and 1 themselves are common.
pub fn unit_cases(count: usize) -> Vec<Case> {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut next = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((state >> 40) as f32 / 16_777_216.0 * 1.1 - 0.05).clamp(0.0, 1.0)
    };
    (0..count).map(|_| std::array::from_fn(|_| Vec4::new(next(), next(), next(), next()))).collect()
}

pub fn direction(unit: Vec4) -> Vec3 {
    (2.0 * unit.truncate() - 1.0).normalize_or(Vec3::Z)
}

const ROUND_TRIP: &str = "
    var s: Surface;
    s.base_color = given[0].rgb; s.metallic = given[0].a;
    s.normal = given[1].xyz; s.roughness = given[1].a;
    s.f0 = dielectric_f0(given[4].x, given[2].rgb); s.specular_weight = given[2].a;
    s.emissive = given[3].rgb; s.occlusion = given[3].a;
    s.shininess = given[4].y;
    let packed = pack_surface(s, s.normal, 1.0, true, 65535u);
    let r = unpack_surface(packed);
    out[0] = vec4f(r.base_color, r.metallic);
    out[1] = vec4f(r.normal, r.roughness);
    out[2] = vec4f(r.f0, r.specular_weight);
    out[3] = vec4f(r.emissive, r.occlusion);
    out[4] = vec4f(unpack_direction_12(packed.geometry.y), r.shininess);";

/// The bounds that docs/rendering.md states.
#[test]
fn the_gbuffer_keeps_a_surface_within_its_bounds_and_defaults_exactly() {
    let mut cases = unit_cases(2000);
    for (index, case) in cases.iter_mut().enumerate() {
        case[1] = direction(case[1]).extend(case[1].w);
        case[2] = (if index % 2 == 0 { Vec3::ONE } else { 5.0 * case[2].truncate() }).extend(case[2].w);
        case[3] = (case[3].truncate() * (index as f32 % 30.0 - 15.5).exp2()).extend(case[3].w);
        case[4] = Vec4::new([1.5, 0.0, 1.0 + 2.0 * case[4].x][index % 3], 2000.0 * case[4].y.powi(3), 0.0, 0.0);
    }
    let root_error = |a: Vec3, b: Vec3| (a.map(f32::sqrt) - b.map(f32::sqrt)).abs().max_element();
    sweep(Shading::Physical, Layers::default(), ROUND_TRIP, &cases, |given, out| {
        let (ior, tint, step) = (given[4].x, given[2].truncate(), 1.0 / 2040.0 + 1e-6);
        let f0 = (((ior - 1.0) / (ior + 1.0)).powi(2) * tint).min(Vec3::ONE);
        assert!(
            root_error(out[0].truncate(), given[0].truncate()) <= step && root_error(out[2].truncate(), f0) <= step
        );
        if tint == Vec3::ONE && [0.0, 1.5].contains(&ior) {
            assert!(out[2].truncate().abs_diff_eq(f0, 2.0 * f32::EPSILON * f0.x), "{} for an ior of {ior}", out[2]);
        }
        for (seen, due) in [0, 2, 3].map(|index| (out[index].w, given[index].w)) {
            assert!((seen - due).abs() <= if due == 0.0 || due == 1.0 { 0.0 } else { step }, "{seen}, not {due}");
        }
        assert!((out[1].w - given[1].w).abs() <= 1e-5);
        assert!(out[1].truncate().distance(given[1].truncate()) < 0.005f32.to_radians());
        assert!(out[4].truncate().distance(given[1].truncate()) < 0.07f32.to_radians());
        let emission = given[3].truncate();
        assert!(
            out[3].truncate().abs_diff_eq(emission, emission.max_element() * 0.002 + 2e-8),
            "{}, not {emission}",
            out[3]
        );
    });
    sweep(Shading::Stylized, Layers::default(), ROUND_TRIP, &cases, |given, out| {
        assert!((out[4].w - given[4].y).abs() <= 0.001 * given[4].y + 1e-4)
    });
}

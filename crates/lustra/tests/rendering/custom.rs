use std::f32::consts::PI;

use crate::support::*;

fn shaded(material: Material, wgsl: &str) -> Material {
    material.with_shader(Shader::v1(wgsl).unwrap())
}

/// Pins version 1 of the contract: this text must draw in every later release.
const TEXTURE_AND_SAMPLER_ONLY: &str = "
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;
fn color(f: Fragment, s: Surface) -> vec4f { return textureSample(picture, picture_sampler, f.uv + vec2f(1.0, 0.0)); }";

#[test]
fn a_shader_declares_only_the_bindings_that_it_uses() {
    let texture = strip(&[[255, 0, 0, 255], [0, 128, 0, 255]]).wrap(Wrap::Mirror, Wrap::Mirror);
    let shader = Shader::v1(TEXTURE_AND_SAMPLER_ONLY).unwrap();
    on_gpu_pipelines(|rig| {
        for (shader, left) in [
            (shader.clone().color_texture("picture", &texture), 0.2159),
            (shader.clone().data_texture("picture", &texture), 0.502),
        ] {
            let picture =
                rig.draw(&scene_of([(square(), Material::default().with_shader(shader.unwrap()))]), &sunlit(Vec3::Z));
            assert_near(picture.rgb(-0.5, 0.0), Vec3::Y * left, 0.01);
            assert_near(picture.rgb(0.5, 0.0), Vec3::X, 0.01);
        }
    });
}

#[test]
fn a_changed_surface_keeps_our_lighting_and_takes_parameters() {
    // `shade`, `frame` and `PI` are names of ours too, and `Knobs` is no multiple of 16 bytes.
    let wgsl = "
        struct Knobs { gain: f32, steps: u32 }
        struct Paint { tint: vec3f }
        @group(0) @binding(7) var<uniform> frame: Knobs;
        @group(0) @binding(2) var<uniform> paint: Paint;
        const PI = 0.5;
        fn shade(color: vec3f) -> vec3f { return color * paint.tint * frame.gain * f32(frame.steps) * PI; }
        fn surface(f: Fragment, given: Surface) -> Surface {
            var s = given;
            s.base_color = shade(s.base_color);
            s.normal = f.normal + f.tangent;
            return s;
        }";
    let shader = Shader::v1(wgsl)
        .and_then(|it| it.parameter("tint", &[1.0, 0.5, 0.25])?.parameter("gain", &[0.5])?.parameter("steps", &[3.0]))
        .unwrap();
    on_gpu_pipelines(|rig| {
        let seen = rig.radiance(matte(0.8).with_shader(shader.clone()), &sunlit(turned(45.0)));
        assert_near(seen, 0.8 * 0.75 * Vec3::new(1.0, 0.5, 0.25) / PI, 0.008);
        assert_eq!(rig.renderer.statistics().forward_materials().count(), 0);
    });
}

#[test]
fn a_shader_moves_and_colours_instances_by_their_data() {
    let wgsl = "
        fn vertex(given: Vertex) -> Vertex { var v = given; v.position.y += v.instance_data.w; return v; }
        fn color(f: Fragment, s: Surface) -> vec4f { return vec4f(f.instance_data.rgb * f.color.rgb, 1.0); }";
    let instances = [
        Instance::at([-0.5, 0.0, 0.0]).data([1.0, 0.0, 0.0, 0.5]),
        Instance::at([0.5, -3.0, 0.0]).data([0.0, 1.0, 0.0, 2.5]).color([0.5; 4]),
    ];
    let mut scene = Scene::new();
    let material = Material::default().with_shader(Shader::v1(wgsl).unwrap().reach(2.5).unwrap());
    add(&mut scene, square_at([0.0; 3], 0.2), material, Node::new().instances(instances.into()));
    on_gpu_pipelines(|rig| {
        let picture = rig.draw(&scene, &dark().samples(4));
        assert_near(picture.rgb(-0.5, 0.5), Vec3::X, 0.005);
        assert_near(picture.rgb(0.5, -0.5), Vec3::Y * 0.5, 0.005);
        assert_eq!(picture.at(-0.5, 0.0).w, 0.0);
    });
}

#[test]
fn moves_and_cut_outs_hold_in_depth_and_shadow_passes() {
    const MOVE: &str = "fn vertex(given: Vertex) -> Vertex { var v = given; v.position.y += 0.5; return v; }";
    let by_alpha =
        "fn surface(f: Fragment, given: Surface) -> Surface { var s = given; s.alpha = f32(f.uv.x < 0.5); return s; }";
    let by_discard = "fn surface(f: Fragment, s: Surface) -> Surface { if f.uv.x > 0.5 { discard; } return s; }";
    on_gpu_pipelines(|rig| {
        for (cut, mode) in [(by_alpha, AlphaMode::Mask), (by_discard, AlphaMode::Opaque)] {
            let card = shaded(matte(0.0).with_alpha_mode(mode), &format!("{MOVE}\n{cut}"));
            let scene = scene_of([(square(), matte(1.0)), (square_at([-0.6, 0.0, 0.6], 0.3), card)]);
            let picture = rig.draw(&scene, &sunlit(turned(-45.0)).shadows(true).quality(Quality::Interactive));
            // The card's left half, its hole, their shadows, and where card and shadow would be unmoved.
            let lit = [(-0.75, 0.5), (-0.45, 0.5), (-0.15, 0.5), (0.15, 0.5), (-0.75, 0.0), (-0.15, 0.0)]
                .map(|(x, y)| picture.at(x, y).x > 0.2);
            assert_eq!(lit, [false, true, false, true, true, true]);
        }
    });
}

#[test]
fn four_textures_of_its_own_fit_beside_a_material_full_of_them() {
    let bindings: String = (0..4).map(|i| format!("@group(0) @binding({i}) var t{i}: texture_2d<f32>;\n")).collect();
    let product = (0..4).map(|i| format!("textureLoad(t{i}, vec2u(0u), 0).rgb")).collect::<Vec<_>>().join(" * ");
    let wgsl = format!(
        "{bindings}fn surface(f: Fragment, given: Surface) -> Surface {{ var s = given; s.emissive *= {product}; return s; }}"
    );
    let shader = (0..4).fold(Shader::v1(&wgsl).unwrap(), |shader, i| {
        shader.data_texture(&format!("t{i}"), &strip(&[[204; 4]])).unwrap()
    });
    let slots = [
        Slot::BaseColor,
        Slot::Roughness,
        Slot::Metallic,
        Slot::Occlusion,
        Slot::Emissive,
        Slot::SpecularWeight,
        Slot::SpecularTint,
    ];
    let material = slots.into_iter().fold(matte(1.0).set(Property::Emissive, 1.0), |material, slot| {
        material.with_texture(slot, strip(&[[188; 4]]))
    });
    on_each_gpu(|rig| {
        assert_grey(rig.radiance(material.clone().with_shader(shader.clone()), &dark()), 0.5029 * 0.8f32.powi(4), 0.01)
    });
}

#[test]
fn a_dropped_shader_releases_its_pipelines() {
    let mut renderer = fresh_renderer();
    for grey in [0.25, 0.5, 0.75] {
        let material = shaded(
            Material::default(),
            &format!("fn color(f: Fragment, s: Surface) -> vec4f {{ return vec4f({grey}); }}"),
        );
        assert_grey(
            Picture::of(&renderer.render(&scene_of([(square(), material)]), &dark()).unwrap()).rgb(0.0, 0.0),
            grey,
            0.005,
        );
        assert_eq!(renderer.statistics().resident_pipelines(), 2, "a prepass and a pass");
    }
}

#[test]
fn a_broken_shader_is_an_error_with_its_own_line() {
    const GOOD: &str = "fn color(f: Fragment, s: Surface) -> vec4f { return f.color; }";
    let broken = [
        ("\n\nfn color(f: Fragment, s: Surface) -> vec4f {\n  return oops;\n}".to_owned(), 4, "oops"),
        ("fn color(f: Fragment, s: Surface) -> vec4f {\n  return f.color\n}".to_owned(), 3, ";"),
        ("fn color(f: Fragment, s: Surface) -> vec4f {\n\n  return f.uv;\n}".to_owned(), 3, ""),
        ("\nfn color(f: Fragment) -> vec4f { return f.color; }".to_owned(), 2, "must take (Fragment, Surface)"),
        ("\nfn vertex(v: Vertex) -> Vertex { let d = dpdx(v.uv); return v; }".to_owned(), 2, "stage"),
        (format!("{GOOD}\nfn peek() -> f32 {{ return frame.exposure; }}"), 2, "frame"),
        (format!("{GOOD}\n@group(1) @binding(0) var t: texture_2d<f32>;"), 2, "@group(0)"),
        (format!("{GOOD}\n\n@group(0) @binding(0) var<storage> data: array<f32>;"), 3, "only uniform structs"),
        (format!("{GOOD}\n@fragment fn main() {{}}"), 2, "entry points"),
        (format!("{GOOD}\nstruct Surface {{ a: f32 }}"), 2, "Surface"),
        ("fn other() {}".to_owned(), 1, "none of the functions"),
    ];
    for (wgsl, line, words) in broken {
        let error = Shader::v1(&wgsl).unwrap_err();
        assert_eq!((error.kind(), error.line()), (ErrorKind::Shader, Some(line)), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
    let shader = Shader::v1(TEXTURE_AND_SAMPLER_ONLY).unwrap();
    assert!(shader.clone().color_texture("other", &left_half()).unwrap_err().to_string().contains("it has picture"));
    assert_eq!(shader.parameter("gain", &[1.0]).unwrap_err().kind(), ErrorKind::InvalidArgument);
}

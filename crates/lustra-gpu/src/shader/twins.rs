//! Each WGSL function of the material model against its Rust twin, over the same inputs.

use glam::{UVec2, Vec2, Vec3A, Vec4, Vec4Swizzles};
use lustra_scene::{srgb_decode, srgb_encode};
use lustra_shading::environment::octahedral;
use lustra_shading::lobes::{anisotropy, ggx, iridescence, sheen, volume};
use lustra_shading::surface::{self, Surface};
use lustra_shading::{
    Layers, MODEL_WGSL, Shading, TONE_WGSL, ToneMap, common, image_light, physical, punctual, stylized, tone_map,
};

use super::sweep::{Case, direction, sweep, unit_cases};

const INPUTS: &str = "
    let g = given;
    let n = g[0].xyz; let v = g[1].xyz; let l = g[2].xyz;
    let x = g[0].w; let y = g[1].w; let z = g[2].w;
    let alpha = ggx_alpha(0.1 + 0.9 * x);
    var s: Surface;
    s.normal = n; s.base_color = g[3].rgb; s.metallic = g[3].w; s.f0 = g[4].rgb; s.specular_weight = g[4].w;
    s.roughness = 0.1 + 0.9 * x; s.shininess = 200.0 * g[5].x; s.ior = 1.0 + g[5].y; s.transmission = g[5].z; s.thickness = g[5].w;
    s.absorption = g[6].rgb; s.dispersion = g[6].w;
    s.clearcoat_normal = g[7].xyz; s.clearcoat = g[7].w; s.clearcoat_roughness = 0.1 + 0.9 * g[8].w;
    s.sheen_color = g[8].rgb; s.sheen_roughness = 0.2 + 0.8 * g[9].x;
    s.iridescence = g[9].y; s.iridescence_ior = 1.1 + g[9].z; s.iridescence_thickness_nm = 800.0 * g[9].w;
    s.anisotropy_tangent = any_perpendicular(n); s.anisotropy_bitangent = cross(n, s.anisotropy_tangent); s.anisotropy = g[10].w;
    s.diffuse_transmission_color = g[10].rgb; s.diffuse_transmission = g[11].x;
    let albedos = Albedos(vec2f(0.3 + 0.4 * g[11].y, 0.3 * g[11].z), 0.5 * g[12].xy, g[12].z);
    let response = physical_response(s, v, albedos);
    let shares = lobe_shares(s, response, albedos);
    let cell = vec2u(g[13].xy * 4000.0);";

/// The same names as in [`INPUTS`].
struct Inputs {
    g: Case,
    n: Vec3A,
    v: Vec3A,
    l: Vec3A,
    x: f32,
    y: f32,
    z: f32,
    alpha: f32,
    s: Surface,
    response: physical::Response,
    shares: image_light::Lobes,
    cell: UVec2,
}

impl Inputs {
    fn new(g: Case) -> Self {
        let rgb = g.map(Vec3A::from_vec4);
        let ([n, v, l], [x, y, z]) = ([rgb[0], rgb[1], rgb[2]], [g[0].w, g[1].w, g[2].w]);
        let s = Surface {
            normal: n,
            base_color: rgb[3],
            metallic: g[3].w,
            f0: rgb[4],
            specular_weight: g[4].w,
            roughness: 0.1 + 0.9 * x,
            shininess: 200.0 * g[5].x,
            ior: 1.0 + g[5].y,
            transmission: g[5].z,
            thickness: g[5].w,
            absorption: rgb[6],
            dispersion: g[6].w,
            clearcoat_normal: rgb[7],
            clearcoat: g[7].w,
            clearcoat_roughness: 0.1 + 0.9 * g[8].w,
            sheen_color: rgb[8],
            sheen_roughness: 0.2 + 0.8 * g[9].x,
            iridescence: g[9].y,
            iridescence_ior: 1.1 + g[9].z,
            iridescence_thickness_nm: 800.0 * g[9].w,
            anisotropy_tangent: common::any_perpendicular(n),
            anisotropy_bitangent: n.cross(common::any_perpendicular(n)),
            anisotropy: g[10].w,
            diffuse_transmission_color: rgb[10],
            diffuse_transmission: g[11].x,
            ..Surface::default()
        };
        let specular = Vec2::new(0.3 + 0.4 * g[11].y, 0.3 * g[11].z);
        let albedos = physical::Albedos { specular, clearcoat: 0.5 * g[12].xy(), sheen: g[12].z };
        let response = physical::response(&s, v, &albedos);
        let shares = image_light::lobe_shares(&s, &response, &albedos);
        Self {
            g,
            n,
            v,
            l,
            x,
            y,
            z,
            alpha: ggx::alpha(s.roughness),
            s,
            response,
            shares,
            cell: (g[13].xy() * 4000.0).as_uvec2(),
        }
    }

    fn rgb(&self, index: usize) -> Vec3A {
        Vec3A::from_vec4(self.g[index])
    }
}

type Twin = fn(&Inputs) -> Vec3A;

fn one(value: f32) -> Vec3A {
    Vec3A::splat(value)
}

fn toned(i: &Inputs, curve: ToneMap) -> Vec3A {
    tone_map((i.rgb(3) * 6.0 * i.x).into(), curve).into()
}

const TWINS: &[(&str, Twin)] = &[
    ("luminance(g[3].rgb)", |i| one(common::luminance(i.rgb(3)))),
    ("unit_or(g[3].rgb * 1e-20 * x, n)", |i| common::unit_or(i.rgb(3) * 1e-20 * i.x, i.n)),
    ("any_perpendicular(n)", |i| common::any_perpendicular(i.n)),
    ("srgb_encode(g[3].rgb)", |i| i.rgb(3).map(srgb_encode)),
    ("srgb_decode(g[3].rgb)", |i| i.rgb(3).map(srgb_decode)),
    ("octahedral_encode(l), 0.0", |i| octahedral::encode(i.l.into()).extend(0.0).into()),
    ("octahedral_decode(l.xy)", |i| octahedral::decode(i.l.truncate()).into()),
    ("ordered_dither(cell)", |i| one(common::ordered_dither(i.cell))),
    ("spread_noise(cell)", |i| one(common::spread_noise(i.cell))),
    ("dielectric_f0(3.0 * x, 4.0 * g[3].rgb)", |i| surface::dielectric_f0(3.0 * i.x, 4.0 * i.rgb(3))),
    ("filtered_roughness(x, y * v, z * l)", |i| one(surface::filtered_roughness(i.x, i.y * i.v, i.z * i.l))),
    ("ggx_alpha(x)", |i| one(ggx::alpha(i.x))),
    ("ggx_distribution(y, alpha)", |i| one(ggx::distribution(i.y, i.alpha))),
    ("ggx_visibility(0.01 + y, z, alpha)", |i| one(ggx::visibility(0.01 + i.y, i.z, i.alpha))),
    ("ggx_lobe(n, v, l, alpha)", |i| one(ggx::lobe(i.n, i.v, i.l, i.alpha))),
    ("schlick_weight(x)", |i| one(ggx::schlick_weight(i.x))),
    ("multiple_scattering_gain(s.f0, 0.3 + 0.7 * x)", |i| ggx::multiple_scattering_gain(i.s.f0, 0.3 + 0.7 * i.x)),
    ("ggx_visible_normal(abs(v), alpha, vec2f(y, 0.01 + 0.9 * z))", |i| {
        ggx::visible_normal(i.v.abs(), Vec2::splat(i.alpha), Vec2::new(i.y, 0.01 + 0.9 * i.z))
    }),
    ("anisotropic_lobe(s, v, l, alpha)", |i| one(anisotropy::lobe(&i.s, i.v, i.l, i.alpha))),
    ("anisotropic_normal(s, v)", |i| anisotropy::normal(&i.s, i.v)),
    ("film_fresnel(s.f0, s.iridescence_ior, 800.0 * x, y)", |i| {
        iridescence::film_fresnel(i.s.f0, i.s.iridescence_ior, 800.0 * i.x, i.y)
    }),
    ("sheen_alpha(x)", |i| one(sheen::alpha(i.x))),
    ("sheen_distribution(y, alpha)", |i| one(sheen::distribution(i.y, i.alpha))),
    ("sheen_lambda(y, alpha)", |i| one(sheen::lambda(i.y, i.alpha))),
    ("sheen_lobe(0.01 + 0.99 * y, z, g[3].x, alpha)", |i| one(sheen::lobe(0.01 + 0.99 * i.y, i.z, i.g[3].x, i.alpha))),
    ("blur_of_index(2.0 * x)", |i| one(volume::blur_of_index(2.0 * i.x))),
    ("dispersed_indices(s)", |i| volume::dispersed_indices(&i.s)),
    ("refracted_direction(s, v, 1.1 + x)", |i| volume::refracted_direction(&i.s, i.v, 1.1 + i.x)),
    ("volume_transmittance(s)", |i| volume::transmittance(&i.s)),
    ("physical_response(s, v, albedos).metal_gain", |i| i.response.metal_gain),
    ("response.n_dot_v, response.under_sheen, response.coat", |i| {
        Vec3A::new(i.response.n_dot_v, i.response.under_sheen, i.response.coat)
    }),
    ("physical_direct(s, response, v, l)", |i| physical::direct(&i.s, &i.response, i.v, i.l)),
    ("lobe_shares(s, response, albedos).diffuse", |i| i.shares.diffuse),
    ("shares.specular", |i| i.shares.specular),
    ("shares.diffuse_behind", |i| i.shares.diffuse_behind),
    ("shares.transmitted", |i| i.shares.transmitted),
    ("shares.sheen", |i| i.shares.sheen),
    ("shares.clearcoat", |i| i.shares.clearcoat),
    ("dominant_reflection(n, v, x)", |i| image_light::dominant_reflection(i.n, i.v, i.x)),
    ("estimated_blocker_radiance(g[3].rgb, x, g[4].rgb, g[6].rgb)", |i| {
        image_light::estimated_blocker_radiance(i.rgb(3), i.x, i.rgb(4), i.rgb(6))
    }),
    ("stylized_direct(s, v, l, y)", |i| stylized::direct(&i.s, i.v, i.l, i.y)),
    ("physical_falloff(0.1 + x, 0.1 + 2.0 * y, 1.5 * z)", |i| {
        one(punctual::physical_falloff(0.1 + i.x, 0.1 + 2.0 * i.y, 1.5 * i.z))
    }),
    ("stylized_falloff(0.1 + x, 0.1 + 2.0 * y, 1.5 * z)", |i| {
        one(punctual::stylized_falloff(0.1 + i.x, 0.1 + 2.0 * i.y, 1.5 * i.z))
    }),
    ("tone_map(g[3].rgb * 6.0 * x, 0u)", |i| toned(i, ToneMap::Neutral)),
    ("tone_map(g[3].rgb * 6.0 * x, 1u)", |i| toned(i, ToneMap::Aces)),
    ("tone_map(g[3].rgb * 6.0 * x, 2u)", |i| toned(i, ToneMap::Agx)),
    ("tone_map(g[3].rgb * 6.0 * x, 3u)", |i| toned(i, ToneMap::None)),
];

/// Too small to drift, or private parts of a function above.
const WITHOUT_TWIN_TEST: [&str; 8] =
    ["max3", "min3", "square", "film_sensitivity", "sheen_fit", "neutral_curve", "aces_curve", "agx_curve"];

#[test]
fn every_function_of_the_model_is_tested_against_a_twin() {
    let names =
        MODEL_WGSL.lines().chain(TONE_WGSL.lines()).filter_map(|line| line.strip_prefix("fn ")?.split('(').next());
    for name in names.filter(|name| !WITHOUT_TWIN_TEST.contains(name)) {
        assert!(TWINS.iter().any(|(call, _)| call.starts_with(&format!("{name}("))), "{name} has no twin here");
    }
}

#[test]
fn each_function_agrees_with_its_twin() {
    let mut cases = unit_cases(1000);
    for case in &mut cases {
        // The view and the coat lie on the normal's side; the light is anywhere. No direction lies on a seam.
        let n = direction(case[0]);
        for (index, bias) in [(0, n), (1, 1.2 * n), (2, glam::Vec3::new(0.011, 0.007, 0.013)), (7, 2.0 * n)] {
            case[index] = (direction(case[index]) + bias).normalize().extend(case[index].w);
        }
    }
    for twins in TWINS.chunks(cases[0].len()) {
        let calls =
            twins.iter().enumerate().map(|(index, (call, _))| format!("out[{index}] = vec4f(vec3f({call}), 0.0);\n"));
        sweep(
            Shading::Physical,
            Layers::ALL,
            &calls.fold(INPUTS.to_owned(), |body, call| body + &call),
            &cases,
            |given, out| {
                let inputs = Inputs::new(*given);
                for ((call, twin), &seen) in twins.iter().zip(out) {
                    let (due, seen): (Vec4, Vec4) = (twin(&inputs).extend(0.0), seen);
                    assert!(
                        (seen - due).abs().cmple(1e-3 * due.abs() + 1e-4).all(),
                        "{call} gives {seen}, and its twin {due}, for {given:?}"
                    );
                }
            },
        );
    }
}

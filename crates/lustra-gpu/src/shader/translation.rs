//! The material model on a GPU against its translation into Rust, over the same inputs.

use glam::{UVec2, Vec2, Vec3A, Vec4Swizzles};
use lustra_material::Shading;
use lustra_material::model::*;
use lustra_scene::Layers;

use super::sweep::{Case, direction, sweep, unit_cases};

const INPUTS: &str = "
    let g = given;
    let n = g[0].xyz; let v = g[1].xyz; let l = g[2].xyz; let x = g[0].w;
    var s: Surface;
    s.normal = n; s.base_color = g[3].rgb; s.metallic = g[3].w; s.f0 = g[4].rgb; s.specular_weight = g[4].w;
    s.roughness = 0.1 + 0.9 * x; s.shininess = 200.0 * g[5].x; s.ior = 1.0 + g[5].y; s.transmission = g[5].z; s.thickness = g[5].w;
    s.absorption = g[6].rgb; s.anisotropy_tangent = any_perpendicular(n); s.anisotropy_bitangent = cross(n, s.anisotropy_tangent);
    s.anisotropy = g[6].w; s.clearcoat = Clearcoat(g[7].w, 0.1 + 0.9 * g[8].w, g[7].xyz); s.sheen = Sheen(g[8].rgb, 0.2 + 0.8 * g[9].x);
    var r: Response;
    r.n_dot_v = dot(n, v); r.split = 0.1 + 0.4 * g[10].xy; r.dielectric_gain = 1.0 + g[10].rgb; r.metal_gain = 1.0 + g[11].rgb;
    r.film = g[9].y; r.metal_film = g[12].rgb; r.sheen.under_direct = g[9].z; r.clearcoat.under_direct = g[9].w;
    let cell = vec2u(g[13].xy * 4000.0);";

/// The same names as in [`INPUTS`].
struct Arguments {
    rgb: [Vec3A; 16],
    v: Vec3A,
    l: Vec3A,
    x: f32,
    s: Surface,
    r: Response,
    cell: UVec2,
}

impl Arguments {
    fn new(g: &Case) -> Self {
        let rgb = g.map(Vec3A::from_vec4);
        let ([n, v, l], x) = ([rgb[0], rgb[1], rgb[2]], g[0].w);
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
            anisotropy_tangent: any_perpendicular(n),
            anisotropy_bitangent: n.cross(any_perpendicular(n)),
            anisotropy: g[6].w,
            clearcoat: Clearcoat { weight: g[7].w, roughness: 0.1 + 0.9 * g[8].w, normal: rgb[7] },
            sheen: Sheen { color: rgb[8], roughness: 0.2 + 0.8 * g[9].x },
            ..Surface::default()
        };
        let r = Response {
            n_dot_v: n.dot(v),
            split: 0.1 + 0.4 * g[10].xy(),
            dielectric_gain: 1.0 + rgb[10],
            metal_gain: 1.0 + rgb[11],
            film: g[9].y,
            metal_film: rgb[12],
            sheen: Cover { under_direct: g[9].z, ..Cover::default() },
            clearcoat: Cover { under_direct: g[9].w, ..Cover::default() },
            ..Response::default()
        };
        Self { rgb, v, l, x, s, r, cell: (g[13].xy() * 4000.0).as_uvec2() }
    }
}

type Translated = fn(&Arguments) -> Vec3A;

/// Between them they use every operator and built-in function that the model does.
const CALLS: &[(&str, Translated)] = &[
    ("unit_or(g[3].rgb * 1e-20 * x, v)", |i| unit_or(i.rgb[3] * 1e-20 * i.x, i.v)),
    ("srgb_encode(srgb_decode(g[3].rgb) * x)", |i| srgb_encode(srgb_decode(i.rgb[3]) * i.x)),
    ("octahedral_decode(0.9 * octahedral_encode(l))", |i| octahedral_decode(0.9 * octahedral_encode(i.l))),
    ("ordered_dither(cell), spread_noise(cell), 0.0", |i| {
        Vec3A::new(ordered_dither(i.cell), spread_noise(i.cell), 0.0)
    }),
    ("equirect_place(l), ground_fade(l, g[3].rgb, 1.0, g[4].xy)", |i| {
        (equirect_place(i.l), ground_fade(i.l, i.rgb[3], 1.0, i.rgb[4].truncate())).into()
    }),
    ("microfacet_sample(microfacets(basis_about(n), v, vec2f(0.3, 0.6)), 0.9 * g[3].xy)", |i| {
        microfacet_sample(&microfacets(basis_about(i.s.normal), i.v, Vec2::new(0.3, 0.6)), 0.9 * i.rgb[3].truncate())
    }),
    ("film_fresnel(s.f0, 1.3, 800.0 * x, g[3].x)", |i| film_fresnel(i.s.f0, 1.3, 800.0 * i.x, i.rgb[3].x)),
    ("refracted_direction(s, v, 1.1 + x)", |i| refracted_direction(&i.s, i.v, 1.1 + i.x)),
    ("physical_direct(s, r, v, l)", |i| physical_direct(Layers::ALL, &i.s, &i.r, i.v, i.l)),
    ("base_shares(s, r, x).rescattered", |i| base_shares(Layers::ALL, &i.s, &i.r, i.x).rescattered),
    ("dominant_reflection(n, v, x)", |i| dominant_reflection(i.s.normal, i.v, i.x)),
    ("stylized_direct(s, v, l, x)", |i| stylized_direct(&i.s, i.v, i.l, i.x)),
    ("quantity_of(s, SHOWS_UV, true, l.xy)", |i| quantity_of(&i.s, SHOWS_UV, true, i.l.truncate())),
    ("tone_map(g[3].rgb * 6.0 * x, NEUTRAL_CURVE)", |i| tone_map(i.rgb[3] * 6.0 * i.x, NEUTRAL_CURVE)),
    ("tone_map(g[3].rgb * 6.0 * x, ACES_CURVE)", |i| tone_map(i.rgb[3] * 6.0 * i.x, ACES_CURVE)),
    ("tone_map(g[3].rgb * 6.0 * x, AGX_CURVE)", |i| tone_map(i.rgb[3] * 6.0 * i.x, AGX_CURVE)),
];

#[test]
fn a_gpu_and_the_translation_give_the_same_values() {
    let mut cases = unit_cases(1000);
    for case in &mut cases {
        // The view and the coat lie on the normal's side; the light is anywhere. No direction lies on a seam.
        let n = direction(case[0]);
        for (index, bias) in [(0, n), (1, 1.2 * n), (2, glam::Vec3::new(0.011, 0.007, 0.013)), (7, 2.0 * n)] {
            case[index] = (direction(case[index]) + bias).normalize().extend(case[index].w);
        }
    }
    let calls =
        CALLS.iter().enumerate().map(|(index, (call, _))| format!("out[{index}] = vec4f(vec3f({call}), 0.0);\n"));
    let body = calls.fold(INPUTS.to_owned(), |body, call| body + &call);
    sweep(Shading::Physical, Layers::ALL, &body, &cases, |given, out| {
        let inputs = Arguments::new(given);
        for ((call, translated), &seen) in CALLS.iter().zip(out) {
            let (due, seen) = (translated(&inputs), Vec3A::from_vec4(seen));
            let is_near = (seen - due).abs().cmple(1e-3 * due.abs() + 1e-4).all();
            assert!(is_near, "{call} gives {seen}, and its translation {due}, for {given:?}");
        }
    });
}

// The physical model's BSDF: glTF 2.0 appendix B, with every KHR_materials layer.
//
// A lobe that lies over the base, as the sheen and the coat do, is a file in `lobes/` with a struct and six functions:
// `_read`, `_cover`, `_value`, `_sample`, `_pdf` and `_image_light`. A line that has a dollar sign stands once for each
// such lobe, innermost first.

// What a lobe does to the light, for one view.
struct Cover {
    // The share of uniform light that it returns.
    albedo: vec3f,
    // What it leaves for all under it: of light from one direction, of uniform light, and of emitted light.
    under_direct: f32,
    under_uniform: f32,
    under_emission: f32,
}

// All that depends on the view but not on the light.
struct Response {
    n_dot_v: f32,
    // The GGX lobe's albedo is f0·x + y.
    split: vec2f,
    dielectric_gain: vec3f,
    metal_gain: vec3f,
    film: f32,
    dielectric_film: vec3f,
    metal_film: vec3f,
    // All the lobes over the base as one.
    cover: Cover,
    $lobe: Cover,
}

fn stacked(outer: Cover, inner: Cover) -> Cover {
    return Cover(
        outer.albedo + outer.under_uniform * inner.albedo,
        outer.under_direct * inner.under_direct,
        outer.under_uniform * inner.under_uniform,
        outer.under_emission * inner.under_emission,
    );
}

fn physical_response(surface: Surface, v: vec3f) -> Response {
    return response_with(surface, v, table_entry(dot(surface.normal, v), surface.roughness).xy);
}

fn response_with(surface: Surface, v: vec3f, split: vec2f) -> Response {
    var response: Response;
    response.n_dot_v = clamp(dot(surface.normal, v), MIN_COSINE, 1.0);
    response.split = split;
    let single = response.split.x + response.split.y;
    response.dielectric_gain = multiple_scattering_gain(surface.f0, single);
    response.metal_gain = multiple_scattering_gain(saturate(surface.base_color), single);
    if HAS_IRIDESCENCE && surface.iridescence > 0.0 && surface.iridescence_thickness_nm > 0.0 {
        let nm = surface.iridescence_thickness_nm;
        let ior = surface.iridescence_ior;
        response.film = surface.iridescence;
        response.dielectric_film = film_fresnel(surface.specular_weight * surface.f0, ior, nm, response.n_dot_v);
        response.metal_film = film_fresnel(surface.base_color, ior, nm, response.n_dot_v);
    }
    response.cover = Cover(vec3f(0.0), 1.0, 1.0, 1.0);
    if HAS_$LOBE { response.$lobe = $lobe_cover(surface.$lobe, surface.normal, v); response.cover = stacked(response.$lobe, response.cover); }
    return response;
}

// The share of uniform light that the dielectric's specular lobe reflects.
fn dielectric_albedo(surface: Surface, response: Response) -> vec3f {
    let plain = surface.specular_weight * (surface.f0 * response.split.x + response.split.y);
    return response.dielectric_gain * mix(plain, response.dielectric_film * (response.split.x + response.split.y), response.film);
}

// Radiance towards `v` for unit illuminance from `l`, which may lie behind the surface. `passed` is the transmitted
// lobe without its colour.
//
// glTF's formulas gain or lose up to a tenth of light that comes from all around, of which a white material must return
// exactly all. For such light `conserves` has the base give up the specular lobe's albedo in place of its Fresnel term.
fn physical_value(surface: Surface, response: Response, v: vec3f, l: vec3f, passed: f32, conserves: bool) -> vec3f {
    let n = surface.normal;
    let n_dot_l = dot(n, l);
    let behind = saturate(-n_dot_l);
    // Light from behind is mirrored to the front, for its Fresnel term.
    let grazing = schlick_weight(abs(dot(v, unit_or(v + l + 2.0 * behind * n, n))));
    let alpha = ggx_alpha(surface.roughness);

    var dielectric_fresnel = surface.specular_weight * mix(surface.f0, vec3f(1.0), grazing);
    var metal_fresnel = mix(surface.base_color, vec3f(1.0), grazing);
    if HAS_IRIDESCENCE {
        dielectric_fresnel = mix(dielectric_fresnel, response.dielectric_film, response.film);
        metal_fresnel = mix(metal_fresnel, response.metal_film, response.film);
    }

    var specular = ggx_lobe(n, v, l, alpha);
    if HAS_ANISOTROPY && surface.anisotropy > 0.0 { specular = anisotropic_lobe(surface, v, l, alpha, conserves); }

    var under = surface.base_color * (saturate(n_dot_l) / PI);
    if HAS_DIFFUSE_TRANSMISSION {
        let scattered = surface.diffuse_transmission_color * volume_transmittance(surface) * (behind / PI);
        under = mix(under, scattered, surface.diffuse_transmission);
    }
    if HAS_TRANSMISSION { under = mix(under, surface.base_color * volume_transmittance(surface) * passed, surface.transmission); }
    var reflected = dielectric_fresnel;
    if conserves { reflected = dielectric_albedo(surface, response); }

    let dielectric = dielectric_fresnel * response.dielectric_gain * specular + saturate(1.0 - max3(reflected)) * under;
    var radiance = mix(dielectric, metal_fresnel * response.metal_gain * specular, surface.metallic);
    if HAS_$LOBE { radiance = $lobe_value(surface.$lobe, n, v, l) + response.$lobe.under_direct * radiance; }
    return radiance;
}

// The same for a punctual light, which passes as through a thin wall.
fn physical_direct(surface: Surface, response: Response, v: vec3f, l: vec3f) -> vec3f {
    var passed = 0.0;
    if HAS_TRANSMISSION && dot(surface.normal, l) < 0.0 {
        passed = ggx_lobe(surface.normal, v, reflect(l, surface.normal), max(thin_wall_alpha(surface), MIN_ALPHA));
    }
    return physical_value(surface, response, v, l, passed, false);
}

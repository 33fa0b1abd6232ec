// The physical model under a punctual light: glTF 2.0 appendix B, with every KHR_materials layer.
// The HAS_ constants remove the layers that a material lacks.

// Integrals of the lobes over all light directions, for one view, read from the albedo table.
struct Albedos {
    // The GGX lobe's albedo is f0·x + y.
    specular: vec2f,
    clearcoat: vec2f,
    sheen: f32,
}

// All that depends on the view but not on the light.
struct Response {
    n_dot_v: f32,
    dielectric_gain: vec3f,
    metal_gain: vec3f,
    film: f32,
    dielectric_film: vec3f,
    metal_film: vec3f,
    // What the sheen leaves for the layers under it.
    under_sheen: f32,
    // The coat's Fresnel term times its weight.
    coat: f32,
}

fn physical_response(surface: Surface, v: vec3f, albedos: Albedos) -> Response {
    var response: Response;
    response.n_dot_v = clamp(dot(surface.normal, v), MIN_COSINE, 1.0);
    let single = albedos.specular.x + albedos.specular.y;
    response.dielectric_gain = multiple_scattering_gain(surface.f0, single);
    response.metal_gain = multiple_scattering_gain(saturate(surface.base_color), single);
    if HAS_IRIDESCENCE {
        let nm = surface.iridescence_thickness_nm;
        let ior = surface.iridescence_ior;
        response.film = select(0.0, surface.iridescence, nm > 0.0);
        response.dielectric_film = film_fresnel(surface.specular_weight * surface.f0, ior, nm, response.n_dot_v);
        response.metal_film = film_fresnel(surface.base_color, ior, nm, response.n_dot_v);
    }
    response.under_sheen = 1.0;
    if HAS_SHEEN { response.under_sheen -= max3(surface.sheen_color) * albedos.sheen; }
    if HAS_CLEARCOAT {
        response.coat = surface.clearcoat * mix(0.04, 1.0, schlick_weight(abs(dot(surface.clearcoat_normal, v))));
    }
    return response;
}

// Radiance towards `v` for unit illuminance from `l`, which may lie behind the surface.
fn physical_direct(surface: Surface, response: Response, v: vec3f, l: vec3f) -> vec3f {
    let n = surface.normal;
    let n_dot_l = dot(n, l);
    let front = saturate(n_dot_l);
    let behind = saturate(-n_dot_l);
    // Light from behind is mirrored to the front, for its Fresnel term and its transmitted lobe.
    let facing_l = l + 2.0 * behind * n;
    let h = unit_or(v + facing_l, n);
    let grazing = schlick_weight(abs(dot(v, h)));
    let alpha = ggx_alpha(surface.roughness);

    var dielectric_fresnel = surface.specular_weight * mix(surface.f0, vec3f(1.0), grazing);
    var metal_fresnel = mix(surface.base_color, vec3f(1.0), grazing);
    if HAS_IRIDESCENCE {
        dielectric_fresnel = mix(dielectric_fresnel, response.dielectric_film, response.film);
        metal_fresnel = mix(metal_fresnel, response.metal_film, response.film);
    }

    var lobe = ggx_lobe(n, v, l, alpha);
    if HAS_ANISOTROPY && surface.anisotropy > 0.0 { lobe = anisotropic_lobe(surface, v, l, alpha); }

    var under = surface.base_color * front / PI;
    if HAS_DIFFUSE_TRANSMISSION {
        let scattered = surface.diffuse_transmission_color * volume_transmittance(surface) * behind / PI;
        under = mix(under, scattered, surface.diffuse_transmission);
    }
    if HAS_TRANSMISSION {
        let blur = max(alpha * blur_of_index(surface.ior), MIN_ALPHA);
        let passed = select(0.0, ggx_lobe(n, v, facing_l, blur), behind > 0.0);
        under = mix(under, surface.base_color * volume_transmittance(surface) * passed, surface.transmission);
    }

    let dielectric = dielectric_fresnel * response.dielectric_gain * lobe + saturate(1.0 - max3(dielectric_fresnel)) * under;
    var radiance = mix(dielectric, metal_fresnel * response.metal_gain * lobe, surface.metallic);
    if HAS_SHEEN {
        let sheen = sheen_lobe(response.n_dot_v, front, dot(n, h), sheen_alpha(surface.sheen_roughness));
        radiance = surface.sheen_color * sheen + response.under_sheen * radiance;
    }
    if HAS_CLEARCOAT {
        let coat = ggx_lobe(surface.clearcoat_normal, v, l, ggx_alpha(surface.clearcoat_roughness));
        radiance = mix(radiance, vec3f(coat), response.coat);
    }
    return radiance;
}

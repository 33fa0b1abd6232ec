// Light that passes through a surface: KHR_materials_transmission, _volume and _dispersion.

// An index near 1 hardly bends light, so it hardly blurs it however rough the surface is.
fn blur_of_index(ior: f32) -> f32 { return select(saturate(2.0 * ior - 2.0), 1.0, ior == 0.0); }

// How widely a thin wall spreads what passes it.
fn thin_wall_alpha(surface: Surface) -> f32 { return ggx_alpha(surface.roughness) * blur_of_index(surface.ior); }

// The index of red, green and blue light.
fn dispersed_indices(surface: Surface) -> vec3f {
    let half_spread = 0.025 * surface.dispersion * (surface.ior - 1.0);
    return max(surface.ior + vec3f(-half_spread, 0.0, half_spread), vec3f(1.0));
}

// The direction of the view ray inside the material. A thin wall does not bend it.
fn refracted_direction(surface: Surface, v: vec3f, ior: f32) -> vec3f {
    if surface.thickness <= 0.0 { return -v; }
    return refract(-v, surface.normal, 1.0 / max(ior, 1.0));
}

// Beer's law across the thickness.
fn volume_transmittance(surface: Surface) -> vec3f {
    if surface.thickness <= 0.0 { return vec3f(1.0); }
    return exp(-surface.absorption * surface.thickness);
}

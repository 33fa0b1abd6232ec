// The stretched GGX lobe of KHR_materials_anisotropy.

fn anisotropic_basis(surface: Surface) -> mat3x3f { return mat3x3f(surface.anisotropy_tangent, surface.anisotropy_bitangent, surface.normal); }
fn anisotropic_alpha(surface: Surface, alpha: f32) -> vec2f { return vec2f(mix(alpha, 1.0, square(surface.anisotropy)), alpha); }

// The lobe without Fresnel, times the light's cosine. glTF clamps its visibility term, which loses light at a slant
// unless the lobe `conserves` it.
fn anisotropic_lobe(surface: Surface, v: vec3f, l: vec3f, alpha: f32, conserves: bool) -> f32 {
    let basis = anisotropic_basis(surface);
    let stretch = vec3f(anisotropic_alpha(surface, alpha), 1.0);
    let local_v = v * basis;
    let local_l = l * basis;
    let distribution = stretched_distribution(unit_or(v + l, surface.normal) * basis, stretch.xy);
    let n_dot_l = saturate(local_l.z);
    let masking = n_dot_l * length(stretch * local_v) + max(local_v.z, MIN_COSINE) * length(stretch * local_l);
    return distribution * min(0.5 / masking, select(1.0, 1e9, conserves)) * n_dot_l;
}

// The normal about which image light reflects, bent so that an isotropic lookup streaks the right way.
fn anisotropic_normal(surface: Surface, v: vec3f) -> vec3f {
    let across = surface.anisotropy_bitangent;
    let bent = unit_or(cross(cross(across, v), across), surface.normal);
    let straight = square(square(1.0 - surface.anisotropy * (1.0 - surface.roughness)));
    return unit_or(mix(bent, surface.normal, straight), surface.normal);
}

// The stretched GGX lobe of KHR_materials_anisotropy.

// The lobe without Fresnel, times the light's cosine.
fn anisotropic_lobe(surface: Surface, v: vec3f, l: vec3f, alpha: f32) -> f32 {
    let to_local = transpose(mat3x3f(surface.anisotropy_tangent, surface.anisotropy_bitangent, surface.normal));
    let stretch = vec3f(mix(alpha, 1.0, square(surface.anisotropy)), alpha, 1.0);
    let local_v = to_local * v;
    let local_l = to_local * l;
    let slope = to_local * unit_or(v + l, surface.normal) / stretch;
    let distribution = 1.0 / (PI * stretch.x * stretch.y * square(dot(slope, slope)));
    let n_dot_l = saturate(local_l.z);
    let masking = n_dot_l * length(stretch * local_v) + max(local_v.z, MIN_COSINE) * length(stretch * local_l);
    return distribution * saturate(0.5 / masking) * n_dot_l;
}

// The normal about which image light reflects, bent so that an isotropic lookup streaks the right way.
fn anisotropic_normal(surface: Surface, v: vec3f) -> vec3f {
    let across = surface.anisotropy_bitangent;
    let bent = unit_or(cross(cross(across, v), across), surface.normal);
    let straight = square(square(1.0 - surface.anisotropy * (1.0 - surface.roughness)));
    return unit_or(mix(bent, surface.normal, straight), surface.normal);
}

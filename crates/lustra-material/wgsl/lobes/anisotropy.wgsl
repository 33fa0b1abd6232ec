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

const ALBEDO_SAMPLES = 32.0;

// The lobe's albedo as the table has the round lobe's. With four dimensions it is summed, over a spiral of visible normals.
fn anisotropic_split(facets: Microfacets) -> vec2f {
    let v = facets.v;
    let stretch = vec3f(facets.alpha, 1.0);
    let masking = length(v * stretch);
    let stretched = v * stretch / masking;
    let golden = vec2f(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE));
    var turn = vec2f(1.0, 0.0);
    var sum = vec2f(0.0);
    for (var index = 0.5; index < ALBEDO_SAMPLES; index += 1.0) {
        // Samples crowd into the lobe's tail, where the horizon cuts it off.
        let from_tail = index / ALBEDO_SAMPLES;
        let z = from_tail * from_tail * (1.0 + stretched.z) - stretched.z;
        let h = normalize((vec3f(turn * sqrt(saturate(1.0 - z * z)), z) + stretched) * stretch);
        let l = reflect(-v, h);
        let unshadowed = saturate(l.z) * (v.z + masking) / (saturate(l.z) * masking + v.z * length(l * stretch));
        let grazing = schlick_weight(dot(v, h));
        sum += vec2f(1.0 - grazing, grazing) * (unshadowed * from_tail);
        turn = vec2f(turn.x * golden.x - turn.y * golden.y, turn.x * golden.y + turn.y * golden.x);
    }
    return sum * (2.0 / ALBEDO_SAMPLES);
}

// The normal about which image light reflects, bent so that an isotropic lookup streaks the right way.
fn anisotropic_normal(surface: Surface, v: vec3f) -> vec3f {
    let across = surface.anisotropy_bitangent;
    let bent = unit_or(cross(cross(across, v), across), surface.normal);
    let straight = square(square(1.0 - surface.anisotropy * (1.0 - surface.roughness)));
    return unit_or(mix(bent, surface.normal, straight), surface.normal);
}

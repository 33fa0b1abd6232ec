// The GGX microfacet lobe, as in appendix B of the glTF 2.0 specification.

// A punctual light has no size, so a perfect mirror would show it nowhere, or as an infinite peak.
const MIN_ALPHA = 0.002025;
// Interpolated and mapped normals can face away from the eye.
const MIN_COSINE = 1e-4;

fn ggx_alpha(roughness: f32) -> f32 { return max(roughness * roughness, MIN_ALPHA); }

// Takes the squared sine, from a cross product: 1 - cos² has no digits left at the peak of a sharp lobe.
fn ggx_distribution(sin2_n_h: f32, alpha: f32) -> f32 {
    let alpha2 = alpha * alpha;
    return alpha2 / (PI * square(mix(alpha2, 1.0, sin2_n_h)));
}

// The same for a normal about +Z, with a width along each axis.
fn stretched_distribution(h: vec3f, alpha: vec2f) -> f32 {
    let slope = h / vec3f(alpha, 1.0);
    return 1.0 / (PI * alpha.x * alpha.y * square(dot(slope, slope)));
}

// Height-correlated Smith masking over 4·(N·L)(N·V): Heitz 2014, "Understanding the Masking-Shadowing
// Function in Microfacet-Based BRDFs".
fn ggx_visibility(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let alpha2 = alpha * alpha;
    let toward_light = n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha2));
    let toward_eye = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha2));
    return 0.5 / (toward_light + toward_eye);
}

// The lobe without Fresnel, times the light's cosine.
fn ggx_lobe(n: vec3f, v: vec3f, l: vec3f, alpha: f32) -> f32 {
    let n_dot_l = saturate(dot(n, l));
    let across = cross(n, unit_or(v + l, n));
    let visibility = ggx_visibility(max(dot(n, v), MIN_COSINE), n_dot_l, alpha);
    return ggx_distribution(dot(across, across), alpha) * visibility * n_dot_l;
}

fn schlick_weight(cosine: f32) -> f32 {
    let away = saturate(1.0 - cosine);
    return square(away * away) * away;
}

// What makes up for light that single scattering loses between microfacets: Fdez-Agüera 2019, "A
// Multiple-Scattering Microfacet Model for Real-Time Image-Based Lighting".
fn multiple_scattering_gain(f0: vec3f, single_albedo: f32) -> vec3f {
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    return 1.0 / (1.0 - mean_fresnel * (1.0 - single_albedo));
}

// A microfacet normal that `v` can see, about +Z, from a point in the unit square: Dupuy and Benyoub 2023,
// "Sampling Visible GGX Normals with Spherical Caps".
fn ggx_visible_normal(v: vec3f, alpha: vec2f, point: vec2f) -> vec3f {
    return ggx_visible_normal_at(v, alpha, on_circle(point.x), point.y);
}

// The same where the first number is a point of the unit circle already.
fn ggx_visible_normal_at(v: vec3f, alpha: vec2f, around: vec2f, depth: f32) -> vec3f {
    let stretch = vec3f(alpha, 1.0);
    let stretched = normalize(v * stretch);
    let z = (1.0 - depth) * (1.0 + stretched.z) - stretched.z;
    let on_cap = vec3f(around * sqrt(saturate(1.0 - z * z)), z);
    return normalize((on_cap + stretched) * stretch);
}

// A microfacet distribution as one viewer sees it.
struct Microfacets {
    basis: mat3x3f,
    // In that basis.
    v: vec3f,
    alpha: vec2f,
}

fn microfacets(basis: mat3x3f, v: vec3f, alpha: vec2f) -> Microfacets { return Microfacets(basis, v * basis, alpha); }
fn microfacet_sample(facets: Microfacets, point: vec2f) -> vec3f { return facets.basis * ggx_visible_normal(facets.v, facets.alpha, point); }

// The pdf of the normal `h` among those that are sampled, over V·H. That of its reflection is a quarter of this.
fn microfacet_pdf(facets: Microfacets, h: vec3f) -> f32 {
    let local_h = h * facets.basis;
    if local_h.z <= 0.0 { return 0.0; }
    return 2.0 * stretched_distribution(local_h, facets.alpha) / (facets.v.z + length(facets.v * vec3f(facets.alpha, 1.0)));
}

// The thin film of KHR_materials_iridescence: Belcour and Barla 2017, "A Practical Extension to Microfacet
// Theory for the Modeling of Varying Iridescence".

// The eye's response to a path difference, from Gaussian fits to the CIE curves in Fourier space.
fn film_sensitivity(path_nm: f32, shift: vec3f) -> vec3f {
    // Micrometres keep the constants within what 32-bit floats multiply safely.
    let phase = 2.0 * PI * path_nm * 1e-3;
    let height = vec4f(5.4856, 4.4201, 5.2481, 0.97470) / 1.0685;
    let centre = vec4f(1.6810, 1.7953, 2.2084, 2.2399);
    let variance = vec4f(4.3278e-3, 9.3046e-3, 6.6121e-3, 4.5282e-3);
    let bands = height * sqrt(2.0 * PI * variance) * cos(centre * phase + shift.xyzx) * exp(-variance * phase * phase);
    let xyz = vec3f(bands.x + bands.w, bands.y, bands.z);
    return vec3f(
        dot(xyz, vec3f(3.2404542, -1.5371385, -0.4985314)),
        dot(xyz, vec3f(-0.9692660, 1.8760108, 0.0415560)),
        dot(xyz, vec3f(0.0556434, -0.2040259, 1.0572252)),
    );
}

// Reflectance of a film of index `film_ior` over a base whose head-on reflectance is `f0`.
fn film_fresnel(f0: vec3f, film_ior: f32, thickness_nm: f32, cos_outside: f32) -> vec3f {
    let cos_inside = sqrt(max(1.0 - (1.0 - cos_outside * cos_outside) / square(film_ior), 0.0));
    let outer = mix(square((film_ior - 1.0) / (film_ior + 1.0)), 1.0, schlick_weight(cos_outside));
    let through = 1.0 - outer;
    // A perfect mirror would have an infinite index.
    let root = min(sqrt(f0 + 1e-4), vec3f(0.9999));
    let base_ior = (1.0 + root) / (1.0 - root);
    let contrast = (base_ior - film_ior) / (base_ior + film_ior);
    let inner = mix(contrast * contrast, vec3f(1.0), schlick_weight(cos_inside));
    let shift = select(vec3f(PI), vec3f(2.0 * PI), base_ior < vec3f(film_ior));
    let path_nm = 2.0 * film_ior * thickness_nm * cos_inside;
    let round_trip = clamp(outer * inner, vec3f(1e-5), vec3f(0.9999));
    let bounced = through * through * inner / (1.0 - round_trip);
    let first = sqrt(round_trip) * film_sensitivity(path_nm, shift);
    let second = round_trip * film_sensitivity(2.0 * path_nm, 2.0 * shift);
    return max(outer + bounced + 2.0 * (bounced - through) * (first + second), vec3f(0.0));
}

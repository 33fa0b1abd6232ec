// The environment's mean radiance over a lobe. The prefiltered maps take the view to lie along the normal, so one lookup
// misses how a lobe stretches at a slant, and sees light from under the horizon. A narrow lobe takes several lookups, and
// a wide one sums the environment's patches.

// With so many for a glossy lobe, none are spared.
const MANY_LOOKUPS = 16.0;
// Between these roughnesses a reflection's own rays give way there to those of the patches, which then resolve it.
const SHARP_OCCLUSION: f32 = 0.25;
const ROUGH_OCCLUSION: f32 = 0.45;
// Up to this, a reflection in flat metal shows the steps between the usual patches.
const GLOSSY_OCCLUSION: f32 = 0.65;

// Each lookup is blurred enough to fill the gaps between them: Křivánek and Colbert 2008, "Real-time Shading with Filtered
// Importance Sampling".
fn sampled_lobe(n: vec3f, v: vec3f, roughness: f32, f0: f32) -> vec3f {
    let n_dot_v = max(dot(n, v), 0.01);
    let count = lobe_samples();
    // The lookups' own blur widens the lobe again.
    let alpha = ggx_alpha(roughness) * (1.0 - 0.6 / sqrt(count));
    let tangent = unit_or(v - n_dot_v * n, any_perpendicular(n));
    let basis = mat3x3f(tangent, cross(n, tangent), n);
    let local_v = vec3f(sqrt(saturate(1.0 - n_dot_v * n_dot_v)), 0.0, n_dot_v);
    let masking = n_dot_v + sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha * alpha));
    // No lookup is blurred much more widely than the lobe is across.
    let widest = select(1.25, 0.92, count > 2.0 * MANY_LOOKUPS) * roughness * sqrt(max(n_dot_v, 0.2));
    var sum = vec4f(0.0);
    var around = vec2f(-0.36237489, 0.93203242);
    for (var index = 0.5; index < count; index += 1.0) {
        let h = ggx_visible_normal_at(local_v, vec2f(alpha), around, index / count);
        // A turn by the golden section.
        around = vec2f(-0.73736888 * around.x + 0.67549029 * around.y, -0.67549029 * around.x - 0.73736888 * around.y);
        let l = reflect(-local_v, h);
        let pdf = ggx_distribution(dot(h.xy, h.xy), alpha) / (2.0 * masking);
        let weight = saturate(l.z) * ggx_visibility(n_dot_v, saturate(l.z), alpha) * mix(f0, 1.0, schlick_weight(dot(local_v, h)));
        sum += (weight + 1e-9) * vec4f(glossy_radiance(basis * l, min(inverseSqrt(sqrt(4.0 * PI * count * pdf)), widest)), 1.0);
    }
    return sum.rgb / sum.a;
}

// The reflectance by which occlusion weighs patches.
fn usual_f0(is_metal: bool) -> f32 { return select(0.04, 0.5, is_metal); }

// That of a GGX lobe which is widened by the size of one of so many `patches`. At a slant they are large for its thin side.
fn patch_alpha(roughness: f32, n_dot_v: f32, patches: f32) -> f32 {
    return sqrt(min(square(roughness * roughness) + 0.4 / (patches * max(n_dot_v, 0.15)), 1.0));
}

// The GGX lobe times the light's cosine, but for a constant.
fn patch_weight(n_dot_v: f32, n_dot_l: f32, v_dot_l: f32, alpha: f32, f0: f32) -> f32 {
    // The squared length of v + l.
    let between = max(2.0 + 2.0 * v_dot_l, 1e-4);
    let spread = max(between - square(n_dot_v + n_dot_l) * (1.0 - alpha * alpha), between * alpha * alpha);
    let fresnel = f0 + (1.0 - f0) * schlick_weight(0.5 * sqrt(between));
    return fresnel * (n_dot_l * square(between / spread)) * ggx_visibility(n_dot_v, n_dot_l, alpha);
}

// Dividing by the summed weight returns a uniform environment exactly.
fn summed_lobe(n: vec3f, v: vec3f, roughness: f32, f0: f32) -> vec3f {
    let n_dot_v = max(dot(n, v), 0.01);
    let alpha = patch_alpha(roughness, n_dot_v, f32(environment_patches()));
    let normal = environment_direction(n);
    let to_eye = environment_direction(v);
    var sum = vec4f(0.0, 0.0, 0.0, 1e-20);
    for (var index = 0u; index < environment_patches(); index += 1u) {
        let l = patch_direction(index);
        let n_dot_l = dot(normal, l);
        if n_dot_l > 0.0 { sum += patch_weight(n_dot_v, n_dot_l, dot(to_eye, l), alpha, f0) * patch_light(index); }
    }
    return sum.rgb / sum.a;
}

// Of a GGX lobe. Work is spared as far as it has little `importance`, which runs from 0 to 1: among all the light, and
// in the colour in which it counts most. A rough one then takes the mean of those `nearby`, as far as its w says that is known.
fn lobe_radiance(n: vec3f, v: vec3f, roughness: f32, f0: f32, importance: vec2f, nearby: vec4f) -> vec3f {
    let n_dot_v = dot(n, v);
    let is_spared = lobe_samples() < MANY_LOOKUPS;
    let resolved = smoothstep(1.8, 2.4, roughness * roughness * sqrt(f32(environment_patches())));
    let summed = resolved * select(1.0, importance.x, is_spared);
    var sampled = (1.0 - resolved) * select(1.0, importance.y * saturate(6.0 - 8.0 * n_dot_v), is_spared);
    if lobe_samples() == 1.0 || roughness < 0.08 || n_dot_v < 0.01 { sampled = 0.0; }
    let rest = max(1.0 - summed - sampled, 0.0);
    let roughly = rest * nearby.w * smoothstep(0.4, 0.5, roughness);
    var radiance = roughly * nearby.rgb;
    if rest - roughly > 1e-6 { radiance += (rest - roughly) * glossy_radiance(dominant_reflection(n, v, roughness), roughness); }
    if sampled > 0.0 { radiance += sampled * sampled_lobe(n, v, roughness, f0); }
    if summed > 0.0 { radiance += summed * summed_lobe(n, v, roughness, f0); }
    return radiance;
}

// Lookups in the environment.

// The maps for the GGX lobe come first, at roughness 0, 0.1, … 1. Then come irradiance over π, and the sheen's.
const ROUGHNESS_MAPS = 11u;
const IRRADIANCE_MAP = ROUGHNESS_MAPS;
const SHEEN_MAP = ROUGHNESS_MAPS + 1u;
// With so many for a glossy lobe, none are spared.
const MANY_LOOKUPS = 16.0;

// Where a unit direction lies in an equirectangular image.
fn equirect_place(direction: vec3f) -> vec2f {
    // Straight up, atan2 has no value.
    let around = atan2(direction.z, select(direction.x, 1e-9, direction.x == 0.0));
    return vec2f(0.5 + around / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

// What is drawn of the sky behind the model.
fn sky_color(radiance: vec3f, is_stylized: bool) -> vec3f {
    if is_stylized { return srgb_encode(saturate(radiance)); }
    return radiance;
}

fn environment_place(direction: vec3f) -> vec2f { return 0.5 + 0.5 * octahedral_encode(environment_direction(direction)); }

// The mean radiance over the cosine lobe: irradiance over π.
fn diffuse_radiance(normal: vec3f) -> vec3f { return environment_map(IRRADIANCE_MAP, environment_place(normal)); }

fn glossy_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let place = environment_place(direction);
    let level = saturate(roughness) * f32(ROUGHNESS_MAPS - 1u);
    let sharper = min(u32(level), ROUGHNESS_MAPS - 2u);
    // The lobe's width goes as the square of roughness, which matters most where the maps differ most.
    let share = (level * level - square(f32(sharper))) / f32(2u * sharper + 1u);
    let sharp = environment_map(sharper, place);
    if share == 0.0 { return sharp; }
    return mix(sharp, environment_map(sharper + 1u, place), share);
}

// The mean radiance over a GGX lobe. The prefiltered maps take the view to lie along the normal, so one lookup
// misses how the lobe stretches at a slant. Several lookups follow its true shape, each blurred enough to fill
// the gaps between them: Křivánek and Colbert 2008, "Real-time Shading with Filtered Importance Sampling".
// They are spared as far as the lobe has little `importance`, which runs from 0 to 1.
fn lobe_radiance(n: vec3f, v: vec3f, roughness: f32, f0: f32, importance: f32) -> vec3f {
    let n_dot_v = dot(n, v);
    let count = lobe_samples();
    let plain = glossy_radiance(dominant_reflection(n, v, roughness), roughness);
    let worth = select(importance * saturate(8.0 - 9.0 * n_dot_v), 1.0, count >= MANY_LOOKUPS);
    if count == 1.0 || roughness < 0.08 || n_dot_v < 0.01 || worth == 0.0 {
        return plain;
    }
    // The lookups' own blur widens the lobe again.
    let alpha = roughness * roughness * (1.0 - 0.6 / sqrt(count));
    let tangent = unit_or(v - n_dot_v * n, any_perpendicular(n));
    let basis = mat3x3f(tangent, cross(n, tangent), n);
    let local_v = vec3f(sqrt(saturate(1.0 - n_dot_v * n_dot_v)), 0.0, n_dot_v);
    let masking = n_dot_v + sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha * alpha));
    // No lookup is blurred much more widely than the lobe is across.
    let widest = 1.25 * roughness * sqrt(max(n_dot_v, 0.2));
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
    return mix(plain, sum.rgb / sum.a, worth);
}

// Lookups in the prefiltered environment and the albedo table.

fn environment_place(direction: vec3f) -> vec2f {
    return 0.5 + 0.5 * octahedral_encode((frame.environment_from_world * vec4f(direction, 0.0)).xyz);
}

fn environment_map(map: u32, place: vec2f) -> vec3f {
    let area = frame.environment_maps[map];
    return frame.environment_scale * textureSampleLevel(environment_atlas, smooth_sampler, area.xy + area.zw * place, 0.0).rgb;
}

// The mean radiance over the cosine lobe: irradiance over π.
fn diffuse_radiance(normal: vec3f) -> vec3f { return environment_map(IRRADIANCE_MAP, environment_place(normal)); }

fn glossy_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let place = environment_place(direction);
    let level = saturate(roughness) * f32(ROUGHNESS_MAPS - 1u);
    let sharper = min(u32(level), ROUGHNESS_MAPS - 2u);
    // The lobe's width goes as the square of roughness, which matters most where the maps differ most.
    let share = (level * level - square(f32(sharper))) / f32(2u * sharper + 1u);
    return mix(environment_map(sharper, place), environment_map(sharper + 1u, place), share);
}

// The mean radiance over a GGX lobe. The prefiltered maps take the view to lie along the normal, so one lookup
// misses how the lobe stretches at a slant. Several lookups follow its true shape, each blurred enough to fill
// the gaps between them: Křivánek and Colbert 2008, "Real-time Shading with Filtered Importance Sampling".
fn lobe_radiance(n: vec3f, v: vec3f, roughness: f32, f0: f32) -> vec3f {
    let n_dot_v = dot(n, v);
    if !SAMPLES_LOBES || roughness < 0.08 || n_dot_v < 0.01 { return glossy_radiance(dominant_reflection(n, v, roughness), roughness); }
    let count = f32(frame.lobe_samples);
    // The lookups' own blur widens the lobe again.
    let alpha = roughness * roughness * (1.0 - 0.6 / sqrt(count));
    let tangent = unit_or(v - n_dot_v * n, any_perpendicular(n));
    let basis = mat3x3f(tangent, cross(n, tangent), n);
    let local_v = vec3f(sqrt(saturate(1.0 - n_dot_v * n_dot_v)), 0.0, n_dot_v);
    let masking = n_dot_v + sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha * alpha));
    var sum = vec4f(0.0);
    for (var index = 0.5; index < count; index += 1.0) {
        let h = ggx_visible_normal(local_v, alpha, vec2f(fract(index * 0.618034), index / count));
        let l = reflect(-local_v, h);
        let density = ggx_distribution(dot(h.xy, h.xy), alpha) / (2.0 * masking);
        let weight = saturate(l.z) * ggx_visibility(n_dot_v, saturate(l.z), alpha) * mix(f0, 1.0, schlick_weight(dot(local_v, h)));
        sum += (weight + 1e-9) * vec4f(glossy_radiance(basis * l, inverseSqrt(sqrt(4.0 * PI * count * density))), 1.0);
    }
    return sum.rgb / sum.a;
}

fn table_entry(n_dot_v: f32, roughness: f32) -> vec3f {
    let uv = (0.5 + vec2f(sqrt(saturate(n_dot_v)), roughness) * (TABLE_SIZE - 1.0)) / TABLE_SIZE;
    return textureSampleLevel(albedo_table, smooth_sampler, uv, 0.0).rgb;
}

fn albedos_of(surface: Surface, v: vec3f) -> Albedos {
    let n_dot_v = dot(surface.normal, v);
    var albedos: Albedos;
    albedos.specular = table_entry(n_dot_v, surface.roughness).xy;
    if HAS_CLEARCOAT { albedos.clearcoat = table_entry(dot(surface.clearcoat_normal, v), surface.clearcoat_roughness).xy; }
    if HAS_SHEEN { albedos.sheen = table_entry(n_dot_v, surface.sheen_roughness).z; }
    return albedos;
}

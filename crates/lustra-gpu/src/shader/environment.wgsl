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

// The material model's interface to the environment, the albedo table and the backdrop.

fn environment_direction(direction: vec3f) -> vec3f { return (frame.environment_from_world * vec4f(direction, 0.0)).xyz; }
fn lobe_samples() -> f32 { return select(1.0, f32(frame.lobe_samples), SAMPLES_LOBES); }
fn environment_patches() -> u32 { return select(0u, u32(film[PATCHES_ROW].y), HAS_INDIRECT); }
fn patch_direction(index: u32) -> vec3f { return film[u32(film[PATCHES_ROW].x) + 2u * index].xyz; }

fn patch_light(index: u32) -> vec4f {
    return film[u32(film[PATCHES_ROW].x) + 2u * index + 1u] * vec4f(vec3f(max3(frame.environment_mean)), 1.0);
}

fn environment_map(map: u32, place: vec2f) -> vec3f {
    let area = frame.environment_maps[map];
    return frame.environment_scale * textureSampleLevel(environment_atlas, smooth_sampler, area.xy + area.zw * place, 0.0).rgb;
}

fn table_entry(n_dot_v: f32, roughness: f32) -> vec3f {
    let uv = (0.5 + vec2f(sqrt(saturate(n_dot_v)), roughness) * (TABLE_SIZE - 1.0)) / TABLE_SIZE;
    return textureSampleLevel(albedo_table, smooth_sampler, uv, 0.0).rgb;
}

fn backdrop_at(uv: vec2f, level: f32) -> vec4f { return textureSampleLevel(backdrop_image, smooth_sampler, uv, level); }
fn backdrop_size() -> vec2f { return frame.size; }
fn glass_reveal() -> f32 { return frame.glass_reveal; }

fn background_radiance() -> vec4f {
    return frame.background;
}

fn backdrop_place(position: vec3f) -> vec2f {
    let clip = view.clip_from_world * vec4f(position, 1.0);
    return 0.5 + vec2f(0.5, -0.5) * clip.xy / max(clip.w, 1e-20);
}

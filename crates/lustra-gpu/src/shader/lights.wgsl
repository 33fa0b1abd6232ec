// Punctual lights, their clusters and their shadows. lights.rs describes the table.

struct Incoming {
    toward: vec3f,
    // Illuminance before shadows; under stylized shading, a plain factor.
    color: vec3f,
    first_map: u32,
    maps: u32,
}

// The lights that can reach one point: first those that reach everywhere, then its cluster's.
struct LightList {
    count: u32,
    first_index: u32,
}

fn table_texel(index: u32) -> vec4u {
    return textureLoad(light_table, vec2u(index % LIGHT_TABLE_WIDTH, index / LIGHT_TABLE_WIDTH), 0);
}

fn lights_at(point: Point) -> LightList {
    if frame.cluster_texel == 0u { return LightList(frame.global_lights, 0u); }
    let slice = log2(max(point.depth / frame.near, 1.0)) * frame.slices_per_octave;
    let cell = vec3u(clamp(vec3f(uv_of_pixel(point.pixel) * f32(CLUSTERS), slice), vec3f(0.0), vec3f(f32(CLUSTERS - 1u))));
    let cluster = table_texel(frame.cluster_texel + (cell.z * CLUSTERS + cell.y) * CLUSTERS + cell.x);
    return LightList(frame.global_lights + cluster.y, cluster.x);
}

fn incoming_light(list: LightList, place: u32, position: vec3f) -> Incoming {
    var light = place;
    if place >= frame.global_lights {
        let word = list.first_index + place - frame.global_lights;
        let words = table_texel(word / 4u);
        let pair = select(words.xy, words.zw, (word & 2u) != 0u);
        light = select(pair.x, pair.y, (word & 1u) != 0u);
    }
    // A directional light has a range below 0, and the way to it for a position.
    let place_range = bitcast<vec4f>(table_texel(LIGHT_TEXELS * light));
    let is_placed = place_range.w >= 0.0;
    let to_light = place_range.xyz - position;
    if is_placed && dot(to_light, to_light) > square(place_range.w) { return Incoming(to_light, vec3f(0.0), 0u, 0u); }

    let color_flags = table_texel(LIGHT_TEXELS * light + 1u);
    var incoming = Incoming(place_range.xyz, bitcast<vec3f>(color_flags.rgb), color_flags.w & 255u, (color_flags.w >> 8u) & 255u);
    if is_placed {
        let distance = max(length(to_light), 1e-9);
        incoming.toward = to_light / distance;
        var cone = 1.0;
        if (color_flags.w >> 16u) != 0u { cone = dot(vec4f(-incoming.toward, 1.0), bitcast<vec4f>(table_texel(LIGHT_TEXELS * light + 2u))); }
        incoming.color *= select(physical_falloff(distance, place_range.w, cone), stylized_falloff(distance, place_range.w, cone), STYLIZED);
    }
    return incoming;
}

// A box four texels wide, in nine bilinear comparisons. That is the period of the dither in which
// see-through surfaces cast, so their shadows come out even.
fn filtered_shadow(position: vec2f, depth: f32) -> f32 {
    let corner = floor(position - 2.0);
    let share = position - 2.0 - corner;
    let across = (corner.x + vec3f(0.5 + 1.0 / (2.0 - share.x), 3.0, 4.5)) / shadow_maps.atlas_size.x;
    let down = (corner.y + vec3f(0.5 + 1.0 / (2.0 - share.y), 3.0, 4.5)) / shadow_maps.atlas_size.y;
    // Spelt out, since drivers do not unroll the loops that wgpu has bounded.
    let lit = mat3x3f(shadow_column(across.x, down, depth), shadow_column(across.y, down, depth), shadow_column(across.z, down, depth));
    return dot(lit * vec3f(2.0 - share.x, 2.0, share.x), vec3f(2.0 - share.y, 2.0, share.y)) / 16.0;
}

fn shadow_column(across: f32, down: vec3f, depth: f32) -> vec3f {
    return vec3f(
        textureSampleCompareLevel(shadow_atlas, shadow_sampler, vec2f(across, down.x), depth),
        textureSampleCompareLevel(shadow_atlas, shadow_sampler, vec2f(across, down.y), depth),
        textureSampleCompareLevel(shadow_atlas, shadow_sampler, vec2f(across, down.z), depth),
    );
}

// The share of a light that reaches `position`. The lookup steps off the triangle, on the light's side, by
// just what the filter's reach needs; being counted in texels, that holds at any scale.
fn light_reaching(incoming: Incoming, position: vec3f, face_normal: vec3f) -> f32 {
    let facing = dot(face_normal, incoming.toward);
    let step_off = face_normal * select(1.0, -1.0, facing < 0.0) * (0.3 + 3.3 * sqrt(saturate(1.0 - facing * facing))) + 0.7 * incoming.toward;
    let inside = 1.0 - 6.0 / shadow_maps.map_size;
    for (var index = incoming.first_map; index < incoming.first_map + incoming.maps; index++) {
        let map = shadow_maps.maps[index];
        let texel = map.texel * (map.clip_from_world * vec4f(position, 1.0)).w;
        let clip = map.clip_from_world * vec4f(position + step_off * abs(texel), 1.0);
        if max(abs(clip.x), abs(clip.y)) < inside * clip.w {
            let ndc = clip.xyz / clip.w;
            return filtered_shadow(map.origin + (0.5 + vec2f(0.5, -0.5) * ndc.xy) * shadow_maps.map_size, saturate(ndc.z));
        }
    }
    return 1.0;
}

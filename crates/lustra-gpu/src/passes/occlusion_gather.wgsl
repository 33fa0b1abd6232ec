// Tests each surface in the guide (`guide_image`) against the depth maps of one batch of directions. Light
// that arrives and light that would arrive are summed apart; their ratio then scales the exact unshadowed
// result, as in Heitz et al. 2018, "Combining Analytic Direct Illumination and Stochastic Shadows".

// How far along the direction its outermost blocker lies; 0 or less when the way is free.
fn blocker_distance(index: u32, position: vec3f) -> f32 {
    let direction = batch.directions[index];
    let ndc = (direction.clip_from_world * vec4f(position, 1.0)).xyz;
    let uv = direction.origin + (0.5 + vec2f(0.5, -0.5) * ndc.xy) * batch.map_share;
    let nearest = textureSampleLevel(direction_maps, nearest_sampler, uv, 0.0).r;
    return select(0.0, (ndc.z - nearest) * direction.depth_range, max(abs(ndc.x), abs(ndc.y)) < 0.999 && nearest < 1.0);
}

// The harmonic mean distance of what blocks the point, which sets the width of its penumbras, and the least.
fn blocker_distances(position: vec3f, face_normal: vec3f, offset_texels: f32) -> vec2f {
    var sums = vec2f(0.0);
    var least = 1e30;
    for (var index = 0u; index < batch.count; index += 2u) {
        let direction = batch.directions[index];
        let distance = blocker_distance(index, position + face_normal * offset_texels * direction.texel);
        if dot(face_normal, direction.toward) > 0.0 && distance > 0.0 {
            sums += vec2f(1.0, batch.directions[0].texel / (distance + direction.texel));
            least = min(least, distance);
        }
    }
    return vec2f(sums.x / max(sums.y, 1e-9) * batch.directions[0].texel, least);
}

// The share of a direction's patch of sky that the floor sees. The floor is in no map, so it needs no offset, and
// its penumbras are as wide as in percentage-closer soft shadows (Fernando 2005).
fn open_from_floor(index: u32, position: vec3f, turn: vec2f, typical: f32) -> f32 {
    let direction = batch.directions[index];
    let across = any_perpendicular(direction.toward);
    let disc = mat2x3f(across, cross(direction.toward, across));
    let reach = 1.4 * direction.spread * typical;
    var open = 0.0;
    var step = turn;
    for (var tap = 0; tap < 4; tap++) {
        // Each tap slides along the direction, back on to the floor.
        let moved = disc * step * reach;
        let slide = dot(moved, frame.ground_up) / max(dot(direction.toward, frame.ground_up), 0.2);
        open += f32(blocker_distance(index, position + moved - direction.toward * slide) <= 0.0);
        step = vec2f(-step.y, step.x);
    }
    return 0.25 * open;
}

fn texel_at(pixel: vec2f) -> mat3x4f {
    let guide = textureLoad(guide_image, vec2u(pixel), 0);
    let offset = unproject(pixel / vec2f(textureDimensions(guide_image)), bitcast<f32>(guide.w));
    let position = frame.eye + offset;
    let normal = unpack_direction_16(guide.x);
    let face_normal = unpack_direction_12(guide.z);
    let is_floor = bitcast<f32>(guide.y) > 1.5;
    let roughness = min(bitcast<f32>(guide.y), 1.0);
    let reflected = dominant_reflection(normal, direction_to_eye(offset), roughness);
    // The lobe is kept wide enough to hold a few directions.
    let sharpness = 1.0 / (1.5 * square(roughness * roughness) + batch.least_lobe_width);

    // Each direction stands for a patch of sky. Moving the point about its plane, differently in each pixel of
    // a 4 x 4 block, turns that direction's hard shadow into the patch's soft one once the block is averaged.
    let level = ordered_dither(vec2u(pixel));
    let blockers = blocker_distances(position, face_normal, select(2.0, 0.0, is_floor));
    let tangent = any_perpendicular(face_normal);
    let plane = mat2x3f(tangent, cross(face_normal, tangent));
    var turn = vec2f(cos(16.0 * GOLDEN_ANGLE * level), sin(16.0 * GOLDEN_ANGLE * level)) * sqrt(level);

    let before = min(vec2u(pixel), textureDimensions(open_sums) - 1u);
    var arriving = textureLoad(arriving_sums, before, 0);
    var possible = textureLoad(possible_sums, before, 0);
    var open = textureLoad(open_sums, before, 0);
    let count = batch.count * select(batch.receivers.x, batch.receivers.y, is_floor);
    for (var index = 0u; index < count; index++) {
        let direction = batch.directions[index];
        turn = vec2f(-0.73736888 * turn.x - 0.67549029 * turn.y, 0.67549029 * turn.x - 0.73736888 * turn.y);
        // Moving it through a wall would let light in.
        let reach = min(max(1.5 * direction.texel, 1.3 * direction.spread * blockers.x), 0.6 * blockers.y);
        let moved = position + plane * turn * reach + face_normal * 1.3 * direction.texel;
        var free = f32(blocker_distance(index, moved) <= 0.0);
        if is_floor && dot(face_normal, direction.toward) > 0.0 { free = open_from_floor(index, position, turn, blockers.x); }
        // Under the triangle's own horizon it blocks itself, which the smooth normal is there to hide.
        let above = saturate(8.0 * dot(face_normal, direction.toward));
        let cosine = above * saturate(dot(normal, direction.toward));
        let lobe = above * (exp((dot(reflected, direction.toward) - 1.0) * sharpness) + 1e-4);
        let light = vec4f(direction.flux * cosine, luminance(direction.flux) * lobe);
        arriving += free * light;
        possible += light;
        open += vec4f(free, 1.0, 0.0, 0.0) * cosine * direction.area;
    }
    return mat3x4f(arriving, possible, open);
}

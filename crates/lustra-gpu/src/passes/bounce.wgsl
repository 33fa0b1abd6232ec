// Finds what the blockers look like, where the camera sees them: rays from each surface in the guide
// (`guide_image`) are marched across it, and a hit takes its colour from a first picture (`picture`).

const BOUNCE_RAYS = 12u;
const BOUNCE_STEPS = 14u;

// The colour that a ray meets, with alpha 1; zero if it meets nothing that the camera sees.
fn march(start: vec3f, direction: vec3f, first_step: f32, growth: f32, phase: f32) -> vec4f {
    let size = vec2f(textureDimensions(guide_image));
    let clip_start = view.clip_from_world * vec4f(frame.eye + start, 1.0);
    let clip_step = view.clip_from_world * vec4f(direction, 0.0);
    var distance = first_step * pow(growth, phase);
    for (var step = 0u; step < BOUNCE_STEPS; step++) {
        let clip = clip_start + distance * clip_step;
        if max(abs(clip.x), abs(clip.y)) >= clip.w { break; }
        let uv = 0.5 + vec2f(0.5, -0.5) * clip.xy / clip.w;
        let guide = textureLoad(guide_image, vec2u(uv * size), 0);
        let normal = unpack_direction_12(guide.z);
        let seen = unproject((floor(uv * size) + 0.5) / size, bitcast<f32>(guide.w));
        // The ray has passed through the front of the surface, and no longer ago than the last step.
        let sunk = dot(seen - start - distance * direction, normal);
        let approach = -dot(direction, normal);
        if guide.w != 0u && approach > 0.0 && sunk > 0.0 && sunk < approach * distance * (1.0 - 0.7 / growth) {
            let color = textureSampleLevel(picture, smooth_sampler, uv, 0.0);
            return vec4f(color.rgb, 1.0 - color.a);
        }
        distance *= growth;
    }
    return vec4f(0.0);
}

fn texel_at(pixel: vec2f) -> vec4f {
    let guide = textureLoad(guide_image, vec2u(pixel), 0);
    let depth = bitcast<f32>(guide.w);
    let normal = unpack_direction_12(guide.z);
    let first_step = frame.occlusion_stride * pixel_footprint(depth);
    let start = unproject(pixel / vec2f(textureDimensions(guide_image)), depth) + 0.5 * first_step * normal;
    // The steps grow from one texel to half the picture.
    let growth = pow(max(0.5 * frame.size.y / frame.occlusion_stride, 2.0), 1.0 / f32(BOUNCE_STEPS));
    let tangent = any_perpendicular(normal);
    let basis = mat3x3f(tangent, cross(normal, tangent), normal);

    // A block of 4 x 4 pixels shares one spiral of rays over the cosine lobe.
    let level = ordered_dither(vec2u(pixel));
    // So few rays would turn a lamp or a highlight into blotches, most of all on a dim surface.
    let own = textureSampleLevel(picture, smooth_sampler, pixel / vec2f(textureDimensions(guide_image)), 0.0);
    let brightest = min(3.0 * max3(own.rgb) + 0.02 * max3(frame.environment_mean), 2.0 * max3(frame.environment_mean));
    var sum = vec4f(0.0);
    for (var ray = 0u; ray < BOUNCE_RAYS; ray++) {
        let place = f32(ray) + level;
        let share = place / f32(BOUNCE_RAYS);
        let turn = 16.0 * GOLDEN_ANGLE * place;
        let direction = basis * vec3f(sqrt(share) * vec2f(cos(turn), sin(turn)), sqrt(1.0 - share));
        let met = march(start, direction, first_step, growth, fract(7.0 * place * 0.618034));
        sum += vec4f(met.rgb * brightest / max(max3(met.rgb), brightest), met.a);
    }
    return sum / f32(BOUNCE_RAYS);
}

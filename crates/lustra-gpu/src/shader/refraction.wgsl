// What shows through glass. `color_input` holds all that was drawn behind it, with mips.

struct Behind {
    radiance: vec3f,
    // The share of the view in which nothing was drawn, and the environment stands in.
    open: f32,
    sky: vec3f,
}

// Four taps half a texel apart hide the blocks of a coarse mip.
fn blurred_backdrop(uv: vec2f, level: f32) -> vec4f {
    let reach = 0.5 * (exp2(level) - 1.0) / frame.size;
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        let side = vec2f(f32(tap & 1u), f32(tap >> 1u)) * 2.0 - 1.0;
        sum += textureSampleLevel(color_input, smooth_sampler, uv + side * reach, level);
    }
    return 0.25 * sum;
}

fn behind_at_index(point: Point, surface: Surface, ior: f32, blur: f32) -> Behind {
    let direction = refracted_direction(surface, point.to_eye, ior);
    let clip = view.clip_from_world * vec4f(frame.eye + point.offset + direction * surface.thickness, 1.0);
    var uv = point.pixel / frame.size;
    if HAS_VOLUME { uv = 0.5 + vec2f(0.5, -0.5) * clip.xy / max(clip.w, 1e-20); }
    // The distance to what is behind is unknown, so the blur is a share of the picture's height.
    let level = log2(1.0 + frame.size.y * 0.06 * blur * blur);
    let drawn = blurred_backdrop(uv, level);
    return Behind(drawn.rgb, drawn.a, glossy_radiance(direction, 0.75 * blur));
}

fn behind_glass(point: Point, surface: Surface) -> Behind {
    let blur = surface.roughness * sqrt(blur_of_index(surface.ior));
    var behind = behind_at_index(point, surface, surface.ior, blur);
    if HAS_DISPERSION {
        let indices = dispersed_indices(surface);
        let red = behind_at_index(point, surface, indices.r, blur);
        let blue = behind_at_index(point, surface, indices.b, blur);
        // Each colour sees the sky through an opening of its own.
        let seen = vec3f(red.radiance.r + red.open * red.sky.r, behind.radiance.g + behind.open * behind.sky.g, blue.radiance.b + blue.open * blue.sky.b);
        behind.open = min(behind.open, min(red.open, blue.open));
        behind.sky = vec3f(red.sky.r, behind.sky.g, blue.sky.b);
        behind.radiance = seen - behind.open * behind.sky;
    }
    return behind;
}

// The light that comes through, and in alpha the share that is left to blending, so that the picture's background
// shows. Only light that goes on about straight and sharp can be left so; the rest shows the environment. `front`
// is the light that the surface sends by other ways, which a pixel needs alpha to hold.
fn through_glass(point: Point, surface: Surface, share: vec3f, front: vec3f) -> vec4f {
    let behind = behind_glass(point, surface);
    let bend = 1.0 + dot(refracted_direction(surface, point.to_eye, surface.ior), point.to_eye);
    // A sky has detail, which would show twice unless the light goes on exactly.
    let strictness = select(1.0, 50.0, frame.glass_reveal == 1.0);
    let blur = surface.roughness * blur_of_index(surface.ior);
    let straight = saturate(1.0 - 4.0 * strictness * bend) * saturate(1.0 - 2.5 * strictness * blur);
    // For the same reason nothing is left over an object. The cap is on all layers together.
    let here = textureSampleLevel(color_input, smooth_sampler, point.pixel / frame.size, 0.0).a;
    let allowed = min(saturate(4.0 * min(behind.open, here)), frame.glass_reveal / max(here, 1e-6));
    let left = allowed * straight * saturate(min3(share)) * saturate(1.0 - max3(front));
    return vec4f((share - left) * (behind.radiance + behind.open * behind.sky), left);
}

// What shows through glass.

// One fragment of it.
struct Pane {
    position: vec3f,
    to_eye: vec3f,
    // In the backdrop.
    uv: vec2f,
    // As in `IndirectLight`.
    refracted: vec4f,
    revealed: f32,
}

struct Behind {
    radiance: vec3f,
    // The share of the view in which nothing was drawn, and the environment stands in.
    open: f32,
    sky: vec3f,
    // The share of that which is a plain background.
    plain: f32,
}

// The mean over a square that is `width` pixels wide.
fn blurred_backdrop(uv: vec2f, width: f32) -> vec4f {
    if width < 1.01 { return backdrop_at(uv, 0.0); }
    // Four taps half a texel apart hide the blocks of a coarse mip.
    let level = log2(width);
    let reach = 0.5 * (width - 1.0) / backdrop_size();
    let across = vec2f(reach.x, -reach.y);
    return 0.25 * (backdrop_at(uv - reach, level) + backdrop_at(uv + across, level) + backdrop_at(uv - across, level) + backdrop_at(uv + reach, level));
}

fn behind_at_index(pane: Pane, surface: Surface, ior: f32, blur: f32) -> Behind {
    let direction = refracted_direction(surface, pane.to_eye, ior);
    var uv = pane.uv;
    if HAS_VOLUME { uv += backdrop_place(pane.position + direction * surface.thickness) - backdrop_place(pane.position); }
    // The distance to what is behind is unknown, so the blur is a share of the picture's height.
    let drawn = blurred_backdrop(uv, 1.0 + backdrop_size().y * 0.06 * blur * blur);
    let background = background_radiance();
    let plain = background.w * background_share(-pane.to_eye, direction);
    return Behind(drawn.rgb, drawn.a, mix(glossy_radiance(direction, 0.75 * blur), background.rgb, plain), plain);
}

fn behind_glass(pane: Pane, surface: Surface) -> Behind {
    let blur = surface.roughness * sqrt(blur_of_index(surface.ior));
    var behind = behind_at_index(pane, surface, surface.ior, blur);
    if HAS_DISPERSION {
        let indices = dispersed_indices(surface);
        let red = behind_at_index(pane, surface, indices.r, blur);
        let blue = behind_at_index(pane, surface, indices.b, blur);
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
fn through_glass(pane: Pane, surface: Surface, share: vec3f, front: vec3f) -> vec4f {
    let behind = behind_glass(pane, surface);
    let bend = 1.0 + dot(refracted_direction(surface, pane.to_eye, surface.ior), pane.to_eye);
    // A sky has detail, which would show twice unless the light goes on exactly.
    let strictness = select(1.0, 50.0, glass_reveal() == 1.0);
    let blur = surface.roughness * blur_of_index(surface.ior);
    let straight = saturate(1.0 - 4.0 * strictness * bend) * saturate(1.0 - 2.5 * strictness * blur);
    // For the same reason nothing is left over an object. The cap is on all layers together.
    let here = backdrop_at(pane.uv, 0.0).a;
    let allowed = min(saturate(4.0 * min(behind.open, here)), glass_reveal() / max(here, 1e-6));
    // Paths have measured the absorption that `share` guesses.
    let guess = max(volume_transmittance(surface), vec3f(1e-20));
    let seen = mix(behind.radiance + behind.open * behind.sky, pane.refracted.rgb / guess, pane.refracted.w);
    // What they have found beyond the light straight behind is no part of the background.
    let gleam = pane.refracted.w * max(seen - 1.5 * behind.sky, vec3f(0.0));
    let left = allowed * straight * saturate(min3(share)) * saturate(1.0 - max3(front + gleam));

    let background = background_radiance().rgb;
    let passed = mix(min3(share) * behind.open * behind.plain, min3(share / guess) * pane.revealed, pane.refracted.w);
    let more = max(here * background_reveal(background, saturate(passed)) * saturate(1.0 - max3(front)) - left, 0.0);
    return vec4f(max((share - left) * seen + left * gleam - more * background, vec3f(0.0)), left + more);
}

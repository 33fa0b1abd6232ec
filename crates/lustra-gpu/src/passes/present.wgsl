// Lays the finished `picture` over the caller's target.

fn presented_color(pixel: vec2u) -> vec4f {
    let stored = textureLoad(picture, pixel, 0);
    let alpha = saturate(1.0 - stored.a);
    if alpha == 0.0 { return present.backdrop; }
    var color = stored.rgb / max(alpha, 1e-4);
    if STYLIZED || (present.data != 0u && present.linear_output == 0u) {
        color = srgb_decode(color);
    } else if present.linear_output == 0u {
        color = tone_map(color, present.tone_map);
    }
    if present.linear_output == 0u {
        color = saturate(srgb_encode(color) + present.dither * (spread_noise(pixel) - 0.5));
        if present.target_encodes != 0u { color = srgb_decode(color); }
    }
    return vec4f(color, 1.0) * alpha + present.backdrop * (1.0 - alpha);
}

@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f { return presented_color(vec2u(pixel.xy)); }

// Adds this view's share of `color_input`.
@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return view.weight * textureLoad(color_input, vec2u(pixel.xy), 0);
}

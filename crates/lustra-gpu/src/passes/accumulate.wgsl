// Adds this view's share of `picture`.
@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return view.weight * textureLoad(picture, vec2u(pixel.xy), 0);
}

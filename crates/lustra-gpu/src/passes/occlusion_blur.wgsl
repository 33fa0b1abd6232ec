// Averages `raw_occlusion` over one period of the gather's 4 x 4 pattern, within a surface.
fn texel_at(pixel: vec2f) -> vec4u {
    let centre = textureLoad(raw_occlusion, vec2u(pixel), 0);
    let size = vec2f(textureDimensions(raw_occlusion));
    let depth = bitcast<f32>(centre.w);
    let offset = unproject(pixel / size, depth);
    let normal = visibility_normal(centre);
    let tolerance = 2.0 * frame.occlusion_stride * pixel_footprint(depth);
    var sum: VisibilitySum;
    for (var y = -2; y <= 2; y++) {
        for (var x = -2; x <= 2; x++) {
            let at = clamp(pixel + vec2f(f32(x), f32(y)), vec2f(0.5), size - 0.5);
            let texel = textureLoad(raw_occlusion, vec2u(at), 0);
            // The two ends of a row are the same place in the pattern.
            let share = select(1.0, 0.5, abs(x) == 2) * select(1.0, 0.5, abs(y) == 2);
            sum = add_visibility(sum, texel, select(0.0, share * same_surface(offset, normal, tolerance, texel, at / size), texel.w != 0u));
        }
    }
    return pack_visibility(mean_visibility(sum), normal, centre.w);
}

// Puts the floor among the surfaces for which occlusion is worked out. A roughness above 1 tells it from them.
@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let ground = floor_at(pixel.xy / ceil(frame.size / frame.occlusion_stride), pixel.xy);
    if ground.fade <= 0.0 { discard; }
    return vec4u(pack_direction_16(frame.ground_up), bitcast<u32>(2.0), pack_direction_12(frame.ground_up), bitcast<u32>(ground.point.depth));
}

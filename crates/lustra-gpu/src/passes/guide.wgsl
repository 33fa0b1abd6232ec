// The surfaces for which occlusion is worked out. One that mostly lets light through gives way to what it shows.
@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4u {
    let hit = evaluate(in, front_facing);
    if (MASKED || BLENDED || HAS_TRANSMISSION) && hit.coverage * opacity(hit.surface) < 0.8 { discard; }
    let roughness = bitcast<u32>(hit.surface.roughness);
    return vec4u(pack_direction_16(hit.smooth_normal), roughness, pack_direction_12(hit.point.face_normal), bitcast<u32>(hit.point.depth));
}

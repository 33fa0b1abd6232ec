// The surfaces for which occlusion is worked out. One that mostly lets light through gives way to what it shows.
@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4u {
    let hit = evaluate(in, front_facing);
    if (MASKED || BLENDED || HAS_TRANSMISSION) && hit.coverage * opacity(hit.surface) < 0.8 { discard; }
    return guide_texel(hit);
}

// A depth map as in `depth.wgsl`, for the floor, to which glass lets less light through. One face stands for two.

@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) {
    let hit = evaluate(in, front_facing);
    let stopped = mix(hit.surface.alpha, opacity(hit.surface), square(GLASS_OVER_FLOOR));
    if hit.coverage * stopped < ordered_dither(vec2u(in.clip.xy)) {
        discard;
    }
}

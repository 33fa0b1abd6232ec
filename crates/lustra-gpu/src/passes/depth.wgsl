// A depth map of surfaces with holes. A see-through one is drawn in a dither of its opacity.
@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) {
    let hit = evaluate(in, front_facing);
    if hit.coverage * opacity(hit.surface) < ordered_dither(vec2u(in.clip.xy)) { discard; }
}

// A depth map of surfaces with holes. A see-through one is drawn in a dither of its opacity.
@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) {
    let hit = evaluate(in, front_facing);
    var level = ordered_dither(vec2u(in.clip.xy));
    // With its two digits in base 4 swapped, the far wall of a hollow thing stops other light than the near one.
    if !HAS_VOLUME && !front_facing { level = fract(4.0 * level) - 0.125 + (floor(4.0 * level) + 0.5) / 16.0; }
    if hit.coverage * opacity(hit.surface) < level { discard; }
}

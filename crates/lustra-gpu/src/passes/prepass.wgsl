// The depth of the nearest surface, and no colour. Alpha is the share of samples to write.

@fragment
fn fragment_solid() {}

@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) {
    let hit = evaluate(in, front_facing);
    if hit.coverage * hit.surface.alpha <= 0.0 && frame.quantity != SHOWS_ALPHA { discard; }
}

@fragment
fn fragment_covering(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let hit = evaluate(in, front_facing);
    return vec4f(0.0, 0.0, 0.0, select(hit.coverage, 1.0, frame.quantity == SHOWS_ALPHA));
}

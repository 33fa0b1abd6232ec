// Opaque and masked surfaces, shaded where they are drawn. Alpha is the share of samples to write.
@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let hit = evaluate(in, front_facing);
    if MASKED && hit.coverage <= 0.0 { discard; }
    return vec4f(shade(hit.point, hit.surface, UNLIT).rgb, hit.coverage);
}

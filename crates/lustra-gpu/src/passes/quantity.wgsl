// Every surface as an opaque one that shows one input of its material.
@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let hit = evaluate(in, front_facing);
    let whole = frame.quantity == SHOWS_ALPHA;
    if !whole && hit.coverage * hit.surface.alpha <= 0.0 { discard; }
    return vec4f(clamp(quantity_of(hit.authored, frame.quantity, !MASKED && !BLENDED, in.uv01.xy), vec3f(0.0), vec3f(MAX_RADIANCE)), select(hit.coverage, 1.0, whole));
}

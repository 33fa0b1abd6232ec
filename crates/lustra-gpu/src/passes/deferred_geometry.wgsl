@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) -> GBuffer {
    let hit = evaluate(in, front_facing);
    if MASKED && hit.coverage <= 0.0 { discard; }
    return pack_surface(hit.surface, hit.point.face_normal, hit.point.depth, UNLIT, material.id);
}

// Draws the fragments that are nearest in depth to the layer in `own_layer`; `next_layer` is the next.
// The layers' spans tile all depths, so each fragment is drawn once, even one that misses the pixel's centre.
@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let hit = evaluate(in, front_facing);
    let layer = textureLoad(own_layer, min(vec2u(in.clip.xy), textureDimensions(own_layer) - 1u), 0);
    let next = textureLoad(next_layer, min(vec2u(in.clip.xy), textureDimensions(next_layer) - 1u), 0);
    let depth = bitcast<u32>(hit.point.depth);
    if layer.x == 0u || depth < layer.y || (next.x != 0u && depth >= next.y) || hit.coverage * hit.surface.alpha <= 0.0 { discard; }
    return shade(hit.point, hit.surface, UNLIT) * hit.coverage;
}

// Finds the nearest surface behind the layer in `layer_before`. A layer holds the bits of its depth, or 0 for
// none, and of the depth half way to the layer before. Positive floats sort as their bits do.

// Surfaces within this many steps of a float are one layer, or rounding would shuffle coplanar ones.
const SAME_DEPTH = 64u;

@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4u {
    let hit = evaluate(in, front_facing);
    let before = textureLoad(layer_before, min(vec2u(in.clip.xy), textureDimensions(layer_before) - 1u), 0).x;
    let depth = bitcast<u32>(hit.point.depth);
    if before == 0u || depth <= before + SAME_DEPTH || hit.coverage * hit.surface.alpha <= 0.0 { discard; }
    return vec4u(depth, before / 2u + depth / 2u, 0u, 0u);
}

fn guide_texel(hit: Hit) -> vec4u {
    let roughness = bitcast<u32>(hit.surface.roughness);
    return vec4u(pack_direction_16(hit.smooth_normal), roughness, pack_direction_12(hit.point.face_normal), bitcast<u32>(hit.point.depth));
}

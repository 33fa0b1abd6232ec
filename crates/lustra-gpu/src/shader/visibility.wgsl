// How much of the environment a point sees, as the occlusion passes leave it: a small image whose texels
// also hold the surface that they are for.

struct Visibility {
    // The share of the environment's irradiance that arrives.
    diffuse: vec3f,
    // The share of the specular lobe's light that arrives.
    specular: f32,
    // The share of the cosine lobe that is open, whatever the light there.
    open: f32,
}

fn pack_visibility(seen: Visibility, normal_bits: u32, depth_bits: u32) -> vec4u {
    let open = u32(saturate(seen.open) * 255.0 + 0.5) << 24u;
    return vec4u(pack2x16unorm(seen.diffuse.rg), pack2x16unorm(vec2f(seen.diffuse.b, seen.specular)), (normal_bits & 0xffffffu) | open, depth_bits);
}

struct VisibilitySum {
    light: vec4f,
    open: f32,
    weight: f32,
}

fn add_visibility(sum: VisibilitySum, texel: vec4u, weight: f32) -> VisibilitySum {
    let light = vec4f(unpack2x16unorm(texel.x), unpack2x16unorm(texel.y));
    return VisibilitySum(sum.light + weight * light, sum.open + weight * f32(texel.z >> 24u) / 255.0, sum.weight + weight);
}

fn mean_visibility(sum: VisibilitySum) -> Visibility {
    return Visibility(sum.light.rgb / sum.weight, sum.light.a / sum.weight, sum.open / sum.weight);
}

// 1 where the texel at `uv` lies on the same surface as the point, falling to 0 across an edge or a crease.
fn same_surface(offset: vec3f, normal: vec3f, tolerance: f32, texel: vec4u, uv: vec2f) -> f32 {
    let height = dot(unproject(uv, bitcast<f32>(texel.w)) - offset, normal);
    return saturate(1.0 - abs(height) / tolerance) * saturate(4.0 * dot(normal, unpack_direction_12(texel.z)) - 2.9);
}

// `stray` is the weight of texels on other surfaces. An opaque sliver that no texel is for does best with its
// neighbours' values; a see-through surface is in front of them and takes none.
fn visibility_at(point: Point, stray: f32) -> Visibility {
    if frame.occlusion_stride == 0.0 { return Visibility(vec3f(1.0), 1.0, 1.0); }
    let size = vec2f(textureDimensions(occlusion_image));
    let position = uv_of_pixel(point.pixel) * size - 0.5;
    let corner = floor(position);
    let tolerance = 2.0 * frame.occlusion_stride * pixel_footprint(point.depth);
    var sum = VisibilitySum(vec4f(1e-7), 1e-7, 1e-7);
    for (var tap = 0u; tap < 4u; tap++) {
        let side = vec2f(f32(tap & 1u), f32(tap >> 1u));
        let at = clamp(corner + side, vec2f(0.0), size - 1.0);
        let texel = textureLoad(occlusion_image, vec2u(at), 0);
        let shares = 1.01 - abs(position - corner - side);
        let alike = same_surface(point.offset, point.face_normal, tolerance, texel, (at + 0.5) / size);
        sum = add_visibility(sum, texel, select(0.0, shares.x * shares.y * (alike + stray), texel.w != 0u));
    }
    return mean_visibility(sum);
}

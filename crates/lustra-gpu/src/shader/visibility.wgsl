// How much of the environment a point sees, as the occlusion passes leave it: a small image whose texels
// also hold the surface that they are for.

struct Visibility {
    // The share of the environment's irradiance that arrives.
    diffuse: vec3f,
    // The share of the specular lobe's light that arrives.
    specular: f32,
    // The share of the cosine lobe that is open, whatever the light there.
    open: f32,
    // The blockers that have been looked at: their radiance times their share of the cosine lobe, and that share.
    bounced: vec4f,
}

fn pack_bytes(values: vec4f) -> u32 {
    let bytes = vec4u(saturate(values) * 255.0 + 0.5);
    return bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
}

fn unpack_bytes(bits: u32) -> vec4f { return vec4f(vec4u(bits, bits >> 8u, bits >> 16u, bits >> 24u) & vec4u(255u)) / 255.0; }

fn pack_visibility(seen: Visibility, normal: vec3f, depth_bits: u32) -> vec4u {
    let shares = pack_bytes(vec4f(sqrt(saturate(seen.diffuse)), seen.specular));
    // 254 steps keep the axes exact.
    let rest = pack_bytes(vec4f((octahedral_encode(normal) + 1.0) * (127.0 / 255.0), seen.open, seen.bounced.a));
    return vec4u(shares, pack_radiance(seen.bounced.rgb), rest, depth_bits);
}

fn visibility_normal(texel: vec4u) -> vec3f { return octahedral_decode(unpack_bytes(texel.z).xy * (255.0 / 127.0) - 1.0); }

struct VisibilitySum {
    light: vec4f,
    bounced: vec4f,
    open: f32,
    weight: f32,
}

fn add_visibility(sum: VisibilitySum, texel: vec4u, weight: f32) -> VisibilitySum {
    let shares = unpack_bytes(texel.x);
    let rest = unpack_bytes(texel.z);
    let light = vec4f(shares.rgb * shares.rgb, shares.a);
    let bounced = vec4f(unpack_radiance(texel.y), rest.w);
    return VisibilitySum(sum.light + weight * light, sum.bounced + weight * bounced, sum.open + weight * rest.z, sum.weight + weight);
}

// With nothing in the sum, nothing is blocked.
fn mean_visibility(sum: VisibilitySum) -> Visibility {
    let weight = sum.weight + 1e-7;
    let light = (sum.light + 1e-7) / weight;
    return Visibility(light.rgb, light.a, (sum.open + 1e-7) / weight, sum.bounced / weight);
}

// 1 where the texel at `uv` lies on the same surface as the point, falling to 0 across an edge or a crease.
fn same_surface(offset: vec3f, normal: vec3f, tolerance: f32, texel: vec4u, uv: vec2f) -> f32 {
    let height = dot(unproject(uv, bitcast<f32>(texel.w)) - offset, normal);
    return saturate(1.0 - abs(height) / tolerance) * saturate(4.0 * dot(normal, visibility_normal(texel)) - 2.9);
}

// `stray` is the weight of texels on other surfaces. An opaque sliver that no texel is for does best with its
// neighbours' values; a see-through surface is in front of them and takes none.
fn visibility_at(point: Point, stray: f32) -> Visibility {
    var sum: VisibilitySum;
    if frame.occlusion_stride == 0.0 { return mean_visibility(sum); }
    // Spelt out, since drivers do not unroll the loops that wgpu has bounded.
    sum = add_neighbour(sum, point, stray, vec2f(0.0, 0.0));
    sum = add_neighbour(sum, point, stray, vec2f(1.0, 0.0));
    sum = add_neighbour(sum, point, stray, vec2f(0.0, 1.0));
    return mean_visibility(add_neighbour(sum, point, stray, vec2f(1.0, 1.0)));
}

// Adds one of the four texels around the point.
fn add_neighbour(sum: VisibilitySum, point: Point, stray: f32, side: vec2f) -> VisibilitySum {
    let size = vec2f(textureDimensions(occlusion_image));
    let position = uv_of_pixel(point.pixel) * size - 0.5;
    let at = clamp(floor(position) + side, vec2f(0.0), size - 1.0);
    let texel = textureLoad(occlusion_image, vec2u(at), 0);
    let shares = 1.01 - abs(position - floor(position) - side);
    let tolerance = 2.0 * frame.occlusion_stride * pixel_footprint(point.depth);
    let alike = same_surface(point.offset, point.face_normal, tolerance, texel, (at + 0.5) / size);
    return add_visibility(sum, texel, select(0.0, shares.x * shares.y * (alike + stray), texel.w != 0u));
}

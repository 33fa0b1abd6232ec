// The G-buffer: two Rgba32Uint targets. docs/rendering.md has the layout and its error bounds.

struct GBuffer {
    @location(0) geometry: vec4u,
    @location(1) response: vec4u,
}

// Square roots in 1020 steps hold 0, 1 and the usual F0 of 0.04 (step 204) exactly.
fn pack_color(color: vec3f) -> u32 { return pack_tens(sqrt(saturate(color))); }
fn unpack_color(bits: u32) -> vec3f {
    let root = unpack_tens(bits);
    return root * root;
}

fn pack_tens(values: vec3f) -> u32 {
    let steps = vec3u(saturate(values) * 1020.0 + 0.5);
    return steps.x | (steps.y << 10u) | (steps.z << 20u);
}

fn unpack_tens(bits: u32) -> vec3f { return vec3f(vec3u(bits, bits >> 10u, bits >> 20u) & vec3u(1023u)) / 1020.0; }

// Nine bits a channel under a shared exponent, from 2^-16 to 2^15.
fn pack_radiance(radiance: vec3f) -> u32 {
    let exponent = clamp(ceil(log2(max(max3(radiance), 1e-9) * 1.003)), -16.0, 15.0);
    let steps = vec3u(clamp(radiance * exp2(9.0 - exponent) + 0.5, vec3f(0.0), vec3f(511.0)));
    return steps.x | (steps.y << 9u) | (steps.z << 18u) | (u32(exponent + 16.0) << 27u);
}

fn unpack_radiance(bits: u32) -> vec3f {
    return vec3f(vec3u(bits, bits >> 9u, bits >> 18u) & vec3u(511u)) * exp2(f32(bits >> 27u) - 25.0);
}

// A float of 16 bits with no sign, from 2^-15 to 2^17. Zero, which means matte, stays zero.
fn pack_exponent(shininess: f32) -> u32 {
    let bits = bitcast<u32>(clamp(shininess, 3.1e-5, 131000.0));
    return select(0u, (bits - (112u << 23u) + 2048u) >> 12u, shininess > 0.0);
}

fn unpack_exponent(bits: u32) -> f32 { return select(0.0, bitcast<f32>((bits << 12u) + (112u << 23u)), bits != 0u); }

fn pack_surface(surface: Surface, face_normal: vec3f, depth: f32, unlit: bool, material_id: u32) -> GBuffer {
    var gloss = u32(saturate(surface.roughness) * 65535.0 + 0.5);
    if STYLIZED { gloss = pack_exponent(surface.shininess); }
    let geometry = vec4u(
        pack_direction_16(surface.normal),
        pack_direction_12(face_normal) | (u32(unlit) << 24u),
        gloss | (material_id << 16u),
        bitcast<u32>(depth),
    );
    let weights = pack_tens(vec3f(surface.metallic, surface.occlusion, surface.specular_weight));
    return GBuffer(geometry, vec4u(pack_color(surface.base_color), pack_color(surface.f0), weights, pack_radiance(surface.emissive)));
}

fn unpack_surface(packed: GBuffer) -> Surface {
    var surface: Surface;
    let weights = unpack_tens(packed.response.z);
    surface.base_color = unpack_color(packed.response.x);
    surface.alpha = 1.0;
    surface.normal = unpack_direction_16(packed.geometry.x);
    surface.metallic = weights.x;
    surface.occlusion = weights.y;
    surface.specular_weight = weights.z;
    surface.emissive = unpack_radiance(packed.response.w);
    surface.f0 = unpack_color(packed.response.y);
    if STYLIZED {
        surface.shininess = unpack_exponent(packed.geometry.z & 0xffffu);
    } else {
        surface.roughness = f32(packed.geometry.z & 0xffffu) / 65535.0;
    }
    return surface;
}

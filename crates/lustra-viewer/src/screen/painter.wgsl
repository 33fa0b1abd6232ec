// egui's meshes. Their colours and textures are premultiplied, in display space.

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var image_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

// `place` runs from 0 to 1, rightwards and down.
@vertex
fn vertex_main(@location(0) place: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Corner {
    return Corner(vec4f(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0), uv, color);
}

fn painted(corner: Corner) -> vec4f { return corner.color * textureSample(image, image_sampler, corner.uv); }

@fragment
fn into_plain(corner: Corner) -> @location(0) vec4f { return painted(corner); }

// For a surface that encodes whatever is written to it.
@fragment
fn into_srgb(corner: Corner) -> @location(0) vec4f {
    let c = painted(corner);
    return vec4f(select(pow((c.rgb + 0.055) / 1.055, vec3f(2.4)), c.rgb / 12.92, c.rgb <= vec3f(0.04045)), c.a);
}

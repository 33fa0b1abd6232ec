// Version 1 of the contract with custom shaders; docs/custom-shaders.md describes it. Fields may be added
// to these structs, and never changed or removed.

struct Vertex {
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
    uv: vec2f,
    uv1: vec2f,
    color: vec4f,
    world_from_mesh: mat4x4f,
    instance_data: vec4f,
}

struct Fragment {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
    bitangent: vec3f,
    to_eye: vec3f,
    uv: vec2f,
    uv1: vec2f,
    color: vec4f,
    instance_data: vec4f,
    pixel: vec2f,
    front_facing: bool,
}

struct Surface {
    base_color: vec3f,
    alpha: f32,
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emissive: vec3f,
    ior: f32,
    specular_weight: f32,
    specular_tint: vec3f,
    shininess: f32,
}

// What stands for glue.wgsl in a material with no custom shader.

fn custom_vertex(corner: MeshVertex, world_from_mesh: mat4x4f, data: vec4f) -> MeshVertex { return corner; }

fn custom_surface(given: Surface, tint: vec3f, in: Varyings, point: Point, basis: mat3x3f, front_facing: bool) -> Surface {
    return given;
}

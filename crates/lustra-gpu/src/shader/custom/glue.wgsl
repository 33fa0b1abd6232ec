// Calls a custom shader's hooks. Its names, and the contract's, have been given the prefix `user_`.

fn custom_vertex(corner: MeshVertex, world_from_mesh: mat4x4f, data: vec4f) -> MeshVertex {
    let moved = hook_vertex(user_Vertex(corner.position, corner.normal, corner.tangent, corner.uv01.xy, corner.uv01.zw, corner.color, world_from_mesh, data));
    return MeshVertex(moved.position, moved.normal, moved.tangent, moved.color, vec4f(moved.uv, moved.uv1), corner.uv23);
}

fn custom_surface(given: Surface, tint: vec3f, in: Varyings, point: Point, basis: mat3x3f, front_facing: bool) -> Surface {
    let fragment = user_Fragment(
        frame.eye + point.offset, basis[2], basis[0], basis[1], point.to_eye,
        in.uv01.xy, in.uv01.zw, in.color, in.data, point.pixel, front_facing,
    );
    let own = hook_surface(fragment, user_Surface(
        given.base_color, given.alpha, given.normal, given.metallic, given.roughness, given.occlusion,
        given.emissive, given.ior, given.specular_weight, tint, given.shininess,
    ));
    // The ranges are those of the G-buffer, so that both pipelines draw the same.
    var surface = given;
    surface.base_color = saturate(own.base_color);
    surface.alpha = own.alpha;
    surface.normal = unit_or(own.normal, given.normal);
    surface.metallic = saturate(own.metallic);
    surface.roughness = saturate(own.roughness);
    surface.occlusion = saturate(own.occlusion);
    surface.emissive = max(own.emissive, vec3f(0.0));
    surface.ior = select(max(own.ior, 1.0), 0.0, own.ior == 0.0);
    surface.f0 = saturate(select(dielectric_f0(surface.ior, own.specular_tint), own.specular_tint, STYLIZED));
    surface.specular_weight = saturate(own.specular_weight);
    surface.shininess = max(own.shininess, 0.0);
    if HAS_COLOR_HOOK {
        let color = hook_color(fragment, own);
        surface.base_color = vec3f(0.0);
        surface.emissive = max(color.rgb, vec3f(0.0));
        surface.alpha = color.a;
    }
    return surface;
}

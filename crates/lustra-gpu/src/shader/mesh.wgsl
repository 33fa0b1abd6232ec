// The vertex stage of every mesh. `MeshInput`, `read_vertex`, `read_stroke` and `custom_vertex` are generated.

struct InstanceInput {
    @location(8) row_x: vec4f,
    @location(9) row_y: vec4f,
    @location(10) row_z: vec4f,
    @location(11) color: vec4f,
    @location(12) data: vec4f,
}

struct MeshVertex {
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
    color: vec4f,
    uv01: vec4f,
    uv23: vec4f,
}

struct Varyings {
    // Invariant, since the prepass and the pass after it must cover the very same samples.
    @builtin(position) @invariant clip: vec4f,
    // From the eye, and the depth.
    @location(0) offset: vec4f,
    // And how many world units one mesh unit along the normal is.
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
    @location(3) color: vec4f,
    @location(4) uv01: vec4f,
    @location(5) uv23: vec4f,
    @location(6) data: vec4f,
}

// How far a corner of a point's square or a line's strip lies from its vertex, in pixels. `stroke` holds the corner of
// the square or the line's other end, and the width in mesh units with the side of the strip as its sign.
fn stroke_offset(stroke: vec4f, world_from_mesh: mat4x4f, position: vec4f, clip: vec4f) -> vec2f {
    let footprint = pixel_footprint(max(-(frame.view_from_world * position).z, frame.near));
    let own = clamp(abs(stroke.w) * length(world_from_mesh[0].xyz) / footprint, 1.0, MAX_STROKE_PIXELS);
    let half_width = 0.5 * select(own, frame.point_size, frame.point_size > 0.0);
    if !LINES { return half_width * stroke.xy; }
    // Without a division, since the other end may lie behind the camera.
    let other = view.clip_from_world * (world_from_mesh * vec4f(stroke.xyz, 1.0));
    let along = (other.xy * clip.w - clip.xy * other.w) * frame.size;
    let across = vec3f(-along.y, along.x, 0.0) / max(max(abs(along.x), abs(along.y)), 1e-30);
    return half_width * sign(stroke.w) * unit_or(across, vec3f(0.0)).xy;
}

@vertex
fn vertex_main(mesh: MeshInput, instance: InstanceInput) -> Varyings { return varyings_of(mesh, instance); }

fn varyings_of(mesh: MeshInput, instance: InstanceInput) -> Varyings {
    let world_from_mesh = transpose(mat4x4f(instance.row_x, instance.row_y, instance.row_z, vec4f(0.0, 0.0, 0.0, 1.0)));
    let corner = custom_vertex(read_vertex(mesh), world_from_mesh, instance.data);
    let position = world_from_mesh * vec4f(corner.position, 1.0);

    var out: Varyings;
    out.clip = view.clip_from_world * position;
    if STROKED {
        let pixels = stroke_offset(read_stroke(mesh), world_from_mesh, position, out.clip);
        out.clip += vec4f(2.0 * out.clip.w * pixels / frame.size, 0.0, 0.0);
    }
    if LIFTED { out.clip.z += frame.lift.x + frame.lift.y * out.clip.w; }
    let offset = position.xyz - frame.eye;
    if WIREFRAME {
        // Along the line of sight by two pixels' width, so that an edge is not lost in its own triangle.
        let lift = 2.0 * pixel_footprint(-(frame.view_from_world * position).z) * direction_to_eye(offset);
        out.clip = view.clip_from_world * vec4f(position.xyz + lift, 1.0);
        let unlifted = view.clip_from_world * position;
        out.clip.z = select(out.clip.z, min(out.clip.z, out.clip.w), unlifted.z <= unlifted.w);
    }
    out.offset = vec4f(offset, -(frame.view_from_world * vec4f(offset, 0.0)).z);
    out.uv01 = corner.uv01;
    out.uv23 = corner.uv23;
    out.data = instance.data;
    out.color = corner.color * instance.color;
    if STYLIZED { out.color = vec4f(srgb_encode(corner.color.rgb) * srgb_encode(instance.color.rgb), out.color.a); }

    // Cofactors are the inverse transpose but for its scale, and exist when an axis is flattened too.
    let size = max(max3(abs(instance.row_x.xyz) + abs(instance.row_y.xyz) + abs(instance.row_z.xyz)), 1e-30);
    let axes = mat3x3f(world_from_mesh[0].xyz, world_from_mesh[1].xyz, world_from_mesh[2].xyz) * (1.0 / size);
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let handedness = select(1.0, -1.0, dot(axes[0], cofactors[0]) < 0.0);
    let depth_scale = size * length(axes * select(vec3f(0.57735), corner.normal, HAS_NORMALS));
    out.normal = vec4f(unit_or(cofactors * corner.normal * handedness, vec3f(0.0)), depth_scale);
    if HAS_TANGENTS { out.tangent = vec4f(unit_or(axes * corner.tangent.xyz, vec3f(0.0)), corner.tangent.w * handedness); }
    return out;
}

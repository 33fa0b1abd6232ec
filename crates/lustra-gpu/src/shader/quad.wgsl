// How things change from one pixel to the next, in a fragment shader. `visibility/triangle_point.wgsl` has the same for compute.

fn widened_roughness(roughness: f32, normal: vec3f, slot: u32, scale: f32) -> f32 {
    return filtered_roughness(roughness, dpdx(normal), dpdy(normal), frame.highlight_widening);
}

// Two directions in the plane of the triangle.
fn along_face(offset: vec3f) -> mat2x3f { return mat2x3f(dpdx(offset), dpdy(offset)); }

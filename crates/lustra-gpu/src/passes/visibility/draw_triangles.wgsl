// The triangles of one draw.

// The corners of one of them in the world, by its number among those of all instances.
fn corners_of(number: u32) -> mat3x4f {
    let in_mesh = arrayLength(&indices) / 3u;
    let row = 5u * (draw.first_instance + number / in_mesh);
    let rows = mat3x4f(instances[row], instances[row + 1u], instances[row + 2u]);
    let first = 3u * (number % in_mesh);
    return mat3x4f(corner_at(rows, first), corner_at(rows, first + 1u), corner_at(rows, first + 2u));
}

fn corner_at(rows: mat3x4f, index: u32) -> vec4f {
    let at = 3u * indices[index];
    return vec4f(vec4f(positions[at], positions[at + 1u], positions[at + 2u], 1.0) * rows, 1.0);
}

// The first ray of a path, through a thin lens.

// Its t is depth along the view axis.
struct CameraRay {
    origin: vec3f,
    direction: vec3f,
    near: f32,
    far: f32,
    // Where it is in the picture, in pixels.
    position: vec2f,
}

fn ramp_at(row: u32, offset: vec2f) -> vec3f { return table_row(row).xyz + table_row(row + 1u).xyz * offset.x + table_row(row + 2u).xyz * offset.y; }

// That of a pixel at a depth.
fn pixel_side(depth: f32) -> f32 { return length(table_row(CAMERA_ROWS + 2u).xyz + depth * table_row(CAMERA_ROWS + 5u).xyz); }

// `numbers` place it in the pixel and on the lens.
fn camera_ray(pixel: vec2u, numbers: vec4f) -> CameraRay {
    let picture = table_row(PICTURE_ROW);
    let position = vec2f(f32(pixel.x), f32(pixel.y)) + numbers.xy;
    let offset = position - 0.5 * picture.xy;
    let lens = table_row(LENS_ROWS);
    var shift = vec3f(0.0);
    if lens.w > 0.0 {
        let on_lens = on_circle(numbers.z) * sqrt(numbers.w);
        shift = lens.xyz * on_lens.x + table_row(LENS_ROWS + 1u).xyz * on_lens.y;
    }
    return CameraRay(ramp_at(CAMERA_ROWS, offset) + shift, ramp_at(CAMERA_ROWS + 3u, offset) - shift * lens.w, picture.z, picture.w, position);
}

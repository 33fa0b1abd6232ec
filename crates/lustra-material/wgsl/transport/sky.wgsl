// The environment as a source of light, sampled by running sums over an equirectangular grid.

fn environment_from_world() -> mat3x3f { return mat3x3f(table_row(SKY_ROWS).xyz, table_row(SKY_ROWS + 1u).xyz, table_row(SKY_ROWS + 2u).xyz); }
fn sky_place(direction: vec3f) -> vec2f { return equirect_place(environment_from_world() * direction); }
fn sky_radiance(place: vec2f) -> vec3f { return table_row(SKY_ROWS).w * sky_texel(place); }

// Which of `count` cells holds `share` of the total, plus how far into it. Their running sums start with a 0 at `first`.
fn inverted(first: u32, count: u32, share: f32) -> f32 {
    let wanted = share * table_value(first + count);
    var cell = 0u;
    var left = count;
    while left > 1u {
        let half = left >> 1u;
        cell += select(0u, half, table_value(first + cell + half) <= wanted);
        left -= half;
    }
    let before = table_value(first + cell);
    return f32(cell) + clamp((wanted - before) / max(table_value(first + cell + 1u) - before, 1e-30), 0.001, 0.999);
}

// The first running sum for a surface with this `normal`, which may be zero. There is a grid for each end of each axis of
// the environment, which favours what such a surface faces, and a last one for all around.
fn sky_grid(normal: vec3f) -> u32 {
    let n = environment_from_world() * normal;
    let size = abs(n);
    var facing = select(4u, 5u, n.z < 0.0);
    if size.y > size.z { facing = select(2u, 3u, n.y < 0.0); }
    if size.x > max(size.y, size.z) { facing = select(0u, 1u, n.x < 0.0); }
    if max3(size) == 0.0 { facing = 6u; }
    let grid = table_row(SKY_SAMPLER_ROW);
    return u32(grid.z) + facing * u32(grid.w);
}

// By solid angle, at a place in the image whose polar angle has this `sine`.
fn sky_pdf(first: u32, place: vec2f, sine: f32) -> f32 {
    let grid = table_row(SKY_SAMPLER_ROW);
    if grid.y == 0.0 { return 0.0; }
    let cell = min(place * grid.xy, grid.xy - 1.0);
    let index = first + u32(grid.y) + 1u + u32(cell.y) * (u32(grid.x) + 1u) + u32(cell.x);
    let probability = (table_value(index + 1u) - table_value(index)) / table_value(first + u32(grid.y));
    return probability * grid.x * grid.y / (2.0 * PI * PI * max(sine, 1e-6));
}

// The light from a given direction, with its pdf for a surface with this `normal` if it `needs_pdf`.
fn sky_along(direction: vec3f, normal: vec3f, needs_pdf: bool) -> Incoming {
    let place = sky_place(direction);
    var pdf = 0.0;
    if needs_pdf { pdf = sky_pdf(sky_grid(normal), place, length((environment_from_world() * direction).xz)); }
    return Incoming(direction, ENDLESS, sky_radiance(place), pdf);
}

fn sky_sample(point: vec2f, normal: vec3f) -> Incoming {
    let grid = table_row(SKY_SAMPLER_ROW);
    if grid.y == 0.0 { return Incoming(); }
    let first = sky_grid(normal);
    let down = inverted(first, u32(grid.y), point.y);
    let place = vec2f(inverted(first + u32(grid.y) + 1u + u32(down) * (u32(grid.x) + 1u), u32(grid.x), point.x), down) / grid.xy;
    let around = on_circle(place.x - 0.5);
    let tilt = on_circle(0.5 * place.y);
    let pdf = sky_pdf(first, place, tilt.y);
    if pdf <= 0.0 { return Incoming(); }
    return Incoming(vec3f(around.x * tilt.y, tilt.x, around.y * tilt.y) * environment_from_world(), ENDLESS, sky_radiance(place), pdf);
}

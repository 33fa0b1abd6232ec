// The picture of all that was drawn behind a pane of glass. A `uv` runs from 0 to 1 over it.

// Its radiance between the mips around `level`, and in alpha the share in which nothing was drawn.
fn backdrop_at(uv: vec2f, level: f32) -> vec4f { return vec4f(); }
// In pixels.
fn backdrop_size() -> vec2f { return vec2f(); }
// Where a point of the world shows.
fn backdrop_place(position: vec3f) -> vec2f { return vec2f(); }
// The most of the background that glass may leave to show. It is 1 before a sky.
fn glass_reveal() -> f32 { return 0.0; }

// The radiance that stands for a plain background, and in w 1 if there is one.
fn background_radiance() -> vec4f {
    return vec4f();
}

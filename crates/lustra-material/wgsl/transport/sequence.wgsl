// Low-discrepancy numbers: Burley 2020, "Practical Hash-based Owen Scrambling", with the hash of Vegdahl 2021,
// "Building a Better LK Hash".

// The numbers of one path. Each draw is spread evenly over the paths that share a seed.
struct Sequence {
    seed: u32,
    // The path's number, with its bits reversed.
    reversed: u32,
}

// Wellons' lowbias32.
fn hashed(given: u32) -> u32 {
    let first = (given ^ (given >> 16u)) * 0x7feb352du;
    let second = (first ^ (first >> 15u)) * 0x846ca68bu;
    return second ^ (second >> 16u);
}

fn sequence_of(pixel: vec2u, seed: u32, path: u32) -> Sequence {
    return Sequence(hashed(pixel.x + hashed(pixel.y + hashed(seed + 1u))), reverseBits(path));
}

// Each bit is flipped according to those below it.
fn scrambled(bits: u32, seed: u32) -> u32 {
    let seeded = ((bits ^ (bits * 0x3d20adeau)) + seed) * ((seed >> 16u) | 1u);
    let mixed = seeded ^ (seeded * 0x05526c56u);
    return mixed ^ (mixed * 0x53a22864u);
}

fn scrambled_fraction(low: f32, high: f32, seed: u32) -> f32 {
    return f32(reverseBits(scrambled(u32(low) ^ u32(high), hashed(seed))) >> 8u) / 16777216.0;
}

// One of 0, 1/8, … 7/8, each of which comes once in eight paths. It is the same in every pixel, so that a GPU's threads
// take a rare branch together.
fn common_eighth(sequence: Sequence, draw: u32) -> f32 {
    let path = reverseBits(sequence.reversed);
    return f32((path + hashed((path >> 3u) + (draw << 16u))) & 7u) / 8.0;
}

// Four numbers in [0, 1), which are others for each `draw`. The first two are the best spread as a pair.
fn drawn(sequence: Sequence, draw: u32) -> vec4f {
    let seed = hashed(sequence.seed + draw * 0x9e3779b9u);
    let shuffled = scrambled(sequence.reversed, seed);
    let low = table_row(SOBOL_ROWS + (shuffled >> 24u));
    let high = table_row(SOBOL_ROWS + 256u + ((shuffled >> 16u) & 255u));
    return vec4f(
        scrambled_fraction(low.x, high.x, seed + 1u),
        scrambled_fraction(low.y, high.y, seed + 2u),
        scrambled_fraction(low.z, high.z, seed + 3u),
        scrambled_fraction(low.w, high.w, seed + 4u),
    );
}

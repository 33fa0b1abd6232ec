// The mean of each pixel's samples. With BY_DEPTH they were not cleared, and count only where something was drawn.

@group(0) @binding(0) var samples: texture_multisampled_2d<f32>;
@group(0) @binding(1) var depths: texture_depth_multisampled_2d;
@group(0) @binding(2) var mean: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn compute_main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(mean)) { return; }
    var sum = vec4f(0.0);
    for (var index = 0; index < SAMPLES; index++) {
        let is_empty = BY_DEPTH && textureLoad(depths, id.xy, index) == 0.0;
        sum += select(textureLoad(samples, id.xy, index), vec4f(0.0, 0.0, 0.0, 1.0), is_empty);
    }
    textureStore(mean, id.xy, sum / f32(SAMPLES));
}

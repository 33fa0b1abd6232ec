// Orange, which shows on black, white and grey alike.
@fragment
fn fragment_main(in: Varyings) -> @location(0) vec4f { return 0.45 * vec4f(1.0, 0.3, 0.02, 1.0); }

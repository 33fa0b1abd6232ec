// The albedo table, between its entries. The GGX lobe returns f0·x + y of uniform light, and a white sheen z.
fn table_entry(n_dot_v: f32, roughness: f32) -> vec3f { return vec3f(); }

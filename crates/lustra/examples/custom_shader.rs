//! A flag that waves, has stripes and holes, and still gets Lustra's light and shadow.
//!
//!     cargo run --release --example custom_shader

use lustra::{AlphaMode, Material, Mesh, Node, Renderer, Scene, Settings, Shader};

const FLAG: &str = "
struct Wind { height: f32, stripe: vec3f }
@group(0) @binding(0) var<uniform> wind: Wind;

fn vertex(given: Vertex) -> Vertex {
    var v = given;
    v.position.z += wind.height * sin(6.0 * v.position.x);
    v.normal = vec3f(-6.0 * wind.height * cos(6.0 * v.position.x), 0.0, 1.0);
    return v;
}

fn surface(f: Fragment, given: Surface) -> Surface {
    var s = given;
    s.base_color = mix(s.base_color, wind.stripe, step(0.5, fract(f.uv.y * 3.0)));
    s.alpha = 2.0 * length(fract(f.uv * vec2f(6.0, 3.0)) - 0.5);
    return s;
}";

fn main() -> Result<(), lustra::Error> {
    let uvs: Vec<[f32; 2]> = (0..130u8).map(|i| [f32::from(i / 2) / 64.0, f32::from(i % 2)]).collect();
    let positions = uvs.iter().map(|[u, v]| [2.0 * u, 1.0 - v, 0.0]).collect();
    let indices = (0..64).flat_map(|i| [0, 1, 3, 0, 3, 2].map(|corner| 2 * i + corner)).collect();
    let cloth = Mesh::triangles(positions, indices)?.uvs(0, uvs)?.smooth_normals();

    let shader = Shader::v1(FLAG)?.parameter("height", &[0.1])?.parameter("stripe", &[0.7, 0.05, 0.05])?.reach(0.1)?;
    let mut scene = Scene::new();
    let material = scene.add_material(
        Material::new("flag").with_double_sided(true).with_alpha_mode(AlphaMode::Mask).with_shader(shader),
    );
    let mesh = scene.add_mesh(cloth, material)?;
    scene.add_node(Node::new().mesh(mesh))?;
    // The CPU back end cannot run WGSL. Adapter 0 is the best GPU, or else a software driver.
    Renderer::builder()
        .adapter("0")
        .build()?
        .render(&scene, &Settings::new().size(480, 360).sun([-1.0, 2.0, 1.0]).ground(true))?
        .save("flag.png")
}

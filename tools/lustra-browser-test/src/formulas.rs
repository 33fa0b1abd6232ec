//! One case for each pass, whose middle pixel a formula gives.

use std::f32::consts::PI;

use lustra::*;

pub const SIDE: u32 = 33;

pub struct Case {
    pub name: &'static str,
    pub scene: Scene,
    pub settings: Settings,
    /// The green of the middle pixel.
    pub due: f32,
}

/// Squares that face +Z, each with its centre and half its side.
fn squares(parts: Vec<([f32; 3], f32, Material)>) -> Result<Scene, Error> {
    let (mut scene, corners) = (Scene::new(), [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]);
    for (centre, half, material) in parts {
        let mesh = Mesh::triangles(corners.map(|[x, y]| [half * x, half * y, 0.0]).into(), vec![0, 1, 2, 0, 2, 3])?;
        let material = scene.add_material(material);
        let mesh = scene.add_mesh(mesh.uvs(0, corners.into())?.smooth_normals(), material)?;
        scene.add_node(Node::new().mesh(mesh).instances(vec![Instance::at([50.0, 0.0, 0.0]), Instance::at(centre)]))?;
    }
    Ok(scene)
}

const CUSTOM: &str = "
    struct Knobs { gain: f32 }
    @group(0) @binding(0) var<uniform> knobs: Knobs;
    @group(0) @binding(1) var picture: texture_2d<f32>;
    @group(0) @binding(2) var picture_sampler: sampler;
    fn vertex(given: Vertex) -> Vertex { var v = given; v.position.x -= 2.0; return v; }
    fn surface(f: Fragment, given: Surface) -> Surface {
        var s = given;
        s.base_color *= knobs.gain * textureSample(picture, picture_sampler, f.uv).rgb;
        return s;
    }";

/// Every layer, and more textures than there are samplers. Nothing in it absorbs light.
fn everything(flat: impl Fn([u8; 4]) -> Result<Texture, Error>) -> Result<Material, Error> {
    use Property as P;
    use Slot::*;
    let mut material = Material::new("everything").with_texture(Normal, flat([128, 128, 255, 255])?);
    for property in [
        P::Roughness,
        P::Transmission,
        P::Thickness,
        P::Dispersion,
        P::Clearcoat,
        P::SheenColor,
        P::Anisotropy,
        P::DiffuseTransmission,
    ] {
        material = material.with(property, 0.5)?;
    }
    for slot in [
        BaseColor,
        Roughness,
        Metallic,
        Occlusion,
        Emissive,
        SpecularWeight,
        SpecularTint,
        Transmission,
        Thickness,
        Clearcoat,
        SheenColor,
        DiffuseTransmissionColor,
    ] {
        material = material.with_texture(slot, flat([255; 4])?);
    }
    material.with(P::Iridescence, 0.001)
}

pub fn cases() -> Result<Vec<Case>, Error> {
    let flat = |texel: [u8; 4]| Texture::new(2, 2, vec![texel; 4]);
    let camera = Camera::new().eye([0.0, 0.0, 4.0]).target([0.0; 3]);
    let dark =
        Settings::new().size(SIDE, SIDE).camera(camera).environment(Environment::none()).quality(Quality::Interactive);
    let (sunlit, white) = (
        dark.clone().sun([0.0, 0.0, 1.0]).sun_intensity(1.0),
        dark.clone().environment(Environment::uniform([1.0; 3])?),
    );
    let grey = Material::new("grey").with(Property::BaseColor, 0.5)?.with(Property::Roughness, 0.5)?;
    let matte = grey.clone().with(Property::SpecularWeight, 0.0)?;
    let alone = |material: Material| squares(vec![([0.0; 3], 1.0, material)]);

    let custom = Shader::v1(CUSTOM)?.parameter("gain", &[1.5])?.data_texture("picture", &flat([204; 4])?)?;
    let mask = matte.clone().with_alpha_mode(AlphaMode::Mask).with_texture(Slot::Alpha, flat([255; 4])?);
    let veil = |color: f32| {
        Material::new("veil")
            .with_unlit(true)
            .with_alpha_mode(AlphaMode::Blend)
            .with(Property::Alpha, 0.5)?
            .with(Property::BaseColor, color)
    };
    let mut lamps = alone(matte.clone())?;
    for _ in 0..100 {
        lamps.add_node(Node::new().at([0.0, 0.0, 0.1]).light(Light::point(1e-4).range(0.2)))?;
    }
    // The roof blocks all but the sky near the horizon, and is culled from the camera's side.
    let mut roofed = alone(matte.clone())?;
    let black = roofed.add_material(matte.clone().with(Property::BaseColor, 0.0)?);
    let roof = roofed.add_mesh(
        Mesh::triangles(vec![[-9.0, -9.0, 0.5], [0.0, 12.0, 0.5], [9.0, -9.0, 0.5]], vec![0, 1, 2])?,
        black,
    )?;
    roofed.add_node(Node::new().mesh(roof))?;

    let case = |name, scene, settings, due| Case { name, scene, settings, due };
    Ok(vec![
        case("physical", alone(grey.clone())?, sunlit.clone(), 0.20372),
        case("one sample", alone(grey)?, sunlit.clone().samples(1), 0.20372),
        // 0.735 × 0.3 in display space, under the ambient term alone.
        case(
            "stylized",
            alone(matte.clone())?,
            sunlit.clone().shading(Shading::Stylized).sun_intensity(0.0).shadows(false),
            0.0399,
        ),
        case(
            "custom",
            squares(vec![([2.0, 0.0, 0.0], 1.0, matte.clone().with_shader(custom))])?,
            sunlit.clone(),
            0.5 * 1.5 * 0.8 / PI,
        ),
        case(
            "shadow",
            squares(vec![([0.0; 3], 1.0, matte.clone()), ([0.8, 0.0, 0.8], 0.4, mask)])?,
            sunlit.sun([1.0, 0.0, 1.0]),
            0.0,
        ),
        case("clustered lights", lamps, dark.clone().shadows(false), 0.5 * (1.0 - 0.0625) / PI),
        case("open sky", alone(matte)?, white.clone().ground(true).background(Background::Environment).samples(8), 0.5),
        case("occluded sky", roofed, white.clone(), 0.0),
        case("blended", squares(vec![([0.0, 0.0, 0.5], 1.0, veil(0.2)?), ([0.0; 3], 1.0, veil(1.0)?)])?, dark, 0.35),
        case("every layer", alone(everything(flat)?)?, white.background(Background::Environment), 1.0),
    ])
}

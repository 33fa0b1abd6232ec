//! USD and MaterialX. The boxes of the fixture are those of OpenUSD's `BBoxCache`, which also wrote its binary twin.

use glam::Vec2;
use lustra_formats::{LoadError, LoadOptions, Loaded, MemoryResolver, load};
use lustra_scene::{AlphaMode, Axis, Lens, Slot, Wrap};

use crate::promises::{STAGE_WITH_DOCUMENT, side_files, tga};
use crate::support::*;

const FACE: &str = "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]\nint[] faceVertexCounts = [3]
int[] faceVertexIndices = [0, 1, 2]\nuniform token subdivisionScheme = \"none\"
texCoord2f[] primvars:st = [(0, 0), (1.5, 0), (0, 1)] (interpolation = \"vertex\")\n";

fn layer(body: &str) -> Vec<u8> {
    format!("#usda 1.0\n{body}\n").into_bytes()
}

fn usda(body: &str, files: &[(&str, &[u8])]) -> Result<Loaded, LoadError> {
    try_load("m.usda", layer(body), files)
}

/// A triangle whose material `M` has the shader `id`, with `inputs`, beside `nodes`.
fn shaded(id: &str, inputs: &str, nodes: &str, files: &[(&str, &[u8])]) -> Loaded {
    let output = if id.starts_with("ND_") { "mtlx:surface" } else { "surface" };
    let material = format!(
        "def Material \"M\" {{\ntoken outputs:{output}.connect = </M/S.outputs:out>
        def Shader \"S\" {{\nuniform token info:id = \"{id}\"\n{inputs}\ntoken outputs:out\n}}\n{nodes}\n}}"
    );
    usda(&format!("def Mesh \"Face\" {{\n{FACE}rel material:binding = </M>\n}}\n{material}"), files).unwrap()
}

#[test]
fn text_and_binary_have_the_same_stage() {
    for name in ["everything.usda", "everything.usdc"] {
        let loaded = load_fixture(name);
        assert_eq!((loaded.scene.up, loaded.scene.metres_per_unit, warnings(&loaded)), (Axis::Z, Some(0.5), vec![]));
        assert_fills(&loaded, None, [0.0, -1.0, -1.0], [21.0, 1.0, 1.0]);
        assert_fills(&loaded, Some(0.5), [0.0, -1.0, -1.0], [21.0, 1.0, 2.0]);
        let stage = stage_at(&loaded, None);
        assert_eq!(stage.triangle_count(), 3 + 2 * 12);
        assert_eq!(["Paint", "Lacquer"].map(|name| batch_of(&stage, name).geometry.triangle_count()), [2, 1]);
        assert!(
            matches!(stage.cameras[0].camera.lens, Lens::Perspective { fov_y } if (fov_y.to_degrees() - 90.0).abs() < 1e-3)
        );
        assert_near(stage.lights[0].light.color, [1.0, 0.5, 0.25]);
    }
}

#[test]
fn a_preview_surface_has_its_texture_graph() {
    let loaded = load_fixture("everything.usda");
    let paint = material(&loaded, "Paint");
    assert_eq!((paint.factors.metallic, paint.factors.ior), (0.25, 1.75));
    assert_near(paint.factors.base_color, [1.0; 3]);
    let color = &paint.textures[&Slot::BaseColor];
    assert_eq!(color.sampler.wrap, [Wrap::Mirror, Wrap::Clamp]);
    // (1, 1) is scaled to (2, 3), turned to (−3, 2) and moved to (−2.75, 2.5). Ours run from the top.
    assert_near(color.transform.transform_point2(Vec2::new(1.0, 0.0)).extend(0.0), [-2.75, -1.5, 0.0]);
    let grey = &paint.textures[&Slot::Roughness];
    for (texel, level) in [0.0, 100.0 / 255.0, 1.0].into_iter().enumerate() {
        let stored = grey.image.value(texel).dot(grey.channel.unwrap_or(lustra_scene::Channel::G).weights());
        assert!((paint.factors.roughness * grey.scalar(stored) - (0.5 * level + 0.25)).abs() < 0.004);
    }
}

#[test]
fn a_preview_surface_has_the_specifications_defaults_and_threshold() {
    let plain = shaded("UsdPreviewSurface", "float inputs:opacity = 0.6\nfloat inputs:opacityThreshold = 0.4", "", &[]);
    let plain = material(&plain, "M");
    assert_near(plain.factors.base_color, [0.18; 3]);
    assert_eq!((plain.factors.roughness, plain.factors.alpha_cutoff, plain.alpha_mode), (0.5, 0.4, AlphaMode::Mask));
}

#[test]
fn the_display_colour_stands_in_for_a_missing_image() {
    let text = String::from_utf8(fixture("everything.usda")).unwrap();
    let text = text.replace(
        "rel material:binding = </World/Paint>",
        "rel material:binding = </World/Paint>\ncolor3f[] primvars:displayColor = [(0, 0.5, 1)]",
    );
    let loaded = try_load("m.usda", text, &[]).unwrap();
    assert_warns(&loaded, "missing-texture", "colour.tga");
    assert_near(material(&loaded, "Paint").factors.base_color, [0.0, 0.5, 1.0]);
}

#[test]
fn udim_tiles_are_found() {
    let image = "def Shader \"T\" {\nuniform token info:id = \"UsdUVTexture\"\nasset inputs:file = @t.<UDIM>.tga@\nfloat3 outputs:rgb\n}";
    let (red, blue) = (tga(1, &[[255, 0, 0, 255]]), tga(1, &[[0, 0, 255, 255]]));
    let inputs = "color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>";
    let loaded = shaded("UsdPreviewSurface", inputs, image, &[("t.1001.tga", &red), ("t.1002.tga", &blue)]);
    let tiles = material(&loaded, "M").textures[&Slot::BaseColor].tiles.clone().unwrap();
    assert!(tiles.values().map(|image| image.texels[0]).eq([[255, 0, 0, 255], [0, 0, 255, 255]]));
}

#[test]
fn each_materialx_surface_is_read_in_its_own_units() {
    let loaded = load_fixture("everything.usda");
    let open = material(&loaded, "Lacquer").factors.clone();
    assert_near(open.base_color, [0.4, 0.2, 0.1]);
    assert_eq!((open.roughness, open.clearcoat), (0.3, 0.75));
    assert_close(open.iridescence_thickness_max, 300.0);

    let inputs =
        "float inputs:base = 0.5\ncolor3f inputs:base_color = (1, 0.5, 0)\nfloat inputs:thin_film_thickness = 250
        float inputs:specular_IOR = 1.33\nfloat inputs:transmission = 0.25";
    let standard = material(&shaded("ND_standard_surface_surfaceshader", inputs, "", &[]), "M").factors.clone();
    assert_eq!((standard.roughness, standard.ior, standard.transmission), (0.2, 1.33, 0.25));
    assert_close(standard.iridescence_thickness_max, 250.0);

    let gltf = shaded("ND_gltf_pbr_surfaceshader", "float inputs:roughness = 0.125", "", &[]);
    assert_eq!((material(&gltf, "M").factors.roughness, material(&gltf, "M").factors.metallic), (0.125, 1.0));
}

#[test]
fn a_node_that_is_not_run_is_named() {
    let noise = "def Shader \"N\" {\nuniform token info:id = \"ND_fractal3d_float\"\nfloat outputs:out\n}";
    let inputs = "float inputs:specular_roughness.connect = </M/N.outputs:out>";
    assert_warns(&shaded("ND_open_pbr_surface_surfaceshader", inputs, noise, &[]), "unsupported-node", "fractal3d");
}

#[test]
fn a_materialx_document_beside_the_stage_gives_its_materials() {
    let files = side_files(&fixture("everything.mtlx"));
    let loaded = load("m.usda", STAGE_WITH_DOCUMENT, &files, &LoadOptions::default()).unwrap();
    let own = material(&loaded, "M");
    assert_eq!(
        (own.factors.metallic, own.textures[&Slot::BaseColor].image.width, warnings(&loaded)),
        (0.75, 3, vec![])
    );
}

#[test]
fn a_stage_is_composed_with_payloads_instances_and_variants_and_without_guides() {
    let part = layer(
        "(defaultPrim = \"P\")\ndef Xform \"P\" (variants = {string size = \"small\"}\nprepend variantSets = \"size\") {
        variantSet \"size\" = {\n\"small\" {\ndef Cube \"C\" {}\n}\n\"large\" {\ndef Cube \"C\" {\ndouble size = 6\n}\n}\n}
        def Sphere \"Guide\" {\ndouble radius = 99\nuniform token purpose = \"guide\"\n}\n}",
    );
    let moved = layer(
        "over \"B\" {\ndouble3 xformOp:translate = (10, 0, 0)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n}",
    );
    let top = layer(
        "(subLayers = [@./moved.usda@])\ndef \"A\" (payload = @parts/part.usda@) {}
        def \"C\" (references = @./parts/part.usda@\ninstanceable = true) {}
        def \"B\" (references = @./parts/part.usda@\ninstanceable = true) {}",
    );
    let files = MemoryResolver::from_iter([("parts/part.usda", part), ("moved.usda", moved)]);
    let chosen = |name: Option<&str>| {
        let variant_selections = name.map(|name| ("size".to_owned(), name.to_owned())).into_iter().collect();
        load("m.usda", &top, &files, &LoadOptions { variant_selections, ..LoadOptions::default() })
    };
    let loaded = chosen(None).unwrap();
    assert_fills(&loaded, None, [-1.0; 3], [11.0, 1.0, 1.0]);
    assert_eq!((loaded.scene.meshes.len(), loaded.scene.metres_per_unit), (2, Some(0.01)));
    assert_eq!(loaded.report.variant_sets["size"].len(), 2);
    assert_fills(&chosen(Some("large")).unwrap(), None, [-3.0; 3], [13.0, 3.0, 3.0]);
    assert!(chosen(Some("huge")).unwrap_err().to_string().contains("large"));
}

#[test]
fn a_skeleton_and_a_blend_shape_move_their_mesh() {
    let identity = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))";
    let stage = format!(
        "(timeCodesPerSecond = 1)\ndef SkelRoot \"R\" {{
        def Skeleton \"S\" (prepend apiSchemas = [\"SkelBindingAPI\"]) {{\nuniform token[] joints = [\"a\", \"a/b\"]
        uniform matrix4d[] bindTransforms = [{identity}, {identity}]\nuniform matrix4d[] restTransforms = [{identity}, {identity}]
        rel skel:animationSource = </R/A>\n}}
        def SkelAnimation \"A\" {{\nuniform token[] joints = [\"a/b\"]\nquatf[] rotations = [(1, 0, 0, 0)]\nhalf3[] scales = [(1, 1, 1)]
        float3[] translations.timeSamples = {{0: [(0, 0, 0)], 2: [(4, 0, 0)]}}
        uniform token[] blendShapes = [\"lift\"]\nfloat[] blendShapeWeights.timeSamples = {{0: [0], 2: [1]}}\n}}
        def Mesh \"Face\" (prepend apiSchemas = [\"SkelBindingAPI\"]) {{\n{FACE}rel skel:skeleton = </R/S>
        int[] primvars:skel:jointIndices = [0, 1, 0] (interpolation = \"vertex\"\nelementSize = 1)
        float[] primvars:skel:jointWeights = [1, 1, 1] (interpolation = \"vertex\"\nelementSize = 1)
        uniform token[] skel:blendShapes = [\"lift\"]\nrel skel:blendShapeTargets = </R/Face/Lift>
        def BlendShape \"Lift\" {{\nuniform vector3f[] offsets = [(0, 0, 6)]\nuniform int[] pointIndices = [2]\n}}\n}}\n}}"
    );
    assert_fills(&usda(&stage, &[]).unwrap(), Some(1.0), [0.0; 3], [3.0, 1.0, 3.0]);
}

#[test]
fn missing_layers_are_told_of_and_cycles_and_deep_stacks_end() {
    let cube = "def Cube \"C\" {}";
    assert_warns(
        &usda(&format!("def \"A\" (references = @gone.usda@) {{}}\n{cube}"), &[]).unwrap(),
        "missing-layer",
        "gone",
    );
    let told = |result: Result<Loaded, LoadError>| match result {
        Ok(loaded) => loaded.diagnostics.iter().map(ToString::to_string).collect::<String>(),
        Err(error) => error.to_string(),
    };
    let inner =
        told(usda(&format!("def \"A\" (references = </B>) {{}}\ndef \"B\" (references = </A>) {{}}\n{cube}"), &[]));
    assert!(inner.to_lowercase().contains("cycl"), "{inner}");
    let looped = layer(&format!("(subLayers = [@b.usda@])\n{cube}"));
    let outer = told(try_load("m.usda", &looped, &[("b.usda", &looped)]));
    assert!(outer.to_lowercase().contains("cycl"), "{outer}");

    let stack = |depth: usize| {
        let body = |at: usize| if at == depth { cube.to_owned() } else { format!("(subLayers = [@{}.usda@])", at + 1) };
        let files = MemoryResolver::from_iter((1..=depth).map(|at| (format!("{at}.usda"), layer(&body(at)))));
        load("m.usda", &layer(&body(0)), &files, &LoadOptions::default())
    };
    assert_fills(&stack(120).unwrap(), None, [-1.0; 3], [1.0; 3]);
    assert_fails(stack(5000), "limit-exceeded", "nesting");
    let nested = |depth: usize| usda(&format!("{}{cube}{}", "def \"A\" {\n".repeat(depth), "\n}".repeat(depth)), &[]);
    assert_fills(&nested(120).unwrap(), None, [-1.0; 3], [1.0; 3]);
    assert_fails(nested(100_000), "limit-exceeded", "nesting");
}

use crate::support::*;

#[test]
fn a_converted_model_draws_the_same_picture() {
    let folder = Folder::new();
    assert_eq!(folder.run("convert square.obj"), (0, String::new(), String::new()));
    assert_eq!(folder.run(&format!("compare square.obj square.glb {QUICK}")).1, "0.000000\n");
}

#[test]
fn nothing_is_written_on_an_error_over_an_input_or_under_strict_with_a_loss() {
    let folder = Folder::new();
    folder.write("paint.mtl", "newmtl paint\nKd 3 3 3\n");
    for (arguments, due, words) in [
        ("broken.obj -o a.glb", 1, "broken.obj:2"),
        ("square.obj -o a.glb --strict", 1, "[conversion-loss]"),
        ("square.obj -o a.gltf", 2, ".glb"),
    ] {
        let (status, _, said) = folder.run(&format!("convert {arguments}"));
        assert!(status == due && said.contains(words) && !folder.has("a.glb"), "{said}");
    }
    assert_eq!(folder.run("convert square.obj -o a.glb").0, 0);
    let (status, _, said) = folder.run("convert a.glb");
    assert!(status == 1 && said.contains("is an input"), "{said}");
}

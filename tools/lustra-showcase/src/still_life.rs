//! The showcase, as OBJ and MTL. It has no normals, so Lustra generates them all.

use std::fmt::Write;
use std::path::Path;

use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::shapes::Shape;

const MATERIALS: &str = "\
newmtl planks
Ks 0.3 0.3 0.3
Pr 0.7
map_Kd planks.png
bump -bm 0.4 planks-height.png

newmtl stencil
Ks 0.3 0.3 0.3
Pr 0.6
map_Kd stencil.png
bump -bm 0.4 planks-height.png

newmtl steel
Pr 0.45
Pm 1
map_Kd steel.png

newmtl chrome
Kd 0.95 0.95 0.96
Pr 0.04
Pm 1

newmtl panel
Kd 0.10 0.47 0.50
Ks 0.5 0.5 0.5
Ns 150
map_d holes.png
";

/// Each ball's name, index of refraction and `Ks`. MTL's `Ks` takes the specular weight to 0 but otherwise
/// scales the head-on reflectance alone, so `scripts/showcase` sets the half weight itself.
const BALLS: [(&str, f32, f32); 7] = [
    ("no_weight", 1.5, 0.0),
    ("half_weight", 1.5, 0.5),
    ("ior_1.33", 1.33, 0.5),
    ("ior_1.5", 1.5, 0.5),
    ("ior_1.8", 1.8, 0.5),
    ("ior_2.4", 2.42, 0.5),
    ("ior_3.5", 3.5, 0.5),
];

/// A box of side 1 on the floor, with steel along its edges.
fn crate_parts() -> Vec<(&'static str, Shape)> {
    let sides =
        (0..6).map(|side| (if side < 2 { "stencil" } else { "planks" }, Shape::box_side(Vec3::splat(0.96), side)));
    let corners = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
    let edges = (0..3).flat_map(|axis| corners.map(|corner| (axis, corner * 0.465)));
    let bars = edges.flat_map(|(axis, corner)| {
        let turned = move |v: Vec3| Vec3::new(v[axis], v[(axis + 1) % 3], v[(axis + 2) % 3]);
        Shape::cuboid(turned(Vec3::new(0.07, 0.07, 0.86))).map(move |side| side.moved(turned(corner.extend(0.0))))
    });
    let cap_places = corners.into_iter().flat_map(|corner| [corner.extend(1.0), corner.extend(-1.0)]);
    let caps =
        cap_places.flat_map(|corner| Shape::cuboid(Vec3::splat(0.11)).map(move |side| side.moved(corner * 0.455)));
    sides
        .chain(bars.chain(caps).map(|shape| ("steel", shape)))
        .map(|(name, shape)| (name, shape.moved(0.51 * Vec3::Y)))
        .collect()
}

fn parts() -> Vec<(&'static str, Shape)> {
    let stand = |scale: f32, turn: f32, at: Vec3| {
        Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_rotation_y(turn), at)
    };
    let ball = |radius: f32, x: f32, z: f32| Shape::sphere().placed(stand(radius, 0.0, Vec3::new(x, radius, z)));
    let crate_place = stand(1.25, -0.35, Vec3::new(-1.3, 0.0, -0.45));
    let mut parts: Vec<_> = crate_parts().into_iter().map(|(name, shape)| (name, shape.placed(crate_place))).collect();
    parts.push(("chrome", ball(0.56, 0.2, -0.05)));
    let panel_place = stand(1.0, -0.3, Vec3::new(1.4, 0.75, -0.55));
    parts.push(("panel", Shape::rectangle(Vec2::splat(1.45)).placed(panel_place)));
    for x in [-0.75, 0.75] {
        let post = Shape::cuboid(Vec3::new(0.06, 1.5, 0.06)).map(|side| side.moved(x * Vec3::X));
        let foot = Shape::cuboid(Vec3::new(0.08, 0.05, 0.5)).map(|side| side.moved(Vec3::new(x, -0.725, 0.0)));
        parts.extend(post.chain(foot).map(|shape| ("steel", shape.placed(panel_place))));
    }
    parts.extend((0..).zip(BALLS).map(|(place, (name, ..))| (name, ball(0.24, 0.58 * (place as f32 - 3.0), 1.2))));
    parts
}

pub fn write(folder: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let (mut obj, mut mtl, mut first) = ("mtllib showcase.mtl\n".to_owned(), MATERIALS.to_owned(), 1);
    for (name, ior, ks) in BALLS {
        write!(mtl, "\nnewmtl {name}\nKd 0.62 0.09 0.08\nKs {ks} {ks} {ks}\nNi {ior}\nPr 0.12\n")?;
    }
    for (material, shape) in parts() {
        for (position, uv) in shape.positions.iter().zip(&shape.uvs) {
            writeln!(obj, "v {:.5} {:.5} {:.5}\nvt {:.5} {:.5}", position.x, position.y, position.z, uv.x, uv.y)?;
        }
        writeln!(obj, "usemtl {material}")?;
        for quad in &shape.quads {
            writeln!(obj, "f {}", quad.map(|corner| format!("{0}/{0}", first + corner)).join(" "))?;
        }
        first += shape.positions.len();
    }
    std::fs::write(folder.join("showcase.mtl"), mtl)?;
    Ok(std::fs::write(folder.join("showcase.obj"), obj)?)
}

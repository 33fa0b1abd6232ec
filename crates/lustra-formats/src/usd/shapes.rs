//! USD's implicit shapes as polygons.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};
use openusd::usd::Prim;

use super::values::Clock;
use crate::error::Result;
use crate::mesh::{Attribute, Domain, Normals, PolygonMesh};

/// The sides around an axis, and twice the steps from pole to pole.
const SIDES: u32 = 64;

/// A radius and a height, with the normal there in the same terms.
type ProfilePoint = (Vec2, Vec2);

/// `None` if `kind` is no shape.
pub(super) fn read(prim: &Prim, kind: &str, clock: Clock) -> Result<Option<PolygonMesh>> {
    let number = |name: &str, default: f32| clock.number(prim, name, default.into()).map(|number| number as f32);
    let radii = |default: f32| {
        Ok::<_, crate::LoadError>([
            number("radiusBottom", number("radius", default)?)?,
            number("radiusTop", number("radius", default)?)?,
        ])
    };
    let mut mesh = match kind.trim_end_matches("_1") {
        "Cube" => cube(0.5 * number("size", 2.0)?),
        "Plane" => quads(
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
                .map(|corner| Vec2::from(corner).extend(0.0))
                .map(|it| it.to_array())
                .into(),
        ),
        "Sphere" => lathe(&[capsule([number("radius", 1.0)?; 2], 0.0)]),
        "Capsule" => lathe(&[capsule(radii(0.5)?, number("height", 1.0)?)]),
        "Cylinder" => lathe(&frustum(radii(1.0)?, number("height", 2.0)?)),
        "Cone" => lathe(&frustum([number("radius", 1.0)?, 0.0], number("height", 2.0)?)),
        _ => return Ok(None),
    };
    let axis = clock.word(prim, "axis")?;
    if kind == "Plane" {
        // The width lies along x, or along z where x is the axis.
        let [width, length] = [number("width", 2.0)?, number("length", 2.0)?];
        let half = 0.5
            * if matches!(axis.as_str(), "X" | "Y") {
                Vec3::new(length, width, 0.0)
            } else {
                Vec3::new(width, length, 0.0)
            };
        mesh.positions.iter_mut().for_each(|position| *position = (Vec3::from(*position) * half).into());
    }
    let turns = ["Z", "X", "Y"].iter().position(|own| *own == axis).unwrap_or(0);
    mesh.positions.iter_mut().for_each(|position| position.rotate_right(turns));
    if let Normals::Given(normals) = &mut mesh.normals {
        normals.values.iter_mut().for_each(|normal| normal.rotate_right(turns));
    }
    Ok(Some(mesh))
}

fn quads(positions: Vec<[f32; 3]>) -> PolygonMesh {
    let uvs = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].into_iter().cycle().take(positions.len()).collect();
    PolygonMesh {
        corners: (0..positions.len() as u32).collect(),
        face_sizes: vec![4; positions.len() / 4],
        positions,
        normals: Normals::Flat,
        uvs: vec![(String::new(), Attribute::new(Domain::Position, uvs))],
        ..PolygonMesh::default()
    }
}

fn cube(half: f32) -> PolygonMesh {
    let face = |(turns, side): (usize, f32)| {
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| {
            let mut corner = [side * x * half, y * half, side * half];
            corner.rotate_right(turns);
            corner
        })
    };
    quads((0..3).flat_map(|turns| [(turns, -1.0), (turns, 1.0)]).flat_map(face).collect())
}

fn capsule([bottom, top]: [f32; 2], height: f32) -> Vec<ProfilePoint> {
    let quarter = |radius: f32, centre: f32, start: f32| {
        let normals = (0..=SIDES / 4)
            .map(move |step| Vec2::from_angle(start + TAU * step as f32 / SIDES as f32).max(Vec2::NEG_Y));
        normals.map(move |normal| (radius * normal + centre * Vec2::Y, normal))
    };
    quarter(bottom, -0.5 * height, -FRAC_PI_2)
        .chain(quarter(top, 0.5 * height, 0.0).skip(usize::from(height == 0.0)))
        .collect()
}

fn frustum([bottom, top]: [f32; 2], height: f32) -> Vec<Vec<ProfilePoint>> {
    let (low, high) = (Vec2::new(bottom, -0.5 * height), Vec2::new(top, 0.5 * height));
    let side = -(high - low).perp().normalize_or(Vec2::Y);
    let lid = (top != 0.0).then(|| vec![(high, Vec2::Y), (high.with_x(0.0), Vec2::Y)]);
    [vec![(low.with_x(0.0), Vec2::NEG_Y), (low, Vec2::NEG_Y)], vec![(low, side), (high, side)]]
        .into_iter()
        .chain(lid)
        .collect()
}

/// Turns each of `profiles`, which rise, about the z axis.
fn lathe(profiles: &[Vec<ProfilePoint>]) -> PolygonMesh {
    let (mut mesh, mut normals, mut uvs) = (PolygonMesh::default(), Vec::new(), Vec::new());
    for profile in profiles {
        for (row, &(point, normal)) in profile.iter().enumerate() {
            for column in 0..=SIDES {
                let (around, here) =
                    (Vec2::from_angle(TAU * (column % SIDES) as f32 / SIDES as f32), mesh.positions.len() as u32);
                mesh.positions.push((point.x * around).extend(point.y).into());
                normals.push((normal.x * around).extend(normal.y).to_array());
                uvs.push([column as f32 / SIDES as f32, 1.0 - row as f32 / (profile.len() - 1) as f32]);
                if row > 0 && column > 0 {
                    mesh.corners.extend([here - SIDES - 2, here - SIDES - 1, here, here - 1]);
                    mesh.face_sizes.push(4);
                }
            }
        }
    }
    (mesh.normals, mesh.uvs) = (
        Normals::Given(Attribute::new(Domain::Position, normals)),
        vec![(String::new(), Attribute::new(Domain::Position, uvs))],
    );
    mesh
}

//! The polygons of meshes, points and curves.

use glam::{Mat4, Vec3, Vec4};
use lustra_scene::Code;
use openusd::usd::Prim;

use super::Reader;
use super::values::{Clock, arrays};
use crate::error::{Result, malformed};
use crate::mesh::{Attribute, Domain, Normals, PolygonMesh};

/// The lines that one cubic segment is drawn with.
const STEPS: usize = 6;

fn positions(prim: &Prim, clock: Clock) -> Result<Vec<[f32; 3]>> {
    Ok(clock.get(prim, "points")?.map(arrays).unwrap_or_default())
}

impl Reader<'_> {
    pub(super) fn polygons(&self, prim: &Prim) -> Result<PolygonMesh> {
        let clock = self.clock;
        let given = self
            .primvar(prim, "primvars:normals", arrays)?
            .map_or_else(|| self.primvar(prim, "normals", arrays), |given| Ok(Some(given)))?;
        let is_subdivided = !matches!(clock.word(prim, "subdivisionScheme")?.as_str(), "none" | "bilinear");
        if is_subdivided {
            self.report(Code::Interpreted, prim, "a subdivision surface is drawn as its control mesh");
        }
        Ok(PolygonMesh {
            positions: positions(prim, clock)?,
            corners: clock.indices(prim, "faceVertexIndices")?,
            face_sizes: clock.indices(prim, "faceVertexCounts")?,
            normals: given.map_or(if is_subdivided { Normals::Smooth } else { Normals::Flat }, Normals::Given),
            ..PolygonMesh::default()
        })
    }
}

/// Takes out the faces that are holes, and reverses those of a left-handed mesh.
pub(super) fn open_holes_and_orient(mesh: &mut PolygonMesh, prim: &Prim, clock: Clock) -> Result<()> {
    let (holes, is_left_handed) =
        (clock.indices(prim, "holeIndices")?, clock.word(prim, "orientation")? == "leftHanded");
    // Building refuses a mesh whose counts are wrong.
    if (holes.is_empty() && !is_left_handed)
        || mesh.face_sizes.iter().map(|&size| u64::from(size)).sum::<u64>() != mesh.corners.len() as u64
    {
        return Ok(());
    }
    let holes: rustc_hash::FxHashSet<u32> = holes.into_iter().collect();
    let mut order = Vec::new();
    for (span, _) in mesh.faces().zip(0..).filter(|(_, face)| !holes.contains(face)) {
        let start = order.len();
        order.extend(span);
        if is_left_handed {
            order[start..].reverse();
        }
    }
    fn reorder<T>(attribute: &mut Attribute<T>, order: &[usize]) {
        if attribute.domain == Domain::Corner {
            let index = |&corner: &usize| {
                attribute
                    .indices
                    .as_ref()
                    .map_or(corner as u32, |indices| indices.get(corner).copied().unwrap_or(u32::MAX))
            };
            attribute.indices = Some(order.iter().map(index).collect());
        }
    }
    if let Normals::Given(normals) = &mut mesh.normals {
        reorder(normals, &order);
    }
    mesh.uvs.iter_mut().for_each(|(_, uvs)| reorder(uvs, &order));
    mesh.colors.iter_mut().for_each(|(_, colors)| reorder(colors, &order));
    mesh.corners = order.iter().map(|&corner| mesh.corners[corner]).collect();
    holes.iter().for_each(|&face| mesh.face_sizes.get_mut(face as usize).into_iter().for_each(|size| *size = 0));
    Ok(())
}

pub(super) fn points(prim: &Prim, clock: Clock) -> Result<PolygonMesh> {
    let normals =
        clock.get(prim, "normals")?.map(|normals| Normals::Given(Attribute::new(Domain::Position, arrays(normals))));
    let mut mesh = PolygonMesh {
        positions: positions(prim, clock)?,
        normals: normals.unwrap_or(Normals::Flat),
        ..PolygonMesh::default()
    };
    mesh.make_points();
    Ok(mesh)
}

pub(super) fn curves(prim: &Prim, clock: Clock) -> Result<PolygonMesh> {
    let (controls, wrap) = (positions(prim, clock)?, clock.word(prim, "wrap")?);
    // The weights of four control points are the basis times (t³, t², t, 1).
    let (rows, scale, stride) = match clock.word(prim, "basis")?.as_str() {
        "bspline" => ([-1, 3, -3, 1, 3, -6, 3, 0, -3, 0, 3, 0, 1, 4, 1, 0], 6.0, 1),
        "catmullRom" => ([-1, 3, -3, 1, 2, -5, 4, -1, -1, 0, 1, 0, 0, 2, 0, 0], 2.0, 1),
        _ => ([-1, 3, -3, 1, 3, -6, 3, 0, -3, 3, 0, 0, 1, 0, 0, 0i8], 1.0, 3),
    };
    let (basis, is_linear) =
        (Mat4::from_cols_array(&rows.map(f32::from)) / scale, clock.word(prim, "type")? == "linear");
    let (mut mesh, mut rest) = (PolygonMesh::default(), &controls[..]);
    for count in clock.indices(prim, "curveVertexCounts")? {
        let own;
        (own, rest) = rest
            .split_at_checked(count as usize)
            .ok_or_else(|| malformed("the curves count more points than they have"))?;
        let mut own: Vec<Vec3> = own.iter().copied().map(Vec3::from).collect();
        match (wrap.as_str(), &own[..]) {
            ("periodic", [_, _, _, ..]) => own.extend_from_within(..if is_linear { 1 } else { 4 - stride }),
            ("pinned", &[first, second, ..]) if !is_linear && stride == 1 => {
                own.push(2.0 * own[own.len() - 1] - own[own.len() - 2]);
                own.insert(0, 2.0 * first - second);
            }
            _ => {}
        }
        let point = |four: &[Vec3], t: f32| {
            four.iter()
                .zip((basis * Vec4::new(t * t * t, t * t, t, 1.0)).to_array())
                .map(|(point, weight)| *point * weight)
                .sum()
        };
        let segments = own
            .windows(4)
            .step_by(stride)
            .zip(0..)
            .flat_map(|(four, at)| (at.min(1)..=STEPS).map(move |step| point(four, step as f32 / STEPS as f32)));
        let (line, first): (Vec<Vec3>, _) =
            (if is_linear { own.clone() } else { segments.collect() }, mesh.positions.len() as u32);
        mesh.corners.extend((1..line.len() as u32).flat_map(|end| [first + end - 1, first + end]));
        mesh.positions.extend(line.iter().map(Vec3::to_array));
    }
    mesh.face_sizes = vec![2; mesh.corners.len() / 2];
    Ok(mesh)
}

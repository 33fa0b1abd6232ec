//! From the polygons of an OBJ file to geometry: recentring, colours, normals and triangles.

use glam::{DVec3, Vec3};
use lustra_scene::{Code, Geometry, Polygon, Split, Topology, corner_normals, polygon_normal, recentring, srgb_decode};

use super::assemble::{ElementGroup, NONE, ObjModel};
use super::sides;
use super::walk::{map_all, polygons};
use crate::error::{LoadError, Result};
use crate::mesh::triangulate::{Outline, Triangulator};
use crate::session::{Place, Session};
use crate::{Limit, repair};

const NO_NORMAL: [f32; 3] = [0.0; 3];

/// A geometry, with its places in `ObjModel::uses` and `ObjModel::objects`.
pub(super) struct Built {
    pub geometry: Geometry,
    pub material: usize,
    pub object: usize,
    pub is_backed: bool,
}

/// The geometry of each part, and the origin that their positions count from.
pub(super) fn geometries(mut model: ObjModel, session: &Session) -> Result<(Vec<Built>, DVec3)> {
    model.finish(session)?;
    let (positions, origin) = recentred(std::mem::take(&mut model.positions), session);
    let colors = colors(&model, positions.len(), session);
    model.parts = sides::separate(model.parts, &positions);
    let mut generated = generated_normals(&model.parts, &positions).into_iter();
    let (mut built, mut triangulator) = (Vec::new(), Triangulator::default());
    for part in model.parts {
        let mut geometry = Geometry {
            topology: part.topology,
            positions: gather(&part, 0, &positions, [0.0; 3]),
            normals: gather(&part, 2, &model.normals, NO_NORMAL),
            colors: gather(&part, 0, &colors, [1.0; 4]),
            ..Geometry::default()
        };
        geometry.uvs[0] = gather(&part, 1, &model.uvs, [0.0, 1.0]);
        let has_written_normals = !geometry.normals.is_empty();
        let is_complete = has_written_normals && !geometry.normals.contains(&NO_NORMAL);
        if part.topology != Topology::Triangles {
            geometry.indices = part.corners;
            geometry.normals.retain(|_| is_complete);
        } else {
            geometry = if is_complete {
                Geometry { indices: part.corners, ..geometry }
            } else {
                with_missing_normals(geometry, &part, &mut generated, session)
            };
            if part.runs.iter().any(|run| run.corners > 3) {
                let mut triangles = Vec::new();
                for (span, run) in polygons(&part.runs) {
                    let polygon = &geometry.indices[span];
                    let added = triangulator.add(polygon, &geometry.positions, &mut triangles, session.limits);
                    if added.map_err(|error| error.at_line(run.line))? == Outline::Tangled {
                        let message = "a face crosses itself all over, so what it covers is a guess";
                        session.report(Code::BadFace, Place::Line(session.name, run.line), message);
                    }
                }
                geometry.indices = triangles;
            }
        }
        session.budget.spend(Limit::Triangles, geometry.triangle_count() as u64)?;
        repair::drop_non_finite(&mut geometry);
        if has_written_normals && repair::turn_inward_normals(&mut geometry).is_some() {
            session.report(Code::Interpreted, Place::Model, repair::TURNED_NORMALS);
        }
        built.push(Built { geometry, material: part.material, object: part.object, is_backed: part.is_backed });
    }
    if built.iter().all(|part| part.geometry.indices.is_empty()) {
        return Err(LoadError::new(Code::NoGeometry, "every face uses a vertex that is not three finite numbers"));
    }
    Ok((built, origin))
}

/// A file without elements is a point cloud, unless it shows signs of having lost its faces.
pub(super) fn ensure_elements(model: &mut ObjModel, session: &Session) -> Result<()> {
    if !model.parts.is_empty() {
        return Ok(());
    }
    if model.positions.is_empty() {
        return Err(LoadError::new(Code::NoGeometry, "the file has no vertices"));
    }
    if model.expects_faces || !model.libraries.is_empty() {
        let message = "the file has vertices but no faces: it is truncated, or holds only free-form surfaces";
        return Err(LoadError::new(Code::NoGeometry, message));
    }
    session.report(Code::Interpreted, Place::Model, "the file has no faces, so its vertices are drawn as points");
    model.add_point_cloud();
    Ok(())
}

/// One attribute for each vertex of a part; empty if none of them has it.
fn gather<T: Copy + Send + Sync>(part: &ElementGroup, kind: usize, values: &[T], absent: T) -> Vec<T> {
    let value = |vertex: &[u32; 3]| values.get(vertex[kind] as usize).copied();
    if part.vertices.iter().all(|vertex| value(vertex).is_none()) {
        return Vec::new();
    }
    map_all(&part.vertices, |vertex| value(vertex).unwrap_or(absent))
}

fn recentred(positions: Vec<[f64; 3]>, session: &Session) -> (Vec<[f32; 3]>, DVec3) {
    let points = || positions.iter().map(|&position| DVec3::from(position));
    let widen = |(min, max): (DVec3, DVec3), point| (min.min(point), max.max(point));
    // Survey exporters leave placeholder vertices at zero, which must not anchor the box there.
    let real = points().filter(|point| point.is_finite() && *point != DVec3::ZERO);
    let (min, max) = real.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), widen);
    let origin = if min == max { DVec3::ZERO } else { recentring(min, max) };
    if origin != DVec3::ZERO {
        let message = format!("positions are kept relative to {origin:.3}, for precision so far from the origin");
        session.report(Code::Recentred, Place::Model, message);
    }
    (map_all(&positions, |&point| (DVec3::from(point) - origin).as_vec3().into()), origin)
}

/// A linear colour for each position, or none if all are white.
fn colors(model: &ObjModel, count: usize, session: &Session) -> Vec<[f32; 4]> {
    if model.colors.is_empty() && model.polypaint.is_empty() {
        return Vec::new();
    }
    // Display values a little above 1 happen; whole numbers beyond that are bytes.
    let numbers = || model.colors.iter().flat_map(|color| &color[..3]).filter(|number| !number.is_nan());
    let are_bytes = numbers().any(|&number| number >= 2.0) && numbers().all(|number| number.fract() == 0.0);
    if are_bytes {
        session.report(Code::Interpreted, Place::Model, "vertex colours are read on a scale of 0 to 255");
    }
    let full = if are_bytes { 255.0 } else { 1.0 };
    if numbers().any(|number| !(-0.001..=1.001).contains(&(number / full))) {
        session.report(Code::ValueClamped, Place::Model, "vertex colours outside 0 to 1 are clamped");
    }
    if model.colors.iter().any(|color| color[3] < full) {
        session.report(Code::UnusedProperty, Place::Model, "the fourth number of vertex colours is ignored");
    }
    let linear = |at: usize| {
        let written = model.colors.get(at).filter(|color| !color[0].is_nan()).map(|c| Vec3::from_slice(c) / full);
        let painted = || model.polypaint.get(at).map(|rgb| Vec3::from(rgb.map(f32::from)) / 255.0);
        written.or_else(painted).map_or([1.0; 4], |rgb| rgb.saturate().map(srgb_decode).extend(1.0).into())
    };
    let colors: Vec<[f32; 4]> = (0..count).map(linear).collect();
    if colors.as_flattened().iter().all(|&number| number > 0.9999) { Vec::new() } else { colors }
}

fn lacks_normals(part: &ElementGroup) -> bool {
    part.topology == Topology::Triangles && part.vertices.iter().any(|vertex| vertex[2] == NONE)
}

/// A normal for each corner of each part that lacks some, made together so that materials leave no seam.
fn generated_normals(parts: &[ElementGroup], positions: &[[f32; 3]]) -> Vec<[f32; 3]> {
    let (mut corners, mut faces) = (Vec::new(), Vec::new());
    for part in parts.iter().filter(|part| lacks_normals(part)) {
        let start = corners.len();
        corners.extend(part.corners.iter().map(|&vertex| part.vertices[vertex as usize][0]));
        faces.extend(
            polygons(&part.runs)
                .map(|(span, run)| Polygon { end: (start + span.end) as u32, smoothing: run.smoothing }),
        );
    }
    corner_normals(positions, &corners, &faces)
}

/// Gives corners without a `vn` the next of `generated`, and those with a bad one their face's normal. The
/// result's indices are still the corners of polygons.
fn with_missing_normals(
    mut geometry: Geometry,
    part: &ElementGroup,
    generated: &mut impl Iterator<Item = [f32; 3]>,
    session: &Session,
) -> Geometry {
    let written = std::mem::take(&mut geometry.normals);
    let mut generated = generated.take(if lacks_normals(part) { part.corners.len() } else { 0 });
    let is_bad = |vertex: u32| part.vertices[vertex as usize][2] != NONE && written[vertex as usize] == NO_NORMAL;
    let corners = polygons(&part.runs).flat_map(|(span, run)| {
        let polygon = &part.corners[span];
        let mut face = Vec3::ZERO;
        if polygon.iter().any(|&vertex| is_bad(vertex)) {
            face = polygon_normal(polygon.iter().map(|&vertex| geometry.positions[vertex as usize]));
        }
        // Exporters write a zero normal for a face without area, and nobody can see that one.
        if face != Vec3::ZERO {
            let message = "a face uses a vn that is zero or not finite; the face normal is used";
            session.report(Code::BadNormal, Place::Line(session.name, run.line), message);
        }
        polygon.iter().map(move |&vertex| (vertex, face.normalize_or(Vec3::Y).to_array()))
    });
    let normals = corners.map(|(vertex, face)| {
        let fallback = generated.next().filter(|_| !is_bad(vertex)).unwrap_or(face);
        (vertex, written.get(vertex as usize).copied().filter(|&normal| normal != NO_NORMAL).unwrap_or(fallback))
    });
    let split = Split::new(part.vertices.len(), normals);
    Geometry { normals: split.values, ..geometry.gathered(split.indices, &split.sources) }
}

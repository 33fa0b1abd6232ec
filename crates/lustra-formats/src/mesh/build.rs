//! From a polygon mesh to one geometry for each material.

use std::collections::BTreeMap;
use std::ops::Range;

use lustra_scene::{Code, Geometry, MAX_UV_SETS, Topology};

use super::triangulate::{Outline, Triangulator};
use super::vertices::Streams;
use super::{Attribute, Normals, PolygonMesh, normals};
use crate::error::{LoadError, Result, malformed};
use crate::network::{Needs, VertexColors};
use crate::session::{Place, Session};
use crate::{Limit, repair};

pub(crate) struct Part {
    pub geometry: Geometry,
    /// Its place in the list that the mesh was built with.
    pub material: usize,
    /// The mesh's position of each vertex.
    pub sources: Vec<u32>,
}

impl PolygonMesh {
    /// `needs` has an entry for each material, and at least one.
    pub fn build(mut self, needs: &[Needs], session: &Session, place: Place) -> Result<Vec<Part>> {
        self.check_faces()?;
        self.drop_short_attributes(session, place);
        let has_normals = matches!(self.normals, Normals::Given(_));
        let generated = match self.normals {
            Normals::ByAngle | Normals::Smooth if self.face_sizes.iter().any(|&size| size > 2) => {
                Some(normals::generate(&self, matches!(self.normals, Normals::ByAngle)))
            }
            _ => None,
        };
        // Runs of faces, each with its first corner, by material and kind.
        let mut groups = BTreeMap::<(usize, usize), Vec<(Range<usize>, usize)>>::new();
        let key_of = |face: usize| {
            let material = self.face_materials.get(face).map_or(0, |&material| material as usize);
            (material.min(needs.len() - 1), self.face_sizes[face].min(3) as usize)
        };
        let (mut face, mut corner) = (0, 0);
        while face < self.face_sizes.len() {
            let key = key_of(face);
            let end =
                (face..self.face_sizes.len()).find(|&other| key_of(other) != key).unwrap_or(self.face_sizes.len());
            groups.entry(key).or_default().push((face..end, corner));
            corner += self.face_sizes[face..end].iter().map(|&size| size as usize).sum::<usize>();
            face = end;
        }
        groups.retain(|&(_, size), _| size > 0);

        let (mut parts, mut newest, is_whole) = (Vec::new(), Vec::new(), groups.len() == 1);
        for ((material, size), runs) in groups {
            let normals = if let Normals::Given(given) = &self.normals {
                Some(given)
            } else {
                generated.as_ref().filter(|_| size == 3)
            };
            let streams = self.streams(&needs[material], normals, session, place);
            let has_all_faces = is_whole && runs.len() == 1 && runs[0].0.len() == self.face_sizes.len();
            let in_order = has_all_faces.then(|| self.in_order_of_positions(&streams)).flatten();
            let (mut geometry, mut sources) = in_order.unwrap_or_else(|| self.split(&runs, &streams, &mut newest));
            geometry.topology = [Topology::Points, Topology::Lines, Topology::Triangles][size - 1];
            let sizes = runs.iter().flat_map(|(faces, _)| &self.face_sizes[faces.clone()]);
            if sizes.clone().any(|&size| size > 3) {
                geometry.indices = triangulated(&geometry, sizes, session, place)?;
            }
            let turned = repaired(&mut geometry, has_normals, session, place)?;
            turned.into_iter().for_each(|old| sources = old.iter().map(|&vertex| sources[vertex as usize]).collect());
            parts.push(Part { geometry, material, sources });
        }
        Ok(parts)
    }

    /// Refuses faces that lead nowhere.
    pub(super) fn check_faces(&self) -> Result<()> {
        let (counted, held) =
            (self.face_sizes.iter().map(|&size| u64::from(size)).sum::<u64>(), self.corners.len() as u64);
        if counted != held {
            return Err(malformed(format!("the faces of a mesh count {counted} corners, but it has {held}")));
        }
        if let Some(index) = self.corners.iter().max().filter(|&&index| index as usize >= self.positions.len()) {
            let message =
                format!("vertex index {} is out of range: the mesh has {}", *index as i32, self.positions.len());
            return Err(LoadError::new(Code::IndexOutOfRange, message));
        }
        Ok(())
    }

    fn drop_short_attributes(&mut self, session: &Session, place: Place) {
        let fits = |fits: bool, what: &str| {
            if !fits {
                session.report(Code::BadValue, place, format!("a mesh has too few {what}, so they are ignored"));
            }
            fits
        };
        if matches!(&self.normals, Normals::Given(normals) if !fits(normals.fits(self), "normals")) {
            self.normals = Normals::ByAngle;
        }
        let (mut uvs, mut colors) = (std::mem::take(&mut self.uvs), std::mem::take(&mut self.colors));
        uvs.retain(|(_, uvs)| fits(uvs.fits(self), "texture coordinates"));
        colors.retain(|(_, colors)| fits(colors.fits(self), "colours"));
        (self.uvs, self.colors) = (uvs, colors);
    }

    fn streams<'a>(
        &'a self,
        needs: &Needs,
        normals: Option<&'a Attribute<[f32; 3]>>,
        session: &Session,
        place: Place,
    ) -> Streams<'a> {
        let uv_set = |name: &String| self.uvs.iter().find(|(own, _)| own == name).or(self.uvs.first());
        let sets = needs.uv_sets.iter().filter_map(uv_set).chain(self.uvs.first().filter(|_| needs.uv_sets.is_empty()));
        let colors = match &needs.colors {
            VertexColors::Any => self.colors.first(),
            VertexColors::Named(name) => self.colors.iter().find(|(own, _)| own == name),
            VertexColors::Unused => None,
            VertexColors::Displaced => {
                let message =
                    "vertex colours are not drawn under a base colour texture, since there they are mostly masks";
                self.colors.iter().take(1).for_each(|_| session.report(Code::UnusedProperty, place, message));
                None
            }
        };
        Streams {
            normals,
            uvs: sets.map(|(_, uvs)| uvs).take(MAX_UV_SETS).collect(),
            colors: colors.map(|(_, colors)| colors),
        }
    }
}

fn triangulated<'a>(
    polygons: &Geometry,
    sizes: impl Iterator<Item = &'a u32>,
    session: &Session,
    place: Place,
) -> Result<Vec<u32>> {
    let (mut triangulator, mut triangles, mut rest) = (Triangulator::default(), Vec::new(), &polygons.indices[..]);
    for &size in sizes {
        let polygon;
        (polygon, rest) = rest.split_at(size as usize);
        if triangulator.add(polygon, &polygons.positions, &mut triangles, session.limits)? == Outline::Tangled {
            session.report(Code::BadFace, place, "a face crosses itself all over, so what it covers is a guess");
        }
    }
    Ok(triangles)
}

/// Pays for `geometry`, and makes it keep its promises. If its vertices change, the result has the old one of each.
pub(crate) fn repaired(
    geometry: &mut Geometry,
    has_written_normals: bool,
    session: &Session,
    place: Place,
) -> Result<Option<Vec<u32>>> {
    session.budget.spend(Limit::Vertices, geometry.positions.len() as u64)?;
    session.budget.spend(Limit::Triangles, geometry.triangle_count() as u64)?;
    let dropped = repair::drop_non_finite(geometry);
    if dropped > 0 {
        session.report_times(
            Code::BadVertex,
            place,
            "a face uses a position that is not finite, and is left out",
            dropped as u64,
        );
    }
    let numbers = geometry.uvs.iter_mut().map(|uvs| uvs.as_flattened_mut()).chain([geometry.colors.as_flattened_mut()]);
    if numbers.fold(false, |any, numbers| repair::zero_non_finite(numbers) | any) {
        session.report(Code::BadValue, place, "a texture coordinate or a colour is not finite; 0 is used");
    }
    geometry.colors.as_flattened_mut().iter_mut().for_each(|number| *number = number.max(0.0));
    if !has_written_normals {
        return Ok(None);
    }
    // Scanners write zeros where they have none.
    if geometry.normals.iter().all(|normal| *normal == [0.0; 3]) {
        geometry.normals.clear();
    }
    let mended = repair::mend_normals(geometry);
    if mended > 0 {
        session.report_times(
            Code::BadNormal,
            place,
            "a normal is zero or not finite; the face normal is used",
            mended as u64,
        );
    }
    let turned = repair::turn_inward_normals(geometry);
    turned.iter().for_each(|_| session.report(Code::Interpreted, place, repair::TURNED_NORMALS));
    Ok(turned.map(|split| split.sources))
}

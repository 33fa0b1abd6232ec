//! The primitives of a `<mesh>` as one polygon mesh.

use glam::DVec3;
use lustra_scene::Code;

use super::document::{Document, indices, input};
use crate::Limit;
use crate::error::{Result, malformed};
use crate::mesh::{self, Attribute, Domain, Normals, PolygonMesh};
use crate::text::quoted;
use crate::xml::Element;

/// An attribute that is put together from the sources of several primitives.
struct Joined<'a, const N: usize> {
    /// The number of its set.
    name: String,
    values: Vec<[f32; N]>,
    indices: Vec<u32>,
    /// Each source with the place in `values` of its first row, and its rows.
    sources: rustc_hash::FxHashMap<&'a str, (u32, u32)>,
}

impl<'a, const N: usize> Joined<'a, N> {
    /// Adds the `rows` of the source at `url` for the corners from `start` on, to the one of `all` that is called `name`.
    fn add(
        all: &mut Vec<Self>,
        name: &str,
        url: &'a str,
        start: usize,
        rows: impl Iterator<Item = u32>,
        document: &Document,
    ) -> Result<()> {
        if !all.iter().any(|it| it.name == name) && all.len() < 16 {
            // The first value is for the corners of primitives that lack it.
            all.push(Self {
                name: name.to_owned(),
                values: vec![[if N == 4 { 1.0 } else { 0.0 }; N]],
                indices: Vec::new(),
                sources: Default::default(),
            });
        }
        let Some(own) = all.iter_mut().find(|it| it.name == name) else { return Ok(()) };
        if !own.sources.contains_key(url) {
            let first = own.values.len();
            own.values.extend(document.rows(url)?.arrays(if N == 4 { 1.0 } else { 0.0 }));
            own.sources.insert(url, (first as u32, (own.values.len() - first) as u32));
        }
        let (first, count) = own.sources[url];
        own.indices.resize(start, 0);
        own.indices.extend(rows.map(|row| if row < count { first + row } else { 0 }));
        Ok(())
    }

    fn finish(mut self, corners: usize, convert: impl Fn([f32; N]) -> [f32; N]) -> (String, Attribute<[f32; N]>) {
        self.indices.resize(corners, 0);
        (
            self.name,
            Attribute {
                domain: Domain::Corner,
                values: self.values.into_iter().map(convert).collect(),
                indices: Some(self.indices),
            },
        )
    }
}

/// The mesh, the point that its positions count from, and the symbol of each of its materials.
pub(super) fn read<'a>(
    element: &'a Element,
    may_recentre: bool,
    document: &Document<'a>,
) -> Result<(PolygonMesh, DVec3, Vec<&'a str>)> {
    let vertices = element.child("vertices");
    let rows = document.rows(input(vertices, "POSITION"))?;
    let (positions, origin) = match may_recentre && rows.width >= 3 {
        true => mesh::recentred(rows.iter().map(DVec3::from_slice)),
        false => (rows.arrays(0.0).collect(), DVec3::ZERO),
    };
    let (mut mesh, mut symbols) = (PolygonMesh { positions, ..PolygonMesh::default() }, Vec::new());
    let (mut normals, mut uvs, mut colors, mut lacks_normals) =
        (Vec::<Joined<3>>::new(), Vec::<Joined<2>>::new(), Vec::<Joined<4>>::new(), false);
    for primitive in element.children.iter().filter(|it| !["source", "vertices", "extra"].contains(&it.name.as_str())) {
        let offset_of = |input: &Element| usize::from(input.parsed::<u8>("offset").unwrap_or(0));
        let Some(vertex) = primitive.all("input").find(|it| it.word("semantic") == "VERTEX").map(offset_of) else {
            continue;
        };
        let stride = 1 + primitive.all("input").map(offset_of).max().unwrap_or(0);
        let (start, (corners, sizes)) = (mesh.corners.len(), faces(primitive, stride, document)?);
        document.session.limits.check(Limit::Vertices, (start + corners.len() / stride) as u64 / 6)?;
        let column = |offset: usize| corners.iter().skip(offset).step_by(stride).copied();
        mesh.corners.extend(column(vertex));
        mesh.face_materials.extend(sizes.iter().map(|_| symbols.len() as u32));
        symbols.push(primitive.word("material"));
        let shared = vertices.into_iter().flat_map(|it| it.all("input")).map(|input| (input, vertex));
        for (input, offset) in shared.chain(primitive.all("input").map(|input| (input, offset_of(input)))) {
            let (set, url) = (input.get("set").unwrap_or("0"), input.word("source"));
            match input.word("semantic") {
                "NORMAL" => Joined::add(&mut normals, "", url, start, column(offset), document)?,
                "TEXCOORD" => Joined::add(&mut uvs, set, url, start, column(offset), document)?,
                "COLOR" => Joined::add(&mut colors, set, url, start, column(offset), document)?,
                _ => {}
            }
        }
        lacks_normals |= sizes.iter().any(|&size| size > 2)
            && normals.first().is_none_or(|it| it.indices.len() < mesh.corners.len());
        mesh.face_sizes.extend(sizes);
    }
    let count = mesh.corners.len();
    mesh.normals = normals
        .pop()
        .filter(|_| !lacks_normals)
        .map_or(Normals::ByAngle, |it| Normals::Given(it.finish(count, |normal| normal).1));
    mesh.uvs = uvs.into_iter().map(|it| it.finish(count, mesh::flipped)).collect();
    mesh.colors = colors.into_iter().map(|it| it.finish(count, mesh::decoded)).collect();
    Ok((mesh, origin, symbols))
}

/// The `stride` indices of each corner of a primitive, and the corners of each of its faces.
fn faces(primitive: &Element, stride: usize, document: &Document) -> Result<(Vec<u32>, Vec<u32>)> {
    let (mut corners, mut sizes, kind) = (Vec::new(), Vec::new(), primitive.name.as_str());
    for list in primitive.children.iter().filter(|it| it.name == "p" || it.name == "ph") {
        if list.child("h").is_some() {
            document.warn(Code::UnsupportedGeometry, "a polygon is drawn without its holes");
        }
        let own = indices(list.child("p").or(Some(list)));
        let count = own.len() / stride;
        let mut add = |face: &mut dyn Iterator<Item = usize>| {
            let before = corners.len();
            face.for_each(|corner| corners.extend(&own[corner * stride..][..stride]));
            sizes.push(((corners.len() - before) / stride) as u32);
        };
        match kind {
            "triangles" => (0..count / 3).for_each(|face| add(&mut (3 * face..3 * face + 3))),
            "lines" => (0..count / 2).for_each(|line| add(&mut (2 * line..2 * line + 2))),
            "polygons" => add(&mut (0..count)),
            "linestrips" => (1..count).for_each(|end| add(&mut (end - 1..end + 1))),
            "trifans" => (2..count).for_each(|end| add(&mut [0, end - 1, end].into_iter())),
            "tristrips" => (2..count).for_each(|end| add(&mut [end - 2 + end % 2, end - 1 - end % 2, end].into_iter())),
            "polylist" => {
                let mut start = 0usize;
                for size in indices(primitive.child("vcount")) {
                    let end = Some(start.saturating_add(size as usize)).filter(|&end| end <= count);
                    let end = end.ok_or_else(|| malformed("a polylist counts more corners than it has"))?;
                    add(&mut (std::mem::replace(&mut start, end)..end));
                }
            }
            _ => document.warn(Code::UnsupportedGeometry, format!("a mesh's {} is not drawn", quoted(kind))),
        }
    }
    Ok((corners, sizes))
}

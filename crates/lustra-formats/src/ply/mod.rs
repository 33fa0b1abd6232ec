//! PLY: meshes, lines and point clouds, with the properties that scanners and MeshLab write.

mod body;
mod header;

use glam::DVec3;
use lustra_scene::{AlphaMode, Axis, Code, Property, Scene};

use crate::assembly::{Assembly, Deformers};
use crate::error::{LoadError, Result};
use crate::mesh::{self, Attribute, Domain, Normals, PolygonMesh};
use crate::network::{ColorSpace, Draft, ImageFile, Read, VertexColors};
use crate::session::{Place, Session};
use crate::source::Source;
use crate::text::{self, quoted};
use crate::{Limit, Report};
use body::Column;
use header::Scalar;

const POSITIONS: &[[&str; 3]] = &[["x", "y", "z"]];
const NORMALS: &[[&str; 3]] = &[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const UVS: &[[&str; 2]] = &[["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
const COLORS: &[[&str; 3]] =
    &[["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
/// The constant term of a Gaussian splat's spherical harmonics.
const SPLAT_COLORS: &[[&str; 3]] = &[["f_dc_0", "f_dc_1", "f_dc_2"]];
const OTHERS: &[&str] = &["alpha", "vertex_indices", "vertex_index", "texcoord", "texnumber", "vertex1", "vertex2"];

/// The rows of one element.
#[derive(Default)]
struct Table {
    count: usize,
    columns: Vec<(String, Column)>,
}

impl Table {
    /// The first of `spellings` whose properties are all there, and are no lists.
    fn find<const N: usize>(&self, spellings: &[[&str; N]]) -> Option<[&Column; N]> {
        let column = |name: &&str| {
            self.columns.iter().find(|(own, it)| own == name && it.lengths.is_empty()).map(|(_, column)| column)
        };
        spellings.iter().find_map(|names| names.iter().map(column).collect::<Option<Vec<_>>>()?.try_into().ok())
    }

    fn rows<const N: usize>(&self, spellings: &[[&str; N]]) -> Option<Vec<[f32; N]>> {
        self.find(spellings)
            .map(|columns| (0..self.count).map(|row| columns.map(|column| column.get(row) as f32)).collect())
    }

    fn take_list(&mut self, names: &[&str]) -> Option<Column> {
        let at = self
            .columns
            .iter()
            .position(|(own, it)| names.contains(&own.as_str()) && it.lengths.len() == self.count)?;
        Some(self.columns.remove(at).1)
    }

    fn colors(&self) -> Option<Vec<[f32; 4]>> {
        // Whole numbers span their type or a byte, and floats 1 unless they are plainly bytes.
        let white = |columns: &[&Column]| {
            let most = columns.iter().flat_map(|it| (0..self.count).map(|row| it.get(row))).fold(0.0, f64::max);
            match columns[0].scalar {
                Scalar::F32 | Scalar::F64 if most < 2.0 => 1.0,
                _ if most > 255.0 => 65_535.0,
                _ => 255.0,
            }
        };
        let (colors, alpha) = (self.find(COLORS)?, self.find(&[["alpha"]]).map(|alpha| (alpha[0], white(&alpha))));
        // Some writers leave it 0 throughout.
        let alpha = alpha.filter(|(alpha, _)| (0..self.count).any(|row| alpha.get(row) > 0.0));
        let white = white(&colors);
        let linear = |level: f64| match white == 255.0 && level.fract() == 0.0 {
            true => lustra_scene::LINEAR_OF_LEVEL[usize::from(level as u8)],
            false => lustra_scene::srgb_decode((level / white).clamp(0.0, 1.0) as f32),
        };
        let color = |row: usize| {
            let [red, green, blue] = colors.map(|column| linear(column.get(row)));
            [red, green, blue, alpha.map_or(1.0, |(alpha, white)| (alpha.get(row) / white).min(1.0) as f32)]
        };
        Some((0..self.count).map(color).collect())
    }
}

pub(crate) fn load(source: &mut Source, session: &Session) -> Result<(Scene, Report)> {
    let file = text::narrow(source.bytes()?);
    let (header, mut rest) = header::split(&file)?;
    let [mut vertices, mut faces, mut edges, mut strips] = [(); 4].map(|()| Table::default());
    let names = [
        POSITIONS.as_flattened(),
        NORMALS.as_flattened(),
        UVS.as_flattened(),
        COLORS.as_flattened(),
        SPLAT_COLORS.as_flattened(),
        OTHERS,
    ]
    .concat();
    for element in &header.elements {
        let table = match element.name.as_str() {
            "vertex" => session.limits.check(Limit::Vertices, element.count as u64).map(|()| Some(&mut vertices))?,
            "face" => Some(&mut faces),
            "edge" => Some(&mut edges),
            "tristrips" => Some(&mut strips),
            _ => None,
        };
        let is_read = |name: &str| table.is_some() && names.contains(&name);
        let columns = body::read(element, header.encoding, &mut rest, is_read)?;
        let unread: Vec<_> =
            element.properties.iter().filter(|it| !is_read(&it.name)).map(|it| it.name.as_str()).collect();
        if !unread.is_empty() && element.count > 0 {
            let message =
                format!("of the element {}, {} has no effect", quoted(&element.name), quoted(&unread.join(", ")));
            session.report(Code::UnusedProperty, Place::Model, message);
        }
        if let Some(table) = table.filter(|_| !columns.is_empty()) {
            *table = Table {
                count: element.count,
                columns: element.properties.iter().map(|it| it.name.clone()).zip(columns).collect(),
            };
        }
    }

    let (mut mesh, origin) = of_vertices(&vertices, session)?;
    add_faces(&mut mesh, faces);
    add_strips_and_edges(&mut mesh, strips, &edges);
    if mesh.face_sizes.is_empty() {
        mesh.make_points();
    }
    let mut assembly = Assembly::new(session, Axis::Y, None);
    let materials: Vec<usize> =
        materials(&header.comments, &mesh).into_iter().map(|draft| assembly.add_material(draft)).collect();
    let generator =
        header.comments.iter().find(|it| ["generated", "created"].iter().any(|word| it.to_lowercase().contains(word)));
    assembly.report.generator = generator.map(|text| text::shortened(text).into_owned());
    let primitives = assembly.primitives(mesh, &materials, &Deformers::default(), Place::Model)?;
    assembly.add_only_mesh(primitives, origin)?;
    assembly.finish()
}

fn of_vertices(vertices: &Table, session: &Session) -> Result<(PolygonMesh, DVec3)> {
    let axes = vertices
        .find(POSITIONS)
        .ok_or_else(|| LoadError::new(Code::NoGeometry, "the file has no vertices with x, y and z"))?;
    let (positions, origin) = mesh::recentred((0..vertices.count).map(|row| axes.map(|axis| axis.get(row)).into()));
    let mut mesh = PolygonMesh { positions, ..PolygonMesh::default() };
    if let Some(normals) = vertices.rows(NORMALS).filter(|normals| normals.iter().any(|normal| *normal != [0.0; 3])) {
        mesh.normals = Normals::Given(Attribute::new(Domain::Position, normals));
    }
    mesh.uvs.extend(
        vertices
            .rows(UVS)
            .map(|uvs| (String::new(), Attribute::new(Domain::Position, uvs.into_iter().map(mesh::flipped).collect()))),
    );
    let splats = || {
        let terms = vertices.rows(SPLAT_COLORS)?;
        session.report(
            Code::UnsupportedGeometry,
            Place::Model,
            "Gaussian splats are drawn as points of their mean colour",
        );
        Some(
            terms
                .iter()
                .map(|terms| mesh::decoded((0.5 + 0.282_094_8 * glam::Vec3::from(*terms)).extend(1.0).into()))
                .collect(),
        )
    };
    mesh.colors.extend(
        vertices.colors().or_else(splats).map(|colors| (String::new(), Attribute::new(Domain::Position, colors))),
    );
    Ok((mesh, origin))
}

fn add_faces(mesh: &mut PolygonMesh, mut faces: Table) {
    let Some(mut corners) = faces.take_list(&["vertex_indices", "vertex_index"]) else { return };
    (mesh.face_sizes, mesh.corners) = (std::mem::take(&mut corners.lengths), corners.into_indices());
    if let Some(numbers) = faces.take_list(&["texcoord"]).filter(|numbers| numbers.len() > 0) {
        let (mut uvs, mut start) = (Vec::with_capacity(mesh.corners.len()), 0);
        for (&size, &length) in mesh.face_sizes.iter().zip(&numbers.lengths) {
            let number = |at: u32| if at < length { numbers.get(start + at as usize) as f32 } else { 0.0 };
            uvs.extend((0..size).map(|corner| mesh::flipped([number(2 * corner), number(2 * corner + 1)])));
            start += length as usize;
        }
        mesh.uvs = vec![(String::new(), Attribute::new(Domain::Corner, uvs))];
    }
    if mesh.colors.is_empty() {
        mesh.colors.extend(faces.colors().map(|colors| (String::new(), Attribute::new(Domain::Face, colors))));
    }
    mesh.face_materials = faces.rows(&[["texnumber"]]).into_iter().flatten().map(|[number]| number as u32).collect();
}

/// Edges beside faces only outline those, so they are drawn when they are all there is.
fn add_strips_and_edges(mesh: &mut PolygonMesh, mut strips: Table, edges: &Table) {
    if let Some(mut list) = strips.take_list(&["vertex_indices", "vertex_index"]) {
        let (lengths, indices, mut start) = (std::mem::take(&mut list.lengths), list.into_indices(), 0);
        for length in lengths {
            for strip in indices[start..start + length as usize].split(|&index| index == u32::MAX) {
                mesh.corners.extend(
                    strip.windows(3).zip(0..).flat_map(|(three, at)| [three[at % 2], three[1 - at % 2], three[2]]),
                );
                mesh.face_sizes.extend(strip.windows(3).map(|_| 3));
            }
            start += length as usize;
        }
    }
    if let Some(ends) = edges.find(&[["vertex1", "vertex2"]]).filter(|_| mesh.face_sizes.is_empty()) {
        mesh.corners = (0..edges.count).flat_map(|row| ends.map(|end| end.get(row) as i64 as u32)).collect();
        mesh.face_sizes = vec![2; edges.count];
        if mesh.colors.is_empty() {
            mesh.colors.extend(edges.colors().map(|colors| (String::new(), Attribute::new(Domain::Face, colors))));
        }
    }
}

/// One for each of MeshLab's `TextureFile` comments, or a plain one.
fn materials(comments: &[String], mesh: &PolygonMesh) -> Vec<Draft> {
    let files = comments
        .iter()
        .map(|comment| text::split_word_str(comment))
        .filter(|(word, _)| word.eq_ignore_ascii_case("TextureFile"));
    let textured = |(word, name): (&str, &str)| {
        let (mut draft, name) = (Draft::plain(true), text::unquoted(name));
        let file = ImageFile::Side { spellings: vec![name.to_owned()], folder: String::new() };
        let color = draft.input(word, name, Read::new(file, ColorSpace::Srgb));
        draft.bind(Property::BaseColor, color);
        // A scanner bakes its texture from the same photographs as its vertex colours.
        (draft.material.name, draft.colors) = (crate::mtl::stem(name).to_owned(), VertexColors::Displaced);
        draft
    };
    let mut drafts: Vec<Draft> = files.filter(|_| !mesh.uvs.is_empty()).map(textured).collect();
    if drafts.is_empty() {
        let has_vertex_alpha = mesh.colors.iter().flat_map(|(_, colors)| &colors.values).any(|color| color[3] < 0.99);
        let mut draft = Draft::plain(!mesh.colors.is_empty());
        (draft.has_vertex_alpha, draft.alpha_mode) = (has_vertex_alpha, Some(AlphaMode::Blend));
        drafts.push(draft);
    }
    drafts
}

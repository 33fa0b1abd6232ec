//! 3MF: the core specification, and its extensions for materials and for production.
//!
//! The archive is opened as any other, and what comes here is the XML of its root model.

mod properties;
mod slicer;

use std::rc::Rc;

use glam::{DAffine3, DVec3};
use lustra_scene::{Axis, Code, Scene, Transform};
use rustc_hash::FxHashMap;

use crate::assembly::{Assembly, Deformers};
use crate::error::{LoadError, Result, malformed};
use crate::mesh::{self, Normals, PolygonMesh};
use crate::session::{Place, Session, Wanted, read_side_file};
use crate::source::Source;
use crate::text::quoted;
use crate::xml::{self, Element, Table};
use crate::{Limit, Report};
use properties::Palette;
use slicer::Project;

const TABLES: &[Table] = &[
    ("vertex", &["x", "y", "z"]),
    ("triangle", &["v1", "v2", "v3", "pid", "p1", "p2", "p3"]),
    ("tex2coord", &["u", "v"]),
];
const UNITS: [(&str, f64); 6] =
    [("micron", 1e-6), ("millimeter", 1e-3), ("centimeter", 1e-2), ("inch", 0.0254), ("foot", 0.3048), ("meter", 1.0)];
/// The extensions that are read, or that change no picture, by a word of their namespace.
const EXTENSIONS: [&str; 4] = ["/material/", "/production/", "/slice/", "/trianglesets/"];

/// One model file of the package.
struct Document {
    /// From the root model's folder; empty for that.
    path: String,
    root: Element,
    /// The place among the resources of each id.
    resources: FxHashMap<u32, usize>,
}

impl Document {
    fn parse(path: &str, bytes: &[u8], session: &Session) -> Result<Self> {
        let root = xml::parse(bytes, TABLES, session.limits)?;
        if root.name != "model" {
            return Err(malformed("this is no 3MF model"));
        }
        for prefix in root.word("requiredextensions").split_whitespace() {
            let namespace = root.get(&format!("xmlns:{prefix}")).unwrap_or(prefix);
            if !EXTENSIONS.iter().any(|known| namespace.contains(known)) {
                let message =
                    format!("the file requires the extension {}, which Lustra does not support", quoted(namespace));
                return Err(LoadError::new(Code::UnsupportedExtension, message));
            }
        }
        if [&b" paint_color="[..], b":mmu_segmentation="].iter().any(|mark| memchr::memmem::find(bytes, mark).is_some())
        {
            session.report(
                Code::UnsupportedProperty,
                Place::Model,
                "the colours that were painted in a slicer are not drawn",
            );
        }
        let resources = root.child("resources").into_iter().flat_map(|it| it.children.iter().zip(0..));
        Ok(Self {
            path: path.to_owned(),
            resources: resources.filter_map(|(it, at)| Some((it.parsed("id")?, at))).collect(),
            root,
        })
    }

    fn resource(&self, id: u32) -> Option<&Element> {
        self.root.child("resources")?.children.get(*self.resources.get(&id)?)
    }
}

struct Reader<'a> {
    assembly: Assembly<'a>,
    documents: FxHashMap<String, Rc<Document>>,
    /// The node of each object, by its document, its id and the filament that it is printed in; `None` while it is read.
    objects: FxHashMap<(String, u32, Option<usize>), Option<usize>>,
    palette: Palette,
    project: Project,
}

pub(crate) fn load(source: &mut Source, session: &Session) -> Result<(Scene, Report)> {
    let document = Rc::new(Document::parse("", source.bytes()?, session)?);
    let unit = document.root.get("unit").unwrap_or("millimeter");
    let metres = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit)).map_or(f64::NAN, |(_, metres)| *metres);
    let mut assembly = Assembly::new(session, Axis::Z, Some(metres));
    assembly.report.generator =
        document.root.all("metadata").find(|it| it.word("name") == "Application").map(|it| it.text.clone());
    let mut reader = Reader {
        assembly,
        documents: FxHashMap::default(),
        objects: FxHashMap::default(),
        palette: Palette::default(),
        project: Project::read(session),
    };
    for item in document.root.child("build").into_iter().flat_map(|build| build.all("item")) {
        let filament = reader.project.filament(item.parsed("objectid"), None);
        let node = reader.placed(&document, item, filament, 1)?;
        reader.assembly.attach(None, node);
    }
    reader.assembly.finish()
}

impl Reader<'_> {
    /// The node of an item or a component.
    fn placed(
        &mut self,
        document: &Rc<Document>,
        element: &Element,
        filament: Option<usize>,
        depth: u64,
    ) -> Result<usize> {
        self.assembly.session.limits.check(Limit::Nesting, depth)?;
        let matrix = match element.get("transform").map(xml::numbers).as_deref() {
            None => DAffine3::IDENTITY,
            Some(numbers) if numbers.len() == 12 => DAffine3::from_cols_slice(numbers),
            Some(_) => {
                return Err(malformed(format!(
                    "the transform {} is not twelve numbers",
                    quoted(element.word("transform"))
                )));
            }
        };
        let document = element.get("path").map_or(Ok(document.clone()), |path| self.document(path))?;
        let object = self.object(&document, element.parsed("objectid").unwrap_or(u32::MAX), filament, depth)?;
        let node = self.assembly.add_node("", Transform::Matrix(matrix))?;
        self.assembly.attach(Some(node), object);
        Ok(node)
    }

    fn document(&mut self, reference: &str) -> Result<Rc<Document>> {
        let session = self.assembly.session;
        let found = session.find(Wanted::Data, &spellings(reference, session), "", Place::Model);
        let path = found.map_err(|why| {
            LoadError::new(Code::MissingBuffer, format!("the model part {} {why}", quoted(reference)))
        })?;
        if let Some(known) = self.documents.get(&path) {
            return Ok(known.clone());
        }
        let document = read_side_file(session.resolver, &path, session.limits)
            .and_then(|bytes| Document::parse(&path, &bytes, session));
        let document = Rc::new(document.map_err(|error| error.in_file(&session.display_name(&path)))?);
        self.documents.insert(path, document.clone());
        Ok(document)
    }

    fn object(&mut self, document: &Rc<Document>, id: u32, filament: Option<usize>, depth: u64) -> Result<usize> {
        let key = (document.path.clone(), id, filament);
        if let Some(known) = self.objects.get(&key) {
            return known.ok_or_else(|| {
                LoadError::new(Code::NodeCycle, format!("the components form a cycle: object {id} holds itself"))
            });
        }
        self.objects.insert(key.clone(), None);
        let object = document.resource(id).filter(|it| it.name == "object");
        let object =
            object.ok_or_else(|| LoadError::new(Code::IndexOutOfRange, format!("there is no object {}", id as i32)))?;
        let name = object.get("name").map_or_else(|| format!("object {id}"), str::to_owned);
        let node = self.assembly.add_node(&name, Transform::default())?;
        if let Some(element) = object.child("mesh") {
            let (mut mesh, origin) = self.polygons(element);
            let color = filament.and_then(|filament| self.project.color(filament));
            let materials = self.palette.paint(&mut mesh, object, document, color, &mut self.assembly);
            let primitives = self.assembly.primitives(mesh, &materials, &Deformers::default(), Place::Model)?;
            let mesh = self.assembly.add_mesh(&name, primitives);
            self.assembly.place_mesh(node, mesh, DAffine3::from_translation(origin))?;
        }
        for component in object.child("components").into_iter().flat_map(|components| components.all("component")) {
            let part = component.parsed("objectid");
            if self.project.is_modifier(id, part) {
                self.assembly.session.report(
                    Code::Interpreted,
                    Place::Model,
                    "a slicer's modifier or negative part is not drawn",
                );
                continue;
            }
            let child =
                self.placed(document, component, self.project.filament(Some(id), part).or(filament), depth + 1)?;
            self.assembly.attach(Some(node), child);
        }
        self.objects.insert(key, Some(node));
        Ok(node)
    }

    fn polygons(&self, element: &Element) -> (PolygonMesh, DVec3) {
        let rows = |name: &str| element.child(name).map_or(&[][..], |table| &table.rows);
        for other in
            element.children.iter().filter(|it| !["vertices", "triangles", "trianglesets"].contains(&it.name.as_str()))
        {
            self.assembly.session.report(
                Code::UnsupportedGeometry,
                Place::Model,
                format!("a mesh's {} is not drawn", quoted(&other.name)),
            );
        }
        let (positions, origin) =
            mesh::recentred(rows("vertices").as_chunks().0.iter().map(|&row| DVec3::from_array(row)));
        let triangles = rows("triangles").as_chunks::<7>().0;
        let corners = triangles
            .iter()
            .flat_map(|row| &row[..3])
            .map(|&index| if index >= 0.0 { index as u32 } else { u32::MAX })
            .collect();
        (
            PolygonMesh {
                positions,
                corners,
                face_sizes: vec![3; triangles.len()],
                normals: Normals::Flat,
                ..PolygonMesh::default()
            },
            origin,
        )
    }
}

/// The ways to a part from the root model's folder. A part's name is a URI from the top of the package.
fn spellings(part: &str, session: &Session) -> Vec<String> {
    let decoded = percent_encoding::percent_decode_str(part).decode_utf8_lossy();
    let is_below_top = session.name.rsplit('/').nth(1).is_some_and(|folder| folder.eq_ignore_ascii_case("3D"));
    [&decoded, part]
        .map(|path| if is_below_top && path.starts_with('/') { format!("..{path}") } else { path.to_owned() })
        .into()
}

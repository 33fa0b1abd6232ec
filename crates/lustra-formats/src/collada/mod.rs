//! COLLADA 1.4 and 1.5, with the common profile's materials.

mod document;
mod geometry;
mod materials;
mod optics;
mod skins;
mod transforms;

use glam::{DAffine3, DVec3};
use lustra_scene::{Animation, Axis, Code, Primitive, Scene, Transform};
use rustc_hash::FxHashMap;

use crate::assembly::{Assembly, Deformers, tracks};
use crate::error::{LoadError, Result};
use crate::mesh::sides;
use crate::network::Draft;
use crate::session::{Place, Session};
use crate::source::Source;
use crate::text::quoted;
use crate::xml::{self, Element};
use crate::{Limit, Report};
use document::{Document, name_of};
use materials::Bindings;
use transforms::Channel;

/// What an `<instance_material>` says: the symbol, the material's URL, and the sets of its coordinates.
type MaterialUse<'a> = (&'a str, &'a str, Bindings);
/// The URL of a geometry or a controller, and its materials.
type GeometryUse<'a> = (&'a str, Vec<MaterialUse<'a>>);

struct Reader<'a> {
    document: &'a Document<'a>,
    assembly: Assembly<'a>,
    channels: FxHashMap<&'a str, Vec<Channel<'a>>>,
    /// By the element; `None` while it is read.
    nodes: FxHashMap<*const Element, Option<usize>>,
    /// By the material's URL, or with none by whether the mesh has colours.
    materials: FxHashMap<(&'a str, Bindings, bool), usize>,
    /// With the point that their positions count from.
    geometries: FxHashMap<GeometryUse<'a>, (Vec<Primitive>, DVec3)>,
    /// Each node that draws a skin, with the `<instance_controller>` and the `<skin>`.
    skinned: Vec<(usize, &'a Element, &'a Element)>,
}

pub(crate) fn load(source: &mut Source, session: &Session) -> Result<(Scene, Report)> {
    let root = xml::parse(source.bytes()?, &[], session.limits)?;
    if root.name != "COLLADA" {
        return Err(LoadError::new(
            Code::UnknownFormat,
            format!("this XML is not COLLADA: its root is {}", quoted(&root.name)),
        ));
    }
    let document = Document::new(&root, session);
    let up = match root.child("asset/up_axis").map_or("", |axis| axis.text.trim()) {
        "Z_UP" => Axis::Z,
        "X_UP" => Axis::X,
        _ => Axis::Y,
    };
    let metres = root.child("asset/unit").and_then(|unit| xml::numbers(unit.word("meter")).first().copied());
    let mut assembly = Assembly::new(session, up, Some(metres.unwrap_or(1.0)));
    assembly.report.generator =
        Some(document.authoring_tool).filter(|tool| !tool.is_empty()).map(|tool| crate::text::shortened(tool).into());
    assembly.scene.animations.push(Animation::default());
    let (nodes, materials, geometries, skinned) = Default::default();
    let mut reader = Reader {
        document: &document,
        assembly,
        channels: transforms::channels(&document)?,
        nodes,
        materials,
        geometries,
        skinned,
    };
    let chosen = root.child("scene/instance_visual_scene").and_then(|it| document.find("visual_scene", it.word("url")));
    let scene = chosen.or(root.child("library_visual_scenes/visual_scene"));
    for element in scene.ok_or_else(|| LoadError::new(Code::NoGeometry, "the file has no visual scene"))?.all("node") {
        let node = reader.node(element, 1)?;
        reader.assembly.attach(None, node);
    }
    reader.bind_skins()?;
    reader.assembly.finish()
}

impl<'a> Reader<'a> {
    fn node(&mut self, element: &'a Element, depth: u64) -> Result<usize> {
        let (document, name) = (self.document, name_of(element));
        if let Some(known) = self.nodes.get(&std::ptr::from_ref(element)) {
            return known.ok_or_else(|| {
                LoadError::new(Code::NodeCycle, format!("the nodes form a cycle: {} is its own ancestor", quoted(name)))
            });
        }
        document.session.limits.check(Limit::Nesting, depth)?;
        self.nodes.insert(element, None);
        let (rest, poses) =
            transforms::poses(element, self.channels.get(element.word("id")).map_or(&[], Vec::as_slice));
        let node = self.assembly.add_node(name, Transform::Matrix(rest))?;
        self.assembly.scene.animations[0].tracks.extend(tracks::of_matrices(node, &poses, document.session)?);
        // SketchUp has a geometry for each side of a face, so those of one node are looked at together.
        let (mut primitives, mut origin) = (Vec::new(), None);
        for child in &element.children {
            let url = child.word("url");
            match child.name.as_str() {
                "node" | "instance_node" => {
                    let Some(own) = (if child.name == "node" { Some(child) } else { document.follow("node", url) })
                    else {
                        continue;
                    };
                    let own = self.node(own, depth + 1)?;
                    self.assembly.attach(Some(node), own);
                }
                "instance_geometry" => match self.geometry(child, url, None)? {
                    (own, at) if *origin.get_or_insert(at) == at => primitives.extend(own),
                    (own, at) => drop(self.place(node, own, at)?),
                },
                "instance_controller" => self.controller(child, node)?,
                "instance_camera" => document
                    .follow("camera", url)
                    .into_iter()
                    .for_each(|it| optics::add_camera(it, node, &mut self.assembly)),
                "instance_light" => document
                    .follow("light", url)
                    .into_iter()
                    .for_each(|it| optics::add_light(it, node, &mut self.assembly, document)),
                _ => {}
            }
        }
        sides::mark_backed(&mut primitives);
        origin.map(|origin| self.place(node, primitives, origin)).transpose()?;
        self.nodes.insert(element, Some(node));
        Ok(node)
    }

    fn place(&mut self, node: usize, primitives: Vec<Primitive>, origin: DVec3) -> Result<usize> {
        let mesh = self.assembly.add_mesh(&self.assembly.scene.nodes[node].name.clone(), primitives);
        self.assembly.place_mesh(node, mesh, DAffine3::from_translation(origin))
    }

    fn controller(&mut self, instance: &'a Element, node: usize) -> Result<()> {
        let Some(controller) = self.document.follow("controller", instance.word("url")) else { return Ok(()) };
        let skin = controller.child("skin");
        let inner = skin.map_or(Some(controller), |skin| self.document.find("controller", skin.word("source")));
        let morph = inner.and_then(|inner| inner.child("morph"));
        if morph.is_some() {
            self.document.warn(Code::UnsupportedGeometry, "a morph controller is drawn as its base mesh");
        }
        let (primitives, origin) = self.geometry(instance, morph.or(skin).map_or("", |it| it.word("source")), skin)?;
        let holder = self.assembly.add_child(Some(node), name_of(controller), DAffine3::IDENTITY)?;
        let holder = self.place(holder, primitives, origin)?;
        self.skinned.extend(skin.map(|skin| (holder, instance, skin)));
        Ok(())
    }

    fn geometry(
        &mut self,
        instance: &'a Element,
        url: &str,
        skin: Option<&Element>,
    ) -> Result<(Vec<Primitive>, DVec3)> {
        let document = self.document;
        let material_use = |bound: &'a Element| {
            let sets = bound
                .all("bind_vertex_input")
                .map(|it| (it.word("semantic").to_owned(), it.get("input_set").unwrap_or("0").to_owned()));
            (bound.word("symbol"), bound.word("target"), sets.collect())
        };
        let bound =
            instance.child("bind_material/technique_common").into_iter().flat_map(|it| it.all("instance_material"));
        let key: GeometryUse = (instance.word("url"), bound.map(material_use).collect());
        if let Some(known) = self.geometries.get(&key) {
            return Ok(known.clone());
        }
        let Some(geometry) = document.follow("geometry", url) else { return Ok(Default::default()) };
        let Some(element) = geometry.child("mesh") else {
            document.warn(
                Code::UnsupportedGeometry,
                format!("geometry {} is no mesh, and is not drawn", quoted(name_of(geometry))),
            );
            return Ok(Default::default());
        };
        let (mesh, origin, symbols) = geometry::read(element, skin.is_none(), document)?;
        let by_symbol: FxHashMap<_, _> =
            key.1.iter().map(|(symbol, url, bindings)| (*symbol, (*url, bindings))).collect();
        let material = |symbol: &&'a str| {
            // Some exporters bind nothing, and mean the symbol as the material's id.
            let (url, bindings) =
                by_symbol.get(symbol).map_or((*symbol, Bindings::new()), |(url, bindings)| (url, (*bindings).clone()));
            let material = if by_symbol.contains_key(symbol) {
                document.follow("material", url)
            } else {
                document.find("material", url)
            };
            let key = material.map_or(("", Bindings::new(), !mesh.colors.is_empty()), |_| (url, bindings, false));
            *self.materials.entry(key).or_insert_with_key(|(_, bindings, is_colored)| {
                self.assembly.add_material(
                    material.map_or_else(|| Draft::plain(*is_colored), |it| materials::draft(it, bindings, document)),
                )
            })
        };
        let materials: Vec<usize> = symbols.iter().map(material).collect();
        let deformers = Deformers {
            weights: skin.map(|skin| skins::weights(skin, mesh.positions.len(), document)).transpose()?,
            shapes: Vec::new(),
        };
        let primitives = if materials.is_empty() {
            Vec::new()
        } else {
            self.assembly.primitives(mesh, &materials, &deformers, Place::Model)?
        };
        Ok(self.geometries.entry(key).or_insert((primitives, origin)).clone())
    }

    /// A joint is named by its `sid` below one of the instance's skeletons, or else by its id or its name.
    fn bind_skins(&mut self) -> Result<()> {
        let nodes = &self.nodes;
        let names_below = |roots: &mut dyn Iterator<Item = &'a Element>| {
            let nodes: Vec<_> = roots
                .flat_map(Element::descendants)
                .filter_map(|it| Some((it, (*nodes.get(&std::ptr::from_ref(it))?)?)))
                .collect();
            let named = |attribute: &'static str| {
                nodes.iter().rev().filter_map(move |(it, node)| Some((it.get(attribute)?, *node)))
            };
            named("name").chain(named("id")).chain(named("sid")).collect::<FxHashMap<&str, usize>>()
        };
        let anywhere = names_below(&mut self.skinned.iter().take(1).map(|_| self.document.root));
        for &(node, instance, skin) in &self.skinned {
            let own =
                names_below(&mut instance.all("skeleton").filter_map(|root| self.document.find("node", &root.text)));
            let skin = skins::joints(skin, node, |name| own.get(name).or(anywhere.get(name)).copied(), self.document)?;
            self.assembly.add_skin(node, skin)?;
        }
        Ok(())
    }
}

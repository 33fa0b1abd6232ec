//! A scene while an importer puts it together.

pub(crate) mod lights;
pub(crate) mod tracks;

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use lustra_scene::{Axis, Camera, Code, Lens, Mesh, Node, Primitive, Scene, Skin, SubScene, Transform};

use crate::error::{LoadError, Result, malformed};
use crate::mesh::deformers::{self, Shape, Weights};
use crate::mesh::{Part, PolygonMesh};
use crate::network::{self, Draft};
use crate::session::{Place, Session};
use crate::{Limit, Report, hierarchy, repair};

pub(crate) struct Assembly<'a> {
    pub session: &'a Session<'a>,
    pub scene: Scene,
    pub report: Report,
    /// One for each material that the scene will have.
    pub drafts: Vec<Draft>,
    /// The lights whose intensity is the illuminance that they give at any distance.
    undimmed_lights: Vec<usize>,
}

/// What bends a mesh.
#[derive(Default)]
pub(crate) struct Deformers {
    pub weights: Option<Weights>,
    pub shapes: Vec<Shape>,
}

impl<'a> Assembly<'a> {
    pub fn new(session: &'a Session<'a>, up: Axis, metres_per_unit: Option<f64>) -> Self {
        let is_sound = |metres: &f64| (1e-12..=1e12).contains(metres);
        if metres_per_unit.is_some_and(|metres| !is_sound(&metres)) {
            session.report(Code::BadValue, Place::Model, "the unit is no length, and is ignored");
        }
        let scene = Scene {
            up,
            metres_per_unit: metres_per_unit.filter(is_sound),
            scenes: vec![SubScene::default()],
            ..Scene::default()
        };
        Self { session, scene, report: Report::default(), drafts: Vec::new(), undimmed_lights: Vec::new() }
    }

    pub fn add_material(&mut self, draft: Draft) -> usize {
        self.drafts.push(draft);
        self.drafts.len() - 1
    }

    /// Adds a node that is not yet in the tree.
    pub fn add_node(&mut self, name: &str, transform: Transform) -> Result<usize> {
        self.session.budget.spend(Limit::Instances, 1)?;
        if !transform.matrix().is_finite() {
            return Err(malformed(format!("the transform of node {} is not finite", crate::text::quoted(name))));
        }
        self.scene.nodes.push(Node { name: name.to_owned(), transform, ..Node::default() });
        Ok(self.scene.nodes.len() - 1)
    }

    pub fn attach(&mut self, parent: Option<usize>, child: usize) {
        parent.map_or(&mut self.scene.scenes[0].roots, |parent| &mut self.scene.nodes[parent].children).push(child);
    }

    pub fn add_child(&mut self, parent: Option<usize>, name: &str, matrix: DAffine3) -> Result<usize> {
        let child = self.add_node(name, Transform::Matrix(matrix))?;
        self.attach(parent, child);
        Ok(child)
    }

    /// Has `node` draw `mesh` after `matrix`, through a child if it must. The result is the one that draws it.
    pub fn place_mesh(&mut self, node: usize, mesh: usize, matrix: DAffine3) -> Result<usize> {
        let is_free = self.scene.nodes[node].mesh.is_none() && matrix == DAffine3::IDENTITY;
        let holder =
            if is_free { node } else { self.add_child(Some(node), &self.scene.nodes[node].name.clone(), matrix)? };
        self.scene.nodes[holder].mesh = Some(mesh);
        Ok(holder)
    }

    /// The primitives of `mesh`, whose faces index `materials`. That has at least one.
    pub fn primitives(
        &self,
        mesh: PolygonMesh,
        materials: &[usize],
        deformers: &Deformers,
        place: Place,
    ) -> Result<Vec<Primitive>> {
        let needs: Vec<_> = materials.iter().map(|&material| self.drafts[material].needs()).collect();
        let primitive = |Part { geometry, material, sources }| {
            let mut primitive = Primitive::new(Arc::new(geometry), materials[material]);
            primitive.targets = deformers::targets(&deformers.shapes, &sources, self.session)?;
            deformers.weights.iter().for_each(|weights| primitive.influences = weights.of(&sources));
            Ok(primitive)
        };
        mesh.build(&needs, self.session, place)?.into_iter().map(primitive).collect()
    }

    pub fn add_mesh(&mut self, name: &str, primitives: Vec<Primitive>) -> usize {
        self.scene.meshes.push(Mesh { name: name.to_owned(), primitives, weights: Vec::new() });
        self.scene.meshes.len() - 1
    }

    /// Has `skin` bend the mesh of `node`. A joint that comes again is replaced by a child of it, as glTF asks.
    pub fn add_skin(&mut self, node: usize, mut skin: Skin) -> Result<()> {
        let mut seen = rustc_hash::FxHashSet::default();
        for joint in skin.joints.iter_mut().filter(|joint| !seen.insert(**joint)) {
            *joint = self.add_child(Some(*joint), "", DAffine3::IDENTITY)?;
        }
        self.scene.nodes[node].skin = Some(self.scene.skins.len());
        self.scene.skins.push(skin);
        Ok(())
    }

    /// For a file that is one mesh, whose positions count from `origin`.
    pub fn add_only_mesh(&mut self, primitives: Vec<Primitive>, origin: DVec3) -> Result<()> {
        if primitives.iter().all(|primitive| primitive.geometry.indices.is_empty()) {
            return Err(LoadError::new(Code::NoGeometry, "the file has no face or point to draw"));
        }
        if origin != DVec3::ZERO {
            let message = format!("positions are kept relative to {origin:.3}, for precision so far from the origin");
            self.session.report(Code::Recentred, Place::Model, message);
        }
        let name = crate::mtl::stem(self.session.name);
        let (mesh, node) = (self.add_mesh(name, primitives), self.add_child(None, name, DAffine3::IDENTITY)?);
        (self.scene.nodes[node].mesh, self.scene.origin) = (Some(mesh), origin);
        Ok(())
    }

    /// Has `node` look along its −Z. A lens that cannot be is left out.
    pub fn add_camera(&mut self, node: usize, name: &str, lens: Lens, near: f64) {
        let is_sound = match lens {
            Lens::Perspective { fov_y } => fov_y > 1e-4 && fov_y < std::f32::consts::PI - 1e-4,
            Lens::Orthographic { half_height } => half_height.is_normal() && half_height > 0.0,
        };
        if !is_sound {
            let message = format!("camera {} has no field of view, and is left out", crate::text::quoted(name));
            return self.session.report(Code::BadValue, Place::Model, message);
        }
        self.scene.nodes[node].camera = Some(self.scene.cameras.len());
        let near = Some(near as f32).filter(|near| near.is_finite()).unwrap_or(0.0).max(0.0);
        self.scene.cameras.push(Camera { name: name.to_owned(), lens, near });
    }

    /// Calls `visit` with each arrival at a node that is not hidden, from `start` down, and its map to `start`'s parent.
    pub fn walk(&self, start: &[usize], mut visit: impl FnMut(&Node, DAffine3) -> Result<()>) -> Result<()> {
        let mut pending: Vec<_> = start.iter().map(|&node| (node, DAffine3::IDENTITY)).collect();
        while let Some((index, above)) = pending.pop() {
            let Some(node) = Some(&self.scene.nodes[index]).filter(|node| node.visible) else { continue };
            let matrix = above * node.transform.matrix();
            visit(node, matrix)?;
            pending.extend(node.children.iter().map(|&child| (child, matrix)));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(Scene, Report)> {
        self.scene.animations.retain(|animation| !animation.tracks.is_empty());
        hierarchy::check(&self.scene, self.session)?;
        let mut geometries = vec![Vec::new(); self.drafts.len()];
        let primitives = || self.scene.meshes.iter().flat_map(|mesh| &mesh.primitives);
        primitives().for_each(|primitive| geometries[primitive.material].push(&*primitive.geometry));
        let materials =
            network::realise(std::mem::take(&mut self.drafts), &geometries, self.session, &mut self.report)?;
        for primitive in primitives() {
            repair::check_uvs(&primitive.geometry, &materials, primitive.material, self.session, Place::Model);
        }
        self.scene.materials = materials.into_iter().map(Arc::new).collect();
        self.match_undimmed_lights()?;
        Ok((self.scene, self.report))
    }
}

//! The parts of a model: its nodes that have a mesh.

use std::collections::BTreeSet;

use crate::error::no_such;
use crate::named::matches;
use crate::{Error, Scene};

/// A node that has a mesh.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    name: String,
    triangles: u64,
    materials: Vec<String>,
}

impl Part {
    /// Its node's name, or else its mesh's. It may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Counting each of its instances; 0 once it is hidden.
    pub fn triangles(&self) -> u64 {
        self.triangles
    }

    /// The names of its materials.
    pub fn materials(&self) -> &[String] {
        &self.materials
    }
}

/// A pattern names each part that has that name, whose mesh has it, or that lies under a node that has it. `*` stands for
/// any text. Failing that it is a part's number. One that names nothing is an error. The groups of an OBJ file are parts
/// only with [`Loader::separate_objects`](crate::Loader::separate_objects).
impl Scene {
    /// Every part, in the order that numbers them from 0.
    pub fn parts(&self) -> Vec<Part> {
        let part = |(node, mesh): (usize, usize)| {
            let primitives = &self.inner.meshes[mesh].primitives;
            let triangles: u64 = primitives.iter().map(|it| it.geometry.triangle_count() as u64).sum();
            let materials: BTreeSet<usize> =
                primitives.iter().map(|it| it.material_in(self.selection.variant)).collect();
            Part {
                name: self.name_of(node).to_owned(),
                triangles: triangles * self.inner.nodes[node].drawn_instances().len() as u64,
                materials: materials.into_iter().map(|at| self.inner.materials[at].name.clone()).collect(),
            }
        };
        self.mesh_nodes().map(part).collect()
    }

    /// Hides the parts that `pattern` names. Framing and the floor follow what is left.
    pub fn hide(&mut self, pattern: &str) -> Result<(), Error> {
        self.part_nodes(pattern).map(|nodes| self.leave_out(nodes))
    }

    /// Hides every part that none of `patterns` names.
    pub fn only(&mut self, patterns: &[impl AsRef<str>]) -> Result<(), Error> {
        let mut others: BTreeSet<usize> = self.mesh_nodes().map(|(node, _)| node).collect();
        for pattern in patterns {
            others = &others - &self.part_nodes(pattern.as_ref())?;
        }
        self.leave_out(others);
        Ok(())
    }

    /// What hangs from them stays, and so do the numbers of the other parts.
    fn leave_out(&mut self, nodes: BTreeSet<usize>) {
        nodes.into_iter().for_each(|node| self.edit().nodes[node].instances = Some(Vec::new()));
    }

    /// Each with its mesh.
    pub(crate) fn mesh_nodes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.inner.nodes.iter().enumerate().filter_map(|(node, it)| Some((node, it.mesh?)))
    }

    pub(crate) fn part_nodes(&self, pattern: &str) -> Result<BTreeSet<usize>, Error> {
        let (nodes, mut is_named) = (&self.inner.nodes, vec![false; self.inner.nodes.len()]);
        let mut waiting: Vec<usize> = (0..nodes.len()).filter(|&node| matches(pattern, &nodes[node].name)).collect();
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut is_named[node], true) {
                waiting.extend(&nodes[node].children);
            }
        }
        let named =
            self.mesh_nodes().filter(|&(node, mesh)| is_named[node] || matches(pattern, &self.inner.meshes[mesh].name));
        let mut found: BTreeSet<usize> = named.map(|(node, _)| node).collect();
        if found.is_empty() {
            found.extend(pattern.parse().ok().and_then(|number| self.mesh_nodes().nth(number)).map(|(node, _)| node));
        }
        let names = || self.mesh_nodes().map(|(node, _)| self.name_of(node)).collect::<Vec<_>>();
        if found.is_empty() { Err(no_such("part", pattern, &names())) } else { Ok(found) }
    }

    /// The materials that these parts have, in any variant.
    pub(crate) fn materials_of(&self, nodes: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let meshes: BTreeSet<usize> = nodes.into_iter().filter_map(|node| self.inner.nodes[node].mesh).collect();
        let primitives = meshes.into_iter().flat_map(|mesh| &self.inner.meshes[mesh].primitives);
        primitives.flat_map(|it| it.variants.iter().map(|pair| pair.1).chain([it.material])).collect()
    }

    /// Gives these parts the material that `replacement` has for each of their own, and meshes that no other part has.
    pub(crate) fn reassign(&mut self, nodes: &BTreeSet<usize>, replacement: impl Fn(usize) -> usize) {
        let shared: BTreeSet<usize> =
            self.mesh_nodes().filter(|(node, _)| !nodes.contains(node)).map(|it| it.1).collect();
        let (scene, mut done) = (self.edit(), std::collections::BTreeMap::new());
        for &node in nodes {
            let Some(mesh) = scene.nodes[node].mesh else { continue };
            let own = *done.entry(mesh).or_insert_with(|| {
                let own = if shared.contains(&mesh) { scene.meshes.len() } else { mesh };
                scene.meshes.extend((own != mesh).then(|| scene.meshes[mesh].clone()));
                for primitive in &mut scene.meshes[own].primitives {
                    let materials =
                        primitive.variants.iter_mut().map(|pair| &mut pair.1).chain([&mut primitive.material]);
                    materials.for_each(|material| *material = replacement(*material));
                }
                own
            });
            scene.nodes[node].mesh = Some(own);
        }
    }
}

//! From a scene and a selection to a stage: choosing, and walking the node tree.

use glam::{Affine3A, DAffine3, DMat3, DVec3};

use crate::StageError;
use crate::batching::Batches;
use crate::pose::Pose;
use crate::visit::MAX_VISITS;
use crate::visit::{Visit, narrowed, pick};
use crate::{PlacedCamera, PlacedLight, Scene, Stage};

/// What to show of a scene. The default is the rest pose of its default sub-scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Selection {
    /// The sub-scene.
    pub scene: Option<usize>,
    /// The material variant.
    pub variant: Option<usize>,
    /// The animation; with only a time, the first if there is one.
    pub animation: Option<usize>,
    /// Seconds; with only an animation, 0. Past its end an animation holds its last pose.
    pub time: Option<f32>,
}

impl Scene {
    /// Poses and flattens the scene. Geometry that is not deformed, and materials that are not animated, are
    /// the same allocations in every stage.
    pub fn stage(&self, selection: &Selection) -> Result<Stage, StageError> {
        let pose = self.pose(selection)?;
        if let Some(variant) = selection.variant {
            pick(&self.variants, variant, "variant")?;
        }
        let holds = |node: usize| matches!(&self.nodes[node], it if it.mesh.or(it.light).or(it.camera).is_some());
        let visits = self.walk(&pose, &self.roots(selection)?, holds)?;
        let (mut batches, mut id) = (Batches::new(self, &pose, selection.variant), 1u32);
        for visit in visits.iter().filter(|visit| self.nodes[visit.node].mesh.is_some()) {
            if visit.visible {
                batches.add(visit, id)?;
            }
            id = id.saturating_add(self.nodes[visit.node].drawn_instances().len() as u32);
        }
        let sources = batches.sources();
        let (batches, shift, bounds) = batches.finish()?;
        let mut stage = Stage { origin: self.origin + shift, batches, sources, bounds, ..Stage::default() };
        for visit in &visits {
            let node = &self.nodes[visit.node];
            let rigid = || {
                let frame = rigid_frame(visit.world_from_node, shift);
                if frame.is_finite() { Ok(frame) } else { Err(StageError::NotFinite(visit.node)) }
            };
            if let Some(light) = node.light.filter(|_| visit.visible) {
                let (light, frame) = (pick(&pose.lights, light, "light")?.clone(), rigid()?);
                let (position, direction) = (frame.translation.into(), (-frame.matrix3.z_axis).into());
                stage.lights.push(PlacedLight { light, position, direction });
            }
            if let Some(index) = node.camera {
                let camera = pick(&pose.cameras, index, "camera")?.clone();
                stage.cameras.push(PlacedCamera {
                    index,
                    node_name: node.name.clone(),
                    camera,
                    world_from_view: rigid()?,
                });
            }
        }
        stage.cameras.sort_by_key(|camera| camera.index);
        Ok(stage)
    }

    /// The map to the file's own coordinates at each arrival at a node that `is_wanted`, in the order of staging.
    pub fn node_poses(
        &self,
        selection: &Selection,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<Vec<(usize, DAffine3)>, StageError> {
        let visits = self.walk(&self.pose(selection)?, &self.roots(selection)?, is_wanted)?;
        Ok(visits.iter().map(|it| (it.node, DAffine3::from_translation(self.origin) * it.world_from_node)).collect())
    }

    pub(crate) fn roots(&self, selection: &Selection) -> Result<Vec<usize>, StageError> {
        match selection.scene {
            None if self.scenes.is_empty() => Ok(self.parentless_nodes()),
            chosen => Ok(pick(&self.scenes, chosen.unwrap_or(self.default_scene), "scene")?.roots.clone()),
        }
    }

    pub(crate) fn pose(&self, selection: &Selection) -> Result<Pose<'_>, StageError> {
        let time = selection.time.unwrap_or(0.0);
        if !time.is_finite() {
            return Err(StageError::BadTime);
        }
        let animation = match selection.animation {
            Some(index) => Some(pick(&self.animations, index, "animation")?),
            None => selection.time.and(self.animations.first()),
        };
        let mut pose = Pose::rest(self);
        if let Some(animation) = animation {
            pose.play(animation, time);
        }
        Ok(pose)
    }

    /// Depth first, with a stack of its own so that no chain of nodes is too long.
    fn walk(&self, pose: &Pose, roots: &[usize], is_wanted: impl Fn(usize) -> bool) -> Result<Vec<Visit>, StageError> {
        let (mut visits, mut arrivals) = (Vec::new(), 0);
        let mut on_path = vec![false; self.nodes.len()];
        let mut path = vec![(None, roots.iter(), DAffine3::IDENTITY, true)];
        while let Some((parent, children, world_from_parent, parent_visible)) = path.last_mut() {
            let Some(&index) = children.next() else {
                if let Some(parent) = *parent {
                    on_path[parent] = false;
                }
                path.pop();
                continue;
            };
            let node = pick(&self.nodes, index, "node")?;
            if std::mem::replace(&mut on_path[index], true) {
                return Err(StageError::Cycle(index));
            }
            arrivals += 1;
            if arrivals > MAX_VISITS {
                return Err(StageError::TooManyPlacements);
            }
            let world_from_node = *world_from_parent * pose.parent_from_node(index);
            let visible = *parent_visible && pose.is_visible(index);
            if is_wanted(index) {
                visits.push(Visit { node: index, world_from_node, visible });
            }
            path.push((Some(index), node.children.iter(), world_from_node, visible));
        }
        Ok(visits)
    }
}

/// The right-handed unit frame that keeps a transform's Z axis, and its Y axis as nearly as it can.
fn rigid_frame(transform: DAffine3, shift: DVec3) -> Affine3A {
    let z = transform.matrix3.z_axis.normalize_or(DVec3::Z);
    let x = transform.matrix3.y_axis.cross(z).try_normalize().unwrap_or_else(|| z.any_orthonormal_vector());
    narrowed(DAffine3 { matrix3: DMat3::from_cols(x, z.cross(x), z), ..transform }, shift)
}

//! A scene's values at one moment of one animation.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::{
    Animation, Camera, Lens, Light, LightKind, LightPart, Material, MaterialPart, NodePart, PlacementPart, Property,
    Scene, Slot, Target, Transform, UvPlacement, unit_rotation,
};

/// Everything that an animation can change. What it leaves alone is the scene's own, `Arc`s included.
pub(crate) struct Pose<'a> {
    scene: &'a Scene,
    transforms: FxHashMap<usize, Transform>,
    visible: FxHashMap<usize, bool>,
    node_weights: FxHashMap<usize, Vec<f32>>,
    mesh_weights: FxHashMap<usize, Vec<f32>>,
    placements: FxHashMap<(usize, Slot), UvPlacement>,
    pub materials: Vec<Arc<Material>>,
    pub lights: Vec<Light>,
    pub cameras: Vec<Camera>,
}

impl<'a> Pose<'a> {
    pub fn rest(scene: &'a Scene) -> Self {
        Self {
            scene,
            transforms: FxHashMap::default(),
            visible: FxHashMap::default(),
            node_weights: FxHashMap::default(),
            mesh_weights: FxHashMap::default(),
            placements: FxHashMap::default(),
            materials: scene.materials.clone(),
            lights: scene.lights.clone(),
            cameras: scene.cameras.clone(),
        }
    }

    pub fn parent_from_node(&self, node: usize) -> DAffine3 {
        self.transforms.get(&node).unwrap_or(&self.scene.nodes[node].transform).matrix()
    }

    pub fn is_visible(&self, node: usize) -> bool {
        self.visible.get(&node).copied().unwrap_or(self.scene.nodes[node].visible)
    }

    pub fn weights(&self, node: usize) -> &[f32] {
        let own = self.node_weights.get(&node).unwrap_or(&self.scene.nodes[node].weights);
        match self.scene.nodes[node].mesh {
            Some(mesh) if own.is_empty() && mesh < self.scene.meshes.len() => {
                self.mesh_weights.get(&mesh).unwrap_or(&self.scene.meshes[mesh].weights)
            }
            _ => own,
        }
    }

    /// Tracks whose target is gone, as after a caller's edit, have no effect.
    pub fn play(&mut self, animation: &Animation, time: f32) {
        for track in &animation.tracks {
            let precise = track.sample(time);
            let value: Vec<f32> = precise.iter().map(|&number| number as f32).collect();
            if value.is_empty() || !value.iter().all(|number| number.is_finite()) {
                continue;
            }
            match track.target {
                Target::Node(node, part) if node < self.scene.nodes.len() => self.set_node(node, part, &precise, value),
                Target::MeshWeights(mesh) => {
                    self.mesh_weights.insert(mesh, value);
                }
                Target::Material(index, part) if index < self.materials.len() => self.set_material(index, part, &value),
                Target::Light(index, part) if index < self.lights.len() => {
                    set_light(&mut self.lights[index], part, &value);
                }
                Target::Camera(index) if index < self.cameras.len() => match &mut self.cameras[index].lens {
                    Lens::Perspective { fov_y } => *fov_y = value[0].clamp(1e-4, PI - 1e-4),
                    Lens::Orthographic { half_height } => *half_height = value[0].abs().max(f32::MIN_POSITIVE),
                },
                _ => {}
            }
        }
    }

    fn set_node(&mut self, node: usize, part: NodePart, precise: &[f64], value: Vec<f32>) {
        let transform = self.transforms.get(&node).unwrap_or(&self.scene.nodes[node].transform);
        let (mut translation, mut rotation, mut scale) = transform.parts();
        match (part, precise) {
            (NodePart::Translation, &[x, y, z]) => translation = DVec3::new(x, y, z),
            (NodePart::Rotation, [_, _, _, _]) => rotation = unit_rotation(precise),
            (NodePart::Scale, &[x, y, z]) => scale = DVec3::new(x, y, z),
            (NodePart::Visible, _) => {
                self.visible.insert(node, value[0] != 0.0);
                return;
            }
            (NodePart::Weights, _) => {
                self.node_weights.insert(node, value);
                return;
            }
            (NodePart::Weight(target), _) => {
                let mut weights = self.weights(node).to_vec();
                weights.resize(weights.len().max(target + 1), 0.0);
                weights[target] = value[0];
                self.node_weights.insert(node, weights);
                return;
            }
            _ => return,
        }
        self.transforms.insert(node, Transform::Trs { translation, rotation, scale });
    }

    fn set_material(&mut self, index: usize, part: MaterialPart, value: &[f32]) {
        let material = Arc::make_mut(&mut self.materials[index]);
        match part {
            MaterialPart::Factor(property) => {
                // A spline may overshoot the range that its keys keep to.
                let mut set = |property: Property, value: Vec3| {
                    let info = property.info();
                    material.factors.set(property, value.clamp(Vec3::splat(info.min), Vec3::splat(info.max)));
                };
                set(property, if value.len() < 3 { Vec3::splat(value[0]) } else { Vec3::from_slice(value) });
                if let (Property::BaseColor, Some(&alpha)) = (property, value.get(3)) {
                    set(Property::Alpha, Vec3::splat(alpha));
                }
            }
            MaterialPart::Placement(slot, part, rest) => {
                let placement = self.placements.entry((index, slot)).or_insert(rest);
                match (part, value) {
                    (PlacementPart::Offset, &[u, v]) => placement.offset = Vec2::new(u, v),
                    (PlacementPart::Rotation, &[angle]) => placement.rotation = angle,
                    (PlacementPart::Scale, &[u, v]) => placement.scale = Vec2::new(u, v),
                    _ => {}
                }
                if let Some(texture) = material.textures.get_mut(&slot) {
                    texture.transform = placement.affine();
                }
            }
        }
    }
}

fn set_light(light: &mut Light, part: LightPart, value: &[f32]) {
    match (part, value, &mut light.kind) {
        (LightPart::Color, &[r, g, b], _) => light.color = Vec3::new(r, g, b).max(Vec3::ZERO),
        (LightPart::Intensity, &[intensity], _) => light.intensity = intensity.max(0.0),
        (LightPart::Range, &[range], _) => light.range = range.max(f32::MIN_POSITIVE),
        (LightPart::InnerCone, &[angle], LightKind::Spot { inner, .. }) => *inner = angle.clamp(0.0, FRAC_PI_2),
        (LightPart::OuterCone, &[angle], LightKind::Spot { outer, .. }) => *outer = angle.clamp(0.0, FRAC_PI_2),
        _ => {}
    }
}

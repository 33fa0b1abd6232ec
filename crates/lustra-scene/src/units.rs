//! Which way is up in a scene and how long its unit is, and changing both.

use std::sync::Arc;

use glam::{DQuat, DVec3, Mat3, Vec3};

use crate::{Lens, LightKind, Node, Scene, SubScene, Transform};

/// A direction along a coordinate axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Axis {
    /// +X.
    X,
    /// +Y, as in glTF.
    #[default]
    Y,
    /// +Z, as in Blender, 3ds Max and most CAD programs. The model's front is then −Y.
    Z,
    /// −X.
    NegativeX,
    /// −Y.
    NegativeY,
    /// −Z.
    NegativeZ,
}

impl Axis {
    /// The unit vector along it.
    pub fn direction(self) -> [f64; 3] {
        self.world_from_upright().y_axis.as_dvec3().into()
    }

    /// The turn that takes +Y to this axis, and +Z to the model's front.
    #[doc(hidden)]
    pub fn world_from_upright(self) -> Mat3 {
        let (up, front) = match self {
            Self::X => (Vec3::X, Vec3::Z),
            Self::Y => (Vec3::Y, Vec3::Z),
            Self::Z => (Vec3::Z, Vec3::NEG_Y),
            Self::NegativeX => (Vec3::NEG_X, Vec3::Z),
            Self::NegativeY => (Vec3::NEG_Y, Vec3::Z),
            Self::NegativeZ => (Vec3::NEG_Z, Vec3::Y),
        };
        Mat3::from_cols(up.cross(front), up, front)
    }
}

impl Axis {
    /// The rotation that takes this axis to +Y.
    #[doc(hidden)]
    pub fn to_upright(self) -> DQuat {
        DQuat::from_mat3(&self.world_from_upright().as_dmat3().transpose())
    }
}

impl Scene {
    /// Turns the scene so that `up` becomes +Y, and multiplies its lengths by `scale`. It is lit as before.
    pub fn make_upright(&mut self, up: Axis, scale: f64) {
        (self.up, self.metres_per_unit) = (Axis::Y, self.metres_per_unit.map(|metres| metres / scale));
        if (up, scale) == (Axis::Y, 1.0) {
            return;
        }
        let transform =
            Transform::Trs { translation: DVec3::ZERO, rotation: up.to_upright(), scale: DVec3::splat(scale) };
        self.origin = transform.matrix().transform_point3(self.origin);
        self.put_under(transform);
        let scale = scale as f32;
        for light in self.lights.iter_mut().filter(|light| light.kind != LightKind::Directional) {
            (light.intensity, light.range) = (light.intensity * scale * scale, light.range * scale);
        }
        for camera in &mut self.cameras {
            camera.near *= scale;
            if let Lens::Orthographic { half_height } = &mut camera.lens {
                *half_height *= scale;
            }
        }
        for material in self.materials.iter_mut().filter(|it| it.factors.attenuation_distance.is_finite()) {
            Arc::make_mut(material).factors.attenuation_distance *= scale;
        }
    }

    /// Gives each sub-scene one new root, with its former roots as the children.
    pub fn put_under(&mut self, transform: Transform) {
        if self.scenes.is_empty() {
            self.scenes.push(SubScene { name: String::new(), roots: self.parentless_nodes() });
        }
        for sub_scene in &mut self.scenes {
            let children = std::mem::replace(&mut sub_scene.roots, vec![self.nodes.len()]);
            self.nodes.push(Node { transform, children, ..Node::default() });
        }
    }
}

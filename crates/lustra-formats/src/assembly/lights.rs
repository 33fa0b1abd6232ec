//! Lights from formats that state them otherwise than in lux and candela.

use glam::Vec3;
use lustra_scene::{Code, Light, LightKind, Selection};

use super::Assembly;
use crate::error::Result;
use crate::session::Place;
use crate::text::quoted;

/// A spot light of these angles from its axis, in degrees.
pub(crate) fn spot(inner: f64, outer: f64) -> LightKind {
    let outer = if outer > 0.0 { outer.min(90.0) } else { 45.0 };
    LightKind::Spot { inner: inner.max(0.0).min(outer).to_radians() as f32, outer: outer.to_radians() as f32 }
}

impl Assembly<'_> {
    /// Has `node` shine along its −Z. `power` is the colour times lux or candela; unless it `dims` with distance, lux.
    pub fn add_light(&mut self, node: usize, name: &str, kind: LightKind, power: Vec3, dims: bool) {
        if !power.is_finite() || power.min_element() < 0.0 {
            let message = format!("light {} is negative or not finite, and is left out", quoted(name));
            return self.session.report(Code::BadValue, Place::Model, message);
        }
        let (intensity, index) = (power.max_element(), self.scene.lights.len());
        if intensity > 0.0 {
            self.undimmed_lights.extend((!dims && kind != LightKind::Directional).then_some(index));
            self.scene.nodes[node].light = Some(index);
            self.scene.lights.push(Light {
                name: name.to_owned(),
                color: power / intensity,
                intensity,
                ..Light::new(kind)
            });
        }
    }

    /// Every light of ours dims with the square of the distance, so one that does not is made as bright at the model.
    pub(super) fn match_undimmed_lights(&mut self) -> Result<()> {
        let stage = (!self.undimmed_lights.is_empty()).then(|| self.scene.stage(&Selection::default()).ok()).flatten();
        let Some(stage) = stage.filter(|stage| !stage.bounds.is_empty()) else { return Ok(()) };
        let (centre, radius) =
            (stage.origin + stage.bounds.center().as_dvec3(), 0.25 * f64::from(stage.bounds.size().length()));
        let mut distances = vec![radius; self.scene.lights.len()];
        self.walk(&self.scene.scenes[0].roots, |node, matrix| {
            node.light.into_iter().for_each(|light| distances[light] = matrix.translation.distance(centre).max(radius));
            Ok(())
        })?;
        for &index in &self.undimmed_lights {
            let light = &mut self.scene.lights[index];
            light.intensity = (light.intensity * distances[index].powi(2) as f32).min(1e30);
            let message =
                "a light that does not dim with distance is drawn as one that does, and is as bright at the model";
            self.session.report(Code::Interpreted, Place::Model, message);
        }
        Ok(())
    }
}

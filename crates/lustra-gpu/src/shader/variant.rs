//! What tells one mesh shader from another: bindings, vertex streams and whole lobes. Values go in uniforms.

use std::sync::Arc;

use lustra_material::Shading;
use lustra_scene::Layers;
use lustra_scene::{AlphaMode, Material, Slot, Topology};

use super::Lighting;
use super::custom::Program;
use super::texture_plan::{TexturePlan, Unit};
use crate::pass::{Declaration, MeshShader, Purpose};
use crate::resources::meshes::Streams;

/// How a shader reads one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotKey {
    pub slot: Slot,
    pub unit: u8,
    pub uv_set: u8,
    pub shared_with: Option<Slot>,
}

/// The part of a variant that its material decides.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MaterialKey {
    pub shading: Shading,
    pub layers: Layers,
    pub alpha_mode: AlphaMode,
    pub unlit: bool,
    /// For each bound texture, whether it is an array.
    pub units: Vec<bool>,
    pub slots: Vec<SlotKey>,
    /// The slot whose mips hold coverage.
    pub mask: Option<Slot>,
    pub program: Option<Arc<Program>>,
}

impl MaterialKey {
    pub fn new(material: &Material, shading: Shading, plan: &TexturePlan, program: Option<Arc<Program>>) -> Self {
        let slots = plan.places.iter().map(|&(slot, place)| SlotKey {
            slot,
            unit: place.unit,
            uv_set: material.textures[&slot].uv_set,
            shared_with: place.shared_with,
        });
        let own_color = program.as_ref().is_some_and(|program| program.hooks.color);
        Self {
            shading,
            layers: if own_color { Layers::default() } else { lustra_render::drawn_layers(material, shading) },
            alpha_mode: material.alpha_mode,
            unlit: material.unlit || own_color,
            units: plan.units.iter().map(|unit| matches!(unit, Unit::Array { .. })).collect(),
            slots: slots.collect(),
            mask: plan.mask.map(|(slot, _)| slot),
            program,
        }
    }

    /// Whether what is behind the material shows through it.
    pub fn is_see_through(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend || self.layers.transmission
    }

    /// Whether every triangle stops all light, where the mesh has it.
    pub fn is_solid(&self) -> bool {
        self.alpha_mode == AlphaMode::Opaque && !self.layers.transmission && self.program.is_none()
    }

    /// Forgets what a pass without colour does not read, so that more materials share its pipelines.
    fn keep_only(&mut self, wanted: &[Slot]) {
        if self.program.is_some() {
            return;
        }
        let Layers { transmission, volume, .. } = self.layers;
        self.layers = Layers { transmission, volume: volume && transmission, ..Layers::default() };
        let for_opacity = |slot: Slot| match slot {
            Slot::BaseColor => self.alpha_mode != AlphaMode::Opaque || transmission,
            Slot::Alpha => true,
            Slot::Transmission | Slot::Metallic | Slot::Thickness => transmission,
            _ => false,
        };
        self.slots.retain(|key| wanted.contains(&key.slot) || for_opacity(key.slot));
        self.slots.iter_mut().for_each(|key| key.shared_with = None);
        (self.shading, self.unlit) = (Shading::Physical, false);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MeshVariant {
    pub pass: &'static Declaration<MeshShader>,
    /// `None` draws depth alone, with no material bound.
    pub material: Option<MaterialKey>,
    pub topology: Topology,
    pub streams: Streams,
    pub lighting: Lighting,
    pub multisampled: bool,
}

impl MeshVariant {
    /// Whether it is drawn a little nearer than it is, over a depth that is already there.
    pub fn is_lifted(&self) -> bool {
        let MeshShader { purpose, computes, .. } = self.pass.shader;
        self.topology == Topology::Triangles && matches!(purpose, Purpose::Surface | Purpose::Shading) && !computes
    }

    /// `offered` are the mesh's streams.
    pub fn new(
        pass: &'static Declaration<MeshShader>,
        material: &MaterialKey,
        topology: Topology,
        offered: Streams,
        lighting: Lighting,
        multisampled: bool,
    ) -> Self {
        let purpose = pass.shader.purpose;
        if matches!(purpose, Purpose::DepthMap | Purpose::Prepass) && material.is_solid() {
            return Self {
                pass,
                material: None,
                topology,
                streams: Streams(Streams::POSITION.with(Streams::STROKE).0 & offered.0),
                lighting: Lighting::default(),
                multisampled: false,
            };
        }
        let mut material = material.clone();
        match purpose {
            Purpose::DepthMap | Purpose::Prepass | Purpose::Wireframe => material.keep_only(&[]),
            Purpose::Coverage(slots) => material.keep_only(slots),
            Purpose::Surface | Purpose::Shading => {}
        }
        let mut wanted = Streams::POSITION.with(Streams::NORMAL).with(Streams::COLOR).with(Streams::STROKE);
        if material.slots.iter().any(|key| key.slot.info().kind == lustra_scene::SlotKind::Vector)
            || material.layers.anisotropy
        {
            wanted = wanted.with(Streams::TANGENT);
        }
        if material.program.is_some() {
            wanted = wanted.with(Streams::TANGENT).with(Streams::uv_set(0)).with(Streams::uv_set(1));
        }
        if pass.shader.reads_uv {
            wanted = wanted.with(Streams::uv_set(0));
        }
        wanted = material.slots.iter().fold(wanted, |streams, key| streams.with(Streams::uv_set(key.uv_set)));
        let shades = purpose == Purpose::Shading && !material.unlit;
        Self {
            pass,
            topology: if purpose == Purpose::Wireframe { Topology::Lines } else { topology },
            streams: Streams(wanted.0 & offered.0),
            lighting: if shades { lighting } else { Lighting::default() },
            multisampled: multisampled && material.alpha_mode == AlphaMode::Mask,
            material: Some(material),
        }
    }
}

//! A stage with one matte material.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use lustra_scene::{AlphaMode, Channel, Factors, Geometry, Material, Slot, Stage, Texture};

/// Normal maps and cut-outs stay, since they are shape.
fn material_of(own: &Material) -> Material {
    let Factors { alpha_cutoff, normal_scale, .. } = own.factors;
    let factors = Factors {
        base_color: Vec3::new(0.56, 0.53, 0.5),
        roughness: 0.55,
        alpha_cutoff,
        normal_scale,
        ..Factors::default()
    };
    let of_color = own.textures.get(&Slot::BaseColor).map(|it| Texture {
        channel: Some(Channel::A),
        gain: 1.0,
        bias: 0.0,
        ..it.clone()
    });
    let mask = own.textures.get(&Slot::Alpha).cloned().or(of_color).filter(|_| own.alpha_mode != AlphaMode::Opaque);
    let alpha_mode = if mask.is_some() { own.alpha_mode } else { AlphaMode::Opaque };
    let maps = [(Slot::Alpha, mask), (Slot::Normal, own.textures.get(&Slot::Normal).cloned())];
    let textures = maps.into_iter().filter_map(|(slot, texture)| Some((slot, texture?))).collect();
    Material {
        name: own.name.clone(),
        factors,
        textures,
        alpha_mode,
        double_sided: own.double_sided,
        ..Material::default()
    }
}

pub(crate) fn of(stage: &Stage) -> Stage {
    let (mut clay, mut materials) = (stage.clone(), HashMap::new());
    for batch in &mut clay.batches {
        let own = Arc::as_ptr(&batch.material);
        batch.material = materials.entry(own).or_insert_with(|| Arc::new(material_of(&batch.material))).clone();
        batch.instances.iter_mut().for_each(|instance| (instance.color, instance.data) = (Vec4::ONE, Vec4::ZERO));
        if !batch.geometry.colors.is_empty() {
            batch.geometry = Arc::new(Geometry { colors: Vec::new(), ..Geometry::clone(&batch.geometry) });
        }
    }
    clay
}

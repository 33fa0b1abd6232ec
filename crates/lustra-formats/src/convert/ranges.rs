//! MTL lets a colour exceed 1 and a map be scaled and offset. glTF has only a factor, mostly up to 1, times a texel.

use glam::Vec3;
use lustra_scene::{Material, Property, Slot};

/// Moves weight between factors and textures until glTF can hold both, and names the factors that it had to cut.
pub(super) fn fit(material: &mut Material) -> Vec<Property> {
    let Material { factors, textures, .. } = material;
    let mut cut = Vec::new();
    for &property in Property::ALL {
        let mut value = factors.get(property);
        let mut texture = Slot::named(property.name()).and_then(|slot| textures.get_mut(&slot));
        if let Some(texture) = texture.as_mut().filter(|texture| !texture.is_exponent) {
            // A gain alone goes into the factor whole, which spares the image.
            let is_gain = texture.bias == 0.0 && texture.gain > 0.0;
            let scale = if is_gain { texture.gain } else { texture.bias.max(texture.bias + texture.gain).max(1.0) };
            (texture.gain, texture.bias) = (texture.gain / scale, texture.bias / scale);
            value = (value * scale).min(Vec3::MAX);
        }
        let peak = value.max_element();
        if peak > 1.0 && property == Property::Emissive {
            factors.emissive_strength = (factors.emissive_strength * peak).min(f32::MAX);
            value /= peak;
        } else if peak > 1.0 && (property == Property::BaseColor || property.info().max == 1.0) {
            if let Some(texture) = texture {
                // A dark image has room for it. Baking tells whether this one had.
                (texture.gain, texture.bias) = (texture.gain * peak, texture.bias * peak);
            } else {
                cut.push(property);
            }
            value /= peak;
        }
        factors.set(property, value);
    }
    cut
}

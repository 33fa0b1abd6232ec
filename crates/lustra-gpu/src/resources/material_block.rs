//! A material's uniform block, laid out from the tables of properties and slots.

use std::sync::OnceLock;

use bytemuck::Pod;
use glam::{UVec2, Vec2, Vec3, Vec4};
use lustra_material::Shading;
use lustra_render::DrawnFactors;
use lustra_scene::{Filter, Material, Property, Slot, SlotKind, Texture};

use crate::uniforms::{Layout, SlotBlock, Wgsl};

/// Every property by its name, what is derived from them, and `<slot>_slot` for every slot.
pub fn layout() -> &'static Layout {
    static LAYOUT: OnceLock<Layout> = OnceLock::new();
    LAYOUT.get_or_init(|| {
        let (mut fields, mut end) = (Vec::new(), 0usize);
        let mut add = |name: &str, kind: String, size: usize| {
            let offset = end.next_multiple_of(if size == 4 { 4 } else { 16 });
            fields.push((name.to_owned(), kind, offset));
            end = offset + size;
        };
        for info in Property::ALL.iter().map(|property| property.info()) {
            if info.is_color { add(info.name, Vec3::wgsl(), 12) } else { add(info.name, f32::wgsl(), 4) }
        }
        add("absorption", Vec3::wgsl(), 12);
        add("shininess", f32::wgsl(), 4);
        add("mask_threshold", f32::wgsl(), 4);
        add("id", u32::wgsl(), 4);
        for slot in Slot::ALL {
            add(&slot_field(*slot), SlotBlock::wgsl(), size_of::<SlotBlock>());
        }
        Layout { name: "MaterialBlock", fields, size: end }
    })
}

pub fn slot_field(slot: Slot) -> String {
    format!("{}_slot", slot.info().name)
}

pub struct MaterialBlock(pub Vec<u8>);

impl MaterialBlock {
    pub fn new(material: &Material, shading: Shading) -> Self {
        let DrawnFactors { factors, absorption, shininess } = DrawnFactors::of(material, shading);
        let mut block = Self(vec![0; layout().size]);
        for &property in Property::ALL {
            let (info, value) = (property.info(), factors.get(property));
            if info.is_color { block.set(info.name, value) } else { block.set(info.name, value.x) }
        }
        block.set("absorption", absorption);
        block.set("shininess", shininess);
        block
    }

    pub fn set<T: Pod>(&mut self, name: &str, value: T) {
        let (_, _, offset) = layout().fields.iter().find(|field| field.0 == name).expect("a field of the layout");
        self.0[*offset..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
    }

    pub fn set_slot(&mut self, slot: Slot, texture: &Texture, layer: u32) {
        let (matrix, shift) = (texture.transform.matrix2, texture.transform.translation);
        let channel = match slot.info().kind {
            SlotKind::Scalar(own) => texture.channel.unwrap_or(own).weights(),
            _ => Vec4::ZERO,
        };
        let size = UVec2::new(texture.image.width, texture.image.height).as_vec2();
        let block = SlotBlock {
            u_row: matrix.row(0).extend(shift.x),
            gain: texture.gain,
            v_row: matrix.row(1).extend(shift.y),
            bias: texture.bias,
            channel,
            wrap: texture.sampler.wrap.map(|wrap| wrap as u32).into(),
            nearest_size: if texture.sampler.mag == Filter::Nearest { size } else { Vec2::ZERO },
            is_exponent: texture.is_exponent.into(),
            unused: 0.0,
            layer,
            mip_scale: f32::from(texture.sampler.mip.is_some()),
        };
        self.set(&slot_field(slot), block);
    }
}

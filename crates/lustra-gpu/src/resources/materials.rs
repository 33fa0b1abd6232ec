//! Materials on the device: a uniform block and a bind group each. An edited material is a new one.

use std::sync::Arc;

use lustra_material::Shading;
use lustra_render::cache::ArcCache;
use lustra_render::mips::MipStyle;
use lustra_scene::{CustomShader, Image, Material, Sampler};

use super::material_block::MaterialBlock;
use super::textures::{ArrayLayer, GpuTexture, Textures};
use crate::context::Context;
use crate::context::bindings::{Binding, Group};
use crate::shader::custom::{Program, Resource};
use crate::shader::texture_plan::{TexturePlan, Unit};
use crate::shader::variant::MaterialKey;
use crate::{GpuError, Shortfall};

pub struct GpuMaterial {
    pub key: MaterialKey,
    pub group: Group,
    /// The bindings of its custom shader.
    pub custom_group: Option<Group>,
    textures: Vec<Arc<GpuTexture>>,
}

impl GpuMaterial {
    pub fn shortfalls(&self) -> impl Iterator<Item = &Shortfall> {
        self.textures.iter().flat_map(|texture| &texture.shortfalls)
    }
}

#[derive(Default)]
pub struct Materials {
    materials: ArcCache<Material, Shading, Arc<GpuMaterial>>,
    programs: ArcCache<str, (), Arc<Program>>,
    pub textures: Textures,
    /// The G-buffer tells materials apart by this, in 16 bits.
    last_id: u16,
}

impl Materials {
    pub fn get(
        &mut self,
        context: &mut Context,
        material: &Arc<Material>,
        shading: Shading,
    ) -> Result<Arc<GpuMaterial>, GpuError> {
        self.materials.get_or_make(material, shading, || {
            let compile = |custom: &CustomShader| {
                self.programs.get_or_make(&custom.source, (), || Program::new(&custom.source).map(Arc::new))
            };
            let program = material.custom.as_ref().map(compile).transpose()?;
            self.last_id = self.last_id.wrapping_add(1);
            let upload = Upload { context, cache: &mut self.textures, textures: Vec::new() };
            upload.material(material, shading, program, self.last_id).map(Arc::new)
        })
    }

    pub fn sweep(&mut self) {
        self.materials.sweep(|_| true);
        self.programs.sweep(|_| true);
    }

    /// Whether some live shader has the same source.
    pub fn has_program(&self, program: &Program) -> bool {
        self.programs.values().any(|kept| **kept == *program)
    }

    pub fn len(&self) -> usize {
        self.materials.len()
    }
}

struct Upload<'a> {
    context: &'a mut Context,
    cache: &'a mut Textures,
    textures: Vec<Arc<GpuTexture>>,
}

impl Upload<'_> {
    fn material(
        mut self,
        material: &Material,
        shading: Shading,
        program: Option<Arc<Program>>,
        id: u16,
    ) -> Result<GpuMaterial, GpuError> {
        let plan = TexturePlan::new(material, shading, program.as_ref().map_or(0, |program| program.texture_units()));
        let mut block = MaterialBlock::new(material, shading);
        block.set("id", u32::from(id));
        if let Some((_, cutout)) = plan.mask {
            block.set("mask_threshold", f32::from(cutout.threshold) / 255.0);
        }
        for (slot, place) in &plan.places {
            block.set_slot(*slot, &material.textures[slot], place.layer);
        }

        let mut bindings = vec![self.uniform(&block.0)?];
        for unit in &plan.units {
            bindings.extend(self.unit(unit));
        }
        let group = self.context.new_group(&(0..).zip(bindings).collect::<Vec<_>>());
        let custom = material.custom.as_ref().zip(program.as_ref());
        let custom_group = custom.map(|(custom, program)| self.custom_group(custom, program)).transpose()?;
        self.context.statistics.materials_uploaded += 1;
        Ok(GpuMaterial {
            key: MaterialKey::new(material, shading, &plan, program),
            group,
            custom_group,
            textures: self.textures,
        })
    }

    fn uniform(&self, bytes: &[u8]) -> Result<Binding, GpuError> {
        self.context.buffer("material", wgpu::BufferUsages::UNIFORM, bytes).map(Binding::Uniform)
    }

    fn hold(&mut self, texture: Arc<GpuTexture>) -> wgpu::TextureView {
        let view = texture.view.clone();
        self.textures.push(texture);
        view
    }

    fn single(&mut self, image: &Arc<Image>, style: MipStyle) -> Binding {
        let texture = self.cache.single(self.context, image, style);
        Binding::Color(self.hold(texture))
    }

    fn unit(&mut self, unit: &Unit) -> [Binding; 2] {
        match unit {
            Unit::Single { image, style, sampler } => {
                [self.single(image, *style), Binding::Sampler(self.context.sampler(*sampler))]
            }
            Unit::Array { srgb, layers } => {
                let layers: Vec<_> = layers.iter().map(|&(image, sampler)| ArrayLayer { image, sampler }).collect();
                let texture = self.cache.array(self.context, &layers, *srgb);
                [Binding::ColorArray(self.hold(texture)), Binding::Sampler(self.context.layer_sampler())]
            }
        }
    }

    fn custom_group(&mut self, custom: &CustomShader, program: &Program) -> Result<Group, GpuError> {
        let texture_named =
            |name: &str| custom.textures.iter().find(|(given, _)| given == name).map(|(_, texture)| texture);
        let white = Arc::new(Image::new(String::new(), 1, 1, vec![[255; 4]]));
        let mut bindings = Vec::new();
        for (number, resource) in program.resources() {
            let binding = match resource {
                Resource::Block(block) => self.uniform(&block.bytes(&custom.parameters))?,
                Resource::Texture(name) => match texture_named(name) {
                    Some(texture) => {
                        self.single(&texture.image, MipStyle { srgb: texture.srgb, ..MipStyle::default() })
                    }
                    None => self.single(&white, MipStyle::default()),
                },
                Resource::Sampler { texture } => {
                    let sampler = texture
                        .as_deref()
                        .and_then(texture_named)
                        .map_or_else(Sampler::default, |texture| texture.sampler);
                    Binding::Sampler(self.context.sampler(sampler))
                }
            };
            bindings.push((*number, binding));
        }
        Ok(self.context.new_group(&bindings))
    }
}

//! The tracer's shader, with only the parts that a scene needs.

use glam::Vec4;
use lustra_material::{Shading, table};
use lustra_render::bvh::{Bvh, LEAF, MIRRORED, UNUSED};
use lustra_render::trace::{Planes, Table};
use lustra_render::{COPLANAR, DrawnFactors, Frame, drawn_layers, may_be_bulb};
use lustra_scene::{AlphaMode, Layers, Material, Property, Slot, SlotKind, Wrap};

use super::heap::HEAP_SIDE;
use super::records::{FLAGS, layouts};
use crate::shader::compute::WORKGROUP_SIDE;
use crate::uniforms::Layout;

/// What the paths are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    Picture(Planes),
    Occlusion,
    IndirectLight,
}

/// All that a pipeline depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The names of constants after `HAS_`, and their values.
    pub switches: Vec<(&'static str, bool)>,
    pub job: Job,
    pub stack_depth: usize,
}

impl Variant {
    pub fn new(frame: &Frame, bvh: &Bvh, table: &Table, job: Job) -> Self {
        let any = |has: &dyn Fn(&Material) -> bool| frame.stage.batches.iter().any(|batch| has(&batch.material));
        let layers = |material: &Material| drawn_layers(material, Shading::Physical);
        let has_layer = |name: &str| any(&|material| layers(material).each().any(|layer| layer == (name, true)));
        let mut switches: Vec<_> = Layers::NAMES.iter().map(|&name| (name, has_layer(name))).collect();
        switches.extend([
            ("maps", any(&|it| !it.textures.is_empty())),
            ("see_through", any(&|it| it.alpha_mode != AlphaMode::Opaque || layers(it).transmission || it.shadowless)),
            ("bulbs", any(&may_be_bulb)),
            ("lamps", !frame.lights.is_empty()),
            ("emitters", table.has_emitters),
            ("several_solids", table.has_several_solids()),
            ("instances", bvh.top.leaves.iter().any(|part| part.instance.is_some())),
        ]);
        let depth = 1 + bvh.top.stack_depth() + bvh.trees.iter().map(|tree| tree.stack_depth()).max().unwrap_or(0);
        // Rounded up, so that most scenes share a pipeline.
        Self { switches, job, stack_depth: depth.next_power_of_two().max(64) }
    }

    pub fn source(&self) -> String {
        let (planes, entry) = match self.job {
            Job::Picture(planes) => (planes, include_str!("picture.wgsl")),
            Job::Occlusion => (Planes { guides: false, floor: false }, include_str!("occlusion.wgsl")),
            Job::IndirectLight => (Planes { guides: false, floor: false }, include_str!("indirect.wgsl")),
        };
        let switches = self.switches.iter().copied().chain([("guides", planes.guides), ("floor", planes.floor)]);
        let mut source: String =
            switches.map(|(name, on)| format!("const HAS_{} = {on};\n", name.to_uppercase())).collect();
        let numbers = [
            ("PLANES", planes.count() as u32),
            ("STACK_DEPTH", self.stack_depth as u32),
            ("WORKGROUP_SIDE", WORKGROUP_SIDE),
            ("HEAP_SIDE", HEAP_SIDE),
            ("TABLE_SIZE", table::SIZE as u32),
            ("LEAF", LEAF),
            ("MIRRORED_BIT", MIRRORED),
            ("UNUSED", UNUSED),
            ("WRAP_REPEAT", Wrap::Repeat as u32),
            ("WRAP_MIRROR", Wrap::Mirror as u32),
            ("WRAP_CLAMP", Wrap::Clamp as u32),
        ];
        source.extend(numbers.iter().chain(FLAGS).map(|(name, value)| format!("const {name} = {value}u;\n")));
        source.extend(layouts().iter().map(Layout::wgsl));
        source.extend([format!("const COPLANAR = {COPLANAR:e};\n"), factors_reader(), texels_writer()]);
        source.extend([
            lustra_material::WGSL,
            lustra_material::TRANSPORT_WGSL,
            include_str!("traverse.wgsl"),
            include_str!("texels.wgsl"),
            include_str!("vertex.wgsl"),
            include_str!("paths.wgsl"),
            crate::shader::INDIRECT_GRIDS,
            entry,
        ]);
        source
    }
}

pub fn denoiser_source() -> String {
    layouts().iter().map(Layout::wgsl).chain([include_str!("convolve.wgsl").to_owned()]).collect()
}

/// The rows of the table that `read_factors` takes a material from: one for each property, and one for the absorption.
pub fn factor_rows(material: &Material) -> impl Iterator<Item = Vec4> {
    let DrawnFactors { factors, absorption, .. } = DrawnFactors::of(material, Shading::Physical);
    Property::ALL.iter().map(move |&property| factors.get(property)).chain([absorption]).map(|value| value.extend(0.0))
}

fn factors_reader() -> String {
    let parts = Property::ALL.iter().map(|it| if it.info().is_color { "xyz" } else { "x" }).chain(["xyz"]);
    let values: String = parts.enumerate().map(|(row, part)| format!("table[first + {row}u].{part}, ")).collect();
    format!("fn read_factors(first: u32) -> Factors {{ return Factors({values}0.0); }}\n")
}

fn texels_writer() -> String {
    let (mut empty, mut stores) = (String::new(), String::new());
    for &slot in Slot::ALL {
        let (name, is_its) = (slot.name(), format!("map.slot == {}u", slot as u32));
        let (blank, value) = match slot.info().kind {
            SlotKind::Color => ("vec4f(1.0)", "color"),
            SlotKind::Scalar(_) => ("1.0", "scalar"),
            SlotKind::Vector => ("vec3f(1.0), false", "vector"),
        };
        empty += &format!("{blank}, ");
        stores += &format!("    texels.{name} = select(given.{name}, {value}, {is_its});\n");
        if slot.info().kind == SlotKind::Vector {
            stores += &format!("    texels.has_{name} = given.has_{name} || {is_its};\n");
        }
    }
    format!(
        "fn empty_texels() -> Texels {{ return Texels({empty}); }}
fn with_texel(given: Texels, map: MapRecord, texel: vec4f) -> Texels {{
    let color = color_texel(texel, map.gain, map.bias);
    let scalar = scalar_texel(texel, map.gain, map.bias, map.channel, (map.flags & IS_EXPONENT) != 0u);
    let vector = vector_texel(texel, map.gain, map.bias);
    var texels: Texels;
{stores}    return texels;
}}
"
    )
}

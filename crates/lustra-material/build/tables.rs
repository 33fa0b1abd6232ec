//! What follows from the tables of properties, slots and layers in `lustra-scene`.

use lustra_scene::{Layers, Property, Slot, SlotKind};

pub fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

/// Repeats each line that names `$lobe`, `$Lobe` or `$LOBE` for every layer with a `_cover` function in `model`, innermost first.
pub fn with_lobes(source: &str, model: &str) -> String {
    let lobes: Vec<_> = Layers::NAMES.iter().filter(|name| model.contains(&format!("fn {name}_cover("))).collect();
    let for_lobe = |line: &str, name: &str| {
        line.replace("$lobe", name).replace("$Lobe", &camel_case(name)).replace("$LOBE", &name.to_uppercase())
    };
    // Comments stay out of every download and every shader compilation.
    let lines = source.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//"));
    lines
        .map(
            |line| {
                if line.contains('$') {
                    lobes.iter().map(|name| for_lobe(line, name)).collect()
                } else {
                    line.to_owned()
                }
            },
        )
        .collect()
}

fn each_slot(line: impl Fn(Slot, &str, SlotKind) -> String) -> String {
    Slot::ALL.iter().map(|&slot| line(slot, slot.name(), slot.info().kind)).collect()
}

/// `Texels`, with a field for every slot, which is 1 where the slot is empty; and each slot's number.
pub fn shared_wgsl() -> String {
    let fields = each_slot(|_, name, kind| match kind {
        SlotKind::Color => format!("    {name}: vec4f,\n"),
        SlotKind::Scalar(_) => format!("    {name}: f32,\n"),
        SlotKind::Vector => format!("    {name}: vec3f,\n    has_{name}: bool,\n"),
    });
    let numbers = each_slot(|slot, name, _| format!("const {}_SLOT = {}u;\n", name.to_uppercase(), slot as u32));
    format!("struct Texels {{\n{fields}}}\n{numbers}")
}

/// The struct of a material's numbers, and `material`.
pub fn factors_wgsl() -> String {
    let field = |it: &Property| format!("{}: {}, ", it.name(), if it.info().is_color { "vec3f" } else { "f32" });
    let fields: String = Property::ALL.iter().map(field).collect();
    format!("struct Factors {{ {fields}absorption: vec3f, shininess: f32 }}\nvar<private> material: Factors;\n")
}

/// What a GPU has as a uniform block and as constants.
pub fn interface_wgsl() -> String {
    Layers::NAMES
        .iter()
        .fold(factors_wgsl(), |text, name| text + &format!("override HAS_{}: bool;\n", name.to_uppercase()))
}

pub fn rust_constructors() -> String {
    let factors: String = Property::ALL.iter().map(|it| format!("{0}: factors.{0}.into(), ", it.name())).collect();
    let empty = each_slot(|_, name, kind| match kind {
        SlotKind::Color => format!("{name}: Vec4::ONE, "),
        SlotKind::Scalar(_) => format!("{name}: 1.0, "),
        SlotKind::Vector => format!("{name}: Vec3::ONE, has_{name}: false, "),
    });
    let arms = each_slot(|slot, name, kind| match kind {
        SlotKind::Color => format!("Slot::{slot:?} => self.{name} = texel, "),
        SlotKind::Scalar(_) => format!("Slot::{slot:?} => self.{name} = texel.w, "),
        SlotKind::Vector => {
            format!("Slot::{slot:?} => (self.{name}, self.has_{name}) = (Vec3::from_vec4(texel), true), ")
        }
    });
    format!(
        "impl Factors {{
            pub fn new(factors: &lustra_scene::Factors, absorption: Vec3, shininess: f32) -> Self {{ Self {{ {factors}absorption, shininess }} }}
        }}
        impl Texels {{
            pub const EMPTY: Self = Self {{ {empty} }};
            /// A slot of one number takes w.
            #[inline] pub fn set(&mut self, slot: lustra_scene::Slot, texel: Vec4) {{
                use lustra_scene::Slot;
                match slot {{ {arms}_ => unreachable!() }}
            }}
        }}"
    )
}

pub fn wide_setter() -> String {
    let arms = each_slot(|slot, name, kind| match kind {
        SlotKind::Color => format!("Slot::{slot:?} => self.{name} = texel, "),
        SlotKind::Scalar(_) => format!("Slot::{slot:?} => self.{name} = texel.w, "),
        SlotKind::Vector => {
            format!("Slot::{slot:?} => (self.{name}, self.has_{name}) = (texel.truncate(), fill(simd, true)), ")
        }
    });
    format!(
        "impl<S: Simd> Texels<S> {{
            #[inline(always)] pub fn set(&mut self, simd: S, slot: lustra_scene::Slot, texel: Vec4<S>) {{
                use lustra_scene::Slot;
                match slot {{ {arms}_ => unreachable!() }}
            }}
        }}"
    )
}

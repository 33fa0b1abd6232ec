//! Rust items from naga's: constants, structs, traits and functions.
//!
//! A function gains a parameter for each thing outside it that it or its callees use: `layers` for the `HAS_`
//! constants, `material`, and `host` for the functions of `wgsl/interface`, each file of which becomes a trait.

use std::collections::BTreeSet;

use naga::valid::ModuleInfo;
use naga::{Expression, Function, Handle, Literal, Module, ScalarKind, Type, TypeInner};

use crate::Width;
use crate::statements::Body;
use crate::tables::camel_case;

/// The file of the interface whose functions `lanes` has already.
pub const BUILT_IN: &str = "table";

/// In eight lanes, a function with fewer is always inlined.
const FEW_EXPRESSIONS: usize = 16;

/// What a function uses beside its arguments.
#[derive(Clone, Default)]
pub struct Needs {
    pub layers: bool,
    pub material: bool,
    pub traits: BTreeSet<String>,
}

impl Needs {
    /// The arguments that pass them on.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        let all = [(self.layers, "layers"), (self.material, "material"), (!self.traits.is_empty(), "host")];
        all.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, name)| name.to_owned())
    }
}

pub struct Translator<'a> {
    pub module: &'a Module,
    pub info: &'a ModuleInfo,
    pub width: Width,
    interface: &'a [(String, String)],
    /// By function. Callees come before their callers.
    pub needs: Vec<Needs>,
}

pub fn name_of(name: &Option<String>) -> &str {
    name.as_deref().expect("a name")
}

impl<'a> Translator<'a> {
    pub fn new(module: &'a Module, info: &'a ModuleInfo, interface: &'a [(String, String)], width: Width) -> Self {
        let mut translator = Self { module, info, width, interface, needs: Vec::new() };
        for (_, function) in module.functions.iter() {
            let mut needs = Needs { traits: translator.trait_of(function).into_iter().collect(), ..Needs::default() };
            for (_, expression) in function.expressions.iter() {
                match expression {
                    Expression::Override(_) => needs.layers = true,
                    Expression::GlobalVariable(_) => needs.material = true,
                    Expression::CallResult(callee) => {
                        let its = translator.needs[callee.index()].clone();
                        (needs.layers, needs.material) = (needs.layers || its.layers, needs.material || its.material);
                        needs.traits.extend(its.traits);
                    }
                    _ => {}
                }
            }
            translator.needs.push(needs);
        }
        translator
    }

    fn file_of(&self, function: &Function) -> Option<&str> {
        let declaration = format!("fn {}(", name_of(&function.name));
        self.interface.iter().find(|(_, text)| text.contains(&declaration)).map(|(name, _)| name.as_str())
    }

    /// The trait that `function` is a method of.
    pub fn trait_of(&self, function: &Function) -> Option<String> {
        self.file_of(function).filter(|file| *file != BUILT_IN).map(camel_case)
    }

    pub fn is_struct(&self, ty: Handle<Type>) -> bool {
        matches!(self.module.types[ty].inner, TypeInner::Struct { .. })
    }

    pub fn type_name(&self, ty: Handle<Type>) -> String {
        match &self.module.types[ty] {
            Type { name, inner: TypeInner::Struct { .. } } => name_of(name).to_owned(),
            Type { inner, .. } => plain_type_name(inner),
        }
    }

    /// As a declaration needs it.
    fn declared(&self, ty: Handle<Type>) -> String {
        self.type_name(ty) + self.pick("", "<S>")
    }

    pub fn pick<T>(&self, one: T, eight: T) -> T {
        if self.width == Width::One { one } else { eight }
    }

    /// `value` in every lane.
    pub fn fill(&self, value: &str) -> String {
        format!("fill({}{value})", self.pick("", "simd, "))
    }

    pub fn zero(&self, ty: Handle<Type>) -> String {
        let home = if self.is_struct(ty) { "crate::model" } else { "crate::lanes::one" };
        match self.module.types[ty].inner {
            TypeInner::Matrix { .. } => self.fill("crate::lanes::one::Mat3::ZERO"),
            _ => self.fill(&format!("{home}::{}::default()", self.type_name(ty))),
        }
    }

    pub fn module(&self) -> String {
        let constants = self.module.constants.iter().map(|(_, it)| match self.module.global_expressions[it.init] {
            Expression::Literal(Literal::F32(value)) => format!("pub const {}: f32 = {value:?};\n", name_of(&it.name)),
            Expression::Literal(Literal::U32(value)) => format!("pub const {}: u32 = {value};\n", name_of(&it.name)),
            _ => panic!("{}: a constant must be one f32 or u32", name_of(&it.name)),
        });
        let structs = self.module.types.iter().map(|(ty, _)| self.structure(ty));
        let traits = self.interface.iter().filter(|(file, _)| file != BUILT_IN).map(|(file, _)| {
            let own = self.module.functions.iter().filter(|(_, it)| self.file_of(it) == Some(file));
            let methods: String = own.map(|(_, it)| self.signature(it, "", vec!["&self".to_owned()]) + ";\n").collect();
            format!("pub trait {}{} {{\n{methods}}}\n", camel_case(file), self.pick("", "<S: Simd>"))
        });
        let functions = self.module.functions.iter().filter(|(_, it)| self.file_of(it).is_none());
        constants.chain(structs).chain(traits).chain(functions.map(|(handle, _)| self.function(handle))).collect()
    }

    fn structure(&self, ty: Handle<Type>) -> String {
        let TypeInner::Struct { members, .. } = &self.module.types[ty].inner else { return String::new() };
        let each = |text: &dyn Fn(&str, Handle<Type>) -> String| -> String {
            members.iter().map(|member| format!("{}, ", text(name_of(&member.name), member.ty))).collect()
        };
        let name = self.type_name(ty);
        let fields = each(&|field, ty| format!("pub {field}: {}", self.declared(ty)));
        if self.width == Width::Eight {
            let names = each(&|field, _| field.to_owned());
            return format!(
                "#[derive(Clone, Copy)]\npub struct {name}<S: Simd> {{ {fields}}}\n\
                 fields!({name} for crate::model::{name}: {0} => crate::model::{name} {{ {0} }});\n",
                names.trim_end_matches(", ")
            );
        }
        let zeros = each(&|field, ty| format!("{field}: {}", self.zero(ty)));
        format!(
            "#[derive(Clone, Copy, Debug, PartialEq)]\npub struct {name} {{ {fields}}}\n\
             impl Default for {name} {{ #[inline(always)] fn default() -> Self {{ Self {{ {zeros}}} }} }}\n"
        )
    }

    fn signature(&self, function: &Function, generics: &str, mut parameters: Vec<String>) -> String {
        if self.width == Width::Eight {
            parameters.insert(usize::from(generics.is_empty()), "simd: S".to_owned());
        }
        parameters.extend(function.arguments.iter().map(|it| {
            format!("{}: {}{}", name_of(&it.name), if self.is_struct(it.ty) { "&" } else { "" }, self.declared(it.ty))
        }));
        let name = name_of(&function.name);
        let result = function.result.as_ref().unwrap_or_else(|| panic!("{name} must return a value"));
        format!("fn {name}{generics}({}) -> {}", parameters.join(", "), self.declared(result.ty))
    }

    fn function(&self, handle: Handle<Function>) -> String {
        let (needs, level) = (&self.needs[handle.index()], self.pick("", "<S>"));
        let parameter = |name: String| match name.as_str() {
            "layers" => "layers: lustra_scene::Layers".to_owned(),
            "material" => format!("material: &Factors{level}"),
            _ => format!(
                "host: &(impl {})",
                Vec::from_iter(needs.traits.iter().map(|it| it.clone() + level)).join(" + ")
            ),
        };
        let (function, parameters) = (&self.module.functions[handle], needs.arguments().map(parameter).collect());
        let signature = self.signature(function, self.pick("", "<S: Simd>"), parameters);
        let body = Body::new(self, handle).translate();
        match self.width {
            Width::One => format!("#[inline]\npub {signature} {{\n{body}}}\n"),
            Width::Eight if function.expressions.len() < FEW_EXPRESSIONS => {
                format!("#[inline(always)]\npub {signature} {{\n{body}}}\n")
            }
            Width::Eight => format!("#[inline(always)]\npub {signature} {{\nwithin!(simd, {{\n{body}}})\n}}\n"),
        }
    }
}

/// The name in `lanes` of a type that is no struct.
pub fn plain_type_name(inner: &TypeInner) -> String {
    match (inner, inner.scalar_kind()) {
        (TypeInner::Scalar(_), Some(ScalarKind::Float)) => "F32".to_owned(),
        (TypeInner::Scalar(_), Some(ScalarKind::Uint)) => "U32".to_owned(),
        (TypeInner::Scalar(_), Some(ScalarKind::Bool)) => "Bool".to_owned(),
        (TypeInner::Vector { size, .. }, Some(ScalarKind::Float)) => format!("Vec{}", *size as u8),
        (TypeInner::Vector { size: naga::VectorSize::Bi, .. }, Some(ScalarKind::Uint)) => "UVec2".to_owned(),
        (TypeInner::Matrix { columns: naga::VectorSize::Tri, rows: naga::VectorSize::Tri, .. }, _) => "Mat3".to_owned(),
        _ => panic!("the material model has no type {inner:?}"),
    }
}

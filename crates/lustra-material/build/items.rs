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

    pub fn zero(&self, ty: Handle<Type>) -> String {
        match self.module.types[ty].inner {
            TypeInner::Matrix { .. } => "Mat3::ZERO".to_owned(),
            _ => format!("{}::default()", self.type_name(ty)),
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
            let methods: String = own.map(|(_, it)| self.signature(it, vec!["&self".to_owned()]) + ";\n").collect();
            format!("pub trait {} {{\n{methods}}}\n", camel_case(file))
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
        let fields = each(&|field, ty| format!("pub {field}: {}", self.type_name(ty)));
        let zeros = each(&|field, ty| format!("{field}: {}", self.zero(ty)));
        let mut text = format!(
            "#[derive(Clone, Copy, Debug, PartialEq)]\npub struct {name} {{ {fields}}}\n\
             impl Default for {name} {{ #[inline(always)] fn default() -> Self {{ Self {{ {zeros}}} }} }}\n"
        );
        if self.width == Width::Eight {
            let blends = each(&|field, _| format!("{field}: blend(mask, accept.{field}, reject.{field})"));
            let packs = each(&|field, _| format!("{field}: Wide::pack(|lane| one(lane).{field})"));
            let lanes = each(&|field, _| format!("{field}: self.{field}.lane(lane)"));
            text += &format!(
                "impl Wide for {name} {{\n    type One = crate::model::{name};\n    \
                 #[inline(always)] fn blend(mask: Bool, accept: Self, reject: Self) -> Self {{ Self {{ {blends}}} }}\n    \
                 fn pack(one: impl Fn(usize) -> Self::One) -> Self {{ Self {{ {packs}}} }}\n    \
                 fn lane(&self, lane: usize) -> Self::One {{ crate::model::{name} {{ {lanes}}} }}\n}}\n"
            );
        }
        text
    }

    fn signature(&self, function: &Function, mut parameters: Vec<String>) -> String {
        parameters.extend(function.arguments.iter().map(|it| {
            format!("{}: {}{}", name_of(&it.name), if self.is_struct(it.ty) { "&" } else { "" }, self.type_name(it.ty))
        }));
        let name = name_of(&function.name);
        let result = function.result.as_ref().unwrap_or_else(|| panic!("{name} must return a value"));
        format!("fn {name}({}) -> {}", parameters.join(", "), self.type_name(result.ty))
    }

    fn function(&self, handle: Handle<Function>) -> String {
        let needs = &self.needs[handle.index()];
        let parameter = |name: String| match name.as_str() {
            "layers" => "layers: lustra_scene::Layers".to_owned(),
            "material" => "material: &Factors".to_owned(),
            _ => format!("host: &(impl {})", Vec::from_iter(needs.traits.clone()).join(" + ")),
        };
        let signature = self.signature(&self.module.functions[handle], needs.arguments().map(parameter).collect());
        // Eight lanes get their instructions from the function that they are inlined into.
        let inline = if self.width == Width::One { "inline" } else { "inline(always)" };
        format!("#[{inline}]\npub {signature} {{\n{}}}\n", Body::new(self, handle).translate())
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

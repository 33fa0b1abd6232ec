//! A caller's WGSL: checked against the contract on its own, so that errors have its line numbers, and then
//! joined to our shaders.

mod parameters;
mod rename;

use std::hash::{Hash, Hasher};

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, Span, TypeInner};
use parameters::Block;
use rename::PREFIX;

const CONTRACT: &str = include_str!("contract.wgsl");
const CONTRACT_STRUCTS: [&str; 3] = ["Vertex", "Fragment", "Surface"];
/// The most textures, and the most samplers, that a custom shader may declare.
const MAX_TEXTURES: usize = 4;
const MAX_BLOCKS: usize = 2;

/// What is wrong with a custom shader, and where.
#[derive(Clone, Debug, thiserror::Error)]
#[error("custom shader, line {line}: {message}")]
pub struct ShaderError {
    /// Counted from 1.
    pub line: u32,
    /// The fault.
    pub message: String,
}

/// The functions of the contract that a shader defines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hooks {
    pub vertex: bool,
    pub surface: bool,
    pub color: bool,
}

#[derive(Debug)]
pub(crate) enum Resource {
    Block(Block),
    Texture(String),
    /// With the texture that the shader samples through it.
    Sampler {
        texture: Option<String>,
    },
}

/// A custom shader that keeps the contract.
#[derive(Debug)]
pub struct Program {
    renamed: String,
    pub(crate) hooks: Hooks,
    resources: Vec<(u32, Resource)>,
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.renamed == other.renamed
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.renamed.hash(state);
    }
}

/// The caller's source, for placing errors.
#[derive(Clone, Copy)]
struct UserSource<'a>(&'a str);

impl UserSource<'_> {
    fn error_at(self, offset: usize, message: impl Into<String>) -> ShaderError {
        let before = &self.0.as_bytes()[..offset.min(self.0.trim_end().len())];
        ShaderError { line: 1 + before.iter().filter(|&&byte| byte == b'\n').count() as u32, message: message.into() }
    }

    /// Takes the first of `spans` that lies in the caller's text.
    fn error(self, spans: impl IntoIterator<Item = Span>, message: impl Into<String>) -> ShaderError {
        let start =
            spans.into_iter().filter_map(Span::to_range).map(|range| range.start).find(|&start| start < self.0.len());
        self.error_at(start.unwrap_or(usize::MAX), message)
    }

    fn parse(self, tail: &str) -> Result<Module, ShaderError> {
        let parsed = naga::front::wgsl::parse_str(&format!("{}\n{CONTRACT}{tail}", self.0));
        parsed.map_err(|error| self.error(error.labels().map(|(span, _)| span), error.message()))
    }

    fn validate(self, module: &Module, fallback: Span) -> Result<ModuleInfo, ShaderError> {
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).map_err(|error| {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
            let mut spans: Vec<Span> = error.spans().map(|(span, _)| *span).collect();
            spans.reverse();
            self.error(spans.into_iter().chain([fallback]), causes.last().map(ToString::to_string).unwrap_or_default())
        })
    }
}

/// Each hook's name, its arguments' and result's types, and an entry point that calls it as we will.
const HOOKS: [(&str, &[&str], &str, &str); 3] = [
    (
        "vertex",
        &["Vertex"],
        "Vertex",
        "@vertex fn lustra_trial() -> @builtin(position) vec4f { return vertex(Vertex()).color; }",
    ),
    (
        "surface",
        &["Fragment", "Surface"],
        "Surface",
        "@fragment fn lustra_trial() { _ = surface(Fragment(), Surface()); }",
    ),
    ("color", &["Fragment", "Surface"], "vec4f", "@fragment fn lustra_trial() { _ = color(Fragment(), Surface()); }"),
];

impl Program {
    /// Checks `text` against the contract.
    pub fn new(text: &str) -> Result<Self, ShaderError> {
        let source = UserSource(text);
        let module = source.parse("")?;
        let info = source.validate(&module, Span::UNDEFINED)?;
        check_words(source)?;
        let [vertex, surface, color] = HOOKS.map(|hook| has_hook(source, &module, hook));
        let hooks = Hooks { vertex: vertex?, surface: surface?, color: color? };
        if !(hooks.vertex || hooks.surface || hooks.color) {
            return Err(source.error_at(0, "it defines none of the functions `vertex`, `surface` and `color`"));
        }
        let resources = resources(source, &module, &info)?;
        let unpadded: Vec<String> = blocks(&resources).filter_map(Block::unpadded_struct).collect();
        Ok(Self { renamed: rename::renamed(&format!("{text}\n{CONTRACT}"), &unpadded), hooks, resources })
    }

    /// Whether it has a `vertex` function.
    pub fn moves_vertices(&self) -> bool {
        self.hooks.vertex
    }

    /// Each parameter's name, and how many numbers it takes.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, usize)> {
        blocks(&self.resources).flat_map(Block::parameters)
    }

    /// The names of its textures.
    pub fn textures(&self) -> impl Iterator<Item = &str> {
        self.resources
            .iter()
            .filter_map(|(_, resource)| if let Resource::Texture(name) = resource { Some(name.as_str()) } else { None })
    }

    pub(crate) fn resources(&self) -> &[(u32, Resource)] {
        &self.resources
    }

    pub(crate) fn texture_units(&self) -> usize {
        self.textures().count()
    }
}

fn blocks(resources: &[(u32, Resource)]) -> impl Iterator<Item = &Block> {
    resources.iter().filter_map(|(_, resource)| if let Resource::Block(block) = resource { Some(block) } else { None })
}

/// Refuses what would tie a shader to today's version, or has no meaning in a part of a larger one.
fn check_words(source: UserSource) -> Result<(), ShaderError> {
    for window in rename::tokens(source.0).windows(3) {
        let fault = match [window[0].1, window[1].1, window[2].1] {
            [name, "(", next] if CONTRACT_STRUCTS.contains(&name) && next != ")" => {
                format!("`{name}` may gain fields, so change the one you are given instead of building one")
            }
            ["@", "vertex" | "fragment" | "compute", _] => {
                "entry points are Lustra's; define plain functions `vertex`, `surface` or `color`".to_owned()
            }
            ["override", ..] => "overrides cannot be set; use a uniform struct".to_owned(),
            _ => continue,
        };
        return Err(source.error_at(window[0].0, fault));
    }
    Ok(())
}

fn has_hook(
    source: UserSource,
    module: &Module,
    (name, arguments, result, trial): (&str, &[&str], &str, &str),
) -> Result<bool, ShaderError> {
    let Some((handle, function)) = module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name))
    else {
        return Ok(false);
    };
    let type_name = |ty: naga::Handle<naga::Type>| match &module.types[ty] {
        naga::Type { inner: TypeInner::Vector { size: naga::VectorSize::Quad, scalar: naga::Scalar::F32 }, .. } => {
            "vec4f"
        }
        other => other.name.as_deref().unwrap_or(""),
    };
    let span = module.functions.get_span(handle);
    let takes = function.arguments.iter().map(|argument| type_name(argument.ty)).eq(arguments.iter().copied());
    if !takes || function.result.as_ref().map(|it| type_name(it.ty)) != Some(result) {
        return Err(source.error([span], format!("`{name}` must take ({}) and return {result}", arguments.join(", "))));
    }
    source.validate(&source.parse(trial)?, span).map(|_| true)
}

fn resources(source: UserSource, module: &Module, info: &ModuleInfo) -> Result<Vec<(u32, Resource)>, ShaderError> {
    let pairs: Vec<_> = module.functions.iter().flat_map(|(handle, _)| info[handle].sampling_set.iter()).collect();
    let mut resources: Vec<(u32, Resource)> = Vec::new();
    for (handle, variable) in
        module.global_variables.iter().filter(|(_, variable)| variable.space != AddressSpace::Private)
    {
        let name = variable.name.clone().unwrap_or_default();
        let fault =
            |message: &str| source.error([module.global_variables.get_span(handle)], format!("`{name}`: {message}"));
        let resource = match (variable.space, &module.types[variable.ty].inner) {
            (AddressSpace::Uniform, _) => {
                Resource::Block(Block::new(module, variable.ty).map_err(|message| fault(&message))?)
            }
            (
                _,
                TypeInner::Image {
                    dim: naga::ImageDimension::D2,
                    arrayed: false,
                    class: naga::ImageClass::Sampled { kind: naga::ScalarKind::Float, multi: false },
                },
            ) => {
                let mut samplers = pairs.iter().filter(|pair| pair.image == handle).map(|pair| pair.sampler);
                if samplers.next().is_some_and(|first| samplers.any(|other| other != first)) {
                    return Err(fault("GL lets a texture have only one sampler"));
                }
                Resource::Texture(name.clone())
            }
            (_, TypeInner::Sampler { comparison: false }) => {
                let first = pairs.iter().filter(|pair| pair.sampler == handle).map(|pair| pair.image).min();
                Resource::Sampler { texture: first.and_then(|image| module.global_variables[image].name.clone()) }
            }
            _ => return Err(fault("only uniform structs, texture_2d<f32> and sampler can be bound")),
        };
        let Some(naga::ResourceBinding { group: 0, binding: binding @ 0..1000 }) = variable.binding else {
            return Err(fault("bindings go in @group(0), with numbers below 1000"));
        };
        if resources.iter().any(|(number, _)| *number == binding) {
            return Err(fault("its binding number is taken"));
        }
        let most = if matches!(resource, Resource::Block(_)) { MAX_BLOCKS } else { MAX_TEXTURES };
        if resources
            .iter()
            .filter(|(_, other)| std::mem::discriminant(other) == std::mem::discriminant(&resource))
            .count()
            == most
        {
            return Err(fault(&format!("a shader may bind {most} of this kind at most")));
        }
        resources.push((binding, resource));
    }
    Ok(resources)
}

/// `custom_vertex` and `custom_surface`, with the shader that they call if there is one.
pub(crate) fn glue(program: Option<&Program>) -> String {
    let Some(program) = program else {
        return include_str!("no_glue.wgsl").to_owned();
    };
    let Hooks { vertex, surface, color } = program.hooks;
    let call = |defined: bool, call: &str, otherwise: &str| {
        if defined { format!("{PREFIX}{call}") } else { otherwise.to_owned() }
    };
    format!(
        "{}{}const HAS_COLOR_HOOK = {color};\n\
         fn hook_vertex(v: {PREFIX}Vertex) -> {PREFIX}Vertex {{ return {}; }}\n\
         fn hook_surface(f: {PREFIX}Fragment, s: {PREFIX}Surface) -> {PREFIX}Surface {{ return {}; }}\n\
         fn hook_color(f: {PREFIX}Fragment, s: {PREFIX}Surface) -> vec4f {{ return {}; }}\n",
        program.renamed,
        include_str!("glue.wgsl"),
        call(vertex, "vertex(v)", "v"),
        call(surface, "surface(f, s)", "s"),
        call(color, "color(f, s)", "vec4f(0.0)"),
    )
}

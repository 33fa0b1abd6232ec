//! One material's inputs while a shader binds them. Every input ends with an account of what became of it.

use glam::Vec4;
use lustra_scene::{AlphaMode, Code, MAX_UV_SETS, Material, Property, Severity, Slot};

use super::Signal;
use crate::session::{Place, Session};
use crate::text::{quoted, shortened};
use crate::{MaterialReport, Outcome, PropertyReport};

/// What a shader's input is given.
#[derive(Clone)]
pub(crate) enum Feed {
    /// For a normal, the vector in tangent space.
    Signal(Signal),
    /// Heights for a normal, and how far 1 lies above 0 in UV units.
    Heights(Signal, f32),
    /// The same, unless its image turns out to be a normal map.
    Bump(Signal, f32),
    /// The surface's own normal or tangent.
    Geometric,
    /// The node of this name, which is not run.
    Unrun(String),
}

struct Input {
    name: String,
    text: String,
    feed: Feed,
    account: Option<(Outcome, String)>,
}

pub(super) struct Binding {
    pub property: Option<Property>,
    pub slot: Option<Slot>,
    pub signal: Signal,
    /// The height of 1, and whether the image may be a normal map.
    pub relief: Option<(f32, bool)>,
}

#[derive(Clone, Default)]
pub(crate) enum VertexColors {
    #[default]
    Unused,
    Any,
    Named(String),
    /// A texture takes their place.
    Displaced,
}

/// What a material asks of a mesh.
pub(crate) struct Needs {
    /// The names of its sets of coordinates, in the order that numbers them.
    pub uv_sets: Vec<String>,
    pub colors: VertexColors,
}

#[derive(Default)]
pub(crate) struct Draft {
    /// All that no signal decides.
    pub material: Material,
    /// Without one, a mask that is mostly clear or solid cuts, and other alpha blends.
    pub alpha_mode: Option<AlphaMode>,
    /// Whether what it transmits goes through a volume as thick as its mesh.
    pub is_solid: bool,
    pub colors: VertexColors,
    /// Whether the alpha of those counts.
    pub has_vertex_alpha: bool,
    /// The path of its prim.
    pub pointer: Option<String>,
    inputs: Vec<Input>,
    pub(super) bindings: Vec<Binding>,
    remarks: Vec<(Code, String)>,
}

impl Draft {
    pub fn new(name: &str) -> Self {
        Self {
            material: Material { name: name.to_owned(), double_sided: true, ..Material::default() },
            ..Self::default()
        }
    }

    /// What a mesh with no material is drawn with: a light grey that shows its shape, or its own colours.
    pub fn plain(is_colored: bool) -> Self {
        let mut draft = Self { colors: VertexColors::Any, ..Self::new("default") };
        let factors = &mut draft.material.factors;
        // A scan's colours hold its highlights already.
        match is_colored {
            true => factors.specular_weight = 0.0,
            false => (factors.base_color, factors.roughness) = (glam::Vec3::splat(0.5), 0.5),
        }
        draft
    }

    /// `text` is its value as the file has it.
    pub fn add_input(&mut self, name: &str, text: impl Into<String>, feed: Feed) {
        self.inputs.push(Input { name: name.to_owned(), text: text.into(), feed, account: None });
    }

    /// Adds an input, and gives it back as [`Self::get`] would with a default of 1.
    pub fn input(&mut self, name: &str, text: impl Into<String>, signal: impl Into<Signal>) -> Signal {
        let signal = Signal { inputs: vec![self.inputs.len()], ..signal.into() };
        let signal = if signal.stand_in.is_finite() { signal } else { signal.or(Vec4::ONE) };
        self.add_input(name, text, Feed::Signal(signal.clone()));
        signal
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.inputs.iter().position(|input| input.name == name)
    }

    /// Whether an input that counts comes from a node that is not run.
    pub fn lacks_nodes(&self) -> bool {
        self.unrun_nodes().next().is_some()
    }

    /// Those nodes, in words.
    pub fn unrun_nodes(&self) -> impl Iterator<Item = &str> {
        let counting = self.inputs.iter().filter(|input| matches!(input.account, Some((Outcome::Ignored, _))));
        counting.filter_map(|input| if let Feed::Unrun(node) = &input.feed { Some(node.as_str()) } else { None })
    }

    /// The input called `name`, or `default` if there is none that can be drawn.
    pub fn get(&mut self, name: &str, default: impl Into<Signal>) -> Signal {
        let default = default.into();
        let Some(at) = self.find(name) else { return default };
        let (code, what) = match &self.inputs[at].feed {
            Feed::Signal(signal) if signal.constant().is_some_and(|value| !value.is_finite()) => {
                (Code::BadValue, "is not finite; the default is used".to_owned())
            }
            Feed::Signal(signal) => {
                let signal = Signal { inputs: vec![at], ..signal.clone() };
                return if signal.stand_in.is_finite() { signal } else { signal.or(default.stand_in) };
            }
            Feed::Unrun(node) => {
                (Code::UnsupportedNode, format!("needs {node}, which is not run; the default is used"))
            }
            _ => {
                (Code::UnsupportedNode, "is fed a direction, which is not drawn there; the default is used".to_owned())
            }
        };
        self.say_of(at, code, Outcome::Ignored, &what);
        default
    }

    /// Has `signal` decide `property`, and the texture that multiplies it.
    pub fn bind(&mut self, property: Property, signal: Signal) {
        let own = Slot::named(property.name());
        let slot = own.or((property == Property::IridescenceThicknessMax).then_some(Slot::IridescenceThickness));
        match (&signal.vertex_colors, property) {
            (Some(name), Property::BaseColor) if name.is_empty() => self.colors = VertexColors::Any,
            (Some(name), Property::BaseColor) => self.colors = VertexColors::Named(name.to_string()),
            (Some(_), Property::Alpha) => self.has_vertex_alpha = true,
            (None, _) => {}
            _ => self.approximate(&signal, "is drawn without its vertex values, which only the base colour takes"),
        }
        if slot.is_none() && signal.constant().is_none() {
            self.approximate(&signal, "is drawn without its texture");
        }
        let signal = if slot.is_some() {
            signal
        } else {
            Signal::from(signal.constant().unwrap_or(signal.stand_in)).owing_to(&signal)
        };
        self.bindings.push(Binding { property: Some(property), slot, signal, relief: None });
    }

    /// Binds the input called `name`, or its `default`, as it is.
    pub fn pass(&mut self, name: &str, default: impl Into<Signal>, property: Property) {
        let signal = self.get(name, default);
        self.bind(property, signal);
    }

    /// Has `signal` be a texture with no factor. A direction is given as its texel would hold it.
    pub fn bind_slot(&mut self, slot: Slot, signal: Signal) {
        self.bindings.push(Binding { property: None, slot: Some(slot), signal, relief: None });
    }

    /// Has `color` show if an image of the base colour cannot be had.
    pub fn stand_in_for_base_image(&mut self, color: glam::Vec4) {
        let own = self.bindings.iter_mut().filter(|binding| binding.slot == Some(Slot::BaseColor));
        own.for_each(|binding| binding.signal = binding.signal.clone().or(color));
    }

    /// Makes the input called `name` the normal map in `slot`.
    pub fn pass_normal(&mut self, name: &str, slot: Slot) {
        let Some(at) = self.find(name) else { return };
        let (signal, relief) = match self.inputs[at].feed.clone() {
            Feed::Geometric => return self.inputs[at].account = Some((Outcome::Honoured, "the mesh's own".to_owned())),
            Feed::Heights(signal, height) => (Signal { inputs: vec![at], ..signal }, Some((height, false))),
            Feed::Bump(signal, height) => (Signal { inputs: vec![at], ..signal }, Some((height, true))),
            _ => (self.get(name, glam::Vec3::Z) * 0.5 + 0.5, None),
        };
        self.bindings.push(Binding { property: None, slot: Some(slot), signal, relief });
    }

    /// For an input that the material model has nothing for. It is warned of if it `matters` and is not its `default`.
    pub fn lacks(&mut self, name: &str, default: f32, matters: bool) {
        let Some(at) = self.find(name) else { return };
        let is_default = match &self.inputs[at].feed {
            Feed::Signal(signal) => signal.is(default),
            feed => matches!(feed, Feed::Geometric),
        };
        match matters && !is_default {
            true => self.say_of(at, Code::UnsupportedProperty, Outcome::Ignored, "is not drawn"),
            false => self.inputs[at].account = Some((Outcome::Honoured, "changes nothing here".to_owned())),
        }
    }

    /// Counts the inputs whose names have one of `prefixes` as read, where a weight of 0 leaves them without effect.
    pub fn skip(&mut self, prefixes: &[&str]) {
        for input in self.inputs.iter_mut().filter(|input| prefixes.iter().any(|prefix| input.name.starts_with(prefix)))
        {
            input.account.get_or_insert((Outcome::Honoured, "changes nothing here".to_owned()));
        }
    }

    pub fn approximate(&mut self, signal: &Signal, what: &str) {
        self.say(signal, Code::UnsupportedProperty, Outcome::Approximated, what);
    }

    /// Gives a diagnostic that starts with the names of the inputs of `signal`, and records the same as their account.
    pub fn say(&mut self, signal: &Signal, code: Code, outcome: Outcome, what: &str) {
        let names: Vec<_> = signal.inputs.iter().map(|&at| shortened(&self.inputs[at].name)).collect();
        self.remark(code, format!("{} {what}", names.join(" with ")).trim_start());
        self.account(signal, outcome, what);
    }

    fn say_of(&mut self, input: usize, code: Code, outcome: Outcome, what: &str) {
        self.say(&Signal { inputs: vec![input], ..Vec4::ZERO.into() }, code, outcome, what);
    }

    /// Warnings name the material. Notes do not, so that the same one about many materials folds.
    pub fn remark(&mut self, code: Code, what: &str) {
        let about = if code.severity() == Severity::Note {
            String::new()
        } else {
            format!("material {}: ", quoted(&self.material.name))
        };
        self.remarks.push((code, about + what));
    }

    pub fn account(&mut self, signal: &Signal, outcome: Outcome, became: &str) {
        for &at in &signal.inputs {
            match &mut self.inputs[at].account {
                Some((worst, all)) => (*worst, *all) = (outcome.max(*worst), format!("{all}; {became}")),
                empty => *empty = Some((outcome, became.to_owned())),
            }
        }
    }

    pub fn needs(&self) -> Needs {
        let mut uv_sets = Vec::new();
        for read in self.bindings.iter().filter_map(|binding| binding.signal.term.reads().into_iter().next()) {
            uv_sets
                .extend((uv_sets.len() < MAX_UV_SETS && !uv_sets.contains(&read.uv_set)).then(|| read.uv_set.clone()));
        }
        Needs { uv_sets, colors: self.colors.clone() }
    }

    /// Reports what was remarked, and every input that nothing has accounted for.
    pub(super) fn finish(mut self, session: &Session) -> (Material, MaterialReport) {
        for at in 0..self.inputs.len() {
            match &self.inputs[at] {
                Input { account: Some(_), .. } => {}
                Input { feed: Feed::Signal(signal), .. } if signal.constant().is_some() => {
                    self.say_of(at, Code::UnusedProperty, Outcome::Ignored, "has no effect on this material");
                }
                _ => self.say_of(at, Code::UnsupportedProperty, Outcome::Ignored, "is not drawn"),
            }
        }
        let place = self.pointer.as_deref().map_or(Place::Model, Place::Pointer);
        self.remarks.into_iter().for_each(|(code, message)| session.report(code, place, message));
        let property = |Input { name, text, account, .. }| {
            let (outcome, became) = account.unwrap_or((Outcome::Ignored, String::new()));
            PropertyReport { name: shortened(&name).into(), value: shortened(&text).into(), became, outcome }
        };
        let report = MaterialReport {
            name: self.material.name.clone(),
            properties: self.inputs.into_iter().map(property).collect(),
        };
        (self.material, report)
    }
}

//! Following the connections of a shading network, to what flows along each.

mod arithmetic;
mod textures;

use glam::{Affine2, Mat3, Mat4, Vec4};
use lustra_scene::{Code, srgb_decode};
use openusd::sdf::{Path, Value};
use openusd::usd::Prim;
use rustc_hash::FxHashMap;

use super::layers::Layers;
use super::values::{Clock, failed, metadata, numbers, type_of, words};
use crate::error::Result;
use crate::network::{ColorSpace, Feed, ImageFile, Signal};
use crate::session::Session;
use crate::text::quoted;

const MAX_DEPTH: usize = 48;
/// The operations for one texel of a baked image.
const MAX_COST: u32 = 200;

#[derive(Clone)]
pub(super) enum Flow {
    Feed(Feed),
    /// The name of a set of texture coordinates, and a transform of them.
    Coordinates(String, Affine2),
    Text(String),
    /// With its path as it is written, and the colour space that is stated for it.
    Image(ImageFile, String, String),
}

impl<T: Into<Signal>> From<T> for Flow {
    fn from(signal: T) -> Self {
        Self::Feed(Feed::Signal(signal.into()))
    }
}

impl Flow {
    pub fn into_feed(self) -> Feed {
        match self {
            Self::Feed(feed) => feed,
            Self::Coordinates(..) => Feed::Unrun("a pattern made of texture coordinates".to_owned()),
            Self::Text(text) | Self::Image(_, text, _) => {
                Feed::Unrun(format!("a number in place of {}", quoted(&text)))
            }
        }
    }
}

/// Why a node gives nothing.
enum Stop {
    /// It, or the one named here that feeds it, is not run.
    Unrun(Option<String>),
    Failed(crate::LoadError),
}

impl From<crate::LoadError> for Stop {
    fn from(error: crate::LoadError) -> Self {
        Self::Failed(error)
    }
}

type Run<T> = std::result::Result<T, Stop>;

pub(super) struct Network<'a> {
    layers: &'a Layers,
    clock: Clock,
    session: &'a Session<'a>,
    /// By the shader and its output.
    outputs: FxHashMap<(Path, String), Flow>,
    depth: usize,
    remarks: Vec<(Code, String)>,
}

/// The longest of `names` that is the category of the node with this `id`, with or without MaterialX's prefix and types.
pub(super) fn category(id: &str, names: &[&'static str]) -> Option<&'static str> {
    let id = id.trim_start_matches("ND_");
    names
        .iter()
        .copied()
        .filter(|name| id.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('_')))
        .max_by_key(|name| name.len())
}

impl<'a> Network<'a> {
    pub fn new(layers: &'a Layers, clock: Clock, session: &'a Session<'a>) -> Self {
        Self { layers, clock, session, outputs: FxHashMap::default(), depth: 0, remarks: Vec::new() }
    }

    pub fn take_remarks(&mut self) -> Vec<(Code, String)> {
        std::mem::take(&mut self.remarks)
    }

    pub fn id_of(&self, shader: &Prim) -> Result<String> {
        let ids = ["info:id", "info:mdl:sourceAsset:subIdentifier", "info:mdl:sourceAsset"]
            .map(|name| self.clock.word(shader, name));
        Ok(ids.into_iter().collect::<Result<Vec<_>>>()?.into_iter().find(|id| !id.is_empty()).unwrap_or_default())
    }

    /// `attribute` of `prim`, and then each that the one before is connected to.
    fn chain(&self, prim: &Prim, attribute: &str) -> Result<Vec<(Prim, String)>> {
        let mut chain = vec![(prim.clone(), attribute.to_owned())];
        while let Some((owner, name)) = chain.last().filter(|_| chain.len() < MAX_DEPTH) {
            let next = owner.attribute(name.as_str()).connections().map_err(failed)?;
            let Some((path, name)) = next.first().and_then(Path::split_property) else { break };
            chain.push((prim.stage().prim(path), name.to_owned()));
        }
        Ok(chain)
    }

    /// The shader and the output of it that feed `attribute` of `prim`, through any node graphs.
    pub fn source(&self, prim: &Prim, attribute: &str) -> Result<Option<(Prim, String)>> {
        let (owner, name) = self.chain(prim, attribute)?.pop().filter(|(owner, _)| owner.path() != prim.path()).unzip();
        let output = name.as_deref().and_then(|name| name.strip_prefix("outputs:"));
        let is_shader = owner.as_ref().map(type_of).transpose()?.is_some_and(|kind| kind == "Shader");
        Ok(owner.zip(output.map(str::to_owned)).filter(|_| is_shader))
    }

    /// What feeds `attribute` of `prim`, for the report.
    pub fn describe(&self, prim: &Prim, attribute: &str) -> Result<String> {
        if let Some((shader, output)) = self.source(prim, attribute)? {
            return Ok(format!("{}.{output} ({})", super::values::name_of(&shader), self.id_of(&shader)?));
        }
        let value = self.constant(prim, attribute)?.map(|(.., value)| value);
        Ok(value
            .iter()
            .flat_map(|value| numbers(value).into_iter().map(|it| (it as f32).to_string()).chain(words(value)))
            .collect::<Vec<_>>()
            .join(" "))
    }

    /// The outermost value along the connections of `attribute`, with its own prim and name.
    fn constant(&self, prim: &Prim, attribute: &str) -> Result<Option<(Prim, String, Value)>> {
        let valued =
            |(owner, name): (Prim, String)| Ok(self.clock.get(&owner, &name)?.map(|value| (owner, name, value)));
        self.chain(prim, attribute)?.into_iter().rev().map(valued).find_map(Result::transpose).transpose()
    }

    /// `None` if the input has neither a value nor a source.
    pub fn input(&mut self, prim: &Prim, name: &str) -> Result<Option<Flow>> {
        let attribute = format!("inputs:{name}");
        let constant = self.constant(prim, &attribute)?;
        if let Some((shader, output)) = self.source(prim, &attribute)? {
            let stand_in = constant.and_then(|(.., value)| vector(&numbers(&value)));
            return Ok(Some(match (self.output(&shader, output)?, stand_in) {
                (Flow::Feed(Feed::Signal(signal)), Some(value)) if !signal.number().is_finite() => {
                    signal.or(value).into()
                }
                (flow, _) => flow,
            }));
        }
        let Some((owner, attribute, value)) = constant else { return Ok(None) };
        if owner.attribute(attribute.as_str()).num_time_samples().map_err(failed)? > 1 {
            self.remarks.push((
                Code::BadAnimation,
                format!("{} has time samples, and is drawn as it is at the start", crate::text::shortened(name)),
            ));
        }
        let space = metadata(&owner, &attribute, "colorSpace")?.iter().flat_map(words).next().unwrap_or_default();
        Ok(match (vector(&numbers(&value)), words(&value).into_iter().next()) {
            (Some(numbers), _) => {
                let (encoding, primaries) = self.color_space(&space);
                let decoded = if encoding == ColorSpace::Srgb {
                    numbers.truncate().map(srgb_decode).extend(numbers.w)
                } else {
                    numbers
                };
                Some(Signal::from(decoded).linear(primaries, Vec4::ZERO).into())
            }
            (_, Some(path)) if matches!(value, Value::AssetPath(_)) => {
                let layers = owner.attribute(attribute.as_str()).property_stack().map_err(failed)?;
                let layer = layers.first().map_or("", |(layer, _)| layer);
                (!path.is_empty()).then(|| Flow::Image(self.layers.image(layer, &path, self.session), path, space))
            }
            (_, text) => text.map(Flow::Text),
        })
    }

    /// The encoding of the colour space called `name`, and the map from its primaries to those of Rec. 709.
    fn color_space(&mut self, name: &str) -> (ColorSpace, Mat4) {
        // From MaterialX's `cmlib`.
        const FROM_AP1: [f32; 9] = [
            1.705_051,
            -0.130_256_4,
            -0.024_003_36,
            -0.621_792_1,
            1.140_804_7,
            -0.128_968_98,
            -0.083_258_87,
            -0.010_548_32,
            1.152_972_3,
        ];
        let lower = name.to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let is_encoded = !has(&["lin"]) && has(&["srgb", "g22", "g18", "display", "gamma"]);
        if has(&["p3", "adobe", "2020", "ap0"]) {
            self.remarks.push((
                Code::UnsupportedProperty,
                format!("the colour space {} is read with the primaries of sRGB", quoted(name)),
            ));
        }
        let primaries =
            if has(&["acescg", "ap1"]) { Mat4::from_mat3(Mat3::from_cols_array(&FROM_AP1)) } else { Mat4::IDENTITY };
        (
            if is_encoded {
                ColorSpace::Srgb
            } else if name.is_empty() || lower == "auto" {
                ColorSpace::Auto
            } else {
                ColorSpace::Raw
            },
            primaries,
        )
    }

    fn output(&mut self, shader: &Prim, output: String) -> Result<Flow> {
        let (key, unrun) = ((shader.path().clone(), output), |what: String| Flow::Feed(Feed::Unrun(what)));
        if let Some(known) = self.outputs.get(&key) {
            return Ok(known.clone());
        }
        // It stands in while the node runs, for a cycle to find.
        self.outputs.insert(key.clone(), unrun("a network that feeds itself or is too deep".to_owned()));
        if self.depth == MAX_DEPTH {
            return Ok(self.outputs[&key].clone());
        }
        let id = self.id_of(shader)?;
        self.depth += 1;
        let mut node = Node { network: self, prim: shader, id: &id, output: &key.1 };
        let flow = node.texture().and_then(|flow| flow.map_or_else(|| node.arithmetic(), Ok));
        self.depth -= 1;
        let flow = match flow {
            Ok(Flow::Feed(Feed::Signal(signal))) if signal.cost() > MAX_COST => {
                unrun(format!("more than {MAX_COST} operations"))
            }
            Ok(flow) => flow,
            Err(Stop::Unrun(what)) => unrun(what.unwrap_or_else(|| format!("the node {}", quoted(&id)))),
            Err(Stop::Failed(error)) => return Err(error),
        };
        self.outputs.insert(key, flow.clone());
        Ok(flow)
    }
}

fn vector(numbers: &[f64]) -> Option<Vec4> {
    let full = match *numbers {
        [number] => [number; 4],
        [x, y] => [x, y, 0.0, 1.0],
        [x, y, z] => [x, y, z, 1.0],
        [x, y, z, w] => [x, y, z, w],
        _ => return None,
    };
    Some(glam::DVec4::from(full).as_vec4())
}

/// One output of one shader, while it is run.
struct Node<'a, 'b> {
    network: &'a mut Network<'b>,
    prim: &'a Prim,
    id: &'a str,
    output: &'a str,
}

impl Node<'_, '_> {
    fn flow(&mut self, name: &str) -> Run<Option<Flow>> {
        match self.network.input(self.prim, name)? {
            Some(Flow::Feed(Feed::Unrun(what))) => Err(Stop::Unrun(Some(what))),
            flow => Ok(flow),
        }
    }

    fn signal(&mut self, name: &str, default: impl Into<Signal>) -> Run<Signal> {
        match self.flow(name)? {
            Some(Flow::Feed(Feed::Signal(signal))) => Ok(signal),
            Some(_) => Err(Stop::Unrun(None)),
            None => Ok(default.into()),
        }
    }

    fn constant(&mut self, name: &str, default: impl Into<Signal>) -> Run<Vec4> {
        self.signal(name, default)?.constant().ok_or(Stop::Unrun(None))
    }

    fn text(&mut self, name: &str) -> Run<String> {
        Ok(if let Some(Flow::Text(text)) = self.flow(name)? { text } else { String::new() })
    }
}

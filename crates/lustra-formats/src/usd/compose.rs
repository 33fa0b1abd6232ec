//! Opening the stage, with the variants that were asked for and within the limits.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::rc::Rc;

use lustra_scene::Code;
use openusd::usd::{Prim, Stage};
use openusd::{pcp, sdf};
use rustc_hash::FxHashMap;

use super::layers::{LayerResolver, Layers, SESSION_LAYER, plain_words};
use super::values::{children, failed};
use crate::Limit;
use crate::error::{LoadError, Result, malformed};
use crate::session::{Place, Session};
use crate::text::quoted;

/// What the session layer says of a prim and of those below it.
#[derive(Default, PartialEq)]
struct Overrides {
    selections: BTreeMap<String, String>,
    children: BTreeMap<String, Overrides>,
}

impl Overrides {
    fn write(&self, text: &mut String) {
        for (name, own) in &self.children {
            let selections: String =
                own.selections.iter().map(|(set, name)| format!("string {set:?} = {name:?}\n")).collect();
            // What lies within an instance takes no opinions.
            let opened = if own.children.is_empty() { "" } else { "instanceable = false\n" };
            _ = writeln!(text, "over {name:?} (\n{opened}variants = {{\n{selections}}}\n)\n{{");
            own.write(text);
            *text += "}\n";
        }
    }

    /// Selects `wanted` at and below `prim`, and tells whether that changes anything.
    fn select(&mut self, prim: &Prim, wanted: &BTreeMap<String, String>, session: &Session) -> Result<bool> {
        session.budget.spend(Limit::ImplicitElements, 1)?;
        session.limits.check(Limit::Nesting, prim.path().prim_element_count() as u64)?;
        let chosen = if prim.path().is_abs_root() {
            Vec::new()
        } else {
            prim.variant_sets().get_all_variant_selections().map_err(failed)?
        };
        let wrong: Vec<_> =
            chosen.iter().filter_map(|(set, name)| wanted.get_key_value(set).filter(|(_, own)| *own != name)).collect();
        let mut has_changed = wrong
            .iter()
            .fold(false, |any, &(set, name)| self.selections.insert(set.clone(), name.clone()).is_none() | any);
        for child in if has_changed { Vec::new() } else { children(prim)? } {
            let name = child.path().name().unwrap_or_default().to_owned();
            let mut own = self.children.remove(&name).unwrap_or_default();
            has_changed |= own.select(&child, wanted, session)?;
            self.children.extend((own != Self::default()).then_some((name, own)));
        }
        Ok(has_changed)
    }
}

pub(super) fn open(layers: &Rc<Layers>, session: &Session) -> Result<Stage> {
    let (wanted, mut overrides) = (&session.options.variant_selections, Overrides::default());
    // A variant may bring in more variant sets.
    loop {
        let mut text = "#usda 1.0\n".to_owned();
        overrides.write(&mut text);
        layers.session_layer.replace(text);
        let fallbacks = wanted.iter().fold(pcp::VariantFallbackMap::new(), |all, (set, name)| all.add(set, [name]));
        let builder = Stage::builder().resolver(LayerResolver(layers.clone())).variant_fallbacks(fallbacks);
        let builder = if overrides.children.is_empty() { builder } else { builder.session_layer(SESSION_LAYER) };
        let stage =
            builder.open(&layers.root).map_err(|error| unparsed(layers, &layers.root, &format!("{error:#}")))?;
        let root = stage.prim(sdf::Path::abs_root());
        Census { sizes: FxHashMap::default(), repeats: 0, session }.count(&root, 0)?;
        if wanted.is_empty() || !overrides.select(&root, wanted, session)? {
            return Ok(stage);
        }
    }
}

/// Why the layer `identifier` cannot be read, with the line if it is text.
fn unparsed(layers: &Layers, identifier: &str, why: &str) -> LoadError {
    let error = malformed(format!("the USD layer is damaged or truncated: {}", plain_words(why)));
    let mut parser = layers.text_of(identifier).map(openusd::usda::parser::Parser::new);
    let line = parser.as_mut().and_then(|parser| parser.parse().err().and_then(|_| parser.last_error_highlight()));
    line.into_iter().fold(error, |error, place| error.at_line(place.line as u64))
}

/// The specs that a prim takes from elsewhere, and the names of its children.
type Origins = (Vec<(String, sdf::Path)>, Vec<String>);

/// Counts the prims that references repeat, without composing each: a few layers can describe billions.
struct Census<'a> {
    sizes: FxHashMap<Origins, u64>,
    repeats: u64,
    session: &'a Session<'a>,
}

impl Census<'_> {
    fn count(&mut self, prim: &Prim, depth: u64) -> Result<u64> {
        self.session.limits.check(Limit::Nesting, depth)?;
        let children = children(prim)?;
        let mut specs =
            if depth == 0 || children.is_empty() { Vec::new() } else { prim.prim_stack().map_err(failed)? };
        specs.drain(..specs.len().min(1));
        let names = children
            .iter()
            .filter(|_| !specs.is_empty())
            .map(|child| child.path().name().unwrap_or_default().to_owned())
            .collect();
        let (key, is_instance) = ((specs, names), depth > 0 && prim.is_instance().map_err(failed)?);
        let size = match self.sizes.get(&key).filter(|_| !key.0.is_empty()) {
            Some(&size) => {
                self.repeats = self.repeats.saturating_add(if is_instance { 0 } else { size });
                self.session.limits.check(Limit::ImplicitElements, self.repeats).map(|()| size)?
            }
            None => {
                children.iter().try_fold(1u64, |size, child| Ok(size.saturating_add(self.count(child, depth + 1)?)))?
            }
        };
        self.sizes.insert(key, size);
        // Instances share one reading of their prototype.
        Ok(if is_instance { 1 } else { size })
    }
}

/// The variants of each set in the layers that were composed. It is an error if one that was asked for is not there.
pub(super) fn variant_sets(stage: &Stage, session: &Session) -> Result<BTreeMap<String, Vec<String>>> {
    let mut sets = BTreeMap::<String, BTreeSet<String>>::new();
    for layer in stage.layer_identifiers().iter().filter_map(|identifier| stage.layer(identifier)) {
        for path in layer.data().spec_paths() {
            let selection = path.as_str().strip_suffix('}').and_then(|path| path.rsplit_once('{')?.1.split_once('='));
            selection
                .filter(|(_, name)| !name.is_empty())
                .map(|(set, name)| sets.entry(set.to_owned()).or_default().insert(name.to_owned()));
        }
    }
    for (set, name) in &session.options.variant_selections {
        let listed =
            |names: &mut dyn Iterator<Item = &String>| names.map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
        let message = match sets.get(set) {
            Some(names) if names.contains(name) => continue,
            Some(names) => {
                format!("the variant set {} has no {}; it has {}", quoted(set), quoted(name), listed(&mut names.iter()))
            }
            None if sets.is_empty() => format!("there is no variant set {}: the model has none", quoted(set)),
            None => format!("there is no variant set {}; there are {}", quoted(set), listed(&mut sets.keys())),
        };
        return Err(LoadError::new(Code::InvalidArgument, message));
    }
    Ok(sets.into_iter().map(|(set, names)| (set, names.into_iter().collect())).collect())
}

/// A cycle and a damaged layer fail the load, and what is only missing is warned of.
pub(super) fn report_errors(stage: &Stage, layers: &Layers, session: &Session) -> Result<()> {
    for error in stage.composition_errors() {
        let (code, message) = match &error {
            pcp::Error::ArcCycle(_) | pcp::Error::SublayerCycle { .. } => {
                return Err(LoadError::new(
                    Code::NodeCycle,
                    format!("the references form a cycle: {}", plain_words(&error)),
                ));
            }
            pcp::Error::MalformedLayer { .. } | pcp::Error::MalformedSublayer { .. } => {
                return Err(malformed(plain_words(&error)));
            }
            pcp::Error::UnresolvedLayer { asset_path, .. } | pcp::Error::UnresolvedSublayer { asset_path, .. } => {
                layers.absence(asset_path)
            }
            _ => (Code::BadReference, plain_words(&error)),
        };
        session.report(code, Place::Model, message);
    }
    Ok(())
}

//! USD, composed by openusd: what `usdview` shows at its defaults.

mod bindings;
mod compose;
mod crate_file;
mod gprims;
mod instancers;
mod layers;
mod materials;
mod meshes;
mod mtlx;
mod nodes;
mod optics;
mod shapes;
mod skeletons;
mod values;
mod xforms;

use std::rc::Rc;

use lustra_scene::{Animation, Axis, Code, NodePart, Scene, Track, Transform};
use openusd::sdf::Path;
use openusd::usd::Prim;
use rustc_hash::FxHashMap;

use crate::assembly::{Assembly, tracks};
use crate::error::{Result, contained};
use crate::session::{Place, Session};
use crate::source::Source;
use crate::{Limit, Report};
use bindings::Bindings;
pub(crate) use crate_file::tokens_of;
use layers::Layers;
use values::{Clock, children, failed, name_of, numbers, property_names, type_of, words};
use xforms::Xform;

/// The types of prims that show nothing themselves, nor does anything below them.
const UNSEEN: [&str; 7] =
    ["Material", "Shader", "NodeGraph", "GeomSubset", "SkelAnimation", "BlendShape", "RenderSettings"];
/// The types that would show, and are not drawn.
const UNDRAWN: [&str; 6] = ["NurbsPatch", "NurbsCurves", "HermiteCurves", "Volume", "TetMesh", "GenerativeProcedural"];

struct Reader<'a> {
    assembly: Assembly<'a>,
    layers: Rc<Layers>,
    clock: Clock,
    materials: FxHashMap<materials::Key, usize>,
    /// The node of what instances share, by their prototype and what they inherit.
    prototypes: FxHashMap<(Path, Option<Path>, Option<Path>), usize>,
    skeletons: FxHashMap<Path, skeletons::Skeleton>,
}

/// What a prim takes from its ancestors.
#[derive(Clone, Default)]
struct Inherited {
    bindings: Bindings,
    /// The nearest that has a display colour.
    colored: Option<Prim>,
    depth: u64,
}

pub(crate) fn load(source: &mut Source, session: &Session) -> Result<(Scene, Report)> {
    let layers = Rc::new(Layers::read(source.take_bytes()?, session)?);
    contained(Code::Malformed, || {
        let stage = compose::open(&layers, session)?;
        let stated = |key: &str| stage.stage_metadata(key).map_err(failed);
        let up = if stated("upAxis")?.iter().flat_map(words).any(|axis| axis == "Z") { Axis::Z } else { Axis::Y };
        let mut assembly =
            Assembly::new(session, up, Some(stated("metersPerUnit")?.iter().flat_map(numbers).next().unwrap_or(0.01)));
        let about = stated("documentation")?.iter().flat_map(words).next();
        assembly.report.generator =
            about.and_then(|text| Some(crate::text::shortened(text.lines().next()?).into_owned()));
        assembly.scene.animations.push(Animation::default());
        let rate = Some(stage.time_codes_per_second()).filter(|rate| rate.is_normal() && *rate > 0.0).unwrap_or(24.0);
        let clock = Clock {
            start: Some(stage.start_time_code()).filter(|start| start.is_finite()).unwrap_or(0.0),
            codes_per_second: rate,
        };
        let (materials, prototypes, skeletons) = Default::default();
        let mut reader = Reader { assembly, layers: layers.clone(), clock, materials, prototypes, skeletons };
        reader.add_children(&stage.prim(Path::abs_root()), None, &Inherited::default())?;
        reader.attach_stray_skeletons();
        compose::report_errors(&stage, &layers, session)?;
        reader.assembly.report.variant_sets = compose::variant_sets(&stage, session)?;
        Ok(reader.assembly)
    })?
    .finish()
}

impl Reader<'_> {
    fn add_children(&mut self, prim: &Prim, node: Option<usize>, inherited: &Inherited) -> Result<()> {
        for child in children(prim)? {
            if let Some((own, is_reset)) =
                self.add_prim(&child, inherited).map_err(|error| error.at_pointer(child.path().as_str()))?
            {
                self.assembly.attach(node.filter(|_| !is_reset), own);
            }
        }
        Ok(())
    }

    /// The node of `prim`, and whether it stands apart from its parent.
    fn add_prim(&mut self, prim: &Prim, above: &Inherited) -> Result<Option<(usize, bool)>> {
        let (kind, clock, session) = (type_of(prim)?, self.clock, self.assembly.session);
        if UNSEEN.contains(&kind.as_str())
            || (kind != "Skeleton" && matches!(clock.word(prim, "purpose")?.as_str(), "guide" | "proxy"))
        {
            return Ok(None);
        }
        session.limits.check(Limit::Nesting, above.depth)?;
        let (names, xform) = (property_names(prim)?, Xform::read(prim, clock)?);
        let node = self.assembly.add_node(name_of(prim), Transform::Matrix(xform.at(0.0)))?;
        self.play(tracks::of_matrices(node, &xform.poses(clock), session)?);
        if names.iter().any(|name| name == "visibility") {
            self.assembly.scene.nodes[node].visible = clock.word(prim, "visibility")? != "invisible";
            let samples = clock.samples(prim, "visibility")?;
            let keys = samples.iter().map(|(time, value)| (*time, [f64::from(words(value) != ["invisible"])]));
            self.play(tracks::track(node, NodePart::Visible, keys, session)?);
        }
        let colored =
            if names.iter().any(|name| name == "primvars:displayColor") { Some(prim) } else { above.colored.as_ref() };
        let inherited = Inherited {
            bindings: above.bindings.with(prim, &names)?,
            colored: colored.cloned(),
            depth: above.depth + 1,
        };
        match kind.as_str() {
            "PointInstancer" => {
                return self.add_instancer(prim, node, &inherited).map(|()| Some((node, xform.is_reset)));
            }
            "Skeleton" => self.attach_skeleton(prim, node)?,
            "Camera" => self.add_camera(prim, node)?,
            light if light.contains("Light") => self.add_light(prim, light, node)?,
            other if UNDRAWN.contains(&other) => {
                self.report(Code::UnsupportedGeometry, prim, format!("a {other} is not drawn"))
            }
            other => self.add_gprim(prim, other, &names, node, &inherited)?,
        }
        self.add_below(prim, node, &inherited)?;
        Ok(Some((node, xform.is_reset)))
    }

    fn add_below(&mut self, prim: &Prim, node: usize, inherited: &Inherited) -> Result<()> {
        let prototype = prim.prototype().map_err(failed)?.filter(|_| !inherited.bindings.has_collections());
        let Some(prototype) = prototype else { return self.add_children(prim, Some(node), inherited) };
        // A material within the prototype is the same for each instance.
        let material = inherited
            .bindings
            .material_of(prim)
            .map(|path| path.replace_prefix(prim.path(), &prototype).unwrap_or(path.clone()));
        let key = (prototype, material, inherited.colored.as_ref().map(|it| it.path().clone()));
        let shared = match self.prototypes.get(&key) {
            Some(&known) => known,
            None => {
                let (shared, skins) =
                    (self.assembly.add_node("", Transform::default())?, self.assembly.scene.skins.len());
                self.add_children(prim, Some(shared), inherited)?;
                // Joints place a skin, and can be in only one place.
                self.prototypes.extend((self.assembly.scene.skins.len() == skins).then_some((key, shared)));
                shared
            }
        };
        self.assembly.attach(Some(node), shared);
        Ok(())
    }

    fn play(&mut self, tracks: impl IntoIterator<Item = Track>) {
        self.assembly.scene.animations[0].tracks.extend(tracks);
    }

    fn report(&self, code: Code, prim: &Prim, message: impl Into<String>) {
        self.assembly.session.report(code, Place::Pointer(prim.path().as_str()), message);
    }
}

//! Which material a prim is bound to. It need not have applied `MaterialBindingAPI`, as Sketchfab's files do not.

use std::rc::Rc;

use openusd::sdf::{Path, Value};
use openusd::usd::{Collection, MembershipQuery, Prim, is_collection_api_path};

use super::values::{failed, words};
use crate::error::Result;

/// The purposes of a binding that count, the weakest first.
const PURPOSES: [&str; 3] = [":full", "", ":preview"];

#[derive(Clone)]
struct Binding {
    material: Path,
    /// The prims that it is for, if not all below its own.
    members: Option<Rc<MembershipQuery>>,
    is_stronger_than_descendants: bool,
}

/// Those of a prim and its ancestors, the weakest first.
#[derive(Clone, Default)]
pub(super) struct Bindings(Vec<Binding>);

impl Bindings {
    /// With those of `prim`, which has the properties `names`.
    pub fn with(&self, prim: &Prim, names: &[String]) -> Result<Self> {
        let direct = PURPOSES
            .iter()
            .filter_map(|purpose| names.iter().find(|name| name.strip_prefix("material:binding") == Some(purpose)));
        let of_collections = names.iter().rev().filter(|name| name.starts_with("material:binding:collection:"));
        let mut bindings = self.0.clone();
        for name in direct.chain(of_collections) {
            let (members, material) = match &prim.relationship(name.as_str()).targets().map_err(failed)?[..] {
                [material] => (None, material.clone()),
                [collection, material] if let Some((owner, name)) = is_collection_api_path(collection) => (
                    Some(Rc::new(Collection::new(owner, name).compute_membership_query(prim.stage()).map_err(failed)?)),
                    material.clone(),
                ),
                _ => continue,
            };
            let strength = prim.attribute(name.as_str()).get_metadata::<Value>("bindMaterialAs").map_err(failed)?;
            let is_stronger_than_descendants =
                strength.iter().flat_map(words).any(|word| word == "strongerThanDescendants");
            let place = bindings.iter().position(|it| it.is_stronger_than_descendants).unwrap_or(bindings.len());
            bindings.insert(place, Binding { material, members, is_stronger_than_descendants });
        }
        Ok(Self(bindings))
    }

    pub fn material_of(&self, prim: &Prim) -> Option<&Path> {
        let is_for =
            |binding: &&Binding| binding.members.as_ref().is_none_or(|members| members.is_path_included(prim.path()));
        self.0.iter().rfind(is_for).map(|binding| &binding.material)
    }

    /// Whether what they give a prim depends on its path.
    pub fn has_collections(&self) -> bool {
        self.0.iter().any(|binding| binding.members.is_some())
    }
}

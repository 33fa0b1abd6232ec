//! A GLB file made small for the web. Its nodes, materials and animations stay as they are.

mod geometry;
mod images;

use lustra_scene::{Code, Diagnostic};
use serde_json::Value;

use super::glb::{Glb, remove};
use super::prune;
use crate::error::Result;
use crate::gltf::{self, Stored};
use crate::session::{Place, Session};
use crate::text::quoted;
use crate::{LoadOptions, MemoryResolver};

/// What a texture may keep.
#[derive(Clone, Copy, Debug)]
pub struct TextureBudget {
    /// The most texels along a side. Without it, that depends on the kind of map.
    pub side: Option<u32>,
    /// WebP's, from 1 to 100.
    pub quality: u8,
}

/// Of a GLB file that has no side files. `name` is for messages.
pub fn optimize(
    name: &str,
    file: &[u8],
    options: &LoadOptions,
    budget: TextureBudget,
) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let resolver = MemoryResolver::from_iter(std::iter::empty::<(&str, &[u8])>());
    let session = Session::new(name, &resolver, options);
    let mut glb = gltf::pack(file, &session)?;
    for name in prune::foreign_extensions(&mut glb) {
        session.report(Code::ConversionLoss, Place::Model, format!("the extension {} is left out", quoted(&name)));
        strip(&mut glb.json, &name);
        declare(&mut glb, &name, false);
    }
    Stored::of(file, &session, |stored| {
        geometry::compress(&mut glb, stored)?;
        images::recode(&mut glb, stored, budget, &session)
    })?;
    prune::prune(&mut glb, &session);
    Ok((glb.finish()?, session.finish().0))
}

/// Lists an extension as used and required, or as neither.
fn declare(glb: &mut Glb, extension: &str, is_required: bool) {
    for list in ["extensionsUsed", "extensionsRequired"] {
        let others = glb.take_list(list).into_iter().filter(|name| name != extension);
        others.chain(is_required.then(|| extension.into())).for_each(|name| _ = glb.push(list, name));
    }
}

fn strip(value: &mut Value, extension: &str) {
    value.get_mut("extensions").and_then(|all| remove(all, extension));
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| strip(item, extension)),
        Value::Object(members) => members.values_mut().for_each(|member| strip(member, extension)),
        _ => {}
    }
}

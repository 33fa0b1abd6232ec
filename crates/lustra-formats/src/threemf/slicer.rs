//! What Bambu Studio and OrcaSlicer keep beside a 3MF model: each part's filament, and which parts are not printed.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::Match;
use crate::session::{Session, read_side_file};
use crate::xml::{self, Element};

#[derive(Default)]
pub(super) struct Project {
    /// By the id of an object and of its part: the number of its filament from 0, and whether it only steers the slicer.
    parts: FxHashMap<(u32, Option<u32>), (Option<usize>, bool)>,
    colors: Vec<String>,
}

impl Project {
    pub fn read(session: &Session) -> Self {
        let read = |name: &str| {
            let found = session
                .resolver
                .find(&format!("../Metadata/{name}"), "")
                .ok()
                .filter(|found| found.how == Match::Exact)?;
            read_side_file(session.resolver, &found.path, session.limits).ok()
        };
        let model = read("model_settings.config")
            .and_then(|bytes| xml::parse(&bytes, &[], session.limits).ok())
            .unwrap_or_default();
        let settings: Value =
            read("project_settings.config").and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let colors = settings["filament_colour"].as_array().into_iter().flatten();
        let mut project =
            Self { colors: colors.map(|it| it.as_str().unwrap_or_default().to_owned()).collect(), ..Self::default() };
        let entry = |element: &Element| {
            let extruder = element
                .all("metadata")
                .find(|it| it.word("key") == "extruder")
                .and_then(|it| it.parsed::<usize>("value"));
            (
                extruder.and_then(|number| number.checked_sub(1)),
                element.get("subtype").is_some_and(|kind| kind != "normal_part"),
            )
        };
        for (object, id) in model.all("object").filter_map(|object| Some((object, object.parsed("id")?))) {
            project.parts.insert((id, None), entry(object));
            project.parts.extend(object.all("part").map(|part| ((id, part.parsed("id")), entry(part))));
        }
        project
    }

    pub fn filament(&self, object: Option<u32>, part: Option<u32>) -> Option<usize> {
        self.parts.get(&(object?, part))?.0.filter(|&number| number < self.colors.len())
    }

    pub fn is_modifier(&self, object: u32, part: Option<u32>) -> bool {
        self.parts.get(&(object, part)).is_some_and(|&(_, is_modifier)| is_modifier)
    }

    pub fn color(&self, filament: usize) -> Option<&str> {
        self.colors.get(filament).map(String::as_str)
    }
}

//! The widgets, told to the page. It keeps an element for each, which Tab reaches and a screen reader names.

use egui::Event;
use egui::accesskit::{Action, ActionRequest, NodeId, Role, Toggled, TreeId, TreeUpdate};
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

use super::Viewer;

/// JSON of those that take the focus, in their order. One with no name has that of the label before it.
pub fn describe(tree: &TreeUpdate) -> String {
    let nodes: std::collections::HashMap<_, _> = tree.nodes.iter().map(|(id, node)| (*id, node)).collect();
    let (mut waiting, mut label, mut controls) = (vec![egui::accesskit_root_id().accesskit_id()], "", Vec::new());
    while let Some((id, node)) = waiting.pop().and_then(|id| nodes.get_key_value(&id)) {
        waiting.extend(node.children().iter().rev().filter(|child| nodes.contains_key(child)));
        let role = match node.role() {
            Role::Label => {
                label = node.value().unwrap_or_default();
                continue;
            }
            _ if !node.supports_action(Action::Focus) || node.is_disabled() => continue,
            Role::Slider => "slider",
            Role::SpinButton | Role::TextInput => "spinbutton",
            Role::CheckBox => "checkbox",
            _ => "button",
        };
        let own = node.label().filter(|name| !name.is_empty());
        let chosen = node.value().filter(|_| node.role() == Role::ComboBox).map(|value| format!("{label}: {value}"));
        controls.push(json!({
            "id": id.0.to_string(),
            "role": role,
            "name": chosen.as_deref().or(own).unwrap_or(label),
            "value": node.numeric_value(),
            "on": node.toggled().map(|state| state == Toggled::True),
            "box": node.bounds().map(|it| [it.x0, it.y0, it.width(), it.height()]),
        }));
    }
    Value::from(controls).to_string()
}

#[wasm_bindgen]
impl Viewer {
    /// Gives a widget the focus, or clicks it. With no `id` none has the focus.
    pub fn control(&mut self, id: &str, is_click: bool) {
        let action = if is_click { Action::Click } else { Action::Focus };
        match id.parse() {
            Ok(id) => {
                let request = ActionRequest { action, target_tree: TreeId::ROOT, target_node: NodeId(id), data: None };
                self.events.push(Event::AccessKitActionRequest(request));
            }
            Err(_) => self.screen.iter().for_each(|screen| screen.ctx.memory_mut(egui::Memory::stop_text_input)),
        }
    }
}

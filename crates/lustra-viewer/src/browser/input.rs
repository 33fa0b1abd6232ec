//! Input, in the terms of the DOM's events.

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, TouchPhase, vec2};
use wasm_bindgen::prelude::wasm_bindgen;

use super::Viewer;

#[wasm_bindgen]
impl Viewer {
    pub fn modifiers(&mut self, alt: bool, shift: bool, command: bool) {
        let modifiers = Modifiers { alt, shift, command, ctrl: command, mac_cmd: false };
        if std::mem::replace(&mut self.modifiers, modifiers) != modifiers {
            self.events.push(Event::ModifiersChanged(modifiers));
        }
    }

    /// `finger` is the pointer's id if it is a touch. The primary one stands in for the mouse too.
    pub fn pointer(&mut self, kind: &str, x: f32, y: f32, button: i16, finger: Option<u32>, is_primary: bool) {
        let (pos, modifiers) = (Pos2::new(x, y), self.modifiers);
        let phase = match kind {
            "pointerdown" => TouchPhase::Start,
            "pointermove" => TouchPhase::Move,
            "pointerup" => TouchPhase::End,
            "pointercancel" => TouchPhase::Cancel,
            _ => return self.events.extend(is_primary.then_some(Event::PointerGone)),
        };
        if is_primary && phase == TouchPhase::Cancel {
            // The page has taken the finger for its scrolling. The event has no place, and must click nothing.
            let (pos, button) = (self.pointer, PointerButton::Primary);
            self.events.extend([Event::PointerGone, Event::PointerButton { pos, button, pressed: false, modifiers }]);
        } else if is_primary {
            self.pointer = pos;
            let button = match button {
                1 => PointerButton::Middle,
                2 => PointerButton::Secondary,
                _ => PointerButton::Primary,
            };
            let press = Event::PointerButton { pos, button, pressed: phase == TouchPhase::Start, modifiers };
            self.events.push(Event::PointerMoved(pos));
            self.events.extend((phase != TouchPhase::Move).then_some(press));
        }
        let touch =
            |id: u32| Event::Touch { device_id: egui::TouchDeviceId(0), id: id.into(), phase, pos, force: None };
        self.events.extend(finger.map(touch));
    }

    pub fn wheel(&mut self, x: f32, y: f32, mode: u32) {
        let unit = [MouseWheelUnit::Point, MouseWheelUnit::Line, MouseWheelUnit::Page][mode.min(2) as usize];
        let (phase, source) = (TouchPhase::Move, egui::MouseWheelSource::Unknown);
        self.events.push(Event::MouseWheel { unit, delta: -vec2(x, y), phase, source, modifiers: self.modifiers });
    }

    pub fn key(&mut self, name: &str, pressed: bool) {
        let modifiers = self.modifiers;
        self.events.extend(Key::from_name(name).map(|key| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
        if pressed && !modifiers.command && name.chars().count() == 1 {
            self.events.push(Event::Text(name.to_owned()));
        }
    }

    pub fn focus(&mut self, focused: bool) {
        self.events.push(Event::WindowFocused(focused));
    }
}

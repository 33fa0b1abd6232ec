//! What the keys and the buttons do. Where F3D has a key for the same thing, it is that key.

use egui::{Event, Key};
use glam::{DVec2, DVec3};
use lustra::Axis;

use crate::app::{App, Task};
use crate::camera::{Rig, STEEPEST};
use crate::command::command;
use crate::look::{PIPELINES, QUANTITIES, SHADINGS, TONE_MAPS, label, next};

pub struct KeyBinding {
    /// With Ctrl, or on a Mac with Cmd.
    command: bool,
    keys: &'static [Key],
    pub label: &'static str,
    pub help: &'static str,
    /// It gets the key's place in `keys`.
    act: fn(&mut App, usize),
}

const fn key(keys: &'static [Key], label: &'static str, help: &'static str, act: fn(&mut App, usize)) -> KeyBinding {
    KeyBinding { command: false, keys, label, help, act }
}

const fn with_command(binding: KeyBinding) -> KeyBinding {
    KeyBinding { command: true, ..binding }
}

pub const BINDINGS: &[KeyBinding] = &[
    key(&[Key::Enter], "Enter", "Reset the camera", |app, _| app.rig = Rig::default()),
    key(&[Key::Num1, Key::Num3, Key::Num7], "1, 3, 7", "Front, right, top", |app, which| {
        app.rig.fit(Some([[0.0, 0.0], [90.0, 0.0], [0.0, STEEPEST]][which]));
    }),
    key(&[Key::Num4, Key::Num6, Key::Num8, Key::Num2], "4, 6, 8, 2", "Orbit left, right, up, down", |app, which| {
        app.rig.orbit([DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y][which] * 15f64.to_radians());
    }),
    key(&[Key::Num5], "5", "Orthographic", |app, _| {
        app.rig.hold();
        app.rig.orthographic ^= true;
    }),
    key(&[Key::F], "F", "Fly with W A S D, down and up with Q E", |app, _| app.flying ^= true),
    with_command(key(&[Key::Y, Key::Z], "Ctrl+Y, Ctrl+Z", "Y or Z is up", |app, which| {
        app.look.up = Some([Axis::Y, Axis::Z][which])
    })),
    key(&[Key::ArrowLeft, Key::ArrowRight], "Left, Right", "Previous or next model", |app, which| {
        app.step([-1, 1][which])
    }),
    key(&[Key::ArrowUp], "Up", "Reload the model", |app, _| app.step(0)),
    key(&[Key::Space], "Space", "Play or pause the animation", |app, _| app.toggle_play()),
    key(&[Key::C], "C", "Next quantity", |app, _| app.look.quantity = next(QUANTITIES, app.look.quantity)),
    key(&[Key::E], "E", "Wireframe", |app, _| app.look.wireframe ^= true),
    key(&[Key::Q], "Q", "Shadows and occlusion", |app, _| app.look.shadows ^= true),
    key(&[Key::G], "G", "Shadow on the floor", |app, _| app.look.ground ^= true),
    key(&[Key::J], "J", "Environment as background", |app, _| app.look.sky ^= true),
    key(&[Key::T], "T", "Next tone curve", |app, _| {
        app.look.tone_map = next(TONE_MAPS, app.look.tone_map);
        app.tell(format!("Tone curve: {}", label(TONE_MAPS, app.look.tone_map)));
    }),
    key(&[Key::S], "S", "Physical or stylized shading", |app, _| {
        app.look.shading = next(SHADINGS, app.look.shading);
        app.tell(format!("{} shading", label(SHADINGS, app.look.shading)));
    }),
    key(&[Key::D], "D", "The next pipeline", |app, _| {
        app.look.pipeline = next(PIPELINES, app.look.pipeline);
        app.tell(format!("{} pipeline", label(PIPELINES, app.look.pipeline)));
    }),
    key(&[Key::Z], "Z", "Frame statistics", |app, _| app.panels.statistics ^= true),
    key(&[Key::M], "M", "Side panel", |app, _| app.panels.side ^= true),
    key(&[Key::F12], "F12", "Save a screenshot", |app, _| app.wants_screenshot = app.model.is_some()),
    with_command(key(&[Key::C], "Ctrl+C", "Copy the command that draws this view", |app, _| copy_command(app))),
    with_command(key(&[Key::O], "Ctrl+O", "Open files", |app, _| app.tasks.push(Task::ChooseFiles))),
    key(&[Key::H], "H", "This list", |app, _| app.panels.help ^= true),
    key(&[Key::Escape], "Esc", "Close this list or an error, stop flying", |app, _| {
        (app.panels.help, app.error, app.flying) = (false, None, false);
    }),
];

/// Each with its way: right, up and forward.
const FLIGHT: [(Key, DVec3); 6] = [
    (Key::W, DVec3::Z),
    (Key::S, DVec3::NEG_Z),
    (Key::A, DVec3::NEG_X),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
];

pub fn copy_command(app: &mut App) {
    if let Some(command) = command(app) {
        app.tasks.push(Task::Copy(command));
        app.tell("Copied the command that draws this view");
    }
}

/// Acts on this frame's keys, `seconds` after the last frame.
pub fn handle(app: &mut App, ctx: &egui::Context, seconds: f32) {
    if !app.panels.controls || ctx.egui_wants_keyboard_input() {
        return;
    }
    for event in ctx.input(|input| input.events.clone()) {
        let (key, command) = match event {
            Event::Key { key, pressed: true, repeat: false, modifiers, .. } if !modifiers.alt => {
                (key, modifiers.command)
            }
            Event::Copy => (Key::C, true),
            _ => continue,
        };
        if app.flying && !command && FLIGHT.iter().any(|(flies, _)| *flies == key) {
            continue;
        }
        for binding in BINDINGS.iter().filter(|binding| binding.command == command) {
            binding.keys.iter().position(|bound| *bound == key).into_iter().for_each(|which| (binding.act)(app, which));
        }
    }
    let way: DVec3 = FLIGHT.iter().filter(|(key, _)| ctx.input(|input| input.key_down(*key))).map(|(_, way)| way).sum();
    if app.flying && way != DVec3::ZERO {
        let speed = if ctx.input(|input| input.modifiers.shift) { 1.5 } else { 0.4 };
        app.rig.fly(way * speed * f64::from(seconds));
        ctx.request_repaint();
    }
}

//! What the keys and the buttons do. Where F3D has a key for the same thing, it is that key.

use egui::{Event, Key};
use glam::{DVec2, DVec3};
use lustra::{Axis, Quality};

use crate::app::{App, Task};
use crate::camera::{Rig, STEEPEST};
use crate::command::command;
use crate::look::{LOOKS, PIPELINES, QUALITIES, QUANTITIES, SHADINGS, TONE_MAPS, label, next};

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
    key(&[Key::Num4, Key::Num6, Key::Num8, Key::Num2], "4, 6, 8, 2", "Orbit left, right, up, down", orbit),
    key(&[Key::Num5], "5", "Orthographic", |app, _| {
        app.rig.hold();
        app.rig.orthographic ^= true;
    }),
    key(&[Key::F], "F", "Fly with W A S D, down and up with Q E", |app, _| app.flying ^= true),
    key(&[Key::U], "U", "Y or Z is up", |app, _| {
        let up = app.look.up.or(app.model.as_ref().map(|model| model.scene.up()));
        app.look.up = Some(if up == Some(Axis::Z) { Axis::Y } else { Axis::Z });
    }),
    with_command(key(&[Key::Z, Key::Y], "Ctrl+Z, Ctrl+Y", "Undo or redo a material edit", |app, which| {
        app.change(|model| model.undo(which == 1));
    })),
    key(&[Key::ArrowLeft, Key::ArrowRight], "Left, Right", "Previous or next model", |app, which| {
        app.step([-1, 1][which])
    }),
    key(&[Key::ArrowUp], "Up", "Reload the model", |app, _| app.step(0)),
    key(&[Key::Space], "Space", "Play or pause the animation", |app, _| app.toggle_play()),
    key(&[Key::C], "C", "Next quantity", |app, _| app.look.quantity = next(QUANTITIES, app.look.quantity)),
    key(&[Key::E], "E", "Wireframe", |app, _| match app.abilities.draws_wireframe {
        true => app.look.wireframe ^= true,
        false => app.tell("The wireframe needs a graphics driver"),
    }),
    key(&[Key::L], "L", "Next look", |app, _| {
        let look = next(LOOKS, app.preset.unwrap_or_default());
        app.choose_look(look);
        app.tell(format!("Look: {}", label(LOOKS, look)));
    }),
    key(&[Key::R], "R", "Refine the picture at rest, or do not", |app, _| {
        app.look.quality = app.look.quality.is_none().then_some(Quality::Standard);
        app.tell(format!("Quality at rest: {}", label(QUALITIES, app.look.quality)));
    }),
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
    key(&[Key::F12], "F12", "Save a screenshot", |app, _| app.ask_for_screenshot()),
    with_command(key(&[Key::C], "Ctrl+C", "Copy the command that draws this view", |app, _| copy_command(app))),
    with_command(key(&[Key::S], "Ctrl+S", "Save the settings", |app, _| app.save_settings())),
    with_command(key(&[Key::O], "Ctrl+O", "Open files", |app, _| app.tasks.push(Task::ChooseFiles))),
    key(&[Key::H], "H", "This list", |app, _| app.panels.help ^= true),
    key(&[Key::Escape], "Esc", "Close this list or an error, stop flying", |app, _| {
        (app.panels.help, app.flying) = (false, false);
        app.close_errors();
    }),
];

/// Without the controls, as on model-viewer.
const BARE_BINDINGS: &[KeyBinding] = &[
    key(&[Key::Home, Key::Enter], "", "", |app, _| app.rig = Rig::default()),
    key(&[Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown], "", "", orbit),
    key(&[Key::PageUp, Key::PageDown], "", "", |app, which| app.rig.zoom([1.25, 0.8][which])),
];

fn orbit(app: &mut App, which: usize) {
    app.rig.orbit([DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y][which] * 15f64.to_radians());
}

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
    let (bindings, is_typing) =
        (if app.panels.controls { BINDINGS } else { BARE_BINDINGS }, ctx.egui_wants_keyboard_input());
    for event in ctx.input(|input| input.events.clone()) {
        let (key, command) = match event {
            Event::Key { key: Key::Z, pressed: true, modifiers, .. } if modifiers.command && modifiers.shift => {
                (Key::Y, true)
            }
            Event::Key { key, pressed: true, repeat: false, modifiers, .. } if !modifiers.alt => {
                (key, modifiers.command)
            }
            Event::Copy => (Key::C, true),
            _ => continue,
        };
        if !command && (is_typing || (app.flying && FLIGHT.iter().any(|(flies, _)| *flies == key))) {
            continue;
        }
        for binding in bindings.iter().filter(|binding| binding.command == command) {
            binding.keys.iter().position(|bound| *bound == key).into_iter().for_each(|which| (binding.act)(app, which));
        }
    }
    let way: DVec3 = FLIGHT.iter().filter(|(key, _)| ctx.input(|input| input.key_down(*key))).map(|(_, way)| way).sum();
    if app.flying && !is_typing && way != DVec3::ZERO {
        let speed = if ctx.input(|input| input.modifiers.shift) { 1.5 } else { 0.4 };
        app.rig.fly(way * speed * f64::from(seconds));
        ctx.request_repaint();
    }
}

//! The picture, and what the mouse and fingers do on it.

use egui::{Color32, PointerButton, Pos2, Rect, Response, Sense, Stroke, TextureId, Ui, Vec2};
use glam::{DVec2, DVec3};
use lustra::Hit;

use crate::app::App;
use crate::panels::Tab;

/// The texture that the scene is drawn into.
pub const PICTURE: TextureId = TextureId::User(0);
/// How far a drag over the picture's height turns the model.
const RADIANS_A_HEIGHT: f64 = std::f64::consts::PI;
/// Scrolling this many points magnifies by a factor of e.
const POINTS_TO_ZOOM: f32 = 300.0;

pub fn show(app: &mut App, ui: &mut Ui, seconds: f32) {
    // On whole pixels, so that the picture is not resampled.
    let scale = ui.pixels_per_point();
    let pixels = Rect::from_min_max((ui.max_rect().min * scale).round(), (ui.max_rect().max * scale).round());
    let (area, most) = (pixels / scale, ui.input(|input| input.max_texture_side) as f32);
    let size = pixels.size() * (most / pixels.size().max_elem()).min(1.0);
    app.size = [size.x, size.y].map(|side| (side.round() as u32).max(1));

    let [red, green, blue] = app.look.backdrop;
    ui.painter().rect_filled(area, 0.0, Color32::from_rgb(red, green, blue));
    if app.model.is_none() {
        return;
    }
    app.advance(seconds);
    let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
    steer(app, ui, &response);
    click(app, &response);

    ui.painter().image(PICTURE, area, Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)), Color32::WHITE);
    app.panels.mark.take_if(|(_, rig, size)| (*rig, *size) != (app.rig, app.size) || app.playing);
    if let Some((place, ..)) = app.panels.mark {
        ui.painter().circle_stroke(place, 6.0, Stroke::new(3.5, Color32::from_black_alpha(150)));
        ui.painter().circle_stroke(place, 6.7, Stroke::new(1.8, Color32::WHITE));
    }
}

fn steer(app: &mut App, ui: &Ui, response: &Response) {
    let in_heights = |delta: Vec2| DVec2::new(delta.x.into(), delta.y.into()) / f64::from(response.rect.height());
    let (touch, shift, scroll, pinch) =
        ui.input(|input| (input.multi_touch(), input.modifiers.shift, input.smooth_scroll_delta.y, input.zoom_delta()));
    let mut zoom = if response.contains_pointer() { pinch * (scroll / POINTS_TO_ZOOM).exp() } else { 1.0 };
    let drag = in_heights(response.drag_delta());
    // Not by the gesture's own start, which is the pointer's earlier place when both fingers land in one frame.
    match touch.filter(|_| response.is_pointer_button_down_on() || response.contains_pointer()) {
        Some(touch) => {
            zoom = touch.zoom_delta;
            app.rig.pan(in_heights(touch.translation_delta));
        }
        None if drag == DVec2::ZERO => {}
        None if shift || !response.dragged_by(PointerButton::Primary) => app.rig.pan(drag),
        None if app.flying => app.rig.look_around(drag * 1.5 * f64::from(app.rig.fov).to_radians()),
        None => app.rig.orbit(drag * RADIANS_A_HEIGHT),
    }
    match zoom {
        1.0 => {}
        _ if app.flying && !app.rig.orthographic => app.rig.fly(DVec3::Z * f64::from(zoom.ln())),
        _ => app.rig.zoom(zoom.into()),
    }
}

fn click(app: &mut App, response: &Response) {
    let Some(place) = response.interact_pointer_pos().filter(|_| response.clicked()) else { return };
    // The first of the two clicks may have opened the panel and so moved the picture; its point is the one meant.
    if response.double_clicked() {
        return app.panels.clicked.into_iter().for_each(|point| app.rig.focus(point));
    }
    let share = (place - response.rect.min) / response.rect.size();
    let hit = pick(app, [share.x * app.size[0] as f32, share.y * app.size[1] as f32]);
    app.panels.clicked = hit.map(|hit| hit.position().into());
    app.panels.mark = None;
    if let Some((hit, model)) = hit.zip(app.model.as_ref()).filter(|_| app.panels.controls) {
        app.selected = model.materials.iter().position(|(id, _)| *id == hit.material());
        (app.panels.side, app.panels.tab) = (true, Tab::Material);
        app.panels.mark = Some((place, app.rig, app.size));
    }
}

fn pick(app: &mut App, pixel: [f32; 2]) -> Option<Hit> {
    let scene = &app.model.as_ref()?.scene;
    scene.ray(&app.settings(), pixel).and_then(|ray| scene.pick(ray)).map_err(|error| app.fail(error)).ok()?
}

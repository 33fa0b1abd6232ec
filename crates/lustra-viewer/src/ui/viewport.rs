//! The picture, and what the mouse and fingers do on it.

use egui::{Color32, PointerButton, Pos2, Rect, Response, Sense, Stroke, TextureId, Ui, Vec2};
use glam::{DVec2, DVec3};
use lustra::{Hit, Ray};

use super::widgets::ACCENT;
use crate::app::App;
use crate::camera::Rig;
use crate::errors::CHANGE;
use crate::panels::Tab;

/// The texture that the scene is drawn into.
pub const PICTURE: TextureId = TextureId::User(0);
/// How far a drag over the picture's height turns the model.
const RADIANS_A_HEIGHT: f64 = std::f64::consts::PI;
/// Scrolling this many points magnifies by a factor of e.
const POINTS_TO_ZOOM: f32 = 300.0;
/// The points within which two clicks may make a double one.
const SAME_PLACE: f32 = 16.0;

pub fn show(app: &mut App, ui: &mut Ui, seconds: f32) {
    // On whole pixels, so that the picture is not resampled.
    let scale = ui.pixels_per_point();
    let pixels = Rect::from_min_max((ui.max_rect().min * scale).round(), (ui.max_rect().max * scale).round());
    let (area, most) = (pixels / scale, ui.input(|input| input.max_texture_side) as f32);
    let size = pixels.size() * (most / pixels.size().max_elem()).min(1.0);
    app.size = [size.x, size.y].map(|side| (side.round() as u32).max(1));

    app.panels.picture = area;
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
    if let Some(share) = app.progress {
        let bar =
            Rect::from_min_size(area.left_bottom() - Vec2::Y * 3.0, Vec2::new(share.max(0.01) * area.width(), 3.0));
        ui.painter().rect_filled(bar, 0.0, ACCENT);
    }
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
    // The first of two clicks may have opened the panel and so moved the picture; its point is the one meant.
    let first = app.panels.clicked.take().filter(|(earlier, _)| earlier.distance(place) < SAME_PLACE);
    if let Some((_, point)) = first.filter(|_| response.double_clicked() || response.triple_clicked()) {
        return match point {
            Some(point) => app.rig.focus(point),
            None => app.rig = Rig::default(),
        };
    }
    let share = (place - response.rect.min) / response.rect.size();
    let found = pick(app, [share.x * app.size[0] as f32, share.y * app.size[1] as f32]);
    (app.panels.clicked, app.panels.mark) = (Some((place, found.map(|(_, hit)| hit.position().into()))), None);
    if let Some(((ray, hit), model)) = found.zip(app.model.as_ref()).filter(|_| app.panels.controls) {
        (app.selected, app.picked) = (model.number_of(hit.material()), Some(ray));
        (app.panels.side, app.panels.tab) = (true, Tab::Material);
        app.panels.mark = Some((place, app.rig, app.size));
    }
}

fn pick(app: &mut App, pixel: [f32; 2]) -> Option<(Ray, Hit)> {
    let scene = &app.model.as_ref()?.scene;
    let found = scene.ray(&app.settings(), pixel).and_then(|ray| Ok(scene.pick(ray)?.map(|hit| (ray, hit))));
    found.map_err(|error| app.fail(CHANGE, error)).ok()?
}

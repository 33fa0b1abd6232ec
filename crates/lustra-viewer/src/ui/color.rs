//! A colour's swatch, and its picker. That opens within the panel, where it covers nothing of the model.

use egui::color_picker::{Alpha, color_picker_hsva_2d};
use egui::ecolor::Hsva;
use egui::{Button, Id, Rgba, Ui, vec2};

/// The most points across a picker.
const WIDTH: f32 = 170.0;

/// Which picker is open, with its colour. That keeps a hue which grey would lose.
type Open = (Id, Hsva);

fn open_one() -> Id {
    Id::unique("colour picker")
}

/// A click on it opens or closes the picker of the same `id`. `color` is linear, from 0 to 1.
pub fn swatch(ui: &mut Ui, id: Id, color: [f32; 3]) {
    let fill = Rgba::from_rgb(color[0], color[1], color[2]);
    if ui.add(Button::new("").fill(fill).min_size(vec2(40.0, 18.0))).clicked() {
        ui.data_mut(|data| match data.get_temp::<Open>(open_one()) {
            Some((open, _)) if open == id => data.remove::<Open>(open_one()),
            _ => drop(data.insert_temp::<Open>(open_one(), (id, Hsva::from_rgb(color)))),
        });
    }
}

/// Gives the new colour, if it is open and has been worked.
pub fn picker(ui: &mut Ui, id: Id, color: [f32; 3]) -> Option<[f32; 3]> {
    let (_, kept) = ui.data(|data| data.get_temp::<Open>(open_one())).filter(|(open, _)| *open == id)?;
    // The picker reports the rounding of its own conversions as a change.
    let is_near = |a: [f32; 3], b: [f32; 3]| glam::Vec3::from(a).abs_diff_eq(b.into(), 5e-4);
    let before =
        if glam::Vec3::from(kept.to_rgb()).abs_diff_eq(color.into(), 0.01) { kept } else { Hsva::from_rgb(color) };
    let mut picked = before;
    ui.scope(|ui| {
        ui.spacing_mut().slider_width = ui.available_width().min(WIDTH);
        color_picker_hsva_2d(ui, &mut picked, Alpha::Opaque);
    });
    ui.data_mut(|data| _ = data.insert_temp::<Open>(open_one(), (id, picked)));
    Some(picked.to_rgb()).filter(|new| !is_near(*new, before.to_rgb()))
}

//! Input that came while the device was busy.

use egui::Event;

/// egui sees only where each frame leaves the pointer, and only one click in it. So a frame takes no more than that can
/// tell, and the rest waits for the next.
#[derive(Default)]
pub struct Backlog(Vec<Event>);

impl Backlog {
    /// Adds `events`, and takes those for this frame. It ends with a press or a release, and before the release of a drag
    /// that has moved in it. A slider takes its value only in a frame that ends with the button down.
    pub fn take(&mut self, events: Vec<Event>, is_held: bool) -> Vec<Event> {
        self.0.extend(events);
        let moves = |events: &[Event]| events.iter().any(|it| matches!(it, Event::PointerMoved(_)));
        let cut = self.0.iter().enumerate().find_map(|(at, event)| match *event {
            Event::PointerButton { pressed, .. } => {
                Some(at + usize::from(pressed || !is_held || !moves(&self.0[..at])))
            }
            _ => None,
        });
        self.0.drain(..cut.unwrap_or(self.0.len())).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use egui::{Modifiers, PointerButton, Pos2};

    use super::*;

    #[test]
    fn a_drag_takes_three_frames_and_a_click_two() {
        let [here, there] = [Pos2::ZERO, Pos2::new(50.0, 0.0)];
        let button = |pos, pressed| Event::PointerButton {
            pos,
            pressed,
            button: PointerButton::Primary,
            modifiers: Modifiers::NONE,
        };
        let (mut backlog, click) =
            (Backlog::default(), vec![Event::PointerMoved(here), button(here, true), button(here, false)]);
        assert_eq!(backlog.take(click.clone(), false), click[..2]);
        assert_eq!(backlog.take(Vec::new(), true), click[2..]);

        let drag = [button(here, true), Event::PointerMoved(there), button(there, false)];
        let frames =
            [backlog.take(drag.to_vec(), false), backlog.take(Vec::new(), true), backlog.take(Vec::new(), true)];
        assert_eq!(frames, drag.map(|event| vec![event]));
    }
}

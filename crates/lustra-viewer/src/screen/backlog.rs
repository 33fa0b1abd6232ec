//! Input that came while the device was busy.

use egui::Event;

/// egui sees only where each frame leaves the pointer, and only one click in it. So a frame takes no more than that can
/// tell, and the rest waits for the next.
#[derive(Default)]
pub struct Backlog(Vec<Event>);

impl Backlog {
    /// Adds `events`, and takes those for this frame. It ends with a release, with a press that the pointer moves away
    /// from, and before the release of a drag that has moved in it.
    pub fn take(&mut self, events: Vec<Event>, is_held: bool) -> Vec<Event> {
        self.0.extend(events);
        let moves_from = |events: &[Event], place| {
            events.iter().any(|it| matches!(it, Event::PointerMoved(to) if Some(*to) != place))
        };
        let cut = self.0.iter().enumerate().find_map(|(at, event)| match *event {
            Event::PointerButton { pressed: true, pos, .. } => moves_from(&self.0[at..], Some(pos)).then_some(at + 1),
            Event::PointerButton { pressed: false, .. } => {
                Some(at + usize::from(!is_held || !moves_from(&self.0[..at], None)))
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
    fn a_drag_takes_three_frames_and_a_click_one() {
        let [here, there] = [Pos2::ZERO, Pos2::new(50.0, 0.0)];
        let button = |pos, pressed| Event::PointerButton {
            pos,
            pressed,
            button: PointerButton::Primary,
            modifiers: Modifiers::NONE,
        };
        let (mut backlog, click) =
            (Backlog::default(), vec![Event::PointerMoved(here), button(here, true), button(here, false)]);
        assert_eq!(backlog.take(click.clone(), false), click);

        let drag = [button(here, true), Event::PointerMoved(there), button(there, false)];
        let frames =
            [backlog.take(drag.to_vec(), false), backlog.take(Vec::new(), true), backlog.take(Vec::new(), true)];
        assert_eq!(frames, drag.map(|event| vec![event]));
    }
}

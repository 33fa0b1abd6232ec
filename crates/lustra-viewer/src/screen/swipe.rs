//! A finger on the panels, which scrolls them if it goes up or down, whatever it has landed on.

use egui::{Event, Modifiers, MouseWheelSource, MouseWheelUnit, Pos2, Rect, TouchPhase, vec2};

/// The points that a finger must go for its way to be known.
const SLOP: f32 = 8.0;

#[derive(Default)]
pub enum Swipe {
    #[default]
    None,
    /// Where it landed, and its events since, which no widget has seen yet.
    Undecided(Pos2, Vec<Event>),
    /// Where it was last.
    Scrolling(Pos2),
}

impl Swipe {
    /// `events` as widgets are to see them. A finger on the `picture` is left alone.
    pub fn filter(&mut self, events: Vec<Event>, picture: Rect) -> Vec<Event> {
        let landing = |event: &Event| {
            if let Event::Touch { phase: TouchPhase::Start, pos, .. } = event { Some(*pos) } else { None }
        };
        let (landings, mut passed): (Vec<Pos2>, _) = (events.iter().filter_map(landing).collect(), Vec::new());
        for event in events {
            *self = match (std::mem::take(self), event) {
                (Self::None, event @ Event::PointerButton { pressed: true, pos, .. })
                    if landings.contains(&pos) && !picture.contains(pos) =>
                {
                    Self::Undecided(pos, vec![event])
                }
                (Self::Undecided(start, _), Event::PointerMoved(pos))
                    if (pos.y - start.y).abs() > SLOP.max((pos.x - start.x).abs()) =>
                {
                    passed.push(scroll(pos.y - start.y));
                    Self::Scrolling(pos)
                }
                (
                    Self::Undecided(start, mut held),
                    event @ (Event::PointerMoved(pos) | Event::PointerButton { pos, .. }),
                ) => {
                    let is_decided = matches!(event, Event::PointerButton { .. }) || (pos.x - start.x).abs() > SLOP;
                    held.push(event);
                    if is_decided {
                        passed.extend(held);
                        Self::None
                    } else {
                        Self::Undecided(start, held)
                    }
                }
                (Self::Scrolling(last), Event::PointerMoved(pos)) => {
                    passed.push(scroll(pos.y - last.y));
                    Self::Scrolling(pos)
                }
                (Self::Scrolling(_), Event::PointerButton { .. }) => Self::None,
                // The scroll goes to what the pointer is over, so that must stay.
                (Self::None, Event::PointerGone) if passed.iter().any(|it| matches!(it, Event::MouseWheel { .. })) => {
                    Self::None
                }
                (Self::Undecided(..) | Self::Scrolling(_), Event::PointerGone) => Self::None,
                (state, event) => {
                    passed.push(event);
                    state
                }
            };
        }
        passed
    }
}

fn scroll(points: f32) -> Event {
    let (phase, source) = (TouchPhase::Move, MouseWheelSource::Trackpad);
    Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(0.0, points),
        phase,
        source,
        modifiers: Modifiers::NONE,
    }
}

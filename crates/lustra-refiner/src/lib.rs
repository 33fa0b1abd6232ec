//! The pictures that the viewer has drawn off its own thread: path-traced ones, and all of the CPU's. In a browser this is
//! a module of its own, which is fetched when it is first needed. This crate is internal to Lustra and has no stable
//! interface: use the `lustra` command.

#[cfg(target_arch = "wasm32")]
mod browser;

use std::time::Duration;

use lustra::{Error, Image, PathTrace, Renderer, Scene, Settings};
use web_time::Instant;

/// A step that takes less is given more paths next time.
const SHORT_STEP: Duration = Duration::from_millis(60);
/// The paths a pixel at which a picture is first shown, and the factor to the next time. With fewer it would look worse
/// than the real-time picture that it replaces.
const FIRST_SHOWN: u32 = 8;
const SHOWN_AGAIN: u32 = 4;

/// One picture, drawn in steps between which it can be dropped.
pub struct Job {
    scene: Scene,
    settings: Settings,
    trace: Option<PathTrace>,
    paths_a_step: u32,
    next_shown: u32,
}

/// What a step has come to.
pub struct Step {
    /// Of the whole job; 1 at its end.
    pub share: f32,
    /// The picture so far, if there is a new one.
    pub picture: Option<Image>,
}

impl Job {
    /// One of which nothing is drawn yet.
    pub fn new(scene: Scene, settings: Settings) -> Self {
        Self { scene, settings, trace: None, paths_a_step: 1, next_shown: FIRST_SHOWN }
    }

    /// Goes on for a short while, always with the same `renderer`.
    pub async fn step(&mut self, renderer: &mut Renderer) -> Result<Step, Error> {
        let (all, start) = (self.settings.get_path_trace(), Instant::now());
        let trace = match &mut self.trace {
            Some(trace) => trace,
            None if all > 0 => self.trace.insert(renderer.path_trace(&self.scene, &self.settings)?),
            None => {
                return Ok(Step {
                    share: 1.0,
                    picture: Some(renderer.render_async(&self.scene, &self.settings).await?),
                });
            }
        };
        let due = self.next_shown.min(all);
        trace.add_samples_async(self.paths_a_step.min(due - trace.samples())).await?;
        if start.elapsed() < SHORT_STEP {
            self.paths_a_step = all.min(2 * self.paths_a_step);
        }
        let share = trace.samples() as f32 / all as f32;
        if trace.samples() < due {
            return Ok(Step { share, picture: None });
        }
        self.next_shown *= SHOWN_AGAIN;
        Ok(Step { share, picture: Some(trace.image_async().await?) })
    }
}

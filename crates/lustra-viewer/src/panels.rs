//! Which panels are open.

use crate::camera::Rig;
use egui::{Pos2, Rect, TextureHandle};
use std::collections::HashMap;

/// What is open, and what the widgets remember.
pub struct Panels {
    /// Without them there is only the picture, as in an element on somebody's page.
    pub controls: bool,
    pub side: bool,
    pub help: bool,
    pub statistics: bool,
    pub tab: Tab,
    /// The clicked place, with the camera and the picture's size under which it holds.
    pub mark: Option<(Pos2, Rig, [u32; 2])>,
    /// The last click, and the point that it met.
    pub clicked: Option<(Pos2, Option<glam::DVec3>)>,
    /// Where the picture is.
    pub picture: Rect,
    /// By the address of their texels.
    pub thumbnails: HashMap<usize, TextureHandle>,
}

impl Default for Panels {
    fn default() -> Self {
        Self {
            controls: true,
            side: true,
            help: false,
            statistics: false,
            tab: Tab::Material,
            mark: None,
            clicked: None,
            picture: Rect::EVERYTHING,
            thumbnails: HashMap::new(),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Material,
    View,
    Model,
}

//! Cameras that a file carries.

/// A camera; its node aims it along local −Z with +Y up. Its far plane follows the scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// The name in the file, or empty.
    pub name: String,
    /// How it projects.
    pub lens: Lens,
    /// The depth before which it sees nothing; 0 or more.
    pub near: f32,
}

/// A projection. Its width follows from the picture's aspect ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// Rays meet at the eye.
    Perspective {
        /// The vertical field of view in radians.
        fov_y: f32,
    },
    /// Rays are parallel.
    Orthographic {
        /// Half the height of the view, in world units.
        half_height: f32,
    },
}

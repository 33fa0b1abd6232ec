//! One picture of several frames: those of a lens that distorts, and the mirror image in a polished floor.

use glam::{UVec2, Vec2, Vec3A, Vec4};
use lustra_material::model::ground_fade;
use lustra_render::{Frame, Ground, Radiance, RayGenerator};
use rayon::prelude::*;

use crate::warp::{Face, Warp};

/// A floor that mirrors the model.
#[derive(Clone, Copy)]
pub(crate) struct Polish {
    pub ground: Ground,
    /// The share of the mirror image that shows under the model.
    pub reflection: f32,
}

pub(crate) struct Assembly {
    pub warp: Option<(Warp, Vec<Face>)>,
    /// With the frames as they are to look. Each is drawn twice with no sky, as it is and mirrored.
    pub polish: Option<(Polish, Vec<Frame>)>,
}

impl Assembly {
    /// Of the `pictures` of all frames.
    pub fn picture(&self, mut pictures: Vec<Radiance>, is_smooth: bool) -> Radiance {
        if let Some((polish, frames)) = &self.polish {
            let mirrored = pictures.split_off(frames.len());
            pictures
                .iter_mut()
                .zip(mirrored)
                .zip(frames)
                .for_each(|((own, mirrored), frame)| polish.lay_under(own, &mirrored, frame));
        }
        match &self.warp {
            Some((warp, faces)) => warp.resample(faces, &pictures, is_smooth),
            None => pictures.remove(0),
        }
    }
}

impl Polish {
    fn lay_under(&self, picture: &mut Radiance, mirrored: &Radiance, frame: &Frame) {
        let (camera, Ground { up, centre, half_size, radius, .. }) = (RayGenerator::new(&frame.view), self.ground);
        let ([low, high], width, up, centre) =
            (frame.view.whole, picture.width as usize, Vec3A::from(up), Vec3A::from(centre));
        picture.pixels.par_iter_mut().zip(&mirrored.pixels).enumerate().with_min_len(4096).for_each(
            |(at, (own, &image))| {
                let place = UVec2::new((at % width) as u32, (at / width) as u32).as_vec2() + 0.5;
                let ndc = (2.0 * place / frame.view.size.as_vec2() - 1.0) * Vec2::new(1.0, -1.0);
                let (ray, mut color) = (camera.ray(place), Vec4::from(*own));
                let depth = (centre - ray.origin).dot(up) / ray.direction.dot(up);
                if ray.direction.dot(up) < 0.0 && depth > 0.0 {
                    let from_centre = ray.origin - centre + ray.direction * depth;
                    let fade = ground_fade(from_centre, half_size.into(), 1.5 * radius, (ndc - low) / (high - low));
                    color += (1.0 - color.w) * self.reflection * fade * Vec4::from(image);
                }
                *own = frame.over_sky(color, ray.direction).into();
            },
        );
    }
}

//! Paints egui's meshes on the CPU. The crates that do so are built on older releases of egui.

use std::collections::HashMap;

use egui::epaint::{ClippedPrimitive, ImageData, Primitive, Vertex};
use egui::{Color32, ColorImage, Pos2, TextureId, TexturesDelta};
use glam::{Mat2, UVec2, Vec2, Vec4};

use crate::ui::PICTURE;

#[derive(Default)]
pub struct SoftwarePainter {
    textures: HashMap<TextureId, ColorImage>,
    /// Opaque, top row first.
    pub pixels: Vec<[u8; 4]>,
}

fn levels(color: Color32) -> Vec4 {
    color.to_array().map(f32::from).into()
}

/// Between the texels, from 0 to 255.
fn sample(image: &ColorImage, uv: Vec2) -> Vec4 {
    let size = UVec2::from(image.resolution().map(|side| side as u32));
    let place = (uv * size.as_vec2() - 0.5).clamp(Vec2::ZERO, (size - 1).as_vec2());
    let texel = |x: u32, y: u32| levels(image[(x as usize, y as usize)]);
    let nearest = (place + 0.5).as_uvec2();
    if nearest.as_vec2().abs_diff_eq(place, 0.01) {
        return texel(nearest.x, nearest.y);
    }
    let (first, second) = (place.as_uvec2(), (place.as_uvec2() + 1).min(size - 1));
    let share = place - first.as_vec2();
    let row = |y: u32| texel(first.x, y).lerp(texel(second.x, y), share.x);
    row(first.y).lerp(row(second.y), share.y)
}

impl SoftwarePainter {
    pub fn set_textures(&mut self, changes: &mut TexturesDelta) {
        for (id, change) in changes.set.drain().flat_map(|(id, changes)| changes.into_iter().map(move |it| (id, it))) {
            let ImageData::Color(image) = &change.image;
            let Some(([left, top], whole)) = change.pos.zip(self.textures.get_mut(&id)) else {
                self.textures.insert(id, ColorImage::clone(image));
                continue;
            };
            let [width, height] = image.resolution();
            (0..width * height)
                .map(|at| (at % width, at / width))
                .for_each(|(x, y)| whole[(left + x, top + y)] = image[(x, y)]);
        }
    }

    pub fn free_textures(&mut self, changes: &mut TexturesDelta) {
        changes.free.drain().for_each(|id| drop(self.textures.remove(&id)));
    }

    /// Fills `size` pixels, of which so many make a point.
    pub fn paint(&mut self, size: [u32; 2], scale: f32, primitives: &[ClippedPrimitive], picture: Option<&ColorImage>) {
        self.pixels.clear();
        self.pixels.resize(size[0] as usize * size[1] as usize, [0, 0, 0, 255]);
        let on_target =
            |place: Pos2| (Vec2::new(place.x, place.y) * scale).round().clamp(Vec2::ZERO, UVec2::from(size).as_vec2());
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some(image) = (if mesh.texture_id == PICTURE { picture } else { self.textures.get(&mesh.texture_id) })
            else {
                continue;
            };
            let mut target = Target {
                pixels: &mut self.pixels,
                width: size[0] as usize,
                clip: [clip_rect.min, clip_rect.max].map(on_target),
            };
            for triangle in mesh.indices.as_chunks::<3>().0 {
                target.fill(triangle.map(|index| mesh.vertices[index as usize]), scale, image);
            }
        }
    }
}

struct Target<'a> {
    pixels: &'a mut [[u8; 4]],
    width: usize,
    clip: [Vec2; 2],
}

impl Target<'_> {
    /// Covers the pixels whose centres lie in it, or on its top or left edge.
    fn fill(&mut self, mut corners: [Vertex; 3], scale: f32, image: &ColorImage) {
        corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
        let ([a, b, c], [low, high]) = (corners.map(|it| Vec2::new(it.pos.x, it.pos.y) * scale), self.clip);
        let (uvs, colors) = (corners.map(|it| Vec2::new(it.uv.x, it.uv.y)), corners.map(|it| levels(it.color) / 255.0));
        let edges = Mat2::from_cols(b - a, c - a);
        if !edges.determinant().is_normal() {
            return;
        }
        let shares_from_offset = edges.inverse();
        let color_at = |centre: Vec2| {
            let Vec2 { x, y } = shares_from_offset * (centre - a);
            let tint = colors[0] + (colors[1] - colors[0]) * x + (colors[2] - colors[0]) * y;
            tint * sample(image, uvs[0] + (uvs[1] - uvs[0]) * x + (uvs[2] - uvs[0]) * y)
        };
        let plain = (uvs == [uvs[0]; 3] && colors == [colors[0]; 3]).then(|| color_at(a));
        let first = |edge: f32, axis: usize| (edge - 0.5).ceil().clamp(low[axis], high[axis].max(low[axis])) as usize;
        for y in first(a.y, 1)..first(c.y, 1) {
            let height = y as f32 + 0.5;
            let across = |from: Vec2, to: Vec2| from.x + (to.x - from.x) * (height - from.y) / (to.y - from.y);
            let (long, short) = (across(a, c), if height < b.y { across(a, b) } else { across(b, c) });
            let span = first(long.min(short), 0)..first(long.max(short), 0);
            let row = &mut self.pixels[y * self.width..][span.clone()];
            match plain {
                Some(color) if color.w >= 255.0 => row.fill((color + 0.5).to_array().map(|level| level as u8)),
                _ => {
                    for (x, pixel) in span.zip(row) {
                        let color = plain.unwrap_or_else(|| color_at(Vec2::new(x as f32 + 0.5, height)));
                        let mixed = color + Vec4::from(pixel.map(f32::from)) * (1.0 - color.w / 255.0);
                        *pixel = (mixed + 0.5).to_array().map(|level| level as u8);
                    }
                }
            }
        }
    }
}

//! The mark: a falling loss curve on the accent colour.

use egui::{IconData, Pos2, Rect, Stroke, Ui, pos2, vec2};

use super::theme::Tokens;

const CORNER: f32 = 0.24;
const STROKE: f32 = 0.09;

/// In a unit square.
fn curve() -> impl Iterator<Item = Pos2> {
    (0..=48).map(|index| index as f32 / 48.0).map(|along| pos2(0.24 + 0.54 * along, 0.74 - 0.48 * (-4.0 * along).exp()))
}

pub fn paint(ui: &mut Ui, side: f32) {
    let tokens = Tokens::of(ui);
    let rect = ui.allocate_space(vec2(side, side)).1;
    ui.painter().rect_filled(rect, side * CORNER, tokens.accent);
    ui.painter().line(
        curve().map(|point| rect.lerp_inside(point.to_vec2())).collect(),
        Stroke::new(side * STROKE, tokens.on_accent),
    );
}

pub fn icon() -> IconData {
    const SIDE: u32 = 64;
    let tokens = Tokens::dark();
    let inner = Rect::from_min_max(pos2(CORNER, CORNER), pos2(1.0 - CORNER, 1.0 - CORNER));
    let coverage = |depth: f32| (depth * SIDE as f32 + 0.5).clamp(0.0, 1.0);
    let curve: Vec<_> = curve().collect();
    let pixel = |index: u32| {
        let at = (pos2((index % SIDE) as f32, (index / SIDE) as f32) + vec2(0.5, 0.5)) / SIDE as f32;
        let to_curve = curve.iter().map(|point| point.distance(at)).fold(f32::MAX, f32::min);
        let [red, green, blue, _] =
            tokens.accent.lerp_to_gamma(tokens.on_accent, coverage(STROKE / 2.0 - to_curve)).to_array();
        [red, green, blue, (coverage(CORNER - inner.distance_to_pos(at)) * 255.0) as u8]
    };
    IconData { rgba: (0..SIDE * SIDE).flat_map(pixel).collect(), width: SIDE, height: SIDE }
}

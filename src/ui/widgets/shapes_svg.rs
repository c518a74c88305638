//! What egui has painted, as SVG. A saved chart thus is the one on show, whichever widget drew it.

use egui::epaint::{ClippedShape, ColorMode, Mesh, TextShape};
use egui::{Color32, FontFamily, Pos2, Rect, Shape, Stroke};

use crate::words::svg::{escape, hex};

pub fn document(title: &str, frame: Rect, shapes: &[ClippedShape]) -> String {
    let mut body = String::new();
    for group in shapes.chunk_by(|a, b| a.clip_rect == b.clip_rect) {
        let clip = group[0].clip_rect.intersect(frame);
        if clip.is_positive() {
            let elements: String = group.iter().map(|clipped| element(&clipped.shape)).collect();
            body += &format!("<svg {} viewBox=\"{}\">\n{elements}</svg>\n", bounds(clip), view_box(clip));
        }
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{:.0}\" height=\"{:.0}\" viewBox=\"{}\"><title>{}</title>\n{body}</svg>\n",
        frame.width(),
        frame.height(),
        view_box(frame),
        escape(title)
    )
}

fn bounds(rect: Rect) -> String {
    format!(r#"x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}""#, rect.left(), rect.top(), rect.width(), rect.height())
}

fn view_box(rect: Rect) -> String {
    format!("{:.1} {:.1} {:.1} {:.1}", rect.left(), rect.top(), rect.width(), rect.height())
}

fn paint(attribute: &str, colour: Color32) -> String {
    match colour.to_srgba_unmultiplied() {
        [.., 0] => format!(r#"{attribute}="none""#),
        [red, green, blue, 255] => format!(r#"{attribute}="{}""#, hex([red, green, blue])),
        [red, green, blue, alpha] => {
            let opacity = f32::from(alpha) / 255.0;
            format!(r#"{attribute}="{}" {attribute}-opacity="{opacity:.2}""#, hex([red, green, blue]))
        }
    }
}

fn style(fill: Color32, stroke: Stroke) -> String {
    format!(r#"{} {} stroke-width="{}""#, paint("fill", fill), paint("stroke", stroke.color), stroke.width)
}

fn outline(points: &[Pos2], is_closed: bool) -> String {
    let corners: Vec<_> = points.iter().map(|point| format!("{:.1} {:.1}", point.x, point.y)).collect();
    format!("M{}{}", corners.join("L"), if is_closed { "z" } else { "" })
}

fn path(outline: &str, fill: Color32, stroke: Stroke) -> String {
    format!("<path d=\"{outline}\" {} stroke-linejoin=\"round\"/>\n", style(fill, stroke))
}

fn element(shape: &Shape) -> String {
    match shape {
        Shape::Vec(shapes) => shapes.iter().map(element).collect(),
        Shape::Circle(circle) => {
            let centre = circle.center;
            let style = style(circle.fill, circle.stroke);
            format!("<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"{}\" {style}/>\n", centre.x, centre.y, circle.radius)
        }
        Shape::LineSegment { points, stroke } => path(&outline(points, false), Color32::TRANSPARENT, *stroke),
        Shape::Path(line) if !line.points.is_empty() => {
            let colour = if let ColorMode::Solid(colour) = line.stroke.color { colour } else { Color32::TRANSPARENT };
            path(&outline(&line.points, line.closed), line.fill, Stroke::new(line.stroke.width, colour))
        }
        Shape::Rect(rect) if rect.rect.is_positive() => {
            let style = style(rect.fill, rect.stroke);
            format!("<rect {} rx=\"{}\" {style}/>\n", bounds(rect.rect), rect.corner_radius.nw)
        }
        Shape::Text(shape) => text(shape),
        Shape::Mesh(triangles) => mesh(triangles),
        // No chart paints curves, pictures or callbacks.
        _ => String::new(),
    }
}

/// The meshes of charts are bands of one colour.
fn mesh(mesh: &Mesh) -> String {
    let Some(first) = mesh.vertices.first() else { return String::new() };
    let mut triangles = String::new();
    for corners in mesh.indices.chunks(3) {
        let points: Vec<_> =
            corners.iter().filter_map(|index| mesh.vertices.get(*index as usize)).map(|at| at.pos).collect();
        triangles += &outline(&points, true);
    }
    path(&triangles, first.color, Stroke::NONE)
}

fn text(shape: &TextShape) -> String {
    let Some(format) = shape.galley.job.sections.first().map(|section| &section.format) else { return String::new() };
    let own_colour = if format.color == Color32::PLACEHOLDER { shape.fallback_color } else { format.color };
    let fill = paint("fill", shape.override_text_color.unwrap_or(own_colour));
    let family = if format.font_id.family == FontFamily::Monospace { "monospace" } else { "Inter, sans-serif" };
    let mut elements = String::new();
    for row in &shape.galley.rows {
        let (Some(first), Some(last)) = (row.glyphs.first(), row.glyphs.last()) else { continue };
        // Icons are private letters of our own font, which a reader of the file lacks.
        let is_icon = |letter: &char| ('\u{e000}'..='\u{f8ff}').contains(letter);
        let words: String = row.glyphs.iter().map(|glyph| glyph.chr).filter(|letter| !is_icon(letter)).collect();
        let at = shape.pos + row.pos.to_vec2() + first.pos.to_vec2();
        // The reader's font is another, so the text is told how wide to be.
        let width = last.pos.x + last.advance_width - first.pos.x;
        elements += &format!(
            "<text x=\"{:.1}\" y=\"{:.1}\" textLength=\"{width:.1}\" lengthAdjust=\"spacingAndGlyphs\" font-family=\"{family}\" font-size=\"{}\" {fill}>{}</text>\n",
            at.x,
            at.y,
            format.font_id.size,
            escape(&words)
        );
    }
    elements
}

//! Colours, type and space. No other module spells a colour.

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{
    Color32, Context, CornerRadius, FontData, FontFamily, FontId, Margin, Shadow, Stroke, Style, TextStyle, Theme, Ui,
    vec2,
};

use crate::app::runs::COLOURS;

pub const BODY: f32 = 13.0;
pub const CAPTION: f32 = 12.0;
/// A little over one character of monospace text at that size.
pub const MONOSPACE_ADVANCE: f32 = 7.4;
pub const TITLE: f32 = 15.0;
pub const HEADLINE: f32 = 22.0;
pub const ROW: f32 = 26.0;
pub const CONTROL_CORNER: u8 = 4;
pub const CARD_CORNER: u8 = 8;

/// The colours of one theme, named by their use.
pub struct Tokens {
    pub canvas: Color32,
    pub panel: Color32,
    pub card: Color32,
    pub control: Color32,
    pub hovered: Color32,
    pub pressed: Color32,
    pub hairline: Color32,
    pub strong: Color32,
    pub normal: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub good: Color32,
    pub warning: Color32,
    pub error: Color32,
    series: [Color32; COLOURS],
}

#[expect(clippy::disallowed_methods)]
const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

const DARK: Tokens = Tokens {
    canvas: hex(0x0c0d10),
    panel: hex(0x14161b),
    card: hex(0x1a1d23),
    control: hex(0x22262e),
    hovered: hex(0x2d323c),
    pressed: hex(0x39404c),
    hairline: hex(0x272b33),
    strong: hex(0xffffff),
    normal: hex(0xd0d4dc),
    weak: hex(0x8d94a1),
    accent: hex(0x2f62d8),
    on_accent: hex(0xffffff),
    good: hex(0x4cc38a),
    warning: hex(0xf0b03f),
    error: hex(0xff7b72),
    series: [
        hex(0x5b9bff),
        hex(0xffa64d),
        hex(0xe879b9),
        hex(0xa78bfa),
        hex(0x3cc8d4),
        hex(0xa3cf5b),
        hex(0xe6d35a),
        hex(0xc99a7a),
        hex(0x9fb2cf),
        hex(0xff9aa2),
    ],
};

const LIGHT: Tokens = Tokens {
    canvas: hex(0xffffff),
    panel: hex(0xf7f8fa),
    card: hex(0xffffff),
    control: hex(0xe9ecf1),
    hovered: hex(0xdfe3ea),
    pressed: hex(0xd2d7e0),
    hairline: hex(0xe1e4ea),
    strong: hex(0x0c0d10),
    normal: hex(0x2a2f38),
    weak: hex(0x5d6573),
    accent: hex(0x2f62d8),
    on_accent: hex(0xffffff),
    good: hex(0x17754a),
    warning: hex(0x8f5a00),
    error: hex(0xc22f27),
    series: [
        hex(0x2563d6),
        hex(0xc2610c),
        hex(0xb83280),
        hex(0x7048d8),
        hex(0x0b7f8c),
        hex(0x55810f),
        hex(0x947c00),
        hex(0x8a5a3c),
        hex(0x54688a),
        hex(0xd0505c),
    ],
};

/// What a piece of text means, which gives its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    Strong,
    #[default]
    Normal,
    Weak,
    Info,
    Good,
    Warning,
    Error,
}

impl Tone {
    /// A key to sort by, which is highest for the worst news.
    pub fn gravity(self) -> u8 {
        match self {
            Self::Error => 3,
            Self::Warning => 2,
            Self::Info => 1,
            Self::Good | Self::Strong | Self::Normal | Self::Weak => 0,
        }
    }
}

impl Tokens {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    pub fn dark() -> &'static Self {
        &DARK
    }

    pub fn series(&self, index: usize) -> Color32 {
        self.series[index % COLOURS]
    }

    pub fn tone(&self, tone: Tone) -> Color32 {
        match tone {
            Tone::Strong => self.strong,
            Tone::Normal => self.normal,
            Tone::Weak => self.weak,
            Tone::Info => self.series[0],
            Tone::Good => self.good,
            Tone::Warning => self.warning,
            Tone::Error => self.error,
        }
    }

    /// A surface with `share` of `colour` in it.
    pub fn tint(&self, colour: Color32, share: f32) -> Color32 {
        self.card.lerp_to_gamma(colour, share)
    }

    pub fn selected(&self) -> Color32 {
        self.tint(self.accent, 0.24)
    }

    pub fn line(&self) -> Stroke {
        Stroke::new(1.0, self.hairline)
    }
}

pub fn install(ctx: &Context) {
    let font = |name: &str, bytes: &'static [u8], families: &[FontFamily]| {
        let place = |family: &FontFamily| InsertFontFamily { family: family.clone(), priority: FontPriority::Highest };
        ctx.add_font(FontInsert::new(name, FontData::from_static(bytes), families.iter().map(place).collect()));
    };
    // Each goes before the ones above it.
    let both = [FontFamily::Proportional, FontFamily::Monospace];
    let monospace = include_bytes!("../../assets/fonts/JetBrainsMono.ttf");
    font("token marks", monospace, &[FontFamily::Proportional]);
    font("Noto Sans SC", include_bytes!("../../assets/fonts/NotoSansSC.otf"), &both);
    font("Phosphor", include_bytes!("../../assets/fonts/Phosphor.ttf"), &both);
    font("Inter", include_bytes!("../../assets/fonts/Inter.ttf"), &both);
    font("JetBrains Mono", monospace, &[FontFamily::Monospace]);
    ctx.style_mut_of(Theme::Dark, |style| apply(&DARK, style));
    ctx.style_mut_of(Theme::Light, |style| apply(&LIGHT, style));
}

fn apply(tokens: &Tokens, style: &mut Style) {
    style.text_styles.extend([
        (TextStyle::Body, FontId::proportional(BODY)),
        (TextStyle::Button, FontId::proportional(BODY)),
        (TextStyle::Small, FontId::proportional(CAPTION)),
        (TextStyle::Heading, FontId::proportional(TITLE)),
        (TextStyle::Monospace, FontId::monospace(CAPTION)),
    ]);
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(8.0, 8.0);
    spacing.button_padding = vec2(10.0, 4.0);
    spacing.interact_size = vec2(ROW, ROW);
    spacing.menu_margin = Margin::same(8);
    spacing.combo_height = 360.0;
    spacing.slider_rail_height = 4.0;
    spacing.tooltip_width = 420.0;
    spacing.scroll.dormant_handle_opacity = 0.25;
    spacing.scroll.floating_width = 4.0;

    let visuals = &mut style.visuals;
    visuals.panel_fill = tokens.panel;
    visuals.extreme_bg_color = tokens.canvas;
    visuals.faint_bg_color = tokens.card;
    visuals.window_fill = if visuals.dark_mode { tokens.control } else { tokens.card };
    visuals.window_stroke = Stroke::new(1.0, tokens.hovered);
    visuals.window_corner_radius = CornerRadius::same(CARD_CORNER);
    visuals.menu_corner_radius = CornerRadius::same(CARD_CORNER);
    let shade = Color32::from_black_alpha(if visuals.dark_mode { 110 } else { 30 });
    visuals.popup_shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: shade };
    visuals.weak_text_color = Some(tokens.weak);
    visuals.hyperlink_color = tokens.series[0];
    visuals.warn_fg_color = tokens.warning;
    visuals.error_fg_color = tokens.error;
    visuals.selection.bg_fill = tokens.tint(tokens.accent, if visuals.dark_mode { 0.6 } else { 0.3 });
    visuals.selection.stroke = Stroke::new(
        1.0,
        if visuals.dark_mode { tokens.strong.lerp_to_gamma(tokens.series[0], 0.35) } else { tokens.accent },
    );
    visuals.slider_trailing_fill = true;
    visuals.indent_has_left_vline = false;
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;
    visuals.text_cursor.stroke = Stroke::new(1.5, tokens.series[0]);
    visuals.table.striped = false;
    visuals.table.row_stroke = Stroke::new(1.0, tokens.hairline.gamma_multiply(0.7));
    visuals.table.header_stroke = tokens.line();
    visuals.table.header_fill = Color32::TRANSPARENT;
    visuals.table.outer_stroke = Stroke::NONE;
    visuals.table.column_stroke = Stroke::NONE;
    visuals.table.hovered_row_fill = Some(tokens.control);
    visuals.table.selected_row_fill = Some(tokens.selected());

    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, tokens.panel, tokens.normal),
        (&mut widgets.inactive, tokens.control, tokens.normal),
        (&mut widgets.hovered, tokens.hovered, tokens.strong),
        (&mut widgets.active, tokens.pressed, tokens.strong),
        (&mut widgets.open, tokens.hovered, tokens.strong),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.bg_stroke = Stroke::NONE;
        widget.fg_stroke = Stroke::new(1.2, text);
        widget.expansion = 0.0;
        widget.corner_radius = CornerRadius::same(CONTROL_CORNER);
    }
    widgets.inactive.bg_fill = tokens.pressed;
    widgets.noninteractive.bg_stroke = tokens.line();
    // egui draws a focused widget as active, so this is the keyboard's focus ring.
    widgets.active.bg_stroke = Stroke::new(1.0, tokens.series[0]);
}

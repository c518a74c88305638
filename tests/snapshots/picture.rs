//! Pictures stored with few colours, and compared so that the loss and another rasterizer do not matter.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

type Colour = [u8; 3];

/// A colour of this many pixels is stored exactly.
const COMMON: usize = 600;
/// Any other is stored within this distance. Those are the soft edges of letters and lines.
const LOSS: u8 = 40;
/// A colour of this many pixels is a surface. Panels differ little in colour, so a surface is compared closely.
const SURFACE: usize = 3 * COMMON;
const SURFACE_TOLERANCE: u8 = 3;
const EDGE_TOLERANCE: u8 = LOSS + 16;
/// Fewer than a small letter has.
const STRAY_PIXELS: usize = 6;

pub struct Picture {
    pub width: u32,
    pub pixels: Vec<Colour>,
}

fn distance(one: Colour, other: Colour) -> u8 {
    one[0].abs_diff(other[0]).max(one[1].abs_diff(other[1])).max(one[2].abs_diff(other[2]))
}

impl Picture {
    pub fn read(path: &Path) -> Option<Self> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path).ok()?));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().ok()?;
        let mut bytes = vec![0; reader.output_buffer_size()?];
        let frame = reader.next_frame(&mut bytes).ok()?;
        Some(Self { width: frame.width, pixels: bytes.as_chunks().0.to_vec() })
    }

    pub fn write(&self, path: &Path) {
        let mut colours: Vec<_> = self.census().into_iter().collect();
        colours.sort_by_key(|(_, count)| Reverse(*count));
        let (mut palette, mut index_of) = (Vec::new(), BTreeMap::new());
        for (colour, count) in colours {
            let nearest = (0..palette.len()).min_by_key(|&index| distance(palette[index], colour));
            let index = match nearest {
                Some(index) if count < COMMON && distance(palette[index], colour) <= LOSS => index,
                _ => {
                    palette.push(colour);
                    palette.len() - 1
                }
            };
            index_of.insert(colour, u8::try_from(index).expect("a page has at most 256 distinct colours"));
        }
        let indices: Vec<_> = self.pixels.iter().map(|colour| index_of[colour]).collect();
        let height = self.pixels.len() as u32 / self.width;
        let mut encoder = png::Encoder::new(File::create(path).unwrap(), self.width, height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.concat());
        encoder.set_compression(png::Compression::High);
        encoder.set_filter(png::Filter::NoFilter);
        encoder.write_header().unwrap().write_image_data(&indices).unwrap();
    }

    /// Nothing if this picture, fresh from the renderer, matches the stored one.
    pub fn difference_from(&self, stored: &Self) -> Option<String> {
        if (self.width, self.pixels.len()) != (stored.width, stored.pixels.len()) {
            return Some("its size has changed".to_owned());
        }
        let (census, mut differing) = (self.census(), Vec::new());
        for (index, (&new, &old)) in self.pixels.iter().zip(&stored.pixels).enumerate() {
            if new == old {
                continue;
            }
            // A pixel of an edge may have a surface's colour by chance, but not together with its neighbours.
            let is_flat = self.pixels[index.saturating_sub(1)..].iter().take(3).all(|&near| near == new);
            let tolerance = if is_flat && census[&new] >= SURFACE { SURFACE_TOLERANCE } else { EDGE_TOLERANCE };
            if distance(new, old) > tolerance {
                differing.push(index as u32);
            }
        }
        if differing.len() <= STRAY_PIXELS {
            return None;
        }
        let (x, y) = (differing[0] % self.width, differing[0] / self.width);
        Some(format!("{} pixels differ, the first at {x}, {y}", differing.len()))
    }

    /// How many pixels each colour has.
    fn census(&self) -> BTreeMap<Colour, usize> {
        let mut counts = BTreeMap::new();
        for run in self.pixels.chunk_by(|one, next| one == next) {
            *counts.entry(run[0]).or_default() += run.len();
        }
        counts
    }
}

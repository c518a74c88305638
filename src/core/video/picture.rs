//! One decoded frame, and the image formats that datasets keep inside Parquet.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::core::error::{Cause, guard};

/// No camera's picture has a longer side, so a header that says so is damaged.
pub(super) const LONGEST_SIDE: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colour {
    Rgb,
    Grey,
}

impl Colour {
    pub fn channels(self) -> usize {
        match self {
            Self::Rgb => 3,
            Self::Grey => 1,
        }
    }
}

/// How frames are wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub colour: Colour,
    /// A width and a height. A larger picture is shrunk to fit, and keeps its shape.
    pub within: Option<(usize, usize)>,
}

impl Format {
    pub const FULL: Self = Self { colour: Colour::Rgb, within: None };
}

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub colour: Colour,
    /// Row by row, a byte for each channel.
    pub pixels: Vec<u8>,
}

impl Picture {
    /// From the bytes of a PNG or JPEG file.
    pub fn decode(bytes: &[u8], format: Format) -> Result<Self, Cause> {
        let is_jpeg = bytes.starts_with(b"\xff\xd8");
        let decoded = guard(|| if is_jpeg { from_jpeg(bytes) } else { from_png(bytes) }).flatten();
        let picture = decoded.map_err(|detail| Cause::damaged(if is_jpeg { "JPEG" } else { "PNG" }, detail))?;
        Ok(picture.shrunk(format.within).in_colour(format.colour))
    }

    pub fn to_png(&self) -> Result<Vec<u8>, Cause> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(match self.colour {
            Colour::Rgb => png::ColorType::Rgb,
            Colour::Grey => png::ColorType::Grayscale,
        });
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(&self.pixels)?;
            writer.finish()
        });
        written.map_err(|error| Cause::Internal { detail: error.to_string() })?;
        Ok(bytes)
    }

    pub fn to_jpeg(&self, quality: u8) -> Result<Vec<u8>, Cause> {
        let colour = match self.colour {
            Colour::Rgb => jpeg_encoder::ColorType::Rgb,
            Colour::Grey => jpeg_encoder::ColorType::Luma,
        };
        let mut bytes = Vec::new();
        let encoder = jpeg_encoder::Encoder::new(&mut bytes, quality);
        let written = encoder.encode(&self.pixels, self.width as u16, self.height as u16, colour);
        written.map_err(|error| Cause::Internal { detail: error.to_string() })?;
        Ok(bytes)
    }

    /// Each new pixel is the mean of those that it covers.
    fn shrunk(self, within: Option<(usize, usize)>) -> Self {
        let Some((most_width, most_height)) = within else { return self };
        let scale = f64::min(most_width as f64 / self.width as f64, most_height as f64 / self.height as f64);
        if scale >= 1.0 {
            return self;
        }
        let side = |old: usize| ((old as f64 * scale).round() as usize).max(1);
        let width = side(self.width);
        let height = side(self.height);
        let channels = self.colour.channels();
        let mut pixels = Vec::with_capacity(width * height * channels);
        for y in 0..height {
            let rows = y * self.height / height..(y + 1) * self.height / height;
            for x in 0..width {
                let columns = x * self.width / width..(x + 1) * self.width / width;
                for channel in 0..channels {
                    let mut sum = 0u64;
                    for row in rows.clone() {
                        for column in columns.clone() {
                            sum += u64::from(self.pixels[(row * self.width + column) * channels + channel]);
                        }
                    }
                    pixels.push((sum / (rows.len() * columns.len()) as u64) as u8);
                }
            }
        }
        Self { width, height, colour: self.colour, pixels }
    }

    /// For a picture in RGB.
    fn in_colour(self, colour: Colour) -> Self {
        if colour == Colour::Rgb {
            return self;
        }
        let luma =
            |rgb: &[u8]| ((77 * u32::from(rgb[0]) + 150 * u32::from(rgb[1]) + 29 * u32::from(rgb[2])) >> 8) as u8;
        Self { colour, pixels: self.pixels.chunks_exact(3).map(luma).collect(), ..self }
    }
}

fn from_png(bytes: &[u8]) -> Result<Picture, String> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(|error| error.to_string())?;
    let (width, height) = (reader.info().width as usize, reader.info().height as usize);
    if width.max(height) > LONGEST_SIDE {
        return Err(format!("{width}x{height}"));
    }
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut samples).map_err(|error| error.to_string())?;
    samples.truncate(frame.buffer_size());
    let pixels = match frame.color_type.samples() {
        3 => samples,
        4 => samples.chunks_exact(4).flat_map(|rgba| [rgba[0], rgba[1], rgba[2]]).collect(),
        channels => samples.chunks_exact(channels).flat_map(|grey| [grey[0]; 3]).collect(),
    };
    in_rgb(width, height, pixels)
}

fn from_jpeg(bytes: &[u8]) -> Result<Picture, String> {
    let options = DecoderOptions::default().set_max_width(LONGEST_SIDE).set_max_height(LONGEST_SIDE);
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(bytes), options.jpeg_set_out_colorspace(ColorSpace::RGB));
    let pixels = decoder.decode().map_err(|error| error.to_string())?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    in_rgb(width, height, pixels)
}

fn in_rgb(width: usize, height: usize, pixels: Vec<u8>) -> Result<Picture, String> {
    if pixels.is_empty() || pixels.len() != width * height * 3 {
        return Err(format!("{width}x{height}"));
    }
    Ok(Picture { width, height, colour: Colour::Rgb, pixels })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_png_comes_back_whole_or_shrunk_and_a_cut_one_is_refused() {
        let pixels = [[200u8; 3], [100; 3], [0; 3], [0; 3]].concat().repeat(2);
        let picture = Picture { width: 4, height: 2, colour: Colour::Rgb, pixels };
        let bytes = picture.to_png().unwrap();
        assert!(Picture::decode(&bytes, Format::FULL).unwrap() == picture);
        let small = Picture::decode(&bytes, Format { colour: Colour::Grey, within: Some((2, 2)) }).unwrap();
        assert_eq!((small.width, small.height, small.pixels), (2, 1, vec![150, 0]));
        assert!(Picture::decode(&bytes[..bytes.len() / 2], Format::FULL).is_err());
    }
}

//! OpenEXR files, with their blocks decompressed on all cores.

use std::io::Cursor;
use std::sync::{Mutex, PoisonError};

use exr::block::UncompressedBlock;
use exr::block::lines::LineRef;
use exr::block::reader::Reader;
use exr::meta::attribute::{AttributeValue, SampleType, Text};
use exr::meta::header::Header;
use half::f16;
use half::slice::HalfFloatSliceExt;
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageBuffer};
use rayon::prelude::*;

use super::color::{Chromaticities, Profile};
use super::header::Stored;
use super::open::{check_size, damaged, zeroed};
use crate::error::bail;
use crate::{Error, Result};

/// A file whose headers have been read.
pub(super) struct Exr<'a> {
    reader: Reader<Cursor<&'a [u8]>>,
    /// The part that holds the picture.
    part: usize,
    /// Which of its channels red, green, blue and perhaps alpha come from.
    channels: Vec<usize>,
    size: [u32; 2],
}

fn unreadable(error: exr::error::Error) -> Error {
    damaged("EXR", error)
}

/// The channels of a part's picture: those of no layer or else of the first, in colour or else in grey.
fn choose_channels(header: &Header) -> Option<Vec<usize>> {
    let names: Vec<_> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let layers = names.iter().filter_map(|name| name.rfind('.').map(|dot| &name[..=dot]));
    // Blender puts the finished picture among its passes.
    let layers =
        [""].into_iter().chain(layers.clone().filter(|layer| layer.ends_with(".Combined."))).chain(layers);
    let mut pictures = layers.filter_map(|layer| {
        let find = |channel: &str| {
            let is_channel = |rest: &str| rest.eq_ignore_ascii_case(channel);
            names.iter().position(|name| name.strip_prefix(layer).is_some_and(is_channel))
        };
        let triple = |[a, b, c]: [&str; 3]| Some([find(a)?, find(b)?, find(c)?]);
        // Vectors, such as normals and positions, have X, Y and Z.
        let color = [["R", "G", "B"], ["red", "green", "blue"], ["X", "Y", "Z"]].into_iter().find_map(triple);
        let grey = find("Y").filter(|_| layer.is_empty() && find("RY").is_none());
        Some(color.or(grey.map(|grey| [grey; 3]))?.into_iter().chain(find("A").or(find("alpha"))).collect())
    });
    pictures.next().or((names.len() == 1).then(|| vec![0; 3]))
}

impl<'a> Exr<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let reader = exr::block::read(Cursor::new(bytes), false).map_err(unreadable)?;
        let mut flat = reader.headers().iter().enumerate().filter(|(_, header)| !header.deep);
        let Some((part, header, channels)) =
            flat.find_map(|(part, header)| Some((part, header, choose_channels(header)?)))
        else {
            bail!("this EXR file has no flat picture with R, G and B channels, a Y channel or just one")
        };
        let [stored, size] = [header.layer_size, header.shared_attributes.display_window.size]
            .map(|size| [size.0, size.1].map(|side| u32::try_from(side).unwrap_or(u32::MAX)));
        check_size(size[0], size[1], 1)?;
        check_size(stored[0], stored[1], 1)?;
        Ok(Self { reader, part, channels, size })
    }

    pub fn stored(&self) -> Stored {
        let layout = if self.channels.len() == 4 { ColorType::Rgba32F } else { ColorType::Rgb32F };
        Stored { size: self.size, layout, orientation: Orientation::NoTransforms }
    }

    /// The primaries that the file names or gives, if they are not sRGB's and it is not grey.
    pub fn profile(&self) -> Option<Profile> {
        let header = &self.reader.headers()[self.part];
        let (shared, key) = (&header.shared_attributes, Text::from("colorInteropID"));
        let named = match header.own_attributes.other.get(&key).or(shared.other.get(&key)) {
            Some(AttributeValue::Text(name)) => match name.as_slice() {
                b"lin_ap0_scene" => Some(Chromaticities::ACES_AP0),
                b"lin_ap1_scene" => Some(Chromaticities::ACES_AP1),
                b"lin_p3d65_scene" | b"lin_p3d65_display" => Some(Chromaticities::DISPLAY_P3),
                b"lin_rec2020_scene" | b"lin_rec2020_display" => Some(Chromaticities::REC_2020),
                _ => None,
            },
            _ => None,
        };
        let given = shared.chromaticities.map(|given| {
            Chromaticities([given.red, given.green, given.blue, given.white].map(|point| [point.0, point.1]))
        });
        let is_grey = self.channels[0] == self.channels[1];
        Profile::linear(given.or(named).filter(|_| !is_grey)?.to_srgb()?)
    }

    /// The display window, which is 0 wherever the data window does not reach.
    pub fn decode(self) -> Result<DynamicImage> {
        let Self { reader, part, channels, size: [width, height] } = self;
        let meta = reader.meta_data().clone();
        let header = &meta.headers[part];
        let (data, display) =
            (header.own_attributes.layer_position, header.shared_attributes.display_window.position);
        let [left, top] =
            [(data.0, display.0), (data.1, display.1)].map(|(a, b)| i64::from(a) - i64::from(b));

        let pitch = width as usize * channels.len();
        let mut samples = zeroed::<f32>(pitch * height as usize)?;
        let rows: Vec<_> = samples.chunks_mut(pitch).map(Mutex::new).collect();
        let chunks = reader
            .filter_chunks(false, |_, _, block| block.layer == part && block.level == exr::math::Vec2(0, 0));
        let place = |chunk| {
            let block = UncompressedBlock::decompress_chunk(chunk?, &meta, false)?;
            if block.index.layer != part {
                return Err(exr::error::Error::Invalid("part of a block".into()));
            }
            let (x, y) =
                (left + block.index.pixel_position.0 as i64, top + block.index.pixel_position.1 as i64);
            // What lies left of the display window is passed over.
            let [from, to] = [-x, x].map(|texels| texels.max(0) as usize * channels.len());
            let mut texels = vec![0.0; block.index.pixel_size.0 * channels.len()];
            let lines: Vec<_> = block.lines(&header.channels).collect();
            for (y, lines) in (y..).zip(lines.chunks(header.channels.list.len())) {
                let Some(row) = usize::try_from(y).ok().and_then(|y| rows.get(y)) else { continue };
                for (place, &channel) in channels.iter().enumerate() {
                    let values = values(lines[channel], header.channels.list[channel].sample_type);
                    texels
                        .chunks_exact_mut(channels.len())
                        .zip(values)
                        .for_each(|(texel, value)| texel[place] = value);
                }
                let mut row = row.lock().unwrap_or_else(PoisonError::into_inner);
                row.iter_mut().skip(to).zip(texels.iter().skip(from)).for_each(|(out, value)| *out = *value);
            }
            Ok(())
        };
        chunks.and_then(|chunks| chunks.par_bridge().try_for_each(place)).map_err(unreadable)?;
        let image = match channels.len() {
            4 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba32F),
            _ => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb32F),
        };
        Ok(image.expect("the buffer was made to size"))
    }
}

fn values(line: LineRef<'_>, kind: SampleType) -> Vec<f32> {
    match kind {
        SampleType::F16 => bytemuck::pod_collect_to_vec::<u8, f16>(line.value).to_f32_vec(),
        SampleType::F32 => bytemuck::pod_collect_to_vec(line.value),
        SampleType::U32 => {
            line.value.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word) as f32).collect()
        }
    }
}

//! Buffers, their views and accessors.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use rayon::prelude::*;

use super::json::Json;
use crate::error::bail;
use crate::mesh::scene::{GRAIN, MAX_ELEMENTS};
use crate::mesh::source::{Found, Search, read_file, resolve};
use crate::mesh::{Files, compression};
use crate::{Error, Result};

/// The extensions under which a view may be compressed.
pub const MESHOPT: [&str; 2] = [compression::EXTENSION, "KHR_meshopt_compression"];

/// What a URI stands for.
pub enum Resource {
    Inline(Vec<u8>),
    File(String),
}

impl Resource {
    pub fn new(uri: &str) -> Result<Self> {
        let uri = uri.trim_matches(|c| c <= ' ');
        if !uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            return Ok(Self::File(resolve(
                "",
                &percent_encoding::percent_decode_str(uri).decode_utf8_lossy(),
            )));
        }
        let decoded = data_url::DataUrl::process(uri).ok().and_then(|url| url.decode_to_vec().ok());
        decoded.map(|(bytes, _)| Self::Inline(bytes)).ok_or_else(|| Error::new("a data URI is damaged"))
    }
}

/// The binary data of a model, loaded as it is needed.
pub struct Data<'a> {
    pub root: Json<'a>,
    files: &'a dyn Files,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Cow<'a, [u8]>>>,
    unpacked_views: Vec<OnceCell<Vec<u8>>>,
    /// How many more numbers may be made. Accessors can overlap or have no data at all, so a small file
    /// could otherwise ask for any amount of memory.
    allowance: Cell<usize>,
}

/// The numbers of an accessor.
pub struct Numbers<T> {
    pub values: Vec<T>,
    pub width: usize,
}

/// What an accessor's components can be read as.
pub trait Component: Copy + Default + Send + Sync {
    fn from_float(value: f32) -> Self;
    /// `unit` is the value that stands for 1.
    fn from_integer(value: i64, unit: f32) -> Self;
}

impl Component for f32 {
    fn from_float(value: f32) -> Self {
        value
    }

    fn from_integer(value: i64, unit: f32) -> Self {
        if unit == 1.0 { value as f32 } else { (value as f32 / unit).max(-1.0) }
    }
}

impl Component for u32 {
    fn from_float(value: f32) -> Self {
        if value >= 0.0 { value as u32 } else { u32::MAX }
    }

    fn from_integer(value: i64, _: f32) -> Self {
        value as u32
    }
}

const NUMBERS_FOR_EACH_BYTE: usize = 64;

impl<'a> Data<'a> {
    pub fn new(
        root: Json<'a>,
        binary_chunk: Option<&'a [u8]>,
        file_size: usize,
        files: &'a dyn Files,
    ) -> Self {
        Self {
            root,
            files,
            binary_chunk,
            buffers: root.get("buffers").items().map(|_| OnceCell::new()).collect(),
            unpacked_views: root.get("bufferViews").items().map(|_| OnceCell::new()).collect(),
            allowance: Cell::new(file_size.saturating_mul(NUMBERS_FOR_EACH_BYTE).saturating_add(1 << 24)),
        }
    }

    /// Accounts for making `count` numbers.
    pub fn spend(&self, count: usize) -> Result<()> {
        match self.allowance.get().checked_sub(count).filter(|_| count <= 4 * MAX_ELEMENTS) {
            Some(left) => self.allowance.set(left),
            None => bail!("it counts far more data than its size can hold"),
        }
        Ok(())
    }

    /// The files that hold buffers.
    pub fn companions(&self) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for uri in self.root.get("buffers").items().map(|buffer| buffer.get("uri").text()) {
            if !uri.starts_with("data:")
                && let Resource::File(path) = Resource::new(uri)?
            {
                paths.extend(self.find_buffer(&path, uri)?);
            }
        }
        Ok(paths)
    }

    /// The file that a buffer names, or else the one that was renamed with the model, if that is its only one.
    fn find_buffer(&self, path: &str, uri: &str) -> Result<Option<String>> {
        let mut search = Search::new(self.files);
        match search.file(path, uri)? {
            Some(Found { warning: Some(ambiguity), .. }) => bail!("{ambiguity}"),
            Some(found) => Ok(Some(found.path)),
            None if path.is_empty() => Ok(None),
            None => {
                let uris = self.root.get("buffers").items().filter(|buffer| buffer.get("uri").exists());
                Ok((uris.count() == 1).then(|| search.namesake("bin")).flatten())
            }
        }
    }

    /// The bytes that `range` names with its `buffer`, `byteOffset` and `byteLength`.
    fn range(&self, range: Json) -> Result<&[u8]> {
        let index = range.get("buffer").index_in(self.root.get("buffers"))?;
        if self.buffers[index].get().is_none() {
            let bytes = match (self.root.value["buffers"][index]["uri"].as_str(), self.binary_chunk) {
                (None, Some(chunk)) if index == 0 => Cow::Borrowed(chunk),
                (None, _) => bail!("buffer {index} has no data"),
                (Some(uri), _) => match Resource::new(uri)? {
                    Resource::Inline(bytes) => bytes.into(),
                    Resource::File(path) => {
                        let found = self.find_buffer(&path, uri)?.unwrap_or_else(|| path.clone());
                        let bytes = read_file(self.files, &found)?;
                        // A guess of another size holds some other model, or another export of this one.
                        let size = self.root.value["buffers"][index]["byteLength"].as_u64().unwrap_or(0);
                        if found != path && size.abs_diff(bytes.len() as u64) > 3 {
                            bail!("`{path}` is missing, and `{found}` does not have its {size} bytes");
                        }
                        self.allowance.update(|left| {
                            left.saturating_add(bytes.len().saturating_mul(NUMBERS_FOR_EACH_BYTE))
                        });
                        bytes.into()
                    }
                },
            };
            self.buffers[index].get_or_init(|| bytes);
        }
        let buffer = self.buffers[index].get().map_or(&[][..], |bytes| bytes);
        let (offset, length) = (range.get("byteOffset").count_or(0)?, range.get("byteLength").count()?);
        let bytes = buffer.get(offset..).and_then(|rest| rest.get(..length));
        bytes.ok_or_else(|| {
            Error::new(format_args!(
                "buffer {index} is cut short: a view of it ends past its {} bytes",
                buffer.len()
            ))
        })
    }

    /// The bytes of the view that `index` names, and its stride or 0.
    pub fn view(&self, index: Json) -> Result<(&[u8], usize)> {
        let views = self.root.get("bufferViews");
        let (view, unpacked) = (index.item_of(views)?, &self.unpacked_views[index.index_in(views)?]);
        let stride = view.get("byteStride").count_or(0)?;
        let Some(packed) =
            MESHOPT.map(|name| view.extension(name)).into_iter().find(|packed| packed.exists())
        else {
            return Ok((self.range(view)?, stride));
        };
        if let Some(bytes) = unpacked.get() {
            return Ok((bytes, stride));
        }
        let (encoded, count, size) =
            (self.range(packed)?, packed.get("count").count()?, packed.get("byteStride").count()?);
        self.spend(count.saturating_mul(size) / 4)?;
        let filter = packed.get("filter").value.as_str().unwrap_or("NONE");
        let bytes = compression::decode(encoded, count, size, packed.get("mode").text(), filter);
        let bytes = bytes.ok_or_else(|| Error::new("a compressed buffer view is damaged"))?;
        Ok((unpacked.get_or_init(|| bytes), stride))
    }

    /// The accessor that `index` names, which must have one of those numbers of components.
    pub fn accessor<T: Component>(&self, index: Json, widths: &[usize]) -> Result<Numbers<T>> {
        let accessor = index.item_of(self.root.get("accessors"))?;
        let read = || {
            let kind = accessor.get("type").text();
            let width = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
                .into_iter()
                .find(|(name, _)| *name == kind);
            let Some((_, width)) = width.filter(|(_, width)| widths.contains(width)) else {
                bail!("its type, `{kind}`, does not suit `{}`", index.name)
            };
            let count = accessor.get("count").count()?;
            let mut values = self.elements(accessor, accessor, count, width)?;
            let sparse = accessor.get("sparse");
            if sparse.exists() {
                let count = sparse.get("count").count()?;
                let places: Vec<u32> =
                    self.elements(sparse.get("indices"), sparse.get("indices"), count, 1)?;
                let changes: Vec<T> = self.elements(sparse.get("values"), accessor, count, width)?;
                for (place, change) in places.into_iter().zip(changes.chunks_exact(width)) {
                    let Some(element) = values.chunks_exact_mut(width).nth(place as usize) else {
                        bail!("sparse index {place} is out of range")
                    };
                    element.copy_from_slice(change);
                }
            }
            Ok(Numbers { values, width })
        };
        read().map_err(|error| Error {
            message: format!("accessor {}: {}", index.value, error.message),
            ..error
        })
    }

    /// `count` elements from the `bufferView` and `byteOffset` of `place`, of the `componentType` of `kind`.
    fn elements<T: Component>(&self, place: Json, kind: Json, count: usize, width: usize) -> Result<Vec<T>> {
        let view = place.get("bufferView");
        let view = view.exists().then(|| self.view(view)).transpose()?;
        let Some((bytes, stride)) = view.filter(|_| count > 0) else {
            self.spend(count.saturating_mul(width))?;
            return Ok(vec![T::default(); count * width]);
        };
        let bytes = bytes.get(place.get("byteOffset").count_or(0)?..).unwrap_or_default();
        let run = Run { data: self, bytes, stride, count, width };
        let unit = |most: f32| if kind.get("normalized").is_true() { most } else { 1.0 };
        let [i8_unit, u8_unit, i16_unit, u16_unit] = [127.0, 255.0, 32767.0, 65535.0].map(unit);
        match kind.get("componentType").count()? {
            5120 => run.read(|bytes| T::from_integer(i8::from_le_bytes(bytes).into(), i8_unit)),
            5121 => run.read(|bytes| T::from_integer(u8::from_le_bytes(bytes).into(), u8_unit)),
            5122 => run.read(|bytes| T::from_integer(i16::from_le_bytes(bytes).into(), i16_unit)),
            5123 => run.read(|bytes| T::from_integer(u16::from_le_bytes(bytes).into(), u16_unit)),
            5125 => run.read(|bytes| T::from_integer(u32::from_le_bytes(bytes).into(), 1.0)),
            5126 => run.read(|bytes| T::from_float(f32::from_le_bytes(bytes))),
            other => bail!("{other} is not a component type"),
        }
    }
}

/// One or more elements, each `stride` bytes from the last, or packed if that is 0.
struct Run<'a, 'd> {
    data: &'a Data<'d>,
    bytes: &'a [u8],
    stride: usize,
    count: usize,
    width: usize,
}

impl Run<'_, '_> {
    fn read<T: Component, const SIZE: usize>(
        self,
        convert: impl Fn([u8; SIZE]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let Self { data, bytes, stride, count, width } = self;
        let stride = if stride == 0 { SIZE * width } else { stride };
        if stride < SIZE * width
            || (count - 1).saturating_mul(stride).saturating_add(SIZE * width) > bytes.len()
        {
            bail!("its {count} elements do not fit their buffer view");
        }
        data.spend(count * width)?;
        let mut values = vec![T::default(); count * width];
        let fill = |out: &mut [T], bytes: &[u8]| {
            out.iter_mut().zip(bytes.as_chunks().0).for_each(|(out, &bytes)| *out = convert(bytes))
        };
        values
            .par_chunks_mut(4 * GRAIN * width)
            .zip(bytes.par_chunks(stride.saturating_mul(4 * GRAIN)))
            .for_each(|(out, bytes)| {
                if stride == SIZE * width {
                    fill(out, bytes);
                } else {
                    out.chunks_exact_mut(width)
                        .zip(bytes.chunks(stride))
                        .for_each(|(out, bytes)| fill(out, bytes));
                }
            });
        Ok(values)
    }
}

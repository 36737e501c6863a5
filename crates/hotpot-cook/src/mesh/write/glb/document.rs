//! The JSON and the binary chunk of a `.glb`, as they are built up.

use std::collections::BTreeMap;

use hotpot_runtime::mesh::Scalar;
use serde_json::{Value, json};

use crate::Result;
use crate::mesh::compression;
use crate::mesh::write::buffer::Buffer;

pub const ARRAY_BUFFER: u32 = 34962;
pub const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub struct Document<'a> {
    pub root: Value,
    pub binary: Buffer<'a>,
    /// Whether each extension is required.
    extensions: BTreeMap<String, bool>,
    /// The size of the buffer that compressed views unpack into, if views are compressed.
    pub unpacked_size: Option<usize>,
}

/// `object` with a name, unless that is empty.
pub fn named(name: &str, mut object: Value) -> Value {
    if !name.is_empty() {
        object["name"] = name.into();
    }
    object
}

/// The accessor type with that many components.
pub fn accessor_type(width: usize) -> &'static str {
    ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4")
}

impl<'a> Document<'a> {
    pub fn new(root: Value, compress: bool) -> Self {
        let mut document = Self {
            root: Value::Null,
            binary: Buffer::default(),
            extensions: BTreeMap::new(),
            unpacked_size: compress.then_some(0),
        };
        document.use_extensions_of(&root);
        Self { root, ..document }
    }

    pub fn require(&mut self, extension: &str) {
        self.extensions.insert(extension.to_owned(), true);
    }

    /// Notes the extensions that `object` has.
    pub fn use_extensions_of(&mut self, object: &Value) {
        for (name, _) in object["extensions"].as_object().into_iter().flatten() {
            self.extensions.entry(name.clone()).or_default();
        }
    }

    /// Adds an object to a list at the root, and returns its index.
    pub fn add(&mut self, list: &str, object: Value) -> usize {
        self.use_extensions_of(&object);
        let Value::Array(list) = &mut self.root[list] else {
            self.root[list] = vec![object].into();
            return 0;
        };
        list.push(object);
        list.len() - 1
    }

    /// Adds a buffer view of `size` bytes at `offset`, with the other properties in `view`.
    pub fn view(&mut self, offset: usize, size: usize, mut view: Value) -> usize {
        (view["buffer"], view["byteOffset"], view["byteLength"]) = (0.into(), offset.into(), size.into());
        self.add("bufferViews", view)
    }

    /// Adds a view of `count` items that `packed` holds in one of the compression modes.
    pub fn packed_view(
        &mut self,
        packed: Vec<u8>,
        mode: &str,
        (count, stride): (usize, usize),
        mut view: Value,
    ) -> usize {
        self.require(compression::EXTENSION);
        let (size, offset) = (packed.len(), self.binary.push(packed));
        let extension = &mut view["extensions"][compression::EXTENSION];
        (extension["buffer"], extension["byteOffset"], extension["byteLength"]) =
            (0.into(), offset.into(), size.into());
        (extension["byteStride"], extension["count"], extension["mode"]) =
            (stride.into(), count.into(), mode.into());
        let unpacked = self.unpacked_size.get_or_insert(0);
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (1.into(), (*unpacked).into(), (count * stride).into());
        *unpacked += (count * stride).next_multiple_of(4);
        self.add("bufferViews", view)
    }

    /// Adds an accessor of floats that are not for the GPU, with their range if asked.
    pub fn floats(&mut self, values: Vec<f32>, width: usize, with_range: bool) -> usize {
        self.floats_in_view(values, width, with_range, json!({}))
    }

    /// The same, with other properties for the view.
    pub fn floats_in_view(&mut self, values: Vec<f32>, width: usize, with_range: bool, view: Value) -> usize {
        let count = values.len() / width;
        let mut accessor =
            json!({"componentType": Scalar::Float32.gl_type(), "count": count, "type": accessor_type(width)});
        if with_range {
            let extreme = |pick: fn(f32, f32) -> f32| -> Value {
                let of_lane =
                    |lane| values.iter().skip(lane).step_by(width).map(|value| value + 0.0).reduce(pick);
                (0..width).map(of_lane).collect()
            };
            (accessor["min"], accessor["max"]) = (extreme(f32::min), extreme(f32::max));
        }
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        accessor["bufferView"] = if self.unpacked_size.is_some() && view["target"] == ARRAY_BUFFER {
            self.packed_view(
                compression::encode_vertices(&bytes, 4 * width),
                "ATTRIBUTES",
                (count, 4 * width),
                view,
            )
        } else {
            let (size, offset) = (bytes.len(), self.binary.push(bytes));
            self.view(offset, size, view)
        }
        .into();
        self.add("accessors", accessor)
    }

    /// The whole file.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        // glTF has no empty buffers, and a file of markers has no data.
        let has_data = self.binary.size() > 0;
        if has_data {
            self.add("buffers", json!({"byteLength": self.binary.size()}));
        }
        if let Some(size @ 1..) = self.unpacked_size {
            self.add(
                "buffers",
                json!({"byteLength": size, "extensions": {compression::EXTENSION: {"fallback": true}}}),
            );
        }
        for (name, is_required) in std::mem::take(&mut self.extensions) {
            self.add("extensionsUsed", name.as_str().into());
            if is_required {
                self.add("extensionsRequired", name.into());
            }
        }
        let asset = &mut self.root["asset"];
        (asset["version"], asset["generator"]) = ("2.0".into(), "hotpot".into());
        // Whether `serde_json` sorts keys by itself depends on which of its features are on.
        self.root.sort_all_objects();
        let mut text = self.root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        let word = |number: usize| (number as u32).to_le_bytes();
        let mut whole = Buffer::default();
        let size = 20 + text.len() + if has_data { 8 + self.binary.size() } else { 0 };
        whole.push([*b"glTF", word(2), word(size), word(text.len()), *b"JSON"].concat());
        whole.push(text);
        if has_data {
            whole.push([word(self.binary.size()), *b"BIN\0"].concat());
            whole.append(self.binary);
        }
        whole.into_bytes()
    }
}

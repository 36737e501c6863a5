//! Typed access to glTF's JSON, with errors that name the property at fault.

use serde_json::Value;

use crate::Result;
use crate::error::bail;

/// A value and the name that it goes by.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub value: &'a Value,
    pub name: &'a str,
}

impl<'a> Json<'a> {
    /// A property, which is null if it is absent.
    pub fn get(self, name: &'a str) -> Self {
        Self { value: &self.value[name], name }
    }

    pub fn extension(self, name: &'a str) -> Self {
        self.get("extensions").get(name)
    }

    pub fn exists(self) -> bool {
        !self.value.is_null()
    }

    /// The items of a list; none if it is absent.
    pub fn items(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.value.as_array().map_or(&[][..], Vec::as_slice).iter().map(move |value| Self { value, ..self })
    }

    /// The properties of an object; none if it is absent.
    pub fn properties(self) -> impl Iterator<Item = Self> {
        self.value.as_object().into_iter().flatten().map(|(name, value)| Self { value, name })
    }

    /// A string, or an empty one.
    pub fn text(self) -> &'a str {
        self.value.as_str().unwrap_or_default()
    }

    pub fn is_true(self) -> bool {
        self.value == true
    }

    /// A whole number that must be there. Some exporters write them with a decimal point.
    pub fn count(self) -> Result<usize> {
        match self.value.as_f64() {
            Some(number) if f64::from(number as u32) == number => Ok(number as usize),
            _ => bail!("`{}` must be a whole number", self.name),
        }
    }

    pub fn count_or(self, default: usize) -> Result<usize> {
        if self.exists() { self.count() } else { Ok(default) }
    }

    /// An index that must be there, into `list`.
    pub fn index_in(self, list: Self) -> Result<usize> {
        match (self.count()?, list.items().len()) {
            (index, length) if index < length => Ok(index),
            (index, length) => {
                bail!("`{}` is {index}, which is out of range: there are {length} {}", self.name, list.name)
            }
        }
    }

    /// An index into `list`, or [`NONE`](hotpot_runtime::mesh::NONE) if it is absent.
    pub fn optional_index_in(self, list: Self) -> Result<u32> {
        if self.exists() {
            self.index_in(list).map(|index| index as u32)
        } else {
            Ok(hotpot_runtime::mesh::NONE)
        }
    }

    /// The item of `list` that this index names.
    pub fn item_of(self, list: Self) -> Result<Self> {
        Ok(Self { value: &list.value[self.index_in(list)?], ..list })
    }

    pub fn number_or(self, default: f32) -> Result<f32> {
        match self.value.as_f64().map(|number| number as f32) {
            Some(number) if number.is_finite() => Ok(number),
            None if !self.exists() => Ok(default),
            _ => bail!("`{}` must be a finite number", self.name),
        }
    }

    pub fn numbers(self) -> Result<Vec<f32>> {
        self.items().map(|item| item.number_or(0.0)).collect()
    }

    pub fn numbers_or<const N: usize>(self, default: [f32; N]) -> Result<[f32; N]> {
        match self.numbers()?.try_into() {
            Ok(numbers) => Ok(numbers),
            Err(_) if !self.exists() => Ok(default),
            Err(_) => bail!("`{}` must be {N} numbers", self.name),
        }
    }
}

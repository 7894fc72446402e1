//! Reads numbers from a safetensors file on demand. Half of a small model is its table of words, of
//! which a text needs a few rows, so the file is never read whole.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::support::disk;

/// A real header is some tens of kilobytes. A larger length is damage, and is not allocated.
const MAX_HEADER_BYTES: u64 = 16 << 20;

pub struct Weights {
    file: Mutex<File>,
    header: Metadata,
    /// Where in the file the header's offsets count from.
    data_start: u64,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = disk::followed(path).open()?;
        let mut length = [0; 8];
        file.read_exact(&mut length).context("it is cut short")?;
        let header_bytes = u64::from_le_bytes(length);
        ensure!(
            header_bytes <= MAX_HEADER_BYTES,
            "it is not in the safetensors format"
        );
        let mut json = vec![0; header_bytes as usize];
        file.read_exact(&mut json).context("it is cut short")?;
        let header: Metadata = serde_json::from_slice(&json)?;

        let data_start = file.stream_position()?;
        ensure!(
            file.metadata()?.len().checked_sub(data_start) == Some(header.data_len() as u64),
            "it is not as long as its header says"
        );
        Ok(Self {
            file: Mutex::new(file),
            header,
            data_start,
        })
    }

    /// All the numbers of a tensor, which must have this shape.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let tensor = self.find(name)?;
        ensure!(
            tensor.shape == shape,
            "`{name}` does not have the shape that the config gives"
        );
        self.read(tensor, 0, shape.iter().product())
    }

    /// One row of a table that is `width` numbers wide.
    pub fn row(&self, name: &str, row: usize, width: usize) -> Result<Vec<f32>> {
        let tensor = self.find(name)?;
        ensure!(
            matches!(tensor.shape[..], [rows, columns] if row < rows && columns == width),
            "`{name}` has no row {row} of {width} numbers"
        );
        self.read(tensor, row * width, width)
    }

    /// A model that was saved with a task's head has a prefix, and an old one has other names for
    /// the parts of a layer norm.
    fn find(&self, name: &str) -> Result<&TensorInfo> {
        let old_name = name
            .replace("LayerNorm.weight", "LayerNorm.gamma")
            .replace("LayerNorm.bias", "LayerNorm.beta");
        for name in [name, &old_name] {
            for prefix in ["", "bert."] {
                if let Some(tensor) = self.header.info(&format!("{prefix}{name}")) {
                    return Ok(tensor);
                }
            }
        }
        bail!("`{name}` is missing")
    }

    fn read(&self, tensor: &TensorInfo, first: usize, count: usize) -> Result<Vec<f32>> {
        let size = tensor.dtype.bitsize() / 8;
        let start = self.data_start + (tensor.data_offsets.0 + first * size) as u64;
        let mut bytes = vec![0; count * size];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes)?;
        drop(file);

        Ok(match tensor.dtype {
            Dtype::F32 => decode(&bytes, f32::from_le_bytes),
            Dtype::F16 => decode(&bytes, from_half),
            Dtype::BF16 => decode(&bytes, |[low, high]| f32::from_le_bytes([0, 0, low, high])),
            other => bail!("its numbers are {other:?}, and not F32, F16 or BF16"),
        })
    }
}

fn decode<const SIZE: usize>(bytes: &[u8], number: impl Fn([u8; SIZE]) -> f32) -> Vec<f32> {
    let (numbers, _) = bytes.as_chunks();
    numbers.iter().map(|&bytes| number(bytes)).collect()
}

/// Widens a finite 16-bit float. Its bits move to their places in an `f32`, whose exponent has a
/// bias of 127 in place of 15.
fn from_half(bytes: [u8; 2]) -> f32 {
    let bits = u32::from(u16::from_le_bytes(bytes));
    let sign = (bits & 0x8000) << 16;
    let magnitude = (bits & 0x7fff) << 13;
    f32::from_bits(sign | magnitude) * 2f32.powi(127 - 15)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_floats_keep_their_value() {
        for (bits, value) in [
            (0x0000_u16, 0.0),
            (0x3c00, 1.0),
            (0xc100, -2.5),
            (0x7bff, 65504.0),
            (0x0001, 2f32.powi(-24)),
        ] {
            assert_eq!(from_half(bits.to_le_bytes()), value);
        }
    }
}

//! Small numbers in Parquet's run-length encoding.

use std::iter::repeat_n;

/// Numbers, each with how many times in succession it occurs. A row group has far fewer rows than
/// 32 bits can count.
#[derive(Default)]
pub struct Runs(Vec<(u32, u32)>);

impl Runs {
    #[inline]
    pub fn push(&mut self, number: u32, count: usize) {
        match self.0.last_mut() {
            Some((last, so_far)) if *last == number => *so_far += count as u32,
            _ => self.0.push((number, count as u32)),
        }
    }

    /// The numbers at the places that `order` gives.
    pub fn taken_in(&self, order: &Self) -> Self {
        let numbers = self.0.iter().flat_map(|&(number, count)| repeat_n(number, count as usize));
        let (numbers, mut taken): (Vec<_>, _) = (numbers.collect(), Self::default());
        order.0.iter().for_each(|&(at, count)| taken.push(numbers[at as usize], count as usize));
        taken
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    pub fn count_of(&self, wanted: u32) -> usize {
        self.0
            .iter()
            .filter(|(number, _)| *number == wanted)
            .map(|&(_, count)| count as usize)
            .sum()
    }

    /// The numbers `times` over, each of which fits in `bits`.
    ///
    /// The format also has bit-packed runs, but short runs compress as well without them.
    pub fn encode(&self, bits: u32, times: usize) -> Vec<u8> {
        let width = bits.div_ceil(8) as usize;
        let mut bytes = Vec::with_capacity(self.0.len() * (1 + width) + size_of::<u32>());
        for &(number, count) in &self.0 {
            // The count is a ULEB128 whose lowest bit, being clear, marks a run of one value.
            let mut header = count << 1;
            while header >= 0x80 {
                bytes.push(header as u8 | 0x80);
                header >>= 7;
            }
            bytes.push(header as u8);
            let end = bytes.len() + width;
            bytes.extend_from_slice(&number.to_le_bytes());
            bytes.truncate(end);
        }
        if times == 1 { bytes } else { bytes.repeat(times) }
    }

    /// Zeros and ones as one bit each, lowest first, which is how booleans are stored.
    pub fn bits(&self, times: usize) -> Vec<u8> {
        let (mut bytes, mut length) = (Vec::new(), 0_usize);
        for &(number, count) in repeat_n(&self.0, times).flatten() {
            // The bits after `length` in the last byte are always clear.
            let fill = if number == 0 { 0 } else { u8::MAX };
            if let Some(last) = bytes.last_mut().filter(|_| length % 8 > 0) {
                *last |= fill << (length % 8);
            }
            length += count as usize;
            bytes.resize(length.div_ceil(8), fill);
            if let Some(last) = bytes.last_mut().filter(|_| length % 8 > 0) {
                *last &= !(u8::MAX << (length % 8));
            }
        }
        bytes
    }
}

//! A helper's place in the library.

use std::ops::{Index, IndexMut};

/// The place of a helper in [`Library::helpers`](super::library::Library::helpers).
///
/// The text index, a task's matches, the verdicts and the graph each keep something for every
/// helper, in the library's order. A slot indexes any of those lists, and no other number does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);

impl Slot {
    pub fn new(position: usize) -> Self {
        Self(position as u32)
    }

    pub fn position(self) -> usize {
        self.0 as usize
    }
}

/// Each item of a list that is in the library's order, with its slot.
pub fn with_slots<T>(list: &[T]) -> impl Iterator<Item = (Slot, &T)> + Clone {
    list.iter()
        .enumerate()
        .map(|(position, item)| (Slot::new(position), item))
}

impl<T> Index<Slot> for [T] {
    type Output = T;

    fn index(&self, slot: Slot) -> &T {
        &self[slot.position()]
    }
}

impl<T> IndexMut<Slot> for [T] {
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self[slot.position()]
    }
}

impl<T> Index<Slot> for Vec<T> {
    type Output = T;

    fn index(&self, slot: Slot) -> &T {
        &self[slot.position()]
    }
}

impl<T> IndexMut<Slot> for Vec<T> {
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self[slot.position()]
    }
}

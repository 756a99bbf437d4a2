//! The parameters of a model that can be trained: an encoder's, and those of any head.

use crate::backend::{EncoderWeights, Id};

/// One `T` for each parameter of a model: its values, its number, or its place in a file.
#[derive(Clone, Debug)]
pub(crate) struct Weights<T, H> {
    pub encoder: EncoderWeights<T>,
    pub head: H,
}

/// A head that holds one `T` for each of its parameters.
pub(crate) trait Parameters<T> {
    /// The same head, holding a `U` for each.
    type Of<U>;

    /// The same structure with `convert` applied to each parameter, always in the same order.
    fn map<'a, U>(&'a self, convert: &mut impl FnMut(&'a T) -> U) -> Self::Of<U>
    where
        T: 'a;

    /// Every parameter, in the order of [`map`](Self::map).
    fn list(&self) -> Vec<&T> {
        let mut all = Vec::new();
        self.map(&mut |parameter| all.push(parameter));
        all
    }
}

impl<T, H: Parameters<T>> Weights<T, H> {
    /// The same structure with `convert` applied to each parameter, the encoder's first.
    pub fn map<'a, U>(&'a self, mut convert: impl FnMut(&'a T) -> U) -> Weights<U, H::Of<U>> {
        Weights { encoder: self.encoder.map(&mut convert), head: self.head.map(&mut convert) }
    }

    /// Every parameter, in the order of [`map`](Self::map).
    pub fn list(&self) -> Vec<&T> {
        let mut all = Vec::new();
        self.map(|parameter| all.push(parameter));
        all
    }

    /// Each parameter's position in [`list`](Self::list).
    pub fn ids(&self) -> Weights<Id, H::Of<Id>> {
        let mut numbers = 0..;
        self.map(|_| numbers.next().expect("it has no end"))
    }
}

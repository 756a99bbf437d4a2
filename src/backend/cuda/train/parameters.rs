//! All parameters end to end, once for each role and once more in bf16.
//!
//! Matrices come first and vectors after them, each in the order of their ids. So the weights of a
//! layer's query, key and value are one matrix and their biases one vector, a norm's bias follows
//! its gain, and the optimiser takes hundreds of tensors in a few launches.

use std::ops::Range;
use std::rc::Rc;

use bytemuck::Pod;
use half::bf16;

use super::activations::{download, upload};
use super::launch::{ROW_MULTIPLE, elementwise, optimiser, padded};
use crate::backend::cuda::gpu::Gpu;
use crate::backend::cuda::memory::{Matrix, View};
use crate::backend::{AdamStep, Id, Role, Tensor};
use crate::error::Result;

pub(super) struct Parameters {
    /// By [`Role`], in rows of [`ROW_MULTIPLE`].
    roles: [Matrix<f32>; 4],
    /// The values, as products take them.
    operands: Matrix<bf16>,
    /// By [`Id`].
    places: Vec<Place>,
    /// The ids as they lie in memory.
    order: Vec<Id>,
}

/// Where one parameter lies, or several that are joined.
#[derive(Clone, Default)]
pub(super) struct Place {
    grains: Range<usize>,
    /// Without padding.
    columns: usize,
    is_vector: bool,
}

impl Place {
    fn within<'a, T: Pod>(&self, all: &'a Matrix<T>) -> View<'a, T> {
        all.slice(self.grains.clone()).reshape(padded(self.columns))
    }
}

impl Parameters {
    pub fn new(gpu: &Rc<Gpu>, tensors: &[&Tensor]) -> Result<Self> {
        let mut order = Vec::from_iter(0..tensors.len());
        order.sort_by_key(|&id| tensors[id].rows == 1);
        let (mut places, mut end) = (vec![Place::default(); tensors.len()], 0);
        for &id in &order {
            let &Tensor { rows, columns, .. } = tensors[id];
            let grains = end..end + rows * padded(columns) / ROW_MULTIPLE;
            end = grains.end;
            places[id] = Place { grains, columns, is_vector: rows == 1 };
        }
        let zeros = || -> Result<_> {
            let role = Matrix::lasting(gpu, end, ROW_MULTIPLE)?;
            role.all().clear()?;
            Ok(role)
        };
        let roles = [zeros()?, zeros()?, zeros()?, zeros()?];
        let parameters =
            Self { roles, operands: Matrix::lasting(gpu, end, ROW_MULTIPLE)?, places, order };
        for (id, tensor) in tensors.iter().enumerate() {
            parameters.write(Role::Value, id, tensor)?;
        }
        Ok(parameters)
    }

    /// Neighbours as one: matrices one above another, or vectors side by side.
    pub fn joined(&self, ids: impl IntoIterator<Item = Id>) -> Place {
        let join = |first: Place, next: Place| {
            assert_eq!((first.grains.end, first.columns % ROW_MULTIPLE), (next.grains.start, 0));
            let columns = first.columns + if first.is_vector { next.columns } else { 0 };
            Place { grains: first.grains.start..next.grains.end, columns, ..first }
        };
        ids.into_iter().map(|id| self.places[id].clone()).reduce(join).expect("some parameter")
    }

    pub fn view(&self, role: Role, place: &Place) -> View<'_, f32> {
        place.within(&self.roles[role as usize])
    }

    pub fn operand(&self, place: &Place) -> View<'_, bf16> {
        place.within(&self.operands)
    }

    pub fn one(&self, role: Role, id: Id) -> View<'_, f32> {
        self.view(role, &self.places[id])
    }

    pub fn read(&self, role: Role, id: Id) -> Result<Tensor> {
        download(self.one(role, id), self.places[id].columns)
    }

    pub fn write(&self, role: Role, id: Id, tensor: &Tensor) -> Result<()> {
        upload(tensor, self.one(role, id))?;
        match role {
            Role::Value => elementwise::to_bf16(self.one(role, id), self.operand(&self.places[id])),
            _ => Ok(()),
        }
    }

    pub fn gradient_norm(&self) -> Result<f64> {
        optimiser::sum_of_squares(self.roles[Role::Gradient as usize].all()).map(f64::sqrt)
    }

    /// One launch for each run of neighbours that take the same step.
    pub fn adamw(&self, steps: &[AdamStep]) -> Result<()> {
        self.order.chunk_by(|&a, &b| steps[a] == steps[b]).try_for_each(|run| {
            let (first, last) = (run[0], run[run.len() - 1]);
            let grains = self.places[first].grains.start..self.places[last].grains.end;
            let roles = self.roles.each_ref().map(|role| role.slice(grains.clone()));
            optimiser::adamw(roles, self.operands.slice(grains), steps[first])
        })
    }
}

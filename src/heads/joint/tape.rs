//! A record of matrix operations that can be run backward, so that the head's arithmetic is written
//! once for scoring and for training.

use std::borrow::Cow;
use std::ops::Index;

use crate::backend::cpu::elementwise::{
    add_scaled, drop_out, gather, gelu, gelu_backward, scatter,
};
use crate::backend::cpu::matmul::{add_product, biased_product, view};
use crate::backend::{Dropout, Linear, Tensor};

/// A matrix on a tape.
#[derive(Clone, Copy)]
pub(super) struct Node(usize);

/// Adds to the gradients of an operation's inputs, given that of its output.
type Backward<'a> = Box<dyn FnOnce(&Values<'a>, Tensor, &mut Gradients) + 'a>;

#[derive(Default)]
pub(super) struct Tape<'a> {
    pub values: Values<'a>,
    operations: Vec<(Node, Backward<'a>)>,
}

#[derive(Default)]
pub(super) struct Values<'a>(Vec<Cow<'a, Tensor>>);

/// One for each node. It takes no memory until something is added to it.
pub(super) struct Gradients(Vec<Tensor>);

impl Index<Node> for Values<'_> {
    type Output = Tensor;

    fn index(&self, node: Node) -> &Tensor {
        &self.0[node.0]
    }
}

impl Gradients {
    pub fn of(&mut self, node: Node) -> &mut Tensor {
        let gradient = &mut self.0[node.0];
        gradient.values.resize(gradient.rows * gradient.columns, 0.0);
        gradient
    }

    fn add(&mut self, node: Node, term: &Tensor) {
        add_scaled(&mut self.of(node).values, &term.values, 1.0);
    }
}

impl<'a> Tape<'a> {
    pub fn input(&mut self, value: &'a Tensor) -> Node {
        self.values.0.push(Cow::Borrowed(value));
        Node(self.values.0.len() - 1)
    }

    pub fn record(
        &mut self,
        output: Tensor,
        backward: impl FnOnce(&Values<'a>, Tensor, &mut Gradients) + 'a,
    ) -> Node {
        let node = Node(self.values.0.len());
        self.values.0.push(Cow::Owned(output));
        self.operations.push((node, Box::new(backward)));
        node
    }

    /// The gradients of the inputs, from those of some `outputs`.
    pub fn backward(self, outputs: &[(Node, Tensor)]) -> Gradients {
        let empty = |value: &Cow<Tensor>| Tensor {
            rows: value.rows,
            columns: value.columns,
            values: Vec::new(),
        };
        let mut gradients = Gradients(self.values.0.iter().map(empty).collect());
        outputs.iter().for_each(|(node, gradient)| gradients.add(*node, gradient));
        for (node, backward) in self.operations.into_iter().rev() {
            let gradient = std::mem::take(gradients.of(node));
            backward(&self.values, gradient, &mut gradients);
        }
        gradients
    }

    /// `x · weightᵀ + bias`.
    pub fn linear(&mut self, &Linear { weight, bias }: &Linear<Node>, x: Node) -> Node {
        let values = &self.values;
        let output = biased_product(
            view(&values[x]),
            view(&values[weight]).transposed(),
            &values[bias].values,
        );
        self.record(output, move |values, gradient, sums| {
            for row in gradient.values.chunks_exact(gradient.columns) {
                add_scaled(&mut sums.of(bias).values, row, 1.0);
            }
            add_product(
                &mut sums.of(weight).values,
                view(&gradient).transposed(),
                view(&values[x]),
            );
            add_product(&mut sums.of(x).values, view(&gradient), view(&values[weight]));
        })
    }

    pub fn rows(&mut self, table: Node, rows: Vec<usize>) -> Node {
        let output = gather(&self.values[table], &rows, &[1.0]);
        self.record(output, move |_, gradient, sums| {
            scatter(sums.of(table), &rows, &[1.0], &gradient);
        })
    }

    pub fn sum<const N: usize>(&mut self, terms: [Node; N]) -> Node {
        let mut output = self.values[terms[0]].clone();
        for &term in &terms[1..] {
            add_scaled(&mut output.values, &self.values[term].values, 1.0);
        }
        self.record(output, move |_, gradient, sums| {
            terms.into_iter().for_each(|term| sums.add(term, &gradient));
        })
    }

    /// Element by element.
    pub fn multiply(&mut self, a: Node, b: Node) -> Node {
        let times = |a: &Tensor, b: &Tensor| {
            let products = a.values.iter().zip(&b.values).map(|(a, b)| a * b);
            Tensor::new(a.rows, a.columns, products.collect())
        };
        self.record(times(&self.values[a], &self.values[b]), move |values, gradient, sums| {
            sums.add(a, &times(&gradient, &values[b]));
            sums.add(b, &times(&gradient, &values[a]));
        })
    }

    /// Two matrices of one shape, side by side.
    pub fn concatenate(&mut self, parts: [Node; 2]) -> Node {
        let [left, right] = parts.map(|part| &self.values[part]);
        let (rows, width) = (left.rows, left.columns);
        let halves: Vec<_> = (0..rows).flat_map(|row| [left.row(row), right.row(row)]).collect();
        self.record(Tensor::new(rows, 2 * width, halves.concat()), move |_, gradient, sums| {
            for (number, half) in gradient.values.chunks_exact(width).enumerate() {
                let sum = &mut sums.of(parts[number % 2]).values[number / 2 * width..][..width];
                add_scaled(sum, half, 1.0);
            }
        })
    }

    pub fn gelu(&mut self, x: Node) -> Node {
        let mut output = self.values[x].clone();
        gelu(&mut output.values);
        self.record(output, move |values, mut gradient, sums| {
            gelu_backward(&mut gradient.values, &values[x].values);
            sums.add(x, &gradient);
        })
    }

    pub fn dropout(&mut self, x: Node, dropout: Dropout) -> Node {
        if dropout.rate == 0.0 {
            return x;
        }
        let mut output = self.values[x].clone();
        drop_out(&mut output.values, 0, dropout);
        self.record(output, move |_, mut gradient, sums| {
            drop_out(&mut gradient.values, 0, dropout);
            sums.add(x, &gradient);
        })
    }
}

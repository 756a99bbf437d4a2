//! Paragraphs: the stretches of a text between its blank lines.

use super::span::Span;

/// Where each blank line starts.
pub(crate) struct Paragraphs(Vec<usize>);

impl Paragraphs {
    pub fn new(text: &str) -> Self {
        let (mut blank_lines, mut at) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            blank_lines.extend(line.trim().is_empty().then_some(at));
            at += line.len();
        }
        Self(blank_lines)
    }

    /// Whether a blank line lies between the two.
    pub fn part(&self, spans: [Span; 2]) -> bool {
        let [first, second] = spans.map(|span| self.0.partition_point(|&at| at < span.start));
        first != second
    }
}

//! Bags for a head that judges each sentence alone.

use crate::error::Result;
use crate::text::{Instance, check_bag};

/// `judge` gets the sentences of all bags together, and gives one answer for each. They come back
/// grouped by bag. A bag fails if its size is wrong, or with the error of its first bad sentence.
pub(super) fn by_sentence<Answer>(
    bags: &[&[Instance]],
    judge: impl FnOnce(&[&Instance]) -> Result<Vec<Result<Answer>>>,
) -> Result<impl Iterator<Item = Result<Vec<Answer>>>> {
    let is_usable = |bag: &&&[Instance]| check_bag(bag.len()).is_ok();
    let sentences = Vec::from_iter(bags.iter().filter(is_usable).copied().flatten());
    let mut answers = judge(&sentences)?.into_iter();
    Ok(bags.iter().map(move |bag| {
        check_bag(bag.len())?;
        // All are taken before an error ends the bag, so that the next bag starts in its place.
        let own = Vec::from_iter(answers.by_ref().take(bag.len()));
        let locate =
            |(at, one): (usize, Result<_>)| one.map_err(|error| error.in_bag(at, bag.len()));
        own.into_iter().enumerate().map(locate).collect()
    }))
}

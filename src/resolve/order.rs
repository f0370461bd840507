//! Orders things so that each follows those that it needs.

use crate::base::diagnostic::{Diagnostic, Sink, codes};
use crate::base::source::At;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    Open,
    Placed,
}

/// The indexes below `count`, each after those that it `needs` and otherwise in order. The error is a circle's members.
pub fn sort(count: usize, needs: impl Fn(usize) -> Vec<usize>) -> Result<Vec<usize>, Vec<usize>> {
    let mut states = vec![State::Unseen; count];
    let mut order = Vec::with_capacity(count);
    // An explicit stack, since a chain may be as long as the input.
    let mut open = vec![(None, Vec::from_iter(0..count).into_iter())];
    while let Some((item, waiting)) = open.last_mut() {
        let (index, state) = match (waiting.next(), *item) {
            (Some(next), _) => match states.get(next) {
                Some(State::Unseen) => {
                    open.push((Some(next), needs(next).into_iter()));
                    (next, State::Open)
                }
                Some(State::Open) => {
                    return Err(open.iter().filter_map(|(item, _)| *item).skip_while(|&item| item != next).collect());
                }
                _ => continue,
            },
            (None, Some(finished)) => {
                open.pop();
                order.push(finished);
                (finished, State::Placed)
            }
            (None, None) => break,
        };
        if let Some(slot) = states.get_mut(index) {
            *slot = state;
        }
    }
    Ok(order)
}

/// The items, in an order that [`sort`] gave.
pub fn arrange<T>(items: impl IntoIterator<Item = T>, order: &[usize]) -> impl Iterator<Item = T> {
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.iter().filter_map(move |&index| items.get_mut(index)?.take())
}

/// Reports a circle at its last member, with a label on its first.
pub fn report<'a>(circle: &[At<&str>], what: &str, sink: &'a mut Sink) -> &'a mut Diagnostic {
    const SHOWN: usize = 8;
    let (first, last) = (circle.first().copied().unwrap_or_default(), circle.last().copied().unwrap_or_default());
    let more = (circle.len() > SHOWN).then_some("...");
    let names: Vec<_> = circle.iter().take(SHOWN).map(|name| name.value).chain(more).chain([*first]).collect();
    sink.report(codes::CYCLE, last.span, format!("{what}: {}", names.join(" -> ")))
        .label("this closes the circle")
        .also(first.span, "which starts here")
}

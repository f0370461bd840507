//! Work that is spread over the cores.

use rayon::prelude::*;

/// The results are in the order of the items, however the threads are scheduled.
pub fn map<T: Send, U: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    let items: Vec<T> = items.into_iter().collect();
    // Starting threads takes longer than compiling one spec.
    if items.len() <= 1 { items.into_iter().map(work).collect() } else { items.into_par_iter().map(work).collect() }
}

/// Like [`map`], but `work` takes up to `most` items at a time: fewer, where a thread would otherwise be left idle.
pub fn map_chunks<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    most: usize,
    work: impl Fn(Vec<T>) -> Vec<U> + Send + Sync,
) -> Vec<U> {
    let items: Vec<T> = items.into_iter().collect();
    if items.len() <= 1 {
        return work(items);
    }
    let size = (items.len() / rayon::current_num_threads()).clamp(1, most);
    items.into_par_iter().chunks(size).flat_map_iter(work).collect()
}

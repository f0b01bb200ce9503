//! Doing a bounded number of things at once.

use futures_util::stream::{self, StreamExt};

/// The outcomes, in the order of `work`. Unlike with `buffered`, a slow one holds up no other.
pub async fn in_order<F: Future>(work: impl Iterator<Item = F>, limit: usize) -> Vec<F::Output> {
    let numbered = work.enumerate().map(async |(position, each)| (position, each.await));
    let mut outcomes: Vec<_> = stream::iter(numbered).buffer_unordered(limit).collect().await;
    outcomes.sort_by_key(|(position, _)| *position);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::sync::Notify;

    use super::*;

    #[test]
    fn the_first_can_wait_for_the_last() {
        let last_is_done = Notify::new();
        let work = (0..5).map(async |number| {
            match number {
                0 => last_is_done.notified().await,
                4 => last_is_done.notify_one(),
                _ => {}
            }
            number
        });
        let mut all = Box::pin(in_order(work, 2));
        let outcomes = (0..10).find_map(|_| all.as_mut().now_or_never());
        assert_eq!(outcomes, Some(vec![0, 1, 2, 3, 4]));
    }
}

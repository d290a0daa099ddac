//! Chooses the runtime that reads and writes a connection.
//!
//! An import or an export moves megabytes, and copying them would hold up a thread that answers pages. So a
//! connection moves to the background if its first call is answered there. It moves back for good with its first
//! call that is not, since a proxy may mix pages with other calls.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

use vitrine_runtime::background;

const NO_CALLS: u8 = 0;
const BACKGROUND: u8 = 1;
const FOREGROUND: u8 = 2;

#[derive(Clone, Default)]
pub struct Placement(Arc<AtomicU8>);

impl Placement {
    /// Call it from within the connection's future, as each call arrives.
    pub fn note_call(&self, is_in_background: impl FnOnce() -> bool) {
        if self.0.load(Relaxed) != FOREGROUND {
            self.0.store(if is_in_background() { BACKGROUND } else { FOREGROUND }, Relaxed);
        }
    }

    pub async fn run(self, connection: impl Future<Output = ()> + Send + 'static) {
        let Some(connection) = self.run_while(NO_CALLS, Box::pin(connection)).await else { return };
        if self.0.load(Relaxed) == FOREGROUND {
            return connection.await;
        }
        let in_background = background::run(async move { self.run_while(BACKGROUND, connection).await });
        if let Ok(Some(connection)) = in_background.await {
            connection.await;
        }
    }

    /// Gives the connection back if the state changes before it ends.
    async fn run_while<F: Future>(&self, state: u8, mut connection: Pin<Box<F>>) -> Option<Pin<Box<F>>> {
        let has_moved = poll_fn(|context| match connection.as_mut().poll(context) {
            Poll::Ready(_) => Poll::Ready(false),
            Poll::Pending if self.0.load(Relaxed) == state => Poll::Pending,
            Poll::Pending => Poll::Ready(true),
        });
        has_moved.await.then_some(connection)
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot;
    use tokio::task;

    use super::*;

    /// Returns whether the connection was on another task after each of these calls.
    async fn is_away_after(calls: &'static [bool]) -> Vec<bool> {
        let placement = Placement::default();
        let (report, reported) = oneshot::channel();
        let connection = {
            let placement = placement.clone();
            async move {
                let home = task::id();
                let mut places = Vec::new();
                for is_in_background in calls {
                    placement.note_call(|| *is_in_background);
                    task::yield_now().await;
                    places.push(task::id() != home);
                }
                report.send(places).unwrap();
            }
        };
        tokio::spawn(placement.run(connection)).await.unwrap();
        reported.await.unwrap()
    }

    #[tokio::test]
    async fn a_connection_is_in_the_background_only_until_its_first_page() {
        assert_eq!(is_away_after(&[true, true, false, true]).await, [true, true, false, false]);
        assert_eq!(is_away_after(&[false, true]).await, [false, false]);
    }
}

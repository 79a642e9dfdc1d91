//! The sign-ins that are under way, so that Back, Cancel and closing the window can stop them.

use std::collections::HashMap;
use std::sync::Mutex;

use postern_base::lock;
use postern_service::CancellationToken;

/// By the name that the window gives to each attempt. Commands run concurrently, so an attempt may be cancelled
/// before it has begun, and is then cancelled from the start.
#[derive(Default)]
pub struct SignIns(Mutex<HashMap<String, CancellationToken>>);

impl SignIns {
    pub fn begin(&self, attempt: &str) -> CancellationToken {
        lock(&self.0).entry(attempt.into()).or_default().clone()
    }

    pub fn end(&self, attempt: &str) {
        lock(&self.0).remove(attempt);
    }

    pub fn cancel(&self, attempt: &str) {
        lock(&self.0).entry(attempt.into()).or_default().cancel();
    }

    pub fn cancel_all(&self) {
        for (_, cancel) in lock(&self.0).drain() {
            cancel.cancel();
        }
    }
}

//! The settings that a running service goes by.

use std::sync::{Arc, Mutex};

use postern_base::lock;

use super::Config;

/// Every part reads this, and only `Accounts` replaces it.
#[derive(Clone)]
pub(crate) struct CurrentConfig(Arc<Mutex<Arc<Config>>>);

impl CurrentConfig {
    pub fn new(config: Config) -> Self {
        Self(Arc::new(Mutex::new(Arc::new(config))))
    }

    pub fn get(&self) -> Arc<Config> {
        lock(&self.0).clone()
    }

    pub fn replace(&self, config: Arc<Config>) {
        *lock(&self.0) = config;
    }
}

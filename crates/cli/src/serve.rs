//! `postern serve`: the service without a screen.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use postern_service::{Config, Home, Paths, Problem, Result, Service, Transport};
use postern_shim::ServerKind;

use crate::system;

/// How often a relaying process looks whether the one that serves has gone.
const TAKEOVER_POLL: Duration = Duration::from_millis(500);

pub async fn serve(home: Home, config: Config, server: ServerKind) -> Result<()> {
    if server == ServerKind::Forum {
        config.check_forum_variables()?;
    }
    let terminated = terminated()?;
    if config.transport() == Transport::Stdio {
        return stdio(home, config, server, terminated).await;
    }
    config.check_variables()?;
    let service = Service::start_headless(&home, &config).await?;
    terminated.await;
    service.stop().await;
    Ok(())
}

/// Claude Desktop starts several of these at once. Each relays its stdio to the one that holds the database, which may
/// be itself, and takes the database when that one ends.
async fn stdio(home: Home, config: Config, server: ServerKind, terminated: impl Future<Output = ()>) -> Result<()> {
    let failure = Arc::new(OnceLock::<Problem>::new());
    let mut service = None;
    match config.check_variables() {
        Ok(()) => service = Service::try_headless(&home, &config).await?,
        // An assistant gives the mail passwords only to the mail server's process. The forum's can still relay to it.
        Err(problem) if server == ServerKind::Forum => _ = failure.set(problem),
        Err(problem) => return Err(problem),
    }
    let (key, relay_home, reported) = (Paths::new(&home, &config)?.key, home.clone(), failure.clone());
    let absent = move || reported.get().map(|problem| problem.message.clone());
    let relay = tokio::task::spawn_blocking(move || postern_shim::relay_stdio(&relay_home, &key, server, absent));

    let take_over = async {
        while service.is_none() && failure.get().is_none() {
            tokio::time::sleep(TAKEOVER_POLL).await;
            match Service::try_headless(&home, &config).await {
                Ok(started) => service = started,
                Err(problem) => tracing::error!("{}", failure.get_or_init(|| problem)),
            }
        }
        std::future::pending().await
    };
    let result = tokio::select! {
        ended = relay => ended.map_err(system).and_then(|ended| ended.map_err(system)),
        () = terminated => Ok(()),
        () = take_over => Ok(()),
    };
    if let Some(service) = service {
        service.stop().await;
    }
    result
}

/// Listens from now on for Ctrl-C, and for SIGTERM on Unix or the closing of the console on Windows.
fn terminated() -> Result<impl Future<Output = ()>> {
    // `tokio::signal::ctrl_c` would listen only once it is awaited, which is after the service has started.
    #[cfg(unix)]
    let (interrupt, terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt()), signal(SignalKind::terminate()))
    };
    #[cfg(windows)]
    let (interrupt, terminate) = (tokio::signal::windows::ctrl_c(), tokio::signal::windows::ctrl_close());
    let (mut interrupt, mut terminate) = (interrupt.map_err(system)?, terminate.map_err(system)?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

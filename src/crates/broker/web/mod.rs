//! The review page: static files that hold no data, and a JSON API behind a login.

mod api;
mod guard;

use std::net::{self, SocketAddr};
use std::sync::{Arc, mpsc};
use std::{process, thread};

use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::{Router, middleware};
use regraft_base::error::Result;
use regraft_host::sandbox::Layers;
use regraft_host::serving::{self, AllowedHosts, lifecycle};
use tokio::net::TcpListener;

use self::guard::Guard;
use super::Broker;
use super::lock::Lock;

/// The path, the type and the text of each of the page's files.
macro_rules! files {
    ($($script:literal)*) => {
        &[
            ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
            ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
            ("/style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
            $((concat!("/", $script, ".js"), "text/javascript; charset=utf-8", include_str!(concat!("page/", $script, ".js"))),)*
        ]
    };
}

const FILES: &[(&str, &str, &str)] = files!(
    "api" "changes" "checks" "decisions" "diff" "dom" "file" "findings" "highlight" "main" "memory"
    "patch" "place" "queue" "tree"
);

pub struct ReviewServer {
    broker: Broker,
    listener: net::TcpListener,
    address: SocketAddr,
    guard: Guard,
    _running: [Lock; 2],
}

impl ReviewServer {
    pub fn bind(broker: Broker, address: SocketAddr, allow_hosts: &[String]) -> Result<Self> {
        broker.require_deliverable()?;
        let running = broker.home.become_the_running_broker()?;
        let hosts = AllowedHosts::new(address.ip(), allow_hosts)?;
        let guard = Guard { hosts, key: broker.home.review_key()? };
        let (listener, address) = serving::bind(address)?;
        Ok(Self { broker, listener, address, guard, _running: running })
    }

    /// It can bind no port afterwards. Must come before any thread starts.
    pub fn confine(&mut self) -> Result<Layers> {
        self.broker.confine()
    }

    pub fn broker(&self) -> &Broker {
        &self.broker
    }

    /// Has the key in its fragment, which a browser sends to no server.
    pub fn login_url(&self) -> String {
        format!("{}/#key={}", self.guard.hosts.origin(self.address), self.guard.key.expose())
    }

    /// Blocks until SIGINT or SIGTERM. `on_ready` is called once those are handled. Also makes this
    /// broker's flags the ones that terminal commands follow.
    pub fn serve(self, on_ready: impl FnOnce()) -> Result<()> {
        let (broker, guard) = (Arc::new(self.broker), Arc::new(self.guard));
        broker.home.open_store()?.set_last_flags(&broker.flags.clone().with_absolute_paths())?;
        let api = api::router(broker.clone())
            .layer(middleware::from_fn_with_state(guard.clone(), guard::require_login));
        let files = FILES.iter().fold(Router::new(), |router, &(path, kind, text)| {
            router.route(path, get(move || async move { ([(CONTENT_TYPE, kind)], text) }))
        });
        let app =
            files.nest("/api", api).layer(middleware::from_fn_with_state(guard, guard::protect));

        let start = || {
            on_ready();
            let (wake, woken) = mpsc::sync_channel(1);
            let (checking, watching) = (broker.clone(), broker.clone());
            let checker = thread::spawn(move || checking.check_all_that_wait(&woken));
            let watcher = thread::spawn(move || watching.watch(&wake));
            // A page with no intake behind it would look like an empty queue.
            for worker in [checker, watcher] {
                thread::spawn(|| {
                    if let Ok(error) = worker.join() {
                        tracing::error!("{}", error.in_one_line());
                    }
                    process::exit(2);
                });
            }
        };
        let outcome = lifecycle::run(start, async |stop| {
            let listener = TcpListener::from_std(self.listener)?;
            axum::serve(listener, app).with_graceful_shutdown(stop.requested()).await
        });
        if let Some(helper) = broker.helper() {
            helper.dismiss();
        }
        outcome
    }
}

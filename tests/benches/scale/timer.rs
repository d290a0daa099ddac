//! Times calls one at a time.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bytes::Bytes;
use prost::Message;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::load::Latencies;
use crate::target::{Target, json_call};
use crate::vitrine::Server;

const EACH: Duration = Duration::from_millis(200);

pub struct Timer<'a> {
    server: &'a Server,
    /// Once the server has keys, every call needs one.
    pub key: Option<String>,
}

impl<'a> Timer<'a> {
    pub fn of(server: &'a Server) -> Self {
        Self { server, key: None }
    }

    pub fn admin(&self) -> &str {
        &self.server.listeners.admin
    }

    /// Prints the first call's time, and the medians as JSON and over gRPC. `route` is such as `GET home`.
    pub async fn time<M>(&self, method: &str, route: &str, request: Value) -> Result<()>
    where
        M: Message + DeserializeOwned + Clone + 'static,
    {
        let as_json = self.as_json(route, &request)?;
        let label = format!("{route} {:.40}", request.to_string());
        let message: M = serde_json::from_value(request)?;
        let over_grpc = Target::grpc(self.admin(), method, move |_| message.clone()).over_connections(1);
        let (first, json) = repeat(&as_json).await.context(label.clone())?;
        let (_, grpc) = repeat(&self.with_key(over_grpc)).await?;
        println!("  {first:>9.2?} {json:>9.2?} {grpc:>9.2?}  {label}");
        Ok(())
    }

    /// Times a route that has no gRPC method. `body` gets a running number.
    pub async fn time_json(
        &self,
        label: &str,
        verb: &'static str,
        url: String,
        body: fn(usize) -> String,
    ) -> Result<()> {
        self.time_target(label, &Target::json(move |nth| json_call(verb, url.clone(), body(nth)))).await
    }

    pub async fn time_target(&self, label: &str, target: &Target) -> Result<()> {
        let (first, median) = repeat(target).await.context(label.to_owned())?;
        println!("  {first:>9.2?} {median:>9.2?} {:9}  {label}", "");
        Ok(())
    }

    /// Makes a call without timing it.
    pub async fn call(&self, route: &str, request: Value) -> Result<Value> {
        let reply = self.as_json(route, &request)?.served().await.context(route.to_owned())?;
        Ok(serde_json::from_slice(&reply)?)
    }

    /// Times a call that cannot be repeated, as [`Self::time_change`] does.
    pub async fn change(&self, route: &str, request: Value) -> Result<Value> {
        self.change_named(&format!("{route} {:.60}", request.to_string()), route, request).await
    }

    pub async fn change_named(&self, label: &str, route: &str, request: Value) -> Result<Value> {
        Ok(serde_json::from_slice(&self.time_change(label, &self.as_json(route, &request)?).await?)?)
    }

    /// Prints how long the answer takes, how long until pages reflect the change, and the server's CPU for both.
    pub async fn time_change(&self, label: &str, target: &Target) -> Result<Bytes> {
        let await_pages = || self.call("POST pages/await", serde_json::json!({}));
        await_pages().await?;
        let cpu_before = self.server.process.pid().cpu_seconds()?;
        let started = Instant::now();
        let reply = target.served().await.context(label.to_owned())?;
        let answered = started.elapsed();
        await_pages().await?;
        let cpu = self.server.process.pid().cpu_seconds()? - cpu_before;
        println!("  {answered:>9.2?} {:>9.2?} {cpu:7.2} s  {label}", started.elapsed());
        Ok(reply)
    }

    fn as_json(&self, route: &str, request: &Value) -> Result<Target> {
        let (verb, path) = route.split_once(' ').context("no verb")?;
        let verb = verb.to_owned();
        let mut url = format!("{}/v1/{path}", self.admin());
        let mut body = request.to_string();
        if matches!(verb.as_str(), "GET" | "DELETE") {
            let fields = request.as_object().into_iter().flatten();
            let pairs = fields.filter_map(|(name, value)| Some(format!("{name}={}", value.as_str()?)));
            url = format!("{url}?{}", Vec::from_iter(pairs).join("&"));
            body.clear();
        }
        Ok(self.with_key(Target::json(move |_| json_call(&verb, url.clone(), body.clone()))))
    }

    fn with_key(&self, target: Target) -> Target {
        match &self.key {
            Some(key) => target.with_header("authorization", &format!("Bearer {key}")),
            None => target,
        }
    }
}

/// Returns the first call's time, and the median time.
async fn repeat(target: &Target) -> Result<(Duration, Duration)> {
    let started = Instant::now();
    let mut times = Vec::new();
    while times.len() < 2 || started.elapsed() < EACH {
        let sent = Instant::now();
        target.served().await?;
        times.push(sent.elapsed());
    }
    let first = times[0];
    times.sort();
    Ok((first, Latencies(times).percentile(50.0)))
}

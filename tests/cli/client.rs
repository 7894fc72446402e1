//! A real MCP client, behind calls that block.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use rmcp::model::{CallToolRequestParams, ClientRequest, CustomRequest};
use rmcp::service::RunningService;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use crate::sandbox::Sandbox;

pub struct Client {
    service: Option<RunningService<RoleClient, ()>>,
    runtime: Runtime,
}

/// A server on a free port of loopback.
pub struct Http {
    child: Child,
    pub address: String,
}

impl Http {
    pub fn start(sandbox: &Sandbox, token: &str, flags: &[&str]) -> Self {
        let mut command = sandbox.command(&["serve", "--http", "0"]);
        let mut child = command
            .args(flags)
            .env("KITROUTE_TOKEN", token)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let announced = BufReader::new(child.stderr.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            child,
            address: announced.split('/').nth(2).unwrap().to_owned(),
        }
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Client {
    pub fn stdio(sandbox: &Sandbox) -> Self {
        Self::stdio_logged(sandbox, Stdio::inherit())
    }

    /// The server's stderr goes to `log`.
    pub fn stdio_logged(sandbox: &Sandbox, log: Stdio) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let command = tokio::process::Command::from(sandbox.command(&["serve", "--tools", "all"]));
        let service = runtime.block_on(async {
            let server = TokioChildProcess::builder(command).stderr(log);
            ().serve(server.spawn().unwrap().0).await.unwrap()
        });
        Self {
            service: Some(service),
            runtime,
        }
    }

    pub fn http(server: &Http, token: &str) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let config =
            StreamableHttpClientTransportConfig::with_uri(format!("http://{}/mcp", server.address))
                .auth_header(token);
        let service = runtime.block_on(async {
            ().serve(StreamableHttpClientTransport::from_config(config))
                .await
                .unwrap()
        });
        Self {
            service: Some(service),
            runtime,
        }
    }

    fn service(&self) -> &RunningService<RoleClient, ()> {
        self.service.as_ref().unwrap()
    }

    pub fn instructions(&self) -> String {
        self.service()
            .peer_info()
            .unwrap()
            .instructions
            .clone()
            .unwrap()
    }

    /// The result, or the protocol's error.
    pub fn request(&self, method: &str, params: Value) -> Result<Value, String> {
        let request = ClientRequest::CustomRequest(CustomRequest::new(method, Some(params)));
        let result = self.runtime.block_on(self.service().send_request(request));
        result
            .map(|result| json!(result))
            .map_err(|error| error.to_string())
    }

    /// The text of the reply, and whether it is an error.
    pub fn raw(&self, tool: &str, arguments: Value) -> (String, bool) {
        let request = CallToolRequestParams::new(tool.to_owned())
            .with_arguments(arguments.as_object().unwrap().clone());
        let result = self
            .runtime
            .block_on(self.service().call_tool(request))
            .unwrap();
        (
            result.content[0].as_text().unwrap().text.clone(),
            result.is_error == Some(true),
        )
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        let (text, is_error) = self.raw(tool, arguments);
        assert!(!is_error, "{text}");
        serde_json::from_str(&text).unwrap()
    }

    #[track_caller]
    pub fn refused(&self, tool: &str, arguments: Value, part: &str) {
        let (text, is_error) = self.raw(tool, arguments);
        assert!(is_error && text.contains(part), "no `{part}` in: {text}");
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.runtime
            .block_on(self.service.take().unwrap().cancel())
            .unwrap();
    }
}

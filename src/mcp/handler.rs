//! Answers MCP requests, by translating between the protocol's types and the server's.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetSkillRequestParams,
    GetSkillResult, Implementation, InitializeRequestParams, InitializeResult,
    ListResourceTemplatesResult, ListResourcesResult, ListSkillsResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    Resource, ResourceContents, ResourceTemplate, ServerCapabilities, ServerConfig, Skill,
    SkillResource, SkillResources,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use super::resources::{self, Contents, STATS_URI, SkillEntry};
use super::server::Server;
use crate::context::Context;
use crate::hosts::{Host, tool_names};
use crate::source::address;
use crate::support::{self, text};

const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown";

/// A client's name goes into the event log, so it is cut to this many characters.
const CLIENT_NAME_CHARACTERS: usize = 60;

/// An error may quote what a model sent, so it is cut to this many characters.
const ERROR_CHARACTERS: usize = 1000;

const NO_VALID_SKILL: &str =
    "no skill that meets the specification has this address; activate_skill serves the others";

type Answer<T> = Result<T, ErrorData>;
type Call = RequestContext<RoleServer>;

#[derive(Clone)]
pub struct Handler {
    server: Arc<Server>,
}

impl Handler {
    pub fn new(server: Server) -> Self {
        Self {
            server: Arc::new(server),
        }
    }

    /// Runs `work` off the protocol's thread, so that the server goes on answering meanwhile, and
    /// outlives a panic.
    async fn run_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Server) -> anyhow::Result<T> + Send + 'static,
    ) -> Answer<T> {
        let server = self.server.clone();
        let result = match tokio::task::spawn_blocking(move || work(&server)).await {
            Ok(result) => result,
            Err(panic) => Err(panic.into()),
        };
        result.map_err(|error| {
            ErrorData::internal_error(address::redact_in(&format!("{error:#}")), None)
        })
    }

    /// As `run_blocking`, in a new context for the server's own repository.
    async fn run_in_context<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(&Context) -> anyhow::Result<T> + Send + 'static,
    ) -> Answer<T> {
        let agent = client_name(call);
        self.run_blocking(|server| server.in_context(agent, work))
            .await
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_resources()
            .enable_tools()
            .enable_skills()
            .build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("kitroute", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.server.instructions())
    }

    /// The instructions name the tools as this client's model has them.
    async fn initialize(
        &self,
        request: InitializeRequestParams,
        call: Call,
    ) -> Answer<InitializeResult> {
        let host = Host::from_client_name(&request.client_info.name);
        let mut result = self.negotiate_initialize(&request)?;
        result.instructions = Some(tool_names::localise(host, &self.server.instructions()));
        call.peer.set_peer_info(request);
        Ok(result)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        call: Call,
    ) -> Answer<ListToolsResult> {
        let is_shared = self.server.is_shared();
        let host = calling_host(&call);
        let tools = self.server.tools();
        let definitions = tools.map(|tool| tool.definition(is_shared, host));
        Ok(ListToolsResult::with_all_items(definitions.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        call: Call,
    ) -> Answer<CallToolResponse> {
        let server = &self.server;
        let Some(tool) = server.tools().find(|tool| tool.answers_to(&request.name)) else {
            let host = calling_host(&call);
            let names = text::series(server.tools().map(|tool| tool.name_in(host)), "and");
            let message = format!("unknown tool; this server has {names}");
            return Err(ErrorData::invalid_params(message, None));
        };
        let agent = client_name(&call);
        let arguments = request.arguments.unwrap_or_default();
        let reply = self
            .run_blocking(move |server| server.call(tool, arguments, agent))
            .await;
        Ok(tool_result(reply).into())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        call: Call,
    ) -> Answer<ListResourcesResult> {
        let cursor = request.and_then(|request| request.cursor);
        let is_first_page = cursor.is_none();
        let page = self
            .run_in_context(&call, move |context| {
                Ok(resources::skill_links(context, cursor.as_deref()))
            })
            .await?;
        let mut listed = Vec::new();
        for link in page.items {
            listed.push(Resource::new(link.uri, link.slug).with_mime_type(MARKDOWN));
        }
        if is_first_page && !self.server.is_shared() {
            listed.push(Resource::new(STATS_URI, "skill-stats").with_mime_type(JSON));
        }
        Ok(ListResourcesResult {
            next_cursor: page.next_cursor,
            ..ListResourcesResult::with_all_items(listed)
        })
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Call,
    ) -> Answer<ListResourceTemplatesResult> {
        Ok(ListResourceTemplatesResult::with_all_items(vec![
            ResourceTemplate::new("skill://{name}/{path}", "skill-file")
                .with_description("A file of an installed skill"),
            ResourceTemplate::new("kitroute://skills/{name}/provenance", "skill-provenance")
                .with_description("Where a skill came from"),
        ]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        call: Call,
    ) -> Answer<ReadResourceResponse> {
        let uri = request.uri.clone();
        let contents = self
            .run_in_context(&call, move |context| resources::read(context, &request.uri))
            .await?;
        let Some(contents) = contents else {
            let message = "no installed skill has this file";
            return Err(ErrorData::resource_not_found(message, None));
        };
        Ok(ReadResourceResult::new(vec![resource_contents(contents, uri)]).into())
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        call: Call,
    ) -> Answer<ListSkillsResult> {
        let cursor = request.and_then(|request| request.cursor);
        let page = self
            .run_in_context(&call, move |context| {
                Ok(resources::skill_entries(context, cursor.as_deref()))
            })
            .await?;
        let skills = page.items.into_iter().filter_map(valid_skill).collect();
        Ok(ListSkillsResult {
            next_cursor: page.next_cursor,
            ..ListSkillsResult::with_all_items(skills)
        })
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        call: Call,
    ) -> Answer<GetSkillResult> {
        let entry = self
            .run_in_context(&call, move |context| {
                Ok(resources::skill_entry(context, &request.uri))
            })
            .await?;
        match entry.and_then(valid_skill) {
            Some(skill) => Ok(GetSkillResult::new(skill)),
            None => Err(ErrorData::invalid_params(
                tool_names::localise(calling_host(&call), NO_VALID_SKILL),
                None,
            )),
        }
    }
}

fn client_name(call: &Call) -> String {
    match call.client_info() {
        Some(client) => text::shorten(&client.name, CLIENT_NAME_CHARACTERS).into_owned(),
        None => "unknown".to_owned(),
    }
}

fn calling_host(call: &Call) -> Option<Host> {
    Host::from_client_name(&client_name(call))
}

/// A tool's failure is a result and not an error of the protocol, so that the model reads it.
fn tool_result(reply: Answer<Value>) -> CallToolResult {
    match reply {
        Ok(Value::String(text)) => CallToolResult::success(vec![ContentBlock::text(text)]),
        Ok(json) => CallToolResult::success(vec![json_block(&json)]),
        Err(error) => {
            let json = json!({"error": text::shorten(&error.message, ERROR_CHARACTERS)});
            CallToolResult::error(vec![json_block(&json)])
        }
    }
}

fn json_block(value: &Value) -> ContentBlock {
    ContentBlock::text(support::json::escape(value.to_string()))
}

fn resource_contents(contents: Contents, uri: String) -> ResourceContents {
    match contents {
        Contents::Text(text) => {
            let mime_type = text_mime_type(&uri);
            ResourceContents::text(text, uri).with_mime_type(mime_type)
        }
        Contents::Json(json) => ResourceContents::text(json, uri).with_mime_type(JSON),
        Contents::Binary(bytes) => ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri)
            .with_mime_type("application/octet-stream"),
    }
}

fn text_mime_type(uri: &str) -> &'static str {
    if uri.ends_with(".md") {
        MARKDOWN
    } else {
        "text/plain"
    }
}

/// None for a skill that the Skills extension would refuse. The tools still serve such a skill, so
/// this is no fault to report.
fn valid_skill(entry: SkillEntry) -> Option<Skill> {
    let frontmatter = serde_json::from_value(entry.frontmatter).ok()?;
    let files = entry
        .files
        .into_iter()
        .map(|file| SkillResource::new(file.uri, format!("sha256:{}", file.sha256), file.size))
        .collect();
    let skill = Skill::new(entry.uri, frontmatter, SkillResources::Files(files));
    skill.validate().is_ok().then_some(skill)
}

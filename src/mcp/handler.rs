//! Answers MCP requests.

use base64::Engine;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetSkillRequestParams,
    GetSkillResult, Implementation, ListResourceTemplatesResult, ListResourcesResult,
    ListSkillsResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, ResourceTemplate,
    ServerCapabilities, ServerConfig, Skill, SkillResource, SkillResources,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::resources::{Contents, STATS, SkillEntry, addresses, entries, entry, resource};
use super::{Server, Setup, tools};
use crate::support::text;

pub const INSTRUCTIONS: &str = "The user has a library of skills that are not in your prompt. Before you start a task of \
    substance (writing, testing, debugging, reviewing or deploying something), call load_skills with the task in a \
    sentence, and follow the skills that it returns. Call it again when the task changes. Skip it for small edits and \
    for conversation. An empty reply means that no skill fits: go on without one.";

const JSON: &str = "application/json";

type Answer<T> = Result<T, ErrorData>;
type Context = RequestContext<RoleServer>;

impl Server {
    /// Runs `work` off the protocol's thread, so that the server goes on answering, and outlives a panic.
    async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Setup) -> anyhow::Result<T> + Send + 'static,
    ) -> Answer<T> {
        let setup = self.0.clone();
        let done = tokio::task::spawn_blocking(move || work(&setup))
            .await
            .unwrap_or_else(|panic| Err(panic.into()));
        done.map_err(|error| ErrorData::internal_error(format!("{error:#}"), None))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let troubled = self.0.attention();
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_resources()
                .enable_tools()
                .enable_skills()
                .build(),
        )
        .with_server_info(Implementation::new("kitroute", env!("CARGO_PKG_VERSION")))
        .with_instructions(format!("{INSTRUCTIONS}{troubled}"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(
            tools::offered(&self.0)
                .map(|tool| tool.definition(self.0.is_shared))
                .collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Answer<CallToolResponse> {
        let Some(tool) = tools::offered(&self.0).find(|tool| tool.answers_to(&request.name)) else {
            let names = text::series(tools::offered(&self.0).map(|tool| tool.name), "and");
            return Err(ErrorData::invalid_params(
                format!("unknown tool; this server has {names}"),
                None,
            ));
        };
        let agent = context.client_info().map_or_else(
            || "unknown".to_owned(),
            |client| text::shorten(&client.name, 60).into_owned(),
        );
        let reply = self
            .work(move |setup| tool.call(setup, request.arguments.unwrap_or_default(), &agent))
            .await;
        Ok(match reply {
            Ok(serde_json::Value::String(text)) => {
                CallToolResult::success(vec![ContentBlock::text(text)])
            }
            Ok(json) => CallToolResult::success(vec![ContentBlock::text(json.to_string())]),
            Err(error) => {
                let json = serde_json::json!({"error": text::shorten(&error.message, 1000)});
                CallToolResult::error(vec![ContentBlock::text(json.to_string())])
            }
        }
        .into())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListResourcesResult> {
        let cursor = request.and_then(|request| request.cursor);
        let stats = (cursor.is_none() && !self.0.is_shared)
            .then(|| Resource::new(STATS, "skill-stats").with_mime_type(JSON));
        let page = self
            .work(move |setup| Ok(addresses(&setup.context(None)?, cursor.as_deref())))
            .await?;
        let resources = page
            .items
            .into_iter()
            .map(|(uri, name)| Resource::new(uri, name).with_mime_type("text/markdown"));
        Ok(ListResourcesResult {
            next_cursor: page.next,
            ..ListResourcesResult::with_all_items(resources.chain(stats).collect())
        })
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListResourceTemplatesResult> {
        let template = ResourceTemplate::new("skill://{name}/{path}", "skill-file")
            .with_description("A file of an installed skill");
        let provenance =
            ResourceTemplate::new("kitroute://skills/{name}/provenance", "skill-provenance")
                .with_description("Where a skill came from");
        Ok(ListResourceTemplatesResult::with_all_items(vec![
            template, provenance,
        ]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Answer<ReadResourceResponse> {
        let uri = request.uri.clone();
        let found = self
            .work(move |setup| resource(&setup.context(None)?, &request.uri))
            .await?;
        let kind = if uri.starts_with("kitroute:") {
            JSON
        } else if uri.ends_with(".md") {
            "text/markdown"
        } else {
            "text/plain"
        };
        let contents = match found.ok_or_else(|| {
            ErrorData::resource_not_found("no installed skill has this file", None)
        })? {
            Contents::Text(text) => ResourceContents::text(text, uri).with_mime_type(kind),
            Contents::Binary(bytes) => {
                ResourceContents::blob(base64::prelude::BASE64_STANDARD.encode(bytes), uri)
                    .with_mime_type("application/octet-stream")
            }
        };
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListSkillsResult> {
        let cursor = request.and_then(|request| request.cursor);
        let page = self
            .work(move |setup| Ok(entries(&setup.context(None)?, cursor.as_deref())))
            .await?;
        Ok(ListSkillsResult {
            next_cursor: page.next,
            ..ListSkillsResult::with_all_items(page.items.into_iter().filter_map(skill).collect())
        })
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Context,
    ) -> Answer<GetSkillResult> {
        let entry = self
            .work(move |setup| Ok(entry(&setup.context(None)?, &request.uri)))
            .await?;
        let message = "no skill that meets the specification has this address; activate_skill serves the others";
        entry
            .and_then(skill)
            .map(GetSkillResult::new)
            .ok_or_else(|| ErrorData::invalid_params(message, None))
    }
}

fn skill(entry: SkillEntry) -> Option<Skill> {
    let files = entry
        .files
        .into_iter()
        .map(|(uri, sha256, size)| SkillResource::new(uri, format!("sha256:{sha256}"), size));
    let skill = Skill::new(
        entry.uri,
        serde_json::from_value(entry.frontmatter).ok()?,
        SkillResources::Files(files.collect()),
    );
    skill.validate().is_ok().then_some(skill)
}

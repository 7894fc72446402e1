//! The server on standard input and output.

use std::collections::HashSet;

use anyhow::Result;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, GetMeta, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};

use super::handler::Handler;

pub async fn serve(handler: Handler) -> Result<()> {
    let (input, output) = rmcp::transport::stdio();
    let transport = GracefulTransport::new(AsyncRwTransport::new_server(input, output));
    match handler.serve(transport).await {
        Ok(session) => {
            session.waiting().await?;
            Ok(())
        }
        // A client may leave before it has begun a session.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// Keeps rmcp from ending a session too soon. It skips notifications that come before the session
/// has begun, and holds back the end of the input until every request has been answered.
struct GracefulTransport<T> {
    inner: T,
    has_session_begun: bool,
    has_input_ended: bool,
    unanswered: HashSet<RequestId>,
}

impl<T> GracefulTransport<T> {
    fn new(inner: T) -> Self {
        Self {
            inner,
            has_session_begun: false,
            has_input_ended: false,
            unanswered: HashSet::new(),
        }
    }

    /// Notes whether `message` begins the session, awaits an answer, or cancels a request.
    fn note_received(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            ClientJsonRpcMessage::Request(request) => {
                self.has_session_begun |= begins_session(&request.request);
                self.unanswered.insert(request.id.clone());
            }
            ClientJsonRpcMessage::Notification(message) => {
                if let ClientNotification::CancelledNotification(cancelled) = &message.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                }
            }
            _ => {}
        }
    }
}

/// A client of the newer protocol skips `initialize`, and names its version in each request.
fn begins_session(request: &ClientRequest) -> bool {
    match request {
        ClientRequest::InitializeRequest(_) => true,
        ClientRequest::DiscoverRequest(_) | ClientRequest::PingRequest(_) => false,
        other => other.get_meta().protocol_version().is_some(),
    }
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for GracefulTransport<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        let answered = match &message {
            ServerJsonRpcMessage::Response(response) => Some(&response.id),
            ServerJsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        if let Some(id) = answered {
            self.unanswered.remove(id);
        }
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while !self.has_input_ended {
            let Some(message) = self.inner.receive().await else {
                self.has_input_ended = true;
                break;
            };
            if self.has_session_begun || matches!(message, ClientJsonRpcMessage::Request(_)) {
                self.note_received(&message);
                return Some(message);
            }
        }
        if !self.unanswered.is_empty() {
            // rmcp drops this wait to send an answer, and then calls `receive` again.
            std::future::pending::<()>().await;
        }
        None
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.inner.close()
    }
}

//! The server on standard input and output.

use std::collections::HashSet;

use anyhow::Result;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, RequestId, ServerJsonRpcMessage,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};

use super::Server;

pub async fn serve(server: Server) -> Result<()> {
    let (input, output) = rmcp::transport::stdio();
    let transport = Patient {
        inner: AsyncRwTransport::new_server(input, output),
        has_begun: false,
        unanswered: HashSet::new(),
        has_ended: false,
    };
    match server.serve(transport).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// Keeps rmcp from ending the session over a notification that comes before it has begun, and from
/// leaving a slow request unanswered when the input ends.
struct Patient<T> {
    inner: T,
    has_begun: bool,
    unanswered: HashSet<RequestId>,
    has_ended: bool,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Patient<T> {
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
        answered.map(|id| self.unanswered.remove(id));
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while !self.has_ended {
            let Some(message) = self.inner.receive().await else {
                break;
            };
            match &message {
                ClientJsonRpcMessage::Request(request) => {
                    let is_opening = match &request.request {
                        ClientRequest::InitializeRequest(_) => true,
                        ClientRequest::DiscoverRequest(_) | ClientRequest::PingRequest(_) => false,
                        other => rmcp::model::GetMeta::get_meta(other)
                            .protocol_version()
                            .is_some(),
                    };
                    self.has_begun |= is_opening;
                    self.unanswered.insert(request.id.clone());
                }
                _ if !self.has_begun => continue,
                ClientJsonRpcMessage::Notification(notice) => {
                    if let ClientNotification::CancelledNotification(cancelled) =
                        &notice.notification
                    {
                        cancelled
                            .params
                            .request_id
                            .as_ref()
                            .map(|id| self.unanswered.remove(id));
                    }
                }
                _ => {}
            }
            return Some(message);
        }
        self.has_ended = true;
        if !self.unanswered.is_empty() {
            // rmcp drops this wait to send an answer, and then asks again.
            std::future::pending::<()>().await;
        }
        None
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.inner.close()
    }
}

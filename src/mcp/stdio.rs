//! The server on standard input and output.

use std::collections::HashSet;
use std::{io, thread};

use anyhow::{Context, Result};
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, GetMeta, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use super::handler::Handler;
use super::lines::{self, Line};

pub async fn serve(handler: Handler) -> Result<()> {
    let (sender, input) = mpsc::channel(1);
    let (failure_sender, mut failure) = oneshot::channel();
    // The thread is never joined: if the session ends first, it still waits for a line.
    thread::Builder::new().spawn(move || {
        // The error is sent before `sender` is dropped, which is what ends the session.
        if let Err(error) = read_input(&sender) {
            let _ = failure_sender.send(error);
        }
    })?;
    let (_, stdout) = rmcp::transport::stdio();
    let output = AsyncRwTransport::new_server(tokio::io::empty(), stdout);
    match handler.serve(GracefulTransport::new(input, output)).await {
        Ok(session) => {
            session.waiting().await?;
        }
        // A client may leave before it has begun a session.
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => return Err(error.into()),
    }
    if let Ok(error) = failure.try_recv() {
        return Err(error).context("standard input was not read");
    }
    Ok(())
}

/// Passes on each line of standard input, until that or the session ends.
fn read_input(sender: &mpsc::Sender<Line>) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    while let Some(line) = lines::read(&mut stdin)? {
        if sender.blocking_send(line).is_err() {
            break;
        }
    }
    Ok(())
}

/// Keeps rmcp from ending a session too soon. It skips notifications that come before the session
/// has begun, and holds back the end of the input until every request has been answered.
struct GracefulTransport<T> {
    input: mpsc::Receiver<Line>,
    output: T,
    /// Writes the answer to a malformed line, and tells whether that succeeded. It is a task of its
    /// own, since rmcp may drop a `receive` halfway.
    refusal: Option<JoinHandle<bool>>,
    has_session_begun: bool,
    unanswered: HashSet<RequestId>,
}

impl<T: Transport<RoleServer>> GracefulTransport<T> {
    fn new(input: mpsc::Receiver<Line>, output: T) -> Self {
        Self {
            input,
            output,
            refusal: None,
            has_session_begun: false,
            unanswered: HashSet::new(),
        }
    }

    /// The next message that parses, after answering those that do not. None once the input has
    /// ended or the output is closed.
    async fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(refusal) = &mut self.refusal {
                let is_written = matches!(refusal.await, Ok(true));
                self.refusal = None;
                if !is_written {
                    return None;
                }
            }
            match self.input.recv().await? {
                Line::Message(message) => return Some(*message),
                Line::Malformed(answer) => {
                    let write = self.output.send(ServerJsonRpcMessage::Error(answer));
                    self.refusal = Some(tokio::spawn(async { write.await.is_ok() }));
                }
                Line::Ignored => {}
            }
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
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(message) = self.next_message().await {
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
        self.output.close()
    }
}

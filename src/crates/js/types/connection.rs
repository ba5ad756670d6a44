//! Requests and notifications of the language server protocol, one at a time.

use std::io::{BufReader, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use lsp_server::{Message, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::{Pipes, TypesError};

pub struct Connection {
    input: Box<dyn Write + Send>,
    messages: Receiver<Message>,
    last_id: i32,
    is_closed: bool,
}

pub fn uri(path: &Path) -> String {
    Url::from_file_path(path).expect("a workspace has an absolute path").into()
}

impl Connection {
    pub fn open((input, output): Pipes, root: &Path) -> Result<Self, TypesError> {
        let (sender, messages) = mpsc::channel();
        // It logs as it reads, and would stop reading if nobody took that.
        let read = move || {
            let mut output = BufReader::new(output);
            while let Ok(Some(message)) = Message::read(&mut output) {
                if !matches!(message, Message::Notification(_)) && sender.send(message).is_err() {
                    break;
                }
            }
        };
        thread::Builder::new()
            .spawn(read)
            .map_err(|error| TypesError::Failed(error.to_string()))?;
        let mut this = Self { input, messages, last_id: 0, is_closed: false };
        let preferences = json!({ "disableAutomaticTypeAcquisition": true });
        let _: Value = this.ask("initialize", json!({
            "processId": null,
            "rootUri": uri(root),
            "capabilities": { "general": { "positionEncodings": ["utf-8"] } },
            "initializationOptions": { "disablePushDiagnostics": true, "userPreferences": preferences },
        }))?;
        this.tell("initialized", json!({}))?;
        Ok(this)
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn tell(&mut self, method: &str, parameters: Value) -> Result<(), TypesError> {
        self.send(Notification::new(method.into(), parameters).into())
    }

    pub fn ask<T: DeserializeOwned>(
        &mut self,
        method: &str,
        parameters: Value,
    ) -> Result<T, TypesError> {
        self.last_id += 1;
        self.send(Request::new(self.last_id.into(), method.into(), parameters).into())?;
        loop {
            match self.messages.recv().map_err(|_| self.close())? {
                Message::Response(Response { id, response_result })
                    if id == self.last_id.into() =>
                {
                    let result =
                        response_result.map_err(|error| TypesError::Failed(error.message))?;
                    return serde_json::from_value(result)
                        .map_err(|error| TypesError::Failed(error.to_string()));
                }
                Message::Request(request) => self.send(Response::new_ok(request.id, ()).into())?,
                Message::Response(_) | Message::Notification(_) => {}
            }
        }
    }

    fn send(&mut self, message: Message) -> Result<(), TypesError> {
        message.write(&mut self.input).map_err(|_| self.close())
    }

    fn close(&mut self) -> TypesError {
        self.is_closed = true;
        TypesError::Stopped
    }
}

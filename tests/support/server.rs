//! A scripted HTTP server on loopback that records what it is sent.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
};

#[derive(Debug, Clone)]
pub struct Received {
    /// The request line and headers, in lower case.
    pub head: String,
    pub body: String,
}

pub enum Response {
    Whole(u16, &'static str, String),
    Bytes(Vec<u8>),
    /// Announces more bytes than it sends.
    Cut,
    Hang,
    /// Closes the connection without a word.
    Close,
}

pub fn reply(status: u16, body: impl ToString) -> Response {
    Response::Whole(status, "", body.to_string())
}

pub struct Server {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Server {
    /// `answer` is given each request, and how many came before it.
    pub fn start(mut answer: impl FnMut(&Received, usize) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), received: Arc::default() };
        let received = server.received.clone();
        std::thread::spawn(move || {
            let mut hanging = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let (mut reader, mut head) = (BufReader::new(&stream), String::new());
                while reader.read_line(&mut head).unwrap() > 2 {}
                let head = head.to_lowercase();
                let length = head
                    .lines()
                    .find_map(|line| line.strip_prefix("content-length: "))
                    .map_or(0, |length| length.parse().unwrap());
                let mut body = String::new();
                reader.take(length).read_to_string(&mut body).unwrap();
                let (request, earlier) = (Received { head, body }, received.lock().unwrap().len());
                received.lock().unwrap().push(request.clone());
                match answer(&request, earlier) {
                    Response::Whole(status, headers, body) => {
                        drop(write!(
                            stream,
                            "HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {}\r\n\r\n{body}",
                            body.len()
                        ));
                    }
                    Response::Bytes(body) => {
                        let head =
                            format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len());
                        drop(stream.write_all(&[head.as_bytes(), &body].concat()));
                    }
                    Response::Cut => drop(write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: 999\r\n\r\n{{")),
                    Response::Hang => hanging.push(stream),
                    Response::Close => {}
                }
            }
        });
        server
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

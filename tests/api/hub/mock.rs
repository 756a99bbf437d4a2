//! A stand-in for the hub, on the loopback interface.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA256, digest};

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

pub type Files = HashMap<String, Vec<u8>>;

#[derive(Clone, Debug)]
pub struct Request {
    pub verb: String,
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    /// How many requests had this verb and path before.
    pub repeat: usize,
}

impl Request {
    pub fn file(&self) -> &str {
        self.path.rsplit('/').next().unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HashMap<&'static str, String>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        let reply = Self { status, headers: HashMap::new(), body: body.into() };
        let length = reply.body.len();
        reply.with("Content-Length", length)
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.insert(name, value.to_string());
        self
    }

    /// As the hub answers.
    pub fn from_files(files: &Files, request: &Request) -> Self {
        let Some(bytes) = files.get(request.file()) else {
            return Self::new(404, "").with("X-Repo-Commit", COMMIT);
        };
        let hash = match request.file().ends_with(".safetensors") {
            true => digest(&SHA256, bytes),
            false => {
                let blob = [format!("blob {}\0", bytes.len()).as_bytes(), bytes].concat();
                digest(&SHA1_FOR_LEGACY_USE_ONLY, &blob)
            }
        };
        let hash: String = hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        let reply = match request.header("range") {
            None => Self::new(200, &bytes[..]),
            Some(range) => {
                let start: usize = range[6..range.len() - 1].parse().unwrap();
                let range = format!("bytes {start}-{}/{}", bytes.len() - 1, bytes.len());
                Self::new(206, &bytes[start..]).with("Content-Range", range)
            }
        };
        reply.with("ETag", format!("\"{hash}\"")).with("X-Repo-Commit", COMMIT)
    }
}

pub struct Server {
    pub url: String,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let log = Arc::new(Mutex::new(Vec::<Request>::new()));
        let server = Self { url, log: Arc::clone(&log) };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let lines: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let [verb, path] = [0, 1].map(|at| lines[0].split(' ').nth(at).unwrap().to_owned());
                let headers = lines.iter().filter_map(|line| line.split_once(": "));
                let headers =
                    headers.map(|(name, value)| (name.to_lowercase(), value.into())).collect();
                let mut log = log.lock().unwrap();
                let repeat = log.iter().filter(|old| old.verb == verb && old.path == path).count();
                let request = Request { verb, path, headers, repeat };
                let Reply { status, headers, body } = answer(&request);
                let headers: String =
                    headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
                let head = format!("HTTP/1.1 {status} Mock\r\nConnection: close\r\n{headers}\r\n");
                let body = if request.verb == "HEAD" { &[][..] } else { &body };
                log.push(request);
                // The client does not wait for the body of an error.
                let _ = stream.write_all(&[head.as_bytes(), body].concat());
            }
        });
        server
    }

    pub fn of(files: Files) -> Self {
        Self::start(move |request| Reply::from_files(&files, request))
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }

    pub fn gets_of(&self, file: &str) -> Vec<Request> {
        let is_wanted = |request: &Request| request.verb == "GET" && request.file() == file;
        self.requests().into_iter().filter(is_wanted).collect()
    }
}

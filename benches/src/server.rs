//! A mock provider on loopback. It is another process, so its CPU time is not counted.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, RwLock};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::wire::Wire;

/// What is served below one base URL.
#[derive(Serialize, Deserialize)]
pub struct Script {
    /// Whole HTTP responses.
    responses: Vec<Response>,
    /// A request that holds this text N times gets response N, so the server needs no state.
    marker: Option<String>,
}

/// Bytes, which go to the server in base64.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
struct Response(Vec<u8>);

impl From<Response> for String {
    fn from(response: Response) -> Self {
        BASE64_STANDARD.encode(response.0)
    }
}

impl TryFrom<String> for Response {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

impl Script {
    pub fn json(body: &str) -> Self {
        Self { responses: vec![json_response(body)], marker: None }
    }

    pub fn rounds(bodies: impl IntoIterator<Item = String>, marker: &str) -> Self {
        let responses = bodies.into_iter().map(|body| json_response(&body)).collect();
        Self { responses, marker: Some(marker.to_owned()) }
    }

    /// A stream on `wire`, each piece in an HTTP chunk of its own.
    pub fn events(wire: Wire, chunks: impl IntoIterator<Item = Vec<u8>>) -> Self {
        let head = format!("HTTP/1.1 200 OK\r\ncontent-type: {}", wire.stream_type());
        let mut response = format!("{head}\r\ntransfer-encoding: chunked\r\n\r\n").into_bytes();
        for chunk in chunks.into_iter().chain([Vec::new()]) {
            response
                .extend([format!("{:x}\r\n", chunk.len()).as_bytes(), &chunk, b"\r\n"].concat());
        }
        Self { responses: vec![Response(response)], marker: None }
    }

    fn response_to(&self, body: &[u8]) -> Option<&Response> {
        let count = |marker: &String| memchr::memmem::find_iter(body, marker).count();
        self.responses.get(self.marker.as_ref().map_or(0, count))
    }
}

fn json_response(body: &str) -> Response {
    let head = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nx-request-id: req_4f9a7c1d0e";
    Response(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).into_bytes())
}

pub struct Server(RefCell<(Child, BufReader<ChildStdout>)>);

impl Server {
    pub fn start() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut child =
            command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        #[cfg(target_os = "linux")]
        keep_apart(&child)?;
        let output = BufReader::new(child.stdout.take().context("no pipe from the server")?);
        Ok(Self(RefCell::new((child, output))))
    }

    /// The base URL below which `script` is served.
    pub fn host(&self, script: &Script) -> Result<String> {
        let (child, output) = &mut *self.0.borrow_mut();
        let input = child.stdin.as_mut().context("no pipe to the server")?;
        writeln!(input, "{}", serde_json::to_string(script)?)?;
        Ok(output.lines().next().context("the server ended")??)
    }
}

/// Gives this thread one core and the server the others. Left to the scheduler, they share one at
/// times, and a call then costs a third as much because nobody has to be woken.
#[cfg(target_os = "linux")]
fn keep_apart(server: &Child) -> Result<()> {
    use nix::sched::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
    use nix::unistd::Pid;

    let (mut own, mut others) = (CpuSet::new(), sched_getaffinity(Pid::this())?);
    let core = sched_getcpu()?;
    own.set(core)?;
    others.unset(core)?;
    if others != CpuSet::new() {
        sched_setaffinity(Pid::from_raw(server.id().try_into()?), &others)?;
    }
    Ok(sched_setaffinity(Pid::this(), &own)?)
}

type Scripts = Arc<RwLock<Vec<Arc<Script>>>>;

/// Takes a script on each line of input, prints its URL, and ends with the input.
pub fn serve() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    let scripts = Scripts::default();
    let served = Arc::clone(&scripts);
    // Threads inherit their cores, which have been set by the time that the first line comes.
    let mut lines = io::stdin().lines().peekable();
    lines.peek();
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let scripts = Arc::clone(&served);
            // A failure closes the connection, and the client reports that.
            std::thread::spawn(move || answer(&socket, &scripts));
        }
    });
    for line in lines {
        let mut scripts = scripts.write().expect("no thread panics with the lock");
        scripts.push(Arc::new(serde_json::from_str(&line?)?));
        println!("http://{address}/{}", scripts.len() - 1);
    }
    Ok(())
}

fn answer(mut socket: &TcpStream, scripts: &Scripts) -> Result<()> {
    socket.set_nodelay(true)?;
    let mut reader = BufReader::with_capacity(1 << 16, socket);
    let (mut head, mut body) = (Vec::new(), Vec::new());
    loop {
        head.clear();
        while reader.read_until(b'\n', &mut head)? > 2 {}
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&head)?;
        // dpt asks Ollama for this once, after its first long prompt.
        if request.path.is_some_and(|path| path.ends_with("/api/version")) {
            socket.write_all(&json_response(r#"{"version":"0.13.0"}"#).0)?;
            continue;
        }
        let mut headers = request.headers.iter();
        let length = headers.find(|header| header.name.eq_ignore_ascii_case("content-length"));
        body.resize(str::from_utf8(length.context("no length")?.value)?.parse()?, 0);
        reader.read_exact(&mut body)?;

        let number: usize =
            request.path.and_then(|p| p.split('/').nth(1)).context("no path")?.parse()?;
        let script = scripts.read().expect("no thread panics with the lock").get(number).cloned();
        let script = script.context("no such script")?;
        socket.write_all(&script.response_to(&body).context("no such round")?.0)?;
    }
}

//! Fills the Hugging Face cache, in the layout and under the locks that its own clients use.
//!
//! A file gets its place in a snapshot only once it is whole, so an interrupted download is never
//! mistaken for a model. The next one resumes it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use aws_lc_rs::digest;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, header};
use secrecy::{ExposeSecret, SecretString};

use super::Fault;
use super::files::is_plain;
use crate::{Error, ErrorKind, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_REDIRECTS: usize = 10;

pub(super) struct Repository {
    pub name: String,
    cache: PathBuf,
    endpoint: String,
    token: Option<SecretString>,
    offline: bool,
}

/// What the server says of a file before sending it.
struct Remote {
    commit: String,
    /// The file's name among the blobs. For a large file, its SHA-256.
    etag: String,
    size: u64,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Repository {
    pub fn from_env(name: &str) -> Result<Self> {
        let caches = variable("XDG_CACHE_HOME").map(PathBuf::from);
        let caches = caches.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let home = variable("HF_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(caches?.join("huggingface")));
        let cache = variable("HF_HUB_CACHE").map(PathBuf::from);
        let cache = cache.or_else(|| Some(home.as_ref()?.join("hub"))).ok_or_else(|| {
            Error::config("there is no home folder to keep the model in; set `HF_HOME`")
        })?;
        let token = variable("HF_TOKEN").or_else(|| fs::read_to_string(home?.join("token")).ok());
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_ascii_lowercase();
        Ok(Self {
            name: name.to_owned(),
            cache,
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: token.map(|token| token.trim().into()),
            offline: ["1", "true", "yes", "on"].contains(&offline.as_str()),
        })
    }

    fn folder_name(&self) -> String {
        format!("models--{}", self.name.replace('/', "--"))
    }

    fn path(&self, below: &str) -> PathBuf {
        self.cache.join(self.folder_name()).join(below)
    }

    /// The revision that the cache holds. Later files come from it too, so that they match.
    fn commit(&self) -> Option<String> {
        let commit = fs::read_to_string(self.path("refs/main")).ok()?;
        Some(commit.trim().to_owned()).filter(|commit| is_plain(commit))
    }

    pub fn snapshot(&self) -> Option<PathBuf> {
        Some(self.path("snapshots").join(self.commit()?))
    }

    /// `None` if the repository has no such file.
    pub fn download(&self, file: &str) -> Result<Option<PathBuf>> {
        if self.offline {
            return Err(Error::config(format!(
                "{file} of `{}` is not in {}; unset `HF_HUB_OFFLINE` to download it",
                self.name,
                self.cache.display()
            )));
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let outcome = runtime.map_err(Fault::from).and_then(|rt| rt.block_on(self.fetch(file)));
        outcome.map_err(|fault| self.explain(file, fault))
    }

    fn explain(&self, file: &str, fault: Fault) -> Error {
        let status = fault.downcast_ref::<reqwest::Error>().and_then(reqwest::Error::status);
        let (kind, advice) = match status {
            Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                (ErrorKind::Auth, "check the name, and set `HF_TOKEN` if the model is gated".into())
            }
            None if fault.is::<io::Error>() => (
                ErrorKind::Config,
                format!("make room in {}, or set `HF_HOME`", self.cache.display()),
            ),
            _ => (ErrorKind::Transport, "check the connection and try again".to_owned()),
        };
        let causes = std::iter::successors(Some(&*fault as &dyn std::error::Error), |e| e.source());
        // The innermost cause says most, and holds no signed URL.
        let cause = status.map(|status| status.to_string());
        let cause = cause.or(causes.last().map(ToString::to_string)).unwrap_or_default();
        let name = &self.name;
        let error =
            Error::new(kind, format!("cannot download {file} of `{name}`: {cause}; {advice}"));
        if kind == ErrorKind::Transport { error.retryable(None) } else { error }
    }

    /// reqwest drops the token when a redirect leaves the host.
    fn request(
        &self,
        method: Method,
        revision: &str,
        file: &str,
        redirects: Policy,
    ) -> reqwest::Result<RequestBuilder> {
        let client = Client::builder()
            .user_agent(concat!("dpt/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(IDLE_TIMEOUT)
            .redirect(redirects)
            .build()?;
        let endpoint = self.endpoint.trim_end_matches('/');
        let url = format!("{endpoint}/{}/resolve/{revision}/{file}", self.name);
        let request = client.request(method, url).header(header::ACCEPT_ENCODING, "identity");
        Ok(match &self.token {
            Some(token) => request.bearer_auth(token.expose_secret()),
            None => request,
        })
    }

    async fn describe(&self, file: &str) -> Result<Option<Remote>, Fault> {
        // A large file's facts are on the redirect to its storage host, so stop there.
        let same_host = Policy::custom(|next| match next.previous() {
            [first, ..] if first.origin() != next.url().origin() => next.stop(),
            previous if previous.len() > MAX_REDIRECTS => next.error("too many redirects"),
            _ => next.follow(),
        });
        let revision = self.commit().unwrap_or_else(|| "main".to_owned());
        let response = self.request(Method::HEAD, &revision, file, same_host)?.send().await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        let response = response.error_for_status()?;
        let fact = |names: &[&str]| {
            let value = names.iter().find_map(|&name| response.headers().get(name)?.to_str().ok());
            let value = value.map(|value| value.trim_start_matches("W/").trim_matches('"'));
            let value = value.filter(|value| is_plain(value)).map(str::to_owned);
            value.ok_or_else(|| format!("the server sent no usable `{}` header", names[0]))
        };
        Ok(Some(Remote {
            commit: fact(&["x-repo-commit"])?,
            etag: fact(&["x-linked-etag", "etag"])?,
            size: fact(&["x-linked-size", "content-length"])?.parse()?,
        }))
    }

    async fn fetch(&self, file: &str) -> Result<Option<PathBuf>, Fault> {
        let Some(remote) = self.describe(file).await? else { return Ok(None) };
        let locks = self.cache.join(".locks").join(self.folder_name());
        let snapshot = self.path("snapshots").join(&remote.commit);
        for folder in [&locks, &snapshot, &self.path("blobs"), &self.path("refs")] {
            fs::create_dir_all(folder)?;
        }
        let lock = File::create(locks.join(format!("{}.lock", remote.etag)))?;
        fs4::FileExt::lock(&lock)?;

        let (blob, path) = (self.path("blobs").join(&remote.etag), snapshot.join(file));
        if !path.exists() {
            if !blob.exists() {
                let partial = self.path(&format!("blobs/{}.incomplete", remote.etag));
                self.complete(&partial, file, &remote).await?;
                fs::rename(partial, &blob)?;
            }
            link(&blob, &path)?;
        }
        if self.commit().is_none() {
            fs::write(self.path("refs/main"), &remote.commit)?;
        }
        Ok(Some(path))
    }

    /// Appends what `partial` lacks, and checks the whole.
    async fn complete(&self, partial: &Path, file: &str, remote: &Remote) -> Result<(), Fault> {
        let mut out = File::options().create(true).append(true).open(partial)?;
        let held = out.metadata()?.len();
        if held < remote.size {
            let redirects = Policy::limited(MAX_REDIRECTS);
            let mut request = self.request(Method::GET, &remote.commit, file, redirects)?;
            if held > 0 {
                request = request.header(header::RANGE, format!("bytes={held}-"));
            }
            let response = request.send().await?.error_for_status()?;
            if response.status() != StatusCode::PARTIAL_CONTENT {
                out = File::create(partial)?;
            }
            receive(response, &mut out, file, remote.size).await?;
        }
        let hashed = remote.etag.len() == 2 * digest::SHA256_OUTPUT_LEN;
        if out.metadata()?.len() != remote.size || hashed && sha256(partial)? != remote.etag {
            fs::remove_file(partial)?;
            return Err("it arrived damaged".into());
        }
        Ok(out.sync_all()?)
    }
}

/// The bar draws itself only on a terminal.
async fn receive(mut body: Response, out: &mut File, file: &str, size: u64) -> Result<(), Fault> {
    let style = "Downloading {msg} {wide_bar} {bytes}/{total_bytes}, {eta} left";
    let progress = ProgressBar::new(size)
        .with_style(ProgressStyle::with_template(style)?)
        .with_message(file.to_owned())
        .with_position(out.metadata()?.len());
    while progress.position() <= size
        && let Some(chunk) = body.chunk().await?
    {
        out.write_all(&chunk)?;
        progress.inc(chunk.len() as u64);
    }
    Ok(())
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut buffer) = (File::open(path)?, vec![0; 1 << 20]);
    let mut hash = digest::Context::new(&digest::SHA256);
    while let read @ 1.. = file.read(&mut buffer)? {
        hash.update(&buffer[..read]);
    }
    Ok(hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(unix)]
fn link(blob: &Path, path: &Path) -> io::Result<()> {
    let target = Path::new("../../blobs").join(blob.file_name().unwrap_or_default());
    // A link whose blob was deleted is whole again by now.
    if path.exists() { Ok(()) } else { std::os::unix::fs::symlink(target, path) }
}

/// Symbolic links need a privilege here.
#[cfg(not(unix))]
fn link(blob: &Path, path: &Path) -> io::Result<()> {
    fs::rename(blob, path)
}

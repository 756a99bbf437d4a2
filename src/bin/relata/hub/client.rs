//! One request for a file of a model, followed through its redirects.

use std::fmt::{self, Display};
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use ureq::{OrAnyStatus, Response};
use url::Url;

use super::name::{ModelName, is_hex, is_plain};
use super::{environment, proxy};
use crate::outcome::Outcome;

const MAX_REDIRECTS: usize = 10;
const NOT_IN_REVISION: &AsciiSet = &CONTROLS.add(b'/').add(b'+');

pub struct Client {
    /// The URL of the revision, to which a file's name is added.
    folder: Url,
    token: Option<String>,
}

pub struct Reply {
    pub response: Response,
    /// The commit that the revision stands for. Not every mirror says.
    pub commit: Option<String>,
    /// The hub's name for the file's content, which is usually its hash.
    pub etag: Option<String>,
}

/// Why an attempt failed.
#[derive(Debug)]
pub enum Failure {
    /// It may work again, after the wait that the hub asked for, if it did.
    Passing(String, Option<Duration>),
    /// What arrived is not the file.
    WrongContent(String),
    Lasting(String),
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Passing(cause, _) | Self::WrongContent(cause) | Self::Lasting(cause)) = self;
        formatter.write_str(cause)
    }
}

impl std::error::Error for Failure {}

impl Client {
    pub fn new(ModelName { repository, revision }: &ModelName) -> Outcome<Self> {
        let (endpoint, token) = (environment::endpoint(), environment::token());
        let revision = utf8_percent_encode(revision, NOT_IN_REVISION);
        let folder = format!("{}/{repository}/resolve/{revision}/", endpoint.trim_end_matches('/'));
        let folder = Url::parse(&folder).map_err(|cause| format!("HF_ENDPOINT: {cause}"))?;
        // ureq's own complaint would show the token.
        if token.iter().flat_map(|token| token.bytes()).any(|byte| !byte.is_ascii_graphic()) {
            return Err("the Hugging Face token has a character that no token has".into());
        }
        Ok(Self { folder, token })
    }

    /// What the hub says of a file without sending it. Some mirrors give a commit and a tag only here.
    pub fn head(&self, file: &str) -> Result<Reply, Failure> {
        let reply = self.send("HEAD", file, 0, environment::metadata_timeout())?;
        match reply.response.status() {
            // The last two come from servers that know only GET.
            ..400 | 404 | 405 | 501 => Ok(reply),
            _ => Err(refusal(&reply.response)),
        }
    }

    /// Asks for a file from the byte `start` on.
    pub fn get(&self, file: &str, start: u64) -> Result<Reply, Failure> {
        self.send("GET", file, start, environment::download_timeout())
    }

    fn send(
        &self,
        verb: &str,
        file: &str,
        start: u64,
        timeout: Duration,
    ) -> Result<Reply, Failure> {
        let lasting = |cause: &dyn Display| Failure::Lasting(cause.to_string());
        let mut url = self.folder.join(file).map_err(|cause| lasting(&cause))?;
        let (mut commit, mut etag) = (None, None);
        for _ in 0..MAX_REDIRECTS {
            let mut agent = ureq::builder().redirects(0).timeout_read(timeout);
            if let Some(proxy) = proxy::for_url(&url).map_err(|cause| lasting(&cause))? {
                agent = agent.proxy(proxy);
            }
            let mut request = (agent.timeout_connect(timeout).build().request_url(verb, &url))
                .set("User-Agent", concat!("relata/", env!("CARGO_PKG_VERSION")))
                .set("Accept-Encoding", "identity");
            if let Some(token) = self.token.as_ref().filter(|_| self.is_hub(&url)) {
                request = request.set("Authorization", &format!("Bearer {token}"));
            }
            if start > 0 {
                request = request.set("Range", &format!("bytes={start}-"));
            }
            let response = request.call().or_any_status().map_err(|cause| broken(&url, &cause))?;

            let header = |name| response.header(name).map(|value| value.trim_start_matches("W/"));
            let target = header("Location").filter(|_| (300..400).contains(&response.status()));
            // A storage server has tags of its own, which look like hashes and are not.
            let own_tag = header("ETag").filter(|_| target.is_none() && self.is_hub(&url));
            let tag = header("X-Linked-Etag").or(own_tag).map(|tag| tag.trim_matches('"'));
            etag = etag.or(tag.filter(|tag| is_plain(tag)).map(String::from));
            commit = commit.or(header("X-Repo-Commit").filter(|c| is_hex(c, 40)).map(String::from));
            let next = target.map(|target| url.join(target)).transpose();
            // Storage has nothing to add to a HEAD that the hub has answered, and may refuse it.
            let is_needed = |next: &Url| verb == "GET" || commit.is_none() || self.is_hub(next);
            match next.map_err(|cause| lasting(&cause))?.filter(is_needed) {
                Some(next) => url = next,
                None => return Ok(Reply { response, commit, etag }),
            }
        }
        Err(lasting(&"too many redirects"))
    }

    /// Whether `url` may see the token: it is on the same server, or on that host's HTTPS.
    fn is_hub(&self, url: &Url) -> bool {
        let is_upgrade =
            self.folder.port().is_none() && (url.scheme(), url.port()) == ("https", None);
        url.origin() == self.folder.origin() || is_upgrade && url.host() == self.folder.host()
    }
}

/// Names only the host, since the rest of a URL may be a signature.
fn broken(url: &Url, cause: &ureq::Transport) -> Failure {
    use ureq::ErrorKind::{BadHeader, BadStatus, ConnectionFailed, Dns, Io, ProxyConnect};
    let detail = std::error::Error::source(cause).map(ToString::to_string);
    let detail = detail.or(cause.message().map(String::from)).unwrap_or_default();
    let message = format!("{}: {}: {detail}", url.host_str().unwrap_or_default(), cause.kind());
    match cause.kind() {
        BadHeader | BadStatus | ConnectionFailed | Dns | Io | ProxyConnect => {
            Failure::Passing(message, None)
        }
        _ => Failure::Lasting(message),
    }
}

/// What an unwanted status means.
pub fn refusal(response: &Response) -> Failure {
    let status = format!("the hub answered {} {}", response.status(), response.status_text());
    let status = match response.header("X-Error-Message") {
        Some(reason) => format!("{status} ({reason})"),
        None => status,
    };
    match response.status() {
        408 | 429 | 500..=599 => Failure::Passing(status, asked_wait(response)),
        401 | 403 => Failure::Lasting(format!(
            "{status}; check the name, and for a private or gated model set HF_TOKEN or run \
             `hf auth login`"
        )),
        _ => Failure::Lasting(status),
    }
}

fn asked_wait(response: &Response) -> Option<Duration> {
    // As in `RateLimit: "resolvers";r=0;t=55`.
    let reset =
        || response.header("RateLimit")?.split(';').find_map(|p| p.trim().strip_prefix("t="));
    response.header("Retry-After").or_else(reset)?.parse().ok().map(Duration::from_secs)
}

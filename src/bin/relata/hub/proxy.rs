//! Which proxy a request goes through. ureq 2 knows neither `NO_PROXY` nor the URL's scheme.

use std::net::IpAddr;

use ureq::Proxy;
use url::Url;

use super::environment::first_of;
use crate::outcome::Outcome;

pub fn for_url(url: &Url) -> Outcome<Option<Proxy>> {
    let exempt = first_of(&["no_proxy", "NO_PROXY"]).unwrap_or_default().to_lowercase();
    if exempt.split([',', ' ']).any(|entry| covers(entry, url)) {
        return Ok(None);
    }
    let own = format!("{}_proxy", url.scheme());
    let proxy = first_of(&[&own, &own.to_uppercase(), "all_proxy", "ALL_PROXY"]).map(Proxy::new);
    // The address is not shown, since it may hold a password.
    Ok(proxy.transpose().map_err(|_| format!("the proxy for {} is not valid", url.scheme()))?)
}

/// An entry is `*`, a domain with its subdomains, an address or a block of addresses. A domain or
/// an address may have a port.
fn covers(entry: &str, url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let port = url.port_or_known_default().unwrap_or_default();
    let entry = entry.split_once("://").map_or(entry, |(_, rest)| rest.trim_end_matches('/'));
    let domain = entry.trim_start_matches(['*', '.']);
    let is_under = |name: &str| name == domain || name.ends_with(&format!(".{domain}"));
    entry == "*"
        || !domain.is_empty() && (is_under(host) || is_under(&format!("{host}:{port}")))
        || is_in_block(host.trim_matches(['[', ']']), entry).unwrap_or(false)
}

fn is_in_block(host: &str, block: &str) -> Option<bool> {
    let (first, length) = block.split_once('/').unwrap_or((block, "128"));
    let common_bits = match (host.parse().ok()?, first.parse().ok()?) {
        (IpAddr::V4(host), IpAddr::V4(first)) => (host.to_bits() ^ first.to_bits()).leading_zeros(),
        (IpAddr::V6(host), IpAddr::V6(first)) => (host.to_bits() ^ first.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(common_bits >= length.parse().ok()?)
}

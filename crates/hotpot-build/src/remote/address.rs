//! The URL of a server.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

/// A checked `grpc://` or `grpcs://` URL, which is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub is_encrypted: bool,
    /// A name, an IPv4 address, or an IPv6 address in brackets.
    pub host: String,
    pub port: u16,
}

impl Address {
    /// Errors never quote `url`, which may hold a password.
    pub fn parse(url: &str) -> Result<Self, String> {
        let (is_encrypted, rest) = match url.trim().split_once("://") {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("grpcs") => (true, rest),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("grpc") => (false, rest),
            _ => return Err("expected grpcs://HOST:PORT, or grpc://HOST:PORT for no TLS".into()),
        };
        let rest = rest.trim_end_matches('/');
        if rest.contains('@') {
            return Err(format!("a URL cannot hold credentials: put a token in {}", super::TOKEN_VARIABLE));
        } else if rest.contains(['/', '?', '#']) {
            return Err("nothing may follow the port: an instance's name goes in remote-instance".into());
        }
        let (host, port) = match rest.rsplit_once(':').filter(|_| !rest.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok().filter(|&port| port > 0)),
            None => (rest, Some(if is_encrypted { 443 } else { 80 })),
        };
        let is_name = |host: &str| {
            !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
        };
        if !is_name(host) && in_brackets(host).is_none_or(|host| host.parse::<Ipv6Addr>().is_err()) {
            return Err("the host is neither a name nor an IP address".into());
        }
        let port = port.ok_or("the port must be a number from 1 to 65535")?;
        Ok(Self { is_encrypted, host: host.to_ascii_lowercase(), port })
    }

    /// Whether the server is on this machine.
    pub fn is_local(&self) -> bool {
        let address = in_brackets(&self.host).unwrap_or(&self.host).parse::<IpAddr>();
        self.host == "localhost" || address.is_ok_and(|address| address.is_loopback())
    }

    /// Whether what is sent here is hidden from the network.
    #[cfg_attr(not(feature = "remote"), allow(dead_code))]
    pub fn keeps_secrets(&self) -> bool {
        self.is_encrypted || self.is_local()
    }
}

fn in_brackets(host: &str) -> Option<&str> {
    host.strip_prefix('[')?.strip_suffix(']')
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}:{}", if self.is_encrypted { "grpcs" } else { "grpc" }, self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_as_people_type_them_come_to_one_form() {
        for (typed, plain) in [
            (" GRPCS://Cache.Example/ ", "grpcs://cache.example:443"),
            ("grpc://127.0.0.1:8980", "grpc://127.0.0.1:8980"),
            ("grpc://[::1]", "grpc://[::1]:80"),
            ("grpcs://[::1]:7", "grpcs://[::1]:7"),
        ] {
            assert_eq!(Address::parse(typed).unwrap().to_string(), plain);
        }
    }

    #[test]
    fn a_bad_url_is_refused_without_being_quoted() {
        for url in
            ["secret:1", "https://secret", "grpcs://me:secret@host", "grpc://host/secret", "grpc://a:secret"]
        {
            assert!(!Address::parse(url).unwrap_err().contains("secret"), "{url}");
        }
        assert!(
            ["grpc://", "grpc://a b", "grpc://a:0", "grpc://::1"]
                .map(Address::parse)
                .iter()
                .all(Result::is_err)
        );
    }
}

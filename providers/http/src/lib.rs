//! The HTTP client that Kyku's REST providers share.

//! The one entry for the app, the CLI and MCP.

# The check fails if any other scenario fails, or if one of these passes.
server:
  # Capabilities that the server does not declare.
  - logging-set-level
  - tools-call-with-logging
  - completion-complete
  - resources-subscribe
  - resources-unsubscribe
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  # Requests from the server to the client. It sends none, and keeps no MCP session in which to await the reply.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # These warn that the server gives no MCP session id, and the suite counts a warning as a failure.
  - server-sse-polling
  - server-sse-multiple-streams

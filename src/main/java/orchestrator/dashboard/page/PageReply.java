package orchestrator.dashboard.page;

/** What a request is answered with. */
public record PageReply(int status, String type, String body) {}

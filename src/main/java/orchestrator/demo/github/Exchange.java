package orchestrator.demo.github;

import java.util.Map;

/** A request that the local GitHub was sent. */
public record Exchange(String method, String path, Map<String, String> query, String body) {
    public boolean git() {
        return path.contains(".git/");
    }

    /** A push first probes with an empty packet, which writes nothing. */
    public boolean write() {
        return git() ? path.endsWith("/git-receive-pack") && !body.equals("0000") : !method.equals("GET");
    }

    @Override
    public String toString() {
        return method + " " + path;
    }
}

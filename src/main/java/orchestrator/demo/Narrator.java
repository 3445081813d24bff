package orchestrator.demo;

import java.util.Locale;
import java.util.function.Consumer;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.demo.github.LocalRepository;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** Tells, in the terminal, what happens on the local GitHub as it happens. */
final class Narrator {
    private static final int WIDTH = 100;

    private final Consumer<String> out;
    private final LocalRepository repository;
    private final long began = System.nanoTime();

    Narrator(Consumer<String> out, LocalRepository repository) {
        this.out = out;
        this.repository = repository;
    }

    synchronized void say(String who, String what) {
        var line = what.replaceAll("\\b([0-9a-f]{7})[0-9a-f]{33}\\b", "$1");
        out.accept(String.format(
                Locale.ROOT,
                "%5.1fs  %-12s %s",
                (System.nanoTime() - began) / 1e9,
                who,
                Text.length(line) > WIDTH ? Text.head(line, WIDTH - 1) + "…" : line));
    }

    void hear(LocalGitHub.Served served) {
        var request = served.request();
        var sent = Json.parse(request.body());
        var on = "#" + request.path().replaceFirst(".*/issues/(\\d+).*", "$1");
        if (!request.write() || served.status() / 100 != 2) {
            return;
        }
        if (request.git()) {
            repository.refs().forEach((ref, commit) -> {
                if (request.body().contains(commit + " " + ref)) {
                    say(
                            "daemon",
                            "pushes " + commit + " \"" + repository.git.run("log", "-1", "--format=%s", commit) + "\"");
                }
            });
        } else if (request.path().endsWith("/pulls")) {
            say(
                    "daemon",
                    "opens pull request #" + repository.issues().size() + " \"" + Json.text(sent, "title") + "\"");
        } else if (request.path().matches(".*/issues/\\d+/labels")) {
            say("daemon", "labels " + on + " " + sent.path("labels").path(0).asText());
        } else if (request.path().endsWith("/comments") && !PinnedCodec.isPinned(Json.text(sent, "body"))) {
            var first = Json.text(sent, "body").lines().findFirst().orElse("").replace("### ", "");
            say("daemon", "on " + on + ": " + Emoji.drawn(first));
        }
    }
}

package orchestrator.demo;

import java.nio.file.Path;
import java.util.Map;
import orchestrator.demo.github.PersonsGit;
import orchestrator.text.Json;

/** What well-behaved agents say and do, for scripts to build on. */
public final class Replies {
    private Replies() {}

    public static ScriptedAgents.Reply manifest(String fence, Map<String, ?> fields) {
        return ScriptedAgents.Reply.saying("Decided.\n\n```" + fence + "\n" + Json.tree(fields) + "\n```");
    }

    public static ScriptedAgents.Reply single(String rationale) {
        return manifest("orchestrator-manifest", Map.of("decision", "single", "rationale", rationale));
    }

    public static ScriptedAgents.Reply report(String text) {
        return ScriptedAgents.Reply.saying("Finished.\n\nREPORT: READY\n" + text + "\nREPORT: END");
    }

    public static ScriptedAgents.Reply verdict(Path checkout, String verdict, String findings, String command) {
        var head = new PersonsGit(checkout).run("rev-parse", "HEAD");
        return ScriptedAgents.Reply.saying(
                "%s\n\nVERIFICATION: RUN %s\nCOMMAND: %s\nEXIT: 0\nok\nVERIFICATION: END\n\nVERDICT: %s"
                        .formatted(findings, head, command, verdict));
    }

    public static ScriptedAgents.Reply noDocs(String reason) {
        return ScriptedAgents.Reply.saying(reason + "\n\nDOCS: NO_CHANGE");
    }

    /** Shell commands that add text to a file and commit it. */
    public static String commit(String path, String text, String subject) {
        var file = ScriptedAgents.quoted(path);
        return "mkdir -p \"$(dirname %s)\" && printf %%s %s >> %s && git add -A && git commit -qm %s"
                .formatted(file, ScriptedAgents.quoted(text), file, ScriptedAgents.quoted(subject));
    }
}

package orchestrator.world;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.Event;
import orchestrator.text.Disk;

/** Short ways to script the developer, for tests that start at implementing. */
public final class DevScript {
    public static final String CONTINUE = "/orchestrator continue";

    private DevScript() {}

    /** A new issue that goes straight to the developer, who gives these replies in turn and then behaves well. */
    public static LocalIssue start(World w, Reply... replies) {
        w.env.put("DECOMPOSE", "off");
        answer(w, replies);
        return w.open("Add the widget");
    }

    public static void answer(World w, Reply... replies) {
        var left = new java.util.concurrent.ConcurrentLinkedQueue<>(List.of(replies));
        w.script = run -> run.role().equals("dev") ? left.poll() : null;
    }

    /** The developer does this, as a person would meanwhile, before its next reply. */
    public static void meanwhile(World w, Runnable action) {
        var script = w.script;
        var done = new AtomicBoolean();
        w.script = run -> {
            if (run.role().equals("dev") && !done.getAndSet(true)) {
                action.run();
            }
            return script.apply(run);
        };
    }

    public static Reply question() {
        return Reply.saying("Blue or green?");
    }

    public static Reply finished() {
        return Replies.report("It is built.").after(AgentRun.commit("widget.txt", 2));
    }

    public static Reply recorded(String name, int exit) {
        return Reply.printing(Disk.resource("agent-streams/" + name + ".jsonl"), exit);
    }

    /** Replies on the issue, and lets the daemon see it. */
    public static void reply(World w, LocalIssue issue, String text) {
        w.reply(issue, text);
        w.tick();
    }

    public static AgentRun last(World w) {
        return w.runs.get(w.runs.size() - 1);
    }

    public static Event.ParkAwaitingHuman lastPark(World w) {
        var parks = w.emitted(Event.ParkAwaitingHuman.class);
        return parks.get(parks.size() - 1);
    }

    public static PersonsGit checkout(World w, LocalIssue issue) {
        return new PersonsGit(w.worktree(issue));
    }

    public static Predicate<Exchange> post(String path) {
        return request -> request.method().equals("POST") && request.path().endsWith(path);
    }
}

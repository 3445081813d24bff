package orchestrator.cli;

import java.util.List;
import java.util.concurrent.Callable;
import orchestrator.daemon.status.Status;
import orchestrator.daemon.status.StatusPage;
import orchestrator.text.Json;
import picocli.CommandLine;

@CommandLine.Command(name = "status", description = "Show what each live issue is doing, and what needs a person.")
final class StatusCommand implements Callable<Integer> {
    @CommandLine.Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @CommandLine.Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandLine.Model.CommandSpec command;

    private final Invocation invocation;

    StatusCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        var wiring = invocation.wiring();
        wiring.cacheOnDisk();
        var status = Status.read(wiring.configuration(), invocation.clock(), wiring::github);
        var lines = json ? List.of(Json.tree(status).toString()) : new StatusPage(status).lines();
        lines.forEach(new Terminal(command, wiring.configuration().secrets()::redact)::line);
        return status.unread().isEmpty() ? 0 : Main.UNFINISHED;
    }
}

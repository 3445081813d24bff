package orchestrator.cli;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.Callable;
import orchestrator.config.BadSettings;
import orchestrator.daemon.doctor.Doctor;
import orchestrator.daemon.doctor.Finding;
import picocli.CommandLine;

@CommandLine.Command(
        name = "doctor",
        description = "Check the settings, the tools, each clone and each token. Changes nothing.")
final class DoctorCommand implements Callable<Integer> {
    @CommandLine.Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandLine.Model.CommandSpec command;

    private final Invocation invocation;

    DoctorCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        examine(command);
        return 0;
    }

    /** Throws BadSettings when a check fails. */
    void examine(CommandLine.Model.CommandSpec output) {
        var problems = new ArrayList<String>();
        var wiring = new Wiring(invocation, problems::addAll, System.err::println, List.of());
        var terminal = new Terminal(output, wiring.configuration().secrets()::redact);
        var failed = new LinkedHashSet<String>();
        new Doctor(wiring.configuration(), problems, finding -> {
                    terminal.line(finding.line());
                    if (finding.grade() == Finding.Grade.FAIL) {
                        failed.add(finding.subject());
                    }
                })
                .examine(wiring::github, wiring.server());
        if (!failed.isEmpty()) {
            throw new BadSettings(List.of("Failed: " + String.join(", ", failed)));
        }
        terminal.line("Ready to poll.");
    }
}

package orchestrator.cli.init;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.agent.Descriptor;
import orchestrator.config.Backend;
import orchestrator.config.Host;
import orchestrator.config.Setting;

/** Finds the agent CLIs, and gives each role whose usual CLI is missing to one that is there. */
record AgentSetup(SettingsFiles files, Dialog dialog) {
    /** Where installers put them, for a shell that has not been told yet. */
    private static final List<String> USUAL_FOLDERS = List.of("~/.local/bin", "~/.npm-global/bin", "~/.claude/local");

    void run() {
        var found = Arrays.stream(Backend.values()).filter(this::find).toList();
        if (found.isEmpty()) {
            dialog.say("No agent CLI was found. Install claude or codex and sign it in, then run init again.");
            return;
        }
        dialog.say("Agent CLIs found: " + found.stream().map(Backend::toString).collect(joining(", ")));
        for (var role : List.of(Setting.DEV_AGENT, Setting.REVIEW_AGENT, Setting.DECOMPOSE_AGENT)) {
            var settings = files.settings();
            if (settings.written(role).orElse("").isEmpty()
                    && !found.contains(settings.get(role).backend())) {
                files.set(role, found.get(0).toString());
            }
        }
    }

    private boolean find(Backend backend) {
        var host = files.host();
        var descriptor = Descriptor.of(backend);
        var program = descriptor.program(host);
        files.keep(descriptor.programSetting());
        var onPath = Arrays.stream(host.environment().getOrDefault("PATH", "").split(":"));
        if (in(onPath, program, host).isPresent()) {
            return true;
        }
        var elsewhere = in(USUAL_FOLDERS.stream(), program, host);
        elsewhere.ifPresent(path -> files.setForHost(descriptor.programSetting(), path.toString()));
        return elsewhere.isPresent();
    }

    private static Optional<Path> in(Stream<String> folders, String program, Host host) {
        return folders.map(folder -> host.path(folder).resolve(program))
                .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
                .findFirst();
    }
}

package orchestrator.config;

import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import orchestrator.text.Text;

/** Where the three event files are. One that is switched off is empty. */
public record LogPaths(Optional<Path> audit, Optional<Path> analytics, Optional<Path> trajectories) {
    public static LogPaths of(Host host) {
        var settings = host.settings();
        var analytics = settings.written(Setting.ANALYTICS_LOG_PATH)
                .orElseGet(() -> host.logDir().resolve("analytics.jsonl").toString());
        return new LogPaths(
                unlessOff(settings.get(Setting.EVENT_LOG_PATH)).map(host::path),
                unlessOff(analytics).map(host::path),
                unlessOff(settings.get(Setting.TRAJECTORY_LOG_PATH)).map(host::path));
    }

    /** The value of a setting that can be switched off. */
    public static Optional<String> unlessOff(String written) {
        return Optional.of(Text.trim(written))
                .filter(text -> !Set.of("", "off", "disabled", "none").contains(Text.lower(text)));
    }
}

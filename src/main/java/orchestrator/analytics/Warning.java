package orchestrator.analytics;

import java.time.Instant;

/**
 * Something that keeps a daemon from its work, or what is shown of it from being true.
 *
 * @param repo empty when it concerns the host
 * @param issue 0 unless it concerns one issue
 */
public record Warning(Kind kind, String repo, int issue, String cause, Instant since) {
    public enum Kind {
        DISK_FULL,
        /** The database that several hosts share cannot be read. */
        DATABASE,
        /** A daemon's process is there, but it has stopped writing. */
        DAEMON_SILENT,
        /** The repository cannot be served. */
        REPOSITORY,
        /** The issue's passes fail. */
        ISSUE
    }

    public String headline() {
        return switch (kind) {
            case DISK_FULL -> "The disk is full.";
            case DATABASE -> "The other hosts cannot be seen.";
            case DAEMON_SILENT -> "What is shown may be out of date.";
            case REPOSITORY -> repo + " is not being served.";
            case ISSUE -> repo + "#" + issue + " cannot go on, and will be tried again.";
        };
    }
}

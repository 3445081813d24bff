package orchestrator.dashboard.data;

import orchestrator.text.Text;

/** What records can be filtered by. */
public enum Facet {
    REPO("Repository"),
    STAGE("Stage"),
    ROLE("Role"),
    BACKEND("Backend"),
    MODEL("Model"),
    EVENT("Event");

    private final String title;

    Facet(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    /** Its name in a URL. */
    public String parameter() {
        return Text.lower(name());
    }

    String of(String repo, Fact.Traits traits) {
        return switch (this) {
            case REPO -> repo;
            case STAGE -> traits.stage();
            case ROLE -> traits.role();
            case BACKEND -> traits.backend();
            case MODEL -> traits.model();
            case EVENT -> traits.event();
        };
    }

    /** Whether it says something only of runs, and so leaves other records in. */
    boolean ofRuns() {
        return this == ROLE || this == BACKEND || this == MODEL;
    }

    /** A value as an address has it, where it cannot be empty. */
    public static String named(String value) {
        return value.isEmpty() ? "none" : value;
    }
}

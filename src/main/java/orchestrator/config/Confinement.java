package orchestrator.config;

import java.util.List;
import java.util.Locale;

/** How much of the host an agent or a command sees. */
public enum Confinement {
    /** Only what is listed for it. */
    ON,
    /** Everything but the files that hold the daemon's secrets. */
    SECRETS,
    OFF;

    static final Kind<Confinement> KIND = new Kind<>(
            "on, secrets or off",
            text -> text.equalsIgnoreCase("secrets")
                    ? SECRETS
                    : Kind.SWITCH.parser().apply(text) ? ON : OFF);

    /** Where a sandbox may connect, beyond the hosts that are listed for it. */
    public enum Reach {
        PUBLIC,
        LISTED
    }

    static final Kind<List<String>> PATHS = new Kind<>("full paths separated by commas", text -> {
        var paths = Kind.NAMES.parser().apply(text.replaceAll(":(?=\\s*[/~$])", ","));
        for (var path : paths) {
            Kind.require(path.matches("(~|\\$HOME|\\$\\{HOME}|/[^\0]*)(/[^\0]*)?"));
            if (path.matches("(~|\\$HOME|\\$\\{HOME})/*")) {
                throw new IllegalArgumentException("for the whole home folder, set AGENT_SANDBOX=secrets");
            }
        }
        return paths;
    });

    static final Kind<List<String>> VARIABLES = new Kind<>("names of variables separated by commas", text -> {
        var names = Kind.NAMES.parser().apply(text.replaceAll("\\s+", ","));
        for (var name : names) {
            Kind.require(name.matches("[A-Za-z_]\\w*"));
            if (Secrets.GITHUB_TOKEN_NAMES.contains(name.toUpperCase(Locale.ROOT))) {
                throw new IllegalArgumentException(name + " is never passed on; give the build a token of its own");
            }
        }
        return names;
    });
}

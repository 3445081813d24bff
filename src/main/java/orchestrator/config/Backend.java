package orchestrator.config;

import orchestrator.text.Text;

/** The agent CLIs that can be run. */
public enum Backend {
    CLAUDE,
    CODEX,
    AGY;

    @Override
    public String toString() {
        return Text.lower(name());
    }
}

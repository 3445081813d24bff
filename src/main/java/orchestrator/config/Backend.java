package orchestrator.config;

import orchestrator.text.Text;

/** The name of each agent CLI that can be run. All else about one is in its {@code agent.Descriptor}. */
public enum Backend {
    CLAUDE,
    CODEX,
    AGY;

    @Override
    public String toString() {
        return Text.lower(name());
    }
}

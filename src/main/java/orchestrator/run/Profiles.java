package orchestrator.run;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.config.AgentSpec;
import orchestrator.config.Setting;
import orchestrator.engine.View;
import orchestrator.state.LabelLook;

/** What an issue's `agent:NAME` labels choose from AGENT_PROFILES. A label is only ever a name to look up. */
public record Profiles(View view) {
    /** Of several, the one that the setting lists first. */
    Optional<AgentSpec> chosen() {
        return known().entrySet().stream()
                .filter(profile -> named().contains(profile.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** With no profiles at all, such labels are the team's own. */
    public List<String> unknown() {
        return named().stream()
                .filter(name -> !known().isEmpty() && !known().containsKey(name))
                .toList();
    }

    public Map<String, AgentSpec> known() {
        return view.setting(Setting.AGENT_PROFILES);
    }

    private List<String> named() {
        return view.issue().labels().stream()
                .flatMap(label -> LabelLook.profile(label).stream())
                .toList();
    }
}

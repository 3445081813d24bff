package orchestrator.fleet;

import java.math.BigDecimal;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.config.Settings;
import orchestrator.text.Digest;
import orchestrator.text.Text;

/**
 * The settings on which hosts must agree, since an issue may pass from one to another, or they count for all together.
 *
 * @param values by repository, and under an empty name for the host; then by what a person calls the setting
 */
record Profile(Map<String, Map<String, Value>> values) {
    private static final int MAX_SHOWN = 80;

    /** What belongs to one machine. A setting that is not named here must agree. */
    private static final Pattern OWN = Pattern.compile(
            "(ORCHESTRATOR|SANDBOX|ANALYTICS|TRAJECTORY|DASHBOARD|METRICS|TERMINAL_ARTIFACT)_.*|.*_(BIN|KEY|DIR|FILE|PATH|ROOT|INTERVAL|TICKS)"
                    + "|CLUSTER_(DB_URL|HOST_NAME|AGENT_ACCOUNT|RETURN_SECONDS)|REPOS?|BASE_BRANCH|REMOTE_NAME|AGENT_SANDBOX|PASS_ENV"
                    + "|MAX_PARALLEL_ISSUES_.*|SHUTDOWN_GRACE_SECONDS|TRACK_SKILL_TRIGGERS|EXPOSE_TRACKED_REPOS");

    /** @param digest of what the text means, so that "on" and "true" agree */
    record Value(String shown, String digest) {}

    /** The logins are those of the repositories' accounts, as far as they are known. */
    static Profile of(Configuration configuration, Clock clock, Map<String, String> logins) {
        var host = settings(configuration, configuration.settings(), false);
        if (configuration
                .settings()
                .valid(Setting.MAX_COST_PER_DAY_USD)
                .flatMap(cap -> cap)
                .isPresent()) {
            host.put(
                    "the time zone, in which the daily cap's day begins",
                    plain(clock.getZone().normalized()));
        }
        var values = new TreeMap<>(Map.of("", host));
        for (var target : configuration.targets()) {
            var own = settings(configuration, target.settings(), true);
            own.put("the base branch", plain(target.baseBranch()));
            own.put("MAX_PARALLEL_ISSUES_PER_REPO", plain(target.parallelLimit()));
            Optional.ofNullable(logins.get(target.slug()))
                    .ifPresent(login -> own.put("the GitHub account", plain(login)));
            values.put(Text.lower(target.slug()), own);
        }
        return new Profile(values);
    }

    /** A line for each setting that both have and that differs. */
    List<String> differences(Profile other, String otherName) {
        var lines = new ArrayList<String>();
        values.forEach((repository, own) ->
                own.forEach((name, here) -> Optional.ofNullable(other.values.get(repository))
                        .map(theirs -> theirs.get(name))
                        .filter(there -> !there.digest.equals(here.digest))
                        .ifPresent(there -> lines.add("%s%s is '%s' here and '%s' on %s"
                                .formatted(
                                        name,
                                        repository.isEmpty() ? "" : " of " + repository,
                                        here.shown,
                                        there.shown,
                                        otherName)))));
        return lines;
    }

    private static Map<String, Value> settings(Configuration configuration, Settings settings, boolean perRepository) {
        var values = new TreeMap<String, Value>();
        for (var setting : Setting.all()) {
            if (setting.perRepository() == perRepository
                    && !OWN.matcher(setting.name()).matches()) {
                settings.valid(setting)
                        .ifPresent(value -> values.put(
                                setting.name(),
                                new Value(
                                        Text.head(configuration.secrets().redact(settings.text(setting)), MAX_SHOWN),
                                        Digest.sha256(meaning(setting, value)))));
            }
        }
        return values;
    }

    /** The order and the letter case of names mean nothing, but those of commands do. */
    private static String meaning(Setting<?> setting, Object value) {
        if (value instanceof List<?> names && !setting.name().endsWith("_COMMANDS")) {
            return names.stream()
                    .map(name -> Text.lower(String.valueOf(name)))
                    .sorted()
                    .toList()
                    .toString();
        }
        return value instanceof Optional<?> some && some.orElse(null) instanceof BigDecimal dollars
                ? dollars.stripTrailingZeros().toPlainString()
                : value.toString();
    }

    private static Value plain(Object value) {
        return new Value(value.toString(), value.toString());
    }
}

package orchestrator.config;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import orchestrator.text.Text;

/**
 * A type of setting value.
 *
 * @param allowed what a person may write, as the end of "must be ..."
 * @param parser given trimmed text; throws IllegalArgumentException, with any detail as its message
 */
public record Kind<T>(String allowed, Function<String, T> parser) {
    static final Kind<String> TEXT = new Kind<>("text", text -> text);
    static final Kind<Integer> INTEGER = whole("a whole number", Integer.MIN_VALUE);
    static final Kind<Integer> AT_LEAST_ONE = INTEGER.map(value -> Math.max(1, value));
    static final Kind<Integer> POSITIVE = whole("a whole number of 1 or more", 1);
    static final Kind<Integer> NON_NEGATIVE = whole("a whole number of 0 or more", 0);
    static final Kind<Duration> SECONDS =
            whole("a whole number of seconds, 1 or more", 1).map(Duration::ofSeconds);
    static final Kind<Duration> SECONDS_OR_ZERO =
            whole("a whole number of seconds, 0 or more", 0).map(Duration::ofSeconds);
    static final Kind<Duration> FIVE_SECONDS_OR_MORE =
            whole("a whole number of seconds, 5 or more", 5).map(Duration::ofSeconds);
    static final Kind<String> SHORT_NAME = new Kind<>("up to 64 letters, digits and . _ - @", Kind::shortName);
    static final Kind<InetSocketAddress> LISTENING =
            new Kind<>("a port, or an address and a port such as 0.0.0.0:9464", Kind::listening);
    static final Kind<Boolean> SWITCH = new Kind<>("on or off (also true, yes, 1; false, no, 0)", Kind::onOrOff);
    static final Kind<List<String>> NAMES = new Kind<>("names separated by commas", Kind::names);
    static final Kind<List<String>> LOGINS = new Kind<>("GitHub logins separated by commas", Kind::logins);
    static final Kind<List<String>> COMMANDS = new Kind<>("shell commands separated by ;", ShellWords::commands);
    static final Kind<AgentSpec> AGENT = new Kind<>("claude, codex or agy, then any arguments", AgentSpec::parse);
    static final Kind<Map<String, AgentSpec>> PROFILES =
            new Kind<>("profiles separated by ;, such as strong=claude --model opus; cheap=codex", Kind::profiles);
    static final Kind<String> APP_ID = new Kind<>("an App's number, or its client ID", Kind::appId);
    static final Kind<URI> URL = new Kind<>("an http or https URL without a login or a query", Kind::url);
    static final Kind<ZoneId> ZONE = new Kind<>("an IANA time zone such as Europe/Berlin", Kind::zone);
    static final Kind<Window> WINDOW = new Kind<>("two different times as HH:MM-HH:MM", Window::parse);
    static final Kind<Optional<BigDecimal>> CAP = new Kind<>("dollars, such as 25 or 7.50, or off", Kind::cap);

    static <E extends Enum<E>> Kind<E> oneOf(Class<E> type) {
        var choices = Arrays.asList(type.getEnumConstants());
        return new Kind<>(
                "one of "
                        + choices.stream()
                                .map(choice -> Text.lower(choice.name()))
                                .collect(joining(", ")),
                text -> choices.stream()
                        .filter(choice -> choice.name().equalsIgnoreCase(text))
                        .findFirst()
                        .orElseThrow(IllegalArgumentException::new));
    }

    <U> Kind<U> map(Function<T, U> mapping) {
        return new Kind<>(allowed, parser.andThen(mapping));
    }

    /** The same kind, where blank means that there is none. */
    Kind<Optional<T>> optional() {
        return new Kind<>(allowed, text -> text.isEmpty() ? Optional.empty() : Optional.of(parser.apply(text)));
    }

    static void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException();
        }
    }

    private static Kind<Integer> whole(String allowed, int least) {
        return new Kind<>(allowed, text -> {
            require(text.matches("[+-]?\\d{1,9}") && Integer.parseInt(text) >= least);
            return Integer.parseInt(text);
        });
    }

    private static boolean onOrOff(String text) {
        boolean on = Set.of("1", "true", "on", "yes").contains(Text.lower(text));
        require(on || Set.of("0", "false", "off", "no").contains(Text.lower(text)));
        return on;
    }

    private static Optional<BigDecimal> cap(String text) {
        if (text.isEmpty() || text.equalsIgnoreCase("off")) {
            return Optional.empty();
        }
        require(text.matches("\\$?\\d{1,9}(\\.\\d{1,2})?"));
        return Optional.of(new BigDecimal(text.replace("$", ""))).filter(amount -> amount.signum() > 0);
    }

    private static List<String> names(String text) {
        return Arrays.stream(text.split(","))
                .map(Text::trim)
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    private static List<String> logins(String text) {
        var logins = names(text).stream()
                .map(name -> name.replaceFirst("^@+\\s*", ""))
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        require(logins.stream().allMatch(login -> login.matches("[\\w.-]+(/[\\w.-]+|\\[bot])?")));
        return logins;
    }

    private static String shortName(String text) {
        require(text.matches("[\\w.@-]{0,64}"));
        return text;
    }

    /** A port alone is on loopback. As in Prometheus's own flags, one after a bare colon is on every address. */
    private static InetSocketAddress listening(String text) {
        var parts = Pattern.compile("(?i)(?:http://)?(?:(\\[[\\p{XDigit}:.]+]|[\\w.-]*):)?(\\d{1,5})/?")
                .matcher(text);
        require(parts.matches());
        var host = requireNonNullElse(parts.group(1), "127.0.0.1");
        return InetSocketAddress.createUnresolved(host.isEmpty() ? "0.0.0.0" : host, Integer.parseInt(parts.group(2)));
    }

    private static Map<String, AgentSpec> profiles(String text) {
        var profiles = new LinkedHashMap<String, AgentSpec>();
        for (var profile : ShellWords.commands(text)) {
            var parts = profile.split("=", 2);
            var name = Text.lower(Text.trim(parts[0]));
            // With its prefix, the name must fit a label.
            require(parts.length == 2 && name.matches("[\\w.-]{1,44}"));
            if (profiles.put(name, AgentSpec.parse(Text.trim(parts[1]))) != null) {
                throw new IllegalArgumentException("two are called " + name);
            }
        }
        return Collections.unmodifiableMap(profiles);
    }

    private static String appId(String text) {
        require(text.matches("\\d{1,18}|Iv[\\w.]{1,40}"));
        return text;
    }

    private static URI url(String text) {
        var url = URI.create(
                text.replaceFirst("/+$", "").replaceFirst("^(?i)https", "https").replaceFirst("^(?i)http", "http"));
        require(Set.of("http", "https").contains(String.valueOf(url.getScheme())));
        require(url.getHost() != null && url.getUserInfo() == null && url.getQuery() == null);
        return url;
    }

    private static ZoneId zone(String text) {
        return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(IllegalArgumentException::new));
    }
}

package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import j2html.TagCreator;
import j2html.tags.DomContent;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import orchestrator.config.Setting;
import orchestrator.dashboard.data.DayRange;
import orchestrator.dashboard.data.Facts;
import orchestrator.dashboard.data.Selection;
import orchestrator.dashboard.data.Sources;
import orchestrator.text.Text;

/** One request for a page, from a viewer in some time zone. */
public record Visit(Sources sources, PageAddress address, ZoneId zone) {
    /** The periods that have a button, in days. */
    static final Map<String, Integer> PRESETS = Map.of("3d", 3, "7d", 7, "30d", 30);

    private static final Pattern ZONE_COOKIE = Pattern.compile("(?:^|; *)orchestrator-tz=([\\w/+-]+)");
    private static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("d MMM", Locale.US);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("d MMM HH:mm", Locale.US);
    private static final DateTimeFormatter FULL = DateTimeFormatter.ofPattern("d MMM uuuu HH:mm:ss", Locale.US);

    /** The zone is the one in the address, or else the browser's, which our script leaves in a cookie. */
    public static Visit of(Sources sources, HttpExchange exchange) {
        var address = PageAddress.of(exchange.getRequestURI());
        var browsers = ZONE_COOKIE
                .matcher(requireNonNullElse(exchange.getRequestHeaders().getFirst("Cookie"), ""))
                .results()
                .map(cookie -> cookie.group(1))
                .filter(ZoneId.getAvailableZoneIds()::contains)
                .findFirst()
                .map(ZoneId::of);
        var named = address.parsed("tz", "a time zone such as Europe/Berlin", ZoneId::of);
        return new Visit(sources, address, named.or(() -> browsers).orElse(ZoneId.of("UTC")));
    }

    Instant now() {
        return sources.clock().instant();
    }

    /** The name of the chosen period, or "custom". */
    String range(String usual) {
        if (!(address.text("from") + address.text("to")).isEmpty()) {
            return "custom";
        }
        var range = Text.lower(address.text("range"));
        if (!range.isEmpty() && !range.equals("all") && !PRESETS.containsKey(range)) {
            throw new PageAddress.Mistaken("range must be 3d, 7d, 30d or all.");
        }
        return range.isEmpty() ? usual : range;
    }

    /** Periods end today, not at the newest record, so that a dead daemon or sync shows as empty days. */
    Selection selection(Facts facts, String usualRange) {
        var today = LocalDate.ofInstant(now(), zone);
        var last = date("to").orElse(today);
        var days = PRESETS.get(range(usualRange));
        var oldest = facts.oldest()
                .map(time -> LocalDate.ofInstant(time, zone))
                .filter(last::isAfter)
                .orElse(last);
        var first = days != null ? today.minusDays(days - 1L) : date("from").orElse(oldest);
        if (first.isAfter(last)) {
            throw new PageAddress.Mistaken("The period ends before it begins.");
        }
        return new Selection(
                new DayRange(first, last, zone),
                facet -> address.all(facet.parameter()),
                address.issue().map(OptionalInt::of).orElse(OptionalInt.empty()));
    }

    /** Another page, seen from the same time zone. */
    PageAddress page(String path) {
        return address.text("tz").isEmpty()
                ? PageAddress.of(path)
                : PageAddress.of(path).with("tz", zone);
    }

    DomContent time(long second) {
        var time = Instant.ofEpochSecond(second).atZone(zone);
        return TagCreator.time(TIME.format(time))
                .attr("datetime", time.toInstant())
                .withTitle(FULL.format(time) + " " + zone);
    }

    String since(Instant then) {
        return Shown.duration((double) Math.max(0, Duration.between(then, now()).toSeconds()));
    }

    static String day(LocalDate day) {
        return DAY.format(day);
    }

    DomContent issueLink(String repo, int number) {
        return a(span(repo).withClass("repo"), text("#" + number))
                .withClass("issue")
                .withHref(
                        page("/issue").with("repo", repo).with("issue", number).toString());
    }

    /** A link to an issue or a pull request, unless a record gave a name that is no repository's. */
    DomContent gitHubLink(String label, String repo, String kind, int number) {
        var server = sources.configuration().settings().get(Setting.GITHUB_SERVER_URL);
        return repo.matches("\\w[\\w.-]*/[\\w.-]+")
                ? a(label).withClass("outward").withHref(server + "/" + repo + "/" + kind + "/" + number)
                : text("");
    }

    private Optional<LocalDate> date(String name) {
        return address.parsed(
                name, "a date such as 2026-09-01", text -> LocalDate.parse(text.length() == 10 ? text : ""));
    }
}
